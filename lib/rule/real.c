#include "rule/real.h"
#include "rule/state.h"

#include <float.h>
#include <math.h>

/* Larger coefficients or denominators would leave a proviso too little room for real sizes. */
enum { MAX_COEFFICIENT = 1024, MAX_ROUNDINGS = 2 };

struct real {
    double value;        /* of a constant, which has no `top` */
    sd_expr top, bottom; /* bottom > 0; a power of two if there has been no rounding */
    sd_cond proviso;
    uint8_t roundings;
    /* Where top/bottom is a whole number, the float may still be just below or above it. */
    bool may_be_low, may_be_high;
};

static int precision(sd_dtype dtype)
{
    return dtype == SD_FLOAT32 ? FLT_MANT_DIG : dtype == SD_FLOAT64 ? DBL_MANT_DIG : 0;
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool same_real(const struct real *a, const struct real *b)
{
    return bits_of(a->value) == bits_of(b->value) && a->top == b->top && a->bottom == b->bottom &&
           a->proviso == b->proviso && a->roundings == b->roundings &&
           a->may_be_low == b->may_be_low && a->may_be_high == b->may_be_high;
}

static element intern(sd_ctx *cx, struct real real)
{
    struct operators *state = operators_of(cx);
    if (!state || (real.top && expr_weight(cx, real.top) + real.proviso->weight > MAX_COEFFICIENT))
        return 0;
    uint64_t hash = hash_mix(hash_mix(real.top, bits_of(real.value)), real.bottom);
    struct probe probe = table_probe(&state->real_table, hash);
    for (element id; (id = probe_next(&probe));)
        if (same_real(&state->reals.at[id - 1], &real))
            return id;
    element id = (element)state->reals.count + 1;
    if (!vec_reserve(cx, &state->reals, 1) ||
        !enroll(cx, &state->real_table, hash, id, &state->reals.count))
        return 0;
    state->reals.at[state->reals.count++] = real;
    return id;
}

static struct real look_up(const sd_ctx *cx, element x)
{
    return cx->operators->reals.at[x - 1];
}

element real_constant(sd_ctx *cx, double value, sd_dtype dtype)
{
    if (!isfinite(value) || (dtype == SD_FLOAT32 && fabs(value) > FLT_MAX))
        return 0;
    return intern(cx, (struct real){dtype == SD_FLOAT32 ? (float)value : value});
}

bool real_is_constant(const sd_ctx *cx, element x, double *value)
{
    if (!x || look_up(cx, x).top)
        return false;
    *value = look_up(cx, x).value;
    return true;
}

/* The real as a fraction, whose `top` is poison if it is unknown or an unwieldy constant. */
static struct real fraction_of(sd_ctx *cx, element x)
{
    struct real real = x ? look_up(cx, x) : (struct real){NAN};
    for (num bottom = 1; !real.top && bottom <= MAX_COEFFICIENT; bottom *= 2) {
        double top = real.value * (double)bottom;
        if (top == trunc(top) && fabs(top) < 0x1p53)
            return (struct real){0, sd_int(cx, (int64_t)top), expr_num(cx, bottom), &cond_true};
    }
    return real;
}

static bool is_exact(struct real real)
{
    return real.top && !real.roundings;
}

/* Adds the proviso |top| <= 2^bits, unless that would hardly ever hold. */
static element bounded(sd_ctx *cx, struct real real, int bits)
{
    if (failed(cx) || bits <= 0)
        return 0;
    num common = expr_content(cx, real.bottom, expr_constant(cx, real.bottom));
    common = expr_content(cx, real.top, num_gcd(cx, common, expr_constant(cx, real.top)));
    real.top = expr_shrink(cx, real.top, common);
    real.bottom = expr_shrink(cx, real.bottom, common);
    num limit = (num)1 << bits, room = limit >> (FLT_MANT_DIG / 2);
    struct poly poly = expr_poly(cx, real.top);
    FOR_TERMS (term, poly)
        if (num_abs(term->coefficient) > room)
            return 0;
    if (num_abs(poly.constant) > limit / 2 || expr_constant(cx, real.bottom) > limit)
        return 0;
    sd_cond small = sd_and(cx, sd_compare(cx, real.top, SD_GE, expr_num(cx, -limit)),
                           sd_compare(cx, real.top, SD_LE, expr_num(cx, limit)));
    real.proviso = sd_and(cx, real.proviso, small);
    return intern(cx, real);
}

element real_from_dim(sd_ctx *cx, sd_expr e, sd_dtype dtype)
{
    int64_t value;
    if (!e || !precision(dtype))
        return 0;
    if (sd_to_int(cx, e, &value))
        return real_constant(cx, dtype == SD_FLOAT32 ? (double)(float)value : (double)value, dtype);
    return bounded(cx, (struct real){0, e, ONE, &cond_true}, precision(dtype));
}

element real_cast(sd_ctx *cx, element x, sd_dtype dtype)
{
    if (!x || !precision(dtype))
        return 0;
    struct real real = look_up(cx, x);
    if (!real.top)
        return real_constant(cx, real.value, dtype);
    if (real.roundings)
        real.roundings = MAX_ROUNDINGS;
    if (dtype == SD_FLOAT64)
        return intern(cx, real);
    return real.roundings ? 0 : bounded(cx, real, precision(dtype));
}

element real_negate(sd_ctx *cx, element x)
{
    if (!x)
        return 0;
    struct real real = look_up(cx, x);
    if (!real.top)
        return intern(cx, (struct real){-real.value});
    return intern(cx, (struct real){0, expr_negate(cx, real.top), real.bottom, real.proviso,
                                    real.roundings, real.may_be_high, real.may_be_low});
}

/* Whether both are constants of a type that we compute in. Double has more than twice the digits of
 * float, so rounding its sum, product or quotient to float is rounding once. */
static bool both_constant(const sd_ctx *cx, element x, element y, sd_dtype dtype, double *values)
{
    return precision(dtype) && real_is_constant(cx, x, &values[0]) &&
           real_is_constant(cx, y, &values[1]);
}

/* op(a.top, b.top) over the two's common denominator. */
static struct real combine(sd_ctx *cx, struct real a, struct real b,
                           sd_expr (*op)(sd_ctx *, sd_expr, sd_expr))
{
    return (struct real){0, op(cx, sd_mul(cx, a.top, b.bottom), sd_mul(cx, b.top, a.bottom)),
                         sd_mul(cx, a.bottom, b.bottom), sd_and(cx, a.proviso, b.proviso)};
}

/* A fraction that is not whole lies 1/bottom or more from a whole number. With |top| below a
 * quarter of 2^precision at each step, two roundings cannot cross that gap. */
static element rounded(sd_ctx *cx, struct real real, int roundings, sd_dtype dtype)
{
    real.roundings = (uint8_t)roundings;
    return roundings > MAX_ROUNDINGS ? 0 : bounded(cx, real, precision(dtype) - 2);
}

element real_add(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    double values[2];
    if (both_constant(cx, x, y, dtype, values))
        return real_constant(cx, values[0] + values[1], dtype);
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (is_exact(a) && is_exact(b))
        return bounded(cx, combine(cx, a, b, sd_add), precision(dtype));
    struct real inexact = a.roundings ? a : b, whole = a.roundings ? b : a;
    if (!inexact.roundings || inexact.may_be_low || inexact.may_be_high || !is_exact(whole) ||
        whole.bottom != ONE)
        return 0;
    return rounded(cx, combine(cx, a, b, sd_add), inexact.roundings + 1, dtype);
}

/* x*c for x >= 0, where c > 0 is p/q rounded, as 0.7 is 7/10. Where x*p/q is whole, the product
 * rounds to exactly that if c's relative error is below half the smallest relative spacing. */
static element times_decimal(sd_ctx *cx, struct real x, double c, sd_dtype dtype)
{
    if (!is_exact(x) || c <= 0 || c > MAX_COEFFICIENT || known_range(cx, x.top).low < 0)
        return 0;
    for (int q = 1; q <= MAX_COEFFICIENT; q++) {
        double p = round(c * q), error = fma(c, q, -p) / p;
        if (p < 1 || (dtype == SD_FLOAT32 ? (float)(p / q) : p / q) != c)
            continue;
        bool felt = fabs(error) >= ldexp(0.999, -precision(dtype) - 1);
        struct real product = {0,
                               expr_scale(cx, (num)p, x.top),
                               expr_scale(cx, q, x.bottom),
                               x.proviso,
                               0,
                               felt && error < 0,
                               felt && error > 0};
        return rounded(cx, product, MAX_ROUNDINGS, dtype);
    }
    return 0;
}

element real_multiply(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    double values[2];
    if (both_constant(cx, x, y, dtype, values))
        return real_constant(cx, values[0] * values[1], dtype);
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (is_exact(a) && is_exact(b))
        return bounded(cx,
                       (struct real){0, sd_mul(cx, a.top, b.top), sd_mul(cx, a.bottom, b.bottom),
                                     sd_and(cx, a.proviso, b.proviso)},
                       precision(dtype));
    if (real_is_constant(cx, y, values))
        return times_decimal(cx, a, values[0], dtype);
    return real_is_constant(cx, x, values) ? times_decimal(cx, b, values[0], dtype) : 0;
}

element real_divide(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    double values[2];
    if (both_constant(cx, x, y, dtype, values))
        return values[1] == 0 ? 0 : real_constant(cx, values[0] / values[1], dtype);
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (!is_exact(a) || !is_exact(b) || expr_range(cx, b.top, DECLARED_BOUNDS).low <= 0)
        return 0;
    struct real quotient = {0, sd_mul(cx, a.top, b.bottom), sd_mul(cx, b.top, a.bottom),
                            sd_and(cx, a.proviso, b.proviso)};
    num bottom = expr_constant(cx, quotient.bottom);
    if (expr_is_inline(quotient.bottom) && !(bottom & (bottom - 1)))
        return bounded(cx, quotient, precision(dtype));
    return rounded(cx, quotient, 1, dtype);
}

element real_max(sd_ctx *cx, element x, element y)
{
    double values[2];
    if (both_constant(cx, x, y, SD_FLOAT64, values))
        return values[0] < values[1] ? y : x;
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    return is_exact(a) && is_exact(b) ? bounded(cx, combine(cx, a, b, sd_max), DBL_MANT_DIG) : 0;
}

static double round_constant(double value, enum rounding rounding)
{
    return rounding == DOWN ? floor(value) : rounding == UP ? ceil(value) : trunc(value);
}

element real_min(sd_ctx *cx, element x, element y)
{
    return real_negate(cx, real_max(cx, real_negate(cx, x), real_negate(cx, y)));
}

element real_round(sd_ctx *cx, element x, enum rounding rounding)
{
    if (!x)
        return 0;
    struct real real = look_up(cx, x);
    if (!real.top)
        return intern(cx, (struct real){round_constant(real.value, rounding)});
    struct range range = known_range(cx, real.top);
    bool down = rounding == DOWN || (rounding == TOWARD_ZERO && range.high > 0);
    bool up = rounding == UP || (rounding == TOWARD_ZERO && range.low < 0);
    if ((down && real.may_be_low) || (up && real.may_be_high))
        return 0;
    sd_expr whole = down && up ? truncated_quotient(cx, real.top, real.bottom)
                               : (up ? sd_ceildiv : sd_floordiv)(cx, real.top, real.bottom);
    return intern(cx, (struct real){0, whole, ONE, real.proviso});
}

sd_expr real_to_dim(sd_node *n, element x, enum rounding rounding)
{
    struct real whole = fraction_of(n->cx, real_round(n->cx, x, rounding));
    return whole.top && assume_cond(n, whole.proviso) ? whole.top : SD_POISON;
}

sd_expr real_compare(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    double values[2];
    if (both_constant(cx, x, y, SD_FLOAT64, values))
        return expr_num(cx, (values[0] > values[1]) - (values[0] < values[1]));
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (!is_exact(a) || !is_exact(b))
        return SD_POISON;
    struct real difference = combine(cx, a, b, sd_sub);
    return assume_cond(n, difference.proviso) ? difference.top : SD_POISON;
}

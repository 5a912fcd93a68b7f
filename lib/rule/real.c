/* Reals that are fractions of dims. */
#include "rule/real_value.h"

#include <float.h>
#include <math.h>

/* Larger coefficients or denominators would leave a proviso too little room for real sizes. */
enum { MAX_COEFFICIENT = 1024, MANY = 2 };

static struct real exact_fraction(sd_expr top, sd_expr bottom, sd_cond proviso)
{
    return (struct real){.top = top, .bottom = bottom, .proviso = proviso};
}

/* The relative error of one rounding, with some to spare for products of errors. */
static double rounding_error(sd_dtype dtype)
{
    return ldexp(1.001, -real_precision(dtype));
}

/* The real as a fraction, whose `top` is poison if it is unknown or an unwieldy number. */
static struct real fraction_of(sd_ctx *cx, element x)
{
    struct real real = x ? real_look_up(cx, x) : (struct real){NAN};
    for (num bottom = 1; !real.top && real.low == real.high && bottom <= MAX_COEFFICIENT;
         bottom *= 2) {
        double top = real.low * (double)bottom;
        if (top == trunc(top) && fabs(top) < 0x1p53)
            return exact_fraction(sd_int(cx, (int64_t)top), expr_num(cx, bottom), &cond_true);
    }
    return real;
}

/* The same, but a constant may be p/q rounded, as 0.7 is 7/10. */
static struct real decimal_of(sd_ctx *cx, element x, sd_dtype dtype)
{
    struct real real = fraction_of(cx, x);
    double c = real.low;
    for (int q = 1;
         !real.top && c == real.high && fabs(c) <= MAX_COEFFICIENT && q <= MAX_COEFFICIENT; q++) {
        double p = round(c * q), excess = fma(c, q, -p);
        if (p != 0 && (dtype == SD_FLOAT32 ? (float)(p / q) : p / q) == c)
            return (struct real){0,
                                 0,
                                 sd_int(cx, (int64_t)p),
                                 DIM(q),
                                 &cond_true,
                                 fabs(excess / p),
                                 MANY,
                                 excess<0, excess> 0};
    }
    return real;
}

static bool is_exact(struct real real)
{
    return real.top && !real.roundings;
}

/* Whether its relative error is small. */
static bool is_close(struct real real)
{
    return real.top && isfinite(real.error);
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
    return real_intern(cx, real);
}

/* A fraction that is not whole lies 1/bottom or more from a whole number. With |top| below a
 * quarter of 2^precision at each step, two roundings cannot cross that gap. */
static element rounded(sd_ctx *cx, struct real real, int roundings, double error, sd_dtype dtype)
{
    real.roundings = (uint8_t)roundings;
    real.error = error;
    return bounded(cx, real, real_precision(dtype) - 2);
}

/* The result of any operation on inputs that bring this relative error with them. The proviso keeps
 * the whole error below half of that gap. */
static element approximate(sd_ctx *cx, struct real real, double error, sd_dtype dtype)
{
    real.error = error * 1.001 + rounding_error(dtype);
    real.roundings = MANY;
    real.may_be_low = real.may_be_high = true;
    return real_precision(dtype) && real.error < 0x1p-16 ? bounded(cx, real, -ilogb(real.error) - 2)
                                                         : 0;
}

element real_from_dim(sd_ctx *cx, sd_expr e, sd_dtype dtype)
{
    int64_t value;
    if (e && sd_to_int(cx, e, &value))
        return real_constant(cx, dtype == SD_FLOAT32 ? (double)(float)value : (double)value, dtype);
    return e ? bounded(cx, exact_fraction(e, ONE, &cond_true), real_precision(dtype)) : 0;
}

element real_cast(sd_ctx *cx, element x, sd_dtype dtype)
{
    if (!x)
        return 0;
    struct real real = real_look_up(cx, x);
    if (!real.top)
        return real_between(cx, real.low, real.high, dtype);
    real.roundings = real.roundings ? MANY : 0;
    if (dtype == SD_FLOAT64)
        return real_intern(cx, real);
    return real.roundings ? approximate(cx, real, real.error, dtype)
                          : bounded(cx, real, real_precision(dtype));
}

element real_negate(sd_ctx *cx, element x)
{
    if (!x)
        return 0;
    struct real real = real_look_up(cx, x);
    if (!real.top)
        return real_intern(cx, (struct real){-real.high, -real.low});
    if (real.is_bound)
        return 0;
    return real_intern(cx, (struct real){0, 0, expr_negate(cx, real.top), real.bottom, real.proviso,
                                         real.error, real.roundings, real.may_be_high,
                                         real.may_be_low});
}

static bool both_numbers(const sd_ctx *cx, element x, element y, struct interval *numbers)
{
    return real_is_number(cx, x, &numbers[0]) && real_is_number(cx, y, &numbers[1]);
}

/* op(a.top, b.top) over the two's common denominator. */
static struct real combine(sd_ctx *cx, struct real a, struct real b,
                           sd_expr (*op)(sd_ctx *, sd_expr, sd_expr))
{
    sd_cond proviso = sd_and(cx, a.proviso, b.proviso);
    if (a.bottom == b.bottom)
        return exact_fraction(op(cx, a.top, b.top), a.bottom, proviso);
    return exact_fraction(op(cx, sd_mul(cx, a.top, b.bottom), sd_mul(cx, b.top, a.bottom)),
                          sd_mul(cx, a.bottom, b.bottom), proviso);
}

static struct real product_of(sd_ctx *cx, struct real a, struct real b)
{
    return exact_fraction(sd_mul(cx, a.top, b.top), sd_mul(cx, a.bottom, b.bottom),
                          sd_and(cx, a.proviso, b.proviso));
}

/* Then no digits cancel, and their sum is as close as the worse of them. */
static bool close_and_of_one_sign(sd_ctx *cx, struct real a, struct real b)
{
    if (!is_close(a) || !is_close(b))
        return false;
    struct range x = known_range(cx, a.top), y = known_range(cx, b.top);
    return (x.low >= 0 && y.low >= 0) || (x.high <= 0 && y.high <= 0);
}

element real_add(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    struct interval numbers[2];
    if (both_numbers(cx, x, y, numbers))
        return real_calculate(cx, numbers[0], '+', numbers[1], dtype);
    struct real a = decimal_of(cx, x, dtype), b = decimal_of(cx, y, dtype);
    if (is_exact(a) && is_exact(b))
        return bounded(cx, combine(cx, a, b, sd_add), real_precision(dtype));
    double error = close_and_of_one_sign(cx, a, b) ? fmax(a.error, b.error) : INFINITY;
    struct real inexact = a.roundings ? a : b, whole = a.roundings ? b : a;
    if (inexact.roundings == 1 && is_exact(whole) && whole.bottom == ONE)
        return rounded(cx, combine(cx, a, b, sd_add), MANY, error + rounding_error(dtype), dtype);
    return isfinite(error) ? approximate(cx, combine(cx, a, b, sd_add), error, dtype) : 0;
}

/* x*c for an exact x >= 0, where c > 0 is p/q rounded. Where x*p/q is whole, the product rounds to
 * exactly that if c's relative error is below half the smallest relative spacing. */
static element times_decimal(sd_ctx *cx, struct real x, struct real c, sd_dtype dtype)
{
    struct real product = product_of(cx, x, c);
    bool felt = c.error >= ldexp(0.999, -real_precision(dtype) - 1);
    product.may_be_low = felt && c.may_be_low;
    product.may_be_high = felt && c.may_be_high;
    return rounded(cx, product, MANY, c.error + rounding_error(dtype), dtype);
}

element real_multiply(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    struct interval numbers[2];
    if (both_numbers(cx, x, y, numbers))
        return real_calculate(cx, numbers[0], '*', numbers[1], dtype);
    if (real_is_number(cx, x, numbers))
        return real_multiply(cx, y, x, dtype);
    struct real a = fraction_of(cx, x), b = decimal_of(cx, y, dtype);
    if (is_exact(a) && is_exact(b))
        return bounded(cx, product_of(cx, a, b), real_precision(dtype));
    if (!is_close(a) || !is_close(b))
        return 0;
    if (is_exact(a) && real_is_number(cx, y, numbers) && numbers->low > 0 &&
        known_range(cx, a.top).low >= 0)
        return times_decimal(cx, a, b, dtype);
    return approximate(cx, product_of(cx, a, b), a.error + b.error, dtype);
}

/* The fraction over a power of two, if it is shown to be one; otherwise its top is poison. */
static struct real as_binary_fraction(sd_ctx *cx, struct real real)
{
    sd_expr scaled = poly_quotient(cx, expr_scale(cx, MAX_COEFFICIENT, real.top), real.bottom);
    num bottom = expr_constant(cx, real.bottom);
    if (expr_is_inline(real.bottom) && !(bottom & (bottom - 1)))
        return real;
    if (scaled)
        return exact_fraction(scaled, DIM(MAX_COEFFICIENT), real.proviso);
    bool whole = holds(cx, sd_compare(cx, sd_mod(cx, real.top, real.bottom), SD_EQ, ZERO));
    return exact_fraction(whole ? sd_floordiv(cx, real.top, real.bottom) : SD_POISON, ONE,
                          real.proviso);
}

element real_divide(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    struct interval numbers[2];
    if (both_numbers(cx, x, y, numbers))
        return real_calculate(cx, numbers[0], '/', numbers[1], dtype);
    struct real a = decimal_of(cx, x, dtype), b = decimal_of(cx, y, dtype);
    if (!is_close(a) || !is_close(b) || expr_range(cx, b.top, DECLARED_BOUNDS).low <= 0)
        return 0;
    struct real quotient = product_of(cx, a, exact_fraction(b.bottom, b.top, b.proviso));
    if (!is_exact(a) || !is_exact(b))
        return approximate(cx, quotient, a.error + b.error, dtype);
    struct real binary = as_binary_fraction(cx, quotient);
    return binary.top ? bounded(cx, binary, real_precision(dtype))
                      : rounded(cx, quotient, 1, rounding_error(dtype), dtype);
}

/* No partial result is larger than the whole, so if that is exact they all are. */
static element in_any_order(sd_ctx *cx, element x, element y, num least, sd_dtype dtype)
{
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (!is_exact(a) || !is_exact(b) || a.bottom != ONE || b.bottom != ONE ||
        known_range(cx, a.top).low < least || known_range(cx, b.top).low < least)
        return 0;
    element result = (least ? real_multiply : real_add)(cx, x, y, dtype);
    struct interval number;
    return real_is_number(cx, result, &number) && number.high >= ldexp(1, real_precision(dtype))
               ? 0
               : result;
}

element real_add_in_any_order(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    return in_any_order(cx, x, y, 0, dtype);
}

element real_multiply_in_any_order(sd_ctx *cx, element x, element y, sd_dtype dtype)
{
    return in_any_order(cx, x, y, 1, dtype);
}

static element extreme(sd_ctx *cx, element x, element y, bool largest)
{
    struct interval numbers[2];
    double (*pick)(double, double) = largest ? fmax : fmin;
    if (both_numbers(cx, x, y, numbers))
        return real_between(cx, pick(numbers[0].low, numbers[1].low),
                            pick(numbers[0].high, numbers[1].high), SD_FLOAT64);
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (!is_close(a) || !is_close(b))
        return 0;
    struct real both = combine(cx, a, b, largest ? sd_max : sd_min);
    return is_exact(a) && is_exact(b) ? bounded(cx, both, DBL_MANT_DIG)
                                      : approximate(cx, both, fmax(a.error, b.error), SD_FLOAT64);
}

element real_max(sd_ctx *cx, element x, element y)
{
    return extreme(cx, x, y, true);
}

element real_min(sd_ctx *cx, element x, element y)
{
    return extreme(cx, x, y, false);
}

/* The dim that is not negative and has this square, or poison. */
static sd_expr exact_root(sd_ctx *cx, sd_expr square)
{
    const struct factors *factors = expr_factors(cx, square);
    num scale = factors->count ? factors->scale : expr_constant(cx, square);
    if (scale < 0 || !num_is_small(scale))
        return SD_POISON;
    sd_expr root = sd_int(cx, llround(sqrt((double)scale)));
    for (uint32_t i = 0; i < factors->count; i++)
        if (poly_quotient(cx, square,
                          sd_mul(cx, sd_mul(cx, root, factors->parts[i]),
                                 sd_mul(cx, root, factors->parts[i]))))
            root = sd_mul(cx, root, factors->parts[i]);
    return sd_mul(cx, root, root) == square && known_range(cx, root).low >= 0 ? root : SD_POISON;
}

/* Runtimes approximate roots, but get that of a square right. */
element real_root(sd_ctx *cx, element x, sd_dtype dtype)
{
    struct real real = fraction_of(cx, x);
    sd_expr root =
        is_exact(real) && real.bottom == ONE ? exact_root(cx, simplify(cx, real.top)) : 0;
    if (expr_is_small_int(root) && expr_constant(cx, root) <= 1 << FLT_MANT_DIG / 2 &&
        real.proviso == &cond_true)
        return real_from_dim(cx, root, dtype);
    if (root && real_look_up(cx, x).top)
        return bounded(cx, exact_fraction(root, ONE, real.proviso), real_precision(dtype));
    return real_function(cx, x, sqrt, dtype);
}

static double round_number(double value, enum rounding rounding)
{
    if (rounding == TO_EVEN)
        return value - remainder(value, 1);
    return rounding == DOWN ? floor(value) : rounding == UP ? ceil(value) : trunc(value);
}

static bool never_divides(sd_ctx *cx, sd_expr bottom, sd_expr top)
{
    return holds(cx, sd_compare(cx, sd_mod(cx, top, bottom), SD_NE, ZERO));
}

/* For a fraction that rounds to `most`, or perhaps to 1 less. */
static element at_most(sd_ctx *cx, struct real real, sd_expr most)
{
    if (!is_close(real) || known_range(cx, real.top).low < 0)
        return 0;
    return real_intern(
        cx, (struct real){0, 0, most, ONE, real.proviso, INFINITY, MANY, true, true, true});
}

/* A tie has few digits, so one rounding leaves it a tie. */
static element nearest(sd_ctx *cx, struct real real)
{
    sd_expr top = expr_combine(cx, 2, real.top, 1, real.bottom),
            bottom = expr_scale(cx, 2, real.bottom);
    if (real.roundings >= MANY) { /* a tie is nearer than a whole number, so the proviso narrows */
        element close = is_close(real) ? approximate(cx, real, real.error, SD_FLOAT64) : 0;
        if (!close)
            return 0;
        real = real_look_up(cx, close);
    }
    if (real.roundings >= MANY && !never_divides(cx, bottom, top))
        return at_most(cx, real, sd_floordiv(cx, top, bottom));
    if (real.roundings < MANY)
        top =
            sd_sub(cx, top,
                   sd_mod(cx, expr_offset(cx, sd_floordiv(cx, real.top, real.bottom), 1), DIM(2)));
    return real_intern(cx, exact_fraction(sd_floordiv(cx, top, bottom), ONE, real.proviso));
}

element real_round(sd_ctx *cx, element x, enum rounding rounding)
{
    if (!x)
        return 0;
    struct real real = real_look_up(cx, x);
    if (!real.top)
        return real_between(cx, round_number(real.low, rounding), round_number(real.high, rounding),
                            SD_FLOAT64);
    if (real.is_bound || (is_exact(real) && real.bottom == ONE))
        return x;
    if (rounding == TO_EVEN)
        return nearest(cx, real);
    struct range range = known_range(cx, real.top);
    bool down = rounding == DOWN || (rounding == TOWARD_ZERO && range.high > 0);
    bool up = rounding == UP || (rounding == TOWARD_ZERO && range.low < 0);
    if (((down && real.may_be_low) || (up && real.may_be_high)) &&
        !never_divides(cx, real.bottom, real.top))
        return at_most(cx, real, expr_offset(cx, sd_floordiv(cx, real.top, real.bottom), up));
    sd_expr whole = down && up ? truncated_quotient(cx, real.top, real.bottom)
                               : (up ? sd_ceildiv : sd_floordiv)(cx, real.top, real.bottom);
    return real_intern(cx, exact_fraction(whole, ONE, real.proviso));
}

/* A size scaled to fit a box, as 24*h//max(h, w), is largest where all sizes are equal. Returns the
 * condition that `size` is at most what `most` is there, if `most` is shown never to pass that. */
static sd_cond within_box(sd_ctx *cx, sd_expr size, sd_expr most)
{
    struct map point = {0};
    expr_list symbols = expr_symbols(cx, most);
    for (size_t i = 0; i < symbols.count; i++)
        map_put(cx, &point, symbols.at[i], MAX_COEFFICIENT);
    num side = 0;
    bool defined = expr_evaluate(cx, most, &point, &side);
    vec_free(cx, &symbols);
    map_free(cx, &point);
    bool boxed = defined && holds(cx, sd_compare(cx, most, SD_LE, expr_num(cx, side)));
    return boxed ? sd_compare(cx, size, SD_LE, expr_num(cx, side)) : &cond_true;
}

sd_expr real_to_dim(sd_node *n, element x, enum rounding rounding)
{
    sd_ctx *cx = n->cx;
    struct real whole = fraction_of(cx, real_round(cx, x, rounding));
    if (!whole.top || !assume_cond(n, whole.proviso))
        return SD_POISON;
    if (!whole.is_bound)
        return whole.top;
    sd_expr most = simplify(cx, whole.top);
    sd_expr size = unknown_up_to(n, most, first_cause(cause_of_dim(cx, most), CAUSE_FLOATS));
    need_cond(n, within_box(cx, size, most));
    return size;
}

sd_expr real_compare(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    struct interval numbers[2];
    if (both_numbers(cx, x, y, numbers)) {
        struct interval a = numbers[0], b = numbers[1];
        bool equal = a.low == b.high && a.high == b.low;
        return a.low > b.high ? ONE : a.high < b.low ? DIM(-1) : equal ? ZERO : SD_POISON;
    }
    struct real a = fraction_of(cx, x), b = fraction_of(cx, y);
    if (!is_exact(a) || !is_exact(b))
        return SD_POISON;
    struct real difference = combine(cx, a, b, sd_sub);
    return assume_cond(n, difference.proviso) ? difference.top : SD_POISON;
}

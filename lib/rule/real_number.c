/* Interning reals, and the arithmetic of those that are numbers. */
#include "rule/real_value.h"
#include "rule/state.h"

#include <float.h>
#include <math.h>

_Static_assert(FLT_EVAL_METHOD != 2, "the x87 rounds twice; compile with -msse2 -mfpmath=sse");

enum { MAX_REAL_WEIGHT = 1024, HALF_DIGITS = 11, BRAIN_DIGITS = 8 };
enum { LOST_DIGITS = 5 }; /* by a function that a runtime approximates */

int real_precision(sd_dtype dtype)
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
    return bits_of(a->low) == bits_of(b->low) && bits_of(a->high) == bits_of(b->high) &&
           a->top == b->top && a->bottom == b->bottom && a->proviso == b->proviso &&
           a->error == b->error && a->roundings == b->roundings && a->may_be_low == b->may_be_low &&
           a->may_be_high == b->may_be_high && a->is_bound == b->is_bound;
}

element real_intern(sd_ctx *cx, struct real real)
{
    struct operators *state = operators_of(cx);
    if (!state || (real.top &&
                   expr_weight(cx, real.top) + expr_weight(cx, real.bottom) + real.proviso->weight >
                       MAX_REAL_WEIGHT))
        return 0;
    uint64_t hash = hash_mix(hash_mix(real.top, bits_of(real.low)), real.bottom);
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

struct real real_look_up(const sd_ctx *cx, element x)
{
    return cx->operators->reals.at[x - 1];
}

static double to_32_bits(double value)
{
    volatile float rounded = (float)value; /* GCC 12 drops the rounding when it vectorizes two */
    return rounded;
}

/* The nearest value of a 16-bit type in one direction. */
static double to_16_bits(double value, double (*direction)(double), sd_dtype dtype)
{
    int exponent;
    frexp(value, &exponent);
    int least = dtype == SD_FLOAT16 ? -13 : FLT_MIN_EXP;
    int last =
        (exponent < least ? least : exponent) - (dtype == SD_FLOAT16 ? HALF_DIGITS : BRAIN_DIGITS);
    return ldexp(direction(ldexp(value, -last)), last);
}

/* Runtimes often keep a 16-bit result in 32 bits, so it may be rounded or not. */
element real_between(sd_ctx *cx, double a, double b, sd_dtype dtype)
{
    double low = b < a ? b : a, high = b < a ? a : b;
    double most = dtype == SD_FLOAT64 ? DBL_MAX : dtype == SD_FLOAT16 ? 65504 : FLT_MAX;
    if (!(fabs(low) <= most && fabs(high) <= most))
        return 0;
    if (dtype == SD_FLOAT32)
        return real_intern(cx, (struct real){to_32_bits(low), to_32_bits(high)});
    if (dtype == SD_FLOAT64)
        return real_intern(cx, (struct real){low, high});
    return real_intern(cx,
                       (struct real){to_16_bits(low, floor, dtype), to_16_bits(high, ceil, dtype)});
}

element real_constant(sd_ctx *cx, double value, sd_dtype dtype)
{
    return real_between(cx, value, value, dtype);
}

bool real_is_number(const sd_ctx *cx, element x, struct interval *number)
{
    if (!x || real_look_up(cx, x).top)
        return false;
    *number = (struct interval){real_look_up(cx, x).low, real_look_up(cx, x).high};
    return true;
}

bool real_is_constant(const sd_ctx *cx, element x, double *value)
{
    struct interval number;
    if (!real_is_number(cx, x, &number) || number.low != number.high)
        return false;
    *value = number.low;
    return true;
}

/* Double has more than twice the digits of float, so rounding its result to float is rounding once.
 */
element real_calculate(sd_ctx *cx, struct interval x, char operation, struct interval y,
                       sd_dtype dtype)
{
    if (operation == '/' && y.low <= 0 && y.high >= 0)
        return 0;
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        double a = corner & 1 ? x.high : x.low, b = corner & 2 ? y.high : y.low;
        double result = operation == '+' ? a + b : operation == '*' ? a * b : a / b;
        low = result < low ? result : low;
        high = result > high ? result : high;
    }
    return real_between(cx, low, high, dtype);
}

static element roughly_between(sd_ctx *cx, double a, double b, sd_dtype dtype)
{
    if (!(fabs(a) >= FLT_MIN && fabs(b) >= FLT_MIN)) /* less may be flushed to 0 */
        return 0;
    double error = ldexp(1, LOST_DIGITS - (dtype == SD_FLOAT64 ? DBL_MANT_DIG : FLT_MANT_DIG));
    double low = fmin(a, b), high = fmax(a, b);
    return real_between(cx, low - fabs(low) * error, high + fabs(high) * error, dtype);
}

element real_function(sd_ctx *cx, element x, double (*function)(double), sd_dtype dtype)
{
    struct interval number;
    if (!real_is_number(cx, x, &number))
        return 0;
    return roughly_between(cx, function(number.low), function(number.high), dtype);
}

element real_power(sd_ctx *cx, element x, double exponent, sd_dtype dtype)
{
    struct interval number;
    if (!real_is_number(cx, x, &number) || (number.low <= 0 && number.high >= 0))
        return 0;
    return roughly_between(cx, pow(number.low, exponent), pow(number.high, exponent), dtype);
}

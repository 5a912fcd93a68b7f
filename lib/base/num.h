/* Exact integers in one word.
 *
 * A value below 2^62 in magnitude is itself. A larger one is 2^62 plus the address of its limbs,
 * negated if it is negative. So C's unary minus works on every num, as does comparing one with a
 * small value; only arithmetic, and comparing two that may be big, need these functions.
 *
 * An operation that fails records the error and returns 1, which is safe to divide by. */
#ifndef BASE_NUM_H
#define BASE_NUM_H

#include "base/context.h"
#include "base/text.h"

typedef int64_t num;

#define NUM_BIG ((num)1 << 62)
/* Beyond every integer; only the comparisons accept it and its negation. */
#define NUM_INFINITY INT64_MAX

enum { NUM_MAX_BITS = 1 << 16 };

enum num_operation { NUM_ADD, NUM_MUL, NUM_FLOORDIV, NUM_MOD, NUM_GCD };

num num_big_operation(sd_ctx *cx, enum num_operation operation, num a, num b);
int num_big_compare(num a, num b);
uint64_t num_big_hash(num a);
num num_from_big_int(sd_ctx *cx, int64_t value);

static inline bool num_is_small(num a)
{
    return a > -NUM_BIG && a < NUM_BIG;
}

static inline bool num_is_finite(num a)
{
    return a != NUM_INFINITY && a != -NUM_INFINITY;
}

static inline num num_from_int(sd_ctx *cx, int64_t value)
{
    return num_is_small(value) ? value : num_from_big_int(cx, value);
}

static inline num num_add(sd_ctx *cx, num a, num b)
{
    if (num_is_small(a) && num_is_small(b) && num_is_small(a + b))
        return a + b;
    return num_big_operation(cx, NUM_ADD, a, b);
}

static inline num num_sub(sd_ctx *cx, num a, num b)
{
    return num_add(cx, a, -b);
}

/* A big operand is at least 2^62, so a small product of the words is the true product. */
static inline num num_mul(sd_ctx *cx, num a, num b)
{
    num product;
    if (!__builtin_mul_overflow(a, b, &product) && num_is_small(product))
        return product;
    return num_big_operation(cx, NUM_MUL, a, b);
}

static inline num num_floordiv(sd_ctx *cx, num a, num b)
{
    if (!num_is_small(a) || !num_is_small(b) || !b)
        return num_big_operation(cx, NUM_FLOORDIV, a, b);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline num num_ceildiv(sd_ctx *cx, num a, num b)
{
    return -num_floordiv(cx, -a, b);
}

/* The remainder with the sign of b. */
static inline num num_mod(sd_ctx *cx, num a, num b)
{
    if (!num_is_small(a) || !num_is_small(b) || !b)
        return num_big_operation(cx, NUM_MOD, a, b);
    num rest = a % b;
    return rest && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline int num_compare(num a, num b)
{
    if (num_is_small(a) || num_is_small(b))
        return (a > b) - (a < b);
    return num_big_compare(a, b);
}

static inline bool num_equal(num a, num b)
{
    return a == b || (!num_is_small(a) && num_compare(a, b) == 0);
}

static inline num num_min(num a, num b)
{
    return num_compare(a, b) <= 0 ? a : b;
}

static inline num num_max(num a, num b)
{
    return num_compare(a, b) >= 0 ? a : b;
}

static inline num num_abs(num a)
{
    return a < 0 ? -a : a;
}

static inline uint64_t num_hash(num a)
{
    return num_is_small(a) ? (uint64_t)a : num_big_hash(a);
}

/* A trial is arithmetic that interns and caches nothing, and its big numbers end with it. Any other
 * is interned. Trials do not nest. */
static inline void trial_start(sd_ctx *cx)
{
    cx->in_trial = true;
}

static inline void trial_end(sd_ctx *cx)
{
    cx->in_trial = false;
    if (cx->trial_numbers.last)
        arena_free(cx, &cx->trial_numbers);
}

/* The same number, in a form that outlasts the trial. */
num num_keep(sd_ctx *cx, num a);

/* Never negative; gcd(0, 0) is 0. */
num num_gcd(sd_ctx *cx, num a, num b);
num num_lcm(sd_ctx *cx, num a, num b);
/* The number of bits in the magnitude. */
size_t num_bits(num a);
/* The size of a big number in words of 64 bits, and 0 for a small one. */
static inline size_t num_words(num a)
{
    return num_is_small(a) ? 0 : num_bits(a) / 64 + 1;
}
bool num_to_int(num a, int64_t *value);
/* `digits` holds decimal digits only. */
num num_parse(sd_ctx *cx, struct slice digits);
void num_print(sd_ctx *cx, buffer *out, num a);

#endif

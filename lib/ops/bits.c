/* Operators on the bits of integers. Exporters round sizes with them. */
#include "rule/pointwise.h"

#include <stdlib.h>

enum { MAX_BIT = 60 };

static sd_expr low_bits(sd_ctx *cx, sd_expr x, int count)
{
    return sd_mod(cx, x, expr_num(cx, (num)1 << count));
}

/* A constant's bits, with its top bit repeated as if it had a sign. */
static bool as_mask(sd_node *n, sd_expr e, int64_t *mask)
{
    sd_ctx *cx = n->cx;
    if (!expr_is_constant(cx, e))
        return false;
    sd_expr most = expr_num(cx, dtype_range(cx, input_type(n, 0)).high);
    bool wraps = dtype_bits(input_type(n, 0)) > 0 && known(n, expr_scale(cx, 2, e), SD_GT, most);
    return sd_to_int(cx, wraps ? expr_offset(cx, sd_sub(cx, e, most), -1) : e, mask);
}

/* Each run of ones in the mask keeps x % 2^end - x % 2^start. */
static sd_expr masked(sd_ctx *cx, sd_expr x, int64_t mask)
{
    uint64_t bits = (uint64_t)mask, edges = bits ^ bits << 1;
    if (edges >> MAX_BIT)
        return SD_POISON;
    sd_expr kept = mask < 0 ? x : ZERO;
    for (int bit = 0; bit < MAX_BIT; bit++)
        if (edges >> bit & 1)
            kept = expr_combine(cx, 1, kept, bits >> bit & 1 ? -1 : 1, low_bits(cx, x, bit));
    return kept;
}

static element both(sd_node *n, element x, element y)
{
    int64_t mask;
    if (on_reals(n))
        return 0;
    if (as_mask(n, y, &mask))
        return masked(n->cx, x, mask);
    return as_mask(n, x, &mask) ? masked(n->cx, y, mask) : x == y ? x : 0;
}

/* x + y, less `times` the bits that they share. */
static element sum_less_shared(sd_node *n, element x, element y, num times)
{
    sd_expr shared = both(n, x, y);
    return shared ? expr_combine(n->cx, 1, sd_add(n->cx, x, y), -times, shared) : 0;
}

static element any(sd_node *n, element x, element y)
{
    return sum_less_shared(n, x, y, 1);
}

static element differing(sd_node *n, element x, element y)
{
    return sum_less_shared(n, x, y, 2);
}

static element inverted(sd_node *n, element x)
{
    sd_ctx *cx = n->cx;
    struct range type = dtype_range(cx, input_type(n, 0));
    return on_reals(n) ? 0 : sd_sub(cx, expr_num(cx, num_add(cx, type.low, type.high)), x);
}

static element shifted(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    num places = on_reals(n) || !expr_is_small_int(y) ? -1 : expr_constant(cx, y);
    if (places < 0 || places >= MAX_BIT || places >= abs(dtype_bits(input_type(n, 0))))
        return 0;
    sd_expr factor = expr_num(cx, (num)1 << places);
    return attr_is(n, "direction", "", "LEFT") ? fit(n, sd_mul(cx, x, factor))
                                               : sd_floordiv(cx, x, factor);
}

BINARY(both, false)
BINARY(any, false)
BINARY(differing, false)
BINARY(shifted, false)
UNARY(inverted)

static const struct rule_row rows[] = {
    {"BitShift", .infer = shifted_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS, .since = 11},
    {"BitwiseAnd", .infer = both_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS, .since = 18},
    {"BitwiseOr", .infer = any_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS, .since = 18},
    {"BitwiseXor", .infer = differing_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS, .since = 18},
    {"BitwiseNot", .infer = inverted_rule, .types = {LIKE(0)}, .since = 18},
};

const struct family bits_family = {"Bits", rows, COUNT_OF(rows)};

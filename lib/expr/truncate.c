/* Division that rounds toward zero, in canonical form.
 *
 * Where the signs are known it is a floor or a ceiling. Otherwise it is an atom Trunc(P, Q), in
 * which P and Q lead with positive coefficients and share no integer factor. Unlike a floor, it
 * cannot give up the multiples of Q in P, since that may change P's sign. */
#include "expr/cond.h"

static sd_expr truncated_atom(sd_ctx *cx, sd_expr a, sd_expr b, bool partial)
{
    num common = expr_content(cx, b, expr_constant(cx, b));
    common = expr_content(cx, a, num_gcd(cx, common, expr_constant(cx, a)));
    num top_sign = expr_leading(cx, a) < 0 ? -1 : 1, bottom_sign = expr_leading(cx, b) < 0 ? -1 : 1;
    sd_expr top = expr_scale(cx, top_sign, expr_shrink(cx, a, common));
    sd_expr bottom = expr_scale(cx, bottom_sign, expr_shrink(cx, b, common));
    sd_expr quotient =
        top == a && bottom == b
            ? intern_atom(cx, NODE_TRUNC, a, b, partial ? HAS_TRUNC | HAS_PARTIAL : HAS_TRUNC)
            : sd_truncdiv(cx, top, bottom);
    return expr_scale(cx, top_sign * bottom_sign, quotient);
}

/* 1 if no value is negative, or else -1 if none is positive, or else 0. */
static int sign_of(struct range range)
{
    return range.low >= 0 ? 1 : -(range.high <= 0);
}

sd_expr expr_truncate(sd_ctx *cx, sd_expr a, sd_expr b, enum knowledge knowledge)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b))
        return SD_POISON;
    struct range bottom = expr_range(cx, b, knowledge);
    int sign = sign_of(expr_range(cx, a, knowledge)) * sign_of(bottom);
    if (sign || b == ZERO)
        return (sign > 0 ? sd_floordiv : sd_ceildiv)(cx, a, b);
    if (knowledge == ALL_FACTS)
        return sd_truncdiv(cx, a, b);
    sd_expr exact = range_excludes_zero(bottom) ? poly_quotient(cx, a, b) : SD_POISON;
    return exact ? exact : truncated_atom(cx, a, b, !range_excludes_zero(bottom));
}

sd_expr sd_truncdiv(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return expr_truncate(cx, a, b, DECLARED_BOUNDS);
}

sd_expr sd_truncmod(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return sd_sub(cx, a, sd_mul(cx, b, sd_truncdiv(cx, a, b)));
}

sd_cond signs_agree(sd_ctx *cx, sd_expr a, sd_expr b)
{
    sd_cond above = sd_and(cx, sd_compare(cx, b, SD_GT, ZERO), sd_compare(cx, a, SD_GE, ZERO));
    sd_cond below = sd_and(cx, sd_compare(cx, b, SD_LT, ZERO), sd_compare(cx, a, SD_LE, ZERO));
    return sd_or(cx, above, below);
}

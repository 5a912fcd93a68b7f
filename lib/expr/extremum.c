/* min and max in canonical form, through the positive part Pos(D) = max(D, 0). */
#include "expr/expr.h"

/* A sum with a Pos term is the larger or the smaller of two arms. Pos(max(X, Y)) = Pos(Y) if
 * X <= 0, and Pos(min(X, Y)) = min(X, Y) + Pos(-Y) if X >= 0. So a slice of a slice stays flat. */
static sd_expr drop_idle_arm(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    sd_expr inner = expr_deepest_atom(cx, e);
    if (expr_kind(cx, inner) != NODE_POS)
        return SD_POISON;
    struct division split = poly_divide(cx, e, inner);
    if (!expr_is_constant(cx, split.quotient))
        return SD_POISON;
    num slope = expr_constant(cx, split.quotient);
    sd_expr arms[] = {split.remainder,
                      expr_combine(cx, 1, split.remainder, slope, atom_operand(cx, inner, 0))};
    for (int i = 0; i < 2; i++) {
        struct range range = expr_range(cx, arms[i], knowledge);
        if (slope > 0 && range.high <= 0)
            return expr_positive_part(cx, arms[!i], knowledge);
        if (slope < 0 && range.low >= 0)
            return sd_add(cx, e, expr_positive_part(cx, expr_negate(cx, arms[!i]), knowledge));
    }
    return SD_POISON;
}

sd_expr expr_positive_part(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct range range = expr_range(cx, e, knowledge);
    if (range.low >= 0 || range.high <= 0)
        return range.low >= 0 ? e : ZERO;
    /* Pos(D) = D + Pos(-D). */
    if (expr_leading(cx, e) < 0)
        return sd_add(cx, e, expr_positive_part(cx, expr_negate(cx, e), knowledge));
    /* Pos(k*D) = k*Pos(D), for k > 0. */
    num content = expr_content(cx, e, expr_constant(cx, e));
    if (content != 1)
        return expr_scale(cx, content,
                          expr_positive_part(cx, expr_shrink(cx, e, content), knowledge));
    sd_expr flat = drop_idle_arm(cx, e, knowledge);
    if (flat)
        return flat;
    if (knowledge == ALL_FACTS)
        return expr_positive_part(cx, e, DECLARED_BOUNDS);
    return intern_atom(cx, NODE_POS, e, ZERO, HAS_POS);
}

sd_expr sd_max(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return sd_add(cx, b, expr_positive_part(cx, sd_sub(cx, a, b), DECLARED_BOUNDS));
}

sd_expr sd_min(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return sd_sub(cx, a, expr_positive_part(cx, sd_sub(cx, a, b), DECLARED_BOUNDS));
}

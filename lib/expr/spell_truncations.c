/* Restores the remainders and signs that the canonical form has taken out of truncdiv. */
#include "expr/spell.h"

/* Offers times*truncmod(P, Q) with the sign on either factor. */
static void offer_remainder(struct search *search, sd_expr times, sd_expr top, sd_expr bottom)
{
    sd_ctx *cx = search->cx;
    if (times == ONE || times == DIM(-1))
        spelling_offer(search, SD_TRUNCMOD, sd_mul(cx, times, top), bottom);
    else
        spelling_offer_product(search, times, sd_truncmod(cx, top, bottom));
}

/* Looks for K*truncmod(P, Q) in the dim. Returns true if that is all of it. */
static bool spell_truncated_remainder(struct search *search, sd_expr atom, bool thoroughly)
{
    sd_ctx *cx = search->cx;
    sd_expr top = atom_operand(cx, atom, 0), bottom = atom_operand(cx, atom, 1);
    sd_expr slope = poly_divide(cx, search->e, atom).quotient;
    sd_expr times = poly_quotient(cx, expr_negate(cx, slope), bottom);
    if (!times || expr_contains(cx, times, atom))
        return false;
    sd_expr part = sd_mul(cx, times, sd_truncmod(cx, top, bottom));
    sd_expr rest = sd_sub(cx, search->e, part);
    if (rest == ZERO)
        offer_remainder(search, times, top, bottom);
    else if (thoroughly && !expr_contains(cx, rest, atom) && !(expr_flags(cx, part) & HAS_PRODUCT))
        spelling_keep_sum(search, (sd_expr[]){part, rest}, 2);
    return rest == ZERO && search->best.kind;
}

/* Whether the terms times*P and slope*Trunc(P, Q) nearly cancel, and leave weight*Trunc(P, Q). */
static bool nearly_cancel(sd_ctx *cx, sd_expr slope, sd_expr weight)
{
    if (!expr_is_constant(cx, slope) || !expr_is_constant(cx, weight))
        return expr_weight(cx, weight) < expr_weight(cx, slope);
    return num_compare(num_mul(cx, 2, num_abs(expr_constant(cx, weight))),
                       num_abs(expr_constant(cx, slope))) <= 0;
}

/* Takes the lowest digit off an index that was split and joined again: 8*x - 31*truncdiv(x, 4)
 * passes through far larger values than 8*truncmod(x, 4) + truncdiv(x, 4). */
static bool spell_lowest_digit(struct search *search, sd_expr atom)
{
    sd_ctx *cx = search->cx;
    sd_expr e = search->e, top = atom_operand(cx, atom, 0), index = expr_deepest_atom(cx, top);
    sd_expr times = index ? poly_quotient(cx, poly_divide(cx, e, index).quotient,
                                          poly_divide(cx, top, index).quotient)
                          : SD_POISON;
    if (!times || times == ZERO || expr_contains(cx, times, index))
        return false;
    sd_expr part = sd_mul(cx, times, sd_truncmod(cx, top, atom_operand(cx, atom, 1)));
    sd_expr rest = sd_sub(cx, e, part);
    if (rest == ZERO || expr_poly(cx, rest).count >= expr_poly(cx, e).count ||
        expr_flags(cx, part) & HAS_PRODUCT ||
        !nearly_cancel(cx, poly_divide(cx, e, atom).quotient, poly_divide(cx, rest, atom).quotient))
        return false;
    spelling_keep_sum(search, (sd_expr[]){part, rest}, 2);
    return true;
}

bool spell_truncations(struct search *search, bool thoroughly)
{
    sd_ctx *cx = search->cx;
    sd_expr e = search->e, deepest = expr_deepest_atom(cx, e);
    if (expr_kind(cx, deepest) == NODE_TRUNC && e == expr_negate(cx, deepest)) {
        sd_expr top = atom_operand(cx, deepest, 0), bottom = atom_operand(cx, deepest, 1);
        spelling_offer(search, SD_TRUNCDIV, top, expr_negate(cx, bottom));
        spelling_offer(search, SD_TRUNCDIV, expr_negate(cx, top), bottom);
        return false;
    }
    if (expr_kind(cx, deepest) == NODE_TRUNC && spell_truncated_remainder(search, deepest, false))
        return true;
    struct poly poly = expr_poly(cx, thoroughly ? e : ZERO);
    sd_expr last = SD_POISON;
    FOR_TERMS (term, poly) {
        sd_expr atom = expr_deepest_atom(cx, term->monomial);
        if (expr_kind(cx, atom) != NODE_TRUNC)
            continue;
        if (spell_lowest_digit(search, atom))
            return true;
        last = !last || monomial_compare(cx, atom, last) > 0 ? atom : last;
    }
    return last && spell_truncated_remainder(search, last, true);
}

/* Restores the remainders, ceilings and nested floors that the canonical form has dissolved. */
#include "expr/numeral.h"
#include "expr/spell.h"

enum { MAX_ROOTS = 3, MAX_VIEWS = 5 };

/* top // bottom, which is an atom or its negation, give or take shallower terms. */
struct view {
    sd_expr top, bottom;
};

/* The floors that may be the dim's outermost operator: its deepest atom, or any of a few. */
static size_t list_roots(const sd_ctx *cx, sd_expr e, sd_expr *roots)
{
    struct poly poly = expr_poly(cx, e);
    size_t count = 1;
    roots[0] = expr_deepest_atom(cx, e);
    if (expr_kind(cx, roots[0]) != NODE_DIV)
        return 0;
    FOR_TERMS (term, poly) {
        if (term->monomial == roots[0] || expr_kind(cx, term->monomial) != NODE_DIV)
            continue;
        if (count == MAX_ROOTS || expr_flags(cx, e) & HAS_MAX)
            return 1;
        roots[count++] = term->monomial;
    }
    return count;
}

/* ---- Nested floors ---- */

/* The g in [1, modulus) for which g*a is b modulo `modulus`, or 0. */
static num solve_modulo(sd_ctx *cx, num a, num b, num modulus)
{
    num rest = modulus, next = num_mod(cx, a, modulus), factor = 0, next_factor = 1;
    while (next && !failed(cx)) {
        num quotient = num_floordiv(cx, rest, next), later = num_mod(cx, rest, next);
        num later_factor = num_sub(cx, factor, num_mul(cx, quotient, next_factor));
        rest = next;
        next = later;
        factor = next_factor;
        next_factor = later_factor;
    }
    return rest == 1 ? num_mod(cx, num_mul(cx, factor, b), modulus) : 0;
}

/* (S + P//Q) // b has become (S*Q + P) // (Q*b), less a common factor g. Undoes that for the inner
 * floor `inner`, or for its negation. The top is poison if the outer floor has no such view. */
static struct view unmerged(sd_ctx *cx, struct view outer, struct view inner, num sign)
{
    sd_expr rest = poly_quotient(cx, outer.bottom, inner.bottom);
    sd_expr atom = expr_deepest_atom(cx, inner.top);
    if (!rest || !atom)
        return (struct view){0};
    num common = 1;
    if (expr_is_constant(cx, inner.bottom))
        common = solve_modulo(cx, expr_constant(cx, poly_divide(cx, outer.top, atom).quotient),
                              sign * expr_constant(cx, poly_divide(cx, inner.top, atom).quotient),
                              expr_constant(cx, inner.bottom));
    sd_expr whole = expr_combine(cx, common, outer.top, -sign, inner.top);
    if (!common || !expr_is_constant(cx, poly_divide(cx, whole, inner.bottom).remainder))
        return (struct view){0};
    /* Cancelling g has lost up to g - 1 of the constant. */
    whole = expr_offset(cx, whole, num_sub(cx, common, 1));
    whole = sign > 0 ? whole : sd_sub(cx, whole, expr_offset(cx, inner.bottom, -1));
    struct view view = {expr_combine(cx, 1, poly_divide(cx, whole, inner.bottom).quotient, sign,
                                     sd_floordiv(cx, inner.top, inner.bottom)),
                        expr_scale(cx, common, rest)};
    bool same = view.bottom != ONE &&
                sd_floordiv(cx, view.top, view.bottom) == sd_floordiv(cx, outer.top, outer.bottom);
    return same ? view : (struct view){0};
}

static struct view view_of(const sd_ctx *cx, sd_expr floor)
{
    return (struct view){atom_operand(cx, floor, 0), atom_operand(cx, floor, 1)};
}

/* The floor as it is, and with each other floor of the dim that may have been merged into it. */
static size_t list_views(sd_ctx *cx, sd_expr e, sd_expr floor, struct view *views)
{
    struct poly poly = expr_poly(cx, e);
    size_t count = 1;
    views[0] = view_of(cx, floor);
    FOR_TERMS (term, poly) {
        sd_expr inner = term->monomial;
        if (inner == floor || expr_kind(cx, inner) != NODE_DIV || expr_flags(cx, e) & HAS_PARTIAL)
            continue;
        for (num sign = 1; sign >= -1 && count < MAX_VIEWS; sign -= 2) {
            views[count] = unmerged(cx, views[0], view_of(cx, inner), sign);
            count += views[count].top != SD_POISON;
        }
    }
    return count;
}

/* ---- Remainders ---- */

/* A dim whose remainder by `bottom` is bottom - 1 less that of `top`. */
static sd_expr mirror_of(sd_ctx *cx, sd_expr top, sd_expr bottom)
{
    if (bottom == DIM(2))
        return expr_offset(cx, top, expr_constant(cx, top) ? -1 : 1);
    sd_expr mirror = expr_offset(cx, sd_sub(cx, bottom, top), -1);
    return expr_is_constant(cx, bottom) ? mirror : poly_divide(cx, mirror, bottom).remainder;
}

/* A dim with the same remainder, whose digits have small weights: x - 3*(x//35) is x % 35 modulo
 * 8. It is `top` itself if that is no shorter. */
__attribute__((noinline)) static sd_expr with_small_weights(sd_ctx *cx, sd_expr top, sd_expr bottom)
{
    sd_expr floor = expr_deepest_atom(cx, top);
    struct numeral numeral;
    if (expr_kind(cx, floor) != NODE_DIV || !numeral_of(cx, top, floor, &numeral))
        return top;
    sd_expr small = floor_remainder(cx, numeral.rest, bottom);
    for (uint32_t i = 0; i < numeral.count; i++) {
        struct digit digit = numeral.digits[i];
        /* Only a constant term is never made negative. */
        sd_expr weight = floor_remainder(cx, sd_mul(cx, digit.weight, floor), bottom);
        small = sd_add(cx, small, sd_mul(cx, poly_divide(cx, weight, floor).quotient, digit.value));
    }
    bool same = sd_mod(cx, small, bottom) == sd_mod(cx, top, bottom);
    return same && expr_spelling(cx, small).operations < expr_spelling(cx, top).operations ? small
                                                                                           : top;
}

/* P//S % M has lost its inner floor to P//(S*M). The top is poison if the dim lacks that one. */
static struct view with_stride(struct search *search, sd_expr floor, struct view view,
                               sd_expr slope)
{
    sd_ctx *cx = search->cx;
    sd_expr modulus = expr_leading(cx, slope) < 0 ? expr_negate(cx, slope) : slope;
    sd_expr stride = modulus == ONE ? SD_POISON : poly_quotient(cx, view.bottom, modulus);
    if (!stride || stride == ONE)
        return view;
    sd_expr top = sd_floordiv(cx, view.top, stride), inner = expr_deepest_atom(cx, top);
    bool present = inner && inner != floor && expr_contains(cx, search->e, inner);
    return (struct view){present ? top : SD_POISON, modulus};
}

/* Looks for K*(P % Q) in slope*floor + rest. Returns true if that is all of the dim. */
static bool spell_remainder(struct search *search, sd_expr floor, sd_expr slope, struct view view)
{
    sd_ctx *cx = search->cx;
    sd_expr times = view.top ? poly_quotient(cx, slope, view.bottom) : SD_POISON;
    if (!times || expr_contains(cx, times, floor))
        return false;
    sd_expr tops[] = {view.top, mirror_of(cx, view.top, view.bottom)};
    sd_expr scales[] = {expr_negate(cx, times), times}, parts[2][2];
    for (int i = 0; i < 2; i++) {
        sd_expr remainder = sd_mod(cx, tops[i], view.bottom);
        parts[i][0] = sd_mul(cx, scales[i], remainder);
        parts[i][1] = sd_sub(cx, search->e, parts[i][0]);
        if (parts[i][1] != ZERO)
            continue;
        if (scales[i] == ONE)
            spelling_offer(search, SD_MOD, with_small_weights(cx, tops[i], view.bottom),
                           view.bottom);
        else
            spelling_offer_product(search, scales[i], remainder);
        return true;
    }
    uint32_t most = UINT32_MAX; /* terms that may be left */
    if (is_crowded(cx, search->e))
        most = (uint32_t)num_min(term_count(cx, search->e) - 1,
                                 num_min(term_count(cx, parts[0][1]), term_count(cx, parts[1][1])));
    for (int i = 0; i < 2; i++)
        if (term_count(cx, parts[i][1]) <= most && !expr_contains(cx, parts[i][1], floor) &&
            !(expr_flags(cx, parts[i][0]) & HAS_PRODUCT))
            spelling_keep_sum(search, parts[i], 2);
    return false;
}

bool spell_remainders(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr roots[MAX_ROOTS];
    bool whole = false;
    for (size_t i = 0, root_count = list_roots(cx, search->e, roots); i < root_count; i++) {
        sd_expr floor = roots[i], slope = poly_divide(cx, search->e, floor).quotient;
        struct view views[MAX_VIEWS];
        for (size_t j = 0, count = list_views(cx, search->e, floor, views); j < count; j++)
            whole |=
                spell_remainder(search, floor, slope, with_stride(search, floor, views[j], slope));
    }
    return whole && search->best.kind;
}

/* ---- Quotients ---- */

/* The largest coefficient, unless the terms cancel as in a remainder, and at least 1. */
static num widest_coefficient(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, is_bounded(cx, e) ? ZERO : e);
    num scale = 1;
    FOR_TERMS (term, poly)
        scale = num_max(scale, num_abs(term->coefficient));
    return scale;
}

/* Moves the rest inside a floor: n - n//2 is (n + 1)//2. A dividend may grow only to save an
 * operation, so n + n//4 stays as it is. */
static void spell_absorbed(struct search *search, struct view view, num sign)
{
    sd_ctx *cx = search->cx;
    sd_expr rest = expr_combine(cx, 1, search->e, -sign, sd_floordiv(cx, view.top, view.bottom));
    sd_expr top = sign > 0 ? view.top : expr_offset(cx, sd_sub(cx, view.bottom, view.top), -1);
    top = sd_add(cx, top, sd_mul(cx, rest, view.bottom));
    num scale = num_max(widest_coefficient(cx, view.top), widest_coefficient(cx, search->e));
    if (is_crowded(cx, search->e) &&
        term_count(cx, top) >= term_count(cx, view.top) + term_count(cx, rest))
        return;
    num wider = widest_coefficient(cx, top);
    bool may_grow = !has_scaled_floor(cx, view.top) &&
                    num_compare(wider, num_mul(cx, MAX_WIDENING, scale)) <= 0;
    if (num_compare(wider, scale) <= 0 ||
        (may_grow && (uint64_t)expr_spelling(cx, top).operations + 1 < search->best.operations))
        spelling_offer(search, SD_FLOORDIV, top, view.bottom);
}

void spell_quotients(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr roots[MAX_ROOTS];
    for (size_t i = 0, root_count = list_roots(cx, search->e, roots); i < root_count; i++) {
        struct division split = poly_divide(cx, search->e, roots[i]);
        if ((split.quotient != ONE && split.quotient != DIM(-1)) ||
            expr_contains(cx, split.remainder, roots[i]))
            continue;
        struct view views[MAX_VIEWS];
        for (size_t j = 0, count = list_views(cx, search->e, roots[i], views); j < count; j++)
            spell_absorbed(search, views[j], expr_constant(cx, split.quotient));
    }
}

/* -((a + 2)//3) is a//-3, and -(-a % 4) is a % -4. */
void spell_negative_divisor(struct search *search, sd_expr negation)
{
    sd_ctx *cx = search->cx;
    struct spelling root = expr_spelling(cx, negation), before = search->best;
    if ((root.kind != SD_FLOORDIV && root.kind != SD_MOD) || root.subtracted ||
        !expr_is_constant(cx, root.operands[1]))
        return;
    sd_expr bottom = expr_negate(cx, root.operands[1]);
    sd_expr top = root.kind == SD_MOD ? expr_negate(cx, root.operands[0])
                                      : expr_offset(cx, sd_add(cx, root.operands[0], bottom), 1);
    if (expr_spelling(cx, top).operations + 1 >= before.operations)
        return;
    spelling_offer(search, root.kind, top, bottom);
    search->best.subtracted = search->best.operands != before.operands;
}

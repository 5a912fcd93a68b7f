/* Identities of min and max that the canonical form leaves alone, since they shorten some dims and
 * lengthen others. Each is tried, innermost first, and kept if the dim is then spelled shorter. */
#include "expr/extremum.h"
#include "expr/spell.h"
#include "prove/decide.h"

enum { MAX_MERGED_WEIGHT = 256 };

struct merger {
    sd_ctx *cx;
    struct map images; /* of atoms */
};

static sd_expr shorter_of(sd_ctx *cx, sd_expr best, sd_expr other)
{
    return other && expr_spelling(cx, other).length < expr_spelling(cx, best).length ? other : best;
}

/* An N for which N // divisor is `e`, with one floor fewer if possible. The divisor is positive. */
static sd_expr numerator_of(sd_ctx *cx, sd_expr e, sd_expr divisor)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        sd_expr floor = term->monomial;
        if (expr_kind(cx, floor) == NODE_DIV && atom_operand(cx, floor, 1) == divisor &&
            num_abs(term->coefficient) == 1)
            return floor_absorb(cx, floor, term->coefficient,
                                expr_combine(cx, 1, e, -term->coefficient, floor));
    }
    return sd_mul(cx, e, divisor);
}

/* max(x//q, y//q) = max(x, y)//q for q > 0, and likewise min. The arms are first shifted by
 * `shift`, to where each has one floor. */
static sd_expr share_divisor(sd_ctx *cx, sd_expr e, struct term max, sd_expr shift, sd_expr divisor)
{
    num sign = max.coefficient > 0 ? 1 : -1;
    struct extremum call = {max.monomial, shift, sign, atom_arity(cx, max.monomial)};
    expr_list arms = extremum_arms(cx, call);
    for (size_t i = 0; i < arms.count; i++)
        arms.at[i] = numerator_of(cx, arms.at[i], divisor);
    sd_expr merged =
        sd_floordiv(cx, extremum_of(cx, sign, arms.at, arms.count, DECLARED_BOUNDS), divisor);
    vec_free(cx, &arms);
    sd_expr change = sd_sub(cx, merged, expr_combine(cx, 1, shift, sign, max.monomial));
    return expr_combine(cx, 1, e, num_abs(max.coefficient), change);
}

static sd_expr with_shared_divisor(sd_ctx *cx, sd_expr e, struct term max)
{
    sd_expr best = e;
    struct poly first = expr_poly(cx, atom_operand(cx, max.monomial, 0));
    FOR_TERMS (term, first) {
        sd_expr floor = term->monomial;
        if (expr_kind(cx, floor) != NODE_DIV || known_range(cx, atom_operand(cx, floor, 1)).low < 1)
            continue;
        num times = max.coefficient > 0 ? -term->coefficient : term->coefficient;
        sd_expr shift = expr_scale(cx, times, floor);
        best = shorter_of(cx, best, share_divisor(cx, e, max, shift, atom_operand(cx, floor, 1)));
    }
    return best;
}

/* The X for which the term, apart from its sign, is max(X, 0); or poison. */
static sd_expr hinge_of(sd_ctx *cx, struct term term)
{
    sd_expr atom = term.monomial;
    if (expr_kind(cx, atom) != NODE_MAX || atom_arity(cx, atom) > 2)
        return SD_POISON;
    sd_expr first = atom_operand(cx, atom, 0), second = atom_operand(cx, atom, 1);
    if (first != ZERO && second != ZERO)
        return SD_POISON;
    return expr_scale(cx, num_abs(term.coefficient), sd_add(cx, first, second));
}

/* max(x, 0) - max(y, 0) = max(min(x, x - y), 0) for x >= y. `e` holds `sign` times the former. */
static sd_expr as_clamp(sd_ctx *cx, sd_expr e, num sign, sd_expr x, sd_expr y)
{
    sd_expr width = sd_sub(cx, x, y);
    if (known_range(cx, width).low < 0)
        return SD_POISON;
    sd_expr hinges = sd_sub(cx, sd_max(cx, x, ZERO), sd_max(cx, y, ZERO));
    return expr_combine(cx, 1, e, sign, sd_sub(cx, sd_max(cx, sd_min(cx, x, width), ZERO), hinges));
}

/* max(x, 0) and max(-x, 0) have one atom, so both are tried. */
static sd_expr with_clamp(sd_ctx *cx, sd_expr e, struct term max)
{
    sd_expr best = e, x = hinge_of(cx, max);
    struct poly poly = expr_poly(cx, x ? e : ZERO);
    FOR_TERMS (term, poly) {
        sd_expr y =
            (term->coefficient > 0) != (max.coefficient > 0) ? hinge_of(cx, *term) : SD_POISON;
        for (unsigned flips = 0; y && flips < 4; flips++)
            best = shorter_of(cx, best,
                              as_clamp(cx, e, max.coefficient > 0 ? 1 : -1,
                                       expr_scale(cx, flips & 1 ? -1 : 1, x),
                                       expr_scale(cx, flips & 2 ? -1 : 1, y)));
    }
    return best;
}

/* (m - x)*(m - y) = 0 for m = max(x, y), so that min(x, y)*max(x, y) is x*y. */
static sd_expr without_square(sd_ctx *cx, sd_expr e, sd_expr max)
{
    sd_expr times = poly_divide(cx, e, sd_mul(cx, max, max)).quotient;
    sd_expr zero = sd_mul(cx, sd_sub(cx, max, atom_operand(cx, max, 0)),
                          sd_sub(cx, max, atom_operand(cx, max, 1)));
    return sd_sub(cx, e, sd_mul(cx, times, zero));
}

/* A dim that is spelled shorter, or `e`. */
static sd_expr merge_once(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    sd_expr best = e;
    FOR_TERMS (term, poly) {
        if (best == e && expr_kind(cx, term->monomial) == NODE_MAX)
            best = shorter_of(cx, with_clamp(cx, e, *term), with_shared_divisor(cx, e, *term));
        const sd_expr *atoms = monomial_atoms(cx, term->monomial);
        for (unsigned i = 1; best == e && i < expr_degree(cx, term->monomial); i++)
            if (atoms[i] == atoms[i - 1] && expr_kind(cx, atoms[i]) == NODE_MAX &&
                atom_arity(cx, atoms[i]) == 2)
                best = shorter_of(cx, e, without_square(cx, e, atoms[i]));
    }
    return best;
}

static sd_expr merge_within(void *data, sd_expr e);

static sd_expr merge_atom(void *data, sd_expr atom)
{
    struct merger *merger = data;
    sd_ctx *cx = merger->cx;
    sd_expr image = (sd_expr)map_get(&merger->images, atom);
    if (image || !(expr_flags(cx, atom) & HAS_MAX))
        return image ? image : atom;
    image = atom_map_operands(cx, atom, merge_within, merger);
    return map_put(cx, &merger->images, atom, image) ? image : SD_POISON;
}

static sd_expr merge_within(void *data, sd_expr e)
{
    sd_ctx *cx = ((struct merger *)data)->cx;
    sd_expr next = expr_map_atoms(cx, e, merge_atom, data);
    do {
        e = next;
        next = merge_once(cx, e);
    } while (next != e && !failed(cx));
    return next;
}

sd_expr merge_extrema(sd_ctx *cx, sd_expr e)
{
    if ((expr_flags(cx, e) & (HAS_MAX | HAS_PRODUCT)) != HAS_MAX ||
        expr_weight(cx, e) > MAX_MERGED_WEIGHT)
        return e;
    struct merger merger = {cx};
    sd_expr merged = merge_within(&merger, e);
    map_free(cx, &merger.images);
    merged = merged == e ? e : shorter_of(cx, e, merged);
    return recover(cx, SD_ERR_LIMIT) || recover(cx, SD_ERR_ZERO_DIVISION) ? e
           : failed(cx)                                                   ? SD_POISON
                                                                          : merged;
}

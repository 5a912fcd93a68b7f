/* Simplifying with the decision procedure: innermost first, each floor and positive part is asked
 * whether the facts leave it any choice. */
#include "prove/decide.h"

enum { QUESTION_SHARE = 32, MAX_PEELED_TERMS = 16, MAX_FOLD_DEPTH = 2 * MAX_DEPTH };

struct folder {
    sd_ctx *cx;
    struct map images; /* of atoms */
    int64_t steps;
    int depth;
};

static sd_expr fold(struct folder *folder, sd_expr e);

static enum outcome ask(struct folder *folder, sd_cond goal, struct map *point)
{
    int64_t share = budget_of(folder->cx) / QUESTION_SHARE;
    if (folder->steps < share)
        return UNDECIDED;
    struct query query = {goal, NULL, NEAR_FACTS, share, point};
    enum outcome outcome = satisfy(folder->cx, &query);
    folder->steps -= share - query.steps + 1;
    return outcome;
}

/* Whether the comparison is defined and true, so that a fold never hides a division by zero. */
static bool is_certain(struct folder *folder, sd_expr left, sd_relation relation, sd_expr right)
{
    sd_ctx *cx = folder->cx;
    sd_cond claim = sd_compare(cx, left, relation, right), defined = sd_defined(cx, claim);
    return (defined == &cond_true || ask(folder, sd_not(cx, defined), NULL) == INFEASIBLE) &&
           (quick_truth(cx, claim) == ALWAYS || ask(folder, sd_not(cx, claim), NULL) == INFEASIBLE);
}

/* The one value that `e` can have, or poison. */
static sd_expr only_value(struct folder *folder, sd_expr e)
{
    sd_ctx *cx = folder->cx;
    if (expr_is_constant(cx, e))
        return e;
    struct map point = {0};
    num value = 0;
    bool found = ask(folder, sd_compare(cx, e, SD_EQ, e), &point) == FEASIBLE &&
                 expr_evaluate(cx, e, &point, &value);
    map_free(cx, &point);
    return found && is_certain(folder, e, SD_EQ, expr_num(cx, value)) ? expr_num(cx, value)
                                                                      : SD_POISON;
}

/* The greatest divisor of `b` that plainly divides the term. */
static sd_expr common_factor(sd_ctx *cx, struct term term, sd_expr b)
{
    const struct factors *factors = expr_factors(cx, b);
    num scale = factors->count ? factors->scale : expr_constant(cx, b);
    sd_expr common = ONE;
    for (uint32_t i = 0; i < factors->count; i++) {
        sd_expr more = sd_mul(cx, common, factors->parts[i]);
        if (poly_quotient(cx, term.monomial, expr_poly(cx, more).terms[0].monomial))
            common = more;
    }
    return expr_scale(cx, num_gcd(cx, scale, term.coefficient), common);
}

static sd_expr fold_floor(struct folder *folder, sd_expr a, sd_expr b);

/* a // (f*g) = (T + R//f) // g for a = f*T + R and f, g > 0. If R//f has one value, as when R is
 * the low digit of an index, R drops out. Returns poison where that does not apply. */
static sd_expr drop_low_digits(struct folder *folder, sd_expr a, sd_expr b, sd_expr f)
{
    sd_ctx *cx = folder->cx;
    sd_expr g = f == ONE || f == b ? SD_POISON : poly_quotient(cx, b, f);
    if (!g || !is_certain(folder, f, SD_GT, ZERO) || !is_certain(folder, g, SD_GT, ZERO))
        return SD_POISON;
    /* Flooring a negative coefficient would leave most of its term in R. */
    struct poly poly = expr_poly(cx, a);
    struct sum whole = sum_start(cx);
    FOR_TERMS (term, poly)
        if (!num_mod(cx, term->coefficient, expr_content(cx, f, expr_constant(cx, f))))
            sum_add(&whole, term->coefficient, term->monomial);
    sd_expr high = poly_divide(cx, sum_finish(&whole), f).quotient;
    sd_expr carry = only_value(folder, sd_floordiv(cx, sd_sub(cx, a, sd_mul(cx, high, f)), f));
    return carry ? fold_floor(folder, sd_add(cx, high, carry), g) : SD_POISON;
}

static sd_expr fold_floor(struct folder *folder, sd_expr a, sd_expr b)
{
    sd_ctx *cx = folder->cx;
    if (!is_certain(folder, b, SD_NE, ZERO))
        return sd_floordiv(cx, a, b);
    sd_expr floor = expr_divide_nonzero(cx, a, b);
    if (expr_kind(cx, floor) != NODE_DIV || atom_operand(cx, floor, 0) != a)
        return fold(folder, floor);
    sd_expr folded = only_value(folder, floor);
    struct poly poly = expr_poly(cx, a);
    for (uint32_t i = 0; !folded && i < poly.count && i < MAX_PEELED_TERMS; i++)
        folded = drop_low_digits(folder, a, b, common_factor(cx, poly.terms[i], b));
    return folded ? folded : floor;
}

static sd_expr fold_operator(struct folder *folder, sd_expr atom)
{
    sd_ctx *cx = folder->cx;
    sd_expr a = fold(folder, atom_operand(cx, atom, 0));
    sd_expr b = fold(folder, atom_operand(cx, atom, 1));
    if (expr_kind(cx, atom) == NODE_DIV)
        return b == ZERO ? atom : fold_floor(folder, a, b);
    if (expr_kind(cx, atom) == NODE_POS && is_certain(folder, a, SD_GE, ZERO))
        return a;
    if (expr_kind(cx, atom) == NODE_POS && is_certain(folder, a, SD_LE, ZERO))
        return ZERO;
    return atom_rebuild(cx, atom, a, b);
}

static sd_expr fold_atom(void *data, sd_expr atom)
{
    struct folder *folder = data;
    sd_ctx *cx = folder->cx;
    sd_expr image = (sd_expr)map_get(&folder->images, atom);
    if (image || expr_kind(cx, atom) == NODE_SYMBOL || folder->depth == MAX_FOLD_DEPTH)
        return image ? image : atom;
    /* A fold that leads back here finds the atom as it is. */
    map_put(cx, &folder->images, atom, atom);
    folder->depth++;
    image = fold_operator(folder, atom);
    folder->depth--;
    return map_put(cx, &folder->images, atom, image) ? image : SD_POISON;
}

static sd_expr fold(struct folder *folder, sd_expr e)
{
    return expr_map_atoms(folder->cx, e, fold_atom, folder);
}

static sd_expr fold_fully(void *data, sd_expr e)
{
    struct folder *folder = data;
    sd_ctx *cx = folder->cx;
    sd_expr simple = simplify(cx, e);
    if (!simple || !expr_depth(cx, simple))
        return simple;
    sd_expr folded = simplify(cx, fold(folder, simple));
    if (!recover(cx, SD_ERR_LIMIT))
        return folded;
    map_clear(&folder->images);
    return simple;
}

sd_expr sd_simplify(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct folder folder = {cx, .steps = budget_of(cx)};
    e = fold_fully(&folder, e);
    map_free(cx, &folder.images);
    return e;
}

sd_cond fold_cond(sd_ctx *cx, sd_cond cond, int64_t *steps)
{
    struct folder folder = {cx, .steps = *steps};
    cond = cond_map_dims(cx, cond, fold_fully, &folder);
    map_free(cx, &folder.images);
    *steps = folder.steps;
    return cond;
}

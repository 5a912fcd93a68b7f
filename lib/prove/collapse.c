/* Simplifying with the decision procedure: innermost first, each quotient, min, max and select is
 * asked whether the facts leave it any choice. */
#include "expr/extremum.h"
#include "expr/select.h"
#include "prove/decide.h"

/* One question may take 1/QUESTION_SHARE of the budget. */
enum { QUESTION_SHARE = 32, MAX_PEELED_TERMS = 16, MAX_COLLAPSE_DEPTH = 2 * MAX_DEPTH };
enum { SCOPE_STEPS = 10000 }; /* to digest the condition of a select */

struct collapse {
    sd_ctx *cx;
    struct map images; /* of atoms */
    int64_t steps;
    int depth;
};

static sd_expr collapse(struct collapse *walk, sd_expr e);
static sd_expr collapse_fully(void *data, sd_expr e);

static bool can_ask(const struct collapse *walk)
{
    return walk->steps >= budget_of(walk->cx) / QUESTION_SHARE;
}

static enum outcome ask(struct collapse *walk, sd_cond goal, struct map *point)
{
    int64_t share = budget_of(walk->cx) / QUESTION_SHARE;
    if (!can_ask(walk))
        return UNDECIDED;
    struct query query = {goal, NULL, NEAR_FACTS, share, point};
    enum outcome outcome = satisfy(walk->cx, &query);
    walk->steps -= share - query.steps + 1;
    return outcome;
}

/* Whether the claim is defined and true, so that a change never hides a division by zero. */
static bool is_shown(struct collapse *walk, sd_cond claim)
{
    sd_ctx *cx = walk->cx;
    sd_cond defined = sd_defined(cx, claim);
    return (defined == &cond_true || ask(walk, sd_not(cx, defined), NULL) == INFEASIBLE) &&
           (quick_truth(cx, claim) == ALWAYS || ask(walk, sd_not(cx, claim), NULL) == INFEASIBLE);
}

static bool is_certain(struct collapse *walk, sd_expr left, sd_relation relation, sd_expr right)
{
    return is_shown(walk, sd_compare(walk->cx, left, relation, right));
}

/* The one value that `e` can have, or poison. */
static sd_expr only_value(struct collapse *walk, sd_expr e)
{
    sd_ctx *cx = walk->cx;
    if (expr_is_constant(cx, e))
        return e;
    struct map point = {0};
    num value = 0;
    bool found = ask(walk, sd_compare(cx, e, SD_EQ, e), &point) == FEASIBLE &&
                 expr_evaluate(cx, e, &point, &value);
    map_free(cx, &point);
    return found && is_certain(walk, e, SD_EQ, expr_num(cx, value)) ? expr_num(cx, value)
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

static sd_expr collapse_floor(struct collapse *walk, sd_expr a, sd_expr b);

/* a // (f*g) = (T + R//f) // g for a = f*T + R and f, g > 0. If R//f has one value, as when R is
 * the low digit of an index, R drops out. Returns poison where that does not apply. */
static sd_expr drop_low_digits(struct collapse *walk, sd_expr a, sd_expr b, sd_expr f)
{
    sd_ctx *cx = walk->cx;
    sd_expr g = f == ONE || f == b ? SD_POISON : poly_quotient(cx, b, f);
    if (!g || !is_certain(walk, f, SD_GT, ZERO) || !is_certain(walk, g, SD_GT, ZERO))
        return SD_POISON;
    /* Flooring a negative coefficient would leave most of its term in R. */
    struct poly poly = expr_poly(cx, a);
    struct sum whole = sum_start(cx);
    FOR_TERMS (term, poly)
        if (!num_mod(cx, term->coefficient, expr_content(cx, f, expr_constant(cx, f))))
            sum_add(&whole, term->coefficient, term->monomial);
    sd_expr high = poly_divide(cx, sum_finish(&whole), f).quotient;
    sd_expr carry = only_value(walk, sd_floordiv(cx, sd_sub(cx, a, sd_mul(cx, high, f)), f));
    return carry ? collapse_floor(walk, sd_add(cx, high, carry), g) : SD_POISON;
}

static sd_expr collapse_floor(struct collapse *walk, sd_expr a, sd_expr b)
{
    sd_ctx *cx = walk->cx;
    if (!is_certain(walk, b, SD_NE, ZERO))
        return sd_floordiv(cx, a, b);
    sd_expr floor = expr_divide_nonzero(cx, a, b);
    if (expr_kind(cx, floor) != NODE_DIV || atom_operand(cx, floor, 0) != a)
        return collapse(walk, floor);
    sd_expr simpler = only_value(walk, floor);
    struct poly poly = expr_poly(cx, a);
    for (uint32_t i = 0; !simpler && i < poly.count && i < MAX_PEELED_TERMS; i++)
        simpler = drop_low_digits(walk, a, b, common_factor(cx, poly.terms[i], b));
    return simpler ? simpler : floor;
}

/* Whether some other arm, not always the same one, is as large as this one. */
static bool is_covered(struct collapse *walk, expr_list arms, size_t index)
{
    sd_ctx *cx = walk->cx;
    sd_cond covered = &cond_false;
    for (size_t i = 0; i < arms.count; i++)
        if (i != index)
            covered = sd_or(cx, covered, sd_compare(cx, arms.at[i], SD_GE, arms.at[index]));
    return is_shown(walk, covered);
}

static sd_expr collapse_max(struct collapse *walk, sd_expr atom)
{
    sd_ctx *cx = walk->cx;
    expr_list arms = {0};
    for (uint32_t i = 0; i < atom_arity(cx, atom); i++)
        (void)vec_push(cx, &arms, collapse(walk, atom_operand(cx, atom, i)));
    for (size_t i = arms.count; i-- && arms.count > 1 && can_ask(walk);)
        if (is_covered(walk, arms, i))
            arms.at[i] = arms.at[--arms.count];
    sd_expr largest = extremum_of(cx, 1, arms.at, arms.count, DECLARED_BOUNDS);
    vec_free(cx, &arms);
    return largest;
}

static sd_expr collapse_truncation(struct collapse *walk, sd_expr a, sd_expr b)
{
    sd_ctx *cx = walk->cx;
    sd_cond exact = sd_compare(cx, sd_mod(cx, a, b), SD_EQ, ZERO);
    if (is_shown(walk, signs_agree(cx, a, b)) || is_shown(walk, exact))
        return collapse_floor(walk, a, b);
    if (is_shown(walk, signs_agree(cx, expr_negate(cx, a), b)))
        return expr_negate(cx, collapse_floor(walk, expr_negate(cx, a), b));
    sd_expr quotient = sd_truncdiv(cx, a, b), value = only_value(walk, quotient);
    return value ? value : quotient;
}

/* The condition with True or False for each part that is shown to be that. */
static sd_cond collapse_test(struct collapse *walk, sd_cond cond)
{
    sd_ctx *cx = walk->cx;
    if (!cond || !can_ask(walk))
        return cond;
    if (is_shown(walk, cond))
        return &cond_true;
    if (is_shown(walk, sd_not(cx, cond)))
        return &cond_false;
    if (cond_is_comparison(cond)) {
        sd_expr left = collapse(walk, cond->left);
        return sd_compare(cx, left, cond->relation, collapse(walk, cond->right));
    }
    sd_cond first = collapse_test(walk, cond->first);
    if (cond->relation == SD_NOT)
        return sd_not(cx, first);
    return (cond->relation == SD_AND ? sd_and : sd_or)(cx, first,
                                                       collapse_test(walk, cond->second));
}

/* An arm with its condition as a fact, if that makes it simpler. */
static sd_expr collapse_arm(struct collapse *walk, sd_expr arm, sd_cond taken)
{
    sd_ctx *cx = walk->cx;
    if (!expr_depth(cx, arm) || !can_ask(walk) || !sd_push(cx))
        return arm;
    struct collapse inner = {cx, .steps = walk->steps - SCOPE_STEPS, .depth = walk->depth};
    facts_add(cx, taken);
    sd_expr simpler = collapse_fully(&inner, arm);
    sd_pop(cx);
    map_free(cx, &inner.images);
    walk->steps = inner.steps;
    return expr_weight(cx, simpler) <= expr_weight(cx, arm) ? simpler : arm;
}

/* A select may be one of its arms in disguise, or their min or max. */
static sd_expr collapse_select(struct collapse *walk, sd_expr atom)
{
    sd_ctx *cx = walk->cx;
    sd_cond cond = collapse_test(walk, select_condition(cx, atom));
    if (cond == &cond_true || cond == &cond_false)
        return collapse(walk, select_arm(cx, atom, cond == &cond_true));
    sd_expr a = collapse_arm(walk, select_arm(cx, atom, true), cond);
    sd_expr b = collapse_arm(walk, select_arm(cx, atom, false), sd_not(cx, cond));
    sd_expr select = sd_select(cx, cond, a, b);
    if (expr_kind(cx, select) != NODE_SELECT || !can_ask(walk))
        return select;
    sd_expr others[] = {a, b, sd_min(cx, a, b), sd_max(cx, a, b)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (is_certain(walk, select, SD_EQ, others[i]))
            return others[i];
    return select;
}

static sd_expr collapse_operator(struct collapse *walk, sd_expr atom)
{
    sd_ctx *cx = walk->cx;
    if (expr_kind(cx, atom) == NODE_MAX)
        return collapse_max(walk, atom);
    if (expr_kind(cx, atom) == NODE_SELECT)
        return collapse_select(walk, atom);
    sd_expr a = collapse(walk, atom_operand(cx, atom, 0));
    sd_expr b = collapse(walk, atom_operand(cx, atom, 1));
    if (expr_kind(cx, atom) == NODE_DIV)
        return b == ZERO ? atom : collapse_floor(walk, a, b);
    if (expr_kind(cx, atom) == NODE_TRUNC)
        return b == ZERO ? atom : collapse_truncation(walk, a, b);
    return sd_mul(cx, a, b);
}

static sd_expr collapse_atom(void *data, sd_expr atom)
{
    struct collapse *walk = data;
    sd_ctx *cx = walk->cx;
    sd_expr image = (sd_expr)map_get(&walk->images, atom);
    if (image || expr_kind(cx, atom) == NODE_SYMBOL || walk->depth == MAX_COLLAPSE_DEPTH)
        return image ? image : atom;
    /* A change that leads back here finds the atom as it is. */
    map_put(cx, &walk->images, atom, atom);
    walk->depth++;
    image = collapse_operator(walk, atom);
    walk->depth--;
    return map_put(cx, &walk->images, atom, image) ? image : SD_POISON;
}

static sd_expr collapse(struct collapse *walk, sd_expr e)
{
    return expr_map_atoms(walk->cx, e, collapse_atom, walk);
}

static sd_expr collapse_fully(void *data, sd_expr e)
{
    struct collapse *walk = data;
    sd_ctx *cx = walk->cx;
    sd_expr simple = read_digits(cx, simplify(cx, e), &walk->steps);
    if (!simple || !expr_depth(cx, simple))
        return simple;
    sd_expr simpler = simplify(cx, collapse(walk, simple));
    if (!recover(cx, SD_ERR_LIMIT))
        return simpler;
    map_clear(&walk->images);
    return simple;
}

sd_expr sd_simplify(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct collapse walk = {cx, .steps = budget_of(cx)};
    e = collapse_fully(&walk, e);
    map_free(cx, &walk.images);
    return merge_extrema(cx, e);
}

sd_cond collapse_cond(sd_ctx *cx, sd_cond cond, int64_t *steps)
{
    struct collapse walk = {cx, .steps = *steps};
    cond = cond_map_dims(cx, cond, collapse_fully, &walk);
    map_free(cx, &walk.images);
    *steps = walk.steps;
    return cond;
}

/* Rewrites a condition into an equivalent one that a person would write:
 * (n - 400)//320 + 1 >= 1 becomes n >= 400, and min(seq, 512) == seq becomes seq <= 512. */
#include "expr/extremum.h"
#include "prove/facts.h"

enum {
    MAX_SOLVING_STEPS = 48, /* rewrites of one comparison */
    MAX_COMPARED_CASES = 6, /* operands of a connective that are checked against each other */
    MAX_CORNERS = 3,        /* extrema that as_one_bound tries */
    MAX_TANGLE_WEIGHT = 128 /* comparisons in a condition that it takes */
};

struct solver {
    sd_ctx *cx;
    int steps; /* of those left that take an atom apart */
};

static sd_cond solve_nonnegative(struct solver *solver, sd_expr e);
static sd_cond solve_zero(struct solver *solver, sd_expr e);

/* `e <relation> 0`, with no negative terms on either side. */
static sd_cond balanced(sd_ctx *cx, sd_expr e, sd_relation relation)
{
    if (expr_leading(cx, e) < 0) {
        e = expr_negate(cx, e);
        relation = relation == SD_GE ? SD_LE : relation;
    }
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, poly)
        sum_add(&sum, num_max(term->coefficient, 0), term->monomial);
    sd_expr left = sum_finish(&sum), right = sd_sub(cx, left, e);
    if (!expr_is_constant(cx, right) && expr_poly(cx, right).count < expr_poly(cx, left).count)
        return sd_compare(cx, right,
                          relation == SD_GE   ? SD_LE
                          : relation == SD_LE ? SD_GE
                                              : relation,
                          left);
    return sd_compare(cx, left, relation, right);
}

/* The remainder of which e = sign*remainder + constant, or poison. Its floor may have merged with
 * one inside it, as in (h + 1)//2 % 4, and then the other terms are what is divided. */
static sd_expr remainder_in(sd_ctx *cx, sd_expr e, num *sign)
{
    sd_expr floor = expr_deepest_atom(cx, e);
    if (expr_kind(cx, floor) != NODE_DIV)
        return SD_POISON;
    struct division split = poly_divide(cx, e, floor);
    num turn = expr_leading(cx, split.quotient) < 0 ? 1 : -1;
    sd_expr tops[] = {atom_operand(cx, floor, 0), expr_scale(cx, turn, split.remainder)};
    sd_expr bottoms[] = {atom_operand(cx, floor, 1), expr_scale(cx, -turn, split.quotient)};
    for (int i = 0; i < 1 + (expr_is_constant(cx, bottoms[1]) && bottoms[1] != ONE); i++) {
        sd_expr remainder = sd_mod(cx, tops[i], bottoms[i]);
        for (*sign = 1; *sign >= -1; *sign -= 2)
            if (expr_is_constant(cx, expr_combine(cx, 1, e, -*sign, remainder)))
                return remainder;
    }
    return SD_POISON;
}

/* `e <relation> 0` as it is, for SD_EQ, SD_NE or SD_GE, unless it is decided residue by residue. */
static sd_cond compare_to_zero(sd_ctx *cx, sd_expr e, sd_relation relation)
{
    struct residue_class class;
    enum truth truth = solve_periodic(cx, sd_compare(cx, e, relation, ZERO), &class);
    if (truth != MAYBE)
        return cond_of(truth == ALWAYS);
    if (class.modulus)
        return sd_compare(cx, sd_mod(cx, class.symbol, expr_num(cx, class.modulus)), SD_EQ,
                          expr_num(cx, class.residue));
    num sign = 1;
    sd_expr remainder = remainder_in(cx, e, &sign);
    if (!remainder)
        return balanced(cx, e, relation);
    sd_expr bound = expr_combine(cx, 1, remainder, -sign, e);
    return sd_compare(cx, remainder, relation == SD_GE && sign < 0 ? SD_LE : relation, bound);
}

/* `e` without the factors that are known to be positive, which do not change its sign. */
static sd_expr without_positive_factors(sd_ctx *cx, sd_expr e)
{
    const struct factors *factors = expr_factors(cx, e);
    sd_expr rest = expr_num(cx, factors->scale < 0 ? -1 : 1);
    bool dropped = false;
    for (uint32_t i = 0; i < factors->count; i++) {
        struct range range = known_range(cx, factors->parts[i]);
        dropped |= range_excludes_zero(range);
        if (range.low <= 0)
            rest = sd_mul(cx, rest, range.high < 0 ? DIM(-1) : factors->parts[i]);
    }
    return dropped ? rest : e;
}

/* e = slope*atom + rest, for the deepest atom. */
struct pivot {
    sd_expr atom, rest;
    num slope; /* 0 if it is not a constant, or no steps are left */
};

static struct pivot pivot_of(struct solver *solver, sd_expr e)
{
    sd_ctx *cx = solver->cx;
    sd_expr atom = expr_deepest_atom(cx, e);
    if (!expr_depth(cx, e) || solver->steps-- <= 0)
        return (struct pivot){0};
    struct division split = poly_divide(cx, e, atom);
    num slope = expr_is_constant(cx, split.quotient) ? expr_constant(cx, split.quotient) : 0;
    return (struct pivot){atom, split.remainder, slope};
}

static sd_expr pivot_arm(sd_ctx *cx, struct pivot pivot, uint32_t index)
{
    return extremum_arm(cx, (struct extremum){pivot.atom, pivot.rest, pivot.slope}, index);
}

/* Takes the deepest atom out of e >= 0, or returns NULL. */
static sd_cond open_inequality(struct solver *solver, sd_expr e)
{
    sd_ctx *cx = solver->cx;
    struct pivot pivot = pivot_of(solver, e);
    if (pivot.slope && expr_kind(cx, pivot.atom) == NODE_MAX) {
        /* A max is at least 0 if any arm is, and a min if all are. */
        sd_cond joined = cond_of(pivot.slope < 0);
        for (uint32_t i = atom_arity(cx, pivot.atom); i--;)
            joined = (pivot.slope > 0 ? sd_or : sd_and)(
                cx, joined, solve_nonnegative(solver, pivot_arm(cx, pivot, i)));
        return joined;
    }
    /* N // Q >= 0 exactly when N >= 0, for Q > 0. */
    if (num_abs(pivot.slope) == 1 && expr_kind(cx, pivot.atom) == NODE_DIV &&
        known_range(cx, atom_operand(cx, pivot.atom, 1)).low > 0)
        return solve_nonnegative(solver, floor_absorb(cx, pivot.atom, pivot.slope, pivot.rest));
    return NULL;
}

static sd_cond solve_nonnegative(struct solver *solver, sd_expr e)
{
    sd_ctx *cx = solver->cx;
    struct range range = known_range(cx, e);
    if (failed(cx) || range.low >= 0 || range.high < 0)
        return failed(cx) ? NULL : cond_of(range.low >= 0);
    e = simplify(cx, e);
    e = expr_shrink(cx, e, expr_content(cx, e, 0)); /* rounding the constant down is exact */
    /* e >= 0 is also e + 1 > 0, and either may factor. */
    for (num strict = 0; strict < 2 && expr_degree(cx, e) > 1; strict++) {
        sd_expr whole = expr_offset(cx, e, strict), core = without_positive_factors(cx, whole);
        if (core != whole)
            return solve_nonnegative(solver, expr_offset(cx, core, -strict));
    }
    sd_cond opened = open_inequality(solver, e);
    return opened ? opened : compare_to_zero(cx, e, range.high ? SD_GE : SD_EQ);
}

/* A max is 0 where one arm is 0 and no other is larger; likewise a min. Returns NULL if several
 * arms can be that one, since that is longer. */
static sd_cond zero_extremum(struct solver *solver, struct pivot pivot)
{
    sd_ctx *cx = solver->cx;
    uint32_t count = atom_arity(cx, pivot.atom);
    sd_cond found = &cond_false;
    for (uint32_t i = count; i--;) {
        sd_cond zero = solve_zero(solver, pivot_arm(cx, pivot, i));
        for (uint32_t j = count; zero != &cond_false && j--;) {
            sd_expr slack = expr_scale(cx, pivot.slope > 0 ? -1 : 1, pivot_arm(cx, pivot, j));
            zero = j == i ? zero : sd_and(cx, zero, solve_nonnegative(solver, slack));
        }
        if (zero != &cond_false && found != &cond_false)
            return NULL;
        found = sd_or(cx, found, zero);
    }
    return found;
}

/* Takes the deepest atom out of e == 0, or returns NULL. */
static sd_cond open_equality(struct solver *solver, sd_expr e)
{
    sd_ctx *cx = solver->cx;
    struct pivot pivot = pivot_of(solver, e);
    if (!pivot.slope)
        return NULL;
    if (expr_kind(cx, pivot.atom) == NODE_DIV) {
        if (!expr_is_constant(cx, pivot.rest) ||
            !expr_is_constant(cx, atom_operand(cx, pivot.atom, 1)))
            return NULL;
        sd_expr rising = expr_scale(cx, pivot.slope < 0 ? -1 : 1, e);
        sd_cond from = solve_nonnegative(solver, rising);
        return sd_and(cx, from, solve_nonnegative(solver, expr_negate(cx, rising)));
    }
    return expr_kind(cx, pivot.atom) == NODE_MAX ? zero_extremum(solver, pivot) : NULL;
}

static sd_cond solve_zero(struct solver *solver, sd_expr e)
{
    sd_ctx *cx = solver->cx;
    struct range range = known_range(cx, e);
    if (failed(cx) || range_excludes_zero(range) || (!range.low && !range.high))
        return failed(cx) ? NULL : cond_of(!range_excludes_zero(range));
    e = simplify(cx, e);
    if (num_mod(cx, expr_constant(cx, e), expr_content(cx, e, 0)))
        return &cond_false;
    const struct factors *factors = expr_factors(cx, e);
    if (factors->count > 1) {
        sd_cond any = &cond_false;
        for (uint32_t i = 0; i < factors->count; i++)
            any = sd_or(cx, any, solve_zero(solver, factors->parts[i]));
        return any;
    }
    if (failed(cx))
        return NULL;
    /* At the end of its range, an extremum needs only one inequality. */
    if (expr_flags(cx, e) & HAS_MAX && (!range.low || !range.high))
        return solve_nonnegative(solver, range.low ? e : expr_negate(cx, e));
    sd_cond opened = open_equality(solver, factors->parts[0]);
    return opened ? opened : compare_to_zero(cx, factors->parts[0], SD_EQ);
}

static sd_cond solve_nonzero(struct solver *solver, sd_expr e)
{
    sd_ctx *cx = solver->cx;
    struct range range = known_range(cx, e);
    if (range.low >= 0 || range.high <= 0)
        return solve_nonnegative(solver, expr_combine(cx, range.low >= 0 ? 1 : -1, e, -1, ONE));
    sd_cond zero = solve_zero(solver, e);
    return !zero || cond_is_comparison(zero) ? sd_not(cx, zero)
                                             : compare_to_zero(cx, simplify(cx, e), SD_NE);
}

static sd_cond solve_comparison(sd_ctx *cx, sd_cond cond, bool negated)
{
    struct solver solver = {cx, MAX_SOLVING_STEPS};
    sd_relation relation = negated ? relation_negated(cond->relation) : cond->relation;
    sd_expr e = sd_sub(cx, cond->left, cond->right);
    if (relation == SD_EQ || relation == SD_NE)
        return (relation == SD_EQ ? solve_zero : solve_nonzero)(&solver, e);
    num sign = relation == SD_GE || relation == SD_GT ? 1 : -1;
    return solve_nonnegative(
        &solver, expr_combine(cx, sign, e, -(relation == SD_GT || relation == SD_LT), ONE));
}

static sd_cond push_inward(sd_ctx *cx, sd_cond cond, bool negated)
{
    if (cond_is_comparison(cond))
        return solve_comparison(cx, cond, negated);
    if (cond->relation == SD_NOT)
        return push_inward(cx, cond->first, !negated);
    bool both = (cond->relation == SD_AND) != negated;
    sd_cond first = push_inward(cx, cond->first, negated);
    if (first == cond_of(!both))
        return first;
    return (both ? sd_and : sd_or)(cx, first, push_inward(cx, cond->second, negated));
}

static void list_operands(sd_ctx *cx, sd_cond cond, sd_relation connective, cond_list *parts)
{
    if (cond->relation != connective) {
        (void)vec_push(cx, parts, cond);
        return;
    }
    list_operands(cx, cond->first, connective, parts);
    list_operands(cx, cond->second, connective, parts);
}

/* Drops, last first, each case of an `or` that the others cover, and each part of an `and` that
 * the others imply. */
static sd_cond prune(sd_ctx *cx, sd_cond cond)
{
    if (!cond || cond_is_comparison(cond) ||
        cond->weight > MAX_COMPARED_CASES * MAX_COMPARED_CASES || cond->flags & HAS_PARTIAL)
        return cond;
    bool any = cond->relation == SD_OR;
    sd_cond (*join)(sd_ctx *, sd_cond, sd_cond) = any ? sd_or : sd_and;
    cond_list parts = {0};
    list_operands(cx, cond, cond->relation, &parts);
    sd_cond later = cond_of(!any);
    for (size_t i = parts.count; i--;) {
        sd_cond part = prune(cx, parts.at[i]), others = later;
        for (size_t j = 0; j < i; j++)
            others = join(cx, others, parts.at[j]);
        sd_cond covered =
            any ? sd_or(cx, sd_not(cx, part), others) : sd_or(cx, sd_not(cx, others), part);
        if (parts.count > MAX_COMPARED_CASES || !holds(cx, covered))
            later = join(cx, part, later);
    }
    vec_free(cx, &parts);
    return later;
}

static void collect_corners(sd_ctx *cx, sd_expr e, expr_list *corners);

static void add_corner(sd_ctx *cx, sd_expr corner, expr_list *corners)
{
    for (size_t i = 0; i < corners->count; i++)
        if (corners->at[i] == corner)
            return;
    if (expr_flags(cx, corner) & HAS_MAX)
        collect_corners(cx, corner, corners);
    else
        (void)vec_push(cx, corners, corner);
}

/* Appends differences between the arms of the innermost extrema in `e`: it changes slope where
 * one is 0. */
static void collect_corners(sd_ctx *cx, sd_expr e, expr_list *corners)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            sd_expr atom = monomial_atoms(cx, term->monomial)[i];
            uint32_t last = expr_flags(cx, atom) & HAS_MAX ? atom_arity(cx, atom) - 1 : 0;
            for (uint32_t j = 0; j < last && corners->count < MAX_CORNERS; j++) {
                sd_expr operand = atom_operand(cx, atom, j);
                if (expr_kind(cx, atom) == NODE_MAX)
                    add_corner(cx, sd_sub(cx, operand, atom_operand(cx, atom, last)), corners);
                else
                    collect_corners(cx, operand, corners);
            }
        }
    }
}

static void collect_cond_corners(sd_ctx *cx, sd_cond cond, expr_list *corners)
{
    if (cond_is_comparison(cond)) {
        collect_corners(cx, sd_sub(cx, cond->left, cond->right), corners);
        return;
    }
    collect_cond_corners(cx, cond->first, corners);
    if (cond->second)
        collect_cond_corners(cx, cond->second, corners);
}

/* A tangle of extrema often says only on which side of one corner the sizes lie. Each such bound
 * is tried, and taken if it is proved equivalent. */
static sd_cond as_one_bound(sd_ctx *cx, sd_cond cond)
{
    if (!cond || (cond->flags & (HAS_MAX | HAS_PARTIAL | HAS_HIDDEN)) != HAS_MAX ||
        cond->weight > MAX_TANGLE_WEIGHT)
        return cond;
    static const struct side {
        sd_relation relation;
        num bound;
    } sides[] = {{SD_LE, -1}, {SD_GE, 0}, {SD_LE, 1}, {SD_GE, -1}, {SD_LE, 0}, {SD_GE, 1}};
    expr_list corners = {0};
    collect_cond_corners(cx, cond, &corners);
    sd_cond found = cond;
    for (size_t i = 0; i < COUNT_OF(sides) * corners.count && found == cond; i++) {
        struct side side = sides[i % COUNT_OF(sides)];
        sd_cond guess = sd_compare(cx, corners.at[i / COUNT_OF(sides)], side.relation,
                                   expr_num(cx, side.bound));
        if (holds(cx, sd_or(cx, sd_not(cx, cond), guess)) &&
            holds(cx, sd_or(cx, sd_not(cx, guess), cond)))
            found = push_inward(cx, guess, false);
    }
    vec_free(cx, &corners);
    return found;
}

sd_cond solve(sd_ctx *cx, sd_cond cond)
{
    enum truth truth = quick_truth(cx, cond);
    if (failed(cx) || truth != MAYBE)
        return failed(cx) ? NULL : cond_of(truth == ALWAYS);
    sd_cond solved = as_one_bound(cx, prune(cx, push_inward(cx, cond, false)));
    return recover(cx, SD_ERR_LIMIT) ? cond : solved;
}

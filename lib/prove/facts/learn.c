/* Digests facts into bounds, congruences and rewrites. Whatever is not digested still reaches the
 * decision procedure. */
#include "prove/facts.h"

enum { MAX_REVISITED_FACTS = 32, MAX_BOUNDED_TERMS = 4 };

static void learn(sd_ctx *cx, sd_cond fact, bool revisit);

/* Moves a symbol's bounds inward to the nearest values in its residue class. */
static void align_bounds(sd_ctx *cx, sd_expr symbol)
{
    struct congruence class = facts_of_atom(cx, symbol)->congruence;
    if (!class.modulus)
        return;
    struct range range = expr_range(cx, symbol, ALL_FACTS);
    if (num_is_finite(range.low))
        range.low = num_add(cx, range.low,
                            num_mod(cx, num_sub(cx, class.residue, range.low), class.modulus));
    if (num_is_finite(range.high))
        range.high = num_sub(cx, range.high,
                             num_mod(cx, num_sub(cx, range.high, class.residue), class.modulus));
    facts_set_range(cx, symbol, range);
}

static void learn_range(sd_ctx *cx, sd_expr e, struct range range);

/* A bound on a short sum bounds each term, given the others: past + seq <= 9 makes past <= 8. */
static void learn_term_ranges(sd_ctx *cx, sd_expr sum, struct range range)
{
    struct poly poly = expr_poly(cx, sum);
    if (poly.count < 2 || poly.count > MAX_BOUNDED_TERMS || expr_depth(cx, sum) ||
        expr_degree(cx, sum) > 1)
        return;
    FOR_TERMS (term, poly) {
        sd_expr own = expr_scale(cx, term->coefficient, term->monomial);
        struct range others = expr_range(cx, sd_sub(cx, sum, own), ALL_FACTS),
                     left = {-NUM_INFINITY, NUM_INFINITY};
        if (num_is_finite(range.low) && num_is_finite(others.high))
            left.low = num_sub(cx, range.low, others.high);
        if (num_is_finite(range.high) && num_is_finite(others.low))
            left.high = num_sub(cx, range.high, others.low);
        if (num_is_finite(left.low) || num_is_finite(left.high))
            learn_range(cx, own, left);
    }
}

static void learn_range(sd_ctx *cx, sd_expr e, struct range range)
{
    if (expr_is_constant(cx, e))
        return;
    struct primitive form = expr_primitive(cx, e);
    range = range_solve(cx, range, form.scale, form.offset);
    facts_set_range(cx, form.part, range);
    if (failed(cx))
        return;
    align_bounds(cx, form.part);
    learn_term_ranges(cx, form.part, range);
    /* A positive product of factors that are not negative has none that is zero. */
    const struct factors *factors = expr_factors(cx, form.part);
    for (uint32_t i = 0; factors->count > 1 && range.low > 0 && i < factors->count; i++)
        if (expr_range(cx, factors->parts[i], ALL_FACTS).low == 0)
            learn_range(cx, factors->parts[i], (struct range){1, NUM_INFINITY});
}

/* Takes `symbol % modulus == residue`, if the fact is that and refines what was known. */
static bool learn_congruence(sd_ctx *cx, sd_cond fact)
{
    sd_expr floor = expr_deepest_atom(cx, fact->left);
    if (expr_kind(cx, floor) != NODE_DIV || !expr_is_constant(cx, fact->right))
        return false;
    sd_expr symbol = atom_operand(cx, floor, 0), divisor = atom_operand(cx, floor, 1);
    if (expr_kind(cx, symbol) != NODE_SYMBOL || !expr_is_constant(cx, divisor) ||
        sd_mod(cx, symbol, divisor) != fact->left)
        return false;
    num modulus = expr_constant(cx, divisor), residue = expr_constant(cx, fact->right);
    num known = facts_of_atom(cx, symbol)->congruence.modulus;
    if (known && num_mod(cx, modulus, known))
        return false;
    num low = range_solve(cx, expr_range(cx, symbol, DECLARED_BOUNDS), modulus, residue).low;
    sd_expr quotient = hidden_symbol_for(cx, sd_sub(cx, fact->left, fact->right), low);
    facts_set_congruence(cx, (struct congruence){modulus, residue, symbol, quotient});
    align_bounds(cx, symbol);
    return true;
}

/* The merits of a rewrite. Each outweighs all those before it. */
enum { USABLE = 1, ONLY_ADDS = 2, REMOVES_OPERATOR = 4, NO_MULTIPLIER = 8, REMOVES_UNKNOWN = 16 };

/* A way to read e == 0 as multiplier*atom == image. */
struct candidate {
    sd_expr atom;
    struct rewrite rewrite;
    int merit;
};

static bool has_negative_term(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        if (term->coefficient < 0)
            return true;
    return false;
}

/* Unknowns go first, then floors and extrema, and only then the caller's own symbols; these are
 * never put in terms of unknowns. total = past + seq is better than past = total - seq. */
static int merit_of(sd_ctx *cx, sd_expr atom, struct rewrite rewrite)
{
    bool hidden = expr_flags(cx, atom) & HAS_HIDDEN, symbol = expr_kind(cx, atom) == NODE_SYMBOL;
    bool unit = rewrite.multiplier == ONE;
    if (!hidden &&
        (expr_flags(cx, rewrite.image) | expr_flags(cx, rewrite.multiplier)) & HAS_HIDDEN)
        return 0;
    if (expr_depth(cx, rewrite.image) > expr_depth(cx, atom) && !hidden)
        return 0;
    /* A plain floor reads better than a sum of others. */
    if (!hidden && expr_kind(cx, atom) == NODE_DIV && unit &&
        expr_poly(cx, rewrite.image).count > 1 && expr_flags(cx, rewrite.image) & HAS_DIV)
        return 0;
    return USABLE | (hidden && symbol && unit ? REMOVES_UNKNOWN : 0) | (unit ? NO_MULTIPLIER : 0) |
           (symbol ? 0 : REMOVES_OPERATOR) | (has_negative_term(cx, rewrite.image) ? 0 : ONLY_ADDS);
}

static struct candidate consider(sd_ctx *cx, sd_expr e, sd_expr atom)
{
    struct division split = poly_divide(cx, e, atom);
    num sign = expr_leading(cx, split.quotient) < 0 ? -1 : 1;
    struct rewrite rewrite = {expr_scale(cx, sign, split.quotient),
                              expr_scale(cx, -sign, split.remainder)};
    if (failed(cx) || facts_of_atom(cx, atom)->rewrite.multiplier ||
        expr_contains(cx, rewrite.image, atom) || expr_contains(cx, rewrite.multiplier, atom))
        return (struct candidate){0};
    return (struct candidate){atom, rewrite, merit_of(cx, atom, rewrite)};
}

/* Of equals, a newer symbol gives way to an older one. */
static bool is_better(const sd_ctx *cx, struct candidate a, struct candidate b)
{
    if (a.merit != b.merit || !a.merit)
        return a.merit > b.merit;
    return expr_kind(cx, a.atom) == NODE_SYMBOL ? symbol_is_newer(a.atom, b.atom)
                                                : monomial_compare(cx, a.atom, b.atom) > 0;
}

static struct candidate best_rewrite(sd_ctx *cx, sd_expr e)
{
    struct candidate best = {0};
    struct poly poly = expr_poly(cx, e);
    poly.count = poly.count < MAX_EXPANSION ? poly.count : 0;
    FOR_TERMS (term, poly) {
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            struct candidate next = consider(cx, e, monomial_atoms(cx, term->monomial)[i]);
            best = is_better(cx, next, best) ? next : best;
        }
    }
    return best;
}

/* Older facts about a symbol were digested in terms that simplifying no longer produces. */
static void revisit_facts(sd_ctx *cx, sd_expr symbol)
{
    cond_list older = {0};
    facts_on_symbol(cx, symbol, MAX_REVISITED_FACTS, &older);
    for (size_t i = older.count; i--;)
        learn(cx, solve(cx, older.at[i]), false);
    vec_free(cx, &older);
}

static void learn_rewrite(sd_ctx *cx, sd_expr e, bool revisit)
{
    struct candidate best = best_rewrite(cx, e);
    if (!best.merit)
        return;
    struct range range = expr_range(cx, best.atom, ALL_FACTS);
    facts_set_rewrite(cx, best.atom, best.rewrite);
    if (best.rewrite.multiplier != ONE)
        return;
    learn_range(cx, best.rewrite.image, range);
    if (revisit && expr_kind(cx, best.atom) == NODE_SYMBOL)
        revisit_facts(cx, best.atom);
}

static void learn(sd_ctx *cx, sd_cond fact, bool revisit)
{
    if (failed(cx))
        return;
    if (fact->relation == SD_AND) {
        learn(cx, fact->first, revisit);
        learn(cx, fact->second, revisit);
    }
    if (fact->relation != SD_EQ && fact->relation != SD_GE && fact->relation != SD_LE)
        return;
    if (fact->relation == SD_EQ && learn_congruence(cx, fact))
        return;
    sd_expr e = sd_sub(cx, fact->left, fact->right);
    struct range range = {fact->relation == SD_LE ? -NUM_INFINITY : 0,
                          fact->relation == SD_GE ? NUM_INFINITY : 0};
    /* Two inequalities may meet in an equality. */
    struct range joint = range_intersect(range, expr_range(cx, e, ALL_FACTS));
    if (!joint.low && !joint.high)
        learn_rewrite(cx, fact->relation == SD_EQ ? e : simplify(cx, e), revisit);
    learn_range(cx, e, range);
    num low;
    sd_expr symbol = first_residue(cx, fact, &low);
    if (symbol)
        learn_range(cx, symbol, (struct range){low, NUM_INFINITY});
}

static bool add_solved(sd_ctx *cx, sd_cond fact, sd_cond solved)
{
    if (!facts_of(cx))
        return false;
    cx->facts->incoming = fact;
    /* It is recorded last, so that digesting it does not take it for already known. */
    if (solved)
        learn(cx, solved, true);
    recover(cx, SD_ERR_LIMIT);
    return facts_record(cx);
}

bool facts_add(sd_ctx *cx, sd_cond fact)
{
    return cond_usable(cx, fact) && add_solved(cx, fact, solve(cx, fact));
}

static bool require_solved(sd_ctx *cx, sd_cond solved, cond_list *news)
{
    if (!solved || solved == &cond_false)
        return false;
    if (solved->relation == SD_AND)
        return require_solved(cx, solved->first, news) && require(cx, solved->second, news);
    if (holds(cx, solved))
        return true;
    if (holds(cx, sd_not(cx, solved)))
        return false;
    return add_solved(cx, solved, solved) && (!news || vec_push(cx, news, solved));
}

bool require(sd_ctx *cx, sd_cond needed, cond_list *news)
{
    /* Layer after layer of a model asks for the same thing. */
    if (!cond_usable(cx, needed) || !facts_of(cx))
        return false;
    struct map *verdicts = &cx->facts->verdicts;
    return map_get(verdicts, verdict_key(cx, needed)) ||
           (require_solved(cx, solve(cx, needed), news) &&
            cache_put(cx, verdicts, verdict_key(cx, needed), true));
}

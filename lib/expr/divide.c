/* Division and factoring of polynomials, with atoms as their variables. */
#include "expr/expr.h"

enum { MAX_QUOTIENT_STEPS = 2 * MAX_EXPANSION };

/* a/b, or poison if b does not divide a. Either may be ONE. */
static sd_expr monomial_quotient(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (a == b || b == ONE)
        return a == b ? ONE : a;
    size_t degree = expr_degree(cx, a), wanted = expr_degree(cx, b), matched = 0, count = 0;
    if (degree <= wanted)
        return SD_POISON;
    const sd_expr *atoms = monomial_atoms(cx, a), *divisors = monomial_atoms(cx, b);
    sd_expr rest[MAX_DEGREE];
    for (size_t i = 0; i < degree; i++) {
        if (matched < wanted && atoms[i] == divisors[matched])
            matched++;
        else
            rest[count++] = atoms[i];
    }
    return matched == wanted ? intern_monomial(cx, rest, count) : SD_POISON;
}

/* Term `index`, where the constant term comes last. */
static struct term term_or_constant(struct poly poly, uint32_t index)
{
    return index < poly.count ? poly.terms[index] : (struct term){poly.constant, ONE};
}

/* The sum of term // divisor over the first `limit` terms of `e` for which that is not zero. */
static sd_expr divide_terms(sd_ctx *cx, sd_expr e, struct term divisor, uint32_t limit)
{
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    for (uint32_t i = 0; i <= poly.count && limit; i++) {
        struct term term = term_or_constant(poly, i);
        sd_expr monomial = monomial_quotient(cx, term.monomial, divisor.monomial);
        num coefficient = monomial ? num_floordiv(cx, term.coefficient, divisor.coefficient) : 0;
        if (coefficient) {
            sum_add(&sum, coefficient, monomial);
            limit--;
        }
    }
    return sum_finish(&sum);
}

static bool divides_each_term(sd_ctx *cx, sd_expr e, struct term divisor)
{
    struct poly poly = expr_poly(cx, e);
    for (uint32_t i = 0; i < poly.count + (poly.constant != 0); i++) {
        struct term term = term_or_constant(poly, i);
        if (num_mod(cx, term.coefficient, divisor.coefficient) ||
            !monomial_quotient(cx, term.monomial, divisor.monomial))
            return false;
    }
    return true;
}

/* With `exact`, stops at a first term that cannot be reduced, since the remainder will keep it. */
static struct division long_division(sd_ctx *cx, sd_expr a, sd_expr b, bool exact)
{
    struct poly divisor = expr_poly(cx, b);
    struct term leading = term_or_constant(divisor, 0);
    if (divisor.count + (divisor.constant != 0) == 1) {
        if (exact && !divides_each_term(cx, a, leading))
            return (struct division){ZERO, a};
        sd_expr quotient = divide_terms(cx, a, leading, UINT32_MAX);
        return (struct division){quotient, exact ? ZERO : sd_sub(cx, a, sd_mul(cx, quotient, b))};
    }
    struct sum quotient = sum_start(cx);
    sd_expr rest = a;
    int steps = expr_poly(cx, a).count > MAX_QUOTIENT_STEPS ? 0 : MAX_QUOTIENT_STEPS;
    for (; steps && rest != ZERO && !failed(cx); steps--) {
        struct poly poly = expr_poly(cx, rest);
        if (exact && !monomial_quotient(cx, term_or_constant(poly, 0).monomial, leading.monomial))
            break;
        sd_expr step = divide_terms(cx, rest, leading, 1);
        if (step == ZERO)
            break;
        sum_add(&quotient, 1, step);
        rest = sd_sub(cx, rest, sd_mul(cx, step, b));
        if (expr_poly(cx, rest).count > MAX_QUOTIENT_STEPS)
            steps = 1;
    }
    sd_expr total = sum_finish(&quotient);
    return steps ? (struct division){total, rest} : (struct division){ZERO, a};
}

struct division poly_divide(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b))
        return (struct division){SD_POISON, SD_POISON};
    return long_division(cx, a, b, false);
}

sd_expr poly_quotient(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b) || b == ZERO)
        return SD_POISON;
    if (a == b || b == ONE)
        return a == b ? ONE : a;
    struct division division = long_division(cx, a, b, true);
    return division.remainder == ZERO ? division.quotient : SD_POISON;
}

static unsigned power_in(const sd_ctx *cx, sd_expr monomial, sd_expr atom)
{
    unsigned power = 0;
    for (unsigned i = 0; i < expr_degree(cx, monomial); i++)
        power += monomial_atoms(cx, monomial)[i] == atom;
    return power;
}

/* With `e` seen as a polynomial in `atom`: its derivative, or only that of its highest power. */
static sd_expr derivative(sd_ctx *cx, sd_expr e, sd_expr atom, bool highest_only)
{
    struct poly poly = expr_poly(cx, e);
    unsigned lowest = 1;
    FOR_TERMS (term, poly)
        if (highest_only && power_in(cx, term->monomial, atom) > lowest)
            lowest = power_in(cx, term->monomial, atom);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, poly) {
        unsigned power = power_in(cx, term->monomial, atom);
        if (power >= lowest)
            sum_add(&sum, num_mul(cx, term->coefficient, power),
                    monomial_quotient(cx, term->monomial, atom));
    }
    return sum_finish(&sum);
}

struct factoring {
    sd_expr rest, parts[MAX_DEGREE];
    uint32_t count;
};

static void extract(sd_ctx *cx, struct factoring *state, sd_expr candidate)
{
    while (expr_degree(cx, state->rest) > expr_degree(cx, candidate)) {
        sd_expr quotient = poly_quotient(cx, state->rest, candidate);
        if (!quotient)
            return;
        state->parts[state->count++] = candidate;
        state->rest = quotient;
    }
}

static void extract_factors_of(sd_ctx *cx, struct factoring *state, sd_expr source)
{
    const struct factors *candidates = expr_factors(cx, source);
    for (uint32_t i = 0; i < candidates->count; i++)
        extract(cx, state, candidates->parts[i]);
}

static bool has_one_atom(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    sd_expr atom = expr_deepest_atom(cx, e);
    FOR_TERMS (term, poly)
        if (power_in(cx, term->monomial, atom) != expr_degree(cx, term->monomial))
            return false;
    return true;
}

/* A factor that lacks some atom divides the coefficient of that atom's highest power, and a
 * repeated factor divides the derivative. Both have a lower degree, so the search ends. */
static void find_factors(sd_ctx *cx, struct factoring *state)
{
    struct poly poly = expr_poly(cx, state->rest);
    sd_expr last = poly.terms[poly.count - 1].monomial;
    for (unsigned i = 0; !poly.constant && i < expr_degree(cx, last); i++)
        extract(cx, state, monomial_atoms(cx, last)[i]);
    if (expr_degree(cx, state->rest) < 2 || poly.count > MAX_EXPANSION)
        return;
    poly = expr_poly(cx, state->rest);
    sd_expr first = monomial_atoms(cx, poly.terms[0].monomial)[0];
    last = poly.terms[poly.count - 1].monomial;
    last = monomial_atoms(cx, last)[expr_degree(cx, last) - 1];
    extract_factors_of(cx, state, derivative(cx, state->rest, first, true));
    /* More than one search at each degree would be exponential, so only low degrees get it.
     * With one atom, the search above ended at once. */
    bool low = expr_degree(cx, state->rest) <= 4;
    if (expr_degree(cx, state->rest) < 2 || (!low && !has_one_atom(cx, state->rest)))
        return;
    if (low)
        extract_factors_of(cx, state, derivative(cx, state->rest, last, true));
    extract_factors_of(cx, state, derivative(cx, state->rest, first, false));
}

/* Symbols first, and otherwise in the order of dims. */
static void sort_parts(const sd_ctx *cx, sd_expr *parts, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        sd_expr part = parts[i];
        uint32_t at = i;
        for (; at; at--) {
            int order = (expr_kind(cx, parts[at - 1]) != NODE_SYMBOL) -
                        (expr_kind(cx, part) != NODE_SYMBOL);
            if ((order ? order : expr_compare(cx, parts[at - 1], part)) <= 0)
                break;
            parts[at] = parts[at - 1];
        }
        parts[at] = part;
    }
}

const struct factors *expr_factors(sd_ctx *cx, sd_expr e)
{
    static const struct factors none = {1, 0};
    struct memo *memo = expr_usable(cx, e) && !expr_is_constant(cx, e) ? expr_memo(cx, e) : NULL;
    if (!memo || memo->factors)
        return memo ? memo->factors : &none;
    num scale = expr_content(cx, e, expr_constant(cx, e));
    if (expr_leading(cx, e) < 0)
        scale = -scale;
    struct factoring state = {.rest = expr_shrink(cx, e, scale)};
    if (expr_degree(cx, state.rest) > 1)
        find_factors(cx, &state);
    state.parts[state.count++] = state.rest;
    size_t size = state.count * sizeof(sd_expr);
    struct factors *factors = arena_alloc(cx, &cx->arena, sizeof *factors + size);
    if (failed(cx))
        return &none;
    sort_parts(cx, state.parts, state.count);
    *factors = (struct factors){scale, state.count};
    memcpy(factors->parts, state.parts, size);
    return memo->factors = factors;
}

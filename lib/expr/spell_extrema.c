/* Spells the terms of a dim that are multiples of a Max as calls of min and max.
 *
 * Each takes in those of the other terms that shorten its arms. A call that would give none of them
 * back is not searched further, and the rest of the dim lacks the atom, so the recursion ends. */
#include "expr/extremum.h"
#include "expr/spell.h"

/* A call with more arms is halved, so that its tree is shallow. */
enum { MAX_GROUPED_ARMS = 8 };

/* The coefficient that saves the most terms when it is moved out of all the arms, at the cost of
 * one outside. It must be in more than half of them, so one vote finds it. */
static num common_coefficient(const sd_ctx *cx, expr_list arms, sd_expr monomial)
{
    num leader = 0;
    size_t lead = 0, votes = 0, zeros = 0;
    for (size_t i = 0; i < arms.count; i++) {
        num coefficient = expr_coefficient(cx, arms.at[i], monomial);
        leader = lead ? leader : coefficient;
        lead = num_equal(coefficient, leader) ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < arms.count; i++) {
        num coefficient = expr_coefficient(cx, arms.at[i], monomial);
        votes += num_equal(coefficient, leader);
        zeros += !coefficient;
    }
    return 2 * votes > arms.count && votes > zeros + 1 ? leader : 0;
}

/* The plain terms that are better written once, outside the call. */
static sd_expr common_terms(sd_ctx *cx, struct extremum call)
{
    expr_list arms = extremum_arms(cx, call);
    struct map seen = {0};
    struct sum sum = sum_start(cx);
    sum.constant = common_coefficient(cx, arms, ONE);
    for (size_t i = 0; i < arms.count; i++) {
        struct poly poly = expr_poly(cx, arms.at[i]);
        FOR_TERMS (term, poly)
            if (expr_kind(cx, term->monomial) != NODE_MAX && !map_find(&seen, term->monomial) &&
                map_put(cx, &seen, term->monomial, 1))
                sum_add(&sum, common_coefficient(cx, arms, term->monomial), term->monomial);
    }
    map_free(cx, &seen);
    vec_free(cx, &arms);
    return sum_finish(&sum);
}

static sd_kind kind_of_call(struct extremum call)
{
    return call.slope > 0 ? SD_MAX : SD_MIN;
}

/* Offers the call as that of the arms before `middle` and that of the others. */
static void offer_parts(struct search *search, struct extremum call, expr_list arms, size_t middle)
{
    sd_ctx *cx = search->cx;
    spelling_offer(
        search, kind_of_call(call), extremum_of(cx, call.slope, arms.at, middle, DECLARED_BOUNDS),
        extremum_of(cx, call.slope, arms.at + middle, arms.count - middle, DECLARED_BOUNDS));
}

/* Offers the arms that have this term as a call of their own, which may then write it once. */
static void offer_sharing(struct search *search, struct extremum call, expr_list arms,
                          struct term term)
{
    sd_ctx *cx = search->cx;
    sd_expr sorted[MAX_GROUPED_ARMS];
    size_t sharing = 0, others = arms.count;
    for (size_t i = 0; i < arms.count; i++) {
        bool shares = num_equal(expr_coefficient(cx, arms.at[i], term.monomial), term.coefficient);
        sorted[shares ? sharing++ : --others] = arms.at[i];
    }
    if (sharing > 1 && sharing < arms.count)
        offer_parts(search, call, (expr_list){.at = sorted, .count = arms.count}, sharing);
}

/* In the order of dims, which puts a constant last. */
static expr_list arms_in_order(sd_ctx *cx, struct extremum call)
{
    expr_list arms = extremum_arms(cx, call);
    for (size_t i = 1; i < arms.count; i++) {
        sd_expr arm = arms.at[i];
        size_t at = i;
        for (; at && expr_compare(cx, arms.at[at - 1], arm) > 0; at--)
            arms.at[at] = arms.at[at - 1];
        arms.at[at] = arm;
    }
    return arms;
}

void spell_call(struct search *search)
{
    sd_ctx *cx = search->cx;
    struct extremum call = as_extremum(cx, search->e);
    expr_list arms = arms_in_order(cx, call);
    if (arms.count > MAX_GROUPED_ARMS)
        offer_parts(search, call, arms, arms.count / 2);
    if (!failed(cx) && (arms.count <= MAX_GROUPED_ARMS || !search->best.kind)) {
        sd_expr operands[] = {extremum_of(cx, call.slope, arms.at, arms.count - 1, DECLARED_BOUNDS),
                              arms.at[arms.count - 1]};
        spelling_keep(search, kind_of_call(call), operands, 2);
    }
    for (size_t i = 0; arms.count > 2 && arms.count <= MAX_GROUPED_ARMS && i < arms.count; i++) {
        struct poly poly = expr_poly(cx, arms.at[i]);
        FOR_TERMS (term, poly)
            offer_sharing(search, call, arms, *term);
        if (poly.constant)
            offer_sharing(search, call, arms, (struct term){poly.constant, ONE});
    }
    vec_free(cx, &arms);
}

/* The call that a term becomes, given the plain terms beside it. */
static sd_expr call_beside(sd_ctx *cx, struct term term, sd_expr rest)
{
    struct extremum call = {term.monomial, rest, term.coefficient, atom_arity(cx, term.monomial)};
    return expr_combine(cx, term.coefficient, term.monomial, 1,
                        sd_sub(cx, rest, common_terms(cx, call)));
}

/* Whether a floor in `part` holds a Max that is a term of `e`. */
static bool holds_extremum_of(sd_ctx *cx, sd_expr part, sd_expr e)
{
    if (~expr_flags(cx, part) & (HAS_MAX | HAS_DIV))
        return false;
    struct map seen = {0};
    expr_collect_symbols(cx, part, &seen, NULL);
    struct poly poly = expr_poly(cx, e);
    bool found = false;
    FOR_TERMS (term, poly)
        found |= expr_kind(cx, term->monomial) == NODE_MAX && map_find(&seen, term->monomial);
    map_free(cx, &seen);
    return found;
}

/* Keeps the dim as a sum of calls and what they leave. A term that holds one of their atoms stands
 * alone, since a search of it with the others could bring that atom out again. */
static void spell_calls(struct search *search)
{
    sd_ctx *cx = search->cx;
    struct poly poly = expr_poly(cx, search->e);
    sd_expr rest = plain_part(cx, search->e);
    expr_list parts = {0};
    FOR_TERMS (term, poly) {
        if (expr_kind(cx, term->monomial) != NODE_MAX)
            continue;
        sd_expr call = call_beside(cx, *term, rest);
        rest = sd_sub(cx, rest, plain_part(cx, call));
        (void)vec_push(cx, &parts, call);
    }
    struct poly left = expr_poly(cx, rest);
    FOR_TERMS (term, left) {
        if (!holds_extremum_of(cx, term->monomial, search->e))
            continue;
        (void)vec_push(cx, &parts, expr_scale(cx, term->coefficient, term->monomial));
        rest = expr_combine(cx, 1, rest, -term->coefficient, term->monomial);
    }
    if (rest != ZERO)
        (void)vec_push(cx, &parts, rest);
    spelling_keep_sum(search, parts.at, parts.count);
    vec_free(cx, &parts);
}

/* The terms of `e` that have the given sign. */
static sd_expr terms_of_sign(sd_ctx *cx, sd_expr e, num sign)
{
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    sum.constant = (poly.constant > 0) == (sign > 0) ? poly.constant : 0;
    FOR_TERMS (term, poly)
        if ((term->coefficient > 0) == (sign > 0))
            sum_add(&sum, term->coefficient, term->monomial);
    return sum_finish(&sum);
}

/* What one call takes in may have cancelled against another's, as in min(x, 9) - min(x, 3). So
 * Max(U - V, 0) is also tried as max(U, V) - V and as U - min(U, V). */
static void spell_cancelled(struct search *search, sd_expr atom)
{
    sd_ctx *cx = search->cx;
    num slope = expr_coefficient(cx, search->e, atom);
    sd_expr difference = sd_sub(cx, atom_operand(cx, atom, 0), atom_operand(cx, atom, 1));
    if (atom_arity(cx, atom) > 2 || plain_part(cx, difference) != difference)
        return;
    for (num sign = -1; sign <= 1; sign += 2) {
        sd_expr call = expr_scale(cx, slope, sd_sub(cx, atom, terms_of_sign(cx, difference, sign)));
        spelling_keep_sum(search, (sd_expr[]){call, sd_sub(cx, search->e, call)}, 2);
    }
}

bool is_one_call(sd_ctx *cx, sd_expr e)
{
    struct extremum call = as_extremum(cx, e);
    return call.count && common_terms(cx, call) == ZERO;
}

bool spell_extrema(struct search *search, bool thoroughly)
{
    sd_ctx *cx = search->cx;
    sd_expr rest = plain_part(cx, search->e);
    struct poly poly = expr_poly(cx, sd_sub(cx, search->e, rest));
    if (!poly.count)
        return false;
    spell_calls(search);
    if (!thoroughly || holds_extremum_of(cx, rest, search->e))
        return true;
    if (poly.count > 1)
        spell_cancelled(search, poly.terms[poly.count - 1].monomial);
    else if (!(expr_flags(cx, rest) & HAS_MAX))
        spell_call(search);
    return true;
}

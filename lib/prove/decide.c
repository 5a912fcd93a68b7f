/* The order in which the methods are tried, and what each may spend. */
#include "prove/decide.h"

#include "prove/problem.h"

enum { SHRINK_STEPS = 200000 };

/* Guesses, and then a search. */
struct pass {
    size_t random_points, small_points;
    struct tactics tactics;
    bool for_point; /* it is unlikely to end in a proof */
};

static const struct pass passes[] = {
    {.tactics = {NO_PRODUCTS, .persistent = true}},
    {8, .tactics = {NEAR_MONOMIALS}},
    {256, 256, .for_point = true},
    {.tactics = {KNOWN_MONOMIALS, .residues = true}},
    {.tactics = {NEAR_MONOMIALS, .branchings = 1}},
    {.tactics = {KNOWN_MONOMIALS, .branchings = 2, .persistent = true}, .for_point = true},
    {2048, 8192, .for_point = true},
    {.tactics = {HIGHER_DEGREE, .branchings = 2}},
    {.tactics = {KNOWN_MONOMIALS, .branchings = 16, .persistent = true}},
    {.tactics = {KNOWN_MONOMIALS, .branchings = 512, .persistent = true}},
};

static void problem_start(struct problem *p, const struct query *query)
{
    sd_ctx *cx = p->work.cx;
    sd_cond subject = query->subject ? query->subject : query->goal;
    expr_list symbols = {0};
    if (cx->fact_stamp)
        facts_about(cx, subject, query->fact_limit, &p->facts);
    cond_collect_symbols(cx, subject, &p->atoms, &symbols);
    for (size_t i = 0; i < p->facts.count; i++) {
        cond_collect_symbols(cx, p->facts.at[i], &p->atoms, &symbols);
        (void)vec_push(cx, &p->choices, (struct choice){CHOICE_FACT, .cond = p->facts.at[i]});
    }
    for (size_t i = 0; i < symbols.count; i++)
        (void)vec_push(cx, &p->variables,
                       (struct variable){symbols.at[i], expr_range(cx, symbols.at[i], ALL_FACTS)});
    vec_free(cx, &symbols);
    /* With these in place, no array is NULL and no branch frees the arena's only chunk. */
    (void)vec_reserve(cx, &p->values, 1);
    arena_alloc(cx, &p->work.arena, 1);
}

static void problem_free(struct problem *p)
{
    sd_ctx *cx = p->work.cx;
    arena_free(cx, &p->work.arena);
    vec_free(cx, &p->facts);
    vec_free(cx, &p->variables);
    map_free(cx, &p->atoms);
    map_free(cx, &p->point);
    vec_free(cx, &p->columns);
    vec_free(cx, &p->values);
    map_free(cx, &p->column_of);
    vec_free(cx, &p->rows);
    vec_free(cx, &p->choices);
    vec_free(cx, &p->active);
    vec_free(cx, &p->settled);
}

static enum outcome run_pass(struct problem *p, const struct pass *pass)
{
    if ((pass->small_points && try_small_points(p, pass->small_points)) ||
        (pass->random_points && try_random_points(p, pass->random_points)))
        return FEASIBLE;
    if (pass != passes && !(pass->tactics.reach && p->met_products))
        return UNDECIDED;
    struct branch branch = branch_enter(p);
    p->tactics = pass->tactics;
    add_cond(p, p->goal, false, true);
    enum outcome outcome = explore(p);
    branch_leave(p, branch);
    return outcome;
}

/* A pass that gets lost must leave steps for the others. */
static enum outcome run_passes(struct problem *p, bool wants_point)
{
    enum outcome outcome = UNDECIDED;
    for (size_t i = 0; i < COUNT_OF(passes) && !outcome && !exhausted(&p->work); i++) {
        if (passes[i].for_point && !wants_point)
            continue;
        int64_t kept = wants_point ? p->work.steps / 2 : p->work.steps / 8;
        p->work.steps -= kept;
        outcome = run_pass(p, &passes[i]);
        p->work.steps += kept;
        if (recover(p->work.cx, SD_ERR_LIMIT))
            outcome = UNDECIDED;
    }
    return outcome;
}

enum outcome satisfy(sd_ctx *cx, struct query *query)
{
    if (!cond_usable(cx, query->goal))
        return UNDECIDED;
    struct problem p = {{cx, .steps = query->steps}, query->goal};
    problem_start(&p, query);
    enum outcome outcome = run_passes(&p, query->point);
    query->steps = p.work.steps;
    if (outcome == FEASIBLE && query->point) {
        p.work.steps = SHRINK_STEPS;
        shrink_witness(&p);
        query->steps -= SHRINK_STEPS - p.work.steps;
        for (size_t i = 0; i < p.variables.count; i++)
            map_put(cx, query->point, p.variables.at[i].symbol, (uint64_t)p.variables.at[i].value);
    }
    problem_free(&p);
    return recover(cx, SD_ERR_LIMIT) || failed(cx) ? UNDECIDED : outcome;
}

bool entails(sd_ctx *cx, sd_cond claim, uint64_t budget)
{
    if (!cond_usable(cx, claim))
        return false;
    struct query query = {sd_not(cx, claim), .fact_limit = NEAR_FACTS,
                          .steps = budget < INT64_MAX ? (int64_t)budget : INT64_MAX};
    return !recover(cx, SD_ERR_LIMIT) && satisfy(cx, &query) == INFEASIBLE;
}

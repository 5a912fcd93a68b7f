/* The order in which the methods are tried, and what each may spend. */
#include "prove/decide.h"

#include "prove/search/problem.h"

enum {
    FIRST_STEPS = 100000, /* that each pass may take in the first round */
    STEPS_GROWTH = 8,
    SHRINK_STEPS = 200000,
    LINEAR_SHARE = 10, /* see is_refuted */
    FIRST_GUESSES = 3,
    LATER_GUESSES = 16,
    AMPLE_STEPS = 200000 /* with more, a point is the quickest way to give up a proof */
};

/* Guesses and then a search; a pass that tries small points only guesses. */
struct pass {
    size_t random_points, small_points, edge_points;
    struct tactics tactics;
    bool for_point; /* it is unlikely to end in a proof */
};

static const struct pass passes[] = {
    /* These settle nearly all that the ONNX pass asks. */
    {.tactics = {NO_PRODUCTS, .persistent = true}},
    {.random_points = 4, .tactics = {.branchings = 1, .values = 1}},
    {.random_points = 64, .small_points = 256, .edge_points = 8, .for_point = true},
    {.tactics = {NEAR_MONOMIALS}},
    /* Each of these is quick where it works. */
    {.tactics = {KNOWN_MONOMIALS, .branchings = 1, .values = 1}},
    {.tactics = {KNOWN_MONOMIALS, .residues = true, .as_written = true}},
    {.tactics = {NEAR_MONOMIALS, .cofactors = 1}},
    {.tactics = {.branchings = 2, .values = 2, .persistent = true}, .for_point = true},
    /* The same again, wider. */
    {.tactics = {HIGHER_DEGREE, .branchings = 2, .values = 1, .as_written = true}},
    {.random_points = 2048, .small_points = 8192, .edge_points = 256, .for_point = true},
    {.tactics = {.branchings = 2, .values = 16, .persistent = true}, .for_point = true},
    {.tactics = {.branchings = 3, .values = 1024, .persistent = true}, .for_point = true},
    {.tactics = {KNOWN_MONOMIALS, .cofactors = 2}},
    {.tactics = {KNOWN_MONOMIALS, .branchings = 16, .values = 1, .persistent = true}},
};

static void problem_start(struct problem *p, const struct query *query)
{
    sd_ctx *cx = p->work.cx;
    sd_cond subject = query->subject ? query->subject : query->goal;
    expr_list symbols = facts_about(cx, subject, query->fact_limit, &p->facts);
    for (size_t i = 0; i < p->facts.count; i++)
        (void)vec_push(cx, &p->choices, (struct choice){CHOICE_FACT, .cond = p->facts.at[i]});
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
    if (try_edge_points(p, pass->edge_points) ||
        (pass->small_points && try_small_points(p, pass->small_points)) ||
        (pass->random_points && try_random_points(p, pass->random_points)))
        return FEASIBLE;
    if (pass->small_points)
        return UNDECIDED;
    struct branch branch = branch_enter(p);
    p->tactics = pass->tactics;
    add_cond(p, p->goal, false, true);
    enum outcome outcome = explore(p);
    branch_leave(p, branch);
    return outcome;
}

/* Runs a pass with at most `steps`, and says whether more would have changed nothing. */
static bool run_within(struct problem *p, const struct pass *pass, int64_t steps,
                       enum outcome *outcome)
{
    int64_t kept = p->work.steps > steps ? p->work.steps - steps : 0;
    p->work.steps -= kept;
    *outcome = run_pass(p, pass);
    bool finished = p->work.steps >= 0;
    p->work.steps += kept;
    if (recover(p->work.cx, SD_ERR_LIMIT))
        *outcome = UNDECIDED;
    return finished;
}

/* A pass that gets lost must not starve the others, so all get a little before any gets more. */
static enum outcome run_passes(struct problem *p, bool wants_point)
{
    bool finished[COUNT_OF(passes)] = {false};
    enum outcome outcome = UNDECIDED;
    for (int64_t steps = FIRST_STEPS; !outcome && !exhausted(&p->work); steps *= STEPS_GROWTH) {
        bool all_finished = true;
        for (size_t i = 0; i < COUNT_OF(passes) && !outcome && !exhausted(&p->work); i++) {
            /* Until the linear pass meets products, the other searches would only repeat it. */
            bool of_use = i == 0 || p->met_products || passes[i].small_points;
            if (!finished[i] && of_use && (wants_point || !passes[i].for_point))
                all_finished &= finished[i] = run_within(p, &passes[i], steps, &outcome);
        }
        if (all_finished)
            break;
    }
    return outcome;
}

enum outcome satisfy(sd_ctx *cx, struct query *query)
{
    if (!cond_usable(cx, query->goal))
        return UNDECIDED;
    struct problem p = {{cx, .steps = query->steps}, query->goal};
    problem_start(&p, query);
    enum outcome outcome = run_passes(&p, query->point || query->steps > AMPLE_STEPS);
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

static bool has_products(const struct problem *p)
{
    for (uint32_t column = 0; column < p->columns.count; column++)
        if (degree_at(p, column) > 1)
            return true;
    return false;
}

/* Most of what is asked in passing is false, and a search for its proof would use up the budget. So
 * a few points are tried before that search. Products of unknowns pile up into problems that even
 * the linear pass is slow on. Those are given up, since such dims are only shown as labels. */
static bool is_refuted(struct problem *p)
{
    int64_t budget = p->work.steps;
    enum outcome outcome = UNDECIDED;
    if (try_random_points(p, FIRST_GUESSES))
        return false;
    bool finished = run_within(p, &passes[0], budget / LINEAR_SHARE, &outcome);
    bool tangled = !finished && p->goal->flags & HAS_HIDDEN && has_products(p);
    if (outcome || tangled || try_random_points(p, LATER_GUESSES))
        return outcome == INFEASIBLE;
    p->work.steps = budget;
    return run_passes(p, budget > AMPLE_STEPS) == INFEASIBLE;
}

bool entails(sd_ctx *cx, sd_cond claim, uint64_t budget)
{
    if (!cond_usable(cx, claim))
        return false;
    struct query query = {sd_not(cx, claim), .fact_limit = NEAR_FACTS};
    if (recover(cx, SD_ERR_LIMIT) || failed(cx))
        return false;
    struct problem p = {{cx, .steps = steps_of(budget)}, query.goal};
    problem_start(&p, &query);
    bool refuted = is_refuted(&p);
    problem_free(&p);
    return !recover(cx, SD_ERR_LIMIT) && !failed(cx) && refuted;
}

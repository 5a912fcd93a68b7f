/* Finding sizes that meet the facts, and the farthest of them, by asking the prover. */
#include "plan/sizes.h"
#include "prove/decide.h"

enum {
    QUESTION_BUDGET = 200000,
    MAX_UNDECIDED = 64 /* questions about one group, after which no more are asked */
};

struct backdrop search_begin(sd_ctx *cx, bool brief)
{
    struct backdrop backdrop = {facts_suspend(cx), budget_of(cx)};
    backdrop.open = sd_push(cx);
    if (brief && backdrop.budget == DEFAULT_BUDGET)
        sd_set_budget(cx, QUESTION_BUDGET);
    return backdrop;
}

void search_end(sd_ctx *cx, struct backdrop backdrop)
{
    if (backdrop.open)
        sd_pop(cx);
    if (budget_of(cx) != backdrop.budget)
        sd_set_budget(cx, (uint64_t)backdrop.budget);
    facts_resume(cx, backdrop.suspension);
}

sd_cond compare_to(sd_ctx *cx, sd_expr e, sd_relation relation, num value)
{
    return sd_compare(cx, e, relation, expr_num(cx, value));
}

void assume_given(sd_ctx *cx, const struct group *group)
{
    for (size_t i = 0; i < group->given.count; i++)
        facts_add(cx, group->given.at[i]);
}

bool assume_legal(sd_ctx *cx, const struct sd_note_list *conditions)
{
    for (size_t i = 0; i < conditions->count; i++)
        sd_assume(cx, conditions->at[i].cond);
    return !recover(cx, SD_ERR_CONTRADICTION);
}

sd_verdict find_sizes(struct search *search, sd_cond cond)
{
    sd_ctx *cx = search->cx;
    size_t count = search->group->dims.count;
    if (search->undecided >= MAX_UNDECIDED)
        return SD_UNKNOWN;
    sd_verdict none = sd_prove(cx, sd_not(cx, cond));
    if (recover(cx, SD_ERR_CONTRADICTION) || none == SD_PROVED)
        return SD_REFUTED;
    search->witness.count = none == SD_REFUTED ? 0 : search->witness.count;
    for (size_t i = 0; none == SD_REFUTED && i < count; i++) {
        sd_expr value = sd_counterexample(cx, search->group->dims.at[i]->symbol);
        (void)vec_push(cx, &search->witness, expr_constant(cx, value));
    }
    search->undecided += none == SD_UNKNOWN;
    return none == SD_REFUTED && !failed(cx) ? SD_PROVED : SD_UNKNOWN;
}

/* Whether sign*dim can be at least `target`. Narrows the reach, which is of sign*dim, to suit. */
static sd_verdict try_to_reach(struct search *search, size_t dim, num sign, num target,
                               struct reach *reach)
{
    sd_ctx *cx = search->cx;
    sd_expr symbol = search->group->dims.at[dim]->symbol;
    sd_verdict found =
        find_sizes(search, compare_to(cx, symbol, sign > 0 ? SD_GE : SD_LE, sign * target));
    if (found == SD_PROVED)
        reach->reached = sign * search->witness.at[dim];
    else if (found == SD_REFUTED)
        reach->bound = num_sub(cx, target, 1);
    return found;
}

/* The answer is most often the witness or the bound, so those are tried before any halving. */
struct reach go_farthest(struct search *search, size_t dim, num sign)
{
    sd_ctx *cx = search->cx;
    if (failed(cx))
        return (struct reach){0, sign * NUM_INFINITY};
    struct range range = known_range(cx, search->group->dims.at[dim]->symbol);
    struct reach reach = {sign * search->witness.at[dim], sign > 0 ? range.high : -range.low};
    bool decided =
        num_is_finite(reach.bound) || (num_compare(reach.reached, FAR) < 0 &&
                                       try_to_reach(search, dim, sign, FAR, &reach) == SD_REFUTED);
    for (int step = 0; decided && num_compare(reach.reached, reach.bound) < 0; step++) {
        num next = num_add(cx, reach.reached, 1),
            middle = num_ceildiv(cx, num_add(cx, next, reach.bound), 2);
        num target = step == 0 ? reach.bound : step == 1 ? next : middle;
        decided = try_to_reach(search, dim, sign, target, &reach) != SD_UNKNOWN;
    }
    return (struct reach){sign * reach.reached, sign * reach.bound};
}

void settle(struct search *search, num sign, sd_point point)
{
    sd_ctx *cx = search->cx;
    for (size_t i = 0; i < search->group->dims.count && !failed(cx); i++) {
        struct extent *dim = search->group->dims.at[i];
        dim->points[point] = expr_num(cx, go_farthest(search, i, sign).reached);
        facts_add(cx, sd_compare(cx, dim->symbol, SD_EQ, dim->points[point]));
    }
}

/* Assumptions. They are about input dims, so that a user can check each before a run: nothing is
 * assumed of data. */
#include "expr/extremum.h"
#include "rule/rule.h"

enum { MAX_REPLACED_UNKNOWNS = 16 };

/* `e` with one unknown at whichever of its bounds is shown not to raise `e`, or poison. */
static sd_expr at_worst(sd_ctx *cx, sd_expr e, sd_expr symbol)
{
    if (failed(cx))
        return SD_POISON;
    sd_expr most = unknown_bound(cx, symbol);
    most = most ? simplify(cx, most) : most;
    sd_expr bounds[] = {expr_num(cx, symbol_low(cx, symbol)), most};
    sd_cond out_of_bounds = most ? sd_compare(cx, symbol, SD_GT, most) : &cond_false;
    struct division line = poly_divide(cx, e, symbol);
    if (!expr_contains(cx, line.quotient, symbol) && !expr_contains(cx, line.remainder, symbol)) {
        struct range slope = known_range(cx, line.quotient);
        sd_expr bound = slope.low >= 0 ? bounds[0] : most;
        if (slope.low >= 0 || slope.high <= 0)
            return bound ? sd_add(cx, line.remainder, sd_mul(cx, line.quotient, bound)) : SD_POISON;
    }
    for (size_t i = 0; i < COUNT_OF(bounds) && bounds[i]; i++) {
        sd_expr worst = expr_with(cx, e, symbol, bounds[i]);
        if (holds(cx, sd_or(cx, sd_compare(cx, worst, SD_LE, e), out_of_bounds)))
            return worst;
    }
    return SD_POISON;
}

/* A max is at least any of its arms, so those that have no bound can be left out. */
static sd_expr lowest_of_arms(sd_ctx *cx, struct extremum largest)
{
    sd_expr best = SD_POISON;
    for (uint32_t i = 0; largest.slope > 0 && i < largest.count; i++) {
        sd_expr lowest = lowest_on_inputs(cx, extremum_arm(cx, largest, i));
        best = best && lowest ? sd_max(cx, best, lowest) : best ? best : lowest;
    }
    return best;
}

sd_expr lowest_on_inputs(sd_ctx *cx, sd_expr e)
{
    sd_expr lowest = e;
    num least = -NUM_INFINITY; /* in case the way ends at an unknown that has no bound */
    for (int step = 0; expr_flags(cx, lowest) & HAS_HIDDEN; step++) {
        if (step == MAX_REPLACED_UNKNOWNS || expr_flags(cx, lowest) & HAS_PARTIAL)
            return SD_POISON;
        least = num_max(least, known_range(cx, lowest).low);
        lowest = at_worst(cx, lowest, newest_hidden_symbol(cx, lowest));
    }
    lowest = lowest ? lowest : lowest_of_arms(cx, as_extremum(cx, e));
    return lowest || !num_is_finite(least) ? lowest : expr_num(cx, least);
}

/* A condition with no unknown that implies e >= 0. */
static sd_cond surely_not_negative(sd_ctx *cx, sd_expr e)
{
    sd_expr lowest = lowest_on_inputs(cx, e);
    return lowest ? sd_compare(cx, lowest, SD_GE, ZERO) : &cond_false;
}

/* A condition with no unknown that implies `cond`; false if none is found. */
static sd_cond on_inputs(sd_ctx *cx, sd_cond cond)
{
    if (!cond || !(cond->flags & HAS_HIDDEN))
        return cond;
    if (holds(cx, cond))
        return &cond_true;
    if (cond->relation == SD_AND || cond->relation == SD_OR) {
        /* Of two bounds, the upper fails more often. */
        sd_cond second = on_inputs(cx, cond->second);
        if (cond->relation == SD_AND && second == &cond_false)
            return second;
        return (cond->relation == SD_AND ? sd_and : sd_or)(cx, on_inputs(cx, cond->first), second);
    }
    if (cond->relation == SD_GE)
        return surely_not_negative(cx, sd_sub(cx, cond->left, cond->right));
    if (cond->relation == SD_LE)
        return surely_not_negative(cx, sd_sub(cx, cond->right, cond->left));
    return &cond_false;
}

/* Makes all of `cond` a fact, or none of it. */
static bool take(sd_node *n, sd_cond cond)
{
    sd_ctx *cx = n->cx;
    cond_list news = {0};
    if (!sd_push(cx))
        return false;
    bool possible = require(cx, cond, &news);
    if (possible)
        facts_commit(cx);
    else
        sd_pop(cx);
    for (size_t i = 0; possible && i < news.count; i++)
        note_condition(n, SD_ASSUMES, news.at[i]->flags & HAS_HIDDEN ? cond : news.at[i]);
    vec_free(cx, &news);
    return possible;
}

bool assume_cond(sd_node *n, sd_cond cond)
{
    sd_ctx *cx = n->cx;
    cond = on_inputs(cx, cond);
    if (holds(cx, cond))
        return true;
    return !failed(cx) && !holds(cx, sd_not(cx, cond)) &&
           premise_admit(n->premises, premise_key(n->origin, cond->id)) && take(n, cond);
}

bool assume(sd_node *n, sd_expr left, sd_relation relation, sd_expr right)
{
    return quick_compare(n->cx, left, relation, right) == ALWAYS ||
           assume_cond(n, sd_compare(n->cx, left, relation, right));
}

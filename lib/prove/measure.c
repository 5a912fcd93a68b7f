/* A dim's bounds and divisors, found by asking the decision procedure about candidates. */
#include "prove/decide.h"

enum {
    PROBE_SHARE = 16,    /* one hard candidate may take this fraction of the budget */
    FARTHEST_BITS = 256, /* no bound is looked for beyond numbers this long */
    LARGEST_TRIAL = 64   /* of the factors that are tried one by one */
};

struct inquiry {
    sd_ctx *cx;
    int64_t steps;
};

/* Looks for a point at which `claim` is false. */
static enum outcome challenge(struct inquiry *inquiry, sd_cond claim, struct map *point)
{
    sd_ctx *cx = inquiry->cx;
    int64_t share = budget_of(cx) / PROBE_SHARE;
    if (recover(cx, SD_ERR_LIMIT) || inquiry->steps < share)
        return UNDECIDED;
    struct query query = {sd_not(cx, claim), NULL, RELATED_FACTS, share, point};
    enum outcome outcome = satisfy(cx, &query);
    inquiry->steps -= share - query.steps + 1;
    return outcome;
}

static bool is_at_least(struct inquiry *inquiry, sd_expr e, num bound)
{
    sd_ctx *cx = inquiry->cx;
    return challenge(inquiry, sd_compare(cx, e, SD_GE, expr_num(cx, bound)), NULL) == INFEASIBLE;
}

/* The first of -2, -4, -16, -256 and so on that is a lower bound, or minus infinity. */
static num some_lower_bound(struct inquiry *inquiry, sd_expr e)
{
    sd_ctx *cx = inquiry->cx;
    num farthest = 2, size = 2;
    while (num_bits(farthest) <= FARTHEST_BITS && !failed(cx))
        farthest = num_mul(cx, farthest, farthest);
    if (!is_at_least(inquiry, e, -farthest))
        return -NUM_INFINITY;
    while (num_compare(size, farthest) < 0 && !failed(cx) && !is_at_least(inquiry, e, -size))
        size = num_mul(cx, size, size);
    return -size;
}

/* Raises the cheap bound by strides that double while they succeed, and then halve. */
static num greatest_lower_bound(sd_ctx *cx, sd_expr e)
{
    struct inquiry inquiry = {cx, budget_of(cx) / 2};
    num low = known_range(cx, e).low, stride = 1;
    if (!num_is_finite(low))
        low = some_lower_bound(&inquiry, e);
    for (bool growing = true; num_is_finite(low) && stride && !failed(cx);) {
        bool raised = is_at_least(&inquiry, e, num_add(cx, low, stride));
        low = raised ? num_add(cx, low, stride) : low;
        growing &= raised && num_bits(stride) <= 2 * (size_t)FARTHEST_BITS;
        stride = growing ? num_mul(cx, stride, 2) : num_floordiv(cx, stride, 2);
    }
    return low;
}

/* Whether `e` is usable, and the facts about it are not shown to contradict each other. */
static bool can_measure(sd_ctx *cx, sd_expr e)
{
    return check_facts(cx, sd_compare(cx, e, SD_GE, ZERO));
}

bool sd_bounds(sd_ctx *cx, sd_expr e, sd_expr *low, sd_expr *high)
{
    *low = *high = SD_POISON;
    if (!can_measure(cx, e))
        return false;
    num least = greatest_lower_bound(cx, e), most = -greatest_lower_bound(cx, expr_negate(cx, e));
    *low = num_is_finite(least) ? expr_num(cx, least) : SD_POISON;
    *high = num_is_finite(most) ? expr_num(cx, most) : SD_POISON;
    return !failed(cx);
}

/* Only 0 is a multiple of 0. */
static sd_cond is_multiple(sd_ctx *cx, sd_expr e, num divisor)
{
    return sd_compare(cx, divisor ? sd_mod(cx, e, expr_num(cx, divisor)) : e, SD_EQ, ZERO);
}

/* Lowers *candidate to its gcd with each value of `e` that it does not divide, until there is
 * none. Says whether that was proved. */
static bool refine_divisor(struct inquiry *inquiry, sd_expr e, num *candidate)
{
    sd_ctx *cx = inquiry->cx;
    enum outcome outcome = FEASIBLE;
    while (outcome == FEASIBLE) {
        struct map point = {0};
        num value = 0;
        /* Comparing `e` with itself keeps its symbols in the point, should they cancel. */
        sd_cond claim = sd_and(cx, sd_compare(cx, e, SD_EQ, e), is_multiple(cx, e, *candidate));
        outcome = challenge(inquiry, claim, &point);
        if (outcome == FEASIBLE && expr_evaluate(cx, e, &point, &value))
            *candidate = num_gcd(cx, *candidate, value);
        map_free(cx, &point);
    }
    return outcome == INFEASIBLE;
}

sd_expr sd_known_divisor(sd_ctx *cx, sd_expr e)
{
    if (!can_measure(cx, e))
        return SD_POISON;
    struct inquiry inquiry = {cx, budget_of(cx)};
    num candidate = 0;
    if (refine_divisor(&inquiry, e, &candidate))
        return expr_num(cx, candidate);
    sd_expr simple = simplify(cx, e);
    num known = num_lcm(cx, expr_content(cx, e, expr_constant(cx, e)),
                        expr_content(cx, simple, expr_constant(cx, simple)));
    for (num factor = 2; factor <= LARGEST_TRIAL && known && !failed(cx);) {
        num next = num_mul(cx, known, factor);
        if (candidate && !num_mod(cx, candidate, next) &&
            challenge(&inquiry, is_multiple(cx, e, next), NULL) == INFEASIBLE)
            known = next;
        else
            factor++;
    }
    return expr_num(cx, known);
}

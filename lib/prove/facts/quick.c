/* The cheap layer of the prover: bounds on the simplified difference of two sides. */
#include "prove/decide.h"

enum truth quick_compare(sd_ctx *cx, sd_expr left, sd_relation relation, sd_expr right)
{
    struct range range = {0, 0};
    if (expr_is_small_int(left) && expr_is_small_int(right))
        range.low = range.high = expr_constant(cx, left) - expr_constant(cx, right);
    else if (left != right)
        range = known_range(cx, sd_sub(cx, left, right));
    return failed(cx) ? MAYBE : relation_on_range(relation, range);
}

enum truth quick_truth(sd_ctx *cx, sd_cond cond)
{
    if (!cond_usable(cx, cond))
        return MAYBE;
    if (cond_is_comparison(cond))
        return quick_compare(cx, cond->left, cond->relation, cond->right);
    enum truth first = quick_truth(cx, cond->first);
    if (cond->relation == SD_NOT)
        return first == MAYBE ? MAYBE : first == NEVER ? ALWAYS : NEVER;
    enum truth decisive = cond->relation == SD_AND ? NEVER : ALWAYS;
    if (first == decisive)
        return first;
    enum truth second = quick_truth(cx, cond->second);
    return second == decisive || second == first ? second : MAYBE;
}

bool holds(sd_ctx *cx, sd_cond claim)
{
    enum truth truth = quick_truth(cx, claim);
    if (truth != MAYBE || failed(cx) || !facts_of(cx))
        return truth == ALWAYS;
    uint64_t key = verdict_key(cx, claim);
    const uint64_t *cached = map_find(&cx->facts->verdicts, key);
    if (cached)
        return *cached;
    bool proved = entails(cx, claim, BRIEF_BUDGET);
    return !failed(cx) && cache_put(cx, &cx->facts->verdicts, key, proved) && proved;
}

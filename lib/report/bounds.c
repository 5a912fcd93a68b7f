/* The tightest bounds that are known of a model's unknown dims. */
#include "report/report.h"

enum { TYPE_LIMIT = INT32_MAX / 2 }; /* a larger bound is a type's, and says nothing of a dim */

/* Takes a need that bounds its newest unknown from above, as TopK's k <= n does. */
static void tighten(sd_ctx *cx, sd_cond cond)
{
    if (!cond || (cond->relation != SD_LE && cond->relation != SD_GE) ||
        (cond->flags & (HAS_HIDDEN | HAS_PARTIAL)) != HAS_HIDDEN)
        return;
    num sign = cond->relation == SD_GE ? 1 : -1;
    sd_expr slack = expr_combine(cx, sign, cond->left, -sign, cond->right);
    sd_expr symbol = newest_hidden_symbol(cx, slack);
    struct division split = symbol ? poly_divide(cx, slack, symbol) : (struct division){0};
    if (!expr_is_small_int(split.quotient) || expr_constant(cx, split.quotient) >= 0 ||
        expr_contains(cx, split.remainder, symbol))
        return;
    sd_expr most = sd_floordiv(cx, split.remainder, expr_negate(cx, split.quotient));
    sd_expr old = unknown_bound(cx, symbol);
    if (!old || !holds(cx, sd_compare(cx, old, SD_LE, most)))
        set_unknown_bound(cx, symbol, old ? sd_min(cx, old, most) : most);
}

static sd_expr bound_of(sd_ctx *cx, sd_expr dim)
{
    sd_expr lowest = lowest_on_inputs(cx, expr_negate(cx, dim));
    sd_expr most = lowest ? simplify(cx, expr_negate(cx, lowest)) : SD_POISON;
    num high = known_range(cx, dim).high;
    if (most && num_compare(known_range(cx, most).low, TYPE_LIMIT) > 0)
        most = SD_POISON;
    if (num_compare(high, TYPE_LIMIT) < 0 && !(most && known_range(cx, most).high <= high))
        most = most ? sd_min(cx, most, expr_num(cx, high)) : expr_num(cx, high);
    bool failing = recover(cx, SD_ERR_LIMIT) || recover(cx, SD_ERR_ZERO_DIVISION);
    return failing || expr_flags(cx, most) & (HAS_HIDDEN | HAS_PARTIAL) ? SD_POISON : most;
}

void bound_unknowns(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    if (results->unknowns_bounded || !results->labels.count)
        return;
    struct suspension suspension = facts_suspend(cx);
    if (sd_push(cx)) {
        assume_conditions(inf);
        for (size_t i = 0; i < results->raw[SD_REQUIRES].count; i++)
            tighten(cx, results->raw[SD_REQUIRES].at[i].cond);
        for (size_t i = 0; i < results->shown[SD_UNKNOWNS].count; i++) {
            struct sd_remark *note = &results->shown[SD_UNKNOWNS].at[i];
            if (note->dim)
                note->bound = bound_of(cx, (sd_expr)map_get(&results->label_of, note->dim));
        }
        sd_pop(cx);
    }
    facts_resume(cx, suspension);
    results->unknowns_bounded = !failed(cx);
}

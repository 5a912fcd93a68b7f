/* What a rule needs, and what it may conclude from the facts. */
#include "rule/rule.h"

void note_condition(sd_node *n, sd_topic topic, sd_cond cond)
{
    basis rests_on = premises_add_fact(n->premises, cond);
    (void)vec_push(n->cx, &n->notes[topic],
                   NOTE(.cond = cond, .basis = rests_on, .origin = n->origin));
}

void note_conditions(sd_node *n, sd_topic topic, cond_list *conds)
{
    for (size_t i = 0; i < conds->count; i++)
        note_condition(n, topic, conds->at[i]);
    vec_free(n->cx, conds);
}

bool try_need(sd_node *n, sd_cond cond)
{
    cond_list news = {0};
    bool possible = require(n->cx, cond, &news);
    note_conditions(n, SD_REQUIRES, &news);
    return possible;
}

void need_cond(sd_node *n, sd_cond cond)
{
    if (try_need(n, cond) || failed(n->cx))
        return;
    n->failed_inside = false;
    reject(n, "it needs %s", cond == &cond_false ? "0 == 1" : show_cond(n->cx, cond));
}

void need(sd_node *n, sd_expr left, sd_relation relation, sd_expr right)
{
    if (quick_compare(n->cx, left, relation, right) != ALWAYS)
        need_cond(n, sd_compare(n->cx, left, relation, right));
}

void disputed(sd_node *n, sd_cond cond)
{
    if (quick_truth(n->cx, cond) != NEVER && !failed(n->cx))
        n->disputed = n->disputed ? sd_or(n->cx, n->disputed, cond) : cond;
}

sd_expr same_dim(sd_node *n, sd_expr a, sd_expr b)
{
    if (a == b)
        return a;
    need(n, a, SD_EQ, b);
    a = simplify(n->cx, a);
    b = simplify(n->cx, b);
    bool a_hidden = expr_flags(n->cx, a) & HAS_HIDDEN, b_hidden = expr_flags(n->cx, b) & HAS_HIDDEN;
    if (a_hidden != b_hidden)
        return a_hidden ? b : a;
    return expr_is_constant(n->cx, b) || expr_weight(n->cx, b) < expr_weight(n->cx, a) ? b : a;
}

sd_shape same_shape(sd_node *n, sd_shape a, sd_shape b)
{
    if (a.rank != b.rank)
        reject(n, "ranks %d and %d should be equal", a.rank, b.rank);
    struct dims dims = dims_of(a);
    for (int axis = 0; axis < a.rank && !failed(n->cx); axis++)
        dims.at[axis] = same_dim(n, a.dims[axis], b.dims[axis]);
    return joined(n, shape_of(&dims), SCALAR);
}

sd_expr divide_evenly(sd_node *n, sd_expr dim, sd_expr divisor)
{
    need(n, divisor, SD_GE, ONE);
    sd_expr quotient = expr_divide_nonzero(n->cx, dim, divisor);
    need(n, sd_sub(n->cx, dim, sd_mul(n->cx, quotient, divisor)), SD_EQ, ZERO);
    return simplify(n->cx, quotient);
}

bool known(sd_node *n, sd_expr left, sd_relation relation, sd_expr right)
{
    enum truth truth = quick_compare(n->cx, left, relation, right);
    return truth == MAYBE ? holds(n->cx, sd_compare(n->cx, left, relation, right))
                          : truth == ALWAYS;
}

sd_expr indicator(sd_node *n, sd_expr left, sd_relation relation, sd_expr right)
{
    sd_ctx *cx = n->cx;
    enum truth truth = quick_compare(cx, left, relation, right);
    if (truth == ALWAYS || (truth == MAYBE && known(n, left, relation, right)))
        return ONE;
    if (truth == NEVER || known(n, left, relation_negated(relation), right))
        return ZERO;
    /* The sum, over the signs of the difference that satisfy the relation, of 1 at that sign. */
    sd_expr difference = sd_sub(cx, left, right);
    sd_expr above = sd_min(cx, expr_positive_part(cx, difference, ALL_FACTS), ONE);
    sd_expr below = sd_min(cx, expr_positive_part(cx, expr_negate(cx, difference), ALL_FACTS), ONE);
    num at_zero = relation_holds(relation, 0);
    return expr_offset(cx,
                       expr_combine(cx, relation_holds(relation, 1) - at_zero, above,
                                    relation_holds(relation, -1) - at_zero, below),
                       at_zero);
}

sd_expr choose(sd_ctx *cx, sd_expr indicator, sd_expr yes, sd_expr no)
{
    if (indicator == ONE || indicator == ZERO)
        return indicator == ONE ? yes : no;
    /* `a if a < b else b` is a minimum, and better spelled as one. */
    sd_cond taken = sd_compare(cx, indicator, SD_GE, ONE);
    for (int is_max = 0; is_max < 2 && !expr_is_constant(cx, sd_sub(cx, yes, no)); is_max++) {
        sd_expr low = is_max ? no : yes, high = is_max ? yes : no;
        if (holds(cx, sd_or(cx, sd_not(cx, taken), sd_compare(cx, low, SD_LE, high))) &&
            holds(cx, sd_or(cx, taken, sd_compare(cx, high, SD_LE, low))))
            return (is_max ? sd_max : sd_min)(cx, yes, no);
    }
    return sd_add(cx, no, sd_mul(cx, indicator, sd_sub(cx, yes, no)));
}

sd_expr either(sd_ctx *cx, sd_expr indicator, sd_expr yes, sd_expr no)
{
    if (yes == no || indicator == ONE || indicator == ZERO)
        return indicator == ONE ? yes : no;
    /* A formula for one case may divide by zero in the other. */
    if (!indicator || !yes || !no || (expr_flags(cx, yes) | expr_flags(cx, no)) & HAS_PARTIAL)
        return SD_POISON;
    sd_cond same = sd_compare(cx, yes, SD_EQ, no), taken = sd_compare(cx, indicator, SD_GE, ONE);
    if (holds(cx, sd_or(cx, same, sd_not(cx, taken))))
        return no;
    return holds(cx, sd_or(cx, same, taken)) ? yes : choose(cx, indicator, yes, no);
}

sd_expr smaller(sd_node *n, sd_expr a, sd_expr b)
{
    if (quick_compare(n->cx, b, SD_LE, a) == ALWAYS)
        return b;
    return known(n, a, SD_LE, b) ? a : known(n, b, SD_LE, a) ? b : sd_min(n->cx, a, b);
}

sd_expr larger(sd_node *n, sd_expr a, sd_expr b)
{
    sd_expr other = smaller(n, a, b);
    return other == a ? b : other == b ? a : sd_max(n->cx, a, b);
}

sd_expr truncated_quotient(sd_ctx *cx, sd_expr a, sd_expr b)
{
    sd_expr above = expr_positive_part(cx, a, ALL_FACTS);
    sd_expr below = sd_sub(cx, above, a);
    if (below == ZERO)
        return expr_divide_nonzero(cx, a, b);
    return sd_sub(cx, expr_divide_nonzero(cx, above, b), expr_divide_nonzero(cx, below, b));
}

static void stop(sd_node *n, enum cause cause, const char *reason)
{
    if (failed(n->cx))
        return;
    n->gave_up = NOTE(.text = reason, .cause = cause);
    record_error(n->cx, GAVE_UP, "%s", reason);
}

void give_up(sd_node *n, const char *reason)
{
    stop(n, CAUSE_OTHER, reason);
}

void give_up_for(sd_node *n, enum cause cause)
{
    stop(n, cause, cause_text(cause));
}

void run_by_cases(sd_node *n, sd_expr indicator, const char *reason)
{
    if (!n->splits_left || failed(n->cx) || expr_is_constant(n->cx, indicator) ||
        expr_flags(n->cx, indicator) & HAS_PARTIAL)
        return;
    n->split = indicator;
    give_up(n, reason);
}

static void need_index_within(sd_node *n, sd_expr count, sd_expr least, sd_expr most,
                              sd_expr lowest, sd_expr size)
{
    sd_ctx *cx = n->cx;
    if (known_range(cx, count).low > 0) {
        need(n, most, SD_LT, size);
        need(n, least, SD_GE, lowest);
        return;
    }
    sd_cond within =
        sd_and(cx, sd_compare(cx, most, SD_LT, size), sd_compare(cx, least, SD_GE, lowest));
    need_cond(n, sd_or(cx, within, sd_compare(cx, count, SD_EQ, ZERO)));
}

/* What an index that data chooses must satisfy says nothing about sizes. A loop's counter tells. */
static bool is_formula(sd_ctx *cx, sd_expr index)
{
    enum cause cause = cause_of_dim(cx, index);
    return index && (cause == CAUSE_NONE || cause == CAUSE_LOOP);
}

void need_indices_within(sd_node *n, int index, sd_expr lowest, sd_expr size)
{
    sd_ctx *cx = n->cx;
    sd_tensor indices = input(n, index);
    const struct elements *elements = &indices->elements;
    if (!dtype_is_integer(indices->dtype) || !has_rank(indices))
        return;
    if (is_formula(cx, elements->least) && is_formula(cx, elements->most))
        need_index_within(n, sd_product(cx, indices->shape), elements->least, elements->most,
                          lowest, size);
    for (uint32_t i = 0; i < elements->count; i++)
        if (is_formula(cx, elements->values[i]))
            need_index_within(n, ONE, elements->values[i], elements->values[i], lowest, size);
}

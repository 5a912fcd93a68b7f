#include "rule/cases.h"

/* Of comparisons and tests. More would slow every later proof, and tell a reader little. */
enum { MAX_LIFTED_WEIGHT = 48, MAX_ALTERNATIVE_WEIGHT = 16, MAX_TEST_WEIGHT = 96 };

sd_cond case_condition(sd_ctx *cx, sd_expr test, int side)
{
    return test ? sd_compare(cx, test, side ? SD_GE : SD_LE, side ? ONE : ZERO) : &cond_true;
}

/* ---- Descriptions ---- */

static bool tracked_alike(sd_tensor both, sd_tensor yes, sd_tensor no)
{
    return dtype_is_integer(both->dtype) && yes->elements.values && no->elements.values &&
           yes->shape.rank == no->shape.rank &&
           same_words(yes->shape.dims, no->shape.dims, (size_t)yes->shape.rank);
}

sd_tensor tensor_either(sd_ctx *cx, sd_expr test, sd_tensor yes, sd_tensor no)
{
    if (yes == no)
        return yes;
    struct sd_description both = *tensor_join(cx, yes, no);
    struct dims dims = dims_of(both.shape);
    for (int axis = 0; axis < dims.rank; axis++)
        dims.at[axis] = either(cx, test, yes->shape.dims[axis], no->shape.dims[axis]);
    if (has_rank(&both))
        both.shape = shape_of(&dims);
    else if (both.container == SD_TENSOR)
        both.elements.total = either(cx, test, element_count(cx, yes), element_count(cx, no));
    else
        both.length = either(cx, test, yes->length, no->length);
    element values[SD_MAX_VALUES];
    if (tracked_alike(&both, yes, no)) {
        for (uint32_t i = 0; i < yes->elements.count; i++)
            values[i] = either(cx, test, yes->elements.values[i], no->elements.values[i]);
        both.elements.values = values;
        both.elements.count = yes->elements.count;
    }
    return tensor_intern(cx, &both);
}

bool worth_keeping_apart(sd_tensor yes, sd_tensor no)
{
    if (yes == no || yes->container != SD_TENSOR || no->container != SD_TENSOR)
        return false;
    return has_cases(yes) || has_cases(no) || yes->shape.rank != no->shape.rank ||
           (yes->elements.values && no->elements.values &&
            yes->elements.count != no->elements.count);
}

static int case_depth(sd_tensor tensor)
{
    if (!has_cases(tensor))
        return 0;
    int no = case_depth(tensor->cases[0]), yes = case_depth(tensor->cases[1]);
    return 1 + (no > yes ? no : yes);
}

sd_tensor with_cases(sd_ctx *cx, sd_tensor both, sd_expr test, sd_tensor yes, sd_tensor no)
{
    if (expr_is_constant(cx, test) || expr_flags(cx, test) & HAS_PARTIAL ||
        expr_weight(cx, test) > MAX_TEST_WEIGHT)
        return both;
    sd_tensor cases[] = {no, yes};
    for (int side = 0; side < 2; side++)
        if (case_depth(cases[side]) == MAX_CASE_DEPTH)
            cases[side] = without_cases(cx, cases[side]);
    struct sd_description draft = *both;
    draft.test = test;
    draft.cases = cases;
    draft.item_count = 2;
    return tensor_intern(cx, &draft);
}

/* ---- Conditions ---- */

static bool has_newer_unknown(sd_ctx *cx, sd_cond cond, sd_expr newest)
{
    if (!(cond->flags & HAS_HIDDEN))
        return false;
    if (!cond_is_comparison(cond))
        return has_newer_unknown(cx, cond->first, newest) ||
               (cond->second && has_newer_unknown(cx, cond->second, newest));
    return symbol_is_newer(newest_hidden_symbol(cx, cond->left), newest) ||
           symbol_is_newer(newest_hidden_symbol(cx, cond->right), newest);
}

sd_cond needs_since(sd_node *n, size_t first, sd_expr newest)
{
    const struct sd_note_list *needs = &n->notes[SD_REQUIRES];
    sd_cond all = &cond_true;
    for (size_t i = first; all && i < needs->count; i++) {
        sd_cond cond = needs->at[i].cond;
        if (cond && !(cond->flags & HAS_PARTIAL) &&
            all->weight + cond->weight <= MAX_LIFTED_WEIGHT &&
            !has_newer_unknown(n->cx, cond, newest))
            all = sd_and(n->cx, all, cond);
    }
    return all ? all : &cond_true;
}

void need_where(sd_node *n, sd_cond entered, sd_cond needs)
{
    if (failed(n->cx) || needs == &cond_true)
        return;
    if (needs->relation != SD_AND) {
        need_cond(n, sd_or(n->cx, sd_not(n->cx, entered), needs));
        return;
    }
    need_where(n, entered, needs->first);
    need_where(n, entered, needs->second);
}

/* Needs outright the parts of `own` that `other` implies. Returns the rest that hold no unknown. */
static sd_cond need_shared(sd_node *n, sd_cond own, sd_cond other)
{
    sd_ctx *cx = n->cx;
    if (failed(cx) || own == &cond_true)
        return &cond_true;
    if (own->relation == SD_AND) {
        sd_cond first = need_shared(n, own->first, other);
        return sd_and(cx, first, need_shared(n, own->second, other));
    }
    if (!holds(cx, sd_or(cx, sd_not(cx, other), own)))
        return own->flags & HAS_HIDDEN ? &cond_true : own;
    need_cond(n, own);
    return &cond_true;
}

void need_by_cases(sd_node *n, sd_expr test, const sd_cond needs[2])
{
    sd_ctx *cx = n->cx;
    sd_cond no = need_shared(n, needs[0], needs[1]);
    sd_cond one = sd_or(cx, no, need_shared(n, needs[1], needs[0]));
    bool on_data = !test || expr_flags(cx, test) & HAS_HIDDEN;
    if (on_data && one && one->weight <= MAX_ALTERNATIVE_WEIGHT)
        need_cond(n, one);
    for (int side = 0; side < 2 && test && !(expr_flags(cx, test) & HAS_PARTIAL); side++)
        need_where(n, case_condition(cx, test, side), needs[side]);
}

void assume_where(sd_node *n, size_t first, sd_cond entered)
{
    for (size_t i = first; i < n->notes[SD_ASSUMES].count; i++) {
        struct sd_remark *note = &n->notes[SD_ASSUMES].at[i];
        if (!note->cond || failed(n->cx))
            continue;
        if (!(entered->flags & HAS_HIDDEN))
            note->cond = sd_or(n->cx, note->cond, solve(n->cx, sd_not(n->cx, entered)));
        facts_add(n->cx, note->cond); /* so that a later node can contradict it */
        note->basis = premises_add_fact(n->premises, note->cond);
    }
}

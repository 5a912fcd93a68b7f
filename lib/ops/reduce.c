/* Reductions. */
#include "rule/pointwise.h"

/* The axes that onnxruntime reduces if the input is empty: it then overlooks the negative ones,
 * and noop_with_empty_axes. */
static uint64_t reduced_if_empty(const sd_ctx *cx, struct list axes)
{
    uint64_t set = axes.count ? 0 : UINT64_MAX;
    for (int i = 0; i < axes.count && !failed(cx); i++)
        if (expr_constant(cx, axes.at[i]) >= 0)
            set |= (uint64_t)1 << expr_constant(cx, axes.at[i]);
    return set;
}

static bool has_stray_axis(const sd_ctx *cx, struct list axes, int rank)
{
    for (int i = 0; i < axes.count; i++)
        if (expr_is_constant(cx, axes.at[i]) &&
            (expr_constant(cx, axes.at[i]) >= rank || expr_constant(cx, axes.at[i]) < -rank))
            return true;
    return false;
}

/* Returns the axes that are reduced, unless the input is empty. */
static uint64_t reduce_shape(sd_node *n, struct list axes, bool all_if_none)
{
    sd_ctx *cx = n->cx;
    bool keep = attr_int(n, "keepdims", 1);
    if (!keep && !axes.count && all_if_none)
        output_shape(n, 0, SCALAR); /* even if the input's rank is unknown */
    sd_shape x = input_shape(n, 0);
    if (!x.rank && axes.count && !failed(cx)) { /* onnxruntime does not look at them */
        disputed(n, &cond_true);
        output_shape(n, 0, SCALAR);
        return 0;
    }
    for (int i = 0; keep && i < axes.count; i++)
        if (!expr_is_constant(cx, axes.at[i])) {
            n->reason = "no constant is known for an axis";
            output_shape(n, 0, (sd_shape){x.rank, no_dims});
        }
    if (has_stray_axis(cx, axes, x.rank) && has_elements(n, x) != ONE) {
        disputed(n, &cond_true);
        give_up(n, "an axis is out of range, which onnxruntime allows for an empty input");
    }
    uint64_t reduced = !axes.count && all_if_none ? UINT64_MAX : axis_set(n, axes, x.rank);
    uint64_t otherwise = reduced_if_empty(cx, axes);
    sd_expr filled = reduced == otherwise || !x.rank ? ONE : has_elements(n, x);
    if (filled != ONE)
        disputed(n, &cond_true);
    if (!keep && filled != ZERO && filled != ONE && !assume_cond(n, not_empty(cx, x)))
        give_up(n, "its rank depends on whether the input is empty");
    filled = keep || filled == ZERO ? filled : ONE;

    struct dims dims = {0};
    for (int axis = 0; axis < x.rank; axis++) {
        sd_expr usual = reduced >> axis & 1 ? ONE : x.dims[axis];
        if (keep || !((filled == ONE ? reduced : otherwise) >> axis & 1))
            dims_push(n, &dims,
                      choose(cx, filled, usual, otherwise >> axis & 1 ? ONE : x.dims[axis]));
    }
    output_shape(n, 0, shape_of(&dims));
    return reduced;
}

static uint64_t reduce_listed_axes(sd_node *n)
{
    return reduce_shape(n, list_argument(n, "axes", 1), !attr_int(n, "noop_with_empty_axes", 0));
}

static void reduce(sd_node *n)
{
    reduce_listed_axes(n);
}

static element plus(sd_node *n, element x, element y)
{
    return on_reals(n) ? real_add_in_any_order(n->cx, x, y, input_type(n, 0)) : sd_add(n->cx, x, y);
}

static element times(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    if (on_reals(n))
        return real_multiply_in_any_order(cx, x, y, input_type(n, 0));
    return expr_degree(cx, x) + expr_degree(cx, y) > MAX_DEGREE / 4 ? 0 : sd_mul(cx, x, y);
}

static element greatest(sd_node *n, element x, element y)
{
    return (on_reals(n) ? real_max : sd_max)(n->cx, x, y);
}

static element least(sd_node *n, element x, element y)
{
    return (on_reals(n) ? real_min : sd_min)(n->cx, x, y);
}

/* Also folds the tracked elements. */
static void reduce_with(sd_node *n, binary_op *op)
{
    sd_ctx *cx = n->cx;
    uint64_t reduced = reduce_listed_axes(n);
    sd_tensor x = input(n, 0);
    int count = 0;
    element *out = x->elements.values ? output_values(n, 0, &count) : NULL;
    for (int i = 0; out && i < (int)x->elements.count; i++) {
        int place = 0, passed = 0;
        for (int axis = 0; axis < x->shape.rank; axis++) {
            int position = coordinate_of(cx, x->shape, i, axis);
            if (reduced >> axis & 1)
                passed += position;
            else
                place = place * (int)expr_constant(cx, x->shape.dims[axis]) + position;
        }
        element next = x->elements.values[i];
        out[place] = !passed ? next : out[place] && next ? op(n, out[place], next) : 0;
    }
    for (int i = 0; out && i < count && !on_reals(n); i++)
        out[i] = fit(n, out[i]);
}

/* Each element becomes the fold of those up to it along an axis. */
static void accumulate(sd_node *n, binary_op *op, sd_expr nothing)
{
    sd_ctx *cx = n->cx;
    like_input(n);
    sd_tensor x = input(n, 0);
    sd_expr listed = has_input(n, 1) ? sd_tensor_value(cx, n->inputs[1], 0) : SD_POISON;
    bool tracked = x->elements.values && x->shape.rank && expr_is_small_int(listed) && !on_reals(n);
    int axis = tracked ? axis_index(n, expr_constant(cx, listed), x->shape.rank) : 0, count = 0;
    element *out = tracked ? output_values(n, 0, &count) : NULL;
    bool reverse = attr_int(n, "reverse", 0), exclusive = attr_int(n, "exclusive", 0);
    for (int k = 0; k < count; k++) {
        int i = reverse ? count - 1 - k : k, stride = strides_of(cx, x->shape).by_axis[axis];
        int before = reverse ? i + stride : i - stride;
        bool starts = !coordinate_of(cx, x->shape, k, axis);
        element total = starts ? nothing : out[before];
        element next = !exclusive ? x->elements.values[i]
                       : starts   ? nothing
                                  : x->elements.values[before];
        out[i] = total && next ? fit(n, op(n, total, next)) : 0;
    }
}

static void cumulative_sum(sd_node *n)
{
    accumulate(n, plus, ZERO);
}

static void cumulative_product(sd_node *n)
{
    accumulate(n, times, ONE);
}

/* A reduction to one element that is known to be `extreme`, unless the input is empty. */
static void output_extreme(sd_node *n, sd_expr extreme)
{
    int count;
    if (extreme && n->output_count && !failed(n->cx) &&
        trackable_count(n->cx, n->drafts[0].shape) == 1 &&
        has_elements(n, input_shape(n, 0)) == ONE) {
        element *out = output_values(n, 0, &count);
        if (out)
            *out = extreme;
    }
}

static void reduce_sum(sd_node *n)
{
    reduce_with(n, plus);
}

static void reduce_product(sd_node *n)
{
    reduce_with(n, times);
}

static void reduce_max(sd_node *n)
{
    reduce_with(n, greatest);
    output_extreme(n, input(n, 0)->elements.most);
}

static void reduce_min(sd_node *n)
{
    reduce_with(n, least);
    output_extreme(n, input(n, 0)->elements.least);
}

static void arg_reduce(sd_node *n)
{
    reduce_shape(n, (struct list){1, (sd_expr[]){sd_int(n->cx, attr_int(n, "axis", 0))}}, false);
}

static void one_flag(sd_node *n)
{
    output_shape(n, 0, SCALAR);
}

static const struct rule_row rows[] = {
    {"IsAllFinite", MICROSOFT, .infer = one_flag, .types = {SD_BOOL}},
    {"ReduceSum", .infer = reduce_sum, .types = {LIKE(0)}},
    {"ReduceProd", .infer = reduce_product, .types = {LIKE(0)}},
    {"ReduceMax", .infer = reduce_max, .types = {LIKE(0)}},
    {"ReduceMin", .infer = reduce_min, .types = {LIKE(0)}},
    {"ReduceMean", .infer = reduce, .types = {LIKE(0)}},
    {"ReduceL1", .infer = reduce, .types = {LIKE(0)}},
    {"ReduceL2", .infer = reduce, .types = {LIKE(0)}},
    {"ReduceLogSum", .infer = reduce, .types = {LIKE(0)}},
    {"ReduceLogSumExp", .infer = reduce, .types = {LIKE(0)}},
    {"ReduceSumSquare", .infer = reduce, .types = {LIKE(0)}},
    {"CumSum", .infer = cumulative_sum, .types = {LIKE(0)}, .since = 11},
    {"CumProd", .infer = cumulative_product, .types = {LIKE(0)}, .since = 26},
    {"ArgMax", .infer = arg_reduce, .types = {SD_INT64}},
    {"ArgMin", .infer = arg_reduce, .types = {SD_INT64}},
};

const struct family reduce_family = {"Reductions", rows, COUNT_OF(rows)};

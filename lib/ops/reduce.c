/* Reductions. */
#include "ops/operands.h"
#include "ops/real.h"
#include "ops/values.h"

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

static void reduce_shape(sd_node *n, struct list axes, bool all_if_none)
{
    sd_ctx *cx = n->cx;
    bool keep = attr_int(n, "keepdims", 1);
    if (!keep && !axes.count && all_if_none)
        output_shape(n, 0, SCALAR); /* even if the input's rank is unknown */
    sd_shape x = input_shape(n, 0);
    for (int i = 0; keep && i < axes.count; i++)
        if (!expr_is_constant(cx, axes.at[i]))
            output_shape(n, 0, (sd_shape){x.rank, no_dims});
    for (int i = 0; i < axes.count; i++)
        if (expr_constant(cx, axes.at[i]) >= x.rank && has_elements(n, x) == ZERO)
            give_up(n, "an axis is out of range, which onnxruntime allows for an empty input");
    uint64_t reduced = !axes.count && all_if_none ? UINT64_MAX : axis_set(n, axes, x.rank);
    uint64_t otherwise = reduced_if_empty(cx, axes);
    sd_expr filled = reduced == otherwise || !x.rank ? ONE : has_elements(n, x);
    if (!keep && filled != ONE) /* the rank would depend on it */
        filled = assume(n, filled, SD_GE, ONE) ? ONE : ZERO;
    struct dims dims = {0};
    for (int axis = 0; axis < x.rank; axis++) {
        sd_expr usual = reduced >> axis & 1 ? ONE : x.dims[axis];
        if (keep || !((filled == ONE ? reduced : otherwise) >> axis & 1))
            dims_push(n, &dims,
                      choose(cx, filled, usual, otherwise >> axis & 1 ? ONE : x.dims[axis]));
    }
    output_shape(n, 0, shape_of(&dims));
}

static void reduce(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    reduce_shape(n, list_argument(n, "axes", 1), !attr_int(n, "noop_with_empty_axes", 0));
}

typedef element fold_op(sd_ctx *cx, element x, element y);

/* Also folds the tracked elements into one. `on_reals` is NULL where the order of rounding, which
 * is the runtime's, would matter. */
static void reduce_with(sd_node *n, fold_op *on_integers, fold_op *on_reals)
{
    reduce(n->cx, n);
    sd_tensor x = input(n, 0);
    bool integers = dtype_is_integer(x->dtype);
    fold_op *op = integers ? on_integers : on_reals;
    if (failed(n->cx) || !n->output_count || !x->values || !op ||
        trackable_count(n->cx, n->drafts[0].shape) != 1 || x->count > MAX_DEGREE / 4)
        return;
    sd_expr total = x->values[0];
    for (uint32_t i = 1; total && i < x->count; i++)
        total = x->values[i] ? op(n->cx, total, x->values[i]) : SD_POISON;
    int count;
    element *out = output_values(n, 0, &count);
    if (out)
        *out = integers ? fitted(n, total, x->dtype) : total;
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

static void reduce_sum(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    reduce_with(n, sd_add, NULL);
}

static void reduce_product(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    reduce_with(n, sd_mul, NULL);
}

static void reduce_max(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    reduce_with(n, sd_max, real_max);
    output_extreme(n, input(n, 0)->most);
}

static void reduce_min(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    reduce_with(n, sd_min, real_min);
    output_extreme(n, input(n, 0)->least);
}

static void arg_reduce(sd_ctx *cx, sd_node *n)
{
    reduce_shape(n, (struct list){1, (sd_expr[]){sd_int(cx, attr_int(n, "axis", 0))}}, false);
}

static const struct rule_row rows[] = {
    {"ReduceSum", reduce_sum, "0"},
    {"ReduceProd", reduce_product, "0"},
    {"ReduceMax", reduce_max, "0"},
    {"ReduceMin", reduce_min, "0"},
    {"ReduceMean", reduce, "0"},
    {"ReduceL1", reduce, "0"},
    {"ReduceL2", reduce, "0"},
    {"ReduceLogSum", reduce, "0"},
    {"ReduceLogSumExp", reduce, "0"},
    {"ReduceSumSquare", reduce, "0"},
    {"ArgMax", arg_reduce, "l"},
    {"ArgMin", arg_reduce, "l"},
    {NULL},
};

const struct family reduce_family = {"Reductions", "", rows};

/* Reductions. */
#include "rule/operands.h"
#include "rule/real.h"
#include "rule/values.h"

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
    if (!x.rank && axes.count && !failed(cx)) { /* onnxruntime does not look at them */
        disputed(n, &cond_true);
        output_shape(n, 0, SCALAR);
        return;
    }
    for (int i = 0; keep && i < axes.count; i++)
        if (!expr_is_constant(cx, axes.at[i])) {
            n->reason = "no constant is known for an axis";
            output_shape(n, 0, (sd_shape){x.rank, no_dims});
        }
    for (int i = 0; i < axes.count; i++)
        if (expr_constant(cx, axes.at[i]) >= x.rank && has_elements(n, x) == ZERO)
            give_up(n, "an axis is out of range, which onnxruntime allows for an empty input");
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
}

static void reduce(sd_node *n)
{
    reduce_shape(n, list_argument(n, "axes", 1), !attr_int(n, "noop_with_empty_axes", 0));
}

typedef element fold_op(sd_ctx *cx, element x, element y);

/* Also folds the tracked elements into one. `on_reals` is NULL where the order of rounding, which
 * is the runtime's, would matter. */
static void reduce_with(sd_node *n, fold_op *on_integers, fold_op *on_reals)
{
    reduce(n);
    sd_tensor x = input(n, 0);
    bool integers = dtype_is_integer(x->dtype);
    fold_op *op = integers ? on_integers : on_reals;
    if (failed(n->cx) || !n->output_count || !x->elements.values || !op ||
        trackable_count(n->cx, n->drafts[0].shape) != 1 || x->elements.count > MAX_DEGREE / 4)
        return;
    sd_expr total = x->elements.values[0];
    for (uint32_t i = 1; total && i < x->elements.count; i++)
        total = x->elements.values[i] ? op(n->cx, total, x->elements.values[i]) : SD_POISON;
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

static void reduce_sum(sd_node *n)
{
    reduce_with(n, sd_add, NULL);
}

static void reduce_product(sd_node *n)
{
    reduce_with(n, sd_mul, NULL);
}

static void reduce_max(sd_node *n)
{
    reduce_with(n, sd_max, real_max);
    output_extreme(n, input(n, 0)->elements.most);
}

static void reduce_min(sd_node *n)
{
    reduce_with(n, sd_min, real_min);
    output_extreme(n, input(n, 0)->elements.least);
}

static void arg_reduce(sd_node *n)
{
    reduce_shape(n, (struct list){1, (sd_expr[]){sd_int(n->cx, attr_int(n, "axis", 0))}}, false);
}

static const struct rule_row rows[] = {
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
    {"ArgMax", .infer = arg_reduce, .types = {SD_INT64}},
    {"ArgMin", .infer = arg_reduce, .types = {SD_INT64}},
};

const struct family reduce_family = {"Reductions", rows, COUNT_OF(rows)};

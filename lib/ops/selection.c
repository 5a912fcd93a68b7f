/* Operators that select elements by their values, mostly with a size that depends on data. */
#include "rule/operands.h"

/* How many of the first `size` elements are not zero, out of the `total` that the tensor has. */
static sd_expr count_nonzero(sd_node *n, sd_tensor x, sd_expr size, sd_expr total)
{
    sd_ctx *cx = n->cx;
    enum cause cause = cause_of_elements(cx, x);
    if (!dtype_is_integer(x->dtype) || x->container != SD_TENSOR)
        return unknown_up_to(n, size, cause);
    if (x->elements.least && known(n, x->elements.least, SD_GE, ONE))
        return size;
    if (!x->elements.values || size != total)
        return unknown_up_to(n, size, cause);
    sd_expr count = ZERO;
    for (uint32_t i = 0; i < x->elements.count; i++) {
        if (!x->elements.values[i])
            return unknown_up_to(n, size, cause);
        count = sd_add(cx, count, indicator(n, x->elements.values[i], SD_NE, ZERO));
    }
    return count;
}

/* onnxruntime takes a scalar for a vector of one. */
static void non_zero(sd_node *n)
{
    sd_shape x = input_shape(n, 0);
    sd_expr total = sd_product(n->cx, x);
    disputed(n, cond_of(!x.rank));
    output_shape(n, 0,
                 SHAPE(x.rank ? DIM(x.rank) : ONE, count_nonzero(n, input(n, 0), total, total)));
}

/* Input 0 and the axis to select along: with no axis, the input is flattened. */
static sd_shape along_axis(sd_node *n, int *axis)
{
    *axis = 0;
    if (!find_attribute(n, "axis"))
        return joined(n, SCALAR, SHAPE(sd_product(n->cx, input_shape(n, 0))));
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    *axis = attr_axis(n, "axis", 0, x.rank);
    return x;
}

/* The condition and the axis may differ in length; the shorter counts. */
static void compress(sd_node *n)
{
    int axis;
    sd_shape x = along_axis(n, &axis);
    sd_expr flags = sd_product(n->cx, input_shape(n, 1));
    sd_expr size = smaller(n, flags, x.dims[axis]);
    output_shape(n, 0, with_dim(n, x, axis, count_nonzero(n, input(n, 1), size, flags)));
}

/* The distinct slices, where each first occurs, which one each slice is, and their counts. */
static void unique(sd_node *n)
{
    int axis;
    sd_shape x = along_axis(n, &axis);
    sd_expr count = unknown_up_to(n, x.dims[axis], n->cause);
    output_shape(n, 0, with_dim(n, x, axis, count));
    output_shape(n, 1, SHAPE(count));
    output_shape(n, 2, SHAPE(x.dims[axis]));
    output_shape(n, 3, SHAPE(count));
}

static void unique_of_vector(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, 1);
    sd_expr count = unknown_up_to(n, x.dims[0], n->cause);
    output_shape(n, 0, SHAPE(count));
    output_shape(n, 1, x);
    output_shape(n, 2, SHAPE(count));
}

/* The scores are [batch, classes, boxes], and each row of the result indexes one. */
static void non_max_suppression(sd_node *n)
{
    sd_shape scores = input_ranked(n, 1, 3, 3);
    need_shape(n, 0, SHAPE(scores.dims[0], scores.dims[2], DIM(4)));
    sd_expr limit = !has_input(n, 2) ? ZERO : sd_tensor_value(n->cx, n->inputs[2], 0),
            each = scores.dims[2];
    if (limit &&
        num_compare(expr_constant(n->cx, limit), INT32_MAX) < 0) /* more means "no limit" */
        each = smaller(n, each, larger(n, limit, ZERO));
    sd_expr most = sd_product(n->cx, with_dim(n, scores, 2, each));
    output_shape(n, 0, SHAPE(unknown_up_to(n, most, n->cause), DIM(3)));
}

static void top_k(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    int axis = attr_axis(n, "axis", -1, x.rank);
    sd_expr k = n->opset < 10 ? attr_size(n, "k") : input_size(n, 1);
    need(n, k, SD_LE, x.dims[axis]);

    sd_shape y = with_dim(n, x, axis, k);
    output_shape(n, 0, y);
    output_shape(n, 1, y);
}

/* The cells on the cheapest path through a matrix. */
static void dynamic_time_warping(sd_node *n)
{
    output_shape(n, 0, SHAPE(DIM(2), SD_POISON));
}

static const struct rule_row rows[] = {
    {"Compress", .infer = compress, .types = {LIKE(0)}, .since = 9},
    {"NonMaxSuppression", .infer = non_max_suppression, .types = {SD_INT64}, .since = 10},
    {"NonZero", .infer = non_zero, .types = {SD_INT64}, .since = 9},
    {"TopK", .infer = top_k, .types = {LIKE(0), SD_INT64}},
    {"Unique", .infer = unique, .types = {LIKE(0), SD_INT64}, .since = 11},
    {"DynamicTimeWarping", MICROSOFT, .infer = dynamic_time_warping, .types = {SD_INT32}},
    {"Unique", MICROSOFT, .infer = unique_of_vector, .types = {LIKE(0), SD_INT64}},
};

const struct family selection_family = {"Selection by value", rows, COUNT_OF(rows)};

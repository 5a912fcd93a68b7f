/* Operators that rearrange, split or repeat a tensor. */
#include "reshape/reshape.h"
#include "rule/operands.h"
#include "rule/values.h"

static sd_shape list_as_shape(sd_node *n, struct list list)
{
    return joined(n, (sd_shape){list.count, list.at}, SCALAR);
}

/* With no input shape, only the entries that are plain sizes are known. */
static void reshape_unranked(sd_node *n, sd_shape spec, bool allowzero)
{
    struct dims dims = dims_of(spec);
    for (int axis = 0; axis < spec.rank; axis++)
        if (!known(n, spec.dims[axis], SD_GE, allowzero ? ZERO : ONE))
            dims.at[axis] = unknown(n, CAUSE_INPUT_SHAPE);
    output_shape(n, 0, shape_of(&dims));
}

static bool may_copy(sd_node *n, sd_shape spec, bool allowzero)
{
    for (int axis = 0; axis < spec.rank && !allowzero; axis++)
        if (!known(n, spec.dims[axis], SD_NE, ZERO))
            return true;
    return false;
}

/* A dim that an unknown spec gives. It is the spec's doing, whatever the elements depend on. */
static sd_expr unknown_factor(sd_node *n, sd_tensor data)
{
    sd_expr total = element_count(n->cx, data);
    enum cause cause = has_input(n, 1) ? input_cause(n, 1) : CAUSE_NONE;
    sd_expr dim = unknown(n, first_cause(cause, cause_of_dim(n->cx, total)));
    if (total && known(n, total, SD_GE, ONE))
        set_unknown_bound(n->cx, dim, sd_max(n->cx, total, ZERO));
    return dim;
}

static void reshape(sd_node *n)
{
    bool allowzero = attr_int(n, "allowzero", 0);
    sd_shape spec = list_as_shape(n, n->opset < 5 ? attr_list(n, "shape") : input_list(n, 1));
    sd_tensor data = input(n, 0);
    if (!has_rank(data) && (!element_count(n->cx, data) || may_copy(n, spec, allowzero))) {
        reshape_unranked(n, spec, allowzero);
        return;
    }
    sd_expr dims[SD_MAX_RANK];
    cond_list needs = {0};
    bool done = reshape_onnx(n->cx, has_rank(data) ? data->shape : SHAPE(data->elements.total),
                             spec, allowzero, dims, &needs);
    note_conditions(n, SD_REQUIRES, &needs);
    for (int axis = 0; done && axis < spec.rank; axis++)
        dims[axis] = dims[axis] ? dims[axis] : unknown_factor(n, data);
    if (done)
        output_reshaped(n, (sd_shape){spec.rank, dims});
}

static void flatten(sd_node *n)
{
    if (!has_rank(input(n, 0))) {
        output_shape(n, 0, input_ranked(n, 0, 2, 2));
        return;
    }
    sd_shape x = input_shape(n, 0);
    int cut = attr_int(n, "axis", 1) == x.rank ? x.rank : attr_axis(n, "axis", 1, x.rank);
    output_reshaped(n, SHAPE(sd_product(n->cx, axes_between(x, 0, cut)),
                             sd_product(n->cx, axes_between(x, cut, x.rank))));
}

static void output_rank_alone(sd_node *n, int rank)
{
    n->reason = "no constant is known for an axis";
    output_shape(n, 0, (sd_shape){rank, no_dims});
}

static void rank_depends_on(sd_node *n, sd_expr dim)
{
    static const char reason[] = "the rank depends on which dims are 1";
    run_by_cases(n, indicator(n, dim, SD_EQ, ONE), reason);
    give_up(n, reason);
}

static void squeeze(sd_node *n)
{
    /* Even if the rank stays unknown, the number of elements does not. */
    output_tensor(n, 0,
                  &(struct sd_description){.dtype = input_type(n, 0),
                                           .shape = unknown_tensor.shape,
                                           .elements.total = element_count(n->cx, input(n, 0)),
                                           .elements.cause = n->cause});
    sd_shape x = input_shape(n, 0);
    struct list axes = list_argument(n, "axes", 1);
    if (!all_constant(n->cx, axes) && axes.count == 1 && x.rank) { /* more may repeat */
        output_rank_alone(n, x.rank - 1);
        return;
    }
    uint64_t dropped = axis_set(n, axes, x.rank);
    struct dims dims = {0};
    for (int axis = 0; axis < x.rank; axis++) {
        if (dropped >> axis & 1)
            need(n, x.dims[axis], SD_EQ, ONE);
        else if (axes.count || known(n, x.dims[axis], SD_NE, ONE))
            dims_push(n, &dims, x.dims[axis]);
        else if (!known(n, x.dims[axis], SD_EQ, ONE))
            rank_depends_on(n, x.dims[axis]);
    }
    output_reshaped(n, shape_of(&dims));
}

static void unsqueeze(sd_node *n)
{
    sd_shape x = input_shape(n, 0);
    struct list axes = list_argument(n, "axes", 1);
    int rank = x.rank + axes.count;
    if (!all_constant(n->cx, axes) && rank <= SD_MAX_RANK) {
        output_rank_alone(n, rank);
        return;
    }
    uint64_t added = axis_set(n, axes, rank);
    if (__builtin_popcountll(added) != axes.count)
        reject(n, "an axis is listed twice");
    sd_expr dims[SD_MAX_RANK];
    if (failed(n->cx))
        return;
    for (int axis = 0, next = 0; axis < rank; axis++)
        dims[axis] = added >> axis & 1 ? ONE : x.dims[next++];
    output_reshaped(n, (sd_shape){rank, dims});
}

static void transpose(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_tensor data = input(n, 0);
    struct list perm = attr_list(n, "perm");
    sd_shape x = perm.count ? input_ranked(n, 0, perm.count, perm.count) : input_shape(n, 0);
    if (__builtin_popcountll(axis_set(n, perm, x.rank)) != perm.count)
        reject(n, "perm lists an axis twice");
    if (failed(cx))
        return;
    sd_expr dims[SD_MAX_RANK];
    struct strides from = strides_of(cx, data->elements.values ? x : SCALAR), to = from;
    for (int axis = 0; axis < x.rank; axis++) {
        int source = perm.count ? axis_index(n, expr_constant(cx, perm.at[axis]), x.rank)
                                : x.rank - 1 - axis;
        dims[axis] = x.dims[source];
        to.by_axis[axis] = data->elements.values ? from.by_axis[source] : 0;
    }
    output_shape(n, 0, (sd_shape){x.rank, dims});
    output_strided(n, 0, data, &to);
    output_same_extremes(n, data);
}

/* The size of part `index` of `dim`. Since opset 18 the last may be smaller. */
static sd_expr even_part(sd_node *n, sd_expr dim, int index)
{
    sd_ctx *cx = n->cx;
    sd_expr parts = expr_num(cx, n->output_count);
    if (!find_attribute(n, "num_outputs"))
        return divide_evenly(n, dim, parts);
    sd_expr size = sd_ceildiv(cx, dim, parts);
    sd_expr last = expr_combine(cx, 1, dim, 1 - n->output_count, size);
    return index + 1 < n->output_count ? size : last;
}

static void split(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_tensor data = input(n, 0);
    sd_shape x = input_shape(n, 0);
    int axis = attr_axis(n, "axis", 0, x.rank);
    struct list sizes = list_argument(n, "split", 1);
    if (sizes.count && sizes.count != n->output_count)
        reject(n, "%d sizes are given for %d outputs", sizes.count, n->output_count);
    sd_expr start = ZERO;
    for (int i = 0; i < sizes.count; i++) {
        need(n, sizes.at[i], SD_GE, ZERO);
        start = sd_add(cx, start, sizes.at[i]);
    }
    if (sizes.count && !failed(cx))
        need(n, start, SD_EQ, x.dims[axis]);
    start = ZERO;
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        sd_expr size = sizes.count ? sizes.at[i] : even_part(n, x.dims[axis], i);
        output_shape(n, i, with_dim(n, x, axis, size));
        sd_expr end = sd_add(cx, start, size);
        if (data->elements.values && all_small_ints(SHAPE(start, end)) &&
            known(n, end, SD_LE, x.dims[axis])) {
            struct strides view = strides_of(cx, x);
            view.offset = (int)expr_constant(cx, start) * view.by_axis[axis];
            output_strided(n, i, data, &view);
        }
        start = end;
    }
}

static void expand(sd_node *n)
{
    sd_shape target = list_as_shape(n, input_list(n, 1));
    for (int axis = 0; axis < target.rank; axis++)
        need(n, target.dims[axis], SD_GE, ZERO);
    output_shape(n, 0, broadcast(n, input_shape(n, 0), target));
    const element *values = broadcast_values(n, input(n, 0));
    int count;
    element *out = values ? output_values(n, 0, &count) : NULL;
    if (out)
        memcpy(out, values, (size_t)count * sizeof *out);
    output_same_extremes(n, input(n, 0));
}

static void tile(sd_node *n)
{
    if (n->opset < 6) { /* the inputs are then a count and an axis */
        sd_shape x = input_shape(n, 0);
        int axis = axis_index(n, constant_of(n, input_scalar(n, 2), "the axis"), x.rank);
        output_shape(n, 0, with_dim(n, x, axis, sd_mul(n->cx, x.dims[axis], input_scalar(n, 1))));
        return;
    }
    sd_shape repeats = list_as_shape(n, input_list(n, 1));
    struct dims dims = dims_of(input_ranked(n, 0, repeats.rank, repeats.rank));
    for (int axis = 0; axis < dims.rank; axis++)
        dims.at[axis] = sd_mul(n->cx, dims.at[axis], repeats.dims[axis]);
    output_shape(n, 0, shape_of(&dims));
    sd_tensor data = input(n, 0);
    int count = 0;
    element *out = data->elements.values ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++) {
        num from = 0;
        for (int axis = 0; axis < dims.rank; axis++) {
            num size = expr_constant(n->cx, data->shape.dims[axis]);
            from = from * size + coordinate_of(n->cx, shape_of(&dims), i, axis) % num_max(size, 1);
        }
        out[i] = data->elements.values[from];
    }
    output_same_extremes(n, data);
}

/* A lone element has no mirror image. An empty output needs none. */
static void need_mirror(sd_node *n, sd_shape x, sd_shape padded)
{
    sd_ctx *cx = n->cx;
    sd_cond empty = sd_compare(cx, has_elements(n, padded), SD_EQ, ZERO);
    bool merged = true; /* onnxruntime merges the last padded axis with those after it */
    for (int axis = x.rank - 1; axis >= 0; axis--) {
        sd_expr size = merged ? sd_product(cx, axes_between(x, axis, x.rank)) : x.dims[axis];
        need_cond(n, sd_or(cx, sd_or(cx, sd_compare(cx, size, SD_GT, ONE), empty),
                           sd_compare(cx, padded.dims[axis], SD_LE, x.dims[axis])));
        merged = merged && !known(n, padded.dims[axis], SD_NE, x.dims[axis]);
    }
}

/* Exporters lengthen a list of sizes this way. */
static void pad_vector(sd_node *n, sd_expr head)
{
    sd_tensor x = input(n, 0);
    if (!x->elements.values || !dtype_is_integer(x->dtype) || !expr_is_small_int(head) ||
        n->opset < 11)
        return;
    element filler = has_input(n, 2) ? sd_tensor_value(n->cx, n->inputs[2], 0) : ZERO;
    int count;
    element *out = output_values(n, 0, &count);
    for (int i = 0; i < count; i++) {
        num from = i - expr_constant(n->cx, head);
        out[i] = from >= 0 && from < x->elements.count ? x->elements.values[from] : filler;
    }
}

/* These modes repeat elements, so some must be left after cropping. An empty output needs none. */
static void need_something_left(sd_node *n, sd_expr dim, sd_expr head, sd_expr tail,
                                sd_shape padded)
{
    sd_expr cropped = sd_add(n->cx, smaller(n, head, ZERO), smaller(n, tail, ZERO));
    if (cropped != ZERO)
        need_unless_empty(n, has_elements(n, padded), sd_add(n->cx, dim, cropped), SD_GE, ONE);
}

static void pad(sd_node *n)
{
    sd_ctx *cx = n->cx;
    struct dims dims = dims_of(input_shape(n, 0));
    struct list pads = list_argument(n, n->opset < 2 ? "paddings" : "pads", 1);
    struct list axes = list_argument(n, "axes", 3);
    int count = has_input(n, 3) ? axes.count : dims.rank;
    if (pads.count != 2 * count)
        reject(n, "pads has %d entries, and needs %d", pads.count, 2 * count);
    if (__builtin_popcountll(axis_set(n, axes, dims.rank)) != axes.count)
        give_up(n, "an axis is padded twice");
    for (int i = 0; i < count && !failed(cx); i++) {
        int axis = axes.count ? axis_index(n, expr_constant(cx, axes.at[i]), dims.rank) : i;
        dims.at[axis] = sd_add(cx, dims.at[axis], sd_add(cx, pads.at[i], pads.at[count + i]));
    }
    if (attr_is(n, "mode", "constant", "reflect"))
        need_mirror(n, input_shape(n, 0), shape_of(&dims));
    bool constant = attr_is(n, "mode", "constant", "constant");
    for (int i = 0; i < count && !constant && !has_input(n, 3) && !failed(cx); i++)
        need_something_left(n, input_shape(n, 0).dims[i], pads.at[i], pads.at[count + i],
                            shape_of(&dims));
    output_shape(n, 0, shape_of(&dims));
    if (constant && dims.rank == 1 && count == 1 && !failed(cx))
        pad_vector(n, pads.at[0]);
}

static const struct rule_row rows[] = {
    {"Reshape", .infer = reshape, .types = {LIKE(0)}},
    {"Flatten", .infer = flatten, .types = {LIKE(0)}},
    {"Squeeze", .infer = squeeze, .types = {LIKE(0)}},
    {"Unsqueeze", .infer = unsqueeze, .types = {LIKE(0)}},
    {"Transpose", .infer = transpose, .types = {LIKE(0)}},
    {"Split", .infer = split, .types = {LIKE(0)}},
    {"Expand", .infer = expand, .types = {LIKE(0)}, .since = 8},
    {"Tile", .infer = tile, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2)},
    {"Pad", .infer = pad, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2)},
    {"ExpandDims", MICROSOFT, .infer = unsqueeze, .types = {LIKE(0)}},
    {"Pad", MICROSOFT, .infer = pad, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2)},
};

const struct family layout_family = {"Layout", rows, COUNT_OF(rows)};

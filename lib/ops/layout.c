/* Operators that rearrange, join, split or repeat a tensor. */
#include "ops/operands.h"
#include "ops/values.h"
#include "shape/reshape.h"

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
            dims.at[axis] = unknown(n, unknown_input);
    output_shape(n, 0, shape_of(&dims));
}

static bool may_copy(sd_node *n, sd_shape spec, bool allowzero)
{
    for (int axis = 0; axis < spec.rank && !allowzero; axis++)
        if (!known(n, spec.dims[axis], SD_NE, ZERO))
            return true;
    return false;
}

static void reshape(sd_ctx *cx, sd_node *n)
{
    bool allowzero = attr_int(n, "allowzero", 0);
    sd_shape spec = list_as_shape(n, n->opset < 5 ? attr_list(n, "shape") : input_list(n, 1));
    sd_tensor data = input(n, 0);
    if (!has_rank(data) && (!element_count(cx, data) || may_copy(n, spec, allowzero))) {
        reshape_unranked(n, spec, allowzero);
        return;
    }
    sd_expr dims[SD_MAX_RANK];
    cond_list needs = {0};
    bool done = reshape_onnx(cx, has_rank(data) ? data->shape : SHAPE(data->length), spec,
                             allowzero, dims, &needs);
    note_conditions(n, SD_REQUIRES, &needs);
    if (done)
        output_reshaped(n, (sd_shape){spec.rank, dims});
}

static void flatten(sd_ctx *cx, sd_node *n)
{
    if (!has_rank(input(n, 0))) {
        output_shape(n, 0, input_ranked(n, 0, 2, 2));
        return;
    }
    sd_shape x = input_shape(n, 0);
    int cut = attr_int(n, "axis", 1) == x.rank ? x.rank : attr_axis(n, "axis", 1, x.rank);
    output_reshaped(n, SHAPE(sd_product(cx, axes_between(x, 0, cut)),
                             sd_product(cx, axes_between(x, cut, x.rank))));
}

static void squeeze(sd_ctx *cx, sd_node *n)
{
    /* Even if the rank stays unknown, the number of elements does not. */
    output_tensor(n, 0,
                  &(struct sd_description){.dtype = input_type(n, 0),
                                           .shape = unknown_tensor.shape,
                                           .length = element_count(cx, input(n, 0))});
    sd_shape x = input_shape(n, 0);
    struct list axes = list_argument(n, "axes", 1);
    uint64_t dropped = axis_set(n, axes, x.rank);
    struct dims dims = {0};
    for (int axis = 0; axis < x.rank; axis++) {
        if (dropped >> axis & 1)
            need(n, x.dims[axis], SD_EQ, ONE);
        else if (axes.count || known(n, x.dims[axis], SD_NE, ONE))
            dims_push(n, &dims, x.dims[axis]);
        else if (!known(n, x.dims[axis], SD_EQ, ONE))
            give_up(n, "the rank depends on which dims are 1");
    }
    output_reshaped(n, shape_of(&dims));
}

static void unsqueeze(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_shape(n, 0);
    struct list axes = list_argument(n, "axes", 1);
    int rank = x.rank + axes.count;
    uint64_t added = axis_set(n, axes, rank);
    if (__builtin_popcountll(added) != axes.count)
        reject(n, "an axis is listed twice");
    sd_expr dims[SD_MAX_RANK];
    if (failed(cx))
        return;
    for (int axis = 0, next = 0; axis < rank; axis++)
        dims[axis] = added >> axis & 1 ? ONE : x.dims[next++];
    output_reshaped(n, (sd_shape){rank, dims});
}

static void transpose(sd_ctx *cx, sd_node *n)
{
    sd_tensor data = input(n, 0);
    struct list perm = attr_list(n, "perm");
    sd_shape x = perm.count ? input_ranked(n, 0, perm.count, perm.count) : input_shape(n, 0);
    if (__builtin_popcountll(axis_set(n, perm, x.rank)) != perm.count)
        reject(n, "perm lists an axis twice");
    if (failed(cx))
        return;
    sd_expr dims[SD_MAX_RANK];
    struct view from = view_of(cx, data->values ? x : SCALAR), to = from;
    for (int axis = 0; axis < x.rank; axis++) {
        int source = perm.count ? axis_index(n, expr_constant(cx, perm.at[axis]), x.rank)
                                : x.rank - 1 - axis;
        dims[axis] = x.dims[source];
        to.strides[axis] = data->values ? from.strides[source] : 0;
    }
    output_shape(n, 0, (sd_shape){x.rank, dims});
    output_view(n, 0, data, &to);
    output_same_extremes(n, data);
}

static void concatenate_values(sd_node *n, const sd_tensor *parts, int part_count, int axis)
{
    sd_ctx *cx = n->cx;
    int count;
    element *out = output_values(n, 0, &count);
    int rows = out ? trackable_count(cx, axes_between(n->drafts[0].shape, 0, axis)) : 0;
    for (int k = 0, column = 0; rows && k < part_count; k++) {
        int size = trackable_count(cx, parts[k]->shape), width = size / rows;
        bool hollow = !size && parts[k]->shape.dims[axis] != ZERO; /* takes room, fills none */
        if (size < 0 || hollow || parts[k]->dtype != n->drafts[0].dtype ||
            column + width > count / rows)
            return;
        for (int i = 0; parts[k]->values && width && i < width * rows; i++)
            out[i / width * (count / rows) + column + i % width] = parts[k]->values[i];
        column += width;
    }
}

/* Index tuples for GatherND are built by joining one column for each axis. */
static void concatenate_columns(sd_node *n, const sd_tensor *parts, int count)
{
    if (count > SD_MAX_VALUES / 2 || !n->output_count || n->drafts[0].values || failed(n->cx))
        return;
    struct sd_description *draft = &n->drafts[0];
    sd_expr extremes[SD_MAX_VALUES];
    for (int k = 0; k < count; k++)
        if (!has_rank(parts[k]) || from_end(parts[k]->shape, 1) != ONE ||
            !extremes_of(n, parts[k], &extremes[k], &extremes[count + k]) ||
            has_elements(n, parts[k]->shape) != ONE)
            return;
    draft->columns = tensor_intern(
        n->cx, &(struct sd_description){SD_TENSOR, SD_INT64,
                                        SHAPE(expr_num(n->cx, 2), expr_num(n->cx, count)),
                                        2 * (uint32_t)count, extremes});
}

/* The part that gives the result its other dims, or NULL. onnxruntime takes one that is not empty,
 * or else the first. */
static sd_tensor leading_part(sd_node *n, const sd_tensor *parts, int count)
{
    bool all_ranked = true;
    for (int k = 0; k < count; k++) {
        if (has_rank(parts[k]) && has_elements(n, parts[k]->shape) == ONE)
            return parts[k];
        all_ranked &= has_rank(parts[k]);
    }
    return count && all_ranked ? parts[0] : NULL;
}

/* Makes `dims` agree with a part on all axes but `joint`. onnxruntime does not look at an empty
 * part, so where one may be empty, that is only an assumption. A dim that depends on which part is
 * empty becomes poison. */
static void agree(sd_node *n, struct dims *dims, sd_shape lead, sd_shape part, int joint)
{
    sd_ctx *cx = n->cx;
    sd_cond equal = NULL;
    for (int axis = 0; axis < part.rank; axis++) {
        if (axis == joint || !dims->at[axis] || dims->at[axis] == part.dims[axis])
            continue;
        sd_cond next = sd_compare(cx, dims->at[axis], SD_EQ, part.dims[axis]);
        equal = equal ? sd_and(cx, equal, next) : next;
    }
    sd_expr filled = equal ? has_elements(n, part) : ZERO;
    if (filled == ZERO)
        return;
    sd_expr lead_filled = has_elements(n, lead), both = smaller(n, lead_filled, filled);
    bool agreed = both == ONE || (both != ZERO && assume_cond(n, equal));
    if (!agreed)
        need(n, both, SD_EQ, ZERO);
    for (int axis = 0; axis < part.rank; axis++) {
        sd_expr *dim = &dims->at[axis];
        if (axis != joint && *dim && *dim != part.dims[axis] && (agreed || lead_filled != ONE))
            *dim = agreed ? same_dim(n, *dim, part.dims[axis]) : SD_POISON;
    }
}

static void refuse_ranks(sd_node *n, sd_shape a, sd_shape b)
{
    if (has_elements(n, a) != ONE || has_elements(n, b) != ONE)
        give_up(n, "its inputs differ in rank, so some must be empty");
    reject(n, "ranks %d and %d should be equal", a.rank, b.rank);
}

void concatenate(sd_node *n, const sd_tensor *parts, int count, int64_t on_axis)
{
    sd_ctx *cx = n->cx;
    sd_tensor lead = leading_part(n, parts, count);
    if (!lead) {
        give_up(n, unknown_input);
        return;
    }
    struct dims dims = dims_of(lead->shape);
    int joint = axis_index(n, on_axis, dims.rank);
    dims.at[joint] = ZERO;
    for (int k = 0; k < count && !failed(cx); k++) {
        sd_shape part = parts[k]->shape;
        if (part.rank != SD_NO_RANK && part.rank != dims.rank) {
            refuse_ranks(n, lead->shape, part);
            return;
        }
        agree(n, &dims, lead->shape, part, joint);
        sd_expr more = part.rank > 0 ? part.dims[joint] : unknown(n, unknown_input);
        dims.at[joint] = sd_add(cx, dims.at[joint], more);
        if (expr_poly(cx, dims.at[joint]).count > MAX_EXPANSION) /* each partial sum is kept */
            dims.at[joint] = unknown(n, "its formula is too large");
    }
    output_shape(n, 0, shape_of(&dims));
    concatenate_values(n, parts, count, joint);
    if (joint == dims.rank - 1)
        concatenate_columns(n, parts, count);
}

static void concat(sd_ctx *cx, sd_node *n)
{
    for (int i = 0; i < n->input_count; i++)
        if (input(n, i)->dtype)
            output_type(n, 0, input_type(n, i));
    if (!failed(cx))
        concatenate(n, n->inputs, n->input_count, attr_int(n, "axis", 1));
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

static void split(sd_ctx *cx, sd_node *n)
{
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
        if (data->values && start & end & 1 && known(n, end, SD_LE, x.dims[axis])) {
            struct view view = view_of(cx, x);
            view.offset = (int)expr_constant(cx, start) * view.strides[axis];
            output_view(n, i, data, &view);
        }
        start = end;
    }
}

static void expand(sd_ctx *cx, sd_node *n)
{
    (void)cx;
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

static void tile(sd_ctx *cx, sd_node *n)
{
    if (n->opset < 6) { /* the inputs are then a count and an axis */
        sd_shape x = input_shape(n, 0);
        int axis = axis_index(n, constant_of(n, input_scalar(n, 2), "the axis"), x.rank);
        output_shape(n, 0, with_dim(n, x, axis, sd_mul(cx, x.dims[axis], input_scalar(n, 1))));
        return;
    }
    sd_shape repeats = list_as_shape(n, input_list(n, 1));
    struct dims dims = dims_of(input_ranked(n, 0, repeats.rank, repeats.rank));
    for (int axis = 0; axis < dims.rank; axis++)
        dims.at[axis] = sd_mul(cx, dims.at[axis], repeats.dims[axis]);
    output_shape(n, 0, shape_of(&dims));
    sd_tensor data = input(n, 0);
    int count = 0;
    element *out = data->values && dims.rank == 1 ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++)
        out[i] = data->values[(uint32_t)i % data->count];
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

static void pad(sd_ctx *cx, sd_node *n)
{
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
    output_shape(n, 0, shape_of(&dims));
}

static const struct rule_row rows[] = {
    {"Reshape", reshape, "0"},
    {"Flatten", flatten, "0"},
    {"Squeeze", squeeze, "0"},
    {"Unsqueeze", unsqueeze, "0"},
    {"Transpose", transpose, "0"},
    {"Concat", concat, "0"},
    {"Split", split, "0"},
    {"Expand", expand, "0"},
    {"Tile", tile, "0"},
    {"Pad", pad, "0"},
    {NULL},
};

static const struct rule_row microsoft_rows[] = {
    {"ExpandDims", unsqueeze, "0"},
    {"Pad", pad, "0"},
    {NULL},
};

const struct family layout_family = {"Layout", "", rows};
const struct family microsoft_layout_family = {"Layout", "com.microsoft", microsoft_rows};

/* Joining tensors along an axis. */
#include "rule/operands.h"
#include "rule/values.h"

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
        for (int i = 0; parts[k]->elements.values && width && i < width * rows; i++)
            out[i / width * (count / rows) + column + i % width] = parts[k]->elements.values[i];
        column += width;
    }
}

/* Index tuples for GatherND are built by joining one column for each axis. */
static void concatenate_columns(sd_node *n, const sd_tensor *parts, int count)
{
    if (count > SD_MAX_VALUES / 2 || !n->output_count || n->drafts[0].elements.values ||
        failed(n->cx))
        return;
    struct sd_description *draft = &n->drafts[0];
    sd_expr extremes[SD_MAX_VALUES];
    for (int k = 0; k < count; k++)
        if (!has_rank(parts[k]) || from_end(parts[k]->shape, 1) != ONE ||
            !extremes_of(n, parts[k], &extremes[k], &extremes[count + k]) ||
            has_elements(n, parts[k]->shape) != ONE)
            return;
    draft->elements.columns = tensor_intern(
        n->cx, &(struct sd_description){SD_TENSOR,
                                        SD_INT64,
                                        SHAPE(expr_num(n->cx, 2), expr_num(n->cx, count)),
                                        {2 * (uint32_t)count, extremes}});
}

static bool agree_but_for(const sd_tensor *parts, int count, int64_t joint)
{
    sd_shape first = count ? parts[0]->shape : unknown_tensor.shape;
    for (int k = 1; k < count; k++) {
        if (parts[k]->shape.rank != first.rank)
            return false;
        for (int axis = 0; axis < first.rank; axis++)
            if (axis != joint && axis - first.rank != joint &&
                parts[k]->shape.dims[axis] != first.dims[axis])
                return false;
    }
    return first.rank != SD_NO_RANK;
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
 * part, and a dim that depends on which part is empty becomes poison. */
static void agree(sd_node *n, struct dims *dims, sd_shape lead, sd_shape part, int joint)
{
    sd_ctx *cx = n->cx;
    sd_cond equal = NULL;
    bool has_constant = false;
    for (int axis = 0; axis < part.rank; axis++) {
        if (axis == joint || !dims->at[axis] || dims->at[axis] == part.dims[axis])
            continue;
        sd_cond next = sd_compare(cx, dims->at[axis], SD_EQ, part.dims[axis]);
        has_constant |=
            expr_is_constant(cx, dims->at[axis]) || expr_is_constant(cx, part.dims[axis]);
        equal = equal ? sd_and(cx, equal, next) : next;
    }
    if (!equal)
        return;
    bool skipped = has_elements(n, part) == ZERO;
    bool lead_filled = has_elements(n, lead) == ONE;
    bool agreed = !skipped && holds_even_if_empty(
                                  n, equal, sd_and(cx, not_empty(cx, lead), not_empty(cx, part)));

    if (!agreed) /* onnxruntime infers that a constant in one is in both */
        disputed(n, has_constant ? &cond_true : sd_not(cx, equal));
    for (int axis = 0; !skipped && axis < part.rank; axis++) {
        sd_expr *dim = &dims->at[axis];
        if (axis != joint && *dim && *dim != part.dims[axis] && (agreed || !lead_filled))
            *dim = agreed ? same_dim(n, *dim, part.dims[axis]) : SD_POISON;
    }
}

static void refuse_ranks(sd_node *n, sd_shape a, sd_shape b)
{
    disputed(n, &cond_true);
    if (has_elements(n, a) != ONE || has_elements(n, b) != ONE)
        give_up(n, "its inputs differ in rank, so some must be empty");
    reject(n, "ranks %d and %d should be equal", a.rank, b.rank);
}

void concatenate(sd_node *n, const sd_tensor *parts, int count, int64_t on_axis)
{
    sd_ctx *cx = n->cx;
    sd_tensor lead =
        agree_but_for(parts, count, on_axis) ? parts[0] : leading_part(n, parts, count);
    if (!lead) {
        give_up_for(n, CAUSE_INPUT_SHAPE);
        return;
    }
    n->reason = "it depends on which inputs are empty";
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
        sd_expr more = part.rank > 0 ? part.dims[joint] : unknown(n, CAUSE_INPUT_SHAPE);
        dims.at[joint] = sd_add(cx, dims.at[joint], more);
        if (expr_poly(cx, dims.at[joint]).count > MAX_EXPANSION) /* each partial sum is kept */
            dims.at[joint] = unknown(n, CAUSE_TOO_LARGE);
    }
    output_shape(n, 0, shape_of(&dims));
    concatenate_values(n, parts, count, joint);
    if (joint == dims.rank - 1)
        concatenate_columns(n, parts, count);
}

/* Resize and Upsample. Sizes from scales are computed in float32, as onnxruntime does. */
#include "rule/real.h"

#include <math.h>

static sd_expr scaled(sd_node *n, sd_expr dim, element scale, enum cause cause)
{
    sd_ctx *cx = n->cx;
    double factor;
    if (real_is_constant(cx, scale, &factor) && factor == 1)
        return dim;
    element size = real_multiply(cx, real_from_dim(cx, dim, SD_FLOAT32), scale, SD_FLOAT32);
    sd_expr whole = real_to_dim(n, size, TOWARD_ZERO);
    return whole ? whole : unknown(n, first_cause(cause, cause_of_dim(cx, dim)));
}

static bool is_given(sd_node *n, int index)
{
    return has_input(n, index) && trackable_count(n->cx, n->inputs[index]->shape) != 0;
}

/* Stores the axes that the scales or sizes are for, and returns how many there are. */
static int resized_axes(sd_node *n, int rank, int *axes)
{
    struct list listed = attr_list(n, "axes");
    if (__builtin_popcountll(axis_set(n, listed, rank)) != listed.count)
        reject(n, "an axis is listed twice");
    int count = failed(n->cx) ? 0 : listed.count ? listed.count : rank;
    for (int i = 0; i < count; i++)
        axes[i] = listed.count ? axis_index(n, expr_constant(n->cx, listed.at[i]), rank) : i;
    return count;
}

static void resize_by_scales(sd_node *n, sd_tensor scales)
{
    struct dims dims = dims_of(input_shape(n, 0));
    int axes[SD_MAX_RANK], count = resized_axes(n, dims.rank, axes);
    enum cause cause = first_cause(cause_of_elements(n->cx, scales), CAUSE_FLOATS);
    bool tracked = dtype_is_real(scales->dtype) && (int)scales->elements.count == count;
    for (int i = 0; i < count; i++)
        dims.at[axes[i]] =
            scaled(n, dims.at[axes[i]], tracked ? scales->elements.values[i] : 0, cause);
    output_shape(n, 0, shape_of(&dims));
}

/* One scale, the smallest or largest of size/dim, serves all the axes. How float32 rounds near a
 * tie has no formula, so only constants are worked out. */
static void keep_aspect_ratio(sd_node *n, struct dims *dims, const int *axes, struct list sizes)
{
    sd_ctx *cx = n->cx;
    bool not_larger = attr_is(n, "keep_aspect_ratio_policy", "", "not_larger"), constant = true;
    float scale = not_larger ? INFINITY : 0;
    for (int i = 0; i < sizes.count; i++) {
        constant &=
            all_small_ints(SHAPE(sizes.at[i], dims->at[axes[i]])) && dims->at[axes[i]] != ZERO;
        if (constant)
            scale = (not_larger ? fminf : fmaxf)(scale,
                                                 (float)expr_constant(cx, sizes.at[i]) /
                                                     (float)expr_constant(cx, dims->at[axes[i]]));
    }
    for (int i = 0; i < sizes.count; i++) {
        sd_expr *dim = &dims->at[axes[i]];
        *dim = constant ? sd_int(cx, llroundf(scale * (float)expr_constant(cx, *dim)))
                        : unknown(n, CAUSE_FLOATS);
        if (!constant && not_larger && known(n, sizes.at[i], SD_LE, DIM(1 << 20)))
            set_unknown_bound(cx, *dim, sd_max(cx, sizes.at[i], ZERO));
    }
}

static void resize_to_sizes(sd_node *n, struct list sizes)
{
    struct dims dims =
        dims_of(find_attribute(n, "axes") ? input_shape(n, 0)
                                          : input_ranked(n, 0, sizes.count, sizes.count));
    int axes[SD_MAX_RANK], count = resized_axes(n, dims.rank, axes);
    if (count != sizes.count) {
        reject(n, "%d sizes are given for %d axes", sizes.count, count);
        return;
    }
    if (!attr_is(n, "keep_aspect_ratio_policy", "stretch", "stretch")) {
        keep_aspect_ratio(n, &dims, axes, sizes);
        output_shape(n, 0, shape_of(&dims));
        return;
    }
    for (int i = 0; i < count; i++) {
        /* The scale size/dim must be positive; only an empty axis may stay empty. */
        if (known(n, dims.at[axes[i]], SD_GE, ONE))
            need(n, sizes.at[i], SD_GE, ONE);
        dims.at[axes[i]] = sizes.at[i];
    }
    output_shape(n, 0, shape_of(&dims));
}

static void resize(sd_node *n)
{
    if (n->opset >= 11 && is_given(n, 3))
        resize_to_sizes(n, input_list(n, 3));
    else
        resize_by_scales(n, input(n, n->opset >= 11 ? 2 : 1));
}

static void upsample(sd_node *n)
{
    if (n->opset >= 9) {
        resize_by_scales(n, input(n, 1));
        return;
    }
    double scales[SD_MAX_RANK] = {1, 1, attr_float(n, "height_scale", 1),
                                  attr_float(n, "width_scale", 1)};
    const struct attribute *listed = attribute_of_kind(n, "scales", ATTRIBUTE_FLOATS);
    size_t count = listed && listed->count <= SD_MAX_RANK ? listed->count : 4;
    for (size_t i = 0; listed && i < count; i++)
        scales[i] = listed->floats[i];
    sd_tensor tensor =
        sd_tensor_of_floats(n->cx, SD_FLOAT32, SHAPE(sd_int(n->cx, (int64_t)count)), count, scales);
    if (tensor)
        resize_by_scales(n, tensor);
}

static const struct rule_row rows[] = {
    {"Resize", .infer = resize, .types = {LIKE(0)}, .since = 10},
    {"Upsample", .infer = upsample, .types = {LIKE(0)}},
};

const struct family resize_family = {"Resizing", rows, COUNT_OF(rows)};

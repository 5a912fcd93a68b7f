/* Operators that put elements in place. Exporters assign to an entry of a shape this way. */
#include "rule/values.h"

/* Output 0 while updates are made to it. */
struct target {
    element *values;
    bool taken[SD_MAX_VALUES];
};

/* Starts from the data, if the updates replace its elements and their places are tracked. */
static bool start_scatter(sd_node *n, struct target *target)
{
    like_input(n);
    sd_tensor data = input(n, 0), updates = input(n, 2);
    int count;
    if (!input(n, 1)->elements.values || updates->dtype != data->dtype ||
        !(data->elements.values || updates->elements.values) ||
        !attr_is(n, "reduction", "none", "none"))
        return false;
    target->values = output_values(n, 0, &count);
    for (int i = 0; data->elements.values && i < count; i++)
        target->values[i] = data->elements.values[i];
    return target->values;
}

/* An update at an unknown place spoils all the elements, and two at one place spoil that one. */
static bool put_update(sd_node *n, struct target *target, int offset, int which)
{
    const element *updates = input(n, 2)->elements.values;
    if (offset < 0) {
        like_input(n);
        return false;
    }
    target->values[offset] = updates && !target->taken[offset] ? updates[which] : 0;
    return target->taken[offset] = true;
}

static void scatter_elements(sd_node *n)
{
    sd_ctx *cx = n->cx;
    struct target target = {0};
    if (!start_scatter(n, &target))
        return;
    sd_shape data = input(n, 0)->shape;
    sd_tensor indices = input(n, 1);
    int axis = attr_axis(n, "axis", 0, data.rank), count = (int)indices->elements.count;
    bool fits = trackable_count(cx, input(n, 2)->shape) == count;
    for (int i = 0; i < count && !failed(cx); i++)
        if (!put_update(n, &target, fits ? element_offset(cx, data, indices, i, axis) : -1, i))
            return;
}

static void scatter_nd(sd_node *n)
{
    sd_ctx *cx = n->cx;
    struct target target = {0};
    if (!start_scatter(n, &target))
        return;
    sd_shape data = input(n, 0)->shape, indices = input_ranked(n, 1, 1, SD_MAX_RANK);
    int depth = (int)expr_constant(cx, indices.dims[indices.rank - 1]);
    int inner = trackable_count(cx, axes_between(data, depth, data.rank));
    int count = inner * trackable_count(cx, axes_between(indices, 0, indices.rank - 1));
    bool fits = trackable_count(cx, input(n, 2)->shape) == count;
    for (int i = 0; i < count && !failed(cx); i++) {
        int start = fits ? tuple_offset(cx, data, input(n, 1), i / inner) : -1;
        if (!put_update(n, &target, start < 0 ? -1 : start + i % inner, i))
            return;
    }
}

static void one_hot_values(sd_node *n, int axis)
{
    sd_ctx *cx = n->cx;
    sd_tensor indices = input(n, 0), choices = input(n, 2);
    int count = 0;
    bool tracked = indices->elements.values && dtype_is_integer(indices->dtype) &&
                   choices->elements.count == 2;
    element *out = tracked ? output_values(n, 0, &count) : NULL;
    if (!out)
        return;
    sd_shape y = n->drafts[0].shape;
    int depth = (int)expr_constant(cx, y.dims[axis]);
    int inner = trackable_count(cx, axes_between(y, axis + 1, y.rank));
    for (int i = 0; i < count && depth > 0; i++) {
        int which = i / inner / depth * inner + i % inner;
        int hot = tracked_position(cx, indices, which, depth);
        if (hot >= 0 && (n->opset >= 11 || indices->elements.values[which] == DIM(hot)))
            out[i] = choices->elements.values[hot == i / inner % depth];
    }
}

static void one_hot(sd_node *n)
{
    sd_shape indices = input_shape(n, 0);
    int axis = attr_axis(n, "axis", -1, indices.rank + 1);
    disputed(n, cond_of(!indices.rank));
    sd_expr depth = input_scalar(n, 1);
    need(n, depth, SD_GE, ONE);
    output_shape(n, 0,
                 joined(n, joined(n, axes_between(indices, 0, axis), SHAPE(depth)),
                        axes_between(indices, axis, indices.rank)));
    if (has_input(n, 2))
        one_hot_values(n, axis);
}

static const struct rule_row rows[] = {
    {"Scatter", .infer = scatter_elements, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2),
     .since = 9},
    {"ScatterElements", .infer = scatter_elements, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2),
     .since = 11},
    {"ScatterND", .infer = scatter_nd, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2),
     .since = 11},
    {"OneHot", .infer = one_hot, .types = {LIKE(2)}, .since = 9},
};

const struct family scatter_family = {"Scattering", rows, COUNT_OF(rows)};

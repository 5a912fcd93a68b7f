/* Following a chain's digits. */
#include "fold/view.h"

static bool split_digit(struct view *view, int at, sd_expr high, sd_expr low)
{
    if (view->count == MAX_DIGITS)
        return false;
    int origin = view->digits[at].origin;
    for (int i = 0; i < view->count; i++)
        view->digits[i].origin += view->digits[i].origin > origin;
    memmove(&view->digits[at + 1], &view->digits[at],
            (size_t)(view->count++ - at) * sizeof(struct digit));
    view->digits[at].size = high;
    view->digits[at + 1] = (struct digit){low, origin + 1, view->digits[at].repeats};
    return true;
}

static sd_expr quotient_of(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return b == ZERO ? SD_POISON : poly_quotient(cx, a, b);
}

bool cut_at_axes(sd_ctx *cx, struct view *view, sd_shape shape, int *starts)
{
    int at = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        starts[axis] = at;
        for (sd_expr left = shape.dims[axis]; left != ONE; at++) {
            if (at == view->count)
                return false;
            sd_expr size = view->digits[at].size, rest = quotient_of(cx, left, size);
            sd_expr low = rest ? SD_POISON : quotient_of(cx, size, left);
            if (!rest && !(low && split_digit(view, at, left, low)))
                return false;
            left = rest ? rest : ONE;
        }
    }
    starts[shape.rank] = at;
    return at == view->count;
}

static void join_neighbours(sd_ctx *cx, struct view *view)
{
    for (int at = view->count - 1; at > 0; at--) {
        struct digit *high = &view->digits[at - 1], low = view->digits[at];
        if (low.origin != high->origin + 1 || low.repeats || high->repeats)
            continue;
        high->size = sd_mul(cx, high->size, low.size);
        memmove(high + 1, high + 2, (size_t)(--view->count - at) * sizeof low);
        for (int i = 0; i < view->count; i++)
            view->digits[i].origin -= view->digits[i].origin > low.origin;
    }
    if (view->count == 1 && !view->digits[0].repeats)
        view->count = 0;
}

static bool take_digits_from(struct view *view, sd_shape shape)
{
    for (int axis = 0; axis < shape.rank && shape.rank <= MAX_DIGITS; axis++)
        if (shape.dims[axis] != ONE) {
            view->digits[view->count] = (struct digit){shape.dims[axis], view->count};
            view->count++;
        }
    return shape.rank <= MAX_DIGITS;
}

static bool transpose(struct plan *plan, const struct graph_node *node, sd_shape shape,
                      struct view *view)
{
    sd_node n = shown_node(plan, node);
    const struct attribute *perm = attribute_of_kind(&n, "perm", ATTRIBUTE_INTS);
    int starts[SD_MAX_RANK + 1] = {0};
    if ((!view->count && !take_digits_from(view, shape)) ||
        !cut_at_axes(plan->cx, view, shape, starts))
        return false;
    struct view old = *view;
    view->count = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t from = perm ? perm->ints[axis] : shape.rank - 1 - axis;
        if (from < 0)
            return false;
        for (int at = starts[from]; at < starts[from + 1]; at++)
            view->digits[view->count++] = old.digits[at];
    }
    join_neighbours(plan->cx, view);
    return true;
}

static bool expand(sd_ctx *cx, sd_shape from, sd_shape to, struct view *view)
{
    int starts[SD_MAX_RANK + 1] = {0};
    if ((!view->count && !take_digits_from(view, from)) || !cut_at_axes(cx, view, from, starts))
        return false;
    for (int axis = to.rank; axis--;) {
        int own = axis - (to.rank - from.rank), at = own < 0 ? 0 : starts[own];
        sd_expr size = own < 0 ? ONE : from.dims[own];
        if (size == to.dims[axis])
            continue;
        if (size != ONE || view->count == MAX_DIGITS)
            return false;
        memmove(&view->digits[at + 1], &view->digits[at],
                (size_t)(view->count - at) * sizeof(struct digit));
        view->digits[at] = (struct digit){to.dims[axis], view->count, true};
        view->count++;
    }
    join_neighbours(cx, view);
    return true;
}

bool extend_view(struct plan *plan, const struct graph_node *node, struct view *view)
{
    sd_shape from = tensor_of(plan, node->values[0])->shape;
    if (is_onnx_operator(node, "Expand"))
        return expand(plan->cx, from, tensor_of(plan, outputs_of(node)[0])->shape, view);
    return !is_onnx_operator(node, "Transpose") || transpose(plan, node, from, view);
}

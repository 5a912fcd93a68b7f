#include "rule/values.h"

/* Sizes, and sums and products of them, are taken to fit 64 bits. That is not plausible for
 * formulas with larger coefficients than this. */
#define MAX_PLAUSIBLE ((num)1 << 40)

struct strides strides_of(const sd_ctx *cx, sd_shape shape)
{
    struct strides view;
    view.offset = 0;
    for (int axis = shape.rank, stride = 1; axis--;
         stride *= (int)expr_constant(cx, shape.dims[axis]))
        view.by_axis[axis] = stride;
    return view;
}

int coordinate_of(const sd_ctx *cx, sd_shape shape, int index, int axis)
{
    int inner = trackable_count(cx, axes_between(shape, axis + 1, shape.rank));
    int size = (int)expr_constant(cx, shape.dims[axis]);
    return inner > 0 && size > 0 ? index / inner % size : 0;
}

int tracked_position(const sd_ctx *cx, sd_tensor indices, int which, int size)
{
    if (!indices->elements.values || !dtype_is_integer(indices->dtype) ||
        !expr_is_small_int(indices->elements.values[which]))
        return -1;
    num index = expr_constant(cx, indices->elements.values[which]);
    return index < -size || index >= size ? -1 : (int)(index < 0 ? index + size : index);
}

int tuple_offset(const sd_ctx *cx, sd_shape data, sd_tensor indices, int which)
{
    int depth = (int)expr_constant(cx, indices->shape.dims[indices->shape.rank - 1]), offset = 0;
    for (int axis = 0; axis < data.rank; axis++) {
        int size = (int)expr_constant(cx, data.dims[axis]);
        int position = axis < depth ? tracked_position(cx, indices, which * depth + axis, size) : 0;
        if (position < 0)
            return -1;
        offset = offset * size + position;
    }
    return depth <= data.rank ? offset : -1;
}

int element_offset(const sd_ctx *cx, sd_shape data, sd_tensor indices, int which, int axis)
{
    int offset = data.rank == indices->shape.rank ? 0 : -1;
    for (int k = 0; k < data.rank && offset >= 0; k++) {
        int size = (int)expr_constant(cx, data.dims[k]);
        int position = k == axis ? tracked_position(cx, indices, which, size)
                                 : coordinate_of(cx, indices->shape, which, k);
        offset = position < 0 || position >= size ? -1 : offset * size + position;
    }
    return offset;
}

element *output_values(sd_node *n, int index, int *count)
{
    *count = 0;
    if (index >= n->output_count || failed(n->cx))
        return NULL;
    struct sd_description *draft = &n->drafts[index];
    int tracked = trackable_count(n->cx, draft->shape);
    if (tracked <= 0 || !(dtype_is_integer(draft->dtype) || dtype_is_real(draft->dtype)))
        return NULL;
    element *values = scratch(n, (size_t)tracked, sizeof *values);
    *count = values ? tracked : 0;
    draft->elements.count = (uint32_t)*count;
    draft->elements.values = values;
    return values;
}

static void read_strided(const sd_ctx *cx, element *out, int count, sd_shape shape,
                         const element *source, const struct strides *view)
{
    for (int i = 0; i < count; i++) {
        int at = view->offset;
        for (int axis = shape.rank, rest = i; rest && axis--;) {
            int size = (int)expr_constant(cx, shape.dims[axis]);
            // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): there are elements, so no dim is 0
            at += rest % size * view->by_axis[axis];
            rest /= size;
        }
        out[i] = source[at];
    }
}

void output_strided(sd_node *n, int index, sd_tensor source, const struct strides *view)
{
    int count;
    element *values = source->elements.values ? output_values(n, index, &count) : NULL;
    if (values)
        read_strided(n->cx, values, count, n->drafts[index].shape, source->elements.values, view);
}

const element *broadcast_values(sd_node *n, sd_tensor source)
{
    if (!source->elements.values || !n->output_count || failed(n->cx))
        return NULL;
    sd_shape from = source->shape, to = n->drafts[0].shape;
    int count = trackable_count(n->cx, to);
    if (count <= 0 || count == (int)source->elements.count)
        return count <= 0 ? NULL : source->elements.values;
    struct strides own = strides_of(n->cx, from), stretched = {0};
    for (int back = 1; back <= from.rank; back++)
        if (from.dims[from.rank - back] != ONE)
            stretched.by_axis[to.rank - back] = own.by_axis[from.rank - back];
    element *values = scratch(n, (size_t)count, sizeof *values);
    if (values)
        read_strided(n->cx, values, count, to, source->elements.values, &stretched);
    return values;
}

bool extremes_of(sd_node *n, sd_tensor tensor, sd_expr *least, sd_expr *most)
{
    *least = tensor->elements.least;
    *most = tensor->elements.most;
    for (uint32_t i = 0;
         tensor->elements.values && dtype_is_integer(tensor->dtype) && i < tensor->elements.count;
         i++) {
        sd_expr value = tensor->elements.values[i];
        /* Extremes of several symbolic elements would cost more than they tell. */
        if (!value || (i && value != *least && !(expr_is_inline(value) && expr_is_inline(*least))))
            return false;
        *least = i ? sd_min(n->cx, *least, value) : value;
        *most = i ? sd_max(n->cx, *most, value) : value;
    }
    return *least && *most;
}

void output_extremes(sd_node *n, sd_expr least, sd_expr most)
{
    if (n->output_count && !failed(n->cx)) {
        n->drafts[0].elements.least = least;
        n->drafts[0].elements.most = most;
    }
}

void output_same_extremes(sd_node *n, sd_tensor source)
{
    sd_expr least, most;
    if (n->output_count && !n->drafts[0].elements.values && extremes_of(n, source, &least, &most))
        output_extremes(n, least, most);
}

void output_reshaped(sd_node *n, sd_shape shape)
{
    sd_tensor source = input(n, 0);
    output_shape(n, 0, shape);
    if (n->output_count && !failed(n->cx) && source->elements.values &&
        trackable_count(n->cx, shape) == (int)source->elements.count) {
        n->drafts[0].elements.values = source->elements.values;
        n->drafts[0].elements.count = source->elements.count;
    }
    output_same_extremes(n, source);
    output_progression(n, source->elements.first, source->elements.step);
}

static bool is_plausible(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        if (num_abs(term->coefficient) > MAX_PLAUSIBLE)
            return false;
    return num_abs(poly.constant) <= MAX_PLAUSIBLE;
}

sd_expr fitted(sd_node *n, sd_expr e, sd_dtype dtype)
{
    sd_ctx *cx = n->cx;
    if (!e || (dtype == SD_INT64 && is_plausible(cx, e)))
        return e;
    struct range range = known_range(cx, e), type = dtype_range(cx, dtype);
    bool low_fits = num_compare(range.low, type.low) >= 0;
    if (low_fits &&
        (num_compare(range.high, type.high) <= 0 || (dtype == SD_UINT64 && is_plausible(cx, e))))
        return e;
    if (!is_plausible(cx, e) || type.high < INT32_MAX)
        return SD_POISON;
    /* It is fair to assume that a size fits 32 bits, but not that a difference has no sign. */
    if (!low_fits && type.low == 0)
        return SD_POISON;
    sd_cond fits = sd_and(cx, sd_compare(cx, e, SD_GE, expr_num(cx, type.low)),
                          sd_compare(cx, e, SD_LE, expr_num(cx, type.high)));
    return assume_cond(n, fits) ? e : SD_POISON;
}

/* Operators that pick elements or put them in place. */
#include "rule/values.h"

/* Exporters write "to the end" as some huge constant. Past this one it is beyond any dim, and from
 * the smaller one on, that is assumed. */
#define BEYOND_ANY_DIM ((num)1 << 53)
#define BEYOND_MOST_DIMS 100000000

/* The position that an index stands for, or poison if its sign depends on data. */
static sd_expr position_of(sd_node *n, sd_expr index, sd_expr dim)
{
    sd_ctx *cx = n->cx;
    num size = expr_is_constant(cx, index) ? num_abs(expr_constant(cx, index)) : 0;
    if (size >= BEYOND_ANY_DIM ||
        (size >= BEYOND_MOST_DIMS && assume(n, dim, SD_LT, expr_num(cx, size))))
        return expr_constant(cx, index) > 0 ? dim : DIM(-1);
    sd_expr negative = indicator(n, index, SD_LT, ZERO);
    if (!expr_is_constant(cx, negative) && expr_flags(cx, index) & HAS_HIDDEN)
        return SD_POISON;
    return choose(cx, negative, sd_add(cx, index, dim), index);
}

/* The elements first, first + step, ... */
struct run {
    sd_expr first, count;
};

static struct run slice_axis(sd_node *n, sd_expr dim, sd_expr start, sd_expr end, sd_expr step)
{
    sd_ctx *cx = n->cx;
    bool forward = known(n, step, SD_GT, ZERO), backward = !forward && known(n, step, SD_LT, ZERO);
    need(n, step, SD_NE, ZERO);
    enum cause cause = first_cause(first_cause(cause_of_dim(cx, start), cause_of_dim(cx, end)),
                                   cause_of_dim(cx, step));
    /* onnxruntime takes these two ends as "all the way", whatever the direction. */
    int64_t literal;
    bool open = sd_to_int(cx, end, &literal) && (literal == INT32_MAX || literal == INT64_MAX);
    end = open ? (forward ? dim : DIM(-1)) : position_of(n, end, dim);
    start = position_of(n, start, dim);
    if (!start || !end || !(forward || backward))
        return (struct run){SD_POISON, unknown_up_to(n, dim, cause)};
    sd_expr first = larger(n, start, ZERO), span;
    if (forward) {
        span = sd_sub(cx, smaller(n, end, dim), first);
    } else {
        disputed(n, sd_or(cx, cond_of(open && expr_is_constant(cx, dim)),
                          sd_compare(cx, dim, SD_EQ, ZERO)));
        first = smaller(n, first, expr_offset(cx, dim, -1));
        span = sd_sub(cx, first, larger(n, end, DIM(-1)));
        step = expr_negate(cx, step);
    }
    sd_expr steps = expr_divide_nonzero(cx, expr_negate(cx, larger(n, span, ZERO)), step);
    return (struct run){first, expr_negate(cx, steps)};
}

/* Narrows a view along one axis. Returns false if the run is not a constant one. */
static bool narrow(const sd_ctx *cx, struct strides *view, int axis, struct run run, sd_expr step)
{
    if (!all_small_ints(SHAPE(run.first, run.count, step)) || run.count == ZERO)
        return false;
    view->offset += (int)expr_constant(cx, run.first) * view->by_axis[axis];
    view->by_axis[axis] *= run.count == ONE ? 0 : (int)expr_constant(cx, step);
    return true;
}

static bool all_constant(const sd_ctx *cx, struct list list)
{
    for (int i = 0; i < list.count; i++)
        if (!expr_is_constant(cx, list.at[i]))
            return false;
    return true;
}

static void slice(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_tensor data = input(n, 0);
    struct dims dims = dims_of(input_shape(n, 0));
    struct list starts = list_argument(n, "starts", 1), ends = list_argument(n, "ends", 2);
    struct list axes = list_argument(n, "axes", 3), steps = list_argument(n, "steps", 4);
    if (ends.count != starts.count || (axes.count && axes.count != starts.count) ||
        (steps.count && steps.count != starts.count))
        reject(n, "starts, ends, axes and steps differ in length");
    if (!all_constant(cx, axes)) {
        output_shape(n, 0, (sd_shape){dims.rank, no_dims});
        return;
    }
    if (__builtin_popcountll(axis_set(n, axes, dims.rank)) != axes.count)
        give_up(n, "an axis is sliced twice");
    bool tracked = data->elements.values;
    sd_expr first = SD_POISON;
    struct strides view = strides_of(cx, tracked ? data->shape : SCALAR);
    for (int i = 0; i < starts.count && !failed(cx); i++) {
        int axis = axis_index(n, axes.count ? expr_constant(cx, axes.at[i]) : i, dims.rank);
        sd_expr step = steps.count ? steps.at[i] : ONE;
        struct run run = slice_axis(n, dims.at[axis], starts.at[i], ends.at[i], step);
        dims.at[axis] = run.count;
        first = run.first;
        tracked = tracked && narrow(cx, &view, axis, run, step);
    }
    output_shape(n, 0, shape_of(&dims));
    if (tracked)
        output_strided(n, 0, data, &view);
    if (starts.count == 1)
        slice_progression(n, data, first, steps.count ? steps.at[0] : ONE);
}

/* Element `which` of `indices` as a position in [0, size), or -1. */
static int tracked_position(const sd_ctx *cx, sd_tensor indices, int which, int size)
{
    if (!indices->elements.values || !dtype_is_integer(indices->dtype) ||
        !expr_is_small_int(indices->elements.values[which]))
        return -1;
    num index = expr_constant(cx, indices->elements.values[which]);
    return index < -size || index >= size ? -1 : (int)(index < 0 ? index + size : index);
}

static void gather_values(sd_node *n, int axis)
{
    sd_ctx *cx = n->cx;
    sd_tensor data = input(n, 0), indices = input(n, 1);
    int count = 0;
    element *out =
        data->elements.values && indices->elements.values ? output_values(n, 0, &count) : NULL;
    if (!out)
        return;
    int size = (int)expr_constant(cx, data->shape.dims[axis]), picks = (int)indices->elements.count;
    int inner = trackable_count(cx, axes_between(data->shape, axis + 1, data->shape.rank));
    for (int i = 0; i < count; i++) {
        int position = tracked_position(cx, indices, i / inner % picks, size);
        if (position >= 0)
            out[i] =
                data->elements.values[(i / inner / picks * size + position) * inner + i % inner];
    }
}

/* A runtime need not look at the indices if the output is empty. */
static bool reads_indices(sd_ctx *cx, sd_shape output)
{
    for (int axis = 0; axis < output.rank; axis++)
        if (known_range(cx, output.dims[axis]).low < 1)
            return false;
    return true;
}

static void need_indices_on(sd_node *n, sd_shape output, sd_expr size)
{
    if (reads_indices(n->cx, output))
        need_indices_within(n, 1, expr_negate(n->cx, size), size);
}

/* Needs the tracked index tuples, or the extremes of their columns, to lie within the axes. */
static void need_tuples_within(sd_node *n, sd_tensor indices, sd_shape axes)
{
    sd_tensor tuples = indices->elements.columns ? indices->elements.columns : indices;
    if (!tuples->elements.values || !dtype_is_integer(tuples->dtype) || axes.rank < 2)
        return;
    for (int i = 0; i < (int)tuples->elements.count; i++) {
        sd_expr index = tuples->elements.values[i], size = axes.dims[i % axes.rank];
        if (!index || expr_flags(n->cx, index) & HAS_HIDDEN)
            continue;
        need(n, index, SD_GE, expr_negate(n->cx, size));
        need(n, index, SD_LT, larger(n, size, ONE));
    }
}

static void gather(sd_node *n)
{
    sd_shape data = input_ranked(n, 0, 1, SD_MAX_RANK), indices = input_shape(n, 1);
    int axis = attr_axis(n, "axis", 0, data.rank);
    sd_shape before = axes_between(data, 0, axis), after = axes_between(data, axis + 1, data.rank);
    need_indices_on(n, joined(n, before, after), data.dims[axis]);
    output_shape(n, 0, joined(n, joined(n, before, indices), after));
    gather_values(n, axis);
    gather_progression(n, input(n, 0), input(n, 1));
}

static void gather_elements(sd_node *n)
{
    sd_shape indices = input_shape(n, 1);
    output_shape(n, 0, indices);
    if (!has_rank(input(n, 0)))
        return;
    sd_shape data = input_ranked(n, 0, indices.rank, indices.rank);
    need_indices_on(n, SCALAR, data.dims[attr_axis(n, "axis", 0, data.rank)]);
    if (data.rank == 1)
        gather_values(n, 0);
}

static void gather_nd(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_shape data = input_ranked(n, 0, 1, SD_MAX_RANK),
             indices = input_ranked(n, 1, 1, SD_MAX_RANK);
    int64_t batch = attr_int(n, "batch_dims", 0);
    int64_t depth = constant_of(n, indices.dims[indices.rank - 1], "the length of an index");
    if (batch < 0 || batch >= indices.rank || depth > data.rank - batch)
        reject(n, "an index reaches past the data's rank");
    if (failed(cx))
        return;
    sd_shape rest = axes_between(data, (int)(batch + depth), data.rank);
    if (depth == 1) /* onnxruntime lets index 0 of an empty axis pass */
        need_indices_on(n, rest, larger(n, data.dims[batch], ONE));
    if (reads_indices(cx, rest) && reads_indices(cx, indices))
        need_tuples_within(n, input(n, 1), axes_between(data, (int)batch, (int)(batch + depth)));
    output_shape(n, 0, joined(n, axes_between(indices, 0, indices.rank - 1), rest));
    if (depth == 1 && !batch)
        gather_values(n, 0);
}

/* Exporters assign to an entry of a shape this way. */
static void scatter(sd_node *n)
{
    like_input(n);
    sd_tensor data = input(n, 0), indices = input(n, 1), updates = input(n, 2);
    if (data->shape.rank != 1 || !data->elements.values || !indices->elements.values ||
        !updates->elements.values || updates->elements.count != indices->elements.count ||
        updates->dtype != data->dtype || !attr_is(n, "reduction", "none", "none"))
        return;
    bool taken[SD_MAX_VALUES] = {false};
    element values[SD_MAX_VALUES];
    memcpy(values, data->elements.values, data->elements.count * sizeof *values);
    for (int i = 0; i < (int)indices->elements.count; i++) {
        int position = tracked_position(n->cx, indices, i, (int)data->elements.count);
        if (position < 0 || taken[position])
            return;
        taken[position] = true;
        values[position] = updates->elements.values[i];
    }
    int count;
    element *out = output_values(n, 0, &count);
    if (out)
        memcpy(out, values, (size_t)count * sizeof *out);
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
}

static const struct rule_row rows[] = {
    {"Slice", .infer = slice, .types = {LIKE(0)},
     .alike = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4)},
    {"DynamicSlice", .infer = slice, .types = {LIKE(0)}, .alike = INPUT(1) | INPUT(2) | INPUT(3)},
    {"Gather", .infer = gather, .types = {LIKE(0)}},
    {"GatherElements", .infer = gather_elements, .types = {LIKE(0)}, .since = 11},
    {"GatherND", .infer = gather_nd, .types = {LIKE(0)}, .since = 11},
    {"Scatter", .infer = scatter, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2), .since = 9},
    {"ScatterElements", .infer = scatter, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2),
     .since = 11},
    {"ScatterND", .infer = scatter, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2), .since = 11},
    {"OneHot", .infer = one_hot, .types = {LIKE(2)}, .since = 9},
    {"GatherND", MICROSOFT, .infer = gather_nd, .types = {LIKE(0)}},
};

const struct family indexing_family = {"Indexing", rows, COUNT_OF(rows)};

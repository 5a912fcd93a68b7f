/* Operators that pick elements. */
#include "rule/values.h"

/* Exporters write "to the end" as some huge constant. Past this one it is beyond any dim, and from
 * the smaller one on, that is assumed. */
#define BEYOND_ANY_DIM ((num)1 << 53)
#define BEYOND_MOST_DIMS 100000000

enum { MAX_CHOICES = 8 };

/* A min or max in `e` that has only two values, less the lower one; or poison. */
static sd_expr flag_in(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            sd_expr atom = monomial_atoms(cx, term->monomial)[i];
            struct range range = known_range(cx, atom);
            if (expr_kind(cx, atom) == NODE_MAX && num_is_small(range.low) &&
                range.high == range.low + 1)
                return expr_offset(cx, atom, -range.low);
        }
    }
    return SD_POISON;
}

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
    if (!expr_is_constant(cx, negative)) /* a flag may choose between two plain indices */
        run_by_cases(n, flag_in(cx, index), "it depends on a flag");
    return choose(cx, negative, sd_add(cx, index, dim), index);
}

/* The elements first, first + step, ... */
struct run {
    sd_expr first, count;
};

/* A bound on the length of a slice whose ends or step are unknown. */
static sd_expr most_sliced(sd_node *n, sd_expr dim, sd_expr start, sd_expr end, sd_expr step)
{
    sd_ctx *cx = n->cx;
    if (!expr_is_small_int(step) || step == ZERO)
        return dim;
    num pace = expr_constant(cx, step);
    sd_expr spans[] = {sd_sub(cx, end, start), end, expr_negate(cx, start)};
    for (int i = 0; i < 3 && pace > 0; i++) {
        bool huge = num_abs(expr_constant(cx, spans[i])) >= BEYOND_MOST_DIMS;
        if (!huge && known(n, spans[i], i == 2 ? SD_GT : SD_GE, ZERO))
            dim = smaller(n, dim, spans[i]);
    }
    return sd_ceildiv(cx, dim, expr_num(cx, num_abs(pace)));
}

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
    sd_expr to = open ? (forward ? dim : DIM(-1)) : position_of(n, end, dim);
    sd_expr from = position_of(n, start, dim);
    if (!from || !to || !(forward || backward))
        return (struct run){SD_POISON,
                            unknown_up_to(n, most_sliced(n, dim, start, end, step), cause)};
    sd_expr first = larger(n, from, ZERO), span;
    if (forward) {
        span = sd_sub(cx, smaller(n, to, dim), first);
    } else {
        disputed(n, open ? &cond_true : sd_compare(cx, dim, SD_EQ, ZERO));
        first = smaller(n, first, expr_offset(cx, dim, -1));
        span = sd_sub(cx, first, larger(n, to, DIM(-1)));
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

/* The one of a few integers, `stride` apart, that a formula picks. */
static element picked(sd_node *n, sd_expr index, const element *choices, int size, int stride)
{
    sd_ctx *cx = n->cx;
    if (!index || size > MAX_CHOICES || expr_flags(cx, index) & HAS_HIDDEN ||
        !dtype_is_integer(input_type(n, 0)) || !dtype_is_integer(input_type(n, 1)) ||
        expr_is_constant(cx, index))
        return 0;
    sd_expr position = position_of(n, index, DIM(size)), value = *choices;
    for (int k = 1; k < size; k++)
        value = either(cx, indicator(n, position, SD_GE, DIM(k)), *(choices += stride), value);
    return value;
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
        const element *row = &data->elements.values[i / inner / picks * size * inner + i % inner];
        out[i] = position >= 0
                     ? row[(ptrdiff_t)position * inner]
                     : picked(n, indices->elements.values[i / inner % picks], row, size, inner);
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
    int axis = attr_axis(n, "axis", 0, data.rank), count = 0;
    need_indices_on(n, SCALAR, data.dims[axis]);
    const element *values = input(n, 0)->elements.values;
    element *out = values && input(n, 1)->elements.values ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++) {
        int offset = element_offset(n->cx, data, input(n, 1), i, axis);
        out[i] = offset < 0 ? 0 : values[offset];
    }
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
    int count = 0, inner = trackable_count(cx, rest);
    const element *values = batch ? NULL : input(n, 0)->elements.values;
    element *out = values && input(n, 1)->elements.values ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++) {
        int start = tuple_offset(cx, data, input(n, 1), i / inner);
        out[i] = start < 0 ? 0 : values[start + i % inner];
    }
}

static const struct rule_row rows[] = {
    {"Slice", .infer = slice, .types = {LIKE(0)},
     .alike = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4)},
    {"DynamicSlice", .infer = slice, .types = {LIKE(0)}, .alike = INPUT(1) | INPUT(2) | INPUT(3)},
    {"Gather", .infer = gather, .types = {LIKE(0)}},
    {"GatherElements", .infer = gather_elements, .types = {LIKE(0)}, .since = 11},
    {"GatherND", .infer = gather_nd, .types = {LIKE(0)}, .since = 11},
    {"GatherND", MICROSOFT, .infer = gather_nd, .types = {LIKE(0)}},
};

const struct family indexing_family = {"Indexing", rows, COUNT_OF(rows)};

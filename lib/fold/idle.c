/* Nodes that hand on one of their inputs unchanged. */
#include "fold/view.h"
#include "rule/real.h"

static sd_tensor input_of(const struct plan *plan, const struct graph_node *node, uint32_t input)
{
    return tensor_of(plan, input_at(node, input));
}

/* That input, if the output has its type and shape. */
static value_id if_alike(struct plan *plan, const struct graph_node *node, uint32_t input)
{
    sd_tensor x = input_of(plan, node, input), y = tensor_of(plan, outputs_of(node)[0]);
    return x->dtype == y->dtype && shown_alike(plan, x->shape, y->shape)
               ? wanted(plan, node->values[input])
               : 0;
}

static bool is_filled_with(const struct plan *plan, sd_tensor tensor, int number)
{
    const struct elements *elements = &tensor->elements;
    if (dtype_is_integer(tensor->dtype) && elements->least == DIM(number))
        return elements->most == DIM(number);
    element each = dtype_is_integer(tensor->dtype) ? DIM(number)
                                                   : real_constant(plan->cx, number, tensor->dtype);
    for (uint32_t i = 0; i < elements->count; i++)
        if (elements->values[i] != each)
            return false;
    return elements->count;
}

static value_id identity(struct plan *plan, const struct graph_node *node)
{
    return wanted(plan, node->values[0]);
}

static value_id keeps_shape(struct plan *plan, const struct graph_node *node)
{
    return if_alike(plan, node, 0);
}

static value_id idle_cast(struct plan *plan, const struct graph_node *node)
{
    sd_dtype to = tensor_of(plan, outputs_of(node)[0])->dtype;
    value_id x =
        to == input_of(plan, node, 0)->dtype ? identity(plan, node) : before_widening(plan, node);
    return to && tensor_of(plan, x)->dtype == to ? x : 0;
}

static value_id idle_slice(struct plan *plan, const struct graph_node *node)
{
    enum { STEPS = 4 };
    const struct elements *steps = &input_of(plan, node, STEPS)->elements;
    for (uint32_t i = 0; i < steps->count; i++)
        if (!shown(plan, steps->values[i], SD_GT, ZERO))
            return 0;
    return steps->count || !input_at(node, STEPS) ? if_alike(plan, node, 0) : 0;
}

static value_id idle_pad(struct plan *plan, const struct graph_node *node)
{
    sd_node n = shown_node(plan, node);
    const struct attribute *pads = attribute_of_kind(&n, "pads", ATTRIBUTE_INTS);
    for (uint32_t i = 0; pads && i < pads->count; i++)
        if (pads->ints[i])
            return 0;
    return pads || is_filled_with(plan, input_of(plan, node, 1), 0) ? if_alike(plan, node, 0) : 0;
}

/* If the output is no longer than one part, the others are empty. */
static value_id idle_concat(struct plan *plan, const struct graph_node *node)
{
    value_id same = 0;
    for (uint32_t i = 0; i < node->input_count && !same; i++)
        same = if_alike(plan, node, i);
    return same;
}

static value_id idle_split(struct plan *plan, const struct graph_node *node)
{
    return node->output_count == 1 ? if_alike(plan, node, 0) : 0;
}

/* onnxruntime makes 0.0 of a -0.0 that it takes from the first choice. */
static value_id idle_where(struct plan *plan, const struct graph_node *node)
{
    sd_tensor test = input_of(plan, node, 0);
    if (is_filled_with(plan, test, 0))
        return if_alike(plan, node, 2);
    return is_filled_with(plan, test, 1) && dtype_is_integer(input_of(plan, node, 1)->dtype)
               ? if_alike(plan, node, 1)
               : 0;
}

/* Whether its elements are 0, 1, 2 and so on. */
static bool counts_up(sd_tensor tensor)
{
    const struct elements *elements = &tensor->elements;
    bool counts = elements->count || (elements->first == ZERO && elements->step == ONE);
    for (uint32_t i = 0; i < elements->count; i++)
        counts &= elements->values[i] == DIM(i);
    return counts && (tensor->dtype == SD_INT64 || (elements->count && tensor->dtype == SD_INT32));
}

static value_id idle_gather(struct plan *plan, const struct graph_node *node)
{
    sd_tensor indices = input_of(plan, node, 1);
    return counts_up(indices) && indices->shape.rank == 1 ? if_alike(plan, node, 0) : 0;
}

/* Whether each element of a value is its own place on that axis. */
static bool gives_places(struct plan *plan, value_id value, int axis)
{
    const struct view *known = slot_of(plan, value)->view;
    sd_shape shape = tensor_of(plan, value)->shape;
    if (!known || !known->count)
        return counts_up(tensor_of(plan, value)) && sd_product(plan->cx, shape) == shape.dims[axis];
    struct view view = *known;
    int starts[SD_MAX_RANK + 1] = {0};
    bool gives =
        counts_up(tensor_of(plan, view.base)) && cut_at_axes(plan->cx, &view, shape, starts);
    for (int at = 0; gives && at < view.count; at++)
        gives = at >= starts[axis] && at < starts[axis + 1]
                    ? !view.digits[at].repeats && view.digits[at].origin == at - starts[axis]
                    : view.digits[at].repeats;
    return gives;
}

/* An assignment to every place in turn, as in x[:, :] = y, gives the updates. */
static value_id whole_scatter(struct plan *plan, const struct graph_node *node)
{
    enum { DATA, INDICES, UPDATES };
    sd_node n = shown_node(plan, node);
    value_id indices = wanted(plan, input_at(node, INDICES));
    sd_shape grid = tensor_of(plan, indices)->shape, data = input_of(plan, node, DATA)->shape;
    const struct step *columns = step_of(plan, indices);
    int depth = grid.rank - 1;
    if (!attr_is(&n, "reduction", "none", "none") || !columns || !slice_is(columns->op, "Concat") ||
        (columns->node && !is_onnx_operator(columns->node, "Concat")) ||
        (int)columns->input_count != depth || depth > data.rank || grid.dims[depth] != DIM(depth))
        return 0;
    struct dims column = dims_of(axes_between(data, 0, depth));
    column.at[column.rank++] = ONE;
    for (int axis = 0; axis < depth; axis++)
        if (!shown_alike(plan, tensor_of(plan, columns->values[axis])->shape, shape_of(&column)) ||
            !gives_places(plan, columns->values[axis], axis))
            return 0;
    return if_alike(plan, node, UPDATES);
}

static value_id beside(struct plan *plan, const struct graph_node *node, uint32_t input, int unit)
{
    return node->input_count == 2 && is_filled_with(plan, input_of(plan, node, !input), unit)
               ? if_alike(plan, node, input)
               : 0;
}

static value_id either_beside(struct plan *plan, const struct graph_node *node, int unit)
{
    value_id same = beside(plan, node, 0, unit);
    return same ? same : beside(plan, node, 1, unit);
}

/* Adding a float 0 turns -0 into 0. */
static value_id plus_zero(struct plan *plan, const struct graph_node *node)
{
    return dtype_is_integer(input_of(plan, node, 0)->dtype) ? either_beside(plan, node, 0) : 0;
}

static value_id minus_zero(struct plan *plan, const struct graph_node *node)
{
    return beside(plan, node, 0, 0);
}

static value_id times_one(struct plan *plan, const struct graph_node *node)
{
    return either_beside(plan, node, 1);
}

static value_id over_one(struct plan *plan, const struct graph_node *node)
{
    return beside(plan, node, 0, 1);
}

/* One that may be training is taken for random, and never gets here. */
static value_id idle_dropout(struct plan *plan, const struct graph_node *node)
{
    return node->output_count == 1 || !outputs_of(node)[1] ? identity(plan, node) : 0;
}

rewrite *find_idleness(struct slice op)
{
    static const struct {
        const char *name;
        rewrite *same;
    } tests[] = {{"Add", plus_zero},           {"And", times_one},      {"Cast", idle_cast},
                 {"CastLike", idle_cast},      {"Concat", idle_concat}, {"Div", over_one},
                 {"Dropout", idle_dropout},    {"Gather", idle_gather}, {"Identity", identity},
                 {"Mul", times_one},           {"Or", plus_zero},       {"Pad", idle_pad},
                 {"ScatterND", whole_scatter}, {"Slice", idle_slice},   {"Split", idle_split},
                 {"Sub", minus_zero},          {"Tile", keeps_shape},   {"Where", idle_where}};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (slice_is(op, tests[i].name))
            return tests[i].same;
    return NULL;
}

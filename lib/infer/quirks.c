/* Faults in onnxruntime's loader that constant shapes set off, and that depend on how nodes are
 * wired. docs/onnxruntime.md lists them. */
#include "infer/inference.h"

enum { REACH = 64 }; /* nodes looked at behind an input; beyond them the worst is supposed */

static bool is_one_of(const struct graph_node *node, const char *const *names, size_t count)
{
    while (count && !is_onnx_operator(node, names[count - 1]))
        count--;
    return count;
}

static sd_tensor tensor_at(const struct inference *inf, value_id id)
{
    return inf->results.findings[id].tensor ? inf->results.findings[id].tensor : &unknown_tensor;
}

static bool has_constant_shape(sd_tensor tensor)
{
    return has_rank(tensor) && all_small_ints(tensor->shape);
}

/* As inferred or as declared, since onnxruntime goes by either. */
static bool shows_constant_shape(const struct inference *inf, value_id id)
{
    const struct declaration *declared = inf->net->values.at[id].declared;
    bool constant = declared && declared->rank != SD_NO_RANK;
    for (int axis = 0; constant && axis < declared->rank; axis++)
        constant = declared->dims[axis].size >= 0;
    return constant || has_constant_shape(tensor_at(inf, id));
}

static bool is_half(sd_dtype dtype)
{
    return dtype == SD_FLOAT16 || dtype == SD_BFLOAT16;
}

static bool is_folded_shape(const struct inference *inf, const struct graph_node *node)
{
    return is_onnx_operator(node, "Shape") && node->input_count &&
           shows_constant_shape(inf, node->values[0]);
}

static bool is_made_by_a_call(const struct inference *inf, value_id id)
{
    const struct graph_node *node = inf->net->values.at[id].producer;
    return node && node->operation->function;
}

/* Whether onnxruntime replaces a value by a constant. It has few kernels for 16-bit floats, and may
 * lose the shape of a call's result when it inlines the function. */
static enum truth folding_of(const struct inference *inf, value_id id, int *reach)
{
    const struct graph_node *node = inf->net->values.at[id].producer;
    if (!node || node->has_subgraph)
        return !id || inf->net->values.at[id].role & SD_INITIALIZER ? ALWAYS : NEVER;
    if (--*reach < 0)
        return MAYBE;
    if (is_folded_shape(inf, node))
        return is_made_by_a_call(inf, node->values[0]) ||
                       inf->results.findings[node->values[0]].spared
                   ? MAYBE
                   : ALWAYS;
    enum truth all = node->input_count && is_half(tensor_at(inf, id)->dtype) ? MAYBE : ALWAYS;
    for (uint32_t i = 0; i < node->input_count && all != NEVER; i++) {
        enum truth one = folding_of(inf, node->values[i], reach);
        all = one == ALWAYS ? all : one;
    }
    return all;
}

static enum truth folding_of_input(const struct inference *inf, const struct graph_node *node,
                                   uint32_t input)
{
    return input < node->input_count ? folding_of(inf, node->values[input], &(int){REACH * REACH})
                                     : NEVER;
}

static bool may_fold_input(const struct inference *inf, const struct graph_node *node,
                           uint32_t input)
{
    return folding_of_input(inf, node, input) != NEVER;
}

/* Whether a value is picked from a list, and at most shifted or scaled since. onnxruntime takes a
 * size that is picked from a constant shape for an int64 scalar, whatever its type and rank. */
static bool is_picked(const struct inference *inf, value_id id, bool retyped, int *reach)
{
    static const char *const carriers[] = {"Add", "Cast", "Div", "Identity", "Mul", "Sub"};
    const struct graph_node *node = inf->net->values.at[id].producer;
    if (retyped && tensor_at(inf, id)->dtype == SD_INT64)
        return false;
    for (uint32_t i = 0; is_one_of(node, carriers, COUNT_OF(carriers)) && i < node->input_count;
         i++)
        if (--*reach < 0 || is_picked(inf, node->values[i], retyped, reach))
            return true;
    return is_onnx_operator(node, "Gather") ||
           (is_onnx_operator(node, "Squeeze") && node->input_count &&
            !is_onnx_operator(inf->net->values.at[node->values[0]].producer, "Slice"));
}

static bool has_picked_k(const struct inference *inf, const struct graph_node *node)
{
    return node->input_count > 1 &&
           (!(tensor_at(inf, node->values[1])->flags & SYMBOLIC) || may_fold_input(inf, node, 1)) &&
           is_picked(inf, node->values[1], false, &(int){REACH});
}

static bool has_retyped_bound(const struct inference *inf, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        if (is_picked(inf, node->values[i], true, &(int){REACH}))
            return true;
    return false;
}

static bool has_computed_spec(const struct inference *inf, const struct graph_node *reshape)
{
    return reshape->input_count > 1 && folding_of_input(inf, reshape, 1) != ALWAYS;
}

bool may_be_idle(const struct inference *inf, const struct graph_node *node)
{
    static const char *const idlers[] = {"Cast",     "Dropout", "Expand",
                                         "Identity", "Slice",   "Transpose"};
    return is_one_of(node, idlers, COUNT_OF(idlers)) && node->input_count && node->output_count &&
           tensor_at(inf, node->values[0]) == tensor_at(inf, outputs_of(node)[0]);
}

/* The value that stands in a node's first input once the idle nodes are gone. */
static const struct value *source_of(const struct inference *inf, const struct graph_node *node)
{
    const struct value *value = &inf->net->values.at[node->input_count ? node->values[0] : 0];
    for (int reach = REACH; reach-- && may_be_idle(inf, value->producer);)
        value = &inf->net->values.at[value->producer->values[0]];
    return value;
}

/* It fuses a Reshape with the like that follow it, if they end in a constant shape. That fails if
 * the first one's spec is computed, and a 0 in the shape then copies a dim. */
static bool ends_fused_reshapes(const struct inference *inf, const struct graph_node *node)
{
    static const char *const links[] = {"Reshape", "Squeeze", "Unsqueeze"};
    const struct graph *graph = inf->net->values.at[outputs_of(node)[0]].graph;
    sd_tensor result = tensor_at(inf, outputs_of(node)[0]);
    for (int reach = REACH; reach-- && has_constant_shape(result);) {
        const struct value *input = source_of(inf, node);
        node = input->producer;
        if (!is_one_of(node, links, COUNT_OF(links)) || input->graph != graph)
            break;
        if (is_onnx_operator(node, "Reshape") &&
            (is_always_empty(result) || has_computed_spec(inf, node)))
            return true;
    }
    return false;
}

static bool may_copy_a_zero(const struct inference *inf, const struct graph_node *reshape)
{
    const struct elements *spec = &tensor_at(inf, reshape->values[1])->elements;
    sd_shape shape = tensor_at(inf, reshape->values[0])->shape;
    for (int axis = 0; spec->values && axis < (int)spec->count && axis < shape.rank; axis++)
        if (spec->values[axis] == ZERO && shape.dims[axis] &&
            !holds(inf->cx, sd_compare(inf->cx, shape.dims[axis], SD_GE, ONE)))
            return true;
    return false;
}

/* It also replaces one computed entry of a spec by -1, which means nothing beside a 0. */
static bool is_rewritten_reshape(const struct inference *inf, const struct graph_node *node)
{
    return ends_fused_reshapes(inf, node) ||
           (node->input_count > 1 &&
            (is_always_empty(tensor_at(inf, outputs_of(node)[0])) || may_copy_a_zero(inf, node)) &&
            has_computed_spec(inf, node));
}

/* It turns a Gather by a Range into a Slice, though the two count negative places differently. */
static bool gathers_across_zero(const struct inference *inf, const struct graph_node *node)
{
    value_id indices = node->input_count > 1 ? node->values[1] : 0;
    const struct graph_node *range = inf->net->values.at[indices].producer;
    for (uint32_t i = 0; is_onnx_operator(range, "Range") && i < 2 && i < range->input_count; i++) {
        const element *bound = tensor_at(inf, range->values[i])->elements.values;
        if (bound && *bound && dtype_is_integer(tensor_at(inf, range->values[i])->dtype) &&
            holds(inf->cx, sd_compare(inf->cx, *bound, SD_LT, ZERO)))
            return true;
    }
    return false;
}

/* It makes y/x of (1/x)*y, even for integers. That is right only if the quotient is 1 too. */
static bool is_integer_reciprocal(const struct inference *inf, const struct graph_node *node)
{
    sd_tensor top = tensor_at(inf, node->input_count > 1 ? node->values[0] : 0);
    return dtype_is_integer(top->dtype) && top->elements.count == 1 &&
           top->elements.values[0] == ONE && tensor_at(inf, outputs_of(node)[0]) != top &&
           folding_of_input(inf, node, 1) != ALWAYS;
}

static bool leads_only_to_shapes(const struct inference *inf, value_id id, int *reach)
{
    size_t count;
    const node_id *readers = readers_of(inf->net, id, &count);
    bool read = false;
    for (size_t i = 0; i < count; i++) {
        const struct graph_node *reader = node_at(inf->net, readers[i]);
        value_id result = reader->output_count ? outputs_of(reader)[0] : 0;
        if (inf->net->values.at[result].graph != inf->net->values.at[id].graph)
            continue;
        if (!is_folded_shape(inf, reader) &&
            (--*reach < 0 || !leads_only_to_shapes(inf, result, reach)))
            return false;
        read = true;
    }
    return read;
}

bool serves_only_shapes(const struct inference *inf, value_id id)
{
    return inf->net->values.at[id].producer && leads_only_to_shapes(inf, id, &(int){REACH});
}

/* It inlines an If whose test it can fold. A node whose Shape it folds in the same pass then seems
 * to have no reader, and is removed. */
static bool loses_a_capture(const struct inference *inf, const struct graph_node *node)
{
    const struct graph *graph = graph_of_node(inf->net, node->id);
    bool decided = may_fold_input(inf, node, 0);
    for (size_t i = 0; decided && i < graph->captures.count; i++) {
        struct capture capture = graph->captures.at[i];
        if (&graph->nodes[capture.node] == node && serves_only_shapes(inf, capture.value))
            return true;
    }
    return false;
}

static bool is_large_constant(const struct inference *inf, value_id id)
{
    enum { LARGE_BITS = 128 * 8 };
    sd_tensor tensor = tensor_at(inf, id);
    double bits = dtype_storage_bits(tensor->dtype);
    for (int axis = 0; has_constant_shape(tensor) && axis < tensor->shape.rank; axis++)
        bits *= (double)expr_constant(inf->cx, tensor->shape.dims[axis]);
    return bits >= LARGE_BITS && folding_of(inf, id, &(int){REACH * REACH}) != NEVER;
}

/* It loses the elements of a large constant in a branch that it inlines. A call may bring one. */
static bool holds_a_large_constant(const struct inference *inf, const struct graph *branch)
{
    for (value_id id = branch->first_value; id < branch->end_value; id++)
        if (inf->results.findings[id].tensor &&
            (is_made_by_a_call(inf, id) || is_large_constant(inf, id)))
            return true;
    return false;
}

static bool loses_a_constant(const struct inference *inf, const struct graph_node *node)
{
    for (uint32_t k = 0; k < node->attribute_count; k++)
        if (node->attributes[k].kind == ATTRIBUTE_GRAPH &&
            holds_a_large_constant(inf, node->attributes[k].graph))
            return may_fold_input(inf, node, 0);
    return false;
}

/* In a subgraph, it also loses what the branch reads if the If's own Shape is folded. */
static bool is_inlined_wrongly(const struct inference *inf, const struct graph_node *node)
{
    bool nested = graph_of_node(inf->net, node->id)->parent && may_fold_input(inf, node, 0);
    for (uint32_t i = 0; nested && i < node->output_count; i++) {
        size_t count;
        const node_id *readers = readers_of(inf->net, outputs_of(node)[i], &count);
        for (size_t k = 0; k < count; k++)
            if (is_folded_shape(inf, node_at(inf->net, readers[k])))
                return true;
    }
    return loses_a_capture(inf, node) || loses_a_constant(inf, node);
}

/* Whether a function's input is read by a subgraph, and otherwise only by Shape nodes. */
static bool is_only_captured(const struct inference *inf, const struct graph *body, value_id input)
{
    size_t count;
    const node_id *readers = readers_of(inf->net, input, &count);
    bool captured = false, measured = false;
    for (size_t i = 0; i < count; i++) {
        const struct graph_node *reader = node_at(inf->net, readers[i]);
        bool inner = graph_of_node(inf->net, readers[i]) != body;
        if (!inner && !reader->has_subgraph && !is_onnx_operator(reader, "Shape"))
            return false;
        captured |= inner;
        measured |= !inner && !reader->has_subgraph;
    }
    return captured && measured;
}

/* A function is not annotated, so what it declares falsely stays. Once it is inlined, an If in it
 * may lose a capture too. */
static bool is_called_wrongly(const struct inference *inf, const struct graph_node *node)
{
    const struct graph *body = node->operation->function->body;
    for (uint32_t i = 0; i < node->input_count && i < body->inputs.count; i++)
        if (inf->net->values.at[node->values[i]].producer &&
            shows_constant_shape(inf, node->values[i]) &&
            is_only_captured(inf, body, body->inputs.at[i].value))
            return true;
    return declares_otherwise(inf, body);
}

static int differing_dims(sd_shape a, sd_shape b)
{
    int count = 0;
    for (int axis = 0; axis < a.rank; axis++)
        count += axis >= b.rank || a.dims[axis] != b.dims[axis];
    return count;
}

/* Whether onnxruntime may know more of a shape than was inferred, from what is declared. */
static bool is_known_better(const struct inference *inf, value_id id, int *reach)
{
    const struct value *value = &inf->net->values.at[id];
    sd_tensor tensor = tensor_at(inf, id);
    if (--*reach < 0 || (has_rank(tensor) && !(tensor->flags & (HAS_HIDDEN | VAGUE_SHAPE))))
        return false;
    if (value->declared && value->declared->rank > 0 &&
        (!has_rank(tensor) || is_declared_otherwise(inf, value)))
        return true;
    for (uint32_t i = 0; value->producer && i < value->producer->input_count; i++)
        if (is_known_better(inf, value->producer->values[i], reach))
            return true;
    return false;
}

/* It runs a Concat whose empty input differs from the rest, but refuses one if it can tell. */
static bool may_show_unlike_parts(const struct inference *inf, const struct graph_node *node)
{
    sd_tensor whole = tensor_at(inf, outputs_of(node)[0]);
    bool unlike = false;
    for (uint32_t i = 0; i < node->input_count && node->input_count > 1; i++) {
        sd_tensor part = tensor_at(inf, node->values[i]);
        unlike |= !has_rank(part) || differing_dims(part->shape, whole->shape) > 1;
    }
    for (uint32_t i = 0; unlike && i < node->input_count; i++)
        if (is_known_better(inf, node->values[i], &(int){REACH}))
            return true;
    return false;
}

/* It takes the 0 in a Reshape's result for an entry of a spec, where it would copy a dim. */
static bool copes_with_empty(const struct inference *inf, const struct graph_node *node,
                             value_id value)
{
    static const char *const movers[] = {"Cast",  "ConstantOfShape", "Expand",    "Identity",
                                         "Pad",   "ReduceProd",      "ScatterND", "Shape",
                                         "Slice", "Transpose",       "Unsqueeze"};
    if (is_one_of(node, movers, COUNT_OF(movers)))
        return true;
    if (is_onnx_operator(node, "Concat") && node->output_count)
        return differing_dims(tensor_at(inf, value)->shape,
                              tensor_at(inf, outputs_of(node)[0])->shape) <= 1;
    return is_onnx_operator(node, "Reshape") && node->values[0] != value;
}

/* It removes an Expand whose constant spec has no entry above 1, though a 0 there does something.
 */
static bool is_emptied_by_expand(const struct inference *inf, const struct graph_node *node)
{
    sd_shape from = tensor_at(inf, node->values[0])->shape,
             to = tensor_at(inf, outputs_of(node)[0])->shape;
    for (int back = 1; is_onnx_operator(node, "Expand") && back <= to.rank; back++)
        if (to.dims[to.rank - back] == ZERO &&
            (back > from.rank || from.dims[from.rank - back] != ZERO))
            return true;
    return false;
}

/* Many of its rewrites go wrong beside a dim that is known to be 0. It copes with literals, and
 * with nodes of the main graph that only move elements or take them for sizes. */
bool trips_over_empty(const struct inference *inf, const struct value *value)
{
    if (!value->producer || !value->producer->input_count)
        return false;
    size_t count;
    value_id id = (value_id)(value - inf->net->values.at);
    const node_id *readers = readers_of(inf->net, id, &count);
    for (size_t i = 0; i < count; i++)
        if (graph_of_node(inf->net, readers[i])->parent ||
            !copes_with_empty(inf, node_at(inf->net, readers[i]), id))
            return true;
    return value->graph->parent || is_emptied_by_expand(inf, value->producer);
}

bool quirk_changes_results(const struct graph_node *node)
{
    return is_onnx_operator(node, "Gather") || is_onnx_operator(node, "Div");
}

quirk *find_quirk(const struct operation *operation)
{
    static const struct {
        const char *name;
        quirk *applies;
    } quirks[] = {{"Concat", may_show_unlike_parts}, {"Div", is_integer_reciprocal},
                  {"Gather", gathers_across_zero},   {"If", is_inlined_wrongly},
                  {"Range", has_retyped_bound},      {"Reshape", is_rewritten_reshape},
                  {"Squeeze", ends_fused_reshapes},  {"TopK", has_picked_k},
                  {"Unsqueeze", ends_fused_reshapes}};
    for (size_t i = 0; !operation->domain.size && i < COUNT_OF(quirks); i++)
        if (slice_is(operation->name, quirks[i].name))
            return quirks[i].applies;
    return operation->function ? is_called_wrongly : NULL;
}

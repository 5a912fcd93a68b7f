/* Faults in onnxruntime's loader that constant shapes set off, and that depend on how nodes are
 * wired. docs/onnxruntime.md lists them. */
#include "infer/inference.h"

enum { REACH = 64 }; /* nodes looked at behind an input; beyond them the worst is supposed */

static bool is_operator(const struct graph_node *node, const char *name)
{
    return node && !node->operation->domain.size && slice_is(node->operation->name, name);
}

static sd_tensor tensor_at(const struct inference *inf, value_id id)
{
    return inf->results.findings[id].tensor ? inf->results.findings[id].tensor : &unknown_tensor;
}

static bool has_constant_shape(sd_tensor tensor)
{
    return has_rank(tensor) && all_small_ints(tensor->shape);
}

static bool has_zero(sd_tensor tensor)
{
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        if (tensor->shape.dims[axis] == ZERO)
            return true;
    return false;
}

/* Whether a value is picked from a list, and at most shifted or scaled since. onnxruntime takes a
 * size that is picked from a constant shape for an int64 scalar, whatever its type and rank. */
static bool is_picked(const struct inference *inf, value_id id, bool as_float, int *reach)
{
    static const char *const carriers[] = {"Add", "Cast", "Div", "Identity", "Mul", "Sub"};
    const struct graph_node *node = inf->net->values.at[id].producer;
    if (as_float && dtype_is_integer(tensor_at(inf, id)->dtype))
        return false;
    for (size_t k = 0; k < COUNT_OF(carriers); k++)
        for (uint32_t i = 0; is_operator(node, carriers[k]) && i < node->input_count; i++)
            if (--*reach < 0 || is_picked(inf, node->values[i], as_float, reach))
                return true;
    return is_operator(node, "Gather") || is_operator(node, "Squeeze");
}

static bool has_picked_k(const struct inference *inf, const struct graph_node *node)
{
    return node->input_count > 1 && !(tensor_at(inf, node->values[1])->flags & SYMBOLIC) &&
           is_picked(inf, node->values[1], false, &(int){REACH});
}

static bool has_picked_float(const struct inference *inf, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        if (is_picked(inf, node->values[i], true, &(int){REACH}))
            return true;
    return false;
}

/* Whether onnxruntime replaces a value by a constant. */
static bool is_folded(const struct inference *inf, value_id id, int *reach)
{
    const struct graph_node *node = inf->net->values.at[id].producer;
    if (!node || node->has_subgraph || --*reach < 0)
        return !id || inf->net->values.at[id].role & SD_INITIALIZER;
    if (is_operator(node, "Shape") && node->input_count)
        return has_constant_shape(tensor_at(inf, node->values[0]));
    for (uint32_t i = 0; i < node->input_count; i++)
        if (!is_folded(inf, node->values[i], reach))
            return false;
    return true;
}

static bool has_computed_spec(const struct inference *inf, const struct graph_node *reshape)
{
    return reshape->input_count > 1 && !is_folded(inf, reshape->values[1], &(int){REACH * REACH});
}

/* It fuses a Reshape with the like that follow it, if they end in a constant shape. That fails if
 * the first one's spec is computed, and a 0 in the shape then copies a dim. */
static bool ends_fused_reshapes(const struct inference *inf, const struct graph_node *node)
{
    const struct value *values = inf->net->values.at;
    const struct value *input = &values[node->input_count ? node->values[0] : 0];
    const struct graph_node *before = input->producer;
    sd_tensor result = tensor_at(inf, outputs_of(node)[0]);
    return is_operator(before, "Reshape") && input->graph == values[outputs_of(node)[0]].graph &&
           has_constant_shape(result) && (has_zero(result) || has_computed_spec(inf, before));
}

/* It also replaces one computed entry of a spec by -1, which means nothing beside a 0. */
static bool is_rewritten_reshape(const struct inference *inf, const struct graph_node *node)
{
    return ends_fused_reshapes(inf, node) ||
           (has_zero(tensor_at(inf, outputs_of(node)[0])) && has_computed_spec(inf, node));
}

quirk *find_quirk(const struct operation *operation)
{
    static const struct {
        const char *name;
        quirk *applies;
    } quirks[] = {{"Range", has_picked_float},
                  {"Reshape", is_rewritten_reshape},
                  {"Squeeze", ends_fused_reshapes},
                  {"TopK", has_picked_k},
                  {"Unsqueeze", ends_fused_reshapes}};
    for (size_t i = 0; !operation->domain.size && i < COUNT_OF(quirks); i++)
        if (slice_is(operation->name, quirks[i].name))
            return quirks[i].applies;
    return NULL;
}

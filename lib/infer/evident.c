/* Finds the values of which onnxruntime knows the rank and the constant dims without our help.
 *
 * Its inference follows constants but no formulas, and reads the elements of literals alone. So a
 * value is evident if its rule gives the same constants from just that much of evident inputs. */
#include "infer/inference.h"

enum { FIRST_THOROUGH_OPSET = 11 }; /* before it, many operators are inferred only in part */

static bool is_literal(const struct value *value)
{
    return value->role & SD_INITIALIZER || (value->producer && !value->producer->input_count);
}

/* What onnxruntime can see of a value. */
static sd_tensor as_seen(const struct inference *inf, sd_node *n, const struct value *value)
{
    sd_tensor tensor = finding_of(inf, value)->tensor;
    if (!tensor || is_literal(value))
        return tensor;
    struct dims dims = dims_of(tensor->shape);
    for (int axis = 0; axis < dims.rank; axis++)
        if (!expr_is_constant(n->cx, dims.at[axis]))
            dims.at[axis] = unknown(n, CAUSE_OTHER);
    return tensor_intern(
        n->cx, &(struct sd_description){.dtype = tensor->dtype, .shape = shape_of(&dims)});
}

/* A 0 may come from reasoning about a dim that is not known. */
static bool has_constants_of(const sd_ctx *cx, sd_tensor seen, sd_tensor tensor)
{
    if (!tensor || !has_rank(tensor) || seen->shape.rank != tensor->shape.rank)
        return false;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        sd_expr dim = tensor->shape.dims[axis];
        if (expr_is_constant(cx, dim) && (dim == ZERO || dim != seen->shape.dims[axis]))
            return false;
    }
    return true;
}

/* Where a rule makes up a dim, onnxruntime may not even give a rank. */
static bool makes_up_a_dim(sd_node *n, size_t first_note, sd_tensor output)
{
    const struct sd_note_list *unknowns = &n->notes[SD_UNKNOWNS];
    for (size_t i = first_note; i < unknowns->count; i++)
        for (int axis = 0; unknowns->at[i].dim && axis < output->shape.rank; axis++)
            if (expr_contains(n->cx, output->shape.dims[axis], unknowns->at[i].dim))
                return true;
    return false;
}

static bool has_evident_inputs(const struct inference *inf, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->values[i] && !inf->results.findings[node->values[i]].evident)
            return false;
    return true;
}

/* Whether onnx's inference of a node is as thorough as its rule. */
static bool is_inferred_in_full(const struct inference *inf, const struct graph_node *node)
{
    const struct operation *operation = node->operation;
    const struct rule *rule = rule_of(inf, node);
    return rule && rule->row && rule->row->domain == ONNX &&
           (!node->input_count || operation->opset >= FIRST_THOROUGH_OPSET) &&
           !slice_is(operation->name, "TopK") && !slice_is(operation->name, "Unique");
}

static void try_node(struct inference *inf, sd_node *n, const struct graph_node *node)
{
    sd_ctx *cx = inf->cx;
    if (!is_inferred_in_full(inf, node) || !has_evident_inputs(inf, node))
        return;
    sd_tensor *inputs =
        heap_zeroed(cx, ((size_t)node->input_count + node->output_count + 1) * sizeof(sd_tensor));
    if (inputs && sd_push(cx)) {
        sd_tensor *outputs = inputs + node->input_count;
        for (uint32_t i = 0; i < node->input_count; i++)
            inputs[i] = as_seen(inf, n, &inf->net->values.at[node->values[i]]);
        present_node(n, node, inputs);
        size_t first_note = n->notes[SD_UNKNOWNS].count;
        bool runs =
            run_rule(n, rule_of(inf, node), outputs) && !(n->disputed && holds(cx, n->disputed));
        for (uint32_t i = 0; runs && i < node->output_count; i++) {
            struct value *value = &inf->net->values.at[outputs_of(node)[i]];
            finding_of(inf, value)->evident =
                has_constants_of(cx, outputs[i], finding_of(inf, value)->tensor) &&
                !is_declared_otherwise(inf, value) && !makes_up_a_dim(n, first_note, outputs[i]);
        }
        recover(cx, SD_ERR_IMPOSSIBLE);
        sd_pop(cx);
    }
    heap_free(cx, (void *)inputs);
}

void find_evident_values(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct sd_note_list notes[TOPIC_COUNT] = {{0}};
    sd_node n = {cx, .notes = notes};
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        struct value *value = &inf->net->values.at[id];
        finding_of(inf, value)->evident = value->role & (SD_INPUT | SD_INITIALIZER) &&
                                          finding_of(inf, value)->tensor &&
                                          has_rank(finding_of(inf, value)->tensor);
    }
    for (size_t i = 0; i < inf->net->graphs.count && !inf->net->graphs.at[i]->in_function; i++)
        for (uint32_t step = 0; step < inf->net->graphs.at[i]->node_count && !failed(cx); step++)
            try_node(inf, &n, &inf->net->graphs.at[i]->nodes[inf->net->graphs.at[i]->order[step]]);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        vec_free(cx, &notes[topic]);
    arena_free(cx, &n.scratch);
}

/* Why the nodes that compute sizes could not be removed. */
#include "fold/plan.h"

static bool computes_sizes(const struct inference *inf, const struct graph_node *node)
{
    sd_tensor output =
        node->output_count ? inf->results.findings[outputs_of(node)[0]].tensor : NULL;
    return is_onnx_operator(node, "Shape") || is_onnx_operator(node, "Size") ||
           is_onnx_operator(node, "Range") ||
           (output && output->elements.values && node->input_count);
}

static const char *what_it_holds(struct inference *inf, sd_tensor tensor)
{
    sd_ctx *cx = inf->cx;
    bool listed = tensor->elements.values && dtype_is_integer(tensor->dtype);
    sd_shape dims =
        listed ? (sd_shape){(int)tensor->elements.count, tensor->elements.values} : tensor->shape;
    if (!listed && tensor->elements.values)
        return "a float that is computed from sizes";
    buffer text = {0};
    buffer_puts(cx, &text, listed ? "[" : "a list of length [");
    for (int i = 0; i < dims.rank; i++) {
        buffer_puts(cx, &text, i ? ", " : "");
        buffer_puts(cx, &text, show(cx, dims.dims[i]));
    }
    buffer_puts(cx, &text, "]");
    return buffer_finish(cx, &text);
}

static const char *reason_for(const struct plan *plan, const struct graph_node *node)
{
    sd_ctx *cx = plan->cx;
    value_id output = outputs_of(node)[0];
    sd_tensor tensor = plan->inf->results.findings[output].tensor;
    sd_cond need = need_of(plan->inf, node);
    if (plan->all_sealed)
        return "onnxruntime infers this model falsely, so any change could make it fail";
    if (!tensor || plan->frozen[node->id])
        return "it is in or before a part that must stay as it is";
    if (need && need != &cond_true && !(need->flags & HAS_HIDDEN))
        return format(cx, "it enforces %s", show_cond(cx, need));
    if (tensor->flags & HAS_HIDDEN)
        return format(cx, "it gives sizes that have no formula: %s",
                      cause_text(cause_of_elements(cx, tensor)));
    size_t count;
    const node_id *readers = readers_of(plan->net, output, &count);
    const char *what = what_it_holds(plan->inf, tensor);
    if (!count || !what)
        return "it gives an output";
    return format(cx, "'%s' needs %s",
                  printable(cx, node_name(plan->net, node_at(plan->net, readers[0]))), what);
}

void explain_survivors(struct inference *inf, struct sd_note_list *notes)
{
    struct plan plan;
    if (plan_start(&plan, inf))
        freeze_nodes(&plan);
    for (node_id id = 0; id < inf->net->end_of_nodes && !failed(inf->cx); id++) {
        const struct graph_node *node = node_at(inf->net, id);
        if (node->output_count && computes_sizes(inf, node))
            (void)vec_push(inf->cx, notes,
                           with_node(inf, NOTE(.text = reason_for(&plan, node), .origin = node)));
    }
    plan_free(&plan);
}

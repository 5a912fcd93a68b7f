/* What folding must leave as it is. */
#include "fold/plan.h"

static void keep_name(struct plan *plan, value_id value)
{
    slot_of(plan, value)->name = value;
}

bool is_delicate(const struct plan *plan, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->output_count; i++) {
        const struct finding *finding = &plan->inf->results.findings[outputs_of(node)[i]];
        if (finding->spared || finding->misjudged)
            return true;
    }
    return false;
}

/* An operator with no rule may know its subgraph's values by name. What a loop requires of its body
 * as a whole is not put down to any one node in it. */
bool is_sealed(const struct plan *plan, const struct graph *graph)
{
    const struct graph_node *holder = graph->holder;
    return holder && (!rule_of(plan->inf, holder) ||
                      (need_of(plan->inf, holder) && !is_onnx_operator(holder, "If")) ||
                      is_sealed(plan, graph->parent));
}

static void freeze_graph(struct plan *plan, const struct graph *graph)
{
    bool sealed = is_sealed(plan, graph);
    for (size_t i = 0; i < graph->outputs.count; i++)
        keep_name(plan, graph->outputs.at[i].value);
    for (uint32_t step = graph->node_count; step--;) {
        const struct graph_node *node = &graph->nodes[graph->order[step]];
        plan->frozen[node->id] |= sealed || is_delicate(plan, node);
        for (uint32_t i = 0; plan->frozen[node->id] && i < node->input_count; i++) {
            const struct graph_node *producer = plan->net->values.at[node->values[i]].producer;
            if (sealed)
                keep_name(plan, node->values[i]);
            else if (producer && producer->input_count &&
                     tensor_of(plan, node->values[i])->elements.values)
                plan->frozen[producer->id] = true;
        }
    }
}

void freeze_nodes(struct plan *plan)
{
    for (size_t i = plan->net->graphs.count; i--;)
        if (!plan->net->graphs.at[i]->in_function)
            freeze_graph(plan, plan->net->graphs.at[i]);
}

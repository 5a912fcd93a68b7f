/* Inlining an If whose test is decided. The next round folds what was inside. */
#include "fold/plan.h"

static size_t nodes_in(const struct graph *graph)
{
    size_t count = graph->node_count;
    for (uint32_t i = 0; i < graph->node_count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].attribute_count; k++)
            count +=
                subgraph_at(&graph->nodes[i], k) ? nodes_in(subgraph_at(&graph->nodes[i], k)) : 0;
    return count;
}

static const struct graph *branch_of(const struct plan *plan, const struct graph_node *node,
                                     bool then)
{
    sd_node n = shown_node(plan, node);
    const struct attribute *branch =
        attribute_of_kind(&n, then ? "then_branch" : "else_branch", ATTRIBUTE_GRAPH);
    return branch ? branch->graph : NULL;
}

/* The Identity nodes that hand over the outputs that no node of the branch can write itself. */
static size_t handovers(const struct plan *plan, const struct graph *branch)
{
    size_t count = 0;
    struct map seen = {0};
    for (uint32_t i = 0; i < branch->holder->output_count; i++) {
        value_id inner = branch->outputs.at[i].value;
        const struct value *value = &plan->net->values.at[inner];
        if (!outputs_of(branch->holder)[i])
            continue;
        count += value->graph != branch || !value->producer || map_find(&seen, inner);
        map_put(plan->cx, &seen, inner, true);
    }
    map_free(plan->cx, &seen);
    return count;
}

/* Before IR version 4, an initializer of the main graph would have to be an input. */
static bool can_move_out(const struct plan *plan, const struct graph *branch)
{
    bool can = !branch->inputs.count && branch->outputs.count == branch->holder->output_count;
    for (size_t i = 0; i < branch->initializers.count; i++)
        can &= !branch->initializers.at[i].is_sparse && !lists_initializers(plan->net);
    return can;
}

/* These go wrong only with the constants that onnxruntime can fold outside a branch. */
static bool is_sheltered(struct hazard hazard)
{
    return hazard.kind == HAZARD_QUIRK &&
           (is_onnx_operator(hazard.origin, "Expand") || hazard.origin->operation->function);
}

/* Inlining shows onnxruntime more of the outputs, which may shape a loop of no trips or feed a node
 * that it infers falsely. Any other hazard around a decided If goes with it. */
static bool may_show_too_much(const struct plan *plan, const struct graph *branch)
{
    const hazard_list *hazards = &plan->inf->results.hazards;
    bool delicate = is_delicate(plan, branch->holder);
    for (size_t i = 0; i < hazards->count; i++) {
        struct hazard hazard = hazards->at[i];
        if ((delicate && (hazard.kind == HAZARD_NO_TRIP || hazard.kind == HAZARD_NODE)) ||
            (hazard.graph == branch && is_sheltered(hazard)))
            return true;
    }
    return false;
}

/* The branch that took the node's place, or NULL. */
static const struct graph *inline_if(struct plan *plan, const struct graph_node *node,
                                     struct edits *edits, struct tally *tally)
{
    if (!is_onnx_operator(node, "If") || !node->input_count)
        return NULL;
    sd_tensor test = tensor_of(plan, node->values[0]);
    sd_expr taken =
        test->dtype == SD_BOOL && test->elements.count == 1 ? test->elements.values[0] : SD_POISON;
    bool then = shown(plan, taken, SD_GE, ONE);
    const struct graph *branch = branch_of(plan, node, then), *other = branch_of(plan, node, !then);
    if (!(then || shown(plan, taken, SD_EQ, ZERO)) || !branch || !other ||
        !can_move_out(plan, branch) || may_show_too_much(plan, branch) ||
        handovers(plan, branch) > 1 + nodes_in(other))
        return NULL;
    edit_inline(edits, branch);
    tally->removed[SD_REMOVED_BRANCH] += 1 + nodes_in(other);
    tally->added += handovers(plan, branch);
    return branch;
}

static void inline_in(struct plan *plan, const struct graph *graph, struct edits *edits,
                      struct tally *tally)
{
    if (!sd_push(plan->cx))
        return;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[graph->order[i]];
        const struct graph *inlined =
            node->has_subgraph ? inline_if(plan, node, edits, tally) : NULL;
        for (uint32_t k = 0; node->has_subgraph && k < node->attribute_count; k++) {
            const struct graph *inner = subgraph_at(node, k);
            if (inner && (!inlined || inner == inlined) && !is_sealed(plan, inner))
                inline_in(plan, inner, edits, tally);
        }
        if (need_of(plan->inf, node))
            facts_add(plan->cx, need_of(plan->inf, node));
    }
    sd_pop(plan->cx);
}

bool inline_branches(struct plan *plan, struct edits *edits, struct tally *tally)
{
    size_t before = tally->removed[SD_REMOVED_BRANCH];
    if (plan->net->graphs.count > 1 && !plan->all_sealed)
        inline_in(plan, main_graph(plan->net), edits, tally);
    return tally->removed[SD_REMOVED_BRANCH] > before;
}

/* What folding must leave as it is. */
#include "fold/plan.h"

static void keep_name(struct plan *plan, value_id value)
{
    slot_of(plan, value)->name = value;
}

bool is_delicate(const struct plan *plan, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->input_count + node->output_count; i++) {
        const struct finding *finding = &plan->inf->results.findings[node->values[i]];
        if (finding->spared || finding->misjudged)
            return true;
    }
    return false;
}

/* onnxruntime may lend a buffer that is too small to a value whose shape it infers falsely. It may
 * also lose a value when it decides an If by declared shapes. Both depend on every node around. */
bool runs_by_luck(const struct inference *inf)
{
    for (size_t i = 0; i < inf->results.hazards.count; i++) {
        struct hazard hazard = inf->results.hazards.at[i];
        const struct graph_node *node = hazard.origin;
        sd_tensor first = inf->results.findings[input_at(node, 0)].tensor;
        if (hazard.kind == HAZARD_NODE && !node->has_subgraph)
            return true;
        if (hazard.kind == HAZARD_QUIRK && is_onnx_operator(node, "If") && first &&
            (first->flags & (ALL_TRACKED | SYMBOLIC)) != ALL_TRACKED)
            return true;
    }
    return false;
}

/* An operator with no rule may know its subgraph's values by name. What a loop requires of its body
 * as a whole is not put down to any one node in it. */
bool is_sealed(const struct plan *plan, const struct graph *graph)
{
    const struct graph_node *holder = graph->holder;
    if (!holder)
        return plan->all_sealed;
    return !rule_of(plan->inf, holder) ||
           (need_of(plan->inf, holder) && !is_onnx_operator(holder, "If")) ||
           is_sealed(plan, graph->parent);
}

/* ---- Pairs that onnxruntime rewrites wrongly once nothing stands between them ---- */

typedef bool is_partner(const struct plan *plan, const struct graph_node *node);

/* It turns a Gather by a Range into a Slice, which counts negative bounds from the end. */
static bool may_range_below_zero(const struct plan *plan, const struct graph_node *node)
{
    if (!is_onnx_operator(node, "Range") || as_known(plan, tensor_of(plan, outputs_of(node)[0])))
        return false;
    for (uint32_t i = 0; i < 2; i++)
        if (!shown(plan, sd_tensor_value(plan->cx, tensor_of(plan, input_at(node, i)), 0), SD_GE,
                   ZERO))
            return dtype_is_integer(tensor_of(plan, outputs_of(node)[0])->dtype);
    return false;
}

/* It moves a Transpose past a Pad with no regard to the Pad's axes. */
static bool transposes(const struct plan *plan, const struct graph_node *node)
{
    (void)plan;
    return is_onnx_operator(node, "Transpose");
}

/* Freezes the readers of each partner that a value's elements come from, and the nodes on the way.
 * Returns whether there is any. */
static bool keep_apart(struct plan *plan, value_id value, is_partner *partner, int *reach)
{
    const struct graph_node *node = plan->net->values.at[value].producer;
    if (!node || is_onnx_operator(node, "Shape") || --*reach < 0)
        return false;
    if (partner(plan, node)) {
        size_t count;
        const node_id *readers = readers_of(plan->net, value, &count);
        for (size_t i = 0; i < count; i++)
            plan->frozen[readers[i]] = true;
        return true;
    }
    bool found = false;
    for (uint32_t i = 0; i < node->input_count; i++)
        found |= keep_apart(plan, node->values[i], partner, reach);
    plan->frozen[node->id] |= found;
    return found;
}

/* It makes a Slice of a Gather by a Range that has no other reader. On a last axis that is far
 * quicker, so such a Range is not shared. */
static void keep_own_range(struct plan *plan, const struct graph_node *gather)
{
    value_id indices = input_at(gather, 1);
    const struct graph_node *range = plan->net->values.at[indices].producer;
    sd_node n = shown_node(plan, gather);
    int64_t axis = attr_int(&n, "axis", 0);
    int rank = tensor_of(plan, input_at(gather, 0))->shape.rank;
    if (is_onnx_operator(range, "Range") && rank > 1 && (axis == -1 || axis == rank - 1) &&
        !all_small_ints(tensor_of(plan, indices)->shape) && has_one_reader(plan, indices))
        plan->frozen[range->id] = true;
}

static void keep_pairs_apart(struct plan *plan, const struct graph_node *node)
{
    enum { INDICES = 1, AXES_OF_PAD = 3, REACH = 64 };
    if (is_onnx_operator(node, "Gather") &&
        tensor_of(plan, input_at(node, INDICES))->shape.rank == 1) {
        keep_apart(plan, input_at(node, INDICES), may_range_below_zero, &(int){REACH});
        keep_own_range(plan, node);
    }
    if (is_onnx_operator(node, "CenterCropPad") ||
        (is_onnx_operator(node, "Pad") && input_at(node, AXES_OF_PAD)))
        keep_apart(plan, input_at(node, 0), transposes, &(int){REACH});
}

/* ---- All together ---- */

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
            sd_tensor input = tensor_of(plan, node->values[i]);
            if (sealed)
                keep_name(plan, node->values[i]);
            else if (producer && producer->input_count &&
                     (input->elements.values || is_always_empty(input)))
                plan->frozen[producer->id] = true;
        }
    }
}

void freeze_nodes(struct plan *plan)
{
    const struct results *results = &plan->inf->results;
    for (size_t i = 0; i < results->hazards.count; i++)
        plan->frozen[results->hazards.at[i].origin->id] |=
            results->hazards.at[i].kind == HAZARD_QUIRK;
    for (node_id id = 0; id < plan->net->end_of_nodes; id++)
        keep_pairs_apart(plan, node_at(plan->net, id));
    for (size_t i = plan->net->graphs.count; i--;)
        if (!plan->net->graphs.at[i]->in_function)
            freeze_graph(plan, plan->net->graphs.at[i]);
}

/* From the steps that are needed to edits. */
#include "fold/plan.h"

/* ---- What is needed ---- */

static void mark_ports(struct plan *plan, const port_list *ports)
{
    for (size_t i = 0; i < ports->count; i++)
        slot_of(plan, ports->at[i].value)->live = true;
}

static bool is_live(const struct plan *plan, value_id value)
{
    const struct slot_of_value *slot = slot_of(plan, value);
    return value && (slot->live || (slot->name && slot_of(plan, slot->name)->live));
}

static void mark_graph(struct plan *plan, const struct graph *graph, bool *runs)
{
    runs[graph->id] = true;
    mark_ports(plan, &graph->inputs);
    mark_ports(plan, &graph->outputs);
}

/* A subgraph's steps come before its holder's. */
static void mark_live(struct plan *plan, bool *runs)
{
    mark_graph(plan, main_graph(plan->net), runs);
    for (size_t index = plan->steps.count; index--;) {
        struct step *step = &plan->steps.at[index];
        step->live = step->pinned;
        for (uint32_t i = 0; i < step->output_count; i++)
            step->live |= is_live(plan, output_of_step(step, i));
        step->live &= runs[step->graph->id];
        for (uint32_t i = 0; step->live && i < step->input_count; i++)
            slot_of(plan, step->values[i])->live = true;
        for (uint32_t k = 0; step->live && step->node && k < step->attribute_count; k++)
            if (subgraph_at(step->node, k))
                mark_graph(plan, subgraph_at(step->node, k), runs);
    }
}

/* ---- Whether it is smaller ---- */

struct census {
    size_t nodes, literals /* the Constant nodes among them */, initializers;
};

static struct census count_old(const struct plan *plan)
{
    struct census census = {plan->net->end_of_nodes};
    for (size_t i = 0; i < plan->net->graphs.count && !plan->net->graphs.at[i]->in_function; i++) {
        const struct graph *graph = plan->net->graphs.at[i];
        census.initializers += graph->initializers.count;
        for (uint32_t k = 0; k < graph->node_count; k++)
            census.literals += is_onnx_operator(&graph->nodes[k], "Constant");
    }
    return census;
}

static struct census count_new(const struct plan *plan)
{
    struct census census = {0};
    for (const struct step *step = plan->steps.at; step < plan->steps.at + plan->steps.count;
         step++) {
        bool stored = !step->op.size && !step->node && !lists_initializers(plan->net);
        *(stored ? &census.initializers : &census.nodes) += step->live;
        census.literals +=
            step->live && !stored &&
            (step->node ? is_onnx_operator(step->node, "Constant") : !step->input_count);
    }
    for (size_t i = 0; i < plan->net->graphs.count && !plan->net->graphs.at[i]->in_function; i++)
        for (size_t k = 0; k < plan->net->graphs.at[i]->initializers.count; k++)
            census.initializers += is_live(plan, plan->net->graphs.at[i]->initializers.at[k].value);
    return census;
}

/* Strictly, so that the rounds end. */
static bool is_smaller(struct census now, struct census old)
{
    size_t work = now.nodes - now.literals, old_work = old.nodes - old.literals;
    return now.nodes <= old.nodes && work <= old_work &&
           (work < old_work || now.nodes < old.nodes || now.initializers < old.initializers);
}

/* ---- Names ---- */

static bool is_made(const struct plan *plan, value_id value)
{
    return step_of(plan, value) && step_of(plan, value)->live;
}

/* A new value takes over the name, and so the declaration, of an old one that it stands for. */
static value_id name_new_value(struct plan *plan, struct edits *edits, const struct step *step,
                               bool *taken)
{
    const struct slot_of_value *slot = slot_of(plan, output_of_step(step, 0));
    const struct value *like = &plan->net->values.at[slot->likeness];
    bool inherits = like->producer && like->graph == step->graph && !taken[slot->likeness] &&
                    !is_made(plan, slot->likeness) && !slot_of(plan, slot->likeness)->name;
    value_id name = slot->name ? slot->name : inherits ? slot->likeness : 0;
    taken[name] = true;
    return name ? name : edit_new_value(edits, slice_of(step->op.size ? "folded" : "constant"));
}

static bool hides_a_name(const struct network *net, const struct value *value)
{
    for (const struct graph *outer = value->graph->parent; outer; outer = outer->parent)
        if (find_own_value(net, outer, value->name))
            return true;
    return false;
}

/* An outer value may now come earlier, or be read in a subgraph that has its name too. */
static void settle_old_names(struct plan *plan, struct edits *edits, bool *taken)
{
    for (value_id id = 1; id < plan->net->end_of_graphs; id++) {
        value_id name = slot_of(plan, id)->name;
        taken[name] |= is_made(plan, id);
    }
    for (value_id id = 1; id < plan->net->end_of_graphs; id++) {
        const struct value *value = &plan->net->values.at[id];
        value_id name = slot_of(plan, id)->name;
        bool renamed = name && name != id;
        bool stays = taken[id] || (value->producer ? is_made(plan, id) : is_live(plan, id));
        if (renamed || !stays)
            edit_drop_value(edits, id);
        if (renamed)
            edit_rename(edits, id, name);
        else if (stays && hides_a_name(plan->net, value) && !is_sealed(plan, value->graph))
            edit_rename(edits, id, edit_new_value(edits, value->name));
    }
}

/* ---- Edits ---- */

static void keep_old(struct edits *edits, const struct step *step)
{
    for (uint32_t i = 0; i < step->input_count; i++)
        if (step->values[i] != step->node->values[i])
            edit_rewire(edits, step->node, i, step->values[i]);
    if (step->node != step->place)
        edit_move_node(edits, step->node, step->place);
}

/* `old` is the node whose place it takes, if any. */
static void add_new(struct plan *plan, struct edits *edits, const struct step *step,
                    sd_tensor tensor, const struct graph_node *old)
{
    value_id output = output_of_step(step, 0);
    struct new_node node = {"",
                            step->op.at,
                            step->input_count,
                            1,
                            step->attribute_count,
                            step->values,
                            step->attributes,
                            old ? old->name : slice_of("")};
    if (!step->op.size && !lists_initializers(plan->net)) {
        edit_add_initializer(edits, step->graph, output, tensor);
        return;
    }
    if (!step->op.size) {
        struct attribute value = tensor_attribute(tensor);
        node.op = "Constant";
        node.attribute_count = 1;
        node.attributes = arena_copy(plan->cx, &plan->arena, &value, sizeof value);
    }
    edit_add_node(edits, step->graph, step->place, node);
}

/* By value: the id that edits know it by. NULL on failure. */
static const value_id *name_values(struct plan *plan, struct edits *edits)
{
    size_t old = plan->net->values.count;
    value_id *ids = arena_alloc(plan->cx, &plan->arena, plan->slots.count * sizeof *ids);
    bool *taken = arena_zeroed(plan->cx, &plan->arena, old * sizeof *taken);
    if (failed(plan->cx))
        return NULL;
    for (value_id id = 0; id < plan->slots.count; id++)
        ids[id] = id >= old && is_made(plan, id)
                      ? name_new_value(plan, edits, step_of(plan, id), taken)
                      : id;
    settle_old_names(plan, edits, taken);
    return ids;
}

/* Drops the nodes that have no step, and counts them as the sweep said, or as their holder. */
static void drop_the_rest(struct plan *plan, struct edits *edits, const bool *stays,
                          const bool *runs, struct tally *tally)
{
    for (size_t i = 0; i < plan->net->graphs.count && !plan->net->graphs.at[i]->in_function; i++) {
        const struct graph *graph = plan->net->graphs.at[i];
        for (const struct graph_node *node = graph->nodes; node < graph->nodes + graph->node_count;
             node++) {
            if (stays[node->id])
                continue;
            if (!runs[i])
                plan->reasons[node->id] = plan->reasons[graph->holder->id];
            edit_drop_node(edits, node);
            tally->removed[plan->reasons[node->id]]++;
        }
    }
}

/* The dropped node whose first output a new step now makes, or NULL. */
static const struct graph_node *predecessor(const struct plan *plan, const struct step *step,
                                            const bool *stays)
{
    value_id output = output_of_step(step, 0);
    const struct graph_node *old =
        output < plan->net->values.count ? plan->net->values.at[output].producer : NULL;
    return old && outputs_of(old)[0] == output && !stays[old->id] ? old : NULL;
}

/* A node that is spelled anew is neither removed nor added. */
static void count_new_node(const struct plan *plan, const struct graph_node *old,
                           struct tally *tally)
{
    if (old)
        tally->removed[plan->reasons[old->id]]--;
    else
        tally->added++;
}

bool commit(struct plan *plan, struct edits *edits, struct tally *tally)
{
    bool *runs = arena_zeroed(plan->cx, &plan->arena, plan->net->graphs.count * sizeof *runs);
    bool *stays = arena_zeroed(plan->cx, &plan->arena, plan->net->node_count * sizeof *stays);
    if (failed(plan->cx))
        return false;
    mark_live(plan, runs);
    const value_id *ids =
        is_smaller(count_new(plan), count_old(plan)) ? name_values(plan, edits) : NULL;
    if (!ids)
        return false;
    for (size_t index = 0; index < plan->steps.count; index++)
        if (plan->steps.at[index].node)
            stays[plan->steps.at[index].node->id] |= plan->steps.at[index].live;
    drop_the_rest(plan, edits, stays, runs, tally);
    for (size_t index = 0; index < plan->steps.count; index++) {
        struct step *step = &plan->steps.at[index];
        if (!step->live)
            continue;
        sd_tensor result = step->node ? NULL : slot_of(plan, output_of_step(step, 0))->tensor;
        for (uint32_t i = 0; i < step->input_count + step->output_count; i++)
            step->values[i] = ids[step->values[i]];
        if (step->node) {
            keep_old(edits, step);
        } else {
            const struct graph_node *old = predecessor(plan, step, stays);
            add_new(plan, edits, step, result, old);
            if (step->op.size || lists_initializers(plan->net))
                count_new_node(plan, old, tally);
        }
    }
    return !failed(plan->cx);
}

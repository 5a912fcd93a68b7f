/* Visits the nodes in order, and plans a step for each that does something. */
#include "fold/plan.h"

enum {
    MAX_PUT_OFF = 32, /* nodes in a row; taking them up again recurses */
    FUEL = 64
};

/* ---- Steps for old nodes ---- */

static bool is_random(const struct plan *plan, const struct graph_node *node)
{
    enum { TRAINING_MODE = 2, OPSET_WITHOUT_IS_TEST = 7 };
    const struct rule_row *row = rule_of(plan->inf, node)->row;
    if (!is_onnx_operator(node, "Dropout"))
        return row->random;
    value_id mode = node->input_count > TRAINING_MODE ? node->values[TRAINING_MODE] : 0;
    return plan->opset < OPSET_WITHOUT_IS_TEST ||
           (mode && sd_tensor_value(plan->cx, tensor_of(plan, mode), 0) != ZERO);
}

/* Whether the node is one of ONNX's own, and gives the same outputs for the same inputs. */
static bool is_pure(const struct plan *plan, const struct graph_node *node)
{
    const struct rule *rule = rule_of(plan->inf, node);
    return rule && rule->row && rule->row->domain == ONNX && !plan->frozen[node->id] &&
           node->output_count && outputs_of(node)[0] &&
           slot_of(plan, outputs_of(node)[0])->tensor && !is_random(plan, node);
}

/* The rules state nothing of indices that an empty result would leave unread. */
static bool has_unchecked_indices(const struct plan *plan, const struct graph_node *node)
{
    bool gathers = is_onnx_operator(node, "Gather") || is_onnx_operator(node, "GatherND") ||
                   is_onnx_operator(node, "GatherElements");
    sd_shape result = gathers ? tensor_of(plan, outputs_of(node)[0])->shape : SCALAR;
    for (int axis = 0; axis < result.rank; axis++)
        if (known_range(plan->cx, result.dims[axis]).low < 1)
            return elements_known(&tensor_of(plan, input_at(node, 1))->elements);
    return false;
}

static bool has_unknown_dims(const sd_ctx *cx, sd_tensor tensor)
{
    bool unknown = tensor->container == SD_TENSOR && !has_rank(tensor);
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        unknown |=
            !tensor->shape.dims[axis] || expr_flags(cx, tensor->shape.dims[axis]) & HAS_HIDDEN;
    return unknown;
}

/* Where a rule gave up, or went by cases, the node may require more than is known. */
static bool may_refuse(const struct plan *plan, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->input_count && !is_onnx_operator(node, "Shape"); i++) {
        sd_tensor input = tensor_of(plan, node->values[i]);
        if (node->values[i] && input->container == SD_TENSOR && !has_rank(input))
            return true;
    }
    for (uint32_t i = 0; i < node->output_count; i++)
        if (outputs_of(node)[i] && has_unknown_dims(plan->cx, tensor_of(plan, outputs_of(node)[i])))
            return true;
    return need_of(plan->inf, node) || has_unchecked_indices(plan, node);
}

static void fill_inputs(struct plan *plan, const struct graph_node *node, value_id *inputs)
{
    tuning *tune = is_pure(plan, node) ? find_tuning(node->operation->name) : NULL;
    memset(inputs, 0, node->input_count * sizeof *inputs);
    if (tune && node->input_count)
        tune(plan, node, inputs);
    for (uint32_t i = 0; i < node->input_count; i++)
        inputs[i] = inputs[i] ? inputs[i] : wanted(plan, node->values[i]);
}

value_id keep_node(struct plan *plan, const struct graph_node *node)
{
    struct step step = step_for(plan, node);
    if (failed(plan->cx))
        return 0;
    fill_inputs(plan, node, step.values);
    step.pinned = !is_pure(plan, node) || may_refuse(plan, node);
    const struct step *twin = is_pure(plan, node) ? find_twin(plan, &step) : NULL;
    for (uint32_t i = 0; i < node->output_count; i++)
        if (outputs_of(node)[i])
            substitute(plan, outputs_of(node)[i], output_of_step(twin ? twin : &step, i));
    if (!twin)
        add_step(plan, step);
    else
        plan->steps.at[twin - plan->steps.at].pinned |= step.pinned;
    if (twin && plan->reasons[node->id] == SD_REMOVED_UNUSED)
        plan->reasons[node->id] = SD_REMOVED_DUPLICATE;
    return node->output_count ? (value_id)recall(plan, STAND_IN, outputs_of(node)[0]) : 0;
}

/* ---- Nodes that are put off ---- */

static value_id make_known(struct plan *plan, const void *data, int way)
{
    value_id value = *(const value_id *)data;
    sd_tensor known = as_known(plan, tensor_of(plan, value));
    if (way)
        return known ? computed(plan, known) : 0;
    const struct graph_node *node = plan->net->values.at[value].producer;
    for (uint32_t i = 0; i < node->input_count; i++)
        wanted(plan, node->values[i]);
    value_id same = known ? held(plan, known) : 0; /* an input may have turned out equal */
    if (!same)
        keep_node(plan, node);
    return same ? same : (value_id)recall(plan, STAND_IN, value);
}

value_id wanted(struct plan *plan, value_id value)
{
    value_id found = (value_id)recall(plan, STAND_IN, value);
    if (found || !slot_of(plan, value)->depth || failed(plan->cx))
        return found ? found : value;
    sd_tensor known = as_known(plan, tensor_of(plan, value));
    found = known ? held(plan, known) : 0;
    if (!found && --plan->fuel < 0)
        found = make_known(plan, &value, 1);
    if (!found)
        found = cheapest(plan, make_known, &value, plan->fuel < 0 ? 1 : 2, SIZE_MAX);
    substitute(plan, value, found);
    if (known && known->flags & SYMBOLIC)
        learn(plan, HOLDER, known->id, found);
    return found;
}

static bool put_off(struct plan *plan, const struct graph_node *node)
{
    uint8_t depth = 0;
    bool constants = true;
    for (uint32_t i = 0; i < node->output_count; i++) {
        sd_tensor known = as_known(plan, tensor_of(plan, outputs_of(node)[i]));
        if (!known)
            return false;
        constants &= !(known->flags & SYMBOLIC);
    }
    for (uint32_t i = 0; !constants && i < node->input_count; i++)
        if (slot_of(plan, node->values[i])->depth > depth)
            depth = slot_of(plan, node->values[i])->depth;
    for (uint32_t i = 0; i < node->output_count; i++)
        slot_of(plan, outputs_of(node)[i])->depth = depth < MAX_PUT_OFF ? depth + 1 : 0;
    plan->reasons[node->id] = constants ? SD_REMOVED_CONSTANT : SD_REMOVED_SIZES;
    return depth < MAX_PUT_OFF;
}

/* Offers what a value holds to later nodes, unless another value holds it already. */
static void offer(struct plan *plan, value_id value)
{
    sd_tensor tensor = tensor_of(plan, value), known = as_known(plan, tensor);
    value_id own = wanted(plan, value), same = known ? held(plan, known) : 0;
    if (same)
        substitute(plan, value, same);
    else if (known)
        learn(plan, HOLDER, known->id, own);
    if (tensor->container == SD_TENSOR)
        offer_dims(plan, own, tensor_of(plan, own)->shape);
}

/* ---- Subgraphs ---- */

static void copy_into(struct plan *plan, value_id from, value_id to)
{
    sd_tensor known = as_known(plan, tensor_of(plan, from));
    struct recipe literal = {"Constant", .attributes = {tensor_attribute(known)}};
    struct step step = step_by(plan, known && !(known->flags & SYMBOLIC)
                                         ? literal
                                         : (struct recipe){"Identity", INPUTS(from)});
    if (step.values)
        step.values[step.input_count] = to;
    add_step(plan, step);
}

/* Makes sure that some step gives a value under its own name. */
static void publish(struct plan *plan, value_id value)
{
    value_id same = wanted(plan, value);
    const struct step *step = step_of(plan, same);
    if (slot_of(plan, same)->name == value || failed(plan->cx))
        return;
    if (step_of(plan, value) || !plan->net->values.at[value].producer) {
        same = value;
    } else if (!step || !step->op.size || step->graph != plan->graph || slot_of(plan, same)->name ||
               (step->node && plan->frozen[step->node->id])) { /* the name brings a declaration */
        copy_into(plan, same, value);
        same = value;
    }
    slot_of(plan, same)->name = value;
    substitute(plan, value, same);
}

/* What the subgraphs read of this graph is computed here, once for them all. */
static void serve_captures(struct plan *plan, const struct graph_node *node)
{
    const struct graph *graph = plan->graph;
    uint32_t index = node->id - graph->first_node;
    size_t next = 0;
    for (size_t end = graph->captures.count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (graph->captures.at[middle].node < index)
            next = middle + 1;
        else
            end = middle;
    }
    for (; next < graph->captures.count && graph->captures.at[next].node == index; next++) {
        value_id value = graph->captures.at[next].value;
        plan->fuel = FUEL;
        if (slot_of(plan, value)->name)
            publish(plan, value);
        else
            wanted(plan, value);
    }
}

static bool is_used(struct plan *plan, value_id value)
{
    size_t count;
    readers_of(plan->net, value, &count);
    return count || slot_of(plan, value)->name;
}

/* With no trip, the carried values pass through. onnxruntime shapes the scan outputs by rules of
 * its own, so they must be known or unused. */
static bool skips_loop(struct plan *plan, const struct graph_node *node)
{
    enum { TRIPS, TEST, CARRIED };
    sd_ctx *cx = plan->cx;
    if (!is_onnx_operator(node, "Loop") || node->input_count < CARRIED ||
        need_of(plan->inf, node) || plan->frozen[node->id])
        return false;
    sd_expr trips = sd_tensor_value(cx, tensor_of(plan, node->values[TRIPS]), 0);
    if (!shown(plan, trips, SD_LE, ZERO) &&
        sd_tensor_value(cx, tensor_of(plan, node->values[TEST]), 0) != ZERO)
        return false;
    for (uint32_t i = node->input_count - CARRIED; i < node->output_count; i++)
        if (outputs_of(node)[i] && is_used(plan, outputs_of(node)[i]) &&
            !as_known(plan, tensor_of(plan, outputs_of(node)[i])))
            return false;
    for (uint32_t i = 0; i < node->output_count; i++) {
        value_id output = outputs_of(node)[i];
        if (output && is_used(plan, output))
            substitute(plan, output,
                       i + CARRIED < node->input_count
                           ? wanted(plan, node->values[i + CARRIED])
                           : constant(plan, as_known(plan, tensor_of(plan, output))));
    }
    plan->reasons[node->id] = SD_REMOVED_BRANCH;
    return true;
}

static bool sweep_graph(struct plan *plan, const struct graph *graph);

static void sweep_holder(struct plan *plan, const struct graph_node *node)
{
    bool pinned = need_of(plan->inf, node) || plan->frozen[node->id] || !rule_of(plan->inf, node);
    const struct graph *graph = plan->graph;
    serve_captures(plan, node);
    for (uint32_t k = 0; k < node->attribute_count; k++) {
        size_t learnt = plan->undo.count;
        if (subgraph_at(node, k) && sd_push(plan->cx)) {
            pinned |= sweep_graph(plan, subgraph_at(node, k));
            sd_pop(plan->cx);
        }
        unlearn(plan, learnt);
    }
    plan->graph = graph;
    plan->place = node;
    keep_node(plan, node);
    if (!failed(plan->cx))
        plan->steps.at[plan->steps.count - 1].pinned = pinned;
}

/* ---- The sweep ---- */

static bool replace_node(struct plan *plan, const struct graph_node *node)
{
    struct slice op = node->operation->name;
    bool refuses = need_of(plan->inf, node);
    rewrite *idle = refuses ? NULL : find_idleness(op);
    if (!node->input_count || !node->values[0])
        return false;
    value_id same = idle ? idle(plan, node) : 0;
    bool hands_on = same;
    if (rearranges(op))
        same = shortest_chain(plan, node);
    else if (!same && !refuses && slice_is(op, "Slice"))
        same = joined_slice(plan, node);
    if (!same || failed(plan->cx))
        return false;
    if (refuses && step_of(plan, same))
        plan->steps.at[slot_of(plan, same)->step - 1].pinned = true;
    substitute(plan, outputs_of(node)[0], same);
    plan->reasons[node->id] =
        hands_on || same == wanted(plan, node->values[0]) ? SD_REMOVED_IDLE : SD_REMOVED_LAYOUT;
    return true;
}

/* The facts so far may show more than the inference did. */
static bool turns_out_empty(const struct plan *plan, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->output_count; i++)
        if (is_always_empty(tensor_of(plan, outputs_of(node)[i])) &&
            trips_over_empty(plan->inf, &plan->net->values.at[outputs_of(node)[i]]))
            return true;
    return false;
}

static void sweep_node(struct plan *plan, const struct graph_node *node)
{
    plan->frozen[node->id] |= turns_out_empty(plan, node);
    bool pure = is_pure(plan, node);
    if (pure && !need_of(plan->inf, node) && put_off(plan, node))
        return;
    if (node->has_subgraph && skips_loop(plan, node))
        return;
    if (node->has_subgraph)
        sweep_holder(plan, node);
    else if (!pure || !replace_node(plan, node))
        keep_node(plan, node);
    if (need_of(plan->inf, node))
        facts_add(plan->cx, need_of(plan->inf, node));
    /* A later node may do without a stretched or rearranged tensor, unless a formula reads it. */
    bool may_go = pure && rearranges(node->operation->name) &&
                  !(tensor_of(plan, outputs_of(node)[0])->flags & HAS_HIDDEN);
    for (uint32_t i = 0; i < node->output_count && !may_go && !plan->frozen[node->id]; i++)
        if (outputs_of(node)[i])
            offer(plan, outputs_of(node)[i]);
}

static void offer_initializers(struct plan *plan, const struct graph *graph)
{
    for (size_t i = 0; i < graph->initializers.count; i++) {
        value_id value = graph->initializers.at[i].value;
        sd_tensor known = as_known(plan, tensor_of(plan, value));
        if (known && !graph->initializers.at[i].is_sparse &&
            !recall(plan, LITERAL + graph->id, known->id))
            learn(plan, LITERAL + graph->id, known->id, value);
        if (known && !graph->initializers.at[i].is_sparse && !slot_of(plan, value)->name)
            substitute(plan, value, constant(plan, known));
    }
}

/* Returns whether it has a step that must stay. */
static bool sweep_graph(struct plan *plan, const struct graph *graph)
{
    size_t first = plan->steps.count;
    plan->graph = graph;
    offer_initializers(plan, graph);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        value_id input = graph->inputs.at[i].value;
        if (tensor_of(plan, input)->container == SD_TENSOR)
            offer_dims(plan, input, tensor_of(plan, input)->shape);
    }
    for (uint32_t i = 0; i < graph->node_count && !failed(plan->cx); i++) {
        plan->place = &graph->nodes[graph->order[i]];
        plan->fuel = FUEL;
        sweep_node(plan, plan->place);
    }
    plan->place = NULL;
    for (size_t i = 0; i < graph->outputs.count; i++) {
        plan->fuel = FUEL;
        if (plan->net->values.at[graph->outputs.at[i].value].graph == graph)
            publish(plan, graph->outputs.at[i].value);
    }
    while (first < plan->steps.count && !plan->steps.at[first].pinned)
        first++;
    return first < plan->steps.count;
}

void sweep(struct plan *plan)
{
    freeze_nodes(plan);
    sweep_graph(plan, main_graph(plan->net));
}

/* Finds the values that must be written as they were declared.
 *
 * onnxruntime infers every subgraph when it loads a model, from the annotations around it. With
 * sharper ones it can refuse a branch that never runs, or give a loop of no trips another shape. So
 * all that leads to such a place is spared, back to the values whose annotations tell it nothing
 * new. */
#include "infer/inference.h"

enum { MAX_ROUNDS = 8 };
enum { MAX_SIBLINGS = 64 }; /* readers of one value that are searched for duplicates */

struct sweep {
    struct inference *inf;
    bool corrects; /* some declaration, from which onnxruntime may have learnt the rest */
    VEC(value_id) pending;
    size_t spared;
};

bool is_declared_otherwise(const struct inference *inf, const struct value *value)
{
    sd_ctx *cx = inf->cx;
    sd_shape shape = sd_tensor_shape(finding_of(inf, value)->tensor);
    const struct declaration *declared = value->declared;
    if (!declared || declared->rank == SD_NO_RANK || shape.rank == SD_NO_RANK)
        return false;
    for (int axis = 0; axis < declared->rank && axis < shape.rank; axis++)
        if (declared->dims[axis].size >= 0 &&
            shape.dims[axis] != sd_int(cx, declared->dims[axis].size))
            return true;
    return declared->rank != shape.rank;
}

bool declares_otherwise(const struct inference *inf, const struct graph *graph)
{
    for (value_id id = graph->first_value; id < graph->end_value; id++)
        if (is_declared_otherwise(inf, &inf->net->values.at[id]))
            return true;
    for (uint32_t i = 0; i < graph->node_count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].attribute_count; k++)
            if (graph->nodes[i].attributes[k].kind == ATTRIBUTE_GRAPH &&
                declares_otherwise(inf, graph->nodes[i].attributes[k].graph))
                return true;
    return false;
}

/* Elements count as news, since onnxruntime folds them once the shapes behind them are constant. */
static bool tells_nothing_new(const struct sweep *sweep, const struct value *value)
{
    const struct inference *inf = sweep->inf;
    sd_ctx *cx = inf->cx;
    sd_tensor tensor = finding_of(inf, value)->tensor;
    const struct declaration *declared = value->declared;
    if (value->role & (SD_INPUT | SD_INITIALIZER))
        return true;
    if (sweep->corrects)
        return false;
    if (finding_of(inf, value)->evident)
        return true;
    if (!tensor || !declared || !has_rank(tensor) || declared->rank != tensor->shape.rank ||
        tensor->elements.values || tensor->flags & (ALL_TRACKED | VAGUE_SHAPE))
        return false;
    for (int axis = 0; axis < declared->rank; axis++)
        if (expr_is_constant(cx, tensor->shape.dims[axis]) && declared->dims[axis].size < 0)
            return false;
    return true;
}

static void spare(struct sweep *sweep, value_id id)
{
    struct value *value = &sweep->inf->net->values.at[id];
    if (!id || finding_of(sweep->inf, value)->spared || tells_nothing_new(sweep, value))
        return;
    finding_of(sweep->inf, value)->spared = vec_push(sweep->inf->cx, &sweep->pending, id);
    sweep->spared += finding_of(sweep->inf, value)->tensor != NULL;
}

static void spare_graph(struct sweep *sweep, const struct graph *graph);

/* Spares what a node reads, in its subgraphs too. */
static void spare_node(struct sweep *sweep, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        spare(sweep, node->values[i]);
    for (uint32_t k = 0; node->has_subgraph && k < node->attribute_count; k++)
        if (node->attributes[k].kind == ATTRIBUTE_GRAPH)
            spare_graph(sweep, node->attributes[k].graph);
}

static void spare_graph(struct sweep *sweep, const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        spare_node(sweep, &graph->nodes[i]);
    for (size_t i = 0; i < graph->outputs.count; i++)
        spare(sweep, graph->outputs.at[i].value);
}

/* onnxruntime merges duplicate nodes, and keeps the annotations of either. */
static void spare_duplicates(struct sweep *sweep, const struct graph_node *node)
{
    const struct inference *inf = sweep->inf;
    size_t count = 0;
    const node_id *readers =
        node->input_count ? readers_of(inf->net, node->values[0], &count) : NULL;
    for (size_t i = 0; i < count && i < MAX_SIBLINGS; i++) {
        const struct graph_node *other = node_at(inf->net, readers[i]);
        if (other->operation != node->operation || other->output_count != node->output_count ||
            other->values[0] != node->values[0])
            continue;
        for (uint32_t k = 0; k < node->output_count; k++)
            if (inf->results.findings[outputs_of(other)[k]].tensor ==
                inf->results.findings[outputs_of(node)[k]].tensor)
                spare(sweep, outputs_of(other)[k]);
    }
}

/* The same for a node that does nothing, and the one before it. */
static void spare_copies(struct sweep *sweep, value_id id)
{
    size_t count;
    const node_id *readers = readers_of(sweep->inf->net, id, &count);
    for (size_t i = 0; i < count; i++) {
        const struct graph_node *reader = node_at(sweep->inf->net, readers[i]);
        if (may_be_idle(sweep->inf, reader) && reader->values[0] == id)
            spare(sweep, outputs_of(reader)[0]);
    }
}

static void spare_sources(struct sweep *sweep, value_id id)
{
    const struct value *value = &sweep->inf->net->values.at[id];
    spare_copies(sweep, id);
    if (value->producer) {
        spare_duplicates(sweep, value->producer);
        spare_node(sweep, value->producer);
        return;
    }
    const struct graph_node *holder = value->graph->holder;
    for (uint32_t i = 0; i < holder->input_count; i++)
        spare(sweep, holder->values[i]);
}

static bool any_misjudged(const struct inference *inf, const value_id *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (inf->results.findings[values[i]].misjudged)
            return true;
    return false;
}

static void misjudge_outputs(struct inference *inf, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->output_count; i++)
        inf->results.findings[outputs_of(node)[i]].misjudged = outputs_of(node)[i];
}

/* What onnxruntime infers falsely spreads as far as it knows the other inputs on the way, so those
 * are spared too. Returns whether it reaches any node or output of the graph. */
static bool spare_spread(struct sweep *sweep, const struct graph *graph)
{
    struct inference *inf = sweep->inf;
    bool reached = false;
    for (uint32_t step = 0; step < graph->node_count; step++) {
        const struct graph_node *node = &graph->nodes[graph->order[step]];
        bool fed = any_misjudged(inf, node->values, node->input_count);
        for (uint32_t k = 0; node->has_subgraph && k < node->attribute_count && !fed; k++)
            fed = node->attributes[k].kind == ATTRIBUTE_GRAPH &&
                  spare_spread(sweep, node->attributes[k].graph);
        if (fed) {
            spare_node(sweep, node);
            misjudge_outputs(inf, node);
        }
        reached |= fed;
    }
    for (size_t i = 0; i < graph->outputs.count; i++)
        reached |= inf->results.findings[graph->outputs.at[i].value].misjudged;
    return reached;
}

static void spare_pending(struct sweep *sweep)
{
    while (sweep->pending.count)
        spare_sources(sweep, sweep->pending.at[--sweep->pending.count]);
}

static void warn_if_spared(struct sweep *sweep, const struct graph_node *node,
                           enum hazard_kind kind)
{
    static const char *const harms[] = {[HAZARD_SUBGRAPH] = "refuse a subgraph that never runs",
                                        [HAZARD_NO_TRIP] = "shape a loop of no trips differently",
                                        [HAZARD_NODE] = "infer it otherwise than it runs it",
                                        [HAZARD_QUIRK] = "refuse it"};
    sd_ctx *cx = sweep->inf->cx;
    spare_pending(sweep);
    if (sweep->spared)
        (void)vec_push(cx, &sweep->inf->results.sparings,
                       format(cx,
                              "shapes around node '%s' stay as declared, or onnxruntime could %s",
                              printable(cx, node_name(sweep->inf->net, node)), harms[kind]));
    sweep->spared = 0;
}

static void spare_readers(struct sweep *sweep, value_id id)
{
    struct network *net = sweep->inf->net;
    size_t count;
    const node_id *readers = readers_of(net, id, &count);
    for (size_t i = 0; i < count; i++) {
        const struct graph_node *reader = node_at(net, readers[i]);
        value_id result = reader->output_count ? outputs_of(reader)[0] : 0;
        spare(sweep, result);
        if (net->values.at[result].graph == net->values.at[id].graph &&
            serves_only_shapes(sweep->inf, result))
            spare_readers(sweep, result);
    }
}

/* What a subgraph reads must not seem unused, as it would once the Shapes after it are folded. */
static void spare_after_captures(struct sweep *sweep, const struct graph *graph, uint32_t index)
{
    for (size_t i = 0; graph->nodes[index].has_subgraph && i < graph->captures.count; i++)
        if (graph->captures.at[i].node == index &&
            serves_only_shapes(sweep->inf, graph->captures.at[i].value))
            spare_readers(sweep, graph->captures.at[i].value);
}

static void avoid(struct sweep *sweep, struct hazard hazard)
{
    const struct graph *graph = hazard.graph;
    if (graph->in_function || hazard.kind == HAZARD_NODE || hazard.kind == HAZARD_QUIRK) {
        /* A function is not annotated, but is inferred at each call. */
        const struct graph_node *node =
            graph->in_function ? hazard.origin : &graph->nodes[hazard.index];
        spare_node(sweep, node);
        /* With a known result, onnxruntime may also move a Transpose past the node. */
        bool whole =
            hazard.kind == HAZARD_QUIRK ||
            (node->input_count &&
             is_onnx_operator(sweep->inf->net->values.at[node->values[0]].producer, "Transpose"));
        for (uint32_t i = 0; whole && i < node->output_count; i++)
            spare(sweep, outputs_of(node)[i]);
        if (hazard.kind == HAZARD_NODE)
            misjudge_outputs(sweep->inf, node);
        else if (hazard.kind == HAZARD_QUIRK)
            spare_after_captures(sweep, graph, hazard.index);
    } else if (hazard.kind == HAZARD_NO_TRIP) {
        spare(sweep, graph->outputs.at[hazard.index].value);
        /* To correct a declaration in the body would change what it infers, too. */
        for (value_id id = graph->first_value; id < graph->end_value; id++)
            if (is_declared_otherwise(sweep->inf, &sweep->inf->net->values.at[id]))
                spare(sweep, id);
    } else {
        spare_graph(sweep, graph);
    }
    warn_if_spared(sweep, hazard.origin, hazard.kind);
}

static bool is_real(const struct inference *inf, struct hazard hazard)
{
    if (hazard.kind == HAZARD_QUIRK) {
        const struct graph_node *node = &hazard.graph->nodes[hazard.index];
        if (!inf->results.handlers[node->operation->id].quirk(inf, node))
            return false;
    }
    return holds(inf->cx, hazard.when);
}

static void note_empty_values(struct inference *inf, hazard_list *real)
{
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        const struct value *value = &inf->net->values.at[id];
        const struct graph_node *node = value->producer;
        if (is_always_empty(finding_of(inf, value)->tensor) && trips_over_empty(inf, value))
            (void)vec_push(inf->cx, real,
                           (struct hazard){HAZARD_QUIRK, value->graph,
                                           node->id - value->graph->first_node, &cond_true, node});
    }
}

static void move_real_hazards(struct inference *inf, hazard_list *possible, hazard_list *real)
{
    size_t left = 0;
    for (size_t i = 0; i < possible->count; i++) {
        struct hazard hazard = possible->at[i];
        if (is_real(inf, hazard)) {
            if (hazard.kind == HAZARD_QUIRK &&
                quirk_changes_results(&hazard.graph->nodes[hazard.index]))
                hazard.kind = HAZARD_NODE;
            (void)vec_push(inf->cx, real, hazard);
        } else if (hazard.kind == HAZARD_QUIRK) {
            possible->at[left++] = hazard;
        }
    }
    possible->count = left;
}

static void avoid_from(struct inference *inf, const hazard_list *hazards, size_t first)
{
    struct sweep sweep = {inf, declares_otherwise(inf, main_graph(inf->net))};
    const struct graph_node *disputed = NULL;
    for (size_t i = first; i < hazards->count; i++) {
        avoid(&sweep, hazards->at[i]);
        if (!disputed && hazards->at[i].kind == HAZARD_NODE)
            disputed = hazards->at[i].origin;
    }
    if (disputed) {
        spare_spread(&sweep, main_graph(inf->net));
        warn_if_spared(&sweep, disputed, HAZARD_NODE);
    }
    vec_free(inf->cx, &sweep.pending);
}

/* A shape that is spared may leave a spec unfolded, and so set off another quirk. */
void spare_values(struct inference *inf)
{
    hazard_list *possible = &inf->results.hazards, real = {0};
    move_real_hazards(inf, possible, &real);
    note_empty_values(inf, &real);
    if (real.count)
        find_evident_values(inf);
    for (size_t avoided = 0, round = 0; avoided < real.count && round < MAX_ROUNDS; round++) {
        avoid_from(inf, &real, avoided);
        avoided = real.count;
        move_real_hazards(inf, possible, &real);
    }
    vec_free(inf->cx, possible);
    *possible = real;
}

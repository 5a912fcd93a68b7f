/* Finds the values that must be written as they were declared.
 *
 * onnxruntime infers every subgraph when it loads a model, from the annotations around it. With
 * sharper ones it can refuse a branch that never runs, or give a loop of no trips another shape. So
 * all that leads to such a place is spared, back to the values whose annotations tell it nothing
 * new. */
#include "infer/model.h"

struct sweep {
    sd_model *model;
    VEC(value_id) pending;
    size_t spared;
};

/* Elements count as news, since onnxruntime folds them once the shapes behind them are constant. */
static bool tells_nothing_new(sd_ctx *cx, const struct value *value)
{
    sd_tensor tensor = value->tensor;
    const struct declaration *declared = value->declared;
    if (value->evident || value->role & (SD_INPUT | SD_INITIALIZER))
        return true;
    if (!tensor || !declared || !has_rank(tensor) || declared->rank != tensor->shape.rank ||
        tensor->values || tensor->flags & VAGUE_SHAPE)
        return false;
    int64_t size;
    for (int axis = 0; axis < declared->rank; axis++)
        if (sd_to_int(cx, tensor->shape.dims[axis], &size) ? size != declared->dims[axis].size
                                                           : declared->dims[axis].size >= 0)
            return false;
    return true;
}

static void spare(struct sweep *sweep, value_id id)
{
    struct value *value = &sweep->model->values.at[id];
    if (!id || value->spared || tells_nothing_new(sweep->model->cx, value))
        return;
    value->spared = vec_push(sweep->model->cx, &sweep->pending, id);
    sweep->spared += value->tensor != NULL;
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

static void spare_sources(struct sweep *sweep, const struct value *value)
{
    if (value->producer) {
        spare_node(sweep, value->producer);
        return;
    }
    const struct graph_node *holder = value->graph->holder;
    for (uint32_t i = 0; i < holder->input_count; i++)
        spare(sweep, holder->values[i]);
}

static void avoid(struct sweep *sweep, struct hazard hazard)
{
    static const char *const harms[] = {[HAZARD_SUBGRAPH] = "refuse a subgraph that never runs",
                                        [HAZARD_NO_TRIP] = "shape a loop of no trips differently",
                                        [HAZARD_NODE] = "infer it otherwise than it runs it"};
    sd_model *model = sweep->model;
    sd_ctx *cx = model->cx;
    sweep->spared = 0;
    if (hazard.graph->in_function) /* which is not annotated, but is inferred at each call */
        spare_node(sweep, hazard.origin);
    else if (hazard.kind == HAZARD_NODE)
        spare_node(sweep, &hazard.graph->nodes[hazard.index]);
    else if (hazard.kind == HAZARD_NO_TRIP)
        spare(sweep, hazard.graph->outputs.at[hazard.index].value);
    else
        spare_graph(sweep, hazard.graph);
    while (sweep->pending.count)
        spare_sources(sweep, &model->values.at[sweep->pending.at[--sweep->pending.count]]);
    if (sweep->spared)
        (void)vec_push(
            cx, &model->results.sparings,
            format(cx,
                   "the shapes that lead to node '%s' stay as declared, or onnxruntime could %s",
                   printable(cx, node_name(model, hazard.origin)), harms[hazard.kind]));
}

static bool is_operator(const struct graph_node *node, const char *name)
{
    return node && !node->operation->domain.size && slice_is(node->operation->name, name);
}

/* onnxruntime takes a list of one size for a scalar once it has gathered it from a constant shape.
 */
static bool may_pass_for_scalar(const sd_model *model, value_id id, int *reach)
{
    static const char *const carriers[] = {"Add", "Cast", "Div", "Identity", "Mul", "Sub"};
    const struct graph_node *node = model->values.at[id].producer;
    for (size_t k = 0; k < COUNT_OF(carriers); k++)
        for (uint32_t i = 0; is_operator(node, carriers[k]) && i < node->input_count; i++)
            if (--*reach < 0 || may_pass_for_scalar(model, node->values[i], reach))
                return true;
    return is_operator(node, "Gather");
}

static bool is_real(sd_model *model, struct hazard hazard)
{
    enum { REACH = 64, K = 1 };
    if (!holds(model->cx, hazard.when))
        return false;
    const struct graph_node *node =
        hazard.kind == HAZARD_NODE ? &hazard.graph->nodes[hazard.index] : NULL;
    return !is_operator(node, "TopK") || may_pass_for_scalar(model, node->values[K], &(int){REACH});
}

void spare_values(sd_model *model)
{
    sd_ctx *cx = model->cx;
    struct results *results = &model->results;
    size_t real = 0;
    for (size_t i = 0; i < results->hazards.count; i++)
        if (is_real(model, results->hazards.at[i]))
            results->hazards.at[real++] = results->hazards.at[i];
    results->hazards.count = real;
    if (real)
        find_evident_values(model);
    struct sweep sweep = {model};
    for (size_t i = 0; i < real; i++)
        avoid(&sweep, results->hazards.at[i]);
    vec_free(cx, &sweep.pending);
}

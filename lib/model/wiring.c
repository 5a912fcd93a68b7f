/* A model's graphs and nodes, as callers walk them. */
#include "model/model.h"

#include <symdim/graph.h>

static const struct graph *checked_graph(sd_model *model, size_t index)
{
    if (!model_idle(model))
        return NULL;
    if (index < model->net.graphs.count && !model->net.graphs.at[index]->in_function)
        return model->net.graphs.at[index];
    record_error(model->cx, SD_ERR_ARGUMENT, "the model has no graph number %zu", index);
    return NULL;
}

size_t sd_model_node_count(sd_model *model)
{
    return model_idle(model) ? model->net.end_of_nodes : 0;
}

static const struct graph_node *checked_node(sd_model *model, size_t index)
{
    if (index < sd_model_node_count(model))
        return node_at(&model->net, (node_id)index);
    if (model)
        record_error(model->cx, SD_ERR_ARGUMENT, "the model has no node number %zu", index);
    return NULL;
}

static size_t number_of(value_id id)
{
    return id ? id - 1 : SD_NONE;
}

size_t sd_model_graph_nodes(sd_model *model, size_t graph, size_t *nodes, size_t capacity)
{
    const struct graph *found = checked_graph(model, graph);
    for (size_t i = 0; found && i < found->node_count && i < capacity; i++)
        nodes[i] = found->nodes[i].id;
    return found ? found->node_count : 0;
}

static size_t list_ports(const port_list *ports, size_t *values, size_t capacity)
{
    for (size_t i = 0; i < ports->count && i < capacity; i++)
        values[i] = number_of(ports->at[i].value);
    return ports->count;
}

size_t sd_model_graph_inputs(sd_model *model, size_t graph, size_t *values, size_t capacity)
{
    const struct graph *found = checked_graph(model, graph);
    return found ? list_ports(&found->inputs, values, capacity) : 0;
}

size_t sd_model_graph_outputs(sd_model *model, size_t graph, size_t *values, size_t capacity)
{
    const struct graph *found = checked_graph(model, graph);
    return found ? list_ports(&found->outputs, values, capacity) : 0;
}

const sd_node *sd_model_node(sd_model *model, size_t node)
{
    const struct graph_node *found = checked_node(model, node);
    if (!found || !vec_reserve(model->cx, &model->shown_inputs, (size_t)found->input_count + 1))
        return NULL;
    for (uint32_t i = 0; i < found->input_count; i++) {
        value_id id = found->values[i];
        model->shown_inputs.at[i] = !id                          ? NULL
                                    : model->inf.results.current ? public_tensor(model, id)
                                                                 : &unknown_tensor;
    }
    model->shown_node = (sd_node){model->cx};
    present_node(&model->shown_node, found, model->shown_inputs.at);
    return failed(model->cx) ? NULL : &model->shown_node;
}

const char *sd_model_node_name(sd_model *model, size_t node)
{
    const struct graph_node *found = checked_node(model, node);
    const char *name = found ? name_text(&model->net, found->name) : NULL;
    return found && !failed(model->cx) ? name : NULL;
}

size_t sd_model_node_graph(sd_model *model, size_t node)
{
    return checked_node(model, node) ? graph_of_node(&model->net, (node_id)node)->id : SD_NONE;
}

static size_t list_values(const value_id *ids, size_t count, size_t *values, size_t capacity)
{
    for (size_t i = 0; i < count && i < capacity; i++)
        values[i] = number_of(ids[i]);
    return count;
}

size_t sd_model_node_inputs(sd_model *model, size_t node, size_t *values, size_t capacity)
{
    const struct graph_node *found = checked_node(model, node);
    return found ? list_values(found->values, found->input_count, values, capacity) : 0;
}

size_t sd_model_node_outputs(sd_model *model, size_t node, size_t *values, size_t capacity)
{
    const struct graph_node *found = checked_node(model, node);
    return found ? list_values(outputs_of(found), found->output_count, values, capacity) : 0;
}

size_t sd_model_subgraph(sd_model *model, size_t node, const char *attribute)
{
    const struct graph_node *found = checked_node(model, node);
    for (uint32_t k = 0; found && attribute && k < found->attribute_count; k++)
        if (subgraph_at(found, k) && slice_is(found->attributes[k].name, attribute))
            return subgraph_at(found, k)->id;
    return SD_NONE;
}

size_t sd_model_producer(sd_model *model, size_t value)
{
    value_id id = value_at(model, value);
    const struct graph_node *producer = id ? model->net.values.at[id].producer : NULL;
    return producer ? producer->id : SD_NONE;
}

size_t sd_model_readers(sd_model *model, size_t value, size_t *nodes, size_t capacity)
{
    value_id id = value_at(model, value);
    size_t count = 0;
    const node_id *readers = id ? readers_of(&model->net, id, &count) : NULL;
    for (size_t i = 0; i < count && i < capacity; i++)
        nodes[i] = readers[i];
    return count;
}

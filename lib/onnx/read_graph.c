/* GraphProto and NodeProto. */
#include "onnx/onnx.h"

enum { MAX_NODES = 1 << 28, LARGE_TENSOR = 4 << 10, RELEASE_INTERVAL = 4 << 20 };

/* A node's input that was not yet defined when the node was read. */
struct forward_use {
    struct slice name;
    uint32_t node, input;
};

static void read_input(struct reader *reader, struct graph *graph, struct slice name)
{
    sd_ctx *cx = reader->wire.cx;
    value_id id = name.size ? find_own_value(reader->model, graph, name) : 0;
    if (name.size && !id)
        (void)vec_push(
            cx, &reader->forward_uses,
            (struct forward_use){name, graph->node_count, (uint32_t)reader->inputs.count});
    (void)vec_push(cx, &reader->inputs, id);
}

static void read_output(struct reader *reader, struct graph *graph, struct slice name)
{
    value_id id = name.size ? define_value(reader->model, graph, name) : 0;
    if (id)
        reader->model->values.at[id].producer = &graph->nodes[graph->node_count];
    (void)vec_push(reader->wire.cx, &reader->outputs, id);
}

static void store_lists(struct reader *reader, struct graph_node *node)
{
    sd_ctx *cx = reader->wire.cx;
    struct arena *arena = &reader->model->arena;
    size_t inputs = reader->inputs.count, outputs = reader->outputs.count,
           attributes = reader->attributes.count;
    if (inputs + outputs + attributes > MAX_NODES)
        record_error(cx, SD_ERR_LIMIT, "a node's lists may hold %d entries", MAX_NODES);
    value_id *values = arena_alloc(cx, arena, (inputs + outputs) * sizeof *values);
    if (attributes)
        node->attributes =
            arena_copy(cx, arena, reader->attributes.at, attributes * sizeof *node->attributes);
    if (failed(cx))
        return;
    for (size_t i = 0; i < inputs + outputs; i++)
        values[i] = i < inputs ? reader->inputs.at[i] : reader->outputs.at[i - inputs];
    node->values = values;
    node->input_count = (uint32_t)inputs;
    node->output_count = (uint32_t)outputs;
    node->attribute_count = (uint32_t)attributes;
}

static void read_node(struct reader *reader, struct graph *graph, struct slice bytes)
{
    struct graph_node node = {{"", 0}};
    struct slice domain = node.name, op = node.name, overload = node.name;
    reader->inputs.count = reader->outputs.count = reader->attributes.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field) {
        if (field.number == NODE_INPUT) {
            read_input(reader, graph, field.data);
        } else if (field.number == NODE_OUTPUT) {
            read_output(reader, graph, field.data);
        } else if (field.number == NODE_ATTRIBUTE) {
            struct attribute attribute = read_attribute(reader, field.data);
            node.has_subgraph |= attribute.kind == ATTRIBUTE_GRAPH;
            node.has_reference |= attribute.kind == ATTRIBUTE_REFERENCE;
            (void)vec_push(reader->wire.cx, &reader->attributes, attribute);
        } else if (field.number == NODE_NAME || field.number == NODE_OP_TYPE) {
            *(field.number == NODE_NAME ? &node.name : &op) = field.data;
        } else if (field.number == NODE_DOMAIN || field.number == NODE_OVERLOAD) {
            *(field.number == NODE_DOMAIN ? &domain : &overload) = field.data;
        }
    }
    node.operation = find_operation(reader, domain, op, overload);
    store_lists(reader, &node);
    graph->nodes[graph->node_count++] = node;
}

static void resolve_forward_uses(struct reader *reader, struct graph *graph)
{
    sd_ctx *cx = reader->wire.cx;
    for (size_t i = 0; i < reader->forward_uses.count && !failed(cx); i++) {
        struct forward_use use = reader->forward_uses.at[i];
        struct graph_node *node = &graph->nodes[use.node];
        ((value_id *)node->values)[use.input] = use_value(reader->model, graph, use.name);
        if (sd_status(cx) == SD_ERR_FORMAT)
            prefix_error(cx, "node '%s': ", printable(cx, node_name(reader->model, node)));
    }
    reader->forward_uses.count = 0;
}

void release_behind(const sd_model *model, struct field field, const char **released)
{
    if (model->source->mapped && field.start - *released > RELEASE_INTERVAL &&
        field.data.size > LARGE_TENSOR) {
        release_pages((struct slice){*released, (size_t)(field.start - *released)});
        *released = field.start;
    }
}

/* The fields of `number` in a graph's bytes: how many, and the part of the bytes that holds them.
 */
struct stretch {
    size_t count;
    struct slice bytes;
};

static void extend(struct stretch *stretch, struct field field)
{
    const char *start = stretch->count++ ? stretch->bytes.at : field.start;
    stretch->bytes = (struct slice){start, (size_t)(field.data.at + field.data.size - start)};
}

static void read_stretch(struct reader *reader, struct graph *graph, struct stretch nodes,
                         uint32_t number)
{
    sd_model *model = reader->model;
    if (nodes.count > MAX_NODES)
        record_error(model->cx, SD_ERR_LIMIT, "a graph may have %d nodes", MAX_NODES);
    if (failed(model->cx))
        return;
    graph->nodes = arena_alloc(model->cx, &model->arena, nodes.count * sizeof *graph->nodes);
    size_t values = nodes.count + nodes.count / 16;
    if (vec_reserve(model->cx, &model->values, values))
        table_reserve(model->cx, &model->value_table, model->values.count + nodes.count);
    const char *released = nodes.bytes.at;
    struct field field;
    FOR_FIELDS (&reader->wire, nodes.bytes, field) {
        if (field.number == number)
            read_node(reader, graph, field.data);
        release_behind(reader->model, field, &released);
    }
    model->node_count += graph->node_count;
    resolve_forward_uses(reader, graph);
}

void read_nodes(struct reader *reader, struct graph *graph, uint32_t number)
{
    struct stretch nodes = {0};
    struct field field;
    FOR_FIELDS (&reader->wire, graph->bytes, field)
        if (field.number == number)
            extend(&nodes, field);
    read_stretch(reader, graph, nodes, number);
}

void read_subgraphs(struct reader *reader, struct graph *graph)
{
    sd_model *model = reader->model;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct graph_node *node = &graph->nodes[i];
        for (uint32_t k = 0; node->has_subgraph && k < node->attribute_count && !failed(model->cx);
             k++) {
            struct attribute *attribute = &node->attributes[k];
            if (attribute->kind != ATTRIBUTE_GRAPH)
                continue;
            struct slice bytes = *attribute->strings;
            attribute->graph = graph_new(model, graph, node);
            if (attribute->graph) {
                attribute->graph->bytes = bytes;
                read_graph(reader, attribute->graph);
            }
        }
    }
    order_nodes(model, graph);
}

static void read_initializer(struct reader *reader, struct graph *graph, struct field field)
{
    sd_model *model = reader->model;
    struct slice name = {"", 0};
    sd_tensor tensor = (field.number == GRAPH_INITIALIZER ? read_tensor : read_sparse_tensor)(
        reader, field.data, &name);
    if (field.data.size >
        LARGE_TENSOR) /* so that looking the name up does not map its page again */
        name.at = arena_copy(model->cx, &model->arena, name.at, name.size);
    value_id id = failed(model->cx) ? 0 : find_own_value(model, graph, name);
    id = id || failed(model->cx)
             ? id
             : define_value(model, graph, name); /* a later one replaces an earlier */
    if (id) {
        model->values.at[id].tensor = tensor;
        model->values.at[id].role |= SD_INITIALIZER;
    }
}

static void read_port(struct reader *reader, struct graph *graph, struct field field)
{
    sd_model *model = reader->model;
    struct slice name = wire_find(&reader->wire, field.data, INFO_NAME);
    const struct declaration *declared =
        read_type(reader, wire_find(&reader->wire, field.data, INFO_TYPE), 0);
    value_id id = find_own_value(model, graph, name);
    port_list *ports = &graph->inner;
    if (field.number == GRAPH_INPUT) {
        ports = &graph->inputs;
        bool has_default = model->values.at[id].role & SD_INITIALIZER;
        model->has_default_inputs |= has_default && !graph->parent;
        id = has_default ? id : define_value(model, graph, name);
        model->values.at[id].role |= id && !graph->parent && !has_default ? SD_INPUT : 0;
    } else if (field.number == GRAPH_OUTPUT) {
        ports = &graph->outputs;
        id = use_value(model, graph, name);
        model->values.at[id].role |= id && !graph->parent ? SD_OUTPUT : 0;
    }
    struct value *value = &model->values.at[id];
    bool says_more = !value->declared ||
                     (declared && value->declared->rank == SD_NO_RANK && !(value->role & SD_INPUT));
    if (value->graph == graph && says_more &&
        (ports == &graph->inputs || !(value->role & SD_INPUT)))
        value->declared = declared;
    (void)vec_push(model->cx, ports, (struct port){id, declared});
}

static void read_ports(struct reader *reader, struct graph *graph, struct stretch stretch,
                       uint32_t number)
{
    struct field field;
    FOR_FIELDS (&reader->wire, stretch.bytes, field)
        if (field.number == number)
            read_port(reader, graph, field);
}

/* Each kind of field usually comes in one stretch, so the weights are passed only once. */
void read_graph(struct reader *reader, struct graph *graph)
{
    struct stretch stretches[GRAPH_VALUE_INFO + 1] = {{0}};
    const char *released = graph->bytes.at;
    struct field field;
    FOR_FIELDS (&reader->wire, graph->bytes, field) {
        if (field.number == GRAPH_INITIALIZER || field.number == GRAPH_SPARSE_INITIALIZER)
            read_initializer(reader, graph, field);
        else if (field.number <= GRAPH_VALUE_INFO)
            extend(&stretches[field.number], field);
        release_behind(reader->model, field, &released);
    }
    read_ports(reader, graph, stretches[GRAPH_INPUT], GRAPH_INPUT);
    read_stretch(reader, graph, stretches[GRAPH_NODE], GRAPH_NODE);
    read_ports(reader, graph, stretches[GRAPH_OUTPUT], GRAPH_OUTPUT);
    read_ports(reader, graph, stretches[GRAPH_VALUE_INFO], GRAPH_VALUE_INFO);
    read_subgraphs(reader, graph);
}

/* GraphProto and NodeProto. */
#include "onnx/onnx.h"

enum { MAX_NODES = 1 << 28, LARGE_TENSOR = 4 << 10 };

/* A node's input that was not yet defined when the node was read. */
struct forward_use {
    struct slice name;
    uint32_t node, input;
};

static void read_input(struct reader *reader, struct graph *graph, struct slice name)
{
    sd_ctx *cx = reader->wire.cx;
    value_id id = name.size ? find_own_value(reader->net, graph, name) : 0;
    if (name.size && !id)
        (void)vec_push(
            cx, &reader->forward_uses,
            (struct forward_use){name, graph->node_count, (uint32_t)reader->inputs.count});
    (void)vec_push(cx, &reader->inputs, id);
}

static void read_output(struct reader *reader, struct graph *graph, struct slice name)
{
    value_id id = name.size ? define_value(reader->net, graph, name) : 0;
    if (id)
        reader->net->values.at[id].producer = &graph->nodes[graph->node_count];
    (void)vec_push(reader->wire.cx, &reader->outputs, id);
}

static void store_lists(struct reader *reader, struct graph_node *node)
{
    sd_ctx *cx = reader->wire.cx;
    struct arena *arena = &reader->net->arena;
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
    node->attribute_count = attributes & (2 * MAX_NODES - 1);
}

/* Tools leave notes on a standard operator in attributes whose names start with two underscores.
 * To a function or a custom operator, any attribute may matter. */
static bool is_private(const struct operation *operation, struct slice name)
{
    return name.size >= 2 && !memcmp(name.at, "__", 2) && operation && !operation->domain.size &&
           !operation->function;
}

static void sift_attributes(struct reader *reader, struct graph_node *node)
{
    size_t kept = 0;
    for (size_t i = 0; i < reader->attributes.count; i++) {
        struct attribute attribute = reader->attributes.at[i];
        if (is_private(node->operation, attribute.name))
            continue;
        node->has_subgraph |= attribute.kind == ATTRIBUTE_GRAPH;
        node->has_reference |= attribute.kind == ATTRIBUTE_REFERENCE;
        reader->attributes.at[kept++] = attribute;
    }
    reader->attributes.count = kept;
}

static void read_node(struct reader *reader, struct graph *graph, struct field whole)
{
    struct message bytes = wire_entry(whole);
    struct graph_node node = {
        {"", 0}, wire_whole(whole), .id = graph->first_node + graph->node_count};
    struct slice domain = node.name, op = node.name, overload = node.name;
    reader->inputs.count = reader->outputs.count = reader->attributes.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field) {
        if (field.tag == NODE_INPUT) {
            read_input(reader, graph, field.data);
        } else if (field.tag == NODE_OUTPUT) {
            read_output(reader, graph, field.data);
        } else if (field.tag == NODE_ATTRIBUTE) {
            struct attribute attribute = read_attribute(reader, field.data);
            (void)vec_push(reader->wire.cx, &reader->attributes, attribute);
        } else if (field.tag == NODE_NAME || field.tag == NODE_OP_TYPE) {
            *(field.tag == NODE_NAME ? &node.name : &op) = field.data;
        } else if (field.tag == NODE_DOMAIN || field.tag == NODE_OVERLOAD) {
            *(field.tag == NODE_DOMAIN ? &domain : &overload) = field.data;
        }
    }
    node.operation = find_operation(reader, domain, op, overload);
    sift_attributes(reader, &node);
    store_lists(reader, &node);
    graph->nodes[graph->node_count++] = node;
}

static void resolve_forward_uses(struct reader *reader, struct graph *graph)
{
    sd_ctx *cx = reader->wire.cx;
    for (size_t i = 0; i < reader->forward_uses.count && !failed(cx); i++) {
        struct forward_use use = reader->forward_uses.at[i];
        struct graph_node *node = &graph->nodes[use.node];
        ((value_id *)node->values)[use.input] = use_value(reader->net, graph, use.name);
        if (sd_status(cx) == SD_ERR_FORMAT)
            prefix_error(cx, "node '%s': ", printable(cx, node_name(reader->net, node)));
    }
    reader->forward_uses.count = 0;
}

void release_behind(const struct source *source, struct field field, const char **released)
{
    if (field.data.size > LARGE_TENSOR)
        release_pages(&source->file, released, field.start);
}

/* The fields of one tag in a graph's bytes: how many, and a cursor at the first. */
struct stretch {
    uint32_t tag;
    size_t count;
    struct message rest;
};

static void extend(struct stretch *stretch, struct field field, struct message after)
{
    if (field.tag == stretch->tag && !stretch->count++)
        stretch->rest =
            (struct message){{field.start, wire_whole(field).size + after.bytes.size}, after.next};
}

static bool next_in(const struct wire *wire, struct stretch *stretch, struct field *field)
{
    while (stretch->count && wire_next(wire, &stretch->rest, field)) {
        if (field->tag == stretch->tag) {
            stretch->count--;
            return true;
        }
    }
    return false;
}

static void read_stretch(struct reader *reader, struct graph *graph, struct stretch nodes)
{
    struct network *net = reader->net;
    if (net->node_count + nodes.count > MAX_NODES)
        record_error(net->cx, SD_ERR_LIMIT, "a model may have %d nodes", MAX_NODES);
    if (failed(net->cx))
        return;
    graph->nodes = arena_alloc(net->cx, &net->arena, nodes.count * sizeof *graph->nodes);
    size_t values = nodes.count + nodes.count / 16;
    if (vec_reserve(net->cx, &net->values, values))
        table_reserve(net->cx, &net->value_table, net->values.count + nodes.count);
    const char *released = nodes.rest.bytes.at;
    for (struct field field; next_in(&reader->wire, &nodes, &field);) {
        read_node(reader, graph, field);
        release_behind(reader->source, field, &released);
    }
    net->node_count += graph->node_count;
    resolve_forward_uses(reader, graph);
}

void read_nodes(struct reader *reader, struct graph *graph, struct message bytes, uint32_t tag)
{
    struct stretch nodes = {tag};
    for (struct field field; wire_next(&reader->wire, &bytes, &field);)
        extend(&nodes, field, bytes);
    read_stretch(reader, graph, nodes);
}

void read_subgraphs(struct reader *reader, struct graph *graph)
{
    struct network *net = reader->net;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct graph_node *node = &graph->nodes[i];
        for (uint32_t k = 0; node->has_subgraph && k < node->attribute_count && !failed(net->cx);
             k++) {
            struct attribute *attribute = &node->attributes[k];
            if (attribute->kind != ATTRIBUTE_GRAPH)
                continue;
            struct message bytes = {*attribute->strings};
            attribute->graph = graph_new(net, graph, node);
            if (!attribute->graph)
                return;
            attribute->graph->span = bytes.bytes;
            read_graph(reader, attribute->graph, wire_merge(&reader->wire, bytes, ATTR_GRAPH));
        }
    }
    order_nodes(net, graph);
}

static void read_initializer(struct reader *reader, struct graph *graph, struct field field)
{
    struct network *net = reader->net;
    struct slice name = {"", 0};
    sd_tensor tensor = (field.tag == GRAPH_INITIALIZER ? read_tensor : read_sparse_tensor)(
        reader, wire_entry(field), &name);
    if (field.data.size >
        LARGE_TENSOR) /* so that looking the name up does not map its page again */
        name.at = arena_copy(net->cx, &net->arena, name.at, name.size);
    value_id id = failed(net->cx) ? 0 : find_own_value(net, graph, name);
    id = id || failed(net->cx)
             ? id
             : define_value(net, graph, name); /* a later one replaces an earlier */
    if (id) {
        (void)vec_push(
            net->cx, &graph->initializers,
            (struct initializer){id, field.tag != GRAPH_INITIALIZER, tensor, wire_whole(field)});
        net->values.at[id].role |= SD_INITIALIZER;
    }
}

static void read_port(struct reader *reader, struct graph *graph, struct field field)
{
    struct network *net = reader->net;
    struct slice name = wire_find(&reader->wire, wire_entry(field), INFO_NAME).data;
    const struct declaration *declared =
        read_type(reader, wire_merge(&reader->wire, wire_entry(field), INFO_TYPE), 0);
    value_id id = find_own_value(net, graph, name);
    port_list *ports = &graph->inner;
    if (field.tag == GRAPH_INPUT) {
        ports = &graph->inputs;
        bool has_default = net->values.at[id].role & SD_INITIALIZER;
        net->has_default_inputs |= has_default && !graph->parent;
        id = has_default ? id : define_value(net, graph, name);
        net->values.at[id].role |= id && !graph->parent && !has_default ? SD_INPUT : 0;
    } else if (field.tag == GRAPH_OUTPUT) {
        ports = &graph->outputs;
        id = use_value(net, graph, name);
        net->values.at[id].role |= id && !graph->parent ? SD_OUTPUT : 0;
    }
    struct value *value = &net->values.at[id];
    bool says_more = !value->declared ||
                     (declared && value->declared->rank == SD_NO_RANK && !(value->role & SD_INPUT));
    if (value->graph == graph && says_more &&
        (ports == &graph->inputs || !(value->role & SD_INPUT)))
        value->declared = declared;
    (void)vec_push(net->cx, ports,
                   (struct port){id, net->port_count++, declared, wire_whole(field)});
}

static void read_ports(struct reader *reader, struct graph *graph, struct stretch ports)
{
    for (struct field field; next_in(&reader->wire, &ports, &field);)
        read_port(reader, graph, field);
}

/* Each kind of field usually comes in one stretch, so the weights are passed only once. */
void read_graph(struct reader *reader, struct graph *graph, struct message bytes)
{
    struct stretch inputs = {GRAPH_INPUT}, nodes = {GRAPH_NODE}, outputs = {GRAPH_OUTPUT},
                   inner = {GRAPH_VALUE_INFO};
    const char *released = bytes.bytes.at;
    for (struct field field; wire_next(&reader->wire, &bytes, &field);) {
        if (field.tag == GRAPH_INITIALIZER || field.tag == GRAPH_SPARSE_INITIALIZER)
            read_initializer(reader, graph, field);
        extend(&inputs, field, bytes);
        extend(&nodes, field, bytes);
        extend(&outputs, field, bytes);
        extend(&inner, field, bytes);
        release_behind(reader->source, field, &released);
    }
    read_ports(reader, graph, inputs);
    read_stretch(reader, graph, nodes);
    read_ports(reader, graph, outputs);
    read_ports(reader, graph, inner);
    read_subgraphs(reader, graph);
}

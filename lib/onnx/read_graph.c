/* GraphProto. */
#include "onnx/onnx.h"

enum { LARGE_TENSOR = 4 << 10 };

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

static inline void extend(struct stretch *stretch, struct field field, struct message after)
{
    if (field.tag == stretch->tag && !stretch->count++)
        stretch->rest =
            (struct message){{field.start, wire_whole(field).size + after.bytes.size}, after.next};
}

__attribute__((always_inline)) static inline bool
next_in(const struct wire *wire, struct stretch *stretch, struct field *field)
{
    while (stretch->count && wire_next(wire, &stretch->rest, field)) {
        if (field->tag == stretch->tag) {
            stretch->count--;
            return true;
        }
    }
    return false;
}

/* glibc keeps freed pages for the next model only if one block was half of all that is freed. New
 * pages cost a quarter of an inference, and room that is never touched costs nothing. */
static void reserve_room(struct network *net, size_t nodes)
{
    enum { SPARE_NODES = 1 << 10, MOST_NODES = 1 << 14, BYTES_PER_NODE = 1 << 10 };
    if (!net->node_count && nodes <= MOST_NODES)
        arena_reserve(net->cx, &net->arena, (SPARE_NODES + nodes) * BYTES_PER_NODE);
}

static void read_stretch(struct reader *reader, struct graph *graph, struct stretch nodes)
{
    struct network *net = reader->net;
    if (net->node_count + nodes.count > MAX_NODES)
        record_error(net->cx, SD_ERR_LIMIT, "a model may have %d nodes", MAX_NODES);
    if (failed(net->cx))
        return;
    reserve_room(net, nodes.count);
    graph->nodes = arena_alloc(net->cx, &net->arena, nodes.count * sizeof *graph->nodes);
    size_t values = nodes.count + nodes.count / 16;
    if (vec_reserve(net->cx, &net->values, values))
        table_reserve(net->cx, &net->value_table, net->values.count + values);
    const char *released = nodes.rest.bytes.at;
    for (struct field field; next_in(&reader->wire, &nodes, &field);) {
        read_node(reader, graph, wire_whole(field), field.data);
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

static const struct declaration *read_port_type(struct reader *reader, struct message type)
{
    const struct declaration *declared = type.next ? NULL : repeat_find(&reader->types, type.bytes);
    if (declared)
        return declared;
    declared = read_type(reader, type, 0);
    if (!type.next)
        repeat_add(reader->wire.cx, &reader->types, type.bytes, declared);
    return declared;
}

static void read_port(struct reader *reader, struct graph *graph, struct field field)
{
    struct network *net = reader->net;
    struct slice name = wire_find(&reader->wire, wire_entry(field), INFO_NAME).data;
    const struct declaration *declared =
        read_port_type(reader, wire_merge(&reader->wire, wire_entry(field), INFO_TYPE));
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
        if (field.tag == GRAPH_NODE) {
            extend(&nodes, field, bytes);
        } else if (field.tag == GRAPH_INITIALIZER || field.tag == GRAPH_SPARSE_INITIALIZER) {
            read_initializer(reader, graph, field);
        } else {
            extend(&inputs, field, bytes);
            extend(&outputs, field, bytes);
            extend(&inner, field, bytes);
        }
        release_behind(reader->source, field, &released);
    }
    read_ports(reader, graph, inputs);
    read_stretch(reader, graph, nodes);
    read_ports(reader, graph, outputs);
    read_ports(reader, graph, inner);
    read_subgraphs(reader, graph);
}

/* NodeProto. A node's operator and attributes are its form, which is decoded only the first time
 * that its bytes come. */
#include "onnx/onnx.h"

/* A node's input that was not yet defined when the node was read. */
struct forward_use {
    struct slice name;
    uint32_t node, input;
};

/* Half of all inputs are the newest value. */
static value_id find_input(const struct network *net, const struct graph *graph, struct slice name)
{
    value_id newest = graph->end_value - 1;
    if (newest >= graph->first_value && slice_equal(net->values.at[newest].name, name))
        return newest;
    return find_own_value(net, graph, name);
}

static void read_input(struct reader *reader, struct graph *graph, struct slice name)
{
    sd_ctx *cx = reader->wire.cx;
    value_id id = name.size ? find_input(reader->net, graph, name) : 0;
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

static bool check_length(sd_ctx *cx, size_t length)
{
    return length <= MAX_NODES ||
           fail(cx, SD_ERR_LIMIT, "a node's lists may hold %d entries", MAX_NODES);
}

static void store_values(struct reader *reader, struct graph_node *node)
{
    sd_ctx *cx = reader->wire.cx;
    size_t inputs = reader->inputs.count, outputs = reader->outputs.count;
    value_id *values = arena_alloc(cx, &reader->net->arena, (inputs + outputs) * sizeof *values);
    if (!values || !check_length(cx, inputs + outputs + node->attribute_count))
        return;
    for (size_t i = 0; i < inputs; i++)
        values[i] = reader->inputs.at[i];
    for (size_t i = 0; i < outputs; i++)
        values[inputs + i] = reader->outputs.at[i];
    node->values = values;
    node->input_count = (uint32_t)inputs;
    node->output_count = (uint32_t)outputs;
}

/* Tools leave notes on a standard operator in attributes whose names start with two underscores.
 * To a function or a custom operator, any attribute may matter. */
static bool is_private(const struct operation *operation, struct slice name)
{
    return name.size >= 2 && !memcmp(name.at, "__", 2) && operation && !operation->domain.size &&
           !operation->function;
}

static void store_attributes(struct reader *reader, struct graph_node *node)
{
    sd_ctx *cx = reader->wire.cx;
    size_t kept = 0;
    for (size_t i = 0; i < reader->attributes.count; i++) {
        struct attribute attribute = reader->attributes.at[i];
        if (is_private(node->operation, attribute.name))
            continue;
        node->has_subgraph |= attribute.kind == ATTRIBUTE_GRAPH;
        node->has_reference |= attribute.kind == ATTRIBUTE_REFERENCE;
        reader->attributes.at[kept++] = attribute;
    }
    if (kept && check_length(cx, kept))
        node->attributes = arena_copy(cx, &reader->net->arena, reader->attributes.at,
                                      kept * sizeof *node->attributes);
    node->attribute_count = node->attributes ? kept & (2 * MAX_NODES - 1) : 0;
}

static void decode_form(struct reader *reader, struct graph_node *node, struct slice bytes)
{
    struct slice domain = {"", 0}, op = domain, overload = domain;
    reader->attributes.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, (struct message){bytes}, field) {
        if (field.tag == NODE_ATTRIBUTE) {
            struct attribute attribute = read_attribute(reader, field.data);
            (void)vec_push(reader->wire.cx, &reader->attributes, attribute);
        } else if (field.tag == NODE_OP_TYPE) {
            op = field.data;
        } else if (field.tag == NODE_DOMAIN || field.tag == NODE_OVERLOAD) {
            *(field.tag == NODE_DOMAIN ? &domain : &overload) = field.data;
        }
    }
    node->operation = find_operation(reader, domain, op, overload);
    store_attributes(reader, node);
}

/* Of two faults the first is reported, and one in the form comes before the one that is pending. */
__attribute__((cold)) static void find_earlier_fault(struct reader *reader, struct graph_node *node,
                                                     struct slice form)
{
    sd_ctx *cx = reader->wire.cx;
    char later[MESSAGE_SIZE];
    memcpy(later, cx->message, sizeof later);
    if (!recover(cx, SD_ERR_FORMAT))
        return;
    decode_form(reader, node, form);
    record_error(cx, SD_ERR_FORMAT, "%s", later);
}

/* A subgraph belongs to one node, so that node's form is its own. */
static void read_form(struct reader *reader, struct graph_node *node, struct slice bytes)
{
    const struct graph_node *first = repeat_find(&reader->forms, bytes);
    if (first) {
        node->form = first->form;
        node->operation = first->operation;
        node->attributes = first->attributes;
        node->attribute_count = first->attribute_count;
        node->has_reference = first->has_reference;
        return;
    }
    decode_form(reader, node, bytes);
    if (!node->has_subgraph)
        node->form = repeat_add(reader->wire.cx, &reader->forms, bytes, node);
}

static bool is_of_form(uint32_t tag)
{
    return tag == NODE_OP_TYPE || tag == NODE_ATTRIBUTE || tag == NODE_DOMAIN ||
           tag == NODE_OVERLOAD;
}

void read_node(struct reader *reader, struct graph *graph, struct slice span, struct slice bytes)
{
    struct graph_node *node = &graph->nodes[graph->node_count];
    *node = (struct graph_node){{"", 0}, span, .id = graph->first_node + graph->node_count};
    const char *start = NULL, *end = NULL; /* of the form's fields, and any between them */
    reader->inputs.count = reader->outputs.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, (struct message){bytes}, field) {
        if (field.tag == NODE_INPUT) {
            read_input(reader, graph, field.data);
        } else if (field.tag == NODE_OUTPUT) {
            read_output(reader, graph, field.data);
        } else if (field.tag == NODE_NAME) {
            node->name = field.data;
        } else if (is_of_form(field.tag)) {
            start = start ? start : field.start;
            end = field.data.at + field.data.size;
        }
    }
    struct slice form = start ? (struct slice){start, (size_t)(end - start)} : slice_of("");
    if (reader->wire.cx->status)
        find_earlier_fault(reader, node, form);
    read_form(reader, node, form);
    store_values(reader, node);
    graph->node_count++;
}

void resolve_forward_uses(struct reader *reader, struct graph *graph)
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

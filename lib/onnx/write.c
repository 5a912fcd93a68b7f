/* Writes a model again. Each part that an edit touches is written anew in place of its span, and
 * all that lies between is copied. */
#include "onnx/onnx.h"

#include <stdlib.h>

/* The bytes of a type, as written over an old one or over NULL. */
struct encoding {
    const struct declaration *old, *wanted;
    size_t start, size; /* in the writer's `encoded` */
};

struct writer {
    struct wire wire;
    const struct edits *edits;
    struct patchwork *out;
    struct table encoding_table;
    VEC(struct encoding) encodings;
    buffer encoded;
};

/* A part of a graph that is written by itself, or is left out if none of the three is set. */
struct splice {
    struct slice span;
    const struct graph_node *node;
    const struct port *port;
    const struct initializer *initializer;
};

typedef VEC(struct splice) splice_list;

static struct field field_at(struct writer *writer, struct slice span)
{
    struct field field = {0};
    wire_next(&writer->wire, &(struct message){span}, &field);
    return field;
}

static void write_name(struct writer *writer, uint32_t tag, value_id value)
{
    wire_put_bytes(writer->wire.cx, &writer->out->fresh, tag, edited_name(writer->edits, value));
}

/* ---- Declarations ---- */

static struct slice bytes_of(const struct writer *writer, struct encoding encoding)
{
    return encoding.size ? (struct slice){writer->encoded.at + encoding.start, encoding.size}
                         : slice_of("");
}

static struct slice encode_type(struct writer *writer, const struct port *port,
                                const struct declaration *wanted, uint64_t hash)
{
    sd_ctx *cx = writer->wire.cx;
    struct message old = {0};
    if (port)
        old = wire_merge(&writer->wire, wire_entry(field_at(writer, port->span)), INFO_TYPE);
    struct encoding encoding = {port ? port->declared : NULL, wanted, writer->encoded.count};
    write_type(&writer->wire, &writer->encoded, old, wanted);
    encoding.size = failed(cx) ? 0 : writer->encoded.count - encoding.start;
    if ((!port || port->declared) && vec_push(cx, &writer->encodings, encoding))
        table_insert(cx, &writer->encoding_table, hash, (uint32_t)writer->encodings.count);
    return bytes_of(writer, encoding);
}

/* The new type of a port, or of a value that has none. Thousands of values share a few of these,
 * and two ports have one declaration only if their types have the same bytes. */
static inline struct slice encoded_type(struct writer *writer, const struct port *port,
                                        const struct declaration *wanted)
{
    const struct declaration *old = port ? port->declared : NULL;
    uint64_t hash = hash_mix((uint64_t)(uintptr_t)old << 16, (uintptr_t)wanted);
    struct probe probe = table_probe(&writer->encoding_table, hash);
    for (uint32_t id; (old || !port) && (id = probe_next(&probe));) {
        struct encoding known = writer->encodings.at[id - 1];
        if (known.old == old && known.wanted == wanted)
            return bytes_of(writer, known);
    }
    return encode_type(writer, port, wanted, hash);
}

static void write_port(struct writer *writer, const struct port *port)
{
    sd_ctx *cx = writer->wire.cx;
    const struct declaration *wanted = edited_declaration(writer->edits, port);
    bool renamed = is_renamed(writer->edits, port->value);
    buffer *fresh = &writer->out->fresh;
    size_t start = fresh->count;
    struct field info = field_at(writer, port->span), field;
    if (renamed)
        write_name(writer, INFO_NAME, port->value);
    FOR_FIELDS (&writer->wire, wire_entry(info), field)
        if (!(wanted && field.tag == INFO_TYPE) && !(renamed && field.tag == INFO_NAME))
            buffer_append(cx, fresh, field.start, wire_whole(field).size);
    struct slice type = wanted ? encoded_type(writer, port, wanted) : slice_of("");
    if (type.size)
        wire_put_bytes(cx, fresh, INFO_TYPE, type);
    wire_wrap(cx, fresh, info.tag, start);
}

static void write_new_ports(struct writer *writer, const struct graph *graph)
{
    enum { USUAL_PORT = 96 }; /* bytes */
    const struct edits *edits = writer->edits;
    sd_ctx *cx = writer->wire.cx;
    buffer *fresh = &writer->out->fresh;
    if (!edits->new_ports || !vec_reserve(cx, fresh, (size_t)graph->node_count * USUAL_PORT))
        return;
    for (value_id id = graph->first_value; id < graph->end_value; id++) {
        if (!edits->new_ports[id] || is_renamed(edits, id))
            continue;
        struct slice name = edits->net->values.at[id].name,
                     type = encoded_type(writer, NULL, edits->new_ports[id]);
        size_t size = wire_field_size(INFO_NAME, name.size) + wire_field_size(INFO_TYPE, type.size);
        if (!vec_reserve(cx, fresh, MAX_HEADER + size))
            return;
        char *at = wire_encode_header(fresh->at + fresh->count, GRAPH_VALUE_INFO, size);
        at = wire_encode_bytes(wire_encode_bytes(at, INFO_NAME, name), INFO_TYPE, type);
        fresh->count = (size_t)(at - fresh->at);
    }
}

/* ---- Initializers and nodes ---- */

static void write_initializer(struct writer *writer, const struct initializer *initializer)
{
    if (!is_renamed(writer->edits, initializer->value)) {
        patchwork_copy(writer->out, initializer->span);
        return;
    }
    struct open_field open = patchwork_open(writer->out);
    struct field field;
    FOR_FIELDS (&writer->wire, wire_entry(field_at(writer, initializer->span)), field)
        if (field.tag != TENSOR_NAME)
            patchwork_copy(writer->out, wire_whole(field));
    write_name(writer, TENSOR_NAME, initializer->value);
    patchwork_close(writer->out, open, GRAPH_INITIALIZER);
}

static void write_wiring(struct writer *writer, const struct graph_node *node,
                         const value_id *values)
{
    for (uint32_t i = 0; i < node->input_count + node->output_count; i++)
        write_name(writer, i < node->input_count ? NODE_INPUT : NODE_OUTPUT, values[i]);
}

static void write_kept_node(struct writer *writer, const struct graph_node *node);

static void write_additions(struct writer *writer, const struct addition *addition)
{
    sd_ctx *cx = writer->wire.cx;
    buffer *fresh = &writer->out->fresh;
    for (; addition; addition = addition->next) {
        size_t start = fresh->count;
        if (addition->moved) {
            write_kept_node(writer, addition->moved);
            continue;
        }
        if (addition->tensor) {
            write_name(writer, TENSOR_NAME, addition->value);
            write_new_tensor(cx, fresh, addition->tensor);
        } else {
            write_wiring(writer, &addition->node, addition->node.values);
            write_new_node(cx, fresh, &addition->node);
        }
        wire_wrap(cx, fresh, addition->tensor ? GRAPH_INITIALIZER : GRAPH_NODE, start);
    }
}

static void write_graph(struct writer *writer, const struct graph *graph,
                        const struct message *bytes);

static bool is_replaced_entry(struct writer *writer, struct field field)
{
    return writer->edits->key.size && field.tag == MODEL_METADATA &&
           slice_equal(wire_find(&writer->wire, wire_entry(field), ENTRY_KEY).data,
                       writer->edits->key);
}

/* Copies a model or an attribute. The parts of its graph become one, where the first stood. */
static void write_around_graph(struct writer *writer, struct message bytes, uint32_t tag,
                               const struct graph *graph)
{
    bool written = false;
    struct field field;
    FOR_FIELDS (&writer->wire, bytes, field) {
        if (tag == MODEL_GRAPH && is_replaced_entry(writer, field))
            continue;
        if (field.tag != tag) {
            patchwork_copy(writer->out, wire_whole(field));
        } else if (!written) {
            struct open_field open = patchwork_open(writer->out);
            struct message whole = wire_merge(&writer->wire, bytes, tag);
            write_graph(writer, graph, &whole);
            patchwork_close(writer->out, open, tag);
            written = true;
        }
    }
}

/* The node's next subgraph from attribute *place on, or NULL. */
static const struct graph *next_subgraph(const struct graph_node *node, uint32_t *place)
{
    const struct graph *graph = NULL;
    while (!graph && *place < node->attribute_count)
        graph = subgraph_at(node, (*place)++);
    return graph;
}

static void write_kept_node(struct writer *writer, const struct graph_node *node)
{
    const value_id *wiring = edited_wiring(writer->edits, node);
    struct open_field open = patchwork_open(writer->out);
    uint32_t place = 0;
    const struct graph *subgraph = next_subgraph(node, &place);
    if (wiring)
        write_wiring(writer, node, wiring);
    struct field field;
    FOR_FIELDS (&writer->wire, wire_entry(field_at(writer, node->span)), field) {
        if (subgraph && field.data.at == subgraph->span.at) {
            struct open_field attribute = patchwork_open(writer->out);
            write_around_graph(writer, wire_entry(field), ATTR_GRAPH, subgraph);
            patchwork_close(writer->out, attribute, NODE_ATTRIBUTE);
            subgraph = next_subgraph(node, &place);
        } else if (!wiring || (field.tag != NODE_INPUT && field.tag != NODE_OUTPUT)) {
            patchwork_copy(writer->out, wire_whole(field));
        }
    }
    patchwork_close(writer->out, open, GRAPH_NODE);
}

static void write_node(struct writer *writer, const struct graph_node *node)
{
    struct fate fate = fate_of(writer->edits, node);
    write_additions(writer, fate.before.first);
    if (fate.inlined)
        write_graph(writer, fate.inlined, NULL);
    else if (!fate.dropped)
        write_kept_node(writer, node);
}

/* ---- Graphs ---- */

static int compare_splices(const void *left, const void *right)
{
    const char *a = ((const struct splice *)left)->span.at,
               *b = ((const struct splice *)right)->span.at;
    return (a > b) - (a < b);
}

static void splice_ports(struct writer *writer, const port_list *ports, bool inner, bool inlined,
                         splice_list *splices)
{
    for (const struct port *port = ports->at; ports->count && port < ports->at + ports->count;
         port++) {
        bool renamed = is_renamed(writer->edits, port->value);
        if (is_dropped(writer->edits, port->value) && inner)
            (void)vec_push(writer->wire.cx, splices, (struct splice){port->span});
        else if (inlined ? !renamed : renamed || edited_declaration(writer->edits, port))
            (void)vec_push(writer->wire.cx, splices, (struct splice){port->span, .port = port});
    }
}

/* The parts that change, in the file's order. Of a graph that is inlined, all the parts that stay.
 */
static splice_list list_splices(struct writer *writer, const struct graph *graph, bool inlined)
{
    sd_ctx *cx = writer->wire.cx;
    splice_list splices = {0};
    bool any = inlined || writer->edits->fates.count || writer->edits->net->graphs.count > 1;
    for (uint32_t i = 0; any && i < graph->node_count; i++)
        if (inlined || graph->nodes[i].has_subgraph || is_edited(writer->edits, &graph->nodes[i]))
            (void)vec_push(cx, &splices, (struct splice){graph->nodes[i].span, &graph->nodes[i]});
    for (size_t i = 0; i < graph->initializers.count; i++) {
        const struct initializer *initializer = &graph->initializers.at[i];
        bool dropped = is_dropped(writer->edits, initializer->value);
        if (inlined || dropped || is_renamed(writer->edits, initializer->value))
            (void)vec_push(
                cx, &splices,
                (struct splice){initializer->span, .initializer = dropped ? NULL : initializer});
    }
    if (!inlined) {
        splice_ports(writer, &graph->inputs, false, false, &splices);
        splice_ports(writer, &graph->outputs, false, false, &splices);
    }
    splice_ports(writer, &graph->inner, true, inlined, &splices);
    if (splices.count)
        qsort(splices.at, splices.count, sizeof *splices.at, compare_splices);
    return splices;
}

/* Copies a message up to a span in it and skips that; or, with no span, copies all that is left. */
static void copy_up_to(struct writer *writer, struct message *rest, struct slice span)
{
    while (rest->next && (!span.at || span.at >= rest->bytes.at + rest->bytes.size)) {
        patchwork_copy(writer->out, rest->bytes);
        *rest = *rest->next;
    }
    size_t gap = span.at ? (size_t)(span.at - rest->bytes.at) : rest->bytes.size;
    patchwork_copy(writer->out, (struct slice){rest->bytes.at, gap});
    rest->bytes =
        (struct slice){rest->bytes.at + gap + span.size, rest->bytes.size - gap - span.size};
}

/* With no bytes, the graph is inlined: its parts become those of the graph that is being written.
 */
static void write_graph(struct writer *writer, const struct graph *graph,
                        const struct message *bytes)
{
    struct message rest = bytes ? *bytes : (struct message){0};
    splice_list splices = list_splices(writer, graph, !bytes);
    for (size_t i = 0; i < splices.count && !failed(writer->wire.cx); i++) {
        struct splice splice = splices.at[i];
        if (bytes)
            copy_up_to(writer, &rest, splice.span);
        if (splice.node)
            write_node(writer, splice.node);
        else if (splice.port)
            write_port(writer, splice.port);
        else if (splice.initializer)
            write_initializer(writer, splice.initializer);
    }
    if (bytes)
        copy_up_to(writer, &rest, (struct slice){0});
    write_additions(writer, additions_to(writer->edits, graph));
    write_new_ports(writer, graph);
    vec_free(writer->wire.cx, &splices);
}

struct patchwork write_model(const struct edits *edits, const struct source *source)
{
    sd_ctx *cx = edits->net->cx;
    struct patchwork model = {cx}, *out = &model;
    struct arena parts = {0};
    struct writer writer = {{cx, source->file.bytes.at, &parts}, edits, out};
    write_around_graph(&writer, (struct message){source->file.bytes}, MODEL_GRAPH,
                       main_graph(source->net));
    if (edits->key.size) {
        struct open_field entry = patchwork_open(out);
        wire_put_bytes(cx, &out->fresh, ENTRY_KEY, edits->key);
        wire_put_bytes(cx, &out->fresh, ENTRY_VALUE, edits->text);
        patchwork_close(out, entry, MODEL_METADATA);
    }
    arena_free(cx, &parts);
    table_free(cx, &writer.encoding_table);
    vec_free(cx, &writer.encodings);
    vec_free(cx, &writer.encoded);
    return model;
}

/* Writes a model again: its own bytes, with the annotations replaced. */
#include "onnx/onnx.h"

struct writer {
    struct wire wire;
    sd_model *model;
    struct patchwork *out;
    size_t sealed; /* the patches before this one are not to be extended */
    const struct declaration **interface;
    struct map types; /* from a declaration to its bytes in `encoded`: offset << 32 | size */
    buffer encoded;
    bool *declared; /* by value: whether the file has a place for its annotation */
};

static void add_patch(struct writer *writer, struct patch patch)
{
    struct patchwork *out = writer->out;
    if (!vec_reserve(writer->wire.cx, &out->patches, 1))
        return;
    struct patch *next = out->patches.at + out->patches.count;
    out->size += patch.size;
    if (out->patches.count > writer->sealed && next[-1].source == patch.source &&
        next[-1].offset + next[-1].size == patch.offset) {
        next[-1].size += patch.size;
    } else {
        *next = patch;
        out->patches.count++;
    }
}

static void copy_bytes(struct writer *writer, struct slice bytes)
{
    const char *source = writer->wire.start;
    add_patch(writer, (struct patch){source, (size_t)(bytes.at - source), bytes.size});
}

/* Adds what has been put in the fresh bytes since `start`. */
static void add_fresh(struct writer *writer, size_t start)
{
    add_patch(writer, (struct patch){NULL, start, writer->out->fresh.count - start});
}

/* A field whose length is known only at its end. */
struct open_field {
    size_t header, size;
};

static struct open_field open_field(struct writer *writer)
{
    struct open_field open = {writer->out->patches.count, writer->out->size};
    (void)vec_push(writer->wire.cx, &writer->out->patches, (struct patch){0});
    writer->sealed = writer->out->patches.count;
    return open;
}

static void close_field(struct writer *writer, struct open_field open, uint32_t tag)
{
    struct patchwork *out = writer->out;
    size_t start = out->fresh.count;
    wire_put_header(writer->wire.cx, &out->fresh, tag, out->size - open.size);
    if (failed(writer->wire.cx))
        return;
    out->patches.at[open.header] = (struct patch){NULL, start, out->fresh.count - start};
    out->size += out->fresh.count - start;
}

static void rewrite_info(struct writer *writer, struct field info, const struct declaration *wanted)
{
    sd_ctx *cx = writer->wire.cx;
    buffer *fresh = &writer->out->fresh;
    size_t start = fresh->count;
    struct field field;
    FOR_FIELDS (&writer->wire, wire_entry(info), field)
        if (field.tag != INFO_TYPE)
            buffer_append(cx, fresh, field.start, wire_whole(field).size);
    size_t type = fresh->count;
    write_type(&writer->wire, fresh, wire_merge(&writer->wire, wire_entry(info), INFO_TYPE),
               wanted);
    if (fresh->count > type)
        wire_wrap(cx, fresh, INFO_TYPE, type);
    wire_wrap(cx, fresh, info.tag, start);
    add_fresh(writer, start);
}

/* The type field for a value with no old one. Thousands of values share a few of these. */
static struct slice encoded_type(struct writer *writer, const struct declaration *declared)
{
    sd_ctx *cx = writer->wire.cx;
    buffer *encoded = &writer->encoded;
    uint64_t place = map_get(&writer->types, (uintptr_t)declared);
    if (!place) {
        size_t start = encoded->count;
        write_type(&writer->wire, encoded, (struct message){0}, declared);
        wire_wrap(cx, encoded, INFO_TYPE, start);
        if (encoded->count > UINT32_MAX)
            record_error(cx, SD_ERR_LIMIT, "the annotations pass 4 GB");
        place = (uint64_t)start << 32 | (encoded->count - start);
        map_put(cx, &writer->types, (uintptr_t)declared, place);
    }
    return failed(cx) ? slice_of("") : (struct slice){encoded->at + (place >> 32), (uint32_t)place};
}

static size_t varint_size(size_t value)
{
    return value < 0x80 ? 1 : 1 + varint_size(value >> 7);
}

/* Runtimes refuse an annotation with no element type. */
static void add_missing_infos(struct writer *writer, const struct graph *graph)
{
    sd_model *model = writer->model;
    buffer *fresh = &writer->out->fresh;
    size_t start = fresh->count;
    for (value_id id = graph->first_value; id < graph->end_value && !failed(model->cx); id++) {
        const struct value *value = &model->values.at[id];
        if (writer->declared[id] || !value->producer)
            continue;
        const struct declaration *declared = inner_annotation(model, (struct port){id});
        if (!innermost(declared) || !innermost(declared)->dtype)
            continue;
        struct slice type = encoded_type(writer, declared);
        wire_put_header(model->cx, fresh, GRAPH_VALUE_INFO,
                        1 + varint_size(value->name.size) + value->name.size + type.size);
        wire_put_bytes(model->cx, fresh, INFO_NAME, value->name);
        buffer_append(model->cx, fresh, type.at, type.size);
    }
    add_fresh(writer, start);
}

static void write_graph(struct writer *writer, const struct graph *graph, struct message bytes);

/* Copies a model or an attribute. The parts of its graph become one, where the first stood. */
static void write_around_graph(struct writer *writer, struct message bytes, uint32_t tag,
                               const struct graph *graph)
{
    bool written = false;
    struct field field;
    FOR_FIELDS (&writer->wire, bytes, field) {
        if (field.tag != tag) {
            copy_bytes(writer, wire_whole(field));
        } else if (!written) {
            struct open_field open = open_field(writer);
            write_graph(writer, graph, wire_merge(&writer->wire, bytes, tag));
            close_field(writer, open, tag);
            written = true;
        }
    }
}

/* Copies a node, down to the subgraphs in it. An attribute's name tells which field it came from.
 */
static void write_holder(struct writer *writer, struct message bytes, const struct graph_node *node)
{
    struct open_field open = open_field(writer);
    const struct attribute *next = node->attributes, *end = next + node->attribute_count;
    struct field field;
    FOR_FIELDS (&writer->wire, bytes, field) {
        bool is_next = next < end && next->name.at <= field.data.at + field.data.size;
        if (is_next && next->kind == ATTRIBUTE_GRAPH) {
            struct open_field attribute = open_field(writer);
            write_around_graph(writer, wire_entry(field), ATTR_GRAPH, next->graph);
            close_field(writer, attribute, NODE_ATTRIBUTE);
        } else {
            copy_bytes(writer, wire_whole(field));
        }
        next += is_next;
    }
    close_field(writer, open, GRAPH_NODE);
}

/* What the `index`th field of one kind is to declare, or NULL if it stays as it is. */
static const struct declaration *annotation_for(struct writer *writer, const struct graph *graph,
                                                uint32_t number, size_t index)
{
    if (!graph->parent && number != GRAPH_VALUE_INFO)
        return writer->interface[number == GRAPH_INPUT ? index : graph->inputs.count + index];
    const port_list *ports = number == GRAPH_INPUT    ? &graph->inputs
                             : number == GRAPH_OUTPUT ? &graph->outputs
                                                      : &graph->inner;
    return inner_annotation(writer->model, ports->at[index]);
}

static void mark_declared(struct writer *writer, const struct graph *graph, const port_list *ports)
{
    for (size_t i = 0; i < ports->count; i++)
        writer->declared[ports->at[i].value] |=
            writer->model->values.at[ports->at[i].value].graph == graph;
}

static void write_graph(struct writer *writer, const struct graph *graph, struct message bytes)
{
    size_t nodes = 0, inputs = 0, outputs = 0, inner = 0;
    const char *released = bytes.bytes.at;
    struct field field;
    FOR_FIELDS (&writer->wire, bytes, field) {
        size_t *ports = field.tag == GRAPH_INPUT        ? &inputs
                        : field.tag == GRAPH_OUTPUT     ? &outputs
                        : field.tag == GRAPH_VALUE_INFO ? &inner
                                                        : NULL;
        const struct declaration *wanted =
            ports ? annotation_for(writer, graph, field.tag, (*ports)++) : NULL;
        const struct graph_node *node = field.tag == GRAPH_NODE ? &graph->nodes[nodes++] : NULL;
        if (wanted)
            rewrite_info(writer, field, wanted);
        else if (node && node->has_subgraph)
            write_holder(writer, wire_entry(field), node);
        else
            copy_bytes(writer, wire_whole(field));
        release_behind(writer->model, field, &released);
    }
    mark_declared(writer, graph, &graph->outputs);
    mark_declared(writer, graph, &graph->inner);
    add_missing_infos(writer, graph);
}

bool write_model(sd_model *model, unsigned flags, struct patchwork *out)
{
    sd_ctx *cx = model->cx;
    struct slice bytes = model->source->file.bytes;
    if (flags & ~(unsigned)SD_OVERWRITE)
        return fail(cx, SD_ERR_ARGUMENT, "unknown flags %#x", flags);
    struct arena parts = {0};
    struct writer writer = {{cx, bytes.at, &parts},
                            model,
                            out,
                            .interface = interface_annotations(model, flags),
                            .declared = heap_zeroed(cx, model->values.count * sizeof(bool))};
    write_around_graph(&writer, (struct message){bytes}, MODEL_GRAPH, main_graph(model));
    arena_free(cx, &parts);
    map_free(cx, &writer.types);
    vec_free(cx, &writer.encoded);
    heap_free(cx, writer.declared);
    return !failed(cx);
}

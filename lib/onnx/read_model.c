/* ModelProto and FunctionProto: opsets, and what each node's operator refers to. */
#include "onnx/onnx.h"

struct opset {
    const struct function *owner;
    struct slice domain;
    int version;
};

static uint64_t hash_in(const void *owner, struct slice text)
{
    return hash_bytes((uintptr_t)owner, text.at, text.size);
}

static uint64_t hash_operator(const void *owner, struct slice domain, struct slice name,
                              struct slice overload)
{
    uint64_t hash = hash_in(owner, name);
    hash = domain.size ? hash_bytes(hash, domain.at, domain.size) : hash;
    return overload.size ? hash_bytes(hash, overload.at, overload.size) : hash;
}

static struct opset *find_opset(const struct reader *reader, const struct function *owner,
                                struct slice domain)
{
    struct probe probe = table_probe(&reader->opset_table, hash_in(owner, domain));
    for (uint32_t id; (id = probe_next(&probe));)
        if (reader->opsets.at[id - 1].owner == owner &&
            slice_equal(reader->opsets.at[id - 1].domain, domain))
            return &reader->opsets.at[id - 1];
    return owner ? find_opset(reader, NULL, domain) : NULL;
}

/* Of two imports of one domain, the last counts. */
static void read_opset(struct reader *reader, const struct function *owner, struct message bytes)
{
    sd_ctx *cx = reader->wire.cx;
    struct field version = wire_find(&reader->wire, bytes, OPSET_VERSION);
    struct opset opset = {owner, short_domain(wire_find(&reader->wire, bytes, OPSET_DOMAIN).data),
                          1};
    if (version.tag)
        opset.version = version.value < INT32_MAX ? (int)version.value : INT32_MAX;
    struct opset *earlier = find_opset(reader, owner, opset.domain);
    if (earlier && earlier->owner == owner)
        *earlier = opset;
    else if (vec_push(cx, &reader->opsets, opset))
        table_insert(cx, &reader->opset_table, hash_in(owner, opset.domain),
                     (uint32_t)reader->opsets.count);
}

static int opset_version(struct reader *reader, struct slice domain)
{
    enum { FIRST_IR_WITH_OPSETS = 3 };
    struct network *net = reader->net;
    const struct opset *opset = find_opset(reader, reader->function, domain);
    if (opset && !domain.size && opset->version > NEWEST_OPSET)
        warn_of_file(net, format(net->cx, "opset %d is newer than %d, whose rules are used",
                                 opset->version, NEWEST_OPSET));
    if (opset)
        return opset->version;
    if (domain.size || (reader->net->ir_version && reader->net->ir_version < FIRST_IR_WITH_OPSETS))
        return 1;
    warn_of_file(net, format(net->cx, "the model states no opset, so %d is used", NEWEST_OPSET));
    return NEWEST_OPSET;
}

static struct function *find_function(const struct reader *reader, struct slice domain,
                                      struct slice name, struct slice overload)
{
    struct probe probe =
        table_probe(&reader->function_table, hash_operator(NULL, domain, name, overload));
    for (uint32_t id; (id = probe_next(&probe));) {
        struct function *function = reader->functions.at[id - 1];
        if (slice_equal(function->name, name) && slice_equal(function->domain, domain) &&
            slice_equal(function->overload, overload))
            return function;
    }
    return NULL;
}

const struct operation *find_operation(struct reader *reader, struct slice domain,
                                       struct slice name, struct slice overload)
{
    struct network *net = reader->net;
    domain = short_domain(domain);
    uint64_t hash = hash_operator(reader->function, domain, name, overload);
    struct probe probe = table_probe(&reader->operation_table, hash);
    for (uint32_t id; (id = probe_next(&probe));) {
        const struct operation *known = net->operations.at[id - 1];
        if (slice_equal(known->name, name) && slice_equal(known->domain, domain) &&
            slice_equal(known->overload, overload) && known->owner == reader->function)
            return known;
    }
    struct operation operation = {domain,
                                  name,
                                  overload,
                                  opset_version(reader, domain),
                                  reader->function,
                                  find_function(reader, domain, name, overload),
                                  (uint32_t)net->operations.count};
    struct operation *copy = arena_copy(net->cx, &net->arena, &operation, sizeof operation);
    if (copy && vec_push(net->cx, &net->operations, copy))
        table_insert(net->cx, &reader->operation_table, hash, (uint32_t)net->operations.count);
    return copy;
}

/* Of two functions of one name, the last counts, as in onnxruntime. */
static void declare_function(struct reader *reader, struct message bytes)
{
    struct network *net = reader->net;
    const struct wire *wire = &reader->wire;
    struct function function = {short_domain(wire_find(wire, bytes, FUNCTION_DOMAIN).data),
                                wire_find(wire, bytes, FUNCTION_NAME).data,
                                wire_find(wire, bytes, FUNCTION_OVERLOAD).data, bytes.bytes};
    struct function *earlier =
        find_function(reader, function.domain, function.name, function.overload);
    if (earlier) {
        *earlier = function;
        return;
    }
    struct function *copy = arena_copy(net->cx, &net->arena, &function, sizeof function);
    if (copy && vec_push(net->cx, &reader->functions, copy))
        table_insert(net->cx, &reader->function_table,
                     hash_operator(NULL, function.domain, function.name, function.overload),
                     (uint32_t)reader->functions.count);
}

static void read_signature(struct reader *reader, struct function *function)
{
    struct network *net = reader->net;
    struct graph *body = function->body;
    reader->attributes.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, (struct message){function->bytes}, field) {
        if (field.tag == FUNCTION_OPSET) {
            read_opset(reader, function, wire_entry(field));
        } else if (field.tag == FUNCTION_INPUT) {
            struct port port = {define_value(net, body, field.data)};
            (void)vec_push(net->cx, &body->inputs, port);
        } else if (field.tag == FUNCTION_DEFAULT) {
            struct attribute attribute = read_attribute(reader, field.data);
            if (attribute.kind != ATTRIBUTE_GRAPH)
                (void)vec_push(net->cx, &reader->attributes, attribute);
        }
    }
    function->default_count = (uint32_t)reader->attributes.count;
    function->defaults = arena_copy(net->cx, &net->arena, reader->attributes.at,
                                    reader->attributes.count * sizeof *function->defaults);
}

static void read_function(struct reader *reader, struct function *function)
{
    struct network *net = reader->net;
    struct graph *body = function->body = graph_new(net, NULL, NULL);
    if (!body)
        return;
    reader->function = function;
    repeats_forget(net->cx, &reader->forms); /* the same bytes may mean another opset here */
    struct message bytes = {function->bytes};
    read_signature(reader, function);
    read_nodes(reader, body, bytes, FUNCTION_NODE);
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field) {
        struct port port = {field.tag == FUNCTION_OUTPUT ? use_value(net, body, field.data) : 0};
        if (port.value)
            (void)vec_push(net->cx, &body->outputs, port);
    }
    read_subgraphs(reader, body);
    if (sd_status(net->cx) == SD_ERR_FORMAT)
        prefix_error(net->cx, "function '%s': ", printable(net->cx, function->name));
}

static void read_all(struct reader *reader)
{
    struct network *net = reader->net;
    struct graph *graph = graph_new(net, NULL, NULL);
    struct message whole = {reader->source->file.bytes};
    struct field field;
    FOR_FIELDS (&reader->wire, whole, field) {
        if (field.tag == MODEL_IR_VERSION)
            reader->net->ir_version = field.value;
        else if (field.tag == MODEL_OPSET)
            read_opset(reader, NULL, wire_entry(field));
        else if (field.tag == MODEL_FUNCTION)
            declare_function(reader, wire_entry(field));
        net->has_unread_graphs |= field.tag == MODEL_TRAINING;
    }
    struct message bytes = wire_merge(&reader->wire, whole, MODEL_GRAPH);
    if (failed(net->cx) || !bytes.bytes.at) {
        record_error(net->cx, SD_ERR_FORMAT, "not an ONNX model: %s",
                     reader->source->file.bytes.size ? "it has no graph" : "it is empty");
        return;
    }
    read_graph(reader, graph, bytes);
    net->end_of_graphs = (value_id)net->values.count;
    net->end_of_nodes = net->node_count;
    for (size_t i = 0; i < reader->functions.count; i++)
        read_function(reader, reader->functions.at[i]);
}

bool read_model(const struct source *source)
{
    sd_ctx *cx = source->net->cx;
    struct arena parts = {0};
    struct reader reader = {{cx, source->file.bytes.at, &parts}, source, source->net};
    read_all(&reader);
    const char *foreign = failed(cx) ? foreign_format(source->file.bytes) : NULL;
    if (foreign && recover(cx, SD_ERR_FORMAT))
        record_error(cx, SD_ERR_FORMAT, "not a binary ONNX model: it is %s", foreign);
    arena_free(cx, &parts);
    table_free(cx, &reader.operation_table);
    table_free(cx, &reader.opset_table);
    table_free(cx, &reader.function_table);
    repeats_free(cx, &reader.forms);
    repeats_free(cx, &reader.types);
    vec_free(cx, &reader.opsets);
    vec_free(cx, &reader.functions);
    vec_free(cx, &reader.inputs);
    vec_free(cx, &reader.outputs);
    vec_free(cx, &reader.attributes);
    vec_free(cx, &reader.ints);
    vec_free(cx, &reader.floats);
    vec_free(cx, &reader.strings);
    vec_free(cx, &reader.forward_uses);
    return !failed(cx);
}

struct slice read_metadata(const struct source *source, struct slice key)
{
    struct wire wire = {source->net->cx, source->file.bytes.at};
    struct field field, text = {0};
    FOR_FIELDS (&wire, (struct message){source->file.bytes}, field)
        if (field.tag == MODEL_METADATA &&
            slice_equal(wire_find(&wire, wire_entry(field), ENTRY_KEY).data, key))
            text = wire_find(&wire, wire_entry(field), ENTRY_VALUE);
    return text.data;
}

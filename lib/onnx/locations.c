/* Finds external data wherever a tensor can be, which is in more places than inference reads. */
#include "onnx/onnx.h"

enum kind { OTHER, MODEL, TRAINING, FUNCTION, GRAPH, NODE, ATTRIBUTE, SPARSE, TENSOR, KIND_COUNT };

/* A graph, a node and an attribute for each subgraph, and a few messages around and below them. */
enum { MAX_MESSAGE_DEPTH = 3 * MAX_GRAPH_DEPTH + 8, MAX_TAG = MODEL_FUNCTION };

/* The fields that lead from each kind of message towards a tensor, by their tags. */
static const struct way {
    uint8_t kind;
    bool is_list;
} ways[KIND_COUNT][MAX_TAG + 1] = {
    [MODEL][MODEL_GRAPH] = {GRAPH},
    [MODEL][MODEL_TRAINING] = {TRAINING, true},
    [MODEL][MODEL_FUNCTION] = {FUNCTION, true},
    [TRAINING][TRAINING_INITIALIZATION] = {GRAPH},
    [TRAINING][TRAINING_ALGORITHM] = {GRAPH},
    [FUNCTION][FUNCTION_NODE] = {NODE, true},
    [FUNCTION][FUNCTION_DEFAULT] = {ATTRIBUTE, true},
    [GRAPH][GRAPH_NODE] = {NODE, true},
    [GRAPH][GRAPH_INITIALIZER] = {TENSOR, true},
    [GRAPH][GRAPH_SPARSE_INITIALIZER] = {SPARSE, true},
    [NODE][NODE_ATTRIBUTE] = {ATTRIBUTE, true},
    [ATTRIBUTE][ATTR_TENSOR] = {TENSOR},
    [ATTRIBUTE][ATTR_GRAPH] = {GRAPH},
    [ATTRIBUTE][ATTR_SPARSE_TENSOR] = {SPARSE},
    [ATTRIBUTE][ATTR_TENSORS] = {TENSOR, true},
    [ATTRIBUTE][ATTR_GRAPHS] = {GRAPH, true},
    [ATTRIBUTE][ATTR_SPARSE_TENSORS] = {SPARSE, true},
    [SPARSE][SPARSE_VALUES] = {TENSOR},
    [SPARSE][SPARSE_INDICES] = {TENSOR},
};

struct survey {
    struct wire wire;
    const struct source *source;
    const char *released;
    location_list found;
    struct table table;
};

static void note_location(struct survey *survey, struct slice location)
{
    uint64_t hash = hash_bytes(0, location.at, location.size);
    struct probe probe = table_probe(&survey->table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_equal(survey->found.at[id - 1], location))
            return;
    if (vec_push(survey->wire.cx, &survey->found, location))
        table_insert(survey->wire.cx, &survey->table, hash, (uint32_t)survey->found.count);
}

static void survey_tensor(struct survey *survey, struct message bytes)
{
    struct external external = {.location = {"", 0}};
    struct field field;
    FOR_FIELDS (&survey->wire, bytes, field) {
        read_external_field(&survey->wire, field, &external);
        release_behind(survey->source, field, &survey->released);
    }
    if (external.used)
        note_location(survey, external.location);
}

static void survey_message(struct survey *survey, enum kind kind, struct message bytes, int depth)
{
    if (depth > MAX_MESSAGE_DEPTH)
        record_error(survey->wire.cx, SD_ERR_LIMIT, "subgraphs nest more than %d deep",
                     MAX_GRAPH_DEPTH);
    if (kind == TENSOR) {
        survey_tensor(survey, bytes);
        return;
    }
    uint32_t merged = 0; /* a bit for each field number */
    struct field field;
    FOR_FIELDS (&survey->wire, bytes, field) {
        struct way way = field.tag <= MAX_TAG ? ways[kind][field.tag] : (struct way){OTHER};
        if (way.is_list) {
            survey_message(survey, way.kind, wire_entry(field), depth + 1);
        } else if (way.kind != OTHER && !(merged & 1U << WIRE_NUMBER(field.tag))) {
            merged |= 1U << WIRE_NUMBER(field.tag);
            survey_message(survey, way.kind, wire_merge(&survey->wire, bytes, field.tag),
                           depth + 1);
        }
    }
}

location_list list_locations(const struct source *source)
{
    struct slice bytes = source->file.bytes;
    struct arena parts = {0};
    struct survey survey = {{source->net->cx, bytes.at, &parts}, source, bytes.at};
    survey_message(&survey, MODEL, (struct message){bytes}, 0);
    table_free(source->net->cx, &survey.table);
    arena_free(source->net->cx, &parts);
    return survey.found;
}

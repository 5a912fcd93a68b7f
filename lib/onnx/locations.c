/* Finds external data wherever a tensor can be. */
#include "onnx/ways.h"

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
    if (kind == TENSOR) {
        survey_tensor(survey, bytes);
        return;
    }
    uint32_t merged = 0; /* a bit for each field number */
    struct field field;
    FOR_FIELDS (&survey->wire, bytes, field) {
        struct way way = way_into(survey->wire.cx, kind, field, depth);
        /* The reader has been through the nodes of the main graph. */
        if (way.kind == NODE && kind == GRAPH && depth == 1 &&
            !survey->source->net->nodes_may_hold_external)
            continue;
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

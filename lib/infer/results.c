/* The outcome of an inference: final tensors, labels for the unknowns, and access to both. */
#include "infer/model.h"

#include <stdlib.h>

bool model_idle(sd_model *model)
{
    return model && !failed(model->cx) && transient_allows(model->cx, model->transient) &&
           (!model->inferring ||
            fail(model->cx, SD_ERR_ARGUMENT, "a rule cannot use its own model"));
}

bool model_ready(sd_model *model)
{
    return model_idle(model) && (model->results.current || sd_model_infer(model));
}

void clear_results(sd_model *model)
{
    sd_ctx *cx = model->cx;
    struct results *results = &model->results;
    struct sd_note_list warnings = results->shown[SD_WARNINGS];
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        vec_free(cx, &results->raw[topic]);
        if (topic != SD_WARNINGS)
            vec_free(cx, &results->shown[topic]);
    }
    vec_free(cx, &results->explanation);
    vec_free(cx, &results->audit);
    vec_free(cx, &results->labels);
    vec_free(cx, &results->hazards);
    vec_free(cx, &results->sparings);
    map_free(cx, &results->label_of);
    map_free(cx, &results->unknown_note);
    map_free(cx, &results->shown_tensors);
    map_free(cx, &results->declarations);
    arena_free(cx, &results->arena);
    bool ran = results->ran;
    *results = (struct results){.shown[SD_WARNINGS] = warnings};
    for (size_t id = 0; ran && id < model->values.count; id++) {
        struct value *value = &model->values.at[id];
        value->tensor = value->role & SD_INITIALIZER ? value->tensor : NULL;
        value->stood_in = value->evident = value->misjudged = value->spared = false;
    }
}

struct sd_remark with_node(sd_model *model, struct sd_remark note)
{
    const struct graph_node *node = note.origin;
    if (node) {
        note.node = name_text(model, node_name(model, node));
        note.op = name_text(model, node->operation->name);
    }
    return note;
}

const struct sd_remark *cause_of(sd_model *model, sd_expr dim)
{
    uint64_t index = map_get(&model->results.unknown_note, newest_hidden_symbol(model->cx, dim));
    return index ? &model->results.raw[SD_UNKNOWNS].at[index - 1] : NULL;
}

/* A shape that is not inferred may stay as declared, so labels start after any unk__N in it. */
static void skip_kept_labels(sd_model *model, const port_list *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        const struct declaration *declared = innermost(ports->at[i].declared);
        const struct value *value = &model->values.at[ports->at[i].value];
        bool inferred = value->tensor && has_rank(innermost_item(value->tensor)) && !value->spared;
        for (int axis = 0; declared && !inferred && axis < declared->rank; axis++) {
            const char *name = name_text(model, declared->dims[axis].name);
            if (strncmp(name, LABEL, strlen(LABEL)) != 0)
                continue;
            unsigned long number = strtoul(name + strlen(LABEL), NULL, 10);
            if (number < INT32_MAX && number >= model->results.next_label)
                model->results.next_label = (uint32_t)number + 1;
        }
    }
}

static sd_expr add_label(void *data, sd_expr dim, enum dim_place place)
{
    sd_model *model = data;
    sd_ctx *cx = model->cx;
    struct results *results = &model->results;
    if (place != IN_SHAPE || !(expr_flags(cx, dim) & HAS_HIDDEN) ||
        map_find(&results->label_of, dim))
        return dim;
    sd_expr symbol = new_label(model);
    const struct sd_remark *cause = cause_of(model, dim);
    struct sd_remark note =
        with_node(model, cause ? *cause : NOTE(.text = cause_text(cause_of_dim(cx, dim))));
    note.dim = symbol;
    if (symbol && map_put(cx, &results->label_of, dim, symbol) &&
        map_put(cx, &results->label_of, symbol, dim) &&
        vec_push(cx, &results->labels, (struct label){dim, symbol}))
        (void)vec_push(cx, &results->shown[SD_UNKNOWNS], note);
    return dim;
}

/* Lists, once each, the causes of the ranks that stay unknown. */
static void note_unknown_ranks(sd_model *model)
{
    struct results *results = &model->results;
    struct map listed = {0};
    for (value_id id = 1; id < model->end_of_graphs; id++) {
        const struct value *value = &model->values.at[id];
        if (!value->tensor || !value->cause || has_rank(value->tensor) ||
            value->tensor->container != SD_TENSOR ||
            value->cause > results->raw[SD_UNKNOWNS].count || map_find(&listed, value->cause))
            continue;
        struct sd_remark note = with_node(model, results->raw[SD_UNKNOWNS].at[value->cause - 1]);
        note.tensor = name_text(model, value->name);
        if (map_put(model->cx, &listed, value->cause, 1))
            (void)vec_push(model->cx, &results->shown[SD_UNKNOWNS], note);
    }
    map_free(model->cx, &listed);
}

/* An input keeps its own names, whatever they were found to equal. */
static void simplify_values(sd_model *model, struct premises *premises)
{
    for (value_id id = 1; id < model->end_of_graphs && !failed(model->cx); id++) {
        struct value *value = &model->values.at[id];
        if (!value->tensor || value->role & SD_INPUT)
            continue;
        sd_tensor simple = tensor_simplify(model->cx, value->tensor);
        if (simple != value->tensor) {
            premises->current = value->basis;
            rest_on_facts(premises, value->tensor);
            value->basis = premises->current;
            value->tensor = simple;
        }
    }
}

static void pass_on_warnings(sd_model *model)
{
    sd_ctx *cx = model->cx;
    const struct sd_note_list *warnings = &model->results.raw[SD_WARNINGS];
    for (size_t i = 0; i < warnings->count; i++) {
        struct sd_remark note = with_node(model, warnings->at[i]);
        warn(model, format(cx, "node '%s' (%s) %s", sd_printable(cx, note.node),
                           sd_printable(cx, note.op), note.text));
    }
}

void conclude(sd_model *model, struct premises *premises)
{
    sd_ctx *cx = model->cx;
    struct results *results = &model->results;
    const struct sd_note_list *unknowns = &results->raw[SD_UNKNOWNS];
    results->ran = true;
    simplify_values(model, premises);
    spare_values(model);
    pass_on_warnings(model);
    if (!unknowns->count || failed(cx))
        return;
    for (size_t i = 0; i < unknowns->count; i++)
        if (unknowns->at[i].dim)
            map_put(cx, &results->unknown_note, unknowns->at[i].dim, i + 1);
    for (size_t i = 0; i < model->graphs.count; i++) {
        if (i)
            skip_kept_labels(model, &model->graphs.at[i]->inputs);
        skip_kept_labels(model, &model->graphs.at[i]->outputs);
        skip_kept_labels(model, &model->graphs.at[i]->inner);
    }
    for (value_id id = 1; id < model->end_of_graphs && !failed(cx); id++)
        if (model->values.at[id].tensor && model->values.at[id].tensor->flags & HAS_HIDDEN)
            tensor_map_dims(cx, model->values.at[id].tensor, add_label, model);

    note_unknown_ranks(model);
}

sd_expr shown_dim(const sd_model *model, sd_expr dim)
{
    return expr_flags(model->cx, dim) & HAS_HIDDEN ? (sd_expr)map_get(&model->results.label_of, dim)
                                                   : dim;
}

static sd_expr show_label(void *model, sd_expr dim, enum dim_place place)
{
    (void)place;
    return shown_dim(model, dim);
}

sd_tensor shown_tensor(sd_model *model, sd_tensor tensor)
{
    if (!tensor || !(tensor->flags & HAS_HIDDEN))
        return tensor ? tensor : &unknown_tensor;
    sd_tensor shown = map_get_pointer(&model->results.shown_tensors, tensor->id);
    if (!shown) {
        shown = tensor_map_dims(model->cx, tensor, show_label, model);
        if (!failed(model->cx))
            map_put(model->cx, &model->results.shown_tensors, tensor->id, (uintptr_t)shown);
    }
    return shown;
}

size_t sd_model_tensor_count(sd_model *model)
{
    return model_idle(model) ? model->end_of_graphs - 1 : 0;
}

const struct value *value_at(sd_model *model, size_t index)
{
    if (index < sd_model_tensor_count(model))
        return &model->values.at[index + 1];
    if (model)
        record_error(model->cx, SD_ERR_ARGUMENT, "the model has no tensor number %zu", index);
    return NULL;
}

bool sd_model_find(sd_model *model, const char *name, size_t *index)
{
    if (!model_idle(model))
        return false;
    value_id id = value_named(model, slice_of(name ? name : ""));
    if (id)
        *index = id - 1;
    return id;
}

size_t sd_model_output_count(sd_model *model)
{
    return model_idle(model) ? main_graph(model)->outputs.count : 0;
}

bool sd_model_output(sd_model *model, size_t position, size_t *index)
{
    if (position >= sd_model_output_count(model))
        return model && fail(model->cx, SD_ERR_ARGUMENT, "the model has no output %zu", position);
    *index = main_graph(model)->outputs.at[position].value - 1;
    return true;
}

const char *sd_model_tensor_name(sd_model *model, size_t index)
{
    const struct value *value = value_at(model, index);
    const char *name = value ? name_text(model, value->name) : NULL;
    return value && !failed(model->cx) ? name : NULL;
}

sd_tensor sd_model_tensor(sd_model *model, size_t index)
{
    const struct value *value = model_ready(model) ? value_at(model, index) : NULL;
    sd_tensor tensor =
        value ? tensor_with_cause(model->cx, shown_tensor(model, value->tensor), CAUSE_DATA) : NULL;
    return value && !failed(model->cx) ? tensor : NULL;
}

unsigned sd_model_tensor_role(sd_model *model, size_t index)
{
    const struct value *value = value_at(model, index);
    return value ? value->role : 0;
}

static sd_precision precision_of(sd_tensor tensor)
{
    if (tensor->item)
        return tensor->length == ZERO ? SD_SHAPE_EXACT : precision_of(tensor->item);
    if (!has_rank(tensor))
        return SD_SHAPE_UNKNOWN;
    return tensor->flags & VAGUE_SHAPE ? SD_SHAPE_PARTIAL : SD_SHAPE_EXACT;
}

sd_precision sd_model_tensor_precision(sd_model *model, size_t index)
{
    const struct value *value = model_ready(model) ? value_at(model, index) : NULL;
    return !value          ? SD_SHAPE_UNKNOWN
           : value->tensor ? precision_of(value->tensor)
                           : SD_SHAPE_UNVISITED;
}

sd_notes sd_model_notes(sd_model *model, sd_topic topic)
{
    if (model && topic == SD_WARNINGS)
        return &model->results.shown[topic];
    if (!model_ready(model) || (unsigned)topic >= TOPIC_COUNT)
        return NULL;
    if (topic == SD_REQUIRES || topic == SD_ASSUMES)
        tidy_conditions(model);
    return failed(model->cx) ? NULL : &model->results.shown[topic];
}

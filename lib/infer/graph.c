/* Building a model's graphs, and finding values by name. */
#include "infer/model.h"

enum { MAX_VALUES = 1 << 28 };

sd_model *model_new(sd_ctx *cx)
{
    sd_model *model = failed(cx) ? NULL : heap_zeroed(cx, sizeof *model);
    if (model) {
        model->cx = cx;
        model->transient = cx->transient;
        take_seat(model);
        (void)vec_push(cx, &model->values, (struct value){{"", 0}});
    }
    return model;
}

void model_release(sd_model *model)
{
    sd_ctx *cx = model->cx;
    clear_results(model);
    vec_free(cx, &model->results.shown[SD_WARNINGS]);
    for (size_t i = 0; i < model->graphs.count; i++) {
        struct graph *graph = model->graphs.at[i];
        vec_free(cx, &graph->inputs);
        vec_free(cx, &graph->outputs);
        vec_free(cx, &graph->inner);
        vec_free(cx, &graph->captures);
    }
    vec_free(cx, &model->values);
    vec_free(cx, &model->graphs);
    vec_free(cx, &model->operations);
    vec_free(cx, &model->input_dims);
    table_free(cx, &model->value_table);
    table_free(cx, &model->text_table);
    table_free(cx, &model->input_dim_table);
    map_free(cx, &model->names);
    leave_seat(model);
    arena_free(cx, &model->arena);
    heap_free(cx, model);
}

struct graph *graph_new(sd_model *model, struct graph *parent, const struct graph_node *holder)
{
    int depth = 0;
    for (const struct graph *outer = parent; outer; outer = outer->parent)
        depth++;
    if (depth >= MAX_GRAPH_DEPTH)
        record_error(model->cx, SD_ERR_LIMIT, "subgraphs nest more than %d deep", MAX_GRAPH_DEPTH);
    struct graph *graph = arena_zeroed(model->cx, &model->arena, sizeof *graph);
    if (failed(model->cx) || !vec_push(model->cx, &model->graphs, graph))
        return NULL;
    graph->parent = parent;
    graph->holder = holder;
    graph->in_function = parent ? parent->in_function : model->graphs.count > 1;
    graph->first_value = graph->end_value = (value_id)model->values.count;
    return graph;
}

static uint64_t hash_name(const struct graph *graph, struct slice name)
{
    return hash_bytes(graph->first_value, name.at, name.size);
}

static value_id find_hashed(const sd_model *model, const struct graph *graph, struct slice name,
                            uint64_t hash)
{
    struct probe probe = table_probe(&model->value_table, hash);
    for (value_id id; (id = probe_next(&probe));)
        if (model->values.at[id].graph == graph && slice_equal(model->values.at[id].name, name))
            return id;
    return 0;
}

value_id find_own_value(const sd_model *model, const struct graph *graph, struct slice name)
{
    return find_hashed(model, graph, name, hash_name(graph, name));
}

/* In this graph, or else in those around it. */
static value_id find_value(const sd_model *model, const struct graph *graph, struct slice name)
{
    value_id id = 0;
    for (; graph && !id; graph = graph->parent)
        id = find_own_value(model, graph, name);
    return id;
}

value_id use_value(sd_model *model, struct graph *graph, struct slice name)
{
    value_id id = find_value(model, graph, name);
    if (!id)
        return fail(model->cx, SD_ERR_FORMAT, "'%s' is used but never defined",
                    printable(model->cx, name));
    for (; graph != model->values.at[id].graph; graph = graph->parent)
        if (graph->parent == model->values.at[id].graph)
            (void)vec_push(model->cx, &graph->parent->captures,
                           (struct capture){(uint32_t)(graph->holder - graph->parent->nodes), id});
    return id;
}

value_id define_value(sd_model *model, struct graph *graph, struct slice name)
{
    sd_ctx *cx = model->cx;
    uint64_t hash = hash_name(graph, name);
    value_id id = (value_id)model->values.count;
    if (id >= MAX_VALUES)
        return fail(cx, SD_ERR_LIMIT, "a model may have at most %d values", MAX_VALUES);
    if (find_hashed(model, graph, name, hash))
        return fail(cx, SD_ERR_FORMAT, "'%s' is defined twice", printable(cx, name));
    if (!vec_push(cx, &model->values,
                  (struct value){name, graph, .role = graph->parent ? SD_NESTED : 0}) ||
        !table_insert(cx, &model->value_table, hash, id))
        return 0;
    graph->end_value = id + 1;
    return id;
}

static bool has_nul(struct slice name)
{
    return name.size && memchr(name.at, '\0', name.size);
}

const char *name_text(sd_model *model, struct slice name)
{
    sd_ctx *cx = model->cx;
    const char *text = name.size ? map_get_pointer(&model->names, (uintptr_t)name.at) : "";
    if (text)
        return text;
    text = has_nul(name) ? printable(cx, name) : slice_copy(cx, &model->arena, name);
    if (!failed(cx))
        map_put(cx, &model->names, (uintptr_t)name.at, (uintptr_t)text);
    return text ? text : "";
}

static value_id find_by_text(sd_model *model, struct slice name)
{
    struct probe probe = table_probe(&model->text_table, hash_bytes(0, name.at, name.size));
    for (value_id id; (id = probe_next(&probe));)
        if (slice_is(name, name_text(model, model->values.at[id].name)))
            return id;
    return 0;
}

static void index_by_text(sd_model *model)
{
    sd_ctx *cx = model->cx;
    for (value_id id = 1; id < model->end_of_graphs && !failed(cx); id++) {
        struct slice text = slice_of(name_text(model, model->values.at[id].name));
        if (!find_by_text(model, text))
            table_insert(cx, &model->text_table, hash_bytes(0, text.at, text.size), id);
    }
    if (failed(cx))
        table_free(cx, &model->text_table);
}

value_id value_named(sd_model *model, struct slice name)
{
    value_id id = find_own_value(model, main_graph(model), name);
    if (!id && !model->text_table.count)
        index_by_text(model);
    id = id ? id : find_by_text(model, name);
    if (!id)
        record_error(model->cx, SD_ERR_ARGUMENT, "the model has no tensor '%s'",
                     printable(model->cx, name));
    return id;
}

struct slice node_name(const sd_model *model, const struct graph_node *node)
{
    if (node->name.size || !node->output_count)
        return node->name;
    return model->values.at[outputs_of(node)[0]].name;
}

void warn(sd_model *model, const char *text)
{
    enum { MAX_WARNINGS = 100 };
    struct sd_note_list *warnings = &model->results.shown[SD_WARNINGS];
    for (size_t i = 0; i < warnings->count; i++)
        if (!strcmp(warnings->at[i].text, text))
            return;
    if (warnings->count < MAX_WARNINGS && !failed(model->cx))
        (void)vec_push(model->cx, warnings, NOTE(.text = text));
}

/* Building a model's graphs, and finding values by name. */
#include "graph/graph.h"

enum { MAX_VALUES = 1 << 28 };

void network_start(struct network *net, sd_ctx *cx)
{
    net->cx = cx;
    (void)vec_push(cx, &net->values, (struct value){{"", 0}});
}

void network_free(struct network *net)
{
    sd_ctx *cx = net->cx;
    for (size_t i = 0; i < net->graphs.count; i++) {
        struct graph *graph = net->graphs.at[i];
        vec_free(cx, &graph->inputs);
        vec_free(cx, &graph->outputs);
        vec_free(cx, &graph->inner);
        vec_free(cx, &graph->initializers);
        vec_free(cx, &graph->captures);
    }
    vec_free(cx, &net->values);
    vec_free(cx, &net->graphs);
    vec_free(cx, &net->operations);
    vec_free(cx, &net->warnings);
    table_free(cx, &net->value_table);
    table_free(cx, &net->text_table);
    map_free(cx, &net->names);
    arena_free(cx, &net->arena);
}

struct graph *graph_new(struct network *net, struct graph *parent, const struct graph_node *holder)
{
    int depth = 0;
    for (const struct graph *outer = parent; outer; outer = outer->parent)
        depth++;
    if (depth >= MAX_GRAPH_DEPTH)
        record_error(net->cx, SD_ERR_LIMIT, "subgraphs nest more than %d deep", MAX_GRAPH_DEPTH);
    struct graph *graph = arena_zeroed(net->cx, &net->arena, sizeof *graph);
    if (failed(net->cx) || !vec_push(net->cx, &net->graphs, graph))
        return NULL;
    graph->parent = parent;
    graph->holder = holder;
    graph->id = (uint32_t)net->graphs.count - 1;
    graph->first_node = net->node_count;
    graph->in_function = parent ? parent->in_function : net->graphs.count > 1;
    graph->first_value = graph->end_value = (value_id)net->values.count;
    return graph;
}

static uint64_t hash_name(const struct graph *graph, struct slice name)
{
    return hash_bytes(graph->first_value, name.at, name.size);
}

static inline value_id find_hashed(const struct network *net, const struct graph *graph,
                                   struct slice name, uint64_t hash)
{
    struct probe probe = table_probe(&net->value_table, hash);
    for (value_id id; (id = probe_next(&probe));)
        if (net->values.at[id].graph == graph && slice_equal(net->values.at[id].name, name))
            return id;
    return 0;
}

value_id find_own_value(const struct network *net, const struct graph *graph, struct slice name)
{
    return find_hashed(net, graph, name, hash_name(graph, name));
}

/* In this graph, or else in those around it. */
static value_id find_value(const struct network *net, const struct graph *graph, struct slice name)
{
    value_id id = 0;
    for (; graph && !id; graph = graph->parent)
        id = find_own_value(net, graph, name);
    return id;
}

value_id use_value(struct network *net, struct graph *graph, struct slice name)
{
    value_id id = find_value(net, graph, name);
    if (!id)
        return fail(net->cx, SD_ERR_FORMAT, "'%s' is used but never defined",
                    printable(net->cx, name));
    for (; graph != net->values.at[id].graph; graph = graph->parent)
        if (graph->parent == net->values.at[id].graph)
            (void)vec_push(net->cx, &graph->parent->captures,
                           (struct capture){(uint32_t)(graph->holder - graph->parent->nodes), id});
    return id;
}

value_id define_value(struct network *net, struct graph *graph, struct slice name)
{
    sd_ctx *cx = net->cx;
    uint64_t hash = hash_name(graph, name);
    value_id id = (value_id)net->values.count;
    if (id >= MAX_VALUES)
        return fail(cx, SD_ERR_LIMIT, "a model may have at most %d values", MAX_VALUES);
    if (find_hashed(net, graph, name, hash))
        return fail(cx, SD_ERR_FORMAT, "'%s' is defined twice", printable(cx, name));
    if (!vec_reserve(cx, &net->values, 1) || !table_insert(cx, &net->value_table, hash, id))
        return 0;
    net->values.at[net->values.count++] =
        (struct value){name, graph, .role = graph->parent ? SD_NESTED : 0};
    graph->end_value = id + 1;
    return id;
}

static bool has_nul(struct slice name)
{
    return name.size && memchr(name.at, '\0', name.size);
}

const char *name_text(struct network *net, struct slice name)
{
    sd_ctx *cx = net->cx;
    const char *text = name.size ? map_get_pointer(&net->names, (uintptr_t)name.at) : "";
    if (text)
        return text;
    text = has_nul(name) ? printable(cx, name) : slice_copy(cx, &net->arena, name);
    if (!failed(cx))
        map_put(cx, &net->names, (uintptr_t)name.at, (uintptr_t)text);
    return text ? text : "";
}

static value_id find_by_text(struct network *net, struct slice name)
{
    struct probe probe = table_probe(&net->text_table, hash_bytes(0, name.at, name.size));
    for (value_id id; (id = probe_next(&probe));)
        if (slice_is(name, name_text(net, net->values.at[id].name)))
            return id;
    return 0;
}

static void index_by_text(struct network *net)
{
    sd_ctx *cx = net->cx;
    for (value_id id = 1; id < net->end_of_graphs && !failed(cx); id++) {
        struct slice text = slice_of(name_text(net, net->values.at[id].name));
        if (!find_by_text(net, text))
            table_insert(cx, &net->text_table, hash_bytes(0, text.at, text.size), id);
    }
    if (failed(cx))
        table_free(cx, &net->text_table);
}

value_id value_named(struct network *net, struct slice name)
{
    value_id id = find_own_value(net, main_graph(net), name);
    if (!id && !net->text_table.count)
        index_by_text(net);
    id = id ? id : find_by_text(net, name);
    if (!id)
        record_error(net->cx, SD_ERR_ARGUMENT, "the model has no tensor '%s'",
                     printable(net->cx, name));
    return id;
}

struct slice node_name(const struct network *net, const struct graph_node *node)
{
    if (node->name.size || !node->output_count)
        return node->name;
    return net->values.at[outputs_of(node)[0]].name;
}

void warn_of_file(struct network *net, const char *text)
{
    enum { MAX_WARNINGS = 100 };
    struct sd_note_list *warnings = &net->warnings;
    for (size_t i = 0; i < warnings->count; i++)
        if (!strcmp(warnings->at[i].text, text))
            return;
    if (warnings->count < MAX_WARNINGS && !failed(net->cx))
        (void)vec_push(net->cx, warnings, NOTE(.text = text));
}

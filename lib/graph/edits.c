#include "graph/edits.h"

#include <stdio.h>

void edits_free(struct edits *edits)
{
    sd_ctx *cx = edits->net->cx;
    map_free(cx, &edits->fates);
    map_free(cx, &edits->additions);
    map_free(cx, &edits->aliases);
    map_free(cx, &edits->dropped_values);
    map_free(cx, &edits->name_counts);
    vec_free(cx, &edits->new_names);
    arena_free(cx, &edits->arena);
}

static void *zeroed(struct edits *edits, size_t size)
{
    return arena_zeroed(edits->net->cx, &edits->arena, size);
}

/* The entry for an id, made on first use. NULL on failure. */
static void *entry_in(struct edits *edits, struct map *map, uint32_t id, size_t size)
{
    void *entry = map_get_pointer(map, (uint64_t)id + 1);
    if (!entry && (entry = zeroed(edits, size)))
        map_put(edits->net->cx, map, (uint64_t)id + 1, (uintptr_t)entry);
    return failed(edits->net->cx) ? NULL : entry;
}

static struct fate *change_fate(struct edits *edits, const struct graph_node *node)
{
    return entry_in(edits, &edits->fates, node->id, sizeof(struct fate));
}

/* ---- Names ---- */

/* Adds to the number of values that may have a name, and returns it. */
static uint64_t count_name(struct edits *edits, struct slice name, uint64_t more)
{
    uint64_t key = hash_bytes(0, name.at, name.size) | 1,
             count = map_get(&edits->name_counts, key) + more;
    map_put(edits->net->cx, &edits->name_counts, key, count);
    return count;
}

static void count_all_names(struct edits *edits)
{
    for (size_t id = edits->name_counts.count ? SIZE_MAX : 0; id < edits->net->values.count; id++)
        count_name(edits, edits->net->values.at[id].name, 1);
}

value_id edit_new_value(struct edits *edits, struct slice stem)
{
    enum { ROOM = sizeof "_18446744073709551615" };
    sd_ctx *cx = edits->net->cx;
    count_all_names(edits);
    char *text = zeroed(edits, stem.size + ROOM);
    if (!text)
        return 0;
    struct slice name = {memcpy(text, stem.at, stem.size)};
    for (size_t number = edits->new_names.count;
         !name.size || (count_name(edits, name, 1) > 1 && !failed(cx)); number++)
        name.size = stem.size + (size_t)snprintf(text + stem.size, ROOM, "_%zu", number);
    bool added = !failed(cx) && vec_push(cx, &edits->new_names, name);
    return added ? (value_id)(edits->net->values.count + edits->new_names.count - 1) : 0;
}

struct slice edited_name(const struct edits *edits, value_id value)
{
    while (is_renamed(edits, value))
        value = (value_id)map_get(&edits->aliases, value);
    size_t old = edits->net->values.count;
    return value < old ? edits->net->values.at[value].name : edits->new_names.at[value - old];
}

/* ---- Nodes and initializers ---- */

static void add(struct edits *edits, const struct graph *graph, const struct graph_node *before,
                struct addition addition)
{
    struct fate *fate = before ? change_fate(edits, before) : NULL;
    struct addition_list *list =
        fate ? &fate->before : entry_in(edits, &edits->additions, graph->id, sizeof *list);
    struct addition *copy = arena_copy(edits->net->cx, &edits->arena, &addition, sizeof addition);
    if (list && copy)
        list->last = *(list->last ? &list->last->next : &list->first) = copy;
}

void edit_add_node(struct edits *edits, const struct graph *graph, const struct graph_node *before,
                   struct new_node node)
{
    sd_ctx *cx = edits->net->cx;
    struct operation operation = {slice_of(node.domain), slice_of(node.op)};
    size_t size = ((size_t)node.input_count + node.output_count) * sizeof *node.values;
    add(edits, graph, before,
        (struct addition){
            .node = {node.name,
                     .operation = arena_copy(cx, &edits->arena, &operation, sizeof operation),
                     .values = arena_copy(cx, &edits->arena, node.values, size),
                     .attributes = node.attributes, .input_count = node.input_count,
                     .output_count = node.output_count,
                     .attribute_count = (uint16_t)node.attribute_count}});
}

void edit_add_initializer(struct edits *edits, const struct graph *graph, value_id value,
                          sd_tensor tensor)
{
    add(edits, graph, NULL, (struct addition){tensor, value});
}

void edit_drop_node(struct edits *edits, const struct graph_node *node)
{
    struct fate *fate = change_fate(edits, node);
    if (fate)
        fate->dropped = true;
}

void edit_move_node(struct edits *edits, const struct graph_node *node,
                    const struct graph_node *before)
{
    edit_drop_node(edits, node);
    add(edits, graph_of_node(edits->net, node->id), before, (struct addition){.moved = node});
}

void edit_drop_value(struct edits *edits, value_id value)
{
    map_put(edits->net->cx, &edits->dropped_values, value, true);
}

void edit_rename(struct edits *edits, value_id value, value_id as)
{
    if (as)
        map_put(edits->net->cx, &edits->aliases, value, as);
}

void edit_rewire(struct edits *edits, const struct graph_node *node, uint32_t input, value_id value)
{
    struct fate *fate = change_fate(edits, node);
    size_t size = ((size_t)node->input_count + node->output_count) * sizeof *node->values;
    if (fate && !fate->wiring)
        fate->wiring = arena_copy(edits->net->cx, &edits->arena, node->values, size);
    if (fate && fate->wiring)
        fate->wiring[input] = value;
}

/* A node of the subgraph can write the holder's output itself, but only one of them. */
static void hand_over(struct edits *edits, const struct graph *subgraph, value_id inner,
                      value_id outer)
{
    const struct value *value = &edits->net->values.at[inner];
    if (value->graph == subgraph && value->producer && !is_renamed(edits, inner))
        edit_rename(edits, inner, outer);
    else
        edit_add_node(
            edits, subgraph, NULL,
            (struct new_node){"", "Identity", 1, 1, .values = (value_id[]){inner, outer}});
}

void edit_inline(struct edits *edits, const struct graph *subgraph)
{
    const struct network *net = edits->net;
    const struct graph_node *holder = subgraph->holder;
    struct fate *fate = change_fate(edits, holder);
    if (!fate)
        return;
    fate->inlined = subgraph;
    for (uint32_t i = 0; i < holder->output_count && i < subgraph->outputs.count; i++)
        if (outputs_of(holder)[i])
            hand_over(edits, subgraph, subgraph->outputs.at[i].value, outputs_of(holder)[i]);
    count_all_names(edits);
    for (value_id id = subgraph->first_value; id < subgraph->end_value; id++)
        if (!is_renamed(edits, id) && count_name(edits, net->values.at[id].name, 0) > 1)
            edit_rename(edits, id, edit_new_value(edits, net->values.at[id].name));
    for (size_t i = 0; i < subgraph->initializers.count; i++)
        if (subgraph->initializers.at[i].is_sparse &&
            is_renamed(edits, subgraph->initializers.at[i].value))
            record_error(net->cx, SD_ERR_ARGUMENT, "a sparse initializer cannot be renamed");
}

void edit_declare(struct edits *edits, const struct port *port, const struct declaration *declared)
{
    if (declared &&
        (edits->ports || (edits->ports = zeroed(edits, edits->net->port_count * sizeof(void *)))))
        edits->ports[port->id] = declared;
}

void edit_declare_value(struct edits *edits, value_id value, const struct declaration *declared)
{
    if (declared && (edits->new_ports ||
                     (edits->new_ports = zeroed(edits, edits->net->values.count * sizeof(void *)))))
        edits->new_ports[value] = declared;
}

/* ---- What the writer asks ---- */

struct fate fate_of(const struct edits *edits, const struct graph_node *node)
{
    const struct fate *fate = map_get_pointer(&edits->fates, (uint64_t)node->id + 1);
    return fate ? *fate : (struct fate){{0}};
}

const value_id *edited_wiring(const struct edits *edits, const struct graph_node *node)
{
    const value_id *wiring = fate_of(edits, node).wiring;
    for (uint32_t i = 0; !wiring && i < node->input_count + node->output_count; i++)
        wiring = is_renamed(edits, node->values[i]) ? node->values : NULL;
    return wiring;
}

const struct addition *additions_to(const struct edits *edits, const struct graph *graph)
{
    const struct addition_list *list = map_get_pointer(&edits->additions, (uint64_t)graph->id + 1);
    return list ? list->first : NULL;
}

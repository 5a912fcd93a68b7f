/* The order in which a graph's nodes are inferred. What a node finds out helps those after it, so
 * the order depends only on how the nodes are wired, never on how the file lists them: depth first
 * from each output in turn. There is no recursion, since a chain may have a million nodes. */
#include "graph/graph.h"

#include <stdlib.h>

struct sorter {
    struct network *net;
    struct graph *graph;
    uint32_t *first_capture; /* of each node, with one more at the end */
    uint32_t *progress;      /* 0 unseen, DONE, or else 1 + the dependencies looked at */
    uint32_t *order, *stack, ordered;
};

#define DONE UINT32_MAX
#define NO_NODE UINT32_MAX

static inline uint32_t producer_in(const struct network *net, const struct graph *graph,
                                   value_id id)
{
    const struct value *value = &net->values.at[id];
    return value->graph == graph && value->producer ? (uint32_t)(value->producer - graph->nodes)
                                                    : NO_NODE;
}

/* The next node that this one depends on and that is not done, or NO_NODE. */
static inline uint32_t next_dependency(const struct sorter *sorter, uint32_t index)
{
    const struct graph *graph = sorter->graph;
    const struct graph_node *node = &graph->nodes[index];
    uint32_t inputs = node->input_count, count = inputs;
    if (node->has_subgraph)
        count += sorter->first_capture[index + 1] - sorter->first_capture[index];
    for (uint32_t k = sorter->progress[index] - 1; k < count; k++) {
        value_id id = k < inputs
                          ? node->values[k]
                          : graph->captures.at[sorter->first_capture[index] + k - inputs].value;
        uint32_t producer = producer_in(sorter->net, graph, id);
        if (producer != NO_NODE && sorter->progress[producer] != DONE) {
            sorter->progress[index] = k + 2;
            return producer;
        }
    }
    return NO_NODE;
}

static void visit(struct sorter *sorter, uint32_t top)
{
    sd_ctx *cx = sorter->net->cx;
    if (top == NO_NODE || sorter->progress[top] || failed(cx))
        return;
    uint32_t *stack = sorter->stack, *progress = sorter->progress;
    for (progress[top] = 1;;) {
        uint32_t producer = next_dependency(sorter, top);
        if (producer == NO_NODE) {
            progress[top] = DONE;
            sorter->order[sorter->ordered++] = top;
            if (stack == sorter->stack)
                return;
            top = *--stack;
        } else if (!progress[producer]) {
            *stack++ = top;
            top = producer;
            progress[top] = 1;
        } else {
            record_error(cx, SD_ERR_FORMAT, "the graph has a cycle through node '%s'",
                         printable(cx, node_name(sorter->net, &sorter->graph->nodes[top])));
            return;
        }
    }
}

struct loose_end {
    struct slice name;
    uint32_t node;
};

static int compare_names(const void *left, const void *right)
{
    const struct loose_end *a = left, *b = right;
    if (a->name.size != b->name.size)
        return a->name.size < b->name.size ? -1 : 1;
    int order = memcmp(a->name.at, b->name.at, a->name.size);
    return order ? order : (a->node > b->node) - (a->node < b->node); /* qsort is not stable */
}

/* Nothing but their outputs' names tells apart the nodes that lead to no output of the graph. */
static void visit_unused(struct sorter *sorter)
{
    sd_ctx *cx = sorter->net->cx;
    const struct graph *graph = sorter->graph;
    VEC(struct loose_end) ends = {0};
    for (uint32_t i = 0; sorter->ordered < graph->node_count && i < graph->node_count; i++) {
        value_id output = graph->nodes[i].output_count ? outputs_of(&graph->nodes[i])[0] : 0;
        if (!sorter->progress[i])
            (void)vec_push(cx, &ends, (struct loose_end){sorter->net->values.at[output].name, i});
    }
    if (ends.count)
        qsort(ends.at, ends.count, sizeof *ends.at, compare_names);
    for (size_t i = 0; i < ends.count; i++)
        visit(sorter, ends.at[i].node);
    vec_free(cx, &ends);
}

bool order_nodes(struct network *net, struct graph *graph)
{
    sd_ctx *cx = net->cx;
    if (failed(cx))
        return false;
    size_t count = graph->node_count;
    uint32_t *work = heap_zeroed(cx, (3 * count + 1) * sizeof *work);
    uint32_t *order = arena_alloc(cx, &net->arena, count * sizeof *order);
    if (work && order) {
        struct sorter sorter = {net, graph, work, work + count + 1, order, work + 2 * count + 1};
        /* Subgraphs are read in the order of their nodes, so the captures are sorted. */
        for (size_t i = 0; i < graph->captures.count; i++)
            sorter.first_capture[graph->captures.at[i].node + 1]++;
        for (size_t i = 0; graph->captures.count && i < count; i++)
            sorter.first_capture[i + 1] += sorter.first_capture[i];
        for (size_t i = 0; i < graph->outputs.count; i++)
            visit(&sorter, producer_in(net, graph, graph->outputs.at[i].value));
        visit_unused(&sorter);
        graph->order = order;
    }
    heap_free(cx, work);
    return !failed(cx);
}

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

static uint32_t producer_in(const struct network *net, const struct graph *graph, value_id id)
{
    const struct value *value = &net->values.at[id];
    return value->graph == graph && value->producer ? (uint32_t)(value->producer - graph->nodes)
                                                    : NO_NODE;
}

/* Stores the node's next dependency, or returns false if it has no more. */
static bool next_dependency(struct sorter *sorter, uint32_t index, uint32_t *producer)
{
    const struct graph_node *node = &sorter->graph->nodes[index];
    uint32_t k = sorter->progress[index]++ - 1;
    uint32_t capture = sorter->first_capture[index] + k - node->input_count;
    if (k >= node->input_count && capture >= sorter->first_capture[index + 1])
        return false;
    value_id id =
        k < node->input_count ? node->values[k] : sorter->graph->captures.at[capture].value;
    *producer = producer_in(sorter->net, sorter->graph, id);
    return true;
}

static bool visit(struct sorter *sorter, uint32_t root)
{
    sd_ctx *cx = sorter->net->cx;
    uint32_t depth = 0, producer;
    if (root == NO_NODE || sorter->progress[root] || failed(cx))
        return !failed(cx);
    sorter->stack[depth++] = root;
    sorter->progress[root] = 1;
    while (depth) {
        uint32_t top = sorter->stack[depth - 1];
        if (!next_dependency(sorter, top, &producer)) {
            sorter->progress[top] = DONE;
            sorter->order[sorter->ordered++] = top;
            depth--;
        } else if (producer != NO_NODE && !sorter->progress[producer]) {
            sorter->progress[producer] = 1;
            sorter->stack[depth++] = producer;
        } else if (producer != NO_NODE && sorter->progress[producer] != DONE) {
            return fail(cx, SD_ERR_FORMAT, "the graph has a cycle through node '%s'",
                        printable(cx, node_name(sorter->net, &sorter->graph->nodes[top])));
        }
    }
    return true;
}

struct loose_end {
    struct slice name;
    uint32_t node;
};

static int compare_names(const void *left, const void *right)
{
    struct slice a = ((const struct loose_end *)left)->name,
                 b = ((const struct loose_end *)right)->name;
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size) : memcmp(a.at, b.at, a.size);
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
        for (size_t i = 0; i < count; i++)
            sorter.first_capture[i + 1] += sorter.first_capture[i];
        for (size_t i = 0; i < graph->outputs.count; i++)
            visit(&sorter, producer_in(net, graph, graph->outputs.at[i].value));
        visit_unused(&sorter);
        graph->order = order;
    }
    heap_free(cx, work);
    return !failed(cx);
}

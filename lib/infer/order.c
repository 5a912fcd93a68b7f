/* Puts a graph's nodes in an order in which they can run. There is no recursion, since a chain may
 * have a million nodes. */
#include "infer/model.h"

struct sorter {
    sd_model *model;
    struct graph *graph;
    uint32_t *first_capture; /* of each node, with one more at the end */
    uint32_t *progress;      /* 0 unseen, DONE, or else 1 + the dependencies looked at */
    uint32_t *order, *stack, ordered;
};

#define DONE UINT32_MAX
#define NO_NODE UINT32_MAX

static uint32_t producer_in(const sd_model *model, const struct graph *graph, value_id id)
{
    const struct value *value = &model->values.at[id];
    return value->graph == graph && value->producer ? (uint32_t)(value->producer - graph->nodes)
                                                    : NO_NODE;
}

static bool comes_after(const sd_model *model, const struct graph *graph, uint32_t node,
                        value_id id)
{
    uint32_t producer = producer_in(model, graph, id);
    return producer == NO_NODE || producer < node;
}

static bool is_sorted(const sd_model *model, const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].input_count; k++)
            if (!comes_after(model, graph, i, graph->nodes[i].values[k]))
                return false;
    for (size_t i = 0; i < graph->captures.count; i++)
        if (!comes_after(model, graph, graph->captures.at[i].node, graph->captures.at[i].value))
            return false;
    return true;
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
    *producer = producer_in(sorter->model, sorter->graph, id);
    return true;
}

static bool visit(struct sorter *sorter, uint32_t root)
{
    sd_ctx *cx = sorter->model->cx;
    uint32_t depth = 0, producer;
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
                        printable(cx, node_name(sorter->model, &sorter->graph->nodes[top])));
        }
    }
    return true;
}

bool order_nodes(sd_model *model, struct graph *graph)
{
    sd_ctx *cx = model->cx;
    if (failed(cx) || is_sorted(model, graph))
        return !failed(cx);
    size_t count = graph->node_count;
    uint32_t *work = heap_zeroed(cx, (3 * count + 1) * sizeof *work);
    uint32_t *order = arena_alloc(cx, &model->arena, count * sizeof *order);
    if (work && order) {
        struct sorter sorter = {model, graph, work, work + count + 1, order, work + 2 * count + 1};
        /* Subgraphs are read in the order of their nodes, so the captures are sorted. */
        for (size_t i = 0; i < graph->captures.count; i++)
            sorter.first_capture[graph->captures.at[i].node + 1]++;
        for (size_t i = 0; i < count; i++)
            sorter.first_capture[i + 1] += sorter.first_capture[i];
        for (uint32_t i = 0; i < count && (sorter.progress[i] || visit(&sorter, i));)
            i++;
        graph->order = order;
    }
    heap_free(cx, work);
    return !failed(cx);
}

/* Getting from ids to nodes, and from values to their readers. */
#include "graph/graph.h"

const struct graph *graph_of_node(const struct network *net, node_id id)
{
    size_t low = 0, high = net->graphs.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(net->graphs.at[middle]->first_node <= id ? &low : &high) = middle;
    }
    return net->graphs.at[low];
}

const struct graph_node *node_at(const struct network *net, node_id id)
{
    const struct graph *graph = graph_of_node(net, id);
    return &graph->nodes[id - graph->first_node];
}

/* `latest` holds 1 + the last reader of each value, so that a node counts once. */
static void visit_node(const struct graph_node *node, node_id *latest, uint32_t *next,
                       node_id *readers)
{
    for (uint32_t i = 0; i < node->input_count; i++) {
        value_id value = node->values[i];
        if (latest[value] == node->id + 1)
            continue;
        latest[value] = node->id + 1;
        if (readers)
            readers[next[value]] = node->id;
        next[value]++;
    }
}

/* Moves each value's `next` on by its readers, and with `readers` also lists them there. */
static void visit_reads(const struct network *net, uint32_t *next, node_id *readers)
{
    node_id *latest = heap_zeroed(net->cx, net->values.count * sizeof *latest);
    for (size_t k = 0; latest && k < net->graphs.count; k++) {
        const struct graph *graph = net->graphs.at[k];
        for (uint32_t at = 0; at < graph->node_count; at++)
            visit_node(&graph->nodes[at], latest, next, readers);
    }
    heap_free(net->cx, latest);
}

const node_id *readers_of(struct network *net, value_id id, size_t *count)
{
    sd_ctx *cx = net->cx;
    size_t values = net->values.count;
    uint32_t *first =
        net->readers ? NULL : arena_zeroed(cx, &net->arena, (values + 2) * sizeof *first);
    if (first) {
        visit_reads(net, first + 2, NULL);
        for (size_t i = 2; i < values + 2; i++)
            first[i] += first[i - 1];
        node_id *readers = arena_alloc(cx, &net->arena, first[values + 1] * sizeof *readers);
        visit_reads(net, first + 1, readers);
        net->first_reader = first;
        net->readers = failed(cx) ? NULL : readers;
    }
    *count = net->readers ? net->first_reader[id + 1] - net->first_reader[id] : 0;
    return net->readers ? net->readers + net->first_reader[id] : NULL;
}

void present_node(sd_node *n, const struct graph_node *node, const sd_tensor *inputs)
{
    n->domain = node->operation->domain;
    n->op = node->operation->name;
    n->opset = node->operation->opset;
    n->inputs = inputs;
    n->input_count = (int)node->input_count;
    n->output_count = (int)node->output_count;
    n->attributes = node->attributes;
    n->attribute_count = (int)node->attribute_count;
}

/* Nodes that must give what an earlier one gave: the same operator on the same inputs. They share
 * its unknowns. */
#include "infer/pass.h"

struct matcher {
    struct inference *inf;
    const struct graph *graph;
    struct table nodes; /* 1 + the index of the first of each kind */
    value_id *first;    /* for each of the graph's values: the earliest that equals it, or 0 */
};

/* Two values have the same key only if they are equal in every run. */
static inline uint64_t key_of(const struct matcher *matcher, value_id id)
{
    const struct inference *inf = matcher->inf;
    const struct graph *graph = matcher->graph;
    sd_tensor stored =
        inf->net->values.at[id].role & SD_INITIALIZER ? inf->results.findings[id].tensor : NULL;
    if (stored && stored->flags & ALL_TRACKED)
        return (uint64_t)stored->id << 32;
    bool own = id >= graph->first_value && id < graph->end_value;
    return own && matcher->first[id - graph->first_value] ? matcher->first[id - graph->first_value]
                                                          : id;
}

static bool same_attributes(const struct graph_node *a, const struct graph_node *b)
{
    for (uint32_t i = 0; i < a->attribute_count; i++)
        if (!same_attribute(&a->attributes[i], &b->attributes[i]))
            return false;
    return true;
}

static bool are_twins(const struct matcher *matcher, const struct graph_node *a,
                      const struct graph_node *b)
{
    if (a->operation != b->operation || a->input_count != b->input_count ||
        a->output_count != b->output_count || a->attribute_count != b->attribute_count)
        return false;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (key_of(matcher, a->values[i]) != key_of(matcher, b->values[i]))
            return false;
    for (uint32_t i = 0; i < a->output_count; i++)
        if (!outputs_of(a)[i] != !outputs_of(b)[i])
            return false;
    return a->attributes == b->attributes || same_attributes(a, b);
}

static uint64_t hash_node(const struct matcher *matcher, const struct graph_node *node)
{
    uint64_t hash = hash_mix(node->operation->id, node->output_count);
    for (uint32_t i = 0; i < node->input_count; i++)
        hash = hash_mix(hash << 1, key_of(matcher, node->values[i]));
    for (uint32_t i = 0; i < node->attribute_count; i++)
        hash = hash_attribute(hash, &node->attributes[i]);
    return hash;
}

static void match(struct matcher *matcher, uint32_t index)
{
    enum { MAX_PROBES = 8 };
    const struct graph *graph = matcher->graph;
    const struct graph_node *node = &graph->nodes[index];
    const struct rule *rule = rule_of(matcher->inf, node);
    if (!rule || !rule->row || rule->row->random || !same_attributes(node, node))
        return;
    uint64_t hash = hash_node(matcher, node);
    struct probe probe = table_probe(&matcher->nodes, hash);
    for (uint32_t id, probes = 0; (id = probe_next(&probe));) {
        const struct graph_node *older = &graph->nodes[id - 1];
        if (++probes > MAX_PROBES)
            return;
        if (!are_twins(matcher, older, node))
            continue;
        for (uint32_t i = 0; i < node->output_count; i++)
            if (outputs_of(node)[i])
                matcher->first[outputs_of(node)[i] - graph->first_value] = outputs_of(older)[i];
        return;
    }
    table_insert(matcher->inf->cx, &matcher->nodes, hash, index + 1);
}

value_id earlier_twin(struct pass *pass, const struct graph *graph, value_id id)
{
    sd_ctx *cx = pass->inf->cx;
    struct matcher matcher = {pass->inf, graph,
                              .first = map_get_pointer(&pass->twins, graph->id + 1)};
    if (!matcher.first) {
        size_t size = (graph->end_value - graph->first_value) * sizeof *matcher.first;
        matcher.first = arena_zeroed(cx, &pass->inf->results.arena, size);
        for (uint32_t step = 0; step < graph->node_count && !failed(cx); step++)
            match(&matcher, graph->order[step]);
        table_free(cx, &matcher.nodes);
        if (failed(cx) || !map_put(cx, &pass->twins, graph->id + 1, (uintptr_t)matcher.first))
            return 0;
    }
    return matcher.first[id - graph->first_value];
}

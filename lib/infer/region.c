/* Regions: the parts of a model that need not run, and so have facts of their own. */
#include "infer/pass.h"

struct mark mark_of(const struct pass *pass)
{
    const struct results *results = &pass->inf->results;
    struct mark mark = {.hazards = results->hazards.count, .stand_ins = pass->stand_ins.count};
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        mark.notes[topic] = results->raw[topic].count;
    return mark;
}

void forget_since(struct pass *pass, struct mark mark)
{
    struct results *results = &pass->inf->results;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        results->raw[topic].count = mark.notes[topic];
    results->hazards.count = mark.hazards;
    pass->stand_ins.count = mark.stand_ins;
}

void note_hazard(struct pass *pass, sd_node *n, struct hazard hazard)
{
    hazard.origin = n->origin;
    if (hazard.when && hazard.when != &cond_false)
        (void)vec_push(n->cx, &pass->inf->results.hazards, hazard);
}

static void note_hazard_unless(struct region *region, sd_cond needed)
{
    note_hazard(
        region->pass, region->n,
        (struct hazard){HAZARD_SUBGRAPH, region->graph, .when = sd_not(region->n->cx, needed)});
}

struct region region_open(struct pass *pass, sd_node *n, const struct graph *graph)
{
    return (struct region){pass, n, graph, mark_of(pass), n->cx->series, sd_push(n->cx)};
}

static void forget_facts(struct region *region)
{
    if (region->open)
        sd_pop(region->n->cx);
    region->open = false;
}

/* What the region needs is no condition of the model's, but onnxruntime infers it all the same. */
static void forget_needs(struct region *region)
{
    struct sd_note_list *needs = &region->n->notes[SD_REQUIRES];
    forget_facts(region);
    for (size_t i = region->mark.notes[SD_REQUIRES]; i < needs->count; i++)
        note_hazard_unless(region, needs->at[i].cond);
    needs->count = region->mark.notes[SD_REQUIRES];
}

void region_close(struct region *region, sd_cond entered)
{
    forget_needs(region);
    note_hazard(region->pass, region->n,
                (struct hazard){HAZARD_SUBGRAPH, region->graph,
                                .when = sd_not(region->n->cx, entered), .unentered = true});
    assume_where(region->n, region->mark.notes[SD_ASSUMES], entered);
}

void region_discard(struct region *region)
{
    forget_facts(region);
    forget_since(region->pass, region->mark);
}

void region_keep(struct region *region)
{
    if (region->open)
        facts_commit(region->n->cx);
    region->open = false;
}

bool is_local(const struct region *region, sd_expr dim)
{
    sd_ctx *cx = region->n->cx;
    return expr_flags(cx, dim) & HAS_HIDDEN &&
           symbol_is_newer(newest_hidden_symbol(cx, dim), region->newest);
}

static sd_expr unless_local(void *region, sd_expr dim, enum dim_place place)
{
    (void)place;
    return is_local(region, dim) ? SD_POISON : dim;
}

sd_tensor without_locals(const struct region *region, sd_tensor tensor)
{
    return tensor_map_dims(region->n->cx, tensor, unless_local, (void *)region);
}

void forget_graph(struct inference *inf, const struct graph *graph)
{
    for (value_id id = graph->first_value; id < graph->end_value; id++)
        if (!(inf->net->values.at[id].role & SD_INITIALIZER))
            inf->results.findings[id].tensor = NULL;
    for (uint32_t i = 0; i < graph->node_count; i++)
        forget_subgraphs(inf, &graph->nodes[i]);
}

void forget_subgraphs(struct inference *inf, const struct graph_node *node)
{
    for (uint32_t k = 0; node->has_subgraph && k < node->attribute_count; k++)
        if (node->attributes[k].kind == ATTRIBUTE_GRAPH)
            forget_graph(inf, node->attributes[k].graph);
}

void pass_over(struct pass *pass, sd_node *n, const struct graph *graph, sd_tensor *outputs,
               size_t count)
{
    if (failed(n->cx))
        return;
    struct region region = region_open(pass, n, graph);
    infer_subgraph(pass, n, graph);
    if (recover(n->cx, SD_ERR_IMPOSSIBLE) || recover(n->cx, SD_ERR_LIMIT) ||
        recover(n->cx, GAVE_UP) || declares_otherwise(pass->inf, graph))
        note_hazard_unless(&region, &cond_false);
    n->gave_up.text = NULL;
    for (size_t i = 0; i < count; i++)
        outputs[i] = output_of(pass, graph, i);
    forget_needs(&region);
    region.mark.hazards = pass->inf->results.hazards.count;
    region_discard(&region);
    forget_graph(pass->inf, graph);
}

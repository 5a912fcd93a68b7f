/* Goes through the nodes of one graph as a run would, adding up MACs and tracking what is alive. */
#include "plan/cost.h"

/* One value of the graph. */
struct life {
    uint32_t last_step;
    uint32_t next_to_end; /* 1 + the index of another value with that last step, or 0 */
    struct load load;     /* while it is alive */
};

struct run {
    struct tally *tally;
    const struct graph *graph;
    struct site site;
    bool in_file_order;
    struct life *lives;     /* by value, from the graph's first */
    uint32_t *first_to_end; /* by step, like next_to_end; one more step stands for the end */
    struct walk walk;       /* for its node, and the attributes that a call gives that */
};

static bool is_own(const struct graph *graph, value_id id)
{
    return id >= graph->first_value && id < graph->end_value;
}

static bool is_made_later(const struct run *run, value_id id, uint32_t index)
{
    const struct graph_node *maker = run->tally->inf->net->values.at[id].producer;
    return is_own(run->graph, id) && maker && maker >= &run->graph->nodes[index];
}

static bool is_sorted(const struct run *run)
{
    const struct graph *graph = run->graph;
    for (uint32_t i = 0; i < graph->node_count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].input_count; k++)
            if (is_made_later(run, graph->nodes[i].values[k], i))
                return false;
    for (size_t i = 0; i < graph->captures.count; i++)
        if (is_made_later(run, graph->captures.at[i].value, graph->captures.at[i].node))
            return false;
    return true;
}

static uint32_t index_at(const struct run *run, uint32_t step)
{
    return run->in_file_order ? step : run->graph->order[step];
}

static void keep_until(struct run *run, value_id id, uint32_t step)
{
    if (is_own(run->graph, id) && run->lives[id - run->graph->first_value].last_step < step)
        run->lives[id - run->graph->first_value].last_step = step;
}

static bool plan_lives(struct run *run)
{
    sd_ctx *cx = run->tally->inf->cx;
    const struct graph *graph = run->graph;
    uint32_t count = graph->end_value - graph->first_value;
    run->lives = heap_zeroed(cx, (count + 1) * sizeof *run->lives);
    run->first_to_end = heap_zeroed(cx, (graph->node_count + 1) * sizeof *run->first_to_end);
    uint32_t *step_of = heap_zeroed(cx, (graph->node_count + 1) * sizeof *step_of);
    for (uint32_t step = 0; step < graph->node_count && !failed(cx); step++) {
        const struct graph_node *node = &graph->nodes[index_at(run, step)];
        step_of[index_at(run, step)] = step;
        for (uint32_t k = 0; k < node->input_count + node->output_count; k++)
            keep_until(run, node->values[k], step);
    }
    for (size_t i = 0; i < graph->captures.count && !failed(cx); i++)
        keep_until(run, graph->captures.at[i].value, step_of[graph->captures.at[i].node]);
    for (size_t i = 0; i < graph->outputs.count && !failed(cx); i++)
        keep_until(run, graph->outputs.at[i].value, graph->node_count);
    for (uint32_t i = 0; i < count && !failed(cx); i++) {
        run->lives[i].next_to_end = run->first_to_end[run->lives[i].last_step];
        run->first_to_end[run->lives[i].last_step] = i + 1;
    }
    heap_free(cx, step_of);
    return !failed(cx);
}

/* Returns NULL, or why the value has no size. */
static const char *begin_life(struct run *run, value_id id)
{
    struct tally *tally = run->tally;
    if (!is_own(run->graph, id))
        return NULL;
    struct life *life = &run->lives[id - run->graph->first_value];
    struct measured size =
        measure_tensor(tally, tally->inf->results.findings[id].tensor, run->site);
    change_alive(&tally->peak, -1, life->load); /* an input may be listed twice */
    change_alive(&tally->peak, 1, life->load = size.load);
    return size.obstacle;
}

static void end_lives(struct run *run, uint32_t step)
{
    for (uint32_t next = run->first_to_end[step]; next; next = run->lives[next - 1].next_to_end)
        change_alive(&run->tally->peak, -1, run->lives[next - 1].load);
}

static void begin_inputs(struct run *run)
{
    struct network *net = run->tally->inf->net;
    for (size_t i = 0; run->site.owns_inputs && i < run->graph->inputs.count; i++) {
        value_id id = run->graph->inputs.at[i].value;
        const char *obstacle =
            net->values.at[id].role & SD_INITIALIZER ? NULL : begin_life(run, id);
        if (obstacle)
            leave_out(run->tally, SD_PEAK_BYTES,
                      NOTE(.tensor = name_text(net, net->values.at[id].name)), obstacle);
    }
}

static void begin_outputs(struct run *run, const struct graph_node *node, struct sd_remark note)
{
    const char *obstacle = NULL;
    for (uint32_t k = 0; k < node->output_count; k++) {
        const char *own = begin_life(run, outputs_of(node)[k]);
        obstacle = obstacle ? obstacle : own;
    }
    if (obstacle)
        leave_out(run->tally, SD_PEAK_BYTES, note, obstacle);
}

struct sd_remark note_at(struct tally *tally, const struct graph_node *node, struct site site)
{
    struct sd_remark note = with_node(tally->inf, NOTE(.origin = node));
    if (*site.prefix)
        note.node = format(tally->inf->cx, "%s%s", site.prefix, note.node);
    return note;
}

/* Makes the walk's node stand for one of the graph, with its final inputs and outputs. */
static sd_node *present(struct run *run, const struct graph_node *node)
{
    struct inference *inf = run->tally->inf;
    sd_node *n = &run->walk.n;
    arena_free(n->cx, &n->scratch);
    sd_tensor *inputs = scratch(n, node->input_count, sizeof(sd_tensor));
    n->drafts = scratch(n, node->output_count, sizeof *n->drafts);
    for (uint32_t i = 0; i < node->input_count + node->output_count && !failed(n->cx); i++) {
        sd_tensor tensor = inf->results.findings[node->values[i]].tensor;
        tensor = tensor ? without_cases(n->cx, tensor_simplify(n->cx, tensor)) : NULL;
        if (i < node->input_count)
            inputs[i] = tensor;
        else
            n->drafts[i - node->input_count] = *(tensor ? tensor : &unknown_tensor);
    }
    present_node(n, node, inputs);
    n->origin = run->tally->pass.call ? run->tally->pass.call->caller->origin : node;
    n->gave_up.text = NULL;
    if (node->has_reference)
        resolve_references(&run->walk, node);
    return failed(n->cx) ? NULL : n;
}

/* What the row says, or else poison and the reason. Whatever it needs is forgotten. */
static sd_expr cost_by_row(sd_node *n, const struct rule_row *row, const char **obstacle)
{
    sd_ctx *cx = n ? n->cx : NULL;
    if (!sd_push(cx))
        return SD_POISON;
    sd_expr macs = row->cost(n);
    sd_pop(cx);
    if (!failed(cx) || sd_status(cx) == SD_ERR_MEMORY)
        return macs;
    *obstacle = n->gave_up.text ? n->gave_up.text : "its inputs do not give its cost";
    sd_clear_error(cx);
    return SD_POISON;
}

static sd_expr unbounded_macs(struct run *run, const struct graph_node *node, const char **obstacle)
{
    struct inference *inf = run->tally->inf;
    const struct rule *rule = rule_of(inf, node);
    *obstacle = rule ? "its rule states no cost" : cause_text(CAUSE_NO_RULE);
    if (rule && rule->row)
        return rule->row->cost ? cost_by_row(present(run, node), rule->row, obstacle) : ZERO;
    if (rule && !rule->takes_pass)
        return work_of(inf, node);
    return has_rule(inf, node) ? ZERO : SD_POISON;
}

/* The node's own MACs, or poison after noting why not. */
static sd_expr own_macs(struct run *run, const struct graph_node *node, struct sd_remark note)
{
    struct tally *tally = run->tally;
    const char *obstacle = NULL;
    sd_expr macs = unbounded_macs(run, node, &obstacle);
    sd_expr bound = macs == ZERO ? ZERO : bound_at(&tally->of_macs, macs, run->site);
    if (!bound)
        leave_out(tally, SD_MACS, note, macs ? "a size has no known bound" : obstacle);
    return bound;
}

static sd_expr tally_node(struct run *run, const struct graph_node *node)
{
    struct tally *tally = run->tally;
    sd_ctx *cx = tally->inf->cx;
    struct sd_note_list *lists = tally->cost->breakdowns;
    size_t place = lists[SD_NODE_MACS].count;
    struct sd_remark note = note_at(tally, node, run->site);
    tally->of_macs.origin = tally->of_bytes.origin = node;
    note.dim = own_macs(run, node, note);
    if (!vec_push(cx, &lists[SD_NODE_MACS], note) || !vec_push(cx, &lists[SD_NODE_BYTES], note))
        return SD_POISON;
    sd_expr macs = note.dim ? note.dim : ZERO;
    bool early = fills_outputs_within(tally, node);
    if (early)
        begin_outputs(run, node, note);
    if (node->has_subgraph || node->operation->function)
        macs = sd_add(cx, macs, tally_within(tally, present(run, node), node, run->site));
    tally->of_bytes.origin = node;
    if (!early)
        begin_outputs(run, node, note);
    lists[SD_NODE_BYTES].at[place].dim = tally->peak.alive;
    consider_moment(&tally->peak, place);
    return macs;
}

sd_expr tally_graph(struct tally *tally, const struct graph *graph, struct site site)
{
    sd_ctx *cx = tally->inf->cx;
    struct run run = {tally, graph, site,
                      .walk = {&tally->pass, graph,
                               .n = {cx, .notes = tally->notes, .transient = cx->transient,
                                     .premises = &tally->pass.premises}}};
    sd_expr total = ZERO;
    run.in_file_order = is_sorted(&run);
    if (plan_lives(&run))
        begin_inputs(&run);
    if (!graph->node_count && graph == main_graph(tally->inf->net))
        consider_moment(&tally->peak, SIZE_MAX);
    for (uint32_t step = 0; step <= graph->node_count && !failed(cx); step++) {
        if (step < graph->node_count)
            total = sd_add(cx, total, tally_node(&run, &graph->nodes[index_at(&run, step)]));
        end_lives(&run, step);
    }
    heap_free(cx, run.lives);
    heap_free(cx, run.first_to_end);
    vec_free(cx, &run.walk.attributes);
    arena_free(cx, &run.walk.n.scratch);
    return total;
}

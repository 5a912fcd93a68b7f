/* The walk: runs each node's rule in order. */
#include "infer/pass.h"

enum { VISITS_PER_GRAPH = 8, ORDINARY_WIDTH = 16 };

static void store(struct pass *pass, value_id id, sd_tensor tensor, uint32_t rank_note)
{
    struct finding *finding = &pass->inf->results.findings[id];
    *finding = (struct finding){
        tensor,          rank_note,        pass->premises.current, finding->stood_in,
        pass->misjudged, .as_made = tensor};
}

void bind_port(struct pass *pass, struct port port, sd_tensor tensor)
{
    store(pass, port.value, tensor, 0);
}

/* A value, simplified, for the current node to rest on. NULL if it is left out. */
static inline sd_tensor take_value(struct pass *pass, value_id id)
{
    const struct finding *finding = &pass->inf->results.findings[id];
    if (!finding->tensor)
        return NULL;
    pass->misjudged |= finding->misjudged;
    rest_on(&pass->premises, finding->basis);
    rest_on_facts(&pass->premises, finding->tensor);
    return tensor_simplify(pass->inf->cx, finding->tensor);
}

sd_tensor output_of(struct pass *pass, const struct graph *graph, size_t index)
{
    sd_tensor tensor = take_value(pass, graph->outputs.at[index].value);
    return tensor ? tensor : &unknown_tensor;
}

static const char *input_name(const sd_node *n, int index)
{
    const struct walk *walk = (const void *)((const char *)n - offsetof(struct walk, n));
    const struct network *net = walk->pass->inf->net;
    return printable(n->cx, net->values.at[current_node(walk)->values[index]].name);
}

static void run_node(struct walk *walk, const struct graph_node *node, sd_tensor *outputs)
{
    struct pass *pass = walk->pass;
    const struct rule *rule = rule_of(pass->inf, node);
    struct rule made = {.custom = infer_call, .data = walk, .takes_cases = true};
    if (rule && rule->takes_pass)
        made = (struct rule){.custom = rule->custom, .data = pass};
    run_rule(&walk->n, (rule ? rule->takes_pass : node->operation->function != NULL) ? &made : rule,
             outputs);
    if (rule && !rule->row) {
        map_put(walk->n.cx, &pass->inf->results.work, (uint64_t)node->id + 1, walk->n.work);
        walk->n.work = SD_POISON;
    }
    if (!pass->call &&
        (pass->inf->trusts_declared || (!pass->inf->is_draft && !has_rule(pass->inf, node))))
        stand_in_declared(walk, node, outputs);
}

/* An unknown that only follows from an input's is put down to what caused that one. */
static uint32_t trace_causes(struct walk *walk, const struct graph_node *node, size_t first_note)
{
    const struct inference *inf = walk->pass->inf;
    struct sd_note_list *notes = &walk->n.notes[SD_UNKNOWNS];
    uint32_t inherited = 0, cause = 0;
    for (uint32_t i = 0; first_note < notes->count && i < node->input_count && !inherited; i++)
        inherited = inf->results.findings[node->values[i]].rank_note;
    for (size_t i = first_note; i < notes->count; i++) {
        struct sd_remark *note = &notes->at[i];
        bool follows = note->cause == CAUSE_INPUT_SHAPE && inherited && inherited <= i;
        if (!note->dim && (note->cause != CAUSE_INPUT_SHAPE || !cause || follows))
            cause = follows ? inherited : (uint32_t)i + 1;
        if (follows && note->dim) {
            note->text = notes->at[inherited - 1].text;
            note->origin = notes->at[inherited - 1].origin;
        }
    }
    return cause;
}

static inline void store_outputs(struct walk *walk, const struct graph_node *node,
                                 const sd_tensor *outputs, uint32_t rank_note)
{
    struct pass *pass = walk->pass;
    for (uint32_t i = 0; i < node->output_count; i++) {
        if (!outputs_of(node)[i])
            continue;
        rest_on_facts(&pass->premises, outputs[i]);
        store(pass, outputs_of(node)[i], outputs[i], has_rank(outputs[i]) ? 0 : rank_note);
    }
}

/* For a node that has made unknowns: an earlier one may have made the same. */
static void share_unknowns(struct walk *walk, const struct graph_node *node, sd_tensor *outputs)
{
    for (uint32_t i = 0; i < node->output_count; i++) {
        bool vague = outputs_of(node)[i] && outputs[i]->flags & HAS_HIDDEN;
        value_id twin = vague ? earlier_twin(walk->pass, walk->graph, outputs_of(node)[i]) : 0;
        sd_tensor same = take_value(walk->pass, twin);
        outputs[i] = same ? same : outputs[i];
    }
}

static void store_need(struct walk *walk, const struct graph_node *node, size_t first_note)
{
    const struct sd_note_list *notes = &walk->n.notes[SD_REQUIRES];
    sd_ctx *cx = walk->n.cx;
    sd_cond need = NULL;
    for (size_t i = first_note; i < notes->count && need != &cond_true; i++) {
        need = need ? sd_and(cx, need, notes->at[i].cond) : notes->at[i].cond;
        if (recover(cx, SD_ERR_LIMIT))
            need = &cond_true;
    }
    for (uint32_t i = 0; need && i < node->output_count; i++)
        walk->pass->inf->results.findings[outputs_of(node)[i]].need =
            outputs_of(node)[i] ? need : NULL;
}

static inline void note_quirk(struct walk *walk, const struct graph_node *node)
{
    if (walk->pass->inf->results.handlers[node->operation->id].quirk && node->output_count)
        note_hazard(walk->pass, &walk->n,
                    (struct hazard){HAZARD_QUIRK, walk->graph, node->id - walk->graph->first_node,
                                    &cond_true});
}

/* Starts on a node: its inputs come first in the walk's tensors, with room for its outputs. */
static inline bool take_inputs(struct walk *walk, const struct graph_node *node)
{
    struct pass *pass = walk->pass;
    if (!vec_reserve(walk->n.cx, &walk->tensors,
                     (size_t)node->input_count + node->output_count + 1))
        return false;
    pass->premises.current = walk->given;
    pass->misjudged = false;
    walk->n.failed_inside = false;
    walk->n.origin = pass->call ? pass->call->caller->origin : node;
    for (uint32_t i = 0; i < node->input_count; i++)
        walk->tensors.at[i] = take_value(pass, node->values[i]);
    return true;
}

static void infer_node(struct walk *walk, const struct graph_node *node)
{
    struct inference *inf = walk->pass->inf;
    sd_ctx *cx = inf->cx;
    sd_node *n = &walk->n;
    sd_tensor *outputs = walk->tensors.at + node->input_count;
    if (node->has_subgraph)
        forget_subgraphs(inf, node);
    present_node(n, node, walk->tensors.at);
    if (node->has_reference)
        resolve_references(walk, node);

    size_t first_note = n->notes[SD_UNKNOWNS].count, first_need = n->notes[SD_REQUIRES].count;
    run_node(walk, node, outputs);
    if (failed(cx))
        return;
    if (n->notes[SD_UNKNOWNS].count > first_note)
        share_unknowns(walk, node, outputs);
    walk->pass->misjudged |= n->disputed && holds(cx, n->disputed);
    store_outputs(walk, node, outputs, trace_causes(walk, node, first_note));
    store_need(walk, node, first_need);
    if (n->disputed)
        note_hazard(walk->pass, n,
                    (struct hazard){HAZARD_NODE, walk->graph, node->id - walk->graph->first_node,
                                    n->disputed});
}

/* Infers a node in a scope of facts of its own, which stays open if the node made a premise. */
static void infer_in_scope(struct walk *walk, const struct graph_node *node, struct mark mark)
{
    sd_ctx *cx = walk->n.cx;
    const struct premises *premises = &walk->pass->premises;
    struct checkpoint start = {walk->step, premises->made.count, mark};
    if (!vec_reserve(cx, &walk->checkpoints, 1) || !sd_push(cx))
        return;
    infer_node(walk, node);
    if (premises->made.count > start.premises)
        walk->checkpoints.at[walk->checkpoints.count++] = start;
    else if (walk->pass->pin && unpin(walk, start.mark))
        sd_pop(cx);
    else
        facts_commit(cx);
}

/* Whether only its form, its inputs and the facts decide a node's outputs. */
static bool is_recallable(const struct inference *inf, const struct graph_node *node)
{
    const struct rule *rule = rule_of(inf, node);
    return node->form && !node->has_reference && rule && rule->row && !inf->trusts_declared;
}

/* Infers a node, and keeps its outputs for the next time if they are all that came of it. */
static void answer(struct walk *walk, const struct graph_node *node, struct question question)
{
    struct pass *pass = walk->pass;
    sd_ctx *cx = walk->n.cx;
    struct mark before = mark_of(pass);
    size_t requests = pass->premises.requests;
    uint32_t stamp = cx->fact_stamp;
    sd_expr series = cx->series;
    infer_in_scope(walk, node, before);
    struct mark after = mark_of(pass);
    if (is_recallable(pass->inf, node) && !failed(cx) && !walk->n.disputed &&
        !memcmp(&before, &after, sizeof before) && requests == pass->premises.requests &&
        stamp == cx->fact_stamp && series == cx->series)
        recall_keep(cx, &pass->recall, question, walk->tensors.at);
}

bool walk_until(struct walk *walk, uint32_t end)
{
    sd_ctx *cx = walk->n.cx;
    struct pass *pass = walk->pass;
    for (; walk->step < end && !failed(cx); walk->step++) {
        const struct graph_node *node = current_node(walk);
        if (!take_inputs(walk, node))
            return false;
        struct question question = question_of(cx, node, walk->tensors.at);
        const sd_tensor *outputs = recall_outputs(&pass->recall, question, walk->tensors.at);
        if (outputs)
            store_outputs(walk, node, outputs, 0);
        else
            answer(walk, node, question);
        if (failed(cx))
            return false;
        note_quirk(walk, node);
        rest_on(&pass->premises, walk->gathered);
        walk->gathered = pass->premises.current;
    }
    return !failed(cx);
}

static void blame_node(struct inference *inf, const struct graph_node *node, bool holds_others)
{
    sd_ctx *cx = inf->cx;
    if (sd_status(cx) == SD_ERR_MEMORY)
        return;
    bool impossible = sd_status(cx) == SD_ERR_IMPOSSIBLE && !holds_others;
    prefix_error(cx, "%snode '%s' (%s)%s: ", holds_others ? "in " : "",
                 printable(cx, node_name(inf->net, node)), printable(cx, node->operation->name),
                 impossible ? " cannot run" : "");
}

void infer_graph(struct pass *pass, const struct graph *graph)
{
    struct inference *inf = pass->inf;
    sd_ctx *cx = inf->cx;
    struct premises *premises = &pass->premises;
    if (failed(cx))
        return;
    struct walk walk = {
        pass, graph, .first_premise = premises->made.count, .given = premises->current,
        .n = {cx, .notes = inf->results.raw, .premises = premises, .input_name = input_name}};
    uint32_t end = graph != main_graph(inf->net) || graph->node_count < pass->steps
                       ? graph->node_count
                       : pass->steps;
    while (!walk_until(&walk, end) && withdraw_culprit(&walk))
        continue;
    if (graph == main_graph(inf->net))
        inf->reached = walk.step;
    if (failed(cx) && walk.step < graph->node_count) {
        const struct graph_node *node = current_node(&walk);
        inf->culprit = walk.n.failed_inside ? inf->culprit : walk.n.origin;
        blame_node(inf, node, node->has_subgraph || node->operation->function);
    }
    for (size_t i = 0; i < walk.checkpoints.count; i++)
        facts_commit(cx);
    vec_free(cx, &walk.checkpoints);
    vec_free(cx, &walk.tensors);
    vec_free(cx, &walk.attributes);
    arena_free(cx, &walk.n.scratch);
}

static size_t visits_for(const struct graph *graph)
{
    size_t width = graph->inputs.count + graph->outputs.count;
    for (uint32_t i = 0; i < graph->node_count; i++)
        width += (size_t)graph->nodes[i].input_count + graph->nodes[i].output_count +
                 graph->nodes[i].attribute_count;
    return VISITS_PER_GRAPH + graph->node_count + width / ORDINARY_WIDTH;
}

void infer_subgraph(struct pass *pass, sd_node *n, const struct graph *graph)
{
    size_t visits = pass->visits_left ? visits_for(graph) : 1;
    if (pass->depth >= MAX_GRAPH_DEPTH)
        give_up(n, "subgraphs and functions nest too deeply");
    if (pass->visits_left < visits)
        give_up(n, "loops and functions take too much work");
    pass->visits_left -= visits < pass->visits_left ? visits : pass->visits_left;
    if (failed(n->cx) && graph->parent) /* what an earlier trip left is not true of all */
        forget_graph(pass->inf, graph);
    if (failed(n->cx))
        return;
    bool misjudged = pass->misjudged;
    pass->depth++;
    infer_graph(pass, graph);
    pass->misjudged = misjudged;
    n->failed_inside = failed(n->cx);
    pass->depth--;
}

/* The walk: runs each node's rule in order. */
#include "infer/pass.h"

/* The work on subgraphs and functions is counted in visits to a node of ordinary width. */
enum { SPARE_VISITS = 1 << 18, VISITS_PER_NODE = 64, VISITS_PER_GRAPH = 8, ORDINARY_WIDTH = 16 };

void bind_port(struct pass *pass, struct port port, sd_tensor tensor)
{
    struct value *value = &pass->model->values.at[port.value];
    value->tensor = tensor;
    value->cause = 0;
    value->basis = pass->premises.current;
    value->misjudged = pass->misjudged;
}

/* A value, simplified, for the current node to rest on. NULL if it is left out. */
static sd_tensor take_value(struct pass *pass, value_id id)
{
    const struct value *value = &pass->model->values.at[id];
    if (!value->tensor)
        return NULL;
    pass->misjudged |= value->misjudged;
    rest_on(&pass->premises, value->basis);
    rest_on_facts(&pass->premises, value->tensor);
    return tensor_simplify(pass->model->cx, value->tensor);
}

sd_tensor output_of(struct pass *pass, const struct graph *graph, size_t index)
{
    sd_tensor tensor = take_value(pass, graph->outputs.at[index].value);
    return tensor ? tensor : &unknown_tensor;
}

/* ---- Functions ---- */

static const struct attribute *attribute_named(const struct attribute *attributes, size_t count,
                                               struct slice name)
{
    for (size_t i = 0; i < count; i++)
        if (slice_equal(attributes[i].name, name))
            return &attributes[i];
    return NULL;
}

/* Puts the caller's attributes in place of references to them; one that it lacks is left out. */
static void resolve_references(struct walk *walk, const struct graph_node *node)
{
    const struct call *call = walk->pass->call;
    walk->attributes.count = 0;
    for (uint32_t i = 0; i < node->attribute_count; i++) {
        const struct attribute *own = &node->attributes[i], *found = own;
        if (own->kind == ATTRIBUTE_REFERENCE && call) {
            found = attribute_named(call->caller->attributes, (size_t)call->caller->attribute_count,
                                    *own->strings);
            if (!found)
                found = attribute_named(call->function->defaults, call->function->default_count,
                                        *own->strings);
        }
        /* A graph that is passed in could run under several sets of sizes, and is not inferred. */
        if (found && (found == own || found->kind != ATTRIBUTE_GRAPH) &&
            vec_push(walk->n.cx, &walk->attributes, *found))
            walk->attributes.at[walk->attributes.count - 1].name = own->name;
    }
    walk->n.attributes = walk->attributes.at;
    walk->n.attribute_count = (int)walk->attributes.count;
}

struct callee {
    struct pass *pass;
    struct function *function;
};

static void infer_call(sd_ctx *cx, sd_node *n, void *data)
{
    struct pass *pass = ((struct callee *)data)->pass;
    struct function *function = ((struct callee *)data)->function;
    const struct graph *body = function->body;
    if (function->running)
        give_up(n, "the function calls itself");
    if ((size_t)n->input_count > body->inputs.count ||
        (size_t)n->output_count > body->outputs.count)
        reject(n, "the function has fewer inputs or outputs than the node");
    if (failed(cx))
        return;
    for (size_t i = 0; i < body->inputs.count; i++)
        bind_port(pass, body->inputs.at[i], has_input(n, (int)i) ? n->inputs[i] : NULL);
    const struct call *outer = pass->call;
    pass->call = &(struct call){n, function};
    function->running = true;
    infer_subgraph(pass, n, body);
    function->running = false;
    pass->call = outer;
    for (int i = 0; i < n->output_count; i++)
        output_tensor(n, i, output_of(pass, body, (size_t)i));
}

/* ---- Nodes ---- */

static void run_node(struct walk *walk, const struct graph_node *node, sd_tensor *outputs)
{
    struct pass *pass = walk->pass;
    const struct operation *operation = node->operation;
    const struct rule *rule = operation->rule;
    struct callee callee = {pass, operation->function};
    struct rule made = {.data = pass};
    if (!rule && operation->function)
        made = (struct rule){.custom = infer_call, .data = &callee};
    else if (rule && rule->takes_pass)
        made.custom = rule->custom;
    run_rule(&walk->n, made.custom ? &made : rule, outputs);
    if (!pass->call && (pass->model->trusts_declared || !(rule || operation->function)))
        stand_in_declared(walk, node, outputs);
}

/* An unknown that only follows from an input's is put down to what caused that one. */
static uint32_t trace_causes(struct walk *walk, const struct graph_node *node, size_t first_note)
{
    const sd_model *model = walk->pass->model;
    struct sd_note_list *notes = &walk->n.notes[SD_UNKNOWNS];
    uint32_t inherited = 0, cause = 0;
    for (uint32_t i = 0; i < node->input_count && !inherited; i++)
        inherited = model->values.at[node->values[i]].cause;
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

static void infer_node(struct walk *walk, const struct graph_node *node)
{
    sd_model *model = walk->pass->model;
    sd_ctx *cx = model->cx;
    sd_node *n = &walk->n;
    if (!vec_reserve(cx, &walk->tensors, (size_t)node->input_count + node->output_count + 1))
        return;
    sd_tensor *inputs = walk->tensors.at, *outputs = inputs + node->input_count;
    n->premises->current = walk->given;
    walk->pass->misjudged = false;
    for (uint32_t i = 0; i < node->input_count; i++)
        inputs[i] = take_value(walk->pass, node->values[i]);
    if (node->has_subgraph)
        forget_subgraphs(model, node);
    present_node(n, node, inputs);

    n->origin = walk->pass->call ? walk->pass->call->caller->origin : node;
    if (node->has_reference)
        resolve_references(walk, node);

    size_t first_note = n->notes[SD_UNKNOWNS].count;
    run_node(walk, node, outputs);
    if (failed(cx))
        return;
    uint32_t index = (uint32_t)(node - walk->graph->nodes);
    if (n->disputed)
        note_hazard(walk->pass, n, (struct hazard){HAZARD_NODE, walk->graph, index, n->disputed});
    walk->pass->misjudged |= n->disputed && holds(cx, n->disputed);
    uint32_t cause =
        first_note < n->notes[SD_UNKNOWNS].count ? trace_causes(walk, node, first_note) : 0;
    for (uint32_t i = 0; i < node->output_count; i++) {
        struct value *value = &model->values.at[outputs_of(node)[i]];
        if (outputs_of(node)[i]) {
            rest_on_facts(n->premises, outputs[i]);
            value->basis = n->premises->current;
            value->misjudged = walk->pass->misjudged;
            value->tensor = outputs[i];
            value->cause = has_rank(outputs[i]) ? 0 : cause;
        }
    }
    if (node->operation->quirk && node->output_count && node->operation->quirk(model, node))
        note_hazard(walk->pass, n, (struct hazard){HAZARD_QUIRK, walk->graph, index, &cond_true});
}

static void blame_node(sd_model *model, const struct graph_node *node, bool holds_others)
{
    sd_ctx *cx = model->cx;
    if (sd_status(cx) == SD_ERR_MEMORY)
        return;
    bool impossible = sd_status(cx) == SD_ERR_IMPOSSIBLE && !holds_others;
    prefix_error(cx, "%snode '%s' (%s)%s: ", holds_others ? "in " : "",
                 printable(cx, node_name(model, node)), printable(cx, node->operation->name),
                 impossible ? " cannot run" : "");
}

bool walk_until(struct walk *walk, uint32_t end)
{
    sd_ctx *cx = walk->n.cx;
    struct premises *premises = &walk->pass->premises;
    for (; walk->step < end && vec_reserve(cx, &walk->checkpoints, 1) && sd_push(cx);
         walk->step++) {
        struct checkpoint start = {walk->step, premises->made.count, mark_of(walk->pass)};
        infer_node(walk, &walk->graph->nodes[walk->graph->order[walk->step]]);
        if (premises->made.count > start.premises)
            walk->checkpoints.at[walk->checkpoints.count++] = start;
        else
            facts_commit(cx);
        if (failed(cx))
            return false;
        rest_on(premises, walk->gathered);
        walk->gathered = premises->current;
    }
    return !failed(cx);
}

static void infer_graph(struct pass *pass, const struct graph *graph)
{
    sd_model *model = pass->model;
    sd_ctx *cx = model->cx;
    struct premises *premises = &pass->premises;
    if (failed(cx))
        return;
    struct walk walk = {pass, graph, .first_premise = premises->made.count,
                        .given = premises->current,
                        .n = {cx, .notes = model->results.raw, .premises = premises}};
    while (!walk_until(&walk, graph->node_count) && withdraw_culprit(&walk))
        continue;
    if (failed(cx) && walk.step < graph->node_count) {
        const struct graph_node *node = &graph->nodes[graph->order[walk.step]];
        blame_node(model, node, node->has_subgraph || node->operation->function);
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
        forget_graph(pass->model, graph);
    if (failed(n->cx))
        return;
    bool misjudged = pass->misjudged;
    pass->depth++;
    infer_graph(pass, graph);
    pass->misjudged = misjudged;
    n->failed_inside = failed(n->cx);
    pass->depth--;
}

static void look_up_rules(sd_model *model)
{
    for (size_t i = 0; i < model->operations.count; i++) {
        struct operation *operation = model->operations.at[i];
        operation->rule = find_rule(model->cx, operation->domain, operation->name);
        for (const struct rule *rule = control_rules; !operation->rule && rule->name; rule++)
            if (!operation->domain.size && slice_is(operation->name, rule->name))
                operation->rule = rule;
        operation->quirk = find_quirk(operation);
        /* A function serves a name that is no operator of the model's opset. */
        if (operation->function && operation->rule && operation->rule->row &&
            operation->rule->row->since > operation->opset)
            operation->rule = NULL;
    }
}

bool run_inference(sd_model *model)
{
    sd_ctx *cx = model->cx;
    look_up_rules(model);
    clear_results(model);
    if (!sd_push(cx))
        return false;
    struct pass pass = {model, .visits_left = SPARE_VISITS + VISITS_PER_NODE * model->node_count,
                        .premises = {cx, SIZE_MAX}};
    sd_node outside = {cx, .notes = model->results.raw, .premises = &pass.premises};
    model->inferring = true;
    sd_expr outer_series = cx->series;
    cx->series = model->results.series = series_of(model);
    note_given_facts(model);
    bind_inputs(model, &outside);
    facts_add(cx, &cond_true); /* with no facts at all, nothing would be simplified */
    for (size_t i = 0; i < cx->facts->given.count; i++)
        premises_add_fact(&pass.premises, cx->facts->given.at[i]);
    infer_graph(&pass, main_graph(model));
    conclude(model, &pass.premises);
    cx->series = outer_series;
    model->inferring = false;
    sd_pop(cx);
    premises_free(&pass.premises);
    table_free(cx, &pass.stand_in_table);
    vec_free(cx, &pass.stand_ins);
    explain_unnamed(cx);
    return model->results.current = !failed(cx);
}

bool sd_model_infer(sd_model *model)
{
    if (!model_idle(model))
        return false;
    if (!run_inference(model) && model->settings && sd_status(model->cx) == SD_ERR_IMPOSSIBLE)
        diagnose_sets(model);
    return model->results.current;
}

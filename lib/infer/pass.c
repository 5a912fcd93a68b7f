/* The walk: runs each node's rule in order. */
#include "infer/pass.h"

/* The work on subgraphs and functions is counted in visits to a node of ordinary width. */
enum { SPARE_VISITS = 1 << 18, VISITS_PER_NODE = 64, VISITS_PER_GRAPH = 8, ORDINARY_WIDTH = 16 };

/* What the nodes of one graph share while it is walked. */
struct walk {
    struct pass *pass;
    sd_node n;
    VEC(sd_tensor) tensors; /* inputs, then outputs */
    VEC(struct attribute) attributes;
};

void bind_port(struct pass *pass, struct port port, sd_tensor tensor)
{
    pass->model->values.at[port.value].tensor = tensor;
    pass->model->values.at[port.value].cause = 0;
}

sd_tensor output_of(struct pass *pass, const struct graph *graph, size_t index)
{
    sd_tensor tensor = pass->model->values.at[graph->outputs.at[index].value].tensor;
    return tensor ? tensor_simplify(pass->model->cx, tensor) : &unknown_tensor;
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
    if (operation->function && !(rule && rule->custom))
        made = (struct rule){.custom = infer_call, .data = &callee};
    else if (rule && rule->takes_pass)
        made.custom = rule->custom;
    else if (!rule && pass->uses_declarations && !pass->call)
        made.custom = infer_from_declarations;
    run_rule(&walk->n, made.custom ? &made : rule, NO_RULE, outputs);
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
        bool follows = note->text == unknown_input && inherited && inherited <= i;
        if (!note->dim && (note->text != unknown_input || !cause || follows))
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
    for (uint32_t i = 0; i < node->input_count; i++) {
        sd_tensor tensor = model->values.at[node->values[i]].tensor;
        inputs[i] = tensor ? tensor_simplify(cx, tensor) : NULL;
    }
    n->inputs = inputs;
    n->input_count = (int)node->input_count;
    n->output_count = (int)node->output_count;
    n->attributes = node->attributes;
    n->attribute_count = (int)node->attribute_count;
    n->opset = node->operation->opset;
    n->origin = walk->pass->call ? walk->pass->call->caller->origin : node;
    if (node->has_reference)
        resolve_references(walk, node);

    size_t first_note = n->notes[SD_UNKNOWNS].count;
    run_node(walk, node, outputs);
    if (failed(cx))
        return;
    uint32_t cause =
        first_note < n->notes[SD_UNKNOWNS].count ? trace_causes(walk, node, first_note) : 0;
    for (uint32_t i = 0; i < node->output_count; i++) {
        struct value *value = &model->values.at[outputs_of(node)[i]];
        if (outputs_of(node)[i]) {
            value->tensor = outputs[i];
            value->cause = has_rank(outputs[i]) ? 0 : cause;
        }
    }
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

static void infer_graph(struct pass *pass, const struct graph *graph)
{
    sd_model *model = pass->model;
    sd_ctx *cx = model->cx;
    struct walk walk = {pass, {cx, .notes = model->results.raw, .wary = pass->wary}};
    for (uint32_t i = 0; i < graph->node_count && !failed(cx); i++) {
        const struct graph_node *node = &graph->nodes[graph->order ? graph->order[i] : i];
        infer_node(&walk, node);
        if (failed(cx))
            blame_node(model, node, node->has_subgraph || node->operation->function);
    }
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
    pass->depth++;
    infer_graph(pass, graph);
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
    }
}

static bool attempt(sd_model *model, bool uses_declarations, bool wary)
{
    sd_ctx *cx = model->cx;
    clear_results(model);
    if (!sd_push(cx))
        return false;
    struct pass pass = {model, .visits_left = SPARE_VISITS + VISITS_PER_NODE * model->node_count,
                        .uses_declarations = uses_declarations, .wary = wary};
    sd_node outside = {cx, .notes = model->results.raw};
    note_given_facts(model);
    bind_inputs(model, &outside);
    infer_graph(&pass, main_graph(model));
    conclude(model);
    sd_pop(cx);
    table_free(cx, &pass.stand_in_table);
    vec_free(cx, &pass.stand_ins);
    return model->results.current = !failed(cx);
}

static bool assumed_of_unknowns(const sd_model *model)
{
    const struct sd_note_list *assumed = &model->results.raw[SD_ASSUMES];
    for (size_t i = 0; i < assumed->count; i++)
        if (assumed->at[i].cond && assumed->at[i].cond->flags & HAS_HIDDEN)
            return true;
    return false;
}

/* A model is not refused on the word of a declaration, nor for what was assumed of its data. */
bool run_inference(sd_model *model)
{
    sd_ctx *cx = model->cx;
    model->inferring = true;
    look_up_rules(model);
    bool doubts_declarations = !attempt(model, true, false) && model->results.has_stand_ins;
    if (doubts_declarations && recover(cx, SD_ERR_IMPOSSIBLE))
        attempt(model, false, false);
    if (assumed_of_unknowns(model) && recover(cx, SD_ERR_IMPOSSIBLE))
        attempt(model, !doubts_declarations, true);
    if (doubts_declarations && !failed(cx))
        warn(model, "declared shapes contradict the graph, so none stands in for a missing rule");
    qualify_failure(model);
    model->inferring = false;
    return model->results.current;
}

bool sd_model_infer(sd_model *model)
{
    if (!model_idle(model))
        return false;
    if (!run_inference(model) && model->has_sets && sd_status(model->cx) == SD_ERR_IMPOSSIBLE)
        diagnose_sets(model);
    return model->results.current;
}

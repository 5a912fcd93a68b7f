/* One inference of a model, from its inputs to its final results. */
#include "infer/pass.h"

/* The work on subgraphs and functions is counted in visits to a node of ordinary width. */
enum { SPARE_VISITS = 1 << 18, VISITS_PER_NODE = 64 };

void free_results(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        vec_free(cx, &results->raw[topic]);
        vec_free(cx, &results->shown[topic]);
    }
    vec_free(cx, &results->explanation);
    vec_free(cx, &results->audit);
    vec_free(cx, &results->labels);
    vec_free(cx, &results->hazards);
    vec_free(cx, &results->sparings);
    map_free(cx, &results->work);
    map_free(cx, &results->label_of);
    map_free(cx, &results->unknown_note);
    map_free(cx, &results->shown_tensors);
    map_free(cx, &results->declarations);
    heap_free(cx, results->findings);
    heap_free(cx, results->handlers);
    arena_free(cx, &results->arena);
    *results = (struct results){0};
}

bool inference_start(struct inference *inf, struct network *net)
{
    inf->cx = net->cx;
    inf->net = net;
    take_seat(inf);
    return list_input_dims(inf);
}

void inference_free(struct inference *inf)
{
    free_results(inf);
    leave_seat(inf);
    vec_free(inf->cx, &inf->input_dims);
    table_free(inf->cx, &inf->input_dim_table);
    table_free(inf->cx, &inf->alias_table);
    vec_free(inf->cx, &inf->feeds);
}

static const struct rule *rule_for(sd_ctx *cx, const struct operation *operation)
{
    const struct rule *found = find_rule(cx, operation->domain, operation->name);
    for (const struct rule *rule = control_rules; !found && rule->name; rule++)
        if (!operation->domain.size && slice_is(operation->name, rule->name))
            found = rule;
    /* A function serves a name that is no operator of the model's opset. */
    return operation->function && found && found->row && found->row->since > operation->opset
               ? NULL
               : found;
}

/* Rules are looked up anew, since the caller may have registered more. */
static bool start_results(struct inference *inf)
{
    const struct network *net = inf->net;
    struct results *results = &inf->results;
    free_results(inf);
    results->findings = heap_zeroed(net->cx, net->values.count * sizeof *results->findings);
    results->handlers =
        heap_zeroed(net->cx, (net->operations.count + 1) * sizeof *results->handlers);
    for (size_t i = 0; i < net->operations.count && !failed(net->cx); i++)
        results->handlers[i] = (struct handler){rule_for(net->cx, net->operations.at[i]),
                                                find_quirk(net->operations.at[i])};
    for (size_t i = 0; i < net->graphs.count && !failed(net->cx); i++) {
        const struct graph *graph = net->graphs.at[i];
        for (size_t k = 0; k < graph->initializers.count; k++)
            results->findings[graph->initializers.at[k].value].tensor =
                graph->initializers.at[k].tensor;
    }
    return !failed(net->cx);
}

static void note_given_facts(struct inference *inf)
{
    const cond_list *given = &inf->cx->facts->given;
    for (size_t i = 0; i < given->count; i++)
        if (given->at[i]->left != given->at[i]->right || !cond_is_comparison(given->at[i]))
            (void)vec_push(inf->cx, &inf->results.raw[SD_ASSUMES],
                           NOTE(.cond = given->at[i], .given = true));
}

static bool has_unnamed(const char *text)
{
    while ((text = strchr(text, '?')) && (text[1] < '0' || text[1] > '9'))
        text++;
    return text;
}

static void explain_unnamed(sd_ctx *cx)
{
    if (sd_status(cx) != SD_ERR_IMPOSSIBLE || !has_unnamed(sd_message(cx)))
        return;
    char message[MESSAGE_SIZE];
    memcpy(message, cx->message, sizeof message);
    sd_clear_error(cx);
    record_error(cx, SD_ERR_IMPOSSIBLE, "%s\n  ?N is a number that is not known before a run",
                 message);
}

void pass_free(struct pass *pass)
{
    premises_free(&pass->premises);
    table_free(pass->inf->cx, &pass->stand_in_table);
    vec_free(pass->inf->cx, &pass->stand_ins);
    map_free(pass->inf->cx, &pass->twins);
    recall_free(pass->inf->cx, &pass->recall);
}

/* Walks the main graph as `pass` asks, and concludes the results unless it is a trial. */
static bool run_pass(struct pass *pass, bool concludes)
{
    struct inference *inf = pass->inf;
    sd_ctx *cx = inf->cx;
    inf->reached = 0;
    if (!start_results(inf) || !sd_push(cx))
        return false;
    pass->visits_left = SPARE_VISITS + VISITS_PER_NODE * (size_t)inf->net->node_count;
    pass->premises.cx = cx;
    sd_node outside = {cx, .notes = inf->results.raw, .premises = &pass->premises};
    inf->running = true;
    sd_expr outer_series = cx->series;
    cx->series = inf->results.series = series_of(inf);
    note_given_facts(inf);
    bind_inputs(inf, &outside);
    facts_add(cx, &cond_true); /* with no facts at all, nothing would be simplified */
    for (size_t i = 0; i < cx->facts->given.count; i++)
        premises_add_fact(&pass->premises, cx->facts->given.at[i]);
    infer_graph(pass, main_graph(inf->net));
    if (concludes) {
        pass_over_dead_branches(pass, &outside);
        conclude(inf, &pass->premises);
    }
    cx->series = outer_series;
    inf->running = false;
    sd_pop(cx);
    pass_free(pass);
    return !failed(cx);
}

bool run_inference_until(struct inference *inf, uint32_t steps)
{
    run_pass(&(struct pass){inf, .steps = steps, .premises.allowance = SIZE_MAX}, true);
    explain_unnamed(inf->cx);
    return inf->results.current = !failed(inf->cx);
}

bool run_inference(struct inference *inf)
{
    return run_inference_until(inf, UINT32_MAX);
}

/* Returns whether the model was found unable to run, which is no error here. */
static bool fails_in_trial(struct inference *inf, struct pass pass)
{
    struct inference trial = *inf;
    trial.results = (struct results){0};
    trial.seat = 0;
    take_seat(&trial);
    pass.inf = &trial;
    pass.steps = UINT32_MAX;
    inf->running = true;
    run_pass(&pass, false);
    inf->running = false;
    free_results(&trial);
    leave_seat(&trial);
    recover(inf->cx, SD_ERR_CONTRADICTION);
    recover(inf->cx, SD_ERR_LIMIT);
    return recover(inf->cx, SD_ERR_IMPOSSIBLE);
}

bool never_runs(struct inference *inf)
{
    return !failed(inf->cx) && fails_in_trial(inf, (struct pass){0});
}

void find_pins(struct inference *inf, sd_cond pin, struct sd_note_list *nodes)
{
    if (!failed(inf->cx))
        fails_in_trial(inf,
                       (struct pass){.pin = pin, .pins = nodes, .premises.allowance = SIZE_MAX});
}

/* The cost of a model as a whole. */
#include "plan/cost.h"

/* The work on functions is counted as in an inference, but each is inferred once more for every
 * call that it lies within. */
enum { COST_VISITS = 1 << 20, COST_VISITS_PER_NODE = 256 };

void leave_out(struct tally *tally, sd_measure measure, struct sd_remark note, const char *why)
{
    note.text = why;
    note.dim = SD_POISON;
    (void)vec_push(tally->inf->cx, &tally->cost->caveats[measure][SD_PARTIAL], note);
}

/* What every successful run satisfies, as far as it is about the input dims. */
static void assume_conditions(struct inference *inf)
{
    for (sd_topic topic = SD_REQUIRES; topic <= SD_ASSUMES; topic++) {
        const struct sd_note_list *notes = &inf->results.raw[topic];
        for (size_t i = 0; i < notes->count; i++)
            if (notes->at[i].cond && !(notes->at[i].cond->flags & HAS_HIDDEN))
                facts_add(inf->cx, notes->at[i].cond);
    }
    facts_add(inf->cx, &cond_true); /* with no facts at all, nothing would be simplified */
}

static bool is_exact(sd_tensor tensor)
{
    if (!tensor->item)
        return !(tensor->flags & VAGUE_SHAPE);
    return tensor->container == SD_SEQUENCE && !(tensor->flags & HAS_HIDDEN);
}

static void list_port_bytes(struct tally *tally, const port_list *ports, unsigned role,
                            sd_breakdown breakdown)
{
    struct inference *inf = tally->inf;
    for (size_t i = 0; i < ports->count && !failed(inf->cx); i++) {
        const struct value *value = &inf->net->values.at[ports->at[i].value];
        if (!(value->role & role))
            continue;
        sd_tensor tensor = finding_of(inf, value)->tensor;
        struct measured size = measure_tensor(tally, tensor, (struct site){"", ONE});
        struct sd_remark note = NOTE(.tensor = name_text(inf->net, value->name));
        if (!size.obstacle) {
            note.dim = bytes_of_load(&tally->peak, size.load);
            note.verdict = is_exact(tensor) ? SD_PROVED : SD_UNKNOWN;
        }
        (void)vec_push(inf->cx, &tally->cost->breakdowns[breakdown], note);
    }
}

static void list_peak_nodes(struct tally *tally)
{
    struct sd_note_list *lists = tally->cost->breakdowns;
    for (size_t i = 0; i < tally->peak.moments.count; i++) {
        struct moment moment = tally->peak.moments.at[i];
        struct sd_remark note = NOTE(.dim = moment.bytes); /* a graph may have no nodes */
        if (moment.place < lists[SD_NODE_BYTES].count)
            note = lists[SD_NODE_BYTES].at[moment.place];
        (void)vec_push(tally->inf->cx, &lists[SD_PEAK_NODES], note);
    }
}

static void count_all(struct tally *tally)
{
    const struct graph *graph = main_graph(tally->inf->net);
    sd_cost *cost = tally->cost;
    assume_conditions(tally->inf);
    count_weights(tally);
    cost->counted[SD_MACS] = tally_graph(tally, graph, (struct site){"", ONE, .owns_inputs = true});
    cost->counted[SD_PEAK_BYTES] = conclude_peak(&tally->peak);
    list_peak_nodes(tally);
    list_port_bytes(tally, &graph->inputs, SD_INPUT, SD_INPUT_BYTES);
    list_port_bytes(tally, &graph->outputs, SD_OUTPUT, SD_OUTPUT_BYTES);
}

static void tally_free(struct tally *tally)
{
    sd_ctx *cx = tally->inf->cx;
    pass_free(&tally->pass);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        vec_free(cx, &tally->notes[topic]);
    ceiling_free(&tally->of_macs);
    ceiling_free(&tally->of_bytes);
    peak_free(&tally->peak);
    vec_free(cx, &tally->sizes);
    map_free(cx, &tally->size_of);
}

sd_cost *count_cost(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    sd_cost *cost = heap_zeroed(cx, sizeof *cost);
    if (!cost)
        return NULL;
    cost->cx = cx;
    struct tally tally = {
        inf,
        cost,
        {inf, .visits_left = COST_VISITS + COST_VISITS_PER_NODE * (size_t)inf->net->node_count,
         .premises = {cx, .allowance = 0}},
        .of_macs = {inf, &cost->caveats[SD_MACS][SD_AT_MOST]},
        .of_bytes = {inf, &cost->caveats[SD_PEAK_BYTES][SD_AT_MOST]},
        .peak = {cx, ZERO}};
    /* The caller's facts may have changed since the inference. */
    struct suspension suspension = facts_suspend(cx);
    if (sd_push(cx)) {
        inf->running = true;
        count_all(&tally);
        inf->running = false;
        sd_pop(cx);
    }
    facts_resume(cx, suspension);
    tally_free(&tally);
    if (!failed(cx))
        return cost;
    sd_cost_free(cost);
    return NULL;
}

void sd_cost_free(sd_cost *cost)
{
    if (!cost)
        return;
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        vec_free(cost->cx, &cost->caveats[measure][SD_PARTIAL]);
        vec_free(cost->cx, &cost->caveats[measure][SD_AT_MOST]);
    }
    for (int breakdown = 0; breakdown < BREAKDOWN_COUNT; breakdown++)
        vec_free(cost->cx, &cost->breakdowns[breakdown]);
    heap_free(cost->cx, cost);
}

static bool has_measure(const sd_cost *cost, sd_measure measure)
{
    return cost && (unsigned)measure < MEASURE_COUNT;
}

sd_accuracy sd_cost_accuracy(const sd_cost *cost, sd_measure measure)
{
    if (!has_measure(cost, measure) || cost->caveats[measure][SD_PARTIAL].count)
        return SD_PARTIAL;
    return cost->caveats[measure][SD_AT_MOST].count ? SD_AT_MOST : SD_EXACT;
}

sd_expr sd_cost_counted(const sd_cost *cost, sd_measure measure)
{
    return has_measure(cost, measure) ? cost->counted[measure] : SD_POISON;
}

sd_expr sd_cost_total(const sd_cost *cost, sd_measure measure)
{
    return sd_cost_accuracy(cost, measure) == SD_PARTIAL ? SD_POISON : cost->counted[measure];
}

sd_notes sd_cost_caveats(const sd_cost *cost, sd_measure measure, sd_accuracy accuracy)
{
    return has_measure(cost, measure) && (unsigned)accuracy < SD_EXACT
               ? &cost->caveats[measure][accuracy]
               : NULL;
}

sd_notes sd_cost_breakdown(const sd_cost *cost, sd_breakdown breakdown)
{
    return cost && (unsigned)breakdown < BREAKDOWN_COUNT ? &cost->breakdowns[breakdown] : NULL;
}

/* Folds in rounds, each on a fresh inference of what the last one wrote, until one finds nothing.
 * So folding the result again changes nothing. */
#include "fold/plan.h"

#define METADATA_KEY "symdim.assumes"

/* ---- Drafts ---- */

/* A caller may feed these, so nothing is known of their elements. */
static void take_defaults_for_inputs(struct network *net)
{
    struct graph *graph = main_graph(net);
    if (!net->has_default_inputs || lists_initializers(net)) {
        net->has_default_inputs = false;
        return;
    }
    for (size_t i = 0; i < graph->inputs.count; i++)
        net->values.at[graph->inputs.at[i].value].role |= SD_INPUT;
    size_t kept = 0;
    for (size_t i = 0; i < graph->initializers.count; i++) {
        struct value *value = &net->values.at[graph->initializers.at[i].value];
        if (value->role & SD_INPUT)
            value->role &= ~(uint32_t)SD_INITIALIZER;
        else
            graph->initializers.at[kept++] = graph->initializers.at[i];
    }
    graph->initializers.count = kept;
    net->has_default_inputs = false;
}

static bool is_sorted(const struct network *net, const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].input_count; k++) {
            const struct value *value = &net->values.at[graph->nodes[i].values[k]];
            if (value->graph == graph && value->producer && value->producer >= &graph->nodes[i])
                return false;
        }
    for (size_t i = 0; i < graph->captures.count; i++) {
        const struct graph_node *producer = net->values.at[graph->captures.at[i].value].producer;
        if (producer && producer >= &graph->nodes[graph->captures.at[i].node])
            return false;
    }
    return true;
}

/* A node may reuse what an earlier one made, and a sorted file must stay sorted. */
static void follow_file_order(struct network *net)
{
    for (size_t i = 0; i < net->graphs.count; i++) {
        struct graph *graph = net->graphs.at[i];
        uint32_t *order = is_sorted(net, graph)
                              ? arena_alloc(net->cx, &net->arena, graph->node_count * sizeof *order)
                              : NULL;
        for (uint32_t k = 0; order && k < graph->node_count; k++)
            order[k] = k;
        graph->order = order ? order : graph->order;
    }
}

static void free_draft(sd_ctx *cx, struct draft *draft)
{
    if (!draft)
        return;
    inference_free(&draft->inf);
    network_free(&draft->net);
    vec_free(cx, &draft->bytes);
    heap_free(cx, draft);
}

static void infer_draft(struct folding *folding, struct draft *draft)
{
    network_start(&draft->net, folding->cx);
    if (failed(folding->cx) || !read_model(&draft->source))
        return;
    take_defaults_for_inputs(&draft->net);
    follow_file_order(&draft->net);
    if (inference_start(&draft->inf, &draft->net))
        carry_settings(folding, &draft->inf);
    if (!failed(folding->cx))
        run_inference(&draft->inf);
}

/* Infers a hollow model, and makes it the current draft. A later one may show that nothing runs
 * within the assumptions. That is no fault of the original's, so the last draft then stays. */
static bool take_draft(struct folding *folding, struct patchwork model, struct home home)
{
    sd_ctx *cx = folding->cx;
    buffer bytes = {0};
    patchwork_finish(&model, &bytes);
    struct draft *draft = failed(cx) ? NULL : heap_zeroed(cx, sizeof *draft);
    if (!draft)
        return false;
    *draft = (struct draft){
        bytes, {{{bytes.at, bytes.count}}, home, &draft->net}, .inf = {cx, .is_draft = true}};
    infer_draft(folding, draft);
    bool taken = !failed(cx);
    if (folding->draft)
        recover(cx, SD_ERR_IMPOSSIBLE);
    free_draft(cx, taken ? folding->draft : draft);
    folding->draft = taken ? draft : folding->draft;
    return taken;
}

/* ---- Assumptions ---- */

static void note_assumption(struct folding *folding, struct slice text, struct map *seen)
{
    const char *kept = printable(folding->cx, text); /* equal texts have one address */
    if (text.size && !map_find(seen, (uintptr_t)kept) &&
        map_put(folding->cx, seen, (uintptr_t)kept, true))
        (void)vec_push(folding->cx, &folding->assumptions, NOTE(.text = kept));
}

/* Returns whether the model was folded before. */
static bool note_earlier_assumptions(struct folding *folding, const struct source *source,
                                     struct map *seen)
{
    struct slice rest = read_metadata(source, slice_of(METADATA_KEY));
    for (size_t start = 0, end = 0; end <= rest.size && rest.size; end++) {
        if (end < rest.size && rest.at[end] != '\n')
            continue;
        note_assumption(folding, (struct slice){rest.at + start, end - start}, seen);
        start = end + 1;
    }
    return rest.at;
}

static bool goes_without_saying(sd_ctx *cx, sd_cond cond)
{
    return cond && cond->relation == SD_GE && cond->right == ZERO &&
           expr_kind(cx, cond->left) == NODE_SYMBOL;
}

static void note_assumptions(struct folding *folding, struct map *seen)
{
    sd_notes notes = all_assumptions(&folding->draft->inf);
    for (size_t i = 0; notes && i < notes->count; i++)
        if (!goes_without_saying(folding->cx, notes->at[i].cond))
            note_assumption(folding, slice_of(notes->at[i].text), seen);
}

/* ---- Rounds ---- */

/* Returns whether the draft was replaced. */
static bool fold_once(struct folding *folding)
{
    sd_ctx *cx = folding->cx;
    struct draft *draft = folding->draft;
    struct edits edits = {&draft->net};
    struct plan plan;
    struct tally tally = folding->tally;
    bool changed = false;
    if (plan_start(&plan, &draft->inf) && sd_push(cx)) {
        const struct sd_note_list *assumed = &draft->inf.results.raw[SD_ASSUMES];
        for (size_t i = 0; i <= assumed->count; i++)
            facts_add(cx,
                      i < assumed->count && assumed->at[i].cond ? assumed->at[i].cond : &cond_true);
        changed = inline_branches(&plan, &edits, &tally);
        if (!changed) {
            sweep(&plan);
            changed = commit(&plan, &edits, &tally);
        }
        sd_pop(cx);
    }
    struct patchwork model = changed ? write_model(&edits, &draft->source) : (struct patchwork){cx};
    edits_free(&edits);
    plan_free(&plan);
    changed = changed && take_draft(folding, model, draft->source.home);
    folding->tally = changed ? tally : folding->tally;
    return changed;
}

/* Declarations shape a loop of no trips and decide what is spared, and the result will have more.
 */
static bool fold_annotated(struct folding *folding)
{
    struct draft *draft = folding->draft;
    if (failed(folding->cx) || (!draft->inf.results.sparings.count && draft->net.graphs.count == 1))
        return false;
    struct edits edits = {&draft->net};
    annotate_results(&draft->inf, 0, &edits);
    struct patchwork model = write_model(&edits, &draft->source);
    edits_free(&edits);
    return take_draft(folding, model, draft->source.home) && fold_once(folding);
}

static void write_result(struct folding *folding)
{
    sd_ctx *cx = folding->cx;
    struct draft *draft = folding->draft;
    buffer lines = {0};
    for (size_t i = 0; i < folding->assumptions.count; i++) {
        buffer_puts(cx, &lines, i ? "\n" : "");
        buffer_puts(cx, &lines, folding->assumptions.at[i].text);
    }
    struct edits edits = {&draft->net, .key = slice_of(METADATA_KEY),
                          .text = {lines.at ? lines.at : "", lines.count}};
    annotate(&draft->inf, 0, &edits);
    struct patchwork model = write_model(&edits, &draft->source);
    patchwork_finish(&model, &folding->result);
    edits_free(&edits);
    vec_free(cx, &lines);
}

void fold_model(struct folding *folding, const struct source *source)
{
    sd_ctx *cx = folding->cx;
    if (source->net->has_unread_graphs) {
        record_error(cx, SD_ERR_ARGUMENT,
                     "a model with training graphs, or with a list of graphs in an attribute, "
                     "cannot be folded");
        return;
    }
    struct map seen = {0};
    carry_facts(folding, note_earlier_assumptions(folding, source, &seen) ? &seen : NULL);
    if (!take_draft(folding, hollow_model(cx, source), source->home))
        return;
    do
        note_assumptions(folding, &seen);
    while (fold_once(folding) || fold_annotated(folding));
    map_free(cx, &seen);
    if (!failed(cx))
        write_result(folding);
}

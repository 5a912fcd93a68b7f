/* Gathers what is allowed and what must be met, and keeps the answers. */
#include "plan/sizes.h"

static void add_given(sd_sizes *sizes, struct map *seen, sd_cond fact)
{
    bool idle =
        !fact || fact == &cond_true ||
        (cond_is_comparison(fact) && fact->left == fact->right && !(fact->flags & HAS_PARTIAL));
    if (!idle && !map_find(seen, fact->id) && map_put(sizes->cx, seen, fact->id, true))
        (void)vec_push(sizes->cx, &sizes->given, fact);
}

/* A fact about a name that was set is one about its value. */
static void relate_set_names(sd_sizes *sizes, struct inference *inf, struct map *seen)
{
    sd_ctx *cx = sizes->cx;
    struct map mentioned = {0};
    for (size_t i = 0; i < sizes->given.count; i++)
        cond_collect_symbols(cx, sizes->given.at[i], &mentioned, NULL);
    for (size_t i = 0; i < inf->input_dims.count; i++) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        sd_expr symbol =
            dim->name && dim->named_dim ? expr_find_symbol(cx, slice_of(dim->name)) : SD_POISON;
        if (symbol && map_find(&mentioned, symbol) &&
            num_compare(expr_range(cx, dim->named_dim, DECLARED_BOUNDS).high,
                        symbol_low(cx, symbol)) >= 0)
            add_given(sizes, seen, sd_compare(cx, symbol, SD_EQ, dim->named_dim));
    }
    map_free(cx, &mentioned);
}

/* Returns whether the context has facts that the inference did not. */
static bool gather_given(sd_sizes *sizes, struct inference *inf)
{
    const struct sd_note_list *assumed = &inf->results.raw[SD_ASSUMES];
    const struct facts *facts = facts_of(sizes->cx);
    struct map seen = {0};
    for (size_t i = 0; i < assumed->count; i++)
        if (assumed->at[i].given)
            add_given(sizes, &seen, assumed->at[i].cond);
    size_t old = sizes->given.count;
    for (size_t i = 0; facts && i < facts->given.count; i++)
        add_given(sizes, &seen, facts->given.at[i]);
    bool has_more = sizes->given.count > old;
    relate_set_names(sizes, inf, &seen);
    map_free(sizes->cx, &seen);
    return has_more;
}

/* A symbol's own lower bound is listed as an assumption, but has no node. */
static void gather_conditions(struct inference *inf, struct sd_note_list *conditions)
{
    for (sd_topic topic = SD_REQUIRES; topic <= SD_ASSUMES; topic++) {
        sd_notes notes = shown_notes(inf, topic);
        for (size_t i = 0; i < sd_notes_count(notes); i++) {
            struct sd_remark note = notes->at[i];
            note.verdict = topic == SD_REQUIRES ? SD_PROVED : SD_UNKNOWN;
            if (note.cond && !note.given &&
                (note.origin || quick_truth(inf->cx, note.cond) != ALWAYS))
                (void)vec_push(inf->cx, conditions, note);
        }
    }
}

static void gather_needs(struct inference *inf, struct sd_note_list *needs)
{
    const struct sd_note_list *raw = &inf->results.raw[SD_REQUIRES];
    for (size_t i = 0; i < raw->count; i++)
        if (raw->at[i].cond && raw->at[i].origin && !(raw->at[i].cond->flags & HAS_HIDDEN))
            (void)vec_push(inf->cx, needs,
                           with_node(inf, NOTE(.cond = raw->at[i].cond, .verdict = SD_PROVED,
                                               .origin = raw->at[i].origin)));
}

/* The pending error, that the model cannot run, as a condition against all that is allowed. */
static struct sd_remark objection(sd_sizes *sizes, struct inference *inf)
{
    sd_ctx *cx = sizes->cx;
    sd_cond all = &cond_true;
    sd_clear_error(cx);
    for (size_t i = 0; i < sizes->given.count; i++)
        all = sd_and(cx, all, sizes->given.at[i]);
    sd_cond cond = sd_not(cx, all);
    return with_node(inf, NOTE(.text = show_cond(cx, cond), .cond = cond, .verdict = SD_PROVED,
                               .origin = inf->culprit));
}

/* Under more facts an inference may know more, such as which branch runs, and so need more. */
static void add_conditions_within(sd_sizes *sizes, struct inference *inf)
{
    sd_ctx *cx = sizes->cx;
    struct sd_note_list more = {0};
    struct results kept = inf->results;
    uint32_t reached = inf->reached;
    if (!sd_push(cx))
        return;
    inf->results = (struct results){0};
    inf->culprit = NULL;
    for (size_t i = 0; i < sizes->given.count; i++)
        facts_add(cx, sizes->given.at[i]);
    if (run_inference(inf))
        gather_conditions(inf, &more);
    else if (sd_status(cx) == SD_ERR_IMPOSSIBLE)
        (void)vec_push(cx, &more, objection(sizes, inf));
    free_results(inf);
    inf->results = kept;
    inf->reached = reached;
    assume_legal(cx, &sizes->conditions);
    for (size_t i = 0; i < more.count; i++)
        if (!holds(cx, more.at[i].cond))
            (void)vec_push(cx, &sizes->conditions, more.at[i]);
    sd_pop(cx);
    vec_free(cx, &more);
}

/* Returns whether some group has no legal sizes. */
static bool suggest_nearest(sd_sizes *sizes)
{
    struct backdrop backdrop = search_begin(sizes->cx, true);
    bool ruled_out = false;
    for (size_t i = 0; i < sizes->groups.count; i++) {
        if (is_ruled_out(sizes->cx, &sizes->groups.at[i])) {
            find_nearest(sizes->cx, &sizes->groups.at[i]);
            ruled_out = true;
        }
    }
    search_end(sizes->cx, backdrop);
    return ruled_out;
}

static struct map leading_dims(struct inference *inf)
{
    struct map leading = {0};
    for (size_t i = 0; i < inf->input_dims.count; i++) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        if (dim->dim && (dim->axis || !map_find(&leading, dim->dim)))
            map_put(inf->cx, &leading, dim->dim, !dim->axis);
    }
    return leading;
}

static void forget_values(sd_sizes *sizes)
{
    for (size_t i = 0; i < sizes->dims.count; i++) {
        struct extent *dim = &sizes->dims.at[i];
        for (sd_limit limit = SD_LEAST; limit <= SD_STEP; limit++) {
            dim->limits[limit] = SD_POISON;
            dim->reasons[limit].count = 0;
        }
        memset(dim->points, 0, sizeof dim->points);
        dim->tight = dim->open = false;
    }
}

static void examine_groups(sd_sizes *sizes, struct inference *inf)
{
    sd_ctx *cx = sizes->cx;
    struct backdrop backdrop = search_begin(cx, true);
    struct map leading = leading_dims(inf);
    sizes->exist = SD_PROVED;
    for (size_t i = 0; i < sizes->groups.count; i++) {
        size_t earlier = sizes->unsaid.count;
        sd_verdict exist = examine_group(sizes, &sizes->groups.at[i], &leading);
        if (exist == SD_REFUTED && sizes->exist != SD_REFUTED && earlier) {
            sizes->unsaid.count -= earlier;
            memmove(sizes->unsaid.at, sizes->unsaid.at + earlier,
                    sizes->unsaid.count * sizeof *sizes->unsaid.at);
        }
        sizes->exist = exist == SD_PROVED || sizes->exist == SD_REFUTED ? sizes->exist : exist;
    }
    if (sizes->exist == SD_REFUTED)
        forget_values(sizes);
    map_free(cx, &leading);
    search_end(cx, backdrop);
}

sd_sizes *find_legal_sizes(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    sd_sizes *sizes = heap_zeroed(cx, sizeof *sizes);
    if (!sizes)
        return NULL;
    *sizes = (sd_sizes){cx, cx->transient};
    expr_list symbols = input_symbols(inf);
    for (size_t i = 0; i < symbols.count; i++)
        if (vec_push(cx, &sizes->dims, (struct extent){symbols.at[i]}))
            map_put(cx, &sizes->places, symbols.at[i], i + 1);
    vec_free(cx, &symbols);
    bool has_more_facts = gather_given(sizes, inf);
    gather_conditions(inf, &sizes->conditions);
    gather_needs(inf, &sizes->needs);
    form_groups(sizes);
    if (!suggest_nearest(sizes) && has_more_facts) {
        add_conditions_within(sizes, inf);
        form_groups(sizes);
    }
    examine_groups(sizes, inf);
    if (!failed(cx))
        return sizes;
    sd_sizes_free(sizes);
    return NULL;
}

void sd_sizes_free(sd_sizes *sizes)
{
    if (!sizes)
        return;
    sd_ctx *cx = sizes->cx;
    for (size_t i = 0; i < sizes->dims.count; i++)
        for (sd_limit limit = SD_LEAST; limit <= SD_STEP; limit++)
            vec_free(cx, &sizes->dims.at[i].reasons[limit]);
    free_groups(sizes);
    vec_free(cx, &sizes->dims);
    map_free(cx, &sizes->places);
    vec_free(cx, &sizes->given);
    vec_free(cx, &sizes->conditions);
    vec_free(cx, &sizes->needs);
    vec_free(cx, &sizes->unsaid);
    heap_free(cx, sizes);
}

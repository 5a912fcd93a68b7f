/* What a model requires and assumes, cut down to what a reader needs. */
#include "prove/decide.h"
#include "report/report.h"

enum { MAX_TRIED_SIZES = 64, MAX_TRIALS = 160, MAX_PINS = 4, THOROUGH_BUDGET = 16 * BRIEF_BUDGET };

static void assume_all(sd_ctx *cx, const struct sd_remark *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (notes[i].cond && notes[i].cond != &cond_true)
            facts_add(cx, notes[i].cond);
}

/* Replaces each condition by its simplest form given all the others, the earliest first, which
 * keeps what they say together. Halving takes n log n steps where one at a time would take n^2. */
static void reduce(sd_ctx *cx, struct sd_remark *notes, size_t count)
{
    if (!count)
        return;
    if (count == 1) {
        bool idle = holds(cx, notes->cond) ||
                    (notes->cond->flags & HAS_MAX && !(notes->cond->flags & HAS_PARTIAL) &&
                     entails(cx, notes->cond, THOROUGH_BUDGET));
        sd_cond solved = idle ? &cond_true : solve(cx, notes->cond);
        if (solved && solved != &cond_false &&
            solved->weight < notes->cond->weight + (solved == &cond_true))
            notes->cond = solved;
        return;
    }
    size_t sizes[] = {count / 2, count - count / 2};
    struct sd_remark *halves[] = {notes, notes + sizes[0]};
    for (int side = 0; side < 2 && sd_push(cx); side++) {
        assume_all(cx, halves[!side], sizes[!side]);
        reduce(cx, halves[side], sizes[side]);
        sd_pop(cx);
    }
}

/* Opens a scope with the facts that the caller gave the inference, and one more. */
static bool suppose(struct inference *inf, sd_cond fact)
{
    const struct sd_note_list *assumed = &inf->results.raw[SD_ASSUMES];
    if (!sd_push(inf->cx))
        return false;
    for (size_t i = 0; i < assumed->count; i++)
        if (assumed->at[i].given)
            facts_add(inf->cx, assumed->at[i].cond);
    facts_add(inf->cx, fact);
    return true;
}

/* Whether the model is shown not to run where `fact` holds: for all such sizes at once, or else one
 * by one if they are few. */
static bool is_ruled_out(struct inference *inf, sd_cond fact, int *trials)
{
    sd_ctx *cx = inf->cx;
    if (--*trials < 0 || !suppose(inf, fact))
        return false;
    sd_expr symbol = SD_POISON;
    struct range range = {0, NUM_INFINITY};
    if (sd_cond_symbols(cx, fact, &symbol, 1) == 1)
        range = known_range(cx, symbol);
    bool impossible = never_runs(inf);
    sd_pop(cx);
    if (impossible || !num_is_small(range.low) || !num_is_small(range.high) ||
        range.high <= range.low || range.high - range.low >= MAX_TRIED_SIZES)
        return impossible;
    for (num size = range.low; size <= range.high; size++)
        if (!is_ruled_out(inf, sd_compare(cx, symbol, SD_EQ, expr_num(cx, size)), trials))
            return false;
    return true;
}

/* The conditions may rest on an assumption that they imply. It is left out only if no run can break
 * it, for they would not hold of such a run. */
static void drop_implied_assumptions(struct inference *inf, struct sd_note_list *assumed)
{
    sd_ctx *cx = inf->cx;
    const struct sd_note_list *required = &inf->results.shown[SD_REQUIRES];
    int trials = MAX_TRIALS;
    for (size_t i = 0; i < assumed->count && required->count && sd_push(cx); i++) {
        sd_cond cond = assumed->at[i].cond;
        assume_all(cx, required->at, required->count);
        bool implied = cond != &cond_true && holds(cx, cond);
        sd_pop(cx);
        if (implied && is_ruled_out(inf, sd_not(cx, cond), &trials))
            assumed->at[i].cond = &cond_true;
    }
}

/* Adds the other nodes that pin a dim as `first` does. */
static void show_other_pins(struct inference *inf, struct sd_remark first)
{
    struct sd_note_list pins = {0};
    struct map listed = {0};
    if (suppose(inf, &cond_true)) {
        find_pins(inf, first.cond, &pins);
        sd_pop(inf->cx);
    }
    for (size_t i = 0; i < pins.count; i++) {
        struct sd_remark note = with_node(inf, pins.at[i]);
        note.text = first.text;
        if (note.origin != first.origin && !map_find(&listed, (uintptr_t)note.origin) &&
            map_put(inf->cx, &listed, (uintptr_t)note.origin, true))
            (void)vec_push(inf->cx, &inf->results.shown[SD_REQUIRES], note);
    }
    vec_free(inf->cx, &pins);
    map_free(inf->cx, &listed);
}

static bool is_pin(const sd_ctx *cx, sd_cond cond)
{
    return cond->relation == SD_EQ && expr_kind(cx, cond->left) == NODE_SYMBOL &&
           expr_is_constant(cx, cond->right);
}

/* Appends the conditions of a topic that rules gave, reduced. One about unknowns is no condition
 * on the inputs. */
static void show_conditions(struct inference *inf, sd_topic topic)
{
    sd_ctx *cx = inf->cx;
    const struct sd_note_list *raw = &inf->results.raw[topic];
    struct sd_note_list *shown = &inf->results.shown[topic], kept = {0};
    for (size_t i = 0; i < raw->count; i++) {
        const struct sd_remark *note = &raw->at[i];
        if (note->cond && !note->given && !(note->cond->flags & HAS_HIDDEN))
            (void)vec_push(cx, &kept, *note);
    }
    reduce(cx, kept.at, kept.count);
    if (topic == SD_ASSUMES)
        drop_implied_assumptions(inf, &kept);
    for (size_t i = 0, pins = 0; i < kept.count && !failed(cx); i++) {
        struct sd_remark note = with_node(inf, kept.at[i]);
        if (note.cond == &cond_true)
            continue;
        note.cond = worded(cx, note.cond);
        note.text = show_cond(cx, note.cond);
        if (!failed(cx) && vec_push(cx, shown, note) && topic == SD_REQUIRES &&
            is_pin(cx, note.cond) && pins++ < MAX_PINS)
            show_other_pins(inf, note);
    }
    vec_free(cx, &kept);
}

static void show_lower_bounds(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    expr_list symbols = input_symbols(inf);
    for (size_t i = 0; i < symbols.count; i++) {
        if (sd_symbol_is_signed(cx, symbols.at[i]))
            continue;
        sd_cond bound =
            sd_compare(cx, symbols.at[i], SD_GE, expr_num(cx, symbol_low(cx, symbols.at[i])));
        (void)vec_push(cx, &inf->results.shown[SD_ASSUMES],
                       NOTE(.text = show_cond(cx, bound), .cond = bound));
    }
    vec_free(cx, &symbols);
}

/* Nothing stops a caller from feeding two sizes for one name. */
static void show_shared_names(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    size_t count = inf->input_dims.count;
    struct {
        buffer text;
        size_t axes;
    } *names = heap_zeroed(cx, (count + 1) * sizeof *names);
    for (size_t i = count; names && i--;) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        if (!dim->name || setting_of(inf, dim).by_axis || expr_is_constant(cx, dim->dim) ||
            inf->input_dims.at[dim->first].is_formula)
            continue;
        buffer_puts(cx, &names[dim->first].text, " == ");
        names[dim->first].axes++;
        buffer_puts(cx, &names[dim->first].text, show_axis(inf, dim->value, dim->axis));
    }
    for (size_t i = 0; names && i < count; i++) {
        if (names[i].axes > 1 && !failed(cx))
            (void)vec_push(
                cx, &inf->results.shown[SD_ASSUMES],
                NOTE(.text = format(cx, "%s%.*s", show(cx, inf->input_dims.at[i].named_dim),
                                    (int)names[i].text.count, names[i].text.at)));
        vec_free(cx, &names[i].text);
    }
    heap_free(cx, names);
}

static void show_assumptions(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    show_lower_bounds(inf);
    for (size_t i = 0; i < results->raw[SD_ASSUMES].count; i++) {
        struct sd_remark note = with_node(inf, results->raw[SD_ASSUMES].at[i]);
        note.text = note.given ? show_cond(cx, note.cond) : note.text;
        if (note.text)
            (void)vec_push(cx, &results->shown[SD_ASSUMES], note);
    }
    show_shared_names(inf);
    if (inf->net->has_default_inputs)
        (void)vec_push(cx, &results->shown[SD_ASSUMES],
                       NOTE(.text = "inputs that have initializers are not fed"));
    show_conditions(inf, SD_ASSUMES);
}

static void tidy_conditions(struct inference *inf, bool with_requirements)
{
    struct results *results = &inf->results;
    results->shown[SD_REQUIRES].count = results->shown[SD_ASSUMES].count = 0;
    /* The caller's facts may have changed since the inference, and must not hide a condition. */
    struct suspension suspension = facts_suspend(inf->cx);
    if (with_requirements)
        show_conditions(inf, SD_REQUIRES);
    show_assumptions(inf);
    facts_resume(inf->cx, suspension);
    results->conditions_tidied = with_requirements && !failed(inf->cx);
}

sd_notes all_assumptions(struct inference *inf)
{
    tidy_conditions(inf, false);
    return failed(inf->cx) ? NULL : &inf->results.shown[SD_ASSUMES];
}

sd_notes shown_notes(struct inference *inf, sd_topic topic)
{
    if ((topic == SD_REQUIRES || topic == SD_ASSUMES) && !inf->results.conditions_tidied)
        tidy_conditions(inf, true);
    if (topic == SD_UNKNOWNS)
        bound_unknowns(inf);
    return failed(inf->cx) ? NULL : &inf->results.shown[topic];
}

void assume_conditions(struct inference *inf)
{
    const struct sd_note_list *raw = inf->results.raw;
    assume_all(inf->cx, raw[SD_ASSUMES].at, raw[SD_ASSUMES].count);
    assume_all(inf->cx, raw[SD_REQUIRES].at, raw[SD_REQUIRES].count);
}

bool assume_results(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    const struct results *results = &inf->results;
    assume_conditions(inf);
    for (size_t i = 0; i < results->labels.count; i++) {
        /* A dim in a branch that is not taken may be anything, even negative. */
        struct label label = results->labels.at[i];
        if (!(expr_flags(cx, label.dim) & HAS_PARTIAL))
            facts_add(cx, sd_compare(cx, label.symbol, SD_EQ,
                                     expr_positive_part(cx, label.dim, ALL_FACTS)));
    }
    return !failed(cx);
}

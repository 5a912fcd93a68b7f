/* What a model requires and assumes, cut down to what a reader needs. */
#include "report/report.h"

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
        sd_cond solved = holds(cx, notes->cond) ? &cond_true : solve(cx, notes->cond);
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

/* (h + 7)//8 == 4*((h + 31)//32) is better put as (h + 7)//8 % 4 == 0. */
static sd_cond as_divisibility(sd_ctx *cx, sd_cond cond)
{
    if (cond->relation != SD_EQ || !(cond->flags & HAS_DIV) || expr_is_constant(cx, cond->right))
        return cond;
    sd_expr difference = sd_sub(cx, cond->left, cond->right),
            atom = expr_deepest_atom(cx, difference);
    struct division split = poly_divide(cx, difference, atom);
    if (!expr_is_inline(split.quotient) || num_abs(expr_constant(cx, split.quotient)) < 2)
        return cond;
    sd_expr modulus = expr_num(cx, num_abs(expr_constant(cx, split.quotient)));
    sd_expr multiple =
        expr_leading(cx, split.remainder) < 0 ? expr_negate(cx, split.remainder) : split.remainder;
    sd_cond divisible = sd_compare(cx, sd_mod(cx, multiple, modulus), SD_EQ, ZERO);
    return holds(cx, sd_or(cx, cond, sd_not(cx, divisible))) ? divisible : cond;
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
    for (size_t i = 0; i < kept.count && !failed(cx); i++) {
        struct sd_remark note = with_node(inf, kept.at[i]);
        if (note.cond == &cond_true)
            continue;
        note.cond = as_divisibility(cx, note.cond);
        note.text = show_cond(cx, note.cond);
        (void)vec_push(cx, shown, note);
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

static void tidy_conditions(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    if (results->conditions_tidied)
        return;
    results->shown[SD_REQUIRES].count = results->shown[SD_ASSUMES].count = 0;
    /* The caller's facts may have changed since the inference, and must not hide a condition. */
    struct suspension suspension = facts_suspend(cx);
    show_conditions(inf, SD_REQUIRES);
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
    facts_resume(cx, suspension);
    results->conditions_tidied = !failed(cx);
}

sd_notes shown_notes(struct inference *inf, sd_topic topic)
{
    if (topic == SD_REQUIRES || topic == SD_ASSUMES)
        tidy_conditions(inf);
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

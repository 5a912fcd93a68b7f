/* Says why a model cannot run: which condition the set sizes break. */
#include "report/report.h"

enum { MAX_DISTANCE = 4096, MAX_REPORTED = 4 };

struct diagnosis {
    struct inference *inf;
    struct map sizes; /* from symbols to the constants that they were set to */
    buffer text;
};

struct binding {
    sd_ctx *cx;
    struct map images;
};

static sd_expr substituted(void *data, sd_expr dim)
{
    struct binding *binding = data;
    return expr_substitute(binding->cx, dim, &binding->images);
}

/* Whether a condition is false at the set sizes, with `symbol` at `size` instead if it is given. */
static bool is_broken(struct diagnosis *diagnosis, sd_cond cond, const expr_list *symbols,
                      sd_expr symbol, num size)
{
    sd_ctx *cx = diagnosis->inf->cx;
    struct binding binding = {cx};
    for (size_t i = 0; i < symbols->count; i++) {
        sd_expr value = symbols->at[i] == symbol
                            ? expr_num(cx, size)
                            : (sd_expr)map_get(&diagnosis->sizes, symbols->at[i]);
        if (value)
            map_put(cx, &binding.images, symbols->at[i], value);
    }
    bool broken = quick_truth(cx, cond_map_dims(cx, cond, substituted, &binding)) == NEVER;
    map_free(cx, &binding.images);
    return recover(cx, SD_ERR_ZERO_DIVISION) || broken;
}

static expr_list symbols_of(sd_ctx *cx, const sd_cond *conds, size_t count)
{
    struct map seen = {0};
    expr_list symbols = {0};
    for (size_t i = 0; i < count; i++)
        cond_collect_symbols(cx, conds[i], &seen, &symbols);
    map_free(cx, &seen);
    return symbols;
}

/* The nearest size in one direction at which the conditions on `symbol` hold, or -1. */
static num nearest(struct diagnosis *diagnosis, sd_expr symbol, num direction)
{
    sd_ctx *cx = diagnosis->inf->cx;
    cond_list conds = {0};
    facts_on_symbol(cx, symbol, MAX_DISTANCE, &conds);
    expr_list symbols = symbols_of(cx, conds.at, conds.count);
    struct range range = known_range(cx, symbol);
    num size = expr_constant(cx, (sd_expr)map_get(&diagnosis->sizes, symbol)) + direction,
        found = -1;
    size = direction > 0 ? num_max(size, range.low) : num_min(size, range.high);
    for (int step = 0; step < MAX_DISTANCE && found < 0 && num_is_small(size) &&
                       size >= range.low && size <= range.high && !failed(cx);
         step++, size += direction) {
        size_t met = 0;
        while (met < conds.count && !is_broken(diagnosis, conds.at[met], &symbols, symbol, size))
            met++;
        found = met == conds.count ? size : -1;
    }
    vec_free(cx, &conds);
    vec_free(cx, &symbols);
    return found;
}

static void suggest(struct diagnosis *diagnosis, sd_expr symbol)
{
    sd_ctx *cx = diagnosis->inf->cx;
    long long below = nearest(diagnosis, symbol, -1), above = nearest(diagnosis, symbol, 1);
    if (below >= 0 && above >= 0)
        buffer_puts(
            cx, &diagnosis->text,
            format(cx, "\n  nearest legal %s: %lld or %lld", show(cx, symbol), below, above));
    else if (below >= 0 || above >= 0)
        buffer_puts(
            cx, &diagnosis->text,
            format(cx, "\n  nearest legal %s: %lld", show(cx, symbol), below < 0 ? above : below));
}

static bool report(struct diagnosis *diagnosis, sd_note note)
{
    sd_ctx *cx = diagnosis->inf->cx;
    expr_list symbols = cond_symbols(cx, note->cond);
    bool broken = is_broken(diagnosis, note->cond, &symbols, SD_POISON, 0);
    const char *separator = diagnosis->text.count ? "\n" : "";
    for (size_t i = 0; broken && i < symbols.count; i++) {
        sd_expr size = (sd_expr)map_get(&diagnosis->sizes, symbols.at[i]);
        if (size) {
            buffer_puts(
                cx, &diagnosis->text,
                format(cx, "%s%s = %s", separator, show(cx, symbols.at[i]), show(cx, size)));
            separator = ", ";
        }
    }
    if (broken)
        buffer_puts(cx, &diagnosis->text,
                    format(cx, " breaks %s\n  required by node '%s' (%s)", note->text,
                           sd_printable(cx, note->node), sd_printable(cx, note->op)));
    for (size_t i = 0; broken && i < symbols.count; i++)
        if (map_find(&diagnosis->sizes, symbols.at[i]))
            suggest(diagnosis, symbols.at[i]);
    vec_free(cx, &symbols);
    return broken;
}

/* Pairs the symbols with the sizes in `set`, which has one for each input dim. Returns false if the
 * symbolic inference says nothing about those sizes. */
static bool pair_sizes(struct diagnosis *diagnosis, const sd_expr *set)
{
    struct inference *inf = diagnosis->inf;
    sd_ctx *cx = inf->cx;
    for (size_t i = 0; i < inf->input_dims.count; i++) {
        sd_expr symbol = inf->input_dims.at[i].dim,
                earlier = (sd_expr)map_get(&diagnosis->sizes, symbol);
        if (expr_kind(cx, symbol) != NODE_SYMBOL || !expr_is_constant(cx, set[i]) || !set[i])
            continue;
        num size = expr_constant(cx, set[i]);
        if (!num_is_small(size) || size < symbol_low(cx, symbol) || (earlier && earlier != set[i]))
            return false;
        map_put(cx, &diagnosis->sizes, symbol, set[i]);
    }
    return true;
}

static void describe_broken_conditions(struct diagnosis *diagnosis, const sd_expr *set)
{
    struct inference *inf = diagnosis->inf;
    sd_ctx *cx = inf->cx;
    sd_notes conditions = run_inference(inf) ? shown_notes(inf, SD_REQUIRES) : NULL;
    if (!conditions || !pair_sizes(diagnosis, set) || !sd_push(cx))
        return;
    /* A size to suggest should also be one for which the assumptions hold. */
    for (sd_topic topic = SD_REQUIRES; topic <= SD_ASSUMES; topic++)
        for (size_t i = 0; i < inf->results.shown[topic].count; i++)
            if (inf->results.shown[topic].at[i].cond)
                facts_add(cx, inf->results.shown[topic].at[i].cond);
    for (size_t i = 0, reported = 0; i < conditions->count && reported < MAX_REPORTED; i++)
        if (!i || conditions->at[i].cond != conditions->at[i - 1].cond)
            reported += report(diagnosis, &conditions->at[i]);
    sd_pop(cx);
}

void diagnose_sets(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    const char *original = format(cx, "%s", sd_message(cx));
    sd_clear_error(cx);
    expr_list set = {0};
    for (size_t i = 0; i < inf->input_dims.count; i++) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        if (dim->name && dim->dim == ZERO)
            expr_symbol(cx, slice_of(dim->name), 0);
        (void)vec_push(cx, &set, dim->dim);
    }
    struct diagnosis diagnosis = {inf};
    /* The conditions are those of the model with nothing set. */
    struct setting *settings = inf->settings;
    inf->settings = NULL;
    if (set.at && !failed(cx))
        describe_broken_conditions(&diagnosis, set.at);
    inf->settings = settings;
    inf->results.current = false;
    const char *text = buffer_finish(cx, &diagnosis.text);
    sd_clear_error(cx);
    record_error(cx, SD_ERR_IMPOSSIBLE, "%s",
                 text && *text ? text
                 : *original   ? original
                               : "the model cannot run");
    map_free(cx, &diagnosis.sizes);
    vec_free(cx, &set);
}

/* Taking the caller's symbols, facts and settings into the folding's own context.
 *
 * The form of a dim rests on the lower bounds of its symbols, which never change within a context.
 * Folding needs lower ones: a dim that may be 0 must not be taken for 1 or more. */
#include "fold/fold.h"

#include <symdim/compiler.h>

static bool is_empty_at_zero(sd_ctx *cx, sd_expr dim, sd_expr symbol)
{
    if (!expr_contains(cx, dim, symbol))
        return false;
    sd_expr size = expr_with(cx, dim, symbol, ZERO);
    return !recover(cx, SD_ERR_ZERO_DIVISION) && !recover(cx, SD_ERR_LIMIT) &&
           expr_range(cx, size, DECLARED_BOUNDS).high <= 0;
}

/* A folded model's outputs may have sharper formulas, but it must serve all the sizes it did. */
static bool was_open_to_zero(struct folding *folding, const struct map *earlier, sd_expr symbol)
{
    const char *text = format(folding->cx, "%s >= 1", show(folding->original->cx, symbol));
    return earlier && !map_find(earlier, (uintptr_t)printable(folding->cx, slice_of(text)));
}

/* Marks the symbols at whose 0 some output is empty. */
static void mark_emptying(struct folding *folding, const struct map *earlier, struct map *firm)
{
    const struct inference *inf = folding->original;
    sd_ctx *cx = inf->cx;
    const port_list *outputs = &main_graph(inf->net)->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        sd_shape shape = sd_tensor_shape(inf->results.findings[outputs->at[i].value].tensor);
        for (int axis = 0; axis < shape.rank; axis++) {
            expr_list symbols = expr_symbols(cx, shape.dims[axis]);
            for (size_t k = 0; k < symbols.count; k++)
                if (!map_find(firm, symbols.at[k]) &&
                    is_empty_at_zero(cx, shape.dims[axis], symbols.at[k]) &&
                    !was_open_to_zero(folding, earlier, symbols.at[k]))
                    map_put(cx, firm, symbols.at[k], true);
            vec_free(cx, &symbols);
        }
    }
}

/* Only a polynomial's form is free of its symbols' bounds. */
static bool rests_on_bounds(unsigned flags)
{
    return flags & (HAS_DIV | HAS_MAX);
}

/* Frees the list. */
static void mark_all(sd_ctx *cx, expr_list symbols, bool marks, struct map *firm)
{
    for (size_t i = 0; marks && i < symbols.count; i++)
        map_put(cx, firm, symbols.at[i], true);
    vec_free(cx, &symbols);
}

static void mark_value(sd_ctx *cx, sd_expr value, struct map *firm)
{
    mark_all(cx, expr_symbols(cx, value), rests_on_bounds(expr_flags(cx, value)), firm);
}

static void mark_stated(const struct inference *inf, struct map *firm)
{
    sd_ctx *cx = inf->cx;
    for (size_t i = 0; i < inf->results.raw[SD_ASSUMES].count; i++) {
        const struct sd_remark *note = &inf->results.raw[SD_ASSUMES].at[i];
        if (note->given)
            mark_all(cx, cond_symbols(cx, note->cond), rests_on_bounds(note->cond->flags), firm);
    }
    for (size_t i = 0; cx->facts && i < cx->facts->given.count; i++) {
        expr_list symbols = cond_symbols(cx, cx->facts->given.at[i]);
        mark_all(cx, symbols, symbols.count == 1, firm);
    }
    for (size_t i = 0; inf->settings && i < inf->input_dims.count; i++) {
        mark_value(cx, inf->settings[i].by_name, firm);
        mark_value(cx, inf->settings[i].by_axis, firm);
    }
    for (size_t i = 0; i < inf->feeds.count; i++)
        for (int k = 0; k < inf->feeds.at[i].elements.rank; k++)
            mark_value(cx, inf->feeds.at[i].elements.dims[k], firm);
}

/* Declares, with their bounds, those of the symbols that are new. Frees the list. */
static void carry_symbols(struct folding *folding, expr_list symbols)
{
    sd_ctx *from = folding->original->cx;
    for (size_t i = 0; i < symbols.count; i++)
        if (!expr_find_symbol(folding->cx, slice_of(symbol_name(from, symbols.at[i]))))
            sd_copy(folding->cx, from, symbols.at[i]);
    vec_free(from, &symbols);
}

static sd_expr carry_dim(struct folding *folding, sd_expr dim)
{
    carry_symbols(folding, expr_symbols(folding->original->cx, dim));
    return sd_parse(folding->cx, show(folding->original->cx, dim));
}

static sd_cond carry_cond(struct folding *folding, sd_cond cond)
{
    carry_symbols(folding, cond_symbols(folding->original->cx, cond));
    return sd_parse_cond(folding->cx, show_cond(folding->original->cx, cond));
}

void carry_facts(struct folding *folding, const struct map *earlier)
{
    struct inference *inf = folding->original;
    sd_ctx *from = inf->cx, *cx = folding->cx;
    struct map firm = {0};
    mark_emptying(folding, earlier, &firm);
    mark_stated(inf, &firm);
    expr_list symbols = input_symbols(inf);
    for (size_t i = 0; i < symbols.count; i++)
        if (symbol_low(from, symbols.at[i]) == 1 && !map_find(&firm, symbols.at[i]))
            sd_symbol_at_least(cx, symbol_name(from, symbols.at[i]), 0);
    carry_symbols(folding, symbols);
    for (size_t i = 0; i < inf->results.raw[SD_ASSUMES].count; i++) {
        const struct sd_remark *note = &inf->results.raw[SD_ASSUMES].at[i];
        if (note->given && !(note->cond->flags & HAS_HIDDEN))
            sd_assume(cx, carry_cond(folding, note->cond));
    }
    map_free(from, &firm);
}

static void carry_list(struct folding *folding, struct inference *to, const char *input,
                       sd_shape list)
{
    sd_expr dims[SD_MAX_VALUES];
    for (int i = 0; i < list.rank; i++)
        dims[i] = carry_dim(folding, list.dims[i]);
    if (!failed(folding->cx))
        set_input_list(to, input, (sd_shape){list.rank, dims});
}

static void carry_feed(struct folding *folding, struct inference *to, const struct feed *feed)
{
    struct inference *inf = folding->original;
    const char *input = name_text(inf->net, inf->net->values.at[feed->value].name);
    if (feed->declared)
        carry_list(folding, to, input, inf->results.findings[feed->value].tensor->shape);
    if (feed->elements.rank == 1)
        set_input_dim(to, input, carry_dim(folding, feed->elements.dims[0]));
    else if (feed->elements.rank > 1)
        carry_list(folding, to, input, feed->elements);
}

void carry_settings(struct folding *folding, struct inference *to)
{
    struct inference *inf = folding->original;
    for (size_t i = 0; inf->settings && i < inf->feeds.count; i++)
        carry_feed(folding, to, &inf->feeds.at[i]);
    for (size_t i = 0; inf->settings && i < inf->input_dims.count; i++) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        struct setting setting = inf->settings[i];
        if (setting.by_name)
            set_input_dim(to, dim->name, carry_dim(folding, setting.by_name));
        if (setting.by_axis)
            set_input_dim(to,
                          format(inf->cx, "%s[%d]",
                                 name_text(inf->net, inf->net->values.at[dim->value].name),
                                 dim->axis),
                          carry_dim(folding, setting.by_axis));
    }
    to->trusts_declared = inf->trusts_declared;
}

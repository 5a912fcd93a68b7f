/* What the input dims stand for in one inference: symbols, formulas, or the values set. */
#include "infer/inference.h"

enum { MAX_SET_DEPTH = 64 };

static sd_expr resolve_name(struct inference *inf, struct input_dim *first, int depth);

/* A value that was set, with the dims in it that were set too replaced in turn. */
static sd_expr resolve_value(struct inference *inf, sd_expr value, int depth)
{
    sd_ctx *cx = inf->cx;
    struct map images = {0};
    expr_list symbols = expr_symbols(cx, value);
    for (size_t i = 0; i < symbols.count; i++) {
        struct input_dim *other = find_input_dim(inf, slice_of(symbol_name(cx, symbols.at[i])));
        if (!other || !setting_of(inf, other).by_name)
            continue;
        sd_expr image = resolve_name(inf, other, depth + 1);
        /* A polynomial's form does not rest on its symbols' lower bounds. */
        if (!expr_depth(cx, value) ||
            expr_check_binding(cx, symbols.at[i], expr_range(cx, image, DECLARED_BOUNDS).high))
            map_put(cx, &images, symbols.at[i], image);
    }
    value = expr_substitute(cx, value, &images);
    map_free(cx, &images);
    vec_free(cx, &symbols);
    return value;
}

static sd_expr resolve_in_formula(void *data, struct slice name, const int64_t *axis)
{
    struct inference *inf = data;
    struct input_dim *dim = axis ? NULL : find_input_dim(inf, name);
    if (!dim || dim->resolving)
        return fail(inf->cx, SD_ERR_SYNTAX, "not an input dim");
    return resolve_name(inf, dim, 0);
}

struct fraction declared_formula(struct inference *inf, struct slice text)
{
    sd_ctx *cx = inf->cx;
    if (failed(cx))
        return (struct fraction){0};
    struct fraction formula = parse_fraction(cx, text, &(struct resolver){resolve_in_formula, inf});
    if (sd_status(cx) != SD_ERR_MEMORY && sd_status(cx) != SD_ERR_ARGUMENT)
        sd_clear_error(cx); /* then it is just a name */
    return formula.top ? formula : (struct fraction){0};
}

static bool has_letter(const char *text)
{
    return text[strspn(text, "0123456789 +-*/%().")] != '\0';
}

/* What a name means when it is not set: a formula in other input dims, or else a symbol. */
static sd_expr declared_meaning(struct inference *inf, struct input_dim *first)
{
    sd_ctx *cx = inf->cx;
    struct slice name = slice_of(first->name);
    first->is_formula = false;
    if (!name_is_plain(name) && has_letter(first->name) && !strpbrk(first->name, "'\"")) {
        struct fraction formula = declared_formula(inf, name);
        first->is_formula = formula.bottom == ONE && !(expr_flags(cx, formula.top) & HAS_PARTIAL);
        if (first->is_formula)
            return formula.top;
    }
    return expr_symbol(cx, name, 1);
}

static sd_expr resolve_name(struct inference *inf, struct input_dim *first, int depth)
{
    sd_ctx *cx = inf->cx;
    sd_expr value = setting_of(inf, first).by_name;
    if (first->named_dim || failed(cx))
        return first->named_dim;
    if (value && value == expr_find_symbol(cx, slice_of(first->name)))
        return first->named_dim = value;
    if (first->resolving || depth > MAX_SET_DEPTH)
        return fail(cx, SD_ERR_ARGUMENT, "%s is set in terms of itself, or through over %d others",
                    sd_printable(cx, first->name), MAX_SET_DEPTH);
    first->resolving = true;
    first->named_dim = value ? resolve_value(inf, value, depth) : declared_meaning(inf, first);
    first->resolving = false;
    return first->named_dim;
}

sd_expr dim_named(struct inference *inf, struct slice name)
{
    struct input_dim *first = find_input_dim(inf, name);
    return first ? resolve_name(inf, first, 0) : SD_POISON;
}

/* The caller's facts about a dim that is set carry over to its value. A lower bound of 1 is only
 * the default, and does not stand in the way of 0. */
static void relate_to_facts(struct inference *inf, const struct input_dim *dim)
{
    sd_ctx *cx = inf->cx;
    sd_expr symbol = expr_find_symbol(cx, slice_of(dim->name));
    if (!symbol || !dim->dim)
        return;
    num low = symbol_low(cx, symbol);
    bool has_facts = facts_of_atom(cx, symbol)->last_use &&
                     num_compare(known_range(cx, dim->dim).high, low) >= 0;
    if ((low > 1 || has_facts) && !require(cx, sd_compare(cx, symbol, SD_EQ, dim->dim), NULL))
        record_error(cx, SD_ERR_CONTRADICTION, "setting %s to %s contradicts what is assumed",
                     sd_printable(cx, dim->name), show(cx, dim->dim));
}

static void bind_dim(struct inference *inf, sd_node *n, struct input_dim *dim)
{
    sd_ctx *cx = inf->cx;
    struct input_dim *first = &inf->input_dims.at[dim->first];
    struct setting setting = setting_of(inf, dim);
    if (setting.by_axis) {
        dim->dim = resolve_value(inf, setting.by_axis, 0);
    } else if (!dim->name) {
        bool fixed = dim->declared->size >= 0 && !dim->declared->name.size;
        dim->dim = fixed ? sd_int(cx, dim->declared->size) : SD_POISON;
    } else {
        dim->dim = resolve_name(inf, first, 0);
        if (setting.by_name)
            relate_to_facts(inf, dim);
        else if (first->is_formula)
            (void)vec_push(
                cx, &n->notes[SD_ASSUMES],
                NOTE(.text = format(cx, "%s == %s", show_axis(inf, dim->value, dim->axis),
                                    show(cx, dim->dim))));
    }
}

const char *show_axis(struct inference *inf, value_id value, int axis)
{
    buffer out = {0};
    print_name(inf->cx, &out, inf->net->values.at[value].name);
    const char *name = buffer_finish(inf->cx, &out);
    return format(inf->cx, "%s[%d]", name ? name : "?", axis);
}

void bind_inputs(struct inference *inf, sd_node *n)
{
    sd_ctx *cx = inf->cx;
    for (size_t i = 0; i < inf->input_dims.count; i++)
        inf->input_dims.at[i].named_dim = SD_POISON;
    const port_list *inputs = &main_graph(inf->net)->inputs;
    for (size_t i = 0, next = 0; i < inputs->count && !failed(cx); i++) {
        struct value *value = &inf->net->values.at[inputs->at[i].value];
        if (!(value->role & SD_INPUT))
            continue;
        sd_expr dims[SD_MAX_RANK];
        for (;
             next < inf->input_dims.count && inf->input_dims.at[next].value == inputs->at[i].value;
             next++) {
            bind_dim(inf, n, &inf->input_dims.at[next]);
            dims[inf->input_dims.at[next].axis] = inf->input_dims.at[next].dim;
        }
        struct sd_description draft = describe_declared(cx, inputs->at[i].declared, dims);
        if (failed(cx))
            return;
        finding_of(inf, value)->tensor = finish_output(n, &draft);
        if (draft.container == SD_TENSOR && !has_rank(&draft) &&
            vec_push(cx, &n->notes[SD_UNKNOWNS],
                     NOTE(.text = "the input has no declared shape", .cause = CAUSE_OTHER,
                          .tensor = name_text(inf->net, value->name))))
            finding_of(inf, value)->rank_note = (uint32_t)n->notes[SD_UNKNOWNS].count;
    }
}

expr_list input_symbols(struct inference *inf)
{
    struct map seen = {0};
    expr_list symbols = {0};
    for (size_t i = 0; i < inf->input_dims.count; i++)
        expr_collect_symbols(inf->cx, inf->input_dims.at[i].dim, &seen, &symbols);
    map_free(inf->cx, &seen);
    return symbols;
}

/* What the input dims stand for in one inference: symbols, formulas, or the values set. */
#include "infer/inference.h"
#include "rule/real.h"

enum { MAX_SET_DEPTH = 64 };

static sd_expr resolve_name(struct inference *inf, struct input_dim *first, int depth);

/* A value that was set, with the dims in it that were set too replaced in turn. */
static sd_expr resolve_value(struct inference *inf, sd_expr value, int depth)
{
    sd_ctx *cx = inf->cx;
    struct map images = {0};
    expr_list symbols = expr_symbols(cx, value);
    for (size_t i = 0; i < symbols.count; i++) {
        struct slice name = slice_of(symbol_name(cx, symbols.at[i]));
        struct input_dim *other = find_dim_or_alias(inf, name);
        if (!other || (!setting_of(inf, other).by_name && slice_is(name, other->name)))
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
    inf->has_named_dims = true;
    if (value && value == expr_find_symbol(cx, slice_of(first->name)))
        return first->named_dim = value;
    if (value && first->alias && value == expr_find_symbol(cx, slice_of(first->alias)))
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

/* Poison for an anonymous dim of a container's items. */
static sd_expr meaning_of_axis(struct inference *inf, const struct input_dim *dim)
{
    if (setting_of(inf, dim).by_axis)
        return resolve_value(inf, setting_of(inf, dim).by_axis, 0);
    if (dim->name)
        return resolve_name(inf, &inf->input_dims.at[dim->first], 0);
    bool fixed = dim->declared->size >= 0 && !dim->declared->name.size;
    return fixed ? sd_int(inf->cx, dim->declared->size) : SD_POISON;
}

static sd_expr resolve_in_fact(void *data, struct slice name, const int64_t *axis)
{
    struct inference *inf = data;
    const struct input_dim *dim =
        axis ? find_input_axis(inf, find_input(inf, name), *axis) : find_dim_or_alias(inf, name);
    if (!axis)
        return expr_symbol(inf->cx, dim ? slice_of(dim->name) : name, 1);
    sd_expr meaning = dim ? meaning_of_axis(inf, dim) : SD_POISON;
    if (!meaning)
        record_error(inf->cx, SD_ERR_ARGUMENT, "the model has no input '%s' with an axis %lld",
                     printable(inf->cx, name), (long long)*axis);
    return meaning;
}

sd_cond parse_fact(struct inference *inf, const char *text)
{
    return parse_cond(inf->cx, slice_of(text), &(struct resolver){resolve_in_fact, inf});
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
    struct setting setting = setting_of(inf, dim);
    dim->dim = meaning_of_axis(inf, dim);
    if (setting.by_axis || !dim->name)
        return;
    if (setting.by_name)
        relate_to_facts(inf, dim);
    else if (inf->input_dims.at[dim->first].is_formula)
        (void)vec_push(cx, &n->notes[SD_ASSUMES],
                       NOTE(.text = format(cx, "%s == %s", show_axis(inf, dim->value, dim->axis),
                                           show(cx, dim->dim))));
}

static sd_shape fed_elements(const struct inference *inf, value_id input)
{
    const struct feed *feed = inf->settings ? feed_of(inf, input) : NULL;
    return feed ? feed->elements : unknown_tensor.shape;
}

/* Gives a draft the elements that were set, in `room`, and notes that they are assumed. */
static void bind_elements(struct inference *inf, sd_node *n, value_id input,
                          struct sd_description *draft, element *room)
{
    sd_ctx *cx = inf->cx;
    sd_shape given = fed_elements(inf, input);
    if (given.rank < 1 || given.rank != trackable_count(cx, draft->shape))
        return;
    for (int i = 0; i < given.rank; i++)
        room[i] = resolve_value(inf, given.dims[i], 0);
    buffer text = {0};
    print_name(cx, &text, inf->net->values.at[input].name);
    buffer_puts(
        cx, &text,
        format(cx, " == %s",
               given.rank > 1 ? show_shape(cx, (sd_shape){given.rank, room}) : show(cx, *room)));
    const char *assumed = buffer_finish(cx, &text);
    (void)vec_push(cx, &n->notes[SD_ASSUMES], NOTE(.text = assumed));
    for (int i = 0; i < given.rank && dtype_is_real(draft->dtype); i++)
        room[i] = real_from_dim(cx, room[i], draft->dtype);
    draft->elements.values = room;
    draft->elements.count = (uint32_t)given.rank;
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
        struct sd_description draft =
            describe_declared(cx, input_declaration(inf, inputs->at[i].value), dims);
        element elements[SD_MAX_RANK];
        bind_elements(inf, n, inputs->at[i].value, &draft, elements);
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
    for (size_t i = 0; inf->settings && i < inf->feeds.count; i++)
        for (int k = 0; k < inf->feeds.at[i].elements.rank; k++)
            expr_collect_symbols(inf->cx, resolve_value(inf, inf->feeds.at[i].elements.dims[k], 0),
                                 &seen, &symbols);
    map_free(inf->cx, &seen);
    return symbols;
}

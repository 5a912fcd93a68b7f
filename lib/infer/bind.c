/* What the input dims stand for in one inference: symbols, formulas, or the values set. */
#include "infer/model.h"

enum { MAX_SET_DEPTH = 64 };

static sd_expr resolve_name(sd_model *model, struct input_dim *first, int depth);

/* A value that was set, with the dims in it that were set too replaced in turn. */
static sd_expr resolve_value(sd_model *model, sd_expr value, int depth)
{
    sd_ctx *cx = model->cx;
    struct map images = {0};
    expr_list symbols = expr_symbols(cx, value);
    for (size_t i = 0; i < symbols.count; i++) {
        struct input_dim *other = find_input_dim(model, slice_of(symbol_name(cx, symbols.at[i])));
        if (!other || !setting_of(model, other).by_name)
            continue;
        sd_expr image = resolve_name(model, other, depth + 1);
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
    sd_model *model = data;
    struct input_dim *dim = axis ? NULL : find_input_dim(model, name);
    if (!dim || dim->resolving)
        return fail(model->cx, SD_ERR_SYNTAX, "not an input dim");
    return resolve_name(model, dim, 0);
}

struct fraction declared_formula(sd_model *model, struct slice text)
{
    sd_ctx *cx = model->cx;
    if (failed(cx))
        return (struct fraction){0};
    struct fraction formula =
        parse_fraction(cx, text, &(struct resolver){resolve_in_formula, model});
    if (sd_status(cx) != SD_ERR_MEMORY && sd_status(cx) != SD_ERR_ARGUMENT)
        sd_clear_error(cx); /* then it is just a name */
    return formula.top ? formula : (struct fraction){0};
}

static bool has_letter(const char *text)
{
    return text[strspn(text, "0123456789 +-*/%().")] != '\0';
}

/* What a name means when it is not set: a formula in other input dims, or else a symbol. */
static sd_expr declared_meaning(sd_model *model, struct input_dim *first)
{
    sd_ctx *cx = model->cx;
    struct slice name = slice_of(first->name);
    first->is_formula = false;
    if (!name_is_plain(name) && has_letter(first->name) && !strpbrk(first->name, "'\"")) {
        struct fraction formula = declared_formula(model, name);
        first->is_formula = formula.bottom == ONE && !(expr_flags(cx, formula.top) & HAS_PARTIAL);
        if (first->is_formula)
            return formula.top;
    }
    return expr_symbol(cx, name, 1);
}

static sd_expr resolve_name(sd_model *model, struct input_dim *first, int depth)
{
    sd_ctx *cx = model->cx;
    sd_expr value = setting_of(model, first).by_name;
    if (first->named_dim || failed(cx))
        return first->named_dim;
    if (value && value == expr_find_symbol(cx, slice_of(first->name)))
        return first->named_dim = value;
    if (first->resolving || depth > MAX_SET_DEPTH)
        return fail(cx, SD_ERR_ARGUMENT, "%s is set in terms of itself, or through over %d others",
                    sd_printable(cx, first->name), MAX_SET_DEPTH);
    first->resolving = true;
    first->named_dim = value ? resolve_value(model, value, depth) : declared_meaning(model, first);
    first->resolving = false;
    return first->named_dim;
}

sd_expr dim_named(sd_model *model, struct slice name)
{
    struct input_dim *first = find_input_dim(model, name);
    return first ? resolve_name(model, first, 0) : SD_POISON;
}

/* The caller's facts about a dim that is set carry over to its value. A lower bound of 1 is only
 * the default, and does not stand in the way of 0. */
static void relate_to_facts(sd_model *model, const struct input_dim *dim)
{
    sd_ctx *cx = model->cx;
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

static void bind_dim(sd_model *model, sd_node *n, struct input_dim *dim)
{
    sd_ctx *cx = model->cx;
    struct input_dim *first = &model->input_dims.at[dim->first];
    struct setting setting = setting_of(model, dim);
    if (setting.by_axis) {
        dim->dim = resolve_value(model, setting.by_axis, 0);
    } else if (!dim->name) {
        bool fixed = dim->declared->size >= 0 && !dim->declared->name.size;
        dim->dim = fixed ? sd_int(cx, dim->declared->size) : SD_POISON;
    } else {
        dim->dim = resolve_name(model, first, 0);
        if (setting.by_name)
            relate_to_facts(model, dim);
        else if (first->is_formula)
            (void)vec_push(
                cx, &n->notes[SD_ASSUMES],
                NOTE(.text = format(cx, "%s == %s", show_axis(model, dim->value, dim->axis),
                                    show(cx, dim->dim))));
    }
}

const char *show_axis(sd_model *model, value_id value, int axis)
{
    buffer out = {0};
    print_name(model->cx, &out, model->values.at[value].name);
    const char *name = buffer_finish(model->cx, &out);
    return format(model->cx, "%s[%d]", name ? name : "?", axis);
}

struct sd_description describe_declared(sd_ctx *cx, const struct declaration *declared,
                                        const sd_expr *dims)
{
    struct sd_description draft = unknown_tensor;
    if (!declared)
        return draft;
    draft.container = declared->container;
    draft.dtype = declared->dtype;
    if (declared->container != SD_TENSOR) {
        struct sd_description item = describe_declared(cx, declared->item, dims);
        draft.item = tensor_intern(cx, &item);
    } else if (declared->rank != SD_NO_RANK) {
        draft.shape = (sd_shape){declared->rank, dims};
    }
    return draft;
}

void bind_inputs(sd_model *model, sd_node *n)
{
    sd_ctx *cx = model->cx;
    for (size_t i = 0; i < model->input_dims.count; i++)
        model->input_dims.at[i].named_dim = SD_POISON;
    const port_list *inputs = &main_graph(model)->inputs;
    for (size_t i = 0, next = 0; i < inputs->count && !failed(cx); i++) {
        struct value *value = &model->values.at[inputs->at[i].value];
        if (!(value->role & SD_INPUT))
            continue;
        sd_expr dims[SD_MAX_RANK];
        for (; next < model->input_dims.count &&
               model->input_dims.at[next].value == inputs->at[i].value;
             next++) {
            bind_dim(model, n, &model->input_dims.at[next]);
            dims[model->input_dims.at[next].axis] = model->input_dims.at[next].dim;
        }
        struct sd_description draft = describe_declared(cx, inputs->at[i].declared, dims);
        if (failed(cx))
            return;
        value->tensor = finish_output(n, &draft);
        if (draft.container == SD_TENSOR && !has_rank(&draft) &&
            vec_push(cx, &n->notes[SD_UNKNOWNS],
                     NOTE(.text = "the input has no declared shape", .cause = CAUSE_OTHER,
                          .tensor = name_text(model, value->name))))
            value->cause = (uint32_t)n->notes[SD_UNKNOWNS].count;
    }
}

expr_list input_symbols(sd_model *model)
{
    struct map seen = {0};
    expr_list symbols = {0};
    for (size_t i = 0; i < model->input_dims.count; i++)
        expr_collect_symbols(model->cx, model->input_dims.at[i].dim, &seen, &symbols);
    map_free(model->cx, &seen);
    return symbols;
}

size_t sd_model_symbols(sd_model *model, sd_expr *symbols, size_t capacity)
{
    if (!model_ready(model))
        return 0;
    expr_list found = input_symbols(model);
    size_t count = failed(model->cx) ? 0 : found.count;
    for (size_t i = 0; i < count && i < capacity; i++)
        symbols[i] = found.at[i];
    vec_free(model->cx, &found);
    return count;
}

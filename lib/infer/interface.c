/* The dims of a model's inputs: how exporters spell them, and the values that callers set. */
#include "infer/model.h"

#include <stdlib.h>

enum { MAX_LISTED_NAMES = 24, MAX_SET_DEPTH = 64 };

bool is_anonymous(struct slice name)
{
    return !name.size || slice_is(name, "?") || slice_is(name, "None") || slice_is(name, "-1") ||
           memchr(name.at, '\0', name.size);
}

static bool is_numbered(struct slice name, const char *prefix)
{
    size_t at = strlen(prefix);
    if (name.size <= at || memcmp(name.at, prefix, at) != 0)
        return false;
    while (at < name.size && name.at[at] >= '0' && name.at[at] <= '9')
        at++;
    return at == name.size;
}

bool is_placeholder(struct slice name)
{
    return is_numbered(name, "unk__") || is_numbered(name, "_d");
}

struct input_dim *find_input_dim(const sd_model *model, struct slice name)
{
    struct probe probe = table_probe(&model->input_dim_table, hash_bytes(0, name.at, name.size));
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_is(name, model->input_dims.at[id - 1].name))
            return &model->input_dims.at[id - 1];
    return NULL;
}

static void give_name(sd_model *model, uint32_t index, const char *name)
{
    const struct input_dim *first = find_input_dim(model, slice_of(name));
    model->input_dims.at[index].name = name;
    model->input_dims.at[index].first = first ? first->first : index;
    if (!first)
        table_insert(model->cx, &model->input_dim_table, hash_bytes(0, name, strlen(name)),
                     index + 1);
}

/* INPUT_AXIS, as an identifier that no other input dim has. */
static const char *made_up_name(sd_model *model, const struct input_dim *dim)
{
    sd_ctx *cx = model->cx;
    struct slice input = model->values.at[dim->value].name;
    const char *name = format(cx, "%s_%d", name_text(model, input), dim->axis);
    if (!name_is_plain(slice_of(name)) || is_placeholder(slice_of(name)))
        name = format(cx, "input%u_%d", dim->value - 1, dim->axis);
    for (const char *stem = name; !failed(cx) && find_input_dim(model, slice_of(name));)
        stem = name = format(cx, "%s_", stem);
    return name;
}

static void warn_of_spelling(sd_model *model, const struct input_dim *dim)
{
    sd_ctx *cx = model->cx;
    const struct declared_dim *declared = dim->declared;
    const char *input = printable(cx, model->values.at[dim->value].name);
    if (declared->name.size)
        warn(model, format(cx, "%s[%d] is declared as '%s', and is taken as a new dim, %s", input,
                           dim->axis, printable(cx, declared->name), dim->name));
    else
        warn(model, format(cx,
                           "%s[%d] is declared as 0, and is taken as empty; set it to a name if "
                           "it means any size",
                           input, dim->axis));
}

static void list_dims_of(sd_model *model, struct port port)
{
    const struct declaration *declared = innermost(port.declared);
    for (int axis = 0; declared && axis < declared->rank; axis++) {
        struct input_dim dim = {port.value, axis, &declared->dims[axis]};
        if (vec_push(model->cx, &model->input_dims, dim) && !is_anonymous(dim.declared->name))
            give_name(model, (uint32_t)model->input_dims.count - 1,
                      name_text(model, dim.declared->name));
    }
}

bool list_input_dims(sd_model *model)
{
    const port_list *inputs = &main_graph(model)->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (model->values.at[inputs->at[i].value].role & SD_INPUT)
            list_dims_of(model, inputs->at[i]);
    for (uint32_t i = 0; i < model->input_dims.count && !failed(model->cx); i++) {
        struct input_dim *dim = &model->input_dims.at[i];
        /* The items of a container may differ in an anonymous dim, so it can have no name. */
        bool in_tensor = model->values.at[dim->value].declared->container == SD_TENSOR;
        if (dim->name || !in_tensor)
            continue;
        if (dim->declared->name.size || dim->declared->size < 0)
            give_name(model, i, made_up_name(model, dim));
        if (dim->declared->name.size || !dim->declared->size)
            warn_of_spelling(model, dim);
    }
    return !failed(model->cx);
}

/* ---- Setting ---- */

/* The dim that INPUT[AXIS] names, or NULL. */
static struct input_dim *find_by_axis(sd_model *model, const char *text)
{
    const char *bracket = strrchr(text, '[');
    char *end;
    long axis = bracket ? strtol(bracket + 1, &end, 10) : 0;
    if (!bracket || end == bracket + 1 || strcmp(end, "]") != 0)
        return NULL;
    struct slice name = {text, (size_t)(bracket - text)};
    value_id value = find_own_value(model, main_graph(model), name);
    if (!value && name.size > 2 && (*text == '\'' || *text == '"') && bracket[-1] == *text)
        value = find_own_value(model, main_graph(model), (struct slice){text + 1, name.size - 2});
    for (size_t i = 0; value && i < model->input_dims.count; i++) {
        struct input_dim *dim = &model->input_dims.at[i];
        if (dim->value == value &&
            dim->axis ==
                (axis < 0 ? axis + innermost(model->values.at[value].declared)->rank : axis))
            return dim;
    }
    return NULL;
}

void reject_dim_name(sd_model *model, struct slice name)
{
    sd_ctx *cx = model->cx;
    buffer names = {0};
    size_t listed = 0;
    for (uint32_t i = 0; i < model->input_dims.count && listed <= MAX_LISTED_NAMES; i++) {
        const struct input_dim *dim = &model->input_dims.at[i];
        if (!dim->name || dim->first != i)
            continue;
        buffer_puts(cx, &names, listed ? ", " : "its dims are ");
        buffer_puts(cx, &names, listed++ < MAX_LISTED_NAMES ? sd_printable(cx, dim->name) : "...");
    }
    const char *known = buffer_finish(cx, &names);
    record_error(cx, SD_ERR_ARGUMENT, "the model has no dim '%s'; %s", printable(cx, name),
                 known && *known ? known : "its inputs have no named dims");
}

bool sd_model_set(sd_model *model, const char *dim, sd_expr value)
{
    if (!model_idle(model) || !expr_usable(model->cx, value))
        return false;
    sd_ctx *cx = model->cx;
    dim = dim ? dim : "";
    int64_t size;
    if (expr_range(cx, value, DECLARED_BOUNDS).high < 0 ||
        (expr_is_constant(cx, value) && !sd_to_int(cx, value, &size)))
        return fail(cx, SD_ERR_ARGUMENT, "a dim cannot be %s", show(cx, value));
    struct input_dim *named = find_input_dim(model, slice_of(dim));
    struct input_dim *placed = named ? NULL : find_by_axis(model, dim);
    if (!named && !placed) {
        reject_dim_name(model, slice_of(dim));
        return false;
    }
    *(named ? &named->set_by_name : &placed->set_by_axis) = value;
    model->has_sets = true;
    model->results.current = false;
    return true;
}

/* ---- Binding ---- */

static sd_expr resolve_name(sd_model *model, struct input_dim *first, int depth);

/* A value that was set, with the dims in it that were set too replaced in turn. */
static sd_expr resolve_value(sd_model *model, sd_expr value, int depth)
{
    sd_ctx *cx = model->cx;
    struct map images = {0};
    expr_list symbols = expr_symbols(cx, value);
    for (size_t i = 0; i < symbols.count; i++) {
        struct input_dim *other = find_input_dim(model, slice_of(symbol_name(cx, symbols.at[i])));
        if (!other || !other->set_by_name)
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
    sd_expr value = model->ignores_sets ? SD_POISON : first->set_by_name;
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
    if (dim->set_by_axis && !model->ignores_sets) {
        dim->dim = resolve_value(model, dim->set_by_axis, 0);
    } else if (!dim->name) {
        bool fixed = dim->declared->size >= 0 && !dim->declared->name.size;
        dim->dim = fixed ? sd_int(cx, dim->declared->size) : SD_POISON;
    } else {
        dim->dim = resolve_name(model, first, 0);
        if (first->set_by_name && !model->ignores_sets)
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
        value->tensor = finish_output(n, &draft, DEPENDS_ON_DATA);
        if (draft.container == SD_TENSOR && !has_rank(&draft) &&
            vec_push(cx, &n->notes[SD_UNKNOWNS],
                     NOTE(.text = "the input has no declared shape",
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

/* The dims of a model's inputs: how exporters spell them, and the values that callers set. */
#include "infer/model.h"

#include <stdlib.h>

enum { MAX_LISTED_NAMES = 24 };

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
    if (!model->settings)
        model->settings =
            arena_zeroed(cx, &model->arena, model->input_dims.count * sizeof *model->settings);
    if (!model->settings)
        return false;
    struct setting *setting = &model->settings[(named ? named : placed) - model->input_dims.at];
    *(named ? &setting->by_name : &setting->by_axis) = value;
    model->results.current = false;
    return true;
}

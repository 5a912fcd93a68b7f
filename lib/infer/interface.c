/* The dims of a model's inputs: how exporters spell them, and the values that callers set. */
#include "infer/inference.h"

#include <stdlib.h>

enum { MAX_LISTED_NAMES = 24 };

struct input_dim *find_input_dim(const struct inference *inf, struct slice name)
{
    struct probe probe = table_probe(&inf->input_dim_table, hash_bytes(0, name.at, name.size));
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_is(name, inf->input_dims.at[id - 1].name))
            return &inf->input_dims.at[id - 1];
    return NULL;
}

static void give_name(struct inference *inf, uint32_t index, const char *name)
{
    const struct input_dim *first = find_input_dim(inf, slice_of(name));
    inf->input_dims.at[index].name = name;
    inf->input_dims.at[index].first = first ? first->first : index;
    if (!first)
        table_insert(inf->cx, &inf->input_dim_table, hash_bytes(0, name, strlen(name)), index + 1);
}

/* INPUT_AXIS, as an identifier that no other input dim has. */
static const char *made_up_name(struct inference *inf, const struct input_dim *dim)
{
    sd_ctx *cx = inf->cx;
    struct slice input = inf->net->values.at[dim->value].name;
    const char *name = format(cx, "%s_%d", name_text(inf->net, input), dim->axis);
    if (!name_is_plain(slice_of(name)) || is_placeholder(slice_of(name)))
        name = format(cx, "input%u_%d", dim->value - 1, dim->axis);
    for (const char *stem = name; !failed(cx) && find_input_dim(inf, slice_of(name));)
        stem = name = format(cx, "%s_", stem);
    return name;
}

static void warn_of_spelling(struct inference *inf, const struct input_dim *dim)
{
    sd_ctx *cx = inf->cx;
    const struct declared_dim *declared = dim->declared;
    const char *input = printable(cx, inf->net->values.at[dim->value].name);
    if (declared->name.size)
        warn_of_file(inf->net,
                     format(cx, "%s[%d] is declared as '%s', and is taken as a new dim, %s", input,
                            dim->axis, printable(cx, declared->name), dim->name));
    else
        warn_of_file(inf->net,
                     format(cx,
                            "%s[%d] is declared as 0, and is taken as empty; set it to a name if "
                            "it means any size",
                            input, dim->axis));
}

static void list_dims_of(struct inference *inf, struct port port)
{
    const struct declaration *declared = innermost(port.declared);
    for (int axis = 0; declared && axis < declared->rank; axis++) {
        struct input_dim dim = {port.value, axis, &declared->dims[axis]};
        if (vec_push(inf->cx, &inf->input_dims, dim) && !is_anonymous(dim.declared->name))
            give_name(inf, (uint32_t)inf->input_dims.count - 1,
                      name_text(inf->net, dim.declared->name));
    }
}

bool list_input_dims(struct inference *inf)
{
    const port_list *inputs = &main_graph(inf->net)->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (inf->net->values.at[inputs->at[i].value].role & SD_INPUT)
            list_dims_of(inf, inputs->at[i]);
    for (uint32_t i = 0; i < inf->input_dims.count && !failed(inf->cx); i++) {
        struct input_dim *dim = &inf->input_dims.at[i];
        /* The items of a container may differ in an anonymous dim, so it can have no name. */
        bool in_tensor = inf->net->values.at[dim->value].declared->container == SD_TENSOR;
        if (dim->name || !in_tensor)
            continue;
        if (dim->declared->name.size || dim->declared->size < 0)
            give_name(inf, i, made_up_name(inf, dim));
        if (dim->declared->name.size || !dim->declared->size)
            warn_of_spelling(inf, dim);
    }
    return !failed(inf->cx);
}

/* The dim that INPUT[AXIS] names, or NULL. */
static struct input_dim *find_by_axis(struct inference *inf, const char *text)
{
    const char *bracket = strrchr(text, '[');
    char *end;
    long axis = bracket ? strtol(bracket + 1, &end, 10) : 0;
    if (!bracket || end == bracket + 1 || strcmp(end, "]") != 0)
        return NULL;
    struct slice name = {text, (size_t)(bracket - text)};
    value_id value = find_own_value(inf->net, main_graph(inf->net), name);
    if (!value && name.size > 2 && (*text == '\'' || *text == '"') && bracket[-1] == *text)
        value =
            find_own_value(inf->net, main_graph(inf->net), (struct slice){text + 1, name.size - 2});
    for (size_t i = 0; value && i < inf->input_dims.count; i++) {
        struct input_dim *dim = &inf->input_dims.at[i];
        if (dim->value == value &&
            dim->axis ==
                (axis < 0 ? axis + innermost(inf->net->values.at[value].declared)->rank : axis))
            return dim;
    }
    return NULL;
}

void reject_dim_name(struct inference *inf, struct slice name)
{
    sd_ctx *cx = inf->cx;
    buffer names = {0};
    size_t listed = 0;
    for (uint32_t i = 0; i < inf->input_dims.count && listed <= MAX_LISTED_NAMES; i++) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        if (!dim->name || dim->first != i)
            continue;
        buffer_puts(cx, &names, listed ? ", " : "its dims are ");
        buffer_puts(cx, &names, listed++ < MAX_LISTED_NAMES ? sd_printable(cx, dim->name) : "...");
    }
    const char *known = buffer_finish(cx, &names);
    record_error(cx, SD_ERR_ARGUMENT, "the model has no dim '%s'; %s", printable(cx, name),
                 known && *known ? known : "its inputs have no named dims");
}

bool set_input_dim(struct inference *inf, const char *dim, sd_expr value)
{
    sd_ctx *cx = inf->cx;

    int64_t size;
    if (expr_range(cx, value, DECLARED_BOUNDS).high < 0 ||
        (expr_is_constant(cx, value) && !sd_to_int(cx, value, &size)))
        return fail(cx, SD_ERR_ARGUMENT, "a dim cannot be %s", show(cx, value));
    struct input_dim *named = find_input_dim(inf, slice_of(dim));
    struct input_dim *placed = named ? NULL : find_by_axis(inf, dim);
    if (!named && !placed) {
        reject_dim_name(inf, slice_of(dim));
        return false;
    }
    if (!inf->settings)
        inf->settings =
            arena_zeroed(cx, &inf->net->arena, inf->input_dims.count * sizeof *inf->settings);
    if (!inf->settings)
        return false;
    struct setting *setting = &inf->settings[(named ? named : placed) - inf->input_dims.at];
    *(named ? &setting->by_name : &setting->by_axis) = value;
    inf->results.current = false;
    return true;
}

/* The dims of a model's inputs: how exporters spell them, and how callers name them. */
#include "infer/inference.h"

#include <stdlib.h>

enum { MAX_LISTED_NAMES = 24, MAX_ALIAS = 20 };

struct input_dim *find_input_dim(const struct inference *inf, struct slice name)
{
    struct probe probe = table_probe(&inf->input_dim_table, hash_bytes(0, name.at, name.size));
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_is(name, inf->input_dims.at[id - 1].name))
            return &inf->input_dims.at[id - 1];
    return NULL;
}

struct input_dim *find_dim_or_alias(const struct inference *inf, struct slice name)
{
    struct input_dim *found = find_input_dim(inf, name);
    struct probe probe = table_probe(&inf->alias_table, hash_bytes(0, name.at, name.size));
    for (uint32_t id; !found && (id = probe_next(&probe));)
        if (slice_is(name, inf->input_dims.at[id - 1].alias))
            found = &inf->input_dims.at[id - 1];
    return found;
}

struct feed *feed_of(const struct inference *inf, value_id input)
{
    for (size_t i = 0; i < inf->feeds.count; i++)
        if (inf->feeds.at[i].value == input)
            return &inf->feeds.at[i];
    return NULL;
}

const struct declaration *input_declaration(const struct inference *inf, value_id input)
{
    const struct feed *feed = feed_of(inf, input);
    return feed && feed->declared ? feed->declared : inf->net->values.at[input].declared;
}

bool is_made_up(struct slice name)
{
    /* Paddle's, then PyTorch's for an input and for an output. */
    static const char *const stems[] = {"DynamicDimension.", "_dynamic_axes_", "_dim_"};
    size_t end = name.size;
    while (end && name.at[end - 1] >= '0' && name.at[end - 1] <= '9')
        end--;
    for (size_t i = 0; i < COUNT_OF(stems) && end < name.size; i++) {
        size_t size = strlen(stems[i]);
        /* The last starts with an operator's name, which tells it from an author's hidden_dim_1. */
        if (end >= size && !memcmp(name.at + end - size, stems[i], size) &&
            (i + 1 < COUNT_OF(stems) || (*name.at >= 'A' && *name.at <= 'Z')))
            return true;
    }
    return is_placeholder(name);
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
static const char *made_up_name(struct inference *inf, const struct input_dim *dim, size_t longest)
{
    sd_ctx *cx = inf->cx;
    struct slice input = inf->net->values.at[dim->value].name;
    const char *name = format(cx, "%s_%d", name_text(inf->net, input), dim->axis);
    if (!name_is_plain(slice_of(name)) || is_placeholder(slice_of(name)) || strlen(name) > longest)
        name = format(cx, "input%u_%d", dim->value - 1, dim->axis);
    for (const char *stem = name; !failed(cx) && find_dim_or_alias(inf, slice_of(name));)
        stem = name = format(cx, "%s_", stem);
    return name;
}

static void give_aliases(struct inference *inf)
{
    for (uint32_t i = 0; i < inf->input_dims.count && !failed(inf->cx); i++) {
        struct input_dim *dim = &inf->input_dims.at[i];
        if (!dim->name || dim->first != i || !is_made_up(dim->declared->name))
            continue;
        dim->alias = made_up_name(inf, dim, MAX_ALIAS);
        table_insert(inf->cx, &inf->alias_table, hash_bytes(0, dim->alias, strlen(dim->alias)),
                     i + 1);
    }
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
    const struct declaration *declared = innermost(input_declaration(inf, port.value));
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
    inf->input_dims.count = 0;
    table_free(inf->cx, &inf->input_dim_table);
    table_free(inf->cx, &inf->alias_table);
    for (size_t i = 0; i < inputs->count; i++)
        if (inf->net->values.at[inputs->at[i].value].role & SD_INPUT)
            list_dims_of(inf, inputs->at[i]);
    for (uint32_t i = 0; i < inf->input_dims.count && !failed(inf->cx); i++) {
        struct input_dim *dim = &inf->input_dims.at[i];
        /* The items of a container may differ in an anonymous dim, so it can have no name. */
        bool in_tensor = input_declaration(inf, dim->value)->container == SD_TENSOR;
        if (dim->name || !in_tensor)
            continue;
        if (dim->declared->name.size || dim->declared->size < 0)
            give_name(inf, i, made_up_name(inf, dim, SIZE_MAX));
        if (dim->declared->name.size || !dim->declared->size)
            warn_of_spelling(inf, dim);
    }
    give_aliases(inf);
    return !failed(inf->cx);
}

value_id find_input(const struct inference *inf, struct slice name)
{
    const struct graph *graph = main_graph(inf->net);
    value_id value = find_own_value(inf->net, graph, name);
    if (!value && name.size > 2 && (*name.at == '\'' || *name.at == '"') &&
        name.at[name.size - 1] == *name.at)
        value = find_own_value(inf->net, graph, (struct slice){name.at + 1, name.size - 2});
    return inf->net->values.at[value].role & SD_INPUT ? value : 0;
}

struct input_dim *find_input_axis(const struct inference *inf, value_id input, int64_t axis)
{
    const struct declaration *declared = input ? innermost(input_declaration(inf, input)) : NULL;
    for (size_t i = 0; declared && i < inf->input_dims.count; i++) {
        struct input_dim *dim = &inf->input_dims.at[i];
        if (dim->value == input && dim->axis == (axis < 0 ? axis + declared->rank : axis))
            return dim;
    }
    return NULL;
}

struct input_dim *find_dim_by_text(const struct inference *inf, const char *text, bool *by_axis)
{
    struct input_dim *named = find_dim_or_alias(inf, slice_of(text));
    const char *bracket = strrchr(text, '[');
    char *end;
    int64_t axis = bracket ? strtoll(bracket + 1, &end, 10) : 0;
    *by_axis = !named;
    if (named || !bracket || end == bracket + 1 || strcmp(end, "]") != 0)
        return named;
    return find_input_axis(inf, find_input(inf, (struct slice){text, (size_t)(bracket - text)}),
                           axis);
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

/* Claims about a model's dims. */
#include "report/report.h"

static sd_expr dim_of_value(struct inference *inf, value_id id, int64_t axis)
{
    sd_ctx *cx = inf->cx;
    sd_tensor tensor = shown_tensor(inf, inf->results.findings[id].tensor);
    int rank = tensor->shape.rank;
    if (axis >= -rank && axis < rank)
        return tensor->shape.dims[axis < 0 ? axis + rank : axis];
    return fail(cx, SD_ERR_ARGUMENT, "'%s' is %s, and has no known axis %lld",
                printable(cx, inf->net->values.at[id].name), show_tensor(cx, tensor),
                (long long)axis);
}

/* The inferred dim at the first place where the file declares `name`, or poison. */
static sd_expr dim_declared_as(struct inference *inf, struct slice name)
{
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        const struct value *value = &inf->net->values.at[id];
        for (int axis = 0; value->declared && axis < value->declared->rank; axis++)
            if (slice_equal(value->declared->dims[axis].name, name))
                return dim_of_value(inf, id, axis);
    }
    return SD_POISON;
}

static bool is_label(const struct inference *inf, sd_expr symbol)
{
    return map_find(&inf->results.label_of, symbol);
}

static bool is_in_use(struct inference *inf, sd_expr symbol)
{
    for (size_t i = 0; i < inf->input_dims.count; i++)
        if (expr_contains(inf->cx, inf->input_dims.at[i].dim, symbol))
            return true;
    return is_label(inf, symbol) || facts_of_atom(inf->cx, symbol)->last_use;
}

/* The file's own unk__N comes before ours, since that is what its reader sees. */
static sd_expr resolve(void *data, struct slice name, const int64_t *axis)
{
    struct inference *inf = data;
    sd_ctx *cx = inf->cx;
    if (axis) {
        value_id id = value_named(inf->net, name);
        return id ? dim_of_value(inf, id, *axis) : SD_POISON;
    }
    const struct input_dim *own = find_dim_or_alias(inf, name);
    sd_expr dim = own ? dim_named(inf, slice_of(own->name)) : SD_POISON,
            symbol = expr_find_symbol(cx, name);
    if (!dim && name.size)
        dim = dim_declared_as(inf, name);
    if (!dim && symbol && is_in_use(inf, symbol))
        dim = symbol;
    if (!dim)
        reject_dim_name(inf, name);
    return dim;
}

sd_cond parse_claim(struct inference *inf, const char *text)
{
    return parse_cond(inf->cx, slice_of(text), &(struct resolver){resolve, inf});
}

bool mentions_unknown(struct inference *inf, sd_cond cond)
{
    expr_list symbols = cond_symbols(inf->cx, cond);
    bool found = false;
    for (size_t i = 0; i < symbols.count; i++)
        found |= is_label(inf, symbols.at[i]);
    vec_free(inf->cx, &symbols);
    return found;
}

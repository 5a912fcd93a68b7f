/* Claims about a model's dims. */
#include "infer/model.h"

static sd_expr dim_of_value(sd_model *model, value_id id, int64_t axis)
{
    sd_ctx *cx = model->cx;
    sd_tensor tensor = shown_tensor(model, model->values.at[id].tensor);
    int rank = tensor->shape.rank;
    if (axis >= -rank && axis < rank)
        return tensor->shape.dims[axis < 0 ? axis + rank : axis];
    return fail(cx, SD_ERR_ARGUMENT, "'%s' is %s, and has no known axis %lld",
                printable(cx, model->values.at[id].name), show_tensor(cx, tensor), (long long)axis);
}

/* The inferred dim at the first place where the file declares `name`, or poison. */
static sd_expr dim_declared_as(sd_model *model, struct slice name)
{
    for (value_id id = 1; id < model->end_of_graphs; id++) {
        const struct value *value = &model->values.at[id];
        for (int axis = 0; value->declared && axis < value->declared->rank; axis++)
            if (slice_equal(value->declared->dims[axis].name, name))
                return dim_of_value(model, id, axis);
    }
    return SD_POISON;
}

static bool is_label(const sd_model *model, sd_expr symbol)
{
    return map_find(&model->results.label_of, symbol);
}

static bool is_in_use(sd_model *model, sd_expr symbol)
{
    for (size_t i = 0; i < model->input_dims.count; i++)
        if (expr_contains(model->cx, model->input_dims.at[i].dim, symbol))
            return true;
    return is_label(model, symbol) || facts_of_atom(model->cx, symbol)->last_use;
}

/* The file's own unk__N comes before ours, since that is what its reader sees. */
static sd_expr resolve(void *data, struct slice name, const int64_t *axis)
{
    sd_model *model = data;
    sd_ctx *cx = model->cx;
    if (axis) {
        value_id id = value_named(model, name);
        return id ? dim_of_value(model, id, *axis) : SD_POISON;
    }
    sd_expr dim = dim_named(model, name), symbol = expr_find_symbol(cx, name);
    if (!dim && name.size)
        dim = dim_declared_as(model, name);
    if (!dim && symbol && is_in_use(model, symbol))
        dim = symbol;
    if (!dim)
        reject_dim_name(model, name);
    return dim;
}

sd_cond sd_model_parse_cond(sd_model *model, const char *text)
{
    if (!model_ready(model))
        return NULL;
    return parse_cond(model->cx, slice_of(text ? text : ""), &(struct resolver){resolve, model});
}

bool sd_model_has_unknown(sd_model *model, sd_cond cond)
{
    if (!model_ready(model) || !cond_usable(model->cx, cond))
        return false;
    expr_list symbols = cond_symbols(model->cx, cond);
    bool found = false;
    for (size_t i = 0; i < symbols.count; i++)
        found |= is_label(model, symbols.at[i]);
    vec_free(model->cx, &symbols);
    return found;
}

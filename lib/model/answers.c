/* A model's tensors, and the questions that are asked of them. */
#include "model/model.h"

size_t sd_model_tensor_count(sd_model *model)
{
    return model_idle(model) ? model->net.end_of_graphs - 1 : 0;
}

value_id value_at(sd_model *model, size_t index)
{
    if (index < sd_model_tensor_count(model))
        return (value_id)index + 1;
    return model && fail(model->cx, SD_ERR_ARGUMENT, "the model has no tensor number %zu", index);
}

bool sd_model_find(sd_model *model, const char *name, size_t *index)
{
    value_id id = model_idle(model) ? value_named(&model->net, slice_of(name ? name : "")) : 0;
    if (id)
        *index = id - 1;
    return id;
}

size_t sd_model_output_count(sd_model *model)
{
    return model_idle(model) ? main_graph(&model->net)->outputs.count : 0;
}

bool sd_model_output(sd_model *model, size_t position, size_t *index)
{
    if (position >= sd_model_output_count(model))
        return model && fail(model->cx, SD_ERR_ARGUMENT, "the model has no output %zu", position);
    *index = main_graph(&model->net)->outputs.at[position].value - 1;
    return true;
}

const char *sd_model_tensor_name(sd_model *model, size_t index)
{
    value_id id = value_at(model, index);
    const char *name = id ? name_text(&model->net, model->net.values.at[id].name) : NULL;
    return id && !failed(model->cx) ? name : NULL;
}

unsigned sd_model_tensor_role(sd_model *model, size_t index)
{
    value_id id = value_at(model, index);
    return id ? model->net.values.at[id].role : 0;
}

static value_id inferred_value(sd_model *model, size_t index)
{
    return model_ready(model) ? value_at(model, index) : 0;
}

/* Without its cause, so that it is the very description that a caller would make. */
sd_tensor public_tensor(sd_model *model, value_id id)
{
    sd_tensor shown = shown_tensor(&model->inf, model->inf.results.findings[id].tensor);
    shown = tensor_with_cause(model->cx, shown, CAUSE_DATA);
    return failed(model->cx) ? NULL : shown;
}

sd_tensor sd_model_tensor(sd_model *model, size_t index)
{
    value_id id = inferred_value(model, index);
    return id ? public_tensor(model, id) : NULL;
}

static sd_precision precision_of(sd_tensor tensor)
{
    if (tensor->item)
        return tensor->length == ZERO ? SD_SHAPE_EXACT : precision_of(tensor->item);
    if (!has_rank(tensor))
        return SD_SHAPE_UNKNOWN;
    return tensor->flags & VAGUE_SHAPE ? SD_SHAPE_PARTIAL : SD_SHAPE_EXACT;
}

sd_precision sd_model_tensor_precision(sd_model *model, size_t index)
{
    value_id id = inferred_value(model, index);
    sd_tensor tensor = id ? model->inf.results.findings[id].tensor : &unknown_tensor;
    return tensor ? precision_of(tensor) : SD_SHAPE_UNVISITED;
}

size_t sd_model_symbols(sd_model *model, sd_expr *symbols, size_t capacity)
{
    if (!model_ready(model))
        return 0;
    expr_list found = input_symbols(&model->inf);
    size_t count = failed(model->cx) ? 0 : found.count;
    for (size_t i = 0; i < count && i < capacity; i++)
        symbols[i] = found.at[i];
    vec_free(model->cx, &found);
    return count;
}

sd_notes sd_model_notes(sd_model *model, sd_topic topic)
{
    if (model && topic == SD_WARNINGS)
        return &model->net.warnings;
    return model_ready(model) && (unsigned)topic < TOPIC_COUNT ? shown_notes(&model->inf, topic)
                                                               : NULL;
}

const char *sd_model_readable(sd_model *model, const char *text)
{
    return model_idle(model) && text ? with_aliases(&model->inf, text) : NULL;
}

sd_evaluator *sd_model_compile(sd_model *model, size_t *first_dims)
{
    return model_ready(model) ? compile_results(&model->inf, first_dims) : NULL;
}

bool sd_model_assume(sd_model *model)
{
    return model_ready(model) && assume_results(&model->inf);
}

sd_cond sd_model_parse_cond(sd_model *model, const char *text)
{
    return model_ready(model) ? parse_claim(&model->inf, text ? text : "") : NULL;
}

bool sd_model_has_unknown(sd_model *model, sd_cond cond)
{
    return model_ready(model) && cond_usable(model->cx, cond) &&
           mentions_unknown(&model->inf, cond);
}

sd_notes sd_model_explain(sd_model *model, size_t index, int axis)
{
    value_id id = inferred_value(model, index);
    return id ? explain_dim(&model->inf, id, axis) : NULL;
}

sd_notes sd_model_check(sd_model *model)
{
    return model_ready(model) ? audit_declarations(&model->inf) : NULL;
}

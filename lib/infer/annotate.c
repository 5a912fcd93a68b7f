/* Decides what a written model declares. */
#include "infer/model.h"

static const struct declaration nothing = {.rank = SD_NO_RANK};

/* A symbol goes by its bare name, as on the input that it came from. */
static struct declared_dim declared_dim_of(sd_ctx *cx, sd_expr dim)
{
    int64_t size = -1;
    if (!dim || sd_to_int(cx, dim, &size))
        return (struct declared_dim){{NULL, 0}, size};
    const char *name = sd_symbol_name(cx, dim);
    return (struct declared_dim){slice_of(name ? name : show(cx, dim)), -1};
}

/* A new declaration, with *dims pointing at its own dims. NULL on failure. */
static struct declaration *declare(sd_model *model, sd_tensor tensor, struct declared_dim **dims)
{
    sd_ctx *cx = model->cx;
    struct arena *arena = &model->results.arena;
    struct declaration declared = {tensor->container, tensor->dtype, tensor->shape.rank};
    if (tensor->item)
        declared.item = declare(model, tensor->item, dims);
    declared.dims = *dims =
        arena_alloc(cx, arena, has_rank(tensor) ? (size_t)declared.rank * sizeof **dims : 0);
    for (int axis = 0; *dims && axis < declared.rank; axis++)
        (*dims)[axis] = declared_dim_of(cx, tensor->shape.dims[axis]);
    return failed(cx) ? NULL : arena_copy(cx, arena, &declared, sizeof declared);
}

const struct declaration *inner_annotation(sd_model *model, value_id value)
{
    sd_tensor tensor = model->values.at[value].tensor;
    if (!tensor)
        return &nothing;
    struct declared_dim *dims;
    const struct declaration *declared = map_get_pointer(&model->results.declarations, tensor->id);
    if (!declared && (declared = declare(model, shown_tensor(model, tensor), &dims)))
        map_put(model->cx, &model->results.declarations, tensor->id, (uintptr_t)declared);
    return declared ? declared : &nothing;
}

/* An input changes only where a dim was set, or was anonymous and now has a name. */
static const struct declaration *input_annotation(sd_model *model, struct port port,
                                                  size_t *next_dim)
{
    const struct value *value = &model->values.at[port.value];
    struct declared_dim *dims;
    struct declaration *declared =
        value->role & SD_INPUT ? declare(model, value->tensor, &dims) : NULL;
    bool changed = false;
    for (;
         *next_dim < model->input_dims.count && model->input_dims.at[*next_dim].value == port.value;
         ++*next_dim) {
        const struct input_dim *dim = &model->input_dims.at[*next_dim];
        const struct input_dim *first = &model->input_dims.at[dim->first];
        bool set = dim->set_by_axis ||
                   (dim->name && (first->set_by_name || (first->is_formula && model->has_sets)));
        bool renamed = set || (dim->name && is_anonymous(dim->declared->name));
        if (declared && declared->container == SD_TENSOR)
            dims[dim->axis] = renamed ? declared_dim_of(model->cx, dim->dim) : *dim->declared;
        changed |= renamed;
    }
    return changed ? declared : NULL;
}

/* Whether the author's name for an output's dim stays. */
static bool keeps_name(struct auditor *auditor, struct port port, int axis)
{
    sd_model *model = auditor->model;
    struct slice name = port.declared->dims[axis].name;
    if (is_anonymous(name) || (is_placeholder(name) && !find_input_dim(model, name)))
        return false;
    sd_expr dim = model->values.at[port.value].tensor->shape.dims[axis];
    if (model->has_sets &&
        (expr_is_constant(model->cx, dim) || find_input_dim(model, name) || !name_is_plain(name)))
        return false;
    /* A value that was set may have brought the name into the inputs, for another dim. */
    sd_expr symbol = model->has_sets ? expr_find_symbol(model->cx, name) : SD_POISON;
    return (!symbol || symbol == dim) && audit_dim(auditor, port, axis, NULL) != SD_REFUTED;
}

/* An output must have a shape, so with no inferred rank the old one stays, with the dims set. */
static const struct declaration *carried_over(sd_model *model, const struct declaration *old)
{
    sd_ctx *cx = model->cx;
    if (!model->has_sets)
        return NULL;
    sd_expr values[SD_MAX_RANK];
    for (int axis = 0; axis < old->rank; axis++) {
        struct fraction formula = old->dims[axis].name.size
                                      ? declared_formula(model, old->dims[axis].name)
                                      : (struct fraction){0};
        values[axis] = formula.bottom == ONE ? formula.top : SD_POISON;
    }
    struct declared_dim *dims;
    struct sd_description draft = describe_declared(cx, old, values);
    const struct declaration *declared = declare(model, &draft, &dims);
    for (int axis = 0; declared && axis < old->rank; axis++)
        dims[axis] = values[axis] ? dims[axis] : old->dims[axis];
    return declared;
}

static const struct declaration *output_annotation(struct auditor *auditor, struct port port,
                                                   unsigned flags)
{
    sd_model *model = auditor->model;
    sd_tensor tensor = shown_tensor(model, model->values.at[port.value].tensor);
    const struct declaration *old = port.declared ? port.declared : &nothing;
    if (tensor->container == SD_TENSOR && !has_rank(tensor) &&
        (old->rank != SD_NO_RANK || old->container))
        return old->container ? NULL : carried_over(model, old);
    struct declared_dim *dims;
    const struct declaration *declared = declare(model, tensor, &dims);
    for (int axis = 0; declared && old->rank == declared->rank && axis < old->rank; axis++)
        if (!(flags & SD_OVERWRITE) && keeps_name(auditor, port, axis))
            dims[axis] = old->dims[axis];
    return declared;
}

const struct declaration **interface_annotations(sd_model *model, unsigned flags)
{
    const struct graph *graph = main_graph(model);
    size_t inputs = graph->inputs.count, next_dim = 0;
    const struct declaration **annotations = arena_alloc(
        model->cx, &model->results.arena, (inputs + graph->outputs.count) * sizeof(void *));
    struct auditor auditor = {model};
    for (size_t i = 0; annotations && i < inputs; i++)
        annotations[i] = input_annotation(model, graph->inputs.at[i], &next_dim);
    for (size_t i = 0; annotations && i < graph->outputs.count; i++)
        annotations[inputs + i] = output_annotation(&auditor, graph->outputs.at[i], flags);
    auditor_finish(&auditor);
    return failed(model->cx) ? NULL : annotations;
}

/* Decides what a written model declares. */
#include "infer/model.h"

static const struct declared_dim no_dim = {{NULL, 0}, -1};

/* A symbol goes by its bare name, as on the input that it came from. */
static struct declared_dim declared_dim_of(sd_ctx *cx, sd_expr dim)
{
    int64_t size = -1;
    if (!dim || sd_to_int(cx, dim, &size))
        return (struct declared_dim){{NULL, 0}, size};
    const char *name = sd_symbol_name(cx, dim);
    return (struct declared_dim){slice_of(name ? name : show(cx, dim)), -1};
}

/* A new declaration, with *dims pointing at the dims of its innermost tensor. NULL on failure. */
static struct declaration *declare(sd_model *model, sd_tensor tensor, struct declared_dim **dims)
{
    sd_ctx *cx = model->cx;
    struct arena *arena = &model->results.arena;
    struct declaration declared = {tensor->container, tensor->dtype, tensor->shape.rank};
    if (tensor->item)
        declared.item = declare(model, tensor->item, dims);
    else
        declared.dims = *dims = arena_alloc(cx, arena, (size_t)(declared.rank + 1) * sizeof **dims);
    for (int axis = 0; *dims && axis < declared.rank; axis++)
        (*dims)[axis] = declared_dim_of(cx, tensor->shape.dims[axis]);
    return failed(cx) ? NULL : arena_copy(cx, arena, &declared, sizeof declared);
}

/* Whether the sizes that are set go beyond what the inputs declared, so that other declarations may
 * no longer hold: a fixed dim or a formula was changed, or one axis was parted from its name. */
static bool sets_outdate(const sd_model *model)
{
    for (size_t i = 0; model->settings && i < model->input_dims.count; i++) {
        const struct input_dim *dim = &model->input_dims.at[i];
        struct setting setting = setting_of(model, dim);
        if (setting.by_axis && !dim->name && dim->dim != sd_int(model->cx, dim->declared->size))
            return true;
        if (dim->name && dim->first != i && dim->dim != model->input_dims.at[dim->first].dim)
            return true;
        if ((setting.by_name || setting.by_axis) && dim->name &&
            !name_is_plain(slice_of(dim->name)))
            return true;
    }
    return false;
}

/* An old dim that inference can neither refute nor improve. */
static struct declared_dim kept_dim(sd_model *model, struct declared_dim old)
{
    /* A value that was set may have brought the name into the inputs, for another dim. */
    bool taken = model->settings && old.name.size && !find_input_dim(model, old.name) &&
                 !is_placeholder(old.name) && expr_find_symbol(model->cx, old.name);
    return model->results.outdated || taken ? no_dim : old;
}

static bool says_something(const sd_model *model, struct declared_dim dim)
{
    if (!dim.name.size)
        return dim.size >= 0;
    return !is_anonymous(dim.name) &&
           (!is_placeholder(dim.name) || find_input_dim(model, dim.name));
}

/* What is inferred of a value, with what `old` says wherever that is more. */
static struct declaration *merged(sd_model *model, const struct value *value,
                                  const struct declaration *old, struct declared_dim **dims)
{
    sd_ctx *cx = model->cx;
    sd_tensor own = innermost_item(value->tensor);
    struct declaration *declared = declare(model, shown_tensor(model, value->tensor), dims);
    if (!declared)
        return NULL;
    struct declaration *inner = (struct declaration *)innermost(declared); /* it is new */
    old = old && old->container == declared->container ? innermost(old) : NULL;
    bool inferred = has_rank(own) && !value->spared;
    if (!inferred) {
        inner->rank = old ? old->rank : SD_NO_RANK;
        inner->dims = *dims =
            arena_alloc(cx, &model->results.arena, (size_t)(inner->rank + 1) * sizeof **dims);
    }
    for (int axis = 0; *dims && old && old->rank == inner->rank && axis < old->rank; axis++) {
        struct declared_dim kept = kept_dim(model, old->dims[axis]);
        bool vague = !inferred || !own->shape.dims[axis] ||
                     expr_flags(cx, own->shape.dims[axis]) & HAS_HIDDEN;
        if (!inferred || (vague && says_something(model, kept)))
            (*dims)[axis] = kept;
    }
    return failed(cx) ? NULL : declared;
}

/* Whether inference has nothing to say of a declaration. */
static bool stays(const sd_model *model, const struct value *value, const struct declaration *old)
{
    if (!value->tensor)
        return true;
    sd_tensor own = innermost_item(value->tensor);
    if (has_rank(own) && !value->spared)
        return false;
    if (old && old->container != value->tensor->container)
        return true;
    return !model->settings &&
           (!own->dtype || (innermost(old) && innermost(old)->dtype == own->dtype));
}

const struct declaration *inner_annotation(sd_model *model, struct port port)
{
    const struct value *value = &model->values.at[port.value];
    struct declared_dim *dims;
    if (stays(model, value, port.declared))
        return NULL;
    sd_tensor tensor = value->tensor;
    if (value->spared || (port.declared && (!has_rank(tensor) || tensor->flags & VAGUE_SHAPE)))
        return merged(model, value, port.declared, &dims);
    const struct declaration *declared = map_get_pointer(&model->results.declarations, tensor->id);
    if (!declared && (declared = declare(model, shown_tensor(model, tensor), &dims)))
        map_put(model->cx, &model->results.declarations, tensor->id, (uintptr_t)declared);
    return declared;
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
        struct setting setting = setting_of(model, dim);
        bool set = setting.by_axis || setting.by_name ||
                   (dim->name && first->is_formula && model->settings);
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
    if (!name.size || !says_something(model, port.declared->dims[axis]))
        return false;
    sd_expr dim = model->values.at[port.value].tensor->shape.dims[axis];
    if (model->settings &&
        (expr_is_constant(model->cx, dim) || find_input_dim(model, name) || !name_is_plain(name)))
        return false;
    /* A value that was set may have brought the name into the inputs, for another dim. */
    sd_expr symbol = model->settings ? expr_find_symbol(model->cx, name) : SD_POISON;
    return (!symbol || symbol == dim) && audit_dim(auditor, port, axis, NULL) != SD_REFUTED;
}

/* A dim of an output's that stays, with the dims in it that are set replaced. */
static struct declared_dim after_sets(sd_model *model, struct declared_dim old)
{
    struct fraction formula =
        model->settings && old.name.size ? declared_formula(model, old.name) : (struct fraction){0};
    return formula.bottom == ONE ? declared_dim_of(model->cx, formula.top) : old;
}

static const struct declaration *output_annotation(struct auditor *auditor, struct port port,
                                                   unsigned flags)
{
    sd_model *model = auditor->model;
    const struct value *value = &model->values.at[port.value];
    if (stays(model, value, port.declared))
        return NULL;
    const struct declaration *old = port.declared;
    bool ranked = has_rank(value->tensor), fresh = flags & SD_OVERWRITE && ranked && !value->spared;
    struct declared_dim *dims;
    const struct declaration *declared = merged(model, value, fresh ? NULL : old, &dims);
    if (!declared || !old || old->rank != declared->rank || fresh || value->spared)
        return declared;
    for (int axis = 0; axis < old->rank; axis++) {
        if (!ranked)
            dims[axis] = after_sets(model, dims[axis]);
        else if (old->dims[axis].name.size)
            dims[axis] =
                keeps_name(auditor, port, axis)
                    ? old->dims[axis]
                    : declared_dim_of(model->cx, shown_dim(model, value->tensor->shape.dims[axis]));
    }
    return declared;
}

const struct declaration **interface_annotations(sd_model *model, unsigned flags)
{
    const struct graph *graph = main_graph(model);
    size_t inputs = graph->inputs.count, next_dim = 0;
    const struct declaration **annotations = arena_alloc(
        model->cx, &model->results.arena, (inputs + graph->outputs.count) * sizeof(void *));
    struct auditor auditor = {model};
    model->results.outdated = sets_outdate(model);
    for (size_t i = 0; i < model->results.sparings.count; i++)
        warn(model, model->results.sparings.at[i]);
    for (size_t i = 0; annotations && i < inputs; i++)
        annotations[i] = input_annotation(model, graph->inputs.at[i], &next_dim);
    for (size_t i = 0; annotations && i < graph->outputs.count; i++)
        annotations[inputs + i] = output_annotation(&auditor, graph->outputs.at[i], flags);
    auditor_finish(&auditor);
    return failed(model->cx) ? NULL : annotations;
}

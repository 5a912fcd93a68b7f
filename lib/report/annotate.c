/* Decides what a written model declares. */
#include "report/audit.h"
#include "report/report.h"

static const struct declared_dim no_dim = {{NULL, 0}, -1};

/* A symbol goes by its bare name, as on the input that it came from. */
static struct declared_dim declared_dim_of(sd_ctx *cx, sd_expr dim)
{
    int64_t size = -1;
    if (expr_is_small_int(dim))
        return (struct declared_dim){{NULL, 0}, expr_constant(cx, dim)};
    if (!dim || sd_to_int(cx, dim, &size))
        return (struct declared_dim){{NULL, 0}, size};
    const char *name = sd_symbol_name(cx, dim);
    return (struct declared_dim){slice_of(name ? name : show(cx, dim)), -1};
}

/* A new declaration, with *dims pointing at the dims of its innermost tensor. NULL on failure. */
static struct declaration *declare(struct inference *inf, sd_tensor tensor,
                                   struct declared_dim **dims)
{
    sd_ctx *cx = inf->cx;
    struct arena *arena = &inf->results.arena;
    struct declaration declared = {tensor->container, tensor->dtype, tensor->shape.rank};
    if (tensor->item)
        declared.item = declare(inf, tensor->item, dims);
    else
        declared.dims = *dims = arena_alloc(cx, arena, (size_t)(declared.rank + 1) * sizeof **dims);
    for (int axis = 0; *dims && axis < declared.rank; axis++)
        (*dims)[axis] = declared_dim_of(cx, tensor->shape.dims[axis]);
    return failed(cx) ? NULL : arena_copy(cx, arena, &declared, sizeof declared);
}

/* Whether the sizes that are set go beyond what the inputs declared, so that other declarations may
 * no longer hold: a fixed dim or a formula was changed, or one axis was parted from its name. */
static bool sets_outdate(const struct inference *inf)
{
    for (size_t i = 0; inf->settings && i < inf->input_dims.count; i++) {
        const struct input_dim *dim = &inf->input_dims.at[i];
        struct setting setting = setting_of(inf, dim);
        if (setting.by_axis && !dim->name && dim->dim != sd_int(inf->cx, dim->declared->size))
            return true;
        if (dim->name && dim->first != i && dim->dim != inf->input_dims.at[dim->first].dim)
            return true;
        if ((setting.by_name || setting.by_axis) && dim->name &&
            !name_is_plain(slice_of(dim->name)))
            return true;
    }
    return false;
}

/* An old dim that inference can neither refute nor improve. */
static struct declared_dim kept_dim(struct inference *inf, struct declared_dim old)
{
    /* A value that was set may have brought the name into the inputs, for another dim. */
    bool taken = inf->settings && old.name.size && !find_input_dim(inf, old.name) &&
                 !is_placeholder(old.name) && expr_find_symbol(inf->cx, old.name);
    return inf->results.outdated || taken ? no_dim : old;
}

static bool says_something(const struct inference *inf, struct declared_dim dim)
{
    if (!dim.name.size)
        return dim.size >= 0;
    return !is_anonymous(dim.name) && (!is_placeholder(dim.name) || find_input_dim(inf, dim.name));
}

/* What is inferred of a value, with what `old` says wherever that is more. */
static struct declaration *merged(struct inference *inf, const struct value *value,
                                  const struct declaration *old, struct declared_dim **dims)
{
    sd_ctx *cx = inf->cx;
    sd_tensor own = innermost_item(finding_of(inf, value)->tensor);
    struct declaration *declared =
        declare(inf, shown_tensor(inf, finding_of(inf, value)->tensor), dims);
    if (!declared)
        return NULL;
    struct declaration *inner = (struct declaration *)innermost(declared); /* it is new */
    old = old && old->container == declared->container ? innermost(old) : NULL;
    bool inferred = has_rank(own) && !finding_of(inf, value)->spared;
    if (!inferred) {
        inner->rank = old ? old->rank : SD_NO_RANK;
        inner->dims = *dims =
            arena_alloc(cx, &inf->results.arena, (size_t)(inner->rank + 1) * sizeof **dims);
    }
    for (int axis = 0; *dims && old && old->rank == inner->rank && axis < old->rank; axis++) {
        struct declared_dim kept = kept_dim(inf, old->dims[axis]);
        bool vague = !inferred || !own->shape.dims[axis] ||
                     expr_flags(cx, own->shape.dims[axis]) & HAS_HIDDEN;
        if (!inferred || (vague && says_something(inf, kept)))
            (*dims)[axis] = kept;
    }
    return failed(cx) ? NULL : declared;
}

/* Whether inference has nothing to say of a declaration. */
static bool stays(const struct inference *inf, const struct value *value,
                  const struct declaration *old)
{
    if (!finding_of(inf, value)->tensor)
        return true;
    sd_tensor own = innermost_item(finding_of(inf, value)->tensor);
    if (has_rank(own) && !finding_of(inf, value)->spared)
        return false;
    if (old && old->container != finding_of(inf, value)->tensor->container)
        return true;
    return !inf->settings &&
           (!own->dtype || (innermost(old) && innermost(old)->dtype == own->dtype));
}

/* All the values with one description share a declaration. */
static inline const struct declaration *shared_annotation(struct inference *inf, sd_tensor tensor)
{
    const struct declaration *declared = map_get_pointer(&inf->results.declarations, tensor->id);
    struct declared_dim *dims;
    if (!declared && (declared = declare(inf, shown_tensor(inf, tensor), &dims)))
        map_put(inf->cx, &inf->results.declarations, tensor->id, (uintptr_t)declared);
    return declared;
}

static const struct declaration *inner_annotation(struct inference *inf, struct port port)
{
    const struct value *value = &inf->net->values.at[port.value];
    struct declared_dim *dims;
    if (stays(inf, value, port.declared))
        return NULL;
    sd_tensor tensor = finding_of(inf, value)->tensor;
    if (finding_of(inf, value)->spared ||
        (port.declared && (!has_rank(tensor) || tensor->flags & VAGUE_SHAPE)))
        return merged(inf, value, port.declared, &dims);
    return shared_annotation(inf, tensor);
}

/* An input changes only where a dim was set, or was anonymous and now has a name. */
static const struct declaration *input_annotation(struct inference *inf, struct port port,
                                                  size_t *next_dim)
{
    const struct value *value = &inf->net->values.at[port.value];
    struct declared_dim *dims;
    struct declaration *declared =
        value->role & SD_INPUT ? declare(inf, finding_of(inf, value)->tensor, &dims) : NULL;
    bool changed = false;
    for (; *next_dim < inf->input_dims.count && inf->input_dims.at[*next_dim].value == port.value;
         ++*next_dim) {
        const struct input_dim *dim = &inf->input_dims.at[*next_dim];
        const struct input_dim *first = &inf->input_dims.at[dim->first];
        struct setting setting = setting_of(inf, dim);
        bool set =
            setting.by_axis || setting.by_name || (dim->name && first->is_formula && inf->settings);
        bool renamed = set || (dim->name && is_anonymous(dim->declared->name));
        if (declared && declared->container == SD_TENSOR)
            dims[dim->axis] = renamed ? declared_dim_of(inf->cx, dim->dim) : *dim->declared;
        changed |= renamed;
    }
    return changed ? declared : NULL;
}

/* Whether the author's name for an output's dim stays. */
static bool keeps_name(struct auditor *auditor, struct port port, int axis)
{
    struct inference *inf = auditor->inf;
    struct slice name = port.declared->dims[axis].name;
    if (!name.size || !says_something(inf, port.declared->dims[axis]))
        return false;
    sd_expr dim = inf->results.findings[port.value].tensor->shape.dims[axis];
    if (is_made_up(name) && !find_input_dim(inf, name) && !(expr_flags(inf->cx, dim) & HAS_HIDDEN))
        return false;
    if (inf->settings &&
        (expr_is_constant(inf->cx, dim) || find_input_dim(inf, name) || !name_is_plain(name)))
        return false;
    /* A value that was set may have brought the name into the inputs, for another dim. */
    sd_expr symbol = inf->settings ? expr_find_symbol(inf->cx, name) : SD_POISON;
    return (!symbol || symbol == dim) && audit_dim(auditor, port, axis, NULL) != SD_REFUTED;
}

/* A dim of an output's that stays, with the dims in it that are set replaced. */
static struct declared_dim after_sets(struct inference *inf, struct declared_dim old)
{
    struct fraction formula =
        inf->settings && old.name.size ? declared_formula(inf, old.name) : (struct fraction){0};
    return formula.bottom == ONE ? declared_dim_of(inf->cx, formula.top) : old;
}

static const struct declaration *output_annotation(struct auditor *auditor, struct port port,
                                                   unsigned flags)
{
    struct inference *inf = auditor->inf;
    const struct value *value = &inf->net->values.at[port.value];
    if (stays(inf, value, port.declared))
        return NULL;
    const struct declaration *old = port.declared;
    bool ranked = has_rank(finding_of(inf, value)->tensor),
         fresh = flags & SD_OVERWRITE && ranked && !finding_of(inf, value)->spared;
    struct declared_dim *dims;
    const struct declaration *declared = merged(inf, value, fresh ? NULL : old, &dims);
    if (!declared || !old || old->rank != declared->rank || fresh || finding_of(inf, value)->spared)
        return declared;
    for (int axis = 0; axis < old->rank; axis++) {
        if (!ranked)
            dims[axis] = after_sets(inf, dims[axis]);
        else if (old->dims[axis].name.size)
            dims[axis] =
                keeps_name(auditor, port, axis)
                    ? old->dims[axis]
                    : declared_dim_of(
                          inf->cx,
                          shown_dim(inf, finding_of(inf, value)->tensor->shape.dims[axis]));
    }
    return declared;
}

static void annotate_outputs(struct inference *inf, unsigned flags, struct edits *edits)
{
    const struct graph *graph = main_graph(inf->net);
    struct auditor auditor = {inf};
    for (size_t i = 0; i < graph->outputs.count; i++)
        edit_declare(edits, &graph->outputs.at[i],
                     output_annotation(&auditor, graph->outputs.at[i], flags));
    auditor_finish(&auditor);
}

static void annotate_ports(struct inference *inf, const port_list *ports, struct edits *edits)
{
    for (size_t i = 0; i < ports->count; i++)
        edit_declare(edits, &ports->at[i], inner_annotation(inf, ports->at[i]));
}

static void mark_ports(struct inference *inf, const struct graph *graph, const port_list *ports,
                       bool *has_port)
{
    for (size_t i = 0; i < ports->count; i++)
        has_port[ports->at[i].value] |= inf->net->values.at[ports->at[i].value].graph == graph;
}

/* Runtimes refuse an annotation with no element type. */
static void annotate_graph(struct inference *inf, const struct graph *graph, bool *has_port,
                           struct edits *edits)
{
    if (graph->parent) {
        annotate_ports(inf, &graph->inputs, edits);
        annotate_ports(inf, &graph->outputs, edits);
    }
    annotate_ports(inf, &graph->inner, edits);
    mark_ports(inf, graph, &graph->outputs, has_port);
    mark_ports(inf, graph, &graph->inner, has_port);
    for (value_id id = graph->first_value; id < graph->end_value; id++) {
        const struct finding *finding = &inf->results.findings[id];
        if (has_port[id] || !inf->net->values.at[id].producer || !finding->tensor)
            continue;
        const struct declaration *declared = has_rank(finding->tensor) && !finding->spared
                                                 ? shared_annotation(inf, finding->tensor)
                                                 : inner_annotation(inf, (struct port){id});
        if (innermost(declared) && innermost(declared)->dtype)
            edit_declare_value(edits, id, declared);
    }
}

void annotate_results(struct inference *inf, unsigned flags, struct edits *edits)
{
    sd_ctx *cx = inf->cx;
    inf->results.outdated = sets_outdate(inf);
    annotate_outputs(inf, flags, edits);
    bool *has_port = heap_zeroed(cx, inf->net->values.count * sizeof *has_port);
    for (size_t i = 0;
         has_port && i < inf->net->graphs.count && !inf->net->graphs.at[i]->in_function; i++)
        annotate_graph(inf, inf->net->graphs.at[i], has_port, edits);
    heap_free(cx, has_port);
}

bool annotate(struct inference *inf, unsigned flags, struct edits *edits)
{
    const port_list *inputs = &main_graph(inf->net)->inputs;
    if (flags & ~(unsigned)SD_OVERWRITE)
        return fail(inf->cx, SD_ERR_ARGUMENT, "unknown flags %#x", flags);
    for (size_t i = 0; i < inf->results.sparings.count; i++)
        warn_of_file(inf->net, inf->results.sparings.at[i]);
    for (size_t i = 0, next_dim = 0; i < inputs->count; i++)
        edit_declare(edits, &inputs->at[i], input_annotation(inf, inputs->at[i], &next_dim));
    annotate_results(inf, flags, edits);
    return !failed(inf->cx);
}

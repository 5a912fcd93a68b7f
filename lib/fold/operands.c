/* Simpler operands that are proved to serve as well: constant specs, above all. */
#include "fold/plan.h"

/* ---- Reshape ---- */

struct reshaping_goal {
    sd_shape from, to;
};

static bool may_copy(const struct plan *plan, struct reshaping_goal goal, int axis)
{
    return axis < goal.from.rank && shown(plan, goal.from.dims[axis], SD_EQ, goal.to.dims[axis]);
}

static bool is_plain_size(const struct plan *plan, sd_expr dim)
{
    return expr_is_constant(plan->cx, dim) && expr_constant(plan->cx, dim) > 0;
}

/* The product of the sizes that the entries other than -1 stand for. */
static sd_expr stated_product(sd_ctx *cx, sd_shape from, sd_shape spec)
{
    sd_expr product = ONE;
    for (int axis = 0; axis < spec.rank; axis++)
        if (spec.dims[axis] != DIM(-1))
            product =
                sd_mul(cx, product, spec.dims[axis] == ZERO ? from.dims[axis] : spec.dims[axis]);
    return product;
}

/* Sizes, copies and at most one -1. Returns whether it has one in *open, or false if none serves.
 */
static bool constant_spec(const struct plan *plan, struct reshaping_goal goal, struct dims *spec,
                          bool *open)
{
    *spec = dims_of(goal.to);
    *open = false;
    for (int axis = 0; axis < spec->rank; axis++) {
        if (is_plain_size(plan, spec->at[axis]))
            continue;
        bool copies = may_copy(plan, goal, axis);
        if (!copies && *open)
            return false;
        *open |= !copies;
        spec->at[axis] = copies ? ZERO : DIM(-1);
    }
    return true;
}

/* Whether a constant spec runs exactly where `need` holds, given that it fits there. */
static bool enforces(const struct plan *plan, sd_shape from, sd_shape spec, bool open, sd_cond need)
{
    sd_ctx *cx = plan->cx;
    sd_expr stated = stated_product(cx, from, spec), count = sd_product(cx, from);
    if (open && !shown(plan, stated, SD_GE, ONE))
        return false;
    if (!need || need == &cond_true)
        return !need;
    sd_cond fails = open ? sd_compare(cx, sd_mod(cx, count, stated), SD_NE, ZERO)
                         : sd_compare(cx, count, SD_NE, stated);
    return holds(cx, sd_or(cx, need, fails));
}

static value_id literal_spec(struct plan *plan, struct reshaping_goal goal, sd_cond need)
{
    struct dims spec;
    bool open;
    if (!sd_push(plan->cx))
        return 0;
    facts_add(plan->cx, need ? need : &cond_true);
    bool found = constant_spec(plan, goal, &spec, &open);
    sd_pop(plan->cx);
    return found && enforces(plan, goal.from, shape_of(&spec), open, need)
               ? constant(plan, vector_of(plan->cx, shape_of(&spec)))
               : 0;
}

/* Each way has -1 at another axis, or nowhere, and copies what it can or nothing. The last ones
 * leave a constant open, so that they serve other widths too. */
static value_id make_spec(struct plan *plan, const void *wanted, int way)
{
    const struct reshaping_goal *goal = wanted;
    struct dims spec = dims_of(goal->to);
    int open = way / 2 - 1;
    for (int axis = 0; axis < spec.rank; axis++) {
        if (axis != open && !shown(plan, spec.at[axis], SD_GE, ONE))
            return 0;
        if (axis == open)
            spec.at[axis] = DIM(-1);
        else if (way % 2 == 0 && !is_plain_size(plan, spec.at[axis]) && may_copy(plan, *goal, axis))
            spec.at[axis] = ZERO;
    }
    return list_of(plan, SD_INT64, shape_of(&spec));
}

value_id reshape_spec(struct plan *plan, sd_shape from, sd_shape to, sd_cond need)
{
    struct reshaping_goal goal = {from, to};
    if (from.rank == SD_NO_RANK || to.rank == SD_NO_RANK)
        return 0;
    value_id spec = literal_spec(plan, goal, need);
    return spec || need ? spec : cheapest(plan, make_spec, &goal, 2 * (to.rank + 1), SIZE_MAX);
}

/* ---- Lists with simpler entries ---- */

sd_shape entries_of(const struct plan *plan, value_id list)
{
    sd_tensor tensor = tensor_of(plan, list);
    const struct elements *elements = &tensor->elements;
    bool usable = dtype_is_integer(tensor->dtype) && tensor->shape.rank == 1 && elements->values &&
                  elements->count <= SD_MAX_RANK && as_known(plan, tensor);
    return usable ? (sd_shape){(int)elements->count, elements->values} : unknown_tensor.shape;
}

static sd_tensor known_list(const struct plan *plan, sd_dtype dtype, sd_shape entries)
{
    sd_ctx *cx = plan->cx;
    struct sd_description draft = *vector_of(cx, entries);
    draft.dtype = dtype;
    return as_known(plan, tensor_intern(cx, &draft));
}

value_id list_of(struct plan *plan, sd_dtype dtype, sd_shape entries)
{
    sd_tensor known = known_list(plan, dtype, entries);
    return known ? computed(plan, known) : 0;
}

struct alternatives {
    value_id old;
    sd_shape entries;
};

static value_id make_list(struct plan *plan, const void *data, int way)
{
    const struct alternatives *lists = data;
    return way ? list_of(plan, tensor_of(plan, lists->old)->dtype, lists->entries)
               : wanted(plan, lists->old);
}

value_id either_list(struct plan *plan, value_id old, sd_shape entries)
{
    sd_tensor known = known_list(plan, tensor_of(plan, old)->dtype, entries);
    value_id at_hand = known ? held(plan, known) : 0;
    return at_hand ? at_hand
                   : cheapest(plan, make_list, &(struct alternatives){old, entries}, 2, SIZE_MAX);
}

/* ---- Expand ---- */

static value_id make_either_shape(struct plan *plan, const void *shapes, int way)
{
    return list_of(plan, SD_INT64, ((const sd_shape *)shapes)[way]);
}

/* The whole shape is likelier to serve again. */
value_id expand_spec(struct plan *plan, sd_shape least, sd_shape whole)
{
    return all_small_ints(least)
               ? list_of(plan, SD_INT64, least)
               : cheapest(plan, make_either_shape, (sd_shape[]){least, whole}, 2, SIZE_MAX);
}

/* An entry that the input already has may as well be 1. */
static void tune_expand(struct plan *plan, const struct graph_node *node, value_id *inputs)
{
    sd_shape x = tensor_of(plan, node->values[0])->shape,
             target = entries_of(plan, input_at(node, 1));
    if (x.rank == SD_NO_RANK || target.rank == SD_NO_RANK)
        return;
    struct dims entries = dims_of(target);
    for (int back = 1; back <= x.rank && back <= target.rank; back++)
        if (shown(plan, x.dims[x.rank - back], SD_EQ, entries.at[target.rank - back]))
            entries.at[target.rank - back] = ONE;
    inputs[1] = either_list(plan, node->values[1], shape_of(&entries));
}

/* ---- Operands that broadcast ---- */

/* The input of a step that only stretches it or gives it more leading axes; else 0. */
static value_id before_stretching(const struct plan *plan, value_id value)
{
    const struct step *step = step_of(plan, value);
    if (!step ||
        (step->node && (plan->frozen[step->node->id] || step->node->operation->domain.size)))
        return 0;
    if (slice_is(step->op, "Expand"))
        return step->values[0];
    if (!rearranges(step->op) || slice_is(step->op, "Transpose"))
        return 0;
    sd_shape from = tensor_of(plan, step->values[0])->shape, to = tensor_of(plan, value)->shape;
    for (int axis = 0; axis < to.rank - from.rank; axis++)
        if (to.dims[axis] != ONE)
            return 0;
    return shown_alike(plan, from, axes_between(to, to.rank - from.rank, to.rank)) ? step->values[0]
                                                                                   : 0;
}

/* Whether some operand has each dim of the result. */
static bool span(const struct plan *plan, const value_id *inputs, uint32_t count, sd_shape result)
{
    for (int back = 1; back <= result.rank; back++) {
        bool found = false;
        for (uint32_t i = 0; i < count && !found; i++) {
            sd_shape x = tensor_of(plan, inputs[i])->shape;
            found = back <= x.rank &&
                    shown(plan, x.dims[x.rank - back], SD_EQ, result.dims[result.rank - back]);
        }
        if (!found)
            return false;
    }
    return result.rank != SD_NO_RANK;
}

static void tune_broadcast(struct plan *plan, const struct graph_node *node, value_id *inputs)
{
    enum { OPSET_OF_BROADCASTING = 7 };
    if (need_of(plan->inf, node) || plan->opset < OPSET_OF_BROADCASTING)
        return;
    for (uint32_t i = 0; i < node->input_count; i++)
        inputs[i] = wanted(plan, node->values[i]);
    sd_shape result = tensor_of(plan, outputs_of(node)[0])->shape;
    for (uint32_t i = 0; i < node->input_count; i++) {
        value_id stretched = inputs[i];
        inputs[i] = before_stretching(plan, stretched);
        if (!inputs[i] || !span(plan, inputs, node->input_count, result))
            inputs[i] = stretched;
    }
}

/* ---- Casts ---- */

static bool holds_every(sd_ctx *cx, sd_dtype wide, sd_dtype narrow)
{
    if (narrow == SD_BOOL || narrow == SD_FLOAT32)
        return wide == SD_FLOAT64 ||
               (narrow == SD_BOOL && (dtype_is_integer(wide) || dtype_is_real(wide)));
    if (!dtype_is_integer(narrow) || !dtype_is_integer(wide))
        return false;
    struct range outer = dtype_range(cx, wide), inner = dtype_range(cx, narrow);
    return num_compare(outer.low, inner.low) <= 0 && num_compare(outer.high, inner.high) >= 0;
}

value_id before_widening(struct plan *plan, const struct graph_node *cast)
{
    value_id value = wanted(plan, cast->values[0]);
    const struct step *step = step_of(plan, value);
    sd_dtype to = tensor_of(plan, outputs_of(cast)[0])->dtype;
    bool widened = step && slice_is(step->op, "Cast") &&
                   (dtype_is_integer(to) || dtype_is_real(to)) &&
                   (!step->node || !step->node->operation->domain.size) &&
                   holds_every(plan->cx, tensor_of(plan, value)->dtype,
                               tensor_of(plan, step->values[0])->dtype);
    return widened ? step->values[0] : value;
}

static void tune_cast(struct plan *plan, const struct graph_node *node, value_id *inputs)
{
    inputs[0] = before_widening(plan, node);
}

tuning *find_tuning(struct slice op)
{
    static const struct {
        const char *name;
        tuning *tune;
    } tunings[] = {{"Add", tune_broadcast},
                   {"And", tune_broadcast},
                   {"Cast", tune_cast},
                   {"Equal", tune_broadcast},
                   {"Expand", tune_expand},
                   {"Greater", tune_broadcast},
                   {"GreaterOrEqual", tune_broadcast},
                   {"Less", tune_broadcast},
                   {"LessOrEqual", tune_broadcast},
                   {"Mul", tune_broadcast},
                   {"Or", tune_broadcast},
                   {"Slice", tune_slice},
                   {"Sub", tune_broadcast},
                   {"Where", tune_broadcast}};
    for (size_t i = 0; i < COUNT_OF(tunings); i++)
        if (slice_is(op, tunings[i].name))
            return tunings[i].tune;
    return NULL;
}

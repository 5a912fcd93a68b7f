/* The nodes for a view: at most a reshape, a transpose and a reshape; or a reshape and an Expand;
 * or one Gather, if only a short axis changes. */
#include "fold/view.h"

enum { OPSET_OF_AXES_INPUT = 13, WAYS = 4 };

static sd_tensor shaped_like(const struct plan *plan, value_id value, sd_shape shape)
{
    return tensor_intern(
        plan->cx, &(struct sd_description){.dtype = tensor_of(plan, value)->dtype, .shape = shape});
}

/* The axes of `longer` that `shorter` lacks, if they are all 1; else -1. */
static int extra_ones(sd_shape longer, sd_shape shorter, int *axes)
{
    int count = 0;
    for (int axis = 0; axis < longer.rank; axis++) {
        if (axis - count < shorter.rank && longer.dims[axis] == shorter.dims[axis - count])
            continue;
        if (longer.dims[axis] != ONE)
            return -1;
        axes[count++] = axis;
    }
    return longer.rank - count == shorter.rank ? count : -1;
}

static value_id by_axes(struct plan *plan, value_id value, sd_shape from, sd_tensor result)
{
    int axes[SD_MAX_RANK];
    bool grows = result->shape.rank > from.rank;
    int count =
        grows ? extra_ones(result->shape, from, axes) : extra_ones(from, result->shape, axes);
    const char *op = grows ? "Unsqueeze" : "Squeeze";
    if (count <= 0)
        return 0;
    if (plan->opset < OPSET_OF_AXES_INPUT)
        return emit(plan,
                    (struct recipe){op, INPUTS(value), {list_attribute(plan, "axes", axes, count)}},
                    result);
    struct dims list = {count};
    for (int i = 0; i < count; i++)
        list.at[i] = DIM(axes[i]);
    return emit(
        plan,
        (struct recipe){op, INPUTS(value, constant(plan, vector_of(plan->cx, shape_of(&list))))},
        result);
}

static value_id reshaped(struct plan *plan, value_id value, sd_shape to)
{
    sd_shape from = tensor_of(plan, value)->shape;
    if (!value || shown_alike(plan, from, to))
        return value;
    sd_tensor result = shaped_like(plan, value, to), known = as_known(plan, tensor_of(plan, value));
    if (known && !(known->flags & SYMBOLIC) && all_small_ints(to)) {
        struct sd_description literal = *known;
        literal.shape = to;
        return constant(plan, tensor_intern(plan->cx, &literal));
    }
    value_id simple = by_axes(plan, value, from, result);
    if (simple || plan->opset < OPSET_OF_SPECS)
        return simple;
    return emit(plan, (struct recipe){"Reshape", INPUTS(value, reshape_spec(plan, from, to, NULL))},
                result);
}

/* The digits with the base's order, and for each of those its place in the view. */
static struct view inverse_of(const struct view *view)
{
    struct view inverse = *view;
    for (int at = 0; at < view->count; at++)
        inverse.digits[view->digits[at].origin] = (struct digit){view->digits[at].size, at};
    return inverse;
}

/* Stores, for each place in the order of the origins, which axis of `shape` comes there. Returns
 * false unless no axis spans two digits. Axes of 1 go where `like` has them, if its rank is equal.
 */
static bool order_axes(sd_ctx *cx, struct view view, sd_shape shape, sd_shape like, int *order)
{
    int starts[SD_MAX_RANK + 1] = {0}, count = 0, next_one = 0;
    if (!cut_at_axes(cx, &view, shape, starts))
        return false;
    for (int origin = 0; origin <= view.count; origin++) {
        for (; next_one < shape.rank; next_one++) {
            if (starts[next_one] != starts[next_one + 1])
                continue;
            if (origin < view.count && (like.rank != shape.rank || like.dims[count] != ONE))
                break;
            order[count++] = next_one;
        }
        for (int axis = 0; axis < shape.rank; axis++) {
            if (starts[axis + 1] - starts[axis] > 1)
                return false;
            if (starts[axis + 1] > starts[axis] && view.digits[starts[axis]].origin == origin)
                order[count++] = axis;
        }
    }
    return count == shape.rank;
}

static struct dims permuted(sd_shape shape, const int *order)
{
    struct dims dims = {shape.rank};
    for (int axis = 0; axis < shape.rank; axis++)
        dims.at[axis] = shape.dims[order[axis]];
    return dims;
}

struct goal {
    const struct view *view;
    sd_shape shape;
};

/* The shape that the base is given before it is transposed: its digits, the goal's axes in the
 * base's order, or its own. */
static bool shape_to_transpose(struct plan *plan, const struct goal *goal, int way,
                               struct dims *dims)
{
    sd_shape own = tensor_of(plan, goal->view->base)->shape;
    struct view inverse = inverse_of(goal->view);
    int order[SD_MAX_RANK] = {0};
    *dims = way ? dims_of(own) : (struct dims){inverse.count};
    for (int at = 0; !way && at < inverse.count; at++)
        dims->at[at] = inverse.digits[at].size;
    if (way != 1)
        return true;
    bool found = order_axes(plan->cx, *goal->view, goal->shape, own, order);
    *dims = permuted(goal->shape, order);
    return found;
}

static value_id by_transposing(struct plan *plan, const struct goal *goal, int way)
{
    struct dims before;
    int perm[SD_MAX_RANK] = {0};
    if (!shape_to_transpose(plan, goal, way, &before) ||
        !order_axes(plan->cx, inverse_of(goal->view), shape_of(&before), goal->shape, perm))
        return 0;
    value_id value = reshaped(plan, goal->view->base, shape_of(&before));
    struct dims after = permuted(shape_of(&before), perm);
    value = emit(plan,
                 (struct recipe){
                     "Transpose", INPUTS(value), {list_attribute(plan, "perm", perm, before.rank)}},
                 shaped_like(plan, value, shape_of(&after)));
    return reshaped(plan, value, goal->shape);
}

/* If no digit is out of order, and each axis either repeats or does not. */
static value_id by_expanding(struct plan *plan, const struct goal *goal)
{
    struct view view = *goal->view;
    struct dims small = dims_of(goal->shape), stretch = small;
    int starts[SD_MAX_RANK + 1] = {0}, origin = 0, leading = 0;
    if (!cut_at_axes(plan->cx, &view, goal->shape, starts))
        return 0;
    for (int axis = 0; axis < small.rank; axis++) {
        bool repeats = starts[axis] < view.count && view.digits[starts[axis]].repeats;
        for (int at = starts[axis]; at < starts[axis + 1]; at++)
            if (view.digits[at].repeats != repeats ||
                (!repeats && view.digits[at].origin != origin++))
                return 0;
        (repeats ? small.at : stretch.at)[axis] = ONE;
    }
    while (small.rank - leading > tensor_of(plan, view.base)->shape.rank &&
           small.at[leading] == ONE)
        leading++;
    value_id value = reshaped(plan, view.base, axes_between(shape_of(&small), leading, small.rank));
    return emit(plan,
                (struct recipe){"Expand",
                                INPUTS(value, expand_spec(plan, shape_of(&stretch), goal->shape))},
                shaped_like(plan, view.base, goal->shape));
}

/* The one axis whose digits are out of order or repeat; else -1. */
static int changed_axis(const struct view *view, int rank, const int *starts)
{
    int changed = -1, origin = 0;
    for (int axis = 0; axis < rank; axis++) {
        for (int at = starts[axis]; at < starts[axis + 1]; at++) {
            bool stays = !view->digits[at].repeats && view->digits[at].origin == origin;
            if (!stays && changed >= 0 && changed != axis)
                return -1;
            changed = stays ? changed : axis;
            origin += !view->digits[at].repeats;
        }
    }
    return changed;
}

/* The base's place on an axis of constant digits, for the view's `place` there. */
static num place_in_base(const sd_ctx *cx, const struct digit *digits, int count, num place)
{
    num result = 0;
    for (int at = count; at--;) {
        num size = num_max(expr_constant(cx, digits[at].size), 1);
        num stride = !digits[at].repeats;
        for (int other = 0; other < count; other++)
            if (!digits[other].repeats && digits[other].origin > digits[at].origin)
                stride *= expr_constant(cx, digits[other].size);
        result += place % size * stride;
        place /= size;
    }
    return result;
}

/* Not on the last axis, where a Gather would move one element at a time. */
static value_id by_gathering(struct plan *plan, const struct goal *goal)
{
    sd_ctx *cx = plan->cx;
    struct view view = *goal->view;
    sd_shape from = tensor_of(plan, view.base)->shape, to = goal->shape;
    int starts[SD_MAX_RANK + 1] = {0};
    int axis = from.rank == to.rank && cut_at_axes(cx, &view, to, starts)
                   ? changed_axis(&view, to.rank, starts)
                   : -1;
    int count = axis < 0 || axis == to.rank - 1 ? -1 : trackable_count(cx, SHAPE(to.dims[axis]));
    if (count < 1)
        return 0;
    sd_expr own = ONE, places[SD_MAX_VALUES];
    for (int at = starts[axis]; at < starts[axis + 1]; at++) {
        if (trackable_count(cx, SHAPE(view.digits[at].size)) < 1)
            return 0;
        own = view.digits[at].repeats ? own : sd_mul(cx, own, view.digits[at].size);
    }
    for (int k = 0; k < to.rank; k++)
        if (from.dims[k] != (k == axis ? own : to.dims[k]))
            return 0;
    for (int place = 0; place < count; place++)
        places[place] = DIM(
            place_in_base(cx, &view.digits[starts[axis]], starts[axis + 1] - starts[axis], place));
    value_id indices = constant(plan, vector_of(cx, (sd_shape){count, places}));
    return emit(
        plan,
        (struct recipe){"Gather", INPUTS(view.base, indices), {int_attribute(plan, "axis", axis)}},
        shaped_like(plan, view.base, to));
}

static value_id make_view(struct plan *plan, const void *wanted, int way)
{
    const struct goal *goal = wanted;
    bool repeats = false;
    for (int at = 0; at < goal->view->count; at++)
        repeats |= goal->view->digits[at].repeats;
    if (!way)
        return by_gathering(plan, goal);
    if (repeats)
        return way == 1 ? by_expanding(plan, goal) : 0;
    return by_transposing(plan, goal, way - 1);
}

static value_id make_one_transpose(struct plan *plan, const void *wanted, int way)
{
    (void)way;
    return make_view(plan, wanted, WAYS - 1);
}

/* Most views are one transpose, which the other ways cannot beat and are slow to try. */
value_id spell_view(struct plan *plan, const struct view *view, sd_shape shape)
{
    struct goal goal = {view, shape};
    if (!view->count)
        return reshaped(plan, view->base, shape);
    value_id value = cheapest(plan, make_one_transpose, &goal, 1, 1);
    return value ? value : cheapest(plan, make_view, &goal, WAYS, SIZE_MAX);
}

/* Computing known elements from the shapes of tensors, each formula once. */
#include "expr/spell.h"
#include "fold/plan.h"
#include "rule/real.h"

enum {
    MAX_WEIGHT = 64,       /* of a formula that is worth spelling out */
    MAX_COUNTED = 1 << 20, /* elements of a Range that becomes a constant */
    FIRST_OPSET = 7,       /* with arithmetic on int64 */
    OPSET_OF_MOD = 10,
    OPSET_OF_EXTREMA = 12, /* on int64 */
    OPSET_OF_SHAPE_PARTS = 15
};

sd_tensor integers(sd_ctx *cx, sd_shape shape, const sd_expr *values)
{
    uint32_t count = (uint32_t)trackable_count(cx, shape);
    return tensor_intern(cx, &(struct sd_description){.dtype = SD_INT64,
                                                      .shape = shape,
                                                      .elements = {count, count ? values : NULL}});
}

sd_tensor vector_of(sd_ctx *cx, sd_shape values)
{
    return integers(cx, SHAPE(DIM(values.rank)), values.dims);
}

/* A formula in elements of data may wrap around in one spelling and not in another. Such an element
 * has a sign, and counts as a size only once some tensor has it as a dim. */
static bool is_in_sizes(const struct plan *plan, sd_expr e)
{
    sd_ctx *cx = plan->cx;
    bool sizes = true, plain = !(expr_flags(cx, e) & HAS_HIDDEN) || recall(plan, SOURCE, e);
    expr_list symbols = plain ? (expr_list){0} : expr_symbols(cx, e);
    for (size_t i = 0; i < symbols.count; i++)
        sizes &= symbol_low(cx, symbols.at[i]) >= 0 || recall(plan, SOURCE, symbols.at[i]);
    vec_free(cx, &symbols);
    return sizes;
}

static bool is_short_count(sd_ctx *cx, sd_tensor tensor)
{
    sd_expr count = tensor->elements.first && all_small_ints(tensor->shape)
                        ? element_count(cx, tensor)
                        : SD_POISON;
    return all_small_ints(SHAPE(count, tensor->elements.first, tensor->elements.step)) &&
           expr_constant(cx, count) <= MAX_COUNTED;
}

sd_tensor as_known(const struct plan *plan, sd_tensor tensor)
{
    sd_ctx *cx = plan->cx;
    bool integer = dtype_is_integer(tensor->dtype);
    if (tensor->container != SD_TENSOR || !has_rank(tensor) ||
        !(integer || tensor->dtype == SD_FLOAT32 || tensor->dtype == SD_FLOAT64))
        return NULL;
    const struct elements *elements = &tensor->elements;
    struct sd_description bare = {.dtype = tensor->dtype, .shape = tensor->shape};
    if (tensor->flags & ALL_TRACKED && all_small_ints(tensor->shape)) {
        double number;
        for (uint32_t i = 0; i < elements->count; i++)
            if (!(integer ? is_in_sizes(plan, elements->values[i])
                          : real_is_constant(cx, elements->values[i], &number)))
                return NULL;
        bare.elements = (struct elements){elements->count, elements->values};
    } else if (tensor->dtype != SD_BOOL && is_short_count(cx, tensor)) {
        bare.elements = (struct elements){.first = elements->first, .step = elements->step};
    } else {
        return NULL;
    }
    return tensor_intern(cx, &bare);
}

value_id held(struct plan *plan, sd_tensor known)
{
    return known->flags & SYMBOLIC ? (value_id)recall(plan, HOLDER, known->id)
                                   : constant(plan, known);
}

void offer_dims(struct plan *plan, value_id value, sd_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        if (!expr_is_constant(plan->cx, shape.dims[axis]) &&
            !recall(plan, SOURCE, shape.dims[axis]))
            learn(plan, SOURCE, shape.dims[axis], value);
}

/* ---- From one shape ---- */

static value_id whole_shape(struct plan *plan, value_id source)
{
    sd_tensor known = vector_of(plan->cx, tensor_of(plan, source)->shape);
    value_id value = held(plan, known);
    if (!value && (value = emit(plan, (struct recipe){"Shape", INPUTS(source)}, known)))
        learn(plan, HOLDER, known->id, value);
    return value;
}

static int axis_with(sd_shape shape, sd_expr dim, int from)
{
    for (int k = 0; k < shape.rank; k++)
        if (shape.dims[(from + k) % shape.rank] == dim)
            return (from + k) % shape.rank;
    return -1;
}

static value_id first_source(const struct plan *plan, sd_tensor known)
{
    value_id source = 0;
    for (uint32_t i = 0; i < known->elements.count && !source; i++)
        source = (value_id)recall(plan, SOURCE, known->elements.values[i]);
    return source;
}

/* If one tensor has all the elements as dims. */
static value_id from_shape(struct plan *plan, sd_tensor known)
{
    value_id source = first_source(plan, known);
    sd_shape shape = tensor_of(plan, source)->shape;
    int count = (int)known->elements.count, first = 0, axis = -1;
    bool in_a_row = known->shape.rank == 1;
    sd_expr axes[SD_MAX_VALUES];
    for (int i = 0; i < count; i++) {
        axis = axis_with(shape, known->elements.values[i], axis + 1);
        if (axis < 0)
            return 0;
        first = i ? first : axis;
        in_a_row &= axis == first + i;
        axes[i] = DIM(axis);
    }
    if (in_a_row && count == shape.rank)
        return whole_shape(plan, source);
    if (in_a_row && plan->opset >= OPSET_OF_SHAPE_PARTS)
        return emit(plan,
                    (struct recipe){"Shape",
                                    INPUTS(source),
                                    {int_attribute(plan, "end", first + count),
                                     int_attribute(plan, "start", first)}},
                    known);
    value_id whole = whole_shape(plan, source);
    value_id indices = constant(plan, integers(plan->cx, known->shape, axes));
    return emit(plan, (struct recipe){"Gather", INPUTS(whole, indices)}, known);
}

/* An input of a node that is yet to be added, and so has less room. */
static value_id computed_input(struct plan *plan, sd_tensor known)
{
    size_t ceiling = plan->ceiling;
    plan->ceiling -= ceiling > 0;
    value_id value = computed(plan, known);
    plan->ceiling = ceiling;
    return value;
}

/* ---- One element ---- */

/* `e` in a tensor like `known`, which has one element. Part of a sum may be spelled with more
 * operations than the whole, and then might never come to an end. */
static value_id operand(struct plan *plan, sd_tensor known, sd_expr e)
{
    int64_t value;
    if (!e || (expr_is_constant(plan->cx, e) && !sd_to_int(plan->cx, e, &value)) ||
        expr_spelling(plan->cx, e).operations >=
            expr_spelling(plan->cx, known->elements.values[0]).operations)
        return 0;
    return computed_input(plan, integers(plan->cx, known->shape, &e));
}

static value_id binary(struct plan *plan, sd_tensor known, const char *op, sd_expr a, sd_expr b)
{
    value_id left = operand(plan, known, a), right = left ? operand(plan, known, b) : 0;
    return emit(plan, (struct recipe){op, INPUTS(left, right)}, known);
}

/* A node may run before the one that requires its divisor to be positive, so that must be so of
 * any sizes. */
static bool is_safe_divisor(const struct plan *plan, sd_expr divisor)
{
    return expr_range(plan->cx, divisor, DECLARED_BOUNDS).low > 0;
}

/* The operands of `e` but the last, joined as it joins them. */
static sd_expr all_but_last(sd_ctx *cx, sd_expr e, sd_expr (*join)(sd_ctx *, sd_expr, sd_expr))
{
    sd_expr front = sd_operand(cx, e, 0);
    for (size_t i = 1; i + 1 < sd_operand_count(cx, e); i++)
        front = join(cx, front, sd_operand(cx, e, i));
    return front;
}

static value_id by_arithmetic(struct plan *plan, sd_tensor known)
{
    sd_ctx *cx = plan->cx;
    sd_expr e = known->elements.values[0];
    if (expr_weight(cx, e) > MAX_WEIGHT || sd_operand_count(cx, e) < 2)
        return 0;
    sd_kind kind = sd_kind_of(cx, e);
    sd_expr first = sd_operand(cx, e, 0), last = sd_operand(cx, e, sd_operand_count(cx, e) - 1);
    if (kind == SD_ADD && expr_leading(cx, last) < 0)
        return binary(plan, known, "Sub", all_but_last(cx, e, sd_add), expr_negate(cx, last));
    if (kind == SD_ADD || kind == SD_MUL)
        return binary(plan, known, kind == SD_ADD ? "Add" : "Mul",
                      all_but_last(cx, e, kind == SD_ADD ? sd_add : sd_mul), last);
    /* onnxruntime would make y/x of (1/x)*y. */
    if (kind == SD_FLOORDIV && first != ONE && is_safe_divisor(plan, last) &&
        shown(plan, first, SD_GE, ZERO))
        return binary(plan, known, "Div", first, last);
    if (kind == SD_MOD && is_safe_divisor(plan, last) && plan->opset >= OPSET_OF_MOD)
        return binary(plan, known, "Mod", first, last);
    if ((kind == SD_MIN || kind == SD_MAX) && plan->opset >= OPSET_OF_EXTREMA)
        return binary(plan, known, kind == SD_MIN ? "Min" : "Max", first, last);
    return 0;
}

static value_id reshaped(struct plan *plan, value_id value, sd_tensor known)
{
    if (!value || !known->shape.rank)
        return emit(plan, (struct recipe){"Squeeze", INPUTS(value)}, known);
    value_id spec = constant(plan, vector_of(plan->cx, known->shape));
    return emit(plan, (struct recipe){"Reshape", INPUTS(value, spec)}, known);
}

/* A scalar is best had from a vector of one, which Concats will want too. */
static value_id make_element(struct plan *plan, const void *wanted, int way)
{
    sd_tensor known = wanted;
    if (way != 1)
        return way ? by_arithmetic(plan, known) : from_shape(plan, known);
    sd_tensor other =
        integers(plan->cx, known->shape.rank ? SCALAR : SHAPE(ONE), known->elements.values);
    value_id value = held(plan, other);
    if (!value && !known->shape.rank && plan->opset >= OPSET_OF_SHAPE_PARTS &&
        (value = from_shape(plan, other)))
        learn(plan, HOLDER, other->id, value);
    return reshaped(plan, value, known);
}

/* ---- Vectors ---- */

/* How many elements from `start` on make one part of a Concat: constants, or with `in_runs` the
 * longest run that is at hand or is all of a tensor's shape. */
static int part_length(struct plan *plan, sd_shape all, int start, bool in_runs)
{
    sd_ctx *cx = plan->cx;
    int length = 1;
    while (start + length < all.rank && expr_is_constant(cx, all.dims[start]) &&
           expr_is_constant(cx, all.dims[start + length]))
        length++;
    for (int end = start ? all.rank : all.rank - 1; in_runs && end > start + length; end--) {
        sd_tensor run = vector_of(cx, axes_between(all, start, end));
        sd_shape source = tensor_of(plan, first_source(plan, run))->shape;
        int axis = axis_with(source, all.dims[start], 0), count = end - start;
        bool cut_out = axis >= 0 && axis + count <= source.rank &&
                       same_words(source.dims + axis, all.dims + start, (size_t)count);
        if (cut_out || held(plan, run))
            return count;
    }
    return length;
}

static value_id make_vector(struct plan *plan, const void *wanted, int way)
{
    sd_tensor known = wanted;
    sd_shape all = {(int)known->elements.count, known->elements.values};
    if (!way || all.rank > SD_MAX_RANK)
        return from_shape(plan, known);
    value_id parts[SD_MAX_RANK];
    uint32_t count = 0;
    for (int start = 0, length; start < all.rank; start += length) {
        length = part_length(plan, all, start, way == 1);
        parts[count] =
            computed_input(plan, vector_of(plan->cx, axes_between(all, start, start + length)));
        if (!parts[count++])
            return 0;
    }
    return emit(plan, (struct recipe){"Concat", count, parts, {int_attribute(plan, "axis", 0)}},
                known);
}

static value_id compute(struct plan *plan, sd_tensor known)
{
    sd_ctx *cx = plan->cx;
    sd_shape all = {(int)known->elements.count, known->elements.values};
    if (known->dtype != SD_INT64) {
        value_id wide = computed(plan, integers(cx, known->shape, all.dims));
        return emit(
            plan, (struct recipe){"Cast", INPUTS(wide), {int_attribute(plan, "to", known->dtype)}},
            known);
    }
    if (known->shape.rank > 1)
        return reshaped(plan, computed(plan, vector_of(cx, all)), known);
    return cheapest(plan, all.rank == 1 ? make_element : make_vector, known, 3, SIZE_MAX);
}

value_id computed(struct plan *plan, sd_tensor known)
{
    value_id value = failed(plan->cx) ? 0 : held(plan, known);
    if (value || failed(plan->cx) || plan->opset < FIRST_OPSET || plan->cost >= plan->ceiling)
        return value;
    value = compute(plan, known);
    if (value)
        learn(plan, HOLDER, known->id, value);
    return value;
}

/* Operators that make a tensor from attributes or from sizes. */
#include "rule/real.h"
#include "rule/values.h"

#include <math.h>

static void constant(sd_node *n)
{
    sd_ctx *cx = n->cx;
    const struct attribute *value = n->attribute_count == 1 ? n->attributes : NULL;
    if (!value || value->kind == ATTRIBUTE_OTHER || value->kind > ATTRIBUTE_TENSOR) {
        reject(n, "it needs exactly one value");
        return;
    }
    if (n->attributes_read)
        *n->attributes_read = true;
    if (value->kind == ATTRIBUTE_TENSOR) {
        output_tensor(n, 0, value->tensor);
        return;
    }
    bool plural = value->name.size && value->name.at[value->name.size - 1] == 's';
    bool integers = value->kind == ATTRIBUTE_INTS, floats = value->kind == ATTRIBUTE_FLOATS;
    output_type(n, 0, integers ? SD_INT64 : floats ? SD_FLOAT32 : SD_STRING);
    output_shape(n, 0, plural || value->count != 1 ? SHAPE(sd_int(cx, value->count)) : SCALAR);
    if (n->output_count && !failed(cx) && long_list_count(cx, n->drafts)) {
        struct list list = attr_list(n, "value_ints");
        n->drafts->elements.list =
            list.count ? intern_bytes(cx, list.at, (size_t)list.count * sizeof *list.at) : NULL;
    }
    int count;
    element *out = output_values(n, 0, &count);
    for (int i = 0; i < count; i++)
        out[i] =
            integers ? sd_int(cx, value->ints[i]) : real_constant(cx, value->floats[i], SD_FLOAT32);
}

static void constant_of_shape(sd_node *n)
{
    const struct attribute *value = attribute_of_kind(n, "value", ATTRIBUTE_TENSOR);
    sd_tensor fill =
        value ? value->tensor : sd_tensor_of_floats(n->cx, SD_FLOAT32, SCALAR, 1, (double[]){0});
    output_type(n, 0, sd_tensor_dtype(fill));
    struct list sizes = input_list(n, 0);
    output_shape(n, 0, (sd_shape){sizes.count, sizes.at});
    if (sd_tensor_value_count(fill) != 1)
        return;
    int count;
    element *out = output_values(n, 0, &count);
    for (int i = 0; i < count; i++)
        out[i] = fill->elements.values[0];
    output_same_extremes(n, fill);
}

/* An axis counted from either end, clamped to [0, rank]. */
static int clamped(int64_t axis, int rank)
{
    return axis < -rank ? 0 : axis > rank ? rank : (int)(axis < 0 ? axis + rank : axis);
}

static void shape(sd_node *n)
{
    n->cause = CAUSE_INPUT_SHAPE;
    if (!has_rank(input(n, 0))) {
        output_shape(n, 0, SHAPE(unknown(n, CAUSE_INPUT_SHAPE)));
        return;
    }
    sd_shape x = input_shape(n, 0);
    x = axes_between(x, clamped(attr_int(n, "start", 0), x.rank),
                     clamped(attr_int(n, "end", x.rank), x.rank));
    output_shape(n, 0, SHAPE(expr_num(n->cx, x.rank)));
    int count;
    element *out = output_values(n, 0, &count);
    for (int i = 0; i < count; i++)
        out[i] = x.dims[i];
}

static void size(sd_node *n)
{
    output_shape(n, 0, SCALAR);
    int count;
    element *out = output_values(n, 0, &count);
    sd_expr total = element_count(n->cx, input(n, 0));
    if (out)
        *out = total ? total : unknown(n, CAUSE_INPUT_SHAPE);
}

static void integer_range(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_expr start = input_scalar(n, 0), limit = input_scalar(n, 1);
    sd_expr delta = has_input(n, 2) ? input_scalar(n, 2) : ONE;
    need(n, delta, SD_NE, ZERO);
    num sign = known(n, delta, SD_GT, ZERO) ? 1 : known(n, delta, SD_LT, ZERO) ? -1 : 0;
    if (!sign) {
        output_shape(n, 0, SHAPE(unknown_because(n, "the step may have either sign")));
        return;
    }
    sd_expr span = larger(n, expr_combine(cx, sign, limit, -sign, start), ZERO);
    sd_expr length = expr_negate(
        cx, expr_divide_nonzero(cx, expr_negate(cx, span), expr_scale(cx, sign, delta)));
    output_shape(n, 0, SHAPE(length));
    int count;
    element *out = output_values(n, 0, &count);
    for (int i = 0; i < count; i++)
        out[i] = expr_combine(cx, 1, start, i, delta);
    output_progression(n, start, delta);
    sd_expr last = sd_add(cx, start, sd_mul(cx, delta, expr_offset(cx, length, -1)));
    output_extremes(n, sign > 0 ? start : last, sign > 0 ? last : start);
}

static element only_real(sd_node *n, int index)
{
    sd_tensor tensor = input(n, index);
    return tensor->elements.values && tensor->elements.count == 1 && dtype_is_real(tensor->dtype)
               ? tensor->elements.values[0]
               : 0;
}

/* onnxruntime adds up the steps, which is exact for small whole numbers. */
static void count_in_floats(sd_node *n, element start, element delta, sd_expr length)
{
    double first, step, count = (double)expr_constant(n->cx, length);
    if (expr_is_small_int(length) && real_is_constant(n->cx, start, &first) &&
        real_is_constant(n->cx, delta, &step) && first == trunc(first) && step == trunc(step) &&
        (first != 0 || !signbit(first)) && fabs(first) + (count + 1) * fabs(step) <= 0x1p24)
        output_progression(n, DIM((int32_t)first), DIM((int32_t)step));
}

/* onnxruntime subtracts in the input's type, and divides in double. */
static void float_range(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_dtype dtype = input_type(n, 0) == SD_FLOAT64 ? SD_FLOAT64 : SD_FLOAT32;

    element span = real_add(cx, only_real(n, 1), real_negate(cx, only_real(n, 0)), dtype);
    element delta = has_input(n, 2) ? only_real(n, 2) : real_constant(cx, 1, dtype);
    double step;
    if (real_is_constant(cx, delta, &step) && step < 0) {
        span = real_negate(cx, span);
        delta = real_negate(cx, delta);
    }
    sd_expr length = real_to_dim(n, real_divide(cx, span, delta, SD_FLOAT64), UP);
    length = length ? larger(n, length, ZERO) : unknown(n, n->cause);
    output_shape(n, 0, SHAPE(length));
    if (input_type(n, 0) == dtype && has_input(n, 2))
        count_in_floats(n, only_real(n, 0), only_real(n, 2), length);
}

static void range(sd_node *n)
{
    (dtype_is_integer(input_type(n, 0)) ? integer_range : float_range)(n);
}

static const struct rule_row rows[] = {
    {"Constant", .infer = constant},
    {"ConstantOfShape", .infer = constant_of_shape, .since = 9},
    {"Shape", .infer = shape, .types = {SD_INT64}},
    {"Size", .infer = size, .types = {SD_INT64}},
    {"Range", .infer = range, .types = {LIKE(0)}, .alike = ALL_INPUTS, .since = 11},
    {"Range", MICROSOFT, .infer = range, .types = {LIKE(0)}, .alike = ALL_INPUTS},
};

const struct family generator_family = {"Constants and sizes", rows, COUNT_OF(rows)};

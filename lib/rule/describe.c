/* Descriptions, as callers make and read them. */
#include "expr/syntax.h"
#include "rule/real.h"

#include <math.h>

static sd_tensor finish(sd_ctx *cx, struct sd_description draft)
{
    sd_tensor tensor = tensor_intern(cx, &draft);
    return failed(cx) ? NULL : tensor;
}

sd_tensor sd_tensor_new(sd_ctx *cx, sd_dtype dtype, sd_shape shape)
{
    if (shape.rank == SD_NO_RANK)
        shape.dims = NULL;
    else if (!shape_usable(cx, shape))
        return NULL;
    for (int axis = 0; axis < shape.rank; axis++)
        if (expr_range(cx, shape.dims[axis], DECLARED_BOUNDS).high < 0)
            record_error(cx, SD_ERR_ARGUMENT, "dim %d of a tensor is negative", axis);
    return finish(cx, (struct sd_description){.dtype = dtype, .shape = shape});
}

/* Checks the arguments, and says whether the elements are few enough to keep. */
static bool keeps_elements(sd_ctx *cx, sd_tensor plain, size_t count, bool right_type)
{
    if (!right_type)
        return fail(cx, SD_ERR_ARGUMENT, "a tensor of this type cannot have such elements");
    if (!plain || sd_product(cx, plain->shape) != sd_int(cx, (int64_t)count))
        return fail(cx, SD_ERR_ARGUMENT, "%zu elements do not fill the tensor's shape", count);
    return trackable_count(cx, plain->shape) > 0;
}

sd_tensor sd_tensor_of_dims(sd_ctx *cx, sd_dtype dtype, sd_shape shape, size_t count,
                            const sd_expr *values)
{
    sd_tensor plain = sd_tensor_new(cx, dtype, shape);
    if (!keeps_elements(cx, plain, count, dtype_is_integer(dtype)))
        return failed(cx) ? NULL : plain;
    for (size_t i = 0; i < count; i++)
        if (values[i] && !expr_usable(cx, values[i]))
            return NULL;
    return finish(cx, (struct sd_description){SD_TENSOR, dtype, shape, {(uint32_t)count, values}});
}

sd_tensor sd_tensor_of_floats(sd_ctx *cx, sd_dtype dtype, sd_shape shape, size_t count,
                              const double *values)
{
    sd_tensor plain = sd_tensor_new(cx, dtype, shape);
    if (!keeps_elements(cx, plain, count, dtype == SD_FLOAT32 || dtype == SD_FLOAT64))
        return failed(cx) ? NULL : plain;
    element reals[SD_MAX_VALUES];
    for (size_t i = 0; i < count; i++)
        reals[i] = real_constant(cx, values[i], dtype);
    return finish(cx, (struct sd_description){SD_TENSOR, dtype, shape, {(uint32_t)count, reals}});
}

sd_tensor sd_tensor_sequence(sd_ctx *cx, sd_tensor item, sd_expr length)
{
    if (!tensor_usable(cx, item) || (length && !expr_usable(cx, length)))
        return NULL;
    if (length && expr_range(cx, length, DECLARED_BOUNDS).high < 0)
        record_error(cx, SD_ERR_ARGUMENT, "the length of a sequence is negative");
    return finish(cx, (struct sd_description){SD_SEQUENCE, .shape = unknown_tensor.shape,
                                              .length = length, .item = tensor_plain(cx, item)});
}

static sd_tensor or_unknown(sd_tensor tensor)
{
    return tensor ? tensor : &unknown_tensor;
}

sd_container sd_tensor_container(sd_tensor tensor)
{
    return or_unknown(tensor)->container;
}

sd_dtype sd_tensor_dtype(sd_tensor tensor)
{
    return or_unknown(tensor)->dtype;
}

sd_shape sd_tensor_shape(sd_tensor tensor)
{
    return or_unknown(tensor)->shape;
}

sd_tensor sd_tensor_item(sd_tensor tensor)
{
    return or_unknown(tensor)->item;
}

size_t sd_tensor_value_count(sd_tensor tensor)
{
    return or_unknown(tensor)->elements.values ? tensor->elements.count : 0;
}

bool sd_tensor_float(sd_ctx *cx, sd_tensor tensor, size_t index, double *value)
{
    return index < sd_tensor_value_count(tensor) && tensor_usable(cx, tensor) &&
           dtype_is_real(tensor->dtype) &&
           real_is_constant(cx, tensor->elements.values[index], value);
}

sd_expr sd_tensor_value(sd_ctx *cx, sd_tensor tensor, size_t index)
{
    double value;
    if (sd_tensor_float(cx, tensor, index, &value))
        return value == trunc(value) && fabs(value) < 0x1p62 ? sd_int(cx, (int64_t)value)
                                                             : SD_POISON;
    bool there = index < sd_tensor_value_count(tensor) && tensor_usable(cx, tensor);
    return there && dtype_is_integer(tensor->dtype) ? tensor->elements.values[index] : SD_POISON;
}

static void print_tensor(sd_ctx *cx, buffer *out, sd_tensor tensor)
{
    const char *type = sd_dtype_name(tensor->dtype);
    if (tensor->container != SD_TENSOR) {
        if (tensor->container == SD_MAP)
            buffer_puts(cx, out, format(cx, "map from %s to ", type ? type : "?"));
        else
            buffer_puts(cx, out, tensor->container == SD_SEQUENCE ? "sequence of " : "optional ");
        print_tensor(cx, out, tensor->item);
        return;
    }
    buffer_puts(cx, out, type ? type : "?");
    buffer_puts(cx, out, has_rank(tensor) ? " [" : type ? " ?" : "");
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        buffer_puts(cx, out, axis ? ", " : "");
        buffer_puts(cx, out, show(cx, tensor->shape.dims[axis]));
    }
    buffer_puts(cx, out, has_rank(tensor) ? "]" : "");
}

const char *sd_tensor_text(sd_ctx *cx, sd_tensor tensor)
{
    if (!tensor_usable(cx, or_unknown(tensor)))
        return NULL;
    buffer out = {0};
    print_tensor(cx, &out, or_unknown(tensor));
    return buffer_finish(cx, &out);
}

const char *show_tensor(sd_ctx *cx, sd_tensor tensor)
{
    const char *text = sd_tensor_text(cx, tensor);
    return text ? text : "?";
}

/* Encodes the nodes and tensors that edits add. */
#include "onnx/onnx.h"

/* AttributeType. */
enum { FLOAT = 1, INT, STRING, TENSOR, FLOATS = 6, INTS, STRINGS };

static void put_little_endian(sd_ctx *cx, buffer *out, uint64_t bits, size_t width)
{
    for (size_t i = 0; i < width; i++)
        (void)vec_push(cx, out, (char)(bits >> 8 * i));
}

static uint64_t bits_of_float(double value, sd_dtype dtype)
{
    union {
        double wide;
        uint64_t wide_bits;
        float narrow;
        uint32_t narrow_bits;
    } number = {value};
    if (dtype == SD_FLOAT64)
        return number.wide_bits;
    number.narrow = (float)value;
    return number.narrow_bits;
}

static uint64_t bits_of_element(sd_ctx *cx, sd_tensor tensor, size_t index)
{
    double real;
    int64_t whole = 0, first, step;
    const struct elements *elements = &tensor->elements;
    if (!elements->values && elements->first && sd_to_int(cx, elements->first, &first) &&
        sd_to_int(cx, elements->step, &step)) {
        uint64_t bits = (uint64_t)first + index * (uint64_t)step;
        return dtype_is_real(tensor->dtype) ? bits_of_float((double)(int64_t)bits, tensor->dtype)
                                            : bits;
    }
    if ((tensor->dtype == SD_FLOAT32 || tensor->dtype == SD_FLOAT64) &&
        sd_tensor_float(cx, tensor, index, &real))
        return bits_of_float(real, tensor->dtype);
    sd_expr value =
        dtype_is_integer(tensor->dtype) ? sd_tensor_value(cx, tensor, index) : SD_POISON;
    if (!value || !sd_to_int(cx, value, &whole))
        record_error(cx, SD_ERR_ARGUMENT,
                     "element %zu of a new tensor is no constant that can be stored", index);
    return (uint64_t)whole;
}

void write_new_tensor(sd_ctx *cx, buffer *out, sd_tensor tensor)
{
    sd_expr size = element_count(cx, tensor);
    num count = expr_constant(cx, size);
    if (!all_small_ints(tensor->shape) || !expr_is_small_int(size)) {
        record_error(cx, SD_ERR_ARGUMENT, "a new tensor must be small, and have a constant shape");
        return;
    }
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        wire_put_header(cx, out, TENSOR_DIMS,
                        (uint64_t)expr_constant(cx, tensor->shape.dims[axis]));
    wire_put_header(cx, out, TENSOR_DTYPE, tensor->dtype);
    wire_put_header(cx, out, TENSOR_RAW, (size_t)count * width_of(tensor->dtype));
    for (size_t i = 0; i < (size_t)count && !failed(cx); i++)
        put_little_endian(cx, out, bits_of_element(cx, tensor, i), width_of(tensor->dtype));
}

static void write_entry(sd_ctx *cx, buffer *out, const struct attribute *attribute, uint32_t index)
{
    bool list = attribute->is_list;
    size_t start = out->count;
    if (attribute->kind == ATTRIBUTE_INTS) {
        wire_put_header(cx, out, list ? ATTR_INTS : ATTR_INT, (uint64_t)attribute->ints[index]);
    } else if (attribute->kind == ATTRIBUTE_FLOATS) {
        (void)vec_push(cx, out, list ? ATTR_FLOATS : ATTR_FLOAT); /* a tag of one byte */
        put_little_endian(cx, out, bits_of_float(attribute->floats[index], SD_FLOAT32),
                          sizeof(float));
    } else if (attribute->kind == ATTRIBUTE_STRINGS) {
        wire_put_bytes(cx, out, list ? ATTR_STRINGS : ATTR_STRING, attribute->strings[index]);
    } else {
        write_new_tensor(cx, out, attribute->tensor);
        wire_wrap(cx, out, ATTR_TENSOR, start);
    }
}

void write_new_node(sd_ctx *cx, buffer *out, const struct graph_node *node)
{
    static const uint8_t types[][2] = {[ATTRIBUTE_INTS] = {INT, INTS},
                                       [ATTRIBUTE_FLOATS] = {FLOAT, FLOATS},
                                       [ATTRIBUTE_STRINGS] = {STRING, STRINGS},
                                       [ATTRIBUTE_TENSOR] = {TENSOR, TENSOR}};
    if (node->name.size)
        wire_put_bytes(cx, out, NODE_NAME, node->name);
    wire_put_bytes(cx, out, NODE_OP_TYPE, node->operation->name);
    if (node->operation->domain.size)
        wire_put_bytes(cx, out, NODE_DOMAIN, node->operation->domain);
    for (uint32_t k = 0; k < node->attribute_count; k++) {
        const struct attribute *attribute = &node->attributes[k];
        size_t start = out->count;
        wire_put_bytes(cx, out, ATTR_NAME, attribute->name);
        for (uint32_t i = 0; i < attribute->count; i++)
            write_entry(cx, out, attribute, i);
        wire_put_header(cx, out, ATTR_TYPE, types[attribute->kind][attribute->is_list]);
        wire_wrap(cx, out, NODE_ATTRIBUTE, start);
    }
}

/* Quantization, and the quantized operators that have no family of their own. */
#include "rule/operands.h"
#include "rule/values.h"

/* Input 1 has one scale, one for each index of an axis, or one for each block along it. */
static void scaled(sd_node *n)
{
    sd_shape x = input_shape(n, 0);
    output_shape(n, 0, x);
    int64_t axis = attr_int(n, "axis", 1), block = attr_int(n, "block_size", 0);
    if (axis < -x.rank || axis >= x.rank) /* unused if there is one scale */
        return;
    int along = axis_index(n, axis, x.rank);
    if (block > 0 && rank_of(n, 1) == x.rank)
        need_shape(n, 1,
                   with_dim(n, x, along, sd_ceildiv(n->cx, x.dims[along], sd_int(n->cx, block))));
    else if (!block && rank_of(n, 1) == 1)
        need_to_fit(n, 1, SHAPE(x.dims[along]));
}

static void quantize_linear(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "output_dtype", has_input(n, 2) ? input_type(n, 2) : SD_UINT8));
    scaled(n);
}

static void dequantize_linear(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "output_dtype", input_type(n, 1)));
    scaled(n);
}

static void dynamic_quantize_linear(sd_node *n)
{
    output_shape(n, 1, SCALAR);
    output_shape(n, 2, SCALAR);
    like_input(n);
}

static void dequantize_with_order(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "to", SD_NO_DTYPE));
    like_input(n);
}

static sd_shape broadcast_with(sd_node *n, sd_shape shape, int index)
{
    return broadcast(n, shape, input_shape(n, index));
}

/* In these, each operand is followed by its scale and zero point. */
static void qlinear_binary(sd_node *n)
{
    output_shape(n, 0, broadcast_with(n, input_shape(n, 0), 3));
}

static void qlinear_where(sd_node *n)
{
    output_shape(n, 0, broadcast_with(n, broadcast_with(n, input_shape(n, 0), 1), 4));
}

static void qlinear_concat(sd_node *n)
{
    int count = n->input_count / 3;
    sd_tensor *parts = scratch(n, (size_t)count + 1, sizeof(sd_tensor));
    for (int i = 0; parts && i < count; i++)
        parts[i] = tensor_plain(n->cx, input(n, 2 + 3 * i));
    if (!count)
        reject(n, "there is nothing to join");
    if (!failed(n->cx))
        concatenate(n, parts, count, attr_int(n, "axis", 0));
}

static void mul_integer(sd_node *n)
{
    output_shape(n, 0, broadcast_with(n, input_shape(n, 0), 2));
}

/* A Gather that also unpacks: a byte of uint8 data holds 8/bits elements of the last axis. */
static void gather_block_quantized(sd_node *n)
{
    sd_shape data = input_ranked(n, 0, 1, SD_MAX_RANK), indices = input_shape(n, 1);
    int axis = attr_axis(n, "gather_axis", 0, data.rank);
    int64_t bits = attr_int(n, "bits", 4);
    if (!input_type(n, 0) || bits < 1 || bits > 8) {
        give_up(n, "the packing of the data is unknown");
        return;
    }
    need_indices_within(n, 1, sd_sub(n->cx, ZERO, data.dims[axis]), data.dims[axis]);
    if (input_type(n, 0) == SD_UINT8)
        data = with_dim(n, data, data.rank - 1, sd_mul(n->cx, from_end(data, 1), DIM(8 / bits)));
    sd_shape front = joined(n, axes_between(data, 0, axis), indices);
    output_shape(n, 0, joined(n, front, axes_between(data, axis + 1, data.rank)));
}

/* Packed bytes, and then the input's shape and strides. */
static void quantize_blocks(sd_node *n)
{
    n->reason = "it depends on the hardware's format";
    output_shape(n, 0, SHAPE(SD_POISON));
    sd_shape x = input_shape(n, 0);
    output_shape(n, 1, SHAPE(DIM(x.rank)));
    output_shape(n, 2, SHAPE(DIM(x.rank)));
    int count;
    element *out = output_values(n, 1, &count);
    for (int i = 0; i < count; i++)
        out[i] = x.dims[i];
}

static void dequantize_blocks(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "dtype", SD_NO_DTYPE));
    output_shape(n, 0, input_sizes(n, 1, 0, SD_MAX_RANK));
}

static const struct rule_row rows[] = {
    {"DequantizeBFP", MICROSOFT, .infer = dequantize_blocks},
    {"QuantizeBFP", MICROSOFT, .infer = quantize_blocks, .types = {SD_UINT8, SD_INT64}},
    {"QuantizeWithOrder", MICROSOFT, .infer = like_input, .types = {SD_INT8}},
    {"DequantizeLinear", .infer = dequantize_linear, .alike = INPUT(0) | INPUT(2), .since = 10},
    {"DynamicQuantizeLinear", .infer = dynamic_quantize_linear,
     .types = {SD_UINT8, SD_FLOAT32, SD_UINT8}, .since = 11},
    {"QuantizeLinear", .infer = quantize_linear, .since = 10},
    {"DequantizeLinear", MICROSOFT, .infer = dequantize_linear, .alike = INPUT(0) | INPUT(2)},
    {"DequantizeWithOrder", MICROSOFT, .infer = dequantize_with_order},
    {"GatherBlockQuantized", MICROSOFT, .infer = gather_block_quantized, .types = {LIKE(2)},
     .alike = INPUT(0) | INPUT(3)},
    {"MulInteger", MICROSOFT, .infer = mul_integer, .types = {SD_INT32}, .alike = ALL_INPUTS},
    {"QLinearAdd", MICROSOFT, .infer = qlinear_binary, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(3) | INPUT(5) | INPUT(7)},
    {"QLinearConcat", MICROSOFT, .infer = qlinear_concat, .types = {LIKE(1)}},
    {"QLinearLeakyRelu", MICROSOFT, .infer = like_input, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(4)},
    {"QLinearMul", MICROSOFT, .infer = qlinear_binary, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(3) | INPUT(5) | INPUT(7)},
    {"QLinearSigmoid", MICROSOFT, .infer = like_input, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(4)},
    {"QLinearSoftmax", MICROSOFT, .infer = like_input, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(4)},
    {"QLinearWhere", MICROSOFT, .infer = qlinear_where, .types = {LIKE(1)},
     .alike = INPUT(1) | INPUT(3) | INPUT(4) | INPUT(6) | INPUT(8)},
    {"QuantizeLinear", MICROSOFT, .infer = quantize_linear, .alike = FIRST_INPUTS(2)},
};

const struct family quantization_family = {"Quantization", rows, COUNT_OF(rows)};

/* Operators of onnxruntime's that are a standard one with another layout or other inputs. */
#include "rule/cost.h"
#include "rule/window.h"

extern const struct family convolution_family, image_family, matrix_family, normalization_family,
    pooling_family, reduce_family, resize_family;

/* The first row of that name, which is the standard one if there is one. */
static const struct rule_row *row_named(struct slice name)
{
    static const struct family *const families[] = {
        &convolution_family, &image_family,  &matrix_family, &normalization_family,
        &pooling_family,     &reduce_family, &resize_family};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (size_t k = 0; k < families[i]->count; k++)
            if (slice_is(name, families[i]->rows[k].name))
                return &families[i]->rows[k];
    return NULL;
}

static void infer_with(sd_node *n, struct slice name, const sd_tensor *inputs, int count)
{
    const sd_tensor *own = n->inputs;
    int own_count = n->input_count;
    const struct rule_row *row = row_named(name);
    if (!row || !inputs)
        return;
    n->inputs = inputs;
    n->input_count = count;
    row->infer(n);
    n->inputs = own;
    n->input_count = own_count;
}

/* ---- com.ms.internal.nhwc: input 0 and the images that come out have their channels last ---- */

static sd_shape relaid(sd_node *n, sd_shape shape, enum layout from, enum layout to)
{
    return shape.rank < 3 ? shape : image_shape(n, image_of(shape, from), to);
}

static void infer_channels_last(sd_node *n, struct slice name, const sd_tensor *given, int count)
{
    sd_shape x = relaid(n, input_shape(n, 0), CHANNELS_LAST, CHANNELS_FIRST);
    if (failed(n->cx))
        return;
    sd_tensor *inputs = arena_copy(n->cx, &n->scratch, given, (size_t)count * sizeof(sd_tensor));
    if (inputs)
        inputs[0] =
            tensor_intern(n->cx, &(struct sd_description){.dtype = input_type(n, 0), .shape = x});
    infer_with(n, name, inputs, count);
    for (int i = 0; i < n->output_count; i++) {
        sd_shape y = n->drafts[i].shape;
        n->drafts[i].shape = unknown_tensor.shape; /* in case the rule has given up */
        output_shape(n, i, relaid(n, y, CHANNELS_FIRST, CHANNELS_LAST));
    }
}

static void as_it_is(sd_node *n)
{
    infer_with(n, n->op, n->inputs, n->input_count);
}

static void channels_last(sd_node *n)
{
    if (attr_layout(n) == CHANNELS_LAST)
        as_it_is(n);
    else
        infer_channels_last(n, n->op, n->inputs, n->input_count);
}

static void unpool(sd_node *n)
{
    if (has_input(n, 2))
        give_up(n, "the layout of its output_shape is not specified");
    infer_channels_last(n, n->op, (sd_tensor[]){input(n, 0)}, 1);
}

static void quantized_conv_transpose(sd_node *n)
{
    infer_channels_last(n, slice_of("ConvTranspose"), (sd_tensor[]){input(n, 0), input(n, 3)}, 2);
}

/* A convolution's cost does not depend on the layout of its images. */
static sd_expr standard_cost(sd_node *n)
{
    const struct rule_row *row = row_named(n->op);
    return row && row->cost ? row->cost(n) : no_formula(n);
}

/* ---- com.microsoft ---- */

static void reduce_data(sd_node *n)
{
    infer_with(n, slice_of("ReduceMean"), (sd_tensor[]){input(n, 0)}, 1);
}

static void reduce_integers(sd_node *n)
{
    if (input_type(n, 0))
        output_type(n, 0, input_type(n, 0) == SD_UINT8 ? SD_UINT32 : SD_INT32);
    reduce_data(n);
}

static void embedding(sd_node *n)
{
    output_shape(n, 0, joined(n, input_shape(n, 1), SHAPE(input_ranked(n, 0, 2, 2).dims[1])));
}

static void ordered_matmul(sd_node *n)
{
    infer_with(n, slice_of("MatMul"), (sd_tensor[]){input(n, 0), input(n, 2)}, 2);
}

static sd_expr ordered_matmul_cost(sd_node *n)
{
    return sd_mul(n->cx, elements_out(n, 0), from_end(input_shape(n, 0), 1));
}

static void sparse_matmul(sd_node *n)
{
    infer_with(n, slice_of("Gemm"), (sd_tensor[]){input(n, 0), input(n, 1)}, 2);
}

static const struct rule_row rows[] = {
    {"AveragePool", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"BatchNormalization", NHWC, .infer = channels_last, .types = {LIKE(0), LIKE(3)}},
    {"Conv", NHWC, .infer = channels_last, .cost = standard_cost, .types = {LIKE(0)}},
    {"ConvTranspose", NHWC, .infer = channels_last, .cost = standard_cost, .types = {LIKE(0)}},
    {"DepthToSpace", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"GlobalAveragePool", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"GlobalLpPool", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"GlobalMaxPool", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"GridSample", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"InstanceNormalization", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"LRN", NHWC, .infer = like_input, .types = {LIKE(0)}},
    {"LpPool", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"MaxPool", NHWC, .infer = channels_last, .types = {LIKE(0), SD_INT64}},
    {"MaxUnpool", NHWC, .infer = unpool, .types = {LIKE(0)}},
    {"QLinearAveragePool", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"QLinearConv", NHWC, .infer = channels_last, .cost = standard_cost, .types = {LIKE(7)}},
    {"QLinearConvTranspose", NHWC, .infer = quantized_conv_transpose, .cost = no_formula,
     .types = {LIKE(7)}},
    {"Resize", NHWC, .infer = as_it_is, .types = {LIKE(0)}}, /* its scales are moved too */
    {"SpaceToDepth", NHWC, .infer = channels_last, .types = {LIKE(0)}},
    {"QLinearReduceMean", MICROSOFT, .infer = reduce_data, .types = {LIKE(0)}},
    {"QOrderedMatMul", MICROSOFT, .infer = ordered_matmul, .cost = ordered_matmul_cost,
     .types = {LIKE(0)}},
    {"ReduceSumInteger", MICROSOFT, .infer = reduce_integers},
    {"SparseToDenseMatMul", MICROSOFT, .infer = sparse_matmul, .cost = no_formula,
     .types = {LIKE(1)}},
    {"TorchEmbedding", MICROSOFT, .infer = embedding, .types = {LIKE(0)}},
};

const struct family variant_family = {"Variants of standard operators", rows, COUNT_OF(rows)};

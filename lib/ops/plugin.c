/* TensorRT's plugins, which exporters put in the default domain or in one of their own. */
#include "rule/operands.h"

/* For each image: how many boxes are kept, and then the boxes, scores and classes, padded. */
static void efficient_nms(sd_node *n)
{
    sd_expr batch = input_ranked(n, 1, 3, 4).dims[0], most = attr_size(n, "max_output_boxes");
    output_shape(n, 0, SHAPE(batch, ONE));
    output_shape(n, 1, SHAPE(batch, most, DIM(4)));
    output_shape(n, 2, SHAPE(batch, most));
    output_shape(n, 3, SHAPE(batch, most));
}

/* A patch of some feature map for each box. */
static void pyramid_patches(sd_node *n)
{
    sd_shape boxes = input_ranked(n, 0, 3, 3);
    sd_expr channels = input_ranked(n, 1, 4, 4).dims[1], side = attr_size(n, "pooled_size");
    output_shape(n, 0, SHAPE(boxes.dims[0], boxes.dims[1], channels, side, side));
}

static const struct rule_row rows[] = {
    {"DisentangledAttention_TRT", .infer = like_input, .types = {LIKE(0)}},
    {"EfficientNMS_TRT", .infer = efficient_nms, .types = {SD_INT32, LIKE(0), LIKE(0), SD_INT32}},
    {"MultilevelCropAndResize_TRT", .infer = pyramid_patches, .types = {LIKE(0)}},
    {"PyramidROIAlign_TRT", .infer = pyramid_patches, .types = {LIKE(0)}},
    {"EfficientNMS_TRT", TENSORRT, .infer = efficient_nms,
     .types = {SD_INT32, LIKE(0), LIKE(0), SD_INT32}},
};

const struct family plugin_family = {"TensorRT plugins", rows, COUNT_OF(rows)};

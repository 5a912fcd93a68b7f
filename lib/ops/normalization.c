/* Normalizations, alone and fused with an embedding or a residual sum. */
#include "ops/operands.h"

/* Outputs 1 and 2 are statistics over the axes from `axis` on. */
static void output_statistics(sd_node *n, sd_shape x, int axis)
{
    if (n->output_count < 2)
        return;
    struct dims reduced = dims_of(x);
    for (int i = axis; i < x.rank; i++)
        reduced.at[i] = ONE;
    output_shape(n, 1, shape_of(&reduced));
    output_shape(n, 2, shape_of(&reduced));
}

static void layer_normalization(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    for (int i = 1; i < n->output_count; i++)
        output_type(n, i, attr_dtype(n, "stash_type", SD_FLOAT32));
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    need_to_fit(n, 1, x);
    need_to_fit(n, 2, x);
    output_shape(n, 0, x);
    output_statistics(n, x, attr_axis(n, "axis", -1, x.rank));
}

/* The inputs after the first have a value for each channel, and so do the other outputs. */
static void batch_normalization(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    sd_shape channels = SHAPE(x.rank > 1 ? x.dims[1] : ONE);
    if (n->opset >= 7 && !attr_int(n, "spatial", 1) && x.rank > 1)
        channels = axes_between(x, 1, x.rank);
    for (int i = 1; i < n->input_count; i++)
        need_shape(n, i, channels);
    output_shape(n, 0, x);
    for (int i = 1; i < n->output_count; i++)
        output_shape(n, i, channels);
}

static void instance_normalization(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    need_shape(n, 1, SHAPE(x.dims[1]));
    need_shape(n, 2, SHAPE(x.dims[1]));
    output_shape(n, 0, x);
}

static void group_normalization(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    sd_expr left_over = sd_mod(cx, x.dims[1], attr_size(n, "num_groups"));
    if (left_over != ZERO)
        need_unless_empty(n, sd_product(cx, x), left_over, SD_EQ, ZERO);
    output_shape(n, 0, x);
}

/* Normalizes input + skip; output 3 is that sum. The skip may lack the batch. */
static void skip_layer_normalization(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_shape x = input_ranked(n, 0, 2, 3);
    if (rank_of(n, 1) != SD_NO_RANK) {
        sd_shape skip = input_ranked(n, 1, 2, 3);
        same_dim(n, from_end(x, 2), from_end(skip, 2));
        same_dim(n, from_end(x, 1), from_end(skip, 1));
    }
    for (int i = 2; i < n->input_count; i++)
        need_shape(n, i, SHAPE(from_end(x, 1)));
    output_shape(n, 0, x);
    output_statistics(n, x, x.rank - 1);
    output_shape(n, 3, x);
}

/* Sums the embeddings of words, positions and segments. Output 1 has a length for each row. */
static void embed(sd_node *n, bool has_positions)
{
    sd_shape ids = input_ranked(n, 0, 2, 2);
    sd_shape words = input_ranked(n, 2, 2, 2), positions = input_ranked(n, 3, 2, 2);
    sd_expr batch = ids.dims[0], length = ids.dims[1];
    need_shape(n, 1, ids);
    need_shape(n, 7, ids);
    if (!has_positions)
        need_unless_empty(n, batch, length, SD_LE, positions.dims[0]);
    else if (known(n, batch, SD_GE, ONE))
        need_indices_within(n, 8, ZERO, positions.dims[0]);
    sd_shape y = SHAPE(batch, length, same_dim(n, words.dims[1], positions.dims[1]));
    output_shape(n, 0, y);
    output_shape(n, 1, SHAPE(batch));
    output_shape(n, 2, y);
}

static void embed_layer_normalization(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    embed(n, has_input(n, 8));
}

static void quantized_embed_layer_normalization(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    embed(n, false);
}

static const struct rule_row onnx_rows[] = {
    {"BatchNormalization", batch_normalization, "03"},
    {"GroupNormalization", group_normalization, "0"},
    {"InstanceNormalization", instance_normalization, "0"},
    {"LRN", like_input, "0"},
    {"LayerNormalization", layer_normalization, "0?"},
    {"LpNormalization", like_input, "0"},
    {"MeanVarianceNormalization", like_input, "0"},
    {"RMSNormalization", layer_normalization, "1"},
    {"SimplifiedLayerNormalization", layer_normalization, "1?"},
    {NULL},
};

static const struct rule_row microsoft_rows[] = {
    {"EmbedLayerNormalization", embed_layer_normalization, "2i2"},
    {"GroupNorm", like_input, "0"},
    {"QEmbedLayerNormalization", quantized_embed_layer_normalization, "fi"},
    {"QOrderedLayerNormalization", like_input, "0"},
    {"SkipGroupNorm", all_like_input, "0"},
    {"SkipLayerNormalization", skip_layer_normalization, "0ff0"},
    {"SkipSimplifiedLayerNormalization", skip_layer_normalization, "0ff0"},
    {NULL},
};

const struct family normalization_family = {"Normalization", "", onnx_rows};
const struct family microsoft_normalization_family = {"Normalization", "com.microsoft",
                                                      microsoft_rows};

/* Normalizations, alone and fused with an embedding or a residual sum. */
#include "rule/operands.h"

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

static void layer_normalization(sd_node *n)
{
    for (int i = 1; i < n->output_count; i++)
        output_type(n, i, attr_dtype(n, "stash_type", SD_FLOAT32));
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    need_to_fit(n, 1, x);
    need_to_fit(n, 2, x);
    output_shape(n, 0, x);
    output_statistics(n, x, attr_axis(n, "axis", -1, x.rank));
}

/* The inputs after the first have a value for each channel, and so do the other outputs. */
static void batch_normalization(sd_node *n)
{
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

static void instance_normalization(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    need_shape(n, 1, SHAPE(x.dims[1]));
    need_shape(n, 2, SHAPE(x.dims[1]));
    output_shape(n, 0, x);
}

static void group_normalization(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    sd_expr left_over = sd_mod(n->cx, x.dims[1], attr_size(n, "num_groups"));
    if (left_over != ZERO)
        need_unless_empty(n, sd_product(n->cx, x), left_over, SD_EQ, ZERO);
    output_shape(n, 0, x);
}

/* Normalizes input + skip; output 3 is that sum. The skip may lack the batch. */
static void skip_layer_normalization(sd_node *n)
{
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

static void embed_layer_normalization(sd_node *n)
{
    embed(n, has_input(n, 8));
}

static void quantized_embed_layer_normalization(sd_node *n)
{
    embed(n, false);
}

static const struct rule_row rows[] = {
    {"BatchNormalization", .infer = batch_normalization, .types = {LIKE(0), LIKE(3)},
     .alike = INPUT(1) | INPUT(2)},
    {"GroupNormalization", .infer = group_normalization, .types = {LIKE(0)}, .alike = ALL_INPUTS,
     .since = 18},
    {"InstanceNormalization", .infer = instance_normalization, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"LRN", .infer = like_input, .types = {LIKE(0)}},
    {"LayerNormalization", .infer = layer_normalization, .types = {LIKE(0), BY_RULE},
     .alike = INPUT(1) | INPUT(2)},
    {"LpNormalization", .infer = like_input, .types = {LIKE(0)}},
    {"MeanVarianceNormalization", .infer = like_input, .types = {LIKE(0)}},
    {"RMSNormalization", .infer = layer_normalization, .types = {LIKE(1)}, .since = 23},
    {"SimplifiedLayerNormalization", .infer = layer_normalization, .types = {LIKE(1), BY_RULE}},
    {"EmbedLayerNormalization", MICROSOFT, .infer = embed_layer_normalization,
     .types = {LIKE(2), SD_INT32, LIKE(2)},
     .alike = INPUT(2) | INPUT(3) | INPUT(4) | INPUT(5) | INPUT(6)},
    {"GroupNorm", MICROSOFT, .infer = like_input, .types = {LIKE(0)}, .alike = INPUT(1) | INPUT(2)},
    {"QEmbedLayerNormalization", MICROSOFT, .infer = quantized_embed_layer_normalization,
     .types = {SD_FLOAT32, SD_INT32},
     .alike = INPUT(2) | INPUT(3) | INPUT(4) | INPUT(5) | INPUT(6) | INPUT(13) | INPUT(14) |
              INPUT(15) | INPUT(16) | INPUT(17)},
    {"QOrderedLayerNormalization", MICROSOFT, .infer = like_input, .types = {LIKE(0)},
     .alike = INPUT(1) | INPUT(4)},
    {"SkipGroupNorm", MICROSOFT, .infer = all_like_input, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(3) | INPUT(4)},
    {"SkipLayerNormalization", MICROSOFT, .infer = skip_layer_normalization,
     .types = {LIKE(0), SD_FLOAT32, SD_FLOAT32, LIKE(0)}, .alike = ALL_INPUTS},
    {"SkipSimplifiedLayerNormalization", MICROSOFT, .infer = skip_layer_normalization,
     .types = {LIKE(0), SD_FLOAT32, SD_FLOAT32, LIKE(0)}, .alike = ALL_INPUTS},
};

const struct family normalization_family = {"Normalization", rows, COUNT_OF(rows)};

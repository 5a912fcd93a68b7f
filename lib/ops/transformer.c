/* onnxruntime's operators for the rest of a transformer: activations, experts and generation. */
#include "ops/operands.h"

/* Input 1, if there is one, is a bias along the last axis. */
static void biased(sd_ctx *cx, sd_node *n)
{
    like_input(cx, n);
    if (has_input(n, 1))
        need_shape(n, 1, SHAPE(from_end(input_ranked(n, 0, 1, SD_MAX_RANK), 1)));
}

/* One half of the last axis gates the other. */
static void bias_split_gelu(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_shape x = input_ranked(n, 0, 3, 3);
    output_shape(n, 0, with_dim(n, x, 2, divide_evenly(n, x.dims[2], DIM(2))));
}

/* The router has a row for each token. */
static void mixture_of_experts(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, 3);
    if (rank_of(n, 1) == 2)
        same_dim(n, input_shape(n, 1).dims[0], sd_product(cx, axes_between(x, 0, x.rank - 1)));
    output_shape(n, 0, x);
}

static void remove_padding(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3), tokens = axes_between(x, 0, 2);
    output_shape(n, 0, SHAPE(unknown_up_to(n, sd_product(cx, tokens)), x.dims[2]));
    output_shape(n, 1, tokens);
    output_shape(n, 2, SHAPE(sd_add(cx, x.dims[0], ONE)));
    output_shape(n, 3, SHAPE(ONE));
}

static void restore_padding(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_expr width = input_ranked(n, 0, 2, 2).dims[1];
    output_shape(n, 0, joined(n, input_ranked(n, 1, 2, 2), SHAPE(width)));
}

/* Sequences are padded to max_length, which is input 1. */
static void greedy_search(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_expr batch = input_ranked(n, 0, 2, 2).dims[0];
    output_shape(n, 0, SHAPE(batch, input_size(n, 1)));
}

static void beam_search(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_expr batch = input_ranked(n, 0, 2, 3).dims[0], returned = input_size(n, 4);
    output_shape(n, 0, SHAPE(batch, returned, input_size(n, 1)));
    output_shape(n, 1, SHAPE(batch, returned));
}

static void ngram_repeat_block(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    output_like(n, 0, 1);
}

static const struct rule_row microsoft_rows[] = {
    {"BeamSearch", beam_search, "i55?"},
    {"BiasAdd", biased, "0"},
    {"BiasDropout", all_like_input, "0b"},
    {"BiasGelu", biased, "0"},
    {"BiasSoftmax", like_input, "0"},
    {"BiasSplitGelu", bias_split_gelu, "0"},
    {"FastGelu", biased, "0"},
    {"Gelu", like_input, "0"},
    {"GreedySearch", greedy_search, "i"},
    {"MoE", mixture_of_experts, "0"},
    {"NGramRepeatBlock", ngram_repeat_block, "1"},
    {"QMoE", mixture_of_experts, "0"},
    {"QOrderedGelu", like_input, "0"},
    {"QuickGelu", like_input, "0"},
    {"RemovePadding", remove_padding, "0i"},
    {"RestorePadding", restore_padding, "0"},
    {"Sampling", greedy_search, "i?"},
    {"WhisperBeamSearch", beam_search, "i55?"},
    {NULL},
};

const struct family transformer_family = {"Transformer layers", "com.microsoft", microsoft_rows};

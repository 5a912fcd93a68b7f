/* onnxruntime's operators for the rest of a transformer: activations, experts and generation. */
#include "rule/cost.h"
#include "rule/operands.h"

/* Input 1, if there is one, is a bias along the last axis. */
static void biased(sd_node *n)
{
    like_input(n);
    if (has_input(n, 1))
        need_shape(n, 1, SHAPE(from_end(input_ranked(n, 0, 1, SD_MAX_RANK), 1)));
}

/* One half of the last axis gates the other. */
static void bias_split_gelu(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3);
    output_shape(n, 0, with_dim(n, x, 2, divide_evenly(n, x.dims[2], DIM(2))));
}

/* The router has a row for each token. */
static void mixture_of_experts(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, 3);
    if (rank_of(n, 1) == 2)
        same_dim(n, input_shape(n, 1).dims[0], sd_product(n->cx, axes_between(x, 0, x.rank - 1)));
    output_shape(n, 0, x);
}

static void remove_padding(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3), tokens = axes_between(x, 0, 2);
    output_shape(n, 0,
                 SHAPE(unknown_up_to(n, sd_product(n->cx, tokens), input_cause(n, 1)), x.dims[2]));
    output_shape(n, 1, tokens);
    output_shape(n, 2, SHAPE(sd_add(n->cx, x.dims[0], ONE)));
    output_shape(n, 3, SHAPE(ONE));
}

static void restore_padding(sd_node *n)
{
    sd_expr width = input_ranked(n, 0, 2, 2).dims[1];
    output_shape(n, 0, joined(n, input_ranked(n, 1, 2, 2), SHAPE(width)));
}

/* Sequences are padded to max_length, which is input 1. */
static void greedy_search(sd_node *n)
{
    sd_expr batch = input_ranked(n, 0, 2, 2).dims[0];
    output_shape(n, 0, SHAPE(batch, input_size(n, 1)));
}

static void beam_search(sd_node *n)
{
    sd_expr batch = input_ranked(n, 0, 2, 3).dims[0], returned = input_size(n, 4);
    output_shape(n, 0, SHAPE(batch, returned, input_size(n, 1)));
    output_shape(n, 1, SHAPE(batch, returned));
}

static void ngram_repeat_block(sd_node *n)
{
    output_like(n, 0, 1);
}

/* The mask has a bit for each element, in words of 32. */
static void bitmask_dropout(sd_node *n)
{
    like_input(n);
    output_shape(n, 1, SHAPE(sd_ceildiv(n->cx, sd_product(n->cx, input_shape(n, 0)), DIM(32))));
}

/* Packed tokens have their batch and length in input 6. */
static void gated_position_bias(sd_node *n)
{
    sd_shape tokens = has_input(n, 6) ? input_ranked(n, 6, 2, 2) : input_ranked(n, 0, 3, 3);
    output_shape(n, 0,
                 SHAPE(tokens.dims[0], attr_size(n, "num_heads"), tokens.dims[1], tokens.dims[1]));
}

/* The query is [length, batch, hidden]. Flags among the inputs choose what the caches hold. */
static void decoder_attention(sd_node *n)
{
    sd_shape query = input_ranked(n, 0, 3, 3);
    output_shape(n, 0, query);
    sd_expr heads = attr_size(n, "num_heads"), size = divide_evenly(n, query.dims[2], heads);
    sd_expr cached = n->output_count > 1 ? unknown(n, n->cause) : SD_POISON;
    for (int i = 1; i <= 2; i++)
        output_shape(n, i, SHAPE(query.dims[1], heads, cached, size));
}

static void ordered_attention(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3);
    output_shape(n, 0, with_dim(n, x, 2, input_ranked(n, 7, 2, 2).dims[1]));
}

static void bifurcation_detector(sd_node *n)
{
    output_shape(n, 0, has_input(n, 3) ? SHAPE(SD_POISON) : input_shape(n, 1));
    output_shape(n, 1, input_shape(n, 2));
}

/* ---- Costs: each token goes through the two or three matrices of k experts ---- */

/* The matrices are every `stride` inputs from input 2 on, with `packed` weights in an element. */
static sd_expr experts_cost(sd_node *n, int stride, sd_expr packed)
{
    sd_ctx *cx = n->cx;
    sd_shape x = input_ranked(n, 0, 2, 3);
    sd_expr weights = ZERO;
    for (int index = 2; index <= 2 + 2 * stride; index += stride)
        if (has_input(n, index))
            weights = sd_add(cx, weights,
                             sd_product(cx, axes_between(input_ranked(n, index, 3, 3), 1, 3)));
    return sd_product(cx, joined(n, axes_between(x, 0, x.rank - 1),
                                 SHAPE(attr_size_or_one(n, "k"), weights, packed)));
}

static sd_expr moe_cost(sd_node *n)
{
    return experts_cost(n, 2, ONE);
}

static sd_expr quantized_moe_cost(sd_node *n)
{
    int64_t bits = attr_int(n, "expert_weight_bits", 4);
    return bits == 2 || bits == 4 || bits == 8 ? experts_cost(n, 3, DIM(8 / bits)) : no_formula(n);
}

static const struct rule_row rows[] = {
    {"BifurcationDetector", MICROSOFT, .infer = bifurcation_detector, .types = {SD_INT64}},
    {"BitmaskBiasDropout", MICROSOFT, .infer = bitmask_dropout, .random = true,
     .types = {LIKE(0), SD_UINT32}},
    {"BitmaskDropout", MICROSOFT, .infer = bitmask_dropout, .random = true,
     .types = {LIKE(0), SD_UINT32}},
    {"DecoderAttention", MICROSOFT, .infer = decoder_attention, .cost = no_formula,
     .types = {LIKE(0)}},
    {"GatedRelativePositionBias", MICROSOFT, .infer = gated_position_bias, .cost = no_formula,
     .types = {LIKE(0)}},
    {"QOrderedAttention", MICROSOFT, .infer = ordered_attention, .cost = no_formula,
     .types = {LIKE(0)}},
    {"QOrderedLongformerAttention", MICROSOFT, .infer = like_input, .cost = no_formula,
     .types = {LIKE(0)}},
    {"BeamSearch", MICROSOFT, .infer = beam_search, .cost = no_formula,
     .types = {SD_INT32, LIKE(5), LIKE(5), BY_RULE},
     .alike = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4) | INPUT(9) | INPUT(10) | INPUT(11)},
    {"BiasAdd", MICROSOFT, .infer = biased, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"BiasDropout", MICROSOFT, .infer = all_like_input, .random = true, .types = {LIKE(0), SD_BOOL},
     .alike = FIRST_INPUTS(3)},
    {"BiasGelu", MICROSOFT, .infer = biased, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"BiasSoftmax", MICROSOFT, .infer = like_input, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"BiasSplitGelu", MICROSOFT, .infer = bias_split_gelu, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"FastGelu", MICROSOFT, .infer = biased, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Gelu", MICROSOFT, .infer = like_input, .types = {LIKE(0)}},
    {"GreedySearch", MICROSOFT, .infer = greedy_search, .cost = no_formula, .types = {SD_INT32},
     .alike = FIRST_INPUTS(3) | INPUT(4) | INPUT(5) | INPUT(6)},
    {"MoE", MICROSOFT, .infer = mixture_of_experts, .cost = moe_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"NGramRepeatBlock", MICROSOFT, .infer = ngram_repeat_block, .types = {LIKE(1)}},
    {"QMoE", MICROSOFT, .infer = mixture_of_experts, .cost = quantized_moe_cost, .types = {LIKE(0)},
     .alike = INPUT(2) | INPUT(5) | INPUT(8) | INPUT(11) | INPUT(12) | INPUT(13)},
    {"QOrderedGelu", MICROSOFT, .infer = like_input, .types = {LIKE(0)},
     .alike = INPUT(1) | INPUT(2)},
    {"QuickGelu", MICROSOFT, .infer = like_input, .types = {LIKE(0)}},
    {"RemovePadding", MICROSOFT, .infer = remove_padding, .types = {LIKE(0), SD_INT32}},
    {"RestorePadding", MICROSOFT, .infer = restore_padding, .types = {LIKE(0)}},
    {"Sampling", MICROSOFT, .infer = greedy_search, .random = true, .cost = no_formula,
     .types = {SD_INT32, BY_RULE},
     .alike = FIRST_INPUTS(3) | INPUT(4) | INPUT(5) | INPUT(6) | INPUT(7) | INPUT(8)},
    {"WhisperBeamSearch", MICROSOFT, .infer = beam_search, .cost = no_formula,
     .types = {SD_INT32, LIKE(5), LIKE(5), BY_RULE},
     .alike = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4) | INPUT(9) | INPUT(10) | INPUT(11) |
              INPUT(12) | INPUT(13)},
};

const struct family transformer_family = {"Transformer layers", rows, COUNT_OF(rows)};

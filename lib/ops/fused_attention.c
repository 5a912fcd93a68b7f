/* onnxruntime's attention operators. */
#include "rule/cost.h"
#include "rule/heads.h"

/* A bias on the scores, [batch, heads, queries, keys], may broadcast on its first two axes. */
static void need_score_bias(sd_node *n, int index, struct heads q, sd_expr keys)
{
    if (rank_of(n, index) != 4)
        return;
    sd_shape bias = input_shape(n, index);
    need_broadcast_to(n, axes_between(bias, 0, 2), SHAPE(q.batch, q.count));
    same_shape(n, axes_between(bias, 2, 4), SHAPE(q.length, keys));
}

/* ---- Attention, which projects its input to queries, keys and values ---- */

/* The width of the keys (part 1) or values (part 2). */
static sd_expr projected_width(sd_node *n, int part)
{
    struct list widths = attr_list(n, "qkv_hidden_sizes");
    if (widths.count != 3)
        return divide_evenly(n, input_ranked(n, 1, 2, 2).dims[1], DIM(3));
    need(n, widths.at[part], SD_GE, ZERO);
    return widths.at[part];
}

/* A mask of rank 2 has a flag for each key, unless it is a single column. */
static void need_key_mask(sd_node *n, int index, struct heads q, sd_expr keys)
{
    sd_ctx *cx = n->cx;
    if (rank_of(n, index) == 3)
        need_shape(n, index, SHAPE(q.batch, q.length, keys));
    if (rank_of(n, index) != 2)
        return;
    sd_shape mask = input_shape(n, index);
    need_broadcast_to(n, mask, SHAPE(q.batch, keys));
    if (mask.dims[0] != q.batch)
        need_cond(n, sd_or(cx, sd_compare(cx, mask.dims[0], SD_EQ, q.batch),
                           sd_compare(cx, mask.dims[1], SD_EQ, ONE)));
}

/* The past and the present stack the keys on the values. `bias` may be beyond the inputs. */
static void project_and_attend(sd_node *n, int mask, int past, int bias)
{
    sd_shape x = input_ranked(n, 0, 3, 3);
    if (rank_of(n, 1) == 2)
        same_dim(n, x.dims[2], input_shape(n, 1).dims[0]);
    output_shape(n, 0, SHAPE(x.dims[0], x.dims[1], projected_width(n, 2)));
    if (has_input(n, past) && attr_int(n, "past_present_share_buffer", 0)) {
        output_shape(n, 1, input_ranked(n, past, 5, 5));
        return;
    }
    sd_expr count = attr_size(n, "num_heads");
    struct heads q = {x.dims[0], count, x.dims[1], divide_evenly(n, projected_width(n, 1), count)};
    sd_expr before = has_input(n, past) ? input_ranked(n, past, 5, 5).dims[3] : ZERO;
    sd_expr total = sd_add(n->cx, before, q.length);
    need_shape(n, past, SHAPE(DIM(2), q.batch, count, before, q.size));
    need_key_mask(n, mask, q, total);
    need_score_bias(n, bias, q, total);
    output_shape(n, 1, SHAPE(DIM(2), q.batch, count, total, q.size));
}

static void attention(sd_node *n)
{
    project_and_attend(n, 3, 4, 5);
}

static void quantized_attention(sd_node *n)
{
    project_and_attend(n, 5, 8, n->input_count);
}

static void packed_attention(sd_node *n)
{
    sd_expr tokens = input_ranked(n, 0, 2, 2).dims[0];
    output_shape(n, 0, SHAPE(tokens, projected_width(n, 2)));
}

/* ---- MultiHeadAttention ---- */

/* The query, key or value (0, 1 or 2). One that is left out is packed into the input before it, as
 * [batch, length, count, parts, size] or, for all three, [batch, length, 3*count*size]. */
static struct heads unpacked_heads(sd_node *n, int index)
{
    while (index > 0 && !has_input(n, index))
        index--;
    if (rank_of(n, index) == 5) {
        sd_shape x = input_shape(n, index);
        return (struct heads){x.dims[0], x.dims[2], x.dims[1], x.dims[4]};
    }
    struct heads heads = input_heads(n, index, "num_heads");
    if (!has_input(n, 1))
        heads.size = divide_evenly(n, heads.size, DIM(3));
    return heads;
}

static void multi_head_attention(sd_node *n)
{
    enum { MASK = 4, BIAS, PAST_KEY, PAST_VALUE, PAST_LENGTH };
    struct heads q = unpacked_heads(n, 0), k = unpacked_heads(n, 1), v = unpacked_heads(n, 2);
    output_shape(n, 0, merged_shape(n, attend(n, q, k, v)));
    sd_expr total;
    if (has_input(n, PAST_KEY) && has_input(n, PAST_LENGTH)) { /* updated in place */
        output_shape(n, 1, input_ranked(n, PAST_KEY, 4, 4));
        output_shape(n, 2, input_ranked(n, PAST_VALUE, 4, 4));
        total = SD_POISON;
    } else {
        k = after_past(n, PAST_KEY, k);
        v = after_past(n, PAST_VALUE, v);
        total = same_dim(n, k.length, v.length);
        if (rank_of(n, MASK) == 2)
            need_shape(n, MASK, SHAPE(q.batch, total));
        need_score_bias(n, BIAS, q, total);
        output_shape(n, 1, split_shape(n, k));
        output_shape(n, 2, split_shape(n, v));
    }
    output_shape(n, 3, SHAPE(q.batch, q.count, q.length, total));
}

/* The caches, inputs 5 and 6, are updated in place. */
static void decoder_masked_multi_head_attention(sd_node *n)
{
    struct heads q = unpacked_heads(n, 0);
    output_shape(n, 0, merged_shape(n, q));
    for (int i = 1; i <= 2; i++)
        if (has_input(n, 4 + i))
            output_shape(n, i, input_ranked(n, 4 + i, 4, 4));
    output_shape(n, 3, SHAPE(q.batch, q.count, q.length, SD_POISON));
}

/* The tokens of all rows share one axis. With no value, the query is [tokens, count, 3, size]. */
static void packed_multi_head_attention(sd_node *n)
{
    if (has_input(n, 2)) {
        output_shape(n, 0, input_ranked(n, 2, 2, 2));
        return;
    }
    sd_shape x = input_ranked(n, 0, 4, 4);
    output_shape(n, 0, SHAPE(x.dims[0], sd_mul(n->cx, x.dims[1], x.dims[3])));
}

/* ---- GroupQueryAttention ---- */

/* The size of a head, in a query that has the keys and values after it if they are left out. */
static sd_expr grouped_head_size(sd_node *n, sd_expr width)
{
    sd_expr count = attr_size(n, "num_heads");
    if (!has_input(n, 1))
        count = sd_add(n->cx, count, sd_mul(n->cx, DIM(2), attr_size(n, "kv_num_heads")));
    return divide_evenly(n, width, count);
}

/* Sets output 0, whose last axis has all the heads, and returns the size of one. */
static sd_expr output_grouped(sd_node *n, sd_shape query)
{
    sd_expr size = grouped_head_size(n, from_end(query, 1));
    sd_expr width = sd_mul(n->cx, attr_size(n, "num_heads"), size);
    output_shape(n, 0, with_dim(n, query, query.rank - 1, width));
    return size;
}

/* A cache grows to the total length, or is a longer buffer that is updated in place. */
static void output_cache(sd_node *n, int output, int past, struct heads cache)
{
    if (has_input(n, past)) {
        sd_shape before = input_ranked(n, past, 4, 4);
        same_shape(n, axes_between(before, 0, 2), SHAPE(cache.batch, cache.count));
        cache.length = larger(n, before.dims[2], cache.length);
        cache.size = before.dims[3];
    }
    output_shape(n, output, split_shape(n, cache));
}

static void group_query_attention(sd_node *n)
{
    sd_ctx *cx = n->cx;
    enum { KEY = 1, VALUE, PAST_KEY, PAST_VALUE, TOTAL = 6, COSINES, SINES };
    output_type(n, 1, input_type(n, has_input(n, PAST_KEY) ? PAST_KEY : 0));
    output_type(n, 2, input_type(n, has_input(n, PAST_VALUE) ? PAST_VALUE : 0));
    sd_shape query = input_ranked(n, 0, 3, 3);
    sd_expr batch = query.dims[0], length = query.dims[1];
    struct heads fresh = {batch, attr_size(n, "kv_num_heads"), length, output_grouped(n, query)};
    need_shape(n, KEY, merged_shape(n, fresh));
    need_shape(n, VALUE, merged_shape(n, fresh));

    sd_expr total = input_size(n, TOTAL);
    for (int table = COSINES; table <= SINES; table++)
        if (rank_of(n, table) == 2)
            need(n, total, SD_LE, input_shape(n, table).dims[0]);
    /* Only a single row can add several tokens to a past. */
    need_cond(n, sd_or(cx, sd_compare(cx, batch, SD_EQ, ONE),
                       sd_or(cx, sd_compare(cx, length, SD_EQ, ONE),
                             sd_compare(cx, length, SD_EQ, total))));
    fresh.length = total;
    output_cache(n, 1, PAST_KEY, fresh);
    output_cache(n, 2, PAST_VALUE, fresh);
    output_shape(n, 3, SHAPE(batch, attr_size(n, "num_heads"), length, total));
}

/* SparseAttention and PagedAttention update their caches, inputs 3 and 4, in place. */
static void grouped_attention_in_place(sd_node *n)
{
    output_like(n, 1, 3);
    output_like(n, 2, 4);
    output_grouped(n, input_ranked(n, 0, 2, 3));
}

/* ---- Positions ---- */

/* The position_ids are one offset, or a position for each token. */
static void rotary_embedding(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 4);
    output_shape(n, 0, x);
    if (rank_of(n, 1) == 2)
        need_shape(n, 1, SHAPE(x.dims[0], from_end(x, 2)));
    if (rank_of(n, 2) == 2 && !attr_int(n, "is_packed_batching", 0))
        need(n, from_end(x, 2), SD_LE, input_shape(n, 2).dims[0]);
}

static void gemma_rotary_embedding(sd_node *n)
{
    output_like(n, 0, 1);
    output_like(n, 1, 3);
}

static void relative_position_bias(sd_node *n)
{
    sd_expr count = input_ranked(n, 0, 2, 2).dims[1], queries = input_size(n, 1);
    output_shape(n, 0, SHAPE(ONE, count, queries, input_size(n, 2)));
}

/* ---- Costs ---- */

/* How much of a cache that is updated in place is in use. Input `index` says so, or else data. */
static sd_expr keys_in_buffer(sd_node *n, sd_expr capacity, int index, sd_expr fresh)
{
    sd_expr before = has_input(n, index) ? sd_tensor_value(n->cx, n->inputs[index], 0) : SD_POISON;
    return before && !(expr_flags(n->cx, before) & HAS_HIDDEN)
               ? sd_add(n->cx, before, fresh)
               : unknown_up_to(n, capacity, CAUSE_DATA);
}

static sd_expr projecting_cost(sd_node *n, int past, int past_length)
{
    sd_ctx *cx = n->cx;
    sd_shape x = input_ranked(n, 0, 3, 3);
    sd_expr before = has_input(n, past) ? input_ranked(n, past, 5, 5).dims[3] : ZERO;
    sd_expr keys = has_input(n, past) && attr_int(n, "past_present_share_buffer", 0)
                       ? keys_in_buffer(n, before, past_length, x.dims[1])
                       : sd_add(cx, before, x.dims[1]);
    struct heads q = {x.dims[0], ONE, x.dims[1], projected_width(n, 1)};
    return sd_add(cx, sd_mul(cx, elements_in(n, 0), input_ranked(n, 1, 2, 2).dims[1]),
                  attending_cost(n, q, keys, projected_width(n, 2)));
}

static sd_expr attention_cost(sd_node *n)
{
    return projecting_cost(n, 4, 6);
}

static sd_expr quantized_attention_cost(sd_node *n)
{
    return projecting_cost(n, 8, n->input_count);
}

static sd_expr multi_head_cost(sd_node *n)
{
    enum { PAST_VALUE = 7, PAST_LENGTH };
    struct heads v = unpacked_heads(n, 2);
    sd_expr keys =
        has_input(n, PAST_VALUE) && has_input(n, PAST_LENGTH)
            ? keys_in_buffer(n, input_ranked(n, PAST_VALUE, 4, 4).dims[2], PAST_LENGTH, v.length)
            : after_past(n, PAST_VALUE, v).length;
    return attending_cost(n, unpacked_heads(n, 0), keys, v.size);
}

static sd_expr decoder_masked_cost(sd_node *n)
{
    enum { PAST_VALUE = 6, PAST_LENGTH };
    struct heads v = unpacked_heads(n, 2);
    if (has_input(n, PAST_VALUE))
        v.length =
            keys_in_buffer(n, input_ranked(n, PAST_VALUE, 4, 4).dims[2], PAST_LENGTH, v.length);
    return attending_cost(n, unpacked_heads(n, 0), v.length, v.size);
}

static sd_expr group_query_cost(sd_node *n)
{
    enum { TOTAL = 6 };
    sd_shape query = input_ranked(n, 0, 3, 3);
    sd_expr size = grouped_head_size(n, query.dims[2]);
    struct heads q = {query.dims[0], attr_size(n, "num_heads"), query.dims[1], size};
    return attending_cost(n, q, input_size(n, TOTAL), size);
}

static const struct rule_row rows[] = {
    {"Attention", MICROSOFT, .infer = attention, .cost = attention_cost, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(3) | INPUT(4) | INPUT(5)},
    {"DecoderMaskedMultiHeadAttention", MICROSOFT, .infer = decoder_masked_multi_head_attention,
     .cost = decoder_masked_cost, .types = {LIKE(0), LIKE(0), LIKE(0), BY_RULE},
     .alike = FIRST_INPUTS(3) | INPUT(4) | INPUT(5) | INPUT(6) | INPUT(10)},
    {"DecoderMaskedSelfAttention", MICROSOFT, .infer = attention, .cost = attention_cost,
     .types = {LIKE(0)}, .alike = FIRST_INPUTS(3) | INPUT(4) | INPUT(5)},
    {"GemmaRotaryEmbedding", MICROSOFT, .infer = gemma_rotary_embedding,
     .alike = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4)},
    {"GroupQueryAttention", MICROSOFT, .infer = group_query_attention, .cost = group_query_cost,
     .types = {LIKE(0), BY_RULE, BY_RULE, LIKE(0)},
     .alike = FIRST_INPUTS(5) | INPUT(7) | INPUT(8) | INPUT(10) | INPUT(11)},
    {"LongformerAttention", MICROSOFT, .infer = like_input, .cost = no_formula, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(6)},
    {"MultiHeadAttention", MICROSOFT, .infer = multi_head_attention, .cost = multi_head_cost,
     .types = {LIKE(0), LIKE(0), LIKE(0), BY_RULE},
     .alike = FIRST_INPUTS(4) | INPUT(5) | INPUT(6) | INPUT(7)},
    {"PackedAttention", MICROSOFT, .infer = packed_attention, .cost = no_formula,
     .types = {LIKE(0)}, .alike = FIRST_INPUTS(3) | INPUT(5)},
    {"PackedMultiHeadAttention", MICROSOFT, .infer = packed_multi_head_attention,
     .cost = no_formula, .types = {LIKE(0)}, .alike = FIRST_INPUTS(4) | INPUT(6)},
    {"PagedAttention", MICROSOFT, .infer = grouped_attention_in_place, .cost = no_formula,
     .types = {LIKE(0)}, .alike = FIRST_INPUTS(5) | INPUT(8) | INPUT(9)},
    {"QAttention", MICROSOFT, .infer = quantized_attention, .cost = quantized_attention_cost,
     .types = {LIKE(2)}, .alike = INPUT(2) | INPUT(3) | INPUT(4) | INPUT(8)},
    {"RelativePositionBias", MICROSOFT, .infer = relative_position_bias, .types = {LIKE(0)},
     .alike = INPUT(1) | INPUT(2)},
    {"RotaryEmbedding", MICROSOFT, .infer = rotary_embedding, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(3)},
    {"SparseAttention", MICROSOFT, .infer = grouped_attention_in_place, .cost = no_formula,
     .types = {LIKE(0)}, .alike = FIRST_INPUTS(5) | INPUT(9) | INPUT(10)},
};

const struct family fused_attention_family = {"Attention", rows, COUNT_OF(rows)};

/* ONNX's attention operators. */
#include "rule/cost.h"
#include "rule/heads.h"

/* From opset 24 on, a mask that is too short for the keys is padded. */
static void need_mask(sd_node *n, int index, sd_expr queries, sd_expr keys)
{
    if (rank_of(n, index) < 2)
        return;
    sd_shape mask = input_shape(n, index);
    need_broadcast_to(n, SHAPE(from_end(mask, 2)), SHAPE(queries));
    if (n->opset < 24)
        need_broadcast_to(n, SHAPE(from_end(mask, 1)), SHAPE(keys));
}

static void attention(sd_node *n)
{
    struct heads q = input_heads(n, 0, "q_num_heads");
    struct heads k = input_heads(n, 1, "kv_num_heads"), v = input_heads(n, 2, "kv_num_heads");
    struct heads y = attend(n, q, k, v);
    divide_evenly(n, q.count, k.count);
    k = after_past(n, 4, k);
    v = after_past(n, 5, v);
    sd_expr total = same_dim(n, k.length, v.length);
    need_mask(n, 3, q.length, total);
    output_shape(n, 0, rank_of(n, 0) == 4 ? split_shape(n, y) : merged_shape(n, y));
    output_shape(n, 1, split_shape(n, k));
    output_shape(n, 2, split_shape(n, v));
    output_shape(n, 3, SHAPE(y.batch, q.count, q.length, total));
}

static void flex_attention(sd_node *n)
{
    struct heads heads[3];
    for (int i = 0; i < 3; i++) {
        sd_shape x = input_ranked(n, i, 4, 4);
        heads[i] = (struct heads){x.dims[0], x.dims[1], x.dims[2], x.dims[3]};
    }
    output_shape(n, 0, split_shape(n, attend(n, heads[0], heads[1], heads[2])));
}

/* The state is a matrix from keys to values for each head. */
static void linear_attention(sd_node *n)
{
    output_type(n, 1, input_type(n, has_input(n, 3) ? 3 : 0));
    struct heads q = input_heads(n, 0, "q_num_heads");
    struct heads k = input_heads(n, 1, "kv_num_heads"), v = input_heads(n, 2, "kv_num_heads");
    struct heads y = attend(n, q, k, v);
    same_dim(n, q.length, k.length);
    sd_shape state = SHAPE(y.batch, k.count, k.size, v.size);
    need_shape(n, 3, state);
    output_shape(n, 0, merged_shape(n, y));
    output_shape(n, 1, state);
}

/* The caches have a row for each position, or with no position_ids for each token. */
static void rotary_embedding(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 4);
    sd_shape tokens = SHAPE(x.dims[0], from_end(x, 2));
    output_shape(n, 0, x);
    need_shape(n, 3, tokens);
    for (int cache = 1; cache <= 2; cache++) {
        if (rank_of(n, cache) == 2 && has_input(n, 3))
            need(n, tokens.dims[1], SD_LE, input_shape(n, cache).dims[0]);
        else if (rank_of(n, cache) == 3 && !has_input(n, 3))
            same_shape(n, axes_between(input_shape(n, cache), 0, 2), tokens);
    }
}

/* Writes an update into a cache, along one axis. */
static void tensor_scatter(sd_node *n)
{
    sd_shape cache = input_ranked(n, 0, 2, SD_MAX_RANK);
    int axis = attr_axis(n, "axis", -2, cache.rank);
    output_shape(n, 0, cache);
    if (rank_of(n, 1) == SD_NO_RANK)
        return;
    sd_expr length = input_ranked(n, 1, cache.rank, cache.rank).dims[axis];
    need_shape(n, 1, with_dim(n, cache, axis, length));
    need(n, length, SD_LE, cache.dims[axis]);
}

/* ---- Costs ---- */

static sd_expr attention_cost(sd_node *n)
{
    struct heads q = input_heads(n, 0, "q_num_heads"), v = input_heads(n, 2, "kv_num_heads");
    return attending_cost(n, q, after_past(n, 5, v).length, v.size);
}

/* Its subgraphs change the scores, at a cost that is not counted here. */
static sd_expr flex_attention_cost(sd_node *n)
{
    struct heads v = input_heads(n, 2, "kv_num_heads");
    return attending_cost(n, input_heads(n, 0, "q_num_heads"), v.length, v.size);
}

static const struct rule_row rows[] = {
    {"Attention", .infer = attention, .cost = attention_cost,
     .types = {LIKE(0), LIKE(0), LIKE(2), LIKE(0)}, .alike = FIRST_INPUTS(2) | INPUT(4),
     .since = 23},
    {"LinearAttention", .infer = linear_attention, .cost = no_formula, .types = {LIKE(0), BY_RULE},
     .since = 27},
    {"RotaryEmbedding", .infer = rotary_embedding, .types = {LIKE(0)}, .alike = FIRST_INPUTS(3),
     .since = 23},
    {"SwiGLU", .infer = broadcast_inputs, .types = {LIKE(0)}, .since = 27},
    {"TensorScatter", .infer = tensor_scatter, .types = {LIKE(0)}, .alike = FIRST_INPUTS(2),
     .since = 24},
    {"FlexAttention", ONNX_PREVIEW, .infer = flex_attention, .cost = flex_attention_cost,
     .types = {LIKE(0)}},
};

const struct family attention_family = {"Attention", rows, COUNT_OF(rows)};

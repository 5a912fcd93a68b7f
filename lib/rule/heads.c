#include "rule/heads.h"

struct heads input_heads(sd_node *n, int index, const char *count_attribute)
{
    sd_shape x = input_ranked(n, index, 3, 4);
    if (x.rank == 4)
        return (struct heads){x.dims[0], x.dims[1], x.dims[2], x.dims[3]};
    sd_expr count = attr_size(n, count_attribute);
    return (struct heads){x.dims[0], count, x.dims[1], divide_evenly(n, x.dims[2], count)};
}

sd_shape split_shape(sd_node *n, struct heads heads)
{
    return joined(n, SCALAR, SHAPE(heads.batch, heads.count, heads.length, heads.size));
}

sd_shape merged_shape(sd_node *n, struct heads heads)
{
    return joined(n, SCALAR,
                  SHAPE(heads.batch, heads.length, sd_mul(n->cx, heads.count, heads.size)));
}

struct heads attend(sd_node *n, struct heads q, struct heads k, struct heads v)
{
    sd_expr batch = same_dim(n, same_dim(n, q.batch, k.batch), v.batch);
    same_dim(n, q.size, k.size);
    same_dim(n, k.length, v.length);
    return (struct heads){batch, q.count, q.length, v.size};
}

struct heads after_past(sd_node *n, int past, struct heads fresh)
{
    if (!has_input(n, past))
        return fresh;
    sd_expr length = input_ranked(n, past, 4, 4).dims[2];
    need_shape(n, past, SHAPE(fresh.batch, fresh.count, length, fresh.size));
    fresh.length = sd_add(n->cx, length, fresh.length);
    return fresh;
}

#include "rule/operands.h"

sd_expr has_elements(sd_node *n, sd_shape shape)
{
    sd_expr least = ONE;
    for (int axis = 0; axis < shape.rank; axis++)
        least = smaller(n, shape.dims[axis], least);
    return least;
}

sd_cond not_empty(sd_ctx *cx, sd_shape shape)
{
    sd_cond all = &cond_true;
    for (int axis = 0; axis < shape.rank; axis++)
        if (known_range(cx, shape.dims[axis]).low < 1)
            all = sd_and(cx, all, sd_compare(cx, shape.dims[axis], SD_GE, ONE));
    return all;
}

void need_shape(sd_node *n, int index, sd_shape shape)
{
    if (rank_of(n, index) != SD_NO_RANK)
        same_shape(n, n->inputs[index]->shape, shape);
}

void need_to_fit(sd_node *n, int index, sd_shape shape)
{
    if (rank_of(n, index) != SD_NO_RANK)
        need_broadcast_to(n, n->inputs[index]->shape, shape);
}

void need_unless_empty(sd_node *n, sd_expr count, sd_expr left, sd_relation relation, sd_expr right)
{
    sd_ctx *cx = n->cx;
    if (known(n, count, SD_GE, ONE))
        need(n, left, relation, right);
    else
        need_cond(n, sd_or(cx, sd_compare(cx, count, SD_EQ, ZERO),
                           sd_compare(cx, left, relation, right)));
}

bool holds_even_if_empty(sd_node *n, sd_cond cond, sd_cond filled)
{
    sd_ctx *cx = n->cx;
    sd_cond empty = sd_not(cx, filled);
    if (holds(cx, filled) || (!holds(cx, empty) && !holds(cx, sd_not(cx, cond)) &&
                              assume_cond(n, sd_or(cx, cond, filled))))
        return true;
    need_cond(n, sd_or(cx, cond, empty));
    return false;
}

bool assume_exact_in_float(sd_node *n, sd_expr size)
{
    return assume(n, size, SD_LE, DIM(1 << 24));
}

sd_expr input_size(sd_node *n, int index)
{
    sd_expr size = input_scalar(n, index);
    need(n, size, SD_GE, ZERO);
    return size;
}

sd_shape input_sizes(sd_node *n, int index, int fewest, int most)
{
    struct list sizes = input_list(n, index);
    if (sizes.count < fewest || sizes.count > most) {
        reject(n, "input %d cannot list %d sizes", index, sizes.count);
        return (sd_shape){fewest, no_dims};
    }
    for (int i = 0; i < sizes.count; i++)
        need(n, sizes.at[i], SD_GE, ZERO);
    return (sd_shape){sizes.count, sizes.at};
}

sd_expr attr_size_or_one(sd_node *n, const char *name)
{
    return find_attribute(n, name) ? attr_size(n, name) : ONE;
}

void output_like(sd_node *n, int output, int index)
{
    output_tensor(n, output, tensor_plain(n->cx, input(n, index)));
}

/* Broadcasting. It does not make two dims equal, since either may be 1. */
#include "rule/rule.h"

/* Where `a` broadcast with `b` is `a`. */
static sd_cond yields_to(sd_ctx *cx, sd_expr b, sd_expr a)
{
    return sd_or(cx, sd_compare(cx, b, SD_EQ, a), sd_compare(cx, b, SD_EQ, ONE));
}

static sd_expr broadcast_dim(sd_node *n, sd_expr a, sd_expr b)
{
    sd_ctx *cx = n->cx;
    if (a == b || a == ONE || b == ONE)
        return a == ONE ? b : a;
    if (!try_need(n, sd_or(cx, yields_to(cx, b, a), sd_compare(cx, a, SD_EQ, ONE))))
        reject(n, "%s and %s do not broadcast", show(cx, a), show(cx, b));
    a = simplify(cx, a);
    b = simplify(cx, b);
    if (a == b || quick_compare(cx, a, SD_NE, ONE) == ALWAYS)
        return expr_is_constant(cx, b) && b != ONE ? b : a;
    if (quick_compare(cx, b, SD_NE, ONE) == ALWAYS)
        return b;
    if (expr_weight(cx, b) < expr_weight(cx, a) && holds(cx, yields_to(cx, a, b)))
        return b;
    if (holds(cx, yields_to(cx, b, a)))
        return a;
    if (holds(cx, yields_to(cx, a, b)))
        return b;
    /* The larger, except that 0 against 1 is 0. */
    return sd_mul(cx, sd_max(cx, a, b), smaller(n, sd_min(cx, a, b), ONE));
}

sd_shape broadcast(sd_node *n, sd_shape a, sd_shape b)
{
    struct dims dims;
    dims.rank = a.rank > b.rank ? a.rank : b.rank;
    for (int back = 1; back <= dims.rank; back++)
        dims.at[dims.rank - back] = broadcast_dim(n, back <= a.rank ? a.dims[a.rank - back] : ONE,
                                                  back <= b.rank ? b.dims[b.rank - back] : ONE);
    return joined(n, shape_of(&dims), SCALAR);
}

void need_broadcast_to(sd_node *n, sd_shape shape, sd_shape target)
{
    sd_ctx *cx = n->cx;
    if (shape.rank > target.rank)
        reject(n, "rank %d does not broadcast to rank %d", shape.rank, target.rank);
    for (int back = 1; back <= shape.rank && !failed(cx); back++) {
        sd_expr dim = shape.dims[shape.rank - back], wanted = target.dims[target.rank - back];
        if (dim != wanted && dim != ONE && !try_need(n, yields_to(cx, dim, wanted)))
            reject(n, "%s does not broadcast to %s", show(cx, dim), show(cx, wanted));
    }
}

void broadcast_inputs(sd_node *n)
{
    sd_shape shape = input_shape(n, 0);
    for (int i = 1; i < n->input_count; i++)
        shape = broadcast(n, shape, input_shape(n, i));
    output_shape(n, 0, shape);
}

#include "rule/cost.h"

sd_expr elements_in(sd_node *n, int index)
{
    return sd_product(n->cx, input_shape(n, index));
}

sd_expr elements_out(sd_node *n, int index)
{
    if (index < n->output_count && has_rank(&n->drafts[index]))
        return sd_product(n->cx, n->drafts[index].shape);
    give_up(n, "an output's shape is unknown");
    return SD_POISON;
}

sd_expr attending_cost(sd_node *n, struct heads q, sd_expr keys, sd_expr value_size)
{
    return sd_product(n->cx,
                      SHAPE(q.batch, q.count, q.length, keys, sd_add(n->cx, q.size, value_size)));
}

sd_expr no_formula(sd_node *n)
{
    give_up(n, "there is no formula for this operator's cost");
    return SD_POISON;
}

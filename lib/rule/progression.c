/* Tensors too long to track whose elements step evenly, such as the positions that Range makes. */
#include "rule/real.h"
#include "rule/values.h"

void output_progression(sd_node *n, sd_expr first, sd_expr step)
{
    if (n->output_count && !failed(n->cx)) {
        n->drafts[0].elements.first = first;
        n->drafts[0].elements.step = step;
    }
}

static sd_expr term_at(sd_ctx *cx, sd_tensor source, sd_expr position)
{
    return sd_add(cx, source->elements.first, sd_mul(cx, source->elements.step, position));
}

void slice_progression(sd_node *n, sd_tensor source, sd_expr start, sd_expr stride)
{
    if (source->elements.first && source->shape.rank == 1 && start)
        output_progression(n, term_at(n->cx, source, start),
                           sd_mul(n->cx, source->elements.step, stride));
}

void gather_progression(sd_node *n, sd_tensor source, sd_tensor indices)
{
    sd_ctx *cx = n->cx;
    if (!source->elements.first || source->shape.rank != 1 || !indices->elements.values ||
        !dtype_is_integer(indices->dtype))
        return;
    int count;
    element *out = output_values(n, 0, &count);
    for (int i = 0; i < count; i++) {
        sd_expr index = indices->elements.values[i];
        if (!index || !(known(n, index, SD_GE, ZERO) || known(n, index, SD_LT, ZERO)))
            continue;
        sd_expr turn = known(n, index, SD_LT, ZERO) ? source->shape.dims[0] : ZERO;
        sd_expr term = term_at(cx, source, sd_add(cx, index, turn));
        out[i] = dtype_is_real(source->dtype) ? real_from_dim(cx, term, source->dtype)
                                              : fitted(n, term, source->dtype);
    }
}

void shift_progression(sd_node *n, num sign)
{
    if (n->input_count != 2 || input_type(n, 0) != SD_INT64 || input_type(n, 1) != SD_INT64)
        return;
    for (int side = 0; side < 2; side++) {
        sd_tensor source = n->inputs[side], shift = n->inputs[!side];
        if (!source->elements.first || !shift->elements.values || shift->elements.count != 1)
            continue;
        num own = side ? sign : 1, other = side ? 1 : sign;
        sd_expr first =
            expr_combine(n->cx, own, source->elements.first, other, shift->elements.values[0]);
        output_progression(n, fitted(n, first, SD_INT64),
                           expr_scale(n->cx, own, source->elements.step));
    }
}

/* Where a reshape puts each element: groups of axes, indices, and whether anything moves. */
#include "reshape/reshaping.h"

enum { INPUT, OUTPUT };

/* One side of a reshape, in reading order. */
struct side {
    int rank;
    int axes[SD_MAX_RANK];
    sd_expr dims[SD_MAX_RANK];
    int cuts[2 * SD_MAX_RANK + 1]; /* group g is dims[cuts[g]:cuts[g + 1]] */
};

struct layout {
    struct side sides[2];
    int group_count;
};

static sd_expr product_of(sd_ctx *cx, const struct side *side, int begin, int end)
{
    return sd_product(cx, (sd_shape){end - begin, side->dims + begin});
}

/* Ends the next group after that many more input and output dims, if both what it holds and what
 * is left agree. The second follows from the first unless the group may be empty. */
static bool try_cut(sd_ctx *cx, struct layout *layout, int inputs, int outputs)
{
    struct side *in = &layout->sides[INPUT], *out = &layout->sides[OUTPUT];
    int group = layout->group_count, i = in->cuts[group] + inputs, j = out->cuts[group] + outputs;
    if (i > in->rank || j > out->rank)
        return false;
    if (i < in->rank || j < out->rank) {
        sd_expr count = product_of(cx, in, in->cuts[group], i);
        if (!provably_equal(cx, count, product_of(cx, out, out->cuts[group], j)) ||
            !(known_positive(cx, count) || provably_equal(cx, product_of(cx, in, i, in->rank),
                                                          product_of(cx, out, j, out->rank))))
            return false;
    }
    in->cuts[group + 1] = i;
    out->cuts[group + 1] = j;
    layout->group_count++;
    return true;
}

/* The cut at the very end is always taken, so the search ends. */
static void cut_group(sd_ctx *cx, struct layout *layout)
{
    if (try_cut(cx, layout, 1, 1))
        return;
    for (int total = 1; !failed(cx); total++)
        for (int inputs = total; inputs >= 0; inputs--)
            if (try_cut(cx, layout, inputs, total - inputs))
                return;
}

static void lay_out(sd_ctx *cx, sd_reshape reshape, struct layout *layout)
{
    struct side *in = &layout->sides[INPUT], *out = &layout->sides[OUTPUT];
    *layout = (struct layout){{{reshape->input.rank}, {reshape->output.rank}}};
    for (int i = 0; i < in->rank; i++)
        in->dims[i] = reshape->input.dims[in->axes[i] = reshape->order[i]];
    for (int i = 0; i < out->rank; i++)
        out->dims[i] = reshape->output.dims[out->axes[i] = i];
    while (!failed(cx) &&
           (in->cuts[layout->group_count] < in->rank || out->cuts[layout->group_count] < out->rank))
        cut_group(cx, layout);
}

int sd_reshape_groups(sd_ctx *cx, sd_reshape reshape, int *input_groups, int *output_groups)
{
    if (!reshape_enter(cx, reshape))
        return -1;
    struct layout layout;
    lay_out(cx, reshape, &layout);
    sd_pop(cx);
    int *groups[] = {input_groups, output_groups};
    for (int which = INPUT; which <= OUTPUT; which++) {
        const struct side *side = &layout.sides[which];
        for (int group = 0; group < layout.group_count; group++)
            for (int i = side->cuts[group]; i < side->cuts[group + 1]; i++)
                groups[which][side->axes[i]] = group;
    }
    return failed(cx) ? -1 : layout.group_count;
}

/* ---- Indices ---- */

/* An element's position within its group, floor-divided by `stride`. An inner index is below its
 * dim, so where that dim divides the stride, both drop out. */
static sd_expr position_over(sd_ctx *cx, const struct side *from, int group, sd_shape index,
                             sd_expr stride)
{
    int begin = from->cuts[group], end = from->cuts[group + 1];
    for (sd_expr rest; end > begin && (rest = poly_quotient(cx, stride, from->dims[end - 1]));
         end--)
        stride = rest;
    sd_expr position = ZERO;
    for (int i = begin; i < end; i++)
        position = sd_add(cx, sd_mul(cx, position, from->dims[i]), index.dims[from->axes[i]]);
    return expr_divide_nonzero(cx, position, stride);
}

static void map_group(sd_ctx *cx, const struct side *from, const struct side *to, int group,
                      sd_shape index, sd_expr *mapped)
{
    sd_expr stride = ONE;
    for (int i = to->cuts[group + 1]; i-- > to->cuts[group];) {
        sd_expr digit = position_over(cx, from, group, index, stride);
        /* The outermost is within its dim already. */
        if (i > to->cuts[group])
            digit = sd_mod(cx, digit, to->dims[i]);
        mapped[to->axes[i]] = sd_simplify(cx, digit);
        stride = sd_mul(cx, stride, to->dims[i]);
    }
}

bool assume_within(sd_ctx *cx, sd_shape index, sd_shape shape, sd_shape other)
{
    if (index.rank != shape.rank)
        return fail(cx, SD_ERR_ARGUMENT, "the index %s does not have the rank of %s",
                    show_shape(cx, index), show_shape(cx, shape));
    bool within = true;
    for (int axis = 0; within && axis < other.rank; axis++)
        within = require(cx, sd_compare(cx, other.dims[axis], SD_GE, ONE), NULL);
    for (int axis = 0; within && axis < shape.rank; axis++)
        within = require(cx, sd_compare(cx, index.dims[axis], SD_GE, ZERO), NULL) &&
                 require(cx, sd_compare(cx, index.dims[axis], SD_LT, shape.dims[axis]), NULL);
    return within || fail(cx, SD_ERR_ARGUMENT, "%s has no element %s", show_shape(cx, shape),
                          show_shape(cx, index));
}

static sd_shape map_index(sd_ctx *cx, sd_reshape reshape, sd_shape index, int from)
{
    if (!shape_usable(cx, index) || !reshape_enter(cx, reshape))
        return NO_SHAPE;
    sd_shape shapes[] = {reshape->input, reshape->output};
    sd_expr mapped[SD_MAX_RANK];
    struct layout layout;
    lay_out(cx, reshape, &layout);
    if (assume_within(cx, index, shapes[from], shapes[!from]))
        for (int group = 0; group < layout.group_count; group++)
            map_group(cx, &layout.sides[from], &layout.sides[!from], group, index, mapped);
    sd_pop(cx);
    return shape_keep(cx, (sd_shape){shapes[!from].rank, mapped});
}

sd_shape sd_reshape_output_index(sd_ctx *cx, sd_reshape reshape, sd_shape index)
{
    return map_index(cx, reshape, index, INPUT);
}

sd_shape sd_reshape_input_index(sd_ctx *cx, sd_reshape reshape, sd_shape index)
{
    return map_index(cx, reshape, index, OUTPUT);
}

/* ---- Moving ---- */

/* Nothing moves if there are no elements, or if of any two axes that swap, one has size 1. */
sd_cond sd_reshape_in_place(sd_ctx *cx, sd_reshape reshape)
{
    if (!reshape_enter(cx, reshape))
        return NULL;
    const sd_expr *dims = reshape->input.dims;
    const uint8_t *order = reshape->order;
    sd_cond still = &cond_true;
    for (int i = 0; i < reshape->input.rank; i++) {
        sd_cond passed = &cond_true;
        for (int j = i + 1; j < reshape->input.rank; j++)
            if (order[j] < order[i])
                passed = sd_and(cx, passed, sd_compare(cx, dims[order[j]], SD_EQ, ONE));
        still = sd_and(cx, still, sd_or(cx, sd_compare(cx, dims[order[i]], SD_EQ, ONE), passed));
    }
    for (int axis = 0; axis < reshape->input.rank; axis++)
        still = sd_or(cx, still, sd_compare(cx, dims[axis], SD_EQ, ZERO));
    still = solve(cx, still);
    if (holds(cx, still) || holds(cx, sd_not(cx, still)))
        still = cond_of(holds(cx, still));
    sd_pop(cx);
    return failed(cx) ? NULL : still;
}

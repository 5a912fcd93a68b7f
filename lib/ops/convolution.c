/* Convolutions and their transposes. */
#include "rule/cost.h"
#include "rule/window.h"

/* Input 0 and the filters, with a window for each spatial axis. */
struct convolution {
    struct image x, filters;
    sd_expr groups;
    struct window windows[SD_MAX_RANK];
};

static void read_convolution(sd_node *n, int weights, enum layout layout, enum layout filter_layout,
                             struct convolution *c)
{
    /* Either input tells the rank of both. */
    int rank = input_ranked(n, rank_of(n, 0) == SD_NO_RANK ? weights : 0, 3, SD_MAX_RANK).rank;
    c->x = image_of(input_ranked(n, 0, rank, rank), layout);
    c->filters = image_of(input_ranked(n, weights, rank, rank), filter_layout);
    c->groups = attr_size_or_one(n, "group");
    sd_shape kernel = c->filters.space;
    if (attr_count(n, "kernel_shape")) {
        sd_shape stated = {kernel.rank, attr_per_axis(n, "kernel_shape", kernel.rank, 1)};
        same_shape(n, kernel, stated);
        kernel = stated;
    }
    read_windows(n, kernel, c->windows);
}

static sd_expr convolved_size(sd_node *n, struct window window, sd_expr size)
{
    sd_ctx *cx = n->cx;
    sd_expr slack = window.same ? sd_sub(cx, size, ONE) : window_slack(cx, window, size);
    need(n, slack, SD_GE, ZERO);
    return sd_add(cx, sd_floordiv(cx, slack, window.stride), ONE);
}

static void convolve(sd_node *n, int weights, enum layout layout, enum layout filter_layout)
{
    struct convolution c;
    read_convolution(n, weights, layout, filter_layout, &c);
    same_dim(n, c.x.channels, sd_mul(n->cx, c.filters.channels, c.groups));
    if (c.groups != ONE)
        divide_evenly(n, c.filters.batch, c.groups);
    sd_expr sizes[SD_MAX_RANK];
    for (int i = 0; i < c.x.space.rank; i++)
        sizes[i] = convolved_size(n, c.windows[i], c.x.space.dims[i]);
    struct image y = {c.x.batch, c.filters.batch, {c.x.space.rank, sizes}};
    output_shape(n, 0, image_shape(n, y, layout));
}

static void conv(sd_node *n)
{
    convolve(n, 1, CHANNELS_FIRST, CHANNELS_FIRST);
}

static void nhwc_conv(sd_node *n)
{
    convolve(n, 1, CHANNELS_LAST, CHANNELS_LAST);
}

static void qlinear_conv(sd_node *n)
{
    convolve(n, 3, attr_layout(n), CHANNELS_FIRST);
}

static sd_expr transposed_size(sd_ctx *cx, struct window window, sd_expr size, sd_expr extra)
{
    window.span = sd_add(cx, window.span, extra);
    /* SAME aims at size*stride, but onnxruntime only ever crops to get there. */
    if (window.same)
        window.span = sd_min(cx, window.span, window.stride);
    return window_cover(cx, window, size);
}

static void output_transposed(sd_node *n, const struct convolution *c)
{
    sd_ctx *cx = n->cx;
    int rank = c->x.space.rank;
    divide_evenly(n, same_dim(n, c->x.channels, c->filters.batch), c->groups);
    const sd_expr *extra = attr_per_axis(n, "output_padding", rank, 0);
    struct list stated = attr_list(n, "output_shape"); /* may include the batch and channels */
    if (stated.count && stated.count != rank && stated.count != rank + 2) {
        reject(n, "output_shape has %d sizes for %d spatial axes", stated.count, rank);
        return;
    }
    sd_expr sizes[SD_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        sizes[i] = stated.count ? stated.at[stated.count - rank + i]
                                : transposed_size(cx, c->windows[i], c->x.space.dims[i], extra[i]);
        need(n, sizes[i], SD_GE, ONE);
        if (c->windows[i].same && !stated.count)
            disputed(n, sd_or(cx, cond_of(extra[i] != ZERO),
                              sd_compare(cx, sizes[i], SD_NE,
                                         sd_mul(cx, c->x.space.dims[i], c->windows[i].stride))));
    }
    struct image y = {c->x.batch, sd_mul(cx, c->filters.channels, c->groups), {rank, sizes}};
    output_shape(n, 0, image_shape(n, y, CHANNELS_FIRST));
}

static void conv_transpose(sd_node *n)
{
    struct convolution c;
    read_convolution(n, 1, CHANNELS_FIRST, CHANNELS_FIRST, &c);
    output_transposed(n, &c);
}

static void conv_transpose_with_dynamic_pads(sd_node *n)
{
    struct convolution c;
    read_convolution(n, 1, CHANNELS_FIRST, CHANNELS_FIRST, &c);
    int rank = c.x.space.rank;
    struct list pads = input_list(n, 2);
    if (pads.count != 2 * rank || !attr_is(n, "auto_pad", "NOTSET", "NOTSET")) {
        give_up(n, "the padding is not explicit");
        return;
    }
    for (int i = 0; i < rank; i++) {
        c.windows[i].head = pads.at[i];
        c.windows[i].tail = pads.at[rank + i];
    }
    output_transposed(n, &c);
}

/* The state is the last kernel - 1 steps of the input. */
static void causal_conv_with_state(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3), weights = input_ranked(n, 1, 3, 3);
    sd_expr channels = same_dim(n, x.dims[1], weights.dims[0]);
    need(n, weights.dims[2], SD_GE, ONE);
    sd_shape state = SHAPE(x.dims[0], channels, sd_sub(n->cx, weights.dims[2], ONE));
    need_shape(n, 3, state);
    output_shape(n, 0, x);
    output_shape(n, 1, state);
}

/* [batch, channels*block, columns] to [batch, channels, image...]. */
static void col2im(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3), image = input_sizes(n, 1, 1, SD_MAX_RANK - 2);
    sd_expr block = sd_product(n->cx, input_sizes(n, 2, image.rank, image.rank));
    need(n, block, SD_GE, ONE);
    output_shape(n, 0, joined(n, SHAPE(x.dims[0], sd_floordiv(n->cx, x.dims[1], block)), image));
}

/* ---- Costs ---- */

/* The elements of one filter. */
static sd_expr filter_size(sd_node *n, int weights)
{
    return sd_product(n->cx, axes_between(input_shape(n, weights), 1, SD_MAX_RANK));
}

static sd_expr conv_cost(sd_node *n)
{
    return sd_mul(n->cx, elements_out(n, 0), filter_size(n, 1));
}

static sd_expr qlinear_conv_cost(sd_node *n)
{
    return sd_mul(n->cx, elements_out(n, 0), filter_size(n, 3));
}

/* Each element of the input is spread by one filter. */
static sd_expr conv_transpose_cost(sd_node *n)
{
    return sd_mul(n->cx, elements_in(n, 0), filter_size(n, 1));
}

static const struct rule_row rows[] = {
    {"CausalConvWithState", .infer = causal_conv_with_state, .cost = conv_cost, .types = {LIKE(0)},
     .since = 27},
    {"Col2Im", .infer = col2im, .types = {LIKE(0)}, .since = 18},
    {"Conv", .infer = conv, .cost = conv_cost, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"ConvInteger", .infer = conv, .cost = conv_cost, .types = {SD_INT32},
     .alike = INPUT(0) | INPUT(2), .since = 10},
    {"ConvTranspose", .infer = conv_transpose, .cost = conv_transpose_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"DeformConv", .infer = conv, .cost = conv_cost, .types = {LIKE(0)}, .alike = ALL_INPUTS,
     .since = 19},
    {"QLinearConv", .infer = qlinear_conv, .cost = qlinear_conv_cost, .types = {LIKE(7)},
     .alike = INPUT(0) | INPUT(2), .since = 10},
    {"ConvTransposeWithDynamicPads", MICROSOFT, .infer = conv_transpose_with_dynamic_pads,
     .cost = conv_transpose_cost, .types = {LIKE(0)}, .alike = FIRST_INPUTS(2) | INPUT(3)},
    {"FusedConv", MICROSOFT, .infer = conv, .cost = conv_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"NhwcConv", MICROSOFT, .infer = nhwc_conv, .cost = conv_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"NhwcFusedConv", MICROSOFT, .infer = nhwc_conv, .cost = conv_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"QLinearConv", MICROSOFT, .infer = qlinear_conv, .cost = qlinear_conv_cost, .types = {LIKE(7)},
     .alike = INPUT(0) | INPUT(2)},
    {"Conv", NCHWC, .infer = conv, .cost = conv_cost, .types = {LIKE(0)}, .alike = ALL_INPUTS},
};

const struct family convolution_family = {"Convolution", rows, COUNT_OF(rows)};

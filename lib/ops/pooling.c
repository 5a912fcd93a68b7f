/* Pools. docs/onnxruntime.md lists where their sizes depart from the ONNX text. */
#include "rule/window.h"

/* Input 0, with a window for each axis of kernel_shape. */
static struct image read_pool(sd_node *n, enum layout layout, struct window windows[SD_MAX_RANK])
{
    struct list kernel = attr_list(n, "kernel_shape");
    if (kernel.count < 1 || kernel.count > SD_MAX_RANK - 2) {
        reject(n, "kernel_shape must have from 1 to %d sizes", SD_MAX_RANK - 2);
        return (struct image){SD_POISON, SD_POISON, SCALAR};
    }
    for (int i = 0; i < kernel.count; i++)
        need(n, kernel.at[i], SD_GE, ONE);
    read_windows(n, (sd_shape){kernel.count, kernel.at}, windows);
    return image_of(input_ranked(n, 0, kernel.count + 2, kernel.count + 2), layout);
}

static void need_only_batch_empty(sd_node *n, struct image x)
{
    need_unless_empty(n, x.batch, x.channels, SD_GE, ONE);
    for (int i = 0; i < x.space.rank; i++)
        need_unless_empty(n, x.batch, x.space.dims[i], SD_GE, ONE);
}

/* The slack, made such that rounding slack/stride down counts the window's steps. */
static sd_expr pool_slack(sd_ctx *cx, struct window window, sd_expr size, bool round_up)
{
    sd_expr spare = round_up ? sd_sub(cx, window.stride, ONE) : ZERO;
    if (window.same) {
        /* onnxruntime pads as if there were no dilation. */
        sd_expr steps = sd_floordiv(cx, sd_sub(cx, size, ONE), window.stride);
        sd_expr gaps = sd_sub(cx, window.span, window.kernel);
        return sd_add(cx, sd_mul(cx, steps, window.stride), sd_sub(cx, spare, gaps));
    }
    sd_expr slack = window_slack(cx, window, size);
    if (!round_up)
        return slack;
    /* The last window must start before the padding at the end. */
    sd_expr last_start = sd_sub(cx, sd_add(cx, size, window.head), ONE);
    return sd_min(cx, sd_add(cx, slack, spare), last_start);
}

/* For a window that is padded to the same size, or else rounds up. */
static sd_expr size_by_the_text(sd_ctx *cx, struct window window, sd_expr size)
{
    sd_expr steps = window.same ? size : sd_add(cx, window_slack(cx, window, size), window.stride);
    return sd_ceildiv(cx, steps, window.stride);
}

static sd_expr pooled_size(sd_node *n, struct window window, sd_expr size, bool round_up)
{
    sd_ctx *cx = n->cx;
    sd_expr margin = sd_add(cx, window.stride, sd_add(cx, window.head, window.tail));
    if (round_up && !assume_exact_in_float(n, sd_add(cx, size, margin)))
        return unknown_because(n, ROUNDED_IN_FLOAT);
    sd_expr slack = pool_slack(cx, window, size, round_up);
    bool fits = assume(n, slack, SD_GE, ZERO);
    /* Where the window does not fit, onnxruntime still runs, and its division rounds towards 0. */
    sd_expr count = sd_add(
        cx, (fits || round_up ? sd_floordiv : truncated_quotient)(cx, slack, window.stride), ONE);
    if (!fits) {
        need(n, count, SD_GE, ZERO);
        disputed(n, sd_compare(cx, slack, SD_LT, ZERO));
    }
    if (window.same && round_up)
        disputed(n, cond_of(window.stride != ONE));
    if (window.same || round_up)
        disputed(n, sd_compare(cx, count, SD_NE, size_by_the_text(cx, window, size)));
    return count;
}

static void pool_in(sd_node *n, enum layout layout)
{
    struct window windows[SD_MAX_RANK];
    struct image x = read_pool(n, layout, windows);
    need_only_batch_empty(n, x);
    bool round_up = attr_int(n, "ceil_mode", 0);
    sd_expr sizes[SD_MAX_RANK];
    for (int i = 0; i < x.space.rank; i++)
        sizes[i] = pooled_size(n, windows[i], x.space.dims[i], round_up);
    x.space.dims = sizes;
    sd_shape y = image_shape(n, x, layout);
    output_shape(n, 0, y);
    output_shape(n, 1, y); /* MaxPool's indices */
}

static void pool(sd_node *n)
{
    pool_in(n, attr_layout(n));
}

static void nhwc_pool(sd_node *n)
{
    pool_in(n, CHANNELS_LAST);
}

static void unchecked_global_pool(sd_node *n)
{
    enum layout layout = attr_layout(n);
    struct image x = image_of(input_ranked(n, 0, 2, SD_MAX_RANK), layout);
    sd_expr ones[SD_MAX_RANK];
    for (int i = 0; i < x.space.rank; i++)
        ones[i] = ONE;
    x.space.dims = ones;
    output_shape(n, 0, image_shape(n, x, layout));
}

static void global_pool(sd_node *n)
{
    need_only_batch_empty(n, image_of(input_ranked(n, 0, 2, SD_MAX_RANK), CHANNELS_FIRST));
    unchecked_global_pool(n);
}

static void max_unpool(sd_node *n)
{
    struct window windows[SD_MAX_RANK];
    struct image x = read_pool(n, CHANNELS_FIRST, windows);
    need_shape(n, 1, image_shape(n, x, CHANNELS_FIRST));
    if (has_input(n, 2)) {
        output_shape(n, 0, input_sizes(n, 2, 0, SD_MAX_RANK));
        return;
    }
    sd_expr sizes[SD_MAX_RANK];
    for (int i = 0; i < x.space.rank; i++) {
        sizes[i] = window_cover(n->cx, windows[i], x.space.dims[i]);
        need(n, sizes[i], SD_GE, ZERO);
    }
    x.space.dims = sizes;
    output_shape(n, 0, image_shape(n, x, CHANNELS_FIRST));
}

static const struct rule_row rows[] = {
    {"AveragePool", .infer = pool, .types = {LIKE(0)}},
    {"GlobalAveragePool", .infer = global_pool, .types = {LIKE(0)}},
    {"GlobalLpPool", .infer = global_pool, .types = {LIKE(0)}},
    {"GlobalMaxPool", .infer = global_pool, .types = {LIKE(0)}},
    {"LpPool", .infer = pool, .types = {LIKE(0)}},
    {"MaxPool", .infer = pool, .types = {LIKE(0), SD_INT64}},
    {"MaxUnpool", .infer = max_unpool, .types = {LIKE(0)}, .alike = INPUT(1) | INPUT(2),
     .since = 9},
    {"MaxpoolWithMask", MICROSOFT, .infer = pool, .types = {LIKE(0)}},
    {"NhwcMaxPool", MICROSOFT, .infer = nhwc_pool, .types = {LIKE(0)}},
    {"QLinearAveragePool", MICROSOFT, .infer = pool, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(4)},
    {"QLinearGlobalAveragePool", MICROSOFT, .infer = unchecked_global_pool, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(4)},
    {"AveragePool", NCHWC, .infer = pool, .types = {LIKE(0)}},
    {"GlobalAveragePool", NCHWC, .infer = global_pool, .types = {LIKE(0)}},
    {"GlobalMaxPool", NCHWC, .infer = global_pool, .types = {LIKE(0)}},
    {"MaxPool", NCHWC, .infer = pool, .types = {LIKE(0)}},
};

const struct family pooling_family = {"Pooling", rows, COUNT_OF(rows)};

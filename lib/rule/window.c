#include "rule/window.h"

struct image image_of(sd_shape shape, enum layout layout)
{
    if (layout == CHANNELS_LAST)
        return (struct image){shape.dims[0], from_end(shape, 1), {shape.rank - 2, shape.dims + 1}};
    return (struct image){shape.dims[0], shape.dims[1], {shape.rank - 2, shape.dims + 2}};
}

sd_shape image_shape(sd_node *n, struct image image, enum layout layout)
{
    if (layout == CHANNELS_LAST)
        return joined(n, joined(n, SHAPE(image.batch), image.space), SHAPE(image.channels));
    return joined(n, SHAPE(image.batch, image.channels), image.space);
}

enum layout attr_layout(const sd_node *n)
{
    return attr_int(n, "channels_last", 0) ? CHANNELS_LAST : CHANNELS_FIRST;
}

static const sd_expr *positive_per_axis(sd_node *n, const char *name, int count)
{
    const sd_expr *values = attr_per_axis(n, name, count, 1);
    for (int i = 0; i < count; i++) {
        int64_t value;
        if (sd_to_int(n->cx, values[i], &value) && value < 1)
            reject(n, "%s must be positive", name);
    }
    return values;
}

void read_windows(sd_node *n, sd_shape kernel, struct window windows[SD_MAX_RANK])
{
    sd_ctx *cx = n->cx;
    const sd_expr *strides = positive_per_axis(n, "strides", kernel.rank);
    const sd_expr *dilations = positive_per_axis(n, "dilations", kernel.rank);
    struct slice mode = attr_string(n, "auto_pad");
    bool same = slice_is(mode, "SAME_UPPER") || slice_is(mode, "SAME_LOWER");
    bool padded = !mode.size || slice_is(mode, "NOTSET");
    if (!same && !padded && !slice_is(mode, "VALID"))
        reject(n, "auto_pad cannot be '%s'", printable(cx, mode));
    const sd_expr *pads = padded ? attr_per_axis(n, "pads", 2 * kernel.rank, 0) : NULL;

    for (int i = 0; i < kernel.rank; i++) {
        sd_expr span = kernel.dims[i];
        if (dilations[i] != ONE)
            span = sd_add(cx, sd_mul(cx, dilations[i], sd_sub(cx, span, ONE)), ONE);
        windows[i] = (struct window){.kernel = kernel.dims[i],
                                     .stride = strides[i],
                                     .span = span,
                                     .head = pads ? pads[i] : ZERO,
                                     .tail = pads ? pads[kernel.rank + i] : ZERO,
                                     .same = same};
    }
}

/* What the window sticks out beyond the padding. */
static sd_expr overhang(sd_ctx *cx, struct window window)
{
    return sd_sub(cx, window.span, sd_add(cx, window.head, window.tail));
}

sd_expr window_slack(sd_ctx *cx, struct window window, sd_expr size)
{
    return sd_sub(cx, size, overhang(cx, window));
}

sd_expr window_cover(sd_ctx *cx, struct window window, sd_expr count)
{
    return sd_add(cx, sd_mul(cx, window.stride, sd_sub(cx, count, ONE)), overhang(cx, window));
}

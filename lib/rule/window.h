/* The sliding window that convolutions and pools share. */
#ifndef RULE_WINDOW_H
#define RULE_WINDOW_H

#include "rule/operands.h"

enum layout { CHANNELS_FIRST, CHANNELS_LAST };

/* A batch of images or of filters, with any number of spatial axes. */
struct image {
    sd_expr batch, channels;
    sd_shape space;
};

/* `shape` has at least two axes. */
struct image image_of(sd_shape shape, enum layout layout);
/* The reverse, lasting until the rule ends. */
sd_shape image_shape(sd_node *n, struct image image, enum layout layout);
/* The layout that the attribute channels_last gives. */
enum layout attr_layout(const sd_node *n);

/* A window along one axis. */
struct window {
    sd_expr kernel, stride;
    sd_expr span;       /* the kernel with the gaps of its dilation */
    sd_expr head, tail; /* explicit padding */
    bool same;          /* auto_pad is SAME_UPPER or SAME_LOWER instead */
};

/* Stores a window for each axis of `kernel`, from strides, dilations, pads and auto_pad. */
void read_windows(sd_node *n, sd_shape kernel, struct window windows[SD_MAX_RANK]);
/* How far the window can move within a padded axis; negative if it does not fit. */
sd_expr window_slack(sd_ctx *cx, struct window window, sd_expr size);
/* The size that `count` windows cover, less the padding. */
sd_expr window_cover(sd_ctx *cx, struct window window, sd_expr count);

#endif

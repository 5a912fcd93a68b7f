/* A value as a rearrangement of another.
 *
 * The place of an element is a number with digits in a mixed radix. A reshape leaves the digits as
 * they are, a transpose permutes them, and an Expand adds some that make no difference. So a whole
 * chain of those is one list of digits, as long as it cuts only between them. */
#ifndef FOLD_VIEW_H
#define FOLD_VIEW_H

#include "fold/plan.h"

enum { MAX_DIGITS = 16 };

struct digit {
    sd_expr size;
    int origin;   /* its place among the base's digits */
    bool repeats; /* the base lacks it; such digits have the last origins */
};

/* With no digits, the base's elements are in their own order. */
struct view {
    value_id base;
    size_t length; /* the nodes that serve nothing but this value */
    int count;
    struct digit digits[MAX_DIGITS];
};

/* ---- view.c ---- */

/* Splits digits until each axis is whole ones: those from starts[axis] to starts[axis + 1]. */
bool cut_at_axes(sd_ctx *cx, struct view *view, sd_shape shape, int *starts);
/* Makes the view of a node's input that of its output. Returns false if the digits do not fit. */
bool extend_view(struct plan *plan, const struct graph_node *node, struct view *view);

/* ---- spell_view.c ---- */

/* The view in that shape, by the fewest nodes; or 0. */
value_id spell_view(struct plan *plan, const struct view *view, sd_shape shape);

#endif

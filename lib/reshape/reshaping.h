/* A reshape that has been worked out, for the functions that answer questions about it. */
#ifndef RESHAPE_RESHAPING_H
#define RESHAPE_RESHAPING_H

#include "reshape/reshaper.h"

#define NO_SHAPE ((sd_shape){SD_NO_RANK, NULL})

struct sd_reshaping {
    const sd_ctx *owner;
    sd_shape input, output;
    const sd_cond *conds;
    size_t cond_count;
    uint8_t order[SD_MAX_RANK]; /* the input's axes as they are read, outermost first */
};

/* Opens a scope in which the reshape's conditions are facts. Returns false on failure, which
 * includes a reshape of another context, and then there is nothing to pop. */
bool reshape_enter(sd_ctx *cx, sd_reshape reshape);

/* Makes it a fact that `index` is within `shape` and that `other` is not empty, or fails. */
bool assume_within(sd_ctx *cx, sd_shape index, sd_shape shape, sd_shape other);

/* The rules of a dialect that a caller named, or NULL with an error. */
const struct dialect *dialect_usable(sd_ctx *cx, sd_dialect dialect);

/* A copy that belongs to the context. It has no rank if an error is pending. */
sd_shape shape_keep(sd_ctx *cx, sd_shape shape);

static inline bool provably_equal(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return a == b || holds(cx, sd_compare(cx, a, SD_EQ, b));
}

#endif

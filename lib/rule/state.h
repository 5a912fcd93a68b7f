/* What this layer keeps in a context. */
#ifndef RULE_STATE_H
#define RULE_STATE_H

#include "rule/tensor.h"

struct operators {
    VEC(sd_tensor) tensors;
    VEC(struct real) reals;
    VEC(struct rule *) rules; /* the caller's, and the built-in ones that have been asked for */
    struct table tensor_table, real_table, rule_table;
    struct arena rule_arena; /* rules outlast a transient scope */
    const struct row_index *row_index;
};

/* Made on first use. NULL on failure, or while an error is pending. */
static inline struct operators *operators_of(sd_ctx *cx)
{
    if (!failed(cx) && !cx->operators)
        cx->operators = heap_zeroed(cx, sizeof *cx->operators);
    return failed(cx) ? NULL : cx->operators;
}

#endif

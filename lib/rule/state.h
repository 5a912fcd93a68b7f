/* What this layer keeps in a context. */
#ifndef RULE_STATE_H
#define RULE_STATE_H

#include "rule/tensor.h"

struct operators {
    VEC(sd_tensor) tensors;
    VEC(struct real) reals;
    VEC(struct rule *) rules;
    struct table tensor_table, real_table, rule_table;
    struct arena rule_arena; /* rules outlast a transient scope */
    bool has_built_in_rules;
};

/* Made on first use. NULL on failure, or while an error is pending. */
static inline struct operators *operators_of(sd_ctx *cx)
{
    if (!failed(cx) && !cx->operators)
        cx->operators = heap_zeroed(cx, sizeof *cx->operators);
    return failed(cx) ? NULL : cx->operators;
}

#endif

/* What the attention operators of ONNX and of onnxruntime share. */
#ifndef RULE_HEADS_H
#define RULE_HEADS_H

#include "rule/operands.h"

/* A query, key or value, however its axes are laid out. */
struct heads {
    sd_expr batch, count, length, size;
};

/* An input that is [batch, count, length, size], or else [batch, length, count*size] with the count
 * in an attribute. */
struct heads input_heads(sd_node *n, int index, const char *count_attribute);
/* [batch, count, length, size], lasting until the rule ends. */
sd_shape split_shape(sd_node *n, struct heads heads);
/* [batch, length, count*size], likewise. */
sd_shape merged_shape(sd_node *n, struct heads heads);

/* Needs the query, key and value to go together, and returns the heads of the result. */
struct heads attend(sd_node *n, struct heads q, struct heads k, struct heads v);
/* The new keys or values after the past ones, which the input `past` may hold. */
struct heads after_past(sd_node *n, int past, struct heads fresh);

#endif

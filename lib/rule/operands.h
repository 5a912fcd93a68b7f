/* Checks on inputs that do not shape a rule's outputs, such as biases and masks. One that is left
 * out, or has no known rank, passes them all. */
#ifndef RULE_OPERANDS_H
#define RULE_OPERANDS_H

#include "rule/rule.h"

/* The rank of an input, or SD_NO_RANK if it is unknown or the input is left out. */
static inline int rank_of(const sd_node *n, int index)
{
    return has_input(n, index) ? n->inputs[index]->shape.rank : SD_NO_RANK;
}

/* The dim `back` places from the end, where 1 is the last; poison if there is none. */
static inline sd_expr from_end(sd_shape shape, int back)
{
    return back <= shape.rank ? shape.dims[shape.rank - back] : SD_POISON;
}

/* 1 where a tensor of this shape has any elements, and 0 where it is empty. */
sd_expr has_elements(sd_node *n, sd_shape shape);

/* The condition for 1. */
sd_cond not_empty(sd_ctx *cx, sd_shape shape);
/* Needs an input to have this shape. */
void need_shape(sd_node *n, int index, sd_shape shape);
/* Needs an input to broadcast to this shape. */
void need_to_fit(sd_node *n, int index, sd_shape shape);
/* Needs a comparison that goes unchecked where `count` is 0, as there is then no work to do. */
void need_unless_empty(sd_node *n, sd_expr count, sd_expr left, sd_relation relation,
                       sd_expr right);
/* For a condition that goes unchecked unless `filled`: whether a rule may need it outright, which
 * assumes only that nothing empty breaks it. Otherwise it is needed where `filled`. */
bool holds_even_if_empty(sd_node *n, sd_cond cond, sd_cond filled);
/* Assumes that a size, which onnxruntime divides in float32, is small enough to give the exact
 * quotient. Returns false if it cannot be. */
bool assume_exact_in_float(sd_node *n, sd_expr size);
#define ROUNDED_IN_FLOAT "is too large for float32 to hold exactly"

/* The one element of an input that gives a size. */
sd_expr input_size(sd_node *n, int index);
/* The elements of an input that gives from `fewest` to `most` sizes. */
sd_shape input_sizes(sd_node *n, int index, int fewest, int most);

/* Like attr_size, but 1 if the attribute is missing. */
sd_expr attr_size_or_one(sd_node *n, const char *name);
/* Gives an output the type and shape of an input, but not its elements. */
void output_like(sd_node *n, int output, int index);

#endif

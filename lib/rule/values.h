/* Carrying tracked elements from a node's inputs to its outputs. */
#ifndef RULE_VALUES_H
#define RULE_VALUES_H

#include "rule/rule.h"

/* How to read a tensor's elements along an output's axes: the element at `position` is at
 * offset + sum(position[axis]*by_axis[axis]). */
struct strides {
    int offset, by_axis[SD_MAX_RANK];
};

/* The plain row-major view of a tensor whose elements are tracked. */
struct strides strides_of(const sd_ctx *cx, sd_shape shape);

/* The place along one axis of element `index` of such a tensor. */
int coordinate_of(const sd_ctx *cx, sd_shape shape, int index, int axis);
/* Element `which` of `indices` as a position in [0, size), or -1. */
int tracked_position(const sd_ctx *cx, sd_tensor indices, int which, int size);
/* Where, among the elements of `data`, tuple `which` of `indices` starts, or -1. */
int tuple_offset(const sd_ctx *cx, sd_shape data, sd_tensor indices, int which);
/* The same for element `which` of `indices`, which gives the position on one axis, and on the
 * others is at the position itself. */
int element_offset(const sd_ctx *cx, sd_shape data, sd_tensor indices, int which, int axis);

/* Room for the elements of an output whose shape is set, all unknown, with their number in *count.
 * NULL, with a count of 0, if they are not tracked. */
element *output_values(sd_node *n, int index, int *count);
/* Gives an output whose shape is set the elements of `source`, as seen through `view`. */
void output_strided(sd_node *n, int index, sd_tensor source, const struct strides *view);
/* The elements of `source` broadcast to output 0's shape. NULL if either's are not tracked. */
const element *broadcast_values(sd_node *n, sd_tensor source);

/* Sets output 0 to the elements of input 0, in the same order, in another shape. */
void output_reshaped(sd_node *n, sd_shape shape);
/* Notes that output 0, unless it is empty, holds every element of `source` and no others. */
void output_same_extremes(sd_node *n, sd_tensor source);
/* Notes the least and greatest elements of output 0, unless it is empty. */
void output_extremes(sd_node *n, sd_expr least, sd_expr most);
/* Stores the least and greatest element of an integer tensor, if they are known. */
bool extremes_of(sd_node *n, sd_tensor tensor, sd_expr *least, sd_expr *most);

/* Sets output 0 to the parts joined along an axis. */
void concatenate(sd_node *n, const sd_tensor *parts, int count, int64_t on_axis);

/* `e` if an integer of that type holds it without wrapping around, and otherwise poison. */
sd_expr fitted(sd_node *n, sd_expr e, sd_dtype dtype);

/* ---- progression.c. All but the first do nothing unless the source steps evenly. ---- */

/* Notes that element i of output 0 is first + i*step. */
void output_progression(sd_node *n, sd_expr first, sd_expr step);
/* Output 0 is source[start::stride], as far as it goes. */
void slice_progression(sd_node *n, sd_tensor source, sd_expr start, sd_expr stride);
/* Output 0, whose shape is set, is source[indices]. */
void gather_progression(sd_node *n, sd_tensor source, sd_tensor indices);
/* Output 0 is input 0 + sign*input 1, where one is the source and the other a single element. */
void shift_progression(sd_node *n, num sign);

#endif

/* Reshapes in the language of each framework: the result, where each element goes, and the same
 * reshape in another language.
 *
 * These functions read the context's facts and leave them as they were. A result is right wherever
 * the facts that it was made under hold. One that no sizes allow fails with SD_ERR_IMPOSSIBLE. */
#ifndef SYMDIM_RESHAPE_H
#define SYMDIM_RESHAPE_H

#include <symdim/prove.h>

/* How a spec is read; docs/reshape.md has the rules. Later versions may add dialects. */
typedef enum sd_dialect {
    SD_DIALECT_ONNX,
    SD_DIALECT_ONNX_ALLOWZERO,
    SD_DIALECT_NUMPY,
    SD_DIALECT_TORCH,
    SD_DIALECT_MXNET,
    SD_DIALECT_MXNET_REVERSE,
    SD_DIALECT_MXNET_NP,
    SD_DIALECT_MXNET_NP_REVERSE,
    SD_DIALECT_PADDLE,
    SD_DIALECT_CAFFE2,
    SD_DIALECT_NGRAPH,
    SD_DIALECT_OPENVINO, /* with special_zero set */
    SD_DIALECT_MERGE_DIMS
} sd_dialect;

/* A dialect's name, such as "mxnet-np", or NULL for a number past the last dialect. */
SD_API const char *sd_dialect_name(sd_dialect dialect);

/* A reshape that has been worked out. It belongs to one context, and NULL is its poison. */
typedef const struct sd_reshaping *sd_reshape;

/* ---- Making one ---- */

/* Reshapes `input` by `spec`, whose entries may be any dims. One that is a size or a code depending
 * on the symbols is handled exactly; if that leaves too many cases, or the rank in doubt, the call
 * fails with SD_ERR_LIMIT. For PaddlePaddle, an input dim of -1 becomes a new, unnamed symbol. */
SD_API sd_reshape sd_reshape_by(sd_ctx *cx, sd_dialect dialect, sd_shape input, sd_shape spec);

/* The same for an operator that takes its spec as an attribute or as an operand; one that is absent
 * has no rank. PaddlePaddle prefers the operand. Caffe2 takes exactly one, and no empty operand.
 * Other dialects are an error. */
SD_API sd_reshape sd_reshape_by_either(sd_ctx *cx, sd_dialect dialect, sd_shape input,
                                       sd_shape attribute, sd_shape operand);

/* nGraph's reshape: reads the input's axes in `order`, outermost first, into explicit sizes.
 * `order` has input.rank entries, or is NULL for 0, 1, 2 and so on. */
SD_API sd_reshape sd_reshape_in_order(sd_ctx *cx, sd_shape input, const int *order, sd_shape sizes);

/* The reshape whose output has the input's axes in `order`, which is as above. */
SD_API sd_reshape sd_transpose(sd_ctx *cx, sd_shape input, const int *order);

/* MXNet's reshape_like: replaces input[begin:end] with other[other_begin:other_end]. A negative
 * bound counts from the end, and neither range may be empty or pass the rank. */
SD_API sd_reshape sd_reshape_like(sd_ctx *cx, sd_shape input, int begin, int end, sd_shape other,
                                  int other_begin, int other_end);

/* ---- The result ---- */

/* The input's shape, with a symbol for each unknown. This is Caffe2's old_shape. */
SD_API sd_shape sd_reshape_input(sd_ctx *cx, sd_reshape reshape);

/* The output's shape: explicit sizes, none of them negative where the conditions hold. */
SD_API sd_shape sd_reshape_output(sd_ctx *cx, sd_reshape reshape);

/* Stores up to `capacity` conditions and returns how many there are. The reshape is valid exactly
 * where all hold. Each may divide by something that an earlier one keeps from being zero. */
SD_API size_t sd_reshape_conditions(sd_ctx *cx, sd_reshape reshape, sd_cond *conds,
                                    size_t capacity);

/* Stores the input's axes in the order that they are read, outermost first: one entry for each.
 * Only sd_reshape_in_order, sd_transpose and SD_DIALECT_MERGE_DIMS change their order. */
SD_API bool sd_reshape_order(sd_ctx *cx, sd_reshape reshape, int *order);

/* ---- Where the elements go. Each answer is for sizes at which the conditions hold. ---- */

/* The output index of the element at `index` in the input, right wherever `index` is within the
 * input. Declare index symbols with sd_symbol_at_least(cx, name, 0). An index that is shown never
 * to be within the input is an error. */
SD_API sd_shape sd_reshape_output_index(sd_ctx *cx, sd_reshape reshape, sd_shape index);

/* The other way: the input index of the element at `index` in the output. */
SD_API sd_shape sd_reshape_input_index(sd_ctx *cx, sd_reshape reshape, sd_shape index);

/* Sorts the axes into the smallest groups for which the input's and the output's are shown to hold
 * the same number of elements, so that each group is a reshape of its own. Stores the group of each
 * input and output axis, numbered from 0 in reading order, and returns how many groups there are,
 * or -1 on failure. A dim of 1 that is added or removed may be a group by itself. */
SD_API int sd_reshape_groups(sd_ctx *cx, sd_reshape reshape, int *input_groups, int *output_groups);

/* The condition under which no element of a row-major tensor moves. If it is shown to hold always
 * or never, it is the one that sd_parse_cond gives for "True" or "False". */
SD_API sd_cond sd_reshape_in_place(sd_ctx *cx, sd_reshape reshape);

/* ---- Chains ----
 *
 * A chain is a list of reshapes, each of which is shown to take the shape that the one before
 * gives; any other list is an error. One with no steps does nothing. Each answer is for sizes at
 * which the conditions of all the steps hold. */

/* Like sd_reshape_output_index and sd_reshape_input_index, from one end of a chain to the other. */
SD_API sd_shape sd_chain_output_index(sd_ctx *cx, size_t count, const sd_reshape *steps,
                                      sd_shape index);
SD_API sd_shape sd_chain_input_index(sd_ctx *cx, size_t count, const sd_reshape *steps,
                                     sd_shape index);

/* Whether two chains take the same shape, give the same shape and put each element in the same
 * place, wherever both are valid. It does not compare their conditions. After SD_REFUTED,
 * sd_counterexample gives sizes at which they differ. */
SD_API sd_verdict sd_chain_same(sd_ctx *cx, size_t count, const sd_reshape *steps,
                                size_t other_count, const sd_reshape *other_steps);

/* ---- Translation ---- */

/* A spec of integers in `dialect` that is proved to be valid at exactly the same sizes, and to give
 * the same tensor. If none is found, the result has no rank and there is no error. A spec for
 * nGraph goes with the order of sd_reshape_order. */
SD_API sd_shape sd_reshape_translate(sd_ctx *cx, sd_reshape reshape, sd_dialect dialect);

#endif

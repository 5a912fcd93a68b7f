/* What is known of a value in a graph: its element type, its shape and perhaps its elements. */
#ifndef SYMDIM_TENSOR_H
#define SYMDIM_TENSOR_H

#include <symdim/expr.h>

/* An element type, numbered as in ONNX. Numbers that are not listed pass through unchanged. */
typedef enum sd_dtype {
    SD_NO_DTYPE = 0,
    SD_FLOAT32,
    SD_UINT8,
    SD_INT8,
    SD_UINT16,
    SD_INT16,
    SD_INT32,
    SD_INT64,
    SD_STRING,
    SD_BOOL,
    SD_FLOAT16,
    SD_FLOAT64,
    SD_UINT32,
    SD_UINT64,
    SD_COMPLEX64,
    SD_COMPLEX128,
    SD_BFLOAT16,
    SD_FLOAT8E4M3FN,
    SD_FLOAT8E4M3FNUZ,
    SD_FLOAT8E5M2,
    SD_FLOAT8E5M2FNUZ,
    SD_UINT4,
    SD_INT4,
    SD_FLOAT4E2M1,
    SD_FLOAT8E8M0,
    SD_UINT2,
    SD_INT2
} sd_dtype;

/* The type's name, such as "float32", or NULL if it is not listed above. */
SD_API const char *sd_dtype_name(sd_dtype dtype);

/* An immutable description that belongs to one context; NULL is its poison. Equal descriptions are
 * the same pointer. It describes a tensor unless sd_tensor_container says otherwise. */
typedef const struct sd_description *sd_tensor;

/* What a description stands for. */
typedef enum sd_container { SD_TENSOR = 0, SD_SEQUENCE, SD_OPTIONAL, SD_MAP } sd_container;

/* The most elements that a description keeps track of. */
#define SD_MAX_VALUES 256

/* A tensor with unknown elements. `dtype` may be SD_NO_DTYPE, and the shape may have no rank. */
SD_API sd_tensor sd_tensor_new(sd_ctx *cx, sd_dtype dtype, sd_shape shape);

/* An integer or boolean tensor with a constant shape and `count` elements in row-major order, of
 * which SD_POISON marks the unknown ones. More than SD_MAX_VALUES are all taken as unknown. */
SD_API sd_tensor sd_tensor_of_dims(sd_ctx *cx, sd_dtype dtype, sd_shape shape, size_t count,
                                   const sd_expr *values);

/* The same for a float32 or float64 tensor, such as the scales of a Resize. */
SD_API sd_tensor sd_tensor_of_floats(sd_ctx *cx, sd_dtype dtype, sd_shape shape, size_t count,
                                     const double *values);

/* A sequence of `length` items, or of an unknown number if that is SD_POISON. `item` is true of
 * each of them, so give it no rank if their shapes differ. */
SD_API sd_tensor sd_tensor_sequence(sd_ctx *cx, sd_tensor item, sd_expr length);

/* What `tensor` stands for. The accessors below take NULL for a tensor of which nothing is known.
 */
SD_API sd_container sd_tensor_container(sd_tensor tensor);

/* The element type of a tensor, or the key type of a map. */
SD_API sd_dtype sd_tensor_dtype(sd_tensor tensor);

/* The shape of a tensor. Only inside a container may a dim be SD_POISON: there the items differ. */
SD_API sd_shape sd_tensor_shape(sd_tensor tensor);

/* What all the items of a sequence, optional or map have in common; NULL for a tensor. */
SD_API sd_tensor sd_tensor_item(sd_tensor tensor);

/* How many elements are tracked: all of the tensor's, or 0 if none is known. */
SD_API size_t sd_tensor_value_count(sd_tensor tensor);

/* An element as a dim, with a boolean as 0 or 1. SD_POISON, and no error, if it is unknown, not an
 * integer or not there. */
SD_API sd_expr sd_tensor_value(sd_ctx *cx, sd_tensor tensor, size_t index);

/* Whether an element of a float tensor is a known constant; if so, stores it. */
SD_API bool sd_tensor_float(sd_ctx *cx, sd_tensor tensor, size_t index, double *value);

/* The description as "float32 [batch, 3]" or "sequence of int64 [2]". NULL on failure. */
SD_API const char *sd_tensor_text(sd_ctx *cx, sd_tensor tensor);

#endif

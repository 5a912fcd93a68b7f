/* Reshapes in the language of each framework. */
#ifndef SYMDIM_RESHAPE_H
#define SYMDIM_RESHAPE_H

#include <symdim/expr.h>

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

#endif

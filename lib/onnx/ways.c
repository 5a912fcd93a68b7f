#include "onnx/ways.h"

enum { MAX_TAG = MODEL_FUNCTION };

static const struct way ways[KIND_COUNT][MAX_TAG + 1] = {
    [MODEL][MODEL_GRAPH] = {GRAPH},
    [MODEL][MODEL_TRAINING] = {TRAINING, true},
    [MODEL][MODEL_FUNCTION] = {FUNCTION, true},
    [TRAINING][TRAINING_INITIALIZATION] = {GRAPH},
    [TRAINING][TRAINING_ALGORITHM] = {GRAPH},
    [FUNCTION][FUNCTION_NODE] = {NODE, true},
    [FUNCTION][FUNCTION_DEFAULT] = {ATTRIBUTE, true},
    [GRAPH][GRAPH_NODE] = {NODE, true},
    [GRAPH][GRAPH_INITIALIZER] = {TENSOR, true},
    [GRAPH][GRAPH_SPARSE_INITIALIZER] = {SPARSE, true},
    [NODE][NODE_ATTRIBUTE] = {ATTRIBUTE, true},
    [ATTRIBUTE][ATTR_TENSOR] = {TENSOR},
    [ATTRIBUTE][ATTR_GRAPH] = {GRAPH},
    [ATTRIBUTE][ATTR_SPARSE_TENSOR] = {SPARSE},
    [ATTRIBUTE][ATTR_TENSORS] = {TENSOR, true},
    [ATTRIBUTE][ATTR_GRAPHS] = {GRAPH, true},
    [ATTRIBUTE][ATTR_SPARSE_TENSORS] = {SPARSE, true},
    [SPARSE][SPARSE_VALUES] = {TENSOR},
    [SPARSE][SPARSE_INDICES] = {TENSOR},
};

struct way way_into(sd_ctx *cx, enum kind kind, struct field field, int depth)
{
    if (depth > MAX_MESSAGE_DEPTH)
        record_error(cx, SD_ERR_LIMIT, "subgraphs nest more than %d deep", MAX_GRAPH_DEPTH);
    return field.tag <= MAX_TAG ? ways[kind][field.tag] : (struct way){OTHER};
}

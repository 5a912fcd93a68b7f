/* The ways from a model to every place where a tensor can be, which are more than inference reads.
 */
#ifndef ONNX_WAYS_H
#define ONNX_WAYS_H

#include "onnx/onnx.h"

enum kind { OTHER, MODEL, TRAINING, FUNCTION, GRAPH, NODE, ATTRIBUTE, SPARSE, TENSOR, KIND_COUNT };

/* A graph, a node and an attribute for each subgraph, and a few messages around and below them. */
enum { MAX_MESSAGE_DEPTH = 3 * MAX_GRAPH_DEPTH + 8 };

struct way {
    uint8_t kind;
    bool is_list;
};

/* What a field of a message holds; OTHER if no tensor can be in it. Fails if that is too deep. */
struct way way_into(sd_ctx *cx, enum kind kind, struct field field, int depth);

#endif

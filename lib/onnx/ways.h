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

enum { MAX_TAG = MODEL_FUNCTION };

/* By the kind of a message, and the tag of a field in it. */
extern const struct way ways[KIND_COUNT][MAX_TAG + 1];

/* What a field of a message holds; OTHER if no tensor can be in it. Fails if that is too deep. */
static inline struct way way_into(sd_ctx *cx, enum kind kind, struct field field, int depth)
{
    if (depth > MAX_MESSAGE_DEPTH)
        record_error(cx, SD_ERR_LIMIT, "subgraphs nest more than %d deep", MAX_GRAPH_DEPTH);
    return field.tag <= MAX_TAG ? ways[kind][field.tag] : (struct way){OTHER};
}

#endif

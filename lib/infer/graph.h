/* A model's graphs, free of any file format. Names point into the model's bytes. */
#ifndef INFER_GRAPH_H
#define INFER_GRAPH_H

#include "registry/registry.h"

#include <symdim/model.h>

enum { MAX_GRAPH_DEPTH = 64 }; /* of subgraphs and function calls within one another */

/* A value's place in the model's list. Value 0 stands for an input or output that is left out. */
typedef uint32_t value_id;

/* A dim as a file states it: a name, or else a size, or else (if that is negative) nothing. */
struct declared_dim {
    struct slice name;
    int64_t size;
};

/* A type as a file states it. */
struct declaration {
    sd_container container;
    sd_dtype dtype;
    int rank;
    const struct declared_dim *dims;
    const struct declaration *item; /* of a container; may be NULL */
};

/* The tensor inside any containers; NULL if none is declared. */
static inline const struct declaration *innermost(const struct declaration *declared)
{
    while (declared && declared->container != SD_TENSOR)
        declared = declared->item;
    return declared;
}

/* A value with what is declared for it in one place, which may be NULL. */
struct port {
    value_id value;
    const struct declaration *declared;
};

struct value {
    struct slice name;
    const struct graph *graph;
    const struct graph_node *producer;
    const struct declaration *declared;
    sd_tensor tensor; /* NULL until it is inferred, and in a branch that never runs */
    uint32_t cause;   /* if the rank is unknown: 1 + the index of the note that says why */
    uint32_t role;
    basis basis;    /* what its description rests on */
    bool stood_in;  /* its declaration was taken for granted */
    bool evident;   /* onnxruntime finds its rank and constant dims by itself */
    bool misjudged; /* it may find false ones */
    bool spared;    /* its annotation could change how a runtime treats the model */
};

/* An operator as one graph's nodes name it. */
struct operation {
    struct slice domain, name, overload;
    int opset;
    const struct function *owner; /* whose opsets apply; NULL for the model's */
    struct function *function;    /* that it calls, if any */
    const struct rule *rule;      /* looked up anew for each inference */
    bool (*quirk)(const sd_model *model, const struct graph_node *node);
};

struct graph_node {
    struct slice name;
    const struct operation *operation;
    const value_id *values; /* inputs, then outputs */
    struct attribute *attributes;
    uint32_t input_count, output_count, attribute_count;
    bool has_subgraph, has_reference;
};

typedef VEC(struct port) port_list;

struct graph {
    struct graph *parent;
    const struct graph_node *holder; /* the parent's node that it is an attribute of */
    struct graph_node *nodes;        /* in the file's order */
    uint32_t node_count;
    const uint32_t *order; /* in which the nodes are inferred */
    value_id first_value, end_value;
    bool in_function;
    port_list inputs, outputs, inner; /* `inner` is the file's value_info */
    /* Values of this graph that its nodes' subgraphs use, which order the nodes too. */
    VEC(struct capture) captures;
};

struct capture {
    uint32_t node;
    value_id value;
};

struct function {
    struct slice domain, name, overload, bytes;
    struct graph *body;
    const struct attribute *defaults;
    uint32_t default_count;
    bool running;
};

static inline const value_id *outputs_of(const struct graph_node *node)
{
    return node->values + node->input_count;
}

/* Makes `n` stand for a node of a graph. */
static inline void present_node(sd_node *n, const struct graph_node *node, const sd_tensor *inputs)
{
    n->inputs = inputs;
    n->input_count = (int)node->input_count;
    n->output_count = (int)node->output_count;
    n->attributes = node->attributes;
    n->attribute_count = (int)node->attribute_count;
    n->opset = node->operation->opset;
}

#endif

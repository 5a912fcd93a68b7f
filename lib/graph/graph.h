/* A model's graphs, free of any file format and of all that is inferred of them. They never change
 * once they are read: graph/edits.h describes changes. Names point into the model's bytes, and each
 * part knows the span of bytes that it came from. */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "graph/declaration.h"
#include "registry/registry.h"

#include <symdim/model.h>

enum { MAX_GRAPH_DEPTH = 64 }; /* of subgraphs and function calls within one another */

/* A value's place in the network's list. Value 0 stands for an input or output that is left out. */
typedef uint32_t value_id;
/* Nodes are numbered from 0, graph by graph, in the file's order. */
typedef uint32_t node_id;

/* A value with what is declared for it in one place, which may be NULL. */
struct port {
    value_id value;
    uint32_t id; /* dense within the network */
    const struct declaration *declared;
    struct slice span;
};

struct value {
    struct slice name;
    const struct graph *graph;
    const struct graph_node *producer;
    const struct declaration *declared;
    uint32_t role; /* as sd_model_tensor_role gives it */
};

struct initializer {
    value_id value;
    bool is_sparse;
    sd_tensor tensor;
    struct slice span;
};

/* An operator as one graph's nodes name it. */
struct operation {
    struct slice domain, name, overload;
    int opset;
    const struct function *owner;    /* whose opsets apply; NULL for the model's */
    const struct function *function; /* that it calls, if any */
    uint32_t id;                     /* dense within the network */
};

struct graph_node {
    struct slice name, span;
    const struct operation *operation;
    const value_id *values; /* inputs, then outputs */
    struct attribute *attributes;
    node_id id;
    uint32_t form; /* nodes with the same one, unless it is 0, share an operator and attributes */
    uint32_t input_count, output_count;
    uint32_t attribute_count : 30, has_subgraph : 1, has_reference : 1;
};

typedef VEC(struct port) port_list;

struct graph {
    struct graph *parent;
    const struct graph_node *holder; /* the parent's node that it is an attribute of */
    struct slice span;               /* of that attribute */
    uint32_t id;
    struct graph_node *nodes; /* in the file's order */
    uint32_t node_count;
    node_id first_node;
    const uint32_t *order; /* in which the nodes are inferred */
    value_id first_value, end_value;
    bool in_function;
    port_list inputs, outputs, inner; /* `inner` is the file's value_info */
    VEC(struct initializer) initializers;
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
};

/* All the graphs of one model: the main one, then its subgraphs, then those of its functions. */
struct network {
    sd_ctx *cx;
    struct arena arena;
    VEC(struct graph *) graphs;
    VEC(struct value) values;
    VEC(struct operation *) operations;
    value_id end_of_graphs; /* the values from here on belong to functions */
    node_id end_of_nodes;   /* and the nodes from here on */
    uint32_t node_count, port_count;
    bool has_default_inputs;      /* initializers that a caller could replace */
    bool has_unread_graphs;       /* for training, or in a list: they may use any value */
    bool nodes_may_hold_external; /* or else only initializers have data in other files */
    uint64_t ir_version;
    struct sd_note_list warnings;

    struct table value_table;
    /* Made on first use. */
    struct table text_table; /* the first value with each name_text in any graph */
    struct map names;        /* NUL-terminated copies, by the address of the original */
    uint32_t *first_reader;  /* of each value, in `readers` */
    node_id *readers;
};

static inline struct graph *main_graph(const struct network *net)
{
    return net->graphs.at[0];
}

/* The node may be NULL. */
static inline bool is_onnx_operator(const struct graph_node *node, const char *name)
{
    return node && !node->operation->domain.size && slice_is(node->operation->name, name);
}

/* False for a graph, or a tensor whose elements are not tracked, even beside itself. */
bool same_attribute(const struct attribute *a, const struct attribute *b);
uint64_t hash_attribute(uint64_t hash, const struct attribute *attribute);

static inline const value_id *outputs_of(const struct graph_node *node)
{
    return node->values + node->input_count;
}

/* The graph in a node's attribute number `index`, or NULL. */
static inline const struct graph *subgraph_at(const struct graph_node *node, uint32_t index)
{
    return node->attributes[index].kind == ATTRIBUTE_GRAPH ? node->attributes[index].graph : NULL;
}

/* ---- network.c: building and naming ---- */

/* Starts one that is all zeros. */
void network_start(struct network *net, sd_ctx *cx);
void network_free(struct network *net);
struct graph *graph_new(struct network *net, struct graph *parent, const struct graph_node *holder);
/* The value of that name in this very graph, or 0. */
value_id find_own_value(const struct network *net, const struct graph *graph, struct slice name);
/* A value that `graph` uses, from it or a graph around it; fails if there is none. */
value_id use_value(struct network *net, struct graph *graph, struct slice name);
/* Adds a value to the newest graph. Fails, returning 0, if it has one of that name. */
value_id define_value(struct network *net, struct graph *graph, struct slice name);
/* In the main graph, or else in any subgraph; fails if there is none. */
value_id value_named(struct network *net, struct slice name);

/* A NUL-terminated copy that lasts as long as the model, or "" on failure. A name that holds a NUL
 * is escaped. */
const char *name_text(struct network *net, struct slice name);
/* Its own name, or else that of its first output. */
struct slice node_name(const struct network *net, const struct graph_node *node);
/* Adds a warning about the file. */
void warn_of_file(struct network *net, const char *text);

/* ---- order.c ---- */

/* Sets graph->order. Fails on a cycle. */
bool order_nodes(struct network *net, struct graph *graph);

/* ---- uses.c ---- */

const struct graph *graph_of_node(const struct network *net, node_id id);
const struct graph_node *node_at(const struct network *net, node_id id);
/* The nodes that have a value as an input, in order and each once. NULL on failure. */
const node_id *readers_of(struct network *net, value_id id, size_t *count);
/* Makes `n` stand for a node of a graph. */
void present_node(sd_node *n, const struct graph_node *node, const sd_tensor *inputs);

#endif

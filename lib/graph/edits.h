/* Changes to a network, as data for the writer. The network stays as it was read, so its ids and
 * the results about it hold while edits are gathered. Whoever edits keeps the model well-formed:
 * each value that is read has one producer, and comes before its readers. */
#ifndef GRAPH_EDITS_H
#define GRAPH_EDITS_H

#include "graph/graph.h"

/* A new initializer if it has a tensor, a node that is moved here, or else a new node. */
struct addition {
    sd_tensor tensor;
    value_id value;
    const struct graph_node *moved;
    struct graph_node node;
    struct addition *next;
};

struct addition_list {
    struct addition *first, *last;
};

/* What becomes of one node. */
struct fate {
    struct addition_list before;
    bool dropped;
    const struct graph *inlined; /* takes its place */
    value_id *wiring;            /* in place of its inputs and outputs */
};

/* Start one as {net}. The tables are made on first use. */
struct edits {
    struct network *net;
    struct arena arena;
    struct map fates, additions; /* by 1 + the id of a node, and of a graph */
    VEC(struct slice) new_names; /* of the new values, whose ids follow the network's */
    struct map aliases;          /* from a value to the one whose name it takes */
    struct map dropped_values;
    struct slice key, text; /* an entry of the model's metadata to set, if there is a key */
    struct map name_counts; /* by the hash of a name */
    const struct declaration **ports;     /* by id: what each is to declare instead, or NULL */
    const struct declaration **new_ports; /* by value: likewise, for one that has no port */
};

/* A node to add. Its attributes are numbers, strings or small tensors, and must outlive the edits,
 * as must its names. Its domain is one that the model imports. */
struct new_node {
    const char *domain, *op;
    uint32_t input_count, output_count, attribute_count;
    const value_id *values; /* inputs, then outputs: new ones, or those of a node that is dropped */
    struct attribute *attributes;
    struct slice name; /* may be empty */
};

void edits_free(struct edits *edits);

/* A value with a name like `stem` that no other has. 0 on failure. */
value_id edit_new_value(struct edits *edits, struct slice stem);
/* Adds a node to a graph, just before one of its own or, if that is NULL, at the end. */
void edit_add_node(struct edits *edits, const struct graph *graph, const struct graph_node *before,
                   struct new_node node);
/* `tensor` has constant elements, listed or as a progression. The value is new, or the output of a
 * node that is dropped. */
void edit_add_initializer(struct edits *edits, const struct graph *graph, value_id value,
                          sd_tensor tensor);
void edit_drop_node(struct edits *edits, const struct graph_node *node);
/* Takes a node from its place to one in the same graph, given as for edit_add_node. */
void edit_move_node(struct edits *edits, const struct graph_node *node,
                    const struct graph_node *before);
/* Leaves out a value's initializer, and its declaration as an inner value. */
void edit_drop_value(struct edits *edits, value_id value);
/* Has a value go by the name of a new one, or of one whose node is dropped. */
void edit_rename(struct edits *edits, value_id value, value_id as);
/* Makes a node read `value` as one of its inputs. */
void edit_rewire(struct edits *edits, const struct graph_node *node, uint32_t input,
                 value_id value);
/* Puts a subgraph that has no inputs in place of the node that holds it, whose outputs become the
 * subgraph's. Values are renamed where their names would clash. */
void edit_inline(struct edits *edits, const struct graph *subgraph);
/* Has a port, or a value that has none, declare something else. NULL changes nothing. */
void edit_declare(struct edits *edits, const struct port *port, const struct declaration *declared);
void edit_declare_value(struct edits *edits, value_id value, const struct declaration *declared);

/* ---- What the writer asks ---- */

static inline bool is_renamed(const struct edits *edits, value_id value)
{
    return edits->aliases.count && value && map_find(&edits->aliases, value);
}

static inline bool is_dropped(const struct edits *edits, value_id value)
{
    return edits->dropped_values.count && value && map_find(&edits->dropped_values, value);
}

static inline const struct declaration *edited_declaration(const struct edits *edits,
                                                           const struct port *port)
{
    return edits->ports ? edits->ports[port->id] : NULL;
}

struct slice edited_name(const struct edits *edits, value_id value);
struct fate fate_of(const struct edits *edits, const struct graph_node *node);
/* A node's inputs and outputs if any is rewired or renamed, and otherwise NULL. */
const value_id *edited_wiring(const struct edits *edits, const struct graph_node *node);
/* Those at the end of a graph. */
const struct addition *additions_to(const struct edits *edits, const struct graph *graph);

static inline bool is_edited(const struct edits *edits, const struct graph_node *node)
{
    return edits->fates.count &&
           (map_find(&edits->fates, node->id + 1) || edited_wiring(edits, node));
}

#endif

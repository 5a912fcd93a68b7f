/* Where a true annotation would change what onnxruntime does, and so is left out. */
#ifndef INFER_HAZARD_H
#define INFER_HAZARD_H

#include "graph/graph.h"

struct inference;

/* A place that onnxruntime infers for itself when it loads the model, where sharper annotations
 * around it would change what it does. */
struct hazard {
    enum hazard_kind {
        HAZARD_SUBGRAPH, /* it infers one that cannot run, and refuses the model */
        HAZARD_NO_TRIP,  /* it shapes a loop's scan output by what it infers of the body's */
        HAZARD_NODE,     /* it infers a node otherwise than it runs it */
        HAZARD_QUIRK     /* it stumbles over a node for the way that its inputs are made */
    } kind;
    const struct graph *graph;
    uint32_t index; /* of that output or node in the graph */
    sd_cond when;   /* it counts only if this turns out always to hold */

    const struct graph_node *origin;
    bool unentered; /* `when` is that the subgraph does not run */
};

typedef VEC(struct hazard) hazard_list;

/* Whether onnxruntime would refuse an inferred node, given constant shapes around it. */
typedef bool quirk(const struct inference *inf, const struct graph_node *node);
/* NULL if the operator has none. */
quirk *find_quirk(const struct operation *operation);
/* Whether onnxruntime would then run the node wrongly, rather than refuse it. */
bool quirk_changes_results(const struct graph_node *node);

static inline bool is_always_empty(sd_tensor tensor)
{
    for (int axis = 0; tensor && tensor->flags & ALL_TRACKED && axis < tensor->shape.rank; axis++)
        if (tensor->shape.dims[axis] == ZERO)
            return true;
    return false;
}

/* Whether onnxruntime might go wrong, were it told that a value is always empty. */
bool trips_over_empty(const struct inference *inf, const struct value *value);

/* Whether onnxruntime may remove a node, which may be NULL, as one that does nothing. */
bool may_be_idle(const struct inference *inf, const struct graph_node *node);
/* Whether a node's result serves only Shape nodes that onnxruntime folds, subgraphs aside. */
bool serves_only_shapes(const struct inference *inf, value_id id);

/* Whether a value is declared with a rank or a constant dim that is not the inferred one. */
bool is_declared_otherwise(const struct inference *inf, const struct value *value);
/* The same for any value in a graph. onnxruntime goes by that, even where no run bears it out. */
bool declares_otherwise(const struct inference *inf, const struct graph *graph);
void find_evident_values(struct inference *inf);

/* Marks the values whose annotations could set off a hazard, under the final facts. */
void spare_values(struct inference *inf);

#endif

/* Counting what a run takes. include/symdim/plan.h has the contracts. */
#ifndef PLAN_COST_H
#define PLAN_COST_H

#include "infer/pass.h"
#include "plan/ceiling.h"
#include "plan/peak.h"

#include <symdim/plan.h>

enum { MEASURE_COUNT = SD_PEAK_BYTES + 1, BREAKDOWN_COUNT = SD_OUTPUT_BYTES + 1 };

struct sd_cost {
    sd_ctx *cx;
    sd_expr counted[MEASURE_COUNT];
    struct sd_note_list caveats[MEASURE_COUNT][SD_EXACT]; /* by accuracy */
    struct sd_note_list breakdowns[BREAKDOWN_COUNT];
};

/* The size of a tensor, or else why it has none. */
struct measured {
    struct load load;
    const char *obstacle;
};

/* One count under way. */
struct tally {
    struct inference *inf;
    sd_cost *cost;
    struct pass pass;                       /* for inferring a function at each of its calls */
    struct sd_note_list notes[TOPIC_COUNT]; /* what costs note, which is of no further use */
    struct ceiling of_macs, of_bytes;       /* the first keeps the counters of loops */
    struct peak peak;
    VEC(struct measured) sizes;
    struct map size_of; /* by tensor and presence */
};

/* Where in a run a graph is counted. */
struct site {
    const char *prefix; /* of its nodes' names */
    sd_expr presence;   /* 1 where it may run, and 0 where it does not */
    bool owns_inputs;   /* they are no tensors of the node that holds it */
    bool conditional;   /* its formulas need not make sense where it does not run */
};

/* ---- cost.c ---- */

sd_cost *count_cost(struct inference *inf);
/* Says that a measure leaves out what the note is about. */
void leave_out(struct tally *tally, sd_measure measure, struct sd_remark note, const char *why);

/* ---- bytes.c ---- */

/* Unknowns count as their bounds. */
struct measured measure_tensor(struct tally *tally, sd_tensor tensor, struct site site);
/* A bound on a dim of the graph at `site` that is defined at all legal sizes, or poison. */
sd_expr bound_at(struct ceiling *ceiling, sd_expr dim, struct site site);
/* The same, but never negative, even where the graph does not run. */
sd_expr size_at(struct ceiling *ceiling, sd_expr dim, struct site site);
void count_weights(struct tally *tally);

/* ---- tally.c ---- */

/* Lists the nodes of a graph that has been inferred, and returns their MACs. */
sd_expr tally_graph(struct tally *tally, const struct graph *graph, struct site site);
/* A note on a node. */
struct sd_remark note_at(struct tally *tally, const struct graph_node *node, struct site site);

/* ---- nesting.c ---- */

/* Lists the nodes within one that holds subgraphs or calls a function, and returns their MACs. `n`
 * stands for it. */
sd_expr tally_within(struct tally *tally, sd_node *n, const struct graph_node *node,
                     struct site site);
/* Whether the node's outputs take up memory while those nodes run. */
bool fills_outputs_within(const struct tally *tally, const struct graph_node *node);

#endif

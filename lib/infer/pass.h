/* The walk over a model's nodes, and the operators that walk subgraphs in turn. */
#ifndef INFER_PASS_H
#define INFER_PASS_H

#include "infer/inference.h"
#include "infer/recall.h"
#include "rule/cases.h"

/* A call of a function that is under way. */
struct call {
    const sd_node *caller;
    const struct function *function;
    const struct call *outer;
};

/* A name in a declaration that stands in, and the dim that it was given. */
struct stand_in {
    struct slice name;
    sd_expr dim;
};

struct pass {
    struct inference *inf;
    const struct call *call; /* the innermost, or NULL */
    int depth;
    uint32_t steps; /* the most nodes of the main graph to infer */
    sd_cond pin;    /* these two are find_pins', or NULL */
    struct sd_note_list *pins;
    size_t visits_left; /* loops and functions visit nodes more than once */
    struct premises premises;
    bool misjudged; /* onnxruntime may infer false sizes for what the current node has read */
    struct table stand_in_table;
    VEC(struct stand_in) stand_ins;
    struct recall recall;
    struct map twins; /* by graph, once it has needed them */
};

void pass_free(struct pass *pass);

/* How much an inference has noted. */
struct mark {
    size_t notes[TOPIC_COUNT], hazards, stand_ins;
};

struct mark mark_of(const struct pass *pass);
/* Forgets what has been noted since. */
void forget_since(struct pass *pass, struct mark mark);

/* The start of a node that made a premise. A scope of facts is open for each. */
struct checkpoint {
    uint32_t step;
    size_t premises;
    struct mark mark;
};

/* What the nodes of one graph share while it is walked. */
struct walk {
    struct pass *pass;
    const struct graph *graph;
    uint32_t step; /* the place in the graph's order of the next node, or of the one that failed */
    size_t first_premise;
    basis given, gathered; /* what the walk starts from, and what all its nodes rest on */
    VEC(struct checkpoint) checkpoints;
    sd_node n;
    VEC(sd_tensor) tensors; /* inputs, then outputs */
    VEC(struct attribute) attributes;
};

static inline const struct graph_node *current_node(const struct walk *walk)
{
    return &walk->graph->nodes[walk->graph->order[walk->step]];
}

void infer_graph(struct pass *pass, const struct graph *graph);
/* In call.c. An sd_rule, whose data is the walk, for a node that calls a function. */
void infer_call(sd_ctx *cx, sd_node *n, void *data);
/* Puts the caller's attributes in place of references to them; one that it lacks is left out. */
void resolve_references(struct walk *walk, const struct graph_node *node);
/* Infers the nodes up to step `end`. */
bool walk_until(struct walk *walk, uint32_t end);
/* In withdraw.c. If the pending error is a contradiction for which a premise of this walk is at
 * fault, clears it, withdraws that premise and takes the walk back to its node. */
bool withdraw_culprit(struct walk *walk);
/* In pins.c. If the node just inferred needs the pass's pin, lists it and mends its outputs.
 * Returns whether its facts are then to be forgotten. */
bool unpin(struct walk *walk, struct mark start);
/* In twins.c. A value that is made before a node's output `id`, and always equals it; or 0. */
value_id earlier_twin(struct pass *pass, const struct graph *graph, value_id id);
/* In stand_in.c. Fills in what is unknown of a node's outputs from their declarations. */
void stand_in_declared(struct walk *walk, const struct graph_node *node, sd_tensor *outputs);

/* Infers a graph whose inputs are described. `n` is the node that holds or calls it. */
void infer_subgraph(struct pass *pass, sd_node *n, const struct graph *graph);
/* Describes an input of a subgraph or function. */
void bind_port(struct pass *pass, struct port port, sd_tensor tensor);
/* An output of a graph that has been inferred, simplified. Never NULL. */
sd_tensor output_of(struct pass *pass, const struct graph *graph, size_t index);

/* ---- control.c, loop.c and scan.c. Each is an sd_rule whose data is the pass. ---- */

void infer_if(sd_ctx *cx, sd_node *n, void *pass);
void infer_loop(sd_ctx *cx, sd_node *n, void *pass);
void infer_scan(sd_ctx *cx, sd_node *n, void *pass);
void infer_sequence_map(sd_ctx *cx, sd_node *n, void *pass);

/* After the walk: treats the branches that later nodes ruled out like any that never run. `n`
 * stands for no node. */
void pass_over_dead_branches(struct pass *pass, sd_node *n);

/* The control operators' table, ending with a NULL name. */
extern const struct rule control_rules[];

/* A graph attribute with that many inputs and outputs; NULL after rejecting or giving up. */
const struct graph *graph_attribute(sd_node *n, const char *name, int inputs, int outputs);

/* ---- region.c ---- */

/* Forgets what was inferred of a subgraph, and of those inside it. */
void forget_graph(struct inference *inf, const struct graph *graph);
void forget_subgraphs(struct inference *inf, const struct graph_node *node);

/* Facts and conditions that hold only in a branch or a loop's body. */
struct region {
    struct pass *pass;
    sd_node *n;
    const struct graph *graph;
    struct mark mark;
    sd_expr newest; /* handles after this one were made inside */
    bool open;
};

struct region region_open(struct pass *pass, sd_node *n, const struct graph *graph);
/* Forgets the facts. What was assumed inside is assumed wherever `entered` holds, which must be
 * wherever the region runs. */
void region_close(struct region *region, sd_cond entered);
/* Also forgets every note, for a region that is to be inferred again. */
void region_discard(struct region *region);
/* Ends a region that turns out always to run: its facts and conditions stay. */
void region_keep(struct region *region);
/* Whether a dim holds an unknown that was made inside. */
bool is_local(const struct region *region, sd_expr dim);
/* The description with poison for such dims. */
sd_tensor without_locals(const struct region *region, sd_tensor tensor);

/* For a subgraph that never runs, whose inputs are described: notes its hazards and nothing else,
 * and stores what its first `count` outputs would be. */
void pass_over(struct pass *pass, sd_node *n, const struct graph *graph, sd_tensor *outputs,
               size_t count);
/* Notes a hazard of the current node's. */
void note_hazard(struct pass *pass, sd_node *n, struct hazard hazard);

/* In scan.c. `shape` with one more axis, lasting until the rule ends. */
sd_shape with_axis(sd_node *n, sd_shape shape, int64_t axis, sd_expr dim);

#endif

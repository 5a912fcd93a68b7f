/* The walk over a model's nodes, and the operators that walk subgraphs in turn. */
#ifndef INFER_PASS_H
#define INFER_PASS_H

#include "infer/model.h"

/* A call of a function that is under way. */
struct call {
    const sd_node *caller;
    const struct function *function;
};

/* A name in a declaration that stands in, and the dim that it was given. */
struct stand_in {
    struct slice name;
    sd_expr dim;
};

struct pass {
    sd_model *model;
    const struct call *call; /* the innermost, or NULL */
    int depth;
    size_t visits_left; /* loops and functions visit nodes more than once */
    bool uses_declarations, wary;
    struct table stand_in_table;
    VEC(struct stand_in) stand_ins;
};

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

/* Also such a rule, in stand_in.c: takes the file's word for the outputs. */
void infer_from_declarations(sd_ctx *cx, sd_node *n, void *data);

/* The control operators' table, ending with a NULL name. */
extern const struct rule control_rules[];

/* A graph attribute with that many inputs and outputs; NULL after rejecting or giving up. */
const struct graph *graph_attribute(sd_node *n, const char *name, int inputs, int outputs);

/* Forgets what was inferred of a subgraph, and of those inside it. */
void forget_graph(sd_model *model, const struct graph *graph);

/* Facts and conditions that hold only in a branch or a loop's body. */
struct region {
    sd_node *n;
    size_t notes[TOPIC_COUNT];
    sd_expr newest; /* handles after this one were made inside */
    bool open;
};

struct region region_open(sd_node *n);
/* Forgets the facts. What was assumed inside is assumed only where `entered` holds. */
void region_close(struct region *region, sd_cond entered);
/* Also forgets every note, for a region that is to be inferred again. */
void region_discard(struct region *region);
/* Ends a region that turns out always to run: its facts and conditions stay. */
void region_keep(struct region *region);
/* Whether a dim holds an unknown that was made inside. */
bool is_local(const struct region *region, sd_expr dim);
/* The description with poison for such dims. */
sd_tensor without_locals(const struct region *region, sd_tensor tensor);

/* Sets an output to `trips` items stacked along an axis. */
void output_stacked(sd_node *n, int index, sd_tensor item, int64_t axis, sd_expr trips);

#endif

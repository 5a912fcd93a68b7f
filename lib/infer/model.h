/* A model: its graphs, its input dims and the results of the latest inference. */
#ifndef INFER_MODEL_H
#define INFER_MODEL_H

#include "infer/graph.h"

#include <symdim/model.h>

/* One dim in the declaration of one of the main graph's inputs. */
struct input_dim {
    value_id value;
    int axis;
    const struct declared_dim *declared;
    const char *name;       /* declared or made up; NULL for a fixed size */
    uint32_t first;         /* the first input dim with this name */
    sd_expr dim, named_dim; /* in the latest inference: this dim, and what its name stands for */
    bool is_formula, resolving;
};

/* What the caller has set one input dim to; poison for nothing. */
struct setting {
    sd_expr by_name; /* kept for the first dim with that name */
    sd_expr by_axis;
};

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
};

#define LABEL "unk__"

/* A dim that holds unknowns, and the symbol unk__N that stands for it outside the library. */
struct label {
    sd_expr dim, symbol;
};

/* What one inference produced. */
struct results {
    bool ran, current, conditions_tidied;
    bool outdated; /* the sizes set may have made declarations false */
    uint32_t next_label;
    sd_expr series, owner; /* of its hidden symbols, and of its labels */
    struct arena arena;
    struct sd_note_list raw[TOPIC_COUNT];   /* as the rules gave them */
    struct sd_note_list shown[TOPIC_COUNT]; /* as callers get them */
    struct sd_note_list explanation, audit;
    VEC(struct label) labels;
    VEC(struct hazard) hazards;
    VEC(const char *) sparings; /* warnings for when the model is written */
    struct map label_of;        /* from a dim to its label's symbol, and back */
    struct map unknown_note;    /* from a hidden symbol to 1 + the index of its raw note */
    struct map shown_tensors, declarations; /* by tensor id */
};

struct sd_model {
    sd_ctx *cx;
    uint32_t transient; /* the scope that it works in */
    size_t seat;        /* 1 + its index in cx->seats, or 0 */
    struct arena arena;
    struct source *source; /* where the bytes came from */

    VEC(struct value) values;
    value_id end_of_graphs; /* the values from here on belong to functions */
    struct table value_table;
    struct table
        text_table; /* the first value with each name_text in any graph; made on first use */
    VEC(struct graph *) graphs; /* the main one first */
    VEC(struct operation *) operations;
    size_t node_count;
    bool has_default_inputs; /* initializers that a caller could replace */
    struct map names;        /* NUL-terminated copies, by the address of the original */

    VEC(struct input_dim) input_dims;
    struct table input_dim_table; /* by name */
    struct setting *settings;     /* one for each input dim; NULL if none is set */
    bool trusts_declared, inferring;

    struct results results;
};

static inline struct graph *main_graph(const sd_model *model)
{
    return model->graphs.at[0];
}

static inline struct setting setting_of(const sd_model *model, const struct input_dim *dim)
{
    if (!model->settings)
        return (struct setting){SD_POISON, SD_POISON};
    return (struct setting){dim->name ? model->settings[dim->first].by_name : SD_POISON,
                            model->settings[dim - model->input_dims.at].by_axis};
}

/* ---- graph.c: building and naming ---- */

sd_model *model_new(sd_ctx *cx);
/* Frees all but the source. */
void model_release(sd_model *model);
struct graph *graph_new(sd_model *model, struct graph *parent, const struct graph_node *holder);
/* The value of that name in this very graph, or 0. */
value_id find_own_value(const sd_model *model, const struct graph *graph, struct slice name);
/* A value that `graph` uses, from it or a graph around it; fails if there is none. */
value_id use_value(sd_model *model, struct graph *graph, struct slice name);
/* Adds a value to the newest graph. Fails, returning 0, if it has one of that name. */
value_id define_value(sd_model *model, struct graph *graph, struct slice name);
/* In the main graph, or else in any subgraph; fails if there is none. */
value_id value_named(sd_model *model, struct slice name);

/* A NUL-terminated copy that lasts as long as the model, or "" on failure. A name that holds a NUL
 * is escaped. */
const char *name_text(sd_model *model, struct slice name);
/* Its own name, or else that of its first output. */
struct slice node_name(const sd_model *model, const struct graph_node *node);
/* Adds a warning about the file. */
void warn(sd_model *model, const char *text);

/* ---- identity.c ---- */

void take_seat(sd_model *model);
void leave_seat(sd_model *model);
/* The start of the series of hidden symbols for an inference that begins now. */
sd_expr series_of(sd_model *model);
/* The next unk__N that nothing else in the context goes by. The tensors must be final. */
sd_expr new_label(sd_model *model);

/* ---- order.c ---- */

/* Sets graph->order. Fails on a cycle. */
bool order_nodes(sd_model *model, struct graph *graph);

/* ---- interface.c and bind.c: input dims ---- */

/* Lists the input dims and names the anonymous ones. */
bool list_input_dims(sd_model *model);
/* Whether a declared name means "unknown" and not a particular size. */
bool is_anonymous(struct slice name);
/* Whether it is a name that some tool made up for an unknown, such as unk__3. */
bool is_placeholder(struct slice name);
/* The first input dim of that name, or NULL. */
struct input_dim *find_input_dim(const sd_model *model, struct slice name);
/* What an input dim's name stands for, or poison if there is no such name. */
sd_expr dim_named(sd_model *model, struct slice name);
/* A declared dim as a formula in the input dims; its top is poison if it is none. */
struct fraction declared_formula(sd_model *model, struct slice text);
/* Fails, listing the names that there are. */
void reject_dim_name(sd_model *model, struct slice name);
/* TENSOR[AXIS], as the parser reads it. */
const char *show_axis(sd_model *model, value_id value, int axis);
/* A declaration, which may be NULL, as a draft whose innermost tensor has `dims`. */
struct sd_description describe_declared(sd_ctx *cx, const struct declaration *declared,
                                        const sd_expr *dims);
/* The symbols in the inputs' shapes, for the caller to free. */
expr_list input_symbols(sd_model *model);
/* Describes the main graph's inputs, and notes what that assumes. */
void bind_inputs(sd_model *model, sd_node *n);

/* ---- results.c ---- */

/* The guard of a public function: no error is pending, and no rule of this model is running. */
bool model_idle(sd_model *model);
/* Also infers the model unless an inference is current. */
bool model_ready(sd_model *model);
/* The value that callers know by `index`; fails if there is none. */
const struct value *value_at(sd_model *model, size_t index);
void clear_results(sd_model *model);
/* Simplifies every tensor under the final facts, and labels the unknowns. */
void conclude(sd_model *model, struct premises *premises);
/* The description with labels in place of unknowns. */
sd_tensor shown_tensor(sd_model *model, sd_tensor tensor);
/* The same for a dim; poison if it holds an unknown and has no label. */
sd_expr shown_dim(const sd_model *model, sd_expr dim);
/* The raw note on the newest unknown in `dim`, or NULL. */
const struct sd_remark *cause_of(sd_model *model, sd_expr dim);
/* Fills in a note's node and operator from its origin. */
struct sd_remark with_node(sd_model *model, struct sd_remark note);

/* ---- conditions.c ---- */

/* Notes the facts that the caller has given as assumptions. */
void note_given_facts(sd_model *model);
/* Makes the lists of conditions and assumptions that callers see. */
void tidy_conditions(sd_model *model);

/* ---- pass.c and diagnose.c ---- */

/* One inference, with no diagnosis of a failure. */
bool run_inference(sd_model *model);
/* Adds what ?N means to a pending SD_ERR_IMPOSSIBLE that has one. */
void explain_unnamed(sd_ctx *cx);
/* Rewrites the pending SD_ERR_IMPOSSIBLE in terms of the condition that the set sizes break. */
void diagnose_sets(sd_model *model);

/* ---- audit.c ---- */

/* Judges declared dims under the model's conditions. Start one as {model}. */
struct auditor {
    sd_model *model;
    struct table table;
    VEC(struct name_use) uses;
    bool has_scope;
};

void auditor_finish(struct auditor *auditor);
/* Whether one dim of a declaration is right. If it is false and `why` is not NULL, that says so. */
sd_verdict audit_dim(struct auditor *auditor, struct port port, int axis, const char **why);

/* ---- quirks.c, evident.c and spare.c ---- */

/* Whether onnxruntime would refuse an inferred node, given constant shapes around it. */
typedef bool quirk(const sd_model *model, const struct graph_node *node);
/* NULL if the operator has none. */
quirk *find_quirk(const struct operation *operation);

/* Whether a value is declared with a rank or a constant dim that is not the inferred one. */
bool is_declared_otherwise(sd_ctx *cx, const struct value *value);
void find_evident_values(sd_model *model);

/* Marks the values whose annotations could set off a hazard, under the final facts. */
void spare_values(sd_model *model);

/* ---- annotate.c: what to write ---- */

/* What any other place is to declare, or NULL if it stays as it is. Equal tensors with no old
 * declaration give equal pointers. */
const struct declaration *inner_annotation(sd_model *model, struct port port);

/* Those of the main graph's inputs and outputs, in order; NULL where the old one stays. */
const struct declaration **interface_annotations(sd_model *model, unsigned flags);

#endif

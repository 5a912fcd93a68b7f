/* The dims of a model's inputs, and what they stand for. */
#ifndef INFER_INTERFACE_H
#define INFER_INTERFACE_H

#include "graph/graph.h"

struct inference;

/* One dim in the declaration of one of the main graph's inputs. */
struct input_dim {
    value_id value;
    int axis;
    const struct declared_dim *declared;
    const char *name;       /* declared or made up; NULL for a fixed size */
    const char *alias;      /* of the first with a name that a tool made up: INPUT_AXIS */
    uint32_t first;         /* the first input dim with this name */
    sd_expr dim, named_dim; /* in the latest inference: this dim, and what its name stands for */
    bool is_formula, resolving;
};

/* What the caller has set one input dim to; poison for nothing. */
struct setting {
    sd_expr by_name; /* kept for the first dim with that name */
    sd_expr by_axis;
    uint64_t binder; /* the input and axis whose shape gave `by_name`, or 0 */
};

/* What the caller has said of a whole input. */
struct feed {
    value_id value;
    const struct declaration *declared; /* in place of one that has no rank, or NULL */
    sd_shape elements;                  /* has no rank unless they were set */
};

/* Lists the input dims anew, and names the anonymous ones. */
bool list_input_dims(struct inference *inf);
/* The first input dim of that name, or NULL. */
struct input_dim *find_input_dim(const struct inference *inf, struct slice name);
/* The same by its name or its alias. */
struct input_dim *find_dim_or_alias(const struct inference *inf, struct slice name);
/* The dim at one axis of an input, or NULL. */
struct input_dim *find_input_axis(const struct inference *inf, value_id input, int64_t axis);
/* The dim that a name, an alias or INPUT[AXIS] stands for, or NULL. Stores whether it is the last.
 */
struct input_dim *find_dim_by_text(const struct inference *inf, const char *text, bool *by_axis);
/* The main graph's input of that name, which may be in quotes, or 0. */
value_id find_input(const struct inference *inf, struct slice name);
/* NULL if nothing was said of it. */
struct feed *feed_of(const struct inference *inf, value_id input);
/* An input's declaration, or the one that stands in for it. May be NULL. */
const struct declaration *input_declaration(const struct inference *inf, value_id input);
/* Whether a name is one that a tool made up for a dim, and so means nothing to a reader. */
bool is_made_up(struct slice name);
/* What an input dim's name stands for, or poison if there is no such name. */
sd_expr dim_named(struct inference *inf, struct slice name);
/* A declared dim as a formula in the input dims; its top is poison if it is none. */
struct fraction declared_formula(struct inference *inf, struct slice text);
/* Fails, listing the names that there are. */
void reject_dim_name(struct inference *inf, struct slice name);
/* TENSOR[AXIS], as the parser reads it. */
const char *show_axis(struct inference *inf, value_id value, int axis);
/* The symbols in the inputs' shapes, for the caller to free. */
expr_list input_symbols(struct inference *inf);
/* Describes the main graph's inputs, and notes what that assumes. */
void bind_inputs(struct inference *inf, sd_node *n);

/* See sd_model_parse_fact. */
sd_cond parse_fact(struct inference *inf, const char *text);

/* In settings.c. See sd_model_set and sd_model_set_list. */
bool set_input_dim(struct inference *inf, const char *dim, sd_expr value);
bool set_input_list(struct inference *inf, const char *input, sd_shape list);

#endif

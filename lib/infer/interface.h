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
    uint32_t first;         /* the first input dim with this name */
    sd_expr dim, named_dim; /* in the latest inference: this dim, and what its name stands for */
    bool is_formula, resolving;
};

/* What the caller has set one input dim to; poison for nothing. */
struct setting {
    sd_expr by_name; /* kept for the first dim with that name */
    sd_expr by_axis;
};

/* Lists the input dims and names the anonymous ones. */
bool list_input_dims(struct inference *inf);
/* The first input dim of that name, or NULL. */
struct input_dim *find_input_dim(const struct inference *inf, struct slice name);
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

/* See sd_model_set. */
bool set_input_dim(struct inference *inf, const char *dim, sd_expr value);

#endif

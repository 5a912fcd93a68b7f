/* One round of folding: the model's nodes as a new list of steps.
 *
 * The sweep visits the nodes in order. Each rewrite is proved from the assumptions and from what
 * earlier nodes require, never from what later ones do, and a node that requires anything new
 * stays. So at a size that the original refuses, the first node to refuse it still gets the same
 * inputs.
 *
 * A node whose outputs are known as formulas is put off. When a value of its is wanted, the sweep
 * takes the cheaper of the formula and the node. What nothing wants is left out in the end. */
#ifndef FOLD_PLAN_H
#define FOLD_PLAN_H

#include "fold/fold.h"

enum { OPSET_OF_SPECS = 5 /* a Reshape's, as an input */ };

/* A node of the new model, or an initializer if it has no operator. */
struct step {
    const struct graph_node *node; /* that it keeps, or NULL for a new one */
    struct slice op;
    struct attribute *attributes;
    uint32_t attribute_count, input_count, output_count;
    value_id *values; /* inputs, then outputs */
    const struct graph *graph;
    const struct graph_node *place; /* that it goes before or stays at; NULL for the end */
    bool pinned, live;
};

/* A value of the old model, or of a new step. */
struct slot_of_value {
    sd_tensor tensor;
    const struct view *view; /* if it only rearranges another */
    uint32_t step;           /* 1 + the index of the step that made it, unless that was undone */
    value_id name;           /* the old value whose name it must have */
    value_id likeness;       /* or one whose name it may take */
    uint8_t depth;           /* if it is put off: the most such nodes in a row that end in it */
    bool live;
};

/* What the sweep has learnt. Entries made in a subgraph, or in a trial that loses, are undone. */
enum topic {
    STAND_IN = 1, /* by value: the one that serves for it */
    HOLDER,       /* by the id of a tensor of known elements: a value that has them */
    SOURCE,       /* by dim: the earliest value that has it in its shape */
    TWIN,         /* by the hash of an operator with its inputs: 1 + a step */
    LITERAL       /* like HOLDER, in one graph: LITERAL + its id */
};

struct plan {
    sd_ctx *cx;
    struct inference *inf;
    struct network *net;
    int opset;
    struct arena arena;
    VEC(struct step) steps;
    VEC(struct slot_of_value) slots;
    struct map learnt;
    VEC(struct entry) undo;
    size_t cost;      /* the steps so far that are no constants */
    size_t ceiling;   /* the cost above which the way being tried is of no use */
    int fuel;         /* the nodes that may yet be tried in place of a formula */
    uint8_t *reasons; /* by node: its sd_removal, should it go */
    bool *frozen;     /* by node: it stays, and reads what it read */
    bool all_sealed;
    const struct graph *graph;
    const struct graph_node *place;
};

static inline struct slot_of_value *slot_of(const struct plan *plan, value_id value)
{
    return &plan->slots.at[value];
}

static inline value_id output_of_step(const struct step *step, uint32_t index)
{
    return step->values[step->input_count + index];
}

/* 0 if it is left out. */
static inline value_id input_at(const struct graph_node *node, uint32_t index)
{
    return index < node->input_count ? node->values[index] : 0;
}

/* What a node requires beyond all earlier ones, or NULL. */
sd_cond need_of(const struct inference *inf, const struct graph_node *node);

/* ---- plan.c ---- */

bool plan_start(struct plan *plan, struct inference *inf);
void plan_free(struct plan *plan);

uint64_t recall(const struct plan *plan, uint32_t topic, uint64_t key);
void learn(struct plan *plan, uint32_t topic, uint64_t key, uint64_t value);
/* Undoes all but the first `count` things learnt. */
void unlearn(struct plan *plan, size_t count);

/* A value's description under the facts so far. Never NULL. */
sd_tensor tensor_of(const struct plan *plan, value_id value);
/* The step that makes a value, or NULL. It moves when steps are added. */
const struct step *step_of(const struct plan *plan, value_id value);
/* Has `stand_in` serve wherever `value` is wanted from now on. */
void substitute(struct plan *plan, value_id value, value_id stand_in);

/* An old node as a step, to be given its inputs. */
struct step step_for(struct plan *plan, const struct graph_node *node);
/* Adds a step. */
void add_step(struct plan *plan, struct step step);
/* An earlier step that gives the same outputs, or NULL; then `step` is taken to come next. */
const struct step *find_twin(struct plan *plan, const struct step *step);

/* A new node's operator and inputs, with an attribute or two. */
struct recipe {
    const char *op;
    uint32_t input_count;
    const value_id *inputs;
    struct attribute attributes[2];
};

#define INPUTS(...)                                                \
    (uint32_t) COUNT_OF(((value_id[]){__VA_ARGS__})), (value_id[]) \
    {                                                              \
        __VA_ARGS__                                                \
    }

struct attribute int_attribute(struct plan *plan, const char *name, int64_t value);
struct attribute list_attribute(struct plan *plan, const char *name, const int *values, int count);
/* The attribute of a Constant. */
static inline struct attribute tensor_attribute(sd_tensor tensor)
{
    return (struct attribute){slice_of("value"), ATTRIBUTE_TENSOR, 1, .tensor = tensor};
}

/* A step whose output is the next new value. */
struct step step_by(struct plan *plan, struct recipe recipe);
/* The output, described by `result`, of a new node or its twin. 0 if an input is. */
value_id emit(struct plan *plan, struct recipe recipe, sd_tensor result);
/* A value of the current graph with these constant elements. */
value_id constant(struct plan *plan, sd_tensor tensor);

/* Adds steps that give a value, or returns 0. `way` picks one of several. */
typedef value_id maker(struct plan *plan, const void *wanted, int way);
/* Takes the way of the fewest steps, and of equals the last. Returns 0 if none has at most `most`.
 */
value_id cheapest(struct plan *plan, maker *make, const void *wanted, int ways, size_t most);

/* ---- formulas.c ---- */

sd_tensor integers(sd_ctx *cx, sd_shape shape, const sd_expr *values);
sd_tensor vector_of(sd_ctx *cx, sd_shape values);
/* Just the type, shape and elements, if those are all constants or formulas in sizes; else NULL. */
sd_tensor as_known(const struct plan *plan, sd_tensor tensor);
/* A value that already has the elements of such a tensor, or a constant; else 0. */
value_id held(struct plan *plan, sd_tensor known);
/* The same, computed from shapes if need be. */
value_id computed(struct plan *plan, sd_tensor known);
/* Offers a value's dims to later formulas. */
void offer_dims(struct plan *plan, value_id value, sd_shape shape);

/* ---- sweep.c ---- */

/* A value that serves for an old one here, adding what steps that takes. */
value_id wanted(struct plan *plan, value_id value);
/* Adds a step for an old node, unless it has a twin. Returns what serves for its first output. */
value_id keep_node(struct plan *plan, const struct graph_node *node);
void sweep(struct plan *plan);

/* ---- freeze.c ---- */

/* Whether it makes or reads a value whose annotation is spared. A constant in place of a formula
 * would tell onnxruntime as much, and it fuses other nodes once a value loses a reader. */
bool is_delicate(const struct plan *plan, const struct graph_node *node);
/* Whether any change at all could make the model fail in onnxruntime. */
bool runs_by_luck(const struct inference *inf);
/* Whether a graph must stay whole. */
bool is_sealed(const struct plan *plan, const struct graph *graph);
/* Marks the nodes that must stay as they are, and the values that must keep their names. */
void freeze_nodes(struct plan *plan);

/* ---- idle.c, operands.c, slices.c and chains.c ---- */

/* A value that equals the node's first output, or 0. */
typedef value_id rewrite(struct plan *plan, const struct graph_node *node);
/* Sets those of the inputs for which it knows a simpler value. */
typedef void tuning(struct plan *plan, const struct graph_node *node, value_id *inputs);

/* Each is NULL if the operator has none. The node that a rewrite gets requires nothing new. */
rewrite *find_idleness(struct slice op);
tuning *find_tuning(struct slice op);

/* Whether one node reads an old value, and nothing else needs it. */
bool has_one_reader(struct plan *plan, value_id value);
bool rearranges(struct slice op);
/* For such a node: its output, by the shortest chain found; or 0 if it is to stay as it is. */
value_id shortest_chain(struct plan *plan, const struct graph_node *node);

/* A Cast's input, or what that was cast from if nothing was lost. */
value_id before_widening(struct plan *plan, const struct graph_node *cast);
/* A spec that reshapes one shape to another, or 0. If the original requires `need`, the spec is
 * a constant that fails wherever that is false. */
value_id reshape_spec(struct plan *plan, sd_shape from, sd_shape to, sd_cond need);

/* A spec for an Expand, given that either of these would serve; or 0. */
value_id expand_spec(struct plan *plan, sd_shape least, sd_shape whole);

/* The entries of an integer list that is known; no rank otherwise. */
sd_shape entries_of(const struct plan *plan, value_id list);
/* A list of that type, if its entries are formulas that can be computed; or 0. */
value_id list_of(struct plan *plan, sd_dtype dtype, sd_shape entries);
/* The cheaper of an old list and one with other entries. */
value_id either_list(struct plan *plan, value_id old, sd_shape entries);

/* In slices.c. Simpler starts and ends; and one Slice for a Slice of a Slice, or 0. */
void tune_slice(struct plan *plan, const struct graph_node *node, value_id *inputs);
value_id joined_slice(struct plan *plan, const struct graph_node *node);

/* The node, for its attributes to be read as a rule would. */
sd_node shown_node(const struct plan *plan, const struct graph_node *node);
/* Whether the facts so far show a comparison, or that two shapes are one. */
bool shown(const struct plan *plan, sd_expr left, sd_relation relation, sd_expr right);
bool shown_alike(const struct plan *plan, sd_shape a, sd_shape b);

/* ---- branches.c ---- */

/* Inlines each If whose test is decided, and adds to the tally. Returns whether there is any. */
bool inline_branches(struct plan *plan, struct edits *edits, struct tally *tally);

/* ---- commit.c ---- */

/* Turns the steps that are needed into edits, and adds to the tally. Returns false, with no edits,
 * unless the model gets smaller. */
bool commit(struct plan *plan, struct edits *edits, struct tally *tally);

#endif

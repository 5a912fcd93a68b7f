/* What an operator rule is written with.
 *
 * A rule reads its node and sets the shapes of its outputs; the table row gives their types. It
 * checks for no errors. When it rejects the node, or gives up because an input's rank is unknown,
 * the error stays pending, later calls do nothing, and the driver sorts it out. So that indexing
 * stays safe, a failing accessor returns a rank or axis within the range asked for, and the dims of
 * the shape that it returns read as poison at any index below SD_MAX_RANK. */
#ifndef RULE_RULE_H
#define RULE_RULE_H

#include "expr/syntax.h"
#include "rule/notes.h"
#include "rule/tensor.h"

#include <symdim/node.h>

/* ---- The table ---- */

enum domain {
    ONNX,
    ONNX_ML,
    ONNX_PREVIEW,
    ONNX_TRAINING,
    MICROSOFT,
    NCHWC,
    NHWC,
    TENSORRT,
    DOMAIN_COUNT
};

/* In a row's `types`: the element type of an input, and one that the rule sets. */
#define LIKE(input) (-2 - (input))
#define BY_RULE (-1)

/* Sets of inputs, for a row's `alike`. The last bit stands for all later inputs too. */
#define INPUT(index) (1U << (index))
#define FIRST_INPUTS(count) (INPUT(count) - 1)
#define ALL_INPUTS UINT32_MAX

struct rule_row {
    const char *name;
    enum domain domain;
    void (*infer)(sd_node *n);
    sd_expr (*cost)(sd_node *n); /* its multiply-accumulates, if it makes any: see rule/cost.h */
    int8_t
        types[4];   /* of the outputs: the last that is given repeats, and the default is BY_RULE */
    uint32_t alike; /* the inputs that must have one element type */
    int since;      /* the first version of the domain that has the operator */
    bool random;    /* its outputs may differ for the same inputs */
};

/* The rows of one file. The registry lists them all. */
struct family {
    const char *title;
    const struct rule_row *rows;
    size_t count;
};

/* ---- The node ---- */

struct attribute {
    struct slice name;
    enum attribute_kind {
        ATTRIBUTE_OTHER,
        ATTRIBUTE_INTS, /* a single integer is a list of one; likewise the next two */
        ATTRIBUTE_FLOATS,
        ATTRIBUTE_STRINGS,
        ATTRIBUTE_TENSOR, /* or a type */
        ATTRIBUTE_GRAPH,
        ATTRIBUTE_REFERENCE /* to the attribute of the calling node named in `strings` */
    } kind;
    uint32_t count;
    union {
        const int64_t *ints;
        const float *floats;
        const struct slice *strings;
        sd_tensor tensor;
        struct graph *graph;
    };
    bool is_list; /* even if it has one entry */
};

struct sd_node {
    sd_ctx *cx;
    struct slice domain, op;
    int opset;
    int input_count, output_count, attribute_count;
    const sd_tensor *inputs; /* NULL for one left out */
    const struct attribute *attributes;
    struct sd_description *drafts; /* the outputs, while the rule runs */
    struct sd_note_list *notes;    /* one list for each topic */
    const void *origin;            /* copied into each note */
    struct arena scratch;          /* released after each rule */
    uint32_t transient;            /* the scope that it works in */
    bool *attributes_read;         /* marks those that the rule looks for, unless it is NULL */
    struct built_node *built;      /* what holds the node, if the caller made it */
    bool failed_inside; /* the pending error is about a node of its subgraph or function */
    sd_cond disputed;
    int splits_left; /* how often the rule may yet be run by cases, one within another */
    sd_expr split;   /* the test that it has asked to be run by */
    const char *(*input_name)(const sd_node *n, int index); /* for messages; may be NULL */
    struct premises *premises;                              /* NULL if none can be withdrawn */
    enum cause cause;   /* of what the rule leaves unknown: that of its inputs, unless it says */
    const char *reason; /* for a dim that it leaves poison, in place of the cause's words */
    struct sd_remark gave_up; /* why: its cause and text */
    sd_expr work; /* as a rule with no row states it: its MACs, or how often it runs a subgraph */
};

/* Zeroed memory that lasts until the rule ends. NULL on failure. */
void *scratch(sd_node *n, size_t count, size_t size);

/* ---- Shapes ---- */

/* SHAPE(batch, DIM(3), h, w); SCALAR has no dims. */
#define SHAPE(...)                                                         \
    ((sd_shape){(int)(sizeof((sd_expr[]){__VA_ARGS__}) / sizeof(sd_expr)), \
                (sd_expr[]){__VA_ARGS__}})
#define SCALAR ((sd_shape){0, no_dims})

extern const sd_expr no_dims[SD_MAX_RANK + 1];

/* A shape being built; start with {0} or dims_of. */
struct dims {
    int rank;
    sd_expr at[SD_MAX_RANK + 1];
};

static inline sd_shape shape_of(const struct dims *dims)
{
    return (sd_shape){dims->rank, dims->at};
}

static inline bool all_small_ints(sd_shape dims)
{
    for (int i = 0; i < dims.rank; i++)
        if (!expr_is_small_int(dims.dims[i]))
            return false;
    return true;
}

/* Axes [from, to) of a shape, as far as it has them. */
sd_shape axes_between(sd_shape shape, int from, int to);
struct dims dims_of(sd_shape shape);
void dims_push(sd_node *n, struct dims *dims, sd_expr dim);
void dims_append(sd_node *n, struct dims *dims, sd_shape shape);
/* A copy of `shape`, lasting until the rule ends, with one dim replaced. */
sd_shape with_dim(sd_node *n, sd_shape shape, int axis, sd_expr dim);
/* The dims of `front` and then those of `back`, lasting until the rule ends. */
sd_shape joined(sd_node *n, sd_shape front, sd_shape back);

/* ---- Inputs ---- */

static inline bool has_input(const sd_node *n, int index)
{
    return index < n->input_count && n->inputs[index];
}

/* Rejects the node if the input is left out. Never NULL. */
sd_tensor input(sd_node *n, int index);
/* The type of an input, or SD_NO_DTYPE if it is unknown or left out. */
sd_dtype input_type(const sd_node *n, int index);
/* Gives up if the rank is unknown. */
sd_shape input_shape(sd_node *n, int index);
/* Also rejects a rank outside [lowest, highest]. If those are equal, an input of unknown rank gets
 * unknown dims instead of making the rule give up. */
sd_shape input_ranked(sd_node *n, int index, int lowest, int highest);

/* Integers that parametrize an operator, such as pads. None is poison: an element that is not known
 * is a new unknown, of either sign. */
struct list {
    int count;
    const sd_expr *at;
};

bool all_constant(const sd_ctx *cx, struct list list);
/* The elements of an integer input. Gives up if even their number is unknown. */
struct list input_list(sd_node *n, int index);
/* The one element of an integer input, or the value of a float one that is a whole number. */
sd_expr input_scalar(sd_node *n, int index);
/* The attribute if the node has it, or else the input, or else an empty list. */
struct list list_argument(sd_node *n, const char *name, int index);
/* A dim that must be a constant; gives up, naming `what`, if it is not. */
int64_t constant_of(sd_node *n, sd_expr e, const char *what);

/* ---- Attributes ---- */

const struct attribute *find_attribute(const sd_node *n, const char *name);
/* NULL also if it is empty or of another kind. */
const struct attribute *attribute_of_kind(const sd_node *n, const char *name,
                                          enum attribute_kind kind);
int64_t attr_int(const sd_node *n, const char *name, int64_t fallback);
float attr_float(const sd_node *n, const char *name, float fallback);
/* An element type, given by number or, as in the first opsets, by name. */
sd_dtype attr_dtype(const sd_node *n, const char *name, sd_dtype fallback);
/* Whether a string attribute is `value`; `fallback` stands for a missing one. */
bool attr_is(const sd_node *n, const char *name, const char *fallback, const char *value);
/* Empty if it is missing. */
struct slice attr_string(const sd_node *n, const char *name);
/* The length of a list attribute of any kind; 0 if it is missing. */
int attr_count(const sd_node *n, const char *name);
/* An integer attribute that must be there and positive, as a dim. */
sd_expr attr_size(sd_node *n, const char *name);
/* A list of integers; empty if it is missing. */
struct list attr_list(sd_node *n, const char *name);
/* Exactly `count` integers, at most 2*SD_MAX_RANK, each `fallback` if the attribute is missing. */
const sd_expr *attr_per_axis(sd_node *n, const char *name, int count, int64_t fallback);
/* An axis in [-rank, rank), as an index from 0. */
int attr_axis(sd_node *n, const char *name, int64_t fallback, int rank);

/* ---- Axes ---- */

/* An axis in [-rank, rank), as an index from 0. */
int axis_index(sd_node *n, int64_t axis, int rank);
/* The set of the listed axes, a bit for each. They must be constants. */
uint64_t axis_set(sd_node *n, struct list axes, int rank);

/* ---- Outputs. One that the node does not list is ignored. ---- */

/* A poison dim, with no error pending, becomes an unknown. */
void output_shape(sd_node *n, int index, sd_shape shape);
void output_type(sd_node *n, int index, sd_dtype dtype);
/* The whole description, elements included. */
void output_tensor(sd_node *n, int index, sd_tensor tensor);

/* ---- Conditions and unknowns ---- */

/* States what every successful run satisfies, and rejects the node if that can never hold. */
void need(sd_node *n, sd_expr left, sd_relation relation, sd_expr right);
void need_cond(sd_node *n, sd_cond cond);
/* The same, but returns false, with no error, where that would reject the node. */
bool try_need(sd_node *n, sd_cond cond);
/* Notes a condition that is already a fact. */
void note_condition(sd_node *n, sd_topic topic, sd_cond cond);
/* The same for a list, which it frees. */
void note_conditions(sd_node *n, sd_topic topic, cond_list *conds);
/* Needs two dims to be equal, and returns that dim. */
sd_expr same_dim(sd_node *n, sd_expr a, sd_expr b);
/* The same for two shapes. */
sd_shape same_shape(sd_node *n, sd_shape a, sd_shape b);
/* Needs `divisor` to be positive and to divide `dim`, and returns the quotient. */
sd_expr divide_evenly(sd_node *n, sd_expr dim, sd_expr divisor);
/* Takes for granted what a run need not satisfy, or, if it is about unknowns, something of the
 * input dims that implies it. False means only that it is not assumed: it may still hold. */
bool assume(sd_node *n, sd_expr left, sd_relation relation, sd_expr right);
bool assume_cond(sd_node *n, sd_cond cond);
/* States that where `cond` holds, onnxruntime runs the node otherwise than it infers it on loading.
 * Annotating the inputs could then change what a model does. */
void disputed(sd_node *n, sd_cond cond);
/* Whether the facts are shown to imply a comparison. */
bool known(sd_node *n, sd_expr left, sd_relation relation, sd_expr right);
/* 1 where a comparison holds and 0 where it does not, as a dim. */
sd_expr indicator(sd_node *n, sd_expr left, sd_relation relation, sd_expr right);
/* `yes` where the indicator is 1 and `no` where it is 0. */
sd_expr choose(sd_ctx *cx, sd_expr indicator, sd_expr yes, sd_expr no);
/* The same, but one of the two if that serves for both. Poison if any that is needed is. */
sd_expr either(sd_ctx *cx, sd_expr indicator, sd_expr yes, sd_expr no);
/* min and max, resolved by the facts where they can be. */
sd_expr smaller(sd_node *n, sd_expr a, sd_expr b);
sd_expr larger(sd_node *n, sd_expr a, sd_expr b);
/* a/b rounded toward zero, for a `b` known to be positive. */
sd_expr truncated_quotient(sd_ctx *cx, sd_expr a, sd_expr b);

/* A new unknown size, at least 0. */
sd_expr unknown(sd_node *n, enum cause cause);
/* The same for a reason in words, which must outlive the node's notes. */
sd_expr unknown_because(sd_node *n, const char *reason);
/* The same, at most `most`. */
sd_expr unknown_up_to(sd_node *n, sd_expr most, enum cause cause);
/* A new unknown element of an integer tensor. */
sd_expr unknown_element(sd_node *n, sd_dtype dtype, enum cause cause);
/* Why the elements of an input are not known. */
enum cause input_cause(sd_node *n, int index);

/* The status while a rule that has given up runs to its end. It is no failure, and no caller sees
 * it. */
#define GAVE_UP ((sd_error)INT8_MAX)
/* Stops the rule: outputs with no shape so far have no known rank. */
void give_up(sd_node *n, const char *reason);
void give_up_for(sd_node *n, enum cause cause);
/* Stops the rule, and has it run again where an indicator is 1 and where it is 0. If it is being
 * run by too many cases already, this does nothing. */
void run_by_cases(sd_node *n, sd_expr indicator, const char *reason);
/* Stops the rule: the node is invalid, or runs at no size. */
#define reject(n, ...) record_error((n)->cx, SD_ERR_IMPOSSIBLE, __VA_ARGS__)

/* ---- Broadcasting ---- */

/* NumPy's broadcast of two shapes, lasting until the rule ends. */
sd_shape broadcast(sd_node *n, sd_shape a, sd_shape b);
/* Needs `shape` to broadcast to `target` without changing it. */
void need_broadcast_to(sd_node *n, sd_shape shape, sd_shape target);

/* ---- Rules that many families share ---- */

/* Output 0 has the shape of input 0. */
void like_input(sd_node *n);
/* Every output has the shape of input 0. */
void all_like_input(sd_node *n);
/* Output 0 has the broadcast shape of all the inputs. */
void broadcast_inputs(sd_node *n);

/* Needs the elements of input `index`, as far as they are known, to lie in [lowest, size), unless
 * it is empty. */
void need_indices_within(sd_node *n, int index, sd_expr lowest, sd_expr size);

#endif

/* Planning a deployment: what a run of a model takes, and at which sizes it is legal.
 *
 * Each answer is an object that never changes. It lasts until it is freed, which must be before its
 * model is, and so do its notes. NULL is its poison. */
#ifndef SYMDIM_PLAN_H
#define SYMDIM_PLAN_H

#include <symdim/model.h>
#include <symdim/node.h>

/* ---- Cost ---- */

/* What one run takes, as formulas in the input dims. They hold wherever the model's conditions and
 * assumptions do. */
typedef struct sd_cost sd_cost;

/* Counts a model. */
SD_API sd_cost *sd_model_cost(sd_model *model);

/* Frees the cost. NULL is allowed. */
SD_API void sd_cost_free(sd_cost *cost);

/* What is counted. */
typedef enum sd_measure {
    /* The multiply-accumulates of products, convolutions, recurrent layers and attention, without
     * biases. A loop counts its trips, and a function its calls. */
    SD_MACS = 0,
    /* The bytes of the initializers and Constant nodes of every graph and function. */
    SD_WEIGHT_BYTES,
    /* The most bytes of graph inputs and node outputs that are alive at one node, in the file's
     * order. Each lives until its last reader, an output to the end, and none is shared. */
    SD_PEAK_BYTES
} sd_measure;

/* What a count says of every run. */
typedef enum sd_accuracy {
    SD_PARTIAL = 0, /* nothing: something could not be counted */
    SD_AT_MOST,     /* it is an upper bound */
    SD_EXACT
} sd_accuracy;

/* That of a measure. */
SD_API sd_accuracy sd_cost_accuracy(const sd_cost *cost, sd_measure measure);

/* The measure, or SD_POISON (and no error) if it is SD_PARTIAL. */
SD_API sd_expr sd_cost_total(const sd_cost *cost, sd_measure measure);

/* The same, but for a partial measure as much as could be counted. */
SD_API sd_expr sd_cost_counted(const sd_cost *cost, sd_measure measure);

/* Why a measure has an accuracy of SD_PARTIAL or SD_AT_MOST: the nodes or tensors that were left
 * out, or the nodes whose unknowns were bounded. Each has a reason as its text. */
SD_API sd_notes sd_cost_caveats(const sd_cost *cost, sd_measure measure, sd_accuracy accuracy);

/* Where it goes. The amount of each note is its dim, which is missing if it could not be counted.
 * The nodes are those that may run, with a subgraph's or function's after the node that holds or
 * calls it. One in a function is named CALL/NODE. */
typedef enum sd_breakdown {
    SD_NODE_MACS = 0, /* each node, with its own MACs over all its trips */
    SD_NODE_BYTES,    /* the same nodes, with the bytes that are alive at each */
    SD_PEAK_NODES,    /* those that can be the peak, which is the greatest of their amounts */
    SD_INPUT_BYTES,   /* each input, as a tensor; its verdict is SD_PROVED unless it is a bound */
    SD_OUTPUT_BYTES   /* each output, likewise */
} sd_breakdown;

/* One of those lists. */
SD_API sd_notes sd_cost_breakdown(const sd_cost *cost, sd_breakdown breakdown);

/* States, from within a rule, the node's multiply-accumulates, even if they are 0. The node of a
 * rule that does not is reported as not counted. */
SD_API bool sd_node_set_macs(sd_node *node, sd_expr macs);

/* ---- Sizes ---- */

/* The legal sizes among those that are allowed. Sizes are legal if they meet the model's conditions
 * and assumptions. They are allowed if they meet the context's facts, and those that the model was
 * inferred under.
 *
 * So infer the model first and assume ranges afterwards: sizes outside the facts of an inference,
 * or below a symbol's lower bound, cannot be suggested.
 *
 * A dim is known by its place in the list of sd_model_symbols. A note has a condition and its node.
 * Its verdict is SD_PROVED if the node requires that, and SD_UNKNOWN if it is only assumed. */
typedef struct sd_sizes sd_sizes;

/* Works out the legal sizes. That there are none is no failure. */
SD_API sd_sizes *sd_model_sizes(sd_model *model);

/* Frees the sizes. NULL is allowed. */
SD_API void sd_sizes_free(sd_sizes *sizes);

/* Decides whether any sizes are legal. */
SD_API sd_verdict sd_sizes_exist(const sd_sizes *sizes);

/* What is said of one dim's legal values. */
typedef enum sd_limit {
    SD_LEAST = 0,     /* none is less */
    SD_GREATEST,      /* none is greater; missing if there is no bound */
    SD_STEP,          /* it divides the difference of any two; 0 if there is only one */
    SD_NEAREST_BELOW, /* if none is legal: the greatest legal value below those allowed */
    SD_NEAREST_ABOVE  /* and the least above them */
} sd_limit;

/* That integer, or SD_POISON (and no error) if it is missing. */
SD_API sd_expr sd_sizes_limit(const sd_sizes *sizes, size_t dim, sd_limit limit);

/* Whether the least and any greatest are shown to be legal themselves, and not only bounds. */
SD_API bool sd_sizes_tight(const sd_sizes *sizes, size_t dim);

/* The conditions behind SD_LEAST, SD_GREATEST or SD_STEP; none if what is allowed is enough. For a
 * step of 0 they have every node that pins the dim. */
SD_API sd_notes sd_sizes_reasons(const sd_sizes *sizes, size_t dim, sd_limit limit);

/* The conditions that the limits leave unsaid, such as those that tie dims together. If no sizes
 * are legal, those that rule out all that are allowed. */
SD_API sd_notes sd_sizes_conditions(const sd_sizes *sizes);

/* Sizes for all the dims together. The first three are legal, and none has a dim above the next's.
 */
typedef enum sd_point {
    SD_SMALLEST = 0,
    SD_TYPICAL,       /* about half of the largest */
    SD_LARGEST,       /* with a stand-in where a dim has no practical bound */
    SD_COUNTEREXAMPLE /* after sd_sizes_verify has given SD_REFUTED */
} sd_point;

/* The value of `e`, a formula in the dims, at those sizes. SD_POISON, and no error, if there are no
 * such sizes, or `e` holds another symbol or divides by zero there. */
SD_API sd_expr sd_sizes_evaluate(const sd_sizes *sizes, sd_point point, sd_expr e);

/* Whether a dim's largest size is a stand-in. */
SD_API bool sd_sizes_open(const sd_sizes *sizes, size_t dim);

/* Decides whether all the sizes that are allowed are legal. If not, `culprit`, unless NULL, gets
 * the condition that is broken or undecided. A counterexample is made as small as it can be. */
SD_API sd_verdict sd_sizes_verify(sd_sizes *sizes, sd_note *culprit);

/* Looks for the greatest legal value of the one dim that has several, at which the weights and the
 * peak of `cost`, which is of the same model, are at most `bytes`. Fails with SD_ERR_ARGUMENT if
 * more dims have several values. Stores that dim's symbol, or SD_POISON if there is none.
 *
 *   SD_PROVED   the value is stored, or SD_POISON if memory sets no limit
 *   SD_REFUTED  the count is too large at every legal size, though a bound may overstate it
 *   SD_UNKNOWN  undecided, as when a count is SD_PARTIAL */
SD_API sd_verdict sd_sizes_fit(const sd_sizes *sizes, const sd_cost *cost, int64_t bytes,
                               sd_expr *symbol, sd_expr *value);

#endif

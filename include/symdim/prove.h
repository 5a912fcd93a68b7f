/* Facts about dims, and proofs from them.
 *
 * Facts never change what a handle means: only the functions here read them. Work is bounded by a
 * count of steps, so the same question always gets the same answer. */
#ifndef SYMDIM_PROVE_H
#define SYMDIM_PROVE_H

#include <symdim/expr.h>

/* The answer to a claim. */
typedef enum sd_verdict {
    SD_UNKNOWN = 0, /* undecided within the budget, or the call failed */
    SD_PROVED,      /* true, with no division by zero, wherever the facts hold */
    SD_REFUTED      /* false at some sizes where the facts hold: see sd_counterexample */
} sd_verdict;

/* Opens a scope for facts. Returns false on failure, and then there is nothing to pop. */
SD_API bool sd_push(sd_ctx *cx);

/* The same for work that is to be thrown away, such as one kernel's. Its sd_pop also frees every
 * dim, condition, description, reshape and string that was first made inside it. Those must not be
 * used again, and the names of their symbols are free. All that is older stays valid, as do
 * evaluators and registered rules. A rule that opens such a scope must close it.
 *
 * A model or node works only while the innermost transient scope, if any, is the one that it was
 * made in. At other times calls on it fail with SD_ERR_ARGUMENT, but it can be freed. */
SD_API bool sd_push_transient(sd_ctx *cx);

/* Forgets the facts of the innermost scope. It works even while an error is pending. */
SD_API void sd_pop(sd_ctx *cx);

/* Adds a fact to the innermost scope. If it is shown to contradict the others, it is left out and
 * the call fails with SD_ERR_CONTRADICTION. */
SD_API bool sd_assume(sd_ctx *cx, sd_cond fact);

/* Decides whether `claim` holds for all values of its symbols that satisfy the facts. A claim that
 * is never false but may divide by zero is SD_UNKNOWN. Fails with SD_ERR_CONTRADICTION if the facts
 * turn out to contradict each other. */
SD_API sd_verdict sd_prove(sd_ctx *cx, sd_cond claim);

/* The condition that evaluating `cond` divides by no zero. It never divides by zero itself. */
SD_API sd_cond sd_defined(sd_ctx *cx, sd_cond cond);

/* Decides whether two dims are equal. */
SD_API sd_verdict sd_prove_equal(sd_ctx *cx, sd_expr a, sd_expr b);

/* Decides whether two shapes have the same rank and dims; SD_UNKNOWN if either has no rank. */
SD_API sd_verdict sd_prove_same_shape(sd_ctx *cx, sd_shape a, sd_shape b);

/* The value, an integer, of any dim at the sizes that refuted the latest claim. Those sizes were
 * checked exactly against the claim and the facts. A symbol that is in neither has its lower
 * bound. Fails unless the latest verdict is SD_REFUTED. */
SD_API sd_expr sd_counterexample(sd_ctx *cx, sd_expr e);

/* Stores integers with *low <= e <= *high under the facts, or SD_POISON (and no error) for a side
 * on which no bound was found. They are the least and greatest values if all is linear. */
SD_API bool sd_bounds(sd_ctx *cx, sd_expr e, sd_expr *low, sd_expr *high);

/* The largest integer known to divide `e` under the facts: at least 1, or 0 if `e` is 0. */
SD_API sd_expr sd_known_divisor(sd_ctx *cx, sd_expr e);

/* A dim equal to `e` wherever the facts hold and `e` is defined, and simpler if they allow. */
SD_API sd_expr sd_simplify(sd_ctx *cx, sd_expr e);

/* Sets how many steps a search for a proof or a counterexample may take; 0 restores the default of
 * 8 million. A step is about one operation on an integer. */
SD_API void sd_set_budget(sd_ctx *cx, uint64_t steps);

#endif

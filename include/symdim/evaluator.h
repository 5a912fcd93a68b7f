/* Dims and conditions compiled once, to be evaluated at each new size.
 *
 *     const uint32_t *slot = sd_evaluator_slots(evaluator);
 *     int64_t *frame = malloc(sd_evaluator_frame_size(evaluator) * sizeof *frame);
 *     if (sd_evaluator_run(evaluator, sizes, frame, NULL) == SD_OK)
 *         use(frame[slot[i]]);   // dim i
 *
 * Equal dims and subexpressions share a slot, so a run costs the same however often they repeat. */
#ifndef SYMDIM_EVALUATOR_H
#define SYMDIM_EVALUATOR_H

#include <symdim/expr.h>

/* An evaluator. It never changes and does not refer to the context that made it, so it may outlive
 * that, and any number of threads may use it at once, each with a frame of its own. */
typedef struct sd_evaluator sd_evaluator;

/* Compiles dims and conditions over distinct symbols; any of the lists may be empty. It is an error
 * if they hold a symbol that is not listed. Returns NULL on failure. */
SD_API sd_evaluator *sd_evaluator_new(sd_ctx *cx, size_t symbol_count, const sd_expr *symbols,
                                      size_t dim_count, const sd_expr *dims, size_t cond_count,
                                      const sd_cond *conds);

/* Frees the evaluator. NULL is allowed. */
SD_API void sd_evaluator_free(sd_evaluator *evaluator);

/* How many elements a frame must have: at least 1, or 0 for NULL. */
SD_API size_t sd_evaluator_frame_size(const sd_evaluator *evaluator);

/* For each dim that was compiled, the index of its value in a frame. The list belongs to the
 * evaluator. NULL for NULL. */
SD_API const uint32_t *sd_evaluator_slots(const sd_evaluator *evaluator);

/* Fills `frame` from one value for each symbol. It allocates nothing. The symbols, the conditions
 * and the dims are checked in that order, and the first fault is the result:
 *
 *   SD_ERR_ARGUMENT       a value is below its symbol's lower bound, or the evaluator is NULL
 *   SD_ERR_IMPOSSIBLE     a condition is false
 *   SD_ERR_ZERO_DIVISION  a divisor is zero, in a part that `and`, `or` or a select does not skip
 *   SD_ERR_LIMIT          a value, or a step towards it, does not fit 64 bits
 *
 * Then the frame means nothing, and `culprit`, unless NULL, gets the index of the symbol or the
 * condition, or the number of conditions plus the index of the dim. */
SD_API sd_error sd_evaluator_run(const sd_evaluator *evaluator, const int64_t *values,
                                 int64_t *frame, size_t *culprit);

#endif

/* What an evaluator holds: straight-line code in which step i computes slot i from earlier slots.
 *
 * There are no jumps. A step that cannot be computed leaves a fault, which flows to the steps that
 * use it, except past an `and` or `or` that is already decided. So all parts can share slots. */
#ifndef EVAL_PROGRAM_H
#define EVAL_PROGRAM_H

#include <symdim/evaluator.h>

enum operation {
    STEP_SYMBOL, /* `value` is its lower bound */
    STEP_CONSTANT,
    STEP_TOO_LARGE, /* a constant that does not fit */
    STEP_ADD,
    STEP_MUL,
    STEP_FLOORDIV,
    STEP_MOD,
    STEP_TRUNCDIV,
    STEP_TRUNCMOD,
    STEP_MIN,
    STEP_MAX,
    STEP_EQ,
    STEP_LT,
    STEP_AND, /* the right operand, or 0 if the left is 0 */
    STEP_OR,
    STEP_GUARD /* the right operand, unless the left is zero, which is a division by zero */
};

struct step {
    enum operation operation;
    union {
        int64_t value;
        struct {
            uint32_t left, right;
        };
    };
};

/* One block of memory. The symbols are the first steps. */
struct sd_evaluator {
    size_t symbol_count, step_count, cond_count, dim_count;
    const uint32_t *results; /* the slots of the conditions, then of the dims */
    struct step steps[];
};

#endif

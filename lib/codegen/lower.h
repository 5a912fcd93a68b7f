/* A dim as machine operations, in the order in which they run. The C source is written from these,
 * and they are what must fit, so the two cannot disagree. */
#ifndef CODEGEN_LOWER_H
#define CODEGEN_LOWER_H

#include "expr/cond.h"

enum { MAX_INSTRUCTIONS = 1 << 12 };

enum opcode {
    OP_LEAF, /* an integer or a symbol */
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_FLOORDIV,
    OP_MOD,
    OP_MIN,
    OP_MAX
};

/* What the facts show of a division's operands. */
enum signs { ANY_SIGNS, POSITIVE_DIVISOR, NOTHING_NEGATIVE };

struct instruction {
    enum opcode opcode;
    uint32_t left, right; /* earlier instructions */
    sd_expr leaf;
    enum signs signs;
};

struct listing {
    VEC(struct instruction) code; /* for the caller to free, even after a failure */
    uint32_t result;
};

/* Lowers the tree that `e` prints as, for a machine of `bits` bits, with nothing computed twice. */
struct listing lower_dim(sd_ctx *cx, sd_expr e, int bits);

/* The least and greatest signed integers of 32 or 64 bits. */
static inline struct range machine_range(sd_ctx *cx, int bits)
{
    return bits == 32 ? (struct range){INT32_MIN, INT32_MAX}
                      : (struct range){num_from_int(cx, INT64_MIN), num_from_int(cx, INT64_MAX)};
}

static inline bool range_contains(struct range outer, struct range inner)
{
    return num_compare(outer.low, inner.low) <= 0 && num_compare(inner.high, outer.high) <= 0;
}

#endif

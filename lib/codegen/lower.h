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
    /* The divisions. */
    OP_FLOORDIV,
    OP_MOD,
    OP_TRUNCDIV,
    OP_TRUNCMOD,
    /* From here on, nothing can overflow. */
    OP_MIN,
    OP_MAX,
    OP_SELECT, /* left if `test`, else right */
    /* A select whose arms need instructions of their own, which lie between these three. */
    OP_IF,   /* on `test`; this is the one that has the value */
    OP_ELSE, /* `left` is the value of the first arm, and `right` the OP_IF */
    OP_END,  /* likewise for the second */
    /* These give 0 or 1, and are in the order of sd_relation. */
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_AND,
    OP_OR,
    OP_NOT
};

/* What the facts show of a division's operands. */
enum signs { ANY_SIGNS, POSITIVE_DIVISOR, NOTHING_NEGATIVE };

struct instruction {
    enum opcode opcode;
    uint32_t left, right, test; /* earlier instructions */
    sd_expr dim;                /* the value of a leaf or of a select */
    enum signs signs;
    sd_cond path; /* where it runs */
    bool closed;  /* the arm that it is in has ended */
};

struct listing {
    VEC(struct instruction) code; /* for the caller to free, even after a failure */
    uint32_t result;
};

/* Lowers the tree that `e` prints as, for a machine of `bits` bits. Nothing is computed again where
 * its value is at hand, and only the arm of a select that is taken is computed. */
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

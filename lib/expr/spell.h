/* A dim as a tree of the operators that people use. */
#ifndef EXPR_SPELL_H
#define EXPR_SPELL_H

#include "expr/expr.h"

/* The root of the tree. Applying `kind` to the operands, left to right, gives the dim's handle. */
struct spelling {
    sd_kind kind;
    uint32_t count;
    uint32_t length; /* about that of the text, saturating */
    bool negative;   /* the text starts with a minus sign that belongs to the whole */
    const sd_expr *operands;
};

/* The shortest spelling found. On failure its kind is SD_INVALID. */
struct spelling expr_spelling(sd_ctx *cx, sd_expr e);

/* Whether operand `index` of a `parent` operator is written in parentheses. */
bool needs_parentheses(sd_kind parent, size_t index, struct spelling operand);

#endif

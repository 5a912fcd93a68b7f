/* A dim as a sum of the digits of an index. */
#ifndef EXPR_NUMERAL_H
#define EXPR_NUMERAL_H

#include "expr/expr.h"

enum { MAX_DIGITS = 12 };

/* value = source % radix, except that the highest digit is its source and has no radix. */
struct digit {
    sd_expr source, radix, value;
    sd_expr weight; /* of the value */
    sd_expr slope;  /* of the source, in the dim as a polynomial */
};

/* The dim is `rest` plus each digit's weight times its value. The lowest digit comes first. */
struct numeral {
    uint32_t count;
    struct digit digits[MAX_DIGITS];
    sd_expr rest;
};

/* Reads 9*i - 35*(i//4) as 9*(i % 4) + i//4. The digits are those between the floors of `e` that
 * divide the same index as `floor`, which is one of them. Says whether `e` is linear in those. */
bool numeral_of(sd_ctx *cx, sd_expr e, sd_expr floor, struct numeral *numeral);

#endif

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

/* Whether a term is a floor times more than 1 or less than -1, as one is in every remainder. */
bool has_scaled_floor(const sd_ctx *cx, sd_expr e);

/* The part of `a` that is made of digits which a constant b does not divide evenly, or ZERO. It
 * stays in a floor as it is: reduced modulo 3, the small x % 25 would become x - x//25, which is
 * not small and no longer shows what it came from. */
sd_expr uneven_digits(sd_ctx *cx, sd_expr a, sd_expr b);

#endif

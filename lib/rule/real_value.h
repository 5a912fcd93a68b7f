/* What a real is made of, for real.c and real_number.c. */
#ifndef RULE_REAL_VALUE_H
#define RULE_REAL_VALUE_H

#include "rule/real.h"

struct real {
    double low, high;    /* of a number, which has no `top` */
    sd_expr top, bottom; /* bottom > 0; a power of two if there has been no rounding */
    sd_cond proviso;
    double error;      /* a bound on the relative error, or infinity */
    uint8_t roundings; /* 0, 1, or else more */
    /* Where top/bottom is a whole number, the float may still be just below or above it. */
    bool may_be_low, may_be_high;
    bool is_bound; /* the float is some whole number from 0 to `top` */
};

element real_intern(sd_ctx *cx, struct real real);
/* `x` is not 0. */
struct real real_look_up(const sd_ctx *cx, element x);
/* The digits of a type that fractions are computed in, and 0 for any other. */
int real_precision(sd_dtype dtype);

struct interval {
    double low, high;
};

/* What the type makes of a result that lies between the two. */
element real_between(sd_ctx *cx, double a, double b, sd_dtype dtype);
/* Whether `x` is a number; if so, stores it. */
bool real_is_number(const sd_ctx *cx, element x, struct interval *number);
/* The sum, product or quotient of two numbers, for an `operation` of '+', '*' or '/'. */
element real_calculate(sd_ctx *cx, struct interval x, char operation, struct interval y,
                       sd_dtype dtype);

#endif

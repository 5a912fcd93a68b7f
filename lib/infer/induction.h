/* Guesses at how a loop's sizes and counters change. Nothing here is trusted: loop.c proves each
 * guess by inferring the body from it. */
#ifndef INFER_INDUCTION_H
#define INFER_INDUCTION_H

#include "rule/rule.h"

/* A dim or an element of a carried value that the body changes. */
struct variable {
    int carried; /* which value it is part of */
    enum { A_DIM, AN_ELEMENT, THE_LENGTH, THE_EXTENT } kind;
    int index;       /* the axis, or the element's number */
    sd_expr initial; /* or poison, like the rest */
    sd_expr in, out; /* of the body, when it was last inferred */
    sd_expr form;    /* its value after `trip` trips, if that is at least 1 */
};

struct induction {
    sd_node *n;
    sd_expr trip; /* a symbol; any newer unknown is the body's own */
    struct variable *variables;
    int count;
};

/* `e` with `trips` in place of the symbol `trip`. */
sd_expr at_trip(const struct induction *induction, sd_expr e, sd_expr trips);
/* The same for a dim of the body's, with the variables at their values too as far as is known. */
sd_expr on_trip(const struct induction *induction, sd_expr e, sd_expr trip);
/* A variable's value after any number of trips, or poison if it has no form. */
sd_expr value_after(const struct induction *induction, const struct variable *variable,
                    sd_expr trips);

/* Gives forms to variables that have none, and says whether it found any. */
bool guess_forms(struct induction *induction);
/* How many trips there are before the body's condition, a dim that is 0 or 1, first fails. It may
 * be below 1, which means 1. Poison if there is no guess. */
sd_expr guess_trips(const struct induction *induction, sd_expr goes_on);

#endif

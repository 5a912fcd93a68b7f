/* min and max in canonical form.
 *
 * There is one atom for both, Max(A1, ..., An), since min(x, y) is -max(-x, -y). No arm of it makes
 * another needless, and the arms are sorted, shifted and scaled so that max(k*x + t, k*y + t) has
 * the same atom as max(x, y). So max(x, y) is y + Max(x - y, 0), and min(x, y) is x less that atom.
 *
 * A dim is plain if none of its own terms is a multiple of a Max. Only plain dims are shifted into
 * and out of arms, which keeps a nest of min and max as large as it was written. */
#ifndef EXPR_EXTREMUM_H
#define EXPR_EXTREMUM_H

#include "expr/expr.h"

enum { MAX_ARMS = 1000 };

/* rest + slope*atom: the largest of its arms if the slope is positive, and else the smallest. */
struct extremum {
    sd_expr atom, rest;
    num slope;
    uint32_t count; /* of arms; 0 if there is no such atom */
};

/* `e` as an extremum, if exactly one of its own terms is a multiple of a Max. */
struct extremum as_extremum(sd_ctx *cx, sd_expr e);
/* `e` as an extremum in `atom`, if that is a Max and its coefficient is an integer. */
struct extremum extremum_in(sd_ctx *cx, sd_expr e, sd_expr atom);

static inline sd_expr extremum_arm(sd_ctx *cx, struct extremum extremum, uint32_t index)
{
    return expr_combine(cx, 1, extremum.rest, extremum.slope,
                        atom_operand(cx, extremum.atom, index));
}

/* All the arms, for the caller to free. */
expr_list extremum_arms(sd_ctx *cx, struct extremum extremum);
/* `e` without the terms that are multiples of a Max. */
sd_expr plain_part(sd_ctx *cx, sd_expr e);
/* The largest of one or more dims if `sign` is positive, and else the smallest. */
sd_expr extremum_of(sd_ctx *cx, num sign, const sd_expr *dims, size_t count,
                    enum knowledge knowledge);

#endif

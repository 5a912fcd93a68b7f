/* Upper bounds, in the input dims, on dims that hold unknowns. */
#ifndef PLAN_CEILING_H
#define PLAN_CEILING_H

#include "infer/inference.h"

/* Start one with its first two fields. */
struct ceiling {
    struct inference *inf;
    struct sd_note_list *bounded; /* gets a note for each node whose unknowns were replaced */
    const void *origin; /* stands for the node of an unknown that the inference did not make */
    struct map kept;    /* unknowns that are to stay as they are */
    struct map spans;   /* a cache, by dim */
    struct map noted;   /* the nodes in `bounded` */
    int depth;
};

/* A dim with no unknown but the kept ones that `e` never exceeds, or else poison and no error. */
sd_expr ceiling_of(struct ceiling *ceiling, sd_expr e);
/* Adds to `bounded`, unless the note's node is there. */
void note_bounded(struct ceiling *ceiling, struct sd_remark note);
void ceiling_free(struct ceiling *ceiling);

#endif

/* A Loop while it is inferred. */
#ifndef INFER_LOOP_H
#define INFER_LOOP_H

#include "infer/induction.h"
#include "infer/pass.h"

enum { FIRST_IN = 2, FIRST_OUT = 1 }; /* of the carried values among the body's ports */

struct carried {
    sd_tensor initial;
    sd_tensor pattern; /* true at the start of every trip; poison where it varies */
};

struct loop {
    struct pass *pass;
    sd_node *n;
    const struct graph *body;
    int count; /* of the carried values */
    struct carried *carried;
    sd_expr limit;   /* on the trips, or poison */
    sd_expr starts;  /* the first condition as 0 or 1, or poison */
    sd_cond entered; /* holds if there is a trip; only then, if `starts` is known */
    sd_expr stop;    /* as guess_trips gave it, or poison */
    sd_expr before;  /* the newest unknown that is older than the trip's number */
    struct induction induction;
    struct region region;
};

/* ---- loop.c ---- */

/* Describes the body's first two inputs. */
void bind_counters(struct loop *loop, sd_expr trip);
/* An output of the body's. */
sd_tensor body_output(const struct loop *loop, int port);
/* The body's condition as 0 or 1, or poison. */
sd_expr goes_on(const struct loop *loop);

/* ---- invariant.c ---- */

/* Infers the body for any trip, and leaves its region open. On return the patterns and forms hold
 * at the start of every trip, and there are at most most_trips of those. */
void find_invariant(struct loop *loop);
/* Poison if there is no bound. */
sd_expr most_trips(const struct loop *loop);
/* Whether the body's facts show that each trip but the last of most_trips is followed by another.
 */
bool makes_most_trips(const struct loop *loop);
/* Carried value `index` after some trips. */
sd_tensor carried_after(const struct loop *loop, int index, sd_expr trips);

#endif

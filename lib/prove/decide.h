/* The decision procedure, as the layers above it use it. */
#ifndef PROVE_DECIDE_H
#define PROVE_DECIDE_H

#include "prove/facts.h"
#include "prove/linear/linear.h"

enum {
    BRIEF_BUDGET = 40000,     /* the steps that `holds` gives a claim */
    DEFAULT_BUDGET = 8000000, /* and sd_prove */
    NEAR_FACTS = 48,          /* the most facts that `entails` reads */
    RELATED_FACTS = 512       /* and a proof by sd_prove */
};

/* A caller's budget as a count that cannot overflow. */
static inline int64_t steps_of(uint64_t budget)
{
    return budget < INT64_MAX / 16 ? (int64_t)budget : INT64_MAX / 16;
}

/* ---- search/passes.c ---- */

/* Whether the facts are shown, within `budget` steps, to imply that `claim` is true wherever it is
 * defined. Running out of steps is no error. */
bool entails(sd_ctx *cx, sd_cond claim, uint64_t budget);

/* Is there a point at which `goal`, and the facts that are linked to it, are defined and true? */
struct query {
    sd_cond goal;
    sd_cond subject;   /* if not NULL, its symbols stand in for those of the goal */
    size_t fact_limit; /* the nearest ones are taken */
    int64_t steps;     /* those that are left, afterwards */
    struct map *point; /* if not NULL, a point is looked for in earnest, shrunk and added here */
};

/* UNDECIDED on failure. Passing a limit is no failure. */
enum outcome satisfy(sd_ctx *cx, struct query *query);

/* ---- collapse.c ---- */

/* The condition with each dim as sd_simplify gives it, at the cost of some of *steps. */
sd_cond collapse_cond(sd_ctx *cx, sd_cond cond, int64_t *steps);

/* ---- merge.c ---- */

/* A dim equal to `e` under the facts, in which calls of min and max are merged if that is shorter.
 */
sd_expr merge_extrema(sd_ctx *cx, sd_expr e);

/* ---- digits.c: each takes some of *steps, and passing a limit is no failure ---- */

/* A dim equal to `e` under the facts, with the floors of joined digits worked out. */
sd_expr read_digits(sd_ctx *cx, sd_expr e, int64_t *steps);
/* Whether that shows the facts to imply `claim`, wherever it is defined. */
bool holds_by_digits(sd_ctx *cx, sd_cond claim, int64_t *steps);
/* Appends, for each digit of an equality's sides, their difference: dims that are 0 where it holds.
 */
void list_digit_differences(sd_ctx *cx, sd_cond equality, expr_list *zeros, int64_t *steps);

/* ---- equations.c ---- */

/* Like holds_by_digits, for a claim that follows from an equality of indices. */
bool holds_by_equal_digits(sd_ctx *cx, sd_cond claim, int64_t *steps);

/* ---- prove.c ---- */

/* The steps that the caller allows one question. */
int64_t budget_of(const sd_ctx *cx);
/* Fails with SD_ERR_CONTRADICTION if the facts about `subject` are shown to contradict each other.
 */
bool check_facts(sd_ctx *cx, sd_cond subject);

#endif

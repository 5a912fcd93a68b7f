/* The sizes at which a model is legal. include/symdim/plan.h has the contracts. */
#ifndef PLAN_SIZES_H
#define PLAN_SIZES_H

#include "report/report.h"

#include <symdim/plan.h>

enum {
    LIMIT_COUNT = SD_NEAREST_ABOVE + 1,
    EXPLAINED_LIMITS = SD_STEP + 1,
    POINT_COUNT = SD_COUNTEREXAMPLE + 1
};

/* A dim that can be this large has no bound. */
#define FAR ((num)1 << 61)

/* What is found of one input dim. */
struct extent {
    sd_expr symbol;
    sd_expr limits[LIMIT_COUNT], points[POINT_COUNT];
    struct sd_note_list reasons[EXPLAINED_LIMITS];
    bool tight, open;
};

/* Dims that facts or conditions link, and that no others bear on. */
struct group {
    VEC(struct extent *) dims;
    cond_list given;
    struct sd_note_list conditions; /* those that are required come first */
};

struct sd_sizes {
    sd_ctx *cx;
    uint32_t transient;
    VEC(struct extent) dims;
    struct map places;              /* from a symbol to 1 + its index there */
    cond_list given;                /* what is allowed */
    struct sd_note_list conditions; /* all that must be met */
    struct sd_note_list needs;      /* as the nodes gave them, before they were merged */
    VEC(struct group) groups;
    sd_verdict exist;
    struct sd_note_list unsaid;
};

/* ---- search.c ---- */

/* The facts and budget that were in force before a search began. */
struct backdrop {
    struct suspension suspension;
    int64_t budget;
    bool open;
};

/* Sets the caller's facts aside. If `brief`, proofs get a small budget, as there will be many. */
struct backdrop search_begin(sd_ctx *cx, bool brief);
void search_end(sd_ctx *cx, struct backdrop backdrop);

/* A walk among the sizes of one group that meet the facts. Its witness is always such sizes. */
struct search {
    sd_ctx *cx;
    const struct group *group;
    VEC(num) witness; /* one for each dim of the group */
    int undecided;    /* questions so far */
};

void assume_given(sd_ctx *cx, const struct group *group);
/* Returns false, with no error, if the facts are shown to rule them out. */
bool assume_legal(sd_ctx *cx, const struct sd_note_list *conditions);
/* Decides whether some sizes meet `cond` too, and if so makes them the witness. */
sd_verdict find_sizes(struct search *search, sd_cond cond);

/* How far a dim can go: the witness is moved there, and no value is beyond `bound`. */
struct reach {
    num reached, bound; /* the bound may be infinite */
};

/* Moves the witness up (a sign of 1) or down (-1) along one dim. */
struct reach go_farthest(struct search *search, size_t dim, num sign);
/* Does that for each dim in turn, and makes each value a fact. Stores them as a point. */
void settle(struct search *search, num sign, sd_point point);
sd_cond compare_to(sd_ctx *cx, sd_expr e, sd_relation relation, num value);

/* ---- groups.c ---- */

/* Replaces the groups, by what is given and the conditions. */
void form_groups(sd_sizes *sizes);
void free_groups(sd_sizes *sizes);

/* ---- sizes.c ---- */

sd_sizes *find_legal_sizes(struct inference *inf);

/* ---- legal.c ---- */

/* The guard of a public function. */
bool sizes_usable(const sd_sizes *sizes);

/* ---- limits.c ---- */

/* Decides whether a group has legal sizes. Finds its limits, points and unsaid conditions. */
sd_verdict examine_group(sd_sizes *sizes, const struct group *group, const struct map *leading);
/* Whether what is given of a group is shown to rule out its conditions. */
bool is_ruled_out(sd_ctx *cx, const struct group *group);
/* For such a group. */
void find_nearest(sd_ctx *cx, const struct group *group);

/* ---- profile.c ---- */

/* Stores the three legal points. `leading` holds the dims that are only ever a first axis. */
void choose_profile(struct search *search, const struct map *leading);

#endif

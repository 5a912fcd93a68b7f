/* What is known of a tensor's elements. Any part may be missing: poison, or NULL. */
#ifndef RULE_ELEMENTS_H
#define RULE_ELEMENTS_H

#include "prove/facts.h"
#include "rule/cause.h"

#include <symdim/tensor.h>

/* A tracked element: a dim in an integer or boolean tensor, a number from rule/real.h in a float
 * one, and 0 where it is unknown. */
typedef uint32_t element;

enum { MAX_LONG_LIST = 1 << 14 }; /* entries in a constant list of sizes */

/* A sequence uses three of the formulas, for the one axis in which its items differ: together they
 * take `total`, and item i ends at min(first + i*step, total). */
struct elements {
    uint32_t count;
    const element *values; /* each of them, if every dim is a constant and they are few */
    union {
        struct {
            sd_expr total;       /* how many a tensor of unknown rank has */
            sd_expr least, most; /* two that an integer tensor has, unless it is empty */
            sd_expr first, step; /* element i is the int64 first + i*step, cast to its type */
        };
        sd_expr formulas[5];
    };
    enum cause cause;    /* why those that are not tracked are unknown */
    sd_tensor columns;   /* the least and most at each place of the last axis, as two rows */
    const sd_expr *list; /* those of a constant vector that is too long to track; interned */
};

/* Leaves out what says nothing, so that equal knowledge is equal field by field. */
void elements_normalize(struct elements *elements);
bool elements_equal(const struct elements *a, const struct elements *b);
uint64_t elements_hash(uint64_t hash, const struct elements *elements);
/* Whether every one is tracked. */
bool elements_complete(const struct elements *elements);
/* Whether anything is known of what they are, as against how many. */
bool elements_known(const struct elements *elements);

/* Where a dim stands in a description. */
enum dim_place { IN_SHAPE, IN_VALUES };
typedef sd_expr dim_change(void *data, sd_expr dim, enum dim_place place);

/* A change to make to each dim that is not a constant or poison. */
struct dim_map {
    sd_ctx *cx;
    dim_change *change;
    void *data;
};

static inline sd_expr map_dim(const struct dim_map *map, sd_expr dim, enum dim_place place)
{
    return expr_is_constant(map->cx, dim) ? dim : map->change(map->data, dim, place);
}

/* Changes their dims. New values go in `room`, which has SD_MAX_VALUES places. */
void elements_map(const struct dim_map *map, struct elements *elements, sd_dtype dtype,
                  element *room);
/* The values that two tensors of one type and shape agree on, likewise. */
void elements_join(struct elements *both, const struct elements *a, const struct elements *b,
                   element *room);

#endif

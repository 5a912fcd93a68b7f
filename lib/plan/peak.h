/* The bytes that are alive as a model runs, and the moments at which they can be at their peak.
 *
 * Bytes are kept as multiples of units. A unit is a product of factors that are never negative,
 * such as batch*seq, so two totals can be compared factor by factor where the prover could not
 * compare them whole. */
#ifndef PLAN_PEAK_H
#define PLAN_PEAK_H

#include "rule/tensor.h"

struct unit {
    sd_expr product;
    uint32_t count;
    const sd_expr *factors;
    num alive;
};

/* amount * the unit with that index. */
struct load {
    uint32_t unit;
    num amount;
};

/* top/bottom, or no bound at all if the bottom is 0. */
struct ratio {
    num top, bottom;
};

/* What is alive at one moment. */
struct moment {
    sd_expr bytes;
    size_t place; /* as the caller numbers moments */
    uint32_t count;
    const struct load *loads; /* by unit */
};

/* Start one as {cx, ZERO}. The facts must be the same whenever it is used. */
struct peak {
    sd_ctx *cx;
    sd_expr alive;
    VEC(struct unit) units;
    VEC(struct moment) moments; /* of which none is shown to dominate another */
    struct map unit_of, seen;   /* by product, and by bytes */
    struct arena arena;
    size_t steps, proofs;                  /* taken so far */
    struct map factor_ratios, unit_ratios; /* caches, by pair */
    VEC(struct ratio) ratios;
    VEC(struct load) surplus, deficit;
};

/* ---- peak.c ---- */

/* The product of dims that are never negative, as a load. */
struct load load_of(struct peak *peak, const sd_expr *dims, size_t count);
sd_expr bytes_of_load(const struct peak *peak, struct load load);
/* Adds a load to what is alive, or with a sign of -1 takes it away. */
void change_alive(struct peak *peak, num sign, struct load load);
/* Keeps the present moment unless another dominates it. */
void consider_moment(struct peak *peak, size_t place);
/* Drops more moments, by slower proofs, and returns the greatest of the rest. */
sd_expr conclude_peak(struct peak *peak);
void peak_free(struct peak *peak);

/* ---- dominance.c ---- */

/* Whether the facts are shown to make `a` at least as large as `b`. */
bool dominates(struct peak *peak, const struct moment *a, const struct moment *b);
/* The same for the greater of `a` and `other`. */
bool blend_dominates(struct peak *peak, const struct moment *a, const struct moment *other,
                     const struct moment *b);

#endif

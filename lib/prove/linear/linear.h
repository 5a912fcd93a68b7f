/* Linear constraints on numbered columns, and two ways to solve them. Nothing here knows of dims.
 */
#ifndef PROVE_LINEAR_LINEAR_H
#define PROVE_LINEAR_LINEAR_H

#include "base/num.h"

/* How many of the operations that cost less than arithmetic make a step. */
enum { COMPARISONS_PER_STEP = 4, MOVES_PER_STEP = 8 };

/* Scratch memory and the steps that are left. A step is about one operation on a small integer. */
struct work {
    sd_ctx *cx;
    struct arena arena;
    int64_t steps;
};

static inline bool exhausted(const struct work *work)
{
    return work->steps < 0 || failed(work->cx);
}

/* Returns whether the work may go on. */
static inline bool spend(struct work *work, size_t steps)
{
    work->steps -= (int64_t)steps;
    return !exhausted(work);
}

/* An outcome means nothing while an error is pending. */
enum outcome { UNDECIDED, FEASIBLE, INFEASIBLE };

/* ---- row.c ---- */

struct cell {
    num value;
    uint32_t column;
};

/* constant + the sum of value*column is at least 0, or is 0 if the row is an equality. Cells are
 * sorted by column and none is zero. A call that fails returns &row_true. */
struct row {
    num constant;
    uint32_t count;
    bool equality;
    struct cell cells[];
};

#define FOR_CELLS(it, row) \
    for (const struct cell *it = (row)->cells; (it) != (row)->cells + (row)->count; (it)++)

typedef VEC(const struct row *) row_list;

/* 0 >= 0 and -1 >= 0. Adding the second to a row makes it strict. */
extern const struct row row_true, row_false;

/* An inequality with room for `capacity` cells, to be filled in any order. NULL on failure. */
struct row *row_start(struct work *work, size_t capacity, num constant);
/* Sorts the cells and gathers like ones. */
const struct row *row_finish(struct work *work, struct row *row);
/* value*column + constant >= 0. */
const struct row *row_single(struct work *work, num value, uint32_t column, num constant);
/* j*a + k*b, for nonzero j and k: an equality if `a` is one. */
const struct row *row_combine(struct work *work, num j, const struct row *a, num k,
                              const struct row *b);
/* factor*row + offset >= 0. */
const struct row *row_affine(struct work *work, num factor, const struct row *row, num offset);
/* row + offset == 0. */
const struct row *row_equality(struct work *work, const struct row *row, num offset);
/* Every number floor-divided by `divisor`. */
const struct row *row_divide(struct work *work, const struct row *row, num divisor);
num row_value(sd_ctx *cx, const struct row *row, const num *values);
/* 1 if the rows have the same cells, -1 if they have opposite ones, and otherwise 0. */
int row_alignment(const struct row *a, const struct row *b);

/* The gcd of `seed` and the cells. */
static inline num row_content(sd_ctx *cx, const struct row *row, num seed)
{
    FOR_CELLS (cell, row) {
        if (seed == 1 || num_abs(cell->value) == 1)
            return 1;
        seed = num_gcd(cx, seed, cell->value);
    }
    return num_abs(seed);
}

static inline num row_coefficient(const struct row *row, uint32_t column)
{
    FOR_CELLS (cell, row)
        if (cell->column >= column)
            return cell->column == column ? cell->value : 0;
    return 0;
}

/* ---- system.c ---- */

/* Rows over the integers, in scratch memory. Each has coprime cells, and at most two, which face
 * each other, are parallel. */
struct system {
    struct member {
        const struct row *row;
        uint64_t direction; /* a hash that parallel rows share */
    } * at;
    size_t count;
    bool contradictory;
};

/* An empty system with room for `capacity` rows. After a failure it takes none. */
struct system system_start(struct work *work, size_t capacity);
void system_add(struct work *work, struct system *system, const struct row *row);
struct system system_of(struct work *work, const row_list *rows);

/* ---- omega.c and simplex.c ---- */

/* Decides whether the rows have an integer solution, and stores one that is near 0 in `values`. */
enum outcome solve_in_integers(struct work *work, const row_list *rows, size_t columns,
                               num *values);
/* Whether the rows are shown to have no rational solution. This copes with many more rows. */
bool refute_in_rationals(struct work *work, const row_list *rows, size_t columns);

#endif

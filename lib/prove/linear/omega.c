/* Pugh's Omega test, which decides linear constraints over the integers by eliminating one column
 * at a time. Values are chosen on the way back. */
#include "prove/linear/linear.h"

enum {
    MAX_ELIMINATIONS = 1024, /* along one path */
    MAX_SHADOW_ROWS = 1024,  /* that one of them may make */
    FEW_PAIRS = 24,          /* of bounds; with more, slicing is considered */
    INEXACT_COST = 48        /* of a shadow that is not exact, in rows */
};

/* How a column is bounded from below (side 0) and from above (side 1). */
struct usage {
    uint32_t rows[2];
    num largest[2];
};

struct omega {
    struct work *work;
    size_t columns;
    num *values;
    struct usage *usage;
    int depth;
};

static enum outcome eliminate_all(struct omega *omega, struct system system);

/* The rows that lack `column`, with room for `more`. */
static struct system rows_without(struct work *work, struct system system, uint32_t column,
                                  size_t more)
{
    struct system rest = system_start(work, system.count + more);
    for (size_t i = 0; rest.at && i < system.count; i++)
        if (!row_coefficient(system.at[i].row, column))
            rest.at[rest.count++] = system.at[i];
    return rest;
}

static struct cell smallest_cell(const struct row *row)
{
    struct cell best = row->cells[0];
    FOR_CELLS (cell, row)
        if (num_compare(num_abs(cell->value), num_abs(best.value)) <= 0)
            best = *cell;
    return best;
}

/* Substitutes x - shift for the column x with the equality's smallest coefficient. If that is 1 or
 * -1 the column goes; if not, the other coefficients shrink as in Euclid's algorithm. */
static enum outcome eliminate_equality(struct omega *omega, struct system system,
                                       const struct row *equality)
{
    struct work *work = omega->work;
    struct cell pivot = smallest_cell(equality);
    const struct row *shift = row_divide(work, equality, pivot.value);
    if (num_abs(pivot.value) != 1)
        shift = row_combine(work, 1, shift, -1, row_single(work, 1, pivot.column, 0));
    struct system next = rows_without(work, system, pivot.column, 0);
    for (size_t i = 0; i < system.count; i++) {
        num coefficient = row_coefficient(system.at[i].row, pivot.column);
        if (coefficient)
            system_add(work, &next, row_combine(work, 1, system.at[i].row, -coefficient, shift));
    }
    enum outcome outcome = eliminate_all(omega, next);
    num *value = &omega->values[pivot.column];
    if (outcome == FEASIBLE)
        *value = num_sub(work->cx, *value, row_value(work->cx, shift, omega->values));
    return outcome;
}

/* The equality that is nearest to having a unit coefficient, or NULL. */
static const struct row *easiest_equality(struct system system)
{
    const struct row *best = NULL;
    num least = NUM_INFINITY;
    for (size_t i = 0; i < system.count && least != 1; i++) {
        const struct row *row = system.at[i].row;
        num size = row->equality ? num_abs(smallest_cell(row).value) : NUM_INFINITY;
        if (num_compare(size, least) < 0) {
            best = row;
            least = size;
        }
    }
    return best;
}

/* Whether every integer point of the real shadow has one above it. */
static bool shadow_is_exact(struct usage usage)
{
    return usage.largest[0] <= 1 || usage.largest[1] <= 1;
}

static uint32_t cheapest_column(struct omega *omega, struct system system)
{
    memset(omega->usage, 0, omega->columns * sizeof *omega->usage);
    for (size_t i = 0; i < system.count; i++) {
        spend(omega->work, system.at[i].row->count);
        FOR_CELLS (cell, system.at[i].row) {
            struct usage *usage = &omega->usage[cell->column];
            int side = cell->value < 0;
            usage->rows[side]++;
            usage->largest[side] = num_max(usage->largest[side], num_abs(cell->value));
        }
    }
    uint32_t best = 0;
    size_t least = SIZE_MAX;
    for (uint32_t column = 0; column < omega->columns; column++) {
        struct usage usage = omega->usage[column];
        size_t cost = (size_t)usage.rows[0] * usage.rows[1];
        if (!shadow_is_exact(usage))
            cost += INEXACT_COST + num_bits(num_min(usage.largest[0], usage.largest[1]));
        if ((usage.rows[0] || usage.rows[1]) && cost <= least) {
            best = column;
            least = cost;
        }
    }
    return best;
}

/* Gives `column` the value nearest to 0 that the rows allow, if they allow any. */
static bool choose_value(struct omega *omega, struct system system, uint32_t column)
{
    sd_ctx *cx = omega->work->cx;
    num low = -NUM_INFINITY, high = NUM_INFINITY;
    omega->values[column] = 0;
    for (size_t i = 0; i < system.count; i++) {
        num coefficient = row_coefficient(system.at[i].row, column);
        if (!coefficient)
            continue;
        num rest = row_value(cx, system.at[i].row, omega->values);
        if (coefficient > 0)
            low = num_max(low, -num_floordiv(cx, rest, coefficient));
        else
            high = num_min(high, num_floordiv(cx, rest, -coefficient));
    }
    omega->values[column] = num_max(low, num_min(high, 0));
    return num_compare(low, high) <= 0;
}

/* Solves the rows that each lower bound on `column` makes with each upper one. The real shadow has
 * every solution under it; the dark one is narrowed so that each of its points is under one. */
static enum outcome solve_shadow(struct omega *omega, struct system system, uint32_t column,
                                 size_t pairs, bool dark)
{
    struct work *work = omega->work;
    struct system shadow = rows_without(work, system, column, pairs);
    for (size_t i = 0; pairs && i < system.count && !shadow.contradictory; i++) {
        num a = row_coefficient(system.at[i].row, column);
        for (size_t j = 0; a > 0 && j < system.count && spend(work, 1); j++) {
            num b = -row_coefficient(system.at[j].row, column);
            if (b <= 0)
                continue;
            const struct row *row = row_combine(work, b, system.at[i].row, a, system.at[j].row);
            if (dark) {
                num margin = num_mul(work->cx, num_sub(work->cx, a, 1), num_sub(work->cx, b, 1));
                row = row_affine(work, 1, row, -margin);
            }
            system_add(work, &shadow, row);
        }
    }
    return eliminate_all(omega, shadow);
}

/* Solves the system with `row` equal to each of 0 to count - 1. */
static enum outcome solve_slices(struct omega *omega, struct system system, const struct row *row,
                                 num count)
{
    struct work *work = omega->work;
    enum outcome outcome = INFEASIBLE;
    for (num value = 0; value < count && outcome == INFEASIBLE; value++) {
        struct arena mark = work->arena;
        struct system slice = rows_without(work, system, UINT32_MAX, 1);
        system_add(work, &slice, row_equality(work, row, -value));
        outcome = eliminate_all(omega, slice);
        arena_release(work->cx, &work->arena, mark);
    }
    return outcome;
}

/* A solution outside the dark shadow is this near to some bound on the given side. */
static num splinters_of(sd_ctx *cx, const struct row *row, uint32_t column, struct usage usage,
                        int side)
{
    num a = side ? -row_coefficient(row, column) : row_coefficient(row, column);
    return a > 0 ? num_sub(cx, a, num_ceildiv(cx, a, usage.largest[!side])) : 0;
}

/* The row that an opposite one leaves the fewest values, if they are fewer than *count. */
static const struct row *narrowest_row(struct work *work, struct system system, num *count)
{
    const struct row *best = NULL;
    for (size_t i = 0; i < system.count && spend(work, i / COMPARISONS_PER_STEP); i++) {
        for (size_t j = 0; j < i; j++) {
            const struct row *a = system.at[i].row, *b = system.at[j].row;
            if (system.at[i].direction != system.at[j].direction || row_alignment(a, b) >= 0)
                continue;
            num width = num_add(work->cx, num_add(work->cx, a->constant, b->constant), 1);
            if (num_compare(width, *count) < 0) {
                best = a;
                *count = width;
            }
        }
    }
    return best;
}

/* Looks between the real shadow and the dark one, in as few slices as it can. */
static enum outcome solve_splinters(struct omega *omega, struct system system, uint32_t column,
                                    struct usage usage)
{
    sd_ctx *cx = omega->work->cx;
    num totals[2] = {0, 0};
    for (size_t i = 0; i < system.count; i++)
        for (int side = 0; side < 2; side++)
            totals[side] =
                num_add(cx, totals[side], splinters_of(cx, system.at[i].row, column, usage, side));
    int side = num_compare(totals[1], totals[0]) < 0;
    const struct row *narrow = narrowest_row(omega->work, system, &totals[side]);
    if (narrow)
        return solve_slices(omega, system, narrow, totals[side]);
    enum outcome outcome = INFEASIBLE;
    for (size_t i = 0; i < system.count && outcome == INFEASIBLE; i++) {
        const struct row *row = system.at[i].row;
        outcome = solve_slices(omega, system, row, splinters_of(cx, row, column, usage, side));
    }
    return outcome;
}

static enum outcome eliminate_column(struct omega *omega, struct system system)
{
    uint32_t column = cheapest_column(omega, system);
    struct usage usage = omega->usage[column];
    size_t pairs = (size_t)usage.rows[0] * usage.rows[1];
    /* Shadows multiply their rows, so a large one is worse than a few slices. */
    num slices = (num)pairs / 2;
    const struct row *narrow =
        pairs > FEW_PAIRS ? narrowest_row(omega->work, system, &slices) : NULL;
    if (narrow)
        return solve_slices(omega, system, narrow, slices);
    if (pairs > MAX_SHADOW_ROWS)
        return UNDECIDED;
    enum outcome outcome = solve_shadow(omega, system, column, pairs, false);
    if (outcome != FEASIBLE || choose_value(omega, system, column))
        return outcome;
    outcome = solve_shadow(omega, system, column, pairs, true);
    if (outcome == INFEASIBLE)
        return solve_splinters(omega, system, column, usage);
    return outcome == FEASIBLE && choose_value(omega, system, column) ? FEASIBLE : UNDECIDED;
}

static enum outcome eliminate_all(struct omega *omega, struct system system)
{
    if (!spend(omega->work, omega->columns) || omega->depth == MAX_ELIMINATIONS)
        return UNDECIDED;
    if (system.contradictory)
        return INFEASIBLE;
    if (!system.count) {
        memset(omega->values, 0, omega->columns * sizeof *omega->values);
        return FEASIBLE;
    }
    const struct row *equality = easiest_equality(system);
    omega->depth++;
    enum outcome outcome =
        equality ? eliminate_equality(omega, system, equality) : eliminate_column(omega, system);
    omega->depth--;
    return outcome;
}

enum outcome solve_in_integers(struct work *work, const row_list *rows, size_t columns, num *values)
{
    sd_ctx *cx = work->cx;
    struct arena mark = work->arena;
    trial_start(cx);
    struct omega omega = {work, columns, values,
                          arena_alloc(cx, &work->arena, columns * sizeof(struct usage))};
    enum outcome outcome = eliminate_all(&omega, system_of(work, rows));
    if (outcome != FEASIBLE)
        memset(values, 0, columns * sizeof *values);
    for (size_t i = 0; i < columns; i++)
        values[i] = num_keep(cx, values[i]);
    trial_end(cx);
    arena_release(cx, &work->arena, mark);
    return outcome;
}

/* Sets of integer rows, kept tight and free of repeats. */
#include "prove/linear/linear.h"

struct system system_start(struct work *work, size_t capacity)
{
    if (!spend(work, capacity))
        return (struct system){0};
    return (struct system){arena_alloc(work->cx, &work->arena, capacity * sizeof(struct member))};
}

static uint64_t direction_of(const struct row *row)
{
    uint64_t hash = 0;
    num sign = row->cells[0].value < 0 ? -1 : 1;
    FOR_CELLS (cell, row)
        hash = hash_mix(hash + cell->column, num_hash(sign * cell->value) << 16);
    return hash;
}

/* Meets `row` with a parallel one. Returns the one row that says as much as both, or NULL if both
 * are needed. */
static const struct row *meet(struct work *work, const struct row *row, const struct row *other,
                              int alignment)
{
    if (other->equality && !row->equality)
        return meet(work, other, row, alignment);
    /* The value of `other` where `row` is 0. */
    num gap = num_sub(work->cx, other->constant, alignment * row->constant);
    if (row->equality)
        return gap < 0 || (gap && other->equality) ? &row_false : row;
    if (alignment > 0)
        return gap < 0 ? other : row;
    return gap < 0 ? &row_false : gap ? NULL : row_equality(work, row, 0);
}

void system_add(struct work *work, struct system *system, const struct row *row)
{
    num content = row_content(work->cx, row, 0);
    if (!spend(work, row->count + system->count / COMPARISONS_PER_STEP) || !system->at)
        return;
    if (content > 1 && row->equality && num_mod(work->cx, row->constant, content))
        row = &row_false;
    else if (content > 1)
        row = row_divide(work, row, content); /* over the integers, rounding down loses nothing */
    uint64_t direction = row->count ? direction_of(row) : 0;
    for (size_t i = row->count ? system->count : 0; i--;) {
        if (system->at[i].direction != direction)
            continue;
        const struct row *other = system->at[i].row;
        int alignment = row_alignment(row, other);
        const struct row *both = alignment ? meet(work, row, other, alignment) : NULL;
        if (both) {
            row = both;
            system->at[i] = system->at[--system->count];
        }
    }
    if (row->count)
        system->at[system->count++] = (struct member){row, direction};
    else if (row->constant < 0 || (row->equality && row->constant))
        system->contradictory = true;
}

struct system system_of(struct work *work, const row_list *rows)
{
    struct system system = system_start(work, rows->count);
    for (size_t i = 0; i < rows->count && !system.contradictory; i++)
        system_add(work, &system, rows->at[i]);
    return system;
}

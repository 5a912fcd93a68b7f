/* Rational infeasibility by the simplex method, without fractions.
 *
 * Each inequality becomes an equation with a slack column of its own, which is at least 0. The
 * original columns are free, so each is solved for and dropped with its row. Then every row gives
 * one slack, its basic one, in terms of slacks that are taken to be 0. */
#include "prove/linear/linear.h"

enum { NO_SLACK = 0 };

struct equation {
    const struct row *row;
    uint32_t basic;
};

struct tableau {
    struct work *work;
    struct equation *at;
    size_t count;
};

/* Takes `column` out of every row but `pivot`. */
static void clear_column(struct tableau *tableau, const struct row *pivot, uint32_t column)
{
    struct work *work = tableau->work;
    num a = row_coefficient(pivot, column);
    for (size_t i = 0; i < tableau->count && spend(work, 1); i++) {
        const struct row *row = tableau->at[i].row;
        num b = row == pivot ? 0 : row_coefficient(row, column);
        if (!b)
            continue;
        row = row_combine(work, num_abs(a), row, a < 0 ? b : -b, pivot);
        num content = row_content(work->cx, row, row->constant);
        tableau->at[i].row = content ? row_divide(work, row, content) : row;
    }
}

/* Pivots on an equality if there is one, so that none is left with a slack in it, and otherwise on
 * the shortest row. */
static void drop_free_column(struct tableau *tableau, uint32_t column)
{
    struct equation *best = NULL;
    size_t least = SIZE_MAX;
    for (struct equation *it = tableau->at; it != tableau->at + tableau->count; it++) {
        size_t cost = it->row->count + (it->basic == NO_SLACK ? 0 : (size_t)UINT32_MAX);
        if (cost < least && row_coefficient(it->row, column)) {
            best = it;
            least = cost;
        }
    }
    if (!best)
        return;
    const struct row *pivot = best->row;
    *best = tableau->at[--tableau->count];
    clear_column(tableau, pivot, column);
}

static bool is_violated(struct equation equation)
{
    num constant = equation.row->constant;
    if (!constant || equation.basic == NO_SLACK)
        return constant;
    return (constant < 0) == (row_coefficient(equation.row, equation.basic) < 0);
}

/* Always taking the lowest columns is Bland's rule, which cannot cycle. */
static bool pivot_until_stuck(struct tableau *tableau)
{
    while (spend(tableau->work, tableau->count)) {
        struct equation *worst = NULL;
        for (struct equation *it = tableau->at; it != tableau->at + tableau->count; it++)
            if ((!worst || it->basic < worst->basic) && is_violated(*it))
                worst = it;
        if (!worst)
            return false;
        const struct row *row = worst->row;
        uint32_t at = 0;
        while (at < row->count && (row->cells[at].value < 0) == (row->constant < 0))
            at++;
        if (at == row->count) /* terms of one sign cannot add up to 0 */
            return true;
        worst->basic = row->cells[at].column;
        clear_column(tableau, row, worst->basic);
    }
    return false;
}

bool refute_in_rationals(struct work *work, const row_list *rows, size_t columns)
{
    sd_ctx *cx = work->cx;
    struct arena mark = work->arena;
    trial_start(cx);
    struct tableau tableau = {work,
                              arena_alloc(cx, &work->arena, rows->count * sizeof *tableau.at)};
    for (size_t i = 0; i < rows->count && !exhausted(work); i++) {
        struct equation equation = {rows->at[i], NO_SLACK};
        if (!equation.row->equality) {
            equation.basic = (uint32_t)(columns + 1 + i);
            equation.row =
                row_combine(work, 1, equation.row, -1, row_single(work, 1, equation.basic, 0));
        }
        tableau.at[tableau.count++] = equation;
    }
    for (size_t column = columns; column-- && spend(work, tableau.count);)
        drop_free_column(&tableau, (uint32_t)column);
    bool refuted = pivot_until_stuck(&tableau);
    trial_end(cx);
    arena_release(cx, &work->arena, mark);
    return refuted;
}

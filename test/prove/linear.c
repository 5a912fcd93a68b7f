/* The two linear solvers, against trying every point of a box. */
#include "prove/linear/linear.h"
#include "support/random.h"
#include "support/test.h"

enum { COLUMNS = 3, SIDE = 6, STEPS = 100000000 };

static bool all_hold(const row_list *rows, const num *values)
{
    for (size_t i = 0; i < rows->count; i++) {
        num value = rows->at[i]->constant;
        FOR_CELLS (cell, rows->at[i])
            value += cell->value * values[cell->column];
        if (value < 0 || (value && rows->at[i]->equality))
            return false;
    }
    return true;
}

static bool has_point_in_box(const row_list *rows)
{
    num at[COLUMNS];
    for (at[0] = -SIDE; at[0] <= SIDE; at[0]++)
        for (at[1] = -SIDE; at[1] <= SIDE; at[1]++)
            for (at[2] = -SIDE; at[2] <= SIDE; at[2]++)
                if (all_hold(rows, at))
                    return true;
    return false;
}

static const struct row *random_row(struct work *work, struct random *random)
{
    struct row *row = row_start(work, COLUMNS, random_between(random, -30, 30));
    for (uint32_t column = 0; column < COLUMNS; column++)
        row->cells[row->count++] = (struct cell){random_between(random, -13, 13), column};
    return row_finish(work, row);
}

/* Thin slabs have rational points but often no integer one, which calls for dark shadows. */
START_TEST(integer_solutions_are_found_exactly_when_there_are_any)
{
    struct random *random = random_start(cx, _i);
    struct work work = {cx, .steps = STEPS};
    row_list rows = {0};
    bool boxed = _i % 2;
    for (uint32_t i = 0; boxed && i < 2 * COLUMNS; i++)
        ck_assert(vec_push(cx, &rows, row_single(&work, i % 2 ? 1 : -1, i / 2, SIDE)));
    for (int64_t count = random_between(random, 1, 5); count--;) {
        const struct row *row = random_row(&work, random);
        int64_t kind = random_between(random, 0, 7);
        ck_assert(vec_push(cx, &rows, kind ? row : row_equality(&work, row, 0)));
        if (kind > 4)
            ck_assert(vec_push(cx, &rows, row_affine(&work, -1, row, 3 * kind - 12)));
    }
    num values[COLUMNS];
    enum outcome outcome = solve_in_integers(&work, &rows, COLUMNS, values);
    ck_assert_int_ne(outcome, UNDECIDED);
    ck_assert(outcome == FEASIBLE ? all_hold(&rows, values) : !has_point_in_box(&rows));
    ck_assert(outcome == INFEASIBLE || !refute_in_rationals(&work, &rows, COLUMNS));
}
END_TEST

/* By Farkas' lemma, such a sum is the only way for rows to have no rational solution. */
START_TEST(rows_that_add_up_to_a_falsehood_are_refuted)
{
    struct random *random = random_start(cx, _i);
    struct work work = {cx, .steps = STEPS};
    row_list rows = {0};
    const struct row *sum = &row_true;
    for (int i = 0; i < 12; i++) {
        const struct row *row = random_row(&work, random);
        row = row_affine(&work, 1, row, row->constant < 0 ? -row->constant : 0);
        ck_assert(vec_push(cx, &rows, row));
        if (i % 2)
            sum = row_combine(&work, 1, sum, random_between(random, 1, 5), row);
    }
    ck_assert(!refute_in_rationals(&work, &rows, COLUMNS));
    ck_assert(vec_push(cx, &rows, row_affine(&work, -1, sum, -1)));
    ck_assert(refute_in_rationals(&work, &rows, COLUMNS));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, integer_solutions_are_found_exactly_when_there_are_any, 0, 3000);
    tcase_add_loop_test(tests, rows_that_add_up_to_a_falsehood_are_refuted, 0, 200);
}

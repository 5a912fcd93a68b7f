#include "base/context.h"
#include "support/random.h"
#include "support/test.h"

enum { SEEDS = 400, POINTS = 24, DIMS = 3, FRAME = 1 << 14 };

static int64_t frame[FRAME];

static sd_error run(const sd_evaluator *evaluator, const int64_t *values, size_t *culprit)
{
    size_t size = sd_evaluator_frame_size(evaluator);
    ck_assert_uint_lt(size, FRAME);
    frame[size] = 12345;
    sd_error error = sd_evaluator_run(evaluator, values, frame, culprit);
    if (frame[size] != 12345)
        ck_abort_msg("wrote past the frame");
    return error;
}

/* Over n >= 1 and z >= -2**63. */
static const struct {
    const char *conds[2], *dims;
    int64_t values[2];
    sd_error error;
    int64_t result; /* the last dim, or the culprit */
} cases[] = {
    {{NULL}, "n, (n + 31)//32", {33, 0}, SD_OK, 2},
    {{NULL}, "n,", {0, 0}, SD_ERR_ARGUMENT, 0},
    {{NULL}, "z,", {1, INT64_MIN}, SD_OK, INT64_MIN},
    {{NULL}, "n, n*n", {INT64_C(1) << 32, 0}, SD_ERR_LIMIT, 1},
    {{NULL}, "n + 1,", {INT64_MAX, 0}, SD_ERR_LIMIT, 0},
    {{NULL}, "2**63,", {1, 0}, SD_ERR_LIMIT, 0},
    {{NULL}, "z//(n - 2),", {1, INT64_MIN}, SD_ERR_LIMIT, 0},
    {{NULL}, "z % (n - 2),", {1, INT64_MIN}, SD_OK, 0},
    {{NULL}, "n % z,", {7, -3}, SD_OK, -2},
    {{"n <= 512"}, "n, n//z", {1, 0}, SD_ERR_ZERO_DIVISION, 2},
    {{"n <= 512", "n % 2 == 0"}, "n,", {513, 0}, SD_ERR_IMPOSSIBLE, 0},
    {{"n <= 512", "n % 2 == 0"}, "n,", {511, 0}, SD_ERR_IMPOSSIBLE, 1},
    {{"z >= 1", "n % z == 0"}, "n//z,", {6, 0}, SD_ERR_IMPOSSIBLE, 0},
    {{"z >= 1", "n % z == 0"}, "n//z,", {6, 2}, SD_OK, 3},
    {{"z == 0 or n % z == 0"}, "n,", {6, 0}, SD_OK, 6},
    {{"z == 0 or n//z == 0"}, "n//z,", {6, 0}, SD_ERR_ZERO_DIVISION, 1},
    {{"z != 0 and n % z == 0"}, "n,", {6, 0}, SD_ERR_IMPOSSIBLE, 0},
    {{"n % z == 0 or z == 0"}, "n,", {6, 0}, SD_ERR_ZERO_DIVISION, 0},
    {{"n//z - n//z == 0"}, "n,", {6, 0}, SD_ERR_ZERO_DIVISION, 0},
};

START_TEST(reports_the_first_fault)
{
    sd_expr symbols[] = {sd_symbol(cx, "n"), sd_symbol_at_least(cx, "z", INT64_MIN)};
    sd_shape dims = sd_parse_shape(cx, cases[_i].dims);
    sd_cond conds[2];
    size_t count = 0, culprit = SIZE_MAX;
    for (; count < 2 && cases[_i].conds[count]; count++)
        conds[count] = cond(cases[_i].conds[count]);
    sd_evaluator *evaluator = sd_evaluator_new(cx, 2, symbols, dims.rank, dims.dims, count, conds);
    sd_ctx_free(cx);
    cx = sd_ctx_new();
    ck_assert_int_eq(run(evaluator, cases[_i].values, &culprit), cases[_i].error);
    ck_assert_int_eq(run(evaluator, cases[_i].values, NULL), cases[_i].error);
    ck_assert_int_eq(cases[_i].error ? (int64_t)culprit
                                     : frame[sd_evaluator_slots(evaluator)[dims.rank - 1]],
                     cases[_i].result);
    sd_evaluator_free(evaluator);
}
END_TEST

START_TEST(repeats_share_their_slots)
{
    static sd_expr dims[20000];
    sd_expr symbols[] = {dim("past"), dim("seq")};
    sd_shape distinct = sd_parse_shape(cx, "past + seq, (past + seq)//3, 7");
    for (size_t i = 0; i < COUNT_OF(dims); i++)
        dims[i] = distinct.dims[i % 3];
    sd_evaluator *evaluator = sd_evaluator_new(cx, 2, symbols, COUNT_OF(dims), dims, 0, NULL);
    ck_assert_uint_le(sd_evaluator_frame_size(evaluator), 7);
    ck_assert_int_eq(run(evaluator, (int64_t[]){10, 5}, NULL), SD_OK);
    ck_assert_int_eq(frame[sd_evaluator_slots(evaluator)[19999]], 5);
    sd_evaluator_free(evaluator);
}
END_TEST

START_TEST(checks_its_arguments)
{
    sd_expr twice[] = {dim("n"), dim("n")}, sum = dim("n + m"), poison = SD_POISON;
    ck_assert(!sd_evaluator_new(cx, 1, twice, 1, &sum, 0, NULL));
    assert_error(SD_ERR_ARGUMENT, "m is not among");
    ck_assert(!sd_evaluator_new(cx, 2, twice, 0, NULL, 0, NULL));
    assert_error(SD_ERR_ARGUMENT, "listed twice");
    ck_assert(!sd_evaluator_new(cx, 1, &sum, 0, NULL, 0, NULL));
    assert_error(SD_ERR_ARGUMENT, "symbol");
    ck_assert(!sd_evaluator_new(cx, 0, NULL, 1, &poison, 0, NULL));
    assert_error(SD_ERR_ARGUMENT, "");
    ck_assert(!sd_evaluator_new(NULL, 0, NULL, 0, NULL, 0, NULL));
    ck_assert_int_eq(run(NULL, NULL, NULL), SD_ERR_ARGUMENT);
    sd_evaluator *empty = sd_evaluator_new(cx, 0, NULL, 0, NULL, 0, NULL);
    ck_assert_int_eq(run(empty, NULL, NULL), SD_OK);
    sd_evaluator_free(empty);
}
END_TEST

struct sample {
    const struct tree *trees[DIMS];
    sd_expr symbols[TREE_SYMBOLS], dims[DIMS];
    sd_cond cond;
};

static sd_cond random_cond(struct random *random, int depth)
{
    if (!depth) {
        sd_expr left = tree_build(cx, random_tree(random, 2), false);
        sd_expr right = tree_build(cx, random_tree(random, 1), false);
        return sd_compare(cx, left, random_between(random, SD_EQ, SD_GE), right);
    }
    sd_cond first = random_cond(random, depth - 1), second = random_cond(random, depth - 1);
    sd_cond both = (random_between(random, 0, 1) ? sd_and : sd_or)(cx, first, second);
    return random_between(random, 0, 3) ? both : sd_not(cx, both);
}

/* Small points and integers cannot overflow, so there the evaluator may not claim that they do. */
static bool agrees(const struct sample *sample, const sd_evaluator *evaluator, const int64_t *point,
                   bool may_overflow)
{
    size_t culprit = 0;
    sd_error error = run(evaluator, point, &culprit);
    if (error == SD_ERR_LIMIT)
        return may_overflow;
    bool holds = false, right = true;
    sd_cond_evaluate(cx, sample->cond, TREE_SYMBOLS, sample->symbols, point, &holds);
    if (recover(cx, SD_ERR_ZERO_DIVISION))
        return error == SD_ERR_ZERO_DIVISION && !culprit;
    if (!holds || (error && !culprit))
        return !holds && error == SD_ERR_IMPOSSIBLE && !culprit;
    mpz_t want;
    mpz_init(want);
    if (error)
        right = error == SD_ERR_ZERO_DIVISION &&
                !tree_evaluate(want, sample->trees[culprit - 1], point);
    for (int i = 0; i < DIMS && !error; i++)
        if (tree_evaluate(want, sample->trees[i], point))
            right &= equals_int64(want, frame[sd_evaluator_slots(evaluator)[i]]);
    mpz_clear(want);
    return right;
}

START_TEST(agrees_with_gmp)
{
    struct random *random = _i % 5 < 2 ? random_start_signed(cx, _i) : random_start(cx, _i);
    random->huge = _i % 4 == 0;
    random->kinds = _i % 7 < 3 ? COMPILER_KINDS : random->kinds;
    struct sample sample;
    for (int i = 0; i < TREE_SYMBOLS; i++)
        sample.symbols[i] = sd_symbol(cx, tree_symbol_names[i]);
    do {
        for (int i = 0; i < DIMS; i++)
            sample.dims[i] = tree_build(cx, sample.trees[i] = random_tree(random, 1 + i), false);
        sample.cond = random_cond(random, _i % 3);
    } while (recover(cx, SD_ERR_ZERO_DIVISION));
    sd_evaluator *evaluator =
        sd_evaluator_new(cx, TREE_SYMBOLS, sample.symbols, DIMS, sample.dims, 1, &sample.cond);
    for (int i = 0; i < POINTS; i++) {
        int64_t point[TREE_SYMBOLS];
        random_point(random, point);
        bool large = random->huge;
        for (int j = 0; j < TREE_SYMBOLS; j++)
            large |= point[j] > 100 || point[j] < -100;
        if (!agrees(&sample, evaluator, point, large))
            ck_abort_msg("%s if %s", sd_shape_text(cx, (sd_shape){DIMS, sample.dims}),
                         sd_cond_text(cx, sample.cond));
    }
    sd_evaluator_free(evaluator);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, reports_the_first_fault, cases);
    tcase_add_test(tests, repeats_share_their_slots);
    tcase_add_test(tests, checks_its_arguments);
    tcase_add_loop_test(tests, agrees_with_gmp, 0, SEEDS);
}

/* Chains of reshapes and transposes, against moving the elements of an array. */
#include "support/random.h"
#include "support/test.h"

enum { FACTORS = 4, MAX_STEPS = 8 };

struct chain {
    int count;
    sd_reshape steps[MAX_STEPS];
    int orders[MAX_STEPS][FACTORS];
};

static int value_at(sd_expr e, const int64_t *point)
{
    mpz_t value;
    mpz_init(value);
    if (!walk_evaluate(value, cx, e, point))
        ck_abort_msg("%s has no value", sd_text(cx, e));
    int small = mpz_get_si(value);
    mpz_clear(value);
    return small;
}

/* Follows one element through the steps, with integers alone. */
static int moved(const struct chain *chain, int position, const int64_t *point)
{
    for (int i = 0; i < chain->count; i++) {
        sd_shape input = sd_reshape_input(cx, chain->steps[i]);
        int sizes[FACTORS], digits[FACTORS];
        for (int axis = input.rank; axis--; position /= sizes[axis]) {
            sizes[axis] = value_at(input.dims[axis], point);
            digits[axis] = position % sizes[axis];
        }
        for (int axis = 0; axis < input.rank; axis++)
            position = position * sizes[chain->orders[i][axis]] + digits[chain->orders[i][axis]];
    }
    return position;
}

static sd_shape add_step(struct chain *chain, sd_shape input, const int *order, const sd_shape *to)
{
    for (int axis = 0; axis < input.rank; axis++)
        chain->orders[chain->count][axis] = order ? order[axis] : axis;
    chain->steps[chain->count] =
        to ? sd_reshape_in_order(cx, input, NULL, *to) : sd_transpose(cx, input, order);
    return sd_reshape_output(cx, chain->steps[chain->count++]);
}

/* A flat tensor is twice reshaped and transposed, and flattened again. */
static struct chain random_chain(struct random *random, const sd_expr *factors)
{
    struct chain chain = {0};
    sd_expr size = sd_product(cx, (sd_shape){FACTORS, factors});
    sd_shape flat = {1, &size}, shape = flat;
    for (int round = random_between(random, 1, 2); round--;) {
        int rank = random_between(random, 2, 3), order[FACTORS] = {0};
        sd_expr dims[FACTORS] = {sd_int(cx, 1), sd_int(cx, 1), sd_int(cx, 1)};
        for (int i = 0; i < FACTORS; i++) {
            int axis = random_between(random, 0, rank - 1);
            dims[axis] = sd_mul(cx, dims[axis], factors[i]);
        }
        for (int i = 1; i < rank; i++) {
            int j = random_between(random, 0, i);
            order[i] = order[j];
            order[j] = i;
        }
        shape = add_step(&chain, shape, NULL, &(sd_shape){rank, dims});
        shape = add_step(&chain, shape, order, NULL);
    }
    add_step(&chain, shape, NULL, &flat);
    return chain;
}

static bool agree_at(const struct chain *a, const struct chain *b, const int64_t *point)
{
    int size = value_at(sd_reshape_input(cx, a->steps[0]).dims[0], point);
    for (int i = 0; i < size; i++)
        if (moved(a, i, point) != moved(b, i, point))
            return false;
    return true;
}

static void check_maps(const struct chain *chain, int64_t *point)
{
    sd_shape index = sd_parse_shape(cx, "z");
    sd_shape forth = sd_chain_output_index(cx, chain->count, chain->steps, index);
    sd_shape back = sd_chain_input_index(cx, chain->count, chain->steps, index);
    ck_assert(forth.rank == 1 && back.rank == 1);
    for (int i = value_at(sd_reshape_input(cx, chain->steps[0]).dims[0], point); i--;) {
        point[TREE_SYMBOLS - 1] = i;
        if (value_at(forth.dims[0], point) != moved(chain, i, point) ||
            moved(chain, value_at(back.dims[0], point), point) != i)
            ck_abort_msg("%s is wrong, or its inverse", sd_shape_text(cx, forth));
    }
}

START_TEST(maps_and_verdicts_agree_with_moving_elements)
{
    struct random *random = random_start(cx, _i);
    sd_set_budget(cx, 1000000);
    sd_shape factors = sd_parse_shape(cx, _i % 2 ? "a, 2, b, 3" : "2, 2, 3, 4");
    for (int round = 0; round < 8; round++) {
        struct chain a = random_chain(random, factors.dims), b = random_chain(random, factors.dims);
        int64_t point[TREE_SYMBOLS] = {random_between(random, 2, 4), random_between(random, 1, 3)};
        check_maps(&a, point);
        sd_verdict verdict = sd_chain_same(cx, a.count, a.steps, b.count, b.steps);
        for (int i = 0; verdict == SD_REFUTED && i < 2; i++)
            sd_to_int(cx, sd_counterexample(cx, sd_symbol(cx, tree_symbol_names[i])), &point[i]);
        ck_assert_int_eq(verdict, agree_at(&a, &b, point) ? SD_PROVED : SD_REFUTED);
    }
}
END_TEST

static sd_reshape reshaped(sd_reshape before, const char *spec)
{
    return sd_reshape_by(cx, SD_DIALECT_NUMPY, sd_reshape_output(cx, before),
                         sd_parse_shape(cx, spec));
}

START_TEST(windows_that_are_put_back_have_not_moved)
{
    const int order[] = {0, 1, 3, 2, 4, 5};
    sd_reshape steps[6] = {sd_reshape_by(cx, SD_DIALECT_NUMPY, sd_parse_shape(cx, "n, h, w, c"),
                                         sd_parse_shape(cx, "n, h//7, 7, w//7, 7, c"))};
    ck_assert(sd_assume(cx, cond("h % 7 == 0 and w % 7 == 0")));
    steps[1] = sd_transpose(cx, sd_reshape_output(cx, steps[0]), order);
    steps[2] = reshaped(steps[1], "-1, 49, c");
    steps[3] = reshaped(steps[2], "n, h//7, w//7, 7, 7, c");
    steps[4] = sd_transpose(cx, sd_reshape_output(cx, steps[3]), order);
    steps[5] = reshaped(steps[4], "n, h, w, c");
    ck_assert_int_eq(sd_chain_same(cx, 6, steps, 0, NULL), SD_PROVED);
    ck_assert_int_eq(sd_chain_same(cx, 0, NULL, 5, steps), SD_REFUTED);
    sd_expr index[4];
    for (int axis = 0; axis < 4; axis++)
        index[axis] = sd_symbol_at_least(cx, (const char *[]){"i", "j", "k", "l"}[axis], 0);
    ck_assert_str_eq(sd_shape_text(cx, sd_chain_output_index(cx, 6, steps, (sd_shape){4, index})),
                     "[i, j, k, l]");
}
END_TEST

START_TEST(empty_tensors_are_all_alike)
{
    sd_reshape step = sd_transpose(cx, sd_parse_shape(cx, "n, 0, n"), (int[]){2, 1, 0});
    ck_assert_int_eq(sd_chain_same(cx, 1, &step, 0, NULL), SD_PROVED);
    ck_assert_int_eq(sd_chain_same(cx, 0, NULL, 0, NULL), SD_PROVED);
}
END_TEST

START_TEST(bad_chains_are_refused)
{
    sd_shape shape = sd_parse_shape(cx, "a, b");
    ck_assert_ptr_null(sd_transpose(cx, shape, (int[]){0, 2}));
    assert_error(SD_ERR_IMPOSSIBLE, "entry 1 of the order");
    sd_reshape step = sd_transpose(cx, shape, (int[]){1, 0});
    ck_assert_int_eq(sd_chain_same(cx, 2, (sd_reshape[]){step, step}, 0, NULL), SD_UNKNOWN);
    assert_error(SD_ERR_ARGUMENT, "step 1 takes [a, b], but the one before gives [b, a]");
    sd_chain_input_index(cx, 2, (sd_reshape[]){step, NULL}, shape);
    assert_error(SD_ERR_ARGUMENT, "NULL");
    sd_chain_output_index(cx, 1, &step, shape);
    assert_error(SD_ERR_ARGUMENT, "has no element");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, maps_and_verdicts_agree_with_moving_elements, 0, 6);
    tcase_add_test(tests, windows_that_are_put_back_have_not_moved);
    tcase_add_test(tests, empty_tensors_are_all_alike);
    tcase_add_test(tests, bad_chains_are_refused);
}

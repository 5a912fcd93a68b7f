#include "support/random.h"
#include "support/test.h"

static const char *const simplified[][3] = {
    {"True", "(n - 400)//320 + 1 >= 1", "n >= 400"},
    {"n % 8 == 0", "n % 4 == 0 and m > 2", "m >= 3"},
    {"n % 8 == 0", "n % 4 == 1 or n < 8", "False"},
    {"a < b and b < c", "a + 1 < c", "True"},
    {"a < b and b < c", "not (c <= a or d > 5)", "d <= 5"},
    {"i <= n and j <= m", "(i - 1)*m + j - 1 < n*m", "True"},
};

START_TEST(conditions_are_simplified_under_the_facts)
{
    sd_assume(cx, cond(simplified[_i][0]));
    ck_assert_pstr_eq(sd_cond_text(cx, sd_cond_simplify(cx, cond(simplified[_i][1]))),
                      simplified[_i][2]);
}
END_TEST

START_TEST(a_factor_goes_to_the_same_symbol_whichever_fact_came_first)
{
    sd_expr product = dim("2*(a//2)*(b//2)");
    sd_assume(cx, cond(_i ? "a % 2 == 0" : "b % 2 == 0"));
    sd_assume(cx, cond(_i ? "b % 2 == 0" : "a % 2 == 0"));
    ck_assert_pstr_eq(sd_text(cx, sd_simplify(cx, product)), "a*(b//2)");
}
END_TEST

static struct random *start(int seed)
{
    struct random *random = seed % 3 ? random_start(cx, seed) : random_start_signed(cx, seed);
    random->kinds = seed % 3 ? random->kinds : COMPILER_KINDS;
    return random;
}

/* A condition of up to four comparisons. NULL if it divides by a plain zero. */
static sd_cond random_cond(struct random *random, int depth)
{
    if (depth && random_between(random, 0, 2)) {
        sd_cond first = random_cond(random, depth - 1), second = random_cond(random, depth - 1);
        sd_cond joined = (random_between(random, 0, 1) ? sd_and : sd_or)(cx, first, second);
        return random_between(random, 0, 3) ? joined : sd_not(cx, joined);
    }
    sd_expr left = tree_build(cx, random_tree(random, 2), false);
    sd_expr right = tree_build(cx, random_tree(random, 2), false);
    return sd_compare(cx, left, (sd_relation)random_between(random, SD_EQ, SD_GE), right);
}

enum { UNDEFINED = -1 };

static int truth_at(sd_cond subject, const int64_t *point)
{
    sd_expr symbols[] = {dim("a"), dim("b"), dim("c"), dim("z")};
    bool holds = false;
    if (sd_cond_evaluate(cx, subject, TREE_SYMBOLS, symbols, point, &holds))
        return holds;
    assert_error(SD_ERR_ZERO_DIVISION, "zero");
    return UNDEFINED;
}

START_TEST(a_simplified_condition_agrees_wherever_the_facts_hold)
{
    struct random *random = start(_i);
    sd_cond fact = random_cond(random, 1), subject = random_cond(random, 2);
    sd_set_budget(cx, 400000);
    if (!sd_assume(cx, fact)) {
        sd_clear_error(cx);
        return;
    }
    sd_cond simple = sd_cond_simplify(cx, subject);
    for (int i = 0; i < 60; i++) {
        int64_t point[TREE_SYMBOLS];
        random_point(random, point);
        if (truth_at(fact, point) == true && truth_at(subject, point) != UNDEFINED)
            ck_assert_msg(truth_at(simple, point) == truth_at(subject, point), "%s is not %s",
                          sd_cond_text(cx, subject), sd_cond_text(cx, simple));
    }
}
END_TEST

START_TEST(an_accepted_replacement_agrees_with_evaluation)
{
    struct random *random = start(_i);
    const struct tree *tree = random_tree(random, 3), *value = random_tree(random, 2);
    sd_expr symbol = dim(tree_symbol_names[_i % TREE_SYMBOLS]);
    sd_expr image = tree_build(cx, value, false);
    sd_cond subject = random_cond(random, 2);
    sd_expr e = sd_replace(cx, tree_build(cx, tree, false), 1, &symbol, &image);
    sd_cond replaced = sd_cond_replace(cx, subject, 1, &symbol, &image);
    sd_clear_error(cx);
    mpz_t wanted, found;
    mpz_inits(wanted, found, NULL);
    for (int i = 0; replaced && i < 20; i++) {
        int64_t point[TREE_SYMBOLS], moved[TREE_SYMBOLS];
        random_point(random, point);
        if (!tree_evaluate(wanted, value, point))
            continue;
        for (int k = 0; k < TREE_SYMBOLS; k++)
            moved[k] = k == _i % TREE_SYMBOLS ? get_int64(wanted) : point[k];
        if (tree_evaluate(wanted, tree, moved))
            ck_assert(walk_evaluate(found, cx, e, point) && !mpz_cmp(found, wanted));
        if (truth_at(subject, moved) != UNDEFINED)
            ck_assert_int_eq(truth_at(replaced, point), truth_at(subject, moved));
    }
    mpz_clears(wanted, found, NULL);
}
END_TEST

START_TEST(a_loop_is_shifted_only_where_the_bound_is_shown)
{
    sd_expr i = sd_symbol_at_least(cx, "i", 0), before = dim("i - 1");
    ck_assert(!sd_replace(cx, dim("max(i, 0)"), 1, &i, &before));
    assert_error(SD_ERR_ARGUMENT, "i is at least 0, which is not shown of its value, i - 1");
    ck_assert_uint_eq(sd_counterexample(cx, i), dim("0"));
    ck_assert(!sd_replace(cx, dim("min(i, 0)"), 1, &i, &before));
    assert_error(SD_ERR_ARGUMENT, "i is at least 0");
    ck_assert(!sd_cond_replace(cx, cond("i < 4"), 1, &i, &before));
    assert_error(SD_ERR_ARGUMENT, "i is at least 0");
    sd_assume(cx, cond("i >= n"));
    ck_assert_uint_eq(sd_replace(cx, dim("max(i, 0)"), 1, &i, &before), before);
    ck_assert(!sd_replace(cx, i, 2, (sd_expr[]){i, i}, (sd_expr[]){i, before}));
    assert_error(SD_ERR_ARGUMENT, "two values");
    ck_assert(!sd_replace(cx, i, 1, &before, &i));
    assert_error(SD_ERR_ARGUMENT, "only a symbol");
}
END_TEST

START_TEST(a_skipped_part_may_divide_by_zero)
{
    sd_expr y = dim("y"), one = dim("1");
    ck_assert_ptr_eq(sd_cond_replace(cx, cond("y < 2 or x//(y - 1) > 3"), 1, &y, &one),
                     cond("True"));
    ck_assert(!sd_cond_replace(cx, cond("0*(x//(y - 1)) == 0"), 1, &y, &one));
    assert_error(SD_ERR_ZERO_DIVISION, "zero");
}
END_TEST

START_TEST(an_exact_quotient_needs_a_proof)
{
    sd_expr z = sd_symbol_at_least(cx, "z", 0);
    ck_assert(!sd_exact_quotient(cx, dim("3*n"), dim("12")));
    assert_error(SD_ERR_ARGUMENT, "12 is not shown to divide 3*n");
    ck_assert(!sd_exact_quotient(cx, dim("n*z"), z));
    assert_error(SD_ERR_ARGUMENT, "z is not shown to divide");
    sd_assume(cx, cond("n % 8 == 0 and z > 0 and width == heads*size"));
    ck_assert_uint_eq(sd_exact_quotient(cx, dim("3*n"), dim("12")), dim("n//4"));
    ck_assert_uint_eq(sd_exact_quotient(cx, dim("n*z"), z), dim("n"));
    ck_assert_uint_eq(sd_exact_quotient(cx, dim("width"), dim("heads")), dim("size"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_factor_goes_to_the_same_symbol_whichever_fact_came_first, 0, 2);
    add_table_test(tests, conditions_are_simplified_under_the_facts, simplified);
    tcase_add_loop_test(tests, a_simplified_condition_agrees_wherever_the_facts_hold, 0, 600);
    tcase_add_loop_test(tests, an_accepted_replacement_agrees_with_evaluation, 0, 600);
    tcase_add_test(tests, a_loop_is_shifted_only_where_the_bound_is_shown);
    tcase_add_test(tests, a_skipped_part_may_divide_by_zero);
    tcase_add_test(tests, an_exact_quotient_needs_a_proof);
}

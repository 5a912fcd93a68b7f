/* Names that may be any integer. */
#include "support/test.h"

static const struct {
    const char *fact, *claim;
    sd_verdict verdict;
} claims[] = {
    {"True", "x >= -2**200", SD_REFUTED},
    {"True", "x*x >= x", SD_PROVED},
    {"True", "max(x, 0) == x", SD_REFUTED},
    {"True", "x//2 + (x + 1)//2 == x", SD_PROVED},
    {"x % 6 == 4", "x//2 % 3 == 2", SD_PROVED},
    {"x % 6 == 4", "x >= -2", SD_REFUTED},
    {"x % 6 == 4 and x <= 3", "x <= -2", SD_PROVED},
    {"x//8 == 2*(x//16)", "x >= 0", SD_REFUTED},
};

START_TEST(claims_are_decided)
{
    sd_expr x = sd_symbol_signed(cx, "x");
    ck_assert(sd_assume(cx, cond(claims[_i].fact)));
    ck_assert_int_eq(sd_prove(cx, cond(claims[_i].claim)), claims[_i].verdict);
    if (claims[_i].verdict == SD_REFUTED)
        ck_assert_int_eq(*sd_text(cx, sd_counterexample(cx, x)), '-');
}
END_TEST

START_TEST(any_value_is_allowed)
{
    sd_expr x = sd_symbol_signed(cx, "x"), e = dim("x//3"), low, high;
    ck_assert_str_eq(sd_text(cx, sd_substitute(cx, e, 1, &x, (sd_expr[]){dim("-3*2**70")})),
                     "-1180591620717411303424");
    int64_t result, frame[16];
    ck_assert(sd_evaluate(cx, e, 1, &x, (int64_t[]){INT64_MIN}, &result));
    ck_assert_int_eq(result, INT64_MIN / 3 - 1);
    sd_evaluator *evaluator = sd_evaluator_new(cx, 1, &x, 1, &e, 0, NULL);
    ck_assert_int_eq(sd_evaluator_run(evaluator, (int64_t[]){INT64_MIN}, frame, NULL), SD_OK);
    ck_assert_int_eq(frame[sd_evaluator_slots(evaluator)[0]], result);
    sd_evaluator_free(evaluator);
    ck_assert(sd_bounds(cx, e, &low, &high) && !low && !high);
}
END_TEST

START_TEST(the_lack_of_a_bound_is_part_of_the_symbol)
{
    sd_expr x = sd_symbol_signed(cx, "x"), n = dim("n");
    ck_assert(sd_symbol_signed(cx, "x") == x && dim("x") == x);
    ck_assert(sd_symbol_is_signed(cx, x) && !sd_symbol_is_signed(cx, n));
    ck_assert_int_eq(sd_symbol_low(cx, x), INT64_MIN);
    ck_assert(!sd_symbol_at_least(cx, "x", INT64_MIN));
    assert_error(SD_ERR_ARGUMENT, "already declared to be any integer");
    ck_assert(!sd_symbol_signed(cx, "n"));
    assert_error(SD_ERR_ARGUMENT, "already declared to be at least 1");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, claims_are_decided, claims);
    tcase_add_test(tests, any_value_is_allowed);
    tcase_add_test(tests, the_lack_of_a_bound_is_part_of_the_symbol);
}

#include "support/random.h"
#include "support/test.h"

START_TEST(a_copy_is_the_dim_that_would_be_built_there)
{
    sd_ctx *source = sd_ctx_new();
    struct random *random = random_start(source, _i);
    random->huge = _i % 2;
    random->kinds = _i % 3 ? random->kinds : COMPILER_KINDS;
    const struct tree *tree = random_tree(random, 4);
    sd_expr original = tree_build(source, tree, true);
    sd_expr copy = original ? sd_copy(cx, source, original) : SD_POISON;
    sd_ctx_free(source);
    ck_assert_msg(sd_symbol_at_least(cx, "z", 0), "%s", sd_message(cx));
    if (original)
        ck_assert_uint_eq(copy, tree_build(cx, tree, true));
}
END_TEST

START_TEST(a_bound_comes_along)
{
    sd_ctx *target = sd_ctx_new();
    sd_symbol_at_least(cx, "past", 0);
    sd_symbol_at_least(cx, "far", INT64_MIN + 1);
    sd_expr copy = sd_copy(target, cx, dim("max(past, 1)")), far = sd_copy(target, cx, dim("far"));
    ck_assert_pstr_eq(sd_text(target, copy), "max(past, 1)");
    ck_assert_int_eq(sd_symbol_low(target, far), INT64_MIN + 1);
    ck_assert_uint_eq(sd_copy(cx, cx, dim("past")), dim("past"));
    sd_ctx_free(target);
}
END_TEST

START_TEST(a_clash_is_refused_and_declares_nothing)
{
    sd_ctx *source = sd_ctx_new();
    sd_symbol_at_least(source, "past", 0);
    dim("past");
    ck_assert(!sd_copy(cx, source, sd_parse(source, "a + past + z")));
    assert_error(SD_ERR_ARGUMENT, "past is already declared with another lower bound");
    ck_assert(!sd_cond_copy(cx, source, sd_parse_cond(source, "a > 2 or past > 2")));
    assert_error(SD_ERR_ARGUMENT, "past is already declared");
    ck_assert_uint_eq(sd_ctx_symbols(cx, NULL, 0), 1);
    ck_assert(!sd_cond_copy(cx, source, cond("past > 2")));
    assert_error(SD_ERR_ARGUMENT, "belongs to another context");
    ck_assert_int_eq(sd_status(source), SD_OK);
    ck_assert(!sd_copy(cx, source, sd_parse(source, "a +")));
    assert_error(SD_ERR_ARGUMENT, "the context to copy from has an error");
    ck_assert_int_eq(sd_status(source), SD_ERR_SYNTAX);
    sd_ctx_free(source);
}
END_TEST

START_TEST(a_condition_keeps_its_cancelled_divisors)
{
    static const char text[] = "not (a > 4 and b < a) or 0*(1//(a - 1)) == 0 or False";
    sd_ctx *source = sd_ctx_new();
    sd_cond copy = sd_cond_copy(cx, source, sd_parse_cond(source, text));
    sd_ctx_free(source);
    ck_assert_ptr_eq(copy, cond(text));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_copy_is_the_dim_that_would_be_built_there, 0, 1000);
    tcase_add_test(tests, a_bound_comes_along);
    tcase_add_test(tests, a_clash_is_refused_and_declares_nothing);
    tcase_add_test(tests, a_condition_keeps_its_cancelled_divisors);
}

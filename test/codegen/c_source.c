/* test/python/compiled_dims.py compiles and runs what is written. */
#include "base/context.h"
#include "support/test.h"

#include <string.h>

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *source_of(const char *text)
{
    sd_expr symbols[] = {dim("a"), dim("b")};
    const char *source = sd_c_source(cx, dim(text), 64, "f", 2, symbols);
    ck_assert_msg(source, "%s", sd_message(cx));
    return source;
}

START_TEST(a_shared_part_is_computed_once)
{
    ck_assert_int_eq(count_in(source_of("max(a//b, 7)*(a//b) + a//b*b*b"), " / "), 1);
}
END_TEST

START_TEST(an_arm_is_computed_only_where_it_is_taken)
{
    ck_assert_pstr_eq(source_of("(a//(b - 1) if b > 1 else a % 7) + max(a % 7, 2)"),
                      "static inline int64_t f(int64_t v_a, int64_t v_b)\n"
                      "{\n"
                      "    const int64_t t0 = v_a % 7;\n"
                      "    const int64_t t1 = t0 > 2 ? t0 : 2;\n"
                      "    const int64_t t2 = v_b > 1;\n"
                      "    int64_t t3;\n"
                      "    if (t2) {\n"
                      "        const int64_t t4 = v_b - 1;\n"
                      "        const int64_t t5 = v_a / t4;\n"
                      "        t3 = t5;\n"
                      "    } else {\n"
                      "        t3 = t0;\n"
                      "    }\n"
                      "    const int64_t t6 = t1 + t3;\n"
                      "    return t6;\n"
                      "}\n");
}
END_TEST

START_TEST(the_facts_spare_the_rounding)
{
    ck_assert_int_eq(count_in(source_of("(a - b*b)//b"), "< 0"), 0); /* it is a//b - b */
    ck_assert_int_eq(count_in(source_of("(a - b)//7"), "< 0"), 1);
    sd_assume(cx, cond("a >= b"));
    ck_assert_int_eq(count_in(source_of("(a - b)//7"), "< 0"), 0);
}
END_TEST

START_TEST(an_odd_name_is_left_out)
{
    sd_expr symbols[] = {sd_symbol(cx, "*/ x:0\n"), dim("int"), dim("t0")};
    ck_assert_pstr_eq(sd_c_source(cx, sd_mul(cx, symbols[0], dim("3")), 32, "f", 3, symbols),
                      "static inline int32_t f(int32_t v0, int32_t v_int, int32_t v_t0)\n"
                      "{\n"
                      "    (void)v_int;\n"
                      "    (void)v_t0;\n"
                      "    const int32_t t0 = 3 * v0;\n"
                      "    return t0;\n"
                      "}\n");
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    sd_expr a = dim("a");
    ck_assert(!sd_c_source(cx, a, 64, "f(); g", 1, &a));
    assert_error(SD_ERR_ARGUMENT, "identifier");
    ck_assert(!sd_c_source(cx, a, 16, "f", 1, &a));
    assert_error(SD_ERR_ARGUMENT, "32 or 64 bits, not 16");
    ck_assert(!sd_c_source(cx, dim("a + b"), 64, "f", 1, &a));
    assert_error(SD_ERR_ARGUMENT, "b is not among the parameters");
    ck_assert(!sd_c_source(cx, a, 64, "f", 2, (sd_expr[]){a, a}));
    assert_error(SD_ERR_ARGUMENT, "parameter 1 is not a symbol, or is repeated");
    ck_assert(!sd_c_source(cx, dim("a + 2**31"), 32, "f", 1, &a));
    assert_error(SD_ERR_LIMIT, "2147483648 does not fit 32 bits");
    ck_assert_int_eq(sd_fits(cx, SD_POISON, 32), SD_UNKNOWN);
    assert_error(SD_ERR_ARGUMENT, "");
}
END_TEST

static const struct {
    const char *facts, *text;
    int bits;
    sd_verdict verdict;
} widths[] = {
    {"True", "min(a, 4)", 64, SD_REFUTED},
    {"a < 2**31", "a - 2**31", 32, SD_PROVED},
    {"a < 2**31", "(a + 7)//8", 32, SD_REFUTED},
    {"a < 2**31 - 7", "(a + 7)//8", 32, SD_PROVED},
    {"a <= 2**16 and b <= 2**16", "a*b % 7", 32, SD_REFUTED},
    {"a <= 2**16 and b <= 2**16", "a*b % 7", 64, SD_PROVED},
    {"a*b < 2**31 and i < a and j < b", "i*b + j", 32, SD_PROVED},
    {"a < 9 and b < 9", "a//(b - 4)", 32, SD_REFUTED},
    {"a < 9 and b < 9 and b != 4", "a//(b - 4)", 32, SD_PROVED},
    {"a < 9 and b < 9", "a//(b - 4) if b != 4 else 0", 32, SD_PROVED},
    {"a < 2**31", "a*a if a < 2**15 else a", 32, SD_PROVED},
    {"a < 2**31", "a*a if a < 2**16 else a", 32, SD_REFUTED},
    {"x < 9 and y < 0", "truncmod(x, y)", 32, SD_REFUTED},
    {"x < 9 and y < 0", "x % y", 32, SD_REFUTED},
    {"x < 9 and y < -1", "x % y", 32, SD_PROVED},
};

START_TEST(every_value_on_the_way_must_fit)
{
    sd_symbol_at_least(cx, "x", INT32_MIN);
    sd_symbol_at_least(cx, "y", -9);
    sd_assume(cx, cond(widths[_i].facts));
    ck_assert_int_eq(sd_fits(cx, dim(widths[_i].text), widths[_i].bits), widths[_i].verdict);
}
END_TEST

START_TEST(work_that_repeats_takes_no_memory)
{
    sd_expr symbols[] = {dim("a"), dim("b")}, e = dim("(a - b)//7*(a % b)");
    const char *next = NULL;
    for (int i = 0; i < 6; i++) {
        next = i == 3 ? cx->arena.next : next;
        sd_push(cx);
        sd_assume(cx, cond("a < 2**20 and b < 2**20"));
        ck_assert_int_eq(sd_fits(cx, e, 64), SD_PROVED);
        ck_assert(sd_c_source(cx, e, 64, "f", 2, symbols));
        sd_pop(cx);
    }
    ck_assert_ptr_eq(cx->arena.next, next);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_shared_part_is_computed_once);
    tcase_add_test(tests, an_arm_is_computed_only_where_it_is_taken);
    tcase_add_test(tests, the_facts_spare_the_rounding);
    tcase_add_test(tests, an_odd_name_is_left_out);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, work_that_repeats_takes_no_memory);
    add_table_test(tests, every_value_on_the_way_must_fit, widths);
}

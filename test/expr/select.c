/* Selects, truncdiv and truncmod. The property tests draw them too. */
#include "expr/syntax.h"
#include "support/test.h"

static void declare_names(void)
{
    sd_symbol_signed(cx, "x");
    sd_symbol_signed(cx, "y");
    sd_symbol_at_least(cx, "z", 0);
}

/* Typed and printed. With no second text, it is printed as typed. */
static const char *const forms[][2] = {
    {"a if x > 0 else b"},
    {"a if x > 0 else b if y > 0 else c"},
    {"(a if x > 0 else b) if y > 0 else c"},
    {"c - (a if x > 0 else b)"},
    {"2*(a + 1 if (x if a > 3 else y) > 0 else b)"},
    {"max(a, b if x == 0 or not (y > 0 and z > 1) else c)"},
    {"a if x > 0 and (y > 0 and z > 0) else b", "a if x > 0 and y > 0 and z > 0 else b"},
    {"a if x > 0 and z >= 0 else b", "a if x > 0 else b"},
    {"a if z < 0 else b", "b"},
    {"a if x > 0 else a", "a"},
    {"select(x > 0, a, b)", "a if x > 0 else b"},
    {"Piecewise((a, x > 0), (b, Eq(y, 0)), (c, True))", "a if x > 0 else b if y == 0 else c"},
    {"2*a/2 if x > 0 else b", "a if x > 0 else b"},
    {"floor(a*(1/b if x > 0 else 1/c))", "a//(b if x > 0 else c)"},
    {"Piecewise((a, Lt(a/2, x/3)), (b, True))", "a if 3*a < 2*x else b"},
    {"if if else > 1 else 2", "name('if') if name('else') > 1 else 2"},
    {"truncdiv(x, 4)"},
    {"truncdiv(3 - x, a)"},
    {"truncmod(x, y)"},
    {"truncmod(truncmod(x, 8), 3)"},
    {"8*truncmod(x, 4) + truncdiv(x, 4)"},
    {"a*truncmod(x, b) + truncdiv(x, b)"},
    {"truncmod(x + 4, 4)"},
    {"truncmod(2*x, -8)", "2*truncmod(x, 4)"},
    {"4*truncdiv(x, 4) + truncmod(x, 4)", "x"},
    {"truncdiv(a*x, a)", "x"},
    {"truncdiv(z*x, z)", "truncdiv(x*z, z)"},
    {"truncmod(z, a)", "z % a"},
    {"truncdiv(-z, a)", "-(z//a)"},
    {"100*truncdiv(-7, 2) + truncmod(-7, 2)", "-301"},
};

START_TEST(forms_are_canonical)
{
    declare_names();
    sd_expr e = dim(forms[_i][0]);
    ck_assert_pstr_eq(sd_text(cx, e), forms[_i][forms[_i][1] != NULL]);
    ck_assert_uint_eq(dim(sd_text(cx, e)), e);
}
END_TEST

static const char *const faults[][2] = {
    {"a if x > 0", "expected 'else', found the end"},
    {"a if x else b", "column 6: expected a condition"},
    {"a if x > 0 else b > 0", "expected a dim, found a condition"},
    {"a/2 if x > 0 else b", "may not be a whole number"},
    {"Piecewise((a, x > 0), (b, x < 0))", "the last condition must be True"},
    {"Piecewise(a, True)", "expected '('"},
    {"Piecewise((a))", "expected ','"},
};

START_TEST(bad_text_is_refused)
{
    declare_names();
    ck_assert(!sd_parse(cx, faults[_i][0]));
    assert_error(SD_ERR_SYNTAX, faults[_i][1]);
}
END_TEST

START_TEST(a_files_text_brings_in_no_new_kind)
{
    static const char *const texts[] = {"a if b > 2 else c", "truncdiv(a - b, 2)",
                                        "Piecewise((a, b > 2), (c, True))"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ck_assert(!parse_fraction(cx, slice_of(texts[i]), NULL).top);
        assert_error(SD_ERR_SYNTAX, "");
    }
}
END_TEST

START_TEST(the_tree_has_the_condition_and_two_arms)
{
    sd_expr e = sd_select(cx, cond("a > b"), dim("c"), dim("d"));
    ck_assert_int_eq(sd_kind_of(cx, e), SD_SELECT);
    ck_assert_ptr_eq(sd_select_cond(cx, e), cond("a > b"));
    ck_assert(sd_operand_count(cx, e) == 2 && sd_operand(cx, e, 1) == dim("d"));
    ck_assert_uint_eq(sd_symbols(cx, e, NULL, 0), 4);
    ck_assert_ptr_null(sd_select_cond(cx, dim("c")));
    assert_error(SD_ERR_ARGUMENT, "only a select");
}
END_TEST

START_TEST(only_the_arm_that_is_taken_is_computed)
{
    declare_names();
    sd_expr symbols[] = {dim("x"), dim("z")}, e = dim("7//z if x > 0 and 9//x > 2 else -1");
    int64_t value = 0;
    ck_assert(sd_evaluate(cx, e, 2, symbols, (int64_t[]){0, 0}, &value) && value == -1);
    ck_assert(!sd_evaluate(cx, e, 2, symbols, (int64_t[]){1, 0}, &value));
    assert_error(SD_ERR_ZERO_DIVISION, "zero");
    ck_assert_uint_eq(sd_substitute(cx, e, 2, symbols, (sd_expr[]){ZERO, ZERO}), DIM(-1));
    ck_assert(!sd_substitute(cx, e, 2, symbols, (sd_expr[]){ONE, ZERO}));
    assert_error(SD_ERR_ZERO_DIVISION, "zero");
}
END_TEST

static const struct {
    const char *claim;
    sd_verdict verdict;
} claims[] = {
    {"(a//z if z > 0 else 0) <= a", SD_PROVED},
    {"(a//z if z > 0 else 5) <= a", SD_REFUTED},
    {"(a//z if x > 0 else 0) <= a", SD_UNKNOWN},
    /* The text divides by zero, though the form does not. */
    {"(a//z - a//z if x > 0 else 0) == 0", SD_UNKNOWN},
    {"(0 if x > 0 else a//z - a//z) == 0", SD_UNKNOWN},
    {"(0 if a//z > 1 else 0) == 0", SD_UNKNOWN},
    {"(0 if z > 0 and a//z > 1 else 0) == 0", SD_PROVED},
    {"(a//z - a//z if z > 0 else 0) == 0", SD_PROVED},
    {"Piecewise((0, z == 0), (a//z - a//z, True)) == 0", SD_PROVED},
    {"a//z >= 0 if z > 0 else z == 0", SD_PROVED},
    {"(x if x > y else y) == max(x, y)", SD_PROVED},
    {"truncdiv(x, 4) == x//4", SD_REFUTED},
    {"truncdiv(truncdiv(x, 4), 3) == truncdiv(x, 12)", SD_PROVED},
    {"x < 0 or truncdiv(x, a) == x//a", SD_PROVED},
    {"-a < truncmod(x, a) < a", SD_PROVED},
    {"y == 0 or truncmod(x, y)*x >= 0", SD_PROVED},
    {"truncmod(x + 4, 4) == truncmod(x, 4)", SD_REFUTED},
    {"truncdiv(x, y) == truncdiv(x, y)", SD_UNKNOWN},
};

START_TEST(claims_are_decided)
{
    declare_names();
    ck_assert_int_eq(sd_prove(cx, cond(claims[_i].claim)), claims[_i].verdict);
}
END_TEST

static const char *const simplified[][3] = {
    {"a < b and b < c", "x if a < c else y", "x"},
    {"a < b and b < c", "x if a < c and z > 0 else y", "x if z > 0 else y"},
    {"True", "a*z//z if z != 0 else 0", "a if z != 0 else 0"},
    {"True", "truncdiv(x, 4) if x >= 0 else y", "x//4 if x >= 0 else y"},
    {"True", "x if x < y else y", "min(x, y)"},
    {"True", "0 if x == 0 else x", "x"},
    {"x >= y", "truncmod(x - y, a)", "(x - y) % a"},
    {"x % 4 == 0", "truncmod(x, 4)", "0"},
    {"-4 < x < 4", "truncmod(x, 4)", "x"},
};

START_TEST(the_facts_simplify_them)
{
    declare_names();
    sd_assume(cx, cond(simplified[_i][0]));
    ck_assert_pstr_eq(sd_text(cx, sd_simplify(cx, dim(simplified[_i][1]))), simplified[_i][2]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, forms_are_canonical, forms);
    add_table_test(tests, bad_text_is_refused, faults);
    tcase_add_test(tests, a_files_text_brings_in_no_new_kind);
    tcase_add_test(tests, the_tree_has_the_condition_and_two_arms);
    tcase_add_test(tests, only_the_arm_that_is_taken_is_computed);
    add_table_test(tests, claims_are_decided, claims);
    add_table_test(tests, the_facts_simplify_them, simplified);
}

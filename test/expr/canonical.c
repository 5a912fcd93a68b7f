#include "expr/expr.h"
#include "support/test.h"

static const char *const same[][2] = {
    {"(p*q + p*r)//(q + r)", "p"},
    {"a*b*6//(a*6)", "b"},
    {"n//8*8 + n%8", "n"},
    {"n//4//5", "n//20"},
    {"n//a//b", "n//(a*b)"},
    {"(4*x + 3)//6", "(2*x + 1)//3"},
    {"a*x//(a*y)", "x//y"},
    {"(a + 1)*x//((a + 1)*y)", "x//y"},
    {"-(-n//7)", "(n + 6)//7"},
    {"(n - 1)//7 + 1", "(n + 6)//7"},
    {"(n + -n%7)//7", "(n + 6)//7"},
    {"-(-n//d)", "(n + d - 1)//d"},
    {"n//2 + (n + 1)//2", "n"},
    {"((((h + 1)//2 + 1)//2 + 1)//2 + 1)//2", "(h + 15)//16"},
    {"n % 20//5", "n//5 % 4"},
    {"min(x, y) + max(x, y)", "x + y"},
    {"min(min(n, 512), 256)", "min(n, 256)"},
    {"max(max(n - 8, 0) - 80, 0)", "max(n - 88, 0)"},
    {"max(n, 1)", "n"},
    {"2**64*n//2**63", "2*n"},
    {"floor(W/2 - 1/2) + 1", "(W + 1)//2"},
    {"ceiling(h/2 - 1/2) + 1", "h//2 + 1"},
    {"w + PythonMod(-w, 7)", "(w + 6)//7*7"},
    {"floor(0.75*n)", "3*n//4"},
};

START_TEST(spellings_share_a_handle)
{
    ck_assert_str_eq(sd_text(cx, dim(same[_i][0])), sd_text(cx, dim(same[_i][1])));
    ck_assert_uint_eq(dim(same[_i][0]), dim(same[_i][1]));
}
END_TEST

static const char *const printed_as_written[] = {
    "a*b",
    "(height + 31)//32",
    "(n + 1)//2",
    "n % 2",
    "-h % 8",
    "(h + 3) % 8 + 2",
    "n % d",
    "min(seq, 512)",
    "max(a, b)",
    "max(a, b, c)",
    "max(n - 4, 0)",
    "min(s, 512) + t",
    "512 - seq",
    "a - n//2",
    "batch*(past + seq)",
    "b*((h + 1)//2)*((w + 1)//2)",
    "(h//16)*(w//16) + 1",
    "n//6 % 4",
    "((h + 1)//2)*((w + 1)//2) + 1",
    "7*((h + 6)//7)",
    "(n - 1)//d + 1",
    "(samples - 80)//320",
    "-(n//2)",
    "-3*a*b",
    "2*name('x:0') + 1",
    "name('not')",
    "name('it\\'s \\x1b\\xff é')",
    "18446744073709551616*n",
};

START_TEST(prints_what_a_person_would)
{
    ck_assert_str_eq(sd_text(cx, dim(printed_as_written[_i])), printed_as_written[_i]);
}
END_TEST

START_TEST(a_divisor_that_may_be_zero_stays)
{
    sd_expr z = sd_symbol_at_least(cx, "z", 0), quotient = dim("a*z//z");
    ck_assert_str_eq(sd_text(cx, quotient), "a*z//z");
    int64_t result;
    ck_assert(!sd_evaluate(cx, quotient, 2, (sd_expr[]){dim("a"), z}, (int64_t[]){1, 0}, &result));
    assert_error(SD_ERR_ZERO_DIVISION, "zero");
    ck_assert(!sd_symbol_at_least(cx, "z", 1));
    assert_error(SD_ERR_ARGUMENT, "already declared to be at least 0");
}
END_TEST

START_TEST(a_product_of_many_sums_stays_small)
{
    sd_expr product = dim("1"), symbols[60];
    int64_t ones[60], result;
    for (int i = 0; i < 60; i++) {
        symbols[i] = sd_symbol(cx, format(cx, "x%d", i));
        ones[i] = 1;
        product = sd_mul(cx, product, sd_add(cx, symbols[i], dim("1")));
    }
    ck_assert(sd_evaluate(cx, product, 60, symbols, ones, &result));
    ck_assert_int_eq(result, 1LL << 60);
    ck_assert_uint_lt(strlen(sd_text(cx, product)), 1000);
    ck_assert_uint_eq(dim(sd_text(cx, product)), product);
}
END_TEST

START_TEST(symbols_are_listed_and_substituted_at_once)
{
    sd_expr e = dim("min(w, 3*h)//b"), symbols[3];
    ck_assert_uint_eq(sd_symbols(cx, e, symbols, 3), 3);
    ck_assert_str_eq(sd_shape_text(cx, (sd_shape){3, symbols}), "[b, h, w]");
    sd_expr swapped = sd_substitute(cx, e, 2, symbols + 1, (sd_expr[]){symbols[2], symbols[1]});
    ck_assert_uint_eq(swapped, dim("min(h, 3*w)//b"));
    ck_assert(!sd_substitute(cx, e, 1, symbols, (sd_expr[]){dim("0")}));
    assert_error(SD_ERR_ARGUMENT, "below its lower bound");
}
END_TEST

START_TEST(an_unnamed_unknown_reads_back_and_is_no_name)
{
    sd_expr e = sd_add(cx, expr_hidden_symbol(cx, 0), dim("'?0'"));
    ck_assert_str_eq(sd_text(cx, e), "name('?0') + ?0");
    ck_assert_uint_eq(dim(sd_text(cx, e)), e);
    ck_assert(!sd_parse(cx, "?1"));
    assert_error(SD_ERR_SYNTAX, "found '?1'");
}
END_TEST

START_TEST(poison_flows_and_the_first_error_stays)
{
    sd_expr n = dim("n"), bad = sd_floordiv(cx, n, dim("0"));
    ck_assert(!sd_add(cx, bad, n) && !sd_text(cx, n) && !sd_parse(cx, "("));
    assert_error(SD_ERR_ZERO_DIVISION, "division by zero");
    ck_assert(!sd_mul(cx, n, 4000));
    assert_error(SD_ERR_ARGUMENT, "another context");
    ck_assert(!sd_exactdiv(cx, n, dim("2")));
    assert_error(SD_ERR_ARGUMENT, "2 is not known to divide n");
    ck_assert(!sd_parse(NULL, "n") && !sd_add(NULL, n, n) && !sd_symbol(NULL, "n"));
    ck_assert_int_eq(sd_status(NULL), SD_ERR_MEMORY);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, spellings_share_a_handle, same);
    add_table_test(tests, prints_what_a_person_would, printed_as_written);
    tcase_add_test(tests, a_divisor_that_may_be_zero_stays);
    tcase_add_test(tests, a_product_of_many_sums_stays_small);
    tcase_add_test(tests, symbols_are_listed_and_substituted_at_once);
    tcase_add_test(tests, an_unnamed_unknown_reads_back_and_is_no_name);
    tcase_add_test(tests, poison_flows_and_the_first_error_stays);
}

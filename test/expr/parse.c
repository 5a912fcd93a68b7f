#include "base/context.h"
#include "support/test.h"

#include <string.h>

static const struct {
    const char *text;
    sd_error error;
    const char *words;
} rejected[] = {
    {"", SD_ERR_SYNTAX, "column 1: expected a number, a name or '(', found the end"},
    {"a + * b", SD_ERR_SYNTAX,
     "column 5: expected a number, a name or '(', found '*'\n"
     "  a + * b\n      ^"},
    {"(a + b", SD_ERR_SYNTAX, "column 7: expected ')'"},
    {"2 n", SD_ERR_SYNTAX, "column 3: expected an operator"},
    {"x:0", SD_ERR_SYNTAX, "in quotes"},
    {"'é' + 'open", SD_ERR_SYNTAX, "column 7: this quote is never closed"},
    {"2*None", SD_ERR_SYNTAX, "column 3: give each unknown size a name"},
    {"n/2", SD_ERR_SYNTAX, "use //"},
    {"sqrt(n)", SD_ERR_SYNTAX, "unknown function sqrt"},
    {"min(n)", SD_ERR_SYNTAX, "expected ','"},
    {"1 + (a < b)", SD_ERR_SYNTAX, "column 5: expected a dim"},
    {"a \x1b", SD_ERR_SYNTAX, "found '\\x1b'"},
    {"n^2", SD_ERR_SYNTAX, "column 2: expected an operator or the end, found '^' (a power is **)"},
    {"min(n^2, 3)", SD_ERR_SYNTAX, "a power is **"},
    {"1__000", SD_ERR_SYNTAX, "column 2: expected an operator"},
    {"1_", SD_ERR_SYNTAX, "column 2: expected an operator"},
    {"a × × b", SD_ERR_SYNTAX, "column 5: expected a number, a name or '(', found '×'\n"},
    {"1\u00a0000", SD_ERR_SYNTAX, "column 3: expected an operator"},
    {"TruncToInt(0.7*ToFloat(h))", SD_ERR_SYNTAX, "column 1: TruncToInt works on floats"},
    {"2*math.ceil(h / 2)", SD_ERR_SYNTAX, "column 3: math.ceil works on floats"},
    {"Eq(zf3, 1.0e-5)", SD_ERR_SYNTAX, "column 9: a number with an exponent is a float"},
    {"ModularIndexing(a, 2)", SD_ERR_SYNTAX, "column 21: expected ','"},
    {"CleanDiv(a, 2, 3)", SD_ERR_SYNTAX, "column 14: expected ')'"},
    {"floormod(a, 0)", SD_ERR_ZERO_DIVISION, "column 1"},
    {"Eq(a, b)", SD_ERR_SYNTAX, "column 1: expected a dim"},
    {"Eq(a < b, 1)", SD_ERR_SYNTAX, "column 4: expected a dim"},
    {"And(a < b, c)", SD_ERR_SYNTAX, "column 12: expected a condition"},
    {"a < b & b < c", SD_ERR_SYNTAX, "column 5: & joins conditions in parentheses"},
    {"a & 6", SD_ERR_SYNTAX, "a mask such as 15"},
    {"a | 1", SD_ERR_SYNTAX, "column 1: | joins conditions"},
    {"~a", SD_ERR_SYNTAX, "column 2: expected a condition"},
    {"L['x'].size(0)", SD_ERR_SYNTAX, "column 13: expected ')'"},
    {"L['x", SD_ERR_SYNTAX, "column 3: this quote is never closed"},
    {"a.b", SD_ERR_SYNTAX, "column 2: expected an operator or the end, found '.'"},
    {"n**-1", SD_ERR_SYNTAX, "exponent"},
    {"n % (a - a)", SD_ERR_ZERO_DIVISION, "column 3"},
    {"9**9**9", SD_ERR_SYNTAX, "exponent"},
    {"(9**9999)**9", SD_ERR_LIMIT, "bits"},
    {"n**65", SD_ERR_LIMIT, "64 factors"},
};

START_TEST(errors_name_the_cause_and_the_column)
{
    ck_assert(!sd_parse(cx, rejected[_i].text));
    assert_error(rejected[_i].error, rejected[_i].words);
}
END_TEST

START_TEST(deep_nesting_is_refused)
{
    static char text[100001];
    memset(text, _i ? '(' : '-', sizeof text - 1);
    ck_assert(!sd_parse(cx, text));
    assert_error(SD_ERR_LIMIT, "nests more than");
}
END_TEST

static const char *const shapes[][2] = {
    {"[a, b, 2, 3]", "[a, b, 2, 3]"},
    {"-1,6", "[-1, 6]"},
    {"(n,)", "[n]"},
    {"(a, min(b, 2))", "[a, min(b, 2)]"},
    {"(a + 1)*2, b", "[2*a + 2, b]"},
    {"[]", "[]"},
    {"torch.Size([n, 3, 1_024])", "[n, 3, 1024]"},
    {"torch.Size([])", "[]"},
    {"torch, 2", "[torch, 2]"},
    {"[−1,\u00a0h × w, 2 − −a, ceil(1_0.2_5)]", "[-1, h*w, a + 2, 11]"},
    {"['a × b', 'x\u00a0y']", "[name('a × b'), name('x\u00a0y')]"},
    {" [ a ,\tb ]\r\n", "[a, b]"},
};

START_TEST(shapes_read_as_people_type_them)
{
    ck_assert_pstr_eq(sd_shape_text(cx, sd_parse_shape(cx, shapes[_i][0])), shapes[_i][1]);
}
END_TEST

static const char *const conditions[][2] = {
    {"a ≥ 2&&b ≤ 1_000 || a\u00a0≠\u202fb", "(a >= 2 and b <= 1000) or a != b"},
    {"Eq(Mod(a, 4), 0) & Ne(a, b) | ~(Lt(a, 2) | Ge(b, 9))",
     "(a % 4 == 0 and a != b) or not (a < 2 or b >= 9)"},
    {"And(Le(a, b), Gt(a, 2), Or(Not(Eq(a, 5)), b > 7))", "a <= b and a > 2 and (a != 5 or b > 7)"},
    {"(a < 2) | (b < 2) & (a < b)", "a < 2 or (b < 2 and a < b)"},
    {"not (a < 2) & ~(b < 2)", "not (a < 2 and b >= 2)"},
    {"StrictLessThan(a, b) & LessThan(a, 9)", "a < b and a <= 9"},
    {"a + 1 & 7 == 0", "(a + 1) % 8 == 0"},
    {"1 <= a < b", "1 <= a and a < b"},
    {"not a == b or a > 2 and b > 2", "a != b or (a > 2 and b > 2)"},
    {"not (a < 2 or b < 2)", "not (a < 2 or b < 2)"},
    {"(a + 1) % 2 == 0 and True", "(a + 1) % 2 == 0"},
};

START_TEST(conditions_follow_python)
{
    ck_assert_str_eq(sd_cond_text(cx, cond(conditions[_i][0])), conditions[_i][1]);
}
END_TEST

static const char *const calls[][2] = {
    {"ModularIndexing(a - 9, 4, b)", "(a - 9)//4 % b"},
    {"CleanDiv(a, b) + floordiv(-a, 3)", "a//b + -a//3"},
    {"floormod(a, -3)*ceildiv(a, 8)", "a % -3*((a + 7)//8)"},
    {"PowByNatural(a, 3) + Identity(Max(a, b, 4))", "a*a*a + max(max(a, b), 4)"},
    {"BitwiseFn_bitwise_and(255, a - b)", "(a - b) % 256"},
    {"L['self'].w[0].size()[1]*2", "2*\"L['self'].w[0].size()[1]\""},
};

START_TEST(calls_have_their_libraries_meaning)
{
    sd_expr called = dim(calls[_i][0]);
    ck_assert_uint_eq(called, dim(calls[_i][1]));
}
END_TEST

START_TEST(a_place_in_a_guard_may_be_zero_or_less)
{
    ck_assert_int_eq(sd_symbol_low(cx, dim("L['x'].storage_offset()")), 0);
    ck_assert_int_eq(sd_symbol_low(cx, dim("L['x'].stride()[0]")), 0);
    ck_assert_int_eq(sd_prove(cx, cond("L['size'] > -1000")), SD_REFUTED);
}
END_TEST

START_TEST(a_called_comparison_keeps_only_its_own_divisors)
{
    sd_cond called = cond("Or(Eq(y, 1), Eq(Max(0*FloorDiv(1, y - 1), 0), 0), Lt(y, 0))");
    ck_assert_ptr_eq(called, cond("y == 1 or 0*(1//(y - 1)) == 0 or y < 0"));
}
END_TEST

START_TEST(a_condition_keeps_a_cancelled_divisor)
{
    sd_expr y = dim("y");
    bool holds = false;
    ck_assert(!sd_cond_evaluate(cx, cond("0*(1//(y - 1)) == 0"), 1, &y, (int64_t[]){1}, &holds));
    assert_error(SD_ERR_ZERO_DIVISION, "zero");
    ck_assert(
        sd_cond_evaluate(cx, cond("y == 1 or 1//(y - 1) > 5"), 1, &y, (int64_t[]){1}, &holds));
    ck_assert(holds);
    sd_expr symbols[2];
    ck_assert_uint_eq(sd_cond_symbols(cx, cond("0*(1//(y - 1)) < x"), symbols, 2), 2);
    ck_assert(symbols[0] == dim("x") && symbols[1] == y);
}
END_TEST

START_TEST(a_quoted_name_read_again_takes_no_memory)
{
    sd_expr first = dim("'x:0' + name('y\\x3a0')");
    const char *next = cx->arena.next;
    ck_assert_uint_eq(dim("'x:0' + name('y\\x3a0')"), first);
    ck_assert_ptr_eq(cx->arena.next, next);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_quoted_name_read_again_takes_no_memory);
    add_table_test(tests, errors_name_the_cause_and_the_column, rejected);
    tcase_add_loop_test(tests, deep_nesting_is_refused, 0, 2);
    add_table_test(tests, shapes_read_as_people_type_them, shapes);
    add_table_test(tests, conditions_follow_python, conditions);
    add_table_test(tests, calls_have_their_libraries_meaning, calls);
    tcase_add_test(tests, a_place_in_a_guard_may_be_zero_or_less);
    tcase_add_test(tests, a_called_comparison_keeps_only_its_own_divisors);
    tcase_add_test(tests, a_condition_keeps_a_cancelled_divisor);
}

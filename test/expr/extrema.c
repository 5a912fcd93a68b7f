/* The form and the spelling of min and max. */
#include "expr/extremum.h"
#include "support/test.h"

static const char *const built[][2] = {
    {"max(min(i - 1, n - 1), 0)", "max(min(i, n) - 1, 0)"},
    {"max(min(3*i + k - 2, n - 1), 0)", "max(min(3*i + k - 2, n - 1), 0)"},
    {"max(max(d, b), max(c, a))", "max(a, b, c, d)"},
    {"min(7, c, min(b, a + 1), a)", "min(a, b, c, 7)"},
    {"max(2*a + 2*t, 2*b + 2*t, 2*c + 2*t)", "2*(max(a, b, c) + t)"},
    {"min(x - y, x - z)", "x - max(y, z)"},
    {"max(min(a, b), min(a, b, c))", "min(a, b)"},
    {"min(max(a, b), max(c, a))", "max(a, min(b, c))"},
    {"max(min(max(a, b), c), b)", "max(min(a, c), b)"},
    {"max(min(a, b) + c, min(a, b) + d)", "min(a, b) + max(c, d)"},
    {"max(min(max(min(n, 90), 10), 80), 20)", "max(min(n, 80), 20)"},
    {"min(n, 63) - min(n, 3)", "min(n, 63) - min(n, 3)"},
};

START_TEST(is_built_and_printed_short)
{
    sd_symbol_at_least(cx, "i", 0);
    ck_assert_str_eq(sd_text(cx, dim(built[_i][0])), built[_i][1]);
    ck_assert_uint_eq(dim(built[_i][0]), dim(built[_i][1]));
}
END_TEST

static const char *const simplified[][3] = {
    {"b <= a", "max(a, b, c)", "max(a, c)"},
    {"2*c <= a + b", "max(a, b, c)", "max(a, b)"},
    {"a + b <= 9", "min(a, b, 8)", "min(a, b)"},
    {"True", "min(x//4 + 2, y//4)", "min(x + 8, y)//4"},
    {"True", "min(x, y)*max(x, y)", "x*y"},
    {"True", "max(i - 2, 0) - max(i - n - 1, 0)", "min(n - 1, max(i - 2, 0))"},
};

START_TEST(is_simplified_under_facts)
{
    ck_assert(sd_assume(cx, sd_parse_cond(cx, simplified[_i][0])));
    ck_assert_str_eq(sd_text(cx, sd_simplify(cx, dim(simplified[_i][1]))), simplified[_i][2]);
}
END_TEST

/* A dim, and what release 0.1.0 printed for it. */
static const char *const released[][2] = {
    {"max(min(i - 1, n - 1), 0)", "max(i - 1, 0) - max(i - n, 0)"},
    {"max(a, b, c, d)", "max(a, b, c, d)"},
    {"min(a, b, c, 7)", "min(a, b, c, 7)"},
    {"min(max(a, b), max(a, c))", "min(max(a, b), c) + max(a - c, 0)"},
    {"max(min(a, b, c), d)", "max(min(a, b, c), d)"},
    {"min(max(n - 8, 0), 8)", "max(n - 8, 0) - max(n - 16, 0)"},
};

START_TEST(released_text_is_an_equal_dim)
{
    sd_symbol_at_least(cx, "i", 0);
    ck_assert_int_eq(sd_prove_equal(cx, dim(released[_i][0]), dim(released[_i][1])), SD_PROVED);
}
END_TEST

/* Counts the names in a tree of two-operand calls, and checks that each gives its node again. */
static int count_leaves(sd_expr e, sd_expr (*pick)(sd_ctx *, sd_expr, sd_expr))
{
    if (sd_kind_of(cx, e) == SD_SYMBOL)
        return 1;
    ck_assert_uint_eq(sd_operand_count(cx, e), 2);
    sd_expr left = sd_operand(cx, e, 0), right = sd_operand(cx, e, 1);
    ck_assert_uint_eq(pick(cx, left, right), e);
    return count_leaves(left, pick) + count_leaves(right, pick);
}

START_TEST(many_names_take_linear_space)
{
    enum { NAMES = 200, STRIDE = 37 };
    sd_expr (*pick)(sd_ctx *, sd_expr, sd_expr) = _i ? sd_min : sd_max;
    sd_expr forward = dim("x100"), shuffled = forward, total = forward;
    for (int i = 1; i < NAMES; i++) {
        forward = pick(cx, forward, dim(format(cx, "x%d", 100 + i)));
        shuffled = pick(cx, dim(format(cx, "x%d", 100 + i * STRIDE % NAMES)), shuffled);
        total = sd_add(cx, total, dim(format(cx, "x%d", 100 + i)));
    }
    ck_assert_uint_eq(forward, shuffled);
    ck_assert_uint_eq(strlen(sd_text(cx, forward)), NAMES * strlen("x100, ") + strlen("max"));
    ck_assert_uint_eq(dim(sd_text(cx, forward)), forward);
    ck_assert_int_eq(count_leaves(forward, pick), NAMES);
    ck_assert_int_eq(sd_prove(cx, sd_compare(cx, forward, SD_LT, total)), SD_PROVED);
    ck_assert_int_eq(sd_prove_equal(cx, forward, dim("x157")), SD_REFUTED);
}
END_TEST

START_TEST(the_number_of_operands_is_limited)
{
    sd_expr e = dim("0");
    for (int i = 0; i < MAX_ARMS; i++)
        e = sd_max(cx, e, sd_parse(cx, format(cx, "%d*n - %d", i + 1, 3 + i * i + 2 * i)));
    ck_assert(!e);
    assert_error(SD_ERR_LIMIT, "1000 operands");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, is_built_and_printed_short, built);
    add_table_test(tests, is_simplified_under_facts, simplified);
    add_table_test(tests, released_text_is_an_equal_dim, released);
    tcase_add_loop_test(tests, many_names_take_linear_space, 0, 2);
    tcase_add_test(tests, the_number_of_operands_is_limited);
}

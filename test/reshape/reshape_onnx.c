#include "expr/syntax.h"
#include "reshape/reshape.h"
#include "support/test.h"

/* z may be 0. */
static const struct {
    const char *input, *spec, *output, *needs;
} cases[] = {
    {"a, b, 2, 3", "-1, 6", "a*b, 6"},
    {"b, s, 768", "0, 0, 12, -1", "b, s, 12, 64"},
    {"b, z + s, h*d", "b, z + s, h, d", "b, z + s, h, d"},
    {"n,", "-1, 2", "n//2, 2", "n % 2 == 0"},
    {"b, s, e", "b, s, h, -1", "b, s, h, e//h", "e % h == 0"},
    {"z, 4", "z, 2, 2", "z, 2, 2"},
    {"z, 4", "2*z, 2", "2*z, 2"},
    {"z, 4", "z, -1", "z, 4", "z >= 1"},
    {"z, 4", "4, z", "4, z", "z >= 1"},
    {"z,", "1, z", "1, z", "z >= 1"},
    {"z, 4", "-1, z", "4*min(z, 1), z + (1 - min(z, 1))*4"},
    {"z, a", "z, b", "z, b", "a == b or z == 0"},
    {"6,", "n - 2,", "6,", "n <= 2 or n == 8"},
};

START_TEST(gives_dims_and_needs)
{
    sd_symbol_at_least(cx, "z", 0);
    sd_shape input = sd_parse_shape(cx, cases[_i].input), spec = sd_parse_shape(cx, cases[_i].spec);
    sd_expr out[SD_MAX_RANK];
    cond_list needs = {0};
    ck_assert_msg(reshape_onnx(cx, input, spec, false, out, &needs), "%s", sd_message(cx));
    ck_assert_str_eq(show_shape(cx, (sd_shape){spec.rank, out}),
                     show_shape(cx, sd_parse_shape(cx, cases[_i].output)));
    ck_assert_uint_eq(needs.count, cases[_i].needs != NULL);
    if (needs.count)
        ck_assert_str_eq(show_cond(cx, needs.at[0]), cases[_i].needs);
}
END_TEST

START_TEST(leaves_what_is_in_doubt_unknown)
{
    sd_expr entries[] = {ZERO, _i ? SD_POISON : expr_hidden_symbol(cx, -1000), DIM(-1), DIM(2)};
    sd_expr out[4];
    cond_list needs = {0};
    ck_assert(
        reshape_onnx(cx, sd_parse_shape(cx, "a, b"), (sd_shape){4, entries}, false, out, &needs));
    ck_assert(out[0] == dim("a") && !out[1] && !out[2] && out[3] == DIM(2) && !needs.count);
}
END_TEST

START_TEST(says_why_it_is_impossible)
{
    sd_expr out[2];
    sd_shape input = sd_parse_shape(cx, "n, 3"), spec = sd_parse_shape(cx, "0, 4");
    ck_assert(!reshape_onnx(cx, input, spec, false, out, NULL));
    assert_error(SD_ERR_IMPOSSIBLE, "has 3*n elements, but the new sizes hold 4*n");
    ck_assert(!reshape_onnx(cx, input, spec, true, out, NULL));
    assert_error(SD_ERR_IMPOSSIBLE, "has 3*n elements, but the new sizes hold 0");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, gives_dims_and_needs, cases);
    tcase_add_loop_test(tests, leaves_what_is_in_doubt_unknown, 0, 2);
    tcase_add_test(tests, says_why_it_is_impossible);
}

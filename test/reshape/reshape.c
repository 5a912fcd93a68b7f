#include "base/heap.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

static const sd_shape absent = {SD_NO_RANK, NULL};

static sd_shape shape(const char *text)
{
    sd_symbol_at_least(cx, "z", 0);
    sd_shape parsed = sd_parse_shape(cx, text);
    ck_assert_msg(parsed.rank != SD_NO_RANK, "%s: %s", text, sd_message(cx));
    return parsed;
}

static sd_reshape reshape(sd_dialect dialect, const char *input, const char *spec)
{
    return sd_reshape_by(cx, dialect, shape(input), shape(spec));
}

static void assert_shape(sd_shape got, const char *want)
{
    ck_assert_msg(got.rank != SD_NO_RANK, "no shape for %s: %s", want, sd_message(cx));
    ck_assert_str_eq(sd_shape_text(cx, got), sd_shape_text(cx, shape(want)));
}

/* `conds` has a semicolon after each. */
static void assert_result(sd_reshape made, const char *output, const char *conds)
{
    assert_shape(sd_reshape_output(cx, made), output);
    sd_cond got[4];
    char text[256] = "";
    size_t count = sd_reshape_conditions(cx, made, got, COUNT_OF(got));
    for (size_t i = 0; i < count && i < COUNT_OF(got); i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s;", sd_cond_text(cx, got[i]));
    ck_assert_str_eq(text, conds);
}

static const struct {
    sd_dialect dialect;
    const char *input, *spec, *output, *conds;
} results[] = {
    {SD_DIALECT_ONNX, "h, w", "h//2, 2, w//2, 2", "h//2, 2, w//2, 2", "h % 2 == 0;w % 2 == 0;"},
    {SD_DIALECT_TORCH, "h*w, 3", "h//7, 7, 7, w//7, 3", "h//7, 7, 7, w//7, 3",
     "h % 7 == 0;w % 7 == 0;"},
    {SD_DIALECT_TORCH, "n,", "-1, z", "n//z, z", "z >= 1;n % z == 0;"},
    {SD_DIALECT_TORCH, "n - 5,", "-1,", "n - 5,", "n >= 5;"},
    {SD_DIALECT_MXNET, "n, n", "-4, -1, 2, -4, -1, 4", "n//2, 2, n//4, 4", "n % 4 == 0;"},
    {SD_DIALECT_OPENVINO, "0, 10", "0, 1, -1", "0, 1, 10", ""},
    {SD_DIALECT_OPENVINO, "z, 10", "0, -1, 2", "z, 5, 2", ""},
    {SD_DIALECT_ONNX, "z, 10", "0, -1, 2", "z, 5, 2", "z >= 1;"},
    {SD_DIALECT_CAFFE2, "z, 10", "0, -1", "z, 10*min(z, 1)", ""},
    {SD_DIALECT_PADDLE, "3, z", "0, 0", "3*min(z, 1), z", ""},
    {SD_DIALECT_NGRAPH, "z,", "n - 3,", "n - 3,", "n == z + 3;"},
    {SD_DIALECT_MERGE_DIMS, "b, n, m, 3", "0, 0, 1, 2", "b*n, m, 3", ""},
    {SD_DIALECT_MERGE_DIMS, "a, b, c, d, e", "0, 1, 1, 1, 2", "a, b*c*d, e", ""},
    {SD_DIALECT_MERGE_DIMS, "2, 3, 5", "1, 0, 1", "3, 10", ""},
};

START_TEST(gives_the_shape_and_its_conditions)
{
    assert_result(reshape(results[_i].dialect, results[_i].input, results[_i].spec),
                  results[_i].output, results[_i].conds);
}
END_TEST

static const struct {
    sd_dialect dialect;
    const char *input, *spec, *words;
} refusals[] = {
    {SD_DIALECT_ONNX, "a, b", "-1, -1", "entry 1 (-1) is a second"},
    {SD_DIALECT_ONNX, "a, b", "0, 0, 0", "entry 2 (0) copies a dim past the input's rank"},
    {SD_DIALECT_ONNX, "2, 3", "4, 2", "has 6 elements, but the new sizes hold 8"},
    {SD_DIALECT_ONNX, "2, 3", "-1, 4", "has 6 elements, which the other sizes (4) do not divide"},
    {SD_DIALECT_ONNX, "0, 3", "0, -1", "beside a size of 0"},
    {SD_DIALECT_TORCH, "a, b", "-2, b", "entry 0 (-2) is negative, and not a code of torch"},
    {SD_DIALECT_NGRAPH, "a,", "-n,", "entry 0 (-n) is negative"},
    {SD_DIALECT_MXNET, "a,", "[]", "empty spec"},
    {SD_DIALECT_MXNET, "a,", "-3,", "entry 0 (-3) merges two dims"},
    {SD_DIALECT_MXNET, "3, 4", "-4, 2, -1, 0", "the dim that entry 0 splits has 3 elements"},
    {SD_DIALECT_MXNET, "a,", "-4, -1, -1", "entry 2 (-1) is a second -1 in one split"},
    {SD_DIALECT_MXNET_REVERSE, "6,", "-4, 2, 3", "entry 0 (-4) splits a dim, but none is left"},
    {SD_DIALECT_MXNET_NP, "a, 2", "-2, -3", "entry 1 (-3) drops a dim of 2"},
    {SD_DIALECT_MERGE_DIMS, "a, b", "0,", "one entry for each input axis"},
    {SD_DIALECT_MERGE_DIMS, "a, b", "0, -1", "entry 1 (-1) is not the number"},
    {SD_DIALECT_MERGE_DIMS, "a, b", "0, 2", "no entry names output axis 1"},
};

START_TEST(names_the_entry_and_the_rule)
{
    ck_assert(!reshape(refusals[_i].dialect, refusals[_i].input, refusals[_i].spec));
    assert_error(SD_ERR_IMPOSSIBLE, refusals[_i].words);
}
END_TEST

START_TEST(reads_the_facts_and_leaves_them)
{
    assert_result(reshape(SD_DIALECT_ONNX, "n,", "-1, 2"), "n//2, 2", "n % 2 == 0;");
    ck_assert_int_eq(sd_prove(cx, cond("n % 2 == 0")), SD_REFUTED);
    sd_assume(cx, cond("n % 2 == 0"));
    assert_result(reshape(SD_DIALECT_ONNX, "n,", "-1, 2"), "n//2, 2", "");
}
END_TEST

START_TEST(has_limits)
{
    ck_assert(!reshape(SD_DIALECT_MXNET, "a, b", "n - 4,"));
    assert_error(SD_ERR_LIMIT, "the rank of the result depends on");
    ck_assert(!reshape(SD_DIALECT_ONNX, "a, b, c, d, e, f", "p-2, q-2, r-2, s-2, t-2, u-2"));
    assert_error(SD_ERR_LIMIT, "too many entries");
    sd_expr ones[SD_MAX_RANK];
    for (int i = 0; i < SD_MAX_RANK; i++)
        ones[i] = dim("1");
    sd_shape widest = {SD_MAX_RANK, ones};
    ck_assert(sd_reshape_by(cx, SD_DIALECT_MXNET, widest, shape("-2,")));
    ck_assert(!sd_reshape_by(cx, SD_DIALECT_MXNET, widest, shape("-2, 1")));
    assert_error(SD_ERR_LIMIT, "64 axes");
    ck_assert(!sd_reshape_like(cx, widest, 0, 1, widest, 0, 2));
    assert_error(SD_ERR_LIMIT, "64 axes");
}
END_TEST

START_TEST(checks_its_arguments)
{
    ck_assert(!reshape((sd_dialect)99, "a,", "a,"));
    assert_error(SD_ERR_ARGUMENT, "no dialect 99");
    ck_assert(!reshape(SD_DIALECT_ONNX, "a, -1", "-1,"));
    assert_error(SD_ERR_ARGUMENT, "axis 1 of [a, -1] is negative");
    sd_reshape made = reshape(SD_DIALECT_ONNX, "a, 3", "-1,");
    ck_assert_int_eq(sd_reshape_output_index(cx, made, shape("0, 3")).rank, SD_NO_RANK);
    assert_error(SD_ERR_ARGUMENT, "[a, 3] has no element [0, 3]");
    ck_assert_int_eq(sd_reshape_input_index(cx, made, shape("0, 0")).rank, SD_NO_RANK);
    assert_error(SD_ERR_ARGUMENT, "rank");
    sd_ctx *other = sd_ctx_new();
    ck_assert(!sd_reshape_in_place(other, made) && sd_status(other) == SD_ERR_ARGUMENT);
    sd_ctx_free(other);
    ck_assert_int_eq(sd_reshape_translate(NULL, NULL, SD_DIALECT_ONNX).rank, SD_NO_RANK);
}
END_TEST

START_TEST(replaces_a_range_like_another)
{
    assert_result(sd_reshape_like(cx, shape("30, 7"), 0, 1, shape("15, 2, 4"), 0, 2), "15, 2, 7",
                  "");
    assert_result(sd_reshape_like(cx, shape("b, n"), -1, 2, shape("4, h, w"), 1, 3), "b, h, w",
                  "h*w == n;");
    ck_assert(!sd_reshape_like(cx, shape("a, b"), 1, 1, shape("b,"), 0, 1));
    assert_error(SD_ERR_IMPOSSIBLE, "the range 1:1 is empty");
    ck_assert(!sd_reshape_like(cx, shape("a, b"), 0, 1, shape("a,"), -2, 1));
    assert_error(SD_ERR_IMPOSSIBLE, "lies outside [a]");
}
END_TEST

START_TEST(takes_an_attribute_or_an_operand)
{
    sd_shape input = shape("a, 6"), flat = shape("-1,"), thirds = shape("0, 3, -1");
    assert_result(sd_reshape_by_either(cx, SD_DIALECT_PADDLE, input, flat, thirds), "a, 3, 2", "");
    assert_result(sd_reshape_by_either(cx, SD_DIALECT_PADDLE, input, flat, absent), "6*a,", "");
    assert_result(sd_reshape_by_either(cx, SD_DIALECT_CAFFE2, input, absent, flat), "6*a,", "");
    ck_assert(!sd_reshape_by_either(cx, SD_DIALECT_CAFFE2, input, flat, flat));
    assert_error(SD_ERR_IMPOSSIBLE, "not both");
    ck_assert(!sd_reshape_by_either(cx, SD_DIALECT_CAFFE2, input, absent, absent));
    assert_error(SD_ERR_IMPOSSIBLE, "neither");
    ck_assert(!sd_reshape_by_either(cx, SD_DIALECT_CAFFE2, shape("1,"), absent, shape("[]")));
    assert_error(SD_ERR_IMPOSSIBLE, "no empty spec");
    ck_assert(!sd_reshape_by_either(cx, SD_DIALECT_ONNX, input, flat, absent));
    assert_error(SD_ERR_ARGUMENT, "only paddle and caffe2");
}
END_TEST

START_TEST(paddle_unknowns_are_distinct_symbols)
{
    sd_reshape made = reshape(SD_DIALECT_PADDLE, "-1, -1, 6", "0, -1, 3");
    sd_shape input = sd_reshape_input(cx, made), output = sd_reshape_output(cx, made);
    ck_assert(sd_kind_of(cx, input.dims[0]) == SD_SYMBOL && input.dims[0] != input.dims[1]);
    ck_assert(output.dims[0] == input.dims[0] &&
              output.dims[1] == sd_mul(cx, dim("2"), input.dims[1]));
}
END_TEST

START_TEST(maps_indices_and_groups_axes)
{
    sd_expr names[] = {sd_symbol_at_least(cx, "i", 0), sd_symbol_at_least(cx, "j", 0),
                       sd_symbol_at_least(cx, "k", 0)};
    sd_shape index = {3, names};
    sd_reshape made = reshape(SD_DIALECT_ONNX, "a, b, 6", "-1, 2, 3");
    assert_shape(sd_reshape_output_index(cx, made, index), "i*b + j, k//3, k % 3");
    assert_shape(sd_reshape_input_index(cx, made, index), "i//b, i % b, 3*j + k");
    int inputs[3], outputs[3];
    ck_assert_int_eq(sd_reshape_groups(cx, made, inputs, outputs), 2);
    ck_assert_mem_eq(inputs, ((int[]){0, 0, 1}), sizeof inputs);
    ck_assert_mem_eq(outputs, ((int[]){0, 1, 1}), sizeof outputs);
    ck_assert(sd_reshape_in_place(cx, made) == cond("True"));

    made = sd_reshape_in_order(cx, shape("2, b, 3"), (int[]){2, 0, 1}, shape("6, b"));
    assert_shape(sd_reshape_output_index(cx, made, index), "2*k + i, j");
    ck_assert(sd_reshape_in_place(cx, made) == cond("False"));
    ck_assert(sd_reshape_order(cx, made, inputs) && inputs[0] == 2);
    made = sd_reshape_in_order(cx, shape("a, 3"), (int[]){1, 0}, shape("3*a,"));
    ck_assert(sd_reshape_in_place(cx, made) == cond("a == 1"));
    ck_assert(!sd_reshape_in_order(cx, shape("a, 3"), (int[]){1, 1}, shape("3*a,")));
    assert_error(SD_ERR_IMPOSSIBLE, "entry 1 of the order (1)");
}
END_TEST

static const struct {
    sd_dialect from, to;
    const char *input, *spec, *translation;
} translations[] = {
    {SD_DIALECT_MXNET, SD_DIALECT_ONNX, "a, b, 4", "-3, -2", "-1, 4"},
    {SD_DIALECT_MXNET, SD_DIALECT_ONNX, "a, b, c, 4", "-3, -2", NULL},
    {SD_DIALECT_MXNET, SD_DIALECT_MERGE_DIMS, "a, b, c, 4", "-3, -2", "0, 0, 1, 2"},
    {SD_DIALECT_MXNET, SD_DIALECT_MXNET_NP, "a, b, c, d", "-3, -3", "-5, -5"},
    {SD_DIALECT_TORCH, SD_DIALECT_ONNX, "b, s, 768", "b, s, 12, 64", "0, 0, 12, 64"},
    {SD_DIALECT_TORCH, SD_DIALECT_MXNET, "h, w", "h//2, 2, w//2, 2", "-4, -1, 2, -4, -1, 2"},
    {SD_DIALECT_TORCH, SD_DIALECT_MXNET_REVERSE, "a, b, c, d", "-1, d", "-1, 0"},
    {SD_DIALECT_ONNX, SD_DIALECT_NGRAPH, "2, 3, 4", "0, -1", "2, 12"},
    /* The dims agree, but the two are not valid at the same sizes, or not in the same order. */
    {SD_DIALECT_OPENVINO, SD_DIALECT_ONNX, "z, a, b", "0, -1", NULL},
    {SD_DIALECT_ONNX, SD_DIALECT_NUMPY, "a, 4", "a, b", NULL},
    {SD_DIALECT_MERGE_DIMS, SD_DIALECT_ONNX, "2, 3", "1, 0", NULL},
    {SD_DIALECT_MERGE_DIMS, SD_DIALECT_ONNX, "1, 3", "1, 0", "3, 1"},
};

START_TEST(translates)
{
    sd_reshape made = reshape(translations[_i].from, translations[_i].input, translations[_i].spec);
    sd_shape spec = sd_reshape_translate(cx, made, translations[_i].to);
    if (translations[_i].translation)
        assert_shape(spec, translations[_i].translation);
    else
        ck_assert_int_eq(spec.rank, SD_NO_RANK);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, gives_the_shape_and_its_conditions, results);
    add_table_test(tests, names_the_entry_and_the_rule, refusals);
    tcase_add_test(tests, reads_the_facts_and_leaves_them);
    tcase_add_test(tests, has_limits);
    tcase_add_test(tests, checks_its_arguments);
    tcase_add_test(tests, replaces_a_range_like_another);
    tcase_add_test(tests, takes_an_attribute_or_an_operand);
    tcase_add_test(tests, paddle_unknowns_are_distinct_symbols);
    tcase_add_test(tests, maps_indices_and_groups_axes);
    add_table_test(tests, translates, translations);
}

/* The C API for models. test/data/control.py describes the model that most of these use. */
#include "support/test.h"

#include <stdlib.h>

#define CONTROL "test/data/control.onnx"

static size_t index_of(sd_model *model, const char *name)
{
    size_t index;
    ck_assert_msg(sd_model_find(model, name, &index), "%s", sd_message(cx));
    return index;
}

static const char *described(sd_model *model, const char *name)
{
    return sd_tensor_text(cx, sd_model_tensor(model, index_of(model, name)));
}

START_TEST(roles_and_precisions)
{
    static const struct {
        const char *name;
        unsigned role;
        sd_precision precision;
    } values[] = {
        {"x", SD_INPUT, SD_SHAPE_EXACT},        {"fours", SD_INITIALIZER, SD_SHAPE_EXACT},
        {"grown", SD_OUTPUT, SD_SHAPE_EXACT},   {"found", 0, SD_SHAPE_PARTIAL},
        {"doubled", SD_NESTED, SD_SHAPE_EXACT}, {"both", 0, SD_SHAPE_PARTIAL},
    };
    sd_model *model = sd_model_open(cx, CONTROL);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        size_t index = index_of(model, values[i].name);
        ck_assert_str_eq(sd_model_tensor_name(model, index), values[i].name);
        ck_assert_uint_eq(sd_model_tensor_role(model, index), values[i].role);
        ck_assert_int_eq(sd_model_tensor_precision(model, index), values[i].precision);
    }
    sd_model_free(model);
}
END_TEST

START_TEST(inference_reads_the_facts_and_leaves_them)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    ck_assert_str_eq(sd_note_text(sd_notes_at(sd_model_notes(model, SD_REQUIRES), 0)),
                     "n % 2 == 0");
    ck_assert_int_eq(sd_prove(cx, cond("n % 2 == 0")), SD_REFUTED);
    sd_push(cx);
    sd_assume(cx, cond("n > 3"));
    sd_model_infer(model);
    sd_pop(cx);
    ck_assert_str_eq(described(model, "chosen"), "float32 [2*n, 2]");
    sd_model_assume(model);
    ck_assert_int_eq(sd_prove(cx, cond("n % 2 == 0 and n >= 4")), SD_PROVED);
    sd_model_free(model);
}
END_TEST

START_TEST(a_model_outlives_a_refusal_and_its_tensors_outlive_it)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    sd_model_set(model, "n", dim("5"));
    ck_assert(!sd_model_infer(model));
    assert_error(SD_ERR_IMPOSSIBLE, "nearest legal n: 4 or 6");
    sd_model_set(model, "n", dim("6"));
    sd_tensor rows = sd_model_tensor(model, index_of(model, "rows"));
    sd_model_free(model);
    ck_assert_str_eq(sd_tensor_text(cx, rows), "float32 [3, 4]");
}
END_TEST

START_TEST(two_models_share_no_unknown)
{
    sd_model *first = sd_model_open(cx, CONTROL), *second = sd_model_open(cx, CONTROL);
    ck_assert_str_ne(described(first, "found"), described(second, "found"));
    sd_model_free(first);
    sd_model_free(second);
}
END_TEST

static const struct {
    const char *path;
    int64_t legal[3], illegal[3];
} sizes[] = {
    {CONTROL, {6, 5}, {7, 5}},
    {CONTROL, {2, 1}, {1, 1}},
    {"test/data/unet.onnx", {2, 48, 160}, {2, 48, 150}},
    {"test/data/bert.onnx", {3, 512}, {3, 513}},
    {"test/data/wav2vec2.onnx", {1, 16001}, {1, 399}},
};

static void assert_same_dims(sd_model *model, const size_t *first_dims, const uint32_t *slots,
                             const int64_t *frame)
{
    for (size_t i = 0; i < sd_model_tensor_count(model); i++) {
        sd_shape shape = sd_tensor_shape(sd_model_tensor(model, i));
        for (int axis = 0; axis < shape.rank; axis++) {
            int64_t size = -1;
            if (!(sd_model_tensor_role(model, i) & SD_NESTED))
                sd_to_int(cx, shape.dims[axis], &size);
            ck_assert_int_eq(frame[slots[first_dims[i] + (size_t)axis]], size);
        }
    }
}

START_TEST(the_evaluator_agrees_with_setting_sizes)
{
    sd_model *model = sd_model_open(cx, sizes[_i].path);
    size_t *first_dims = calloc(sd_model_tensor_count(model), sizeof *first_dims), culprit;
    sd_evaluator *evaluator = sd_model_compile(model, first_dims);
    int64_t *frame = calloc(sd_evaluator_frame_size(evaluator), sizeof *frame);
    ck_assert_int_eq(sd_evaluator_run(evaluator, sizes[_i].illegal, frame, &culprit),
                     SD_ERR_IMPOSSIBLE);
    sd_cond broken = sd_note_cond(sd_notes_at(sd_model_notes(model, SD_REQUIRES), culprit));
    sd_expr symbols[3];
    size_t count = sd_model_symbols(model, symbols, 3);
    bool holds = true;
    ck_assert(sd_cond_evaluate(cx, broken, count, symbols, sizes[_i].illegal, &holds) && !holds);

    ck_assert_int_eq(sd_evaluator_run(evaluator, sizes[_i].legal, frame, NULL), SD_OK);
    for (size_t i = 0; i < count; i++)
        sd_model_set(model, sd_symbol_name(cx, symbols[i]), sd_int(cx, sizes[_i].legal[i]));
    assert_same_dims(model, first_dims, sd_evaluator_slots(evaluator), frame);
    free(frame);
    free(first_dims);
    sd_evaluator_free(evaluator);
    sd_model_free(model);
}
END_TEST

/* [n, c] to [n//factor, an unknown]. */
static void shrink(sd_ctx *own, sd_node *node, void *calls)
{
    size_t count;
    sd_expr factor = sd_int(own, *sd_node_ints(node, "factor", &count));
    sd_expr rows = sd_tensor_shape(sd_node_input(node, 0)).dims[0];
    sd_node_require(node, sd_compare(own, sd_mod(own, rows, factor), SD_EQ, sd_int(own, 0)));
    sd_expr dims[] = {sd_floordiv(own, rows, factor), sd_node_unknown(node, "a whim")};
    sd_node_set_output(node, 0, sd_tensor_new(own, SD_INT8, (sd_shape){2, dims}));
    ++*(int *)calls;
}

START_TEST(a_custom_rule_replaces_the_declaration)
{
    int calls = 0;
    sd_model *model = sd_model_open(cx, CONTROL);
    sd_register_rule(cx, "local", "Mystery", shrink, &calls);
    ck_assert_str_eq(described(model, "custom"), "int8 [n//3, unk__1]");
    sd_note cause = sd_notes_at(sd_model_notes(model, SD_UNKNOWNS), 1);
    ck_assert_str_eq(sd_note_text(cause), "a whim");
    ck_assert_str_eq(sd_note_operator(cause), "Mystery");
    sd_model_assume(model);
    ck_assert_int_eq(sd_prove(cx, cond("n % 6 == 0")), SD_PROVED);
    ck_assert_int_eq(calls, 1);
    sd_model_free(model);
}
END_TEST

static void meddle(sd_ctx *own, sd_node *node, void *model)
{
    (void)own, (void)node;
    sd_model_free(model);
}

START_TEST(a_rule_cannot_free_its_model)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    sd_register_rule(cx, "local", "Twice", meddle, model);
    ck_assert(!sd_model_infer(model));
    assert_error(SD_ERR_ARGUMENT,
                 "in node 'chosen' (If): in node 'doubled' (Twice): a rule cannot");
    sd_model_free(model);
}
END_TEST

START_TEST(null_is_poison)
{
    size_t size = 9;
    ck_assert(!sd_model_set(NULL, "n", dim("1")) && !sd_model_infer(NULL));
    ck_assert(!sd_model_tensor_count(NULL) && !sd_model_find(NULL, "x", &size));
    ck_assert(!sd_model_tensor_name(NULL, 0) && !sd_model_tensor(NULL, 0));
    ck_assert(!sd_model_tensor_precision(NULL, 0) && !sd_model_tensor_role(NULL, 0));
    ck_assert(!sd_model_symbols(NULL, NULL, 0) && !sd_model_notes(NULL, SD_WARNINGS));
    ck_assert(!sd_model_compile(NULL, NULL) && !sd_model_assume(NULL));
    ck_assert(!sd_model_parse_cond(NULL, "1 < 2") && !sd_model_has_unknown(NULL, cond("1 < 2")));
    ck_assert(!sd_model_explain(NULL, 0, 0) && !sd_model_check(NULL));
    ck_assert(!sd_model_save(NULL, "", 0) && !sd_model_to_bytes(NULL, 0, &size) && !size);
    sd_model_free(NULL);
}
END_TEST

START_TEST(bad_arguments)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    size_t index;
    ck_assert(!sd_model_tensor(model, sd_model_tensor_count(model)));
    assert_error(SD_ERR_ARGUMENT, "no tensor number");
    ck_assert(!sd_model_find(model, NULL, &index));
    assert_error(SD_ERR_ARGUMENT, "no tensor ''");
    ck_assert(!sd_model_find(model, "a", &index)); /* a function's own */
    assert_error(SD_ERR_ARGUMENT, "no tensor 'a'");
    ck_assert(!sd_model_set(model, NULL, dim("1")));
    assert_error(SD_ERR_ARGUMENT, "its dims are n, w_0");
    ck_assert(!sd_model_set(model, "n", SD_POISON));
    assert_error(SD_ERR_ARGUMENT, "");
    ck_assert(!sd_model_explain(model, index_of(model, "x"), 2));
    assert_error(SD_ERR_ARGUMENT, "no known axis 2");
    ck_assert(!sd_model_parse_cond(model, NULL));
    assert_error(SD_ERR_SYNTAX, "column 1");
    ck_assert(!sd_model_notes(model, (sd_topic)99));
    sd_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, roles_and_precisions);
    tcase_add_test(tests, inference_reads_the_facts_and_leaves_them);
    tcase_add_test(tests, a_model_outlives_a_refusal_and_its_tensors_outlive_it);
    tcase_add_test(tests, two_models_share_no_unknown);
    add_table_test(tests, the_evaluator_agrees_with_setting_sizes, sizes);
    tcase_add_test(tests, a_custom_rule_replaces_the_declaration);
    tcase_add_test(tests, a_rule_cannot_free_its_model);
    tcase_add_test(tests, null_is_poison);
    tcase_add_test(tests, bad_arguments);
}

/* Models and nodes in a context that lasts. */
#include "support/bytes_held.h"
#include "support/test.h"

#include <stdio.h>

#define CONTROL "test/data/control.onnx"

enum { WARM_UP = 3, ANSWER_SIZE = 1 << 16 };

static const struct {
    const char *path;
    int count;
} models[] = {{CONTROL, 4000}, {"test/data/decoder.onnx", 10}, {"test/data/unet.onnx", 10}};

/* All that an inference gives, as a checksum. */
static uint64_t read_all(sd_model *model)
{
    static char text[ANSWER_SIZE];
    size_t size = 0, length = 0;
    for (sd_topic topic = SD_REQUIRES; topic <= SD_WARNINGS; topic++) {
        sd_notes notes = sd_model_notes(model, topic);
        for (size_t i = 0; i < sd_notes_count(notes) && length < ANSWER_SIZE / 2; i++)
            length += snprintf(text + length, ANSWER_SIZE / 2, "%s;",
                               sd_note_text(sd_notes_at(notes, i)));
    }
    const char *bytes = sd_model_to_bytes(model, 0, &size);
    uint64_t sum = 0;
    for (size_t i = 0; i < length + size; i++)
        sum = 31 * sum + (unsigned char)(i < length ? text[i] : bytes[i - length]);
    return bytes ? sum : 0;
}

static uint64_t infer_once(const char *path)
{
    sd_model *model = sd_model_open(cx, path);
    uint64_t answer = read_all(model);
    sd_model_free(model);
    return answer;
}

START_TEST(opening_again_takes_no_memory_and_keeps_the_names)
{
    uint64_t first = infer_once(models[_i].path);
    size_t before = 0;
    int same = 0;
    for (int i = 0; i < models[_i].count; i++) {
        before = i == WARM_UP ? bytes_held() : before;
        same += infer_once(models[_i].path) == first;
    }
    ck_assert(first && same == models[_i].count);
    ck_assert_uint_le(bytes_held(), before + ROUNDING);
    ck_assert_uint_lt(bytes_held(), 4 * (size_t)MEGABYTE);
}
END_TEST

START_TEST(nor_does_inferring_again_under_facts)
{
    sd_model *model = sd_model_open(cx, models[_i].path);
    uint64_t first = 0;
    size_t before = 0;
    int same = 0;
    for (int i = 0; i < models[_i].count; i++) {
        before = i == WARM_UP ? bytes_held() : before;
        sd_push(cx);
        sd_assume(cx, cond("batch % 2 == 0"));
        sd_model_infer(model);
        size_t size;
        sd_model_to_bytes(model, 0, &size); /* this may add warnings, which stay */
        first = i ? first : read_all(model);
        same += read_all(model) == first;
        sd_pop(cx);
    }
    ck_assert(first && same == models[_i].count);
    ck_assert_uint_le(bytes_held(), before + ROUNDING);
    sd_model_free(model);
}
END_TEST

/* The number of elements that the model's NonZero finds. */
static sd_expr found_by(sd_model *model)
{
    size_t index = 0;
    ck_assert(sd_model_find(model, "found", &index));
    sd_shape shape = sd_tensor_shape(sd_model_tensor(model, index));
    return shape.dims[shape.rank - 1];
}

START_TEST(other_inferences_have_other_unknowns)
{
    sd_model *one = sd_model_open(cx, CONTROL), *two = sd_model_open(cx, CONTROL);
    sd_expr first = found_by(one), second = found_by(two), input;
    sd_model_symbols(one, &input, 1);
    sd_model_assume(one);
    sd_model_assume(two);
    ck_assert_int_eq(sd_prove_equal(cx, first, second), SD_REFUTED);
    sd_model_infer(one);
    sd_expr under_facts = found_by(one);
    sd_model_assume(one);
    ck_assert_int_eq(sd_prove_equal(cx, first, under_facts), SD_REFUTED);
    sd_model_free(one);
    sd_model_free(two);
}
END_TEST

START_TEST(other_sizes_give_other_unknowns)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    sd_model_set(model, "x[0]", dim("4"));
    sd_expr first = found_by(model);
    sd_model_set(model, "x[0]", dim("8"));
    ck_assert_uint_ne(found_by(model), first);
    sd_model_set(model, "x[0]", dim("4"));
    ck_assert_uint_eq(found_by(model), first);
    sd_model_free(model);
}
END_TEST

/* ---- Transient scopes ---- */

START_TEST(a_transient_scope_frees_what_models_made)
{
    enum { MODELS = sizeof models / sizeof *models };
    uint64_t answers[MODELS];
    size_t before = 0;
    for (int i = 0; i < 4 * MODELS; i++) {
        before = i == 2 * MODELS ? bytes_held() : before;
        sd_push_transient(cx);
        uint64_t answer = infer_once(models[i % MODELS].path);
        sd_pop(cx);
        ck_assert_uint_eq(answer, i < MODELS ? (answers[i] = answer) : answers[i % MODELS]);
        ck_assert_uint_eq(sd_ctx_symbols(cx, NULL, 0), 0);
    }
    ck_assert_uint_le(bytes_held(), before + ROUNDING);
    ck_assert_uint_eq(infer_once(CONTROL), answers[0]);
}
END_TEST

START_TEST(a_model_or_node_works_only_where_it_was_made)
{
    sd_model *outer = sd_model_open(cx, CONTROL);
    sd_node *node = sd_node_new(cx, "", "Relu", 0, 1);
    uint64_t answer = read_all(outer);
    sd_push_transient(cx);
    ck_assert(!sd_model_infer(outer));
    assert_error(SD_ERR_ARGUMENT, "transient");
    ck_assert(!sd_node_infer(node));
    assert_error(SD_ERR_ARGUMENT, "transient");
    sd_model *inner = sd_model_open(cx, CONTROL);
    ck_assert(read_all(inner));
    sd_pop(cx);
    sd_push_transient(cx);
    ck_assert(!sd_model_tensor(inner, 0));
    assert_error(SD_ERR_ARGUMENT, "transient");
    sd_pop(cx);
    sd_model_free(inner);
    ck_assert(sd_model_infer(outer) && read_all(outer) == answer);
    sd_node_free(node);
    sd_model_free(outer);
}
END_TEST

static void rule_with_a_scope(sd_ctx *c, sd_node *node, void *data)
{
    (void)data;
    sd_push_transient(c);
    ck_assert(
        !sd_node_set_output(node, 0, sd_tensor_new(c, SD_FLOAT32, sd_parse_shape(c, "[gone]"))));
    assert_error(SD_ERR_ARGUMENT, "transient");
    sd_pop(c);
    sd_node_set_output(node, 0, sd_tensor_new(c, SD_FLOAT32, sd_parse_shape(c, "[kept]")));
}

START_TEST(a_rule_outlasts_the_scope_and_cannot_keep_what_its_own_made)
{
    sd_push_transient(cx);
    sd_register_rule(cx, "test", "Scoped", rule_with_a_scope, NULL);
    sd_pop(cx);
    sd_node *node = sd_node_new(cx, "test", "Scoped", 0, 1);
    ck_assert(sd_node_infer(node));
    ck_assert_str_eq(sd_tensor_text(cx, sd_node_output(node, 0)), "float32 [kept]");
    sd_node_free(node);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, opening_again_takes_no_memory_and_keeps_the_names, models);
    add_table_test(tests, nor_does_inferring_again_under_facts, models);
    tcase_add_test(tests, other_inferences_have_other_unknowns);
    tcase_add_test(tests, other_sizes_give_other_unknowns);
    tcase_add_test(tests, a_transient_scope_frees_what_models_made);
    tcase_add_test(tests, a_model_or_node_works_only_where_it_was_made);
    tcase_add_test(tests, a_rule_outlasts_the_scope_and_cannot_keep_what_its_own_made);
}

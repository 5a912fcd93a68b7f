/* Models in memory: reading them, writing them, and damage to them. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

struct bytes {
    char *at;
    size_t size;
};

/* The annotated model, in a block of its exact size, for the caller to free. */
static struct bytes annotated(sd_model *model)
{
    struct bytes copy;
    const void *bytes = sd_model_to_bytes(model, 0, &copy.size);
    ck_assert_msg(bytes, "%s", sd_message(cx));
    copy.at = memcpy(malloc(copy.size), bytes, copy.size);
    sd_model_free(model);
    return copy;
}

static const char *const paths[] = {"test/data/control.onnx", "test/data/bert.onnx"};

START_TEST(annotating_again_changes_nothing)
{
    struct bytes first = annotated(sd_model_open(cx, paths[_i]));
    sd_ctx *other = sd_ctx_new();
    struct bytes second = annotated(sd_model_from_bytes(other, first.at, first.size));
    sd_ctx_free(other);
    ck_assert_uint_eq(first.size, second.size);
    ck_assert(!memcmp(first.at, second.at, first.size));
    free(first.at);
    free(second.at);
}
END_TEST

/* Whether the bytes are a model that can be annotated. If not, the error must be a plain one. */
static bool is_accepted(const char *bytes, size_t size)
{
    sd_ctx *own = sd_ctx_new();
    sd_model *model = sd_model_from_bytes(own, bytes, size);
    bool accepted = sd_model_to_bytes(model, 0, &size);
    sd_error error = sd_status(own);
    ck_assert_msg(accepted ? error == SD_OK
                           : error == SD_ERR_FORMAT || error == SD_ERR_IMPOSSIBLE ||
                                 error == SD_ERR_LIMIT,
                  "%s", sd_message(own));
    sd_model_free(model);
    sd_ctx_free(own);
    return accepted;
}

/* A file that is cut between the model's own fields is still well formed. */
START_TEST(a_cut_file_is_refused)
{
    struct bytes whole = annotated(sd_model_open(cx, paths[0]));
    int accepted = 0;
    for (size_t size = 1; size < whole.size; size++) {
        char *part = memcpy(malloc(size), whole.at, size);
        accepted += is_accepted(part, size);
        free(part);
    }
    ck_assert_int_eq(accepted, 3);
    free(whole.at);
}
END_TEST

START_TEST(any_byte_may_be_damaged)
{
    struct bytes bytes = annotated(sd_model_open(cx, paths[0]));
    size_t accepted = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bytes.at[i] ^= 1 << i % 8;
        accepted += is_accepted(bytes.at, bytes.size);
        bytes.at[i] ^= 1 << i % 8;
    }
    ck_assert(accepted > 0 && accepted < bytes.size);
    free(bytes.at);
}
END_TEST

static void *reserve(size_t size, void *data)
{
    struct bytes *room = data;
    if (room)
        *room = (struct bytes){malloc(size), size};
    return room ? room->at : NULL;
}

START_TEST(the_callers_memory_gets_the_same_bytes)
{
    sd_model *model = sd_model_open(cx, paths[_i]);
    ck_assert(!sd_model_serialize(model, 0, reserve, NULL));
    assert_error(SD_ERR_MEMORY, "out of memory");
    ck_assert(!sd_model_serialize(model, 0, NULL, NULL));
    assert_error(SD_ERR_ARGUMENT, "NULL");
    struct bytes room = {0};
    ck_assert(sd_model_serialize(model, 0, reserve, &room));
    struct bytes expected = annotated(model);
    ck_assert_uint_eq(room.size, expected.size);
    ck_assert_mem_eq(room.at, expected.at, expected.size);
    free(room.at);
    free(expected.at);
}
END_TEST

START_TEST(bad_arguments)
{
    ck_assert(!sd_model_from_bytes(cx, NULL, 9));
    assert_error(SD_ERR_ARGUMENT, "NULL");
    ck_assert(!sd_model_from_bytes(cx, NULL, 0));
    assert_error(SD_ERR_FORMAT, "it is empty");
    ck_assert(!sd_model_open(cx, NULL));
    assert_error(SD_ERR_IO, "cannot open");
    ck_assert(!sd_model_open(NULL, paths[0]) && !sd_model_from_bytes(NULL, NULL, 9));

    size_t size = 9;
    sd_model *model = sd_model_open(cx, paths[0]);
    ck_assert(!sd_model_to_bytes(model, 64, &size) && !size);
    assert_error(SD_ERR_ARGUMENT, "unknown flags");
    ck_assert(!sd_model_save(model, NULL, 0));
    assert_error(SD_ERR_IO, "cannot write");
    sd_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, annotating_again_changes_nothing, paths);
    add_table_test(tests, the_callers_memory_gets_the_same_bytes, paths);
    tcase_add_test(tests, a_cut_file_is_refused);
    tcase_add_test(tests, any_byte_may_be_damaged);
    tcase_add_test(tests, bad_arguments);
}

/* Every rule, on nodes that make no sense. Each must be answered or refused, and the sanitizers see
 * that no rule reads out of bounds on the way. */
#include "registry/registry.h"
#include "support/random.h"
#include "support/test.h"

enum { SEEDS = 40, MOST_INPUTS = 12, LONGEST_LIST = 3 * SD_MAX_RANK };

#define PICK(random, choices) \
    ((choices)[random_between(random, 0, sizeof(choices) / sizeof((choices)[0]) - 1)])

// clang-format off
static const char *const integer_attributes[] = {
    "K", "N", "allowzero", "axis", "batch_axis", "batch_dims", "bits", "block_size", "blocksize",
    "ceil_mode", "channels", "channels_last", "dim", "dtype", "end", "fmod", "gather_axis", "group",
    "hidden_size", "inverse", "k", "keepdims", "kv_num_heads", "layout", "new_axis", "num_groups",
    "num_heads", "num_outputs", "onesided", "output_height", "q_num_heads", "size", "spatial",
    "start", "step", "to", "transA", "transB", "transBatchA", "transBatchB"};
static const char *const list_attributes[] = {
    "axes", "border", "dilations", "ends", "inputdimensions", "kernel_shape", "ngram_indexes",
    "output_padding", "output_shape", "pads", "perm", "pooled_shape", "qkv_hidden_sizes", "scale",
    "scales", "shape", "split", "starts", "strides"};
static const char *const string_attributes[][2] = {
    {"auto_pad", "SAME_UPPER"}, {"auto_pad", "VALID"}, {"auto_pad", "\xff"}, {"axis", "first"},
    {"equation", "...i,i...->..."}, {"equation", "ii"}, {"equation", ",.,->->"},
    {"keep_aspect_ratio_policy", "not_larger"}, {"reduction", "none"}};
// clang-format on

static bool one_in(struct random *random, int count)
{
    return random_between(random, 1, count) == 1;
}

static int64_t any_integer(struct random *random)
{
    static const int64_t usual[] = {1, 1, 1, 1, 1, 2, 2, 2, 0, 3};
    static const int64_t odd[] = {-1,  -2,        0,         64,        65,
                                  257, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    return one_in(random, 10) ? PICK(random, odd) : PICK(random, usual);
}

static sd_expr any_dim(struct random *random)
{
    static const char *const dims[] = {"a", "a", "z", "1", "1", "2", "2", "6", "0", "2**62"};
    return sd_parse(cx, PICK(random, dims));
}

static sd_tensor any_tensor(struct random *random, int usual_rank)
{
    static const sd_dtype types[] = {SD_FLOAT32, SD_INT64, SD_INT64, SD_UINT8, SD_NO_DTYPE};
    static const int ranks[] = {SD_NO_RANK, 0, 1, 2, 3, 4, 5, SD_MAX_RANK};
    sd_expr dims[SD_MAX_RANK];
    if (one_in(random, 4)) {
        int count = one_in(random, 2) ? 1 : (int)random_between(random, 0, 8);
        for (int i = 0; i < count; i++)
            dims[i] = one_in(random, 4) ? any_dim(random) : sd_int(cx, any_integer(random));
        return sd_tensor_of_dims(cx, SD_INT64, SHAPE(DIM(count)), count, dims);
    }
    int rank = one_in(random, 4) ? PICK(random, ranks) : usual_rank;
    for (int i = 0; i < rank; i++)
        dims[i] = any_dim(random);
    return sd_tensor_new(cx, PICK(random, types), (sd_shape){rank, rank < 0 ? NULL : dims});
}

static void set_any_attributes(struct random *random, sd_node *node, int rank)
{
    int64_t values[LONGEST_LIST];
    for (size_t i = 0; i < sizeof integer_attributes / sizeof *integer_attributes; i++)
        if (!one_in(random, 3))
            sd_node_set_ints(node, integer_attributes[i], 1, (int64_t[]){any_integer(random)});
    const int counts[] = {rank - 2, rank - 2, 2 * (rank - 2), rank, 1, 3, LONGEST_LIST};
    for (size_t i = 0; i < sizeof list_attributes / sizeof *list_attributes; i++) {
        int count = one_in(random, 3) ? PICK(random, counts) : 0;
        for (int k = 0; k < count; k++)
            values[k] = any_integer(random);
        if (count > 0)
            sd_node_set_ints(node, list_attributes[i], count, values);
    }
    const char *const *text = PICK(random, string_attributes);
    sd_node_set_string(node, text[0], text[1]);
}

static void try_any_node(struct random *random, const char *domain, const char *op)
{
    static const int opsets[] = {0, 0, 1, 7, 11, 18};
    int rank = (int)random_between(random, 1, 4), outputs = (int)random_between(random, 0, 4);
    sd_node *node = sd_node_new(cx, domain, op, PICK(random, opsets), outputs);
    for (int64_t left = random_between(random, 0, one_in(random, 2) ? 4 : MOST_INPUTS); left--;)
        sd_node_add_input(node, one_in(random, 8) ? NULL : any_tensor(random, rank));
    set_any_attributes(random, node, rank);
    ck_assert_msg(!failed(cx), "%s", sd_message(cx));

    sd_node_infer(node);
    ck_assert_msg(!failed(cx) || sd_status(cx) == SD_ERR_IMPOSSIBLE, "%s: %s", op, sd_message(cx));
    for (int i = 0; i < outputs && !failed(cx); i++) {
        sd_shape shape = sd_tensor_shape(sd_node_output(node, i));
        int64_t size;
        for (int axis = 0; axis < shape.rank; axis++)
            if (!shape.dims[axis] || (sd_to_int(cx, shape.dims[axis], &size) && size < 0))
                ck_abort_msg("%s has a dim that is no size", op);
    }
    sd_node_free(node);
}

START_TEST(malformed_nodes_are_answered_or_refused)
{
    struct random *random = random_start(cx, _i);
    for (const struct family *const *family = families; *family; family++) {
        for (const struct rule_row *row = (*family)->rows; row < (*family)->rows + (*family)->count;
             row++) {
            try_any_node(random, domain_names[row->domain], row->name);
            sd_ctx_free(cx); /* so that one node's conditions do not refuse the next */
            cx = sd_ctx_new();
            sd_symbol_at_least(cx, "z", 0);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, malformed_nodes_are_answered_or_refused, 0, SEEDS);
}

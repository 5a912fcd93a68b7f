/* Edits, checked by writing the model and reading it again. test/data/control.py describes it. */
#include "model/model.h"
#include "support/node.h"

static sd_model *original, *edited;
static struct edits edits;
static buffer bytes;

static void open_original(void)
{
    original = sd_model_open(cx, "test/data/control.onnx");
    edits = (struct edits){&original->net};
    bytes = (buffer){0};
    edited = NULL;
}

static void close_both(void)
{
    sd_model_free(edited);
    edits_free(&edits);
    sd_model_free(original);
}

static bool write_edited(void)
{
    struct patchwork model = write_model(&edits, &original->source);
    return save_to_buffer(&original->source, &model, &bytes);
}

static void write_and_read(void)
{
    ck_assert_msg(write_edited(), "%s", sd_message(cx));
    edited = sd_model_from_bytes(cx, bytes.at, bytes.count);
    ck_assert_msg(sd_model_infer(edited), "%s", sd_message(cx));
}

static value_id id_of(sd_model *model, const char *name)
{
    return value_named(&model->net, slice_of(name));
}

static const struct graph_node *producer(sd_model *model, const char *name)
{
    return model->net.values.at[id_of(model, name)].producer;
}

static const char *described(const char *name)
{
    return sd_tensor_text(cx, public_tensor(edited, id_of(edited, name)));
}

START_TEST(no_edit_copies_the_bytes)
{
    write_and_read();
    ck_assert_uint_eq(bytes.count, original->source.file.bytes.size);
    ck_assert_mem_eq(bytes.at, original->source.file.bytes.at, bytes.count);
}
END_TEST

START_TEST(an_initializer_takes_a_dropped_nodes_place)
{
    edit_drop_node(&edits, producer(original, "whole"));
    edit_add_initializer(&edits, main_graph(edits.net), id_of(original, "whole"),
                         tensor("int64 [3] = [4, 5, 6]"));
    write_and_read();
    ck_assert_ptr_null(producer(edited, "whole"));
    ck_assert_str_eq(described("small"), "float32 [4, 5, 6]");
    ck_assert_uint_eq(edited->net.node_count, original->net.node_count - 1);
}
END_TEST

START_TEST(a_node_in_a_subgraph_reads_a_new_one)
{
    const struct graph_node *relu = producer(original, "same");
    value_id x = id_of(original, "x"), stacked = edit_new_value(&edits, slice_of("x"));
    struct attribute axis = {slice_of("axis"), ATTRIBUTE_INTS, 1, .ints = (int64_t[]){0}};
    edit_add_node(&edits, graph_of_node(edits.net, relu->id), relu,
                  (struct new_node){"", "Concat", 2, 1, 1, (value_id[]){x, x, stacked}, &axis});
    edit_rewire(&edits, relu, 0, stacked);
    write_and_read();
    ck_assert_str_eq(described("chosen"), "float32 [2*n, 2]");
    ck_assert_uint_eq(producer(edited, "same")->id, relu->id + 1);
}
END_TEST

START_TEST(a_branch_is_inlined)
{
    edit_inline(&edits, original->net.values.at[id_of(original, "doubled")].graph);
    write_and_read();
    ck_assert(slice_is(producer(edited, "chosen")->operation->name, "Twice"));
    ck_assert_str_eq(described("chosen"), "float32 [2*n, 2]");
    ck_assert_uint_eq(edited->net.graphs.count, original->net.graphs.count - 2);
}
END_TEST

START_TEST(a_new_value_has_a_name_of_its_own)
{
    for (int i = 0; i < 3; i++)
        edit_add_initializer(&edits, main_graph(edits.net), edit_new_value(&edits, slice_of("x")),
                             tensor("bool [] = [1]"));
    write_and_read();
    ck_assert_uint_eq(edited->net.values.count, original->net.values.count + 3);
}
END_TEST

START_TEST(a_new_tensor_must_be_constant)
{
    edit_add_initializer(&edits, main_graph(edits.net), edit_new_value(&edits, slice_of("k")),
                         tensor("int64 [1] = [n]"));
    ck_assert(!write_edited());
    assert_error(SD_ERR_ARGUMENT, "no constant");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_original, close_both);
    tcase_add_test(tests, no_edit_copies_the_bytes);
    tcase_add_test(tests, an_initializer_takes_a_dropped_nodes_place);
    tcase_add_test(tests, a_node_in_a_subgraph_reads_a_new_one);
    tcase_add_test(tests, a_branch_is_inlined);
    tcase_add_test(tests, a_new_value_has_a_name_of_its_own);
    tcase_add_test(tests, a_new_tensor_must_be_constant);
}

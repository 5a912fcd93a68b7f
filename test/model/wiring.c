/* Walking a model from outside. test/data/control.py describes it. */
#include "rule/tensor.h"
#include "support/test.h"

#define CONTROL "test/data/control.onnx"

static size_t value_named(sd_model *model, const char *name)
{
    size_t index;
    ck_assert_msg(sd_model_find(model, name, &index), "%s", sd_message(cx));
    return index;
}

static size_t producer_of(sd_model *model, const char *name)
{
    return sd_model_producer(model, value_named(model, name));
}

START_TEST(a_node_shows_its_operator_wiring_and_attributes)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    size_t loop = producer_of(model, "grown"), values[3], count;
    ck_assert_uint_eq(sd_model_node_inputs(model, loop, values, 3), 3);
    ck_assert_uint_eq(values[0], value_named(model, "size"));
    ck_assert_uint_eq(values[1], SD_NONE);
    ck_assert_uint_eq(sd_model_node_outputs(model, loop, NULL, 0), 1);
    ck_assert_str_eq(sd_model_node_name(model, producer_of(model, "rows")), "split");

    const sd_node *custom = sd_model_node(model, producer_of(model, "custom"));
    sd_attribute_kind kind;
    ck_assert_str_eq(sd_node_operator(custom), "Mystery");
    ck_assert_str_eq(sd_node_domain(custom), "local");
    ck_assert_uint_eq(sd_node_attribute_count(custom), 1);
    ck_assert_str_eq(sd_node_attribute(custom, 0, &kind), "factor");
    ck_assert_int_eq(kind, SD_ATTRIBUTE_INT);
    ck_assert_int_eq(*sd_node_ints(custom, "factor", &count), 3);
    sd_model_free(model);
}
END_TEST

START_TEST(subgraphs_have_nodes_and_ports)
{
    sd_model *model = sd_model_open(cx, CONTROL);
    size_t loop = producer_of(model, "grown"), body = sd_model_subgraph(model, loop, "body");
    size_t node, outputs[2];
    ck_assert_uint_eq(sd_model_subgraph(model, loop, "then_branch"), SD_NONE);
    ck_assert_uint_eq(sd_model_graph_nodes(model, body, &node, 1), 1);
    ck_assert_uint_eq(sd_model_node_graph(model, node), body);
    ck_assert_uint_eq(sd_model_graph_inputs(model, body, NULL, 0), 3);
    ck_assert_uint_eq(sd_model_graph_outputs(model, body, outputs, 2), 2);
    ck_assert_uint_eq(sd_model_producer(model, outputs[1]), node);
    ck_assert_uint_eq(sd_model_node_count(model), sd_model_graph_nodes(model, 0, NULL, 0) + 4);
    sd_model_free(model);
}
END_TEST

START_TEST(readers_are_the_nodes_that_list_a_value)
{
    enum { ROOM = 32 };
    sd_model *model = sd_model_open(cx, CONTROL);
    for (size_t value = 0; value < sd_model_tensor_count(model); value++) {
        size_t readers[ROOM], inputs[ROOM], found = 0;
        size_t count = sd_model_readers(model, value, readers, ROOM);
        for (size_t node = 0; node < sd_model_node_count(model); node++) {
            bool reads = false;
            for (size_t i = sd_model_node_inputs(model, node, inputs, ROOM); i--;)
                reads |= inputs[i] == value;
            if (reads)
                ck_assert(found < count && readers[found++] == node);
        }
        ck_assert_uint_eq(found, count);
    }
    ck_assert_uint_eq(producer_of(model, "x"), SD_NONE);
    ck_assert_ptr_null(sd_model_node(model, sd_model_node_count(model)));
    assert_error(SD_ERR_ARGUMENT, "node");
    sd_model_free(model);
}
END_TEST

static void repeat_as_sequence(sd_ctx *context, sd_node *node, void *served)
{
    size_t count;
    *(const char **)served = sd_node_operator(node);
    sd_expr length = sd_int(context, *sd_node_ints(node, "factor", &count));
    sd_node_set_output(node, 0, sd_tensor_sequence(context, sd_node_input(node, 0), length));
}

START_TEST(a_rule_knows_its_operator_and_can_give_a_sequence)
{
    const char *served = NULL;
    sd_register_rule(cx, "local", "Mystery", repeat_as_sequence, (void *)&served);
    sd_model *model = sd_model_open(cx, CONTROL);
    sd_tensor result = sd_model_tensor(model, value_named(model, "custom"));
    ck_assert_str_eq(served, "Mystery");
    ck_assert_int_eq(sd_tensor_container(result), SD_SEQUENCE);
    ck_assert_uint_eq(result->length, dim("3"));
    ck_assert_str_eq(sd_tensor_text(cx, sd_tensor_item(result)), "float32 [n, 2]");
    sd_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_node_shows_its_operator_wiring_and_attributes);
    tcase_add_test(tests, subgraphs_have_nodes_and_ports);
    tcase_add_test(tests, readers_are_the_nodes_that_list_a_value);
    tcase_add_test(tests, a_rule_knows_its_operator_and_can_give_a_sequence);
}

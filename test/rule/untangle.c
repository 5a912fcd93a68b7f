#include "rule/driver.h"
#include "support/node.h"

/* One of its pieces is c//(c//4), which the guarded divisor keeps away from sizes below 4. */
START_TEST(a_tangled_dim_stays_defined_at_every_size)
{
    sd_expr c = dim("c");
    sd_node *node = sd_node_new(cx, "", "Reshape", 18, 1);
    sd_node_add_input(node, tensor("[1, c]"));
    sd_node_add_input(node, tensor("int64 [3] = [1, c//4, -1]"));
    ck_assert(sd_node_infer(node));
    sd_expr tangled = sd_node_output(node, 0)->shape.dims[2];
    sd_node_free(node);
    sd_expr plain = untangled(cx, tangled);
    for (int64_t size = 1, expected, found; size <= 12; size += size == 8 ? 4 : 1) {
        ck_assert(sd_evaluate(cx, tangled, 1, &c, &size, &expected));
        ck_assert_msg(sd_evaluate(cx, plain, 1, &c, &size, &found), "%s", sd_message(cx));
        ck_assert_int_eq(found, expected);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_tangled_dim_stays_defined_at_every_size);
}

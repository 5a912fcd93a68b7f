/* Operator rules tested from a table, through the single-node interface. */
#ifndef SUPPORT_NODE_H
#define SUPPORT_NODE_H

#include "rule/rule.h"
#include "support/test.h"

/* The symbol z is at least 0, and all others at least 1. */
struct node_case {
    /* "[DOMAIN:]OP[@OPSET] NAME=VALUE ...". A value is integers or floats (with a point) joined by
     * commas, a tensor, or else a string. outputs=N asks for more than one output. */
    const char *node;
    /* Tensors joined by "; ", each "-" (left out), "TYPE ?" (no rank), "TYPE [DIMS]" or
     * "TYPE [DIMS] = [ELEMENTS]". With no type it is float32. */
    const char *inputs;
    /* Each output in the same form, with "?" for a dim or element that holds an unknown, then
     * "requires C" and "assumes C" for each condition free of unknowns, all joined by "; ".
     * Or "impossible: " and some words of the message. */
    const char *result;
};

sd_tensor tensor(const char *text);
/* A tensor as a result shows it. */
const char *result_text(sd_tensor output);
void check_node(const struct node_case *example);

/* Defines add_tests for a file that is one table of cases. */
#define NODE_TESTS(cases)                                    \
    START_TEST(rule_gives_its_result)                        \
    {                                                        \
        check_node(&(cases)[_i]);                            \
    }                                                        \
    END_TEST                                                 \
    void add_tests(TCase *tests)                             \
    {                                                        \
        add_table_test(tests, rule_gives_its_result, cases); \
    }

#endif

/* Concat. */
#include "rule/values.h"

static void concat(sd_node *n)
{
    for (int i = 0; i < n->input_count; i++)
        if (input(n, i)->dtype)
            output_type(n, 0, input_type(n, i));
    if (!failed(n->cx))
        concatenate(n, n->inputs, n->input_count, attr_int(n, "axis", 1));
}

static const struct rule_row rows[] = {
    {"Concat", .infer = concat, .types = {LIKE(0)}, .alike = ALL_INPUTS},
};

const struct family concat_family = {"Joining", rows, COUNT_OF(rows)};

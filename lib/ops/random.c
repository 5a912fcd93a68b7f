/* Operators that fill a new tensor with random numbers, or with an identity matrix. */
#include "rule/operands.h"

static void of_stated_shape(sd_node *n)
{
    n->cause = CAUSE_RANDOM;
    output_type(n, 0, attr_dtype(n, "dtype", SD_FLOAT32));
    struct list sizes = attr_list(n, "shape");
    struct dims y = {0};
    for (int i = 0; i < sizes.count; i++) {
        need(n, sizes.at[i], SD_GE, ZERO);
        dims_push(n, &y, sizes.at[i]);
    }
    output_shape(n, 0, shape_of(&y));
}

static void of_input_shape(sd_node *n)
{
    n->cause = CAUSE_RANDOM;
    output_type(n, 0, attr_dtype(n, "dtype", input_type(n, 0)));
    like_input(n);
}

static void eye_like(sd_node *n)
{
    n->cause = CAUSE_UNTRACKED;
    output_type(n, 0, attr_dtype(n, "dtype", input_type(n, 0)));
    output_shape(n, 0, input_ranked(n, 0, 2, 2));
}

static void multinomial(sd_node *n)
{
    n->cause = CAUSE_RANDOM;
    output_type(n, 0, attr_dtype(n, "dtype", SD_INT32));
    sd_expr samples = attr_size_or_one(n, "sample_size");
    output_shape(n, 0, SHAPE(input_ranked(n, 0, 2, 2).dims[0], samples));
}

static const struct rule_row rows[] = {
    {"Bernoulli", .infer = of_input_shape, .since = 15, .random = true},
    {"EyeLike", .infer = eye_like, .since = 9},
    {"Multinomial", .infer = multinomial, .since = 7, .random = true},
    {"RandomNormal", .infer = of_stated_shape, .random = true},
    {"RandomNormalLike", .infer = of_input_shape, .random = true},
    {"RandomUniform", .infer = of_stated_shape, .random = true},
    {"RandomUniformLike", .infer = of_input_shape, .random = true},
};

const struct family random_family = {"Generators", rows, COUNT_OF(rows)};

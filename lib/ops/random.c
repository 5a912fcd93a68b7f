/* Operators that fill a new tensor with random numbers, or with an identity matrix. */
#include "ops/operands.h"

static void of_stated_shape(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    output_type(n, 0, attr_dtype(n, "dtype", SD_FLOAT32));
    struct list sizes = attr_list(n, "shape");
    struct dims y = {0};
    for (int i = 0; i < sizes.count; i++) {
        need(n, sizes.at[i], SD_GE, ZERO);
        dims_push(n, &y, sizes.at[i]);
    }
    output_shape(n, 0, shape_of(&y));
}

static void of_input_shape(sd_ctx *cx, sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "dtype", input_type(n, 0)));
    like_input(cx, n);
}

static void eye_like(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    output_type(n, 0, attr_dtype(n, "dtype", input_type(n, 0)));
    output_shape(n, 0, input_ranked(n, 0, 2, 2));
}

static void multinomial(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    output_type(n, 0, attr_dtype(n, "dtype", SD_INT32));
    sd_expr samples = attr_size_or_one(n, "sample_size");
    output_shape(n, 0, SHAPE(input_ranked(n, 0, 2, 2).dims[0], samples));
}

static const struct rule_row rows[] = {
    {"Bernoulli", of_input_shape, "?"},         {"EyeLike", eye_like, "?"},
    {"Multinomial", multinomial, "?"},          {"RandomNormal", of_stated_shape, "?"},
    {"RandomNormalLike", of_input_shape, "?"},  {"RandomUniform", of_stated_shape, "?"},
    {"RandomUniformLike", of_input_shape, "?"}, {NULL},
};

const struct family random_family = {"Generators", "", rows};

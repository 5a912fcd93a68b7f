#include "support/node.h"

static const struct node_case cases[] = {
    {"RandomNormal@21 shape=2,3 dtype=11", "", "float64 [2, 3]"},
    {"RandomUniform@21 shape=-2", "", "impossible: needs"},
    {"RandomUniformLike@21 dtype=1", "int64 [a, b]", "[a, b]"},
    {"Bernoulli@21", "float64 [n]", "float64 [n]"},
    {"EyeLike dtype=7", "[a, b]", "int64 [a, b]"},
    {"Multinomial@21 sample_size=4", "[b, c]", "int32 [b, 4]"},
};

NODE_TESTS(cases)

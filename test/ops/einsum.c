#include "support/node.h"

static const struct node_case cases[] = {
    {"Einsum equation=bhqd,bhkd->bhqk", "[b, h, s, 8]; [b, h, t, 8]", "[b, h, s, t]"},
    {"Einsum equation=kj,ji", "[m, 3]; [3, n]", "[n, m]"},
    {"Einsum equation=ij,ij->ij", "[m, 1]; [1, n]", "[m, n]"},
    {"Einsum equation=ij,jk", "[m, k]; [3, n]", "[m, n]; requires k == 3 or k == 1"},
    {"Einsum equation=...ii->...i", "[b, m, 3]", "[b, 3]; requires m == 3"},
    {"Einsum equation=i...j,j", "[m, a, b, 3]; [3]", "[a, b, m]"},
    {"Einsum equation=ij->ji", "float32 ?", "[?, ?]"},
    {"Einsum equation=ij->k", "[m, n]", "impossible: k is in no operand"},
    {"Einsum equation=ij,jk", "[m, n]", "impossible: input 1 is missing"},
    {"Einsum equation=ij->i?", "[m, n]", "impossible: not an equation"},
    {"Einsum equation=ijk", "[m, n]", "impossible: rank 2"},
};

NODE_TESTS(cases)

#include "support/node.h"

static const struct node_case cases[] = {
    {"NonZero", "[a, b]", "int64 [2, ?]"},
    {"NonZero", "[]", "int64 [1, ?]"},
    {"NonZero", "int64 [3] = [n, 0, 2]", "int64 [1, 2]"},
    {"NonZero", "[0, n]", "int64 [2, 0]"},
    {"Compress axis=1", "[a, b]; bool [b]", "[a, ?]"},
    {"Compress", "[a, 3]; bool [3] = [1, 0, 1]", "[2]"},
    {"Compress axis=0", "[2]; bool [3] = [1, 0, 1]", "[?]"},
    {"Unique outputs=4", "[a, b]", "[?]; int64 [?]; int64 [a*b]; int64 [?]"},
    {"Unique axis=-1 outputs=3", "[a, b]", "[a, ?]; int64 [?]; int64 [b]"},
    {"com.microsoft:Unique outputs=3", "[n]", "[?]; int64 [n]; int64 [?]"},
    {"NonMaxSuppression", "[b, n, 4]; [b, c, 5]; int64 [1]", "int64 [?, 3]; requires n == 5"},
    {"NonMaxSuppression", "[b, n, 4]; [b, c, n]", "int64 [0, 3]"},
    {"TopK outputs=2", "[b, n]; int64 [1] = [5]", "[b, 5]; int64 [b, 5]; requires n >= 5"},
    {"TopK@9 k=2 axis=0 outputs=2", "[3, n]", "[2, n]; int64 [2, n]"},
    {"TopK outputs=2", "[b, n]; int64 [1] = [-1]", "impossible: needs"},
};

NODE_TESTS(cases)

#include "support/node.h"

static const struct node_case cases[] = {
    {"QuantizeLinear", "[b, c]; []", "uint8 [b, c]"},
    {"QuantizeLinear", "[b, c]; [3]; int8 [3]", "int8 [b, 3]; requires c == 3"},
    {"QuantizeLinear output_dtype=3", "[n]; [1]", "int8 [n]"},
    {"QuantizeLinear output_dtype=0", "[n]; []; int8 []", "int8 [n]"},
    {"DequantizeLinear", "int8 [b, c]; float16 []", "float16 [b, c]"},
    {"DequantizeLinear block_size=4", "int8 [b, c]; [b, 2]",
     "[b, c]; requires c >= 5; requires c <= 8"},
    {"DynamicQuantizeLinear outputs=3", "[b, c]", "uint8 [b, c]; []; uint8 []"},
    {"com.microsoft:QLinearAdd",
     "uint8 [b, 1]; []; uint8 []; uint8 [c]; []; uint8 []; []; uint8 []", "uint8 [b, c]"},
    {"com.microsoft:QLinearWhere",
     "bool [a, 1, 1]; uint8 [b, 1]; []; uint8 []; uint8 [c]; []; uint8 []; []; uint8 []",
     "uint8 [a, b, c]"},
    {"com.microsoft:QLinearConcat axis=-1",
     "[]; uint8 []; uint8 [b, m]; []; uint8 []; uint8 [2, n]; []; uint8 []",
     "uint8 [2, m + n]; requires b == 2"},
    {"com.microsoft:GatherBlockQuantized block_size=16", "uint8 [5, 16]; int64 [b, s]; [5, 2]",
     "[b, s, 32]"},
    {"com.microsoft:GatherBlockQuantized block_size=16",
     "int4 [5, 16]; int64 [1] = [z]; float16 [5, 1]", "float16 [1, 16]; requires z <= 4"},
};

NODE_TESTS(cases)

#include "support/node.h"

static const struct node_case cases[] = {
    {"Attention@23 outputs=4",
     "[b, 4, s, 8]; [b, 2, t, 8]; [b, 2, t, 6]; -; [b, 2, z, 8]; [b, 2, z, 6]",
     "[b, 4, s, 6]; [b, 2, t + z, 8]; [b, 2, t + z, 6]; [b, 4, s, t + z]"},
    {"Attention@23 q_num_heads=4 kv_num_heads=2", "[b, s, 32]; [b, t, 16]; [b, t, 12]",
     "[b, s, 24]"},
    {"Attention@23", "[b, 2, s, 8]; [b, 2, t, 8]; [b, 2, t, 8]; [s, 5]",
     "[b, 2, s, 8]; requires t == 5"},
    {"Attention@23", "[b, 3, s, 8]; [b, 2, t, 8]; [b, 2, t, 8]", "impossible: needs"},
    {"Attention@23", "[b, s, 8]; [b, t, 8]; [b, t, 8]", "impossible: q_num_heads"},
    {"LinearAttention q_num_heads=4 kv_num_heads=2 outputs=2",
     "float16 [b, s, 32]; float16 [b, s, 16]; float16 [b, s, 6]; [b, 2, 8, 3]",
     "float16 [b, s, 12]; [b, 2, 8, 3]"},
    {"ai.onnx.preview:FlexAttention", "[b, 4, s, 8]; [b, 2, t, 8]; [b, 2, t, 6]", "[b, 4, s, 6]"},
    {"RotaryEmbedding", "[b, 2, s, 8]; [6, 4]; [6, 4]; int64 [b, s]",
     "[b, 2, s, 8]; requires s <= 6"},
    {"RotaryEmbedding", "[b, 2, s, 8]; [b, 3, 4]; [b, 3, 4]", "[b, 2, 3, 8]; requires s == 3"},
    {"TensorScatter", "[b, 2, 6, 8]; [b, 2, s, 8]", "[b, 2, 6, 8]; requires s <= 6"},
};

NODE_TESTS(cases)

#include "support/node.h"

static const struct node_case cases[] = {
    {"LayerNormalization axis=1 outputs=3", "float16 [b, s, 8]; float16 [8]",
     "float16 [b, s, 8]; [b, 1, 1]; [b, 1, 1]"},
    {"LayerNormalization", "[b, h]; [8]; [8]", "[b, 8]; requires h == 8"},
    {"LayerNormalization", "[b, h]; [1]", "[b, h]"},
    {"LayerNormalization axis=2", "[b, h]; [1]", "impossible: axis 2"},
    {"RMSNormalization", "[b, s, 8]; [8]", "[b, s, 8]"},
    {"SimplifiedLayerNormalization outputs=2", "[b, s, 8]; [8]", "[b, s, 8]; [b, s, 1]"},
    {"BatchNormalization training_mode=1 outputs=3", "[b, c, n]; [4]; [4]; [4]; [4]",
     "[b, 4, n]; [4]; [4]; requires c == 4"},
    {"BatchNormalization", "[n]; [1]; [1]; [1]; [1]", "[n]"},
    {"BatchNormalization@7 spatial=0", "[b, 2, 3]; [2, 3]; [2, 3]; [2, 3]; [2, 3]", "[b, 2, 3]"},
    {"InstanceNormalization", "[b, c, n]; [4]; [4]", "[b, 4, n]; requires c == 4"},
    {"GroupNormalization num_groups=2", "[b, c, n]; [c]; [c]", "[b, c, n]; requires c % 2 == 0"},
    {"com.microsoft:SkipLayerNormalization outputs=4", "[b, s, 8]; [1, 5, 8]; [8]",
     "[b, 5, 8]; [b, 5, 1]; [b, 5, 1]; [b, 5, 8]; requires s == 5"},
    {"com.microsoft:EmbedLayerNormalization outputs=2",
     "int32 [b, s]; -; [9, 4]; [6, 4]; -; [4]; [4]", "[b, s, 4]; int32 [b]; requires s <= 6"},
    {"com.microsoft:EmbedLayerNormalization outputs=2",
     "int32 [0, s]; -; [9, 4]; [6, 4]; -; [4]; [4]", "[0, s, 4]; int32 [0]"},
    {"com.microsoft:EmbedLayerNormalization outputs=2",
     "int32 [b, 1]; -; [9, 4]; [6, 4]; -; [4]; [4]; -; int32 [1, 1] = [z]",
     "[b, 1, 4]; int32 [b]; requires z <= 5"},
};

NODE_TESTS(cases)

#include "support/node.h"

static const struct node_case cases[] = {
    {"com.microsoft:BiasGelu", "[b, h]; [8]", "[b, 8]; requires h == 8"},
    {"com.microsoft:FastGelu", "[b, h]", "[b, h]"},
    {"com.microsoft:BiasSplitGelu", "[b, s, 16]; [16]", "[b, s, 8]"},
    {"com.microsoft:MoE k=1", "[b, s, 4]; [b*s, 2]; [2, 4, 4]; -; [2, 4, 4]", "[b, s, 4]"},
    {"com.microsoft:MoE k=1", "[2, s, 4]; [6, 2]; [2, 4, 4]; -; [2, 4, 4]",
     "[2, 3, 4]; requires s == 3"},
    {"com.microsoft:RemovePadding outputs=4", "[b, s, 8]; int32 [b]",
     "[?, 8]; int32 [b, s]; int32 [b + 1]; int32 [1]"},
    {"com.microsoft:RestorePadding", "[t, 8]; int32 [b, s]", "[b, s, 8]"},
    {"com.microsoft:GreedySearch", "int32 [b, s]; int32 [1] = [m]", "int32 [b, m]"},
    {"com.microsoft:BeamSearch outputs=2",
     "int32 [b, s]; int32 [1] = [m]; -; int32 [1] = [4]; int32 [1] = [3]; [1]",
     "int32 [b, 3, m]; [b, 3]"},
};

NODE_TESTS(cases)

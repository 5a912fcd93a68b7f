#include "support/node.h"

static const struct node_case cases[] = {
    {"MaxPool kernel_shape=3 strides=2 pads=1,1 outputs=2", "[b, c, n]",
     "[b, c, (n + 1)//2]; int64 [b, c, (n + 1)//2]"},
    {"MaxPool kernel_shape=2 strides=2", "[b, c, n]", "[b, c, n//2]; assumes n >= 2"},
    {"MaxPool kernel_shape=5 strides=2", "[b, c, 4]", "[b, c, 1]"},
    {"MaxPool kernel_shape=5 strides=2", "[b, c, 3]", "[b, c, 0]"},
    {"MaxPool kernel_shape=5 strides=2", "[b, c, 1]", "impossible: needs"},
    {"MaxPool kernel_shape=7 strides=3 ceil_mode=1", "[b, c, 4]", "[b, c, 0]"},
    {"MaxPool kernel_shape=3 strides=2 ceil_mode=1", "[b, c, n + 1]",
     "[b, c, (n + 1)//2]; assumes n <= 16777213"},
    {"MaxPool kernel_shape=3 strides=2 ceil_mode=1", "[1, 1, 2**24 + 4]", "[1, 1, ?]"},
    {"AveragePool@11 kernel_shape=2 strides=3 pads=1,1 ceil_mode=1", "[b, c, 5]", "[b, c, 2]"},
    {"AveragePool kernel_shape=3 strides=2 auto_pad=SAME_UPPER", "[b, c, n]", "[b, c, (n + 1)//2]"},
    {"LpPool kernel_shape=3 strides=2 dilations=2 auto_pad=SAME_UPPER", "[b, c, 7]", "[b, c, 3]"},
    {"MaxPool kernel_shape=3 pads=2,2", "[b, c, z]", "[b, c, z + 2]; requires z >= 1"},
    {"MaxPool kernel_shape=3 pads=2,2", "[0, c, 0]", "[0, c, 2]"},
    {"MaxPool", "[b, c, n]", "impossible: kernel_shape"},
    {"MaxPool kernel_shape=2,2", "[b, c, n]", "impossible: rank 3"},
    {"GlobalAveragePool", "[b, c, h, w]", "[b, c, 1, 1]"},
    {"MaxUnpool kernel_shape=3 strides=2 pads=1,1", "[b, c, n]; int64 [b, c, n]",
     "[b, c, 2*n - 1]"},
    {"MaxUnpool kernel_shape=2 strides=2",
     "[b, c, n]; int64 [b, c, n]; int64 [3] = [b, c, 2*n + 1]", "[b, c, 2*n + 1]"},
    {"com.microsoft:NhwcMaxPool kernel_shape=2,2 strides=2,2", "uint8 [b, 6, 8, c]",
     "uint8 [b, 3, 4, c]"},
    {"com.microsoft:QLinearGlobalAveragePool channels_last=1",
     "uint8 [b, h, w, c]; []; uint8 []; []; uint8 []", "uint8 [b, 1, 1, c]"},
};

NODE_TESTS(cases)

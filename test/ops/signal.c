#include "support/node.h"

static const struct node_case cases[] = {
    {"DFT onesided=1", "[b, m, n, 1]", "[b, m, n//2 + 1, 2]"},
    {"DFT@17 onesided=1", "[b, m, n, 1]", "[b, m//2 + 1, n, 2]"},
    {"DFT", "[b, m, n, 2]; int64 [] = [k]; int64 [] = [1]", "[b, k, n, 2]"},
    {"DFT onesided=1 inverse=1", "[b, n + 1, 2]", "[b, 2*n, 1]"},
    {"DFT@17", "[b, n]", "[b, n, 2]"},
    {"STFT", "[b, n, 1]; int64 [] = [2]; [6]",
     "[b, n//2 - 2, 4, 2]; requires n >= 6; assumes n <= 16777216"},
    {"STFT onesided=0", "[b, 16]; int64 [] = [3]; -; int64 [] = [6]", "[b, 4, 6, 2]"},
    {"STFT", "[b, 16]; int64 [] = [0]; [6]", "impossible: needs"},
    {"HannWindow output_datatype=11", "int64 [] = [n]", "float64 [n]"},
    {"MelWeightMatrix",
     "int64 [] = [8]; int64 [] = [16*n]; int64 [] = [8192]; [] = [0]; [] = [4000]", "[8*n + 1, 8]"},
    {"com.microsoft:Rfft", "[b, n]", "[b, n//2 + 1, 2]"},
    {"com.microsoft:Irfft", "[b, n + 1, 2]", "[b, 2*n]"},
    {"com.microsoft:UnfoldTensor dim=1 size=3 step=2", "[b, n, c]",
     "[b, (n - 1)//2, c, 3]; requires n >= 3"},
};

NODE_TESTS(cases)

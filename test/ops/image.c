#include "support/node.h"

static const struct node_case cases[] = {
    {"DepthToSpace blocksize=2", "[b, c, h, w]", "[b, c//4, 2*h, 2*w]; requires c % 4 == 0"},
    {"SpaceToDepth blocksize=2", "[b, c, h, 6]", "[b, 4*c, h//2, 3]; requires h % 2 == 0"},
    {"SpaceToDepth blocksize=0", "[b, c, h, w]", "impossible: blocksize"},
    {"GridSample", "[b, c, h, w]; [2, m, n, 2]", "[2, c, m, n]; requires b == 2"},
    {"AffineGrid", "[b, 3, 4]; int64 [5] = [b, c, d, h, w]", "[b, d, h, w, 3]"},
    {"AffineGrid", "[b, 2, 3]; int64 [1] = [b]", "impossible: cannot list 1 sizes"},
    {"RoiAlign@16 output_height=7 output_width=5", "[b, c, h, w]; [z, 4]; int64 [z]",
     "[z, c, 7, 5]"},
    {"MaxRoiPool@21 pooled_shape=2,3", "[b, c, h, w]; [r, 5]", "[r, c, 2, 3]"},
    {"com.microsoft:CropAndResize", "[b, c, h, w]; [r, 4]; int32 [r]; int32 [2] = [m, n]",
     "[r, c, m, n]"},
    {"CenterCropPad axes=-1,0", "[a, b, c]; int64 [2] = [m, n]", "[n, b, m]"},
    {"CenterCropPad", "[a]; int64 [1] = [-2]", "[?]"},
    {"Crop@9 border=1,2,3,1", "[b, c, 8, w + 4]", "[b, c, 5, w]"},
    {"ImageDecoder pixel_format=Grayscale", "uint8 [n]", "uint8 [?, ?, 1]"},
    {"com.microsoft.nchwc:ReorderInput channels_last=1", "[b, h, w, 32]", "[b, 32, h, w]"},
    {"com.microsoft.nchwc:ReorderInput", "[b, 8, h, w]", "[b, ?, h, w]"},
    {"com.microsoft.nchwc:ReorderOutput channels=10", "[b, 16, h, w]", "[b, 10, h, w]"},
    {"com.microsoft.nchwc:Upsample scales=1,1,2,3", "[b, 16, h, w]", "[b, 16, 2*h, 3*w]"},
};

NODE_TESTS(cases)

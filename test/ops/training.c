#include "support/node.h"

static const struct node_case cases[] = {
    {"SoftmaxCrossEntropyLoss reduction=none outputs=2", "[b, c, d]; int64 [b, d]",
     "[b, d]; [b, c, d]"},
    {"NegativeLogLikelihoodLoss", "[b, c]; int64 [b]", "[]"},
    {"ai.onnx.preview.training:Momentum outputs=4", "[]; int64 []; [a]; [b]; [c]; [d]; [e]; [f]",
     "[a]; [b]; [e]; [f]"},
    {"ai.onnx.preview.training:Adam outputs=3", "[]; int64 []; [a]; [a]",
     "impossible: 4 inputs do not go with 3 outputs"},
    {"ai.onnx.preview.training:Gradient outputs=2", "[a]; float64 [b]; [c]", "[a]; float64 [b]"},
};

NODE_TESTS(cases)

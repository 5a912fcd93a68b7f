#include "support/node.h"

static const struct node_case cases[] = {
    {"LSTM hidden_size=5 direction=bidirectional outputs=3", "[s, b, 3]; [2, 20, 3]; [2, 20, 5]",
     "[s, 2, b, 5]; [2, b, 5]; [2, b, 5]"},
    {"LSTM layout=1 outputs=2", "[b, s, 3]; [1, 20, 3]; [1, 20, 5]", "[b, s, 1, 5]; [b, 1, 5]"},
    {"LSTM hidden_size=5", "[s, b, 3]; [1, 20, 3]; [1, 20, 5]; -; -; [1, 2, 5]",
     "[s, 1, 2, 5]; requires b == 2"},
    {"GRU hidden_size=5", "[s, b, k]; [1, 15, 3]; [1, 15, 5]", "[s, 1, b, 5]; requires k == 3"},
    {"RNN hidden_size=-1", "[s, b, 3]; [1, 5, 3]; [1, 5, 5]", "impossible: hidden_size"},
    {"ReverseSequence", "[s, b]; int64 [2]", "[s, 2]; requires b == 2"},
};

NODE_TESTS(cases)

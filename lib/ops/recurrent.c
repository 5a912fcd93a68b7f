/* Recurrent layers. Output 0 has every step's state, and the others have the last step's. */
#include "rule/cost.h"
#include "rule/operands.h"

enum { WEIGHTS = 1, RECURRENCE = 2, LENGTHS = 4, INITIAL_STATE = 5, INITIAL_CELL = 6 };

static sd_expr directions(const sd_node *n)
{
    return attr_is(n, "direction", "forward", "bidirectional") ? DIM(2) : ONE;
}

static sd_expr hidden_size(sd_node *n)
{
    return find_attribute(n, "hidden_size") ? attr_size(n, "hidden_size")
                                            : input_ranked(n, RECURRENCE, 3, 3).dims[2];
}

static void recurrent(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 3, 3);
    bool batch_first = attr_int(n, "layout", 0);
    sd_expr steps = x.dims[batch_first], batch = x.dims[!batch_first];
    sd_expr ways = directions(n), hidden = hidden_size(n);
    sd_shape state = batch_first ? SHAPE(batch, ways, hidden) : SHAPE(ways, batch, hidden);
    need_shape(n, LENGTHS, SHAPE(batch));
    need_shape(n, INITIAL_STATE, state);
    need_shape(n, INITIAL_CELL, state);
    output_shape(
        n, 0, batch_first ? SHAPE(batch, steps, ways, hidden) : SHAPE(steps, ways, batch, hidden));
    output_shape(n, 1, state);
    output_shape(n, 2, state);
}

/* onnxruntime compares the input's width with the weights for GRU and RNN, but not for LSTM. */
static void recurrent_of_checked_width(sd_node *n)
{
    if (rank_of(n, 0) == 3 && rank_of(n, WEIGHTS) == 3)
        same_dim(n, input_shape(n, 0).dims[2], input_shape(n, WEIGHTS).dims[2]);
    recurrent(n);
}

static void reverse_sequence(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    need_shape(n, 1, SHAPE(x.dims[attr_axis(n, "batch_axis", 1, 2)]));
    output_shape(n, 0, x);
}

/* ---- Costs: at each step, each gate weighs the input and the state ---- */

static sd_expr gates_cost(sd_node *n, sd_expr gates)
{
    sd_shape x = input_ranked(n, 0, 3, 3);
    sd_expr hidden = hidden_size(n);
    return sd_product(n->cx, SHAPE(x.dims[0], x.dims[1], directions(n), gates, hidden,
                                   sd_add(n->cx, x.dims[2], hidden)));
}

static sd_expr rnn_cost(sd_node *n)
{
    return gates_cost(n, ONE);
}

static sd_expr gru_cost(sd_node *n)
{
    return gates_cost(n, DIM(3));
}

static sd_expr lstm_cost(sd_node *n)
{
    return gates_cost(n, DIM(4));
}

static const struct rule_row rows[] = {
    {"GRU", .infer = recurrent_of_checked_width, .cost = gru_cost, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(4) | INPUT(5)},
    {"LSTM", .infer = recurrent, .cost = lstm_cost, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(4) | INPUT(5) | INPUT(6) | INPUT(7)},
    {"RNN", .infer = recurrent_of_checked_width, .cost = rnn_cost, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(4) | INPUT(5)},
    {"ReverseSequence", .infer = reverse_sequence, .types = {LIKE(0)}, .since = 10},
    {"AttnLSTM", MICROSOFT, .infer = recurrent, .cost = no_formula, .types = {LIKE(0)},
     .alike = FIRST_INPUTS(4) | INPUT(5) | INPUT(6) | INPUT(7) | INPUT(8) | INPUT(9) | INPUT(10) |
              INPUT(11) | INPUT(13)},
    {"DynamicQuantizeLSTM", MICROSOFT, .infer = recurrent, .cost = lstm_cost, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(3) | INPUT(5) | INPUT(6) | INPUT(7) | INPUT(8) | INPUT(10)},
};

const struct family recurrent_family = {"Recurrent", rows, COUNT_OF(rows)};

/* Losses, optimizers and gradients. */
#include "rule/cost.h"
#include "rule/operands.h"

/* A loss for each label, unless they are reduced. Output 1 is the log of the probabilities. */
static void loss(sd_node *n)
{
    output_like(n, 1, 0);
    output_shape(n, 0, attr_is(n, "reduction", "mean", "none") ? input_shape(n, 1) : SCALAR);
}

/* After the rate and the step come the tensors, their gradients, and then each kind of state. All
 * but the gradients are updated. */
static void optimizer(sd_node *n)
{
    int tensors = n->input_count - 2 - n->output_count;
    if (tensors < 1 || n->output_count % tensors) {
        reject(n, "%d inputs do not go with %d outputs", n->input_count, n->output_count);
        return;
    }
    for (int i = 0; i < n->output_count; i++)
        output_like(n, i, 2 + (i < tensors ? i : tensors + i));
}

static void gradient(sd_node *n)
{
    for (int i = 0; i < n->output_count; i++)
        output_like(n, i, i);
}

static const struct rule_row rows[] = {
    {"NegativeLogLikelihoodLoss", .infer = loss, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2),
     .since = 12},
    {"SoftmaxCrossEntropyLoss", .infer = loss, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2),
     .since = 12},
    {"Adagrad", ONNX_TRAINING, .infer = optimizer},
    {"Adam", ONNX_TRAINING, .infer = optimizer},
    {"Gradient", ONNX_TRAINING, .infer = gradient, .cost = no_formula},
    {"Momentum", ONNX_TRAINING, .infer = optimizer},
};

const struct family training_family = {"Training", rows, COUNT_OF(rows)};

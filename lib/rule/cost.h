/* What the cost of an operator is written with.
 *
 * A cost counts multiply-accumulates, without biases, as if no mask or length spared any. It runs
 * after inference, on a node whose drafts are its final outputs, and ends as a rule does. */
#ifndef RULE_COST_H
#define RULE_COST_H

#include "rule/heads.h"

/* How many elements an input has, and an output. Each gives up if the rank is unknown. */
sd_expr elements_in(sd_node *n, int index);
sd_expr elements_out(sd_node *n, int index);

/* Scoring each query against `keys` keys, and summing as many values of `value_size`. */
sd_expr attending_cost(sd_node *n, struct heads q, sd_expr keys, sd_expr value_size);

/* The cost of an operator that multiplies, by an amount that its shapes do not tell. */
sd_expr no_formula(sd_node *n);

#endif

/* Applying an operation to each tracked element, for the operators that work element by element. */
#ifndef RULE_POINTWISE_H
#define RULE_POINTWISE_H

#include "rule/operands.h"
#include "rule/real.h"
#include "rule/values.h"

/* Each takes known elements of the type of input 0, and may return 0 for unknown. */
typedef element unary_op(sd_node *n, element x);
typedef element binary_op(sd_node *n, element x, element y);

static inline bool on_reals(const sd_node *n)
{
    return dtype_is_real(input_type(n, 0));
}

static inline element fit(sd_node *n, sd_expr e)
{
    return fitted(n, e, input_type(n, 0));
}

/* These three set the shape of output 0. The last folds `op` over all the inputs. */
void broadcast_operands(sd_node *n);
void map_unary(sd_node *n, unary_op *op);
void map_binary(sd_node *n, binary_op *op, bool variadic);

/* Where an integer operand is `value` the output is too, whatever the other is. */
void absorb(sd_node *n, sd_expr value);
/* Stores the extremes of both operands, if the output holds every pairing of them. */
bool paired_extremes(sd_node *n, sd_expr least[2], sd_expr most[2]);
/* The extremes of x <op> y, for an op that rises with x, and rises or else falls with y. */
void map_extremes(sd_node *n, binary_op *op, bool rises);
/* Notes that all the elements of a comparison are true, or all false, if bounds show that. */
void compare_extremes(sd_node *n, sd_relation relation);

/* Each defines the rule NAME_rule. */
#define UNARY(name)                     \
    static void name##_rule(sd_node *n) \
    {                                   \
        map_unary(n, name);             \
    }
#define BINARY(name, variadic)          \
    static void name##_rule(sd_node *n) \
    {                                   \
        map_binary(n, name, variadic);  \
    }

#endif

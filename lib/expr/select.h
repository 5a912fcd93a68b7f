/* `a if condition else b` in canonical form.
 *
 * The atom is Select(T, A, B). Its condition is kept as a tree of Test nodes, so that depth, order
 * and symbols need no special case: Test(relation, x, y), over dims for a comparison and over tests
 * for a connective. A test is no dim, and occurs nowhere else.
 *
 * Only the arm that is taken need be defined. So nothing moves into or out of an arm, and a walk
 * that evaluates or rebuilds dims must treat a select apart. */
#ifndef EXPR_SELECT_H
#define EXPR_SELECT_H

#include "expr/cond.h"

static inline sd_relation test_relation(const sd_ctx *cx, sd_expr test)
{
    return (sd_relation)expr_constant(cx, atom_operand(cx, test, 0));
}

static inline sd_expr select_test(const sd_ctx *cx, sd_expr atom)
{
    return atom_operand(cx, atom, 0);
}

/* The arm that is taken where the condition is `truth`. */
static inline sd_expr select_arm(const sd_ctx *cx, sd_expr atom, bool truth)
{
    return atom_operand(cx, atom, truth ? 1 : 2);
}

/* It has no guards. */
sd_cond select_condition(sd_ctx *cx, sd_expr atom);

/* The select with each dim replaced by change(dim), and without the comparisons that bounds then
 * decide. A part that is skipped is not changed, and one that comes to divide by zero is taken to
 * be skipped. */
sd_expr select_map(sd_ctx *cx, sd_expr atom, sd_expr (*change)(void *, sd_expr), void *data,
                   enum knowledge knowledge);

/* A dim that is zero where the guards of `cond` say that it divides by zero. */
sd_expr guard_of_cond(sd_ctx *cx, sd_cond cond);

#endif

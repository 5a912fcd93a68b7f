/* Reasoning by cases, for the branches of an If and for rules that are run under a test.
 *
 * A test is a dim that is 0 or 1. What differs between its two cases becomes one formula where it
 * can. A rank cannot, so such a description also keeps both cases, until the facts decide the test.
 * The driver runs a rule once for each case of its inputs, and so no rule sees any. */
#ifndef RULE_CASES_H
#define RULE_CASES_H

#include "rule/rule.h"

enum { MAX_CASE_DEPTH = 4 };

/* Where the test is `side`. Without a test either side may come about anywhere. */
sd_cond case_condition(sd_ctx *cx, sd_expr test, int side);

/* The tensor that is `yes` where the test is 1 and `no` where it is 0, with no cases. The test may
 * be poison, and so is a dim that has no formula. */
sd_tensor tensor_either(sd_ctx *cx, sd_expr test, sd_tensor yes, sd_tensor no);
/* Whether that would lose a rank, or elements that a later node may need. */
bool worth_keeping_apart(sd_tensor yes, sd_tensor no);
/* `both` with the two as its cases. */
sd_tensor with_cases(sd_ctx *cx, sd_tensor both, sd_expr test, sd_tensor yes, sd_tensor no);

/* All the needs from note `first` on that mean something outside the scope in which they were
 * noted: they hold no unknown that is newer than `newest`. */
sd_cond needs_since(sd_node *n, size_t first, sd_expr newest);
/* Needs `needs` wherever `entered` holds. */
void need_where(sd_node *n, sd_cond entered, sd_cond needs);
/* Needs what each case needs: needs[0] where the test is 0, and needs[1] where it is 1. */
void need_by_cases(sd_node *n, sd_expr test, const sd_cond needs[2]);
/* After a scope has ended: what was assumed in it, from note `first` on, is assumed wherever
 * `entered` holds. */
void assume_where(sd_node *n, size_t first, sd_cond entered);

#endif

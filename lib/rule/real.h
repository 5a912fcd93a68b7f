/* The elements of float tensors, as far as shape arithmetic uses them.
 *
 * A real is a constant, computed as the machine would, or a fraction of dims with a proviso: the
 * bound under which rounding cannot change its floor. The proviso is assumed only when the real
 * turns back into a dim. Element 0 is unknown, and every function passes that on. */
#ifndef RULE_REAL_H
#define RULE_REAL_H

#include "rule/rule.h"

enum rounding { DOWN, UP, TOWARD_ZERO };

/* `value` rounded to the type; a 16-bit type must already hold it. */
element real_constant(sd_ctx *cx, double value, sd_dtype dtype);
bool real_is_constant(const sd_ctx *cx, element x, double *value);
element real_from_dim(sd_ctx *cx, sd_expr e, sd_dtype dtype);
element real_cast(sd_ctx *cx, element x, sd_dtype dtype);

element real_negate(sd_ctx *cx, element x);
element real_add(sd_ctx *cx, element x, element y, sd_dtype dtype);
element real_multiply(sd_ctx *cx, element x, element y, sd_dtype dtype);
element real_divide(sd_ctx *cx, element x, element y, sd_dtype dtype);
element real_max(sd_ctx *cx, element x, element y);
element real_min(sd_ctx *cx, element x, element y);
element real_round(sd_ctx *cx, element x, enum rounding rounding);

/* The real, rounded, as a dim, or poison. */
sd_expr real_to_dim(sd_node *n, element x, enum rounding rounding);
/* x - y times some positive number, as a dim, or poison. */
sd_expr real_compare(sd_node *n, element x, element y);

#endif

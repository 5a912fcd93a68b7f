/* The elements of float tensors, as far as shape arithmetic uses them.
 *
 * A real is a number or a fraction of dims. A number is computed as the machine would, and is an
 * interval where runtimes may differ. A fraction has a proviso: the bound under which rounding
 * cannot carry it past a whole number. That is assumed only when the real turns back into a dim.
 * Element 0 is unknown, and every function passes that on. */
#ifndef RULE_REAL_H
#define RULE_REAL_H

#include "rule/rule.h"

enum rounding { DOWN, UP, TOWARD_ZERO, TO_EVEN };

/* `value` rounded to the type. */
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
element real_root(sd_ctx *cx, element x, sd_dtype dtype);
/* A number's power, or what a monotonic function makes of it, as any runtime may approximate it. */
element real_power(sd_ctx *cx, element x, double exponent, sd_dtype dtype);
element real_function(sd_ctx *cx, element x, double (*function)(double), sd_dtype dtype);
/* A term of a long sum or product, which a runtime may work out in any order. */
element real_add_in_any_order(sd_ctx *cx, element x, element y, sd_dtype dtype);
element real_multiply_in_any_order(sd_ctx *cx, element x, element y, sd_dtype dtype);

/* The real, rounded, as a dim; an unknown if it has only a bound, and otherwise poison. */
sd_expr real_to_dim(sd_node *n, element x, enum rounding rounding);
/* x - y times some positive number, as a dim, or poison. */
sd_expr real_compare(sd_node *n, element x, element y);

#endif

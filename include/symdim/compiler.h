/* What a compiler does with dims: rewriting them under the facts, moving them between contexts, and
 * writing them as C. */
#ifndef SYMDIM_COMPILER_H
#define SYMDIM_COMPILER_H

#include <symdim/prove.h>

/* ---- Rewriting under the facts ---- */

/* A condition that agrees with `cond` wherever the facts hold and `cond` is defined, and is simpler
 * if they allow. One that they are shown to decide becomes 0 == 0 or 0 == 1, which print as True
 * and False. */
SD_API sd_cond sd_cond_simplify(sd_ctx *cx, sd_cond cond);

/* a / b, simplified. Fails with SD_ERR_ARGUMENT unless sd_prove shows that b is not 0 and divides
 * a. That counts as the latest claim, for sd_counterexample. */
SD_API sd_expr sd_exact_quotient(sd_ctx *cx, sd_expr a, sd_expr b);

/* `e` with each of `count` distinct symbols replaced by its value, all at once. The result is right
 * wherever the facts hold, and is not simplified by them.
 *
 * The form of `e` may rest on a symbol's lower bound, even if the symbol no longer shows in it. So
 * this fails with SD_ERR_ARGUMENT unless sd_prove shows that every value respects its symbol's
 * bound. Those count as the latest claims, for sd_counterexample. */
SD_API sd_expr sd_replace(sd_ctx *cx, sd_expr e, size_t count, const sd_expr *symbols,
                          const sd_expr *values);

/* The same for a condition. A comparison whose sides then differ by a constant becomes True or
 * False, so that what Python's `and` and `or` would skip cannot fail by dividing by zero. */
SD_API sd_cond sd_cond_replace(sd_ctx *cx, sd_cond cond, size_t count, const sd_expr *symbols,
                               const sd_expr *values);

/* ---- Copying ---- */

/* The dim `e` of the context `from` as a dim of `cx`. Its symbols keep their names and lower
 * bounds; facts are not copied. Fails with SD_ERR_ARGUMENT, and declares no symbol, if `cx` has one
 * of those names with another bound, or if `e` holds an unknown that has no name.
 *
 * The call uses both contexts, and records any error in `cx` alone. */
SD_API sd_expr sd_copy(sd_ctx *cx, sd_ctx *from, sd_expr e);

/* The same for a condition. */
SD_API sd_cond sd_cond_copy(sd_ctx *cx, sd_ctx *from, sd_cond cond);

/* ---- C source ---- */

/* A `static inline` C function called `name` that computes `e`, with a parameter for each of
 * `count` distinct symbols. `bits` is 32 or 64, for int32_t or int64_t. The text needs only
 * <stdint.h>, and is also C++. It leaves out the rounding of a division whose signs the facts
 * show, so it is right only where they hold, and where nothing overflows: see sd_fits.
 *
 * It is an error if `name` is not an identifier, if `e` holds a symbol that is not listed, or if a
 * constant does not fit. NULL on failure. */
SD_API const char *sd_c_source(sd_ctx *cx, sd_expr e, int bits, const char *name, size_t count,
                               const sd_expr *symbols);

/* Decides whether, wherever the facts hold, the function that sd_c_source writes is safe in 32 or
 * 64 bits: the symbols of `e`, its constants and every value computed on the way all fit, and no
 * divisor is zero. An arm of a select counts only where it is taken. After SD_REFUTED,
 * sd_counterexample gives sizes at which that fails. */
SD_API sd_verdict sd_fits(sd_ctx *cx, sd_expr e, int bits);

#endif

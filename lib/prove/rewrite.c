/* Rewrites that a caller asks for, and that the facts must justify. */
#include "expr/syntax.h"
#include "prove/decide.h"

#include <symdim/compiler.h>

enum { QUESTION_SHARE = 16 }; /* one question may take this fraction of the budget */

/* ---- Simplifying a condition ---- */

static bool is_impossible(sd_ctx *cx, sd_cond goal, int64_t *steps)
{
    int64_t share = budget_of(cx) / QUESTION_SHARE;
    if (*steps < share)
        return false;
    struct query query = {goal, NULL, RELATED_FACTS, share};
    enum outcome outcome = satisfy(cx, &query);
    *steps -= share - query.steps + 1;
    return outcome == INFEASIBLE;
}

/* Puts True or False for each part that the decision procedure settles, the largest first. */
static sd_cond settle(sd_ctx *cx, sd_cond cond, int64_t *steps)
{
    if (failed(cx) || cond == &cond_true || cond == &cond_false)
        return cond;
    if (is_impossible(cx, cond, steps))
        return &cond_false;
    if (is_impossible(cx, sd_not(cx, cond), steps))
        return &cond_true;
    if (cond_is_comparison(cond))
        return cond;
    sd_cond first = settle(cx, cond->first, steps);
    if (cond->relation == SD_NOT)
        return sd_not(cx, first);
    return (cond->relation == SD_AND ? sd_and : sd_or)(cx, first, settle(cx, cond->second, steps));
}

sd_cond sd_cond_simplify(sd_ctx *cx, sd_cond cond)
{
    if (!cond_usable(cx, cond))
        return NULL;
    int64_t collapsing = budget_of(cx) / 2, settling = collapsing;
    sd_cond simple = settle(cx, solve(cx, collapse_cond(cx, cond, &collapsing)), &settling);
    if (recover(cx, SD_ERR_LIMIT))
        return cond;
    return failed(cx) ? NULL : simple;
}

/* ---- Exact division ---- */

sd_expr sd_exact_quotient(sd_ctx *cx, sd_expr a, sd_expr b)
{
    sd_cond divides =
        sd_and(cx, sd_compare(cx, b, SD_NE, ZERO), sd_compare(cx, sd_mod(cx, a, b), SD_EQ, ZERO));
    if (sd_prove(cx, divides) == SD_PROVED)
        return sd_simplify(cx, sd_floordiv(cx, a, b));
    return fail(cx, SD_ERR_ARGUMENT, "%s is not shown to divide %s", show(cx, b), show(cx, a));
}

/* ---- Replacing symbols ---- */

static bool bind_symbol(sd_ctx *cx, struct map *images, sd_expr symbol, sd_expr value)
{
    if (!expr_usable(cx, value) || !expr_check_binding(cx, symbol, NUM_INFINITY))
        return false;
    if (map_find(images, symbol))
        return fail(cx, SD_ERR_ARGUMENT, "%s is given two values", show(cx, symbol));
    if (!num_is_finite(symbol_low(cx, symbol)))
        return map_put(cx, images, symbol, value);
    sd_expr low = expr_num(cx, symbol_low(cx, symbol));
    if (sd_prove(cx, sd_compare(cx, value, SD_GE, low)) != SD_PROVED)
        return fail(cx, SD_ERR_ARGUMENT, "%s is at least %s, which is not shown of its value, %s",
                    show(cx, symbol), show(cx, low), show(cx, value));
    return map_put(cx, images, symbol, value);
}

/* For the caller to free. */
static struct map bind_all(sd_ctx *cx, size_t count, const sd_expr *symbols, const sd_expr *values)
{
    struct map images = {0};
    for (size_t i = 0; i < count && !failed(cx); i++)
        bind_symbol(cx, &images, symbols[i], values[i]);
    return images;
}

sd_expr sd_replace(sd_ctx *cx, sd_expr e, size_t count, const sd_expr *symbols,
                   const sd_expr *values)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct map images = bind_all(cx, count, symbols, values);
    e = expr_substitute(cx, e, &images);
    map_free(cx, &images);
    return e;
}

static sd_cond replace_in_comparison(sd_ctx *cx, sd_cond cond, struct map *images)
{
    sd_expr left = expr_substitute(cx, cond->left, images);
    sd_expr right = expr_substitute(cx, cond->right, images);
    sd_expr guard = expr_substitute(cx, cond->guard, images);
    if (guard == ZERO)
        record_error(cx, SD_ERR_ZERO_DIVISION, "division by zero");
    sd_cond result =
        cond_guarded(cx, left, cond->relation, right, expr_is_constant(cx, guard) ? ONE : guard);
    sd_expr difference = sd_sub(cx, left, right);
    if (failed(cx) || result->flags & HAS_PARTIAL || !expr_is_constant(cx, difference))
        return failed(cx) ? NULL : result;
    return cond_of(relation_holds(cond->relation, expr_constant(cx, difference)));
}

static sd_cond replace_in_cond(sd_ctx *cx, sd_cond cond, struct map *images)
{
    if (cond_is_comparison(cond))
        return replace_in_comparison(cx, cond, images);
    sd_cond first = replace_in_cond(cx, cond->first, images);
    if (cond->relation == SD_NOT)
        return sd_not(cx, first);
    if (!first || first == cond_of(cond->relation == SD_OR))
        return first;
    sd_cond second = replace_in_cond(cx, cond->second, images);
    return (cond->relation == SD_AND ? sd_and : sd_or)(cx, first, second);
}

sd_cond sd_cond_replace(sd_ctx *cx, sd_cond cond, size_t count, const sd_expr *symbols,
                        const sd_expr *values)
{
    if (!cond_usable(cx, cond))
        return NULL;
    struct map images = bind_all(cx, count, symbols, values);
    cond = replace_in_cond(cx, cond, &images);
    map_free(cx, &images);
    return cond;
}

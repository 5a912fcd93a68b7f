/* Where a condition can be evaluated without dividing by zero. */
#include "expr/select.h"
#include "prove/facts.h"

/* Adds that the divisor is not zero, unless that is plain or was said before. */
static sd_cond nonzero(sd_ctx *cx, sd_cond known, sd_expr divisor, struct map *seen)
{
    uint64_t key = (uint64_t)divisor << 32; /* apart from the keys of atoms */
    if (range_excludes_zero(expr_range(cx, divisor, DECLARED_BOUNDS)) || map_find(seen, key))
        return known;
    map_put(cx, seen, key, 1);
    return sd_and(cx, known, sd_compare(cx, divisor, SD_NE, ZERO));
}

static sd_cond nonzero_divisors(sd_ctx *cx, sd_cond known, sd_expr e, struct map *seen);

/* What is said of an arm holds only where it is taken, so it starts afresh. */
static sd_cond arm_definedness(sd_ctx *cx, sd_expr arm)
{
    struct map seen = {0};
    sd_cond known = nonzero_divisors(cx, &cond_true, arm, &seen);
    map_free(cx, &seen);
    return known;
}

/* `needed` must hold unless `skipped` does, which is known to be defined. */
static sd_cond unless(sd_ctx *cx, sd_cond skipped, sd_cond needed)
{
    return needed == &cond_true || needed == sd_not(cx, skipped) ? &cond_true
                                                                 : sd_or(cx, skipped, needed);
}

static sd_cond select_definedness(sd_ctx *cx, sd_expr atom)
{
    sd_cond cond = select_condition(cx, atom), known = sd_defined(cx, cond);
    sd_cond then = arm_definedness(cx, select_arm(cx, atom, true));
    known = sd_and(cx, known, unless(cx, sd_not(cx, cond), then));
    return sd_and(cx, known, unless(cx, cond, arm_definedness(cx, select_arm(cx, atom, false))));
}

/* Adds to `known` that no divisor in `e` is zero. Inner ones go first, so that each test is
 * defined by the time it is reached. */
static sd_cond nonzero_divisors(sd_ctx *cx, sd_cond known, sd_expr e, struct map *seen)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            sd_expr atom = monomial_atoms(cx, term->monomial)[i];
            if (failed(cx) || !(expr_flags(cx, atom) & HAS_PARTIAL) || map_find(seen, atom) ||
                !map_put(cx, seen, atom, 1))
                continue;
            if (expr_kind(cx, atom) == NODE_SELECT) {
                known = sd_and(cx, known, select_definedness(cx, atom));
                continue;
            }
            for (uint32_t j = 0; j < atom_arity(cx, atom); j++)
                known = nonzero_divisors(cx, known, atom_operand(cx, atom, j), seen);
            if (is_quotient(expr_kind(cx, atom)))
                known = nonzero(cx, known, atom_operand(cx, atom, 1), seen);
        }
    }
    return known;
}

static sd_cond comparison_definedness(sd_ctx *cx, sd_cond cond)
{
    struct map seen = {0};
    sd_cond known = nonzero_divisors(cx, &cond_true, cond->left, &seen);
    known = nonzero_divisors(cx, known, cond->right, &seen);
    known = nonzero_divisors(cx, known, cond->guard, &seen);
    const struct factors *divisors = expr_factors(cx, cond->guard);
    for (uint32_t i = 0; i < divisors->count; i++)
        known = nonzero(cx, known, divisors->parts[i], &seen);
    map_free(cx, &seen);
    return cond->guard == ZERO ? &cond_false : known;
}

sd_cond sd_defined(sd_ctx *cx, sd_cond cond)
{
    if (!cond_usable(cx, cond) || !(cond->flags & HAS_PARTIAL))
        return failed(cx) ? NULL : &cond_true;
    if (cond_is_comparison(cond))
        return comparison_definedness(cx, cond);
    sd_cond first = sd_defined(cx, cond->first);
    if (cond->relation == SD_NOT || !(cond->second->flags & HAS_PARTIAL))
        return first;
    sd_cond skipped = cond->relation == SD_AND ? sd_not(cx, cond->first) : cond->first;
    return sd_and(cx, first, sd_or(cx, skipped, sd_defined(cx, cond->second)));
}

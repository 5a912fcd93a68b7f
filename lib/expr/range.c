/* Cheap bounds on a dim.
 *
 * Bounding term by term finds nothing for n - n//2, so a floor is also bounded relative to its
 * numerator, a min or max by its arms, and a product by its factors. How far that goes
 * depends on the dim's size alone, so the result never depends on what is cached. */
#include "expr/extremum.h"
#include "expr/select.h"

enum {
    MAX_RELAXED_WEIGHT = 256,
    MAX_NEST_WEIGHT = 8192, /* of a dim with one min or max, whose arms are each looked at once */
    MAX_ARMS_WEIGHT = 48,   /* of one with several, whose arms are tried in all combinations */
    MAX_BOUND_BITS = 1024
};

static const struct range everything = {-NUM_INFINITY, NUM_INFINITY};

static struct range exactly(num value)
{
    return (struct range){value, value};
}

static num bound_add(sd_ctx *cx, num a, num b)
{
    return !num_is_finite(a) ? a : !num_is_finite(b) ? b : num_add(cx, a, b);
}

static num bound_mul(sd_ctx *cx, num a, num b)
{
    if (!a || !b || (num_is_finite(a) && num_is_finite(b)))
        return num_mul(cx, a, b);
    return (a < 0) != (b < 0) ? -NUM_INFINITY : NUM_INFINITY;
}

/* For b > 0; a finite a over an infinite b gives the limit. */
static num bound_floordiv(sd_ctx *cx, num a, num b)
{
    return !num_is_finite(a) ? a : !num_is_finite(b) ? -(a < 0) : num_floordiv(cx, a, b);
}

static struct range range_add(sd_ctx *cx, struct range a, struct range b)
{
    return (struct range){bound_add(cx, a.low, b.low), bound_add(cx, a.high, b.high)};
}

static struct range range_scale(sd_ctx *cx, num factor, struct range a)
{
    num x = bound_mul(cx, factor, a.low), y = bound_mul(cx, factor, a.high);
    return factor < 0 ? (struct range){y, x} : (struct range){x, y};
}

/* Gives up a bound that has grown too large to be of use, before it passes the integers' limit. */
static num tame_low(num low)
{
    if (num_is_small(low) || !num_is_finite(low) || num_bits(low) <= MAX_BOUND_BITS)
        return low;
    return low > 0 ? NUM_BIG - 1 : -NUM_INFINITY;
}

static struct range range_mul(sd_ctx *cx, struct range a, struct range b)
{
    struct range x = range_scale(cx, a.low, b), y = range_scale(cx, a.high, b);
    return (struct range){tame_low(num_min(x.low, y.low)), -tame_low(-num_max(x.high, y.high))};
}

struct range range_solve(sd_ctx *cx, struct range range, num scale, num offset)
{
    range = range_scale(cx, scale < 0 ? -1 : 1, range_add(cx, range, exactly(-offset)));
    return (struct range){-bound_floordiv(cx, -range.low, num_abs(scale)),
                          bound_floordiv(cx, range.high, num_abs(scale))};
}

static struct range range_floordiv(sd_ctx *cx, struct range a, struct range b)
{
    if (b.low < 0 || b.high < 1)
        return everything;
    num smallest = num_max(b.low, 1);
    return (struct range){bound_floordiv(cx, a.low, a.low < 0 ? smallest : b.high),
                          bound_floordiv(cx, a.high, a.high < 0 ? b.high : smallest)};
}

static struct range range_union(struct range a, struct range b)
{
    return (struct range){num_min(a.low, b.low), num_max(a.high, b.high)};
}

/* The quotient has the size of |a| // |b|, and the sign of a*b. */
static struct range range_truncdiv(sd_ctx *cx, struct range a, struct range b)
{
    num smallest = num_max(num_max(b.low, -b.high), 1);
    struct range by_size = {-bound_floordiv(cx, num_max(-a.low, 0), smallest),
                            bound_floordiv(cx, num_max(a.high, 0), smallest)};
    struct range mirrored = range_scale(cx, -1, by_size);
    return b.low >= 0 ? by_size : b.high <= 0 ? mirrored : range_union(by_size, mirrored);
}

/* The range of a product of sorted factors, in which a square is never negative. */
static struct range product_range(sd_ctx *cx, const sd_expr *factors, size_t count,
                                  enum knowledge knowledge)
{
    struct range product = exactly(1);
    for (size_t i = 0; i < count; i++) {
        struct range factor = expr_range(cx, factors[i], knowledge);
        if (i + 1 < count && factors[i] == factors[i + 1]) {
            factor = range_mul(cx, factor, factor);
            factor.low = num_max(factor.low, 0);
            i++;
        }
        product = range_mul(cx, product, factor);
    }
    return product;
}

static struct range by_arms(sd_ctx *cx, struct extremum extremum, enum knowledge knowledge)
{
    num (*pick)(num, num) = extremum.slope > 0 ? num_max : num_min;
    struct range range = everything;
    for (uint32_t i = 0; i < extremum.count; i++) {
        struct range arm = expr_range(cx, extremum_arm(cx, extremum, i), knowledge);
        range = i ? (struct range){pick(range.low, arm.low), pick(range.high, arm.high)} : arm;
    }
    return range;
}

/* Bounds rest + slope*Div(P, Q) through Q*Div(P, Q) = P - r, with 0 <= r < Q, for Q > 0. */
static struct range by_numerator(sd_ctx *cx, sd_expr atom, sd_expr slope, sd_expr rest,
                                 enum knowledge knowledge)
{
    sd_expr top = atom_operand(cx, atom, 0), bottom = atom_operand(cx, atom, 1);
    num scale = expr_is_constant(cx, bottom) ? expr_constant(cx, bottom) : 1;
    sd_expr times = poly_quotient(cx, expr_scale(cx, scale, slope), bottom);
    if (!times || !expr_is_constant(cx, times) || expr_range(cx, bottom, knowledge).low < 1)
        return everything;
    num k = expr_constant(cx, times);
    sd_expr even = expr_combine(cx, scale, rest, k, top); /* scale*e where r is 0 */
    struct range x = expr_range(cx, even, knowledge), y;
    if (expr_is_constant(cx, bottom))
        y = range_add(cx, x, exactly(num_mul(cx, -k, num_sub(cx, scale, 1))));
    else
        y = expr_range(cx, expr_combine(cx, 1, even, -k, expr_offset(cx, bottom, -1)), knowledge);
    struct range scaled = k > 0 ? (struct range){y.low, x.high} : (struct range){x.low, y.high};
    return range_solve(cx, scaled, scale, 0);
}

/* Whether `atom` is the only term of `e` that holds a min or max. */
static bool is_one_nest(const sd_ctx *cx, sd_expr e, sd_expr atom)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        if (term->monomial != atom && expr_flags(cx, term->monomial) & HAS_MAX)
            return false;
    return true;
}

static struct range by_deepest_atom(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    sd_expr atom = expr_deepest_atom(cx, e);
    unsigned weight = expr_weight(cx, e);
    if (expr_kind(cx, atom) == NODE_DIV && weight <= MAX_RELAXED_WEIGHT) {
        struct division split = poly_divide(cx, e, atom);
        return by_numerator(cx, atom, split.quotient, split.remainder, knowledge);
    }
    if (expr_kind(cx, atom) != NODE_MAX || weight > MAX_NEST_WEIGHT)
        return everything;
    if (weight > MAX_ARMS_WEIGHT && !is_one_nest(cx, e, atom))
        return everything;
    return by_arms(cx, extremum_in(cx, e, atom), knowledge);
}

/* For a sum with no constant term and no common integer factor. */
static struct range sum_range(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    struct poly poly = expr_poly(cx, e);
    struct range range = exactly(0);
    FOR_TERMS (term, poly) {
        struct range monomial = expr_range(cx, term->monomial, knowledge);
        range = range_add(cx, range, range_scale(cx, term->coefficient, monomial));
    }
    if (expr_depth(cx, e))
        range = range_intersect(range, by_deepest_atom(cx, e, knowledge));
    return range;
}

static struct range by_factors(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    if (expr_degree(cx, e) < 2 || expr_weight(cx, e) > 4 * MAX_RELAXED_WEIGHT)
        return everything;
    const struct factors *factors = expr_factors(cx, e);
    if (factors->count < 2)
        return everything;
    return range_scale(cx, factors->scale,
                       product_range(cx, factors->parts, factors->count, knowledge));
}

static struct range polynomial_range(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    struct primitive form = expr_primitive(cx, e);
    struct range range;
    if (form.part == e) {
        range = sum_range(cx, e, knowledge);
    } else {
        range = range_scale(cx, form.scale, expr_range(cx, form.part, knowledge));
        range = range_add(cx, range, exactly(form.offset));
    }
    return form.part == e || form.offset ? range_intersect(range, by_factors(cx, e, knowledge))
                                         : range;
}

static struct range compute_range(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    enum node_kind kind = expr_kind(cx, e);
    if (kind == NODE_SYMBOL)
        return (struct range){symbol_low(cx, e), NUM_INFINITY};
    if (kind == NODE_MONOMIAL)
        return product_range(cx, monomial_atoms(cx, e), expr_degree(cx, e), knowledge);
    if (kind == NODE_SUM)
        return polynomial_range(cx, e, knowledge);
    if (kind == NODE_MAX)
        return by_arms(cx, (struct extremum){e, ZERO, 1, atom_arity(cx, e)}, knowledge);
    if (kind == NODE_SELECT)
        return range_union(expr_range(cx, select_arm(cx, e, true), knowledge),
                           expr_range(cx, select_arm(cx, e, false), knowledge));
    struct range a = expr_range(cx, atom_operand(cx, e, 0), knowledge);
    struct range b = expr_range(cx, atom_operand(cx, e, 1), knowledge);
    return kind == NODE_DIV     ? range_floordiv(cx, a, b)
           : kind == NODE_TRUNC ? range_truncdiv(cx, a, b)
                                : range_mul(cx, a, b);
}

__attribute__((noinline)) static struct range range_anew(sd_ctx *cx, sd_expr e,
                                                         enum knowledge knowledge)
{
    if (expr_is_constant(cx, e))
        return exactly(expr_constant(cx, e));
    struct memo *memo = expr_memo(cx, e);
    if (!memo)
        return everything;
    bool use_facts = knowledge == ALL_FACTS && cx->fact_stamp;
    struct range range = compute_range(cx, e, knowledge);
    if (use_facts && memo->asserted)
        range = range_intersect(range, *memo->asserted);
    if (failed(cx))
        return everything;
    if (use_facts) {
        memo->known_stamp = cx->fact_stamp;
        return memo->known = range;
    }
    memo->has_declared = true;
    return memo->declared = range;
}

struct range expr_range(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    if (!expr_usable(cx, e))
        return everything;
    if (expr_is_small_int(e))
        return exactly(expr_constant(cx, e));
    const struct memo *memo = memo_of(cx, e);
    if (knowledge == ALL_FACTS && cx->fact_stamp)
        return memo->known_stamp == cx->fact_stamp ? memo->known : range_anew(cx, e, knowledge);
    return memo->has_declared ? memo->declared : range_anew(cx, e, knowledge);
}

/* Builds min and max.
 *
 * Arms are rewritten two at a time until no pair changes, by rules that give the same result if
 * both are shifted by a plain dim or scaled. So any of an atom's arms, wherever they are shifted
 * to, are left as they are, which is why printed text reads back as the same handle. */
#include "expr/extremum.h"

/* Larger pairs of arms are compared by their bounds, but not looked into. */
enum { MAX_OPENED_WEIGHT = 256 };

struct gathering {
    sd_ctx *cx;
    enum knowledge knowledge;
    expr_list arms;    /* of which no two can be rewritten */
    expr_list pending; /* a stack of dims that are yet to join them */
};

static bool is_plain(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, expr_flags(cx, e) & HAS_MAX ? e : ZERO);
    FOR_TERMS (term, poly)
        if (expr_kind(cx, term->monomial) == NODE_MAX)
            return false;
    return true;
}

sd_expr plain_part(sd_ctx *cx, sd_expr e)
{
    if (is_plain(cx, e))
        return e;
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    sum.constant = poly.constant;
    FOR_TERMS (term, poly)
        if (expr_kind(cx, term->monomial) != NODE_MAX)
            sum_add(&sum, term->coefficient, term->monomial);
    return sum_finish(&sum);
}

struct extremum as_extremum(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, expr_flags(cx, e) & HAS_MAX ? e : ZERO);
    const struct term *found = NULL;
    FOR_TERMS (term, poly) {
        if (expr_kind(cx, term->monomial) != NODE_MAX)
            continue;
        if (found)
            return (struct extremum){0};
        found = term;
    }
    if (!found)
        return (struct extremum){0};
    return (struct extremum){found->monomial, plain_part(cx, e), found->coefficient,
                             atom_arity(cx, found->monomial)};
}

struct extremum extremum_in(sd_ctx *cx, sd_expr e, sd_expr atom)
{
    if (expr_kind(cx, atom) != NODE_MAX)
        return (struct extremum){0};
    struct division split = poly_divide(cx, e, atom);
    if (failed(cx) || !expr_is_constant(cx, split.quotient) || split.quotient == ZERO)
        return (struct extremum){0};
    return (struct extremum){atom, split.remainder, expr_constant(cx, split.quotient),
                             atom_arity(cx, atom)};
}

expr_list extremum_arms(sd_ctx *cx, struct extremum extremum)
{
    expr_list arms = {0};
    for (uint32_t i = 0; i < extremum.count; i++)
        (void)vec_push(cx, &arms, extremum_arm(cx, extremum, i));
    return arms;
}

/* Whether a - b leads with a positive coefficient: an order that shifting and scaling keep. */
static bool comes_before(const sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct poly x = expr_poly(cx, a), y = expr_poly(cx, b);
    for (uint32_t i = 0; i < x.count || i < y.count; i++) {
        int order = i == x.count   ? 1
                    : i == y.count ? -1
                                   : monomial_compare(cx, x.terms[i].monomial, y.terms[i].monomial);
        order = num_compare(order <= 0 ? x.terms[i].coefficient : 0,
                            order >= 0 ? y.terms[i].coefficient : 0);
        if (order)
            return order > 0;
    }
    return num_compare(x.constant, y.constant) > 0;
}

static void sort_arms(const sd_ctx *cx, sd_expr *arms, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        sd_expr arm = arms[i];
        size_t at = i;
        for (; at && comes_before(cx, arm, arms[at - 1]); at--)
            arms[at] = arms[at - 1];
        arms[at] = arm;
    }
}

/* The largest of arms that need no rewriting, which are overwritten. The last plain one becomes 0,
 * by max(k*A + t, k*B + t) = k*max(A, B) + t for k > 0. */
static sd_expr intern_max(sd_ctx *cx, sd_expr *arms, size_t count)
{
    if (failed(cx) || !arms)
        return SD_POISON;
    if (count == 1)
        return arms[0];
    sort_arms(cx, arms, count);
    size_t last = count - 1;
    while (last && !is_plain(cx, arms[last]))
        last--;
    sd_expr shift = plain_part(cx, arms[last]);
    num scale = 0;
    for (size_t i = 0; i < count; i++) {
        arms[i] = sd_sub(cx, arms[i], shift);
        scale = expr_content(cx, arms[i], num_gcd(cx, scale, expr_constant(cx, arms[i])));
    }
    for (size_t i = 0; i < count; i++)
        arms[i] = expr_shrink(cx, arms[i], scale);
    return expr_combine(cx, 1, shift, scale, intern_operator(cx, NODE_MAX, arms, count, HAS_MAX));
}

/* max(e, 0) for a plain `e`, which is the common case and needs no lists. */
static sd_expr plain_positive_part(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    struct range range = expr_range(cx, e, knowledge);
    if (range.low >= 0 && (range.high > 0 || expr_leading(cx, e) > 0))
        return e;
    if (range.high <= 0)
        return ZERO;
    if (knowledge == ALL_FACTS)
        return plain_positive_part(cx, e, DECLARED_BOUNDS);
    return intern_max(cx, (sd_expr[]){e, ZERO}, 2);
}

/* Whether a >= b is shown. Bounds alone miss min(x, y) >= min(x, y, z). */
static bool dominates(const struct gathering *g, sd_expr a, sd_expr b)
{
    sd_ctx *cx = g->cx;
    sd_expr difference = sd_sub(cx, a, b);
    struct range range = expr_range(cx, difference, g->knowledge);
    if (range.low >= 0 || range.high < 0 || expr_weight(cx, difference) > MAX_OPENED_WEIGHT)
        return range.low >= 0;
    struct extremum above = as_extremum(cx, a), below = as_extremum(cx, b);
    if (!above.count || !below.count || (above.slope > 0 && below.slope < 0))
        return false;
    bool all = true;
    for (uint32_t i = 0; all && i < (above.slope < 0 ? above.count : below.count); i++)
        all = above.slope < 0 ? dominates(g, extremum_arm(cx, above, i), b)
                              : dominates(g, a, extremum_arm(cx, below, i));
    return all;
}

/* The terms that are multiples of a Max, and the same in both dims. */
static sd_expr shared_extrema(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct poly x = expr_poly(cx, a), y = expr_poly(cx, b);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, x) {
        if (expr_kind(cx, term->monomial) != NODE_MAX)
            continue;
        FOR_TERMS (other, y)
            if (term->monomial == other->monomial &&
                num_equal(term->coefficient, other->coefficient))
                sum_add(&sum, term->coefficient, term->monomial);
    }
    return sum_finish(&sum);
}

/* Takes `e` out of the list, and says whether it was there. */
static bool take_out(expr_list *list, sd_expr e)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->at[i] == e) {
            list->at[i] = list->at[--list->count];
            return true;
        }
    }
    return false;
}

/* max(min(s, x), min(s, y)) = min(s, max(x, y)). Poison if the two share no arm. */
static sd_expr factor_shared_arms(const struct gathering *g, sd_expr a, sd_expr b)
{
    sd_ctx *cx = g->cx;
    expr_list x = extremum_arms(cx, as_extremum(cx, a)), y = extremum_arms(cx, as_extremum(cx, b));
    expr_list shared = {0};
    for (size_t i = x.count; i--;)
        if (take_out(&y, x.at[i]) && vec_push(cx, &shared, x.at[i]))
            take_out(&x, x.at[i]);
    sd_expr result = SD_POISON;
    if (shared.count && x.count && y.count) {
        sd_expr own[] = {extremum_of(cx, -1, x.at, x.count, g->knowledge),
                         extremum_of(cx, -1, y.at, y.count, g->knowledge)};
        (void)vec_push(cx, &shared, extremum_of(cx, 1, own, 2, g->knowledge));
        result = extremum_of(cx, -1, shared.at, shared.count, g->knowledge);
    }
    vec_free(cx, &x);
    vec_free(cx, &y);
    vec_free(cx, &shared);
    return result;
}

/* A dim that equals `e` wherever either is above `floor`, as in max(min(max(x, f), y), f), whose
 * inner f is idle. This keeps a clamp of a clamp from nesting. */
static sd_expr without_idle_arms(const struct gathering *g, sd_expr e, sd_expr floor)
{
    sd_ctx *cx = g->cx;
    struct extremum nest = as_extremum(cx, e);
    expr_list kept = {0};
    bool changed = false;
    for (uint32_t i = 0; i < nest.count && !failed(cx); i++) {
        sd_expr arm = extremum_arm(cx, nest, i);
        bool idle = nest.slope > 0 && dominates(g, floor, arm);
        sd_expr simpler = idle ? SD_POISON : without_idle_arms(g, arm, floor);
        changed |= simpler != arm;
        if (!idle)
            (void)vec_push(cx, &kept, simpler);
    }
    if (changed)
        e = kept.count ? extremum_of(cx, nest.slope, kept.at, kept.count, g->knowledge) : floor;
    vec_free(cx, &kept);
    return e;
}

/* Rewrites max(*a, *b), of which neither is itself a max, and says whether it did. One of the two
 * may become poison, which stands for nothing. */
static bool rewrite_pair(const struct gathering *g, sd_expr *a, sd_expr *b)
{
    sd_ctx *cx = g->cx;
    sd_expr x = *a, y = *b;
    sd_expr one = dominates(g, x, y) ? x : dominates(g, y, x) ? y : SD_POISON;
    if (!one && is_plain(cx, x) && is_plain(cx, y))
        return false;
    sd_expr shared = one ? ZERO : shared_extrema(cx, x, y);
    if (shared != ZERO) {
        sd_expr own[] = {sd_sub(cx, x, shared), sd_sub(cx, y, shared)};
        one = sd_add(cx, shared, extremum_of(cx, 1, own, 2, g->knowledge));
    }
    if (!one && expr_weight(cx, sd_sub(cx, x, y)) > MAX_OPENED_WEIGHT)
        return false;
    one = one ? one : factor_shared_arms(g, x, y);
    *a = one ? one : without_idle_arms(g, x, y);
    *b = one ? SD_POISON : *a != x ? y : without_idle_arms(g, y, x);
    return *a != x || *b != y;
}

static void add_arm(struct gathering *g, sd_expr arm)
{
    sd_ctx *cx = g->cx;
    for (size_t i = g->arms.count; i-- && !failed(cx);) {
        sd_expr other = g->arms.at[i], pair[] = {arm, other};
        sort_arms(cx, pair, 2);
        if (!rewrite_pair(g, &pair[0], &pair[1]))
            continue;
        if (pair[0] == other && !pair[1])
            return;
        take_out(&g->arms, other);
        if (pair[0] == arm && !pair[1])
            continue;
        for (int j = 0; j < 2 && pair[j]; j++)
            (void)vec_push(cx, &g->pending, pair[j]);
        return;
    }
    if (g->arms.count == MAX_ARMS)
        record_error(cx, SD_ERR_LIMIT, "a min or max would pass the limit of %d operands",
                     MAX_ARMS);
    (void)vec_push(cx, &g->arms, arm);
}

/* The arms of the longest max among the dims are already known to need no rewriting. */
static void start_with_longest(struct gathering *g)
{
    struct extremum longest = {0};
    size_t place = 0;
    for (size_t i = 0; i < g->pending.count; i++) {
        struct extremum next = as_extremum(g->cx, g->pending.at[i]);
        if (next.slope > 0 && next.count > longest.count) {
            longest = next;
            place = i;
        }
    }
    if (longest.count) {
        g->arms = extremum_arms(g->cx, longest);
        take_out(&g->pending, g->pending.at[place]);
    }
}

static sd_expr largest_pending(struct gathering *g)
{
    sd_ctx *cx = g->cx;
    sort_arms(cx, g->pending.at, g->pending.count);
    if (g->knowledge == DECLARED_BOUNDS)
        start_with_longest(g);
    while (g->pending.count && !failed(cx)) {
        sd_expr next = g->pending.at[--g->pending.count];
        struct extremum inner = as_extremum(cx, next);
        if (inner.slope <= 0)
            add_arm(g, next);
        for (uint32_t i = 0; inner.slope > 0 && i < inner.count; i++)
            (void)vec_push(cx, &g->pending, extremum_arm(cx, inner, i));
    }
    return g->knowledge == DECLARED_BOUNDS
               ? intern_max(cx, g->arms.at, g->arms.count)
               : extremum_of(cx, 1, g->arms.at, g->arms.count, DECLARED_BOUNDS);
}

/* The extremum of two dims if it can be had without taking either apart, and otherwise poison. */
static sd_expr extremum_of_two(sd_ctx *cx, num sign, sd_expr a, sd_expr b, enum knowledge knowledge)
{
    sd_expr excess = sd_sub(cx, a, b);
    if (is_plain(cx, excess)) {
        excess = plain_positive_part(cx, excess, knowledge);
        return sign > 0 ? sd_add(cx, b, excess) : sd_sub(cx, a, excess);
    }
    if (knowledge == DECLARED_BOUNDS)
        return SD_POISON;
    /* A fact about a whole min or max may say nothing of any one arm. */
    struct range range = expr_range(cx, excess, ALL_FACTS);
    return range.low < 0 && range.high > 0 ? SD_POISON : (range.low >= 0) == (sign > 0) ? a : b;
}

sd_expr extremum_of(sd_ctx *cx, num sign, const sd_expr *dims, size_t count,
                    enum knowledge knowledge)
{
    if (failed(cx) || count == 1)
        return failed(cx) ? SD_POISON : dims[0];
    sign = sign > 0 ? 1 : -1;
    sd_expr result =
        count == 2 ? extremum_of_two(cx, sign, dims[0], dims[1], knowledge) : SD_POISON;
    if (result || failed(cx))
        return result;
    struct gathering g = {cx, knowledge};
    for (size_t i = 0; i < count; i++)
        (void)vec_push(cx, &g.pending, expr_scale(cx, sign, dims[i]));
    result = expr_scale(cx, sign, largest_pending(&g));
    vec_free(cx, &g.arms);
    vec_free(cx, &g.pending);
    return result;
}

sd_expr expr_positive_part(sd_ctx *cx, sd_expr e, enum knowledge knowledge)
{
    return extremum_of(cx, 1, (sd_expr[]){e, ZERO}, 2, knowledge);
}

sd_expr sd_max(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return extremum_of(cx, 1, (sd_expr[]){a, b}, 2, DECLARED_BOUNDS);
}

sd_expr sd_min(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return extremum_of(cx, -1, (sd_expr[]){a, b}, 2, DECLARED_BOUNDS);
}

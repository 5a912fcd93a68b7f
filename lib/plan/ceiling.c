/* Interval arithmetic whose ends are dims. */
#include "plan/ceiling.h"
#include "expr/extremum.h"

enum { MAX_CEILING_DEPTH = 256 }; /* of atoms within atoms, and unknowns bounded by others */

/* Poison stands for no bound. */
struct span {
    sd_expr low, high;
};

static struct span span_of(struct ceiling *ceiling, sd_expr e);

void note_bounded(struct ceiling *ceiling, struct sd_remark note)
{
    sd_ctx *cx = ceiling->inf->cx;
    uint64_t key = (uintptr_t)note.origin | 1;
    if (!map_find(&ceiling->noted, key) && map_put(cx, &ceiling->noted, key, true))
        (void)vec_push(cx, ceiling->bounded, with_node(ceiling->inf, note));
}

static bool never_negative(sd_ctx *cx, sd_expr e)
{
    return e && known_range(cx, e).low >= 0;
}

static sd_expr both(sd_ctx *cx, sd_expr (*operation)(sd_ctx *, sd_expr, sd_expr), sd_expr a,
                    sd_expr b)
{
    return a && b ? operation(cx, a, b) : SD_POISON;
}

static struct span span_of_unknown(struct ceiling *ceiling, sd_expr symbol)
{
    sd_ctx *cx = ceiling->inf->cx;
    if (map_find(&ceiling->kept, symbol))
        return (struct span){symbol, symbol};
    const struct sd_remark *cause = cause_of(ceiling->inf, symbol);
    sd_expr most = unknown_bound(cx, symbol);
    num low = symbol_low(cx, symbol);
    note_bounded(ceiling, NOTE(.text = cause ? cause->text : cause_text(cause_of_dim(cx, symbol)),
                               .origin = cause ? cause->origin : ceiling->origin));
    return (struct span){num_is_finite(low) ? expr_num(cx, low) : SD_POISON,
                         most ? span_of(ceiling, most).high : SD_POISON};
}

/* Only of factors that are never negative. */
static struct span span_product(sd_ctx *cx, struct span a, struct span b)
{
    if (!never_negative(cx, a.low) || !never_negative(cx, b.low))
        return (struct span){0};
    return (struct span){sd_mul(cx, a.low, b.low), both(cx, sd_mul, a.high, b.high)};
}

/* A divisor is not 0 in a run that succeeds, so one that is never negative is at least 1. */
static struct span span_quotient(sd_ctx *cx, struct span top, struct span bottom)
{
    if (!never_negative(cx, bottom.low))
        return (struct span){0};
    sd_expr least = sd_max(cx, bottom.low, ONE);
    if (bottom.low == bottom.high)
        return (struct span){both(cx, expr_divide_positive, top.low, least),
                             both(cx, expr_divide_positive, top.high, least)};
    return (struct span){both(cx, sd_min, top.low, ZERO),
                         both(cx, expr_divide_positive, both(cx, sd_max, top.high, ZERO), least)};
}

static struct span span_of_monomial(struct ceiling *ceiling, sd_expr monomial)
{
    sd_ctx *cx = ceiling->inf->cx;
    struct span product = {ONE, ONE};
    for (unsigned i = 0; i < expr_degree(cx, monomial); i++)
        product = span_product(cx, product, span_of(ceiling, monomial_atoms(cx, monomial)[i]));
    return product;
}

static struct span span_of_sum(struct ceiling *ceiling, sd_expr e)
{
    sd_ctx *cx = ceiling->inf->cx;
    struct poly poly = expr_poly(cx, e);
    struct span sum = {expr_num(cx, poly.constant), expr_num(cx, poly.constant)};
    FOR_TERMS (term, poly) {
        struct span own = span_of(ceiling, term->monomial);
        sd_expr factor = expr_num(cx, term->coefficient);
        bool turns = term->coefficient < 0;
        sum.low = both(cx, sd_add, sum.low, both(cx, sd_mul, factor, turns ? own.high : own.low));
        sum.high = both(cx, sd_add, sum.high, both(cx, sd_mul, factor, turns ? own.low : own.high));
    }
    return sum;
}

/* min(n, u) is stored as n - Max(n - u, 0), or as u less a Max, whose parts have no common bound.
 */
static struct span span_of_arms(struct ceiling *ceiling, struct extremum extremum)
{
    sd_ctx *cx = ceiling->inf->cx;
    sd_expr (*pick)(sd_ctx *, sd_expr, sd_expr) = extremum.slope > 0 ? sd_max : sd_min;
    /* One arm is enough to bound a maximum from below, or a minimum from above. */
    sd_expr easy = SD_POISON, hard = SD_POISON;
    for (uint32_t i = 0; i < extremum.count; i++) {
        struct span arm = span_of(ceiling, extremum_arm(cx, extremum, i));
        sd_expr near = extremum.slope > 0 ? arm.low : arm.high,
                far = extremum.slope > 0 ? arm.high : arm.low;
        easy = easy && near ? pick(cx, easy, near) : easy ? easy : near;
        hard = i ? both(cx, pick, hard, far) : far;
    }
    return extremum.slope > 0 ? (struct span){easy, hard} : (struct span){hard, easy};
}

static struct span work_out_span(struct ceiling *ceiling, sd_expr e)
{
    sd_ctx *cx = ceiling->inf->cx;
    enum node_kind kind = expr_kind(cx, e);
    struct extremum extremum = as_extremum(cx, e);
    if (extremum.count)
        return span_of_arms(ceiling, extremum);
    if (kind == NODE_SYMBOL)
        return span_of_unknown(ceiling, e);
    if (kind == NODE_MONOMIAL)
        return span_of_monomial(ceiling, e);
    if (kind == NODE_SUM)
        return span_of_sum(ceiling, e);
    if (kind != NODE_DIV && kind != NODE_PRODUCT)
        return (struct span){0};
    return (kind == NODE_DIV ? span_quotient : span_product)(
        cx, span_of(ceiling, atom_operand(cx, e, 0)), span_of(ceiling, atom_operand(cx, e, 1)));
}

static struct span span_of(struct ceiling *ceiling, sd_expr e)
{
    sd_ctx *cx = ceiling->inf->cx;
    if (!(expr_flags(cx, e) & HAS_HIDDEN))
        return (struct span){e, e};
    const uint64_t *cached = map_find(&ceiling->spans, e);
    if (cached)
        return (struct span){(sd_expr)(*cached >> 32), (sd_expr)*cached};
    if (failed(cx) || ceiling->depth == MAX_CEILING_DEPTH)
        return (struct span){0};
    ceiling->depth++;
    struct span span = work_out_span(ceiling, e);
    ceiling->depth--;
    if (recover(cx, SD_ERR_LIMIT) || failed(cx))
        span = (struct span){0};
    map_put(cx, &ceiling->spans, e, (uint64_t)span.low << 32 | span.high);
    return span;
}

sd_expr ceiling_of(struct ceiling *ceiling, sd_expr e)
{
    return failed(ceiling->inf->cx) ? SD_POISON : span_of(ceiling, e).high;
}

void ceiling_free(struct ceiling *ceiling)
{
    map_free(ceiling->inf->cx, &ceiling->kept);
    map_free(ceiling->inf->cx, &ceiling->spans);
    map_free(ceiling->inf->cx, &ceiling->noted);
}

/* Shows that one moment has at least the bytes of another. What they share cancels, and each unit
 * that is left of the smaller is paid for with units of the larger, at a rate that holds at all
 * sizes. The rate is a product of ratios between single factors, which are linear questions. */
#include "plan/peak.h"

enum {
    MAX_PEAK_PROOFS = 4096,
    MAX_PROVED_WEIGHT = 40,
    RATIO_PARTS = 32, /* a ratio of factors is a multiple of one such part */
    MAX_FACTOR_RATIO = 32,
    BLEND_PARTS = 64 /* in which bytes are shared out */
};

static const struct ratio no_ratio = {1, 0};

static bool share_a_symbol(sd_ctx *cx, sd_expr a, sd_expr b)
{
    expr_list symbols = expr_symbols(cx, a);
    bool shared = false;
    for (size_t i = 0; i < symbols.count && !shared; i++)
        shared = expr_contains(cx, b, symbols.at[i]);
    vec_free(cx, &symbols);
    return shared;
}

static bool within_parts(struct peak *peak, sd_expr small, sd_expr large, num parts)
{
    sd_ctx *cx = peak->cx;
    sd_expr spare = expr_combine(cx, parts, large, -RATIO_PARTS, small);
    /* The prover can take long over these. */
    if (expr_degree(cx, spare) > 1 || expr_weight(cx, spare) > MAX_PROVED_WEIGHT)
        return quick_compare(cx, spare, SD_GE, ZERO) == ALWAYS;
    return peak->proofs++ < MAX_PEAK_PROOFS && holds(cx, sd_compare(cx, spare, SD_GE, ZERO));
}

/* The fewest parts of `large` that are shown to hold `small`, or 0. */
static num search_parts(struct peak *peak, sd_expr small, sd_expr large)
{
    num too_few = 0, enough = (num)RATIO_PARTS * MAX_FACTOR_RATIO;
    if (!share_a_symbol(peak->cx, small, large))
        return 0;
    if (within_parts(peak, small, large, RATIO_PARTS))
        enough = RATIO_PARTS;
    else if (within_parts(peak, small, large, enough))
        too_few = RATIO_PARTS;
    else
        return 0;
    for (num parts = enough - 1; parts > too_few; parts = (too_few + enough) / 2)
        *(within_parts(peak, small, large, parts) ? &enough : &too_few) = parts;
    return enough;
}

static num parts_needed(struct peak *peak, sd_expr small, sd_expr large)
{
    uint64_t key = (uint64_t)small << 32 | large;
    if (!map_find(&peak->factor_ratios, key))
        map_put(peak->cx, &peak->factor_ratios, key, (uint64_t)search_parts(peak, small, large));
    return (num)map_get(&peak->factor_ratios, key);
}

static void scale_ratio(sd_ctx *cx, struct ratio *ratio, num top, num bottom)
{
    if (num_is_finite(top) && num_is_finite(bottom) && top > 0 && bottom > 0)
        *ratio = (struct ratio){num_mul(cx, ratio->top, top), num_mul(cx, ratio->bottom, bottom)};
    else
        *ratio = no_ratio;
}

/* Takes a factor out of the list, if it is there. */
static bool cancel(expr_list *factors, sd_expr factor)
{
    for (size_t i = 0; i < factors->count; i++) {
        if (factors->at[i] == factor) {
            factors->at[i] = factors->at[--factors->count];
            return true;
        }
    }
    return false;
}

/* Sets a factor against the one of `larger` that holds it best, or else takes its bound. */
static void match_factor(struct peak *peak, sd_expr factor, expr_list *larger, struct ratio *ratio)
{
    sd_expr best = SD_POISON;
    num fewest = 0;
    for (size_t i = 0; i < larger->count; i++) {
        num parts = parts_needed(peak, factor, larger->at[i]);
        if (parts && (!fewest || parts < fewest)) {
            best = larger->at[i];
            fewest = parts;
        }
    }
    if (cancel(larger, best))
        scale_ratio(peak->cx, ratio, fewest, RATIO_PARTS);
    else
        scale_ratio(peak->cx, ratio, known_range(peak->cx, factor).high, 1);
}

/* An r with small <= r*large. */
static struct ratio work_out_ratio(struct peak *peak, struct unit small, struct unit large)
{
    sd_ctx *cx = peak->cx;
    expr_list smaller = {0}, larger = {0};
    for (uint32_t i = 0; i < large.count; i++)
        (void)vec_push(cx, &larger, large.factors[i]);
    for (uint32_t i = 0; i < small.count; i++)
        if (!cancel(&larger, small.factors[i]))
            (void)vec_push(cx, &smaller, small.factors[i]);
    struct ratio ratio = {1, 1};
    for (size_t i = 0; i < smaller.count && ratio.bottom; i++)
        match_factor(peak, smaller.at[i], &larger, &ratio);
    for (size_t i = 0; i < larger.count && ratio.bottom; i++)
        scale_ratio(cx, &ratio, 1, known_range(cx, larger.at[i]).low);
    vec_free(cx, &smaller);
    vec_free(cx, &larger);
    return ratio;
}

static struct ratio ratio_of(struct peak *peak, uint32_t small, uint32_t large)
{
    uint64_t key = ((uint64_t)small + 1) << 32 | large;
    if (!map_find(&peak->unit_ratios, key)) {
        struct ratio ratio = work_out_ratio(peak, peak->units.at[small], peak->units.at[large]);
        if (vec_push(peak->cx, &peak->ratios, ratio))
            map_put(peak->cx, &peak->unit_ratios, key, peak->ratios.count - 1);
    }
    return failed(peak->cx) ? no_ratio : peak->ratios.at[map_get(&peak->unit_ratios, key)];
}

/* Inserts a load among others, of which those with the fewest factors come first. */
static void insert_load(const struct peak *peak, struct load *loads, size_t *count,
                        struct load load)
{
    size_t at = (*count)++;
    for (; at && peak->units.at[loads[at - 1].unit].count > peak->units.at[load.unit].count; at--)
        loads[at] = loads[at - 1];
    loads[at] = load;
}

/* A multiple of a moment's loads, being read. */
struct share {
    const struct moment *moment;
    num times;
    uint32_t next;
};

static uint32_t next_unit(const struct share *shares, size_t count)
{
    uint32_t unit = UINT32_MAX;
    for (const struct share *share = shares; share < shares + count; share++)
        if (share->next < share->moment->count && share->moment->loads[share->next].unit < unit)
            unit = share->moment->loads[share->next].unit;
    return unit;
}

/* Adds the shares up, into a surplus and a deficit. */
static bool balance(struct peak *peak, struct share *shares, size_t count)
{
    sd_ctx *cx = peak->cx;
    peak->surplus.count = peak->deficit.count = 0;
    if (!vec_reserve(cx, &peak->surplus, peak->units.count) ||
        !vec_reserve(cx, &peak->deficit, peak->units.count))
        return false;
    for (uint32_t unit; (unit = next_unit(shares, count)) != UINT32_MAX;) {
        num sum = 0;
        for (struct share *share = shares; share < shares + count; share++)
            if (next_unit(share, 1) == unit)
                sum = num_add(
                    cx, sum, num_mul(cx, share->times, share->moment->loads[share->next++].amount));
        if (sum > 0)
            insert_load(peak, peak->surplus.at, &peak->surplus.count, (struct load){unit, sum});
        else if (sum < 0)
            insert_load(peak, peak->deficit.at, &peak->deficit.count, (struct load){unit, -sum});
    }
    peak->steps += peak->surplus.count * peak->deficit.count;
    return !failed(cx);
}

/* Amounts are rounded against the claim. */
static bool pay_for(struct peak *peak, struct load debt)
{
    sd_ctx *cx = peak->cx;
    for (size_t i = 0; i < peak->surplus.count && debt.amount > 0; i++) {
        struct load *means = &peak->surplus.at[i];
        struct ratio rate = means->amount ? ratio_of(peak, debt.unit, means->unit) : no_ratio;
        if (!rate.bottom)
            continue;
        num paid = num_min(means->amount,
                           num_ceildiv(cx, num_mul(cx, debt.amount, rate.top), rate.bottom));
        means->amount = num_sub(cx, means->amount, paid);
        debt.amount =
            num_sub(cx, debt.amount, num_floordiv(cx, num_mul(cx, paid, rate.bottom), rate.top));
    }
    return debt.amount <= 0;
}

static bool is_solvent(struct peak *peak, struct share *shares, size_t count)
{
    bool paid = !failed(peak->cx) && balance(peak, shares, count);
    for (size_t i = peak->deficit.count; paid && i--;)
        paid = pay_for(peak, peak->deficit.at[i]);
    return paid && !failed(peak->cx);
}

bool dominates(struct peak *peak, const struct moment *a, const struct moment *b)
{
    return is_solvent(peak, (struct share[]){{a, BLEND_PARTS}, {b, -BLEND_PARTS}}, 2);
}

/* The greater of two is at least any mean of them. */
bool blend_dominates(struct peak *peak, const struct moment *a, const struct moment *other,
                     const struct moment *b)
{
    static const num weights[] = {2, 12, 32, 52, 62};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        struct share shares[] = {
            {a, weights[i]}, {other, BLEND_PARTS - weights[i]}, {b, -BLEND_PARTS}};
        if (is_solvent(peak, shares, COUNT_OF(shares)))
            return true;
    }
    return false;
}

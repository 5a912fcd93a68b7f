/* Spells an index that was split into digits and joined again as those digits.
 *
 * Multiplied out, 4096*(i % 4096) + i//4096 is 4096*i - 16777215*(i//4096), which has no more
 * operations but passes through far larger values. Where that is so, nothing else is offered. */
#include "expr/numeral.h"
#include "expr/spell.h"

enum {
    MAX_NUMERAL_TERMS = 64,
    TYPICAL_SIZE = 16, /* of a symbolic radix */
    WASTEFUL = 3       /* times the size of a sum, for its terms */
};

static num typical_size(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    num total = num_abs(poly.constant);
    FOR_TERMS (term, poly) {
        num size = num_abs(term->coefficient);
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++)
            size = num_mul(cx, size, TYPICAL_SIZE);
        total = num_add(cx, total, size);
    }
    return total;
}

/* Whether the terms of the polynomial outgrow both the index and their own sum. Each size is for
 * one step of the highest digit. */
static bool terms_outgrow(sd_ctx *cx, const struct numeral *numeral)
{
    num index = 1, added = 0, subtracted = 0;
    for (uint32_t i = numeral->count; i--;) {
        struct digit digit = numeral->digits[i];
        index = digit.radix ? num_mul(cx, index, typical_size(cx, digit.radix)) : index;
        num *side = expr_leading(cx, digit.slope) < 0 ? &subtracted : &added;
        *side = num_add(cx, *side, num_mul(cx, index, typical_size(cx, digit.slope)));
    }
    num terms = num_max(added, subtracted);
    num sum = typical_size(cx, numeral->digits[numeral->count - 1].weight);
    return num_compare(terms, index) > 0 &&
           (num_compare(sum, index) <= 0 || num_compare(num_mul(cx, WASTEFUL, sum), terms) <= 0);
}

/* Keeps the digits as a sum, the weightiest first. */
static void spell_places(struct search *search, const struct digit *digits, uint32_t count)
{
    sd_ctx *cx = search->cx;
    sd_expr places[MAX_DIGITS];
    num sizes[MAX_DIGITS];
    for (uint32_t i = 0; i < count; i++) {
        num size = typical_size(cx, digits[i].weight);
        uint32_t at = i;
        for (; at && num_compare(sizes[at - 1], size) < 0; at--) {
            places[at] = places[at - 1];
            sizes[at] = sizes[at - 1];
        }
        places[at] = sd_mul(cx, digits[i].weight, digits[i].value);
        sizes[at] = size;
    }
    spelling_keep_sum(search, places, count);
}

/* Horner's rule: once the lowest place is apart, the others may share a symbolic radix. */
static void spell_nested(struct search *search, const struct digit *digits, uint32_t count)
{
    sd_ctx *cx = search->cx;
    for (uint32_t i = 0; count > 2 && i < count; i++) {
        sd_expr low = sd_mul(cx, digits[i].weight, digits[i].value);
        sd_expr high = sd_sub(cx, search->e, low);
        const struct factors *factors = expr_factors(cx, high);
        bool shared =
            factors->count > 1 || (num_abs(factors->scale) > 1 && expr_degree(cx, high) > 1);
        if (expr_is_constant(cx, digits[i].weight) && shared &&
            expr_poly(cx, high).count < expr_poly(cx, search->e).count)
            spelling_keep_sum(search, (sd_expr[]){high, low}, 2);
    }
}

static void spell_one_digit(struct search *search, struct digit digit)
{
    if (digit.weight == ONE)
        spelling_offer(search, SD_MOD, digit.source, digit.radix);
    else
        spelling_offer_product(search, digit.weight, digit.value);
}

/* Leaves out the digits that have no weight, and returns how many are left. */
static uint32_t weighty_digits(struct numeral *numeral)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < numeral->count; i++)
        if (numeral->digits[i].weight != ZERO)
            numeral->digits[count++] = numeral->digits[i];
    return count;
}

/* Whether the rest is made of the dim's own terms, and so is simpler than it. */
static bool is_part_of(sd_ctx *cx, sd_expr rest, sd_expr e)
{
    return expr_poly(cx, sd_sub(cx, e, rest)).count + expr_poly(cx, rest).count ==
           expr_poly(cx, e).count;
}

bool spell_digits(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr e = search->e, floor = expr_deepest_atom(cx, e);
    struct numeral numeral;
    if (expr_kind(cx, floor) != NODE_DIV || expr_flags(cx, e) & HAS_PRODUCT ||
        expr_poly(cx, e).count < 2 || expr_poly(cx, e).count > MAX_NUMERAL_TERMS ||
        !numeral_of(cx, e, floor, &numeral) || !is_part_of(cx, numeral.rest, e))
        return false;
    /* Other floors of the index may have a better claim to its multiples. */
    sd_expr index = expr_deepest_atom(cx, numeral.digits[0].source);
    bool outgrow = terms_outgrow(cx, &numeral) && !expr_contains(cx, numeral.rest, index);
    uint32_t count = weighty_digits(&numeral);
    if (!count || !numeral.digits[0].radix)
        return false;
    if (numeral.rest != ZERO) {
        spelling_keep_sum(search, (sd_expr[]){sd_sub(cx, e, numeral.rest), numeral.rest}, 2);
    } else if (count == 1) {
        spell_one_digit(search, numeral.digits[0]);
    } else {
        spell_places(search, numeral.digits, count);
        spell_nested(search, numeral.digits, count);
    }
    return search->best.kind && outgrow && count > 1;
}

bool spell_beside_digits(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr e = search->e, floor = expr_deepest_atom(cx, e);
    if (expr_kind(cx, floor) != NODE_DIV || expr_degree(cx, e) > 1 ||
        expr_flags(cx, e) != HAS_DIV || expr_poly(cx, e).count > MAX_NUMERAL_TERMS)
        return false;
    sd_expr top = atom_operand(cx, floor, 0), bottom = atom_operand(cx, floor, 1);
    num slope = expr_coefficient(cx, e, floor), radix = expr_constant(cx, bottom);
    if (!expr_is_constant(cx, bottom) || !has_scaled_floor(cx, top) ||
        !has_scaled_floor(cx, expr_combine(cx, 1, e, -slope, floor)))
        return false;
    /* A large negative slope is the trace of a remainder. */
    num weight = num_compare(-slope, radix) >= 0 ? num_ceildiv(cx, -slope, radix) : 0;
    sd_expr parts[] = {expr_scale(cx, weight, sd_mod(cx, top, bottom)),
                       expr_scale(cx, num_add(cx, slope, num_mul(cx, weight, radix)), floor), e};
    parts[2] = sd_sub(cx, e, sd_add(cx, parts[0], parts[1]));
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] != ZERO)
            parts[count++] = parts[i];
    if (count > 1)
        spelling_keep_sum(search, parts, count);
    return count > 1;
}

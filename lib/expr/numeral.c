/* Finds the digits of an index in a polynomial, where the canonical form has multiplied them out.
 */
#include "expr/numeral.h"

enum { MAX_DIVIDEND_TERMS = 32 }; /* with more, its digits are not looked for */

static sd_expr divisor_of(const sd_ctx *cx, sd_expr floor)
{
    return atom_operand(cx, floor, 1);
}

/* Whether `high` is `low` divided further, give or take what the canonical form moves outside. */
static bool is_above(sd_ctx *cx, sd_expr high, sd_expr low)
{
    return high != low && poly_quotient(cx, divisor_of(cx, high), divisor_of(cx, low)) &&
           expr_deepest_atom(cx, sd_floordiv(cx, atom_operand(cx, high, 0), divisor_of(cx, low))) ==
               low;
}

/* The nearest floor of `e` above `floor`, or else below it. Poison if there is none. */
static sd_expr neighbour(sd_ctx *cx, sd_expr e, sd_expr floor, bool above)
{
    struct poly poly = expr_poly(cx, e);
    sd_expr nearest = SD_POISON;
    FOR_TERMS (term, poly) {
        sd_expr other = expr_deepest_atom(cx, term->monomial);
        if (expr_kind(cx, other) != NODE_DIV ||
            !is_above(cx, above ? other : floor, above ? floor : other))
            continue;
        if (!nearest || is_above(cx, above ? nearest : other, above ? other : nearest))
            nearest = other;
    }
    return nearest;
}

/* Moves the multiple of `source` that holds its deepest atom from the rest to a new digit. */
static void take_digit(sd_ctx *cx, struct numeral *numeral, sd_expr source, sd_expr radix)
{
    sd_expr atom = expr_deepest_atom(cx, source), slope = SD_POISON;
    if (atom)
        slope = poly_quotient(cx, poly_divide(cx, numeral->rest, atom).quotient,
                              poly_divide(cx, source, atom).quotient);
    slope = slope ? slope : ZERO;
    numeral->rest = sd_sub(cx, numeral->rest, sd_mul(cx, slope, source));
    sd_expr value = radix ? sd_mod(cx, source, radix) : source;
    numeral->digits[numeral->count++] = (struct digit){source, radix, value, .slope = slope};
}

/* The dividend of a floor, or its mirror image if that is the one that counts up. */
static sd_expr index_of(sd_ctx *cx, sd_expr floor)
{
    sd_expr top = atom_operand(cx, floor, 0), atom = expr_deepest_atom(cx, top);
    num slope = atom ? expr_leading(cx, poly_divide(cx, top, atom).quotient) : 0;
    /* A remainder counts up though it subtracts a multiple of its floor. */
    bool down = expr_kind(cx, atom) == NODE_DIV ? slope == -1 : slope < 0;
    return down ? sd_sub(cx, expr_offset(cx, divisor_of(cx, floor), -1), top) : top;
}

/* Takes the digits from `floor` down. A floor that could not merge with its dividend, since a
 * divisor may be zero, goes on with that. */
static void take_digits(sd_ctx *cx, struct numeral *numeral, sd_expr e, sd_expr floor)
{
    sd_expr index = index_of(cx, floor);
    take_digit(cx, numeral, sd_floordiv(cx, index, divisor_of(cx, floor)), SD_POISON);
    while (floor && numeral->count < MAX_DIGITS && !failed(cx)) {
        sd_expr lower = neighbour(cx, e, floor, false);
        sd_expr stride = lower ? divisor_of(cx, lower) : ONE;
        take_digit(cx, numeral, sd_floordiv(cx, index, stride),
                   poly_quotient(cx, divisor_of(cx, floor), stride));
        floor = lower;
        if (!lower && expr_kind(cx, index) == NODE_DIV) {
            floor = index;
            index = atom_operand(cx, floor, 0);
        }
    }
}

bool numeral_of(sd_ctx *cx, sd_expr e, sd_expr floor, struct numeral *numeral)
{
    *numeral = (struct numeral){.rest = e};
    sd_expr higher;
    for (int i = 0; i < MAX_DIGITS && (higher = neighbour(cx, e, floor, true)); i++)
        floor = higher;
    take_digits(cx, numeral, e, floor);
    for (uint32_t i = 0; i < numeral->count / 2; i++) {
        struct digit *digits = numeral->digits, high = digits[i];
        digits[i] = digits[numeral->count - 1 - i];
        digits[numeral->count - 1 - i] = high;
    }
    sd_expr carry = ZERO, index = expr_deepest_atom(cx, numeral->digits[0].source);
    numeral->rest = e;
    for (uint32_t i = 0; i < numeral->count; i++) {
        struct digit *digit = &numeral->digits[i];
        digit->weight = sd_add(cx, digit->slope, carry);
        carry = digit->radix ? sd_mul(cx, digit->weight, digit->radix) : ZERO;
        numeral->rest = sd_sub(cx, numeral->rest, sd_mul(cx, digit->weight, digit->value));
        if (!index || failed(cx) || expr_contains(cx, digit->weight, index))
            return false;
    }
    return !(expr_flags(cx, numeral->rest) & HAS_PRODUCT) &&
           !expr_contains(cx, numeral->rest, floor);
}

bool has_scaled_floor(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        if (expr_kind(cx, term->monomial) == NODE_DIV && num_abs(term->coefficient) > 1)
            return true;
    return false;
}

/* ---- Digits in a dividend ---- */

/* `e` without the multiples of b that nest more deeply than `floor`, and so may hide its digits. */
static sd_expr without_deeper_multiples(sd_ctx *cx, sd_expr e, sd_expr floor, num b)
{
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, poly)
        if (expr_depth(cx, term->monomial) <= expr_depth(cx, floor) ||
            num_mod(cx, term->coefficient, b))
            sum_add(&sum, term->coefficient, term->monomial);
    return sum_finish(&sum);
}

/* The digits of the index that `floor` divides, but for those whose weight is a multiple of b.
 * ZERO unless their terms cancel, and several of those are no multiple of b. */
__attribute__((noinline)) /* a large frame */
static sd_expr
uneven_digits_at(sd_ctx *cx, sd_expr a, sd_expr floor, num b)
{
    struct numeral numeral;
    if (!numeral_of(cx, without_deeper_multiples(cx, a, floor, b), floor, &numeral))
        return ZERO;
    sd_expr digits = ZERO;
    bool rises = false, falls = false;
    unsigned uneven = 0;
    for (uint32_t i = 0; i < numeral.count; i++) {
        struct digit digit = numeral.digits[i];
        if (!expr_is_constant(cx, digit.weight) || !expr_is_constant(cx, digit.radix))
            return ZERO;
        rises |= expr_constant(cx, digit.slope) > 0;
        falls |= expr_constant(cx, digit.slope) < 0;
        uneven += num_mod(cx, expr_constant(cx, digit.slope), b) != 0;
        if (num_mod(cx, expr_constant(cx, digit.weight), b))
            digits = sd_add(cx, digits, sd_mul(cx, digit.weight, digit.value));
    }
    return rises && falls && uneven > 1 ? digits : ZERO;
}

sd_expr uneven_digits(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct poly poly = expr_poly(cx, a);
    num divisor = expr_constant(cx, b);
    if (!(expr_flags(cx, a) & HAS_DIV) || !expr_is_constant(cx, b) ||
        poly.count > MAX_DIVIDEND_TERMS || poly.count < 2)
        return ZERO;
    sd_expr digits = ZERO;
    for (uint32_t i = poly.count; i--;) {
        sd_expr floor = poly.terms[i].monomial;
        if (expr_kind(cx, floor) == NODE_DIV && num_abs(poly.terms[i].coefficient) > 1 &&
            !expr_coefficient(cx, digits, floor))
            digits =
                sd_add(cx, digits, uneven_digits_at(cx, sd_sub(cx, a, digits), floor, divisor));
    }
    return digits;
}

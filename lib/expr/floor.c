/* Floor division in canonical form.
 *
 * Each rewrite returns poison, with no error, where it does not apply; otherwise it hands a smaller
 * pair back to sd_floordiv. An atom is made only from a pair that no rewrite changes, so dividing
 * an atom's own operands gives that atom again. */
#include "expr/numeral.h"

static bool is_positive(sd_ctx *cx, sd_expr e)
{
    return expr_range(cx, e, DECLARED_BOUNDS).low > 0;
}

sd_expr floor_by_bounds(sd_ctx *cx, sd_expr a, sd_expr b, enum knowledge knowledge)
{
    struct range top = expr_range(cx, a, knowledge), bottom = expr_range(cx, b, knowledge);
    if (bottom.low <= 0)
        return SD_POISON;
    if (expr_is_constant(cx, b)) {
        if (!num_is_finite(top.low) || !num_is_finite(top.high))
            return SD_POISON;
        num low = num_floordiv(cx, top.low, bottom.low);
        return num_equal(low, num_floordiv(cx, top.high, bottom.low)) ? expr_num(cx, low)
                                                                      : SD_POISON;
    }
    if (top.low >= 0 && expr_range(cx, sd_sub(cx, a, b), knowledge).high < 0)
        return ZERO;
    if (top.high < 0 && expr_range(cx, sd_add(cx, a, b), knowledge).low >= 0)
        return DIM(-1);
    return SD_POISON;
}

/* (g*A + c) // (g*B) = (A + c//g) // B. If g does not divide c, this needs B > 0. */
static sd_expr cancel_content(sd_ctx *cx, sd_expr a, sd_expr b, bool positive)
{
    num common = expr_content(cx, b, expr_constant(cx, b));
    common = expr_content(cx, a, positive ? common : num_gcd(cx, common, expr_constant(cx, a)));
    if (common == 1)
        return SD_POISON;
    return sd_floordiv(cx, expr_shrink(cx, a, common), expr_shrink(cx, b, common));
}

/* (F*A) // (F*B) = A // B, for F*B != 0. */
static sd_expr cancel_factor(sd_ctx *cx, sd_expr a, sd_expr b)
{
    const struct factors *factors = expr_factors(cx, b);
    for (uint32_t i = 0; i < factors->count; i++) {
        sd_expr top = poly_quotient(cx, a, factors->parts[i]);
        sd_expr bottom = top ? poly_quotient(cx, b, factors->parts[i]) : SD_POISON;
        if (bottom)
            return expr_divide_nonzero(cx, top, bottom);
    }
    return SD_POISON;
}

sd_expr floor_absorb(sd_ctx *cx, sd_expr floor, num sign, sd_expr rest)
{
    sd_expr top = atom_operand(cx, floor, 0), bottom = atom_operand(cx, floor, 1);
    if (sign < 0) /* -(P // Q) = (Q - 1 - P) // Q */
        top = expr_offset(cx, sd_sub(cx, bottom, top), -1);
    return sd_add(cx, top, sd_mul(cx, rest, bottom));
}

/* 1 or -1 if `coefficient` is that modulo b, else 0. Modulo 2 it keeps its own sign. */
static num unit_modulo(sd_ctx *cx, num coefficient, sd_expr b)
{
    num sign = coefficient < 0 ? -1 : 1;
    if (!expr_is_constant(cx, b))
        return coefficient == sign ? sign : 0;
    if (!num_mod(cx, num_sub(cx, coefficient, sign), expr_constant(cx, b)))
        return sign;
    return num_mod(cx, num_add(cx, coefficient, sign), expr_constant(cx, b)) ? 0 : -sign;
}

/* (S + P//Q) // b = (S*Q + P) // (Q*b), for Q > 0 and b > 0. It is not done where S*Q would be
 * far larger than anything that was written. */
static sd_expr merge_floors(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct poly poly = expr_poly(cx, a);
    for (uint32_t i = poly.count; i--;) {
        sd_expr floor = poly.terms[i].monomial;
        num coefficient = poly.terms[i].coefficient;
        num sign = expr_kind(cx, floor) == NODE_DIV ? unit_modulo(cx, coefficient, b) : 0;
        if (!sign || !is_positive(cx, atom_operand(cx, floor, 1)))
            continue;
        sd_expr inner = atom_operand(cx, floor, 1);
        sd_expr rest = expr_combine(cx, 1, a, -coefficient, floor);
        if (!expr_is_constant(cx, rest) && expr_is_constant(cx, inner) &&
            num_compare(expr_constant(cx, inner), MAX_WIDENING) > 0)
            continue;
        if (uneven_digits(cx, a, b) != ZERO)
            break;
        sd_expr top = floor_absorb(cx, floor, sign, rest);
        num whole = num_floordiv(cx, num_sub(cx, coefficient, sign), expr_leading(cx, b));
        return expr_combine(cx, whole, floor, 1, sd_floordiv(cx, top, sd_mul(cx, inner, b)));
    }
    return SD_POISON;
}

/* The quotient that leaves coefficients in (-b/2, b/2] and a constant term in [0, b). */
static sd_expr nearest_quotient(sd_ctx *cx, sd_expr a, num b)
{
    struct poly poly = expr_poly(cx, a);
    num shift = num_floordiv(cx, num_sub(cx, b, 1), 2);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, poly)
        sum_add(&sum, num_floordiv(cx, num_add(cx, term->coefficient, shift), b), term->monomial);
    sum.constant = num_floordiv(cx, poly.constant, b);
    return sum_finish(&sum);
}

static num size_of_coefficients(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    num total = 0;
    FOR_TERMS (term, poly)
        total = num_add(cx, total, num_abs(term->coefficient));
    return total;
}

/* a = b*quotient + remainder. A constant b > 0 reduces all but the uneven digits. With those, it
 * changes terms only if their coefficients shrink, so that doing it again and again ends. */
static struct division split_off_quotient(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!expr_is_constant(cx, b))
        return poly_divide(cx, a, b);
    num divisor = expr_constant(cx, b);
    sd_expr digits = uneven_digits(cx, a, b);
    digits = expr_offset(cx, digits, -expr_constant(cx, digits));
    sd_expr quotient = nearest_quotient(cx, digits == ZERO ? a : sd_sub(cx, a, digits), divisor);
    sd_expr remainder = expr_combine(cx, 1, a, -divisor, quotient);
    if (digits == ZERO ||
        num_compare(size_of_coefficients(cx, remainder), size_of_coefficients(cx, a)) < 0)
        return (struct division){quotient, remainder};
    quotient = expr_num(cx, expr_constant(cx, quotient));
    return (struct division){quotient, expr_combine(cx, 1, a, -divisor, quotient)};
}

sd_expr floor_remainder(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return split_off_quotient(cx, a, b).remainder;
}

/* (b*T + R) // b = T + R//b, for b != 0. */
static sd_expr take_whole_part(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct division parts = split_off_quotient(cx, a, b);
    if (parts.quotient == ZERO)
        return SD_POISON;
    if (parts.remainder == ZERO)
        return parts.quotient;
    return sd_add(cx, parts.quotient, sd_floordiv(cx, parts.remainder, b));
}

/* a // b = -((b - 1 - a) // b), for b > 0. Keeping the earlier of the two remainders merges the
 * spellings of a ceiling. */
static sd_expr reflect(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct division mirror = split_off_quotient(cx, expr_offset(cx, sd_sub(cx, b, a), -1), b);
    if (failed(cx) || expr_compare(cx, mirror.remainder, a) >= 0)
        return SD_POISON;
    return expr_combine(cx, -1, mirror.quotient, -1, sd_floordiv(cx, mirror.remainder, b));
}

sd_expr expr_divide_nonzero(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (range_excludes_zero(expr_range(cx, b, DECLARED_BOUNDS)) || expr_is_constant(cx, b))
        return sd_floordiv(cx, a, b);
    sd_expr result = cancel_factor(cx, a, b);
    result = result ? result : take_whole_part(cx, a, b);
    return result ? result : sd_floordiv(cx, a, b);
}

sd_expr expr_divide_positive(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (is_positive(cx, b))
        return sd_floordiv(cx, a, b);
    struct division parts = split_off_quotient(cx, a, b);
    sd_expr reflected = reflect(cx, parts.remainder, b);
    return reflected ? sd_add(cx, parts.quotient, reflected) : expr_divide_nonzero(cx, a, b);
}

static sd_expr divide_by_positive(sd_ctx *cx, sd_expr a, sd_expr b)
{
    sd_expr result = poly_quotient(cx, a, b);
    result = result ? result : cancel_content(cx, a, b, true);
    result = result ? result : cancel_factor(cx, a, b);
    result = result ? result : floor_by_bounds(cx, a, b, DECLARED_BOUNDS);
    result = result ? result : merge_floors(cx, a, b);
    result = result ? result : take_whole_part(cx, a, b);
    result = result ? result : reflect(cx, a, b);
    return result ? result : intern_atom(cx, NODE_DIV, a, b, HAS_DIV);
}

static sd_expr canonical_floor(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct range range = expr_range(cx, b, DECLARED_BOUNDS);
    if (range.low > 0)
        return divide_by_positive(cx, a, b);
    /* a // b = -a // -b. */
    sd_expr negated = expr_negate(cx, b);
    if (is_positive(cx, negated) || expr_leading(cx, b) < 0)
        return sd_floordiv(cx, expr_negate(cx, a), negated);
    sd_expr result = cancel_content(cx, a, b, false);
    return result ? result : intern_atom(cx, NODE_DIV, a, b, HAS_DIV | HAS_PARTIAL);
}

sd_expr sd_floordiv(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b))
        return SD_POISON;
    if (b == ZERO || (expr_is_constant(cx, a) && expr_is_constant(cx, b)))
        return expr_num(cx, num_floordiv(cx, expr_constant(cx, a), expr_constant(cx, b)));
    if (b == ONE)
        return a;
    uint64_t pair = (uint64_t)a << 32 | b;
    sd_expr result = (sd_expr)map_get(&cx->quotients, pair);
    if (result)
        return result;
    result = canonical_floor(cx, a, b);
    return !failed(cx) && cache_put(cx, &cx->quotients, pair, result) ? result : SD_POISON;
}

sd_expr sd_ceildiv(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return expr_negate(cx, sd_floordiv(cx, expr_negate(cx, a), b));
}

sd_expr sd_mod(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return sd_sub(cx, a, sd_mul(cx, b, sd_floordiv(cx, a, b)));
}

sd_expr sd_exactdiv(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (sd_mod(cx, a, b) == ZERO)
        return sd_floordiv(cx, a, b);
    const char *top = sd_text(cx, a), *bottom = sd_text(cx, b);
    return bottom && fail(cx, SD_ERR_ARGUMENT, "%s is not known to divide %s", bottom, top);
}

/* Reads an index as digits in mixed radices, which may be symbolic.
 *
 * There is one rule: a // (f*g) = (a // f) // g for f, g > 0. Where a = f*T + low and `low` is a
 * single digit, a // f is T + low//f, in which the floors that made the digit cancel. So a
 * quotient is taken a digit at a time, from the lowest. Likewise a >= 0 exactly where a//f >= 0,
 * which takes the digits off an inequality. */
#include "expr/numeral.h"
#include "prove/decide.h"

enum {
    MAX_DIVISIONS = 96,    /* under way at once */
    MAX_READ_TERMS = 256,  /* of a dim that is searched for its lowest digit */
    TERM_STEPS = 16,       /* to test one term against a radix */
    QUESTION_STEPS = 10000 /* for a bound on one index */
};

struct reader {
    sd_ctx *cx;
    struct map quotients; /* by dividend and divisor; and the image of each atom, by the atom */
    int64_t steps;
    int divisions;
    bool partial; /* a divisor was met that may be zero */
};

/* A radix above 1 and the quotient by it, or poison. */
struct shift {
    sd_expr radix, quotient;
};

static sd_expr divide(struct reader *reader, sd_expr a, sd_expr b);

static bool is_positive(sd_ctx *cx, sd_expr e)
{
    return expr_range(cx, e, ALL_FACTS).low > 0 || known_range(cx, e).low > 0;
}

static bool is_shown(struct reader *reader, sd_expr left, sd_relation relation, sd_expr right)
{
    sd_ctx *cx = reader->cx;
    enum truth truth = quick_compare(cx, left, relation, right);
    if (truth != MAYBE || reader->steps < QUESTION_STEPS)
        return truth == ALWAYS;
    struct query query = {sd_compare(cx, left, relation_negated(relation), right), NULL, NEAR_FACTS,
                          QUESTION_STEPS};
    bool shown = satisfy(cx, &query) == INFEASIBLE;
    reader->steps -= QUESTION_STEPS - query.steps;
    return shown;
}

/* ---- Radices. Where one must divide `b`, a `b` of ZERO allows any. ---- */

/* The symbol that a floor divides, however deep it lies. */
static sd_expr innermost_index(const sd_ctx *cx, sd_expr e)
{
    sd_expr atom = expr_deepest_atom(cx, e);
    return expr_kind(cx, atom) == NODE_DIV ? innermost_index(cx, atom_operand(cx, atom, 0)) : atom;
}

/* The greatest positive divisor of `b` that is seen to divide `e` less a constant. */
static sd_expr common_radix(struct reader *reader, sd_expr e, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    reader->steps -= (int64_t)TERM_STEPS * (expr_poly(cx, e).count + 1);
    if (expr_is_constant(cx, e))
        return b != ZERO ? b : expr_num(cx, num_max(num_abs(expr_constant(cx, e)), 1));
    sd_expr index = b == ZERO ? innermost_index(cx, e) : SD_POISON;
    b = b == ZERO ? expr_offset(cx, e, -expr_constant(cx, e)) : b;
    sd_expr radix = expr_num(cx, expr_content(cx, e, expr_content(cx, b, expr_constant(cx, b))));
    const struct factors *factors = expr_factors(cx, b);
    for (uint32_t i = 0; i < factors->count; i++) {
        sd_expr part = factors->parts[i], wider = sd_mul(cx, radix, part);
        /* The higher digits, taken together, may happen to be positive. */
        bool varies = index && index != part && expr_contains(cx, part, index) &&
                      expr_poly(cx, part).count > 1;
        if (!varies && is_positive(cx, part) &&
            expr_is_constant(cx, poly_divide(cx, e, wider).remainder))
            radix = wider;
    }
    return radix;
}

/* ---- A lowest digit that is the remainder of one atom ---- */

/* a = radix*high + atom + offset. */
struct reading {
    sd_expr radix, high, offset;
};

static struct reading reading_of(struct reader *reader, sd_expr a, sd_expr atom, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    sd_expr rest = sd_sub(cx, a, atom), radix = common_radix(reader, rest, b);
    struct division parts = poly_divide(cx, rest, radix);
    /* The digits below an offset are still those of the atom. */
    num shared = num_gcd(cx, expr_constant(cx, radix), expr_constant(cx, parts.remainder));
    shared = expr_content(cx, radix, shared);
    if (parts.remainder != ZERO && shared > 1) {
        radix = expr_num(cx, shared);
        parts = poly_divide(cx, rest, radix);
    }
    return (struct reading){radix, parts.quotient, parts.remainder};
}

/* Modulo 2 a digit may be read either way, and one of them needs no offset. */
static bool is_better(struct reading a, struct reading b)
{
    return a.radix != ONE && (b.radix == ONE || b.radix == DIM(2)) &&
           (a.radix != b.radix || a.offset == ZERO);
}

/* (atom + offset) // radix. */
static sd_expr carry_of(struct reader *reader, sd_expr atom, struct reading reading)
{
    sd_ctx *cx = reader->cx;
    if (expr_kind(cx, atom) == NODE_DIV && is_positive(cx, atom_operand(cx, atom, 1)))
        return divide(reader, floor_absorb(cx, atom, 1, reading.offset),
                      sd_mul(cx, atom_operand(cx, atom, 1), reading.radix));
    sd_expr low = sd_add(cx, atom, reading.offset);
    if (is_shown(reader, low, SD_GE, ZERO) && is_shown(reader, low, SD_LT, reading.radix))
        return ZERO;
    struct range range = known_range(cx, low);
    bool finite = num_is_finite(range.low) && num_is_finite(range.high);
    if (!finite || num_sub(cx, range.high, range.low) != 1 || !expr_is_constant(cx, reading.radix))
        return expr_divide_positive(cx, low, reading.radix);
    /* Any function of two values is linear. */
    num first = num_floordiv(cx, range.low, expr_constant(cx, reading.radix));
    num last = num_floordiv(cx, range.high, expr_constant(cx, reading.radix));
    return expr_combine(cx, num_sub(cx, last, first), expr_offset(cx, low, -range.low), first, ONE);
}

static struct shift shift_by_atom(struct reader *reader, sd_expr a, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    struct poly poly = expr_poly(cx, a);
    sd_expr mirror = sd_sub(cx, DIM(-1), a); /* has every digit reversed */
    for (uint32_t i = poly.count; i-- && expr_degree(cx, poly.terms[i].monomial) == 1;) {
        sd_expr atom = poly.terms[i].monomial;
        struct reading up = reading_of(reader, a, atom, b);
        struct reading down = reading_of(reader, mirror, atom, b);
        bool reversed = is_better(down, up);
        struct reading best = reversed ? down : up;
        if (best.radix == ONE || failed(cx))
            continue;
        sd_expr quotient = sd_add(cx, best.high, carry_of(reader, atom, best));
        return (struct shift){best.radix, reversed ? sd_sub(cx, DIM(-1), quotient) : quotient};
    }
    return (struct shift){0};
}

/* Takes off a lowest digit that has more room than it needs, as in a padded row. */
__attribute__((noinline)) /* a large frame */
static struct shift
shift_by_padding(struct reader *reader, sd_expr a, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    sd_expr floor = expr_deepest_atom(cx, a);
    struct numeral numeral;
    if (b == ZERO || expr_kind(cx, floor) != NODE_DIV || !numeral_of(cx, a, floor, &numeral))
        return (struct shift){0};
    for (uint32_t i = 0; i + 1 < numeral.count; i++) {
        struct digit digit = numeral.digits[i];
        sd_expr rest = sd_sub(cx, a, digit.value);
        sd_expr radix = digit.weight == ONE ? common_radix(reader, rest, b) : ONE;
        sd_expr quotient = radix == ONE ? SD_POISON : poly_quotient(cx, rest, radix);
        if (quotient && is_positive(cx, digit.radix) && is_shown(reader, digit.radix, SD_LE, radix))
            return (struct shift){radix, quotient};
    }
    return (struct shift){0};
}

/* ---- A lowest digit of an index that is itself a sum of digits ----
 *
 * The canonical form has reduced that index modulo each divisor, so it cannot be recognized. The
 * radices that the coefficients suggest are tried instead. */

/* The weight of the dividend, if `atom` is the floor of a sum; otherwise 0. */
static uint32_t sum_weight(const sd_ctx *cx, sd_expr atom)
{
    sd_expr top = expr_kind(cx, atom) == NODE_DIV ? atom_operand(cx, atom, 0) : ZERO;
    return expr_poly(cx, top).count > 1 ? expr_weight(cx, top) : 0;
}

static uint32_t heaviest_sum(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    uint32_t heaviest = 0;
    FOR_TERMS (term, poly) {
        uint32_t weight = sum_weight(cx, expr_deepest_atom(cx, term->monomial));
        heaviest = weight > heaviest ? weight : heaviest;
    }
    return heaviest;
}

/* The terms of `e` that hold `atom`. */
static sd_expr terms_with(sd_ctx *cx, sd_expr e, sd_expr atom)
{
    return sd_sub(cx, e, poly_divide(cx, e, atom).remainder);
}

/* Tries the radix that leaves `unit` of `floor`, and then those that also divide the other floors
 * out, deepest first. It is right if the quotient is no more complex than `a`. */
static struct shift try_radices(struct reader *reader, sd_expr a, sd_expr b, sd_expr floor,
                                num unit)
{
    sd_ctx *cx = reader->cx;
    sd_expr own = terms_with(cx, a, floor), rest = sd_sub(cx, a, own);
    sd_expr radix = common_radix(reader, expr_combine(cx, 1, own, -unit, floor), b);
    while (radix != ONE && reader->steps > 0 && !failed(cx)) {
        sd_expr quotient = radix == b ? SD_POISON : divide(reader, a, radix);
        if (quotient && heaviest_sum(cx, quotient) <= heaviest_sum(cx, a) &&
            expr_weight(cx, quotient) <= expr_weight(cx, a))
            return (struct shift){radix, quotient};
        if (!expr_depth(cx, rest))
            break;
        own = terms_with(cx, rest, expr_deepest_atom(cx, rest));
        rest = sd_sub(cx, rest, own);
        radix = common_radix(reader, own, radix);
    }
    return (struct shift){0};
}

static struct shift shift_by_trial(struct reader *reader, sd_expr a, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    struct shift shift = {0};
    for (sd_expr rest = a; !shift.radix && expr_depth(cx, rest) && !failed(cx);) {
        sd_expr floor = expr_deepest_atom(cx, rest);
        for (num unit = -1; unit <= 1 && !shift.radix && sum_weight(cx, floor); unit++)
            shift = try_radices(reader, a, b, floor, unit);
        rest = poly_divide(cx, rest, floor).remainder;
    }
    return shift;
}

/* ---- Quotients ---- */

static struct shift lowest_digit(struct reader *reader, sd_expr a, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    if (reader->steps <= 0 || expr_is_constant(cx, a) || expr_poly(cx, a).count > MAX_READ_TERMS)
        return (struct shift){0};
    sd_expr radix = common_radix(reader, a, b);
    struct division parts = poly_divide(cx, a, radix);
    sd_expr carry =
        radix == ONE ? SD_POISON : floor_by_bounds(cx, parts.remainder, radix, ALL_FACTS);
    if (carry)
        return (struct shift){radix, sd_add(cx, parts.quotient, carry)};
    struct shift shift = shift_by_atom(reader, a, b);
    shift = shift.radix ? shift : shift_by_padding(reader, a, b);
    return shift.radix ? shift : shift_by_trial(reader, a, b);
}

static sd_expr read_dim(void *reader, sd_expr e);

/* a // b, for b > 0. */
static sd_expr divide(struct reader *reader, sd_expr a, sd_expr b)
{
    sd_ctx *cx = reader->cx;
    uint64_t key = (uint64_t)a << 32 | b;
    sd_expr quotient = b == ONE ? a : (sd_expr)map_get(&reader->quotients, key);
    if (quotient || failed(cx))
        return quotient;
    /* A division that leads back here finds the floor as it is. */
    sd_expr floor = expr_divide_positive(cx, a, b);
    if (reader->divisions == MAX_DIVISIONS || !map_put(cx, &reader->quotients, key, floor))
        return floor;
    reader->divisions++;
    quotient = floor_by_bounds(cx, a, b, ALL_FACTS);
    if (!quotient) {
        struct shift shift = lowest_digit(reader, a, b);
        sd_expr rest = shift.radix ? poly_quotient(cx, b, shift.radix) : SD_POISON;
        quotient = rest ? divide(reader, shift.quotient, rest) : read_dim(reader, floor);
    }
    reader->divisions--;
    return map_put(cx, &reader->quotients, key, quotient) ? quotient : SD_POISON;
}

static sd_expr read_floor(struct reader *reader, sd_expr atom)
{
    sd_ctx *cx = reader->cx;
    sd_expr a = read_dim(reader, atom_operand(cx, atom, 0));
    sd_expr b = read_dim(reader, atom_operand(cx, atom, 1));
    if (is_positive(cx, b))
        return divide(reader, a, b);
    reader->partial |= !range_excludes_zero(known_range(cx, b));
    return b == ZERO ? atom : sd_floordiv(cx, a, b);
}

static sd_expr read_atom(void *data, sd_expr atom)
{
    struct reader *reader = data;
    sd_ctx *cx = reader->cx;
    sd_expr image = (sd_expr)map_get(&reader->quotients, atom);
    if (image || !(expr_flags(cx, atom) & HAS_DIV) || reader->steps <= 0)
        return image ? image : atom;
    image = expr_kind(cx, atom) == NODE_DIV ? read_floor(reader, atom)
                                            : atom_map_operands(cx, atom, read_dim, reader);
    return map_put(cx, &reader->quotients, atom, image) ? image : SD_POISON;
}

static sd_expr read_dim(void *reader, sd_expr e)
{
    return expr_map_atoms(((struct reader *)reader)->cx, e, read_atom, reader);
}

/* Writes h as 2*(h//2) where the facts say so, which makes the radix h//2 a factor of it. */
static sd_expr with_factors_shown(sd_ctx *cx, sd_expr e)
{
    if (!cx->fact_stamp || !cx->facts->congruence_count)
        return e;
    struct map images = {0};
    expr_list symbols = expr_symbols(cx, e);
    for (size_t i = 0; i < symbols.count; i++) {
        struct congruence class = facts_of_atom(cx, symbols.at[i])->congruence;
        if (!class.modulus)
            continue;
        sd_expr quotient = sd_floordiv(cx, class.symbol, expr_num(cx, class.modulus));
        map_put(cx, &images, class.symbol,
                expr_combine(cx, class.modulus, quotient, class.residue, ONE));
    }
    sd_expr shown = expr_substitute(cx, e, &images);
    map_free(cx, &images);
    vec_free(cx, &symbols);
    return recover(cx, SD_ERR_ZERO_DIVISION) ? e : shown;
}

static void reader_finish(struct reader *reader, int64_t *steps)
{
    map_free(reader->cx, &reader->quotients);
    *steps = reader->steps;
}

sd_expr read_digits(sd_ctx *cx, sd_expr e, int64_t *steps)
{
    if (!(expr_flags(cx, e) & HAS_DIV))
        return e;
    struct reader reader = {cx, .steps = *steps};
    sd_expr read = simplify(cx, read_dim(&reader, with_factors_shown(cx, e)));
    reader_finish(&reader, steps);
    /* A change must not hide a division by zero. */
    bool simpler = !reader.partial && expr_weight(cx, read) < expr_weight(cx, e);
    return recover(cx, SD_ERR_LIMIT) || !simpler ? e : read;
}

/* ---- Claims ---- */

/* A bound that the highest digit is below: that of its index in a fact, over its stride. */
static sd_expr highest_radix(struct reader *reader, const struct numeral *numeral)
{
    sd_ctx *cx = reader->cx;
    sd_expr index = numeral->digits[0].source, stride = ONE, radix = SD_POISON;
    for (uint32_t i = 0; i + 1 < numeral->count; i++)
        stride = sd_mul(cx, stride, numeral->digits[i].radix);
    cond_list facts = {0};
    facts_on_symbol(cx, innermost_index(cx, index), NEAR_FACTS, &facts);
    for (size_t i = 0; i < facts.count && !radix && !failed(cx); i++) {
        sd_cond fact = facts.at[i];
        while (fact->relation == SD_AND) /* 0 <= i < n */
            fact = fact->second;
        sd_expr end = fact->left == index ? fact->right : fact->left;
        if (!cond_is_comparison(fact) || expr_contains(cx, end, innermost_index(cx, index)))
            continue;
        end = expr_offset(cx, with_factors_shown(cx, end), relation_holds(fact->relation, 0));
        if (is_shown(reader, index, SD_LT, end))
            radix = poly_quotient(cx, end, stride);
    }
    vec_free(cx, &facts);
    return radix;
}

/* A lower bound on `e`, with each digit of its deepest index at its worst. Poison if there is no
 * such index, or the sign of a weight is not known. */
static sd_expr with_worst_digits(struct reader *reader, sd_expr e)
{
    sd_ctx *cx = reader->cx;
    sd_expr floor = expr_deepest_atom(cx, e);
    struct numeral numeral;
    if (expr_kind(cx, floor) != NODE_DIV || !numeral_of(cx, e, floor, &numeral))
        return SD_POISON;
    for (uint32_t i = 0; i < numeral.count; i++) {
        struct digit digit = numeral.digits[i];
        struct range weight = known_range(cx, digit.weight);
        if ((digit.radix && !is_positive(cx, digit.radix)) || (weight.low < 0 && weight.high > 0))
            return SD_POISON;
        bool rises = weight.low >= 0;
        sd_expr radix = digit.radix || rises ? digit.radix : highest_radix(reader, &numeral);
        sd_expr worst = !radix ? digit.value : rises ? ZERO : expr_offset(cx, radix, -1);
        e = sd_add(cx, e, sd_mul(cx, digit.weight, sd_sub(cx, worst, digit.value)));
    }
    return e;
}

/* Dividing by a radix loses nothing, so it goes first. Padding and slack need the bound. */
static bool is_nonnegative(struct reader *reader, sd_expr e)
{
    sd_ctx *cx = reader->cx;
    sd_expr leading = e;
    for (int i = 0; leading && i < MAX_DIVISIONS; i++) {
        if (known_range(cx, leading).low >= 0)
            return true;
        bool has_digits = expr_flags(cx, leading) & HAS_DIV;
        leading = has_digits ? lowest_digit(reader, leading, ZERO).quotient : SD_POISON;
    }
    sd_expr bound = with_worst_digits(reader, e);
    return bound && bound != e && is_shown(reader, bound, SD_GE, ZERO);
}

static bool is_implied(struct reader *reader, sd_cond claim, bool negated)
{
    sd_ctx *cx = reader->cx;
    if (claim->relation == SD_NOT)
        return is_implied(reader, claim->first, !negated);
    if (!cond_is_comparison(claim)) {
        bool either = (claim->relation == SD_OR) != negated;
        return is_implied(reader, claim->first, negated) == either
                   ? either
                   : is_implied(reader, claim->second, negated);
    }
    sd_relation relation = negated ? relation_negated(claim->relation) : claim->relation;
    sd_expr e = read_dim(reader, with_factors_shown(cx, sd_sub(cx, claim->left, claim->right)));
    if (relation == SD_EQ)
        return simplify(cx, e) == ZERO;
    num strict = !relation_holds(relation, 0);
    return (relation_holds(relation, 1) && is_nonnegative(reader, expr_offset(cx, e, -strict))) ||
           (relation_holds(relation, -1) &&
            is_nonnegative(reader, expr_combine(cx, -1, e, -strict, ONE)));
}

bool holds_by_digits(sd_ctx *cx, sd_cond claim, int64_t *steps)
{
    struct reader reader = {cx, .steps = *steps};
    bool implied = claim->flags & HAS_DIV && is_implied(&reader, claim, false);
    reader_finish(&reader, steps);
    return !recover(cx, SD_ERR_LIMIT) && !failed(cx) && implied;
}

void list_digit_differences(sd_ctx *cx, sd_cond equality, expr_list *zeros, int64_t *steps)
{
    struct reader reader = {cx, .steps = *steps};
    sd_expr a = read_dim(&reader, with_factors_shown(cx, equality->left));
    sd_expr b = read_dim(&reader, with_factors_shown(cx, equality->right));
    for (int i = 0; i < MAX_DIGITS && expr_flags(cx, a) & HAS_DIV && expr_poly(cx, a).count > 1;
         i++) {
        struct shift shift = lowest_digit(&reader, a, ZERO);
        if (!shift.radix)
            break;
        sd_expr other = divide(&reader, b, shift.radix);
        sd_expr higher = sd_mul(cx, shift.radix, sd_sub(cx, shift.quotient, other));
        (void)vec_push(cx, zeros, sd_sub(cx, sd_sub(cx, a, b), higher));
        a = shift.quotient;
        b = other;
    }
    (void)vec_push(cx, zeros, sd_sub(cx, a, b));
    reader_finish(&reader, steps);
}

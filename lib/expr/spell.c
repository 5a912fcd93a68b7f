/* Chooses how to write a dim: restores %, ceilings, min and max, and factors where that is shorter.
 *
 * Each candidate is one operator over other dims, and is kept only if applying it gives the same
 * handle. The recursion ends because an operand either lacks the deepest atom, or has fewer terms,
 * a lower degree or no common factor, or is a remainder, which is not searched further. */
#include "expr/spell.h"

/* Larger dims are only factored, since the search doubles with each nested atom. */
enum { MAX_SEARCHED_WEIGHT = 64 };

static const struct spelling invalid = {.kind = SD_INVALID};

bool needs_parentheses(sd_kind parent, size_t index, struct spelling operand)
{
    if (parent == SD_ADD || parent == SD_MIN || parent == SD_MAX)
        return false;
    if (operand.kind == SD_ADD || operand.kind == SD_MOD)
        return true;
    bool product = operand.kind == SD_MUL || operand.kind == SD_FLOORDIV;
    if (index == 0)
        return parent == SD_MUL && product;
    return product || operand.negative;
}

static sd_expr apply(sd_ctx *cx, sd_kind kind, const sd_expr *operands, size_t count)
{
    static sd_expr (*const operators[])(sd_ctx *, sd_expr, sd_expr) = {
        [SD_ADD] = sd_add, [SD_MUL] = sd_mul, [SD_FLOORDIV] = sd_floordiv,
        [SD_MOD] = sd_mod, [SD_MIN] = sd_min, [SD_MAX] = sd_max};
    sd_expr result = operands[0];
    for (size_t i = 1; i < count; i++)
        result = operators[kind](cx, result, operands[i]);
    return result;
}

static uint32_t measure(sd_ctx *cx, sd_kind kind, const sd_expr *operands, size_t count)
{
    static const uint8_t separators[] = {
        [SD_ADD] = 3, [SD_MUL] = 1, [SD_FLOORDIV] = 2, [SD_MOD] = 3, [SD_MIN] = 7, [SD_MAX] = 7};
    uint64_t length = (count - 1) * separators[kind];
    size_t negatives = 0;
    for (size_t i = 0; i < count; i++) {
        struct spelling operand = expr_spelling(cx, operands[i]);
        length += operand.length + (needs_parentheses(kind, i, operand) ? 2U : 0U);
        negatives += operand.negative;
        if (operand.kind == kind && kind >= SD_MIN) /* one call serves both */
            length -= strlen("max()");
        /* n - n//2 is shorter than (n + 1)//2, but harder to read. */
        if (kind == SD_ADD && operand.negative && expr_depth(cx, operands[i]))
            length += 4;
    }
    if (kind == SD_ADD) /* " + -x" is " - x", but a sum of negatives starts with one */
        length -= negatives - (negatives == count);
    if (kind == SD_MUL && operands[0] == DIM(-1)) /* "-1*x" is "-x" */
        length -= 2;
    if (kind == SD_MUL && operands[0] == DIM(-1) && count == 2 &&
        expr_spelling(cx, operands[1]).kind == SD_ADD)
        length += 12; /* nobody writes -(a - b) */
    return length < UINT32_MAX ? (uint32_t)length : UINT32_MAX;
}

void spelling_keep(struct search *search, sd_kind kind, const sd_expr *operands, size_t count)
{
    sd_ctx *cx = search->cx;
    uint32_t length = measure(cx, kind, operands, count);
    if (search->best.kind && search->best.length <= length)
        return;
    bool negative =
        kind == SD_MUL && expr_is_constant(cx, operands[0]) && expr_constant(cx, operands[0]) < 0;
    operands = arena_copy(cx, &cx->arena, operands, count * sizeof *operands);
    search->best = (struct spelling){kind, (uint32_t)count, length, negative, operands};
}

void spelling_offer(struct search *search, sd_kind kind, sd_expr a, sd_expr b)
{
    sd_ctx *cx = search->cx;
    sd_expr operands[] = {a, b};
    if (!((expr_flags(cx, a) | expr_flags(cx, b)) & HAS_PRODUCT) &&
        apply(cx, kind, operands, 2) == search->e)
        spelling_keep(search, kind, operands, 2);
}

static uint32_t term_count(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    return poly.count + (poly.constant != 0);
}

void spelling_keep_sum(struct search *search, const sd_expr *parts, size_t count)
{
    sd_ctx *cx = search->cx;
    expr_list flat = {0}, sorted = {0};
    for (size_t i = 0; i < count; i++) {
        struct spelling part = expr_spelling(cx, parts[i]);
        for (uint32_t j = 0; j < (part.kind == SD_ADD ? part.count : 1); j++)
            (void)vec_push(cx, &flat, part.kind == SD_ADD ? part.operands[j] : parts[i]);
    }
    bool adds = false;
    for (size_t i = 0; i < flat.count; i++)
        adds |= !expr_is_constant(cx, flat.at[i]) && !expr_spelling(cx, flat.at[i]).negative;
    for (int place = 0; place < 3; place++) {
        for (size_t i = 0; i < flat.count; i++) {
            bool negative = expr_spelling(cx, flat.at[i]).negative;
            bool last = expr_is_constant(cx, flat.at[i]) && (adds || negative);
            if (place == (last ? 2 : negative))
                (void)vec_push(cx, &sorted, flat.at[i]);
        }
    }
    if (!failed(cx))
        spelling_keep(search, SD_ADD, sorted.at, sorted.count);
    vec_free(cx, &flat);
    vec_free(cx, &sorted);
}

static void spell_terms(struct search *search)
{
    sd_ctx *cx = search->cx;
    struct poly poly = expr_poly(cx, search->e);
    expr_list terms = {0};
    FOR_TERMS (term, poly)
        (void)vec_push(cx, &terms, expr_scale(cx, term->coefficient, term->monomial));
    if (poly.constant)
        (void)vec_push(cx, &terms, expr_num(cx, poly.constant));
    spelling_keep_sum(search, terms.at, terms.count);
    vec_free(cx, &terms);
}

__attribute__((noinline)) static void spell_factors(struct search *search) /* a large frame */
{
    sd_ctx *cx = search->cx;
    const struct factors *factors = expr_factors(cx, search->e);
    sd_expr operands[MAX_DEGREE + 1] = {expr_num(cx, factors->scale)};
    size_t count = factors->scale != 1;
    for (uint32_t i = 0; i < factors->count; i++)
        operands[count++] = factors->parts[i];
    if (count > 1 && apply(cx, SD_MUL, operands, count) == search->e)
        spelling_keep(search, SD_MUL, operands, count);
}

/* Offers group + (e - group), if both have fewer terms. */
static void split_off(struct search *search, sd_expr group)
{
    sd_ctx *cx = search->cx;
    sd_expr parts[] = {group, sd_sub(cx, search->e, group)};
    uint32_t limit = term_count(cx, search->e);
    if (term_count(cx, group) > 1 && term_count(cx, group) < limit &&
        term_count(cx, parts[1]) < limit && !(expr_flags(cx, group) & HAS_PRODUCT))
        spelling_keep_sum(search, parts, 2);
}

/* The terms of `e` whose monomials `pattern` has too. */
static sd_expr terms_like(sd_ctx *cx, sd_expr e, sd_expr pattern)
{
    struct poly poly = expr_poly(cx, e), wanted = expr_poly(cx, pattern);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, poly)
        FOR_TERMS (other, wanted)
            if (term->monomial == other->monomial)
                sum_add(&sum, term->coefficient, term->monomial);
    return sum_finish(&sum);
}

/* Groups slope*atom with the terms that may complete it to a factor or a ceiling. */
static void spell_groups(struct search *search, sd_expr atom, sd_expr slope, sd_expr rest)
{
    sd_ctx *cx = search->cx;
    if (!expr_is_constant(cx, slope)) {
        sd_expr others = poly_divide(cx, rest, slope).quotient;
        split_off(search, sd_mul(cx, slope, sd_add(cx, atom, others)));
    } else if (expr_kind(cx, atom) == NODE_DIV) {
        sd_expr related = terms_like(cx, rest, atom_operand(cx, atom, 0));
        sd_expr group = sd_add(cx, sd_mul(cx, slope, atom), related);
        split_off(search, group);
        if (expr_constant(cx, rest))
            split_off(search, expr_offset(cx, group, expr_constant(cx, rest)));
    }
}

/* A dim whose remainder by `bottom` is bottom - 1 less that of `top`. */
static sd_expr mirror_of(sd_ctx *cx, sd_expr top, sd_expr bottom)
{
    if (bottom == DIM(2))
        return expr_offset(cx, top, expr_constant(cx, top) ? -1 : 1);
    sd_expr mirror = expr_offset(cx, sd_sub(cx, bottom, top), -1);
    return expr_is_constant(cx, bottom) ? mirror : poly_divide(cx, mirror, bottom).remainder;
}

/* Looks for K*(P % Q) in slope*Div(P, Q) + rest. Returns true if that is all of the dim. */
static bool spell_remainder(struct search *search, sd_expr floor, sd_expr slope)
{
    sd_ctx *cx = search->cx;
    sd_expr top = atom_operand(cx, floor, 0), bottom = atom_operand(cx, floor, 1);
    sd_expr modulus = expr_leading(cx, slope) < 0 ? expr_negate(cx, slope) : slope;
    sd_expr stride = modulus == ONE ? SD_POISON : poly_quotient(cx, bottom, modulus);
    if (stride && stride != ONE) { /* P//S % M has lost its inner floor to P//(S*M) */
        top = sd_floordiv(cx, top, stride);
        bottom = modulus;
        sd_expr inner = expr_deepest_atom(cx, top);
        if (!inner || inner == floor || !expr_contains(cx, search->e, inner))
            return false;
    }
    sd_expr times = poly_quotient(cx, slope, bottom);
    if (!times || expr_contains(cx, times, floor))
        return false;
    sd_expr tops[] = {top, mirror_of(cx, top, bottom)};
    sd_expr scales[] = {expr_negate(cx, times), times}, parts[2][2];
    for (int i = 0; i < 2; i++) {
        sd_expr remainder = sd_mod(cx, tops[i], bottom);
        parts[i][0] = sd_mul(cx, scales[i], remainder);
        parts[i][1] = sd_sub(cx, search->e, parts[i][0]);
        if (parts[i][1] != ZERO)
            continue;
        if (scales[i] == ONE)
            spelling_offer(search, SD_MOD, tops[i], bottom);
        else
            spelling_offer(search, SD_MUL, scales[i], remainder);
        return true;
    }
    for (int i = 0; i < 2; i++)
        if (!expr_contains(cx, parts[i][1], floor) && !(expr_flags(cx, parts[i][0]) & HAS_PRODUCT))
            spelling_keep_sum(search, parts[i], 2);
    return false;
}

/* Moves the rest inside a floor: n - n//2 is (n + 1)//2. */
static void spell_absorbed(struct search *search, sd_expr atom, num slope, sd_expr rest)
{
    sd_ctx *cx = search->cx;
    if (expr_kind(cx, atom) == NODE_DIV && num_abs(slope) == 1)
        spelling_offer(search, SD_FLOORDIV, floor_absorb(cx, atom, slope, rest),
                       atom_operand(cx, atom, 1));
}

static void spell_polynomial(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr e = search->e, atom = expr_deepest_atom(cx, e);
    bool several = term_count(cx, e) > 1;
    bool small = expr_weight(cx, e) <= MAX_SEARCHED_WEIGHT && !(expr_flags(cx, e) & HAS_PRODUCT);
    if (is_one_call(cx, e)) {
        spell_factors(search);
        spell_call(search);
        return;
    }
    struct division split = {ZERO, ZERO};
    if (several && small) {
        split = poly_divide(cx, e, atom);
        if (expr_kind(cx, atom) == NODE_DIV && spell_remainder(search, atom, split.quotient) &&
            search->best.kind)
            return;
    }
    if (!spell_extrema(search, small) && several)
        spell_terms(search);
    spell_factors(search);
    if (!several || !small)
        return;
    if (expr_is_constant(cx, split.quotient))
        spell_absorbed(search, atom, expr_constant(cx, split.quotient), split.remainder);
    spell_groups(search, atom, split.quotient, split.remainder);
    if (expr_constant(cx, e))
        split_off(search, expr_offset(cx, e, -expr_constant(cx, e)));
}

static void spell_atom(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr operands[] = {atom_operand(cx, search->e, 0), atom_operand(cx, search->e, 1)};
    spelling_keep(search, expr_kind(cx, search->e) == NODE_DIV ? SD_FLOORDIV : SD_MUL, operands, 2);
}

static struct spelling integer_spelling(num value)
{
    uint32_t length = 1U + (value < 0);
    for (num bound = 10; length < 18 && num_abs(value) >= bound; bound *= 10)
        length++;
    return (struct spelling){SD_INTEGER, 0, length, value < 0, NULL};
}

struct spelling expr_spelling(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return invalid;
    if (expr_is_constant(cx, e))
        return integer_spelling(expr_constant(cx, e));
    if (expr_kind(cx, e) == NODE_SYMBOL)
        return (struct spelling){SD_SYMBOL, .length = (uint32_t)strlen(symbol_name(cx, e))};
    struct memo *memo = expr_memo(cx, e);
    if (!memo || memo->spelling)
        return memo ? *memo->spelling : invalid;
    struct search search = {cx, e, invalid};
    if (expr_kind(cx, e) == NODE_DIV || expr_kind(cx, e) == NODE_PRODUCT)
        spell_atom(&search);
    else
        spell_polynomial(&search);
    if (!failed(cx))
        memo->spelling = arena_copy(cx, &cx->arena, &search.best, sizeof search.best);
    return failed(cx) ? invalid : search.best;
}

sd_kind sd_kind_of(sd_ctx *cx, sd_expr e)
{
    return expr_spelling(cx, e).kind;
}

size_t sd_operand_count(sd_ctx *cx, sd_expr e)
{
    return expr_spelling(cx, e).count;
}

sd_expr sd_operand(sd_ctx *cx, sd_expr e, size_t index)
{
    struct spelling spelling = expr_spelling(cx, e);
    if (index >= spelling.count)
        return fail(cx, SD_ERR_ARGUMENT, "the dim has no operand %zu", index);
    return spelling.operands[index];
}

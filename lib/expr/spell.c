/* Chooses how to write a dim: with the fewest operations, and then the shortest text.
 *
 * Each candidate is one operator over other dims, and is kept only if applying it gives the same
 * handle. An operand lacks one of the dim's atoms, or has fewer terms or digits, a lower degree or
 * no common factor, or is a remainder, which is not searched further. Should a candidate still lead
 * back to a dim whose search is under way, it loses. */
#include "expr/spell.h"

/* Larger dims are only factored, since the search doubles with each nested atom. */
enum { MAX_SEARCHED_WEIGHT = 64, MAX_UNCROWDED = 3 };
/* Past this many searches within one another, all that are left of them try only terms and factors.
 */
enum { MAX_SEARCHES = 160 };

static const struct spelling invalid = {.kind = SD_INVALID};
/* Loses to any other spelling. */
static const struct spelling under_way = {SD_SYMBOL, .operations = UINT32_MAX,
                                          .length = UINT32_MAX};

bool needs_parentheses(sd_kind parent, size_t index, struct spelling operand)
{
    if (parent == SD_ADD || parent == SD_SELECT)
        return operand.kind == SD_SELECT && (parent == SD_ADD || !index);
    if (parent >= SD_MIN) /* a call */
        return false;
    if (operand.kind == SD_MOD && parent == SD_MOD && !index)
        return false;
    if (operand.kind == SD_ADD || operand.kind == SD_MOD || operand.kind == SD_SELECT)
        return true;
    bool product = operand.kind == SD_MUL || operand.kind == SD_FLOORDIV;
    if (index == 0)
        return parent == SD_MUL && product;
    return product || operand.negative;
}

static sd_expr apply(sd_ctx *cx, sd_kind kind, const sd_expr *operands, size_t count)
{
    sd_expr result = operands[0];
    for (size_t i = 1; i < count; i++)
        result = expr_apply(cx, kind, result, operands[i]);
    return result;
}

static uint32_t saturated(uint64_t value)
{
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

/* An operand's spelling, but with the cost that it has in the text of its parent. */
static struct spelling as_written(sd_ctx *cx, sd_kind parent, size_t index, sd_expr e)
{
    struct spelling operand = expr_spelling(cx, e);
    if (parent != SD_ADD || !index)
        return operand;
    if (operand.subtracted) {
        operand = expr_spelling(cx, expr_negate(cx, e));
        operand.negative = true;
        operand.length = saturated((uint64_t)operand.length + 1);
    } else if (operand.kind == SD_MUL && operand.operands[0] == DIM(-1)) {
        operand.operations--;
    }
    return operand;
}

static uint32_t count_operations(sd_ctx *cx, sd_kind kind, const sd_expr *operands, size_t count)
{
    uint64_t operations = count - 1;
    for (size_t i = 0; i < count; i++)
        operations += as_written(cx, kind, i, operands[i]).operations;
    return saturated(operations);
}

static uint32_t measure(sd_ctx *cx, sd_kind kind, const sd_expr *operands, size_t count)
{
    static const uint8_t separators[] = {
        [SD_ADD] = 3, [SD_MUL] = 1,       [SD_FLOORDIV] = 2,  [SD_MOD] = 3,    [SD_MIN] = 7,
        [SD_MAX] = 7, [SD_TRUNCDIV] = 12, [SD_TRUNCMOD] = 12, [SD_SELECT] = 10};
    uint64_t length = (count - 1) * separators[kind];
    size_t negatives = 0;
    for (size_t i = 0; i < count; i++) {
        struct spelling operand = as_written(cx, kind, i, operands[i]);
        length += operand.length + (needs_parentheses(kind, i, operand) ? 2U : 0U);
        negatives += operand.negative;
        if (operand.kind == kind && (kind == SD_MIN || kind == SD_MAX)) /* one call serves both */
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
    return saturated(length);
}

void spelling_keep(struct search *search, sd_kind kind, const sd_expr *operands, size_t count)
{
    sd_ctx *cx = search->cx;
    uint32_t operations = count_operations(cx, kind, operands, count);
    uint32_t length = measure(cx, kind, operands, count);
    struct spelling best = search->best;
    if (best.kind &&
        (best.operations != operations ? best.operations < operations : best.length <= length))
        return;
    bool negative =
        kind == SD_MUL && expr_is_constant(cx, operands[0]) && expr_constant(cx, operands[0]) < 0;
    operands = arena_copy(cx, &cx->arena, operands, count * sizeof *operands);
    if (operands)
        search->best = (struct spelling){kind,   (uint32_t)count, operations,
                                         length, negative,        .operands = operands};
}

void spelling_offer(struct search *search, sd_kind kind, sd_expr a, sd_expr b)
{
    sd_ctx *cx = search->cx;
    sd_expr operands[] = {a, b};
    if (!((expr_flags(cx, a) | expr_flags(cx, b)) & HAS_PRODUCT) &&
        apply(cx, kind, operands, 2) == search->e)
        spelling_keep(search, kind, operands, 2);
}

__attribute__((noinline)) /* a large frame */
static void
offer_factors(struct search *search, sd_expr factored, sd_expr last)
{
    sd_ctx *cx = search->cx;
    const struct factors *factors = expr_factors(cx, factored);
    num scale = factors->count ? factors->scale : expr_constant(cx, factored);
    sd_expr operands[MAX_DEGREE + 2] = {expr_num(cx, scale)};
    size_t count = scale != 1;
    for (uint32_t i = 0; i < factors->count; i++)
        operands[count++] = factors->parts[i];
    if (last)
        operands[count++] = last;
    if (count > 1 && apply(cx, SD_MUL, operands, count) == search->e)
        spelling_keep(search, SD_MUL, operands, count);
}

void spelling_offer_product(struct search *search, sd_expr weight, sd_expr e)
{
    offer_factors(search, weight, e);
    spelling_offer(search, SD_MUL, weight, e);
}

static bool is_subtracted(sd_ctx *cx, sd_expr e)
{
    struct spelling root = expr_spelling(cx, e);
    return root.negative || root.subtracted;
}

uint32_t term_count(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    return poly.count + (poly.constant != 0);
}

bool is_crowded(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    unsigned operators = 0;
    FOR_TERMS (term, poly)
        operators += expr_depth(cx, term->monomial) > 0;
    return operators > MAX_UNCROWDED;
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
        adds |= !expr_is_constant(cx, flat.at[i]) && !is_subtracted(cx, flat.at[i]);
    for (int place = 0; place < 3; place++) {
        for (size_t i = 0; i < flat.count; i++) {
            bool negative = is_subtracted(cx, flat.at[i]);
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

static void spell_factors(struct search *search)
{
    sd_ctx *cx = search->cx;
    const struct factors *factors = expr_factors(cx, search->e);
    /* 2*(y - x) reads better than -2*(x - y). */
    sd_expr last = factors->count ? factors->parts[factors->count - 1] : ZERO;
    if (factors->scale < 0 && term_count(cx, last) > 1 &&
        (factors->scale != -1 || factors->count > 1)) {
        sd_expr turned = expr_negate(cx, last), weight = poly_quotient(cx, search->e, turned);
        if (weight)
            spelling_offer_product(search, weight, turned);
    }
    offer_factors(search, search->e, SD_POISON);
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

/* Groups the terms that have the same large coefficient: 4*x + y + 4*z is 4*(x + z) + y. */
static void spell_common_scale(struct search *search)
{
    sd_ctx *cx = search->cx;
    struct poly poly = expr_poly(cx, search->e);
    num scale = 1;
    FOR_TERMS (term, poly)
        for (const struct term *other = poly.terms; other != term; other++)
            if (num_equal(num_abs(term->coefficient), num_abs(other->coefficient)))
                scale = num_max(scale, num_abs(term->coefficient));
    struct sum group = sum_start(cx);
    FOR_TERMS (term, poly)
        if (scale != 1 && num_equal(num_abs(term->coefficient), scale))
            sum_add(&group, term->coefficient, term->monomial);
    split_off(search, sum_finish(&group));
}

static void search_further(struct search *search, sd_expr atom)
{
    sd_ctx *cx = search->cx;
    sd_expr e = search->e;
    struct division split = poly_divide(cx, e, atom);
    spell_quotients(search);
    if (is_crowded(cx, e))
        return;
    spell_groups(search, atom, split.quotient, split.remainder);
    if (expr_constant(cx, e))
        split_off(search, expr_offset(cx, e, -expr_constant(cx, e)));
    if (!(expr_flags(cx, e) & HAS_MAX))
        spell_common_scale(search);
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
    if (cx->searched_too_deep) {
        if (!spell_extrema(search, false) && several)
            spell_terms(search);
        spell_factors(search);
        return;
    }
    if (expr_flags(cx, e) & HAS_TRUNC && spell_truncations(search, small))
        return;
    if (several && small && spell_remainders(search)) {
        spell_digits(search);
        return;
    }
    struct spelling remainder = search->best;
    search->best = invalid;
    if (spell_digits(search)) {
        spell_factors(search);
        return;
    }
    if (remainder.kind)
        spelling_keep(search, remainder.kind, remainder.operands, remainder.count);
    if (spell_beside_digits(search)) {
        spell_quotients(search);
        return;
    }
    if (!spell_extrema(search, small && !is_crowded(cx, e)) && several)
        spell_terms(search);
    spell_factors(search);
    if (several && small)
        search_further(search, atom);
}

/* The dim negated, if the search has spelled that already; otherwise poison. */
static sd_expr spelled_negation(const struct search *search)
{
    struct spelling best = search->best;
    if (best.kind == SD_MUL && best.count == 2 && best.operands[0] == DIM(-1))
        return best.operands[1];
    const struct factors *factors = expr_factors(search->cx, search->e);
    return best.kind == SD_FLOORDIV && factors->scale == -1 && factors->count == 1
               ? factors->parts[0]
               : SD_POISON;
}

static void spell_atom(struct search *search)
{
    sd_ctx *cx = search->cx;
    sd_expr operands[] = {atom_operand(cx, search->e, 0), atom_operand(cx, search->e, 1)};
    spelling_keep(search, binary_kind(expr_kind(cx, search->e)), operands, 2);
}

/* A select and each of its tests cost what all their parts do. Only a select's operands matter. */
static void spell_select(struct search *search)
{
    sd_ctx *cx = search->cx;
    struct spelling test = expr_spelling(cx, atom_operand(cx, search->e, 0));
    sd_expr operands[] = {atom_operand(cx, search->e, 1), atom_operand(cx, search->e, 2)};
    spelling_keep(search, SD_SELECT, operands, 2);
    search->best.operations = saturated((uint64_t)search->best.operations + test.operations);
    search->best.length = saturated((uint64_t)search->best.length + test.length);
}

static struct spelling integer_spelling(num value)
{
    uint32_t length = 1U + (value < 0);
    for (num bound = 10; length < 18 && num_abs(value) >= bound; bound *= 10)
        length++;
    return (struct spelling){SD_INTEGER, .length = length, .negative = value < 0};
}

/* The search takes several frames for each level that has no spelling yet, so those of a deep dim
 * are spelled from the inside out. */
static void spell_inner_levels(sd_ctx *cx, sd_expr e)
{
    enum { SHALLOW = 16 };
    if (failed(cx) || expr_depth(cx, e) <= SHALLOW || memo_of(cx, e)->spelling)
        return;
    sd_expr atom = expr_deepest_atom(cx, e);
    for (uint32_t i = 0; i < atom_arity(cx, atom); i++) {
        spell_inner_levels(cx, atom_operand(cx, atom, i));
        expr_spelling(cx, atom_operand(cx, atom, i));
    }
}

static const struct spelling *search_for_spelling(sd_ctx *cx, sd_expr e)
{
    struct search search = {cx, e, invalid};
    enum node_kind kind = expr_kind(cx, e);
    if (kind == NODE_SELECT || kind == NODE_TEST)
        spell_select(&search);
    else if (is_quotient(kind) || kind == NODE_PRODUCT)
        spell_atom(&search);
    else
        spell_polynomial(&search);
    sd_expr negation = spelled_negation(&search);
    if (negation)
        spell_negative_divisor(&search, negation);
    return failed(cx) ? NULL : arena_copy(cx, &cx->arena, &search.best, sizeof search.best);
}

struct spelling expr_spelling(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return invalid;
    if (expr_is_constant(cx, e))
        return integer_spelling(expr_constant(cx, e));
    if (expr_kind(cx, e) == NODE_SYMBOL)
        return (struct spelling){SD_SYMBOL, .length = (uint32_t)strlen(symbol_name(cx, e))};
    spell_inner_levels(cx, e);
    struct memo *memo = expr_memo(cx, e);
    if (memo && !memo->spelling) {
        memo->spelling = &under_way;
        cx->searched_too_deep |= ++cx->searches > MAX_SEARCHES;
        memo->spelling = search_for_spelling(cx, e);
        cx->searched_too_deep &= --cx->searches > 0;
    }
    return failed(cx) || !memo || !memo->spelling ? invalid : *memo->spelling;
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

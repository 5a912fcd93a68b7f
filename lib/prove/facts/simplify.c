/* Simplifying a dim with the digested facts: bounds fold floors and extrema, equalities rewrite,
 * and congruences turn floors into exact quotients. */
#include "expr/extremum.h"
#include "expr/select.h"
#include "prove/facts.h"

/* Rewrites may lead in a circle. Stopping early loses nothing but simplicity. */
enum { MAX_REWRITE_DEPTH = 16 };
/* A factor with no prime up to this moves to a quotient whole. */
enum { LARGEST_SHARED_PRIME = 7 };

static sd_expr fold(sd_ctx *cx, sd_expr e);

static sd_expr fold_part(void *cx, sd_expr e)
{
    return fold(cx, e);
}

static sd_expr fold_again(sd_ctx *cx, sd_expr e)
{
    if (cx->facts->rewrite_depth == MAX_REWRITE_DEPTH)
        return e;
    cx->facts->rewrite_depth++;
    e = fold(cx, e);
    cx->facts->rewrite_depth--;
    return e;
}

static sd_expr fold_floor(sd_ctx *cx, sd_expr a, sd_expr b, sd_expr floor)
{
    if (b == ZERO) /* the facts leave it undefined */
        return floor;
    sd_expr value = floor_by_bounds(cx, a, b, ALL_FACTS);
    if (value)
        return value;
    return range_excludes_zero(expr_range(cx, b, ALL_FACTS)) ? expr_divide_nonzero(cx, a, b)
                                                             : sd_floordiv(cx, a, b);
}

static sd_expr fold_max(sd_ctx *cx, sd_expr atom)
{
    expr_list arms = {0};
    for (uint32_t i = 0; i < atom_arity(cx, atom); i++)
        (void)vec_push(cx, &arms, fold(cx, atom_operand(cx, atom, i)));
    sd_expr folded = extremum_of(cx, 1, arms.at, arms.count, ALL_FACTS);
    vec_free(cx, &arms);
    return folded;
}

static sd_expr fold_operator(sd_ctx *cx, sd_expr atom)
{
    enum node_kind kind = expr_kind(cx, atom);
    if (kind == NODE_MAX)
        return fold_max(cx, atom);
    if (kind == NODE_SELECT)
        return select_map(cx, atom, fold_part, cx, ALL_FACTS);
    sd_expr a = fold(cx, atom_operand(cx, atom, 0)), b = fold(cx, atom_operand(cx, atom, 1));
    if (kind == NODE_TRUNC)
        return b == ZERO ? atom : expr_truncate(cx, a, b, ALL_FACTS);
    return kind == NODE_DIV ? fold_floor(cx, a, b, atom) : sd_mul(cx, a, b);
}

static sd_expr fold_atom(sd_ctx *cx, sd_expr atom)
{
    struct rewrite rewrite = facts_of_atom(cx, atom)->rewrite;
    if (rewrite.multiplier == ONE)
        return fold_again(cx, rewrite.image);
    sd_expr folded = expr_kind(cx, atom) == NODE_SYMBOL ? atom : fold_operator(cx, atom);
    return folded == atom ? atom : fold_again(cx, folded);
}

/* K*multiplier*atom + rest = K*image + rest, for the first atom that has such a rewrite. */
static sd_expr rewrite_multiple(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            sd_expr atom = monomial_atoms(cx, term->monomial)[i];
            struct rewrite rewrite = facts_of_atom(cx, atom)->rewrite;
            if (!rewrite.multiplier || rewrite.multiplier == ONE)
                continue;
            struct division split = poly_divide(cx, e, atom);
            sd_expr times = poly_quotient(cx, split.quotient, rewrite.multiplier);
            if (times)
                return fold_again(cx,
                                  sd_add(cx, sd_mul(cx, times, rewrite.image), split.remainder));
        }
    }
    return e;
}

static sd_expr fold(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e) || expr_is_constant(cx, e))
        return failed(cx) ? SD_POISON : e;
    struct memo *memo = expr_memo(cx, e);
    if (!memo || memo->folded_stamp == cx->fact_stamp)
        return memo ? memo->folded : SD_POISON;
    /* A rewrite that leads back here finds the dim as it is. */
    memo->folded_stamp = cx->fact_stamp;
    memo->folded = e;
    struct range range = expr_range(cx, e, ALL_FACTS);
    sd_expr folded;
    if (num_equal(range.low, range.high))
        folded = expr_num(cx, range.low);
    else if (expr_kind(cx, e) < NODE_MONOMIAL)
        folded = fold_atom(cx, e);
    else
        folded = rewrite_multiple(cx, expr_map_atoms(cx, e, fold_part, cx));
    if (failed(cx))
        memo->folded_stamp = 0;
    return memo->folded = failed(cx) ? SD_POISON : folded;
}

/* The congruence whose hidden quotient is `atom`, or NULL. */
static const struct congruence *quotient_of(const sd_ctx *cx, sd_expr atom)
{
    const struct congruence *congruence = &facts_of_atom(cx, atom)->congruence;
    return congruence->quotient == atom ? congruence : NULL;
}

/* A small prime that a quotient can still take from `coefficient`, else all that it can. */
static num next_share(sd_ctx *cx, const struct congruence *class, num share, num coefficient)
{
    num common = num_gcd(cx, num_floordiv(cx, class->modulus, share), coefficient);
    for (num prime = 2; prime <= LARGEST_SHARED_PRIME; prime++)
        if (!num_mod(cx, common, prime))
            return prime;
    return common;
}

/* Moves small primes from `coefficient` to the quotients in turn, as far as their moduli allow, so
 * that 64*(h//16)*(w//16) becomes (h//2)*(w//2). Returns what is left. The turns go by their
 * symbols, since a quotient's own place in the monomial only says when it was made. */
static num share_coefficient(sd_ctx *cx, num coefficient, sd_expr monomial, num *shares)
{
    const sd_expr *atoms = monomial_atoms(cx, monomial);
    unsigned turns[MAX_DEGREE], count = 0;
    for (unsigned i = 0; i < expr_degree(cx, monomial); i++) {
        const struct congruence *class = quotient_of(cx, atoms[i]);
        unsigned at = count;
        for (; class && at &&
               expr_compare(cx, quotient_of(cx, atoms[turns[at - 1]])->symbol, class->symbol) > 0;
             at--)
            turns[at] = turns[at - 1];
        turns[at] = i;
        count += class != NULL;
    }
    for (bool moved = true; moved && !failed(cx);) {
        moved = false;
        for (const unsigned *i = turns; i < turns + count; i++) {
            num common = next_share(cx, quotient_of(cx, atoms[*i]), shares[*i], coefficient);
            shares[*i] = num_mul(cx, shares[*i], common);
            coefficient = num_floordiv(cx, coefficient, common);
            moved |= common != 1;
        }
    }
    return coefficient;
}

struct restoration {
    sd_ctx *cx;
    struct map images; /* of atoms */
};

static sd_expr restore(void *data, sd_expr e);

/* For x = m*k + r and g dividing m, g*k = x//(m/g) - r//(m/g). */
static sd_expr restore_atom(struct restoration *restored, sd_expr atom, num share)
{
    sd_ctx *cx = restored->cx;
    const struct congruence *class = quotient_of(cx, atom);
    if (class) {
        num step = num_floordiv(cx, class->modulus, share);
        return expr_offset(cx, sd_floordiv(cx, class->symbol, expr_num(cx, step)),
                           -num_floordiv(cx, class->residue, step));
    }
    if (expr_kind(cx, atom) == NODE_SYMBOL)
        return atom;
    sd_expr image = (sd_expr)map_get(&restored->images, atom);
    if (!image) {
        image = atom_map_operands(cx, atom, restore, restored);
        map_put(cx, &restored->images, atom, image);
    }
    return image;
}

/* Writes the hidden quotients in terms of their symbols again. */
static sd_expr restore(void *data, sd_expr e)
{
    struct restoration *restored = data;
    sd_ctx *cx = restored->cx;
    if (failed(cx) || !(expr_flags(cx, e) & HAS_HIDDEN))
        return e;
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    sum.constant = poly.constant;
    FOR_TERMS (term, poly) {
        unsigned degree = expr_degree(cx, term->monomial);
        const sd_expr *atoms = monomial_atoms(cx, term->monomial);
        num shares[MAX_DEGREE];
        for (unsigned i = 0; i < MAX_DEGREE; i++)
            shares[i] = 1;
        num coefficient = share_coefficient(cx, term->coefficient, term->monomial, shares);
        sd_expr product = ONE;
        for (unsigned i = 0; i < degree; i++)
            product = sd_mul(cx, product, restore_atom(restored, atoms[i], shares[i]));
        sum_add(&sum, coefficient, product);
    }
    return sum_finish(&sum);
}

/* Putting m*k + r for each symbol with a congruence lets the canonical form cancel its floors. */
static sd_expr apply_congruences(sd_ctx *cx, sd_expr e)
{
    struct restoration restored = {cx};
    struct map images = {0};
    expr_list symbols = expr_symbols(cx, e);
    for (size_t i = 0; i < symbols.count; i++) {
        const struct congruence *class = &facts_of_atom(cx, symbols.at[i])->congruence;
        if (class->modulus)
            map_put(cx, &images, class->symbol,
                    expr_combine(cx, class->modulus, class->quotient, class->residue, ONE));
    }
    if (images.count) {
        sd_expr exact = as_one_floor(cx, restore(&restored, expr_substitute(cx, e, &images)));
        bool longer = expr_weight(cx, exact) > expr_weight(cx, e) + expr_degree(cx, e) ||
                      expr_poly(cx, exact).count > expr_poly(cx, e).count;
        e = recover(cx, SD_ERR_ZERO_DIVISION) || longer ? e : exact;
    }
    map_free(cx, &restored.images);
    map_free(cx, &images);
    vec_free(cx, &symbols);
    return e;
}

static sd_expr congruent_atom(void *cx, sd_expr atom)
{
    return apply_congruences(cx, atom);
}

sd_expr simplify_anew(sd_ctx *cx, sd_expr e)
{
    if (expr_is_constant(cx, e))
        return e;
    struct memo *memo = expr_memo(cx, e);
    if (!memo)
        return SD_POISON;
    sd_expr simple = as_one_floor(cx, fold(cx, e));
    if (cx->facts->congruence_count && expr_flags(cx, simple) & HAS_DIV) {
        /* A dim may grow as a whole where each of its floors would not. */
        sd_expr exact = apply_congruences(cx, simple);
        if (exact == simple && expr_kind(cx, simple) >= NODE_MONOMIAL)
            exact = expr_map_atoms(cx, simple, congruent_atom, cx);
        simple = as_one_floor(cx, fold(cx, exact));
    }
    if (recover(cx, SD_ERR_LIMIT))
        simple = e;
    if (failed(cx))
        return SD_POISON;
    memo->simplified_stamp = cx->fact_stamp;
    return memo->simplified = simple;
}

struct range known_range(sd_ctx *cx, sd_expr e)
{
    struct range range = expr_range(cx, e, ALL_FACTS);
    sd_expr simple = simplify(cx, e);
    return simple == e ? range : range_intersect(range, expr_range(cx, simple, ALL_FACTS));
}

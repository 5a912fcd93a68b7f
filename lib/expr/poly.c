/* Sums and products. Terms are gathered on the context's stack, and only the result is interned. */
#include "expr/expr.h"

#include <string.h>

/* Writes a + b, for sorted terms, and returns the number of terms. */
__attribute__((always_inline)) static inline uint32_t merge(sd_ctx *cx, struct term *out,
                                                            struct poly a, struct poly b)
{
    const struct term *x = a.terms, *x_end = x + a.count, *y = b.terms, *y_end = y + b.count;
    struct term *start = out;
    while (x != x_end && y != y_end) {
        if (x->monomial == y->monomial) {
            *out = (struct term){num_add(cx, x->coefficient, y->coefficient), x->monomial};
            out += out->coefficient != 0;
            x++;
            y++;
            continue;
        }
        bool first = monomial_compare(cx, x->monomial, y->monomial) < 0;
        *out++ = *(first ? x : y);
        x += first;
        y += !first;
    }
    const struct term *rest = x == x_end ? y : x, *end = x == x_end ? y_end : x_end;
    while (rest != end)
        *out++ = *rest++;
    return (uint32_t)(out - start);
}

/* factor*poly, for a nonzero factor. Its terms are written to `room` if they change. */
static inline struct poly scaled(sd_ctx *cx, struct term *room, num factor, struct poly poly)
{
    if (factor == 1)
        return poly;
    for (uint32_t i = 0; i < poly.count; i++)
        room[i] =
            (struct term){num_mul(cx, factor, poly.terms[i].coefficient), poly.terms[i].monomial};
    return (struct poly){room, poly.count, num_mul(cx, factor, poly.constant)};
}

__attribute__((always_inline)) static inline sd_expr combine(sd_ctx *cx, num j, sd_expr a, num k,
                                                             sd_expr b)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b))
        return SD_POISON;
    if (j == 1 && (!k || b == ZERO))
        return a;
    if (k == 1 && a == ZERO)
        return b;
    struct poly left = expr_poly(cx, j ? a : ZERO), right = expr_poly(cx, k ? b : ZERO);
    size_t count = (size_t)left.count + right.count;
    if (!vec_reserve(cx, &cx->terms, 2 * count + 1))
        return SD_POISON;
    struct term *room = cx->terms.at + cx->terms.count, *out = room + count;
    right = scaled(cx, room + left.count, k, right);
    left = scaled(cx, room, j, left);
    num constant = num_add(cx, left.constant, right.constant);
    if (!count)
        return expr_num(cx, constant);
    struct poly sum = !right.count  ? left
                      : !left.count ? right
                                    : (struct poly){out, merge(cx, out, left, right)};
    return intern_sum(cx, (struct poly){sum.terms, sum.count, constant});
}

sd_expr expr_combine(sd_ctx *cx, num j, sd_expr a, num k, sd_expr b)
{
    return combine(cx, j, a, k, b);
}

/* The same few operations recur, in a model from layer to layer. A slot holds the latest one. */
#define slot_for(cache, a, b) \
    (&(cache)[(((uint64_t)(a) << 32 | (b)) * HASH_FACTOR) / (UINT64_MAX / COUNT_OF(cache) + 1)])

static inline bool is_cached(const sd_ctx *cx, const struct cached_result *slot, sd_expr a,
                             sd_expr b)
{
    return slot->a == a && slot->b == b && slot->result && !cx->status;
}

__attribute__((noinline)) static sd_expr add_anew(sd_ctx *cx, sd_expr a, sd_expr b,
                                                  struct cached_result *slot)
{
    *slot = (struct cached_result){a, b, combine(cx, 1, a, 1, b)};
    return slot->result;
}

sd_expr sd_add(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!cx)
        return SD_POISON;
    if (a == ZERO)
        return expr_usable(cx, b) ? b : SD_POISON;
    struct cached_result *slot = slot_for(cx->recent.sums, a, b);
    return is_cached(cx, slot, a, b) ? slot->result : add_anew(cx, a, b, slot);
}

sd_expr sd_sub(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (a == b)
        return expr_usable(cx, a) ? ZERO : SD_POISON;
    return expr_combine(cx, 1, a, -1, b);
}

void sum_add(struct sum *sum, num factor, sd_expr e)
{
    sd_ctx *cx = sum->cx;
    if (!expr_usable(cx, e) || !factor)
        return;
    struct poly poly = expr_poly(cx, e);
    if (!vec_reserve(cx, &cx->terms, poly.count))
        return;
    FOR_TERMS (term, poly)
        cx->terms.at[cx->terms.count++] =
            (struct term){num_mul(cx, factor, term->coefficient), term->monomial};
    sum->constant = num_add(cx, sum->constant, num_mul(cx, factor, poly.constant));
}

static inline bool in_order(const sd_ctx *cx, const struct term *first)
{
    return monomial_compare(cx, first[0].monomial, first[1].monomial) < 0;
}

/* The sorted run that starts at *at, which moves past it. */
static struct poly take_run(const sd_ctx *cx, const struct term **at, const struct term *end)
{
    const struct term *start = *at;
    if (start != end)
        for (++*at; *at != end && in_order(cx, *at - 1);)
            ++*at;
    return (struct poly){start, (uint32_t)(*at - start), 0};
}

/* Terms arrive in sorted runs, so merging neighbouring runs sorts them and gathers like ones. */
sd_expr sum_finish(struct sum *sum)
{
    sd_ctx *cx = sum->cx;
    size_t count = cx->terms.count - sum->start;
    bool ready = !failed(cx) && vec_reserve(cx, &cx->terms, count + 1);
    cx->terms.count = sum->start;
    if (!ready)
        return SD_POISON;
    struct term *from = cx->terms.at + sum->start, *to = from + count;
    for (size_t merges = 2; merges > 1;) {
        const struct term *at = from, *end = from + count;
        for (merges = count = 0; at != end; merges++) {
            struct poly first = take_run(cx, &at, end);
            count += merge(cx, to + count, first, take_run(cx, &at, end));
        }
        struct term *merged = to;
        to = from;
        from = merged;
    }
    return intern_sum(cx, (struct poly){from, (uint32_t)count, sum->constant});
}

__attribute__((noinline)) static sd_expr merge_atoms(sd_ctx *cx, sd_expr a, sd_expr b)
{
    sd_expr atoms[2 * MAX_DEGREE];
    const sd_expr *x = monomial_atoms(cx, a), *x_end = x + expr_degree(cx, a);
    const sd_expr *y = monomial_atoms(cx, b), *y_end = y + expr_degree(cx, b);
    size_t count = 0;
    while (x != x_end || y != y_end)
        atoms[count++] =
            y == y_end || (x != x_end && monomial_compare(cx, *x, *y) <= 0) ? *x++ : *y++;
    return intern_monomial(cx, atoms, count);
}

static inline void start_multiplying(sd_ctx *cx)
{
    if (!cx->recent.has_monomials)
        memset(cx->recent_monomials, 0, sizeof cx->recent_monomials);
    cx->recent.has_monomials = true;
}

static inline sd_expr monomial_multiply(sd_ctx *cx, sd_expr a, sd_expr b)
{
    struct cached_result *slot = slot_for(cx->recent_monomials, a, b);
    if (slot->a != a || slot->b != b || !slot->result)
        *slot = (struct cached_result){a, b, merge_atoms(cx, a, b)};
    return slot->result;
}

/* Writes factor*poly, and returns it. Multiplying keeps the order of terms. */
__attribute__((always_inline)) static inline struct poly
multiply_row(sd_ctx *cx, struct term *out, struct term factor, struct poly poly)
{
    uint32_t count = 0;
    FOR_TERMS (term, poly)
        out[count++] = (struct term){num_mul(cx, factor.coefficient, term->coefficient),
                                     monomial_multiply(cx, factor.monomial, term->monomial)};
    if (poly.constant)
        out[count++] =
            (struct term){num_mul(cx, factor.coefficient, poly.constant), factor.monomial};
    return (struct poly){out, failed(cx) ? 0 : count, 0};
}

/* Merges one row at a time into a total, which moves between two parts of the stack. */
static sd_expr expand_product(sd_ctx *cx, struct poly shorter, struct poly longer)
{
    size_t width = longer.count + 1, size = (shorter.count + 1) * width;
    if (!vec_reserve(cx, &cx->terms, 2 * size + width))
        return SD_POISON;
    struct term *held = cx->terms.at + cx->terms.count, *spare = held + size, *row = spare + size;
    struct poly total = {held};
    start_multiplying(cx);
    for (uint32_t i = 0; i < shorter.count + (shorter.constant != 0); i++) {
        struct poly next = i == shorter.count
                               ? scaled(cx, row, shorter.constant, longer)
                               : multiply_row(cx, i ? row : held, shorter.terms[i], longer);
        if (!i) {
            total = next;
            continue;
        }
        total = (struct poly){spare, merge(cx, spare, total, next)};
        spare = held;
        held = (struct term *)total.terms;
    }
    total.constant = num_mul(cx, shorter.constant, longer.constant);
    return intern_sum(cx, total);
}

static num signed_content(sd_ctx *cx, sd_expr e)
{
    num content = expr_content(cx, e, expr_constant(cx, e));
    return expr_leading(cx, e) < 0 ? -content : content;
}

/* Integer factors stay outside the atom, so that where they were written does not matter. */
static sd_expr unexpanded_product(sd_ctx *cx, sd_expr a, sd_expr b)
{
    num j = signed_content(cx, a), k = signed_content(cx, b);
    a = expr_shrink(cx, a, j);
    b = expr_shrink(cx, b, k);
    bool swap = expr_compare(cx, a, b) > 0;
    sd_expr atom = intern_atom(cx, NODE_PRODUCT, swap ? b : a, swap ? a : b, HAS_PRODUCT);
    return expr_scale(cx, num_mul(cx, j, k), atom);
}

static sd_expr canonical_product(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!expr_usable(cx, a) || !expr_usable(cx, b))
        return SD_POISON;
    if (expr_kind(cx, a) < NODE_SUM && expr_kind(cx, b) < NODE_SUM) {
        start_multiplying(cx);
        return monomial_multiply(cx, a, b);
    }
    struct poly left = expr_poly(cx, a), right = expr_poly(cx, b);
    if (!left.count || !right.count)
        return left.count ? expr_scale(cx, right.constant, a) : expr_scale(cx, left.constant, b);
    uint32_t rows = left.count + (left.constant != 0),
             columns = right.count + (right.constant != 0);
    if (rows > 1 && columns > 1 && rows * columns > MAX_EXPANSION)
        return unexpanded_product(cx, a, b);
    return rows <= columns ? expand_product(cx, left, right) : expand_product(cx, right, left);
}

__attribute__((noinline)) static sd_expr multiply_anew(sd_ctx *cx, sd_expr a, sd_expr b,
                                                       struct cached_result *slot)
{
    *slot = (struct cached_result){a, b, canonical_product(cx, a, b)};
    return slot->result;
}

sd_expr sd_mul(sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (!cx)
        return SD_POISON;
    if (a == ONE)
        return expr_usable(cx, b) ? b : SD_POISON;
    struct cached_result *slot = slot_for(cx->recent.products, a, b);
    return is_cached(cx, slot, a, b) ? slot->result : multiply_anew(cx, a, b, slot);
}

sd_expr sd_product(sd_ctx *cx, sd_shape shape)
{
    if (!shape_usable(cx, shape))
        return SD_POISON;
    /* Integers come last, which saves interning a multiple of each partial product. */
    sd_expr product = ONE;
    num scale = 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        sd_expr dim = shape.dims[axis];
        if (expr_is_constant(cx, dim))
            scale = num_mul(cx, scale, expr_constant(cx, dim));
        else
            product = product == ONE ? dim : sd_mul(cx, product, dim);
    }
    return expr_scale(cx, scale, product);
}

num expr_content(sd_ctx *cx, sd_expr e, num seed)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        seed = num_gcd(cx, seed, term->coefficient);
    return num_abs(seed);
}

sd_expr expr_shrink(sd_ctx *cx, sd_expr e, num divisor)
{
    if (divisor == 1)
        return e;
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    FOR_TERMS (term, poly)
        sum_add(&sum, num_floordiv(cx, term->coefficient, divisor), term->monomial);
    sum.constant = num_floordiv(cx, poly.constant, divisor);
    return sum_finish(&sum);
}

struct primitive expr_primitive(sd_ctx *cx, sd_expr e)
{
    num offset = expr_constant(cx, e), scale = expr_content(cx, e, 0);
    if (expr_leading(cx, e) < 0)
        scale = -scale;
    return (struct primitive){scale, offset, expr_shrink(cx, expr_offset(cx, e, -offset), scale)};
}

num expr_coefficient(const sd_ctx *cx, sd_expr e, sd_expr monomial)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        if (term->monomial == monomial)
            return term->coefficient;
    return monomial == ONE ? poly.constant : 0;
}

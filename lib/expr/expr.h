/* The canonical form of a dim, for the layers that work on it.
 *
 * A dim is a polynomial: a constant plus sorted terms, each a coefficient times a monomial. A
 * monomial is a sorted product of atoms. An atom is a symbol, a floor Div(P, Q), the largest of
 * several dims (see extremum.h), a product too large to expand, a quotient Trunc(P, Q) that rounds
 * toward zero, or a select (see select.h). There is no node for a remainder or for min:
 * P % Q is P - Q*Div(P, Q), and min(x, y) is -max(-x, -y).
 *
 * Atoms and monomials are dims in their own right. Order is by structure, never by age, and no
 * constructor reads the facts. A handle with its low bit set is a 31-bit integer; any other is an
 * index into the context's nodes. Poison reads as the constant 0, and constructors refuse it. */
#ifndef EXPR_EXPR_H
#define EXPR_EXPR_H

#include "base/num.h"

#include <symdim/expr.h>

enum {
    MAX_DEPTH = 128,     /* of atoms within atoms */
    MAX_DEGREE = 64,     /* of a monomial */
    MAX_TERMS = 1 << 14, /* of a polynomial */
    MAX_EXPANSION = 256, /* terms in a product of sums; a larger product becomes an atom */
    MAX_WIDENING = 16,   /* of a coefficient, when terms are moved into a dividend */
    MAX_TEXT = 1 << 20   /* bytes, read or printed */
};

/* The handle of an integer below 2^30 in magnitude, as a constant expression. */
#define DIM(value) ((sd_expr)(value)*2U + 1U)
#define ZERO DIM(0)
#define ONE DIM(1)

enum node_kind {
    NODE_SYMBOL,
    NODE_DIV,
    NODE_MAX,
    NODE_PRODUCT,
    NODE_TRUNC,
    NODE_SELECT,
    NODE_TEST, /* part of a select, and no dim */
    NODE_MONOMIAL,
    NODE_SUM,
    NODE_CONSTANT
};

/* What a dim holds, at any depth. */
enum {
    HAS_DIV = 1,
    HAS_MAX = 2,
    HAS_PRODUCT = 4,
    HAS_HIDDEN = 8,   /* a symbol made by expr_hidden_symbol */
    HAS_PARTIAL = 16, /* a divisor that may be zero */
    HAS_TRUNC = 32,
    HAS_SELECT = 64
};

/* Packed, since terms are most of a context's memory. */
struct __attribute__((packed, aligned(4))) term {
    num coefficient;
    sd_expr monomial;
};

struct poly {
    const struct term *terms; /* highest degree first */
    uint32_t count;
    num constant;
};

#define FOR_TERMS(it, poly) \
    for (const struct term *it = (poly).terms; (it) != (poly).terms + (poly).count; (it)++)

/* Bounds, either of which may be infinite. */
struct range {
    num low, high;
};

/* What has been worked out about a node; each field belongs to one module. */
struct memo {
    struct range declared, known;
    struct range *asserted; /* by the facts, which keep more behind it; or NULL */
    bool has_declared;
    uint8_t cause;      /* of an unknown: 1 + its enum cause, or 0 */
    uint32_t transient; /* the scope that it was made in */
    uint32_t known_stamp, folded_stamp, simplified_stamp;
    sd_expr folded, simplified;
    sd_expr hidden; /* of hidden_symbol_for */
    sd_expr most;   /* of an unknown: a bound on it, or poison */
    sd_expr owner;  /* of a label unk__N: what tells the results that it belongs to */
    const struct factors *factors;
    const struct spelling *spelling;
    const char *text;
};

struct node {
    uint64_t order;  /* of an atom or monomial: decides most comparisons */
    num constant;    /* of a sum; a symbol's lower bound; another atom's number of operands */
    uint16_t count;  /* of terms; an atom or monomial is its own one term */
    uint16_t weight; /* the size as a tree, saturating */
    uint8_t kind, depth, degree, flags;
    struct memo *memo;
    struct term terms[]; /* then a name, an atom's operands or a monomial's atoms */
};

/* Whether `e` is an integer below 2^30 in magnitude. Poison is not. */
static inline bool expr_is_small_int(sd_expr e)
{
    return e & 1;
}

/* Whether `e` has no node: it is a small integer, or poison. */
static inline bool expr_is_inline(sd_expr e)
{
    return expr_is_small_int(e) || !e;
}

/* Whether one symbol was made after another. Every symbol is newer than poison. */
static inline bool symbol_is_newer(sd_expr a, sd_expr b)
{
    return a > b;
}

static inline struct node *expr_node(const sd_ctx *cx, sd_expr e)
{
    return cx->nodes.at[(e >> 1) - 1];
}

static inline enum node_kind expr_kind(const sd_ctx *cx, sd_expr e)
{
    return expr_is_inline(e) ? NODE_CONSTANT : (enum node_kind)expr_node(cx, e)->kind;
}

static inline bool expr_is_constant(const sd_ctx *cx, sd_expr e)
{
    return expr_kind(cx, e) == NODE_CONSTANT;
}

static inline struct poly expr_poly(const sd_ctx *cx, sd_expr e)
{
    static const struct term none;
    if (expr_is_inline(e))
        return (struct poly){&none, 0, (int32_t)e >> 1};
    const struct node *node = expr_node(cx, e);
    return (struct poly){node->terms, node->count, node->kind >= NODE_SUM ? node->constant : 0};
}

/* The constant term, which is the value of a constant. */
static inline num expr_constant(const sd_ctx *cx, sd_expr e)
{
    return expr_poly(cx, e).constant;
}

static inline unsigned expr_flags(const sd_ctx *cx, sd_expr e)
{
    return expr_is_inline(e) ? 0 : expr_node(cx, e)->flags;
}

static inline unsigned expr_degree(const sd_ctx *cx, sd_expr e)
{
    return expr_is_inline(e) ? 0 : expr_node(cx, e)->degree;
}

static inline unsigned expr_depth(const sd_ctx *cx, sd_expr e)
{
    return expr_is_inline(e) ? 0 : expr_node(cx, e)->depth;
}

static inline uint32_t expr_weight(const sd_ctx *cx, sd_expr e)
{
    return expr_is_inline(e) ? 1 : expr_node(cx, e)->weight;
}

/* How many operands an atom other than a symbol has. A quotient or a product has two. */
static inline uint32_t atom_arity(const sd_ctx *cx, sd_expr atom)
{
    return (uint32_t)expr_node(cx, atom)->constant;
}

static inline sd_expr atom_operand(const sd_ctx *cx, sd_expr atom, uint32_t index)
{
    return ((const sd_expr *)(expr_node(cx, atom)->terms + 1))[index];
}

/* The operator of a Div, a Trunc or a product. */
static inline sd_kind binary_kind(enum node_kind kind)
{
    return kind == NODE_DIV ? SD_FLOORDIV : kind == NODE_TRUNC ? SD_TRUNCDIV : SD_MUL;
}

static inline bool is_quotient(enum node_kind kind)
{
    return kind == NODE_DIV || kind == NODE_TRUNC;
}

static inline const char *symbol_name(const sd_ctx *cx, sd_expr symbol)
{
    return (const char *)(expr_node(cx, symbol)->terms + 1);
}

/* Minus infinity if it may be any integer. */
static inline num symbol_low(const sd_ctx *cx, sd_expr symbol)
{
    return expr_node(cx, symbol)->constant;
}

/* A value that the symbol may have: the least, if there is one. */
static inline num symbol_start(const sd_ctx *cx, sd_expr symbol)
{
    return num_is_finite(symbol_low(cx, symbol)) ? symbol_low(cx, symbol) : 0;
}

/* The sorted atoms of a monomial, expr_degree of them, with a power as repeats. */
static inline const sd_expr *monomial_atoms(const sd_ctx *cx, sd_expr monomial)
{
    const struct node *node = expr_node(cx, monomial);
    return node->kind == NODE_MONOMIAL ? (const sd_expr *)(node->terms + 1)
                                       : &node->terms[0].monomial;
}

bool expr_reject(sd_ctx *cx);

/* The guard of a public function: no error is pending and `e` is a dim of this context. */
static inline bool expr_usable(sd_ctx *cx, sd_expr e)
{
    return !failed(cx) && (e & 1 || (size_t)(e >> 1) - 1 < cx->nodes.count || expr_reject(cx));
}

/* The same for a shape, which must have a rank. */
bool shape_usable(sd_ctx *cx, sd_shape shape);

typedef VEC(sd_expr) expr_list;

/* ---- intern.c: nodes. These take operands that are already canonical. ---- */

sd_expr intern_sum(sd_ctx *cx, struct poly poly);
sd_expr intern_monomial(sd_ctx *cx, const sd_expr *atoms, size_t count);
sd_expr intern_operator(sd_ctx *cx, enum node_kind kind, const sd_expr *operands, size_t count,
                        unsigned flags);
sd_expr intern_atom(sd_ctx *cx, enum node_kind kind, sd_expr a, sd_expr b, unsigned flags);
/* The symbol of that name, or poison and no error. */
sd_expr expr_find_symbol(const sd_ctx *cx, struct slice name);
/* The symbol of that name; a new one is at least `low`. */
sd_expr expr_symbol(sd_ctx *cx, struct slice name, num low);
/* A symbol that no name finds. It prints as ?N, by which expr_find_hidden finds it. It is new,
 * unless a series is under way that was made before: then it is the one that came next there.
 * Each member of a series is newer than those before it. */
sd_expr expr_hidden_symbol(sd_ctx *cx, num low);
/* A hidden symbol that is made once for each `key`, which is not inline and determines `low`. */
sd_expr hidden_symbol_for(sd_ctx *cx, sd_expr key, num low);
sd_expr expr_find_hidden(const sd_ctx *cx, struct slice text);
struct memo *new_memo(sd_ctx *cx, struct node *node);

/* NULL on failure. `e` is not inline. */
static inline struct memo *expr_memo(sd_ctx *cx, sd_expr e)
{
    struct node *node = expr_node(cx, e);
    return node->memo && node->memo->transient == cx->transient ? node->memo : new_memo(cx, node);
}

/* For reading only. Never NULL. */
static inline const struct memo *memo_of(const sd_ctx *cx, sd_expr e)
{
    static const struct memo blank;
    return expr_is_inline(e) || !expr_node(cx, e)->memo ? &blank : expr_node(cx, e)->memo;
}

static inline bool fits_handle(num value)
{
    return value > -(1 << 30) && value < 1 << 30;
}

static inline sd_expr expr_num(sd_ctx *cx, num value)
{
    if (fits_handle(value))
        return failed(cx) ? SD_POISON : DIM(value);
    return intern_sum(cx, (struct poly){expr_poly(cx, ZERO).terms, 0, value});
}

/* ---- compare.c ---- */

int monomial_compare_fully(const sd_ctx *cx, sd_expr a, sd_expr b);

/* Graded lexicographic order on atoms and monomials: negative if `a` comes first. */
static inline int monomial_compare(const sd_ctx *cx, sd_expr a, sd_expr b)
{
    uint64_t left = expr_node(cx, a)->order, right = expr_node(cx, b)->order;
    if (left != right)
        return left < right ? -1 : 1;
    return a == b ? 0 : monomial_compare_fully(cx, a, b);
}

/* A total order on dims that depends on structure alone. */
int expr_compare(const sd_ctx *cx, sd_expr a, sd_expr b);

/* ---- poly.c: ring arithmetic ---- */

/* A sum being built. Sums nest like a stack, and each must be finished. */
struct sum {
    sd_ctx *cx;
    size_t start;
    num constant;
};

static inline struct sum sum_start(sd_ctx *cx)
{
    return (struct sum){cx, cx->terms.count, 0};
}

/* Adds factor*e. */
void sum_add(struct sum *sum, num factor, sd_expr e);
sd_expr sum_finish(struct sum *sum);

/* j*a + k*b. */
sd_expr expr_combine(sd_ctx *cx, num j, sd_expr a, num k, sd_expr b);

static inline sd_expr expr_scale(sd_ctx *cx, num factor, sd_expr e)
{
    return expr_combine(cx, factor, e, 0, ZERO);
}

static inline sd_expr expr_negate(sd_ctx *cx, sd_expr e)
{
    return expr_scale(cx, -1, e);
}

static inline sd_expr expr_offset(sd_ctx *cx, sd_expr e, num offset)
{
    return expr_combine(cx, 1, e, offset, ONE);
}

/* The coefficient of the first term, or the value of a constant. */
static inline num expr_leading(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    return poly.count ? poly.terms[0].coefficient : poly.constant;
}

/* The coefficient of a monomial, or the constant term for ONE. */
num expr_coefficient(const sd_ctx *cx, sd_expr e, sd_expr monomial);
/* The gcd of `seed` and every coefficient but the constant term. */
num expr_content(sd_ctx *cx, sd_expr e, num seed);
/* Every coefficient, and the constant term, floor-divided by `divisor`. */
sd_expr expr_shrink(sd_ctx *cx, sd_expr e, num divisor);

/* e = scale*part + offset, where `part` has no constant term, coprime coefficients and a positive
 * first one. `e` is not a constant. */
struct primitive {
    num scale, offset;
    sd_expr part;
};
struct primitive expr_primitive(sd_ctx *cx, sd_expr e);

/* ---- divide.c: polynomial division and factors ---- */

/* a = b*quotient + remainder, as polynomials. */
struct division {
    sd_expr quotient, remainder;
};

/* Reduces every term that b's first monomial divides, flooring coefficients. b is not ZERO. */
struct division poly_divide(sd_ctx *cx, sd_expr a, sd_expr b);
/* The polynomial a/b, or poison and no error if there is none. */
sd_expr poly_quotient(sd_ctx *cx, sd_expr a, sd_expr b);

/* e = scale * the product of the parts. Not always a complete factorization. */
struct factors {
    num scale;
    uint32_t count;
    sd_expr parts[];
};
/* Never NULL; has no parts for a constant, or on failure. */
const struct factors *expr_factors(sd_ctx *cx, sd_expr e);

/* ---- floor.c, truncate.c and extremum.c ---- */

/* a // b for a caller who knows that b is not zero, so that it may be cancelled. */
sd_expr expr_divide_nonzero(sd_ctx *cx, sd_expr a, sd_expr b);
/* The same for one who knows that b is positive. */
sd_expr expr_divide_positive(sd_ctx *cx, sd_expr a, sd_expr b);
/* What is left of `a` in a floor by b > 0, once the multiples of b have moved outside. */
sd_expr floor_remainder(sd_ctx *cx, sd_expr a, sd_expr b);
/* For rest + sign*Div(P, Q) with Q > 0 and sign 1 or -1: the N that makes it N // Q. */
sd_expr floor_absorb(sd_ctx *cx, sd_expr floor, num sign, sd_expr rest);

/* What a computation may rely on. */
enum knowledge { DECLARED_BOUNDS, ALL_FACTS };

/* truncdiv(a, b), which is a floor or a ceiling if the signs are known. */
sd_expr expr_truncate(sd_ctx *cx, sd_expr a, sd_expr b, enum knowledge knowledge);
/* max(e, 0). */
sd_expr expr_positive_part(sd_ctx *cx, sd_expr e, enum knowledge knowledge);
/* a // b if the bounds leave it one value; otherwise poison and no error. */
sd_expr floor_by_bounds(sd_ctx *cx, sd_expr a, sd_expr b, enum knowledge knowledge);

/* ---- range.c ---- */

/* Bounds that hold wherever `e` is defined. Cheap and cached; not always tight. */
struct range expr_range(sd_ctx *cx, sd_expr e, enum knowledge knowledge);

static inline struct range range_intersect(struct range a, struct range b)
{
    return (struct range){num_max(a.low, b.low), num_min(a.high, b.high)};
}

static inline bool range_excludes_zero(struct range range)
{
    return range.low > 0 || range.high < 0;
}

/* Whether the declared bounds give `e` a least and a greatest value, as they do a remainder. */
static inline bool is_bounded(sd_ctx *cx, sd_expr e)
{
    struct range range = expr_range(cx, e, DECLARED_BOUNDS);
    return num_is_finite(range.low) && num_is_finite(range.high);
}

/* The range of x, given that of scale*x + offset. */
struct range range_solve(sd_ctx *cx, struct range range, num scale, num offset);

/* ---- walk.c ---- */

/* Applies an operator of the tree view, other than a select, to two operands. */
sd_expr expr_apply(sd_ctx *cx, sd_kind kind, sd_expr a, sd_expr b);
/* Marks every atom of `e` in `seen`, and appends the new symbols unless `symbols` is NULL. */
void expr_collect_symbols(sd_ctx *cx, sd_expr e, struct map *seen, expr_list *symbols);
/* The symbols of one dim, for the caller to free. */
expr_list expr_symbols(sd_ctx *cx, sd_expr e);
/* Whether `atom` occurs in `e` at any depth. */
bool expr_contains(sd_ctx *cx, sd_expr e, sd_expr atom);
/* The hidden symbol in `e` that was made last, or poison. */
sd_expr newest_hidden_symbol(sd_ctx *cx, sd_expr e);
/* The most deeply nested of the atoms in e's own terms, or poison for a constant. */
sd_expr expr_deepest_atom(const sd_ctx *cx, sd_expr e);
/* The polynomial with each atom of its own terms replaced by change(atom). */
sd_expr expr_map_atoms(sd_ctx *cx, sd_expr e, sd_expr (*change)(void *, sd_expr), void *data);
/* What an atom other than a symbol becomes with each operand replaced by change(operand). */
sd_expr atom_map_operands(sd_ctx *cx, sd_expr atom, sd_expr (*change)(void *, sd_expr), void *data);
struct solved_atom {
    sd_expr atom, image;
};
/* Solves e == 0 for an atom that is in no other of its own terms. Poison if there is none. */
struct solved_atom solve_for_atom(sd_ctx *cx, sd_expr e);
/* Replaces the atom in e's own terms, and not within other atoms. */
sd_expr expr_replace_atom(sd_ctx *cx, sd_expr e, struct solved_atom replacement);
/* Substitutes by `images`, which maps atoms to dims and is filled in with those met on the way. */
sd_expr expr_substitute(sd_ctx *cx, sd_expr e, struct map *images);
/* The same for one symbol. */
sd_expr expr_with(sd_ctx *cx, sd_expr e, sd_expr symbol, sd_expr value);
/* Fails unless `symbol` is one, and a value of at most `highest` can respect its lower bound. */
bool expr_check_binding(sd_ctx *cx, sd_expr symbol, num highest);

/* ---- evaluate.c ---- */

/* The value of `e` at `point`, which maps symbols to nums and is filled in with the other atoms'
 * values. Returns false on failure, and also, with no error, if a divisor is zero. */
bool expr_evaluate(sd_ctx *cx, sd_expr e, struct map *point, num *value);

#endif

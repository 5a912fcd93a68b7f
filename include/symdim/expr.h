/* Dims: exact integer expressions in canonical form, and conditions on them. */
#ifndef SYMDIM_EXPR_H
#define SYMDIM_EXPR_H

#include <symdim/context.h>

/* A dim: a handle that belongs to one context. Equal handles are equal dims. Different handles may
 * still be equal for all sizes, which is a question for sd_prove. */
typedef uint32_t sd_expr;

/* What a failed call returns in place of a dim. */
#define SD_POISON ((sd_expr)0)

/* A list of dims. The rank is SD_NO_RANK, and `dims` is NULL, if even the length is unknown or the
 * call that made it failed. Shapes that the library returns belong to the context. */
typedef struct sd_shape {
    int rank;
    const sd_expr *dims;
} sd_shape;

/* The rank of a shape of which nothing is known. */
#define SD_NO_RANK (-1)

/* The most axes that a shape may have. */
#define SD_MAX_RANK 64

/* ---- Building ---- */

/* An integer. Larger ones come from arithmetic or from sd_parse. */
SD_API sd_expr sd_int(sd_ctx *cx, int64_t value);

/* The symbol called `name`, which may be any text but "". A new one is at least 1. */
SD_API sd_expr sd_symbol(sd_ctx *cx, const char *name);

/* Declares a symbol that is at least `low`. The bound is part of the symbol: it is an error if the
 * name is already in use with another one. */
SD_API sd_expr sd_symbol_at_least(sd_ctx *cx, const char *name, int64_t low);

/* Declares a symbol that may be any integer. It is an error if the name is already in use with a
 * lower bound. */
SD_API sd_expr sd_symbol_signed(sd_ctx *cx, const char *name);

/* a + b. */
SD_API sd_expr sd_add(sd_ctx *cx, sd_expr a, sd_expr b);

/* a - b. */
SD_API sd_expr sd_sub(sd_ctx *cx, sd_expr a, sd_expr b);

/* a * b. */
SD_API sd_expr sd_mul(sd_ctx *cx, sd_expr a, sd_expr b);

/* a / b rounded down. A divisor of 0 is an error; one that may be 0 is not cancelled. */
SD_API sd_expr sd_floordiv(sd_ctx *cx, sd_expr a, sd_expr b);

/* a / b rounded up, with divisors treated as in sd_floordiv. */
SD_API sd_expr sd_ceildiv(sd_ctx *cx, sd_expr a, sd_expr b);

/* a / b where a % b is 0 in canonical form; otherwise fails with SD_ERR_ARGUMENT. */
SD_API sd_expr sd_exactdiv(sd_ctx *cx, sd_expr a, sd_expr b);

/* a - b*(a // b), which has the sign of b, as in Python. */
SD_API sd_expr sd_mod(sd_ctx *cx, sd_expr a, sd_expr b);

/* a / b rounded toward zero, as in C, with divisors treated as in sd_floordiv. */
SD_API sd_expr sd_truncdiv(sd_ctx *cx, sd_expr a, sd_expr b);

/* a - b*truncdiv(a, b), which has the sign of a, as in C. */
SD_API sd_expr sd_truncmod(sd_ctx *cx, sd_expr a, sd_expr b);

/* The smaller of a and b. */
SD_API sd_expr sd_min(sd_ctx *cx, sd_expr a, sd_expr b);

/* The larger of a and b. */
SD_API sd_expr sd_max(sd_ctx *cx, sd_expr a, sd_expr b);

/* The product of a shape's dims: its number of elements. */
SD_API sd_expr sd_product(sd_ctx *cx, sd_shape shape);

/* ---- Text ---- */

/* Reads a dim in Python syntax. New names become symbols as by sd_symbol; one that is not an
 * identifier is written 'x:0' or name('x:0'). A syntax error gives the column. */
SD_API sd_expr sd_parse(sd_ctx *cx, const char *text);

/* Reads dims separated by commas, with or without [] or () around them. */
SD_API sd_shape sd_parse_shape(sd_ctx *cx, const char *text);

/* The dim as a person would write it. sd_parse gives the same handle back. An unknown
 * with no name prints as ?N, which means something only in this context. NULL on failure. */
SD_API const char *sd_text(sd_ctx *cx, sd_expr e);

/* The shape as "[a, 2*b]", or "?" if it has no rank. NULL on failure. */
SD_API const char *sd_shape_text(sd_ctx *cx, sd_shape shape);

/* ---- Taking apart ---- */

/* The root of a dim's tree, which is the tree that sd_text prints. SD_ADD and SD_MUL have two or
 * more operands and the other operators have two. A difference is a sum with a negative factor,
 * or with a negative divisor: the text `x - (a + 2)//3` is the sum of x and a//-3.
 *
 * The last three occur only in what a caller has made with truncdiv, truncmod or a select. No other
 * function brings them in, and no model does. */
typedef enum sd_kind {
    SD_INVALID = 0, /* the call failed */
    SD_INTEGER,
    SD_SYMBOL,
    SD_ADD,
    SD_MUL,
    SD_FLOORDIV,
    SD_MOD,
    SD_MIN,
    SD_MAX,
    SD_TRUNCDIV,
    SD_TRUNCMOD,
    SD_SELECT /* operand 0 if sd_select_cond holds, and else operand 1 */
} sd_kind;

/* What is at the root of `e`. */
SD_API sd_kind sd_kind_of(sd_ctx *cx, sd_expr e);

/* How many operands the root has: 0 for an integer or a symbol. */
SD_API size_t sd_operand_count(sd_ctx *cx, sd_expr e);

/* One operand of the root. Applying the operator to them from left to right gives `e` again. */
SD_API sd_expr sd_operand(sd_ctx *cx, sd_expr e, size_t index);

/* Whether `e` is an integer that fits 64 bits; if so, stores it. sd_text gives larger ones. */
SD_API bool sd_to_int(sd_ctx *cx, sd_expr e, int64_t *value);

/* A symbol's name, unquoted, or NULL (and no error) if `e` is not a symbol. */
SD_API const char *sd_symbol_name(sd_ctx *cx, sd_expr e);

/* Whether `e` is a symbol that sd_symbol_signed declared, and so has no lower bound. */
SD_API bool sd_symbol_is_signed(sd_ctx *cx, sd_expr e);

/* The lower bound that a symbol was declared with. Fails if `symbol` is not one. For a signed
 * symbol it is INT64_MIN, the least value that sd_evaluate can be given. */
SD_API int64_t sd_symbol_low(sd_ctx *cx, sd_expr symbol);

/* Stores up to `capacity` of the symbols in `e`, sorted by name, and returns how many it has. */
SD_API size_t sd_symbols(sd_ctx *cx, sd_expr e, sd_expr *symbols, size_t capacity);

/* Like sd_symbols, for every named symbol of the context, oldest first. */
SD_API size_t sd_ctx_symbols(sd_ctx *cx, sd_expr *symbols, size_t capacity);

/* `e` with each of `count` symbols replaced by its value, all at once. A value must respect its
 * symbol's lower bound, since the form of `e` may rest on it; one that cannot is an error. */
SD_API sd_expr sd_substitute(sd_ctx *cx, sd_expr e, size_t count, const sd_expr *symbols,
                             const sd_expr *values);

/* Evaluates `e` exactly. Fails if a symbol has no value or one below its lower bound, if a divisor
 * is zero, or if the result does not fit 64 bits. */
SD_API bool sd_evaluate(sd_ctx *cx, sd_expr e, size_t count, const sd_expr *symbols,
                        const int64_t *values, int64_t *result);

/* ---- Conditions ---- */

/* A claim or a fact about dims. It belongs to one context, and NULL is its poison. */
typedef const struct sd_condition *sd_cond;

/* The root of a condition. The first six are the comparisons. */
typedef enum sd_relation {
    SD_EQ = 1,
    SD_NE,
    SD_LT,
    SD_LE,
    SD_GT,
    SD_GE,
    SD_AND,
    SD_OR,
    SD_NOT
} sd_relation;

/* The comparison of two dims, such as sd_compare(cx, seq, SD_LE, limit). It decides nothing. */
SD_API sd_cond sd_compare(sd_ctx *cx, sd_expr left, sd_relation relation, sd_expr right);

/* Both hold. As in Python, `b` may divide by zero where `a` is false. */
SD_API sd_cond sd_and(sd_ctx *cx, sd_cond a, sd_cond b);

/* At least one holds. As in Python, `b` may divide by zero where `a` is true. */
SD_API sd_cond sd_or(sd_ctx *cx, sd_cond a, sd_cond b);

/* `a` does not hold. */
SD_API sd_cond sd_not(sd_ctx *cx, sd_cond a);

/* `then if cond else otherwise`. As in Python, the arm that is not taken may divide by zero. */
SD_API sd_expr sd_select(sd_ctx *cx, sd_cond cond, sd_expr then, sd_expr otherwise);

/* The condition of a dim whose root is SD_SELECT. Fails for any other. */
SD_API sd_cond sd_select_cond(sd_ctx *cx, sd_expr e);

/* Reads a condition in Python syntax: comparisons, which may be chained, `and`, `or` and `not`. */
SD_API sd_cond sd_parse_cond(sd_ctx *cx, const char *text);

/* The condition in Python syntax. NULL on failure. */
SD_API const char *sd_cond_text(sd_ctx *cx, sd_cond cond);

/* What is at the root of `cond`, or 0 on failure. */
SD_API sd_relation sd_cond_relation(sd_ctx *cx, sd_cond cond);

/* Side 0 (left) or 1 (right) of a comparison. */
SD_API sd_expr sd_cond_side(sd_ctx *cx, sd_cond cond, size_t index);

/* Operand 0 or 1 of SD_AND and SD_OR, or operand 0 of SD_NOT. */
SD_API sd_cond sd_cond_operand(sd_ctx *cx, sd_cond cond, size_t index);

/* Like sd_symbols, for all that sd_cond_evaluate needs a value of. */
SD_API size_t sd_cond_symbols(sd_ctx *cx, sd_cond cond, sd_expr *symbols, size_t capacity);

/* Evaluates `cond` exactly, with the arguments and failures of sd_evaluate. */
SD_API bool sd_cond_evaluate(sd_ctx *cx, sd_cond cond, size_t count, const sd_expr *symbols,
                             const int64_t *values, bool *holds);

#endif

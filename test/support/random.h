/* Seeded random dims, as plain trees with a GMP evaluator that shares no code with the library. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include "support/words.h"

#include <symdim/symdim.h>

enum { TREE_SYMBOLS = 4, MAX_TREE_NODES = 16384 };

/* a and b are at least 1 and z is at least 0; c is at least 1 too, unless it is declared signed. */
extern const char *const tree_symbol_names[TREE_SYMBOLS];

/* Operators for `kinds` that take in selects, truncdiv (t) and truncmod (r). */
#define COMPILER_KINDS "++--**/%<>ttrr???"

struct tree {
    /* '#' an integer, '$' a symbol, + - * / %, '^' ceiling division, '<' min, '>' max, t, r or ?.
     * In a test: '=', 'n' for !=, 'l' for <, 'g' for >=, or & | !. */
    char kind;
    int64_t value; /* the integer, or the symbol's index */
    const struct tree *left, *right;
    const struct tree *test; /* of a select, '?', which takes `left` if it is not 0 */
};

struct random {
    uint64_t state;
    int symbols;       /* how many of the names to use */
    bool huge;         /* whether integers may be near the limits of 32 and 64 bits */
    bool negative;     /* whether c is signed */
    const char *kinds; /* the operators to draw from; one that is repeated is likelier */
    size_t used;
    struct tree nodes[MAX_TREE_NODES];
};

/* Declares the symbols in `context` and resets the one generator. */
struct random *random_start(sd_ctx *context, uint64_t seed);
/* The same, with c declared signed. */
struct random *random_start_signed(sd_ctx *context, uint64_t seed);
/* Uniform in [low, high]. */
int64_t random_between(struct random *random, int64_t low, int64_t high);
const struct tree *random_tree(struct random *random, int depth);
/* Values for the symbols, within their bounds: mostly small ones. */
void random_point(struct random *random, int64_t point[TREE_SYMBOLS]);

/* Builds the dim through the constructors, from the right if `backwards`. */
sd_expr tree_build(sd_ctx *context, const struct tree *tree, bool backwards);
/* False if a divisor is zero. */
bool tree_evaluate(mpz_t result, const struct tree *tree, const int64_t point[TREE_SYMBOLS]);
/* Fully parenthesized Python, owned by `context`. */
const char *tree_text(sd_ctx *context, const struct tree *tree);

/* Evaluates a dim by walking its public tree in GMP. False if a divisor is zero. */
bool walk_evaluate(mpz_t result, sd_ctx *context, sd_expr e, const int64_t point[TREE_SYMBOLS]);

#endif

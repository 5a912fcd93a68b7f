/* Conditions: interned trees of comparisons, kept as they were written. */
#ifndef EXPR_COND_H
#define EXPR_COND_H

#include "expr/expr.h"

enum { MAX_COND_DEPTH = 1000, MAX_COND_WEIGHT = 1 << 16 };

struct sd_condition {
    sd_relation relation;
    sd_expr left, right; /* of a comparison */
    /* Of a comparison read from text: a dim that is zero exactly where the text divides by zero,
     * even if that division has cancelled out of both sides. ONE if there is none. */
    sd_expr guard;
    sd_cond first, second; /* of a connective */
    uint32_t id;           /* nonzero and dense within the context */
    uint32_t weight;       /* comparisons in the tree */
    uint16_t depth;
    uint16_t flags; /* of all its dims; HAS_PARTIAL also if it has a guard */
};

/* 0 == 0 and 0 == 1, shared by all contexts. The connectives fold them away. */
extern const struct sd_condition cond_true, cond_false;

static inline sd_cond cond_of(bool truth)
{
    return truth ? &cond_true : &cond_false;
}

static inline bool cond_is_comparison(sd_cond cond)
{
    return cond->relation < SD_AND;
}

typedef VEC(sd_cond) cond_list;

/* The guard of a public function: no error is pending and `cond` belongs to this context. */
bool cond_usable(sd_ctx *cx, sd_cond cond);
sd_cond cond_guarded(sd_ctx *cx, sd_expr left, sd_relation relation, sd_expr right, sd_expr guard);
/* The comparison that holds exactly where `relation` does not. */
sd_relation relation_negated(sd_relation relation);
/* Whether a comparison holds when left - right has the sign of `difference`. */
bool relation_holds(sd_relation relation, num difference);
enum truth { NEVER, ALWAYS, MAYBE };
/* The same, when left - right is somewhere in `range`. */
enum truth relation_on_range(sd_relation relation, struct range range);
/* That truncdiv(a, b) is a//b. Where this is false, it is the ceiling. */
sd_cond signs_agree(sd_ctx *cx, sd_expr a, sd_expr b);
/* Like expr_collect_symbols and expr_symbols, guards included. */
void cond_collect_symbols(sd_ctx *cx, sd_cond cond, struct map *seen, expr_list *symbols);
expr_list cond_symbols(sd_ctx *cx, sd_cond cond);
/* The condition with each of its dims replaced by change(dim). */
sd_cond cond_map_dims(sd_ctx *cx, sd_cond cond, sd_expr (*change)(void *, sd_expr), void *data);
/* Like expr_evaluate, with Python's short circuits. */
bool cond_evaluate(sd_ctx *cx, sd_cond cond, struct map *point, bool *holds);

#endif

/* A dim as a tree of the operators that people use. */
#ifndef EXPR_SPELL_H
#define EXPR_SPELL_H

#include "expr/expr.h"

/* The root of the tree. Applying `kind` to the operands, left to right, gives the dim's handle.
 * The operands of a select are its arms. */
struct spelling {
    sd_kind kind;
    uint32_t count;
    uint32_t operations; /* in the text, saturating */
    uint32_t length;     /* about that of the text, saturating */
    bool negative;       /* the text starts with a minus sign that belongs to the whole */
    bool subtracted;     /* the divisor is negative, so the text of a sum subtracts the negation */
    const sd_expr *operands;
};

/* The shortest spelling found. On failure its kind is SD_INVALID. */
struct spelling expr_spelling(sd_ctx *cx, sd_expr e);

/* Whether operand `index` of a `parent` operator is written in parentheses. */
bool needs_parentheses(sd_kind parent, size_t index, struct spelling operand);

/* ---- The search, for the files that offer it candidates ---- */

struct search {
    sd_ctx *cx;
    sd_expr e;
    struct spelling best;
};

/* The constant counts as one. */
uint32_t term_count(const sd_ctx *cx, sd_expr e);
/* Whether so many terms hold operators that only candidates which plainly shorten the dim are
 * tried. The ways to group them grow exponentially. */
bool is_crowded(const sd_ctx *cx, sd_expr e);

/* Keeps a spelling that is known to be right, if it is the shortest so far. */
void spelling_keep(struct search *search, sd_kind kind, const sd_expr *operands, size_t count);
/* The same for a sum, flattened, with what is added first and a constant last. */
void spelling_keep_sum(struct search *search, const sd_expr *parts, size_t count);
/* The same for one that may not give the dim's handle, which is checked. */
void spelling_offer(struct search *search, sd_kind kind, sd_expr a, sd_expr b);
/* The same for weight*e, with the weight's factors written out. */
void spelling_offer_product(struct search *search, sd_expr weight, sd_expr e);

/* ---- spell_digits.c ---- */

/* Offers the dim as the digits of an index. Returns true if it should be written no other way. */
bool spell_digits(struct search *search);
/* The same for digits beside a floor of some of them, as a reshape that cuts across them leaves. */
bool spell_beside_digits(struct search *search);

/* ---- spell_floors.c ---- */

/* Offers multiples of remainders. Returns true if one is all of the dim. */
bool spell_remainders(struct search *search);
/* Offers the dim as one floor. */
void spell_quotients(struct search *search);
/* Offers the dim as its negation's floor or remainder, by the negated divisor. */
void spell_negative_divisor(struct search *search, sd_expr negation);

/* ---- spell_truncations.c ---- */

/* Offers truncmod and the negations of truncdiv. Returns true if it should be written no other way.
 */
bool spell_truncations(struct search *search, bool thoroughly);

/* ---- spell_extrema.c ---- */

/* Whether `e` is a min or max whose arms have no term that is better written outside it. No sum may
 * be offered for such a dim, since that could lead back to it. */
bool is_one_call(sd_ctx *cx, sd_expr e);
/* Keeps a dim that is a min or max as one call. */
void spell_call(struct search *search);
/* For any other dim: if it has terms that are such calls, keeps it as a sum and returns true. */
bool spell_extrema(struct search *search, bool thoroughly);

#endif

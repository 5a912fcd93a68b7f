/* What the grammar, in parse.c, shares with the functions that text may call, in calls.c. */
#ifndef EXPR_PARSER_H
#define EXPR_PARSER_H

#include "expr/syntax.h"

/* A condition if `cond` is set, and otherwise a dim. */
struct value {
    const char *start;
    struct fraction dim;
    sd_cond cond;
    sd_expr guard; /* of an argument or of part of a select: the parser's, when it was read */
};

struct parser {
    struct lexer lexer;
    const struct resolver *resolver;
    int nesting;
    sd_expr guard; /* since the last bracket or comparison; see struct sd_condition */
    VEC(struct pending) stack;
    VEC(struct value) arguments; /* of the calls that are open */
};

static inline struct fraction whole(sd_expr e)
{
    return (struct fraction){e, ONE};
}

/* ---- parse.c ---- */

void reject_text(struct parser *p, const char *at, const char *problem);
struct fraction whole_if_exact(sd_ctx *cx, struct fraction dim);
/* Each of these rejects a value of another sort. */
struct fraction as_fraction(struct parser *p, struct value value);
sd_expr as_dim(struct parser *p, struct value value);
sd_cond as_cond(struct parser *p, struct value value);
/* Notes a divisor that may be zero, so that a claim keeps it even if the division cancels. */
sd_expr note_divisor(struct parser *p, sd_expr e);
struct fraction raise_to(struct parser *p, struct fraction base, struct value exponent);

/* ---- calls.c ---- */

struct call;

struct function {
    const char *names; /* each between spaces */
    int fewest, most;  /* arguments */
    struct value (*apply)(const struct call *);
    sd_expr (*operation)(sd_ctx *, sd_expr, sd_expr);
    sd_relation relation;
    bool typed_only; /* no model brings a select or a truncation into its dims */
    bool paired;     /* the arguments come in twos, each in parentheses */
};

/* NULL, with an error, if there is none. */
const struct function *find_function(struct parser *p, struct slice name);
/* Leaves in p->guard the divisors that the result depends on. */
struct value apply_function(struct parser *p, const struct function *function,
                            const struct value *arguments, int count);
/* `then if test else otherwise`, of dims or of conditions, with the guard of the whole. */
struct value apply_select(struct parser *p, struct value then, struct value test,
                          struct value otherwise);
/* left & right, or left | right. */
struct value apply_bitwise(struct parser *p, bool is_and, struct value left, struct value right);

#endif

/* Reading and writing names, for the parser, the printer and callers with names of their own. */
#ifndef EXPR_SYNTAX_H
#define EXPR_SYNTAX_H

#include "expr/cond.h"

/* Of parentheses: enough for all that we print. */
enum { MAX_NESTING = MAX_COND_DEPTH + 3 * MAX_DEPTH + 16 };

enum token_kind { TOKEN_END, TOKEN_NUMBER, TOKEN_WORD, TOKEN_QUOTED, TOKEN_SIGN };

struct lexer {
    sd_ctx *cx;
    struct slice source, token;
    struct slice meaning; /* the token, or the sign of Python's that it stands for */
    enum token_kind kind;
    bool typed;   /* by a person, so that 1_000, && and the like are understood */
    bool located; /* the pending error has its column */
};

/* A lexer at the first token. After an error every token is TOKEN_END. */
struct lexer lexer_start(sd_ctx *cx, struct slice source, bool typed);
void lexer_advance(struct lexer *lexer);
/* Moves past the current token if it is this sign or word. */
bool lexer_accept(struct lexer *lexer, const char *text);
/* The name that a word or quoted token stands for. */
struct slice lexer_name(const struct lexer *lexer);
/* Adds the column of `at`, and the text around it, to a pending error that has none. */
void lexer_locate_error(struct lexer *lexer, const char *at);

/* Whether a name reads back without quotes. */
bool name_is_plain(struct slice name);
/* Writes a name as the parser reads it: plain, or as name('x:0'). */
void print_name(sd_ctx *cx, buffer *out, struct slice name);

/* Gives names their meaning. `axis` is NULL, or points at k for name[k]. */
struct resolver {
    sd_expr (*resolve)(void *data, struct slice name, const int64_t *axis);
    void *data;
};

/* A dim that may be fractional, such as n/3. */
struct fraction {
    sd_expr top, bottom;
};

/* With no resolver, names are symbols. A fraction is a file's text and not a person's: there, 12_0
 * is a name and no number. */
struct fraction parse_fraction(sd_ctx *cx, struct slice text, const struct resolver *resolver);
sd_cond parse_cond(sd_ctx *cx, struct slice text, const struct resolver *resolver);

/* For messages: like sd_text, sd_shape_text and sd_cond_text, but "?" on failure. */
const char *show(sd_ctx *cx, sd_expr e);
const char *show_shape(sd_ctx *cx, sd_shape shape);
const char *show_cond(sd_ctx *cx, sd_cond cond);

#endif

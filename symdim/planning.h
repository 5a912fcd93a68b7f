/* What `sizes` and `cost` share. */
#ifndef SYMDIM_PLANNING_H
#define SYMDIM_PLANNING_H

#include "command.h"

/* A model with its input dims and their legal sizes. */
struct plan {
    sd_ctx *cx;
    sd_model *model;
    size_t dim_count;
    sd_expr *dims;
    sd_sizes *sizes;
};

/* Lists the dims of a model that has been inferred. Close it even if that failed. */
struct plan open_plan(sd_ctx *cx, sd_model *model);
/* Also closes the model. */
void close_plan(struct plan *plan);

/* Text that is built in pieces. Start one as {cx}. */
struct text {
    sd_ctx *cx;
    char *at; /* NULL until something is added */
    size_t size;
};

PRINTF_LIKE(2) void text_add(struct text *text, const char *pattern, ...);
/* Prints it after `lead`, with further lines as far indented, and empties it. */
void text_print(struct text *text, const char *lead);

/* A number with a unit, such as "1.81 G" or "44.6 MiB". */
struct amount {
    char text[32];
};

/* The value of an integer, which may pass 64 bits, or -1 for anything else. */
double magnitude(sd_ctx *cx, sd_expr e);
struct amount as_count(double value);
struct amount as_bytes(double value);
/* A formula for a reader. Never NULL. */
const char *dim_text(const struct plan *plan, sd_expr e);
/* Writes "batch = 1, seq = 512". */
void write_point(struct text *out, const struct plan *plan, sd_point point);
void json_point(struct json *json, const struct plan *plan, sd_point point);

/* ---- cost_text.c ---- */

void print_cost(const struct plan *plan, const sd_cost *cost, bool all);

/* ---- caveats.c ---- */

/* Why a measure is not exact, with an entry for each reason unless all are wanted. */
void print_caveats(sd_ctx *cx, const sd_cost *cost, sd_measure measure, bool all);

/* ---- sizes_text.c ---- */

void print_sizes(const struct plan *plan);
/* A condition and its node, on a line that starts with `indent`. */
void print_condition(const struct plan *plan, const char *indent, sd_note note);

/* ---- trtexec.c ---- */

/* A legal point as an option of trtexec, which the caller frees, or NULL if an input has no
 * shape there. With `for_shell`, it is quoted where it needs to be. */
char *trtexec_option(const struct plan *plan, sd_point point, bool for_shell);

#endif

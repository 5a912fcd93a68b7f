/* What the subcommands share: their description, their arguments and their output. */
#ifndef SYMDIM_COMMAND_H
#define SYMDIM_COMMAND_H

#include <symdim/symdim.h>

#include <stdio.h>

/* Checks the arguments that follow a pattern. MinGW has two printfs, and names the one in use. */
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(pattern) __attribute__((format(__MINGW_PRINTF_FORMAT, pattern, (pattern) + 1)))
#else
#define PRINTF_LIKE(pattern) __attribute__((format(printf, pattern, (pattern) + 1)))
#endif

enum exit_status { EXIT_DONE, EXIT_NO, EXIT_TROUBLE, EXIT_UNDECIDED };

/* A long option. */
struct flag {
    const char *name;
    const char *value; /* what its argument is called, or NULL if it takes none */
    const char *help;  /* may hold newlines */
};

struct setting {
    const char *name, *value;
};

struct arguments {
    sd_ctx *cx; /* with the ranges declared and the facts assumed, unless they wait for a model */
    bool json;
    size_t operand_count, setting_count;
    const char **operands;
    struct setting *settings; /* every option, in the order given */
};

struct command {
    const char *name, *operands, *summary;
    const char *details;      /* the rest of its help, with an example */
    const struct flag *flags; /* ends with a NULL name; may be NULL */
    size_t fewest_operands, most_operands;
    /* May return with an error pending, which is then reported and decides the exit status. */
    enum exit_status (*run)(const struct arguments *);
};

extern const struct command simplify_command, prove_command, reshape_command, infer_command,
    check_command, explain_command, fold_command, sizes_command, cost_command;

/* ---- options.c ---- */

/* Sorts `argv`, which starts at the subcommand, into options and operands. Returns false after
 * recording an error. The caller frees the two lists. */
bool parse_arguments(const struct command *command, int argc, char **argv, struct arguments *out);
/* Applies each value of one option. The model is NULL if the command has none. */
typedef void applier(sd_ctx *cx, sd_model *model, const char *text);
bool apply_each(const struct arguments *arguments, sd_model *model, const char *flag,
                applier *apply);
/* Ranges go first, since a name's lower bound is fixed when it is first used. */
bool apply_ranges(const struct arguments *arguments, sd_model *model);
bool apply_assumptions(const struct arguments *arguments, sd_model *model);
/* One --range, whose name is declared to be at least 1 even where the range starts above that. */
void apply_wide_range(sd_ctx *cx, sd_model *model, const char *text);
/* If so, infer_model applies those two. */
bool reads_model(const struct command *command, const struct arguments *arguments);
void print_help(const struct command *command);
/* The option's last value, "" for one that takes none, or NULL if it was not given. */
const char *option(const struct arguments *arguments, const char *name);

/* ---- output.c ---- */

/* Records a usage error, unless an error is pending. Returns false. */
PRINTF_LIKE(2) bool complain(sd_ctx *cx, const char *format, ...);
/* Puts the name of an option or operand before the pending error, if there is one. */
void blame(sd_ctx *cx, const char *what);
/* `text`, or "?" if it is the NULL of a failed call. */
const char *or_unknown(const char *text);

enum { LINE_WIDTH = 80 };

/* Prints `text` as indented lines, broken at spaces. */
void print_wrapped(const char *indent, const char *text);

/* Writes JSON to standard output, with the commas in place. */
struct json {
    sd_ctx *cx;
    bool after_value;
};

void json_open(struct json *json, char bracket);
void json_close(struct json *json, char bracket);
void json_key(struct json *json, const char *key);
/* Starts the next item on a line of its own. */
void json_line(struct json *json);
/* A number, true, false or null, as given. */
void json_literal(struct json *json, const char *text);
void json_string(struct json *json, const char *text); /* NULL is null */
/* A number, an expression string, or null for poison. */
void json_dim(struct json *json, sd_expr dim);
/* A list of dims, or null if there is no rank. */
void json_shape(struct json *json, sd_shape shape);
/* A key with a number, or with null if that is negative. */
void json_count(struct json *json, const char *key, long long count);

/* ---- system.c ---- */

/* Makes the arguments UTF-8, and the standard streams plain bytes. False if memory ran out. */
bool start_process(int *argc, char ***argv);
bool is_terminal(FILE *stream);

/* ---- streams.c ---- */

sd_model *open_model(sd_ctx *cx, const char *path);
/* Whether -o is "-". Records an error if a model cannot go there. */
bool goes_to_standard_output(const struct arguments *arguments);
/* Writes the model if -o is given. Returns whether a report is to follow: not after an error, nor
 * if the model has gone to standard output. */
bool save_model(const struct arguments *arguments, sd_model *model, unsigned flags);

/* ---- model.c and infer_json.c ---- */

#define TRUST_FLAG                                                                  \
    {                                                                               \
        "trust-declared", NULL, "assume declared shapes where inference knows less" \
    }
#define SET_FLAG                                                                                 \
    {                                                                                            \
        "set", "NAME=VALUE",                                                                     \
            "give an input dim, or INPUT[AXIS], a size or a\nformula; or give an input a shape " \
            "or a value"                                                                         \
    }

/* In set.c: applies --set, and first declares as at least 0 the names that it sets to 0. */
void apply_set(sd_ctx *cx, sd_model *model, const char *text);
void allow_zeros(sd_ctx *cx, sd_model *model, const char *text);

/* If the pending error is that the model cannot run: infers it as far as it does, calls `report`,
 * and puts the error back. */
void report_up_to_failure(const struct arguments *arguments, sd_model *model,
                          void (*report)(const struct arguments *, sd_model *));
/* A formula for the text report, with short names for the input dims; "?" if it is NULL. */
const char *readable(sd_model *model, const char *text);
/* Says which dims those names stand for, if there are any. */
void print_short_names(sd_ctx *cx, sd_model *model);
/* Opens a model, applies the facts and --set and infers it. Close it even if that failed. */
sd_model *infer_model(const struct arguments *arguments, const char *path);
/* The same, but --range and --assume become facts only afterwards, so that the sizes outside them
 * can still be spoken of. */
sd_model *infer_model_freely(const struct arguments *arguments, const char *path);
/* Prints the model's warnings, and frees it. */
void close_model(sd_model *model);
/* Steps from a *place of 0 through the tensors that have a role, the outputs in the graph's order.
 * With no role, through those that are neither inputs, outputs nor initializers. */
bool next_tensor(sd_model *model, unsigned role, size_t *place, size_t *index);
/* Adds the note's text to a line of `column` characters, and returns the new column. */
int print_reason(sd_note note, int column);
/* Ends a line, of which `column` characters are printed, with the note's node if it has one. */
void print_node(sd_ctx *cx, sd_note note, int column);
/* Prints a title and the notes, if there are any. Without `all`, a long chain of axes is cut. */
void print_conditions(sd_ctx *cx, sd_model *model, const char *title, sd_notes notes, bool all);
/* The keys "node" and "operator". */
void json_node(struct json *json, sd_note note);
void write_inference_json(sd_ctx *cx, sd_model *model);

#endif

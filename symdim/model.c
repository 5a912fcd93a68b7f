/* What the subcommands that read a model share. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

/* Whether a name in --range or --assume is that of a dim, as declared or as set. */
static bool is_in_use(sd_ctx *cx, sd_model *model, sd_expr symbol, const sd_expr *dims,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (dims[i] == symbol)
            return true;
    const char *name = sd_symbol_name(cx, symbol);
    return sd_model_dim_name(model, name) != name;
}

/* A misspelt name in --range or --assume would otherwise do nothing, unnoticed. */
static void warn_of_idle_names(sd_ctx *cx, sd_model *model, size_t first, size_t count)
{
    size_t dim_count = sd_model_symbols(model, NULL, 0);
    sd_expr *symbols = count > first ? calloc(count + dim_count, sizeof *symbols) : NULL;
    if (!symbols)
        return;
    sd_expr *dims = symbols + count;
    sd_ctx_symbols(cx, symbols, count);
    sd_model_symbols(model, dims, dim_count);
    for (size_t i = first; i < count && !sd_status(cx); i++)
        if (!is_in_use(cx, model, symbols[i], dims, dim_count))
            fprintf(stderr, "symdim: warning: the model has no dim %s\n",
                    or_unknown(sd_text(cx, symbols[i])));
    free(symbols);
}

static sd_model *open_and_infer(const struct arguments *arguments, const char *path, bool freely)
{
    sd_ctx *cx = arguments->cx;
    sd_model *model = open_model(cx, path);
    bool scoped = freely && sd_push(cx); /* the facts are then read only for their names */
    if (freely)
        apply_each(arguments, model, "--range", apply_wide_range);
    else
        apply_ranges(arguments, model);
    size_t ranged = sd_ctx_symbols(cx, NULL, 0);
    apply_each(arguments, model, "--set", allow_zeros);
    apply_each(arguments, model, "--set", apply_set);
    size_t set = sd_ctx_symbols(cx, NULL, 0);
    apply_assumptions(arguments, model);
    size_t assumed = sd_ctx_symbols(cx, NULL, 0);
    if (scoped)
        sd_pop(cx);
    sd_model_trust_declared(model, option(arguments, "trust-declared"));
    if (sd_model_infer(model)) {
        warn_of_idle_names(cx, model, 0, ranged);
        warn_of_idle_names(cx, model, set, assumed);
    }
    return model;
}

sd_model *infer_model(const struct arguments *arguments, const char *path)
{
    return open_and_infer(arguments, path, false);
}

sd_model *infer_model_freely(const struct arguments *arguments, const char *path)
{
    sd_model *model = open_and_infer(arguments, path, true);
    apply_each(arguments, model, "--range", apply_wide_range);
    apply_assumptions(arguments, model);
    return model;
}

void report_up_to_failure(const struct arguments *arguments, sd_model *model,
                          void (*report)(const struct arguments *, sd_model *))
{
    sd_ctx *cx = arguments->cx;
    char *message = sd_status(cx) == SD_ERR_IMPOSSIBLE ? strdup(sd_message(cx)) : NULL;
    if (!message)
        return;
    sd_clear_error(cx);
    if (sd_model_infer_partly(model))
        report(arguments, model);
    sd_clear_error(cx);
    sd_fail(cx, SD_ERR_IMPOSSIBLE, message);
    free(message);
}

const char *readable(sd_model *model, const char *text)
{
    const char *shorter = sd_model_readable(model, text);
    return shorter ? shorter : or_unknown(text);
}

void print_short_names(sd_ctx *cx, sd_model *model)
{
    size_t count = sd_model_symbols(model, NULL, 0);
    sd_expr *symbols = calloc(count + 1, sizeof *symbols);
    const char *title = "where\n";
    count = symbols ? sd_model_symbols(model, symbols, count) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *text = or_unknown(sd_text(cx, symbols[i])), *shorter = readable(model, text);
        if (!strcmp(text, shorter))
            continue;
        printf("%s  %s is the file's %s\n", title, shorter,
               sd_printable(cx, sd_symbol_name(cx, symbols[i])));
        title = "";
    }
    free(symbols);
}

void close_model(sd_model *model)
{
    sd_notes warnings = sd_model_notes(model, SD_WARNINGS);
    for (size_t i = 0; i < sd_notes_count(warnings); i++)
        fprintf(stderr, "symdim: warning: %s\n", sd_note_text(sd_notes_at(warnings, i)));
    sd_model_free(model);
}

bool next_tensor(sd_model *model, unsigned role, size_t *place, size_t *index)
{
    if (role == SD_OUTPUT)
        return *place < sd_model_output_count(model) && sd_model_output(model, (*place)++, index);
    while (*place < sd_model_tensor_count(model)) {
        unsigned own = sd_model_tensor_role(model, *index = (*place)++);
        if (role ? own & role : !(own & (SD_INPUT | SD_OUTPUT | SD_INITIALIZER)))
            return true;
    }
    return false;
}

int print_reason(sd_note note, int column)
{
    const char *reason = sd_note_text(note);
    if ((size_t)column + strlen(": ") + strlen(reason) <= LINE_WIDTH)
        return column + printf(": %s", reason);
    puts(":");
    return printf("      %s", reason);
}

void print_node(sd_ctx *cx, sd_note note, int column)
{
    const char *node = sd_printable(cx, sd_note_node(note)),
               *op = sd_printable(cx, sd_note_operator(note));
    if (sd_note_node(note)) {
        bool fits = (size_t)column + strlen(node) + strlen(op) + strlen("  at  ()") <= LINE_WIDTH;
        printf("%s  at %s (%s)", fits ? "" : "\n    ", node, op);
    }
    putchar('\n');
}

void json_node(struct json *json, sd_note note)
{
    json_key(json, "node");
    json_string(json, sd_note_node(note));
    json_key(json, "operator");
    json_string(json, sd_note_operator(note));
}

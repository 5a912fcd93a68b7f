/* What the subcommands that read a model share. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

static void apply_set(sd_ctx *cx, sd_model *model, const char *text)
{
    const char *equals = strrchr(text, '=');
    char *name = equals ? strndup(text, (size_t)(equals - text)) : NULL;
    if (name)
        sd_model_set(model, name, sd_parse(cx, equals + 1));
    else
        complain(cx, "expected NAME=VALUE, as in batch=1");
    free(name);
}

static int compare_handles(const void *a, const void *b)
{
    sd_expr left = *(const sd_expr *)a, right = *(const sd_expr *)b;
    return (left > right) - (left < right);
}

static bool is_set(const struct arguments *arguments, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < arguments->setting_count; i++)
        if (!strcmp(arguments->settings[i].name, "set") &&
            !strncmp(arguments->settings[i].value, name, length) &&
            arguments->settings[i].value[length] == '=')
            return true;
    return false;
}

/* A misspelt name in --range or --assume would otherwise do nothing, unnoticed. */
static void warn_of_idle_names(const struct arguments *arguments, sd_model *model, size_t count)
{
    sd_ctx *cx = arguments->cx;
    size_t dim_count = sd_model_symbols(model, NULL, 0);
    sd_expr *symbols = count ? calloc(count + dim_count, sizeof *symbols) : NULL;
    if (!symbols)
        return;
    sd_expr *dims = symbols + count;
    sd_ctx_symbols(cx, symbols, count);
    sd_model_symbols(model, dims, dim_count);
    qsort(dims, dim_count, sizeof *dims, compare_handles);
    for (size_t i = 0; i < count && !sd_status(cx); i++)
        if (!bsearch(&symbols[i], dims, dim_count, sizeof *dims, compare_handles) &&
            !is_set(arguments, sd_symbol_name(cx, symbols[i])))
            fprintf(stderr, "symdim: warning: the model has no dim %s\n",
                    or_unknown(sd_text(cx, symbols[i])));
    free(symbols);
}

sd_model *infer_model(const struct arguments *arguments, const char *path)
{
    sd_ctx *cx = arguments->cx;
    size_t names_in_facts = sd_ctx_symbols(cx, NULL, 0);
    sd_model *model = open_model(cx, path);
    for (size_t i = 0; i < arguments->setting_count && !sd_status(cx); i++) {
        if (!strcmp(arguments->settings[i].name, "set")) {
            apply_set(cx, model, arguments->settings[i].value);
            blame(cx, "--set");
        }
    }
    sd_model_trust_declared(model, option(arguments, "trust-declared"));
    if (sd_model_infer(model))
        warn_of_idle_names(arguments, model, names_in_facts);
    return model;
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

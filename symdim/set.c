/* The option --set. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

/* The length of the first NAME=VALUE in a list. A comma ends it only if another follows. */
static size_t assignment_length(const char *text)
{
    size_t end = strcspn(text, "="), comma = 0;
    for (int depth = 0; text[end] && !(comma && text[end] == '='); end++) {
        depth += (text[end] == '(' || text[end] == '[') - (text[end] == ')' || text[end] == ']');
        comma = text[end] == ',' && !depth ? end : comma;
    }
    return text[end] ? comma : end;
}

typedef void assigner(sd_ctx *cx, sd_model *model, const char *name, char *value);

static void assign_each(sd_ctx *cx, sd_model *model, const char *text, assigner *assign)
{
    do {
        size_t length = assignment_length(text);
        char *name = calloc(length + 1, 1);
        char *equals = name ? strrchr(memcpy(name, text, length), '=') : NULL;
        if (equals) {
            *equals = '\0';
            assign(cx, model, name, equals + 1);
        } else {
            complain(cx, "expected NAME=VALUE, as in batch=1");
        }
        free(name);
        text += length + (text[length] == ',');
        text += strspn(text, " ");
    } while (*text && !sd_status(cx));
}

/* Whether a value is a list. One written 1x3x224 gets commas. */
static bool make_list(char *value)
{
    bool crossed = strchr(value, 'x') && *value != 'x' && !value[strspn(value, "0123456789x")];
    int depth = 0;
    bool listed = crossed || value[strspn(value, " ")] == '[' || strstr(value, "Size(");
    for (char *at = value; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        *at = (char)(crossed && *at == 'x' ? ',' : *at);
        listed |= *at == ',' && (!depth || (depth == 1 && *value == '('));
    }
    return listed;
}

static void set_one(sd_ctx *cx, sd_model *model, const char *name, char *value)
{
    bool yes = !strcmp(value, "true") || !strcmp(value, "True");
    if (yes || !strcmp(value, "false") || !strcmp(value, "False"))
        sd_model_set(model, name, sd_int(cx, yes));
    else if (make_list(value))
        sd_model_set_list(model, name, sd_parse_shape(cx, value));
    else
        sd_model_set(model, name, sd_parse(cx, value));
}

void apply_set(sd_ctx *cx, sd_model *model, const char *text)
{
    assign_each(cx, model, text, set_one);
}

/* --set past=0 lets `past` be 0 wherever else it is written. */
// NOLINTNEXTLINE(readability-non-const-parameter): it is an assigner
static void allow_zero(sd_ctx *cx, sd_model *model, const char *name, char *value)
{
    if (strcmp(value, "0") != 0 || !*name || name[strlen(name) - 1] == ']')
        return;
    if (!sd_symbol_at_least(cx, sd_model_dim_name(model, name), 0) &&
        sd_status(cx) == SD_ERR_ARGUMENT)
        sd_clear_error(cx); /* --range has declared it */
}

void allow_zeros(sd_ctx *cx, sd_model *model, const char *text)
{
    assign_each(cx, model, text, allow_zero);
}

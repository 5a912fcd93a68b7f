#include "planning.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct plan open_plan(sd_ctx *cx, sd_model *model)
{
    struct plan plan = {cx, model, sd_model_symbols(model, NULL, 0)};
    plan.dims = calloc(plan.dim_count + 1, sizeof *plan.dims);
    if (!plan.dims)
        sd_fail(cx, SD_ERR_MEMORY, "out of memory");
    plan.dim_count = sd_model_symbols(model, plan.dims, plan.dim_count);
    return plan;
}

void close_plan(struct plan *plan)
{
    sd_sizes_free(plan->sizes);
    free(plan->dims);
    close_model(plan->model);
}

void text_add(struct text *text, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t room = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *longer = realloc(text->at, text->size + room);
    if (!longer) {
        sd_fail(text->cx, SD_ERR_MEMORY, "out of memory");
        return;
    }
    text->at = longer;
    va_start(arguments, pattern);
    text->size += (size_t)vsnprintf(text->at + text->size, room, pattern, arguments);
    va_end(arguments);
}

/* How much of `text` goes on a line. A formula breaks best before a sign at its outermost level. */
static size_t line_length(const char *text, size_t room)
{
    size_t best = 0;
    int depth = 0, best_rank = INT32_MAX;
    if (strnlen(text, room + 1) <= room)
        return strlen(text);
    for (size_t i = 1; i <= room; i++) {
        depth += (text[i - 1] == '(') - (text[i - 1] == ')');
        bool natural = text[i - 1] == ',' || (text[i + 1] && strchr("+-", text[i + 1]));
        int rank = 2 * depth + !natural + (i < room / 3 ? 2 * SD_MAX_RANK : 0);
        if (text[i] == ' ' && rank <= best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    /* A long name is broken after a slash. */
    for (size_t i = room; !best && i > 1; i--)
        best = text[i - 1] == '/' ? i : 0;
    return best ? best : strcspn(text, " ");
}

void text_print(struct text *text, const char *lead)
{
    int indent = (int)strlen(lead);
    const char *rest = text->at ? text->at : "";
    do {
        size_t length = line_length(rest, indent < LINE_WIDTH / 2 ? (size_t)(LINE_WIDTH - indent)
                                                                  : LINE_WIDTH / 2);
        printf("%*s%.*s\n", indent, lead, (int)length, rest);
        rest += length + (rest[length] == ' ');
        lead = "";
    } while (*rest);
    free(text->at);
    *text = (struct text){text->cx};
}

double magnitude(sd_ctx *cx, sd_expr e)
{
    int64_t small;
    if (e && sd_to_int(cx, e, &small))
        return (double)small;
    const char *digits = e && !sd_symbols(cx, e, NULL, 0) ? sd_text(cx, e) : NULL;
    return digits ? strtod(digits, NULL) : -1;
}

static struct amount with_unit(double value, double base, const char *const units[7])
{
    struct amount amount;
    int unit = 0;
    for (; value >= 999.5 && unit < 6; unit++)
        value /= base;
    if (!unit || value >= 999.5)
        snprintf(amount.text, sizeof amount.text, "%.3g%s", value, units[unit]);
    else
        snprintf(amount.text, sizeof amount.text, "%.*f%s",
                 value < 9.995   ? 2
                 : value < 99.95 ? 1
                                 : 0,
                 value, units[unit]);
    return amount;
}

struct amount as_count(double value)
{
    return with_unit(value, 1000, (const char *[]){"", " k", " M", " G", " T", " P", " E"});
}

struct amount as_bytes(double value)
{
    return with_unit(value, 1024,
                     (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}

const char *dim_text(const struct plan *plan, sd_expr e)
{
    return readable(plan->model, sd_text(plan->cx, e));
}

void write_point(struct text *out, const struct plan *plan, sd_point point)
{
    for (size_t i = 0; i < plan->dim_count; i++) {
        sd_expr value = sd_sizes_evaluate(plan->sizes, point, plan->dims[i]);
        text_add(out, "%s%s = %s", i ? ", " : "", dim_text(plan, plan->dims[i]),
                 value ? or_unknown(sd_text(plan->cx, value)) : "?");
    }
}

void json_point(struct json *json, const struct plan *plan, sd_point point)
{
    json_open(json, '{');
    for (size_t i = 0; i < plan->dim_count; i++) {
        json_key(json, sd_symbol_name(plan->cx, plan->dims[i]));
        json_dim(json, sd_sizes_evaluate(plan->sizes, point, plan->dims[i]));
    }
    json_close(json, '}');
}

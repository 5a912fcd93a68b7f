/* Errors and JSON. */
#include "command.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 4096 };

bool complain(sd_ctx *cx, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sd_fail(cx, SD_ERR_ARGUMENT, message);
    return false;
}

void blame(sd_ctx *cx, const char *what)
{
    sd_error error = sd_status(cx);
    if (error == SD_OK)
        return;
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s: %s", what, sd_message(cx));
    sd_clear_error(cx);
    sd_fail(cx, error, message);
}

const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

void print_wrapped(const char *indent, const char *text)
{
    size_t room = LINE_WIDTH - strlen(indent);
    while (*text) {
        size_t length = strnlen(text, room + 1);
        if (length > room) {
            for (length = room; length && text[length] != ' ';)
                length--;
            length = length ? length : strcspn(text, " ");
        }
        printf("%s%.*s\n", indent, (int)length, text);
        text += length + (text[length] == ' ');
    }
}

static void start_value(struct json *json)
{
    if (json->after_value)
        fputs(", ", stdout);
    json->after_value = true;
}

void json_open(struct json *json, char bracket)
{
    start_value(json);
    putchar(bracket);
    json->after_value = false;
}

void json_close(struct json *json, char bracket)
{
    putchar(bracket);
    json->after_value = true;
}

void json_line(struct json *json)
{
    fputs(json->after_value ? ",\n " : "\n ", stdout);
    json->after_value = false;
}

void json_key(struct json *json, const char *key)
{
    json_string(json, key);
    fputs(": ", stdout);
    json->after_value = false;
}

void json_literal(struct json *json, const char *text)
{
    start_value(json);
    fputs(text, stdout);
}

/* A control character keeps its value as \u00NN. JSON cannot hold a byte that is not UTF-8, so
 * that becomes the four characters \xNN. */
static void put_escaped(sd_ctx *cx, const char *text)
{
    const char *safe = sd_printable(cx, text);
    for (; *safe; text++) {
        unsigned char byte = (unsigned char)*text;
        bool escaped = *safe != *text;
        if (escaped)
            printf(byte < 0x80 ? "\\u%04x" : "\\\\x%02x", byte);
        else if (byte == '"' || byte == '\\')
            printf("\\%c", byte);
        else
            putchar(byte);
        safe += escaped ? strlen("\\xNN") : 1;
    }
}

void json_string(struct json *json, const char *text)
{
    json_literal(json, text ? "\"" : "null");
    if (!text)
        return;
    put_escaped(json->cx, text);
    putchar('"');
}

void json_dim(struct json *json, sd_expr dim)
{
    const char *text = dim ? sd_text(json->cx, dim) : NULL;
    if (text && sd_kind_of(json->cx, dim) == SD_INTEGER)
        json_literal(json, text);
    else
        json_string(json, text);
}

void json_shape(struct json *json, sd_shape shape)
{
    if (shape.rank == SD_NO_RANK) {
        json_literal(json, "null");
        return;
    }
    json_open(json, '[');
    for (int axis = 0; axis < shape.rank; axis++)
        json_dim(json, shape.dims[axis]);
    json_close(json, ']');
}

void json_count(struct json *json, const char *key, long long count)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", count);
    json_key(json, key);
    json_literal(json, count < 0 ? "null" : digits);
}

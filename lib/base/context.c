#include "base/context.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *sd_version(void)
{
    return SD_VERSION;
}

sd_ctx *sd_ctx_new(void)
{
    sd_ctx *cx = malloc(sizeof *cx);
    if (!cx)
        return NULL;
    memset(cx, 0, offsetof(sd_ctx, recent_monomials));
    mpz_init(cx->big);
    return cx;
}

void sd_ctx_free(sd_ctx *cx)
{
    if (!cx)
        return;
    heap_free_all(cx);
    mpz_clear(cx->big);
    free(cx);
}

sd_error sd_status(const sd_ctx *cx)
{
    return cx ? cx->status : SD_ERR_MEMORY;
}

const char *sd_message(const sd_ctx *cx)
{
    return cx ? cx->message : "out of memory";
}

void sd_clear_error(sd_ctx *cx)
{
    if (!cx)
        return;
    cx->status = SD_OK;
    cx->message[0] = '\0';
}

void sd_fail(sd_ctx *cx, sd_error error, const char *message)
{
    record_error(cx, error == SD_OK ? SD_ERR_ARGUMENT : error, "%s", message ? message : "failed");
}

/* Allocates nothing, since it also reports that memory has run out. */
static void set_message(sd_ctx *cx, const char *text)
{
    struct slice rest = slice_of(text);
    char *out = cx->message;
    while (rest.size && out + ESCAPE_SIZE < cx->message + MESSAGE_SIZE)
        out += escape_next(&rest, out, true);
    *out = '\0';
}

void record_error(sd_ctx *cx, sd_error error, const char *format, ...)
{
    if (failed(cx))
        return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cx->status = error;
    set_message(cx, text);
}

void prefix_error(sd_ctx *cx, const char *format, ...)
{
    char text[2 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    snprintf(text + strlen(text), MESSAGE_SIZE, "%s", cx->message);
    set_message(cx, text);
}

bool recover(sd_ctx *cx, sd_error error)
{
    if (cx->status != error)
        return false;
    sd_clear_error(cx);
    return true;
}

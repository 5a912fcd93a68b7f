#include "base/text.h"
#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>

const char *slice_copy(sd_ctx *cx, struct arena *arena, struct slice text)
{
    char *copy = arena_alloc(cx, arena, text.size + 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.at, text.size);
    copy[text.size] = '\0';
    return copy;
}

const void *intern_bytes(sd_ctx *cx, const void *data, size_t size)
{
    struct slice bytes = {data, size};
    uint64_t hash = hash_bytes(0, data, size);
    struct probe probe = table_probe(&cx->kept_table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_equal(cx->kept.at[id - 1], bytes))
            return cx->kept.at[id - 1].at;
    bytes.at = slice_copy(cx, &cx->arena, bytes);
    if (!bytes.at || !vec_reserve(cx, &cx->kept, 1) ||
        !enroll(cx, &cx->kept_table, hash, (uint32_t)cx->kept.count + 1, &cx->kept.count))
        return NULL;
    cx->kept.at[cx->kept.count++] = bytes;
    return bytes.at;
}

void buffer_append(sd_ctx *cx, buffer *out, const void *data, size_t size)
{
    if (!size || !vec_reserve(cx, out, size))
        return;
    memcpy(out->at + out->count, data, size);
    out->count += size;
}

void buffer_puts(sd_ctx *cx, buffer *out, const char *text)
{
    if (text)
        buffer_append(cx, out, text, strlen(text));
}

const char *buffer_finish(sd_ctx *cx, buffer *out)
{
    const char *copy = failed(cx) ? NULL : intern_bytes(cx, out->at, out->count);
    vec_free(cx, out);
    return copy;
}

const char *format(sd_ctx *cx, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = heap_resize(cx, NULL, size);
    if (!text)
        return "";
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    const char *copy = intern_bytes(cx, text, size - 1);
    heap_free(cx, text);
    return copy ? copy : "";
}

/* The length of the printable character that starts `text`, or 0. The C library can only tell
 * through the process's locale, which is not ours to set. */
static size_t printable_length(struct slice text)
{
    static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.at;
    if (bytes[0] < 0xc0)
        return bytes[0] >= ' ' && bytes[0] < 0x7f;
    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (length > text.size || bytes[0] > 0xf4)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

size_t escape_next(struct slice *text, char *out, bool keep_newline)
{
    size_t length = keep_newline && *text->at == '\n' ? 1 : printable_length(*text);
    size_t written = length;
    memcpy(out, text->at, length);
    if (!length) {
        written = (size_t)snprintf(out, ESCAPE_SIZE, "\\x%02x", (unsigned char)*text->at);
        length = 1;
    }
    text->at += length;
    text->size -= length;
    return written;
}

const char *printable(sd_ctx *cx, struct slice text)
{
    buffer out = {0};
    while (text.size && vec_reserve(cx, &out, ESCAPE_SIZE))
        out.count += escape_next(&text, out.at + out.count, false);
    const char *copy = intern_bytes(cx, out.at, out.count);
    vec_free(cx, &out);
    return copy ? copy : "";
}

const char *sd_printable(sd_ctx *cx, const char *text)
{
    if (!cx || !text)
        return "";
    for (struct slice rest = slice_of(text); rest.size;) {
        size_t length = printable_length(rest);
        if (!length)
            return printable(cx, slice_of(text));
        rest = (struct slice){rest.at + length, rest.size - length};
    }
    return text;
}

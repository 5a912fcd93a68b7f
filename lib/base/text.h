/* Borrowed and growing runs of bytes, and making them safe to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/heap.h"

#include <stdio.h>
#include <string.h>

/* Checks the arguments that follow a pattern. MinGW has two printfs, and names the one in use. */
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(pattern) __attribute__((format(__MINGW_PRINTF_FORMAT, pattern, (pattern) + 1)))
#else
#define PRINTF_LIKE(pattern) __attribute__((format(printf, pattern, (pattern) + 1)))
#endif

struct slice {
    const char *at;
    size_t size;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (!a.size || !memcmp(a.at, b.at, a.size));
}

static inline bool slice_is(struct slice a, const char *text)
{
    return slice_equal(a, slice_of(text));
}

/* A NUL-terminated copy, or NULL. */
const char *slice_copy(sd_ctx *cx, struct arena *arena, struct slice text);

/* The context's one copy of these bytes, 8-byte aligned and NUL-terminated, or NULL. */
const void *intern_bytes(sd_ctx *cx, const void *data, size_t size);

/* Appending to a buffer can fail; the context's status tells. */
typedef VEC(char) buffer;

void buffer_append(sd_ctx *cx, buffer *out, const void *data, size_t size);
void buffer_puts(sd_ctx *cx, buffer *out, const char *text); /* NULL adds nothing */
/* Frees the buffer and returns its text, owned by the context, or NULL if an error is pending. */
const char *buffer_finish(sd_ctx *cx, buffer *out);

/* Formatted text owned by the context, or "" on failure. */
PRINTF_LIKE(2) const char *format(sd_ctx *cx, const char *pattern, ...);

enum { ESCAPE_SIZE = 5 };

/* Moves the first character of `text` to `out`, as \xNN if it is a control or not UTF-8, and
 * returns how many bytes that took: fewer than ESCAPE_SIZE. */
size_t escape_next(struct slice *text, char *out, bool keep_newline);

/* `text` escaped, for a message: owned by the context, or "" on failure. */
const char *printable(sd_ctx *cx, struct slice text);

#endif

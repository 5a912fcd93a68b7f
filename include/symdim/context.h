/* Contexts and errors.
 *
 * A context owns every expression, condition, tensor description and string made through it, until
 * it is freed or the transient scope that made it ends. One thread may use a context at a time;
 * separate contexts share nothing.
 *
 * A call that fails records an error in the context and returns a poison value: SD_POISON, NULL,
 * false or SD_UNKNOWN. Until the error is cleared, later calls fail too and the first error is
 * kept, so a whole computation needs one check at its end. */
#ifndef SYMDIM_CONTEXT_H
#define SYMDIM_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The version of these headers. */
#define SD_VERSION "0.1.0"

/* Marks a function as part of the library's interface. A private copy defines it as nothing. */
#ifndef SD_API
#ifdef __cplusplus
#define SD_API extern "C" __attribute__((visibility("default")))
#else
#define SD_API __attribute__((visibility("default")))
#endif
#endif

/* A context. NULL acts as one that has run out of memory. */
typedef struct sd_ctx sd_ctx;

/* Why a call failed. Later versions may add codes. */
typedef enum sd_error {
    SD_OK = 0,
    SD_ERR_MEMORY,        /* an allocation failed */
    SD_ERR_LIMIT,         /* a limit on size, nesting or work was passed */
    SD_ERR_ARGUMENT,      /* an argument breaks the function's contract */
    SD_ERR_SYNTAX,        /* text does not parse */
    SD_ERR_ZERO_DIVISION, /* a divisor is zero */
    SD_ERR_CONTRADICTION, /* the facts cannot all hold */
    SD_ERR_IMPOSSIBLE,    /* a reshape, node or model runs at no size, or not at the sizes set */
    SD_ERR_IO,            /* a file cannot be read or written */
    SD_ERR_FORMAT         /* bytes are not a well-formed model */
} sd_error;

/* The version of the library in use, such as "0.1.0". */
SD_API const char *sd_version(void);

/* A new, empty context, or NULL if there is no memory. */
SD_API sd_ctx *sd_ctx_new(void);

/* Frees the context and all that it owns. Free its models and nodes first. NULL is allowed. */
SD_API void sd_ctx_free(sd_ctx *cx);

/* The first error since the context was made or last cleared, or SD_OK. */
SD_API sd_error sd_status(const sd_ctx *cx);

/* That error in words, or "": UTF-8 with no control character but newlines. It is valid until the
 * error is cleared. */
SD_API const char *sd_message(const sd_ctx *cx);

/* Forgets the error. Everything made before it is still valid. */
SD_API void sd_clear_error(sd_ctx *cx);

/* Records an error of the caller's, unless one is pending. An operator rule rejects its node with
 * SD_ERR_IMPOSSIBLE. */
SD_API void sd_fail(sd_ctx *cx, sd_error error, const char *message);

/* `text` made safe to show: control characters and bytes that are not UTF-8 become \xNN. Returns
 * `text` itself if it has none, and "" on failure. It works even while an error is pending. */
SD_API const char *sd_printable(sd_ctx *cx, const char *text);

#endif

/* All that the library asks of the operating system. posix.c and windows.c each provide it.
 * Unless it says otherwise, a function that fails leaves the cause in errno. */
#ifndef ONNX_SYSTEM_H
#define ONNX_SYSTEM_H

#include "base/context.h"
#include "base/text.h"

#if !defined(_WIN32) && !defined(__wasi__)
#define HAS_SIGNAL_MASK
#include <signal.h>
#endif

/* Who may not read some bytes, and so must not read a copy. All zeros is nobody. */
struct privacy {
    unsigned denied; /* S_IRWXG, S_IRWXO or both */
    unsigned group;
};

struct file_status {
    enum { FILE_MISSING, FILE_UNREACHABLE, FILE_REGULAR, FILE_PIPE, FILE_OTHER } kind;
    uint64_t size;
    uint64_t device, number; /* together they tell it from every other file */
    struct privacy privacy;
};

static inline bool file_exists(struct file_status status)
{
    return status.kind > FILE_UNREACHABLE;
}

/* Puts the cause in errno into words. */
void describe_errno(char *text, size_t size);

/* ---- Paths ---- */

/* The absolute path, with no links and with slashes between its parts, of a file that exists; NULL,
 * and no error, if it does not. */
const char *real_path(sd_ctx *cx, const char *path);
/* All of a path but its last part. */
const char *folder_of(sd_ctx *cx, const char *path);
/* The path with slashes between its parts, or NULL if it does not start from the current folder. */
const char *relative_path(sd_ctx *cx, const char *path);

/* Follows links. */
struct file_status status_of(sd_ctx *cx, const char *path);
/* Whether anything has that name, if only a link to nothing. */
bool name_is_taken(sd_ctx *cx, const char *path);
bool make_folder(sd_ctx *cx, const char *path);
/* Removes a file or an empty folder, even while an error is pending. */
void remove_path(sd_ctx *cx, const char *path);

/* ---- Reading ---- */

/* A descriptor for read and close, or -1. Only if it `waits` will it wait for a pipe's writer. */
int open_to_read(sd_ctx *cx, const char *path, bool waits, struct file_status *status);
/* Whether there were `size` bytes at `offset`. */
bool read_at(int file, void *out, size_t size, uint64_t offset);
/* NULL on failure. The mapping outlasts the descriptor, and `hold` is for ending it. */
const char *map_bytes(int file, size_t size, void **hold);
void unmap_bytes(struct slice bytes, void *hold);
/* Takes part of a mapping out of memory. It is read again if it is needed. */
void evict_bytes(struct slice bytes);

/* ---- Writing ---- */

/* A file that is being written, and is not yet where it belongs. */
struct file_draft {
    sd_ctx *cx;
    const char *path;
    FILE *stream;
    bool syncs;            /* it is to be on the disk before it appears */
    const char *temporary; /* its name for now, or NULL */
#ifndef _WIN32
    const char *unnamed; /* a path to it while it is in no folder, or NULL */
#endif
#ifdef HAS_SIGNAL_MASK
    sigset_t signals; /* they wait while it has a temporary name; the mask to restore then */
#endif
};

/* Gives a draft its stream. One that is written `in_place` is the device or pipe at its path. */
bool draft_open(struct file_draft *draft, bool in_place, struct privacy privacy);
bool draft_publish(struct file_draft *draft);
/* Ends every draft. If an error is pending, it leaves nothing. */
void draft_close(struct file_draft *draft);

enum { MAX_TEMPORARY_NAMES = 1000 };

static inline const char *temporary_name(const struct file_draft *draft, unsigned process,
                                         int attempt)
{
    return format(draft->cx, "%s/.symdim-%u-%d.tmp", folder_of(draft->cx, draft->path), process,
                  attempt);
}

#endif

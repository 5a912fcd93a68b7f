/* Files: reading them without loading them, and replacing them whole. */
#ifndef ONNX_FILE_H
#define ONNX_FILE_H

#include "base/context.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <sys/types.h>

/* ---- file.c ---- */

/* Who may not read some bytes, and so must not read a copy. All zeros is nobody. */
struct privacy {
    mode_t denied; /* S_IRWXG, S_IRWXO or both */
    gid_t group;
};

/* A file's bytes, which hold no descriptor. */
struct contents {
    struct slice bytes;
    enum { CONTENTS_BORROWED, CONTENTS_MAPPED, CONTENTS_LOADED } kind;
    struct privacy privacy;
};

/* Maps a regular file, or reads a pipe to its end. There are no bytes on failure. */
struct contents contents_open(sd_ctx *cx, const char *path);
void contents_close(sd_ctx *cx, struct contents contents);
bool contents_equal(const struct contents *a, const struct contents *b);

/* The most of a mapping that a pass over it keeps in memory. */
enum { RELEASE_INTERVAL = 2 << 20 };

/* Lets go of the mapped pages from *released to `at` and moves it on, if they are that many. They
 * are read again if they are needed. */
void release_pages(const struct contents *contents, const char **released, const char *at);

/* Records that `action` failed for the cause in errno. Returns false. */
bool fail_on(sd_ctx *cx, const char *action, const char *path);
/* The absolute path, with no links, of a file that exists; NULL, and no error, if it does not. */
const char *real_path(sd_ctx *cx, const char *path);
/* All of a path but its last part. */
const char *folder_of(sd_ctx *cx, const char *path);

/* ---- replace.c ---- */

/* A file that appears, or replaces another, only once it is complete. */
struct replacement {
    sd_ctx *cx;
    const char *path;
    const struct contents *source;
    const char *released; /* of the source */
    FILE *stream;
    bool syncs; /* it is to be on the disk before it appears, as it is if it replaces a file */
    const char *unnamed;   /* a path to it while it is in no folder, or NULL */
    const char *temporary; /* its name for now, or NULL; while it has one, signals wait */
    sigset_t signals;      /* the mask to restore then */
};

/* Starts a file that is no more readable than `source`, which must outlive it. */
struct replacement replacement_open(sd_ctx *cx, const char *path, const struct contents *source);
void replacement_write(struct replacement *file, struct slice bytes);
/* Writes a run of the source's bytes, in memory that does not depend on its size. */
void replacement_copy(struct replacement *file, struct slice run);
/* Puts the file in place, or removes it if an error is pending. */
bool replacement_close(struct replacement *file);

#endif

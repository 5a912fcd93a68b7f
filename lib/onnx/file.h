/* Files: reading them without loading them, and replacing them whole. Paths are UTF-8 on Windows.
 */
#ifndef ONNX_FILE_H
#define ONNX_FILE_H

#include "onnx/system.h"

/* A file's bytes. */
struct contents {
    struct slice bytes;
    enum { CONTENTS_BORROWED, CONTENTS_MAPPED, CONTENTS_LOADED } kind;
    struct privacy privacy;
    void *hold; /* of a mapping */
};

/* Maps a regular file, or reads a pipe to its end. There are no bytes on failure. */
struct contents contents_open(sd_ctx *cx, const char *path);
void contents_close(sd_ctx *cx, struct contents contents);

/* The most of a mapping that a pass over it keeps in memory. */
enum { RELEASE_INTERVAL = 2 << 20 };

/* Lets go of the mapped pages from *released to `at` and moves it on, if they are that many. They
 * are read again if they are needed. */
void release_pages(const struct contents *contents, const char **released, const char *at);

/* Records that `action` failed for the cause in errno. Returns false. */
bool fail_on(sd_ctx *cx, const char *action, const char *path);

/* A file that appears, or replaces another, only once it is complete. */
struct replacement {
    struct file_draft draft;
    const struct contents *source;
    const char *released; /* of the source */
};

/* Starts a file that is no more readable than `source`, which must outlive it. */
struct replacement replacement_open(sd_ctx *cx, const char *path, const struct contents *source);
void replacement_write(struct replacement *file, struct slice bytes);
/* Writes a run of the source's bytes, in memory that does not depend on its size. */
void replacement_copy(struct replacement *file, struct slice run);
/* Puts the file in place, or removes it if an error is pending. */
bool replacement_close(struct replacement *file);

/* These two take a piece at a time, so a file may be larger than the address space. */
bool same_bytes(sd_ctx *cx, const char *a, const char *b);
/* With `syncs`, the copy is on the disk before it appears. */
bool copy_file(sd_ctx *cx, const char *from, const char *to, bool syncs);

#endif

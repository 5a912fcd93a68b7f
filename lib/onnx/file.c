/* The bytes of files and pipes, and paths. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "onnx/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_CHUNK = 64 << 10, MAX_PIPED = INT32_MAX /* protobuf's own limit */ };

bool fail_on(sd_ctx *cx, const char *action, const char *path)
{
    char cause[256] = "";
    strerror_r(errno, cause, sizeof cause);
    return fail(cx, SD_ERR_IO, "cannot %s %s: %s", action, sd_printable(cx, path), cause);
}

static struct contents map_file(sd_ctx *cx, int file, const struct stat *status, const char *path)
{
    struct privacy privacy = {(status->st_mode & S_IRGRP ? 0 : S_IRWXG) |
                                  (status->st_mode & S_IROTH ? 0 : S_IRWXO),
                              status->st_gid};
    size_t size = (size_t)status->st_size;
    const char *start = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    if (start != MAP_FAILED)
        return (struct contents){{start, size}, CONTENTS_MAPPED, privacy};
    fail_on(cx, "map", path);
    return (struct contents){{"", 0}};
}

static struct contents load_pipe(sd_ctx *cx, int file, const char *path)
{
    buffer bytes = {0};
    for (ssize_t size = 1; size && !failed(cx) && vec_reserve(cx, &bytes, PIPE_CHUNK);) {
        size = read(file, bytes.at + bytes.count, PIPE_CHUNK);
        if (size >= 0)
            bytes.count += (size_t)size;
        else if (errno != EINTR)
            fail_on(cx, "read", path);
        if (bytes.count > MAX_PIPED)
            record_error(cx, SD_ERR_LIMIT, "%s passes the limit of 2 GiB for a pipe",
                         sd_printable(cx, path));
    }
    if (!failed(cx))
        return (struct contents){{bytes.at, bytes.count}, CONTENTS_LOADED};
    vec_free(cx, &bytes);
    return (struct contents){{"", 0}};
}

struct contents contents_open(sd_ctx *cx, const char *path)
{
    struct contents contents = {{"", 0}};
    int file = failed(cx) ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (file < 0 || fstat(file, &status))
        fail_on(cx, "open", path);
    else if (S_ISREG(status.st_mode))
        contents = map_file(cx, file, &status, path);
    else if (S_ISFIFO(status.st_mode))
        contents = load_pipe(cx, file, path);
    else
        record_error(cx, SD_ERR_IO, "cannot read %s: it is not a regular file or a pipe",
                     sd_printable(cx, path));
    if (file >= 0)
        close(file);
    return contents;
}

void contents_close(sd_ctx *cx, struct contents contents)
{
    if (contents.kind == CONTENTS_MAPPED && contents.bytes.size)
        munmap((void *)contents.bytes.at, contents.bytes.size);
    if (contents.kind == CONTENTS_LOADED)
        heap_free(cx, (void *)contents.bytes.at);
}

bool contents_equal(const struct contents *a, const struct contents *b)
{
    const char *a_released = a->bytes.at, *b_released = b->bytes.at;
    size_t size = a->bytes.size;
    bool equal = size == b->bytes.size;
    for (size_t done = 0, length; equal && done < size; done += length) {
        length = size - done < RELEASE_INTERVAL ? size - done : RELEASE_INTERVAL;
        release_pages(a, &a_released, a->bytes.at + done);
        release_pages(b, &b_released, b->bytes.at + done);
        equal = !memcmp(a->bytes.at + done, b->bytes.at + done, length);
    }
    return equal;
}

void release_pages(const struct contents *contents, const char **released, const char *at)
{
    if (contents->kind != CONTENTS_MAPPED || at - *released < RELEASE_INTERVAL)
        return;
    /* Reading a page maps its neighbours too, even some that were let go of last time. */
    size_t from = (size_t)(*released - contents->bytes.at) / RELEASE_INTERVAL * RELEASE_INTERVAL;
    const char *start = contents->bytes.at + (from ? from - RELEASE_INTERVAL : 0);
    madvise((void *)start, (size_t)(at - start), MADV_DONTNEED);
    *released = at;
}

const char *real_path(sd_ctx *cx, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? intern_bytes(cx, resolved, strlen(resolved)) : NULL;
}

const char *folder_of(sd_ctx *cx, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? format(cx, "%.*s", (int)(slash - path) + (slash == path), path) : ".";
}

/* Files: mapping them, and replacing them whole. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "onnx/onnx.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE_FILE = 8 << 20, COPY_CHUNK = 128 << 10, MAX_TRIES = 1000 };

static bool fail_on(sd_ctx *cx, const char *action, const char *path)
{
    char cause[256] = "";
    strerror_r(errno, cause, sizeof cause);
    return fail(cx, SD_ERR_IO, "cannot %s %s: %s", action, sd_printable(cx, path), cause);
}

struct mapping map_file(sd_ctx *cx, const char *path)
{
    struct mapping mapping = {{"", 0}, -1};
    int file = failed(cx) ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status)) {
        fail_on(cx, "open", path);
    } else if (!S_ISREG(status.st_mode)) {
        record_error(cx, SD_ERR_IO, "cannot map %s: it is not a regular file",
                     sd_printable(cx, path));
    } else if (status.st_size) {
        const char *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        if (start == MAP_FAILED)
            fail_on(cx, "map", path);
        else
            mapping.bytes = (struct slice){start, (size_t)status.st_size};
    }
    if (mapping.bytes.size > LARGE_FILE)
        mapping.descriptor = file;
    else if (file >= 0)
        close(file);
    return mapping;
}

void unmap_file(struct mapping mapping)
{
    if (mapping.bytes.size)
        munmap((void *)mapping.bytes.at, mapping.bytes.size);
    if (mapping.descriptor >= 0)
        close(mapping.descriptor);
}

void release_pages(struct slice bytes)
{
    size_t lead = (uintptr_t)bytes.at % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(bytes.at - lead), bytes.size + lead, MADV_DONTNEED);
}

const char *real_path(sd_ctx *cx, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? slice_copy(cx, &cx->arena, slice_of(resolved)) : NULL;
}

const char *folder_of(sd_ctx *cx, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? format(cx, "%.*s", (int)(slash - path) + (slash == path), path) : ".";
}

static int create_beside(struct replacement *file, const struct stat *old)
{
    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MAX_TRIES; attempt++) {
        file->temporary = format(file->cx, "%s/.symdim-%d-%d.tmp", folder_of(file->cx, file->path),
                                 (int)getpid(), attempt);
        if (failed(file->cx))
            break;
        descriptor =
            open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    }
    if (descriptor < 0)
        file->temporary = NULL;
    else if (old)
        fchmod(descriptor, old->st_mode & 0777);
    return descriptor;
}

struct replacement replacement_open(sd_ctx *cx, const char *path)
{
    struct stat old;
    bool exists = !stat(path, &old);
    /* A device or a pipe cannot be replaced, and a link's target is what the caller means. */
    bool in_place = exists && !S_ISREG(old.st_mode);
    const char *target = exists && !in_place ? real_path(cx, path) : NULL;
    struct replacement file = {cx, target ? target : path};
    if (failed(cx))
        return file;
    int descriptor =
        in_place ? open(path, O_WRONLY | O_CLOEXEC) : create_beside(&file, exists ? &old : NULL);
    file.stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file.stream)
        fail_on(cx, "write", path);
    if (!file.stream && descriptor >= 0)
        close(descriptor);
    return file;
}

void replacement_write(struct replacement *file, struct slice bytes)
{
    if (!failed(file->cx) && fwrite(bytes.at, 1, bytes.size, file->stream) < bytes.size)
        fail_on(file->cx, "write", file->path);
}

/* Reading is twice as fast as writing from the mapping, and leaves no pages mapped. */
void replacement_copy(struct replacement *file, struct mapping from, size_t offset, size_t size)
{
    if (from.descriptor < 0) {
        replacement_write(file, (struct slice){from.bytes.at + offset, size});
        return;
    }
    char *chunk = heap_resize(file->cx, NULL, COPY_CHUNK);
    for (size_t done = 0, length; done < size && !failed(file->cx); done += length) {
        length = size - done < COPY_CHUNK ? size - done : COPY_CHUNK;
        errno = EIO; /* for a file that has been cut short */
        if (pread(from.descriptor, chunk, length, (off_t)(offset + done)) != (ssize_t)length)
            fail_on(file->cx, "read what is to go into", file->path);
        replacement_write(file, (struct slice){chunk, length});
    }
    heap_free(file->cx, chunk);
}

bool replacement_close(struct replacement *file)
{
    if (file->stream && fclose(file->stream))
        fail_on(file->cx, "write", file->path);
    if (file->temporary && !failed(file->cx) && rename(file->temporary, file->path))
        fail_on(file->cx, "write", file->path);
    if (file->temporary && failed(file->cx))
        unlink(file->temporary);
    return !failed(file->cx);
}

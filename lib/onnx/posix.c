/* The system of system.h, on Linux, macOS, WASI and their like.
 *
 * A draft is written with no name, and vanishes with the process. Where the system or the file
 * system cannot do that, it has a temporary name, and the signals that end a process wait. */
#ifndef _WIN32
#define _GNU_SOURCE      /* for O_TMPFILE and madvise */
#define _DARWIN_C_SOURCE /* for madvise */
#define _FILE_OFFSET_BITS 64
#endif
#include "onnx/system.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __wasi__                           /* It has no groups, and its mmap reads the whole file. */
#define fchown(descriptor, user, group) 1 /* it fails */
#define madvise(start, size, advice) ((void)(start))
#endif

enum { NEW_FILE_MODE = 0666, NEW_FOLDER_MODE = 0777, MODE_BITS = 0777 };

void describe_errno(char *text, size_t size)
{
#ifdef __GLIBC__ /* its strerror_r may return the words and leave `text` alone */
    char room[256];
    snprintf(text, size, "%s", strerror_r(errno, room, sizeof room));
#else
    (void)strerror_r(errno, text, size);
#endif
}

/* ---- Paths ---- */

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

const char *relative_path(sd_ctx *cx, const char *path)
{
    (void)cx;
    return *path == '/' ? NULL : path;
}

static struct file_status summary(const struct stat *status)
{
    mode_t mode = status->st_mode;
    struct privacy privacy = {(mode & S_IRGRP ? 0U : S_IRWXG) | (mode & S_IROTH ? 0U : S_IRWXO),
                              status->st_gid};
    return (struct file_status){S_ISREG(mode)    ? FILE_REGULAR
                                : S_ISFIFO(mode) ? FILE_PIPE
                                                 : FILE_OTHER,
                                (uint64_t)status->st_size, (uint64_t)status->st_dev, status->st_ino,
                                privacy};
}

struct file_status status_of(sd_ctx *cx, const char *path)
{
    (void)cx;
    struct stat status;
    if (!stat(path, &status))
        return summary(&status);
    return (struct file_status){errno == ENOENT || errno == ENOTDIR ? FILE_MISSING
                                                                    : FILE_UNREACHABLE};
}

bool name_is_taken(sd_ctx *cx, const char *path)
{
    (void)cx;
    struct stat status;
    return !lstat(path, &status);
}

bool make_folder(sd_ctx *cx, const char *path)
{
    (void)cx;
    return !mkdir(path, NEW_FOLDER_MODE);
}

void remove_path(sd_ctx *cx, const char *path)
{
    (void)cx;
    remove(path);
}

/* ---- Reading ---- */

int open_to_read(sd_ctx *cx, const char *path, bool waits, struct file_status *status)
{
    (void)cx;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (waits ? 0 : O_NONBLOCK));
    struct stat found;
    if (file >= 0 && !fstat(file, &found)) {
        *status = summary(&found);
        return file;
    }
    if (file >= 0)
        close(file);
    return -1;
}

bool read_at(int file, void *out, size_t size, uint64_t offset)
{
    return offset < INT64_MAX && pread(file, out, size, (off_t)offset) == (ssize_t)size;
}

const char *map_bytes(int file, size_t size, void **hold)
{
    *hold = NULL;
    const char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    return start == MAP_FAILED ? NULL : start;
}

void unmap_bytes(struct slice bytes, void *hold)
{
    (void)hold;
    munmap((void *)bytes.at, bytes.size);
}

void evict_bytes(struct slice bytes)
{
    madvise((void *)bytes.at, bytes.size, MADV_DONTNEED);
}

/* ---- Writing ---- */

static int create_unnamed(struct file_draft *draft, mode_t mode)
{
    int descriptor = -1;
    (void)mode;
#ifdef O_TMPFILE
    descriptor = open(folder_of(draft->cx, draft->path), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
    if (descriptor < 0)
        return -1;
    const char *path = format(draft->cx, "/proc/self/fd/%d", descriptor);
    if (access(path, F_OK)) {
        close(descriptor);
        return -1;
    }
    draft->unnamed = path;
    return descriptor;
}

static int link_unnamed(const struct file_draft *draft, const char *name)
{
    return linkat(AT_FDCWD, draft->unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

#ifdef HAS_SIGNAL_MASK
static void hold_signals(struct file_draft *draft)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&held, endings[i]);
    sigprocmask(SIG_BLOCK, &held, &draft->signals);
}

static void release_signals(const struct file_draft *draft)
{
    sigprocmask(SIG_SETMASK, &draft->signals, NULL);
}
#else
#define hold_signals(draft) ((void)0)
#define release_signals(draft) ((void)0)
#endif

/* Gives the unnamed file a temporary name, or else creates one with it and returns its descriptor.
 * Returns -1 on failure. */
static int name_temporarily(struct file_draft *draft, mode_t mode)
{
    hold_signals(draft);
    for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        const char *name = temporary_name(draft, (unsigned)getpid(), attempt);
        if (failed(draft->cx))
            break;
        int result = draft->unnamed ? link_unnamed(draft, name)
                                    : open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (result >= 0) {
            draft->temporary = name;
            return result;
        }
        if (errno != EEXIST)
            break;
    }
    release_signals(draft);
    return -1;
}

/* Keeps the mode of the file that is replaced, but for what the source denies. What is for one
 * group's eyes only goes to that group or to none. */
static void restrict_access(int descriptor, const struct stat *old, struct privacy privacy)
{
    struct stat own;
    if (fstat(descriptor, &own))
        return;
    mode_t mode = (old ? old : &own)->st_mode & MODE_BITS & (mode_t)~privacy.denied;
    if (privacy.denied == S_IRWXO && own.st_gid != privacy.group &&
        fchown(descriptor, (uid_t)-1, privacy.group))
        mode &= (mode_t)~S_IRWXG;
    if (mode != (own.st_mode & MODE_BITS))
        fchmod(descriptor, mode);
}

static int create_beside(struct file_draft *draft, struct privacy privacy)
{
    struct stat old;
    bool replaces = !stat(draft->path, &old);
    mode_t mode = (mode_t)(replaces ? S_IRUSR | S_IWUSR : NEW_FILE_MODE & ~privacy.denied);
    int descriptor = create_unnamed(draft, mode);
    if (descriptor < 0)
        descriptor = name_temporarily(draft, mode);
    if (descriptor >= 0)
        restrict_access(descriptor, replaces ? &old : NULL, privacy);
    return descriptor;
}

bool draft_open(struct file_draft *draft, bool in_place, struct privacy privacy)
{
    int descriptor =
        in_place ? open(draft->path, O_WRONLY | O_CLOEXEC) : create_beside(draft, privacy);
    draft->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!draft->stream && descriptor >= 0)
        close(descriptor);
    return draft->stream;
}

/* A link cannot replace a file; only renaming can. */
bool draft_publish(struct file_draft *draft)
{
    /* A file system that cannot sync says EINVAL. */
    if (fflush(draft->stream) || (draft->syncs && fsync(fileno(draft->stream)) && errno != EINVAL))
        return false;
    if (draft->unnamed && !link_unnamed(draft, draft->path))
        return true;
    if (draft->unnamed && (errno != EEXIST || name_temporarily(draft, 0) < 0))
        return false;
    FILE *stream = draft->stream;
    draft->stream = NULL;
    return !fclose(stream) && !(draft->temporary && rename(draft->temporary, draft->path));
}

void draft_close(struct file_draft *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    if (draft->temporary && failed(draft->cx))
        unlink(draft->temporary);
    if (draft->temporary)
        release_signals(draft);
}

#endif

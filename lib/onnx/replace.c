/* Writes a file so that neither a failure nor a signal leaves a part of it.
 *
 * It is written with no name, and vanishes with the process. Where the system or the file system
 * cannot do that, it has a temporary name, and the signals that end a process wait meanwhile. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for O_TMPFILE
#include "onnx/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TRIES = 1000, NEW_FILE_MODE = 0666, MODE_BITS = 0777 };

static int create_unnamed(struct replacement *file, mode_t mode)
{
    int descriptor = -1;
#ifdef O_TMPFILE
    descriptor = open(folder_of(file->cx, file->path), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
    if (descriptor < 0)
        return -1;
    const char *path = format(file->cx, "/proc/self/fd/%d", descriptor);
    if (access(path, F_OK)) {
        close(descriptor);
        return -1;
    }
    file->unnamed = path;
    return descriptor;
}

static int link_unnamed(const struct replacement *file, const char *name)
{
    return linkat(AT_FDCWD, file->unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static void hold_signals(struct replacement *file)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&held, endings[i]);
    sigprocmask(SIG_BLOCK, &held, &file->signals);
}

/* Gives the unnamed file a temporary name, or else creates one with it and returns its descriptor.
 * Returns -1 on failure. */
static int name_temporarily(struct replacement *file, mode_t mode)
{
    hold_signals(file);
    for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
        const char *name = format(file->cx, "%s/.symdim-%d-%d.tmp", folder_of(file->cx, file->path),
                                  (int)getpid(), attempt);
        if (failed(file->cx))
            break;
        int result = file->unnamed ? link_unnamed(file, name)
                                   : open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (result >= 0) {
            file->temporary = name;
            return result;
        }
        if (errno != EEXIST)
            break;
    }
    fail_on(file->cx, "write", file->path);
    sigprocmask(SIG_SETMASK, &file->signals, NULL);
    return -1;
}

/* Keeps the mode of the file that is replaced, but for what the source denies. What is for one
 * group's eyes only goes to that group or to none. */
static void restrict_access(int descriptor, const struct stat *old, struct privacy privacy)
{
    struct stat own;
    if (fstat(descriptor, &own))
        return;
    mode_t mode = (old ? old : &own)->st_mode & MODE_BITS & ~privacy.denied;
    if (privacy.denied == S_IRWXO && own.st_gid != privacy.group &&
        fchown(descriptor, (uid_t)-1, privacy.group))
        mode &= ~(mode_t)S_IRWXG;
    if (mode != (own.st_mode & MODE_BITS))
        fchmod(descriptor, mode);
}

static int create_beside(struct replacement *file, const struct stat *old)
{
    struct privacy privacy = file->source->privacy;
    mode_t mode = old ? S_IRUSR | S_IWUSR : NEW_FILE_MODE & ~privacy.denied;
    int descriptor = create_unnamed(file, mode);
    if (descriptor < 0)
        descriptor = name_temporarily(file, mode);
    if (descriptor >= 0)
        restrict_access(descriptor, old, privacy);
    return descriptor;
}

struct replacement replacement_open(sd_ctx *cx, const char *path, const struct contents *source)
{
    struct stat old;
    bool exists = !stat(path, &old);
    /* A device or a pipe cannot be replaced, and a link's target is what the caller means. */
    bool in_place = exists && !S_ISREG(old.st_mode);
    const char *target = exists && !in_place ? real_path(cx, path) : NULL;
    struct replacement file = {cx, target ? target : path, source, source->bytes.at,
                               .syncs = exists && !in_place};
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

void replacement_copy(struct replacement *file, struct slice run)
{
    for (size_t done = 0, length; done < run.size && !failed(file->cx); done += length) {
        length = run.size - done < RELEASE_INTERVAL ? run.size - done : RELEASE_INTERVAL;
        release_pages(file->source, &file->released, run.at + done);
        replacement_write(file, (struct slice){run.at + done, length});
    }
}

/* Returns false with the cause in errno. A link cannot replace a file; only renaming can. */
static bool put_in_place(struct replacement *file)
{
    /* A file system that cannot sync says EINVAL. */
    if (fflush(file->stream) || (file->syncs && fsync(fileno(file->stream)) && errno != EINVAL))
        return false;
    if (file->unnamed && !link_unnamed(file, file->path))
        return true;
    if (file->unnamed && (errno != EEXIST || name_temporarily(file, 0) < 0))
        return false;
    FILE *stream = file->stream;
    file->stream = NULL;
    return !fclose(stream) && !(file->temporary && rename(file->temporary, file->path));
}

bool replacement_close(struct replacement *file)
{
    if (!failed(file->cx) && !put_in_place(file))
        fail_on(file->cx, "write", file->path);
    if (file->stream)
        fclose(file->stream);
    if (file->temporary && failed(file->cx))
        unlink(file->temporary);
    if (file->temporary)
        sigprocmask(SIG_SETMASK, &file->signals, NULL);
    return !failed(file->cx);
}

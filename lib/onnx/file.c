/* The bytes of files and pipes. */
#include "onnx/file.h"

#include <errno.h>
#include <unistd.h>

enum { PIPE_CHUNK = 64 << 10, MAX_PIPED = INT32_MAX /* protobuf's own limit */, PIECE = 256 << 10 };

bool fail_on(sd_ctx *cx, const char *action, const char *path)
{
    char cause[256] = "";
    describe_errno(cause, sizeof cause);
    return fail(cx, SD_ERR_IO, "cannot %s %s: %s", action, sd_printable(cx, path), cause);
}

static struct contents map_file(sd_ctx *cx, int file, struct file_status status, const char *path)
{
    struct contents mapped = {{"", (size_t)status.size}, CONTENTS_MAPPED, status.privacy};
    if (status.size > PTRDIFF_MAX)
        record_error(cx, SD_ERR_LIMIT, "%s passes the limit of 2 GiB for a 32-bit program",
                     sd_printable(cx, path));
    else if (status.size && !(mapped.bytes.at = map_bytes(file, mapped.bytes.size, &mapped.hold)))
        fail_on(cx, "map", path);
    return failed(cx) ? (struct contents){{"", 0}} : mapped;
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
    struct file_status status;
    int file = failed(cx) ? -1 : open_to_read(cx, path, true, &status);
    if (file < 0)
        fail_on(cx, "open", path);
    else if (status.kind == FILE_REGULAR)
        contents = map_file(cx, file, status, path);
    else if (status.kind == FILE_PIPE)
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
        unmap_bytes(contents.bytes, contents.hold);
    if (contents.kind == CONTENTS_LOADED)
        heap_free(cx, (void *)contents.bytes.at);
}

void release_pages(const struct contents *contents, const char **released, const char *at)
{
    if (contents->kind != CONTENTS_MAPPED || at - *released < RELEASE_INTERVAL)
        return;
    /* Reading a page maps its neighbours too, even some that were let go of last time. */
    size_t from = (size_t)(*released - contents->bytes.at) / RELEASE_INTERVAL * RELEASE_INTERVAL;
    const char *start = contents->bytes.at + (from ? from - RELEASE_INTERVAL : 0);
    evict_bytes((struct slice){start, (size_t)(at - start)});
    *released = at;
}

struct replacement replacement_open(sd_ctx *cx, const char *path, const struct contents *source)
{
    struct file_status old = status_of(cx, path);
    /* A device or a pipe cannot be replaced, and a link's target is what the caller means. */
    bool replaces = old.kind == FILE_REGULAR;
    const char *target = replaces ? real_path(cx, path) : NULL;
    struct replacement file = {
        {cx, target ? target : path, .syncs = replaces}, source, source->bytes.at};
    if (!failed(cx) && !draft_open(&file.draft, file_exists(old) && !replaces, source->privacy))
        fail_on(cx, "write", path);
    return file;
}

void replacement_write(struct replacement *file, struct slice bytes)
{
    struct file_draft *draft = &file->draft;
    if (!failed(draft->cx) && fwrite(bytes.at, 1, bytes.size, draft->stream) < bytes.size)
        fail_on(draft->cx, "write", draft->path);
}

void replacement_copy(struct replacement *file, struct slice run)
{
    for (size_t done = 0, length; done < run.size && !failed(file->draft.cx); done += length) {
        length = run.size - done < RELEASE_INTERVAL ? run.size - done : RELEASE_INTERVAL;
        release_pages(file->source, &file->released, run.at + done);
        replacement_write(file, (struct slice){run.at + done, length});
    }
}

bool replacement_close(struct replacement *file)
{
    struct file_draft *draft = &file->draft;
    if (!failed(draft->cx) && !draft_publish(draft))
        fail_on(draft->cx, "write", draft->path);
    draft_close(draft);
    return !failed(draft->cx);
}

/* A regular file that is read from start to end. */
struct reader {
    sd_ctx *cx;
    const char *path;
    char *piece;
    int file;
    struct file_status status;
    uint64_t done;
};

static struct reader reader_open(sd_ctx *cx, const char *path)
{
    struct reader reader = {cx, path, heap_resize(cx, NULL, PIECE), -1};
    if (!failed(cx) && (reader.file = open_to_read(cx, path, false, &reader.status)) < 0)
        fail_on(cx, "open", path);
    return reader;
}

/* Empty at the end, and on failure. */
static struct slice next_piece(struct reader *reader)
{
    uint64_t left = failed(reader->cx) ? 0 : reader->status.size - reader->done;
    size_t size = left < PIECE ? (size_t)left : PIECE;
    errno = EIO; /* for a file that has shrunk */
    if (size && !read_at(reader->file, reader->piece, size, reader->done))
        size = fail_on(reader->cx, "read", reader->path);
    reader->done += size;
    return (struct slice){reader->piece, size};
}

static void reader_close(struct reader *reader)
{
    if (reader->file >= 0)
        close(reader->file);
    heap_free(reader->cx, reader->piece);
}

bool same_bytes(sd_ctx *cx, const char *a, const char *b)
{
    struct reader first = reader_open(cx, a), second = reader_open(cx, b);
    bool same = first.status.size == second.status.size;
    for (struct slice piece; same && (piece = next_piece(&first)).size;)
        same = slice_equal(piece, next_piece(&second));
    reader_close(&first);
    reader_close(&second);
    return same;
}

bool copy_file(sd_ctx *cx, const char *from, const char *to, bool syncs)
{
    struct reader reader = reader_open(cx, from);
    struct contents source = {.privacy = reader.status.privacy};
    struct replacement file = replacement_open(cx, to, &source);
    file.draft.syncs |= syncs;
    for (struct slice piece; (piece = next_piece(&reader)).size;)
        replacement_write(&file, piece);
    reader_close(&reader);
    return replacement_close(&file);
}

/* External data. A model names its own files, so none outside its home is read or written. */
#include "onnx/onnx.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_LOCATION = 4096 };

/* In a download cache, a model and its weights are links into one store. Whoever opened the model
 * there would reach the same files, so its links may lead there too. */
struct home home_of(sd_ctx *cx, const char *path)
{
    const char *folder = real_path(cx, folder_of(cx, path)), *target = real_path(cx, path);
    return (struct home){folder, folder && target ? folder_of(cx, target) : folder};
}

static bool is_inside(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    length -= length && folder[length - 1] == '/';
    return path && !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

/* The path that a location names, or NULL if it names none that starts from the folder. */
static const char *path_in(sd_ctx *cx, struct home home, struct slice location)
{
    if (!home.folder || !location.size || location.size >= MAX_LOCATION ||
        memchr(location.at, '\0', location.size))
        return NULL;
    const char *path = relative_path(cx, format(cx, "%.*s", (int)location.size, location.at));
    path = path ? format(cx, "%s/%s", home.folder, path) : NULL;
    return failed(cx) ? NULL : path;
}

/* The real path of what path_in gave, or NULL unless that is a regular file in the home. */
static const char *locate(sd_ctx *cx, struct home home, const char *path)
{
    if (!path || strstr(path + strlen(home.folder), "/../") ||
        status_of(cx, path).kind != FILE_REGULAR)
        return NULL;
    path = real_path(cx, path);
    return !failed(cx) && (is_inside(path, home.folder) || is_inside(path, home.store)) ? path
                                                                                        : NULL;
}

static bool is_lfs_pointer(int file)
{
    char start[sizeof LFS_POINTER - 1];
    return read_at(file, start, sizeof start, 0) && !memcmp(start, LFS_POINTER, sizeof start);
}

bool read_external(const struct source *source, struct external external, char *out, size_t size)
{
    sd_ctx *cx = source->net->cx;
    struct home home = source->home;
    const char *path = locate(cx, home, path_in(cx, home, external.location));
    struct file_status status;
    int file = path ? open_to_read(cx, path, false, &status) : -1;
    if (file < 0)
        return false;
    bool is_pointer = is_lfs_pointer(file);
    bool complete = !is_pointer && read_at(file, out, size, external.offset);
    close(file);
    if (is_pointer)
        warn_of_file(source->net,
                     format(cx, "external data '%s' is %s", printable(cx, external.location),
                            foreign_format(slice_of(LFS_POINTER))));
    return complete;
}

/* Where the written model goes. */
struct destination {
    const char *path;
    struct home home;
    bool replaces; /* a file */
    path_list *made;
};

struct copy {
    const char *from, *to;
};

static bool same_file(sd_ctx *cx, const char *a, const char *b)
{
    struct file_status first = status_of(cx, a), second = status_of(cx, b);
    return first.kind == FILE_REGULAR && second.kind == FILE_REGULAR &&
           first.device == second.device && first.number == second.number;
}

/* Something is already where the copy would go. That will do if the new model can use it. */
static void check_occupant(sd_ctx *cx, const struct destination *out, struct copy copy)
{
    if (!locate(cx, out->home, copy.to))
        record_error(cx, SD_ERR_IO,
                     "the written model could not use %s, which is no file of its own folder; "
                     "write to another folder",
                     sd_printable(cx, copy.to));
    else if (!same_file(cx, copy.from, copy.to) && !same_bytes(cx, copy.from, copy.to))
        record_error(cx, SD_ERR_IO,
                     "the model's external data would replace %s, which differs; write to "
                     "another folder",
                     sd_printable(cx, copy.to));
}

static bool refuse_overwriting(sd_ctx *cx, const struct destination *out, const char *data)
{
    return same_file(cx, data, out->path) &&
           !fail(cx, SD_ERR_IO, "cannot write %s: it is the model's external data",
                 sd_printable(cx, out->path));
}

/* The copy that a location needs; its `from` is NULL if there is none to make, or on failure. */
static struct copy plan_copy(const struct source *source, const struct destination *out,
                             struct slice location)
{
    sd_ctx *cx = source->net->cx;
    struct home home = source->home;
    const char *named = path_in(cx, home, location);
    struct copy copy = {locate(cx, home, named), path_in(cx, out->home, location)};
    bool stays = home.folder && !strcmp(home.folder, out->home.folder);
    if (!named || status_of(cx, named).kind == FILE_MISSING) {
        if (!stays)
            warn_of_file(
                source->net,
                format(cx, "external data '%s' is not in the model's folder, so it was not copied",
                       printable(cx, location)));
    } else if (failed(cx) || refuse_overwriting(cx, out, named)) {
        return (struct copy){0};
    } else if (!copy.from) {
        if (!stays)
            record_error(cx, SD_ERR_IO,
                         "cannot copy the external data '%s': it is no file of the model's own "
                         "folder; write the model to that folder, or put the data there",
                         printable(cx, location));
    } else if (!name_is_taken(cx, copy.to)) {
        return copy;
    } else {
        check_occupant(cx, out, copy);
    }
    return (struct copy){0};
}

/* Makes the folders on the way to `path`, and fails unless they stay inside the destination. */
static void make_way(sd_ctx *cx, const struct destination *out, const char *path)
{
    const char *slash = path + strlen(out->home.folder);
    while (!failed(cx) && (slash = strchr(slash + 1, '/')) && vec_reserve(cx, out->made, 1)) {
        const char *step = format(cx, "%.*s", (int)(slash - path), path);
        if (make_folder(cx, step))
            out->made->at[out->made->count++] = step;
        else if (errno != EEXIST || !is_inside(real_path(cx, step), out->home.folder))
            record_error(cx, SD_ERR_IO, "cannot make the folder %s for external data",
                         sd_printable(cx, step));
    }
}

/* A hard link would be quicker, but onnx refuses external data that has more than one name. */
static void make_copy(sd_ctx *cx, const struct destination *out, struct copy copy)
{
    make_way(cx, out, copy.to);
    if (vec_reserve(cx, out->made, 1) && copy_file(cx, copy.from, copy.to, out->replaces))
        out->made->at[out->made->count++] = copy.to;
}

static void carry(const struct source *source, location_list locations,
                  const struct destination *out)
{
    sd_ctx *cx = source->net->cx;
    VEC(struct copy) copies = {0};
    for (size_t i = 0; i < locations.count && !failed(cx); i++) {
        struct copy copy = plan_copy(source, out, locations.at[i]);
        if (copy.from)
            (void)vec_push(cx, &copies, copy);
    }
    for (size_t i = 0; i < copies.count && !failed(cx); i++)
        make_copy(cx, out, copies.at[i]);
    /* Only now does each path exist, so that any two spellings of it can be compared. */
    for (size_t i = 0; i < locations.count && !failed(cx); i++) {
        const char *path = path_in(cx, out->home, locations.at[i]);
        if (path)
            refuse_overwriting(cx, out, path);
    }
    vec_free(cx, &copies);
}

void carry_external_data(const struct source *source, const char *path, path_list *made)
{
    sd_ctx *cx = source->net->cx;
    location_list locations = list_locations(source);
    if (locations.count && path) {
        struct destination out = {path, home_of(cx, path), file_exists(status_of(cx, path)), made};
        if (out.home.folder) /* or else the model cannot be written either, and that is the error */
            carry(source, locations, &out);
    } else if (locations.count) {
        warn_of_file(
            source->net,
            format(cx, "only the model's own file was written, without external data such as '%s'",
                   printable(cx, locations.at[0])));
    }
    vec_free(cx, &locations);
}

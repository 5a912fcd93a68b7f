/* External data. A model names its own files, so none outside its folder is read or written. */
#include "onnx/onnx.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

void note_location(sd_model *model, struct slice location)
{
    struct source *source = model->source;
    uint64_t hash = hash_bytes(0, location.at, location.size);
    struct probe probe = table_probe(&source->location_table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_equal(source->locations.at[id - 1], location))
            return;
    if (vec_push(model->cx, &source->locations, location))
        table_insert(model->cx, &source->location_table, hash, (uint32_t)source->locations.count);
}

static bool is_inside(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") != 0 ? strlen(folder) : 0;
    return path && !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

static const char *path_in(sd_ctx *cx, const char *folder, struct slice location)
{
    return format(cx, "%s/%.*s", folder, (int)location.size, location.at);
}

/* The real path of a location, or NULL if it is missing or leads out of the folder. */
static const char *locate(sd_model *model, struct slice location)
{
    const char *folder = model->source->folder;
    if (!folder || !location.size || location.size >= PATH_MAX || *location.at == '/' ||
        memchr(location.at, '\0', location.size))
        return NULL;
    const char *path = path_in(model->cx, folder, location);
    if (failed(model->cx) || strstr(path + strlen(folder), "/../"))
        return NULL;
    path = real_path(model->cx, path);
    return is_inside(path, folder) ? path : NULL;
}

bool read_external(sd_model *model, struct slice location, uint64_t offset, char *out, size_t size)
{
    const char *path = offset < INT64_MAX ? locate(model, location) : NULL;
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    bool complete = file >= 0 && pread(file, out, size, (off_t)offset) == (ssize_t)size;
    if (file >= 0)
        close(file);
    return complete;
}

/* Makes the folders on the way from `folder` to `path`, and says whether they stay inside it. */
static bool make_way(sd_ctx *cx, const char *folder, const char *path)
{
    for (const char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        const char *step = format(cx, "%.*s", (int)(slash - path), path);
        if (failed(cx) || (mkdir(step, 0777) && errno != EEXIST) ||
            !is_inside(real_path(cx, step), folder))
            return fail(cx, SD_ERR_IO, "cannot make the folder %s for external data",
                        sd_printable(cx, step));
    }
    return true;
}

/* A hard link would be quicker, but onnx refuses external data that has more than one name. */
static void copy_file(sd_ctx *cx, const char *from, const char *to)
{
    struct mapping data = map_file(cx, from);
    struct stat status;
    if (lstat(to, &status)) {
        struct replacement file = replacement_open(cx, to);
        replacement_copy(&file, data, 0, data.bytes.size);
        replacement_close(&file);
    } else {
        struct mapping old = map_file(cx, to);
        if (!slice_equal(old.bytes, data.bytes))
            record_error(cx, SD_ERR_IO,
                         "the model's external data would replace %s, which differs; write to "
                         "another folder",
                         sd_printable(cx, to));
        unmap_file(old);
    }
    unmap_file(data);
}

bool carry_external_data(sd_model *model, const char *folder, const char *model_path)
{
    sd_ctx *cx = model->cx;
    const struct source *source = model->source;
    bool moves = !source->folder || strcmp(source->folder, folder) != 0;
    for (size_t i = 0; i < source->locations.count && !failed(cx); i++) {
        struct slice location = source->locations.at[i];
        const char *from = locate(model, location),
                   *to = from ? path_in(cx, folder, location) : NULL;
        if (from && (!strcmp(to, model_path) || !strcmp(from, model_path)))
            record_error(cx, SD_ERR_IO, "cannot write %s: it is the model's external data",
                         sd_printable(cx, model_path));
        else if (moves && !from)
            warn(model,
                 format(cx, "external data '%s' is not in the model's folder, so it was not copied",
                        printable(cx, location)));
        else if (moves && make_way(cx, folder, to))
            copy_file(cx, from, to);
    }
    return !failed(cx);
}

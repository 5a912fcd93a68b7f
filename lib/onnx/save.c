/* Putting an edited model in a file, or in memory. */
#include "onnx/onnx.h"

static void write_file(const struct source *source, const char *path,
                       const struct patchwork *patchwork)
{
    struct replacement file = replacement_open(patchwork->cx, path, &source->file);
    for (size_t i = 0; i < patchwork->patches.count; i++)
        (patchwork->patches.at[i].run ? replacement_copy
                                      : replacement_write)(&file, patchwork_bytes(patchwork, i));
    replacement_close(&file);
}

/* A device or a pipe has no folder for external data. */
static bool has_folder(sd_ctx *cx, const char *path)
{
    struct file_status status = status_of(cx, path);
    return !file_exists(status) || status.kind == FILE_REGULAR;
}

bool save_to_file(const struct source *source, struct patchwork *model, const char *path)
{
    sd_ctx *cx = source->net->cx;
    path_list made = {0};
    if (!failed(cx)) {
        carry_external_data(source, has_folder(cx, path) ? path : NULL, &made);
        write_file(source, path, model);
    }
    while (failed(cx) && made.count)
        remove_path(cx, made.at[--made.count]);
    vec_free(cx, &made);
    patchwork_free(model);
    return !failed(cx);
}

bool save_to_memory(const struct source *source, struct patchwork *model, sd_reserve_fn *reserve,
                    void *data)
{
    sd_ctx *cx = source->net->cx;
    char *room = failed(cx) ? NULL : reserve(model->size, data);
    if (!room)
        record_error(cx, SD_ERR_MEMORY, "out of memory");
    for (size_t i = 0; room && i < model->patches.count; i++) {
        struct slice bytes = patchwork_bytes(model, i);
        memcpy(room, bytes.at, bytes.size);
        room += bytes.size;
    }
    patchwork_free(model);
    if (source->home.folder)
        carry_external_data(source, NULL, NULL);
    return !failed(cx);
}

struct growth {
    sd_ctx *cx;
    buffer *out;
};

static void *grow_buffer(size_t size, void *data)
{
    const struct growth *growth = data;
    buffer *out = growth->out;
    if (!vec_reserve(growth->cx, out, size))
        return NULL;
    out->count += size;
    return out->at + out->count - size;
}

bool save_to_buffer(const struct source *source, struct patchwork *model, buffer *out)
{
    return save_to_memory(source, model, grow_buffer, &(struct growth){source->net->cx, out});
}

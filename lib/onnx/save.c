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

bool save_to_buffer(const struct source *source, struct patchwork *model, buffer *out)
{
    patchwork_finish(model, out);
    if (source->home.folder)
        carry_external_data(source, NULL, NULL);
    return !failed(source->net->cx);
}

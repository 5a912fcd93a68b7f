/* Putting an edited model in a file, or in memory. */
#include "onnx/onnx.h"

#include <sys/stat.h>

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
static bool has_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) || S_ISREG(status.st_mode);
}

bool save_to_file(const struct edits *edits, const struct source *source, const char *path)
{
    sd_ctx *cx = source->net->cx;
    struct patchwork patchwork = {cx};
    path_list made = {0};
    if (write_model(edits, source, &patchwork)) {
        carry_external_data(source, has_folder(path) ? path : NULL, &made);
        write_file(source, path, &patchwork);
    }
    while (failed(cx) && made.count)
        remove(made.at[--made.count]);
    vec_free(cx, &made);
    patchwork_free(&patchwork);
    return !failed(cx);
}

bool save_to_buffer(const struct edits *edits, const struct source *source, buffer *out)
{
    sd_ctx *cx = source->net->cx;
    struct patchwork patchwork = {cx};
    if (write_model(edits, source, &patchwork) && vec_reserve(cx, out, patchwork.size))
        for (size_t i = 0; i < patchwork.patches.count; i++)
            buffer_append(cx, out, patchwork_bytes(&patchwork, i).at, patchwork.patches.at[i].size);
    patchwork_free(&patchwork);
    if (source->home.folder)
        carry_external_data(source, NULL, NULL);
    return !failed(cx);
}

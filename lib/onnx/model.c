/* Opening, saving and freeing models. */
#include "onnx/onnx.h"

#include <sys/stat.h>

static sd_model *read_source(sd_ctx *cx, struct source source)
{
    sd_model *model = model_new(cx);
    if (model)
        model->source = arena_copy(cx, &model->arena, &source, sizeof source);
    if (!failed(cx) && read_model(model))
        return model;
    if (!(model && model->source))
        contents_close(cx, source.file);
    sd_model_free(model);
    return NULL;
}

sd_model *sd_model_from_bytes(sd_ctx *cx, const void *bytes, size_t size)
{
    if (size && !bytes)
        record_error(cx, SD_ERR_ARGUMENT, "the model's bytes are NULL");
    return read_source(cx, (struct source){{{size ? bytes : "", size}, CONTENTS_BORROWED}});
}

sd_model *sd_model_open(sd_ctx *cx, const char *path)
{
    path = path ? path : "";
    struct source source = {contents_open(cx, path)};
    if (failed(cx))
        return NULL;
    if (source.file.kind == CONTENTS_MAPPED)
        source.home = home_of(cx, path);
    sd_model *model = read_source(cx, source);
    if (!model && sd_status(cx) != SD_ERR_MEMORY)
        prefix_error(cx, "%s: ", sd_printable(cx, path));
    return model;
}

void sd_model_free(sd_model *model)
{
    if (!model)
        return;
    if (model->inferring) {
        model_idle(model);
        return;
    }
    struct source *source = model->source;
    if (source) {
        contents_close(model->cx, source->file);
        vec_free(model->cx, &source->written);
    }
    model_release(model);
}

static struct slice bytes_of(const struct patchwork *patchwork, size_t index)
{
    struct patch patch = patchwork->patches.at[index];
    return (struct slice){(patch.source ? patch.source : patchwork->fresh.at) + patch.offset,
                          patch.size};
}

static void free_patchwork(sd_ctx *cx, struct patchwork *patchwork)
{
    vec_free(cx, &patchwork->patches);
    vec_free(cx, &patchwork->fresh);
}

static void write_file(sd_model *model, const char *path, const struct patchwork *patchwork)
{
    struct replacement file = replacement_open(model->cx, path, &model->source->file);
    for (size_t i = 0; i < patchwork->patches.count; i++)
        (patchwork->patches.at[i].source ? replacement_copy
                                         : replacement_write)(&file, bytes_of(patchwork, i));
    replacement_close(&file);
}

/* A device or a pipe has no folder for external data. */
static bool has_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) || S_ISREG(status.st_mode);
}

bool sd_model_save(sd_model *model, const char *path, unsigned flags)
{
    if (!model_ready(model))
        return false;
    sd_ctx *cx = model->cx;
    struct patchwork patchwork = {0};
    path_list made = {0};
    path = path ? path : "";
    if (write_model(model, flags, &patchwork)) {
        carry_external_data(model, has_folder(path) ? path : NULL, &made);
        write_file(model, path, &patchwork);
    }
    while (failed(cx) && made.count)
        remove(made.at[--made.count]);
    vec_free(cx, &made);
    free_patchwork(cx, &patchwork);
    return !failed(cx);
}

const void *sd_model_to_bytes(sd_model *model, unsigned flags, size_t *size)
{
    *size = 0;
    if (!model_ready(model))
        return NULL;
    sd_ctx *cx = model->cx;
    buffer *written = &model->source->written;
    struct patchwork patchwork = {0};
    written->count = 0;
    if (write_model(model, flags, &patchwork) && vec_reserve(cx, written, patchwork.size))
        for (size_t i = 0; i < patchwork.patches.count; i++)
            buffer_append(cx, written, bytes_of(&patchwork, i).at, patchwork.patches.at[i].size);
    free_patchwork(cx, &patchwork);
    if (model->source->home.folder)
        carry_external_data(model, NULL, NULL);
    if (failed(cx))
        return NULL;
    *size = written->count;
    return written->at;
}

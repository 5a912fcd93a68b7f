#include "onnx/patchwork.h"

static void add_patch(struct patchwork *out, struct patch patch)
{
    if (!patch.size || !vec_reserve(out->cx, &out->patches, 1))
        return;
    struct patch *next = &out->patches.at[out->patches.count];
    out->size += patch.size;
    if (out->patches.count > out->sealed && next[-1].run &&
        next[-1].run + next[-1].size == patch.run)
        next[-1].size += patch.size;
    else
        out->patches.at[out->patches.count++] = patch;
}

static struct patch take_fresh(struct patchwork *out)
{
    struct patch patch = {NULL, out->taken, out->fresh.count - out->taken};
    out->taken = out->fresh.count;
    return patch;
}

void patchwork_flush(struct patchwork *out)
{
    add_patch(out, take_fresh(out));
}

void patchwork_copy(struct patchwork *out, struct slice run)
{
    if (!run.size)
        return;
    patchwork_flush(out);
    add_patch(out, (struct patch){run.at, 0, run.size});
}

struct open_field patchwork_open(struct patchwork *out)
{
    patchwork_flush(out);
    struct open_field open = {out->patches.count, out->size};
    (void)vec_push(out->cx, &out->patches, (struct patch){0});
    out->sealed = out->patches.count;
    return open;
}

void patchwork_close(struct patchwork *out, struct open_field open, uint32_t tag)
{
    patchwork_flush(out);
    wire_put_header(out->cx, &out->fresh, tag, out->size - open.size);
    if (failed(out->cx))
        return;
    out->patches.at[open.header] = take_fresh(out);
    out->size += out->patches.at[open.header].size;
}

struct slice patchwork_bytes(const struct patchwork *out, size_t index)
{
    struct patch patch = out->patches.at[index];
    return (struct slice){patch.run ? patch.run : out->fresh.at + patch.offset, patch.size};
}

void patchwork_finish(struct patchwork *out, buffer *bytes)
{
    if (!failed(out->cx) && vec_reserve(out->cx, bytes, out->size))
        for (size_t i = 0; i < out->patches.count; i++)
            buffer_append(out->cx, bytes, patchwork_bytes(out, i).at, out->patches.at[i].size);
    patchwork_free(out);
}

void patchwork_free(struct patchwork *out)
{
    vec_free(out->cx, &out->patches);
    vec_free(out->cx, &out->fresh);
}

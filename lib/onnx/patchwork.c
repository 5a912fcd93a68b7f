#include "onnx/patchwork.h"

static void add_patch(struct patchwork *out, struct patch patch)
{
    if (!patch.size || !vec_reserve(out->cx, &out->patches, 1))
        return;
    struct patch *last =
        out->patches.count > out->sealed ? &out->patches.at[out->patches.count - 1] : NULL;
    out->size += patch.size;
    if (last && last->run && last->run + last->size == patch.run)
        last->size += patch.size;
    else
        out->patches.at[out->patches.count++] = patch;
}

static struct patch take_fresh(struct patchwork *out)
{
    struct patch patch = {NULL, out->taken, out->fresh.count - out->taken};
    out->taken = out->fresh.count;
    return patch;
}

void patchwork_copy(struct patchwork *out, struct slice run)
{
    if (!run.size)
        return;
    add_patch(out, take_fresh(out));
    add_patch(out, (struct patch){run.at, 0, run.size});
}

struct open_field patchwork_open(struct patchwork *out)
{
    add_patch(out, take_fresh(out));
    struct open_field open = {out->patches.count, out->size};
    (void)vec_push(out->cx, &out->patches, (struct patch){0});
    out->sealed = out->patches.count;
    return open;
}

void patchwork_close(struct patchwork *out, struct open_field open, uint32_t tag)
{
    add_patch(out, take_fresh(out));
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

void patchwork_free(struct patchwork *out)
{
    vec_free(out->cx, &out->patches);
    vec_free(out->cx, &out->fresh);
}

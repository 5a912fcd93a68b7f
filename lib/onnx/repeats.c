#include "onnx/repeats.h"

struct repeat {
    struct slice bytes;
    const void *meaning;
};

const void *repeat_find(const struct repeats *repeats, struct slice bytes)
{
    if (bytes.size > MAX_REPEAT)
        return NULL;
    struct probe probe = table_probe(&repeats->table, hash_bytes(0, bytes.at, bytes.size));
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_equal(repeats->runs.at[id - 1].bytes, bytes))
            return repeats->runs.at[id - 1].meaning;
    return NULL;
}

uint32_t repeat_add(sd_ctx *cx, struct repeats *repeats, struct slice bytes, const void *meaning)
{
    uint32_t id = (uint32_t)repeats->runs.count + 1;
    bool kept = bytes.size <= MAX_REPEAT && meaning && !failed(cx) &&
                vec_push(cx, &repeats->runs, (struct repeat){bytes, meaning}) &&
                table_insert(cx, &repeats->table, hash_bytes(0, bytes.at, bytes.size), id);
    return kept ? id : 0;
}

void repeats_forget(sd_ctx *cx, struct repeats *repeats)
{
    table_free(cx, &repeats->table);
}

void repeats_free(sd_ctx *cx, struct repeats *repeats)
{
    table_free(cx, &repeats->table);
    vec_free(cx, &repeats->runs);
}

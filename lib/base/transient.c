#include "base/context.h"

/* The context as it was. */
struct transient {
    struct arena arena;
    size_t journal, named;
    uint32_t number, hidden_count, series;
};

/* An item to take out of a table and its list, or else a pointer to put back. */
struct undo {
    struct table *table;
    void *address; /* of the list's count, or of the pointer */
    union {
        struct slot slot;
        void *pointer;
    };
};

const struct transient *transient_open(sd_ctx *cx)
{
    struct transient now = {cx->arena,     cx->journal.count, cx->named.count,
                            cx->transient, cx->hidden_count,  cx->series};
    if (cx->last_transient == UINT32_MAX)
        record_error(cx, SD_ERR_LIMIT, "one context has had 2^32 transient scopes");
    const struct transient *transient =
        failed(cx) ? NULL : arena_copy(cx, &cx->arena, &now, sizeof now);
    if (transient)
        cx->transient = ++cx->last_transient;
    return transient;
}

void transient_close(sd_ctx *cx, const struct transient *transient)
{
    while (cx->journal.count > transient->journal) {
        const struct undo *undo = &cx->journal.at[--cx->journal.count];
        if (undo->table) {
            table_remove(undo->table, undo->slot);
            --*(size_t *)undo->address;
        } else {
            memcpy(undo->address, (const void *)&undo->pointer, sizeof undo->pointer);
        }
    }
    cx->named.count = transient->named;
    cx->hidden_count = transient->hidden_count;
    cx->series = transient->series;
    cx->transient = transient->number;
    memset(&cx->recent, 0, sizeof cx->recent);
    map_free(cx, &cx->quotients);
    arena_release(cx, &cx->arena, transient->arena);
}

bool enroll_in_transient(sd_ctx *cx, struct table *table, uint64_t hash, uint32_t id, size_t *count)
{
    if (!vec_reserve(cx, &cx->journal, 1) || !table_insert(cx, table, hash, id))
        return false;
    cx->journal.at[cx->journal.count++] = (struct undo){table, count, .slot = {(uint32_t)hash, id}};
    return true;
}

bool restore_later(sd_ctx *cx, void *address)
{
    struct undo undo = {NULL, address};
    memcpy((void *)&undo.pointer, address, sizeof undo.pointer);
    return vec_push(cx, &cx->journal, undo);
}

/* Flat hash tables with linear probing. All zeros is an empty table. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/heap.h"

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * HASH_FACTOR;
    return hash ^ (hash >> 32);
}

/* A cheaper step for a run of words. Its result needs a hash_mix to be of use. */
static inline uint64_t hash_stir(uint64_t hash, uint64_t word)
{
    return ((hash << 29 | hash >> 35) ^ word) * HASH_FACTOR;
}

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

/* An index over items kept elsewhere: it maps a hash to the nonzero ids that were put under it. */
struct table {
    struct slot {
        uint32_t hash, id;
    } * slots;
    uint32_t capacity, count;
};

struct probe {
    const struct table *table;
    uint32_t hash, at;
};

static inline struct probe table_probe(const struct table *table, uint64_t hash)
{
    return (struct probe){table, (uint32_t)hash, (uint32_t)hash};
}

/* The next id with the probe's hash, for the caller to compare, or 0 when there are no more. */
static inline uint32_t probe_next(struct probe *probe)
{
    const struct table *table = probe->table;
    if (!table->count)
        return 0;
    for (;;) {
        struct slot slot = table->slots[probe->at++ & (table->capacity - 1)];
        if (!slot.id || slot.hash == probe->hash)
            return slot.id;
    }
}

/* Makes room for `count` ids in all. */
bool table_reserve(sd_ctx *cx, struct table *table, size_t count);

static inline void table_place(struct table *table, struct slot slot)
{
    uint32_t mask = table->capacity - 1, at = slot.hash & mask;
    while (table->slots[at].id)
        at = (at + 1) & mask;
    table->slots[at] = slot;
}

static inline bool table_insert(sd_ctx *cx, struct table *table, uint64_t hash, uint32_t id)
{
    if (table->count >= table->capacity / 2 && !table_reserve(cx, table, table->count + 1))
        return false;
    table_place(table, (struct slot){(uint32_t)hash, id});
    table->count++;
    return true;
}

/* The id must be there. */
void table_remove(struct table *table, struct slot slot);
void table_free(sd_ctx *cx, struct table *table);

/* A map from nonzero words to words. */
struct map {
    struct entry {
        uint64_t key, value;
    } * entries;
    uint32_t capacity, count;
};

/* The key's entry, or the empty one where it belongs, in a map that has room. */
static inline struct entry *map_entry(const struct map *map, uint64_t key)
{
    /* Keys are mostly dense, and the top bits of this product spread such keys evenly. */
    uint32_t mask = map->capacity - 1,
             at = (uint32_t)((key * HASH_FACTOR >> 32) * map->capacity >> 32);
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

/* The key's value, or NULL. The pointer lasts until the next map_put. */
static inline uint64_t *map_find(const struct map *map, uint64_t key)
{
    struct entry *entry = map->count ? map_entry(map, key) : NULL;
    return entry && entry->key ? &entry->value : NULL;
}

bool map_put(sd_ctx *cx, struct map *map, uint64_t key, uint64_t value);
/* The same for a map that is a cache: a full one is emptied first. */
bool cache_put(sd_ctx *cx, struct map *cache, uint64_t key, uint64_t value);
void map_clear(struct map *map);
void map_free(sd_ctx *cx, struct map *map);

/* The key's value, or 0. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
    const uint64_t *value = map_find(map, key);
    return value ? *value : 0;
}

/* The key's value, which was put as a pointer, or NULL. */
static inline void *map_get_pointer(const struct map *map, uint64_t key)
{
    return (void *)(uintptr_t)map_get(map, key); // NOLINT(performance-no-int-to-ptr)
}

#endif

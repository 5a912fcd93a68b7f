#include "base/context.h"

#include <string.h>

enum { SMALL_TABLE = 1 << 12, MAX_CACHED = 1 << 15, MAX_ENTRIES = 1 << 30 };

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t word = 0;
    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++)
            word = word << 8 | bytes[i];
        return hash_mix(hash_mix(hash, size), word);
    }
    for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        hash = hash_mix(hash, word);
    }
    memcpy(&word, bytes + size - sizeof word, sizeof word);
    return hash_mix(hash_mix(hash, word), size);
}

/* A power of two that leaves a table of `count` entries half empty, or 0 past the limit. */
static uint32_t capacity_for(sd_ctx *cx, size_t count)
{
    if (count > MAX_ENTRIES)
        return fail(cx, SD_ERR_LIMIT, "a table would pass %d entries", MAX_ENTRIES);
    uint32_t capacity = 32;
    while (capacity / 2 < count)
        capacity *= 2;
    return capacity;
}

static void place_slot(struct table *table, struct slot slot)
{
    uint32_t mask = table->capacity - 1, at = slot.hash & mask;
    while (table->slots[at].id)
        at = (at + 1) & mask;
    table->slots[at] = slot;
}

bool table_reserve(sd_ctx *cx, struct table *table, size_t count)
{
    if (count <= table->capacity / 2)
        return true;
    /* A small table grows in fewer, larger steps, since moving its slots is most of the cost. */
    struct table grown = {NULL,
                          capacity_for(cx, count < SMALL_TABLE && table->count ? 2 * count : count),
                          table->count};
    grown.slots = grown.capacity ? heap_zeroed(cx, grown.capacity * sizeof *grown.slots) : NULL;
    if (!grown.slots)
        return false;
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->slots[i].id)
            place_slot(&grown, table->slots[i]);
    heap_free(cx, table->slots);
    *table = grown;
    return true;
}

bool table_insert(sd_ctx *cx, struct table *table, uint64_t hash, uint32_t id)
{
    if (!table_reserve(cx, table, table->count + 1))
        return false;
    place_slot(table, (struct slot){(uint32_t)hash, id});
    table->count++;
    return true;
}

/* The slots that follow are placed anew, since a probe would stop at the gap. */
void table_remove(struct table *table, struct slot slot)
{
    uint32_t mask = table->capacity - 1, at = slot.hash & mask;
    while (table->slots[at].id != slot.id)
        at = (at + 1) & mask;
    table->slots[at].id = 0;
    table->count--;
    for (at = (at + 1) & mask; table->slots[at].id; at = (at + 1) & mask) {
        struct slot moved = table->slots[at];
        table->slots[at].id = 0;
        place_slot(table, moved);
    }
}

void table_free(sd_ctx *cx, struct table *table)
{
    heap_free(cx, table->slots);
    *table = (struct table){0};
}

/* The key's entry, or the empty one where it belongs. */
static struct entry *entry_for(const struct map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1, at = (uint32_t)hash_mix(0, key) & mask;
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

uint64_t *map_find(const struct map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    struct entry *entry = entry_for(map, key);
    return entry->key ? &entry->value : NULL;
}

static bool map_grow(sd_ctx *cx, struct map *map)
{
    struct map grown = {NULL, capacity_for(cx, map->count + 1), map->count};
    grown.entries = grown.capacity ? heap_zeroed(cx, grown.capacity * sizeof *map->entries) : NULL;
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *entry_for(&grown, map->entries[i].key) = map->entries[i];
    heap_free(cx, map->entries);
    *map = grown;
    return true;
}

bool map_put(sd_ctx *cx, struct map *map, uint64_t key, uint64_t value)
{
    if (map->count >= map->capacity / 2 && !map_grow(cx, map))
        return false;
    struct entry *entry = entry_for(map, key);
    map->count += key && !entry->key;
    *entry = (struct entry){key, value};
    return true;
}

bool cache_put(sd_ctx *cx, struct map *cache, uint64_t key, uint64_t value)
{
    if (cache->count == MAX_CACHED)
        map_clear(cache);
    return map_put(cx, cache, key, value);
}

void map_clear(struct map *map)
{
    if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void map_free(sd_ctx *cx, struct map *map)
{
    heap_free(cx, map->entries);
    *map = (struct map){0};
}

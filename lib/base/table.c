#include "base/context.h"

#include <string.h>

enum { SMALL_TABLE = 1 << 12, MAX_CACHED = 1 << 15, MAX_ENTRIES = 1 << 30 };

static inline uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint64_t short_word(const unsigned char *bytes, size_t size)
{
    uint32_t first, last;
    if (size < sizeof first)
        return size ? (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1]
                    : 0;
    memcpy(&first, bytes, sizeof first);
    memcpy(&last, bytes + size - sizeof last, sizeof last);
    return (uint64_t)first << 32 | last;
}

/* Two lanes, so that one multiplication need not wait for the other. The last words may overlap. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t other = size * HASH_FACTOR;
    if (size < 8)
        return hash_mix(hash_mix(hash, short_word(bytes, size)), other);
    const unsigned char *last = bytes + (size > 16 ? size - 16 : 0), *end = bytes + size;
    for (; bytes < last; bytes += 16) {
        hash = hash_stir(hash, word_at(bytes));
        other = hash_stir(other, word_at(bytes + 8));
    }
    return hash_mix(hash_mix(hash, word_at(last)), hash_mix(other, word_at(end - 8)) << 1);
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
            table_place(&grown, table->slots[i]);
    heap_free(cx, table->slots);
    *table = grown;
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
        table_place(table, moved);
    }
}

void table_free(sd_ctx *cx, struct table *table)
{
    heap_free(cx, table->slots);
    *table = (struct table){0};
}

static bool map_grow(sd_ctx *cx, struct map *map)
{
    struct map grown = {NULL, capacity_for(cx, map->count + 1), map->count};
    grown.entries = grown.capacity ? heap_zeroed(cx, grown.capacity * sizeof *map->entries) : NULL;
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *map_entry(&grown, map->entries[i].key) = map->entries[i];
    heap_free(cx, map->entries);
    *map = grown;
    return true;
}

bool map_put(sd_ctx *cx, struct map *map, uint64_t key, uint64_t value)
{
    if (map->count >= map->capacity / 2 && !map_grow(cx, map))
        return false;
    struct entry *entry = map_entry(map, key);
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

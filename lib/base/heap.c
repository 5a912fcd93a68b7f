#include "base/context.h"

#include <stdlib.h>
#include <string.h>

/* With few, large chunks, malloc keeps the pages of one context for the next. */
enum { FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 2 << 20 };

struct chunk {
    struct chunk *previous;
    size_t size;
};

/* Makes the neighbours of a block that is new, moved or gone point at the right places. */
static void relink(sd_ctx *cx, struct block links, struct block *forward, struct block *backward)
{
    *(links.previous ? &links.previous->next : &cx->blocks) = forward;
    if (links.next)
        links.next->previous = backward;
}

void *heap_resize(sd_ctx *cx, void *block, size_t size)
{
    struct block *old = block ? (struct block *)block - 1 : NULL;
    struct block links = old ? *old : (struct block){NULL, cx->blocks};
    struct block *moved = size >= SIZE_MAX / 2 ? NULL
                          : old                ? realloc(old, sizeof *old + size)
                                               : malloc(sizeof *old + size);
    if (!moved) {
        record_error(cx, SD_ERR_MEMORY, "out of memory");
        return NULL;
    }
    *moved = links;
    relink(cx, links, moved, moved);
    return moved + 1;
}

void *heap_zeroed(sd_ctx *cx, size_t size)
{
    void *block = heap_resize(cx, NULL, size);
    return block ? memset(block, 0, size) : NULL;
}

void heap_free(sd_ctx *cx, void *block)
{
    if (!block)
        return;
    struct block *header = (struct block *)block - 1;
    relink(cx, *header, header->next, header->previous);
    free(header);
}

void heap_free_all(sd_ctx *cx)
{
    for (struct block *block = cx->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    cx->blocks = NULL;
}

bool vec_grow(sd_ctx *cx, void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = *capacity ? *capacity * 2 : 16, size;
    if (grown < needed)
        grown = needed;
    if (__builtin_mul_overflow(grown, item_size, &size))
        size = SIZE_MAX;
    void *block;
    memcpy(&block, items, sizeof block);
    block = heap_resize(cx, block, size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}

void *arena_refill(sd_ctx *cx, struct arena *arena, size_t size)
{
    size_t room = arena->last ? arena->last->size * 4 : FIRST_CHUNK;
    if (room > LARGEST_CHUNK)
        room = LARGEST_CHUNK;
    if (room < size)
        room = size;
    struct chunk *chunk = heap_resize(cx, NULL, sizeof *chunk + room);
    if (!chunk)
        return NULL;
    *chunk = (struct chunk){arena->last, room};
    *arena = (struct arena){chunk, (char *)(chunk + 1) + size, room - size};
    return chunk + 1;
}

void arena_reserve(sd_ctx *cx, struct arena *arena, size_t size)
{
    if (size > arena->left && arena_refill(cx, arena, size)) {
        arena->next -= size;
        arena->left += size;
    }
}

void *arena_zeroed(sd_ctx *cx, struct arena *arena, size_t size)
{
    void *block = arena_alloc(cx, arena, size);
    return block ? memset(block, 0, size) : NULL;
}

void arena_release(sd_ctx *cx, struct arena *arena, struct arena mark)
{
    for (struct chunk *chunk = arena->last, *previous; chunk != mark.last; chunk = previous) {
        previous = chunk->previous;
        heap_free(cx, chunk);
    }
    *arena = mark;
}

void arena_free(sd_ctx *cx, struct arena *arena)
{
    arena_release(cx, arena, (struct arena){0});
}

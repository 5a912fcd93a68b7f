/* Memory that a context keeps track of, so that freeing the context frees it all.
 * Every function that cannot allocate records SD_ERR_MEMORY and returns NULL or false. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <symdim/context.h>

#include <stdalign.h>
#include <string.h>

/* What comes before each block, and links those of a context. */
struct block {
    alignas(max_align_t) struct block *previous;
    struct block *next;
};

/* Like realloc; the old block survives a failure. */
void *heap_resize(sd_ctx *cx, void *block, size_t size);
void *heap_zeroed(sd_ctx *cx, size_t size);
void heap_free(sd_ctx *cx, void *block);
void heap_free_all(sd_ctx *cx);

/* A growable array; all zeros is an empty one. Pushing may move the items, so `item` must not
 * itself push to the same array. */
#define VEC(type)               \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }
#define vec_reserve(cx, vec, more)               \
    ((vec)->capacity - (vec)->count >= (more) || \
     vec_grow(cx, &(vec)->at, &(vec)->capacity, (vec)->count + (more), sizeof(*(vec)->at)))
#define vec_push(cx, vec, ...) \
    (vec_reserve(cx, vec, 1) ? ((vec)->at[(vec)->count++] = (__VA_ARGS__), true) : false)
#define vec_free(cx, vec) \
    (heap_free(cx, (void *)(vec)->at), (vec)->at = NULL, (vec)->count = (vec)->capacity = 0)

bool vec_grow(sd_ctx *cx, void *items, size_t *capacity, size_t needed, size_t item_size);

/* Bump allocation, 8-byte aligned; all zeros is an empty arena. A copy of the struct is a mark. */
struct arena {
    struct chunk *last;
    char *next;
    size_t left;
};

void *arena_refill(sd_ctx *cx, struct arena *arena, size_t size);

static inline void *arena_alloc(sd_ctx *cx, struct arena *arena, size_t size)
{
    size = size ? (size + 7) & ~(size_t)7 : 8;
    if (size > arena->left)
        return arena_refill(cx, arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

/* Makes room for `size` bytes in one chunk. */
void arena_reserve(sd_ctx *cx, struct arena *arena, size_t size);
void *arena_zeroed(sd_ctx *cx, struct arena *arena, size_t size);

static inline void *arena_copy(sd_ctx *cx, struct arena *arena, const void *data, size_t size)
{
    void *block = arena_alloc(cx, arena, size);
    return block && size ? memcpy(block, data, size) : block;
}

/* Frees all that was allocated since `mark` was copied. */
void arena_release(sd_ctx *cx, struct arena *arena, struct arena mark);
void arena_free(sd_ctx *cx, struct arena *arena);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif

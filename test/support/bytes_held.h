/* Counts the bytes that the test's context holds, with its models and nodes. */
#ifndef SUPPORT_BYTES_HELD_H
#define SUPPORT_BYTES_HELD_H

#include "base/context.h"
#include "support/test.h"

#if defined(__APPLE__)
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#elif defined(_WIN32)
#include <malloc.h>
#define malloc_usable_size _msize
#else
#include <malloc.h>
#endif

/* malloc rounds a block up as it sees fit, so equal needs may differ by ROUNDING. */
enum { MEGABYTE = 1 << 20, ROUNDING = 1024 };

static inline size_t bytes_held(void)
{
    size_t bytes = 0;
    for (struct block *block = cx->blocks; block; block = block->next)
        bytes += malloc_usable_size(block);
    return bytes - cx->arena.left; /* so that even a small leak shows */
}

#endif

/* What was read from each short run of bytes. A model repeats a few hundred of them many times. */
#ifndef ONNX_REPEATS_H
#define ONNX_REPEATS_H

#include "base/context.h"

enum { MAX_REPEAT = 1 << 10 }; /* a longer run holds weights, which are not to be looked at */

/* All zeros is an empty one. */
struct repeats {
    struct table table;
    VEC(struct repeat) runs;
};

/* What these bytes were read as before, or NULL. */
const void *repeat_find(const struct repeats *repeats, struct slice bytes);
/* Returns a number that no other run has, or 0 if this one is not kept. */
uint32_t repeat_add(sd_ctx *cx, struct repeats *repeats, struct slice bytes, const void *meaning);
/* Forgets the runs, but not their numbers. */
void repeats_forget(sd_ctx *cx, struct repeats *repeats);
void repeats_free(sd_ctx *cx, struct repeats *repeats);

#endif

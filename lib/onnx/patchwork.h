/* Output as runs of the source's bytes and of new ones, so that no weight is held in memory. */
#ifndef ONNX_PATCHWORK_H
#define ONNX_PATCHWORK_H

#include "onnx/wire.h"

struct patch {
    const char *run; /* of the source; or NULL, for the bytes at `offset` in `fresh` */
    size_t offset, size;
};

/* Start one as {cx}. */
struct patchwork {
    sd_ctx *cx;
    VEC(struct patch) patches;
    buffer fresh;
    size_t size, taken; /* the bytes of all the patches, and those of `fresh` that are in one */
    size_t sealed;      /* the patches before this one are not to be extended */
};

/* A field whose length is known only at its end. */
struct open_field {
    size_t header, size;
};

/* New bytes are added by appending them to `fresh`. They become a patch at the next of these calls.
 */
void patchwork_flush(struct patchwork *out);
void patchwork_copy(struct patchwork *out, struct slice run);
struct open_field patchwork_open(struct patchwork *out);
void patchwork_close(struct patchwork *out, struct open_field open, uint32_t tag);

struct slice patchwork_bytes(const struct patchwork *out, size_t index);
/* Appends all its bytes to a buffer, and frees it. */
void patchwork_finish(struct patchwork *out, buffer *bytes);
void patchwork_free(struct patchwork *out);

#endif

/* Transient scopes. Closing one frees what the context's arena gave out in it, so nothing older may
 * point there. What is interned goes through `enroll`, and what must last is kept on the heap. */
#ifndef BASE_TRANSIENT_H
#define BASE_TRANSIENT_H

#include "base/table.h"

/* NULL on failure. */
const struct transient *transient_open(sd_ctx *cx);
void transient_close(sd_ctx *cx, const struct transient *transient);

/* These two are for use inside a scope. */
bool enroll_in_transient(sd_ctx *cx, struct table *table, uint64_t hash, uint32_t id,
                         size_t *count);
/* Has the pointer at `address` get its present value back when the scope closes. */
bool restore_later(sd_ctx *cx, void *address);

#endif

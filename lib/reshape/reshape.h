/* Reshape, for the operator rules. */
#ifndef RESHAPE_RESHAPE_H
#define RESHAPE_RESHAPE_H

#include "prove/facts.h"

/* Writes spec.rank dims to `out`. What the reshape needs is made a fact through
 * require(cx, cond, needs), in the current scope. An impossible reshape fails with
 * SD_ERR_IMPOSSIBLE and says why. The input's dims are taken not to be negative.
 *
 * An entry that is a size, 0 or -1 depending on the symbols is handled exactly. If an entry is
 * poison, is an unknown that may be below -1, or leaves too many cases, then each dim that is in
 * doubt is poison, with no error. */
bool reshape_onnx(sd_ctx *cx, sd_shape input, sd_shape spec, bool allowzero, sd_expr *out,
                  cond_list *needs);

#endif

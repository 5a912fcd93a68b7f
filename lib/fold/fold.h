/* Folding a model: include/symdim/fold.h has the contract. */
#ifndef FOLD_FOLD_H
#define FOLD_FOLD_H

#include "onnx/onnx.h"
#include "report/report.h"

#include <symdim/fold.h>

enum { REMOVAL_COUNT = SD_REMOVED_UNUSED + 1 };

struct tally {
    size_t removed[REMOVAL_COUNT], added;
};

/* A hollow model, in a context whose symbols have the bounds that folding must allow for. */
struct draft {
    buffer bytes;
    struct source source;
    struct network net;
    struct inference inf;
};

struct folding {
    sd_ctx *cx; /* its own */
    struct inference *original;
    struct draft *draft;
    struct tally tally;
    struct sd_note_list assumptions, survivors;
    buffer result; /* annotated, and still hollow */
};

/* Starts from a current inference. Errors go to folding->cx, and freeing that frees all. */
void fold_model(struct folding *folding, const struct source *source);

/* Before IR version 4, every initializer is also an input, though none can be fed. */
static inline bool lists_initializers(const struct network *net)
{
    return net->ir_version < 4;
}

/* ---- bounds.c ---- */

/* Declares the original's symbols and facts in the folding's context. `earlier` holds the texts of
 * what an earlier folding assumed, or is NULL if there was none. */
void carry_facts(struct folding *folding, const struct map *earlier);
/* Sets the input dims of a draft as they are set in the original. */
void carry_settings(struct folding *folding, struct inference *to);

/* ---- survivors.c ---- */

/* Notes why each node that computes sizes is still there. */
void explain_survivors(struct inference *inf, struct sd_note_list *notes);

#endif

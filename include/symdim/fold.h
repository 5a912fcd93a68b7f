/* Folding: removing a model's shape arithmetic and its idle nodes, and keeping it dynamic.
 *
 * On every input that the original runs, within the assumptions, the folded model gives the same
 * outputs. It refuses the sizes that break the original's conditions. Errors go to the model's
 * context. */
#ifndef SYMDIM_FOLD_H
#define SYMDIM_FOLD_H

#include <symdim/model.h>

/* A folded model, and the report on it. NULL is its poison. */
typedef struct sd_folded sd_folded;

/* Folds a model under its settings and its context's facts. The model stays as it is, and must
 * outlive the result.
 *
 * An input dim whose lower bound is 1 is taken to be possibly 0, unless that would empty an output
 * or some fact is about that dim alone. Rules of sd_register_rule are not used: their nodes stay.
 * Fails with SD_ERR_ARGUMENT for a model with training graphs, or with a list of graphs. */
SD_API sd_folded *sd_model_fold(sd_model *model);

/* NULL is allowed. */
SD_API void sd_folded_free(sd_folded *folded);

/* Writes it, annotated, as sd_model_save would. */
SD_API bool sd_folded_save(sd_folded *folded, const char *path);

/* The same in memory. The bytes belong to `folded`, until the next call. */
SD_API const void *sd_folded_to_bytes(sd_folded *folded, size_t *size);

/* How many nodes it has, counted as by sd_model_node_count. */
SD_API size_t sd_folded_node_count(const sd_folded *folded);

/* Why a node was removed. Later versions may add reasons. */
typedef enum sd_removal {
    SD_REMOVED_CONSTANT = 0, /* its outputs are constants */
    SD_REMOVED_SIZES,        /* it computed sizes that are not needed, or are had more cheaply */
    SD_REMOVED_IDLE,         /* it handed on an input unchanged */
    SD_REMOVED_LAYOUT,       /* it was in a chain of reshapes and transposes */
    SD_REMOVED_BRANCH,       /* a decided If or a Loop of no trips, or part of what never ran */
    SD_REMOVED_DUPLICATE,    /* an earlier node gives the same */
    SD_REMOVED_UNUSED        /* nothing reads it */
} sd_removal;

/* How many nodes were removed for that reason; 0 for an unknown reason. */
SD_API size_t sd_folded_removed(const sd_folded *folded, sd_removal reason);

/* How many were added in their place. */
SD_API size_t sd_folded_added(const sd_folded *folded);

/* What the promises rest on, with those of any earlier folding of the model. These notes have only
 * texts. The model's metadata has them too, a line each under the key "symdim.assumes". */
SD_API sd_notes sd_folded_assumptions(const sd_folded *folded);

/* Why each node that computes sizes is still there: its name and operator, and a text. */
SD_API sd_notes sd_folded_survivors(sd_folded *folded);

#endif

/* sd_folded: a folding, whose errors are passed on to the model's context. */
#include "fold/fold.h"
#include "model/model.h"

struct sd_folded {
    sd_model *model;
    struct folding folding;
    buffer written; /* what sd_folded_to_bytes gave last */
};

static bool pass_error_on(sd_folded *folded)
{
    sd_ctx *own = folded->folding.cx;
    if (failed(own))
        record_error(folded->model->cx, sd_status(own), "%s", sd_message(own));
    sd_clear_error(own);
    return !failed(folded->model->cx);
}

sd_folded *sd_model_fold(sd_model *model)
{
    sd_folded *folded = model_ready(model) ? heap_zeroed(model->cx, sizeof *folded) : NULL;
    if (!folded)
        return NULL;
    *folded = (sd_folded){model, {sd_ctx_new(), &model->inf}};
    if (folded->folding.cx)
        fold_model(&folded->folding, &model->source);
    if (pass_error_on(folded))
        return folded;
    sd_folded_free(folded);
    return NULL;
}

void sd_folded_free(sd_folded *folded)
{
    if (!folded)
        return;
    sd_ctx_free(folded->folding.cx);
    vec_free(folded->model->cx, &folded->written);
    heap_free(folded->model->cx, folded);
}

static struct patchwork with_weights(const sd_folded *folded)
{
    const buffer *hollow = &folded->folding.result;
    return fill_model(&folded->model->source, (struct slice){hollow->at, hollow->count});
}

bool sd_folded_save(sd_folded *folded, const char *path)
{
    if (!folded || !model_idle(folded->model))
        return false;
    struct patchwork bytes = with_weights(folded);
    return save_to_file(&folded->model->source, &bytes, path ? path : "");
}

const void *sd_folded_to_bytes(sd_folded *folded, size_t *size)
{
    *size = 0;
    if (!folded || !model_idle(folded->model))
        return NULL;
    struct patchwork bytes = with_weights(folded);
    folded->written.count = 0;
    if (save_to_buffer(&folded->model->source, &bytes, &folded->written))
        *size = folded->written.count;
    return *size ? folded->written.at : NULL;
}

size_t sd_folded_node_count(const sd_folded *folded)
{
    return folded ? folded->folding.draft->net.end_of_nodes : 0;
}

size_t sd_folded_removed(const sd_folded *folded, sd_removal reason)
{
    return folded && (unsigned)reason < REMOVAL_COUNT ? folded->folding.tally.removed[reason] : 0;
}

size_t sd_folded_added(const sd_folded *folded)
{
    return folded ? folded->folding.tally.added : 0;
}

sd_notes sd_folded_assumptions(const sd_folded *folded)
{
    return folded ? &folded->folding.assumptions : NULL;
}

sd_notes sd_folded_survivors(sd_folded *folded)
{
    if (!folded || !model_idle(folded->model))
        return NULL;
    struct folding *folding = &folded->folding;
    folding->survivors.count = 0;
    explain_survivors(&folding->draft->inf, &folding->survivors);
    return pass_error_on(folded) ? &folding->survivors : NULL;
}

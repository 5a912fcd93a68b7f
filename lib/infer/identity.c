/* Which inferences share their unknowns. One that repeats another does, so that it makes nothing
 * new. Others must not, since a fact about the unknowns of one says nothing of another's. */
#include "infer/model.h"

/* Models that are open together have different seats. */
void take_seat(sd_model *model)
{
    sd_ctx *cx = model->cx;
    size_t seat = 0;
    while (seat < cx->seats.count && cx->seats.at[seat])
        seat++;
    if (seat == cx->seats.count && !vec_push(cx, &cx->seats, false))
        return;
    cx->seats.at[seat] = true;
    model->seat = seat + 1;
}

void leave_seat(sd_model *model)
{
    if (model->seat)
        model->cx->seats.at[model->seat - 1] = false;
}

/* A constant that is large enough to have a node, and small enough to be one word. */
static sd_expr token_of(sd_ctx *cx, uint64_t hash)
{
    return expr_num(cx, NUM_BIG / 2 + (num)(hash % (NUM_BIG / 4)));
}

/* The facts and sizes are older than the start, so they cannot mention a member of the series. */
sd_expr series_of(sd_model *model)
{
    sd_ctx *cx = model->cx;
    uint64_t hash = hash_mix(model->seat, (uint64_t)model->trusts_declared << 32);
    for (size_t i = 0; i < cx->facts->given.count; i++)
        hash = hash_mix(hash << 1, cx->facts->given.at[i]->id);
    if (model->settings)
        hash = hash_bytes(hash, model->settings, model->input_dims.count * sizeof(struct setting));
    return token_of(cx, hash);
}

/* Hidden symbols end with their model, but labels do not, so the next model must not take them. */
static sd_expr owner_of_labels(sd_model *model)
{
    uint64_t hash = model->results.series;
    for (value_id id = 1; id < model->end_of_graphs; id++) {
        const struct value *value = &model->values.at[id];
        hash = hash_bytes(hash, value->name.at, value->name.size);
        hash = hash_mix(hash, value->tensor ? value->tensor->id : 0);
    }
    return token_of(model->cx, hash);
}

sd_expr new_label(sd_model *model)
{
    sd_ctx *cx = model->cx;
    struct results *results = &model->results;
    results->owner = results->owner ? results->owner : owner_of_labels(model);
    while (!failed(cx)) {
        struct slice name = slice_of(format(cx, LABEL "%u", results->next_label++));
        sd_expr old = expr_find_symbol(cx, name);
        if (find_input_dim(model, name) || (old && memo_of(cx, old)->owner != results->owner))
            continue;
        sd_expr label = expr_symbol(cx, name, 0);
        struct memo *memo = label ? expr_memo(cx, label) : NULL;
        if (memo) {
            memo->owner = results->owner;
            return label;
        }
    }
    return SD_POISON;
}

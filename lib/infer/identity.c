/* Which inferences share their unknowns. One that repeats another does, so that it makes nothing
 * new. Others must not, since a fact about the unknowns of one says nothing of another's. */
#include "infer/inference.h"

/* Models that are open together have different seats. */
void take_seat(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    size_t seat = 0;
    while (seat < cx->seats.count && cx->seats.at[seat])
        seat++;
    if (seat == cx->seats.count && !vec_push(cx, &cx->seats, false))
        return;
    cx->seats.at[seat] = true;
    inf->seat = seat + 1;
}

void leave_seat(struct inference *inf)
{
    if (inf->seat)
        inf->cx->seats.at[inf->seat - 1] = false;
}

/* A constant that is large enough to have a node, and small enough to be one word. */
static sd_expr token_of(sd_ctx *cx, uint64_t hash)
{
    return expr_num(cx, NUM_BIG / 2 + (num)(hash % (NUM_BIG / 4)));
}

/* The facts and sizes are older than the start, so they cannot mention a member of the series. */
sd_expr series_of(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    uint64_t hash = hash_mix(inf->seat, (uint64_t)inf->trusts_declared << 32);
    for (size_t i = 0; i < cx->facts->given.count; i++)
        hash = hash_mix(hash << 1, cx->facts->given.at[i]->id);
    if (inf->settings)
        hash = hash_bytes(hash, inf->settings, inf->input_dims.count * sizeof(struct setting));
    for (size_t i = 0; inf->settings && i < inf->feeds.count; i++) {
        struct feed feed = inf->feeds.at[i];
        hash = hash_mix(hash, feed.value);
        for (int k = 0; k < feed.elements.rank; k++)
            hash = hash_mix(hash << 1, feed.elements.dims[k]);
    }
    return token_of(cx, hash);
}

/* Hidden symbols end with their model, but labels do not, so the next model must not take them.
 * Drafts may, since only the last is ever shown. */
static sd_expr owner_of_labels(struct inference *inf)
{
    if (inf->is_draft)
        return ONE;
    uint64_t hash = inf->results.series;
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        const struct value *value = &inf->net->values.at[id];
        hash = hash_bytes(hash, value->name.at, value->name.size);
        hash =
            hash_mix(hash, finding_of(inf, value)->tensor ? finding_of(inf, value)->tensor->id : 0);
    }
    return token_of(inf->cx, hash);
}

sd_expr new_label(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    results->owner = results->owner ? results->owner : owner_of_labels(inf);
    while (!failed(cx)) {
        struct slice name = slice_of(format(cx, LABEL "%u", results->next_label++));
        sd_expr old = expr_find_symbol(cx, name);
        if (find_input_dim(inf, name) || (old && memo_of(cx, old)->owner != results->owner))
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

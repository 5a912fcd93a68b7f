/* Finds the premise that a contradiction is due to.
 *
 * The suspects are the premises that the failing node rests on. A trial goes back to one of them
 * and walks to that node again, assuming nothing more. The culprit is the suspect without which a
 * trial passes and with which it fails. If the trial without any fails, the node really cannot run,
 * and the error is one that rests on none of them. */
#include "infer/pass.h"

/* Takes the walk back to the start of the node that made the premise at `place`, or further. */
static void go_back(struct walk *walk, size_t place)
{
    sd_ctx *cx = walk->n.cx;
    struct checkpoint last;
    do {
        last = walk->checkpoints.at[--walk->checkpoints.count];
        sd_pop(cx);
    } while (last.premises > place);
    walk->checkpoints.count += sd_push(cx); /* it stays, since the node may now assume nothing */
    size_t visits = walk->step - last.step + 1, *left = &walk->pass->visits_left;
    *left -= visits < *left ? visits : *left;
    walk->step = last.step;
    walk->pass->premises.made.count = last.premises;
    forget_since(walk->pass, last.mark);
}

/* Whether the walk gets to step `end` with only the premises before `place`. */
static bool passes_without(struct walk *walk, size_t place, uint32_t end)
{
    struct premises *premises = &walk->pass->premises;
    recover(walk->n.cx, SD_ERR_IMPOSSIBLE);
    if (failed(walk->n.cx))
        return false;
    size_t allowance = premises->allowance;
    go_back(walk, place);
    premises->allowance = place;
    bool passes = walk_until(walk, end);
    premises->allowance = premises->allowance < place ? premises->allowance : allowance;
    return passes;
}

/* The culprit is most often recent, so the search goes back in growing strides, and then halves. */
static const struct premise *find_culprit(struct walk *walk, premise_list suspects)
{
    uint32_t end = walk->step + 1;
    size_t passing = suspects.count, failing = passing, stride = 1;
    do {
        if (!passing)
            return NULL;
        failing = passing;
        passing -= stride < passing ? stride : passing;
        stride *= 2;
    } while (!passes_without(walk, suspects.at[passing].place, end));
    while (failing - passing > 1) {
        size_t middle = passing + (failing - passing) / 2;
        *(passes_without(walk, suspects.at[middle].place, end) ? &passing : &failing) = middle;
    }
    recover(walk->n.cx, SD_ERR_IMPOSSIBLE);
    return failed(walk->n.cx) ? NULL : &suspects.at[passing];
}

bool withdraw_culprit(struct walk *walk)
{
    sd_ctx *cx = walk->n.cx;
    struct premises *premises = &walk->pass->premises;
    if (sd_status(cx) != SD_ERR_IMPOSSIBLE || !walk->checkpoints.count)
        return false;
    premise_list suspects = premises_in(premises, premises->current, walk->first_premise);
    if (suspects.count && !walk->pass->visits_left) {
        /* With no work to spare for trials, the walk starts again and assumes nothing. */
        recover(cx, SD_ERR_IMPOSSIBLE);
        premises->allowance = walk->first_premise;
        go_back(walk, walk->first_premise);
    } else {
        const struct premise *culprit = find_culprit(walk, suspects);
        if (culprit && map_put(cx, &premises->withdrawn, culprit->key, true))
            go_back(walk, culprit->place);
    }
    vec_free(cx, &suspects);
    return !failed(cx);
}

/* The store of facts. Every change goes on a trail, which closing a scope unwinds. */
#include "prove/facts.h"

/* One mention of a symbol by a fact; `previous` chains the symbol's mentions. */
struct use {
    sd_cond fact;
    uint32_t previous;
};

/* What to put back: an atom's facts, or else the asserted range of `subject`. */
struct change {
    sd_expr subject;
    bool of_atom, had_range;
    union {
        struct atom_facts atom;
        struct range range;
    } old;
};

struct scope {
    size_t given, uses, trail;
    uint32_t stamp, congruence_count;
};

struct facts *facts_of(sd_ctx *cx)
{
    if (!cx->facts)
        cx->facts = arena_zeroed(cx, &cx->arena, sizeof *cx->facts);
    return cx->facts;
}

static struct atom_facts *find_atom(const sd_ctx *cx, sd_expr atom)
{
    return cx->facts ? map_get_pointer(&cx->facts->atoms, atom) : NULL;
}

const struct atom_facts *facts_of_atom(const sd_ctx *cx, sd_expr atom)
{
    static const struct atom_facts nothing;
    const struct atom_facts *found = find_atom(cx, atom);
    return found ? found : &nothing;
}

/* Gives the set of facts a new name, so that nothing cached under the old one is used. */
static bool restamp(sd_ctx *cx)
{
    if (cx->facts->last_stamp == UINT32_MAX)
        return fail(cx, SD_ERR_LIMIT, "the facts of one context have changed 2^32 times");
    cx->fact_stamp = ++cx->facts->last_stamp;
    return true;
}

static bool log_change(sd_ctx *cx, struct change change)
{
    return !failed(cx) && vec_push(cx, &cx->facts->trail, change) && restamp(cx);
}

/* An atom's facts, ready to be changed. NULL on failure. */
static struct atom_facts *change_atom(sd_ctx *cx, sd_expr atom)
{
    if (failed(cx) || !facts_of(cx))
        return NULL;
    struct atom_facts *entry = find_atom(cx, atom);
    if (!entry) {
        entry = arena_zeroed(cx, &cx->arena, sizeof *entry);
        if (!entry || !map_put(cx, &cx->facts->atoms, atom, (uintptr_t)entry))
            return NULL;
    }
    return log_change(cx, (struct change){atom, true, .old.atom = *entry}) ? entry : NULL;
}

void facts_set_range(sd_ctx *cx, sd_expr primitive_part, struct range range)
{
    struct memo *memo = failed(cx) || !facts_of(cx) ? NULL : expr_memo(cx, primitive_part);
    if (!memo || !log_change(cx, (struct change){primitive_part, false, memo->has_asserted,
                                                 .old.range = memo->asserted}))
        return;
    memo->asserted = memo->has_asserted ? range_intersect(memo->asserted, range) : range;
    memo->has_asserted = true;
}

void facts_set_rewrite(sd_ctx *cx, sd_expr atom, struct rewrite rewrite)
{
    struct atom_facts *entry = change_atom(cx, atom);
    if (entry)
        entry->rewrite = rewrite;
}

void facts_set_congruence(sd_ctx *cx, struct congruence congruence)
{
    struct atom_facts *quotient = change_atom(cx, congruence.quotient);
    struct atom_facts *symbol = change_atom(cx, congruence.symbol);
    if (!symbol || !quotient)
        return;
    symbol->congruence = quotient->congruence = congruence;
    cx->facts->congruence_count++;
}

bool facts_record(sd_ctx *cx, sd_cond fact)
{
    if (!cond_usable(cx, fact) || !facts_of(cx))
        return false;
    struct facts *facts = cx->facts;
    if (!vec_push(cx, &facts->given, fact) || !restamp(cx))
        return false;
    expr_list symbols = cond_symbols(cx, fact);
    for (size_t i = 0; i < symbols.count; i++) {
        struct atom_facts *entry = change_atom(cx, symbols.at[i]);
        if (entry && vec_push(cx, &facts->uses, (struct use){fact, entry->last_use}))
            entry->last_use = (uint32_t)facts->uses.count;
    }
    vec_free(cx, &symbols);
    return !failed(cx);
}

bool sd_push(sd_ctx *cx)
{
    if (failed(cx) || !facts_of(cx))
        return false;
    struct facts *facts = cx->facts;
    return vec_push(cx, &facts->scopes,
                    (struct scope){facts->given.count, facts->uses.count, facts->trail.count,
                                   cx->fact_stamp, facts->congruence_count});
}

void facts_commit(sd_ctx *cx)
{
    cx->facts->scopes.count--;
}

/* Asserted ranges live in the nodes. Swapping along the trail takes them out, or puts them back. */
static void switch_ranges(sd_ctx *cx, const struct facts *facts, bool on)
{
    for (size_t i = 0; i < facts->trail.count; i++) {
        struct change *change = &facts->trail.at[on ? i : facts->trail.count - 1 - i];
        if (change->of_atom)
            continue;
        struct memo *memo = expr_memo(cx, change->subject);
        struct change swapped = {change->subject, false, memo->has_asserted,
                                 .old.range = memo->asserted};
        memo->asserted = change->old.range;
        memo->has_asserted = change->had_range;
        *change = swapped;
    }
}

struct suspension facts_suspend(sd_ctx *cx)
{
    struct suspension suspension = {cx->facts, cx->fact_stamp};
    if (!cx->fact_stamp)
        return (struct suspension){NULL, 0};
    cx->facts = NULL;
    if (!facts_of(cx)) {
        cx->facts = suspension.facts;
        return (struct suspension){NULL, 0};
    }
    switch_ranges(cx, suspension.facts, false);
    cx->facts->last_stamp = suspension.facts->last_stamp;
    cx->fact_stamp = 0;
    return suspension;
}

void facts_resume(sd_ctx *cx, struct suspension suspension)
{
    if (!suspension.facts)
        return;
    struct facts *spare = cx->facts;
    suspension.facts->last_stamp = spare->last_stamp;
    vec_free(cx, &spare->given);
    vec_free(cx, &spare->uses);
    vec_free(cx, &spare->trail);
    vec_free(cx, &spare->scopes);
    map_free(cx, &spare->atoms);
    map_free(cx, &spare->verdicts);
    cx->facts = suspension.facts;
    cx->fact_stamp = suspension.stamp;
    switch_ranges(cx, cx->facts, true);
}

static void undo(sd_ctx *cx, const struct change *change)
{
    if (change->of_atom) {
        *find_atom(cx, change->subject) = change->old.atom;
        return;
    }
    struct memo *memo = expr_memo(cx, change->subject);
    memo->asserted = change->old.range;
    memo->has_asserted = change->had_range;
}

void sd_pop(sd_ctx *cx)
{
    if (!cx)
        return;
    struct facts *facts = cx->facts;
    if (!facts || !facts->scopes.count) {
        record_error(cx, SD_ERR_ARGUMENT, "there is no scope to pop");
        return;
    }
    struct scope scope = facts->scopes.at[--facts->scopes.count];
    while (facts->trail.count > scope.trail)
        undo(cx, &facts->trail.at[--facts->trail.count]);
    facts->given.count = scope.given;
    facts->uses.count = scope.uses;
    facts->congruence_count = scope.congruence_count;
    cx->fact_stamp = scope.stamp;
}

void facts_on_symbol(sd_ctx *cx, sd_expr symbol, size_t limit, cond_list *out)
{
    for (uint32_t at = facts_of_atom(cx, symbol)->last_use; at && limit; limit--) {
        const struct use *use = &cx->facts->uses.at[at - 1];
        (void)vec_push(cx, out, use->fact);
        at = use->previous;
    }
}

void facts_about(sd_ctx *cx, sd_cond claim, size_t limit, cond_list *out)
{
    struct map seen = {0}, taken = {0};
    expr_list symbols = {0};
    cond_list mentions = {0};
    cond_collect_symbols(cx, claim, &seen, &symbols);
    for (size_t i = 0; i < symbols.count && taken.count < limit; i++) {
        mentions.count = 0;
        facts_on_symbol(cx, symbols.at[i], limit, &mentions);
        for (size_t j = 0; j < mentions.count && taken.count < limit; j++) {
            sd_cond fact = mentions.at[j];
            if (!map_find(&taken, fact->id) && map_put(cx, &taken, fact->id, 1) &&
                vec_push(cx, out, fact))
                cond_collect_symbols(cx, fact, &seen, &symbols);
        }
    }
    map_free(cx, &seen);
    map_free(cx, &taken);
    vec_free(cx, &symbols);
    vec_free(cx, &mentions);
}

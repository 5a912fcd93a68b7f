/* The store of facts. Every change goes on a trail, which closing a scope unwinds. */
#include "prove/facts.h"

/* One mention of a symbol by a fact; `previous` chains the symbol's mentions. */
struct use {
    sd_cond fact;
    uint32_t previous;
};

/* What to put back. */
struct change {
    struct atom_facts *entry, old;
};

static const struct atom_facts nothing = {{-NUM_INFINITY, NUM_INFINITY}};

struct facts *facts_of(sd_ctx *cx)
{
    if (!cx->facts)
        cx->facts = heap_zeroed(cx, sizeof *cx->facts);
    return cx->facts;
}

const struct atom_facts *facts_of_atom(const sd_ctx *cx, sd_expr atom)
{
    const struct range *asserted = memo_of(cx, atom)->asserted;
    return asserted ? (const struct atom_facts *)asserted : &nothing;
}

static uint32_t new_stamp(sd_ctx *cx)
{
    if (cx->facts->last_stamp == UINT32_MAX)
        return fail(cx, SD_ERR_LIMIT, "one context has had 2^32 different sets of facts");
    return ++cx->facts->last_stamp;
}

/* Moves on to another stamp, so that nothing cached under the old one is used. Two stamps are the
 * same only if the same facts led to them, so all that was cached under it still follows. */
static bool restamp(sd_ctx *cx)
{
    struct map *stamps = &cx->facts->stamps;
    uint64_t key = verdict_key(cx, cx->facts->incoming);
    uint32_t stamp = (uint32_t)map_get(stamps, key);
    if (!stamp && (!(stamp = new_stamp(cx)) || !cache_put(cx, stamps, key, stamp)))
        return false;
    cx->fact_stamp = stamp;
    return true;
}

/* An atom's facts, ready to be changed. NULL on failure. */
static struct atom_facts *change_atom(sd_ctx *cx, sd_expr atom)
{
    struct memo *memo = failed(cx) ? NULL : expr_memo(cx, atom);
    if (memo && !memo->asserted)
        memo->asserted = arena_copy(cx, &cx->arena, &nothing, sizeof nothing);
    struct atom_facts *entry = memo ? (struct atom_facts *)memo->asserted : NULL;
    return entry && vec_push(cx, &cx->facts->trail, (struct change){entry, *entry}) ? entry : NULL;
}

void facts_set_range(sd_ctx *cx, sd_expr primitive_part, struct range range)
{
    struct atom_facts *entry = change_atom(cx, primitive_part);
    if (entry && restamp(cx))
        entry->range = range_intersect(entry->range, range);
}

void facts_set_rewrite(sd_ctx *cx, sd_expr atom, struct rewrite rewrite)
{
    struct atom_facts *entry = change_atom(cx, atom);
    if (entry && restamp(cx))
        entry->rewrite = rewrite;
}

void facts_set_congruence(sd_ctx *cx, struct congruence congruence)
{
    struct atom_facts *quotient = change_atom(cx, congruence.quotient);
    struct atom_facts *symbol = change_atom(cx, congruence.symbol);
    if (!symbol || !quotient || !restamp(cx))
        return;
    symbol->congruence = quotient->congruence = congruence;
    cx->facts->congruence_count++;
}

bool facts_record(sd_ctx *cx)
{
    struct facts *facts = cx->facts;
    sd_cond fact = facts->incoming;
    if (failed(cx) || !restamp(cx) || !vec_push(cx, &facts->given, fact))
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

static struct scope present_scope(const sd_ctx *cx)
{
    const struct facts *facts = cx->facts;
    return (struct scope){facts->given.count, facts->uses.count, facts->trail.count, cx->fact_stamp,
                          facts->congruence_count};
}

static void return_to(sd_ctx *cx, struct scope scope)
{
    struct facts *facts = cx->facts;
    while (facts->trail.count > scope.trail) {
        const struct change *change = &facts->trail.at[--facts->trail.count];
        *change->entry = change->old;
    }
    facts->given.count = scope.given;
    facts->uses.count = scope.uses;
    facts->congruence_count = scope.congruence_count;
    cx->fact_stamp = scope.stamp;
}

bool sd_push(sd_ctx *cx)
{
    return !failed(cx) && facts_of(cx) && vec_push(cx, &cx->facts->scopes, present_scope(cx));
}

/* No stamp that is used inside is used outside, so whatever is cached under one ends with it. */
bool sd_push_transient(sd_ctx *cx)
{
    if (!sd_push(cx))
        return false;
    struct facts *facts = cx->facts;
    map_free(cx, &facts->stamps);
    cx->fact_stamp = cx->fact_stamp ? new_stamp(cx) : 0;
    if ((facts->scopes.at[facts->scopes.count - 1].transient = transient_open(cx)))
        return true;
    sd_pop(cx);
    return false;
}

void sd_pop(sd_ctx *cx)
{
    struct facts *facts = cx ? cx->facts : NULL;
    if (!facts || !facts->scopes.count) {
        record_error(cx, SD_ERR_ARGUMENT, "there is no scope to pop");
        return;
    }
    struct scope scope = facts->scopes.at[--facts->scopes.count];
    return_to(cx, scope);
    if (!scope.transient)
        return;
    map_free(cx, &facts->stamps);
    map_free(cx, &facts->verdicts);
    forget_proofs(cx);
    transient_close(cx, scope.transient);
}

void facts_commit(sd_ctx *cx)
{
    cx->facts->scopes.count--;
}

/* Swapping back along the trail takes the changes out, and swapping forward puts them back. */
static void swap(struct change *change)
{
    struct atom_facts present = *change->entry;
    *change->entry = change->old;
    change->old = present;
}

struct suspension facts_suspend(sd_ctx *cx)
{
    struct facts *facts = cx->facts;
    if (!cx->fact_stamp)
        return (struct suspension){0};
    struct suspension suspension = {present_scope(cx), facts->first_change, facts->first_given};
    for (size_t i = facts->trail.count; i > facts->first_change; i--)
        swap(&facts->trail.at[i - 1]);
    facts->first_change = facts->trail.count;
    facts->first_given = facts->given.count;
    cx->fact_stamp = facts->congruence_count = 0;
    return suspension;
}

void facts_resume(sd_ctx *cx, struct suspension suspension)
{
    struct facts *facts = cx->facts;
    if (!suspension.scope.stamp)
        return;
    return_to(cx, suspension.scope);
    facts->first_change = suspension.first_change;
    facts->first_given = suspension.first_given;
    for (size_t i = facts->first_change; i < facts->trail.count; i++)
        swap(&facts->trail.at[i]);
}

void facts_on_symbol(sd_ctx *cx, sd_expr symbol, size_t limit, cond_list *out)
{
    for (uint32_t at = facts_of_atom(cx, symbol)->last_use; at && limit; limit--) {
        const struct use *use = &cx->facts->uses.at[at - 1];
        (void)vec_push(cx, out, use->fact);
        at = use->previous;
    }
}

expr_list facts_about(sd_ctx *cx, sd_cond claim, size_t limit, cond_list *out)
{
    struct map seen = {0}, taken = {0};
    expr_list symbols = {0};
    cond_list mentions = {0};
    cond_collect_symbols(cx, claim, &seen, &symbols);
    for (size_t i = 0; cx->fact_stamp && i < symbols.count && taken.count < limit; i++) {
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
    vec_free(cx, &mentions);
    return symbols;
}

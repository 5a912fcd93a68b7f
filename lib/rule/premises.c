#include "rule/premises.h"

/* The union of two older sets, or else one premise. Sets share their parts, so each node of a long
 * chain costs one of these at most. */
struct premise_set {
    basis parts[2];
};

void premises_free(struct premises *premises)
{
    vec_free(premises->cx, &premises->made);
    vec_free(premises->cx, &premises->sets);
    map_free(premises->cx, &premises->withdrawn);
    map_free(premises->cx, &premises->groups_of_tensor);
    map_free(premises->cx, &premises->groups_of_dim);
}

static basis new_set(struct premises *premises, struct premise_set set)
{
    return vec_push(premises->cx, &premises->sets, set) ? (basis)premises->sets.count : 0;
}

static basis united(struct premises *premises, basis a, basis b)
{
    basis newer = a > b ? a : b, older = a > b ? b : a;
    if (!older || newer == older)
        return newer;
    const basis *parts = premises->sets.at[newer - 1].parts;
    if (parts[0] == older || parts[1] == older)
        return newer;
    return new_set(premises, (struct premise_set){{newer, older}});
}

void rest_on_other(struct premises *premises, basis more)
{
    premises->current = united(premises, premises->current, more);
}

bool premise_admit(struct premises *premises, uint64_t key)
{
    if (!premises)
        return true;
    premises->requests++;
    if (premises->made.count >= premises->allowance || map_find(&premises->withdrawn, key))
        return false;
    basis alone = new_set(premises, (struct premise_set){{0}});
    rest_on(premises, alone);
    struct premise premise = {key, alone, premises->made.count};
    return alone && vec_push(premises->cx, &premises->made, premise);
}

/* Frees the list. */
static uint64_t groups_of(sd_ctx *cx, expr_list symbols)
{
    uint64_t groups = 0;
    for (size_t i = 0; i < symbols.count; i++)
        groups |= (uint64_t)1 << hash_mix(0, symbols.at[i]) % SYMBOL_GROUPS;
    vec_free(cx, &symbols);
    return groups;
}

#define FOR_GROUPS(index, groups)             \
    for (uint64_t rest = (groups), index = 0; \
         rest && ((index) = (uint64_t)__builtin_ctzll(rest), true); rest &= rest - 1)

struct gathering {
    struct premises *premises;
    uint64_t groups;
};

static sd_expr gather(void *data, sd_expr dim, enum dim_place place)
{
    struct gathering *gathering = data;
    (void)place;
    sd_ctx *cx = gathering->premises->cx;
    uint64_t groups = map_get(&gathering->premises->groups_of_dim, dim);
    if (!groups) {
        groups = groups_of(cx, expr_symbols(cx, dim));
        map_put(cx, &gathering->premises->groups_of_dim, dim, groups);
    }
    gathering->groups |= groups;
    return dim;
}

void rest_on_symbols(struct premises *premises, sd_tensor tensor)
{
    struct gathering found = {premises, map_get(&premises->groups_of_tensor, tensor->id)};
    if (!found.groups) {
        tensor_map_dims(premises->cx, tensor, gather, &found);
        map_put(premises->cx, &premises->groups_of_tensor, tensor->id, found.groups);
    }
    FOR_GROUPS (group, found.groups)
        rest_on(premises, premises->groups[group].basis);
}

basis premises_add_fact(struct premises *premises, sd_cond fact)
{
    if (!premises || !fact)
        return 0;
    premises->requests++;
    uint64_t own = groups_of(premises->cx, cond_symbols(premises->cx, fact)), linked = own;
    FOR_GROUPS (group, own) {
        linked |= premises->groups[group].linked;
        rest_on(premises, premises->groups[group].basis);
    }
    FOR_GROUPS (group, linked) {
        premises->groups[group].linked = linked;
        premises->groups[group].basis = premises->current;
    }
    return premises->current;
}

premise_list premises_in(struct premises *premises, basis set, size_t first)
{
    sd_ctx *cx = premises->cx;
    premise_list found = {0};
    if (first >= premises->made.count || set < premises->made.at[first].alone)
        return found;
    /* A set's parts are older than it, so one sweep from the newest reaches them all. */
    basis oldest = premises->made.at[first].alone;
    bool *reached = heap_zeroed(cx, set - oldest + 1);
    for (basis at = set; reached && at >= oldest; at--) {
        reached[at - oldest] |= at == set;
        const basis *parts = premises->sets.at[at - 1].parts;
        for (int k = 0; k < 2 && reached[at - oldest]; k++)
            if (parts[k] >= oldest)
                reached[parts[k] - oldest] = true;
    }
    for (size_t place = first; reached && place < premises->made.count; place++) {
        basis alone = premises->made.at[place].alone;
        if (alone <= set && reached[alone - oldest])
            (void)vec_push(cx, &found, premises->made.at[place]);
    }
    heap_free(cx, reached);
    return found;
}

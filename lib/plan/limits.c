/* The least and greatest legal value of each dim, its step, and the conditions behind them. */
#include "plan/sizes.h"

enum { MAX_WEIGHED_CONDITIONS = 64 }; /* of which a smallest set of reasons is looked for */

/* Whether what is given, and some conditions, are shown to imply a claim. */
static bool implies(sd_ctx *cx, const struct group *group, const struct sd_note_list *conditions,
                    sd_cond claim)
{
    if (!sd_push(cx))
        return false;
    assume_given(cx, group);
    bool implied = !assume_legal(cx, conditions) || sd_prove(cx, claim) == SD_PROVED ||
                   recover(cx, SD_ERR_CONTRADICTION);
    sd_pop(cx);
    return implied;
}

bool is_ruled_out(sd_ctx *cx, const struct group *group)
{
    return group->conditions.count && implies(cx, group, &group->conditions, &cond_false);
}

/* Appends conditions that are enough for a claim which all of them together imply. The last are
 * dropped first, so that what is required is named before what is assumed. */
static void find_reasons(sd_ctx *cx, const struct group *group, sd_cond claim,
                         struct sd_note_list *reasons)
{
    struct sd_note_list kept = {0};
    if (!group->conditions.count || implies(cx, group, &kept, claim))
        return;
    for (size_t i = 0; i < group->conditions.count; i++)
        (void)vec_push(cx, &kept, group->conditions.at[i]);
    for (size_t i = kept.count; kept.count <= MAX_WEIGHED_CONDITIONS && kept.count > 1 && i--;) {
        struct sd_remark dropped = kept.at[i];
        size_t after = (--kept.count - i) * sizeof dropped;
        memmove(kept.at + i, kept.at + i + 1, after);
        if (implies(cx, group, &kept, claim))
            continue;
        memmove(kept.at + i + 1, kept.at + i, after);
        kept.at[i] = dropped;
        kept.count++;
    }
    /* Several nodes are listed with one condition where each of them pins a dim. */
    struct map needed = {0};
    for (size_t i = 0; i < kept.count; i++)
        map_put(cx, &needed, (uintptr_t)kept.at[i].cond, true);
    for (size_t i = 0; i < group->conditions.count; i++)
        if (map_find(&needed, (uintptr_t)group->conditions.at[i].cond))
            (void)vec_push(cx, reasons, group->conditions.at[i]);
    map_free(cx, &needed);
    vec_free(cx, &kept);
}

/* What one limit says of its dim. */
static sd_cond claim_of(sd_ctx *cx, const struct extent *dim, sd_limit limit)
{
    sd_expr value = dim->limits[limit];
    if (!value || (limit == SD_STEP && value == ONE))
        return &cond_true;
    if (limit != SD_STEP)
        return sd_compare(cx, dim->symbol, limit == SD_LEAST ? SD_GE : SD_LE, value);
    sd_expr offset = sd_sub(cx, dim->symbol, dim->limits[SD_LEAST]);
    return sd_compare(cx, value == ZERO ? offset : sd_mod(cx, offset, value), SD_EQ, ZERO);
}

static void find_limits(struct search *search, size_t index)
{
    sd_ctx *cx = search->cx;
    struct extent *dim = search->group->dims.at[index];
    struct reach low = go_farthest(search, index, -1), high = go_farthest(search, index, 1);
    dim->limits[SD_LEAST] = num_is_finite(low.bound) ? expr_num(cx, low.bound) : ZERO;
    dim->limits[SD_GREATEST] = num_is_finite(high.bound) ? expr_num(cx, high.bound) : SD_POISON;
    dim->tight = num_equal(low.reached, low.bound) &&
                 (num_equal(high.reached, high.bound) || num_compare(high.reached, FAR) >= 0);
    if (dim->limits[SD_LEAST] == dim->limits[SD_GREATEST])
        dim->limits[SD_STEP] = ZERO;
    else if (!search->group->given.count && !search->group->conditions.count)
        dim->limits[SD_STEP] = ONE;
    else
        dim->limits[SD_STEP] = sd_known_divisor(cx, sd_sub(cx, dim->symbol, dim->limits[SD_LEAST]));
}

static void list_unsaid(sd_sizes *sizes, const struct group *group)
{
    sd_ctx *cx = sizes->cx;
    if (!sd_push(cx))
        return;
    for (size_t i = 0; i < group->dims.count; i++)
        for (sd_limit limit = SD_LEAST; limit <= SD_STEP; limit++)
            facts_add(cx, claim_of(cx, group->dims.at[i], limit));
    for (size_t i = 0; i < group->conditions.count; i++)
        if (!implies(cx, group, &(struct sd_note_list){0}, group->conditions.at[i].cond))
            (void)vec_push(cx, &sizes->unsaid, group->conditions.at[i]);
    sd_pop(cx);
}

/* Assumes all the facts of the group, and looks for a first witness. */
static sd_verdict open_group(struct search *search)
{
    assume_given(search->cx, search->group);
    return assume_legal(search->cx, &search->group->conditions) ? find_sizes(search, &cond_true)
                                                                : SD_REFUTED;
}

sd_verdict examine_group(sd_sizes *sizes, const struct group *group, const struct map *leading)
{
    sd_ctx *cx = sizes->cx;
    struct search search = {cx, group};
    if (!sd_push(cx))
        return SD_UNKNOWN;
    sd_verdict exist = open_group(&search);
    for (size_t i = 0; exist == SD_PROVED && i < group->dims.count; i++)
        find_limits(&search, i);
    sd_pop(cx);
    for (size_t i = 0; exist == SD_PROVED && i < group->dims.count; i++)
        for (sd_limit limit = SD_LEAST; limit <= SD_STEP; limit++)
            find_reasons(cx, group, claim_of(cx, group->dims.at[i], limit),
                         &group->dims.at[i]->reasons[limit]);
    if (exist == SD_PROVED && sd_push(cx)) {
        assume_given(cx, group);
        assume_legal(cx, &group->conditions);
        choose_profile(&search, leading);
        sd_pop(cx);
    }
    if (exist == SD_REFUTED)
        find_reasons(cx, group, &cond_false, &sizes->unsaid);
    else if (sizes->exist != SD_REFUTED)
        list_unsaid(sizes, group);
    vec_free(cx, &search.witness);
    return exist;
}

/* ---- The nearest legal values ---- */

static bool mentions(sd_ctx *cx, sd_cond cond, sd_expr symbol)
{
    expr_list symbols = cond_symbols(cx, cond);
    bool found = false;
    for (size_t i = 0; i < symbols.count; i++)
        found |= symbols.at[i] == symbol;
    vec_free(cx, &symbols);
    return found;
}

/* The bound on the allowed values in one direction, which may be infinite. */
static num edge_of_allowed(struct search *search, size_t dim, num sign)
{
    sd_ctx *cx = search->cx;
    num edge = sign * NUM_INFINITY;
    if (!sd_push(cx))
        return edge;
    assume_given(cx, search->group);
    if (find_sizes(search, &cond_true) == SD_PROVED)
        edge = go_farthest(search, dim, sign).bound;
    sd_pop(cx);
    return edge;
}

/* The first legal value past that edge, with the other dims as allowed or else free. */
static sd_expr nearest_beyond(struct search *search, size_t dim, num sign, bool frees_others)
{
    sd_ctx *cx = search->cx;
    const struct group *group = search->group;
    sd_expr symbol = group->dims.at[dim]->symbol, nearest = SD_POISON;
    num edge = edge_of_allowed(search, dim, sign);
    if (!num_is_finite(edge) || !sd_push(cx))
        return SD_POISON;
    for (size_t i = 0; !frees_others && i < group->given.count; i++)
        if (!mentions(cx, group->given.at[i], symbol))
            facts_add(cx, group->given.at[i]);
    sd_assume(cx, compare_to(cx, symbol, sign > 0 ? SD_GT : SD_LT, edge));
    if (assume_legal(cx, &group->conditions) && find_sizes(search, &cond_true) == SD_PROVED)
        nearest = expr_num(cx, go_farthest(search, dim, -sign).reached);
    sd_pop(cx);
    return nearest;
}

void find_nearest(sd_ctx *cx, const struct group *group)
{
    struct search search = {cx, group};
    bool found = false;
    for (int frees_others = 0; frees_others < 2 && !found; frees_others++) {
        for (size_t i = 0; i < group->dims.count; i++) {
            sd_expr *limits = group->dims.at[i]->limits;
            limits[SD_NEAREST_BELOW] = nearest_beyond(&search, i, -1, frees_others);
            limits[SD_NEAREST_ABOVE] = nearest_beyond(&search, i, 1, frees_others);
            found |= limits[SD_NEAREST_BELOW] || limits[SD_NEAREST_ABOVE];
        }
    }
    vec_free(cx, &search.witness);
}

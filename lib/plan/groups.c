/* Parts the dims into groups that can be searched one at a time. */
#include "plan/sizes.h"

/* `links` leads from a symbol towards the one that stands for its group. */
static sd_expr root_of(struct map *links, sd_expr symbol)
{
    sd_expr root = symbol;
    while (map_find(links, root))
        root = (sd_expr)map_get(links, root);
    for (uint64_t *link; symbol != root && (link = map_find(links, symbol)); *link = root)
        symbol = (sd_expr)*link;
    return root;
}

/* Links the symbols of a condition, and returns their root. Those with none share ONE. */
static sd_expr link_symbols(sd_ctx *cx, struct map *links, sd_cond cond)
{
    expr_list symbols = cond_symbols(cx, cond);
    sd_expr root = symbols.count ? root_of(links, symbols.at[0]) : ONE;
    for (size_t i = 1; i < symbols.count; i++)
        if (root_of(links, symbols.at[i]) != root)
            map_put(cx, links, root_of(links, symbols.at[i]), root);
    vec_free(cx, &symbols);
    return root;
}

/* NULL on failure. */
static struct group *group_of(sd_sizes *sizes, struct map *places, sd_expr root)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a freed list has no room, so it grows
    if (!map_find(places, root) && vec_push(sizes->cx, &sizes->groups, (struct group){{0}}))
        map_put(sizes->cx, places, root, sizes->groups.count - 1);
    return failed(sizes->cx) ? NULL : &sizes->groups.at[map_get(places, root)];
}

void form_groups(sd_sizes *sizes)
{
    sd_ctx *cx = sizes->cx;
    struct map links = {0}, places = {0};
    struct group *group;
    free_groups(sizes);
    for (size_t i = 0; i < sizes->given.count; i++)
        link_symbols(cx, &links, sizes->given.at[i]);
    for (size_t i = 0; i < sizes->conditions.count; i++)
        link_symbols(cx, &links, sizes->conditions.at[i].cond);
    for (size_t i = 0; i < sizes->dims.count; i++)
        if ((group = group_of(sizes, &places, root_of(&links, sizes->dims.at[i].symbol))))
            (void)vec_push(cx, &group->dims, &sizes->dims.at[i]);
    for (size_t i = 0; i < sizes->given.count; i++)
        if ((group = group_of(sizes, &places, link_symbols(cx, &links, sizes->given.at[i]))))
            (void)vec_push(cx, &group->given, sizes->given.at[i]);
    for (size_t i = 0; i < sizes->conditions.count; i++) {
        struct sd_remark note = sizes->conditions.at[i];
        if ((group = group_of(sizes, &places, link_symbols(cx, &links, note.cond))))
            (void)vec_push(cx, &group->conditions, note);
    }
    map_free(cx, &links);
    map_free(cx, &places);
}

void free_groups(sd_sizes *sizes)
{
    for (size_t i = 0; i < sizes->groups.count; i++) {
        vec_free(sizes->cx, &sizes->groups.at[i].dims);
        vec_free(sizes->cx, &sizes->groups.at[i].given);
        vec_free(sizes->cx, &sizes->groups.at[i].conditions);
    }
    vec_free(sizes->cx, &sizes->groups);
}

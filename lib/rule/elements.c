#include "rule/tensor.h"

static size_t count_tracked(const struct elements *elements)
{
    size_t tracked = 0;
    for (size_t i = 0; elements->values && i < elements->count; i++)
        tracked += elements->values[i] != 0;
    return tracked;
}

void elements_normalize(struct elements *elements)
{
    if (!count_tracked(elements)) {
        elements->values = NULL;
        elements->count = 0;
    }
    if (elements->values || !elements->least || !elements->most)
        elements->least = elements->most = SD_POISON;
    if (elements->values || !elements->first || !elements->step)
        elements->first = elements->step = SD_POISON;
}

bool elements_equal(const struct elements *a, const struct elements *b)
{
    return a->count == b->count && a->cause == b->cause && a->columns == b->columns &&
           a->list == b->list && !memcmp(a->formulas, b->formulas, sizeof a->formulas) &&
           same_words(a->values, b->values, a->count);
}

uint64_t elements_hash(uint64_t hash, const struct elements *elements)
{
    hash =
        hash_mix(hash + elements->cause, (uint64_t)(elements->most ^ elements->first << 8) << 32 |
                                             (elements->total ^ elements->step << 8));
    for (size_t i = 0; i < elements->count; i++)
        hash = hash_stir(hash, elements->values[i]);
    hash += (uintptr_t)elements->list;
    return elements->columns ? hash_mix(hash, elements->columns->id) : hash;
}

bool elements_complete(const struct elements *elements)
{
    return elements->values && count_tracked(elements) == elements->count;
}

bool elements_known(const struct elements *elements)
{
    return elements->values || elements->least || elements->first || elements->columns ||
           elements->list;
}

void elements_map(const struct dim_map *map, struct elements *elements, sd_dtype dtype,
                  element *room)
{
    if (elements->values && dtype_is_integer(dtype)) {
        for (size_t i = 0; i < elements->count; i++)
            room[i] = map_dim(map, elements->values[i], IN_VALUES);
        elements->values = room;
    }
    for (size_t i = 0; i < COUNT_OF(elements->formulas); i++)
        elements->formulas[i] = map_dim(map, elements->formulas[i], IN_VALUES);
    if (elements->columns)
        elements->columns = tensor_map_dims(map->cx, elements->columns, map->change, map->data);
}

void elements_join(struct elements *both, const struct elements *a, const struct elements *b,
                   element *room)
{
    both->values = room;
    for (both->count = 0; b->values && both->count < a->count; both->count++)
        room[both->count] = common(a->values[both->count], b->values[both->count]);
}

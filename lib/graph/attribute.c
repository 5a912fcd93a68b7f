/* Comparing attributes, to find nodes that do the same. */
#include "graph/graph.h"

static struct slice numbers_in(const struct attribute *attribute)
{
    size_t width = attribute->kind == ATTRIBUTE_INTS     ? sizeof(int64_t)
                   : attribute->kind == ATTRIBUTE_FLOATS ? sizeof(float)
                                                         : 0;
    return (struct slice){(const char *)attribute->ints, attribute->count * width};
}

bool same_attribute(const struct attribute *a, const struct attribute *b)
{
    if (!slice_equal(a->name, b->name) || a->kind != b->kind || a->count != b->count)
        return false;
    for (uint32_t i = 0; a->kind == ATTRIBUTE_STRINGS && i < a->count; i++)
        if (!slice_equal(a->strings[i], b->strings[i]))
            return false;
    if (a->kind == ATTRIBUTE_TENSOR)
        return a->tensor == b->tensor && a->tensor->flags & ALL_TRACKED;
    return a->kind != ATTRIBUTE_OTHER && a->kind < ATTRIBUTE_TENSOR &&
           slice_equal(numbers_in(a), numbers_in(b));
}

uint64_t hash_attribute(uint64_t hash, const struct attribute *attribute)
{
    struct slice numbers = numbers_in(attribute);
    return attribute->kind == ATTRIBUTE_TENSOR ? hash_mix(hash, attribute->tensor->id)
                                               : hash_bytes(hash, numbers.at, numbers.size);
}

#include "graph/declaration.h"

bool is_anonymous(struct slice name)
{
    return !name.size || slice_is(name, "?") || slice_is(name, "None") || slice_is(name, "-1") ||
           memchr(name.at, '\0', name.size);
}

static bool is_numbered(struct slice name, const char *prefix)
{
    size_t at = strlen(prefix);
    if (name.size <= at || memcmp(name.at, prefix, at) != 0)
        return false;
    while (at < name.size && name.at[at] >= '0' && name.at[at] <= '9')
        at++;
    return at == name.size;
}

bool is_placeholder(struct slice name)
{
    return is_numbered(name, "unk__") || is_numbered(name, "_d");
}

struct sd_description describe_declared(sd_ctx *cx, const struct declaration *declared,
                                        const sd_expr *dims)
{
    struct sd_description draft = unknown_tensor;
    if (!declared)
        return draft;
    draft.container = declared->container;
    draft.dtype = declared->dtype;
    if (declared->container != SD_TENSOR) {
        struct sd_description item = describe_declared(cx, declared->item, dims);
        draft.item = tensor_intern(cx, &item);
    } else if (declared->rank != SD_NO_RANK) {
        draft.shape = (sd_shape){declared->rank, dims};
    }
    return draft;
}

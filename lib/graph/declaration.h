/* Types and shapes as a file states them. */
#ifndef GRAPH_DECLARATION_H
#define GRAPH_DECLARATION_H

#include "rule/tensor.h"

/* A dim as a file states it: a name, or else a size, or else (if that is negative) nothing. */
struct declared_dim {
    struct slice name;
    int64_t size;
};

/* A type as a file states it. */
struct declaration {
    sd_container container;
    sd_dtype dtype;
    int rank;
    const struct declared_dim *dims;
    const struct declaration *item; /* of a container; may be NULL */
};

/* The tensor inside any containers; NULL if none is declared. */
static inline const struct declaration *innermost(const struct declaration *declared)
{
    while (declared && declared->container != SD_TENSOR)
        declared = declared->item;
    return declared;
}

/* Whether a declared name means "unknown" and not a particular size. */
bool is_anonymous(struct slice name);
/* Whether it is a name that some tool made up for an unknown, such as unk__3. */
bool is_placeholder(struct slice name);

/* A declaration, which may be NULL, as a draft whose innermost tensor has `dims`. */
struct sd_description describe_declared(sd_ctx *cx, const struct declaration *declared,
                                        const sd_expr *dims);

#endif

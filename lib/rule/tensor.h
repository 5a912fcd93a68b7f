/* Interned descriptions of values. */
#ifndef RULE_TENSOR_H
#define RULE_TENSOR_H

#include "rule/elements.h"

struct sd_description {
    sd_container container;
    sd_dtype dtype;
    sd_shape shape;
    struct elements elements; /* of a tensor */

    /* A container has items. A tensor may have two cases instead: see rule/cases.h. */
    union {
        sd_expr length; /* or poison */
        sd_expr test;
    };
    uint32_t item_count;
    sd_tensor item; /* what the items have in common */
    union {
        const sd_tensor *items; /* those of a sequence, if each is known */
        const sd_tensor *cases; /* what the tensor is where the test is 0, and where it is 1 */
    };

    /* Filled in by interning. */
    uint32_t id;    /* nonzero and dense within the context */
    uint32_t flags; /* of all its dims, and those below */
    uint32_t simplified_stamp;
    sd_tensor simplified;
};

enum {
    SYMBOLIC = 1 << 8,    /* some dim or element is not a constant */
    VAGUE_SHAPE = 1 << 9, /* some dim of the shape is poison or holds an unknown */
    ALL_TRACKED = 1 << 10 /* every element is */
};
enum { MAX_CONTAINER_DEPTH = 16 };

/* A tensor of which nothing is known, shared by all contexts. */
extern const struct sd_description unknown_tensor;

static inline bool has_rank(sd_tensor tensor)
{
    return tensor->shape.rank != SD_NO_RANK;
}

static inline bool has_cases(sd_tensor tensor)
{
    return tensor->cases && tensor->container == SD_TENSOR;
}

static inline bool same_words(const uint32_t *a, const uint32_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* A dim, element or type where two agree, and otherwise the one that stands for unknown. */
static inline uint32_t common(uint32_t a, uint32_t b)
{
    return a == b ? a : 0;
}

/* The tensor inside any containers. */
static inline sd_tensor innermost_item(sd_tensor tensor)
{
    return tensor->item ? innermost_item(tensor->item) : tensor;
}

/* The guard of a public function: no error is pending and `tensor` belongs to this context. */
bool tensor_usable(sd_ctx *cx, sd_tensor tensor);
/* Copies what `draft` points at. Never NULL: on failure it is the unknown tensor. */
sd_tensor tensor_intern(sd_ctx *cx, const struct sd_description *draft);
/* The same but for why its elements are unknown. */
sd_tensor tensor_with_cause(sd_ctx *cx, sd_tensor tensor, enum cause cause);
/* Only what is true in all its cases. */
sd_tensor without_cases(sd_ctx *cx, sd_tensor tensor);
/* Only the type and shape. */
sd_tensor tensor_plain(sd_ctx *cx, sd_tensor tensor);

/* The description with each dim that is not a constant or poison replaced by change(dim). */
sd_tensor tensor_map_dims(sd_ctx *cx, sd_tensor tensor, dim_change *change, void *data);
sd_tensor tensor_simplify_anew(sd_ctx *cx, sd_tensor tensor);

/* The description with its dims simplified under the facts. Cached. */
static inline sd_tensor tensor_simplify(sd_ctx *cx, sd_tensor tensor)
{
    if (!(tensor->flags & SYMBOLIC) || !cx->fact_stamp)
        return tensor;
    return tensor->simplified_stamp == cx->fact_stamp ? tensor->simplified
                                                      : tensor_simplify_anew(cx, tensor);
}

/* What is true of both. A dim in which they differ is poison. */
sd_tensor tensor_join(sd_ctx *cx, sd_tensor a, sd_tensor b);

/* For messages: like sd_tensor_text, but "?" on failure. */
const char *show_tensor(sd_ctx *cx, sd_tensor tensor);

/* The number of elements in a tensor, or poison. */
sd_expr element_count(sd_ctx *cx, sd_tensor tensor);
/* The number of elements if the shape is constant and they are few enough to track, or else -1. */
int trackable_count(const sd_ctx *cx, sd_shape shape);

/* The length of a vector of sizes that is too long to track but may be listed, or else 0. */
size_t long_list_count(const sd_ctx *cx, sd_tensor tensor);
/* The one axis in which the items of a sequence differ, or -1. */
int ragged_axis(sd_tensor item);
/* The sum of the dims of a sequence's items on one axis, or poison. */
sd_expr sequence_extent(sd_ctx *cx, sd_tensor sequence, int axis);

/* ---- unknown.c ---- */

/* Why a dim, or some element of a tensor, is no formula in the input dims. */
enum cause cause_of_dim(sd_ctx *cx, sd_expr dim);
enum cause cause_of_elements(sd_ctx *cx, sd_tensor tensor);
/* What an unknown is known not to pass, or poison. */
sd_expr unknown_bound(const sd_ctx *cx, sd_expr symbol);
void set_unknown_bound(sd_ctx *cx, sd_expr symbol, sd_expr most);
/* A dim with no unknown that `e` is shown never to be below, or poison. */
sd_expr lowest_on_inputs(sd_ctx *cx, sd_expr e);

/* ---- dtype.c ---- */

/* 0 for a type with no fixed width. */
int dtype_storage_bits(sd_dtype dtype);
/* The width of a type whose elements are tracked as dims, negated if it has a sign; else 0. */
int dtype_bits(sd_dtype dtype);
/* The types whose elements are tracked as dims, and as reals. */
bool dtype_is_integer(sd_dtype dtype); /* booleans too */
bool dtype_is_real(sd_dtype dtype);
/* The values of such an integer type. */
struct range dtype_range(sd_ctx *cx, sd_dtype dtype);

#endif

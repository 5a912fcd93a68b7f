/* Interning and rewriting descriptions. Real models repeat a few dozen of them thousands of times,
 * so whatever is worked out for one is worked out once. */
#include "ops/state.h"

const struct sd_description unknown_tensor = {.shape = {SD_NO_RANK, NULL}, .id = 1};

bool tensor_usable(sd_ctx *cx, sd_tensor tensor)
{
    const struct operators *state = operators_of(cx);
    size_t index = tensor ? (size_t)tensor->id - 2 : SIZE_MAX;
    return state && (tensor == &unknown_tensor ||
                     (index < state->tensors.count && state->tensors.at[index] == tensor) ||
                     fail(cx, SD_ERR_ARGUMENT, "a tensor is NULL or belongs to another context"));
}

static size_t dim_count(sd_tensor tensor)
{
    return has_rank(tensor) ? (size_t)tensor->shape.rank : 0;
}

static bool same_words(const uint32_t *a, const uint32_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool same_description(sd_tensor a, sd_tensor b)
{
    return a->container == b->container && a->dtype == b->dtype && a->shape.rank == b->shape.rank &&
           a->count == b->count && a->least == b->least && a->most == b->most &&
           a->first == b->first && a->step == b->step && a->columns == b->columns &&
           a->length == b->length && a->item == b->item && !a->values == !b->values &&
           !a->items == !b->items && a->cause == b->cause &&
           same_words(a->shape.dims, b->shape.dims, dim_count(a)) &&
           (!a->values || same_words(a->values, b->values, a->count)) &&
           (!a->items || !memcmp(a->items, b->items, a->count * sizeof(sd_tensor)));
}

static uint64_t hash_description(sd_tensor tensor)
{
    uint64_t hash = hash_mix(tensor->dtype, (uint64_t)tensor->most << 32 | tensor->length);
    for (size_t i = 0; i < dim_count(tensor); i++)
        hash = hash_mix(hash << 1, tensor->shape.dims[i]);
    for (size_t i = 0; i < tensor->count; i++)
        hash = hash_mix(hash << 1, tensor->values ? tensor->values[i] : tensor->items[i]->id);
    hash = tensor->first ? hash_mix(hash, (uint64_t)tensor->first << 32 | tensor->step) : hash;
    hash = tensor->cause ? hash_mix(hash, tensor->cause) : hash;
    hash = tensor->columns ? hash_mix(hash, tensor->columns->id) : hash;
    return tensor->item ? hash_mix(hash, tensor->item->id) : hash;
}

static uint32_t flags_of(const sd_ctx *cx, const sd_expr *dims, size_t count)
{
    uint32_t flags = 0;
    for (size_t i = 0; i < count; i++)
        flags |= expr_is_constant(cx, dims[i]) ? 0 : SYMBOLIC | expr_flags(cx, dims[i]);
    return flags;
}

static bool all_tracked(sd_tensor tensor)
{
    for (size_t i = 0; i < dim_count(tensor); i++)
        if (tensor->shape.dims[i] == ZERO)
            return true;
    for (size_t i = 0; tensor->values && i < tensor->count; i++)
        if (!tensor->values[i])
            return false;
    return tensor->values;
}

static struct sd_description *copy_description(sd_ctx *cx, sd_tensor draft)
{
    struct sd_description copy = *draft;
    struct arena *arena = &cx->arena;
    copy.flags = flags_of(cx, draft->shape.dims, dim_count(draft)) |
                 flags_of(cx, (sd_expr[]){draft->least, draft->most, draft->length}, 3) |
                 flags_of(cx, (sd_expr[]){draft->first, draft->step}, 2) |
                 (draft->item ? draft->item->flags : 0) |
                 (draft->columns ? draft->columns->flags : 0);
    for (size_t i = 0; i < dim_count(draft); i++)
        if (!draft->shape.dims[i] || expr_flags(cx, draft->shape.dims[i]) & HAS_HIDDEN)
            copy.flags |= VAGUE_SHAPE;
    size_t size = dim_count(draft) * sizeof(sd_expr);
    copy.shape.dims = has_rank(draft) ? arena_copy(cx, arena, draft->shape.dims, size) : NULL;
    if (draft->values) {
        copy.values = arena_copy(cx, arena, draft->values, draft->count * sizeof(element));
        copy.flags |=
            dtype_is_integer(draft->dtype) ? flags_of(cx, draft->values, draft->count) : 0;
    }
    if (draft->items) {
        copy.items = arena_copy(cx, arena, draft->items, draft->count * sizeof(sd_tensor));
        for (size_t i = 0; i < draft->count; i++)
            copy.flags |= draft->items[i]->flags;
    }
    copy.flags = (copy.flags & ~(uint32_t)ALL_TRACKED) | (all_tracked(draft) ? ALL_TRACKED : 0);
    copy.id = (uint32_t)cx->operators->tensors.count + 2;
    copy.simplified_stamp = 0;
    return failed(cx) ? NULL : arena_copy(cx, arena, &copy, sizeof copy);
}

/* Leaves out what says nothing, so that equal descriptions are equal field by field. */
static struct sd_description normalized(struct sd_description draft)
{
    size_t unknowns = 0;
    while (draft.values && unknowns < draft.count && !draft.values[unknowns])
        unknowns++;
    if (draft.values && unknowns == draft.count)
        draft.values = NULL;
    if (!draft.values && !draft.items)
        draft.count = 0;
    if (draft.values || !draft.least || !draft.most)
        draft.least = draft.most = SD_POISON;
    if (draft.values || !draft.first || !draft.step)
        draft.first = draft.step = SD_POISON;
    if (draft.item)
        draft.cause = draft.item->cause;
    else if (draft.cause && all_tracked(&draft))
        draft.cause = CAUSE_DATA;
    return draft;
}

static int container_depth(sd_tensor tensor)
{
    return tensor->item ? 1 + container_depth(tensor->item) : 0;
}

sd_tensor tensor_intern(sd_ctx *cx, const struct sd_description *draft)
{
    struct operators *state = operators_of(cx);
    struct sd_description wanted = normalized(*draft);
    if (!state || same_description(&wanted, &unknown_tensor))
        return &unknown_tensor;
    uint64_t hash = hash_description(&wanted);
    struct probe probe = table_probe(&state->tensor_table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (same_description(state->tensors.at[id - 2], &wanted))
            return state->tensors.at[id - 2];
    if (container_depth(&wanted) > MAX_CONTAINER_DEPTH)
        record_error(cx, SD_ERR_LIMIT, "types nest more than %d deep", MAX_CONTAINER_DEPTH);
    sd_tensor tensor = copy_description(cx, &wanted);
    if (!tensor || !vec_reserve(cx, &state->tensors, 1) ||
        !enroll(cx, &state->tensor_table, hash, tensor->id, &state->tensors.count))
        return &unknown_tensor;
    return state->tensors.at[state->tensors.count++] = tensor;
}

sd_tensor tensor_with_cause(sd_ctx *cx, sd_tensor tensor, enum cause cause)
{
    if (tensor->cause == cause)
        return tensor;
    struct sd_description draft = *tensor;
    draft.cause = cause;
    draft.item = tensor->item ? tensor_with_cause(cx, tensor->item, cause) : NULL;
    return tensor_intern(cx, &draft);
}

sd_tensor tensor_plain(sd_ctx *cx, sd_tensor tensor)
{
    if (!tensor->values && !tensor->least && !tensor->first && !tensor->columns)
        return tensor;
    return tensor_intern(cx,
                         &(struct sd_description){
                             .dtype = tensor->dtype,
                             .shape = tensor->shape,
                             .cause = first_cause(cause_of_elements(cx, tensor), CAUSE_UNTRACKED)});
}

struct mapping {
    sd_ctx *cx;
    dim_change *change;
    void *data;
};

static sd_expr map_dim(const struct mapping *mapping, sd_expr dim, enum dim_place place)
{
    return expr_is_constant(mapping->cx, dim) ? dim : mapping->change(mapping->data, dim, place);
}

static sd_tensor map_container(const struct mapping *mapping, struct sd_description draft)
{
    sd_tensor items[SD_MAX_VALUES];
    for (uint32_t i = 0; i < draft.count; i++)
        items[i] = tensor_map_dims(mapping->cx, draft.items[i], mapping->change, mapping->data);
    draft.items = draft.items ? items : NULL;
    draft.item = tensor_map_dims(mapping->cx, draft.item, mapping->change, mapping->data);
    draft.length = map_dim(mapping, draft.length, IN_VALUES);
    return tensor_intern(mapping->cx, &draft);
}

sd_tensor tensor_map_dims(sd_ctx *cx, sd_tensor tensor, dim_change *change, void *data)
{
    struct mapping mapping = {cx, change, data};
    if (!(tensor->flags & SYMBOLIC))
        return tensor;
    if (tensor->container != SD_TENSOR)
        return map_container(&mapping, *tensor);
    struct sd_description draft = *tensor;
    sd_expr dims[SD_MAX_RANK], values[SD_MAX_VALUES];
    for (size_t i = 0; i < dim_count(tensor); i++)
        dims[i] = map_dim(&mapping, tensor->shape.dims[i], IN_SHAPE);
    draft.shape.dims = dims;
    if (tensor->values && dtype_is_integer(tensor->dtype)) {
        for (size_t i = 0; i < tensor->count; i++)
            values[i] = map_dim(&mapping, tensor->values[i], IN_VALUES);
        draft.values = values;
    }
    draft.length = map_dim(&mapping, draft.length, IN_VALUES);
    draft.least = map_dim(&mapping, draft.least, IN_VALUES);
    draft.most = map_dim(&mapping, draft.most, IN_VALUES);
    draft.first = map_dim(&mapping, draft.first, IN_VALUES);
    draft.step = map_dim(&mapping, draft.step, IN_VALUES);
    draft.columns = draft.columns ? tensor_map_dims(cx, draft.columns, change, data) : NULL;
    return tensor_intern(cx, &draft);
}

static sd_expr simplify_dim(void *cx, sd_expr dim, enum dim_place place)
{
    (void)place;
    return simplify(cx, dim);
}

sd_tensor tensor_simplify(sd_ctx *cx, sd_tensor tensor)
{
    if (!(tensor->flags & SYMBOLIC) || !cx->fact_stamp)
        return tensor;
    if (tensor->simplified_stamp == cx->fact_stamp)
        return tensor->simplified;
    sd_tensor simple = tensor_map_dims(cx, tensor, simplify_dim, cx);
    if (!failed(cx)) {
        struct sd_description *cache = (struct sd_description *)tensor; /* it is in our arena */
        cache->simplified_stamp = cx->fact_stamp;
        cache->simplified = simple;
    }
    return simple;
}

static uint32_t common(uint32_t a, uint32_t b)
{
    return a == b ? a : 0;
}

static sd_tensor join_containers(sd_ctx *cx, sd_tensor a, sd_tensor b)
{
    struct sd_description draft = unknown_tensor;
    draft.container = a->container;
    draft.dtype = (sd_dtype)common(a->dtype, b->dtype);
    draft.length = common(a->length, b->length);
    /* Anything is true of all the items of an empty container. */
    draft.item = a->length == ZERO   ? b->item
                 : b->length == ZERO ? a->item
                                     : tensor_join(cx, a->item, b->item);
    return tensor_intern(cx, &draft);
}

sd_tensor tensor_join(sd_ctx *cx, sd_tensor a, sd_tensor b)
{
    if (a == b || a->container != b->container)
        return a == b ? a : &unknown_tensor;
    if (a->container != SD_TENSOR)
        return join_containers(cx, a, b);
    struct sd_description draft = unknown_tensor;
    draft.dtype = (sd_dtype)common(a->dtype, b->dtype);
    draft.cause = first_cause(first_cause(cause_of_elements(cx, a), cause_of_elements(cx, b)),
                              CAUSE_UNTRACKED);
    sd_expr dims[SD_MAX_RANK], values[SD_MAX_VALUES];
    if (has_rank(a) && a->shape.rank == b->shape.rank) {
        for (size_t i = 0; i < dim_count(a); i++)
            dims[i] = common(a->shape.dims[i], b->shape.dims[i]);
        draft.shape = (sd_shape){a->shape.rank, dims};
    }
    if (a->values && b->values && draft.dtype && trackable_count(cx, draft.shape) > 0) {
        for (draft.count = 0; draft.count < a->count; draft.count++)
            values[draft.count] = common(a->values[draft.count], b->values[draft.count]);
        draft.values = values;
    }
    return tensor_intern(cx, &draft);
}

sd_expr element_count(sd_ctx *cx, sd_tensor tensor)
{
    if (tensor->container != SD_TENSOR)
        return SD_POISON;
    return has_rank(tensor) ? sd_product(cx, tensor->shape) : tensor->length;
}

int trackable_count(const sd_ctx *cx, sd_shape shape)
{
    num count = shape.rank == SD_NO_RANK ? -1 : 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        num size = expr_constant(cx, shape.dims[axis]);
        if (!(shape.dims[axis] & 1) || size < 0 || size > SD_MAX_VALUES)
            return -1;
        count *= size;
        if (count > SD_MAX_VALUES)
            return -1;
    }
    return (int)count;
}

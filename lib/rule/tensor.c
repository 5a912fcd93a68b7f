/* Interning and rewriting descriptions. Real models repeat a few dozen of them thousands of times,
 * so whatever is worked out for one is worked out once. */
#include "rule/state.h"

const struct sd_description unknown_tensor = {.shape = {SD_NO_RANK, NULL}, .id = 1};

static bool tensor_is_interned(const sd_ctx *cx, sd_tensor tensor)
{
    size_t index = (size_t)tensor->id - 2;
    return index < cx->operators->tensors.count && cx->operators->tensors.at[index] == tensor;
}

bool tensor_usable(sd_ctx *cx, sd_tensor tensor)
{
    return operators_of(cx) &&
           (tensor == &unknown_tensor || (tensor && tensor_is_interned(cx, tensor)) ||
            fail(cx, SD_ERR_ARGUMENT, "a tensor is NULL or belongs to another context"));
}

static size_t dim_count(sd_tensor tensor)
{
    return has_rank(tensor) ? (size_t)tensor->shape.rank : 0;
}

static bool same_description(sd_tensor a, sd_tensor b)
{
    return a->container == b->container && a->dtype == b->dtype && a->shape.rank == b->shape.rank &&
           same_words(a->shape.dims, b->shape.dims, dim_count(a)) &&
           elements_equal(&a->elements, &b->elements) && a->length == b->length &&
           a->item == b->item && a->item_count == b->item_count && !a->items == !b->items &&
           (!a->items || !memcmp(a->items, b->items, a->item_count * sizeof(sd_tensor)));
}

static uint64_t hash_description(sd_tensor tensor)
{
    uint64_t hash =
        elements_hash((uint64_t)tensor->length << 32 | tensor->dtype << 8, &tensor->elements);
    for (size_t i = 0; i < dim_count(tensor); i++)
        hash = hash_stir(hash, tensor->shape.dims[i]);
    for (size_t i = 0; i < tensor->item_count; i++)
        hash = hash_stir(hash, tensor->items[i]->id);
    return hash_mix(hash ^ hash >> 32, tensor->item ? tensor->item->id : 0);
}

static inline uint32_t flags_of(const sd_ctx *cx, const sd_expr *dims, size_t count)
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
    return elements_complete(&tensor->elements);
}

static uint32_t flags_of_description(const sd_ctx *cx, sd_tensor draft)
{
    const struct elements *elements = &draft->elements;
    uint32_t flags = flags_of(cx, draft->shape.dims, dim_count(draft));
    flags |= flags & HAS_HIDDEN ? VAGUE_SHAPE : 0;
    for (size_t i = 0; i < dim_count(draft); i++)
        flags |= draft->shape.dims[i] ? 0 : VAGUE_SHAPE;
    flags |= flags_of(cx, &draft->length, 1) |
             flags_of(cx, elements->formulas, COUNT_OF(elements->formulas)) |
             flags_of(cx, elements->values, dtype_is_integer(draft->dtype) ? elements->count : 0) |
             (draft->item ? draft->item->flags : 0) |
             (elements->columns ? elements->columns->flags : 0);
    for (size_t i = 0; i < draft->item_count; i++)
        flags |= draft->items[i]->flags;
    return (flags & ~(uint32_t)ALL_TRACKED) | (all_tracked(draft) ? ALL_TRACKED : 0);
}

/* Its dims and elements follow it in memory. */
static struct sd_description *copy_description(sd_ctx *cx, sd_tensor draft)
{
    size_t rank = dim_count(draft), count = draft->elements.count;
    struct sd_description *copy =
        arena_alloc(cx, &cx->arena, sizeof *copy + (rank + count) * sizeof(sd_expr));
    if (!copy)
        return NULL;
    *copy = *draft;
    sd_expr *words = (sd_expr *)(copy + 1);
    for (size_t i = 0; i < rank + count; i++)
        words[i] = i < rank ? draft->shape.dims[i] : draft->elements.values[i - rank];
    copy->shape.dims = has_rank(draft) ? words : NULL;
    copy->elements.values = count ? words + rank : NULL;
    if (draft->items)
        copy->items =
            arena_copy(cx, &cx->arena, draft->items, draft->item_count * sizeof(sd_tensor));
    copy->flags = flags_of_description(cx, draft);
    copy->id = (uint32_t)cx->operators->tensors.count + 2;
    copy->simplified_stamp = 0;
    return failed(cx) ? NULL : copy;
}

static int container_depth(sd_tensor tensor)
{
    return tensor->item ? 1 + container_depth(tensor->item) : 0;
}

sd_tensor tensor_intern(sd_ctx *cx, const struct sd_description *draft)
{
    struct operators *state = operators_of(cx);
    struct sd_description wanted = *draft;
    elements_normalize(&wanted.elements);
    if (wanted.item && wanted.item->item)
        wanted.items = NULL; /* lists of lists would take exponential time to walk */
    wanted.item_count = wanted.items ? wanted.item_count : 0;
    if (wanted.item)
        wanted.elements.cause = wanted.item->elements.cause;
    else if (wanted.elements.cause != CAUSE_DATA && all_tracked(&wanted))
        wanted.elements.cause = CAUSE_DATA;
    if (!state || (!has_rank(&wanted) && same_description(&wanted, &unknown_tensor)))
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
    if (tensor->elements.cause == cause)
        return tensor;
    struct sd_description draft = *tensor;
    draft.elements.cause = cause;
    draft.item = tensor->item ? tensor_with_cause(cx, tensor->item, cause) : NULL;
    return tensor_intern(cx, &draft);
}

sd_tensor without_cases(sd_ctx *cx, sd_tensor tensor)
{
    if (!has_cases(tensor))
        return tensor;
    struct sd_description draft = *tensor;
    draft.test = SD_POISON;
    draft.cases = NULL;
    return tensor_intern(cx, &draft);
}

sd_tensor tensor_plain(sd_ctx *cx, sd_tensor tensor)
{
    tensor = without_cases(cx, tensor);
    if (tensor->container != SD_TENSOR || !elements_known(&tensor->elements))
        return tensor;
    return tensor_intern(
        cx, &(struct sd_description){
                .dtype = tensor->dtype,
                .shape = tensor->shape,
                .elements.cause = first_cause(cause_of_elements(cx, tensor), CAUSE_UNTRACKED)});
}

static sd_tensor map_container(const struct dim_map *map, struct sd_description draft)
{
    sd_tensor items[SD_MAX_VALUES];
    for (uint32_t i = 0; i < draft.item_count; i++)
        items[i] = tensor_map_dims(map->cx, draft.items[i], map->change, map->data);
    draft.items = draft.items ? items : NULL;
    draft.item = tensor_map_dims(map->cx, draft.item, map->change, map->data);
    draft.length = map_dim(map, draft.length, IN_VALUES);
    elements_map(map, &draft.elements, SD_NO_DTYPE, NULL);
    return tensor_intern(map->cx, &draft);
}

sd_tensor tensor_map_dims(sd_ctx *cx, sd_tensor tensor, dim_change *change, void *data)
{
    struct dim_map map = {cx, change, data};
    if (!(tensor->flags & SYMBOLIC))
        return tensor;
    if (tensor->container != SD_TENSOR)
        return map_container(&map, *tensor);
    struct sd_description draft = *tensor;
    sd_expr dims[SD_MAX_RANK], values[SD_MAX_VALUES];
    for (size_t i = 0; i < dim_count(tensor); i++)
        dims[i] = map_dim(&map, tensor->shape.dims[i], IN_SHAPE);
    draft.shape.dims = dims;
    elements_map(&map, &draft.elements, draft.dtype, values);
    sd_tensor cases[2];
    if (draft.cases) {
        for (int side = 0; side < 2; side++)
            cases[side] = tensor_map_dims(cx, draft.cases[side], change, data);
        draft.test = map_dim(&map, draft.test, IN_VALUES);
        draft.cases = draft.test ? cases : NULL;
    } else if (tensor_is_interned(cx, tensor) &&
               same_words(dims, tensor->shape.dims, dim_count(tensor)) &&
               elements_equal(&draft.elements, &tensor->elements)) {
        return failed(cx) ? &unknown_tensor : tensor;
    }
    return tensor_intern(cx, &draft);
}

static sd_expr simplify_dim(void *cx, sd_expr dim, enum dim_place place)
{
    (void)place;
    return simplify(cx, dim);
}

/* The case that the facts leave, if they leave only one. */
static sd_tensor decided_case(sd_ctx *cx, sd_tensor tensor)
{
    for (int side = 0; side < 2 && has_cases(tensor); side++)
        if (holds(cx, sd_compare(cx, tensor->test, side ? SD_GT : SD_LE, ZERO)))
            return decided_case(cx, tensor->cases[side]);
    return tensor;
}

sd_tensor tensor_simplify_anew(sd_ctx *cx, sd_tensor tensor)
{
    sd_tensor simple = decided_case(cx, tensor_map_dims(cx, tensor, simplify_dim, cx));
    if (!failed(cx)) {
        struct sd_description *cache = (struct sd_description *)tensor; /* it is in our arena */
        cache->simplified_stamp = cx->fact_stamp;
        cache->simplified = simple;
    }
    return simple;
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
    draft.elements.cause = first_cause(
        first_cause(cause_of_elements(cx, a), cause_of_elements(cx, b)), CAUSE_UNTRACKED);
    sd_expr dims[SD_MAX_RANK], values[SD_MAX_VALUES];
    if (has_rank(a) && a->shape.rank == b->shape.rank) {
        for (size_t i = 0; i < dim_count(a); i++)
            dims[i] = common(a->shape.dims[i], b->shape.dims[i]);
        draft.shape = (sd_shape){a->shape.rank, dims};
    }
    if (draft.dtype && trackable_count(cx, draft.shape) > 0)
        elements_join(&draft.elements, &a->elements, &b->elements, values);

    return tensor_intern(cx, &draft);
}

sd_expr element_count(sd_ctx *cx, sd_tensor tensor)
{
    if (tensor->container != SD_TENSOR)
        return SD_POISON;
    return has_rank(tensor) ? sd_product(cx, tensor->shape) : tensor->elements.total;
}

int trackable_count(const sd_ctx *cx, sd_shape shape)
{
    num count = shape.rank == SD_NO_RANK ? -1 : 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        num size = expr_constant(cx, shape.dims[axis]);
        if (!expr_is_small_int(shape.dims[axis]) || size < 0 || size > SD_MAX_VALUES)
            return -1;
        count *= size;
        if (count > SD_MAX_VALUES)
            return -1;
    }
    return (int)count;
}

int ragged_axis(sd_tensor item)
{
    int found = -1;
    for (int axis = 0; axis < item->shape.rank; axis++) {
        if (!item->shape.dims[axis] && found >= 0)
            return -1;
        found = item->shape.dims[axis] ? found : axis;
    }
    return found;
}

sd_expr sequence_extent(sd_ctx *cx, sd_tensor sequence, int axis)
{
    if (sequence->container != SD_SEQUENCE || axis < 0)
        return SD_POISON;
    if (sequence->length == ZERO)
        return ZERO;
    if (axis >= sequence->item->shape.rank)
        return SD_POISON;
    sd_expr each = sequence->item->shape.dims[axis], total = ZERO;
    if (each)
        return sequence->length ? sd_mul(cx, sequence->length, each) : SD_POISON;
    if (!sequence->items)
        return axis == ragged_axis(sequence->item) ? sequence->elements.total : SD_POISON;
    for (uint32_t i = 0; total && i < sequence->item_count; i++) {
        each = sequence->items[i]->shape.dims[axis];
        total = each ? sd_add(cx, total, each) : SD_POISON;
    }
    return total;
}

size_t long_list_count(const sd_ctx *cx, sd_tensor tensor)
{
    if (tensor->dtype != SD_INT64 || tensor->shape.rank != 1 ||
        !expr_is_small_int(tensor->shape.dims[0]))
        return 0;
    num count = expr_constant(cx, tensor->shape.dims[0]);
    return count > SD_MAX_VALUES && count <= MAX_LONG_LIST ? (size_t)count : 0;
}

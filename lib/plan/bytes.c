/* The bytes of tensors, and of a model's weights. */
#include "plan/cost.h"

#define UNBOUNDED "a size has no known bound"

static const char *why_no_width(sd_dtype dtype)
{
    return dtype == SD_STRING ? "strings have no fixed size" : "an element type is unknown";
}

/* Elements narrower than a byte are packed. */
static sd_expr packed_bytes(sd_ctx *cx, sd_expr count, int bits)
{
    return sd_ceildiv(cx, expr_scale(cx, bits, count), DIM(8));
}

sd_expr bound_at(struct ceiling *ceiling, sd_expr dim, struct site site)
{
    sd_ctx *cx = ceiling->inf->cx;
    sd_expr bound = dim ? ceiling_of(ceiling, dim) : SD_POISON;
    if (!bound || (bound == dim && !site.conditional))
        return bound;
    if (expr_flags(cx, bound) & HAS_PARTIAL &&
        !holds(cx, sd_defined(cx, sd_compare(cx, bound, SD_GE, ZERO))))
        return SD_POISON;
    return bound;
}

sd_expr size_at(struct ceiling *ceiling, sd_expr dim, struct site site)
{
    sd_expr bound = bound_at(ceiling, dim, site);
    return !bound || (bound == dim && !site.conditional)
               ? bound
               : expr_positive_part(ceiling->inf->cx, bound, ALL_FACTS);
}

/* The factors of a size. */
struct product {
    size_t count;
    sd_expr at[SD_MAX_RANK + MAX_CONTAINER_DEPTH + 2];
};

static const char *add_factor(struct tally *tally, sd_expr dim, struct site site,
                              struct product *product)
{
    sd_expr bound = size_at(&tally->of_bytes, dim, site);
    if (!bound)
        return UNBOUNDED;
    product->at[product->count++] = bound;
    return NULL;
}

static const char *factor_elements(struct tally *tally, sd_tensor tensor, struct site site,
                                   struct product *product)
{
    sd_ctx *cx = tally->inf->cx;
    int bits = dtype_storage_bits(tensor->dtype);
    sd_shape shape = has_rank(tensor) ? tensor->shape : SHAPE(tensor->elements.total);
    size_t first = product->count;
    if (!has_rank(tensor) && !tensor->elements.total)
        return "a shape is unknown";
    if (!bits)
        return why_no_width(tensor->dtype);
    for (int axis = 0; axis < shape.rank; axis++)
        if (add_factor(tally, shape.dims[axis], site, product))
            return UNBOUNDED;
    if (bits >= 8) {
        product->at[product->count++] = DIM(bits / 8);
        return NULL;
    }
    sd_expr count = sd_product(cx, (sd_shape){(int)(product->count - first), product->at + first});
    product->at[first] = packed_bytes(cx, count, bits);
    product->count = first + 1;
    return NULL;
}

static const char *factor_bytes(struct tally *tally, sd_tensor tensor, struct site site,
                                struct product *product);

static const char *factor_items(struct tally *tally, sd_tensor sequence, struct site site,
                                struct product *product)
{
    sd_ctx *cx = tally->inf->cx;
    sd_expr total = ZERO;
    for (size_t i = 0, first = product->count; sequence->items && i < sequence->item_count; i++) {
        const char *obstacle = factor_bytes(tally, sequence->items[i], site, product);
        if (obstacle)
            return obstacle;
        sd_expr bytes = ONE;
        while (product->count > first)
            bytes = sd_mul(cx, bytes, product->at[--product->count]);
        total = sd_add(cx, total, bytes);
    }
    product->at[product->count++] = total;
    return NULL;
}

/* A sequence whose items differ in one axis as one tensor, or NULL. */
static sd_tensor as_joined(sd_ctx *cx, sd_tensor sequence)
{
    int axis = sequence->container == SD_SEQUENCE ? ragged_axis(sequence->item) : -1;
    sd_expr extent = axis < 0 ? SD_POISON : sequence_extent(cx, sequence, axis);
    if (!extent)
        return NULL;
    struct dims dims = dims_of(sequence->item->shape);
    dims.at[axis] = extent;
    return sd_tensor_new(cx, sequence->item->dtype, shape_of(&dims));
}

/* Appends the factors of a value's bytes. Returns NULL, or else why it cannot. */
static const char *factor_bytes(struct tally *tally, sd_tensor tensor, struct site site,
                                struct product *product)
{
    if (tensor->container == SD_TENSOR)
        return factor_elements(tally, tensor, site, product);
    if (tensor->container == SD_MAP)
        return "maps have no fixed size";
    if (tensor->items || tensor->length == ZERO)
        return factor_items(tally, tensor, site, product);
    sd_tensor whole = as_joined(tally->inf->cx, tensor);
    if (whole)
        return factor_elements(tally, whole, site, product);
    if (tensor->container == SD_OPTIONAL && tensor->length != ONE)
        note_bounded(&tally->of_bytes, NOTE(.text = "an optional value may be empty",
                                            .origin = tally->of_bytes.origin));
    else if (add_factor(tally, tensor->length, site, product))
        return UNBOUNDED;
    return factor_bytes(tally, tensor->item, site, product);
}

static struct measured work_out_size(struct tally *tally, sd_tensor tensor, struct site site)
{
    sd_ctx *cx = tally->inf->cx;
    struct product product = {1, {site.presence}};
    struct measured size = {
        .obstacle =
            factor_bytes(tally, without_cases(cx, tensor_simplify(cx, tensor)), site, &product)};
    if (!size.obstacle)
        size.load = load_of(&tally->peak, product.at, product.count);
    if (recover(cx, SD_ERR_LIMIT))
        return (struct measured){.obstacle = cause_text(CAUSE_TOO_LARGE)};
    return size;
}

struct measured measure_tensor(struct tally *tally, sd_tensor tensor, struct site site)
{
    sd_ctx *cx = tally->inf->cx;
    if (!tensor || !tensor->id || failed(cx))
        return (struct measured){.obstacle = "a shape is unknown"};
    uint64_t key = (uint64_t)site.presence << 32 | (uint64_t)tensor->id << 1 | site.conditional;
    const uint64_t *cached = map_find(&tally->size_of, key);
    if (cached)
        return tally->sizes.at[*cached];
    struct measured size = work_out_size(tally, tensor, site);
    if (vec_push(cx, &tally->sizes, size))
        map_put(cx, &tally->size_of, key, tally->sizes.count - 1);
    return size;
}

/* ---- Weights ---- */

static void add_weight(struct tally *tally, sd_dtype dtype, sd_expr count, struct sd_remark note)
{
    sd_ctx *cx = tally->inf->cx;
    sd_expr *total = &tally->cost->counted[SD_WEIGHT_BYTES];
    if (dtype_storage_bits(dtype) && count && expr_is_constant(cx, count))
        *total = sd_add(cx, *total, packed_bytes(cx, count, dtype_storage_bits(dtype)));
    else
        leave_out(tally, SD_WEIGHT_BYTES, with_node(tally->inf, note),
                  dtype_storage_bits(dtype) ? "a shape is unknown" : why_no_width(dtype));
}

static void add_attribute(struct tally *tally, const struct attribute *value,
                          const struct graph_node *node)
{
    sd_ctx *cx = tally->inf->cx;
    if (value->kind == ATTRIBUTE_TENSOR)
        add_weight(tally, value->tensor->dtype, element_count(cx, value->tensor),
                   NOTE(.origin = node));
    else if (value->kind != ATTRIBUTE_OTHER && value->kind < ATTRIBUTE_TENSOR)
        add_weight(tally,
                   value->kind == ATTRIBUTE_INTS     ? SD_INT64
                   : value->kind == ATTRIBUTE_FLOATS ? SD_FLOAT32
                                                     : SD_STRING,
                   expr_num(cx, value->count), NOTE(.origin = node));
}

/* A Constant in a function may take its value from the call, which is then where it is stored. */
static void add_node_weights(struct tally *tally, const struct graph_node *node)
{
    const struct operation *operation = node->operation;
    bool constant = is_onnx_operator(node, "Constant");
    for (uint32_t k = 0; k < node->attribute_count; k++)
        if (constant || (operation->function && node->attributes[k].kind == ATTRIBUTE_TENSOR))
            add_attribute(tally, &node->attributes[k], node);
}

void count_weights(struct tally *tally)
{
    struct network *net = tally->inf->net;
    tally->cost->counted[SD_WEIGHT_BYTES] = ZERO;
    for (size_t i = 0; i < net->graphs.count; i++) {
        const struct graph *graph = net->graphs.at[i];
        for (size_t k = 0; k < graph->initializers.count; k++) {
            struct initializer stored = graph->initializers.at[k];
            add_weight(tally, stored.tensor->dtype, element_count(net->cx, stored.tensor),
                       NOTE(.tensor = name_text(net, net->values.at[stored.value].name)));
        }
        for (uint32_t k = 0; k < graph->node_count; k++)
            add_node_weights(tally, &graph->nodes[k]);
    }
}

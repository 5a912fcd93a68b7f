/* Sequences and optionals. A sequence knows what its items share and, if it is short and of a
 * constant length, each item. If they differ in one axis, it may know how they divide that up. */
#include "rule/cases.h"
#include "rule/values.h"

enum { MAX_CHOICES = 8 }; /* items that a formula may pick from */

static sd_tensor typed(sd_ctx *cx, sd_dtype dtype)
{
    return tensor_intern(cx,
                         &(struct sd_description){.dtype = dtype, .shape = unknown_tensor.shape});
}

static void output_container(sd_node *n, sd_container container, sd_tensor item, sd_expr length)
{
    output_tensor(n, 0,
                  &(struct sd_description){container, .shape = unknown_tensor.shape,
                                           .length = length, .item = item});
}

/* Notes how the items of output 0 divide up the one axis in which they differ. */
static void output_extent(sd_node *n, sd_expr total, sd_expr chunk)
{
    if (n->output_count && !failed(n->cx) && ragged_axis(n->drafts[0].item) >= 0) {
        n->drafts[0].elements.total = total;
        output_progression(n, chunk, chunk);
    }
}

static void output_items(sd_node *n, const sd_tensor *items, int count, sd_dtype dtype)
{
    sd_ctx *cx = n->cx;
    sd_tensor item = count > 0 ? tensor_plain(cx, items[0]) : typed(cx, dtype);
    for (int i = 1; i < count; i++)
        item = tensor_join(cx, item, tensor_plain(cx, items[i]));
    output_container(n, SD_SEQUENCE, item, expr_num(cx, count));
    if (count > SD_MAX_VALUES || !n->output_count || failed(cx))
        return;
    n->drafts[0].items = arena_copy(cx, &n->scratch, items, (size_t)count * sizeof(sd_tensor));
    n->drafts[0].item_count = (uint32_t)count;
}

/* Input 0, or a sequence of which nothing is known. */
static sd_tensor sequence_input(sd_node *n)
{
    static const struct sd_description any = {SD_SEQUENCE, .shape = {SD_NO_RANK},
                                              .item = &unknown_tensor};
    return input(n, 0)->container == SD_SEQUENCE ? n->inputs[0] : &any;
}

/* The position that an input names, or `fallback` if it is left out. Poison if it may count from an
 * end that is unknown. */
static sd_expr position_in(sd_node *n, int index, sd_expr length, sd_expr fallback)
{
    sd_expr position = has_input(n, index) ? input_scalar(n, index) : fallback;
    if (!position || known(n, position, SD_GE, ZERO))
        return position;
    return length ? either(n->cx, indicator(n, position, SD_LT, ZERO),
                           sd_add(n->cx, position, length), position)
                  : SD_POISON;
}

/* The same for one that must be an item's. */
static sd_expr item_position(sd_node *n, sd_tensor sequence)
{
    sd_expr position = position_in(n, 1, sequence->length, DIM(-1));
    if (position && sequence->length && !(expr_flags(n->cx, position) & HAS_HIDDEN)) {
        need(n, position, SD_GE, ZERO);
        need(n, position, SD_LT, sequence->length);
    }
    return position;
}

/* Whether each item can be told after a change at this position. */
static bool can_place(const sd_ctx *cx, sd_tensor sequence, sd_expr position)
{
    return sequence->items && position && !failed(cx) &&
           (expr_is_small_int(position) ||
            (sequence->item_count <= MAX_CHOICES && !(expr_flags(cx, position) & HAS_HIDDEN)));
}

/* `yes` where the position is at least `place`, and `no` elsewhere. */
static sd_tensor from_place(sd_node *n, sd_expr position, int place, sd_tensor yes, sd_tensor no)
{
    sd_expr test = indicator(n, position, SD_GE, DIM(place));
    return test == ONE ? yes : test == ZERO ? no : tensor_either(n->cx, test, yes, no);
}

static void sequence_empty(sd_node *n)
{
    output_items(n, n->inputs, 0, attr_dtype(n, "dtype", SD_FLOAT32));
}

static void sequence_construct(sd_node *n)
{
    for (int i = 0; i < n->input_count; i++)
        input(n, i);
    if (!failed(n->cx))
        output_items(n, n->inputs, n->input_count, SD_NO_DTYPE);
}

static sd_expr longer_by(sd_ctx *cx, sd_tensor sequence, num change)
{
    return sequence->length ? expr_offset(cx, sequence->length, change) : SD_POISON;
}

static void insert_anywhere(sd_node *n, sd_tensor sequence, sd_tensor item)
{
    sd_ctx *cx = n->cx;
    sd_tensor shared = sequence->length == ZERO ? item : tensor_join(cx, sequence->item, item);
    output_container(n, SD_SEQUENCE, shared, longer_by(cx, sequence, 1));
    int axis = ragged_axis(shared);
    sd_expr extent = sequence_extent(cx, sequence, axis);
    if (extent)
        output_extent(n, sd_add(cx, extent, item->shape.dims[axis]), SD_POISON);
}

static void sequence_insert(sd_node *n)
{
    sd_tensor sequence = sequence_input(n), item = input(n, 1);
    sd_expr at = position_in(n, 2, sequence->length, sequence->length);
    if (!can_place(n->cx, sequence, at)) {
        insert_anywhere(n, sequence, tensor_plain(n->cx, item));
        return;
    }
    int count = (int)sequence->item_count;
    sd_tensor items[SD_MAX_VALUES + 1];
    for (int i = 0; i <= count; i++) {
        items[i] = i ? from_place(n, at, i, item, sequence->items[i - 1]) : item;
        items[i] = i < count ? from_place(n, at, i + 1, sequence->items[i], items[i]) : items[i];
    }
    output_items(n, items, count + 1, SD_NO_DTYPE);
}

static void sequence_erase(sd_node *n)
{
    sd_tensor sequence = sequence_input(n);
    sd_expr at = item_position(n, sequence);
    if (!can_place(n->cx, sequence, at)) {
        output_container(n, SD_SEQUENCE, sequence->item, longer_by(n->cx, sequence, -1));
        return;
    }
    int count = (int)sequence->item_count - 1;
    sd_tensor items[SD_MAX_VALUES];
    for (int i = 0; i < count; i++)
        items[i] = from_place(n, at, i + 1, sequence->items[i], sequence->items[i + 1]);
    output_items(n, items, count, sequence->item->dtype);
}

static void sequence_at(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_tensor sequence = sequence_input(n), item = sequence->item;
    sd_expr at = item_position(n, sequence), chunk = sequence->elements.step;
    n->reason = "the items differ";
    for (int i = 0; i < (int)sequence->item_count && can_place(cx, sequence, at); i++)
        item = i ? from_place(n, at, i, sequence->items[i], item) : sequence->items[0];
    struct sd_description draft = *item;
    if (chunk && at && sequence->elements.total && ragged_axis(item) >= 0) {
        sd_expr left = sd_sub(cx, sequence->elements.total, sd_mul(cx, at, chunk));
        draft.shape = with_dim(n, item->shape, ragged_axis(item), smaller(n, left, chunk));
    }
    output_tensor(n, 0, &draft);
}

static void output_scalar(sd_node *n, sd_expr value)
{
    output_shape(n, 0, SCALAR);
    int count;
    element *out = output_values(n, 0, &count);
    if (out)
        *out = value;
}

static void sequence_length(sd_node *n)
{
    sd_expr length = sequence_input(n)->length;
    output_scalar(n, length ? length : unknown(n, CAUSE_INPUT_SHAPE));
}

/* A part of input 0 that begins at `start` on an axis, with its elements if that is a vector's. */
static sd_tensor part_of(sd_node *n, sd_shape shape, sd_expr start)
{
    sd_tensor x = input(n, 0);
    struct sd_description draft = {.dtype = x->dtype, .shape = shape, .elements.cause = n->cause};
    num count = trackable_count(n->cx, shape), from = expr_constant(n->cx, start);
    if (x->shape.rank == 1 && count > 0 && expr_is_small_int(start) && from >= 0 &&
        from + count <= x->elements.count) {
        draft.elements.values = x->elements.values + from;
        draft.elements.count = (uint32_t)count;
    }
    return tensor_intern(n->cx, &draft);
}

static void split_by_sizes(sd_node *n, sd_shape x, int axis)
{
    sd_expr length = element_count(n->cx, input(n, 1));
    if (length && known(n, length, SD_GE, ONE)) { /* in case the sizes cannot be listed */
        output_container(n, SD_SEQUENCE, part_of(n, with_dim(n, x, axis, SD_POISON), SD_POISON),
                         length);
        output_extent(n, x.dims[axis], SD_POISON);
    }
    struct list sizes = input_list(n, 1);
    sd_tensor *items = scratch(n, (size_t)sizes.count, sizeof(sd_tensor));
    sd_expr total = ZERO;
    for (int i = 0; items && i < sizes.count; i++) {
        need(n, sizes.at[i], SD_GE, ZERO);
        items[i] = part_of(n, with_dim(n, x, axis, sizes.at[i]), total);
        total = sd_add(n->cx, total, sizes.at[i]);
    }
    need(n, total, SD_EQ, x.dims[axis]);
    if (!items || failed(n->cx))
        return;
    output_items(n, items, sizes.count, input_type(n, 0));
    if (sizes.count > SD_MAX_VALUES)
        output_extent(n, x.dims[axis], SD_POISON);
}

/* Parts of one size, but for a smaller last one. */
static void split_evenly(sd_node *n, sd_shape x, int axis, sd_expr size, bool drop_axis)
{
    sd_ctx *cx = n->cx;
    need(n, size, SD_GE, ONE);
    sd_expr dim = x.dims[axis],
            length = expr_negate(cx, expr_divide_nonzero(cx, expr_negate(cx, dim), size));
    sd_expr last = sd_sub(cx, dim, sd_mul(cx, size, expr_offset(cx, length, -1)));
    sd_shape full = drop_axis
                        ? joined(n, axes_between(x, 0, axis), axes_between(x, axis + 1, x.rank))
                        : with_dim(n, x, axis, size);
    sd_shape tail = known(n, last, SD_EQ, size) ? full : with_dim(n, x, axis, last);
    int count = trackable_count(cx, SHAPE(length));
    sd_tensor items[SD_MAX_VALUES];
    for (int i = 0; i < count; i++)
        items[i] = part_of(n, i + 1 < count ? full : tail, expr_scale(cx, i, size));
    if (count >= 0) {
        output_items(n, items, count, input_type(n, 0));
        return;
    }
    output_container(n, SD_SEQUENCE,
                     tensor_join(cx, part_of(n, full, SD_POISON), part_of(n, tail, SD_POISON)),
                     length);
    output_extent(n, dim, size);
}

/* onnxruntime heeds keepdims here too, for each part that is empty or of size 1, but infers that it
 * does not. */
static void split_by_scalar(sd_node *n, sd_shape x, int axis, bool keep)
{
    sd_expr size = input_scalar(n, 1);
    bool drops = !keep && !(known(n, size, SD_GT, ONE) &&
                            known(n, sd_mod(n->cx, x.dims[axis], size), SD_NE, ONE) &&
                            known(n, sd_product(n->cx, with_dim(n, x, axis, ONE)), SD_GE, ONE));
    disputed(n, cond_of(drops));
    if (!drops || size == ONE)
        split_evenly(n, x, axis, size, drops);
}

static void split_to_sequence(sd_node *n)
{
    output_container(n, SD_SEQUENCE, typed(n->cx, input_type(n, 0)), SD_POISON);
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    int axis = attr_axis(n, "axis", 0, x.rank);
    bool keep = attr_int(n, "keepdims", 1);
    if (!has_input(n, 1))
        split_evenly(n, x, axis, ONE, !keep);
    else if (input_shape(n, 1).rank)
        split_by_sizes(n, x, axis);
    else
        split_by_scalar(n, x, axis, keep);
}

/* Items whose elements are tracked, one after the other. */
static void stack_values(sd_node *n, sd_tensor sequence)
{
    int count = 0, items = (int)sequence->item_count;
    element *out = items ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++) {
        const struct elements *item = &sequence->items[i / (count / items)]->elements;
        out[i] = (int)item->count == count / items ? item->values[i % (count / items)] : 0;
    }
}

static void concat_from_sequence(sd_node *n)
{
    sd_tensor sequence = sequence_input(n);
    output_type(n, 0, sequence->item->dtype);
    bool stack = attr_int(n, "new_axis", 0);
    if (sequence->item_count && !stack) {
        concatenate(n, sequence->items, (int)sequence->item_count, attr_int(n, "axis", 0));
        return;
    }
    sd_shape item = sequence->item->shape;
    if (item.rank == SD_NO_RANK)
        return;
    int axis = attr_axis(n, "axis", 0, item.rank + stack);
    n->reason = sequence->length ? "the items differ" : "the length of the sequence is unknown";
    if (!stack) {
        output_shape(n, 0, with_dim(n, item, axis, sequence_extent(n->cx, sequence, axis)));
        return;
    }
    output_shape(n, 0,
                 joined(n, joined(n, axes_between(item, 0, axis), SHAPE(sequence->length)),
                        axes_between(item, axis, item.rank)));
    if (!axis)
        stack_values(n, sequence);
}

static void optional(sd_node *n)
{
    const struct attribute *type = attribute_of_kind(n, "type", ATTRIBUTE_TENSOR);
    if (has_input(n, 0))
        output_container(n, SD_OPTIONAL, input(n, 0), ONE);
    else
        output_container(n, SD_OPTIONAL, type ? type->tensor : &unknown_tensor, ZERO);
}

static void optional_has_element(sd_node *n)
{
    sd_tensor x = has_input(n, 0) ? input(n, 0) : NULL;
    output_scalar(n, !x                                           ? ZERO
                     : x->container == SD_OPTIONAL                ? x->length
                     : !x->container && !x->dtype && !has_rank(x) ? SD_POISON
                                                                  : ONE);
}

static void optional_get_element(sd_node *n)
{
    sd_tensor x = input(n, 0);
    output_tensor(n, 0, x->container == SD_OPTIONAL ? x->item : x);
}

static const struct rule_row rows[] = {
    {"SequenceEmpty", .infer = sequence_empty, .since = 11},
    {"SequenceConstruct", .infer = sequence_construct, .alike = ALL_INPUTS, .since = 11},
    {"SequenceInsert", .infer = sequence_insert, .since = 11},
    {"SequenceErase", .infer = sequence_erase, .since = 11},
    {"SequenceAt", .infer = sequence_at, .since = 11},
    {"SequenceLength", .infer = sequence_length, .types = {SD_INT64}, .since = 11},
    {"SplitToSequence", .infer = split_to_sequence, .since = 11},
    {"ConcatFromSequence", .infer = concat_from_sequence, .since = 11},
    {"Optional", .infer = optional, .since = 15},
    {"OptionalHasElement", .infer = optional_has_element, .types = {SD_BOOL}, .since = 15},
    {"OptionalGetElement", .infer = optional_get_element, .since = 15},
};

const struct family sequence_family = {"Sequences and optionals", rows, COUNT_OF(rows)};

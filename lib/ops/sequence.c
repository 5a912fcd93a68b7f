/* Sequences and optionals. A sequence knows what its items share and, if it is short and of a
 * constant length, each item. */
#include "rule/values.h"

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

/* The position among `count` that an input names, or `fallback` if it is left out; -1 if unknown.
 */
static int position_in(sd_node *n, int index, int count, int fallback)
{
    sd_expr position = has_input(n, index) ? input_scalar(n, index) : expr_num(n->cx, fallback);
    num at = expr_constant(n->cx, position);
    return expr_is_small_int(position) && at >= -count && at <= count
               ? (int)(at < 0 ? at + count : at)
               : -1;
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

static void sequence_insert(sd_node *n)
{
    sd_ctx *cx = n->cx;
    sd_tensor sequence = sequence_input(n), item = tensor_plain(cx, input(n, 1));
    int count = (int)sequence->item_count, at = position_in(n, 2, count, count);
    if (!sequence->items || at < 0) {
        item = sequence->length == ZERO ? item : tensor_join(cx, sequence->item, item);
        output_container(n, SD_SEQUENCE, item, longer_by(cx, sequence, 1));
        return;
    }
    sd_tensor items[SD_MAX_VALUES + 1];
    for (int i = 0; i <= count; i++)
        items[i] = i == at ? input(n, 1) : sequence->items[i - (i > at)];
    output_items(n, items, count + 1, SD_NO_DTYPE);
}

static void sequence_erase(sd_node *n)
{
    sd_tensor sequence = sequence_input(n);
    int count = (int)sequence->item_count, at = position_in(n, 1, count, -1);
    if (!sequence->items || at < 0 || at == count) {
        output_container(n, SD_SEQUENCE, sequence->item, longer_by(n->cx, sequence, -1));
        return;
    }
    sd_tensor items[SD_MAX_VALUES];
    for (int i = 0; i + 1 < count; i++)
        items[i] = sequence->items[i + (i >= at)];
    output_items(n, items, count - 1, sequence->item->dtype);
}

static void sequence_at(sd_node *n)
{
    sd_tensor sequence = sequence_input(n);
    int count = (int)sequence->item_count, at = position_in(n, 1, count, 0);
    n->reason = "the items differ";
    output_tensor(n, 0,
                  sequence->items && at >= 0 && at < count ? sequence->items[at] : sequence->item);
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

static sd_tensor part_of(sd_node *n, sd_shape shape)
{
    return tensor_intern(n->cx, &(struct sd_description){.dtype = input_type(n, 0),
                                                         .shape = shape,
                                                         .elements.cause = n->cause});
}

static void split_by_sizes(sd_node *n, sd_shape x, int axis)
{
    struct list sizes = input_list(n, 1);
    sd_tensor items[SD_MAX_VALUES];
    sd_expr total = ZERO;
    for (int i = 0; i < sizes.count; i++) {
        need(n, sizes.at[i], SD_GE, ZERO);
        total = sd_add(n->cx, total, sizes.at[i]);
        items[i] = part_of(n, with_dim(n, x, axis, sizes.at[i]));
    }
    need(n, total, SD_EQ, x.dims[axis]);
    output_items(n, items, sizes.count, input_type(n, 0));
}

/* Parts of one size, but for a smaller last one. */
static void split_evenly(sd_node *n, sd_shape x, int axis, sd_expr size, bool drop_axis)
{
    sd_ctx *cx = n->cx;
    need(n, size, SD_GE, ONE);
    sd_expr dim = x.dims[axis],
            length = expr_negate(cx, expr_divide_nonzero(cx, expr_negate(cx, dim), size));
    sd_expr last = sd_sub(cx, dim, sd_mul(cx, size, expr_offset(cx, length, -1)));
    sd_tensor full = part_of(
        n, drop_axis ? joined(n, axes_between(x, 0, axis), axes_between(x, axis + 1, x.rank))
                     : with_dim(n, x, axis, size));
    sd_tensor tail = known(n, last, SD_EQ, size) ? full : part_of(n, with_dim(n, x, axis, last));
    int count = trackable_count(cx, SHAPE(length));
    sd_tensor items[SD_MAX_VALUES];
    for (int i = 0; i < count; i++)
        items[i] = i + 1 < count ? full : tail;
    if (count >= 0)
        output_items(n, items, count, input_type(n, 0));
    else
        output_container(n, SD_SEQUENCE, tensor_join(cx, full, tail), length);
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
    else if (keep || known(n, input_scalar(n, 1), SD_NE, ONE)) /* else runtimes disagree */
        split_evenly(n, x, axis, input_scalar(n, 1), false);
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
    sd_expr length = sequence->length;
    n->reason = length ? "the items differ" : "the length of the sequence is unknown";
    if (stack)
        output_shape(n, 0,
                     joined(n, joined(n, axes_between(item, 0, axis), SHAPE(length)),
                            axes_between(item, axis, item.rank)));
    else if (!failed(n->cx))
        output_shape(n, 0,
                     with_dim(n, item, axis,
                              length && item.dims[axis] ? sd_mul(n->cx, length, item.dims[axis])
                                                        : SD_POISON));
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

/* A rule's view of its node: inputs, attributes, axes and outputs. */
#include "rule/real.h"

#include <strings.h>

const sd_expr no_dims[SD_MAX_RANK + 1];

void *scratch(sd_node *n, size_t count, size_t size)
{
    return arena_zeroed(n->cx, &n->scratch, count * size);
}

sd_shape axes_between(sd_shape shape, int from, int to)
{
    from = from < 0 ? 0 : from;
    to = to > shape.rank ? shape.rank : to;
    return from < to ? (sd_shape){to - from, shape.dims + from} : SCALAR;
}

struct dims dims_of(sd_shape shape)
{
    struct dims dims = {0};
    for (; dims.rank < shape.rank && dims.rank < SD_MAX_RANK; dims.rank++)
        dims.at[dims.rank] = shape.dims[dims.rank];
    return dims;
}

static void refuse_rank(sd_node *n)
{
    record_error(n->cx, SD_ERR_LIMIT, "the rank passes the limit of %d", SD_MAX_RANK);
}

void dims_push(sd_node *n, struct dims *dims, sd_expr dim)
{
    if (dims->rank < SD_MAX_RANK)
        dims->at[dims->rank++] = dim;
    else
        refuse_rank(n);
}

void dims_append(sd_node *n, struct dims *dims, sd_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        dims_push(n, dims, shape.dims[axis]);
}

/* A shape of that rank that is safe to index after a failure. */
static sd_shape poisoned(int rank)
{
    return (sd_shape){rank < 0 ? 0 : rank > SD_MAX_RANK ? SD_MAX_RANK : rank, no_dims};
}

sd_shape joined(sd_node *n, sd_shape front, sd_shape back)
{
    int before = front.rank > 0 ? front.rank : 0, rank = before + (back.rank > 0 ? back.rank : 0);
    if (rank > SD_MAX_RANK)
        refuse_rank(n);
    sd_expr *dims = arena_alloc(n->cx, &n->scratch, (size_t)rank * sizeof *dims);
    if (failed(n->cx))
        return poisoned(rank);
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = axis < before ? front.dims[axis] : back.dims[axis - before];
    return (sd_shape){rank, dims};
}

sd_shape with_dim(sd_node *n, sd_shape shape, int axis, sd_expr dim)
{
    sd_shape copy = joined(n, shape, SCALAR);
    if (!failed(n->cx) && axis >= 0 && axis < copy.rank)
        ((sd_expr *)copy.dims)[axis] = dim; /* the copy is in scratch memory */
    return copy;
}

sd_tensor input(sd_node *n, int index)
{
    if (has_input(n, index))
        return n->inputs[index];
    reject(n, "input %d is missing", index);
    return &unknown_tensor;
}

sd_dtype input_type(const sd_node *n, int index)
{
    return has_input(n, index) ? n->inputs[index]->dtype : SD_NO_DTYPE;
}

sd_shape input_shape(sd_node *n, int index)
{
    sd_tensor tensor = input(n, index);
    if (tensor->container != SD_TENSOR)
        reject(n, "input %d is not a tensor", index);
    if (!has_rank(tensor))
        give_up_for(n, CAUSE_INPUT_SHAPE);
    return failed(n->cx) ? SCALAR : tensor->shape;
}

sd_shape input_ranked(sd_node *n, int index, int lowest, int highest)
{
    sd_tensor tensor = input(n, index);
    if (lowest == highest && !has_rank(tensor) && tensor->container == SD_TENSOR) {
        struct dims dims = {0};
        while (dims.rank < lowest && !failed(n->cx))
            dims_push(n, &dims, unknown(n, CAUSE_INPUT_SHAPE));
        return failed(n->cx) ? poisoned(lowest) : joined(n, shape_of(&dims), SCALAR);
    }
    sd_shape shape = input_shape(n, index);
    if (shape.rank < lowest || shape.rank > highest)
        reject(n, "input %d has rank %d, and needs %s%d", index, shape.rank,
               lowest == highest     ? ""
               : shape.rank < lowest ? "at least "
                                     : "at most ",
               shape.rank < lowest ? lowest : highest);
    return failed(n->cx) ? poisoned(lowest) : shape;
}

static const struct list empty_list = {0, no_dims};

bool all_constant(const sd_ctx *cx, struct list list)
{
    for (int i = 0; i < list.count; i++)
        if (!expr_is_constant(cx, list.at[i]))
            return false;
    return true;
}

struct list input_list(sd_node *n, int index)
{
    sd_ctx *cx = n->cx;
    sd_tensor tensor = input(n, index);
    sd_shape shape = input_shape(n, index);
    if (tensor->elements.list && !failed(cx))
        return (struct list){(int)expr_constant(cx, shape.dims[0]), tensor->elements.list};
    int count = trackable_count(cx, shape);
    if (count < 0)
        give_up(n, "the length of a list of sizes or axes is unknown or too great");
    sd_expr *list = count > 0 ? scratch(n, (size_t)count, sizeof *list) : NULL;
    if (!list || failed(cx))
        return empty_list;
    for (int i = 0; i < count; i++) {
        element value = tensor->elements.values ? tensor->elements.values[i] : 0;
        if (dtype_is_real(tensor->dtype))
            value = real_to_dim(n, value, TOWARD_ZERO);
        list[i] =
            value ? value
                  : unknown_element(n, SD_INT64,
                                    first_cause(input_cause(n, index), dtype_is_real(tensor->dtype)
                                                                           ? CAUSE_FLOATS
                                                                           : CAUSE_UNTRACKED));
    }
    return failed(cx) ? empty_list : (struct list){count, list};
}

sd_expr input_scalar(sd_node *n, int index)
{
    if (!has_rank(input(n, index)))
        return unknown_element(n, SD_INT64, input_cause(n, index));
    struct list list = input_list(n, index);
    if (list.count != 1)
        give_up(n, "an input that should be one number is not");
    return failed(n->cx) ? SD_POISON : list.at[0];
}

struct list list_argument(sd_node *n, const char *name, int index)
{
    return find_attribute(n, name) || !has_input(n, index) ? attr_list(n, name)
                                                           : input_list(n, index);
}

int64_t constant_of(sd_node *n, sd_expr e, const char *what)
{
    int64_t value = 0;
    if (!sd_to_int(n->cx, e, &value))
        give_up(n, format(n->cx, "no constant is known for %s", what));
    return value;
}

const struct attribute *find_attribute(const sd_node *n, const char *name)
{
    for (int i = 0; i < n->attribute_count; i++) {
        if (!slice_is(n->attributes[i].name, name))
            continue;
        if (n->attributes_read)
            n->attributes_read[i] = true;
        return &n->attributes[i];
    }
    return NULL;
}

const struct attribute *attribute_of_kind(const sd_node *n, const char *name,
                                          enum attribute_kind kind)
{
    const struct attribute *attribute = find_attribute(n, name);
    return attribute && attribute->kind == kind && attribute->count ? attribute : NULL;
}

int64_t attr_int(const sd_node *n, const char *name, int64_t fallback)
{
    const struct attribute *attribute = attribute_of_kind(n, name, ATTRIBUTE_INTS);
    return attribute ? attribute->ints[0] : fallback;
}

float attr_float(const sd_node *n, const char *name, float fallback)
{
    const struct attribute *attribute = attribute_of_kind(n, name, ATTRIBUTE_FLOATS);
    return attribute ? attribute->floats[0] : fallback;
}

struct slice attr_string(const sd_node *n, const char *name)
{
    const struct attribute *attribute = attribute_of_kind(n, name, ATTRIBUTE_STRINGS);
    return attribute ? attribute->strings[0] : slice_of("");
}

bool attr_is(const sd_node *n, const char *name, const char *fallback, const char *value)
{
    struct slice text = attr_string(n, name);
    return slice_is(text.size ? text : slice_of(fallback), value);
}

sd_dtype attr_dtype(const sd_node *n, const char *name, sd_dtype fallback)
{
    struct slice text = attr_string(n, name);
    if (slice_is(text, "FLOAT") || slice_is(text, "DOUBLE"))
        return *text.at == 'F' ? SD_FLOAT32 : SD_FLOAT64;
    for (sd_dtype dtype = SD_FLOAT32; text.size && sd_dtype_name(dtype); dtype++)
        if (strlen(sd_dtype_name(dtype)) == text.size &&
            !strncasecmp(sd_dtype_name(dtype), text.at, text.size))
            return dtype;
    int64_t number = attr_int(n, name, 0);
    if (!number) /* the same as leaving it out */
        return fallback;
    return number > 0 && number <= INT32_MAX ? (sd_dtype)number : SD_NO_DTYPE;
}

int attr_count(const sd_node *n, const char *name)
{
    const struct attribute *attribute = find_attribute(n, name);
    return attribute ? (int)attribute->count : 0;
}

sd_expr attr_size(sd_node *n, const char *name)
{
    int64_t size = attr_int(n, name, 0);
    if (size < 1)
        reject(n, "%s must be given, and positive", name);
    return sd_int(n->cx, size);
}

struct list attr_list(sd_node *n, const char *name)
{
    const struct attribute *attribute = attribute_of_kind(n, name, ATTRIBUTE_INTS);
    sd_expr *list = attribute ? scratch(n, attribute->count, sizeof *list) : NULL;
    for (uint32_t i = 0; list && i < attribute->count; i++)
        list[i] = sd_int(n->cx, attribute->ints[i]);
    return list && !failed(n->cx) ? (struct list){(int)attribute->count, list} : empty_list;
}

const sd_expr *attr_per_axis(sd_node *n, const char *name, int count, int64_t fallback)
{
    static const sd_expr poison[2 * SD_MAX_RANK + 1];
    struct list given = attr_list(n, name);
    if (given.count && given.count != count)
        reject(n, "%s has %d entries, and needs %d", name, given.count, count);
    sd_expr *list = given.count || count < 1 ? NULL : scratch(n, (size_t)count, sizeof *list);
    for (int i = 0; list && i < count; i++)
        list[i] = sd_int(n->cx, fallback);
    return failed(n->cx) || count < 1 ? poison : list ? list : given.at;
}

int axis_index(sd_node *n, int64_t axis, int rank)
{
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    reject(n, "axis %lld is out of range for rank %d", (long long)axis, rank);
    return 0;
}

int attr_axis(sd_node *n, const char *name, int64_t fallback, int rank)
{
    return axis_index(n, attr_int(n, name, fallback), rank);
}

uint64_t axis_set(sd_node *n, struct list axes, int rank)
{
    uint64_t set = 0;
    if (rank > SD_MAX_RANK)
        return fail(n->cx, SD_ERR_LIMIT, "the rank passes the limit of %d", SD_MAX_RANK);
    for (int i = 0; i < axes.count; i++)
        set |= (uint64_t)1 << axis_index(n, constant_of(n, axes.at[i], "an axis"), rank);
    return set;
}

void output_shape(sd_node *n, int index, sd_shape shape)
{
    if (index >= n->output_count || shape.rank == SD_NO_RANK)
        return;
    shape = joined(n, shape, SCALAR);
    if (!failed(n->cx))
        n->drafts[index] = (struct sd_description){
            .dtype = n->drafts[index].dtype, .shape = shape, .elements.cause = n->cause};
}

void output_type(sd_node *n, int index, sd_dtype dtype)
{
    if (index < n->output_count && n->drafts[index].dtype != dtype)
        n->drafts[index] = (struct sd_description){
            .dtype = dtype, .shape = n->drafts[index].shape, .elements.cause = n->cause};
}

void output_tensor(sd_node *n, int index, sd_tensor tensor)
{
    if (index < n->output_count && !failed(n->cx))
        n->drafts[index] = *tensor;
}

void like_input(sd_node *n)
{
    output_shape(n, 0, input_shape(n, 0));
}

void all_like_input(sd_node *n)
{
    for (int i = 0; i < n->output_count; i++)
        output_shape(n, i, input_shape(n, 0));
}

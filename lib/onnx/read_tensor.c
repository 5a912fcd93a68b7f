/* TensorProto and TypeProto. */
#include "onnx/onnx.h"
#include "ops/real.h"

#include <math.h>
#include <stdlib.h>

enum {
    TENSOR_DIMS = 1,
    TENSOR_DTYPE = 2,
    TENSOR_FLOATS = 4,
    TENSOR_INT32S = 5,
    TENSOR_INT64S = 7,
    TENSOR_NAME = 8,
    TENSOR_RAW = 9,
    TENSOR_DOUBLES = 10,
    TENSOR_UINT64S = 11,
    TENSOR_EXTERNAL = 13,
    TENSOR_LOCATION = 14,
    ENTRY_KEY = 1,
    ENTRY_VALUE = 2,
    SPARSE_VALUES = 1,
    SPARSE_INDICES = 2,
    SPARSE_DIMS = 3
};

/* Beyond this, a tensor of any type but the two that shapes are made of is taken for a weight. */
enum { MAX_PARAMETERS = 8 };

struct stored {
    struct slice bytes, raw, location;
    uint64_t offset;
    bool external;
    sd_dtype dtype;
    struct dims dims;
};

static sd_dtype dtype_of(uint64_t number)
{
    return number <= INT32_MAX ? (sd_dtype)number : SD_NO_DTYPE;
}

static bool check_rank(struct reader *reader, const char *at, size_t rank)
{
    return rank <= SD_MAX_RANK ||
           fail(reader->wire.cx, SD_ERR_LIMIT, "at byte %zu, a rank passes the limit of %d",
                (size_t)(at - reader->wire.start), SD_MAX_RANK);
}

static void read_dims(struct reader *reader, struct field field, struct dims *dims)
{
    for (uint64_t size; wire_next_number(&reader->wire, &field, 0, &size) &&
                        check_rank(reader, field.start, (size_t)dims->rank + 1);) {
        if (size > INT64_MAX)
            wire_reject(&reader->wire, field.start, "a tensor has a negative dim");
        dims->at[dims->rank++] = sd_int(reader->wire.cx, (int64_t)size);
    }
}

/* A decimal number, or else an offset that no file has. */
static uint64_t offset_of(struct slice digits)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.at[i] < '0' || digits.at[i] > '9' || offset > INT64_MAX / 10)
            return UINT64_MAX;
        offset = offset * 10 + (uint64_t)(digits.at[i] - '0');
    }
    return offset;
}

static void read_external_entry(struct reader *reader, struct slice entry, struct stored *stored)
{
    struct slice key = wire_find(&reader->wire, entry, ENTRY_KEY);
    struct slice value = wire_find(&reader->wire, entry, ENTRY_VALUE);
    if (slice_is(key, "location"))
        stored->location = value;
    if (slice_is(key, "offset"))
        stored->offset = offset_of(value);
}

static size_t width_of(sd_dtype dtype)
{
    if (dtype_is_real(dtype))
        return dtype == SD_FLOAT64 ? 8 : dtype == SD_FLOAT32 ? 4 : 2;
    return (size_t)(abs(dtype_bits(dtype)) + 7) / 8;
}

static double half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 0x1f);
    double fraction = (double)(bits & 0x3ff);
    double magnitude = exponent == 0x1f ? NAN
                       : exponent       ? ldexp(fraction + 0x400, exponent - 25)
                                        : ldexp(fraction, -24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static element decode(sd_ctx *cx, sd_dtype dtype, uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)(dtype == SD_BFLOAT16 ? bits << 16 : bits)};
    if (dtype_is_real(dtype))
        return real_constant(cx,
                             dtype == SD_FLOAT64   ? wide.value
                             : dtype == SD_FLOAT16 ? half_value(bits)
                                                   : narrow.value,
                             dtype);
    int unused = 64 - 8 * (int)width_of(dtype);
    bits <<= unused;
    if (dtype_bits(dtype) < 0)
        return sd_int(cx, (int64_t)bits >> unused);
    bits = dtype == SD_BOOL ? bits != 0 : bits >> unused;
    return bits <= INT64_MAX ? sd_int(cx, (int64_t)bits) : 0;
}

/* Elements in the typed fields. Returns whether there are exactly `count`. */
static bool read_listed(struct reader *reader, const struct stored *stored, element *values,
                        size_t count)
{
    sd_dtype dtype = stored->dtype;
    uint32_t number = dtype == SD_FLOAT32       ? TENSOR_FLOATS
                      : dtype == SD_FLOAT64     ? TENSOR_DOUBLES
                      : dtype == SD_INT64       ? TENSOR_INT64S
                      : dtype_bits(dtype) >= 32 ? TENSOR_UINT64S
                                                : TENSOR_INT32S;
    size_t width = number == TENSOR_FLOATS || number == TENSOR_DOUBLES ? width_of(dtype) : 0,
           found = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, stored->bytes, field) {
        for (uint64_t bits;
             field.number == number && wire_next_number(&reader->wire, &field, width, &bits);) {
            if (found == count)
                return false;
            values[found++] = decode(reader->wire.cx, dtype, bits);
        }
    }
    return found == count;
}

static bool read_elements(struct reader *reader, const struct stored *stored, element *values,
                          size_t count)
{
    size_t width = width_of(stored->dtype);
    char fetched[SD_MAX_VALUES * sizeof(int64_t)];
    struct slice raw = stored->raw;
    if (stored->external) {
        raw = (struct slice){fetched, count * width};
        if (!read_external(reader->model, stored->location, stored->offset, fetched, raw.size))
            return false;
    }
    if (!raw.at)
        return read_listed(reader, stored, values, count);
    for (size_t i = 0; raw.size == count * width && i < count; i++)
        values[i] =
            decode(reader->wire.cx, stored->dtype, wire_little_endian(raw.at + i * width, width));
    return raw.size == count * width;
}

static void read_header(struct reader *reader, struct stored *stored, struct slice *name)
{
    struct field field;
    FOR_FIELDS (&reader->wire, stored->bytes, field) {
        if (field.number == TENSOR_DIMS)
            read_dims(reader, field, &stored->dims);
        else if (field.number == TENSOR_DTYPE)
            stored->dtype = dtype_of(field.value);
        else if (field.number == TENSOR_NAME)
            *name = field.data;
        else if (field.number == TENSOR_RAW)
            stored->raw = field.data;
        else if (field.number == TENSOR_EXTERNAL)
            read_external_entry(reader, field.data, stored);
        else if (field.number == TENSOR_LOCATION)
            stored->external = field.value == 1;
    }
    if (stored->external)
        note_location(reader->model, stored->location);
}

sd_tensor read_tensor(struct reader *reader, struct slice bytes, struct slice *name)
{
    sd_ctx *cx = reader->wire.cx;
    struct stored stored = {bytes};
    read_header(reader, &stored, name);
    struct sd_description draft = {.dtype = stored.dtype, .shape = shape_of(&stored.dims)};
    int count = trackable_count(cx, draft.shape);
    bool of_sizes = draft.dtype == SD_INT64 || draft.dtype == SD_INT32;
    element values[SD_MAX_VALUES];
    if (count < 1 || !width_of(draft.dtype) || (count > MAX_PARAMETERS && !of_sizes))
        return tensor_intern(cx, &draft);
    if (read_elements(reader, &stored, values, (size_t)count)) {
        draft.values = values;
        draft.count = (uint32_t)count;
    }
    draft.unread = stored.external && !draft.values;
    if (draft.unread && of_sizes) {
        warn(reader->model,
             format(cx,
                    "'%s' cannot be read from the model's folder, so the small tensors in "
                    "it are unknown",
                    printable(cx, stored.location)));
    }
    return tensor_intern(cx, &draft);
}

sd_tensor read_sparse_tensor(struct reader *reader, struct slice bytes, struct slice *name)
{
    struct stored stored = {wire_find(&reader->wire, bytes, SPARSE_VALUES)};
    read_header(reader, &stored, name);
    struct stored indices = {wire_find(&reader->wire, bytes, SPARSE_INDICES)};
    read_header(reader, &indices, &(struct slice){0}); /* they may be external too */
    struct dims dims = {0};
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field)
        if (field.number == SPARSE_DIMS)
            read_dims(reader, field, &dims);
    return tensor_intern(reader->wire.cx,
                         &(struct sd_description){.dtype = stored.dtype, .shape = shape_of(&dims)});
}

static struct declared_dim read_dim(struct reader *reader, struct slice bytes)
{
    struct declared_dim dim = {{NULL, 0}, -1};
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field)
        if (field.number == DIM_VALUE || field.number == DIM_PARAM)
            dim = (struct declared_dim){field.data,
                                        field.number == DIM_VALUE ? (int64_t)field.value : -1};
    return dim;
}

static void read_shape(struct reader *reader, struct slice bytes, struct declaration *declared)
{
    struct declared_dim dims[SD_MAX_RANK];
    size_t rank = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field)
        if (field.number == SHAPE_DIM && check_rank(reader, field.start, rank + 1))
            dims[rank++] = read_dim(reader, field.data);
    declared->dims = arena_copy(reader->wire.cx, &reader->model->arena, dims, rank * sizeof *dims);
    declared->rank = declared->dims ? (int)rank : SD_NO_RANK;
}

static struct declaration read_type_body(struct reader *reader, struct slice bytes,
                                         sd_container container, int depth)
{
    struct declaration declared = {container, .rank = SD_NO_RANK};
    uint32_t item = container == SD_MAP ? MAP_ITEM : CONTAINER_ITEM;
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field) {
        if (container != SD_TENSOR && field.number == item)
            declared.item = read_type(reader, field.data, depth + 1);
        else if (field.number == TENSOR_TYPE_ELEMENT) /* or a map's key */
            declared.dtype = dtype_of(field.value);
        else if (container == SD_TENSOR && field.number == TENSOR_TYPE_SHAPE)
            read_shape(reader, field.data, &declared);
    }
    return declared;
}

bool container_of_field(uint32_t number, sd_container *container)
{
    *container = number == TYPE_SEQUENCE   ? SD_SEQUENCE
                 : number == TYPE_OPTIONAL ? SD_OPTIONAL
                 : number == TYPE_MAP      ? SD_MAP
                                           : SD_TENSOR;
    return *container != SD_TENSOR || number == TYPE_TENSOR || number == TYPE_SPARSE_TENSOR;
}

const struct declaration *read_type(struct reader *reader, struct slice bytes, int depth)
{
    sd_ctx *cx = reader->wire.cx;
    if (depth > MAX_CONTAINER_DEPTH)
        record_error(cx, SD_ERR_LIMIT, "types nest more than %d deep", MAX_CONTAINER_DEPTH);
    const struct declaration *found = NULL;
    struct field field;
    sd_container container;
    FOR_FIELDS (&reader->wire, bytes, field) {
        if (container_of_field(field.number, &container)) {
            struct declaration declared = read_type_body(reader, field.data, container, depth);
            found = arena_copy(cx, &reader->model->arena, &declared, sizeof declared);
        }
    }
    return found;
}

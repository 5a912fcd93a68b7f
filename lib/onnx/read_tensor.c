/* TensorProto and SparseTensorProto. */
#include "onnx/onnx.h"
#include "rule/real.h"

#include <math.h>
#include <stdlib.h>

/* Beyond this, a tensor of any type but the two that shapes are made of is taken for a weight. */
enum { MAX_PARAMETERS = 8 };

struct stored {
    struct message bytes;
    struct slice raw;
    struct external external;
    sd_dtype dtype;
    struct dims dims;
};

/* The field is an int32, so its upper bits do not count. */
sd_dtype dtype_of(struct field field)
{
    uint32_t number = (uint32_t)field.value;
    return number <= INT32_MAX ? (sd_dtype)number : SD_NO_DTYPE;
}

static void read_dims(struct reader *reader, struct field field, uint32_t tag, struct dims *dims)
{
    for (uint64_t size; wire_next_number(&reader->wire, &field, tag, &size) &&
                        check_rank(&reader->wire, field.start, (size_t)dims->rank + 1);) {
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

void read_external_field(const struct wire *wire, struct field field, struct external *external)
{
    enum { EXTERNAL = 1 }; /* the last of its enum; a value beyond that is an unknown field */
    if (field.tag == TENSOR_LOCATION && (uint32_t)field.value <= EXTERNAL)
        external->used = (uint32_t)field.value == EXTERNAL;
    if (field.tag != TENSOR_EXTERNAL)
        return;
    struct slice key = {0}, value = {0};
    struct field part;
    FOR_FIELDS (wire, wire_entry(field), part) {
        key = part.tag == ENTRY_KEY ? part.data : key;
        value = part.tag == ENTRY_VALUE ? part.data : value;
    }
    if (slice_is(key, "location"))
        external->location = value;
    if (slice_is(key, "offset"))
        external->offset = offset_of(value);
}

size_t width_of(sd_dtype dtype)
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
    uint32_t tag = dtype == SD_FLOAT32       ? TENSOR_FLOATS
                   : dtype == SD_FLOAT64     ? TENSOR_DOUBLES
                   : dtype == SD_INT64       ? TENSOR_INT64S
                   : dtype_bits(dtype) >= 32 ? TENSOR_UINT64S
                                             : TENSOR_INT32S;
    size_t found = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, stored->bytes, field) {
        for (uint64_t bits; wire_next_number(&reader->wire, &field, tag, &bits);) {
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
    if (stored->external.used) {
        raw = (struct slice){fetched, count * width};
        if (!read_external(reader->source, stored->external, fetched, raw.size))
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
        if (wire_in_list(field, TENSOR_DIMS))
            read_dims(reader, field, TENSOR_DIMS, &stored->dims);
        else if (field.tag == TENSOR_DTYPE)
            stored->dtype = dtype_of(field);
        else if (field.tag == TENSOR_NAME)
            *name = field.data;
        else if (field.tag == TENSOR_RAW)
            stored->raw = field.data;
        else
            read_external_field(&reader->wire, field, &stored->external);
    }
    reader->external_count += stored->external.used;
}

/* The sizes of a Split into many parts, say. */
static const sd_expr *read_long_list(struct reader *reader, const struct stored *stored,
                                     size_t count)
{
    sd_ctx *cx = reader->wire.cx;
    sd_expr *list = stored->external.used ? NULL : heap_zeroed(cx, count * sizeof *list);
    const sd_expr *kept = list && read_elements(reader, stored, list, count)
                              ? intern_bytes(cx, list, count * sizeof *list)
                              : NULL;
    heap_free(cx, list);
    return kept;
}

sd_tensor read_tensor(struct reader *reader, struct message bytes, struct slice *name)
{
    sd_ctx *cx = reader->wire.cx;
    struct stored stored = {bytes};
    read_header(reader, &stored, name);
    struct sd_description draft = {
        .dtype = stored.dtype, .shape = shape_of(&stored.dims), .elements.cause = CAUSE_UNTRACKED};
    int count = trackable_count(cx, draft.shape);
    bool of_sizes = draft.dtype == SD_INT64 || draft.dtype == SD_INT32;
    element values[SD_MAX_VALUES];
    if (long_list_count(cx, &draft))
        draft.elements.list = read_long_list(reader, &stored, long_list_count(cx, &draft));
    if (count < 1 || !width_of(draft.dtype) || (count > MAX_PARAMETERS && !of_sizes))
        return tensor_intern(cx, &draft);
    if (read_elements(reader, &stored, values, (size_t)count)) {
        draft.elements.values = values;
        draft.elements.count = (uint32_t)count;
    }
    if (stored.external.used && !draft.elements.values)
        draft.elements.cause = CAUSE_UNREAD;
    if (draft.elements.cause == CAUSE_UNREAD && of_sizes) {
        warn_of_file(reader->net,
                     format(cx,
                            "'%s' cannot be read from the model's folder, so the small tensors in "
                            "it are unknown",
                            printable(cx, stored.external.location)));
    }
    return tensor_intern(cx, &draft);
}

sd_tensor read_sparse_tensor(struct reader *reader, struct message bytes, struct slice *name)
{
    struct stored stored = {wire_merge(&reader->wire, bytes, SPARSE_VALUES)};
    read_header(reader, &stored, name);
    struct dims dims = {0};
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field)
        read_dims(reader, field, SPARSE_DIMS, &dims);
    return tensor_intern(reader->wire.cx,
                         &(struct sd_description){.dtype = stored.dtype,
                                                  .shape = shape_of(&dims),
                                                  .elements.cause = CAUSE_UNTRACKED});
}

/* Writes a TypeProto over an old one, whose denotations and unknown fields stay. */
#include "onnx/onnx.h"

/* Copies every field of `old` but those tagged `first` or `second`. */
static void copy_others(const struct wire *wire, buffer *out, struct message old, uint32_t first,
                        uint32_t second)
{
    struct field field;
    FOR_FIELDS (wire, old, field)
        if (field.tag != first && field.tag != second)
            buffer_append(wire->cx, out, field.start, wire_whole(field).size);
}

static int rank_of(const struct wire *wire, struct message shape)
{
    int rank = 0;
    struct field field;
    FOR_FIELDS (wire, shape, field)
        rank += field.tag == SHAPE_DIM;
    return rank;
}

static void write_shape(const struct wire *wire, buffer *out, struct message old,
                        const struct declaration *wanted)
{
    sd_ctx *cx = wire->cx;
    struct message old_dims = rank_of(wire, old) == wanted->rank ? old : (struct message){0};
    for (int axis = 0; axis < wanted->rank; axis++) {
        struct declared_dim dim = wanted->dims[axis];
        size_t start = out->count;
        if (dim.name.size)
            wire_put_bytes(cx, out, DIM_PARAM, dim.name);
        else if (dim.size >= 0)
            wire_put_header(cx, out, DIM_VALUE, (uint64_t)dim.size);
        struct field field = {0};
        while (field.tag != SHAPE_DIM && wire_next(wire, &old_dims, &field))
            continue;
        copy_others(wire, out, wire_entry(field), DIM_VALUE, DIM_PARAM);
        wire_wrap(cx, out, SHAPE_DIM, start);
    }
    copy_others(wire, out, old, SHAPE_DIM, SHAPE_DIM);
}

static void write_tensor_type(const struct wire *wire, buffer *out, struct message old,
                              const struct declaration *wanted)
{
    if (wanted->dtype)
        wire_put_header(wire->cx, out, TENSOR_TYPE_ELEMENT, wanted->dtype);
    copy_others(wire, out, old, wanted->dtype ? TENSOR_TYPE_ELEMENT : 0, TENSOR_TYPE_SHAPE);
    if (wanted->rank == SD_NO_RANK)
        return;
    size_t start = out->count;
    write_shape(wire, out, wire_merge(wire, old, TENSOR_TYPE_SHAPE), wanted);
    wire_wrap(wire->cx, out, TENSOR_TYPE_SHAPE, start);
}

static void write_container_type(const struct wire *wire, buffer *out, struct message old,
                                 sd_container container, const struct declaration *wanted)
{
    uint32_t item = container == SD_MAP ? MAP_ITEM : CONTAINER_ITEM;
    if (wanted->dtype)
        wire_put_header(wire->cx, out, MAP_KEY, wanted->dtype);
    copy_others(wire, out, old, wanted->dtype ? MAP_KEY : 0, item);
    size_t start = out->count;
    write_type(wire, out, wire_merge(wire, old, item), wanted->item ? wanted->item : wanted);
    wire_wrap(wire->cx, out, item, start);
}

static size_t dim_size(struct declared_dim dim)
{
    if (dim.name.size)
        return wire_field_size(DIM_PARAM, dim.name.size);
    return dim.size < 0 ? 0 : wire_varint_size(DIM_VALUE) + wire_varint_size((uint64_t)dim.size);
}

/* Nearly all types are these. With nothing to keep, every length is known before it is written. */
static void write_new_tensor_type(sd_ctx *cx, buffer *out, const struct declaration *wanted)
{
    size_t shape = 0;
    for (int axis = 0; axis < wanted->rank; axis++)
        shape += wire_field_size(SHAPE_DIM, dim_size(wanted->dims[axis]));
    size_t size = wire_varint_size(TENSOR_TYPE_ELEMENT) + wire_varint_size(wanted->dtype) +
                  wire_field_size(TENSOR_TYPE_SHAPE, shape);
    if (!vec_reserve(cx, out, MAX_HEADER + size))
        return;
    char *at = wire_encode_header(out->at + out->count, TYPE_TENSOR, size);
    at = wire_encode_header(at, TENSOR_TYPE_ELEMENT, wanted->dtype);
    at = wire_encode_header(at, TENSOR_TYPE_SHAPE, shape);
    for (int axis = 0; axis < wanted->rank; axis++) {
        struct declared_dim dim = wanted->dims[axis];
        at = wire_encode_header(at, SHAPE_DIM, dim_size(dim));
        if (dim.name.size)
            at = wire_encode_bytes(at, DIM_PARAM, dim.name);
        else if (dim.size >= 0)
            at = wire_encode_header(at, DIM_VALUE, (uint64_t)dim.size);
    }
    out->count = (size_t)(at - out->at);
}

void write_type(const struct wire *wire, buffer *out, struct message old,
                const struct declaration *wanted)
{
    static const uint32_t tags[] = {[SD_TENSOR] = TYPE_TENSOR,
                                    [SD_SEQUENCE] = TYPE_SEQUENCE,
                                    [SD_OPTIONAL] = TYPE_OPTIONAL,
                                    [SD_MAP] = TYPE_MAP};
    if (!old.bytes.size && !old.next && wanted->container == SD_TENSOR && wanted->dtype &&
        wanted->rank != SD_NO_RANK) {
        write_new_tensor_type(wire->cx, out, wanted);
        return;
    }
    /* If nothing is known, the old type stays, and only loses its shape. */
    bool blank = wanted->container == SD_TENSOR && !wanted->dtype && wanted->rank == SD_NO_RANK;
    struct type_body body = type_body(wire, old);
    if (!blank && (!body.tag || body.tag == TYPE_OPAQUE || body.container != wanted->container))
        body = (struct type_body){tags[wanted->container], wanted->container};
    struct field field;
    FOR_FIELDS (wire, old, field)
        if (!is_type_body(field.tag))
            buffer_append(wire->cx, out, field.start, wire_whole(field).size);
    if (!body.tag)
        return;
    size_t start = out->count;
    if (body.tag == TYPE_OPAQUE)
        copy_others(wire, out, body.bytes, 0, 0);
    else if (body.container == SD_TENSOR)
        write_tensor_type(wire, out, body.bytes, wanted);
    else
        write_container_type(wire, out, body.bytes, body.container, wanted);
    wire_wrap(wire->cx, out, body.tag, start);
}

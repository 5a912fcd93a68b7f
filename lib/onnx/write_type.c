/* Writes a TypeProto over an old one, whose denotations and unknown fields stay. */
#include "onnx/onnx.h"

/* Copies every field of `old` but those numbered `first` or `second`. */
static void copy_others(const struct wire *wire, buffer *out, struct slice old, uint32_t first,
                        uint32_t second)
{
    struct field field;
    FOR_FIELDS (wire, old, field)
        if (field.number != first && field.number != second)
            buffer_append(wire->cx, out, field.start, wire_whole(field).size);
}

static int rank_of(const struct wire *wire, struct slice shape)
{
    int rank = 0;
    struct field field;
    FOR_FIELDS (wire, shape, field)
        rank += field.number == SHAPE_DIM;
    return rank;
}

static void write_shape(const struct wire *wire, buffer *out, struct slice old,
                        const struct declaration *wanted)
{
    sd_ctx *cx = wire->cx;
    struct slice old_dims = rank_of(wire, old) == wanted->rank ? old : (struct slice){0};
    for (int axis = 0; axis < wanted->rank; axis++) {
        struct declared_dim dim = wanted->dims[axis];
        size_t start = out->count;
        if (dim.name.size)
            wire_put_bytes(cx, out, DIM_PARAM, dim.name);
        else if (dim.size >= 0)
            wire_put_varint(cx, out, DIM_VALUE, (uint64_t)dim.size);
        struct field field = {0};
        while (field.number != SHAPE_DIM && wire_next(wire, &old_dims, &field))
            continue;
        copy_others(wire, out, field.data, DIM_VALUE, DIM_PARAM);
        wire_wrap(cx, out, SHAPE_DIM, start);
    }
    copy_others(wire, out, old, SHAPE_DIM, SHAPE_DIM);
}

static void write_tensor_type(const struct wire *wire, buffer *out, struct slice old,
                              const struct declaration *wanted)
{
    if (wanted->dtype)
        wire_put_varint(wire->cx, out, TENSOR_TYPE_ELEMENT, wanted->dtype);
    copy_others(wire, out, old, wanted->dtype ? TENSOR_TYPE_ELEMENT : 0, TENSOR_TYPE_SHAPE);
    if (wanted->rank == SD_NO_RANK)
        return;
    size_t start = out->count;
    write_shape(wire, out, wire_find(wire, old, TENSOR_TYPE_SHAPE), wanted);
    wire_wrap(wire->cx, out, TENSOR_TYPE_SHAPE, start);
}

static void write_container_type(const struct wire *wire, buffer *out, struct slice old,
                                 sd_container container, const struct declaration *wanted)
{
    uint32_t item = container == SD_MAP ? MAP_ITEM : CONTAINER_ITEM;
    if (wanted->dtype)
        wire_put_varint(wire->cx, out, MAP_KEY, wanted->dtype);
    copy_others(wire, out, old, wanted->dtype ? MAP_KEY : 0, item);
    size_t start = out->count;
    write_type(wire, out, wire_find(wire, old, item), wanted->item ? wanted->item : wanted);
    wire_wrap(wire->cx, out, item, start);
}

void write_type(const struct wire *wire, buffer *out, struct slice old,
                const struct declaration *wanted)
{
    static const uint32_t numbers[] = {[SD_TENSOR] = TYPE_TENSOR,
                                       [SD_SEQUENCE] = TYPE_SEQUENCE,
                                       [SD_OPTIONAL] = TYPE_OPTIONAL,
                                       [SD_MAP] = TYPE_MAP};
    /* If nothing is known, the old type stays, and only loses its shape. */
    bool blank = wanted->container == SD_TENSOR && !wanted->dtype && wanted->rank == SD_NO_RANK;
    struct field body = {blank ? 0 : numbers[wanted->container]}, field;
    sd_container container = wanted->container, old_container;
    FOR_FIELDS (wire, old, field) {
        if (!container_of_field(field.number, &old_container)) {
            buffer_append(wire->cx, out, field.start, wire_whole(field).size);
        } else if (blank || old_container == wanted->container) {
            body = field;
            container = old_container;
        }
    }
    if (!body.number)
        return;
    size_t start = out->count;
    if (container == SD_TENSOR)
        write_tensor_type(wire, out, body.data, wanted);
    else
        write_container_type(wire, out, body.data, container, wanted);
    wire_wrap(wire->cx, out, body.number, start);
}

/* TypeProto. */
#include "onnx/onnx.h"

bool check_rank(const struct wire *wire, const char *at, size_t rank)
{
    return rank <= SD_MAX_RANK ||
           fail(wire->cx, SD_ERR_LIMIT, "at byte %zu, a rank passes the limit of %d",
                (size_t)(at - wire->start), SD_MAX_RANK);
}

static struct declared_dim read_dim(struct reader *reader, struct message bytes)
{
    struct declared_dim dim = {{NULL, 0}, -1};
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field)
        if (field.tag == DIM_VALUE || field.tag == DIM_PARAM)
            dim = (struct declared_dim){field.data,
                                        field.tag == DIM_VALUE ? (int64_t)field.value : -1};
    return dim;
}

static void read_tensor_type(struct reader *reader, struct message bytes,
                             struct declaration *declared)
{
    struct declared_dim dims[SD_MAX_RANK];
    size_t rank = 0;
    bool has_shape = false;
    struct field field, dim;
    FOR_FIELDS (&reader->wire, bytes, field) {
        if (field.tag == TENSOR_TYPE_ELEMENT)
            declared->dtype = dtype_of(field);
        if (field.tag != TENSOR_TYPE_SHAPE)
            continue;
        has_shape = true;
        FOR_FIELDS (&reader->wire, wire_entry(field), dim)
            if (dim.tag == SHAPE_DIM && check_rank(&reader->wire, dim.start, rank + 1))
                dims[rank++] = read_dim(reader, wire_entry(dim));
    }
    if (has_shape)
        declared->dims =
            arena_copy(reader->wire.cx, &reader->net->arena, dims, rank * sizeof *dims);
    declared->rank = declared->dims ? (int)rank : SD_NO_RANK;
}

static sd_container container_of(uint32_t tag)
{
    return tag == TYPE_SEQUENCE   ? SD_SEQUENCE
           : tag == TYPE_OPTIONAL ? SD_OPTIONAL
           : tag == TYPE_MAP      ? SD_MAP
                                  : SD_TENSOR;
}

bool is_type_body(uint32_t tag)
{
    return tag == TYPE_TENSOR || tag == TYPE_SPARSE_TENSOR || tag == TYPE_OPAQUE ||
           container_of(tag) != SD_TENSOR;
}

/* They are a oneof: a field merges with those of its own kind, and ends those of any other. */
struct type_body type_body(const struct wire *wire, struct message type)
{
    struct type_body body = {0};
    struct message since = type;
    bool repeated = false;
    struct field field;
    for (struct message before = type; wire_next(wire, &type, &field); before = type) {
        if (field.tag == body.tag) {
            repeated = true;
        } else if (is_type_body(field.tag)) {
            body = (struct type_body){field.tag, container_of(field.tag), wire_entry(field)};
            since = before;
        }
    }
    if (repeated)
        body.bytes = wire_merge(wire, since, body.tag);
    return body;
}

const struct declaration *read_type(struct reader *reader, struct message bytes, int depth)
{
    const struct wire *wire = &reader->wire;
    if (depth > MAX_CONTAINER_DEPTH)
        record_error(wire->cx, SD_ERR_LIMIT, "types nest more than %d deep", MAX_CONTAINER_DEPTH);
    struct type_body body = type_body(wire, bytes);
    if (!body.tag || body.tag == TYPE_OPAQUE)
        return NULL;
    struct declaration declared = {body.container, .rank = SD_NO_RANK};
    if (body.container == SD_TENSOR) {
        read_tensor_type(reader, body.bytes, &declared);
    } else {
        bool is_map = body.container == SD_MAP;
        struct message item = wire_merge(wire, body.bytes, is_map ? MAP_ITEM : CONTAINER_ITEM);
        declared.dtype = is_map ? dtype_of(wire_find(wire, body.bytes, MAP_KEY)) : SD_NO_DTYPE;
        declared.item = item.bytes.at ? read_type(reader, item, depth + 1) : NULL;
    }
    return arena_copy(wire->cx, &reader->net->arena, &declared, sizeof declared);
}

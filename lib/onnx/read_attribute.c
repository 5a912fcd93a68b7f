/* AttributeProto. */
#include "onnx/onnx.h"

enum { MAX_ENTRIES = 1 << 30 };

/* Writers may leave out a value that is zero, and then only the type field tells the kind. */
static struct attribute empty_of_type(struct slice name, uint64_t type)
{
    enum { FLOAT = 1, INT = 2, STRING = 3, FLOATS = 6, INTS = 7, STRINGS = 8 };
    static const int64_t zero_int;
    static const float zero_float;
    static const struct slice no_text = {"", 0};
    if (type == INT || type == INTS)
        return (struct attribute){name, ATTRIBUTE_INTS, type == INT, .ints = &zero_int};
    if (type == FLOAT || type == FLOATS)
        return (struct attribute){name, ATTRIBUTE_FLOATS, type == FLOAT, .floats = &zero_float};
    if (type == STRING || type == STRINGS)
        return (struct attribute){name, ATTRIBUTE_STRINGS, type == STRING, .strings = &no_text};
    return (struct attribute){name};
}

static void read_numbers(struct reader *reader, struct field field, bool floats)
{
    sd_ctx *cx = reader->wire.cx;
    union {
        uint32_t bits;
        float value;
    } narrow;
    for (uint64_t bits; !failed(cx) && wire_next_number(&reader->wire, &field,
                                                        floats ? sizeof(float) : 0, &bits);) {
        narrow.bits = (uint32_t)bits;
        (void)(floats ? vec_push(cx, &reader->floats, narrow.value)
                      : vec_push(cx, &reader->ints, (int64_t)bits));
    }
}

static sd_tensor type_as_tensor(struct reader *reader, struct slice bytes)
{
    sd_ctx *cx = reader->wire.cx;
    const struct declaration *declared = read_type(reader, bytes, 0), *tensor = innermost(declared);
    sd_expr dims[SD_MAX_RANK];
    for (int axis = 0; tensor && axis < tensor->rank; axis++)
        dims[axis] = tensor->dims[axis].size < 0 ? SD_POISON : sd_int(cx, tensor->dims[axis].size);
    struct sd_description draft = describe_declared(cx, declared, dims);
    return tensor_intern(cx, &draft);
}

static const void *keep(struct reader *reader, struct attribute *attribute,
                        enum attribute_kind kind, const void *items, size_t count, size_t size)
{
    if (count > MAX_ENTRIES)
        record_error(reader->wire.cx, SD_ERR_LIMIT, "an attribute may have %d entries",
                     MAX_ENTRIES);
    attribute->kind = kind;
    attribute->count = (uint32_t)count;
    return arena_copy(reader->wire.cx, &reader->model->arena, items, count * size);
}

struct attribute read_attribute(struct reader *reader, struct slice bytes)
{
    struct attribute attribute = {{"", 0}};
    struct slice unused, graph = {0}, reference = {0};
    sd_tensor tensor = NULL;
    uint64_t type = 0;
    reader->ints.count = reader->floats.count = reader->strings.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field) {
        switch (field.number) {
        case ATTR_NAME:
            attribute.name = field.data;
            break;
        case ATTR_INT:
        case ATTR_INTS:
        case ATTR_FLOAT:
        case ATTR_FLOATS:
            read_numbers(reader, field, field.number == ATTR_FLOAT || field.number == ATTR_FLOATS);
            break;
        case ATTR_STRING:
        case ATTR_STRINGS:
            (void)vec_push(reader->wire.cx, &reader->strings, field.data);
            break;
        case ATTR_TENSOR:
            tensor = read_tensor(reader, field.data, &unused);
            break;
        case ATTR_TENSORS: /* no rule takes such a list, but it may have external data */
            read_tensor(reader, field.data, &unused);
            break;
        case ATTR_SPARSE_TENSOR:
            tensor = read_sparse_tensor(reader, field.data, &unused);
            break;
        case ATTR_TYPE_PROTO:
            tensor = type_as_tensor(reader, field.data);
            break;
        case ATTR_GRAPH:
            graph = field.data;
            break;
        case ATTR_REFERENCE:
            reference = field.data;
            break;
        case ATTR_TYPE:
            type = field.value;
            break;
        default:
            break;
        }
    }
    if (reference.size)
        attribute.strings =
            keep(reader, &attribute, ATTRIBUTE_REFERENCE, &reference, 1, sizeof reference);
    else if (graph.at)
        attribute.strings = keep(reader, &attribute, ATTRIBUTE_GRAPH, &graph, 1, sizeof graph);
    else if (tensor)
        attribute = (struct attribute){attribute.name, ATTRIBUTE_TENSOR, 1, .tensor = tensor};
    else if (reader->ints.count)
        attribute.ints = keep(reader, &attribute, ATTRIBUTE_INTS, reader->ints.at,
                              reader->ints.count, sizeof(int64_t));
    else if (reader->floats.count)
        attribute.floats = keep(reader, &attribute, ATTRIBUTE_FLOATS, reader->floats.at,
                                reader->floats.count, sizeof(float));
    else if (reader->strings.count)
        attribute.strings = keep(reader, &attribute, ATTRIBUTE_STRINGS, reader->strings.at,
                                 reader->strings.count, sizeof graph);
    else
        attribute = empty_of_type(attribute.name, type);
    return attribute;
}

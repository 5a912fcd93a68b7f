/* AttributeProto. */
#include "onnx/ways.h"

enum { MAX_ENTRIES = 1 << 30 };

/* The field that holds the value, by AttributeType. */
static const uint32_t value_tags[] = {0,
                                      ATTR_FLOAT,
                                      ATTR_INT,
                                      ATTR_STRING,
                                      ATTR_TENSOR,
                                      ATTR_GRAPH,
                                      ATTR_FLOATS,
                                      ATTR_INTS,
                                      ATTR_STRINGS,
                                      ATTR_TENSORS,
                                      ATTR_GRAPHS,
                                      ATTR_SPARSE_TENSOR,
                                      ATTR_SPARSE_TENSORS,
                                      ATTR_TYPE_PROTO,
                                      ATTR_TYPE_PROTOS};

/* The tag of the value that a field is or belongs to, if rules can use one of its kind; else 0. */
static uint32_t value_tag_of(struct field field)
{
    switch (field.tag) {
    case ATTR_FLOAT:
    case ATTR_INT:
    case ATTR_STRING:
    case ATTR_STRINGS:
    case ATTR_TENSOR:
    case ATTR_GRAPH:
    case ATTR_SPARSE_TENSOR:
    case ATTR_TYPE_PROTO:
        return field.tag;
    default:
        return wire_in_list(field, ATTR_INTS)     ? ATTR_INTS
               : wire_in_list(field, ATTR_FLOATS) ? ATTR_FLOATS
                                                  : 0;
    }
}

static sd_tensor type_as_tensor(struct reader *reader, struct message bytes)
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
    return arena_copy(reader->wire.cx, &reader->net->arena, items, count * size);
}

static void push_number(struct reader *reader, bool is_float, uint64_t bits)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    (void)(is_float ? vec_push(reader->wire.cx, &reader->floats, narrow.value)
                    : vec_push(reader->wire.cx, &reader->ints, (int64_t)bits));
}

static void read_numbers(struct reader *reader, struct attribute *attribute, struct message bytes,
                         uint32_t tag, struct field last)
{
    bool floats = tag == ATTR_FLOAT || tag == ATTR_FLOATS;
    reader->ints.count = reader->floats.count = 0;
    struct field field;
    if (tag == ATTR_INT || tag == ATTR_FLOAT)
        push_number(reader, floats,
                    floats ? wire_little_endian(last.data.at, last.data.size) : last.value);
    else
        FOR_FIELDS (&reader->wire, bytes, field)
            for (uint64_t bits;
                 !failed(reader->wire.cx) && wire_next_number(&reader->wire, &field, tag, &bits);)
                push_number(reader, floats, bits);
    if (floats)
        attribute->floats = keep(reader, attribute, ATTRIBUTE_FLOATS, reader->floats.at,
                                 reader->floats.count, sizeof(float));
    else
        attribute->ints = keep(reader, attribute, ATTRIBUTE_INTS, reader->ints.at,
                               reader->ints.count, sizeof(int64_t));
}

static void read_strings(struct reader *reader, struct attribute *attribute, struct message bytes)
{
    reader->strings.count = 0;
    struct field field;
    FOR_FIELDS (&reader->wire, bytes, field)
        if (field.tag == ATTR_STRINGS)
            (void)vec_push(reader->wire.cx, &reader->strings, field.data);
    attribute->strings = keep(reader, attribute, ATTRIBUTE_STRINGS, reader->strings.at,
                              reader->strings.count, sizeof(struct slice));
}

static sd_tensor read_description(struct reader *reader, struct message bytes, uint32_t tag)
{
    struct slice unused;
    struct message value = wire_merge(&reader->wire, bytes, tag);
    size_t externals = reader->external_count;
    sd_tensor tensor = tag == ATTR_TENSOR          ? read_tensor(reader, value, &unused)
                       : tag == ATTR_SPARSE_TENSOR ? read_sparse_tensor(reader, value, &unused)
                                                   : type_as_tensor(reader, value);
    reader->net->nodes_may_hold_external |= reader->external_count > externals;
    return tensor;
}

/* `last` is the last field of the value, or has a tag of 0 if the writer left out a zero. */
static struct attribute read_value(struct reader *reader, struct slice name, struct message bytes,
                                   uint32_t tag, struct field last)
{
    struct attribute attribute = {name, .is_list = tag == ATTR_INTS || tag == ATTR_FLOATS ||
                                                   tag == ATTR_STRINGS};
    if (tag == ATTR_INT || tag == ATTR_INTS || tag == ATTR_FLOAT || tag == ATTR_FLOATS)
        read_numbers(reader, &attribute, bytes, tag, last);
    else if (tag == ATTR_STRINGS)
        read_strings(reader, &attribute, bytes);
    else if (tag == ATTR_STRING || tag == ATTR_REFERENCE)
        attribute.strings =
            keep(reader, &attribute, tag == ATTR_STRING ? ATTRIBUTE_STRINGS : ATTRIBUTE_REFERENCE,
                 &last.data, 1, sizeof last.data);
    else if (last.tag == ATTR_GRAPH)
        attribute.strings =
            keep(reader, &attribute, ATTRIBUTE_GRAPH, &bytes.bytes, 1, sizeof bytes.bytes);
    else if (last.tag)
        attribute = (struct attribute){name, ATTRIBUTE_TENSOR, 1,
                                       .tensor = read_description(reader, bytes, tag)};
    return attribute;
}

struct attribute read_attribute(struct reader *reader, struct slice bytes)
{
    struct message message = {bytes};
    struct slice name = {bytes.at, 0};
    struct field field, last = {.data = {"", 0}}, reference = {0};
    uint32_t stated = 0;
    FOR_FIELDS (&reader->wire, message, field) {
        if (field.tag != ATTR_TENSOR && ways[ATTRIBUTE][field.tag <= MAX_TAG ? field.tag : 0].kind)
            reader->net->nodes_may_hold_external = true;
        if (field.tag == ATTR_NAME)
            name = field.data;
        else if (field.tag == ATTR_TYPE && (uint32_t)field.value < COUNT_OF(value_tags))
            stated = value_tags[(uint32_t)field.value];
        else if (field.tag == ATTR_REFERENCE)
            reference = field;
        else if (field.tag == ATTR_GRAPHS)
            reader->net->has_unread_graphs = true;
        else if (value_tag_of(field) && (field.data.size || field.tag == value_tag_of(field)))
            last = field; /* an empty packed list says nothing */
    }
    if (reference.data.size)
        return read_value(reader, name, message, ATTR_REFERENCE, reference);
    /* Among values of several kinds, the type chooses. */
    if (stated && value_tag_of(last) != stated)
        FOR_FIELDS (&reader->wire, message, field)
            if (value_tag_of(field) == stated)
                last = field;
    return read_value(reader, name, message, last.tag ? value_tag_of(last) : stated, last);
}

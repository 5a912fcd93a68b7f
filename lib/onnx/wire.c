#include "onnx/wire.h"

static inline bool take_varint(struct slice *rest, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < rest->size && i < MAX_VARINT; i++) {
        *value |= (uint64_t)(rest->at[i] & 0x7f) << 7 * i;
        if (!(rest->at[i] & 0x80)) {
            *rest = (struct slice){rest->at + i + 1, rest->size - i - 1};
            return true;
        }
    }
    return false;
}

/* The size of the group that `rest` is inside, up to its end; SIZE_MAX if it has none. */
static size_t group_size(struct slice rest)
{
    size_t whole = rest.size, depth = 1;
    for (uint64_t tag, value = 0; depth && take_varint(&rest, &tag);) {
        uint64_t type = tag & WIRE_TYPE_MASK;
        if (type > WIRE_FIXED32 ||
            ((type == WIRE_VARINT || type == WIRE_BYTES) && !take_varint(&rest, &value)))
            break;
        uint64_t size = type == WIRE_BYTES     ? value
                        : type == WIRE_FIXED64 ? 8
                        : type == WIRE_FIXED32 ? 4
                                               : 0;
        if (size > rest.size)
            break;
        rest = (struct slice){rest.at + size, rest.size - (size_t)size};
        depth = depth + (type == WIRE_GROUP) - (type == WIRE_GROUP_END);
    }
    return depth ? SIZE_MAX : whole - rest.size;
}

bool wire_next_general(const struct wire *wire, struct message *message, struct field *field)
{
    while (!message->bytes.size && message->next)
        *message = *message->next;
    struct slice *rest = &message->bytes;
    uint64_t tag, value = 0;
    const char *start = rest->at;
    if (!rest->size || wire->cx->status)
        return false;
    if (!take_varint(rest, &tag) || tag <= WIRE_TYPE_MASK || tag > UINT32_MAX)
        return wire_reject(wire, start, "a field has a bad tag");
    enum wire_type type = (enum wire_type)(tag & WIRE_TYPE_MASK);
    if (type == WIRE_BYTES || type == WIRE_VARINT) {
        if (!take_varint(rest, &value))
            return wire_reject(wire, start, "a number is cut short");
    } else if (type == WIRE_FIXED32 || type == WIRE_FIXED64) {
        value = type == WIRE_FIXED32 ? 4 : 8;
    } else if (type != WIRE_GROUP || (value = group_size(*rest)) == SIZE_MAX) {
        return wire_reject(wire, start, "a field has a bad tag");
    }
    if (type != WIRE_VARINT && value > rest->size)
        return wire_reject(wire, start, "a field runs past the end, as in a truncated file");
    size_t size = type == WIRE_VARINT ? 0 : (size_t)value;
    *field =
        (struct field){(uint32_t)tag, type == WIRE_VARINT ? value : 0, {rest->at, size}, start};
    rest->at += size;
    rest->size -= size;
    return true;
}

struct field wire_find(const struct wire *wire, struct message message, uint32_t tag)
{
    struct field found = {0}, field;
    FOR_FIELDS (wire, message, field)
        if (field.tag == tag)
            found = field;
    return found;
}

struct message wire_merge(const struct wire *wire, struct message message, uint32_t tag)
{
    struct message first = {0}, *last = &first;
    struct field field;
    FOR_FIELDS (wire, message, field) {
        if (field.tag != tag)
            continue;
        if (last->bytes.size) {
            struct message *part = arena_zeroed(wire->cx, wire->parts, sizeof *part);
            if (!part)
                break;
            last->next = part;
            last = part;
        }
        last->bytes = field.data;
    }
    return first;
}

bool wire_next_number(const struct wire *wire, struct field *field, uint32_t tag, uint64_t *value)
{
    uint32_t type = tag & WIRE_TYPE_MASK;
    size_t width = type == WIRE_FIXED64 ? 8 : type == WIRE_FIXED32 ? 4 : 0;
    struct slice *rest = &field->data;
    if (!wire_in_list(*field, tag))
        return false;
    if (!width && field->tag == tag) {
        *value = field->value;
        field->tag = 0; /* so that the next call ends */
        return true;
    }
    if (!rest->size)
        return false;
    if (width ? rest->size < width : !take_varint(rest, value))
        return wire_reject(wire, rest->at, "a number is cut short");
    if (width) {
        *value = wire_little_endian(rest->at, width);
        *rest = (struct slice){rest->at + width, rest->size - width};
    }
    return true;
}

void wire_wrap(sd_ctx *cx, buffer *out, uint32_t tag, size_t start)
{
    char header[MAX_HEADER];
    size_t size = out->count - start,
           length = (size_t)(wire_encode_header(header, tag, size) - header);
    if (!vec_reserve(cx, out, length))
        return;
    memmove(out->at + start + length, out->at + start, size);
    memcpy(out->at + start, header, length);
    out->count += length;
}

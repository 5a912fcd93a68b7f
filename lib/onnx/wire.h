/* The protobuf wire format: a cursor that copies nothing, and the few writes that we need.
 * A general library would copy every weight, or drop the fields that it does not know. */
#ifndef ONNX_WIRE_H
#define ONNX_WIRE_H

#include "base/context.h"
#include "base/text.h"

enum wire_type {
    WIRE_VARINT,
    WIRE_FIXED64,
    WIRE_BYTES,
    WIRE_GROUP,
    WIRE_GROUP_END,
    WIRE_FIXED32,
    WIRE_TYPE_MASK = 7
};

enum { MAX_VARINT = 10, MAX_HEADER = 2 * MAX_VARINT };

/* A field is known by its number and its wire type together: with another type it is unknown. */
#define WIRE_TAG(number, type) ((number) << 3 | WIRE_##type)
#define WIRE_NUMBER(tag) ((tag) >> 3)

struct field {
    uint32_t tag;
    uint64_t value;    /* of a varint; otherwise 0 */
    struct slice data; /* of any other type; otherwise empty */
    const char *start; /* of its tag */
};

/* A message that is given several times is one message, with the fields of each part in turn.
 * A copy of the struct is a cursor. */
struct message {
    struct slice bytes; /* `at` is NULL if the message is absent */
    const struct message *next;
};

/* A serialized file, for errors to give their place in. */
struct wire {
    sd_ctx *cx;
    const char *start;
    struct arena *parts; /* for those of a message after its first */
};

/* Records that the bytes at `at` are malformed. Returns false. */
static inline bool wire_reject(const struct wire *wire, const char *at, const char *problem)
{
    return fail(wire->cx, SD_ERR_FORMAT, "not a well-formed ONNX model: at byte %zu, %s",
                (size_t)(at - wire->start), problem);
}

bool wire_next_general(const struct wire *wire, struct message *message, struct field *field);

/* Takes the next field off a message. Returns false at its end, and on failure. Most fields have
 * one byte of tag and one or two of value or length, and are taken here. */
__attribute__((always_inline)) static inline bool
wire_next(const struct wire *wire, struct message *message, struct field *field)
{
    struct slice rest = message->bytes;
    const unsigned char *at = (const unsigned char *)rest.at;
    if (rest.size >= 2 && (signed char)at[0] > WIRE_TYPE_MASK && !wire->cx->status) {
        const char *data = rest.at + 2;
        size_t value = at[1], left = rest.size - 2;
        bool whole = value < 0x80;
        if (__builtin_expect(!whole, 0) && left && at[2] < 0x80) {
            value = (value & 0x7f) | (size_t)at[2] << 7;
            whole = true;
            data++;
            left--;
        }
        if (whole && (at[0] & WIRE_TYPE_MASK) == WIRE_BYTES && value <= left) {
            *field = (struct field){at[0], 0, {data, value}, rest.at};
            message->bytes = (struct slice){data + value, left - value};
            return true;
        }
        if (whole && (at[0] & WIRE_TYPE_MASK) == WIRE_VARINT) {
            *field = (struct field){at[0], value, {data, 0}, rest.at};
            message->bytes = (struct slice){data, left};
            return true;
        }
    }
    if (!rest.size && !message->next)
        return false;
    /* With copies, the caller's cursor and field can stay in registers. */
    struct message after = *message;
    struct field next;
    bool found = wire_next_general(wire, &after, &next);
    *message = after;
    if (found)
        *field = next;
    return found;
}

/* Runs the next statement with `field` set to each field of a message. */
#define FOR_FIELDS(wire, whole, field) \
    for (struct message field##_rest = (whole); wire_next(wire, &field##_rest, &(field));)

/* An entry of a list, which is always in one part. */
static inline struct message wire_entry(struct field field)
{
    return (struct message){field.data};
}

/* Whether a field has numbers of the list with that tag, packed or not. */
static inline bool wire_in_list(struct field field, uint32_t tag)
{
    return field.tag == tag || field.tag == ((tag & ~(uint32_t)WIRE_TYPE_MASK) | WIRE_BYTES);
}

/* The whole field, with its tag. */
static inline struct slice wire_whole(struct field field)
{
    return (struct slice){field.start, (size_t)(field.data.at + field.data.size - field.start)};
}

/* A message's last field with that tag; all zeros if there is none. */
struct field wire_find(const struct wire *wire, struct message message, uint32_t tag);
/* The message that all the fields with that tag make. */
struct message wire_merge(const struct wire *wire, struct message message, uint32_t tag);
/* Takes the next number off a field of the list with that tag, if it is one. */
bool wire_next_number(const struct wire *wire, struct field *field, uint32_t tag, uint64_t *value);

static inline uint64_t wire_little_endian(const char *bytes, size_t width)
{
    uint64_t value = 0;
    while (width--)
        value = value << 8 | (unsigned char)bytes[width];
    return value;
}

/* These three write where there is room, and return the end. */
static inline char *wire_encode(char *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        *out++ = (char)(value | 0x80);
    *out = (char)value;
    return out + 1;
}

/* A tag with its varint, or with the length of the bytes that are to follow. */
static inline char *wire_encode_header(char *out, uint32_t tag, uint64_t value)
{
    return wire_encode(wire_encode(out, tag), value);
}

static inline char *wire_encode_bytes(char *out, uint32_t tag, struct slice data)
{
    out = wire_encode_header(out, tag, data.size);
    return data.size ? (char *)memcpy(out, data.at, data.size) + data.size : out;
}

static inline size_t wire_varint_size(uint64_t value)
{
    size_t size = 1;
    for (; value > 0x7f; value >>= 7)
        size++;
    return size;
}

/* That of a field with so many bytes of data. */
static inline size_t wire_field_size(uint32_t tag, size_t size)
{
    return wire_varint_size(tag) + wire_varint_size(size) + size;
}

static inline void wire_put_header(sd_ctx *cx, buffer *out, uint32_t tag, uint64_t value)
{
    if (vec_reserve(cx, out, MAX_HEADER))
        out->count = (size_t)(wire_encode_header(out->at + out->count, tag, value) - out->at);
}

static inline void wire_put_bytes(sd_ctx *cx, buffer *out, uint32_t tag, struct slice data)
{
    if (vec_reserve(cx, out, MAX_HEADER + data.size))
        out->count = (size_t)(wire_encode_bytes(out->at + out->count, tag, data) - out->at);
}

/* Makes all that was written from `start` on into one field. */
void wire_wrap(sd_ctx *cx, buffer *out, uint32_t tag, size_t start);

#endif

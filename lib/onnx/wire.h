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
 * one byte of tag and one of value or length, and are taken here. */
__attribute__((always_inline)) static inline bool
wire_next(const struct wire *wire, struct message *message, struct field *field)
{
    struct slice rest = message->bytes;
    if (!rest.size && !message->next)
        return false;
    if (rest.size >= 2 && !((rest.at[0] | rest.at[1]) & 0x80) && !wire->cx->status) {
        uint32_t tag = (uint32_t)rest.at[0], type = tag & WIRE_TYPE_MASK;
        size_t value = (size_t)rest.at[1], size = type == WIRE_BYTES ? value : 0;
        if (tag != type && (type == WIRE_BYTES || type == WIRE_VARINT) && size <= rest.size - 2) {
            *field = (struct field){tag, value - size, {rest.at + 2, size}, rest.at};
            message->bytes = (struct slice){rest.at + 2 + size, rest.size - 2 - size};
            return true;
        }
    }
    return wire_next_general(wire, message, field);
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
uint64_t wire_little_endian(const char *bytes, size_t width);

/* A tag with its varint, or with the length of the bytes that are to follow. */
void wire_put_header(sd_ctx *cx, buffer *out, uint32_t tag, uint64_t value);
void wire_put_bytes(sd_ctx *cx, buffer *out, uint32_t tag, struct slice data);
/* Makes all that was written from `start` on into one field. */
void wire_wrap(sd_ctx *cx, buffer *out, uint32_t tag, size_t start);

#endif

/* The protobuf wire format: a cursor that copies nothing, and the few writes that we need.
 * A general library would copy every weight, or drop the fields that it does not know. */
#ifndef ONNX_WIRE_H
#define ONNX_WIRE_H

#include "base/context.h"
#include "base/text.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

struct field {
    uint32_t number;
    enum wire_type type;
    uint64_t value;    /* of a varint; otherwise 0 */
    struct slice data; /* of any other type; otherwise empty */
    const char *start; /* of its tag */
};

/* A serialized file, for errors to give their place in. */
struct wire {
    sd_ctx *cx;
    const char *start;
};

bool wire_long_varint(struct slice *rest, uint64_t *value);

/* Records that the bytes at `at` are malformed. Returns false. */
static inline bool wire_reject(const struct wire *wire, const char *at, const char *problem)
{
    return fail(wire->cx, SD_ERR_FORMAT, "not a well-formed ONNX model: at byte %zu, %s",
                (size_t)(at - wire->start), problem);
}

static inline bool wire_varint(struct slice *rest, uint64_t *value)
{
    if (!rest->size || *rest->at & 0x80)
        return wire_long_varint(rest, value);
    *value = (unsigned char)*rest->at++;
    rest->size--;
    return true;
}

/* Takes the next field off a message. Returns false at its end, and on failure. */
static inline bool wire_next(const struct wire *wire, struct slice *rest, struct field *field)
{
    uint64_t tag, value = 0;
    const char *start = rest->at;
    if (!rest->size || wire->cx->status)
        return false;
    if (!wire_varint(rest, &tag) || tag < 8 || tag > UINT32_MAX)
        return wire_reject(wire, start, "a field has a bad tag");
    enum wire_type type = (enum wire_type)(tag & 7);
    if (type == WIRE_FIXED32 || type == WIRE_FIXED64)
        value = type == WIRE_FIXED32 ? 4 : 8;
    else if (type != WIRE_BYTES && type != WIRE_VARINT)
        return wire_reject(wire, start, "a field has a bad tag");
    else if (!wire_varint(rest, &value))
        return wire_reject(wire, start, "a number is cut short");
    size_t size = type == WIRE_VARINT ? 0 : value;
    if (size > rest->size)
        return wire_reject(wire, start, "a field runs past the end, as in a truncated file");
    *field = (struct field){
        (uint32_t)(tag >> 3), type, type == WIRE_VARINT ? value : 0, {rest->at, size}, start};
    rest->at += size;
    rest->size -= size;
    return true;
}

/* Runs the next statement with `field` set to each field of a message. */
#define FOR_FIELDS(wire, message, field) \
    for (struct slice field##_rest = (message); wire_next(wire, &field##_rest, &(field));)

/* The whole field, with its tag. */
static inline struct slice wire_whole(struct field field)
{
    return (struct slice){field.start, (size_t)(field.data.at + field.data.size - field.start)};
}

/* The data of a message's last field with that number; its `at` is NULL if there is none. */
struct slice wire_find(const struct wire *wire, struct slice message, uint32_t number);
/* Takes the next number off a repeated field, packed or not, as `width` bytes or (if 0) a varint.
 */
bool wire_next_number(const struct wire *wire, struct field *field, size_t width, uint64_t *value);
uint64_t wire_little_endian(const char *bytes, size_t width);

void wire_put_varint(sd_ctx *cx, buffer *out, uint32_t number, uint64_t value);
/* The tag and length of a field of bytes. */
void wire_put_header(sd_ctx *cx, buffer *out, uint32_t number, size_t size);
void wire_put_bytes(sd_ctx *cx, buffer *out, uint32_t number, struct slice data);
/* Makes all that was written from `start` on into one field. */
void wire_wrap(sd_ctx *cx, buffer *out, uint32_t number, size_t start);

#endif

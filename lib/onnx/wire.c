#include "onnx/wire.h"

enum { MAX_VARINT = 10, MAX_HEADER = 2 * MAX_VARINT };

bool wire_long_varint(struct slice *rest, uint64_t *value)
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

struct slice wire_find(const struct wire *wire, struct slice message, uint32_t number)
{
    struct slice found = {NULL, 0};
    struct field field;
    FOR_FIELDS (wire, message, field)
        if (field.number == number && field.type == WIRE_BYTES)
            found = field.data;
    return found;
}

uint64_t wire_little_endian(const char *bytes, size_t width)
{
    uint64_t value = 0;
    while (width--)
        value = value << 8 | (unsigned char)bytes[width];
    return value;
}

bool wire_next_number(const struct wire *wire, struct field *field, size_t width, uint64_t *value)
{
    struct slice *rest = &field->data;
    if (field->type == WIRE_VARINT) {
        *value = field->value;
        field->type = WIRE_BYTES; /* with no data, so the next call ends */
        return true;
    }
    if (!rest->size)
        return false;
    if (width ? rest->size < width : !wire_varint(rest, value))
        return wire_reject(wire, rest->at, "a number is cut short");
    if (width) {
        *value = wire_little_endian(rest->at, width);
        *rest = (struct slice){rest->at + width, rest->size - width};
    }
    return true;
}

static size_t encode(char *out, uint64_t value)
{
    size_t size = 0;
    for (; value > 0x7f; value >>= 7)
        out[size++] = (char)(value | 0x80);
    out[size] = (char)value;
    return size + 1;
}

static size_t encode_pair(char *out, uint32_t number, enum wire_type type, uint64_t value)
{
    size_t size = encode(out, (uint64_t)number << 3 | type);
    return size + encode(out + size, value);
}

void wire_put_varint(sd_ctx *cx, buffer *out, uint32_t number, uint64_t value)
{
    if (vec_reserve(cx, out, MAX_HEADER))
        out->count += encode_pair(out->at + out->count, number, WIRE_VARINT, value);
}

void wire_put_header(sd_ctx *cx, buffer *out, uint32_t number, size_t size)
{
    if (vec_reserve(cx, out, MAX_HEADER))
        out->count += encode_pair(out->at + out->count, number, WIRE_BYTES, size);
}

void wire_put_bytes(sd_ctx *cx, buffer *out, uint32_t number, struct slice data)
{
    wire_put_header(cx, out, number, data.size);
    buffer_append(cx, out, data.at, data.size);
}

void wire_wrap(sd_ctx *cx, buffer *out, uint32_t number, size_t start)
{
    char header[MAX_HEADER];
    size_t size = out->count - start, length = encode_pair(header, number, WIRE_BYTES, size);
    if (!vec_reserve(cx, out, length))
        return;
    memmove(out->at + start + length, out->at + start, size);
    memcpy(out->at + start, header, length);
    out->count += length;
}

/* A model without its weights, small enough to be written and read again many times. */
#include "onnx/ways.h"

/* A tensor of more bytes than this is made hollow. Inference reads no elements of one. */
enum { LARGE = 4 << 10 };

/* A field that stands for a run of the source, by its offset and size. A file that uses this number
 * itself has such a field taken for data. */
enum { HOLE = WIRE_TAG(2047, BYTES) };

struct hole {
    uint64_t offset, size;
};

struct carver {
    struct wire wire;
    const struct source *source;
    const char *released;
    struct patchwork out;
    void (*change)(struct carver *, struct message tensor);
};

static bool describes_tensor(struct field field)
{
    return wire_in_list(field, TENSOR_DIMS) || field.tag == TENSOR_DTYPE ||
           field.tag == TENSOR_NAME || field.tag == TENSOR_EXTERNAL || field.tag == TENSOR_LOCATION;
}

static void put_hole(struct carver *carver, struct hole *hole)
{
    if (hole->size)
        wire_put_bytes(carver->wire.cx, &carver->out.fresh, HOLE,
                       (struct slice){(const char *)hole, sizeof *hole});
    hole->size = 0;
}

static void hollow_tensor(struct carver *carver, struct message tensor)
{
    struct hole hole = {0};
    struct field field;
    FOR_FIELDS (&carver->wire, tensor, field) {
        release_behind(carver->source, field, &carver->released);
        if (describes_tensor(field)) {
            put_hole(carver, &hole);
            buffer_append(carver->wire.cx, &carver->out.fresh, field.start, wire_whole(field).size);
        } else {
            hole.offset = hole.size ? hole.offset : (uint64_t)(field.start - carver->wire.start);
            hole.size += wire_whole(field).size;
        }
    }
    put_hole(carver, &hole);
}

/* The rest is put among the new bytes too, so that each run is one of the source's. */
static void fill_tensor(struct carver *carver, struct message tensor)
{
    struct hole hole;
    struct field field;
    FOR_FIELDS (&carver->wire, tensor, field) {
        if (field.tag == HOLE) {
            memcpy(&hole, field.data.at, sizeof hole);
            patchwork_copy(&carver->out, (struct slice){carver->source->file.bytes.at + hole.offset,
                                                        (size_t)hole.size});
        } else {
            buffer_append(carver->wire.cx, &carver->out.fresh, field.start, wire_whole(field).size);
        }
    }
}

static bool has_work(struct carver *carver, enum kind kind, struct field message, int depth)
{
    if (kind == OTHER)
        return false;
    if (message.data.size > LARGE)
        return true;
    struct field field;
    FOR_FIELDS (&carver->wire, wire_entry(message), field)
        if (kind == TENSOR ? field.tag == HOLE
                           : has_work(carver, way_into(carver->wire.cx, kind, field, depth).kind,
                                      field, depth + 1))
            return true;
    return false;
}

static void carve(struct carver *carver, enum kind kind, struct message bytes, int depth)
{
    if (kind == TENSOR) {
        carver->change(carver, bytes);
        return;
    }
    struct field field;
    FOR_FIELDS (&carver->wire, bytes, field) {
        enum kind inner = way_into(carver->wire.cx, kind, field, depth).kind;
        if (has_work(carver, inner, field, depth + 1)) {
            struct open_field open = patchwork_open(&carver->out);
            carve(carver, inner, wire_entry(field), depth + 1);
            patchwork_close(&carver->out, open, field.tag);
        } else {
            buffer_append(carver->wire.cx, &carver->out.fresh, field.start, wire_whole(field).size);
        }
    }
}

static struct patchwork carved(sd_ctx *cx, const struct source *source, struct slice bytes,
                               void (*change)(struct carver *, struct message))
{
    struct carver carver = {{cx, bytes.at}, source, bytes.at, {cx}, change};
    carve(&carver, MODEL, (struct message){bytes}, 0);
    patchwork_flush(&carver.out);
    return carver.out;
}

struct patchwork hollow_model(sd_ctx *cx, const struct source *source)
{
    return carved(cx, source, source->file.bytes, hollow_tensor);
}

struct patchwork fill_model(const struct source *source, struct slice hollow)
{
    return carved(source->net->cx, source, hollow, fill_tensor);
}

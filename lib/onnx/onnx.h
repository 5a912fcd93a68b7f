/* Reading and writing ONNX files. The numbers are those of the fields in onnx.proto. */
#ifndef ONNX_ONNX_H
#define ONNX_ONNX_H

#include "infer/model.h"
#include "onnx/wire.h"

#include <stdio.h>

enum { MODEL_GRAPH = 7, MODEL_OPSET = 8, MODEL_FUNCTION = 25 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum {
    GRAPH_NODE = 1,
    GRAPH_INITIALIZER = 5,
    GRAPH_INPUT = 11,
    GRAPH_OUTPUT = 12,
    GRAPH_VALUE_INFO = 13,
    GRAPH_SPARSE_INITIALIZER = 15
};
enum {
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_NAME = 3,
    NODE_OP_TYPE = 4,
    NODE_ATTRIBUTE = 5,
    NODE_DOMAIN = 7,
    NODE_OVERLOAD = 8
};
enum {
    ATTR_NAME = 1,
    ATTR_FLOAT = 2,
    ATTR_INT = 3,
    ATTR_STRING = 4,
    ATTR_TENSOR = 5,
    ATTR_GRAPH = 6,
    ATTR_FLOATS = 7,
    ATTR_INTS = 8,
    ATTR_STRINGS = 9,
    ATTR_TENSORS = 10,
    ATTR_TYPE_PROTO = 14,
    ATTR_TYPE = 20,
    ATTR_REFERENCE = 21,
    ATTR_SPARSE_TENSOR = 22
};
enum {
    FUNCTION_NAME = 1,
    FUNCTION_INPUT = 4,
    FUNCTION_OUTPUT = 5,
    FUNCTION_NODE = 7,
    FUNCTION_OPSET = 9,
    FUNCTION_DOMAIN = 10,
    FUNCTION_DEFAULT = 11,
    FUNCTION_OVERLOAD = 13
};
enum { INFO_NAME = 1, INFO_TYPE = 2 };
enum {
    TYPE_TENSOR = 1,
    TYPE_SEQUENCE = 4,
    TYPE_MAP = 5,
    TYPE_SPARSE_TENSOR = 8,
    TYPE_OPTIONAL = 9
};
enum {
    TENSOR_TYPE_ELEMENT = 1,
    TENSOR_TYPE_SHAPE = 2,
    SHAPE_DIM = 1,
    DIM_VALUE = 1,
    DIM_PARAM = 2
};
enum { CONTAINER_ITEM = 1, MAP_KEY = 1, MAP_ITEM = 2 };

/* A file's bytes. Only a large file stays open; any other has a descriptor of -1. */
struct mapping {
    struct slice bytes;
    int descriptor;
};

/* Where a model's bytes are. */
struct source {
    struct mapping file; /* or the caller's memory, unless `mapped` */
    bool mapped;
    const char *folder;          /* absolute; NULL for bytes from memory */
    VEC(struct slice) locations; /* of its external data, each once */
    struct table location_table;
    buffer written; /* what sd_model_to_bytes gave last */
};

/* The state of reading one model. */
struct reader {
    struct wire wire;
    sd_model *model;
    const struct function *function; /* whose body is being read, or NULL */
    struct table operation_table, opset_table, function_table;
    VEC(struct opset) opsets;
    VEC(struct function *) functions;
    /* Lists of the node or attribute being read. */
    VEC(value_id) inputs, outputs;
    VEC(struct attribute) attributes;
    VEC(int64_t) ints;
    VEC(float) floats;
    VEC(struct slice) strings;
    VEC(struct forward_use) forward_uses;
};

/* ---- read_model.c ---- */

bool read_model(sd_model *model);
/* The operator that a node names, in the function or model being read. NULL on failure. */
const struct operation *find_operation(struct reader *reader, struct slice domain,
                                       struct slice name, struct slice overload);

/* ---- read_graph.c ---- */

/* Reads the nodes, in fields of `number`, of a graph whose inputs and initializers are defined. */
void read_nodes(struct reader *reader, struct graph *graph, uint32_t number);
void read_subgraphs(struct reader *reader, struct graph *graph);
void read_graph(struct reader *reader, struct graph *graph);

/* Passing a weight maps the pages around its header, which would add up. This lets go of those
 * between *released and the field, now and then. */
void release_behind(const sd_model *model, struct field field, const char **released);

/* ---- read_attribute.c ---- */

/* A graph attribute is left with its bytes in `strings`, to be read once its parent has been. */
struct attribute read_attribute(struct reader *reader, struct slice bytes);

/* ---- read_tensor.c ---- */

/* Looks at the elements only if they are few. Never NULL. */
sd_tensor read_tensor(struct reader *reader, struct slice bytes, struct slice *name);
sd_tensor read_sparse_tensor(struct reader *reader, struct slice bytes, struct slice *name);
/* Whether a field of a TypeProto gives the kind of type, and which. */
bool container_of_field(uint32_t number, sd_container *container);
/* A TypeProto; NULL if it says nothing that we know of. */
const struct declaration *read_type(struct reader *reader, struct slice bytes, int depth);

/* ---- external.c ---- */

void note_location(sd_model *model, struct slice location);
/* Returns false, with no error, unless the bytes are there and inside the model's folder. */
bool read_external(sd_model *model, struct slice location, uint64_t offset, char *out, size_t size);
/* Copies the model's external data to another folder. */
bool carry_external_data(sd_model *model, const char *folder, const char *model_path);

/* ---- write.c ---- */

struct patch {
    const char *source; /* or NULL, for bytes from `fresh` */
    size_t offset, size;
};

/* Output as runs of the source's bytes and of new ones, so that no weight is held in memory. */
struct patchwork {
    VEC(struct patch) patches;
    buffer fresh;
    size_t size;
};

bool write_model(sd_model *model, unsigned flags, struct patchwork *out);

/* ---- write_type.c ---- */

/* Appends the fields of a TypeProto that declares `wanted`, keeping all else that `old` holds. */
void write_type(const struct wire *wire, buffer *out, struct slice old,
                const struct declaration *wanted);

/* ---- file.c ---- */

/* Maps a regular file. There are no bytes for an empty one, or on failure. */
struct mapping map_file(sd_ctx *cx, const char *path);
void unmap_file(struct mapping mapping);
/* Lets go of the pages of a mapped range; they are read again if they are needed. */
void release_pages(struct slice bytes);
/* The absolute path, with no links, of a file that exists; NULL, and no error, if it does not. */
const char *real_path(sd_ctx *cx, const char *path);
/* All of a path but its last part. */
const char *folder_of(sd_ctx *cx, const char *path);

/* A file that replaces another only once it is complete. */
struct replacement {
    sd_ctx *cx;
    const char *path, *temporary;
    FILE *stream;
};

struct replacement replacement_open(sd_ctx *cx, const char *path);
void replacement_write(struct replacement *file, struct slice bytes);
void replacement_copy(struct replacement *file, struct mapping from, size_t offset, size_t size);
/* Puts the file in place, or removes it if an error is pending. */
bool replacement_close(struct replacement *file);

#endif

/* Reading and writing ONNX files. */
#ifndef ONNX_ONNX_H
#define ONNX_ONNX_H

#include "graph/edits.h"
#include "onnx/file.h"
#include "onnx/patchwork.h"
#include "onnx/repeats.h"
#include "onnx/schema.h"

enum { MAX_NODES = 1 << 28 };

/* Where a model file's external data may be. Both are real paths, or NULL if there is no file. */
struct home {
    const char *folder; /* that its locations start from */
    const char *store;  /* that the file is really in, which differs if it is a link */
};

/* A model's bytes, and the network that was read from them. */
struct source {
    struct contents file;
    struct home home;
    struct network *net;
};

/* The state of reading one model. */
struct reader {
    struct wire wire;
    const struct source *source;
    struct network *net;
    const struct function *function; /* whose body is being read, or NULL */
    size_t external_count;           /* of the tensors read so far */
    struct table operation_table, opset_table, function_table;
    VEC(struct opset) opsets;
    VEC(struct function *) functions;
    struct repeats forms, types; /* the first node of each form, and declarations */
    /* Lists of the node or attribute being read. */
    VEC(value_id) inputs, outputs;
    VEC(struct attribute) attributes;
    VEC(int64_t) ints;
    VEC(float) floats;
    VEC(struct slice) strings;
    VEC(struct forward_use) forward_uses;
};

/* ---- read_model.c ---- */

bool read_model(const struct source *source);
/* The text of an entry of the model's metadata; empty if there is none. */
struct slice read_metadata(const struct source *source, struct slice key);
/* The operator that a node names, in the function or model being read. NULL on failure. */
const struct operation *find_operation(struct reader *reader, struct slice domain,
                                       struct slice name, struct slice overload);

/* ---- read_graph.c ---- */

/* Reads the nodes, in fields of `tag`, of a graph whose inputs and initializers are defined. */
void read_nodes(struct reader *reader, struct graph *graph, struct message bytes, uint32_t tag);
void read_subgraphs(struct reader *reader, struct graph *graph);
void read_graph(struct reader *reader, struct graph *graph, struct message bytes);

/* Passing a weight maps the pages around its header, which would add up. This lets go of those
 * between *released and the field, now and then. */
void release_behind(const struct source *source, struct field field, const char **released);

/* ---- read_node.c ---- */

/* Adds a node to a graph that has room for it. `span` is its whole field. */
void read_node(struct reader *reader, struct graph *graph, struct slice span, struct slice bytes);
/* Finds the inputs that were not yet defined when the graph's nodes were read. */
void resolve_forward_uses(struct reader *reader, struct graph *graph);

/* ---- read_attribute.c ---- */

/* A graph attribute is left with its bytes in `strings`, to be read once its parent has been. */
struct attribute read_attribute(struct reader *reader, struct slice bytes);

/* ---- read_tensor.c ---- */

/* Where a tensor's elements are, if they are outside the model's file. */
struct external {
    bool used;
    struct slice location;
    uint64_t offset;
};

/* Takes in a field of a TensorProto, if it is about that. */
void read_external_field(const struct wire *wire, struct field field, struct external *external);
/* Looks at the elements only if they are few. Never NULL. */
sd_tensor read_tensor(struct reader *reader, struct message bytes, struct slice *name);
sd_tensor read_sparse_tensor(struct reader *reader, struct message bytes, struct slice *name);
sd_dtype dtype_of(struct field field);
/* The bytes of a stored element that is tracked, or 0. */
size_t width_of(sd_dtype dtype);

/* ---- read_type.c ---- */

/* Of the fields of a TypeProto that give a kind of type, the one that counts. */
struct type_body {
    uint32_t tag; /* 0 if there is none */
    sd_container container;
    struct message bytes;
};

bool is_type_body(uint32_t tag);
struct type_body type_body(const struct wire *wire, struct message type);
/* A TypeProto; NULL if it says nothing that we know of. */
const struct declaration *read_type(struct reader *reader, struct message bytes, int depth);
/* Fails if a shape, at that place in the file, would have too many dims. */
bool check_rank(const struct wire *wire, const char *at, size_t rank);

/* ---- foreign.c ---- */

/* How a pointer of Git LFS starts, which stands for a file that was not downloaded. */
#define LFS_POINTER "version https://git-lfs"

/* What bytes that are no model seem to be instead, and what to do; NULL if that is not clear. */
const char *foreign_format(struct slice bytes);

/* ---- locations.c ---- */

typedef VEC(struct slice) location_list;

/* The files of all the model's external data, each once, for the caller to free. */
location_list list_locations(const struct source *source);

/* ---- hollow.c ---- */

/* A copy of the model in which each large tensor only says where its data is in `source`. */
struct patchwork hollow_model(sd_ctx *cx, const struct source *source);
/* A hollow model, maybe edited since, with that data back in place. */
struct patchwork fill_model(const struct source *source, struct slice hollow);

/* ---- external.c ---- */

/* That of a model file, which need not exist yet. */
struct home home_of(sd_ctx *cx, const char *path);
/* Returns false, with no error, unless the bytes are there and in the model's home. */
bool read_external(const struct source *source, struct external external, char *out, size_t size);

/* The files and folders that a save has made so far. */
typedef VEC(const char *) path_list;

/* Copies the model's external data to where a model file at `path` will look for it. With a `path`
 * of NULL, for a model that goes to no folder, it only warns. */
void carry_external_data(const struct source *source, const char *path, path_list *made);

/* ---- write.c ---- */

/* The model's bytes with the edits made, for the caller to free. */
struct patchwork write_model(const struct edits *edits, const struct source *source);

/* ---- write_new.c ---- */

/* Appends the fields of a NodeProto, but for its inputs and outputs. */
void write_new_node(sd_ctx *cx, buffer *out, const struct graph_node *node);
/* Appends those of a TensorProto, but for its name. Fails unless every element is a constant. */
void write_new_tensor(sd_ctx *cx, buffer *out, sd_tensor tensor);

/* ---- save.c ---- */

/* These write a model made of the source's runs, and free the patchwork. A file gets the source's
 * external data beside it. */
bool save_to_file(const struct source *source, struct patchwork *model, const char *path);
bool save_to_memory(const struct source *source, struct patchwork *model, sd_reserve_fn *reserve,
                    void *data);
bool save_to_buffer(const struct source *source, struct patchwork *model, buffer *out);

/* ---- write_type.c ---- */

/* Appends the fields of a TypeProto that declares `wanted`, keeping all else that `old` holds. */
void write_type(const struct wire *wire, buffer *out, struct message old,
                const struct declaration *wanted);

#endif

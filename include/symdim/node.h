/* The operator rules, one node at a time: for compilers with their own IR, and for custom rules. */
#ifndef SYMDIM_NODE_H
#define SYMDIM_NODE_H

#include <symdim/notes.h>
#include <symdim/tensor.h>

/* One use of an operator, with its inputs, attributes and outputs. NULL is its poison. */
typedef struct sd_node sd_node;

/* ---- Inferring a node ---- */

/* A node with `output_count` outputs. `domain` is "" for ONNX's own operators, and `opset` is that
 * domain's version, or 0 for the newest. */
SD_API sd_node *sd_node_new(sd_ctx *cx, const char *domain, const char *op, int opset,
                            size_t output_count);

/* Frees a node from sd_node_new. Its tensors and dims stay, as they are the context's. */
SD_API void sd_node_free(sd_node *node);

/* Appends an input; NULL stands for an optional one that is left out. */
SD_API bool sd_node_add_input(sd_node *node, sd_tensor input);

/* Sets an attribute that is a list of integers, or with a count of 1 a single one. */
SD_API bool sd_node_set_ints(sd_node *node, const char *name, size_t count, const int64_t *values);

/* Sets an attribute that is a list of floats, or with a count of 1 a single one. */
SD_API bool sd_node_set_floats(sd_node *node, const char *name, size_t count, const float *values);

/* Sets an attribute that is a string. */
SD_API bool sd_node_set_string(sd_node *node, const char *name, const char *value);

/* Sets an attribute that is a tensor. */
SD_API bool sd_node_set_tensor(sd_node *node, const char *name, sd_tensor value);

/* Runs the operator's rule. What the node requires and assumes becomes fact in the innermost scope,
 * so that later nodes profit. Fails with SD_ERR_IMPOSSIBLE if the node can run at no size. An
 * operator with no rule, or with a subgraph, is no failure: its outputs are unknown, with a note.
 */
SD_API bool sd_node_infer(sd_node *node);

/* An output, after sd_node_infer. */
SD_API sd_tensor sd_node_output(sd_node *node, size_t index);

/* What the latest sd_node_infer noted. */
SD_API sd_notes sd_node_notes(sd_node *node, sd_topic topic);

/* ---- Writing a rule ---- */

/* A rule reads the node and sets its outputs; those that it leaves are unknown. It may leave an
 * error in `cx`, which fails the inference. It must not keep or free the node. */
typedef void (*sd_rule)(sd_ctx *cx, sd_node *node, void *data);

/* Makes `rule` serve an operator in this context, in place of any other rule. */
SD_API bool sd_register_rule(sd_ctx *cx, const char *domain, const char *op, sd_rule rule,
                             void *data);

/* The node's operator, raw: see sd_printable. Like the strings below, it is the context's. */
SD_API const char *sd_node_operator(const sd_node *node);

/* Its domain, which is "" for ONNX's own operators. */
SD_API const char *sd_node_domain(const sd_node *node);

/* The version of the node's domain. */
SD_API int sd_node_opset(const sd_node *node);

/* How many inputs the node lists, those left out included. */
SD_API size_t sd_node_input_count(const sd_node *node);

/* How many outputs it lists. */
SD_API size_t sd_node_output_count(const sd_node *node);

/* An input, or NULL (and no error) if it is left out. */
SD_API sd_tensor sd_node_input(const sd_node *node, size_t index);

/* What an attribute holds. Later versions may add kinds. */
typedef enum sd_attribute_kind {
    SD_ATTRIBUTE_OTHER = 0, /* such as a list of tensors, which cannot be read */
    SD_ATTRIBUTE_INT,
    SD_ATTRIBUTE_INTS,
    SD_ATTRIBUTE_FLOAT,
    SD_ATTRIBUTE_FLOATS,
    SD_ATTRIBUTE_STRING,
    SD_ATTRIBUTE_STRINGS,
    SD_ATTRIBUTE_TENSOR, /* or a type */
    SD_ATTRIBUTE_GRAPH   /* see sd_model_subgraph */
} sd_attribute_kind;

/* How many attributes it has. */
SD_API size_t sd_node_attribute_count(const sd_node *node);

/* The name of one, or NULL (and no error) past the last. Stores its kind unless that is NULL. */
SD_API const char *sd_node_attribute(const sd_node *node, size_t index, sd_attribute_kind *kind);

/* An integer attribute as a list, or NULL if there is none. A single integer has a count of 1. */
SD_API const int64_t *sd_node_ints(const sd_node *node, const char *name, size_t *count);

/* The same for a float attribute. */
SD_API const float *sd_node_floats(const sd_node *node, const char *name, size_t *count);

/* A string attribute, or NULL if there is none. */
SD_API const char *sd_node_string(const sd_node *node, const char *name);

/* One entry of a list of strings, or NULL past the last. */
SD_API const char *sd_node_string_at(const sd_node *node, const char *name, size_t index);

/* A tensor attribute, or NULL if there is none. */
SD_API sd_tensor sd_node_tensor(const sd_node *node, const char *name);

/* Sets an output, from within a rule. One that the node does not list is ignored. */
SD_API bool sd_node_set_output(sd_node *node, size_t index, sd_tensor output);

/* States, from within a rule, what the node needs in order to run. Fails with SD_ERR_IMPOSSIBLE if
 * that can never hold. */
SD_API bool sd_node_require(sd_node *node, sd_cond condition);

/* A new unknown size, at least 0, from within a rule. `reason` is such as "depends on data". */
SD_API sd_expr sd_node_unknown(sd_node *node, const char *reason);

#endif

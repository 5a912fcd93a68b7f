/* Walking a model: its graphs and nodes, and how values connect them. None of it needs an
 * inference.
 *
 * Graph 0 is the main one, and its subgraphs follow. Nodes are numbered from 0, graph by graph, in
 * the file's order. Values have the numbers of sd_model_tensor. The bodies of functions are not
 * listed.
 *
 * A function that takes a `capacity` stores up to that many numbers, and returns how many there
 * are. */
#ifndef SYMDIM_GRAPH_H
#define SYMDIM_GRAPH_H

#include <symdim/model.h>
#include <symdim/node.h>

/* In place of a number: there is no such graph, node or value, or the call failed. */
#define SD_NONE SIZE_MAX

/* ---- Graphs ---- */

/* A graph's nodes. */
SD_API size_t sd_model_graph_nodes(sd_model *model, size_t graph, size_t *nodes, size_t capacity);

/* The values that a graph lists as its inputs, with any initializers among them. */
SD_API size_t sd_model_graph_inputs(sd_model *model, size_t graph, size_t *values, size_t capacity);

/* The values that it lists as its outputs. A subgraph may list one of a graph around it. */
SD_API size_t sd_model_graph_outputs(sd_model *model, size_t graph, size_t *values,
                                     size_t capacity);

/* ---- Nodes ---- */

/* How many nodes all the graphs have. */
SD_API size_t sd_model_node_count(sd_model *model);

/* A node, to read its operator and attributes with the functions of node.h. Its inputs are
 * described if an inference is current, and are unknown otherwise. It is the model's, until the
 * next call. */
SD_API const sd_node *sd_model_node(sd_model *model, size_t node);

/* A node's name, raw and possibly "": see sd_printable. */
SD_API const char *sd_model_node_name(sd_model *model, size_t node);

/* The graph that a node is in. */
SD_API size_t sd_model_node_graph(sd_model *model, size_t node);

/* A node's inputs, with SD_NONE for one that is left out. */
SD_API size_t sd_model_node_inputs(sd_model *model, size_t node, size_t *values, size_t capacity);

/* Its outputs, likewise. */
SD_API size_t sd_model_node_outputs(sd_model *model, size_t node, size_t *values, size_t capacity);

/* The graph in a node's attribute, such as "body"; SD_NONE, and no error, if there is none. */
SD_API size_t sd_model_subgraph(sd_model *model, size_t node, const char *attribute);

/* ---- Values ---- */

/* The node that makes a value; SD_NONE, and no error, for an input or an initializer. */
SD_API size_t sd_model_producer(sd_model *model, size_t value);

/* The nodes, of any graph, that have a value as an input: in order, and each once. */
SD_API size_t sd_model_readers(sd_model *model, size_t value, size_t *nodes, size_t capacity);

#endif

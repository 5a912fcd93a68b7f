/* Shape inference for whole ONNX models. Errors go to the model's context. */
#ifndef SYMDIM_MODEL_H
#define SYMDIM_MODEL_H

#include <symdim/evaluator.h>
#include <symdim/notes.h>
#include <symdim/tensor.h>

/* A model and what has been inferred of it. NULL is its poison. */
typedef struct sd_model sd_model;

/* ---- Reading and inferring ---- */

/* Maps a model file, which must not change while the model is open. Weights are never loaded, and
 * no file descriptor is kept. A pipe is read to its end instead. */
SD_API sd_model *sd_model_open(sd_ctx *cx, const char *path);

/* Reads a serialized model. The bytes are not copied, and must outlive the model. */
SD_API sd_model *sd_model_from_bytes(sd_ctx *cx, const void *bytes, size_t size);

/* Frees the model, with its names, notes and bytes. Its tensors and dims stay. NULL is allowed. */
SD_API void sd_model_free(sd_model *model);

/* Gives an input dim a value for later inferences. `dim` is a name from the inputs' declarations,
 * or INPUT[AXIS]. The value may use other dims, even ones that are set too, and new symbols.
 *
 * `dim` may also name an input that is one number, which is then assumed to be `value`. */
SD_API bool sd_model_set(sd_model *model, const char *dim, sd_expr value);

/* Gives a whole input a shape, even one that declares no rank. A named dim is set for every input
 * that has it, unless it is already set otherwise: then only this axis is.
 *
 * If the input is declared to have as many numbers as the list, and is an integer vector or not of
 * that rank, the list gives its elements instead. */
SD_API bool sd_model_set_list(sd_model *model, const char *input, sd_shape list);

/* The declared name of the input dim that INPUT[AXIS] or a short name (see sd_model_readable)
 * stands for, by which to declare its symbol. For any other text it is `dim` itself. Fails for a
 * fixed axis. */
SD_API const char *sd_model_dim_name(sd_model *model, const char *dim);

/* Like sd_parse_cond, for a fact to infer the model under: it may hold INPUT[AXIS] and short names.
 * It needs no inference. */
SD_API sd_cond sd_model_parse_fact(sd_model *model, const char *text);

/* Whether later inferences take the shapes that the file declares as assumptions wherever they know
 * less. Without that, a declaration stands in only for an operator that has no rule. One that the
 * graph contradicts is never taken. */
SD_API bool sd_model_trust_declared(sd_model *model, bool trust);

/* Infers every tensor, under the context's facts, which it leaves as they were. Input dims become
 * the symbols of their names, so declare any that may be 0 first, with sd_symbol_at_least. Fails
 * with SD_ERR_IMPOSSIBLE if the model runs at no size, or not at the sizes set.
 *
 * The functions below call this first if no inference is current. */
SD_API bool sd_model_infer(sd_model *model);

/* The same, but a model that cannot run is inferred as far as the node that fails, with no error.
 * The values from there on are SD_SHAPE_UNVISITED. */
SD_API bool sd_model_infer_partly(sd_model *model);

/* A note with the node that the latest such call found unable to run, or NULL if there was none. */
SD_API sd_note sd_model_failure(sd_model *model);

/* ---- Results ---- */

/* How many named values the model's graph and subgraphs have. They are numbered from 0, the main
 * graph's first, in the order of their definitions. */
SD_API size_t sd_model_tensor_count(sd_model *model);

/* The number of the value called `name`. Fails if there is none. */
SD_API bool sd_model_find(sd_model *model, const char *name, size_t *index);

/* How many outputs the main graph lists. One value may be listed twice. */
SD_API size_t sd_model_output_count(sd_model *model);

/* The number of the value at `position` in that list, whose order is that of a run's results. */
SD_API bool sd_model_output(sd_model *model, size_t position, size_t *index);

/* A value's name, raw: see sd_printable. */
SD_API const char *sd_model_tensor_name(sd_model *model, size_t index);

/* A value's description. A dim that depends on data is a symbol unk__N, as in the written model.
 * Inferring the same model again, with the same sizes and facts, gives the same symbols. Two models
 * that are open together share none. */
SD_API sd_tensor sd_model_tensor(sd_model *model, size_t index);

/* How much of a value's shape was inferred. */
typedef enum sd_precision {
    SD_SHAPE_UNKNOWN = 0, /* not even its rank */
    SD_SHAPE_PARTIAL,     /* some dim holds an unknown */
    SD_SHAPE_EXACT,       /* every dim is a formula in the input dims */
    SD_SHAPE_UNVISITED    /* it is in a subgraph that never runs, or that was not inferred */
} sd_precision;

/* That of a value; for a container, that of its items. */
SD_API sd_precision sd_model_tensor_precision(sd_model *model, size_t index);

/* The bits of sd_model_tensor_role. */
enum {
    SD_INPUT = 1,       /* of the main graph, and not an initializer */
    SD_OUTPUT = 2,      /* of the main graph */
    SD_INITIALIZER = 4, /* of any graph */
    SD_NESTED = 8       /* defined in a subgraph */
};

/* What a value is to the model, as a set of the bits above. */
SD_API unsigned sd_model_tensor_role(sd_model *model, size_t index);

/* Stores up to `capacity` of the symbols in the inputs' shapes, in order of appearance, and returns
 * how many there are. */
SD_API size_t sd_model_symbols(sd_model *model, sd_expr *symbols, size_t capacity);

/* The notes on one topic. Conditions are solved, and those that others imply are left out. One that
 * pins a dim to a constant is listed for each node that does so. Warnings
 * need no inference, and are there even while an error is pending, which they may explain. */
SD_API sd_notes sd_model_notes(sd_model *model, sd_topic topic);

/* A formula's text with a short name, INPUT_AXIS, for each input dim whose own name was made up by
 * a tool, such as unk__1528. Functions that take a dim's name take these too. NULL on failure. */
SD_API const char *sd_model_readable(sd_model *model, const char *text);

/* An evaluator, for the caller to free, over the symbols of sd_model_symbols. Its conditions are
 * the SD_REQUIRES notes and then the SD_ASSUMES ones, of which those that are the caller's own
 * facts, or no formula in the input dims, always pass. Its dims are those of every value in turn,
 * with -1 for one that holds an unknown or is in a subgraph. `first_dims`, unless NULL, has room
 * for sd_model_tensor_count entries and gets the index of each value's first dim. */
SD_API sd_evaluator *sd_model_compile(sd_model *model, size_t *first_dims);

/* ---- Questions ---- */

/* Adds all that holds in every successful run to the innermost scope, for sd_prove and the like. */
SD_API bool sd_model_assume(sd_model *model);

/* Like sd_parse_cond, but a name must be one of the model's dims, a name that the file declares
 * for some axis, or TENSOR[AXIS]. */
SD_API sd_cond sd_model_parse_cond(sd_model *model, const char *text);

/* Whether a condition mentions one of the model's unknowns, so that no run may reach its
 * counterexample. */
SD_API bool sd_model_has_unknown(sd_model *model, sd_cond cond);

/* How one dim of a value came about: the steps that changed it, each with its tensor, axis and dim,
 * the latest first. Only a step where a dim starts has a text, which says why. With an axis of -1,
 * why the value has no known rank. */
SD_API sd_notes sd_model_explain(sd_model *model, size_t index, int axis);

/* Audits the shapes that the file declares for inner values and outputs: a note for each, with its
 * tensor and verdict. The text of a false one gives sizes that show it. */
SD_API sd_notes sd_model_check(sd_model *model);

/* ---- Writing ---- */

/* The bits of the `flags` below. */
enum {
    SD_OVERWRITE = 1 /* replace the names of output dims even where they are not shown false */
};

/* Writes the model with its shape annotations replaced and all else kept. The file appears whole or
 * not at all, and `path` may be the model's own. External data is copied beside it; if some exists
 * and cannot be, nothing is written. No copy is more readable than its source. */
SD_API bool sd_model_save(sd_model *model, const char *path, unsigned flags);

/* The same in memory. The bytes belong to the model, until the next call. */
SD_API const void *sd_model_to_bytes(sd_model *model, unsigned flags, size_t *size);

/* Gives room for `size` bytes, or NULL if there is none. It must not use the model's context. */
typedef void *sd_reserve_fn(size_t size, void *data);

/* The same in the caller's memory, which saves a copy of the weights. It calls reserve(size, data)
 * at most once, and fills all of that room. Fails with SD_ERR_MEMORY if it gets none. */
SD_API bool sd_model_serialize(sd_model *model, unsigned flags, sd_reserve_fn *reserve, void *data);

#endif

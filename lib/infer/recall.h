/* The outputs of nodes that were inferred before. Layer after layer of a model puts the same
 * question: one form, on the same descriptions, under the same facts.
 *
 * Only a built-in rule's run that left no trace is kept. So a node that states a condition, makes
 * an unknown, asks to assume something or warns is always inferred itself. */
#ifndef INFER_RECALL_H
#define INFER_RECALL_H

#include "graph/graph.h"

/* All zeros is an empty one. */
struct recall {
    struct table table;
    VEC(struct question) questions;
    VEC(sd_tensor) tensors; /* of each question: its inputs, then its outputs */
};

struct question {
    uint32_t form, input_count, output_count;
    uint32_t stamp; /* of the facts, or 0 if they cannot matter */
    uint32_t hash, first_tensor;
};

static inline struct question question_of(const sd_ctx *cx, const struct graph_node *node,
                                          const sd_tensor *inputs)
{
    uint64_t hash = node->form;
    uint32_t flags = 0;
    for (uint32_t i = 0; i < node->input_count; i++) {
        hash = hash * HASH_FACTOR + (inputs[i] ? inputs[i]->id : 0);
        flags |= inputs[i] ? inputs[i]->flags : 0;
    }
    uint32_t stamp = flags & SYMBOLIC ? cx->fact_stamp : 0;
    return (struct question){node->form, node->input_count, node->output_count, stamp,
                             (uint32_t)hash_mix(hash, (uint64_t)stamp << 32)};
}

/* The outputs, which last until the next is kept; or NULL. */
static inline const sd_tensor *recall_outputs(const struct recall *recall, struct question asked,
                                              const sd_tensor *inputs)
{
    struct probe probe = table_probe(&recall->table, asked.hash);
    for (uint32_t id; (id = probe_next(&probe));) {
        const struct question *old = &recall->questions.at[id - 1];
        const sd_tensor *tensors = recall->tensors.at + old->first_tensor;
        bool same = old->form == asked.form && old->stamp == asked.stamp &&
                    old->input_count == asked.input_count &&
                    old->output_count == asked.output_count;
        for (uint32_t i = 0; same && i < asked.input_count; i++)
            same = tensors[i] == inputs[i];
        if (same)
            return tensors + asked.input_count;
    }
    return NULL;
}

/* `tensors` are the inputs, then the outputs. */
void recall_keep(sd_ctx *cx, struct recall *recall, struct question question,
                 const sd_tensor *tensors);
void recall_free(sd_ctx *cx, struct recall *recall);

#endif

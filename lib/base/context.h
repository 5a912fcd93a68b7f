/* The context. It holds each layer's state, but knows the upper layers' types only by name.
 *
 * While an error is pending, numbers may be wrong, so nothing may be interned or cached. */
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include "base/heap.h"
#include "base/text.h"
#include "base/transient.h"

#include <gmp.h>

enum { MESSAGE_SIZE = 2048 };

struct sd_ctx {
    sd_error status;
    struct block *blocks;
    struct arena arena;     /* all that lives as long as the context, or its transient scope */
    VEC(struct slice) kept; /* by intern_bytes */
    struct table kept_table;
    struct arena trial_numbers; /* the big integers of the trial under way */
    bool in_trial;
    mpz_t big; /* the result of the GMP call under way */

    uint32_t transient, last_transient; /* the innermost transient scope's number, or 0 */
    VEC(struct undo) journal;           /* what the transient scopes did to older things */

    /* Expressions. */
    VEC(struct node *) nodes;
    VEC(struct term) terms; /* a stack of sums being built */
    VEC(uint32_t) named;    /* the symbols that have a name of the caller's */
    VEC(struct sd_condition *) conds;
    struct table node_table, cond_table;
    struct map quotients;
    uint32_t hidden_count;
    uint32_t searches; /* for spellings, under way within one another */
    bool searched_too_deep;
    uint32_t series; /* the latest member of the series of hidden symbols under way, or poison */
    /* Names the current facts, for caches; 0 is none. Facts that come again get the same one. */
    uint32_t fact_stamp;

    /* Upper layers, made on first use. */
    struct facts *facts;
    struct prover *prover;
    struct operators *operators;
    VEC(bool) seats; /* whether an open model has each number */

    struct {
        struct cached_result {
            uint32_t a, b, result;
        } sums[512], products[512];
        bool has_monomials; /* those below have been cleared */
    } recent;
    char message[MESSAGE_SIZE];
    /* Last, and cleared on first use: that takes as long as a tenth of a typical proof. */
    struct cached_result recent_monomials[4096];
};

static inline bool failed(const sd_ctx *cx)
{
    return !cx || cx->status != SD_OK;
}

/* Enters a new item, which the caller then appends to a list of `*count` that has room for it. */
static inline bool enroll(sd_ctx *cx, struct table *table, uint64_t hash, uint32_t id,
                          size_t *count)
{
    return cx->transient ? enroll_in_transient(cx, table, hash, id, count)
                         : table_insert(cx, table, hash, id);
}

/* Records an error unless one is pending. */
PRINTF_LIKE(3) void record_error(sd_ctx *cx, sd_error error, const char *format, ...);
/* The same as an expression worth 0, which is both false and SD_POISON. */
#define fail(...) (record_error(__VA_ARGS__), false)

/* Fails unless a model or node, which was made when cx->transient was `made_in`, can be used now.
 */
static inline bool transient_allows(sd_ctx *cx, uint32_t made_in)
{
    return cx->transient == made_in ||
           fail(cx, SD_ERR_ARGUMENT,
                "a model or node works only in the transient scope that it was made in");
}

/* Puts words, such as a place, before the pending error's message. */
PRINTF_LIKE(2) void prefix_error(sd_ctx *cx, const char *format, ...);

/* Clears the pending error if it is `error`, and says whether it did. */
bool recover(sd_ctx *cx, sd_error error);

#endif

/* The core that every reshape dialect shares.
 *
 * A cursor walks the input while the spec is read, and each entry's code names an action. Where the
 * action depends on the symbols, reading stops with a question, and is done again for each answer.
 */
#ifndef RESHAPE_RESHAPER_H
#define RESHAPE_RESHAPER_H

#include "expr/syntax.h"
#include "prove/facts.h"

#include <symdim/reshape.h>

enum action { REFUSE, SIZE, INFER, COPY, COPY_REST, MERGE, SPLIT, DROP };

enum { CODE_COUNT = 8, NO_AXIS = -1 };

struct dialect {
    const char *name;
    enum action actions[CODE_COUNT]; /* of 0, -1, ... -6, and of all that are lower */
    bool reversed;                   /* reads from the right */
    bool needs_entries;              /* an empty spec is a missing one */
    bool splits_share_inference;     /* a -1 in a split is the spec's only one */
    bool empty_copies_nothing;       /* 0 is a size if the input has no elements */
    bool empty_infers_zero;          /* -1 is 0 if the input has no elements */
    bool copies_cancel;              /* a copied dim may be 0 beside a -1 */
};

/* Whether `question` is at least 1, in the case being read. */
struct answer {
    sd_expr question;
    bool positive;
    const struct answer *previous;
};

struct reshaper {
    sd_ctx *cx;
    const struct dialect *dialect;
    sd_shape input, spec;
    cond_list *needs;
    const struct answer *answers;
    sd_expr question; /* at which reading stopped, or poison */
    int readings;
    int open_cases; /* whose results are yet to be joined with another's */
};

/* Dims being put together. */
struct sizes {
    int rank;
    int inferred;      /* the axis of the -1, or NO_AXIS */
    uint64_t may_be_0; /* the axes, as bits, that may be 0 beside a -1 */
    sd_expr dims[SD_MAX_RANK];
};

static inline sd_shape sizes_shape(const struct sizes *sizes)
{
    return (sd_shape){sizes->rank, sizes->dims};
}

static inline void reverse_dims(sd_expr *dims, int count)
{
    for (int low = 0, high = count - 1; low < high; low++, high--) {
        sd_expr dim = dims[low];
        dims[low] = dims[high];
        dims[high] = dim;
    }
}

static inline bool known_positive(sd_ctx *cx, sd_expr e)
{
    return (expr_is_inline(e) ? expr_constant(cx, e) : known_range(cx, e).low) > 0;
}

/* ---- dialects.c ---- */

/* The rules of a dialect, or NULL (and no error) if there is none of that number. */
const struct dialect *dialect_rules(sd_dialect dialect);
/* Reads the spec once. Returns false on failure, and also when it stops with a question. */
bool read_spec(struct reshaper *reshaper, struct sizes *out);

/* ---- counts.c ---- */

/* Fails with SD_ERR_IMPOSSIBLE, naming the input and the spec before the reason. */
PRINTF_LIKE(2) bool refuse(struct reshaper *reshaper, const char *reason, ...);
/* Solves the -1 among `parts`, if any, and requires their product to be that of `whole`. `what`
 * names `whole` in messages. */
bool match_counts(struct reshaper *reshaper, sd_shape whole, struct sizes *parts, const char *what);
/* The size of the -1 among `parts` where none of the others is 0. It is defined everywhere. */
sd_expr inferred_size(sd_ctx *cx, sd_shape whole, const struct sizes *parts);

/* ---- cases.c ---- */

/* Reads the spec in each case that matters and joins the results. Fails with SD_ERR_LIMIT if there
 * are too many cases, or if they differ in rank. */
bool read_all_cases(struct reshaper *reshaper, struct sizes *out);

#endif

/* What is inferred of a network, in tables beside it. */
#ifndef INFER_INFERENCE_H
#define INFER_INFERENCE_H

#include "infer/hazard.h"
#include "infer/interface.h"

#define LABEL "unk__"

/* A dim that holds unknowns, and the symbol unk__N that stands for it outside the library. */
struct label {
    sd_expr dim, symbol;
};

/* What was found of one value. */
struct finding {
    sd_tensor tensor;   /* NULL until it is inferred, and in a branch that never runs */
    uint32_t rank_note; /* if the rank is unknown: 1 + the index of the raw note that says why */
    basis basis;        /* what the description rests on */
    bool stood_in;      /* its declaration was taken for granted */
    bool misjudged;     /* onnxruntime may infer false sizes for it */
    bool evident;       /* or it finds its rank and constant dims by itself */
    bool spared;        /* its annotation could change how onnxruntime treats the model */
    sd_tensor as_made;  /* before the conditions of later nodes simplified it */
    sd_cond need; /* what its node requires beyond all earlier ones, or NULL; true if too large */
};

/* What serves one operation; either may be NULL. */
struct handler {
    const struct rule *rule;
    quirk *quirk;
};

/* What one inference produced. */
struct results {
    struct map work;          /* see work_of */
    struct finding *findings; /* by value */
    struct handler *handlers; /* by operation */
    bool current, conditions_tidied, unknowns_bounded;
    bool outdated; /* the sizes set may have made declarations false */
    uint32_t next_label;
    sd_expr series, owner; /* of its hidden symbols, and of its labels */
    struct arena arena;
    struct sd_note_list raw[TOPIC_COUNT];   /* as the rules gave them */
    struct sd_note_list shown[TOPIC_COUNT]; /* as callers get them */
    struct sd_note_list explanation, audit;
    VEC(struct label) labels;
    hazard_list hazards;
    VEC(const char *) sparings; /* warnings for when the model is written */
    struct map label_of;        /* from a dim to its label's symbol, and back */
    struct map unknown_note;    /* from a hidden symbol to 1 + the index of its raw note */
    struct map shown_tensors, declarations; /* by tensor id */
};

struct inference {
    sd_ctx *cx;
    struct network *net;
    size_t seat; /* 1 + its index in cx->seats, or 0 */

    VEC(struct input_dim) input_dims;
    struct table input_dim_table, alias_table; /* by name */
    struct setting *settings;                  /* one for each input dim; NULL if nothing is set */
    bool has_named_dims; /* some input dim's `named_dim` has been worked out */
    VEC(struct feed) feeds;
    uint32_t reached; /* how many of the main graph's nodes the latest walk got through */
    const struct graph_node *culprit; /* that the latest failed walk stopped at, in any graph */
    bool trusts_declared, running;
    bool is_draft; /* of a folding, which goes by no declared shape */

    struct results results;
};

/* The work that a node's rule, which has no row, stated when it last ran; or poison. */
static inline sd_expr work_of(const struct inference *inf, const struct graph_node *node)
{
    return (sd_expr)map_get(&inf->results.work, (uint64_t)node->id + 1);
}

static inline struct finding *finding_of(const struct inference *inf, const struct value *value)
{
    return &inf->results.findings[value - inf->net->values.at];
}

static inline const struct rule *rule_of(const struct inference *inf, const struct graph_node *node)
{
    return inf->results.handlers[node->operation->id].rule;
}

/* A function's body counts as one. */
static inline bool has_rule(const struct inference *inf, const struct graph_node *node)
{
    return rule_of(inf, node) || node->operation->function;
}

static inline struct setting setting_of(const struct inference *inf, const struct input_dim *dim)
{
    if (!inf->settings)
        return (struct setting){SD_POISON, SD_POISON};
    return (struct setting){dim->name ? inf->settings[dim->first].by_name : SD_POISON,
                            inf->settings[dim - inf->input_dims.at].by_axis};
}

/* Starts one that is all zeros. */
bool inference_start(struct inference *inf, struct network *net);
void inference_free(struct inference *inf);
void free_results(struct inference *inf);
/* Replaces the results. A failure is not diagnosed. */
bool run_inference(struct inference *inf);
/* The same, but only for the first `steps` nodes in the main graph's order. */
bool run_inference_until(struct inference *inf, uint32_t steps);

/* These two infer the model aside, under the facts in force, and leave the results as they are. */

/* Whether it is shown that no run succeeds, with nothing assumed. */
bool never_runs(struct inference *inf);
/* Appends a note for each node that needs `pin`, which equates a symbol with a constant. A node
 * counts as such if it would, were those before it mended to pass the symbol on. */
void find_pins(struct inference *inf, sd_cond pin, struct sd_note_list *nodes);

/* ---- identity.c ---- */

void take_seat(struct inference *inf);
void leave_seat(struct inference *inf);
/* The start of the series of hidden symbols for an inference that begins now. */
sd_expr series_of(struct inference *inf);
/* The next unk__N that nothing else in the context goes by. The tensors must be final. */
sd_expr new_label(struct inference *inf);

/* ---- results.c ---- */

/* Simplifies every tensor under the final facts, and labels the unknowns. */
void conclude(struct inference *inf, struct premises *premises);
/* The description with labels in place of unknowns. */
sd_tensor shown_tensor(struct inference *inf, sd_tensor tensor);
/* The same for a dim; poison if it holds an unknown and has no label. */
sd_expr shown_dim(const struct inference *inf, sd_expr dim);
/* The raw note on the newest unknown in `dim`, or NULL. */
const struct sd_remark *cause_of(struct inference *inf, sd_expr dim);
/* Fills in a note's node and operator from its origin. */
struct sd_remark with_node(struct inference *inf, struct sd_remark note);

#endif

/* The facts of a context, and the quick reasoning that is done with them.
 *
 * Facts are kept twice: as they were given, for the decision procedure and for checking
 * counterexamples, and digested into bounds, congruences and rewrites, for `simplify`. The files
 * are in facts/. */
#ifndef PROVE_FACTS_H
#define PROVE_FACTS_H

#include "expr/cond.h"

#include <symdim/prove.h>

/* What arithmetic on dims costs for each term, in the steps that budgets count. */
enum { DIM_STEPS = 24 };

/* ---- store.c ---- */

/* multiplier*atom == image, where the image does not hold the atom. */
struct rewrite {
    sd_expr multiplier, image;
};

/* symbol == modulus*quotient + residue, for a hidden symbol `quotient`. */
struct congruence {
    num modulus, residue;
    sd_expr symbol, quotient;
};

/* What is known of one atom. A sum or a monomial has one too, for its range. */
struct atom_facts {
    struct range range;           /* first, since the node's memo points here */
    struct rewrite rewrite;       /* if its multiplier is not poison */
    struct congruence congruence; /* if its modulus is not 0; kept under both of its symbols */
    uint32_t last_use;            /* of a symbol: 1 + the index of its newest entry in `uses` */
};

/* Where the store stands, for a scope to go back to. */
struct scope {
    size_t given, uses, trail;
    uint32_t stamp, congruence_count;
    const struct transient *transient; /* if it is such a scope */
};

struct facts {
    cond_list given; /* oldest first */
    VEC(struct use) uses;
    VEC(struct change) trail;
    VEC(struct scope) scopes;
    size_t first_change, first_given; /* those before these are suspended */
    struct map verdicts;              /* a cache for `holds`, by stamp and claim */
    struct map stamps; /* a cache of the stamp that comes next, by stamp and new fact */
    sd_cond incoming;  /* the fact that the changes under way follow from */
    uint32_t last_stamp, congruence_count;
    int rewrite_depth;
};

static inline uint64_t verdict_key(const sd_ctx *cx, sd_cond claim)
{
    return (uint64_t)cx->fact_stamp << 32 | claim->id;
}

/* The store, made on first use. NULL on failure. */
struct facts *facts_of(sd_ctx *cx);
/* Never NULL. */
const struct atom_facts *facts_of_atom(const sd_ctx *cx, sd_expr atom);
/* Stores the incoming fact as given. The next three store what follows from it. */
bool facts_record(sd_ctx *cx);
void facts_set_range(sd_ctx *cx, sd_expr primitive_part, struct range range);
void facts_set_rewrite(sd_ctx *cx, sd_expr atom, struct rewrite rewrite);
void facts_set_congruence(sd_ctx *cx, struct congruence congruence);
/* Ends the innermost scope, but keeps its facts. */
void facts_commit(sd_ctx *cx);
/* Sets all the facts aside until facts_resume; scopes opened in between must be closed by then. */
struct suspension {
    struct scope scope;
    size_t first_change, first_given;
};
struct suspension facts_suspend(sd_ctx *cx);
void facts_resume(sd_ctx *cx, struct suspension suspension);
/* Appends up to `limit` facts that mention `symbol`, newest first. */
void facts_on_symbol(sd_ctx *cx, sd_expr symbol, size_t limit, cond_list *out);
/* Appends up to `limit` facts that shared symbols link to `claim`, nearest first. Returns the
 * symbols of all these, which the caller frees. */
expr_list facts_about(sd_ctx *cx, sd_cond claim, size_t limit, cond_list *out);

/* Empties the caches of ../prove.c, and forgets its counterexample. */
void forget_proofs(sd_ctx *cx);

/* ---- learn.c ---- */

/* Adds a fact to the innermost scope, without looking for a contradiction. */
bool facts_add(sd_ctx *cx, sd_cond fact);

/* Makes `needed` a fact. Appends to `news`, unless that is NULL, the solved parts of it that were
 * not already known. Returns false, with no error, if it is shown never to hold. */
bool require(sd_ctx *cx, sd_cond needed, cond_list *news);

/* ---- simplify.c ---- */

sd_expr simplify_anew(sd_ctx *cx, sd_expr e);

/* A dim equal to `e` under the facts. Cheap and cached: it never calls the decision procedure. */
static inline sd_expr simplify(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    if (expr_is_small_int(e) || !cx->fact_stamp)
        return e;
    const struct memo *memo = expr_node(cx, e)->memo;
    return memo && memo->simplified_stamp == cx->fact_stamp ? memo->simplified
                                                            : simplify_anew(cx, e);
}

/* Bounds on `e` under the facts. Cheap and cached. */
struct range known_range(sd_ctx *cx, sd_expr e);

/* ---- quick.c ---- */

/* What bounds alone say of a comparison, or of a condition, wherever it is defined. */
enum truth quick_compare(sd_ctx *cx, sd_expr left, sd_relation relation, sd_expr right);
enum truth quick_truth(sd_ctx *cx, sd_cond cond);
/* Whether the facts are shown to imply `claim`: by bounds, or else by a short, cached run of the
 * decision procedure. This is the call for code that asks at every node. */
bool holds(sd_ctx *cx, sd_cond claim);

/* ---- solve.c ---- */

/* A condition equivalent to `cond` under the facts, in the form that a person would write. It is
 * &cond_true or &cond_false if that is quick to see. */
sd_cond solve(sd_ctx *cx, sd_cond cond);

/* ---- periodic.c ---- */

/* Several floors of one symbol as a multiple of a single one, if they are that; otherwise `e`. */
sd_expr as_one_floor(sd_ctx *cx, sd_expr e);

/* If `cond` is periodic in its one symbol, which has a lower bound, returns the symbol and stores
 * its least value that satisfies `cond`. Otherwise poison. */
sd_expr first_residue(sd_ctx *cx, sd_cond cond, num *low);

/* x % modulus == residue. */
struct residue_class {
    sd_expr symbol;
    num modulus, residue;
};

/* Decides a condition that is periodic in its one symbol, by trying every residue that the facts
 * allow. If the answer is MAYBE and they form one class, `class` gets it; otherwise modulus 0. */
enum truth solve_periodic(sd_ctx *cx, sd_cond cond, struct residue_class *class);

#endif

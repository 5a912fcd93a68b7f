/* The record of what one inference took for granted, and of what rests on it.
 *
 * A premise is one assumption of one node. Every fact and every result has a basis: a set that
 * holds each premise that it rests on, and may hold more. A node's result rests on its inputs, on
 * its own premises and on the facts that shared symbols link to its dims, since the prover reads no
 * others.
 *
 * Every function takes NULL for an inference that keeps no record. */
#ifndef RULE_PREMISES_H
#define RULE_PREMISES_H

#include "rule/tensor.h"

/* A set of premises; 0 is the empty one. */
typedef uint32_t basis;

/* Symbols are told apart by one bit of a word. Two that share a bit only make a basis larger. */
enum { SYMBOL_GROUPS = 64 };

struct premise {
    uint64_t key; /* the same whenever the node is inferred again and asks for the same */
    basis alone;
    size_t place; /* in `made` */
};

typedef VEC(struct premise) premise_list;

/* Start one as {cx, SIZE_MAX}. */
struct premises {
    sd_ctx *cx;
    size_t allowance;     /* no more than this many are admitted */
    premise_list made;    /* oldest first; cutting it short takes the others back */
    struct map withdrawn; /* the keys that are never admitted again */
    basis current;        /* of the node being inferred */
    size_t requests;      /* how often a node has asked to assume something, or has given a fact */
    VEC(struct premise_set) sets;
    struct map groups_of_tensor, groups_of_dim;
    struct {
        uint64_t linked; /* the groups that facts tie to this one */
        basis basis;     /* of those facts */
    } groups[SYMBOL_GROUPS];
};

static inline uint64_t premise_key(const void *node, uint64_t what)
{
    return hash_mix(hash_mix(0, (uintptr_t)node), what) | 1;
}

void premises_free(struct premises *premises);
/* Whether the current node may assume this. If so, it rests on it from now on. */
bool premise_admit(struct premises *premises, uint64_t key);
void rest_on_other(struct premises *premises, basis more);
void rest_on_symbols(struct premises *premises, sd_tensor tensor);

/* Makes the current node rest on all of `more`. */
static inline void rest_on(struct premises *premises, basis more)
{
    if (premises && more && more != premises->current)
        rest_on_other(premises, more);
}

/* The same for the facts about the symbols of a tensor. */
static inline void rest_on_facts(struct premises *premises, sd_tensor tensor)
{
    if (premises && premises->made.count && tensor && tensor->flags & SYMBOLIC)
        rest_on_symbols(premises, tensor);
}

/* Records that the current node has given a fact, and returns the fact's basis. */
basis premises_add_fact(struct premises *premises, sd_cond fact);

/* The premises in a basis, from the one at place `first` on, oldest first. */
premise_list premises_in(struct premises *premises, basis set, size_t first);

#endif

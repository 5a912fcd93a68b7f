/* Notes, as rules and the pass collect them. */
#ifndef RULE_NOTES_H
#define RULE_NOTES_H

#include "rule/premises.h"

#include <symdim/notes.h>

struct sd_remark {
    const char *text; /* NULL until it is shown, if it is that of `cond` */
    const char *node, *op, *tensor;
    sd_cond cond;
    sd_expr dim, bound;
    int axis;
    sd_verdict verdict;
    enum cause cause;   /* of an unknown */
    basis basis;        /* of a fact */
    bool given;         /* an assumption that is one of the caller's facts */
    const void *origin; /* the node, as whoever runs the rules knows it */
};

struct sd_note_list {
    struct sd_remark *at;
    size_t count, capacity;
};

enum { TOPIC_COUNT = SD_WARNINGS + 1 };

/* A note with no axis and the given fields. */
#define NOTE(...) ((struct sd_remark){.axis = -1, __VA_ARGS__})

#endif

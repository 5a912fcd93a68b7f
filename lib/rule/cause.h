/* Why a size or an element is not known. */
#ifndef RULE_CAUSE_H
#define RULE_CAUSE_H

/* Of several causes, the one to tell comes first. */
enum cause {
    CAUSE_DATA, /* the elements of an input */
    CAUSE_RANDOM,
    CAUSE_UNREAD, /* external data */
    CAUSE_LOOP,
    CAUSE_NO_RULE,
    CAUSE_INPUT_SHAPE, /* the real cause lies upstream */
    CAUSE_TOO_LARGE,
    CAUSE_OTHER, /* a rule says in words of its own */
    CAUSE_FLOATS,
    CAUSE_UNTRACKED,
    CAUSE_NONE /* all is known */
};

static inline enum cause first_cause(enum cause a, enum cause b)
{
    return a < b ? a : b;
}

/* The cause as a reason for a reader. */
const char *cause_text(enum cause cause);

#endif

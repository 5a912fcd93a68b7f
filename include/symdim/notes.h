/* What inference has to say besides shapes. Notes belong to the node or model that gave them, and
 * last until it is inferred again or freed. Names in them are raw: see sd_printable. */
#ifndef SYMDIM_NOTES_H
#define SYMDIM_NOTES_H

#include <symdim/prove.h>

/* A list of notes; NULL is an empty one. */
typedef const struct sd_note_list *sd_notes;

/* One note. The accessors give NULL, SD_POISON, -1 or SD_UNKNOWN for what a note does not have. */
typedef const struct sd_remark *sd_note;

/* The lists that inference makes. */
typedef enum sd_topic {
    SD_REQUIRES = 0, /* conditions without which no run succeeds: cond, node */
    SD_ASSUMES,      /* what was taken for granted: cond if it is one, node if there is one */
    SD_UNKNOWNS, /* the reasons for unknowns: dim, or tensor if even the rank is unknown; node */
    SD_WARNINGS  /* oddities of a model file or a node, such as an attribute that no rule reads */
} sd_topic;

/* How many notes the list has. */
SD_API size_t sd_notes_count(sd_notes notes);

/* One of them, or NULL past the end. */
SD_API sd_note sd_notes_at(sd_notes notes, size_t index);

/* The note in words, safe to show: a condition in Python syntax, a reason or a warning. */
SD_API const char *sd_note_text(sd_note note);

/* The name of the node that it is about. A node with no name goes by its first output. */
SD_API const char *sd_note_node(sd_note note);

/* That node's operator. */
SD_API const char *sd_note_operator(sd_note note);

/* The name of the tensor that it is about. */
SD_API const char *sd_note_tensor(sd_note note);

/* The axis of that tensor. */
SD_API int sd_note_axis(sd_note note);

/* The condition that it states. */
SD_API sd_cond sd_note_cond(sd_note note);

/* The dim that it is about. */
SD_API sd_expr sd_note_dim(sd_note note);

/* For a model's note on an unknown dim: a formula in the input dims that the dim never exceeds. */
SD_API sd_expr sd_note_bound(sd_note note);

/* For a note from sd_model_check: whether the declaration is confirmed, false or undecided. */
SD_API sd_verdict sd_note_verdict(sd_note note);

#endif

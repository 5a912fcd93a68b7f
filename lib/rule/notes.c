#include "rule/notes.h"

static sd_note or_blank(sd_note note)
{
    static const struct sd_remark blank = {.axis = -1};
    return note ? note : &blank;
}

size_t sd_notes_count(sd_notes notes)
{
    return notes ? notes->count : 0;
}

sd_note sd_notes_at(sd_notes notes, size_t index)
{
    return index < sd_notes_count(notes) ? &notes->at[index] : NULL;
}

const char *sd_note_text(sd_note note)
{
    return or_blank(note)->text;
}

const char *sd_note_node(sd_note note)
{
    return or_blank(note)->node;
}

const char *sd_note_operator(sd_note note)
{
    return or_blank(note)->op;
}

const char *sd_note_tensor(sd_note note)
{
    return or_blank(note)->tensor;
}

int sd_note_axis(sd_note note)
{
    return or_blank(note)->axis;
}

sd_cond sd_note_cond(sd_note note)
{
    return or_blank(note)->cond;
}

sd_expr sd_note_dim(sd_note note)
{
    return or_blank(note)->dim;
}

sd_expr sd_note_bound(sd_note note)
{
    return or_blank(note)->bound;
}

sd_verdict sd_note_verdict(sd_note note)
{
    return or_blank(note)->verdict;
}

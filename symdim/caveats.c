/* Why a count is not exact, for a reader. */
#include "planning.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_REASONS = 16, SHOWN_OPERATORS = 64 };

struct caveats {
    sd_ctx *cx;
    sd_notes notes;
    bool *told;
    size_t untold;
};

static const char *operator_of(sd_note note)
{
    return sd_note_operator(note) ? sd_note_operator(note) : "stored or fed";
}

/* Marks the notes that have the reason and operator of the one at `first`, and counts them. */
static size_t tell_alike(struct caveats *caveats, size_t first)
{
    sd_note like = sd_notes_at(caveats->notes, first);
    size_t count = 0;
    for (size_t i = first; i < sd_notes_count(caveats->notes); i++) {
        sd_note note = sd_notes_at(caveats->notes, i);
        if (!strcmp(sd_note_text(note), sd_note_text(like)) &&
            !strcmp(operator_of(note), operator_of(like))) {
            caveats->told[i] = true;
            count++;
        }
    }
    caveats->untold -= count;
    return count;
}

/* ", then 59 Conv, 3 Relu", for the later notes with the reason of the one at `first`. */
static void write_others(struct text *out, struct caveats *caveats, size_t first)
{
    const char *reason = sd_note_text(sd_notes_at(caveats->notes, first));
    for (size_t i = first + 1, shown = 0;
         i < sd_notes_count(caveats->notes) && shown < SHOWN_OPERATORS; i++) {
        sd_note note = sd_notes_at(caveats->notes, i);
        if (!caveats->told[i] && !strcmp(sd_note_text(note), reason))
            text_add(out, "%s %zu %s", shown++ ? "," : "; likewise", tell_alike(caveats, i),
                     sd_printable(caveats->cx, operator_of(note)));
    }
}

static void print_caveat(struct caveats *caveats, size_t index, const char *lead, bool alone)
{
    sd_ctx *cx = caveats->cx;
    sd_note note = sd_notes_at(caveats->notes, index);
    struct text text = {cx};
    if (sd_note_node(note))
        text_add(&text, "%s (%s)", sd_printable(cx, sd_note_node(note)),
                 sd_printable(cx, sd_note_operator(note)));
    else
        text_add(&text, "%s",
                 sd_note_tensor(note) ? sd_printable(cx, sd_note_tensor(note)) : "an input");
    text_add(&text, ": %s", sd_note_text(note));
    caveats->untold--;
    if (!alone)
        write_others(&text, caveats, index);
    text_print(&text, lead);
}

void print_caveats(sd_ctx *cx, const sd_cost *cost, sd_measure measure, bool all)
{
    static const char indent[] = "               ";
    sd_accuracy accuracy = sd_cost_accuracy(cost, measure);
    const char *lead = accuracy == SD_PARTIAL ? "  not counted  " : "  because of   ";
    sd_notes notes = sd_cost_caveats(cost, measure, accuracy);
    size_t count = sd_notes_count(notes);
    struct caveats caveats = {cx, notes, calloc(count + 1, sizeof(bool)), count};
    for (size_t i = 0, lines = 0; caveats.told && i < count && (all || lines < SHOWN_REASONS); i++)
        if (!caveats.told[i])
            print_caveat(&caveats, i, lines++ ? indent : lead, all);
    if (caveats.untold)
        printf("%sand %zu more, which cost --all lists\n", indent, caveats.untold);
    free(caveats.told);
}

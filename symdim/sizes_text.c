/* The legal sizes, for a reader. */
#include "planning.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_COLUMN = 24, SHOWN_RUNS = 3, MAX_TRIED_VALUES = 1 << 12 };

void print_condition(const struct plan *plan, const char *indent, sd_note note)
{
    sd_ctx *cx = plan->cx;
    struct text text = {cx};
    const char *condition = readable(plan->model, sd_note_text(note));
    const char *verb = sd_note_verdict(note) == SD_PROVED ? "required by" : "assumed for";
    const char *node = sd_printable(cx, sd_note_node(note)),
               *op = sd_printable(cx, sd_note_operator(note));
    text_add(&text, "%s", condition);
    if (!sd_note_node(note)) {
        text_print(&text, indent);
        return;
    }
    char deeper[LINE_WIDTH];
    if (strlen(indent) + strlen(condition) + strlen(verb) + strlen(node) + strlen(op) +
            strlen(",   ()") >
        LINE_WIDTH) {
        text_print(&text, indent);
        snprintf(deeper, sizeof deeper, "%s  ", indent);
        indent = deeper;
    } else {
        text_add(&text, ", ");
    }
    text_add(&text, "%s %s (%s)", verb, node, op);
    text_print(&text, indent);
}

static const char *limit_text(const struct plan *plan, size_t dim, sd_limit limit)
{
    sd_expr value = sd_sizes_limit(plan->sizes, dim, limit);
    return value ? sd_text(plan->cx, value) : NULL;
}

static bool limit_value(const struct plan *plan, size_t dim, sd_limit limit, int64_t *value)
{
    sd_expr e = sd_sizes_limit(plan->sizes, dim, limit);
    return e && sd_to_int(plan->cx, e, value);
}

/* The one symbol of a condition, or poison. */
static sd_expr only_symbol(sd_ctx *cx, sd_note note)
{
    sd_expr symbol = SD_POISON;
    return sd_cond_symbols(cx, sd_note_cond(note), &symbol, 1) == 1 ? symbol : SD_POISON;
}

static bool has_gaps(const struct plan *plan, size_t dim)
{
    sd_notes unsaid = sd_sizes_conditions(plan->sizes);
    for (size_t i = 0; i < sd_notes_count(unsaid); i++)
        if (only_symbol(plan->cx, sd_notes_at(unsaid, i)) == plan->dims[dim])
            return true;
    return false;
}

static bool meets_own_conditions(const struct plan *plan, size_t dim, int64_t value)
{
    sd_notes unsaid = sd_sizes_conditions(plan->sizes);
    bool holds = !sd_status(plan->cx);
    for (size_t i = 0; holds && i < sd_notes_count(unsaid); i++) {
        sd_note note = sd_notes_at(unsaid, i);
        if (only_symbol(plan->cx, note) == plan->dims[dim] &&
            !sd_cond_evaluate(plan->cx, sd_note_cond(note), 1, &plan->dims[dim], &value, &holds)) {
            sd_clear_error(plan->cx); /* it divides by zero */
            holds = false;
        }
    }
    return holds;
}

/* "25 to 32, 57 to 64, 89 to 96, ...", for values that are not evenly spaced. */
static void write_runs(struct text *out, const struct plan *plan, size_t dim, int64_t least,
                       int64_t step)
{
    int64_t greatest = INT64_MAX, first = -1, runs = 0;
    bool bounded = limit_value(plan, dim, SD_GREATEST, &greatest);
    for (int64_t i = 0, value = least; i < MAX_TRIED_VALUES && runs < SHOWN_RUNS;
         i++, value += step) {
        bool legal = value <= greatest && meets_own_conditions(plan, dim, value);
        if (!legal && first >= 0) {
            text_add(out, "%s%lld", runs++ ? ", " : "", (long long)first);
            if (first < value - step)
                text_add(out, " to %lld", (long long)(value - step));
        }
        first = !legal ? -1 : first < 0 ? value : first;
        if (value > greatest)
            return;
    }
    if (first >= 0)
        text_add(out, "%s%lld", runs ? ", " : "", (long long)first);
    if (bounded)
        text_add(out, ", ... up to %lld", (long long)greatest);
    else
        text_add(out, ", ...");
}

static void write_values(struct text *out, const struct plan *plan, size_t dim)
{
    const char *least = limit_text(plan, dim, SD_LEAST),
               *greatest = limit_text(plan, dim, SD_GREATEST);
    int64_t step = 1, low = 0;
    limit_value(plan, dim, SD_STEP, &step);
    if (!least) {
        text_add(out, "undecided");
        return;
    }
    if (!step) {
        bool pinned = sd_notes_count(sd_sizes_reasons(plan->sizes, dim, SD_STEP));
        text_add(out, "%s %s", pinned ? "is pinned to" : "only", least);
        return;
    }
    if (has_gaps(plan, dim) && limit_value(plan, dim, SD_LEAST, &low) && low >= 0 &&
        low < INT32_MAX && step < INT32_MAX)
        write_runs(out, plan, dim, low, step);
    else if (greatest)
        text_add(out, "%s to %s", least, greatest);
    else
        text_add(out, "%s or more", least);
    if (step > 1)
        text_add(out, ", in steps of %lld", (long long)step);
    if (!sd_sizes_tight(plan->sizes, dim))
        text_add(out, ", or fewer: the limits are not shown to be reached");
}

static bool same_note(sd_note a, sd_note b)
{
    return sd_note_cond(a) == sd_note_cond(b) &&
           !strcmp(or_unknown(sd_note_node(a)), or_unknown(sd_note_node(b)));
}

/* Whether a note is among the reasons for the limits from `first` on, or is an unsaid condition. */
static bool is_told_later(const struct plan *plan, size_t dim, int first, sd_note note)
{
    for (int limit = first; limit <= SD_STEP + 1; limit++) {
        sd_notes notes = limit > SD_STEP ? sd_sizes_conditions(plan->sizes)
                                         : sd_sizes_reasons(plan->sizes, dim, (sd_limit)limit);
        for (size_t i = 0; i < sd_notes_count(notes); i++)
            if (same_note(note, sd_notes_at(notes, i)))
                return true;
    }
    return false;
}

static void print_dim(const struct plan *plan, size_t dim, int width)
{
    sd_ctx *cx = plan->cx;
    struct text text = {cx};
    char lead[NAME_COLUMN + 8];
    const char *name = dim_text(plan, plan->dims[dim]);
    if (strlen(name) > NAME_COLUMN)
        puts(name);
    snprintf(lead, sizeof lead, "%-*s  ", width, strlen(name) > NAME_COLUMN ? "" : name);
    write_values(&text, plan, dim);
    text_print(&text, lead);
    for (sd_limit limit = SD_LEAST; limit <= SD_STEP; limit++) {
        sd_notes reasons = sd_sizes_reasons(plan->sizes, dim, limit);
        for (size_t i = 0; i < sd_notes_count(reasons); i++)
            if (!is_told_later(plan, dim, (int)limit + 1, sd_notes_at(reasons, i)))
                print_condition(plan, "  ", sd_notes_at(reasons, i));
    }
    sd_notes unsaid = sd_sizes_conditions(plan->sizes);
    for (size_t i = 0; i < sd_notes_count(unsaid); i++)
        if (only_symbol(cx, sd_notes_at(unsaid, i)) == plan->dims[dim])
            print_condition(plan, "  ", sd_notes_at(unsaid, i));
}

static void print_ties(const struct plan *plan)
{
    sd_notes unsaid = sd_sizes_conditions(plan->sizes);
    const char *title = "together\n";
    for (size_t i = 0; i < sd_notes_count(unsaid); i++) {
        if (!only_symbol(plan->cx, sd_notes_at(unsaid, i))) {
            fputs(title, stdout);
            print_condition(plan, "  ", sd_notes_at(unsaid, i));
            title = "";
        }
    }
}

static void print_stand_ins(const struct plan *plan)
{
    struct text text = {plan->cx};
    size_t count = 0;
    for (size_t i = 0; i < plan->dim_count; i++)
        count += sd_sizes_open(plan->sizes, i);
    if (!count)
        return;
    text_add(&text, "give --range for ");
    for (size_t i = 0, listed = 0; i < plan->dim_count; i++)
        if (sd_sizes_open(plan->sizes, i))
            text_add(&text, "%s%s",
                     !listed++         ? ""
                     : listed == count ? " and "
                                       : ", ",
                     dim_text(plan, plan->dims[i]));
    text_add(&text, ": %s",
             count > 1 ? "their greatest sizes here are only stand-ins"
                       : "its greatest size here is only a stand-in");
    text_print(&text, "  ");
}

static void print_profile(const struct plan *plan)
{
    for (sd_point point = SD_SMALLEST; point <= SD_LARGEST; point++) {
        char *word = trtexec_option(plan, point, true);
        if (!word)
            return;
        printf("%s  %s\n", point == SD_SMALLEST ? "legal shapes for trtexec\n" : "", word);
        free(word);
    }
    print_stand_ins(plan);
}

static void print_nearest(const struct plan *plan)
{
    sd_notes reasons = sd_sizes_conditions(plan->sizes);
    puts("none of these sizes is legal");
    for (size_t i = 0; i < sd_notes_count(reasons); i++)
        print_condition(plan, "  ", sd_notes_at(reasons, i));
    for (size_t i = 0; i < plan->dim_count; i++) {
        const char *below = limit_text(plan, i, SD_NEAREST_BELOW),
                   *above = limit_text(plan, i, SD_NEAREST_ABOVE);
        if (below || above)
            printf("nearest legal %s: %s%s%s\n", dim_text(plan, plan->dims[i]), below ? below : "",
                   below && above ? " or " : "", above ? above : "");
    }
}

void print_sizes(const struct plan *plan)
{
    int width = 0;
    if (sd_sizes_exist(plan->sizes) == SD_REFUTED) {
        print_nearest(plan);
        return;
    }
    for (size_t i = 0; i < plan->dim_count; i++) {
        int length = (int)strnlen(dim_text(plan, plan->dims[i]), NAME_COLUMN + 1);
        width = length > width && length <= NAME_COLUMN ? length : width;
    }
    if (!plan->dim_count)
        puts("the inputs have no dims to choose");
    for (size_t i = 0; i < plan->dim_count; i++)
        print_dim(plan, i, width);
    print_ties(plan);
    print_profile(plan);
}

/* The result of `symdim cost` for a reader. */
#include "planning.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHOWN_ROWS = 5,      /* of each list, unless all are wanted */
    SHOWN_FORMULA = 320, /* characters of one formula, likewise */
    BAR_WIDTH = 16,
    NAME_WIDTH = 44
};

struct report {
    const struct plan *plan;
    sd_ctx *cx;
    const sd_cost *cost;
    bool all;
};

/* An amount at the typical sizes, or -1. */
static double typical(const struct report *report, sd_expr e)
{
    double value = magnitude(report->cx, e);
    return value >= 0
               ? value
               : magnitude(report->cx, sd_sizes_evaluate(report->plan->sizes, SD_TYPICAL, e));
}

static struct amount amount_of(sd_measure measure, double value)
{
    return value < 0 ? (struct amount){"?"} : (measure == SD_MACS ? as_count : as_bytes)(value);
}

/* A number with its unit and all its digits, or a formula. */
static void write_value(struct text *out, const struct report *report, sd_measure measure,
                        sd_expr e)
{
    double value = magnitude(report->cx, e);
    const char *text = dim_text(report->plan, e);
    if (value >= 0)
        text_add(out, "%s", amount_of(measure, value).text);
    if (value >= 1000)
        text_add(out, " (%s)", text);
    else if (value < 0 && (report->all || strlen(text) <= SHOWN_FORMULA))
        text_add(out, "%s", text);
    else if (value < 0)
        text_add(out, "a formula of %zu characters, which --all prints", strlen(text));
}

/* ---- Rankings ---- */

struct row {
    const char *name, *op; /* either may be NULL */
    sd_expr formula;
    double value;
    size_t place, count;
};

struct rows {
    struct row *at;
    size_t count;
    double sum;
};

static int by_value(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    return left->value != right->value
               ? (left->value < right->value) - (left->value > right->value)
               : (left->place > right->place) - (left->place < right->place);
}

static int by_operator(const void *a, const void *b)
{
    int order = strcmp(((const struct row *)a)->op, ((const struct row *)b)->op);
    return order ? order : by_value(a, b); /* so that sums round alike, whatever qsort does */
}

/* The notes with their amounts, the greatest first. The caller frees the list. */
static struct rows ranked(const struct report *report, sd_breakdown breakdown)
{
    sd_notes notes = sd_cost_breakdown(report->cost, breakdown);
    struct rows rows = {calloc(sd_notes_count(notes) + 1, sizeof *rows.at)};
    for (; rows.at && rows.count < sd_notes_count(notes); rows.count++) {
        sd_note note = sd_notes_at(notes, rows.count);
        struct row *row = &rows.at[rows.count];
        *row = (struct row){sd_note_node(note) ? sd_note_node(note) : sd_note_tensor(note),
                            sd_note_operator(note),
                            sd_note_dim(note),
                            typical(report, sd_note_dim(note)),
                            rows.count,
                            1};
        rows.sum += row->value > 0 ? row->value : 0;
    }
    if (rows.at)
        qsort(rows.at, rows.count, sizeof *rows.at, by_value);
    return rows;
}

/* The end of a name tells the most, so a long one loses its start. Returns the columns taken. */
static int print_name(const char *name, int room)
{
    int columns = 0;
    for (const char *at = name; *at; at++)
        columns += (*at & 0xc0) != 0x80;
    if (columns > room) {
        fputs("...", stdout);
        for (columns += 3; *name && (columns > room || (*name & 0xc0) == 0x80); name++)
            columns -= (*name & 0xc0) != 0x80;
    }
    fputs(name, stdout);
    return columns;
}

static void print_share(const struct report *report, const struct row *row, double sum)
{
    sd_ctx *cx = report->cx;
    const char *op = sd_printable(cx, row->op);
    double share = sum > 0 && row->value > 0 ? row->value / sum : 0;
    int bar = (int)(share * BAR_WIDTH + 0.5), op_width = (int)strnlen(op, NAME_WIDTH / 2);
    printf("  %7s %5.1f%% %-*.*s ", amount_of(SD_MACS, row->value).text, 100 * share, BAR_WIDTH,
           share > 0 && !bar ? 1 : bar, bar ? "################" : ".");
    if (row->name) {
        print_name(sd_printable(cx, row->name), NAME_WIDTH - op_width - 1);
        fputs(" (", stdout);
        print_name(op, op_width);
        puts(")");
    } else {
        print_name(op, NAME_WIDTH - 16);
        printf(", %zu node%s\n", row->count, row->count == 1 ? "" : "s");
    }
}

static void print_shares(const struct report *report, const char *title, struct rows rows)
{
    size_t shown = 0, rest = 0;
    double left = 0;
    puts(title);
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.at[i].value > 0 && (report->all || shown++ < SHOWN_ROWS)) {
            print_share(report, &rows.at[i], rows.sum);
        } else if (rows.at[i].value > 0) {
            left += rows.at[i].value;
            rest++;
        }
    }
    if (rest)
        printf("  %7s %5.1f%% %*s %zu more\n", as_count(left).text, 100 * left / rows.sum,
               BAR_WIDTH, "", rest);
}

static void merge_operators(struct rows *rows)
{
    size_t count = 0;
    while (rows->count && rows->at[rows->count - 1].value <= 0)
        rows->count--;
    qsort(rows->at, rows->count, sizeof *rows->at, by_operator);
    for (size_t i = 0; i < rows->count; i++) {
        if (count && !strcmp(rows->at[count - 1].op, rows->at[i].op)) {
            rows->at[count - 1].value += rows->at[i].value;
            rows->at[count - 1].count++;
        } else {
            rows->at[count] =
                (struct row){NULL, rows->at[i].op, SD_POISON, rows->at[i].value, count, 1};
            count++;
        }
    }
    rows->count = count;
    qsort(rows->at, rows->count, sizeof *rows->at, by_value);
}

static void print_where_macs_go(const struct report *report)
{
    struct rows rows = ranked(report, SD_NODE_MACS);
    bool partial = sd_cost_accuracy(report->cost, SD_MACS) == SD_PARTIAL;
    if (rows.at && rows.sum > 0) {
        print_shares(report, partial ? "counted macs by node" : "macs by node", rows);
        merge_operators(&rows);
        print_shares(report, partial ? "counted macs by operator" : "macs by operator", rows);
        if (rows.sum > 1.001 * typical(report, sd_cost_counted(report->cost, SD_MACS)))
            puts("the shares are of all branches together, though a run takes only some");
    }
    free(rows.at);
}

/* ---- Totals ---- */

static const char *qualifier(const struct report *report, sd_measure measure)
{
    static const char *const words[] = {"unknown; the part that was counted is ", "at most ", ""};
    return words[sd_cost_accuracy(report->cost, measure)];
}

static void write_place(struct text *out, sd_ctx *cx, const struct row *row)
{
    if (row->name)
        text_add(out, "at %s (%s)", sd_printable(cx, row->name), sd_printable(cx, row->op));
}

static void print_total(const struct report *report, const char *lead, sd_measure measure)
{
    struct text text = {report->cx};
    text_add(&text, "%s", qualifier(report, measure));
    write_value(&text, report, measure, sd_cost_counted(report->cost, measure));
    text_print(&text, lead);
    print_caveats(report->cx, report->cost, measure, report->all);
}

static void print_peak(const struct report *report, struct rows peaks)
{
    struct text text = {report->cx};
    const char *lead = "peak     ", *words = qualifier(report, SD_PEAK_BYTES);
    if (peaks.count > 1) {
        printf("%s%sthe greatest of\n", lead, words);
        lead = "         ";
        words = "";
    }
    for (size_t i = 0; i < peaks.count && (report->all || i < SHOWN_ROWS); i++) {
        text_add(&text, "%s", words);
        write_value(&text, report, SD_PEAK_BYTES, peaks.at[i].formula);
        text_print(&text, lead);
        if (peaks.at[i].name) {
            write_place(&text, report->cx, &peaks.at[i]);
            text_print(&text, "           ");
        }
    }
    if (peaks.count > SHOWN_ROWS && !report->all)
        printf("%sand %zu more, which --all lists and --range may rule out\n", lead,
               peaks.count - SHOWN_ROWS);
    print_caveats(report->cx, report->cost, SD_PEAK_BYTES, report->all);
}

/* ---- Inputs and outputs ---- */

static bool same_bytes(sd_note a, sd_note b)
{
    return sd_note_dim(a) == sd_note_dim(b) && sd_note_verdict(a) == sd_note_verdict(b);
}

static void print_port(const struct report *report, sd_note port, size_t count)
{
    struct text text = {report->cx};
    sd_expr bytes = sd_note_dim(port);
    text_add(&text, "%s", sd_printable(report->cx, sd_note_tensor(port)));
    if (count > 1)
        text_add(&text, " and %zu more", count - 1);
    text_add(&text, "%s",
             !bytes                               ? ": unknown"
             : sd_note_verdict(port) == SD_PROVED ? ": "
                                                  : ": at most ");
    if (bytes)
        write_value(&text, report, SD_PEAK_BYTES, bytes);
    if (bytes && count > 1) {
        text_add(&text, " each, ");
        write_value(&text, report, SD_PEAK_BYTES,
                    sd_mul(report->cx, bytes, sd_int(report->cx, (int64_t)count)));
        text_add(&text, " in all");
    }
    text_print(&text, "  ");
}

/* Neighbours of one size share a line, which shows a cache as a whole. */
static void print_ports(const struct report *report, const char *title, sd_breakdown breakdown)
{
    sd_notes ports = sd_cost_breakdown(report->cost, breakdown);
    fputs(sd_notes_count(ports) ? title : "", stdout);
    for (size_t i = 0, count; i < sd_notes_count(ports); i += count) {
        sd_note port = sd_notes_at(ports, i);
        for (count = 1; !report->all && i + count < sd_notes_count(ports) &&
                        same_bytes(port, sd_notes_at(ports, i + count));)
            count++;
        count = count > 2 ? count : 1;
        print_port(report, port, count);
    }
}

/* ---- The whole ---- */

static void print_example(const struct report *report, struct rows peaks)
{
    struct text text = {report->cx};
    const struct plan *plan = report->plan;
    write_point(&text, plan, SD_TYPICAL);
    text_print(&text, "for example, at ");
    for (sd_measure measure = SD_MACS; measure <= SD_PEAK_BYTES; measure += 2) {
        text_add(&text, "%s%s", qualifier(report, measure),
                 amount_of(measure, typical(report, sd_cost_counted(report->cost, measure))).text);
        if (measure == SD_PEAK_BYTES && peaks.count && peaks.at[0].name) {
            text_add(&text, ", ");
            write_place(&text, report->cx, &peaks.at[0]);
        }
        text_print(&text, measure == SD_MACS ? "  macs   " : "  peak   ");
    }
}

static void print_every_node(const struct report *report)
{
    sd_notes macs = sd_cost_breakdown(report->cost, SD_NODE_MACS),
             bytes = sd_cost_breakdown(report->cost, SD_NODE_BYTES);
    puts("     macs     alive  node, in the order of a run");
    for (size_t i = 0; i < sd_notes_count(macs); i++) {
        sd_note note = sd_notes_at(macs, i);
        printf("  %7s %9s  %s (%s)\n", amount_of(SD_MACS, typical(report, sd_note_dim(note))).text,
               amount_of(SD_PEAK_BYTES, typical(report, sd_note_dim(sd_notes_at(bytes, i)))).text,
               sd_printable(report->cx, sd_note_node(note)),
               sd_printable(report->cx, sd_note_operator(note)));
    }
}

void print_cost(const struct plan *plan, const sd_cost *cost, bool all)
{
    struct report report = {plan, plan->cx, cost, all};
    struct rows peaks = ranked(&report, SD_PEAK_NODES);
    print_total(&report, "macs     ", SD_MACS);
    print_total(&report, "weights  ", SD_WEIGHT_BYTES);
    print_peak(&report, peaks);
    print_ports(&report, "bytes of the inputs\n", SD_INPUT_BYTES);
    print_ports(&report, "bytes of the outputs\n", SD_OUTPUT_BYTES);
    if (plan->dim_count && sd_sizes_exist(plan->sizes) == SD_PROVED) {
        putchar('\n');
        print_example(&report, peaks);
    }
    print_where_macs_go(&report);
    if (all)
        print_every_node(&report);
    print_short_names(plan->cx, plan->model);
    free(peaks.at);
}

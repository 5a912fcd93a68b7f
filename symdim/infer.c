#include "command.h"

#include <string.h>

enum { NAME_COLUMN = 28, MAX_CAUSES = 16, MAX_SHOWN_VALUES = 8, MAX_NODES = 4 };

static void print_values(sd_ctx *cx, sd_model *model, sd_tensor tensor)
{
    size_t count = sd_tensor_value_count(tensor);
    for (size_t i = 0; i < count && i < MAX_SHOWN_VALUES; i++) {
        sd_expr dim = sd_tensor_value(cx, tensor, i);
        double number;
        fputs(i ? ", " : " = [", stdout);
        if (sd_tensor_float(cx, tensor, i, &number))
            printf("%g", number);
        else
            fputs(dim ? readable(model, sd_text(cx, dim)) : "?", stdout);
    }
    fputs(count > MAX_SHOWN_VALUES ? ", ...]\n" : count ? "]\n" : "\n", stdout);
}

static void print_tensor(sd_ctx *cx, sd_model *model, const char *name, size_t width,
                         sd_tensor tensor)
{
    const char *text = readable(model, sd_tensor_text(cx, tensor));
    if ((strlen(name) > width ? strlen(name) : width) + strlen(text) + 4 > LINE_WIDTH)
        printf("  %s\n      %s", name, text);
    else
        printf("  %-*s  %s", (int)width, name, text);
    print_values(cx, model, tensor);
}

static void print_tensors(sd_ctx *cx, sd_model *model, const char *title, unsigned role,
                          bool only_visited)
{
    size_t width = 0;
    for (size_t place = 0, i; next_tensor(model, role, &place, &i);) {
        size_t length = strlen(or_unknown(sd_model_tensor_name(model, i)));
        width = length > width && length <= NAME_COLUMN ? length : width;
    }
    for (size_t place = 0, i; next_tensor(model, role, &place, &i);) {
        if (only_visited && sd_model_tensor_precision(model, i) == SD_SHAPE_UNVISITED)
            continue;
        fputs(title, stdout);
        title = "";
        print_tensor(cx, model, sd_printable(cx, sd_model_tensor_name(model, i)), width,
                     sd_model_tensor(model, i));
    }
}

/* How much to show of a chain of equal axes, which may name every input. */
static int shown_length(sd_note note, const char *text, bool all)
{
    static const char link[] = "] == ";
    const char *end = text + strlen(text);
    if (all || sd_note_cond(note) || sd_note_node(note) || end - text <= LINE_WIDTH - 2)
        return (int)(end - text);
    for (const char *at = strstr(text, link);
         at && (at = strstr(at + 1, link)) && at + strlen("  ] == ...") <= text + LINE_WIDTH;)
        end = at + strlen(link);
    return (int)(end - text);
}

/* Lists the other nodes that have the condition of note `first`, and returns their number. */
static size_t print_other_nodes(sd_ctx *cx, sd_notes notes, size_t first, bool all)
{
    sd_cond cond = sd_note_cond(sd_notes_at(notes, first));
    size_t others = 0;
    for (sd_note note; cond && sd_note_cond(note = sd_notes_at(notes, first + others + 1)) == cond;)
        if (++others < MAX_NODES || all)
            print_node(cx, note, printf("    and"));
    if (others >= MAX_NODES && !all)
        printf("    and  at %zu more, which --all lists\n", others + 1 - MAX_NODES);
    return others;
}

/* Notes with no node are short, and share lines. */
void print_conditions(sd_ctx *cx, sd_model *model, const char *title, sd_notes notes, bool all)
{
    int column = 0;
    fputs(sd_notes_count(notes) ? title : "", stdout);
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_note note = sd_notes_at(notes, i);
        const char *text = readable(model, sd_note_text(note));
        if (column && (sd_note_node(note) || (size_t)column + strlen(text) + 2 > LINE_WIDTH)) {
            putchar('\n');
            column = 0;
        }
        int length = shown_length(note, text, all);
        column += printf("%s%.*s%s", column ? ", " : "  ", length, text, text[length] ? "..." : "");
        if (sd_note_node(note)) {
            print_node(cx, note, column);
            i += print_other_nodes(cx, notes, i, all);
            column = 0;
        }
    }
    fputs(column ? "\n" : "", stdout);
}

static bool same_cause(sd_note a, sd_note b)
{
    return !strcmp(sd_note_text(a), sd_note_text(b)) &&
           !strcmp(or_unknown(sd_note_operator(a)), or_unknown(sd_note_operator(b)));
}

static void print_unknown(sd_ctx *cx, sd_model *model, sd_note note, size_t others)
{
    int column = sd_note_dim(note)
                     ? printf("  %s", or_unknown(sd_text(cx, sd_note_dim(note))))
                     : printf("  the rank of %s", sd_printable(cx, sd_note_tensor(note)));
    if (sd_note_bound(note))
        column += printf(" <= %s", readable(model, sd_text(cx, sd_note_bound(note))));
    if (others)
        column += printf("%s and %zu more", sd_note_bound(note) ? "," : "", others);
    print_node(cx, note, print_reason(note, column));
}

/* One line for each operator and reason, unless every unknown is wanted. */
static void print_unknowns(sd_ctx *cx, sd_model *model, sd_notes notes, bool all)
{
    struct {
        sd_note first;
        size_t others;
    } causes[MAX_CAUSES];
    size_t count = 0, unlisted = 0;
    fputs(sd_notes_count(notes) ? "unknown\n" : "", stdout);
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_note note = sd_notes_at(notes, i);
        size_t k = 0;
        while (k < count && !same_cause(causes[k].first, note))
            k++;
        if (all) {
            print_unknown(cx, model, note, 0);
        } else if (k < count) {
            causes[k].others++;
        } else if (count < MAX_CAUSES) {
            causes[count].first = note;
            causes[count++].others = 0;
        } else {
            unlisted++;
        }
    }
    for (size_t k = 0; k < count; k++)
        print_unknown(cx, model, causes[k].first, causes[k].others);
    if (unlisted)
        printf("  and %zu more, which --all lists\n", unlisted);
}

static void print_totals(sd_model *model)
{
    size_t counts[SD_SHAPE_UNVISITED + 1] = {0}, total = 0;
    for (size_t i = 0; i < sd_model_tensor_count(model); i++) {
        if (!(sd_model_tensor_role(model, i) & (SD_INPUT | SD_INITIALIZER))) {
            counts[sd_model_tensor_precision(model, i)]++;
            total++;
        }
    }
    printf("%zu of %zu tensors are exact", counts[SD_SHAPE_EXACT],
           total - counts[SD_SHAPE_UNVISITED]);
    if (counts[SD_SHAPE_PARTIAL])
        printf(", %zu with unknown dims", counts[SD_SHAPE_PARTIAL]);
    if (counts[SD_SHAPE_UNKNOWN])
        printf(", %zu of unknown rank", counts[SD_SHAPE_UNKNOWN]);
    putchar('\n');
}

static void print_inference(sd_ctx *cx, sd_model *model, bool all)
{
    print_tensors(cx, model, "inputs\n", SD_INPUT, false);
    if (all) {
        print_tensors(cx, model, "initializers\n", SD_INITIALIZER, false);
        print_tensors(cx, model, "tensors\n", 0, false);
    }
    print_tensors(cx, model, "outputs\n", SD_OUTPUT, false);
    print_conditions(cx, model, "requires\n", sd_model_notes(model, SD_REQUIRES), all);
    print_conditions(cx, model, "assumes\n", sd_model_notes(model, SD_ASSUMES), all);
    print_unknowns(cx, model, sd_model_notes(model, SD_UNKNOWNS), all);
    print_short_names(cx, model);
    print_totals(model);
}

static void print_tensors_so_far(const struct arguments *arguments, sd_model *model)
{
    print_tensors(arguments->cx, model, "inputs\n", SD_INPUT, true);
    print_tensors(arguments->cx, model, "initializers\n", SD_INITIALIZER, true);
    print_tensors(arguments->cx, model, "tensors\n", 0, true);
    print_tensors(arguments->cx, model, "outputs\n", SD_OUTPUT, true);
    print_short_names(arguments->cx, model);
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    sd_model *model = infer_model(arguments, arguments->operands[0]);
    if (option(arguments, "all") && !arguments->json && !option(arguments, "output"))
        report_up_to_failure(arguments, model, print_tensors_so_far);
    bool reports = save_model(arguments, model, option(arguments, "overwrite") ? SD_OVERWRITE : 0);
    if (reports && arguments->json)
        write_inference_json(cx, model);
    else if (reports)
        print_inference(cx, model, option(arguments, "all"));
    close_model(model);
    return EXIT_DONE;
}

static const struct flag flags[] = {
    {"output", "FILE", "write the model with every shape annotated;\n- is standard output"},
    SET_FLAG,
    TRUST_FLAG,
    {"all", NULL, "list every tensor and every unknown"},
    {"overwrite", NULL, "also replace the names given to output dims"},
    {NULL},
};

const struct command infer_command = {
    "infer",
    "MODEL",
    "infer the shape of every tensor in an ONNX model",
    "Infers every tensor's shape as formulas in the input dims, and reports the sizes\n"
    "that the model requires. The exit status is 1 if it cannot run.\n\n"
    "  $ symdim infer model.onnx -o annotated.onnx\n"
    "  $ symdim infer model.onnx --set batch=1 --set total=past+seq -o fixed.onnx\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};

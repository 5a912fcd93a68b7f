#include "command.h"

#include <string.h>

static const struct {
    const char *key, *words;
} removals[] = {
    [SD_REMOVED_CONSTANT] = {"constant", "constants"},
    [SD_REMOVED_SIZES] = {"sizes", "shape arithmetic"},
    [SD_REMOVED_IDLE] = {"idle", "nodes that did nothing"},
    [SD_REMOVED_LAYOUT] = {"layout", "reshapes and transposes"},
    [SD_REMOVED_BRANCH] = {"branch", "decided branches and loops of no trips"},
    [SD_REMOVED_DUPLICATE] = {"duplicate", "duplicates"},
    [SD_REMOVED_UNUSED] = {"unused", "unused nodes"},
};

enum { REMOVAL_COUNT = sizeof removals / sizeof *removals };

static void print_survivors(sd_ctx *cx, sd_notes notes)
{
    fputs(sd_notes_count(notes) ? "kept\n" : "", stdout);
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_note note = sd_notes_at(notes, i);
        printf("  %s (%s)\n", sd_printable(cx, sd_note_node(note)),
               sd_printable(cx, sd_note_operator(note)));
        print_wrapped("      ", sd_note_text(note));
    }
}

static void print_report(sd_ctx *cx, sd_model *model, sd_folded *folded, bool all)
{
    size_t before = sd_model_node_count(model);
    printf("%zu nodes -> %zu\n", before, sd_folded_node_count(folded));
    print_conditions(cx, model, "assumes\n", sd_folded_assumptions(folded), all);
    const char *title = "removed\n";
    int width = snprintf(NULL, 0, "%zu", before);
    for (sd_removal reason = 0; reason < (sd_removal)REMOVAL_COUNT; reason++) {
        if (!sd_folded_removed(folded, reason))
            continue;
        printf("%s  %*zu  %s\n", title, width, sd_folded_removed(folded, reason),
               removals[reason].words);
        title = "";
    }
    if (sd_folded_added(folded))
        printf("added\n  %*zu  in their place\n", width, sd_folded_added(folded));
    if (all)
        print_survivors(cx, sd_folded_survivors(folded));
}

static void write_counts(struct json *json, size_t before, const sd_folded *folded)
{
    json_key(json, "nodes");
    json_open(json, '{');
    json_count(json, "before", (long long)before);
    json_count(json, "after", (long long)sd_folded_node_count(folded));
    json_count(json, "added", (long long)sd_folded_added(folded));
    json_close(json, '}');
    json_key(json, "removed");
    json_open(json, '{');
    for (sd_removal reason = 0; reason < (sd_removal)REMOVAL_COUNT; reason++)
        json_count(json, removals[reason].key, (long long)sd_folded_removed(folded, reason));
    json_close(json, '}');
}

static void write_json(sd_ctx *cx, size_t before, sd_folded *folded)
{
    struct json json = {cx};
    sd_notes assumptions = sd_folded_assumptions(folded), survivors = sd_folded_survivors(folded);
    json_open(&json, '{');
    json_key(&json, "assumes");
    json_open(&json, '[');
    for (size_t i = 0; i < sd_notes_count(assumptions); i++)
        json_string(&json, sd_note_text(sd_notes_at(assumptions, i)));
    json_close(&json, ']');
    write_counts(&json, before, folded);
    json_key(&json, "kept");
    json_open(&json, '[');
    for (size_t i = 0; i < sd_notes_count(survivors); i++) {
        json_line(&json);
        json_open(&json, '{');
        json_node(&json, sd_notes_at(survivors, i));
        json_key(&json, "reason");
        json_string(&json, sd_note_text(sd_notes_at(survivors, i)));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
    putchar('\n');
}

/* Returns whether a report is to follow. */
static bool save(const struct arguments *arguments, sd_folded *folded)
{
    const char *path = option(arguments, "output");
    size_t size;
    if (!goes_to_standard_output(arguments))
        return path ? sd_folded_save(folded, path) : folded != NULL;
    const void *bytes = sd_folded_to_bytes(folded, &size);
    if (bytes)
        fwrite(bytes, 1, size, stdout); /* main reports a failure */
    return false;
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_model *model = infer_model(arguments, arguments->operands[0]);
    sd_folded *folded = sd_model_fold(model);
    bool reports = save(arguments, folded);
    if (reports && arguments->json)
        write_json(arguments->cx, sd_model_node_count(model), folded);
    else if (reports)
        print_report(arguments->cx, model, folded, option(arguments, "all"));
    sd_folded_free(folded);
    close_model(model);
    return EXIT_DONE;
}

static const struct flag flags[] = {
    {"output", "FILE", "write the folded model, or else only report;\n- is standard output"},
    SET_FLAG,
    TRUST_FLAG,
    {"all", NULL, "say why each node that computes sizes stays"},
    {NULL},
};

const struct command fold_command = {
    "fold",
    "MODEL",
    "remove a model's shape arithmetic, and keep it dynamic",
    "Removes the nodes that compute shapes or do nothing, wherever that is proved to\n"
    "change no output. With every size set, the result is static.\n\n"
    "  $ symdim fold model.onnx -o folded.onnx\n"
    "  $ symdim fold model.onnx --set batch=1 --set seq=128 -o static.onnx\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};

#include "command.h"

static const char *const verdicts[] = {
    [SD_UNKNOWN] = "undecided", [SD_PROVED] = "confirmed", [SD_REFUTED] = "false"};

static void write_json(sd_ctx *cx, sd_notes notes, const size_t *counts)
{
    struct json json = {cx};
    json_open(&json, '{');
    for (sd_verdict verdict = SD_UNKNOWN; verdict <= SD_REFUTED; verdict++)
        json_count(&json, verdicts[verdict], (long long)counts[verdict]);
    json_key(&json, "declarations");
    json_open(&json, '[');
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_note note = sd_notes_at(notes, i);
        json_line(&json);
        json_open(&json, '{');
        json_key(&json, "tensor");
        json_string(&json, sd_note_tensor(note));
        json_key(&json, "verdict");
        json_string(&json, verdicts[sd_note_verdict(note)]);
        json_count(&json, "axis", sd_note_axis(note));
        json_key(&json, "reason");
        json_string(&json, sd_note_verdict(note) == SD_PROVED ? NULL : sd_note_text(note));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
    putchar('\n');
}

static void print_verdicts(sd_ctx *cx, sd_notes notes, sd_verdict verdict, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_note note = sd_notes_at(notes, i);
        if (sd_note_verdict(note) != verdict || count++ >= limit)
            continue;
        printf("%s: %s\n", verdicts[verdict], sd_printable(cx, sd_note_tensor(note)));
        if (verdict != SD_PROVED)
            print_wrapped("  ", sd_note_text(note));
    }
    if (limit && count > limit)
        printf("and %zu more %s, which --all lists\n", count - limit, verdicts[verdict]);
}

static enum exit_status run(const struct arguments *arguments)
{
    enum { BRIEF = 10 };
    sd_ctx *cx = arguments->cx;
    sd_model *model = infer_model(arguments, arguments->operands[0]);
    sd_notes notes = sd_model_check(model);
    size_t counts[SD_REFUTED + 1] = {0};
    for (size_t i = 0; i < sd_notes_count(notes); i++)
        counts[sd_note_verdict(sd_notes_at(notes, i))]++;
    if (notes && arguments->json) {
        write_json(cx, notes, counts);
    } else if (notes) {
        bool all = option(arguments, "all");
        print_verdicts(cx, notes, SD_PROVED, all ? SIZE_MAX : 0);
        print_verdicts(cx, notes, SD_UNKNOWN, all ? SIZE_MAX : BRIEF);
        print_verdicts(cx, notes, SD_REFUTED, all ? SIZE_MAX : BRIEF);
        printf("declared shapes: %zu confirmed, %zu undecided, %zu false\n", counts[SD_PROVED],
               counts[SD_UNKNOWN], counts[SD_REFUTED]);
    }
    close_model(model);
    return counts[SD_REFUTED] ? EXIT_NO : EXIT_DONE;
}

static const struct flag flags[] = {SET_FLAG, {"all", NULL, "list every declaration"}, {NULL}};

const struct command check_command = {
    "check",
    "MODEL",
    "audit the shapes that a model declares",
    "Holds each declared shape against the inferred one. It is confirmed, undecided,\n"
    "or false with sizes that show it. The exit status is 1 if any is false.\n\n"
    "  $ symdim check model.onnx\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};

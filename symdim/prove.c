#include "command.h"

#include <stdlib.h>

/* The symbols whose values a counterexample shows. */
struct names {
    size_t count;
    const sd_expr *symbols;
};

/* A verdict, with what more can be said of it. */
struct finding {
    sd_verdict verdict;
    bool may_divide_by_zero; /* at the counterexample, which is then not one to the claim */
    bool maybe_unreachable;  /* the counterexample gives a value to one of a model's unknowns */
};

static struct finding examine(sd_ctx *cx, sd_cond claim)
{
    struct finding finding = {sd_prove(cx, claim)};
    if (finding.verdict == SD_UNKNOWN && !sd_status(cx)) {
        finding.may_divide_by_zero = sd_prove(cx, sd_defined(cx, claim)) == SD_REFUTED;
        if (sd_status(cx) == SD_ERR_LIMIT)
            sd_clear_error(cx);
    }
    return finding;
}

static const char *verdict_name(sd_verdict verdict)
{
    return verdict == SD_PROVED ? "proved" : verdict == SD_REFUTED ? "refuted" : "unknown";
}

static void write_json(sd_ctx *cx, struct finding finding, struct names names)
{
    struct json json = {cx};
    json_open(&json, '{');
    json_key(&json, "verdict");
    json_string(&json, verdict_name(finding.verdict));
    if (finding.verdict == SD_REFUTED || finding.may_divide_by_zero) {
        json_key(&json, finding.may_divide_by_zero ? "divides_by_zero" : "counterexample");
        json_open(&json, '{');
        for (size_t i = 0; i < names.count; i++) {
            json_key(&json, sd_symbol_name(cx, names.symbols[i]));
            json_dim(&json, sd_counterexample(cx, names.symbols[i]));
        }
        json_close(&json, '}');
    }
    if (finding.maybe_unreachable) {
        json_key(&json, "maybe_unreachable");
        json_literal(&json, "true");
    }
    json_close(&json, '}');
}

static const char *value_text(sd_ctx *cx, sd_expr e)
{
    return or_unknown(sd_text(cx, sd_counterexample(cx, e)));
}

static void write_text(sd_ctx *cx, sd_cond claim, struct finding finding, struct names names)
{
    fputs(verdict_name(finding.verdict), stdout);
    if (finding.verdict != SD_REFUTED && !finding.may_divide_by_zero)
        return;
    putchar(':');
    for (size_t i = 0; i < names.count; i++)
        printf("%s %s = %s", i ? "," : " at", or_unknown(sd_text(cx, names.symbols[i])),
               value_text(cx, names.symbols[i]));
    if (finding.may_divide_by_zero)
        fputs(" the claim divides by zero", stdout);
    else if (sd_cond_relation(cx, claim) >= SD_AND || !names.count)
        fputs(" the claim is false", stdout);
    else
        printf(" the left side is %s and the right side is %s",
               value_text(cx, sd_cond_side(cx, claim, 0)),
               value_text(cx, sd_cond_side(cx, claim, 1)));
    if (finding.maybe_unreachable)
        fputs("\nthe claim holds an unknown, so it may be that no run reaches these values",
              stdout);
}

/* Decides the claim and prints the verdict, with the values of `names` where it fails. */
static enum exit_status report_verdict(sd_ctx *cx, sd_model *model, sd_cond claim,
                                       struct names names, bool json)
{
    struct finding finding = examine(cx, claim);
    finding.maybe_unreachable = finding.verdict == SD_REFUTED && sd_model_has_unknown(model, claim);
    if (sd_status(cx))
        return EXIT_TROUBLE;
    if (json)
        write_json(cx, finding, names);
    else
        write_text(cx, claim, finding, names);
    putchar('\n');
    return finding.verdict == SD_PROVED    ? EXIT_DONE
           : finding.verdict == SD_REFUTED ? EXIT_NO
                                           : EXIT_UNDECIDED;
}

static void apply_budget(sd_ctx *cx, const char *text)
{
    int64_t steps = 0;
    if (!text)
        return;
    if (!sd_to_int(cx, sd_parse(cx, text), &steps) || steps < 1)
        complain(cx, "expected a positive number of steps");
    blame(cx, "--budget");
    sd_set_budget(cx, (uint64_t)steps);
}

static enum exit_status decide(sd_ctx *cx, sd_model *model, sd_cond claim, bool json)
{
    size_t count = sd_ctx_symbols(cx, NULL, 0), own = sd_cond_symbols(cx, claim, NULL, 0),
           shown = 0;
    sd_expr *symbols = calloc(count + own + 1, sizeof *symbols);
    if (!symbols) {
        complain(cx, "out of memory");
        return EXIT_TROUBLE;
    }
    sd_ctx_symbols(cx, symbols, count);
    sd_cond_symbols(cx, claim, symbols + count, own);
    /* Of a model's unknowns, only those in the claim are worth showing. */
    for (size_t i = 0; i < count + own; i++)
        if (sd_model_has_unknown(model, sd_compare(cx, symbols[i], SD_EQ, symbols[i])) ==
            (i >= count))
            symbols[shown++] = symbols[i];
    enum exit_status status =
        report_verdict(cx, model, claim, (struct names){shown, symbols}, json);
    free(symbols);
    return status;
}

/* "Proved" is easily taken to mean that all the sizes in the ranges are legal. */
static void warn_of_illegal_sizes(sd_ctx *cx, sd_model *model)
{
    sd_notes conditions = sd_model_notes(model, SD_REQUIRES),
             assumptions = sd_model_notes(model, SD_ASSUMES);
    for (size_t i = 0; i < sd_notes_count(conditions) + sd_notes_count(assumptions); i++) {
        sd_note note = i < sd_notes_count(conditions)
                           ? sd_notes_at(conditions, i)
                           : sd_notes_at(assumptions, i - sd_notes_count(conditions));
        if (sd_note_cond(note) && sd_prove(cx, sd_note_cond(note)) == SD_REFUTED) {
            fprintf(stderr,
                    "symdim: warning: the sizes given reach outside %s,\n"
                    "  which is taken for granted here; 'symdim sizes --verify' checks them\n",
                    sd_note_text(note));
            return;
        }
    }
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    const char *path = option(arguments, "model"), *text = arguments->operands[0];
    apply_budget(cx, option(arguments, "budget"));
    if (!path && option(arguments, "set"))
        complain(cx, "--set needs --model; without one, use --assume");
    sd_model *model = path ? infer_model(arguments, path) : NULL;
    if (option(arguments, "range") || option(arguments, "assume"))
        warn_of_illegal_sizes(cx, model);
    sd_model_assume(model);
    sd_cond claim = path ? sd_model_parse_cond(model, text) : sd_parse_cond(cx, text);
    enum exit_status status = decide(cx, model, claim, arguments->json);
    close_model(model);
    return status;
}

static const struct flag flags[] = {
    {"model", "MODEL",
     "prove under a model's conditions; the claim may\nuse its dims, and TENSOR[AXIS]"},
    SET_FLAG,
    TRUST_FLAG,
    {"budget", "STEPS", "give up after this much work (default 8000000)"},
    {NULL},
};

const struct command prove_command = {
    "prove",
    "CLAIM",
    "prove a claim about dims, or refute it",
    "Decides whether a claim holds at all sizes that the facts allow. A claim is\n"
    "Python: dims compared with == != < <= > >=, and joined with and, or and not.\n"
    "The exit status is 0 if it is proved, 1 if it is refuted and 3 if unknown.\n\n"
    "  $ symdim prove 'min(s, 1024) == s'\n"
    "  refuted: at s = 1025 the left side is 1024 and the right side is 1025\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};

#include "planning.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What was asked, and its answers. */
struct answers {
    bool verifies, fits;
    sd_verdict verdict; /* of --verify */
    sd_note culprit;
    const char *memory_text; /* as it was given */
    int64_t memory;
    sd_cost *cost;
    sd_verdict fit;
    sd_expr dim, greatest; /* that fit */
    size_t unchecked;      /* tensors whose nodes may need more than is known */
};

static enum exit_status status_of(sd_verdict verdict)
{
    return verdict == SD_PROVED ? EXIT_DONE : verdict == SD_REFUTED ? EXIT_NO : EXIT_UNDECIDED;
}

/* 1 for B, 1000 for kB and 1024 for KiB or a bare K, and so on; 0 for any other text. */
static int64_t unit_size(const char *unit)
{
    static const char prefixes[] = "kmgtp";
    const char *prefix = *unit ? strchr(prefixes, *unit | ('a' ^ 'A')) : NULL;
    if (!prefix)
        return !*unit || !strcasecmp(unit, "B");
    int64_t size = 1, base = !strcasecmp(unit + 1, "B")                ? 1000
                             : !unit[1] || !strcasecmp(unit + 1, "iB") ? 1024
                                                                       : 0;
    for (const char *at = prefixes; at <= prefix; at++)
        size *= base;
    return size;
}

/* It is worked out exactly, in the context, since `long double` differs from system to system. */
static int64_t parse_bytes(sd_ctx *cx, const char *text)
{
    sd_expr digits = sd_int(cx, 0), scale = sd_int(cx, 1), ten = sd_int(cx, 10);
    bool has_point = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !has_point); text++) {
        scale = has_point ? sd_mul(cx, scale, ten) : scale;
        if (*text == '.')
            has_point = true;
        else
            digits = sd_add(cx, sd_mul(cx, digits, ten), sd_int(cx, *text - '0'));
    }
    sd_expr unit = sd_int(cx, unit_size(text + strspn(text, " ")));
    int64_t bytes;
    if (sd_to_int(cx, sd_floordiv(cx, sd_mul(cx, digits, unit), scale), &bytes) && bytes >= 1)
        return bytes;
    return complain(cx, "--memory: expected a size such as 2GiB, 500MB or 1000000");
}

/* ---- JSON ---- */

static void write_condition(struct json *json, sd_note note)
{
    json_key(json, "condition");
    json_string(json, sd_note_text(note));
    json_node(json, note);
    json_key(json, "assumed");
    json_literal(json, sd_note_verdict(note) == SD_PROVED ? "false" : "true");
}

static void write_conditions(struct json *json, const char *key, sd_notes notes)
{
    json_key(json, key);
    json_open(json, '[');
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        json_open(json, '{');
        write_condition(json, sd_notes_at(notes, i));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_dim(struct json *json, const struct plan *plan, size_t dim)
{
    static const char *const keys[] = {"least", "greatest", "step", "nearest_below",
                                       "nearest_above"};
    json_line(json);
    json_key(json, sd_symbol_name(plan->cx, plan->dims[dim]));
    json_open(json, '{');
    for (sd_limit limit = SD_LEAST; limit <= SD_NEAREST_ABOVE; limit++) {
        json_key(json, keys[limit]);
        json_dim(json, sd_sizes_limit(plan->sizes, dim, limit));
    }
    json_key(json, "tight");
    json_literal(json, sd_sizes_tight(plan->sizes, dim) ? "true" : "false");
    json_key(json, "stand_in");
    json_literal(json, sd_sizes_open(plan->sizes, dim) ? "true" : "false");
    json_key(json, "reasons");
    json_open(json, '{');
    for (sd_limit limit = SD_LEAST; limit <= SD_STEP; limit++)
        write_conditions(json, keys[limit], sd_sizes_reasons(plan->sizes, dim, limit));
    json_close(json, '}');
    json_close(json, '}');
}

static void write_profile(struct json *json, const struct plan *plan)
{
    static const char *const keys[] = {"smallest", "typical", "largest"};
    for (sd_point point = SD_SMALLEST; point <= SD_LARGEST; point++) {
        json_line(json);
        json_key(json, keys[point]);
        if (sd_sizes_exist(plan->sizes) == SD_PROVED)
            json_point(json, plan, point);
        else
            json_literal(json, "null");
    }
    json_line(json);
    json_key(json, "trtexec");
    json_open(json, '[');
    for (sd_point point = SD_SMALLEST; point <= SD_LARGEST; point++) {
        char *word = trtexec_option(plan, point, false);
        if (word)
            json_string(json, word);
        free(word);
    }
    json_close(json, ']');
}

static void write_verdict(struct json *json, const char *key, sd_verdict verdict)
{
    json_key(json, key);
    json_string(json, verdict == SD_PROVED    ? "proved"
                      : verdict == SD_REFUTED ? "refuted"
                                              : "unknown");
}

static void write_fit(struct json *json, const struct answers *answers)
{
    json_key(json, "memory");
    json_open(json, '{');
    json_count(json, "bytes", answers->memory);
    write_verdict(json, "fits", answers->fit);
    json_key(json, "dim");
    json_string(json, answers->dim ? sd_symbol_name(json->cx, answers->dim) : NULL);
    json_key(json, "greatest");
    json_dim(json, answers->greatest);
    json_key(json, "exact");
    json_literal(json, sd_cost_accuracy(answers->cost, SD_PEAK_BYTES) == SD_EXACT &&
                               sd_cost_accuracy(answers->cost, SD_WEIGHT_BYTES) == SD_EXACT
                           ? "true"
                           : "false");
    json_close(json, '}');
    json_line(json);
}

static void write_json(const struct plan *plan, const struct answers *answers)
{
    struct json json = {plan->cx};
    json_open(&json, '{');
    if (answers->verifies)
        write_verdict(&json, "verdict", answers->verdict);
    if (answers->verdict == SD_REFUTED) {
        json_key(&json, "counterexample");
        json_point(&json, plan, SD_COUNTEREXAMPLE);
    }
    if (answers->culprit)
        write_condition(&json, answers->culprit);
    if (answers->fits)
        write_fit(&json, answers);
    write_verdict(&json, "any_legal", sd_sizes_exist(plan->sizes));
    json_count(&json, "inexact_tensors", (long long)answers->unchecked);
    json_key(&json, "dims");
    json_open(&json, '{');
    for (size_t i = 0; i < plan->dim_count; i++)
        write_dim(&json, plan, i);
    json_close(&json, '}');
    json_line(&json);
    write_conditions(&json, "conditions", sd_sizes_conditions(plan->sizes));
    write_profile(&json, plan);
    json_close(&json, '}');
    putchar('\n');
}

/* ---- Text ---- */

static void print_verdict(const struct plan *plan, const struct answers *answers)
{
    struct text text = {plan->cx};
    if (answers->verdict == SD_PROVED) {
        puts("proved: all of these sizes are legal");
        return;
    }
    if (answers->verdict == SD_REFUTED) {
        write_point(&text, plan, SD_COUNTEREXAMPLE);
        text_add(&text, " breaks");
    } else {
        text_add(&text, "%s",
                 answers->culprit ? "it is undecided whether all of these sizes meet"
                                  : "undecided");
    }
    text_print(&text, answers->verdict == SD_REFUTED ? "refuted: " : "unknown: ");
    if (answers->culprit)
        print_condition(plan, "  ", answers->culprit);
}

/* The weights and the peak with the dim at `value`, and the others at their one size. */
static void print_usage(const struct plan *plan, const struct answers *answers, sd_expr value)
{
    sd_ctx *cx = plan->cx;
    sd_expr peak = sd_cost_total(answers->cost, SD_PEAK_BYTES);
    if (answers->dim)
        peak = sd_substitute(cx, peak, 1, &answers->dim, &value);
    double bytes = magnitude(cx, sd_sizes_evaluate(plan->sizes, SD_SMALLEST, peak));
    printf("  the weights take %s, and the peak %s%s",
           as_bytes(magnitude(cx, sd_cost_total(answers->cost, SD_WEIGHT_BYTES))).text,
           sd_cost_accuracy(answers->cost, SD_PEAK_BYTES) == SD_AT_MOST ? "at most " : "",
           as_bytes(bytes).text);
    if (answers->dim && value != answers->greatest)
        printf(" at %s = %s", dim_text(plan, answers->dim), or_unknown(sd_text(cx, value)));
    putchar('\n');
}

static sd_expr greatest_legal(const struct plan *plan, sd_expr dim)
{
    for (size_t i = 0; i < plan->dim_count; i++)
        if (plan->dims[i] == dim)
            return sd_sizes_limit(plan->sizes, i, SD_GREATEST);
    return SD_POISON;
}

static void print_fit(const struct plan *plan, const struct answers *answers)
{
    sd_ctx *cx = plan->cx;
    const char *memory = answers->memory_text;
    const char *name = answers->dim ? dim_text(plan, answers->dim) : "size";
    bool bounded = sd_cost_accuracy(answers->cost, SD_PEAK_BYTES) == SD_AT_MOST;
    const char *fits = bounded ? "is sure to fit" : "fits";
    if (answers->fit == SD_UNKNOWN)
        printf("unknown: what fits in %s is undecided\n", memory);
    else if (answers->fit == SD_REFUTED)
        printf("no legal %s %s in %s\n", name, fits, memory);
    else if (answers->greatest && answers->greatest == greatest_legal(plan, answers->dim))
        printf("%s = %s is the greatest that is legal, and fits in %s\n", name,
               dim_text(plan, answers->greatest), memory);
    else if (answers->greatest)
        printf("%s = %s is the greatest that %s in %s\n", name,
               or_unknown(sd_text(cx, answers->greatest)), fits, memory);
    else if (answers->dim)
        printf("%s sets no limit on %s\n", memory, name);
    else
        printf("the model fits in %s\n", memory);
    if (answers->fit != SD_UNKNOWN)
        print_usage(plan, answers,
                    answers->greatest ? answers->greatest
                                      : sd_sizes_evaluate(plan->sizes, SD_SMALLEST, answers->dim));
    print_caveats(cx, answers->cost, SD_WEIGHT_BYTES, false);
    print_caveats(cx, answers->cost, SD_PEAK_BYTES, false);
}

static void print_answers(const struct plan *plan, const struct answers *answers)
{
    bool none = sd_sizes_exist(plan->sizes) == SD_REFUTED;
    if (answers->verifies)
        print_verdict(plan, answers);
    if (answers->fits && !none)
        print_fit(plan, answers);
    if (none || (!answers->verifies && !answers->fits))
        print_sizes(plan);
    if (answers->unchecked && !none)
        printf("%zu tensor%s not exact, so a run may need more than is known here\n",
               answers->unchecked, answers->unchecked == 1 ? " is" : "s are");
    print_short_names(plan->cx, plan->model);
}

/* ---- Running ---- */

static size_t count_inexact(sd_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < sd_model_tensor_count(model); i++)
        count += sd_model_tensor_precision(model, i) < SD_SHAPE_EXACT;
    return count;
}

static enum exit_status answer(const struct plan *plan, struct answers *answers)
{
    enum exit_status status = status_of(sd_sizes_exist(plan->sizes));
    answers->unchecked = count_inexact(plan->model);
    if (answers->verifies) {
        answers->verdict = sd_sizes_verify(plan->sizes, &answers->culprit);
        status = status_of(answers->verdict);
    }
    if (answers->fits && !sd_status(plan->cx)) {
        answers->cost = sd_model_cost(plan->model);
        answers->fit = sd_sizes_fit(plan->sizes, answers->cost, answers->memory, &answers->dim,
                                    &answers->greatest);
        blame(plan->cx, "--memory");
        bool is_no = answers->fit == SD_REFUTED &&
                     sd_cost_accuracy(answers->cost, SD_PEAK_BYTES) == SD_EXACT;
        if (status != EXIT_NO && answers->fit != SD_PROVED)
            status = is_no ? EXIT_NO : EXIT_UNDECIDED;
    }
    return status;
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    struct answers answers = {option(arguments, "verify"), option(arguments, "memory")};
    answers.memory_text = option(arguments, "memory");
    if (answers.memory_text)
        answers.memory = parse_bytes(cx, answers.memory_text);
    struct plan plan = open_plan(cx, infer_model_freely(arguments, arguments->operands[0]));
    plan.sizes = sd_model_sizes(plan.model);
    enum exit_status status = answer(&plan, &answers);
    if (!sd_status(cx))
        (arguments->json ? write_json : print_answers)(&plan, &answers);
    sd_cost_free(answers.cost);
    close_plan(&plan);
    return status;
}

static const struct flag flags[] = {
    {"verify", NULL, "decide whether all sizes in the ranges are legal"},
    {"memory", "BYTES",
     "find the greatest value of the one dim left unset\nthat fits, as in 2GiB, 500MB or 1000000"},
    SET_FLAG,
    TRUST_FLAG,
    {NULL},
};

const struct command sizes_command = {
    "sizes",
    "MODEL",
    "list the input sizes at which a model is legal",
    "Lists each input dim's legal values, the node behind each limit, and shapes for\n"
    "trtexec. The exit status is 1 if no size in the ranges is legal, if --verify is\n"
    "refuted or if nothing fits in --memory, and 3 if that is undecided.\n\n"
    "  $ symdim sizes model.onnx --range batch=1:32 --range seq=1:1024 --verify\n"
    "  $ symdim sizes model.onnx --set seq=512 --memory 2GiB\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};

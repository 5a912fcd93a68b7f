/* Takes each line but the last as a fact and the last as a claim. Aborts if evaluation contradicts
 * the verdict, or the verdict of the short run that the ONNX pass uses. */
#include "prove/decide.h"

#include <stdlib.h>

enum { MAX_LINES = 8, MAX_SYMBOLS = 16, TRIALS = 64, BUDGET = 400000 };

enum reading { IS_FALSE, IS_TRUE, UNDEFINED, TOO_LARGE };

struct input {
    sd_ctx *cx;
    sd_cond lines[MAX_LINES];
    size_t facts, symbol_count;
    sd_expr symbols[MAX_SYMBOLS];
    int64_t values[MAX_SYMBOLS];
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static enum reading read_line(struct input *in, size_t line)
{
    bool truth = false;
    if (sd_cond_evaluate(in->cx, in->lines[line], in->symbol_count, in->symbols, in->values,
                         &truth))
        return truth ? IS_TRUE : IS_FALSE;
    enum reading reading = sd_status(in->cx) == SD_ERR_LIMIT ? TOO_LARGE : UNDEFINED;
    sd_clear_error(in->cx);
    return reading;
}

static bool facts_hold(struct input *in)
{
    for (size_t line = 0; line < in->facts; line++)
        if (read_line(in, line) != IS_TRUE)
            return false;
    return true;
}

static void check_counterexample(struct input *in)
{
    for (size_t i = 0; i < in->symbol_count; i++)
        if (!sd_to_int(in->cx, sd_counterexample(in->cx, in->symbols[i]), &in->values[i]))
            return;
    if (!facts_hold(in) || read_line(in, in->facts) != IS_FALSE)
        abort();
}

static void check_points(struct input *in, bool proved, bool entailed, bool contradictory)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < in->symbol_count; i++)
            in->values[i] =
                num_max(sd_symbol_low(in->cx, in->symbols[i]), -(int64_t)trial / 2 - 5) +
                (int64_t)(hash_mix(hash_mix(1, trial), i) % (trial + 1));
        if (!facts_hold(in))
            continue;
        enum reading reading = read_line(in, in->facts);
        if (contradictory || ((proved || entailed) && reading == IS_FALSE) ||
            (proved && reading == UNDEFINED))
            abort();
    }
}

static void check(struct input *in)
{
    sd_ctx *cx = in->cx;
    for (size_t line = 0; line < in->facts; line++)
        sd_assume(cx, in->lines[line]);
    bool entailed = entails(cx, in->lines[in->facts], BRIEF_BUDGET);
    sd_verdict verdict = sd_prove(cx, in->lines[in->facts]);
    bool contradictory = recover(cx, SD_ERR_CONTRADICTION);
    if (recover(cx, SD_ERR_LIMIT))
        return;
    if (failed(cx) || (entailed && verdict == SD_REFUTED))
        abort();
    if (verdict == SD_REFUTED)
        check_counterexample(in);
    else
        check_points(in, verdict == SD_PROVED, entailed, contradictory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input in = {sd_ctx_new()};
    sd_set_budget(in.cx, BUDGET);
    sd_symbol_at_least(in.cx, "z", 0);
    sd_symbol_at_least(in.cx, "k", -5);
    sd_symbol_signed(in.cx, "x");
    char *text = strndup((const char *)data, size), *rest = NULL;
    size_t count = 0;
    for (char *line; count < MAX_LINES && (line = strtok_r(count ? NULL : text, "\n", &rest));)
        in.lines[count++] = sd_parse_cond(in.cx, line);
    in.facts = count - 1;
    in.symbol_count = sd_ctx_symbols(in.cx, in.symbols, MAX_SYMBOLS);
    if (count && !failed(in.cx) && in.symbol_count <= MAX_SYMBOLS)
        check(&in);
    free(text);
    sd_ctx_free(in.cx);
    return 0;
}

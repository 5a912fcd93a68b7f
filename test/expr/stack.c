/* Text that nests as deeply as the limits allow is handled on a thread with a small stack. */
#include "expr/syntax.h"
#include "support/small_stack.h"
#include "support/test.h"

#include <stdlib.h>

/* The text is `open` and `close`, each `count` times, around `core`, and then `after`. A # stands
 * for the level. With no core, the first text of all is at the bottom. */
static const struct nest {
    const char *open, *core, *close, *after;
    int count;
} nests[] = {
    {"min(a#, 2*max(b#, 1 + ", "n", "))", " >= 3", MAX_DEPTH / 2},
    {"(", "n", ")", " >= 3", MAX_NESTING},
    {"-", "n", "", " >= 3", MAX_NESTING},
    {"1**", "1", "", " >= n", MAX_NESTING},
    {"Identity(", "n", ")", " >= 3", MAX_NESTING},
    {"a + 1*abs(", "n", ")", " >= 3", MAX_NESTING},
    {"(c#*(", "n", ") + a#)//7", " >= 3", MAX_DEPTH / 4},
    {"(n + a#*(", "n", "))//(m + 1)", " != 9", MAX_DEPTH / 4},
    {"a#//(1 + ", "n", ")", " >= 3", MAX_DEPTH},
    {"(2*", "n", " + a#) % 7", " <= 3", MAX_DEPTH},
    {"max(a#*", "n", ", b#)", " >= 3", MAX_DEPTH / 4},
    {"min(a#, max(b#, ", "n", "))", " >= 3", MAX_DEPTH / 2},
    {"truncdiv(a# - ", "n", ", 3)", " >= 3", MAX_DEPTH},
    {"truncdiv(a#, 7 - ", "n", ")", " >= 3", MAX_DEPTH},
    {"(a# if n > b# else 1 + ", "n", ")", " >= 3", MAX_DEPTH - 1},
    {"(a#//(n - 2) if n > b# else ", "n", ")", " >= 3", MAX_DEPTH - 1},
    {"(a# if b# > ", "n", " else 2)", " >= 3", MAX_DEPTH / 2},
    {"(n if n > 1 else ", "n", ")", " >= 3", MAX_DEPTH / 2},
    {"p# > 2 or q# > 2 and (", NULL, ")", "", MAX_COND_DEPTH / 2 - 1},
    {"not (p# > 2 and ", NULL, ")", "", MAX_COND_DEPTH / 2 - 1},
    {"", NULL, " and p# > 2", "", MAX_COND_DEPTH - 1},
    {"", NULL, " or n + m == #", "", MAX_COND_DEPTH - 1},
};

static void repeat(buffer *text, const char *pattern, int count)
{
    for (int level = 0; level < count; level++)
        for (const char *at = pattern; *at; at++)
            buffer_puts(cx, text, *at == '#' ? format(cx, "%d", level) : (char[]){*at, '\0'});
}

static void spell_out(buffer *text, const struct nest *nest)
{
    repeat(text, nest->open, nest->count);
    if (nest->core)
        buffer_puts(cx, text, nest->core);
    else
        spell_out(text, &nests[0]);
    repeat(text, nest->close, nest->count);
    buffer_puts(cx, text, nest->after);
}

struct work {
    const char *text;
    sd_cond parsed, again;
};

static void evaluate_at_one(sd_cond claim)
{
    size_t count = sd_cond_symbols(cx, claim, NULL, 0);
    sd_expr *symbols = calloc(count + 1, sizeof *symbols);
    int64_t *values = calloc(count + 1, sizeof *values);
    sd_cond_symbols(cx, claim, symbols, count);
    for (size_t i = 0; i < count; i++)
        values[i] = 1;
    sd_cond_evaluate(cx, claim, count, symbols, values, &(bool){false});
    sd_evaluator *evaluator = sd_evaluator_new(cx, count, symbols, 0, NULL, 1, &claim);
    int64_t *frame = evaluator ? calloc(sd_evaluator_frame_size(evaluator), sizeof *frame) : NULL;
    if (frame)
        sd_evaluator_run(evaluator, values, frame, &(size_t){0});
    free(frame);
    sd_evaluator_free(evaluator);
    free(symbols);
    free(values);
}

static void use_as_a_compiler(sd_cond claim)
{
    sd_expr n = sd_symbol(cx, "n"), m = sd_symbol(cx, "m");
    sd_ctx *other = sd_ctx_new();
    sd_cond_copy(other, cx, claim);
    sd_ctx_free(other);
    sd_cond_replace(cx, claim, 1, &n, &m);
    sd_cond_simplify(cx, claim);
    if (!cond_is_comparison(claim))
        return;
    sd_fits(cx, claim->left, 64);
    sd_expr symbols[4 * MAX_DEPTH];
    size_t count = sd_symbols(cx, claim->left, symbols, COUNT_OF(symbols));
    sd_c_source(cx, claim->left, 64, "f", count, symbols);
    sd_bounds(cx, claim->left, &n, &m);
    sd_known_divisor(cx, claim->left);
}

static void *use_in_every_way(void *data)
{
    struct work *work = data;
    sd_cond claim = work->parsed = sd_parse_cond(cx, work->text);
    if (claim && cond_is_comparison(claim))
        sd_kind_of(cx, claim->left);
    work->again = sd_parse_cond(cx, sd_cond_text(cx, claim));
    if (!claim || failed(cx))
        return NULL;
    evaluate_at_one(claim);
    use_as_a_compiler(claim);
    sd_assume(cx, sd_parse_cond(cx, "n % 2 == 0 and n <= 100"));
    if (cond_is_comparison(claim)) {
        sd_expr left = sd_cond_side(cx, claim, 0), n = sd_symbol(cx, "n"), m = sd_symbol(cx, "m");
        sd_text(cx, sd_simplify(cx, left));
        sd_substitute(cx, left, 1, &n, &m);
    }
    sd_prove(cx, sd_defined(cx, claim));
    sd_prove(cx, claim);
    if (sd_prove(cx, sd_not(cx, claim)) != SD_PROVED && sd_assume(cx, claim))
        sd_prove(cx, sd_parse_cond(cx, "n + a0 > 4"));
    recover(cx, SD_ERR_LIMIT); /* a negation or a simpler form may be a level too deep */
    return NULL;
}

START_TEST(deep_text_needs_no_deep_stack)
{
    buffer text = {0};
    spell_out(&text, &nests[_i]);
    struct work work = {buffer_finish(cx, &text)};
    run_on_small_stack(use_in_every_way, &work);
    ck_assert_msg(work.parsed && work.again == work.parsed, "%s", sd_message(cx));
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, deep_text_needs_no_deep_stack, nests);
}

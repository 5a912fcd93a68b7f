/* The C API for planning, and the bounds that it rests on. The command's tests have the counts. */
#include "plan/ceiling.h"
#include "support/test.h"

#include <stdlib.h>

#define BERT "test/data/bert.onnx"

static const char *limit_of(const sd_sizes *sizes, size_t dim, sd_limit limit)
{
    return sd_text(cx, sd_sizes_limit(sizes, dim, limit));
}

START_TEST(sizes_are_those_that_later_facts_allow)
{
    sd_model *model = sd_model_open(cx, BERT);
    ck_assert(sd_model_infer(model));
    sd_assume(cx, sd_parse_cond(cx, "seq >= 100 and seq % 7 == 0"));
    sd_sizes *sizes = sd_model_sizes(model);
    ck_assert_str_eq(limit_of(sizes, 1, SD_LEAST), "105");
    ck_assert_str_eq(limit_of(sizes, 1, SD_GREATEST), "511");
    ck_assert_str_eq(limit_of(sizes, 1, SD_STEP), "7");
    sd_note culprit;
    ck_assert_int_eq(sd_sizes_verify(sizes, &culprit), SD_REFUTED);
    ck_assert_str_eq(sd_note_operator(culprit), "Expand");
    ck_assert(sd_sizes_evaluate(sizes, SD_COUNTEREXAMPLE, sd_symbol(cx, "seq")) == sd_int(cx, 518));
    ck_assert_int_eq(sd_prove(cx, sd_parse_cond(cx, "seq <= 512")), SD_REFUTED);
    ck_assert(!sd_sizes_limit(sizes, 2, SD_LEAST));
    ck_assert_int_eq(sd_status(cx), SD_ERR_ARGUMENT);
    sd_clear_error(cx);
    sd_sizes_free(sizes);
    sd_model_free(model);
}
END_TEST

START_TEST(a_cost_does_not_rest_on_later_facts)
{
    sd_model *model = sd_model_open(cx, BERT);
    sd_cost *before = sd_model_cost(model);
    sd_assume(cx, sd_parse_cond(cx, "seq == 300"));
    sd_cost *after = sd_model_cost(model);
    for (sd_measure measure = SD_MACS; measure <= SD_PEAK_BYTES; measure++) {
        ck_assert_int_eq(sd_cost_accuracy(after, measure), SD_EXACT);
        ck_assert(sd_cost_total(before, measure) == sd_cost_total(after, measure));
    }
    sd_cost_free(before);
    sd_cost_free(after);
    sd_model_free(model);
}
END_TEST

START_TEST(part_of_a_model_has_no_cost_and_no_sizes)
{
    sd_model *model = sd_model_open(cx, "test/data/unet.onnx");
    sd_model_set(model, "height", sd_int(cx, 100));
    for (int question = 0; question < 2; question++) {
        ck_assert(sd_model_infer_partly(model));
        ck_assert_str_eq(sd_note_operator(sd_model_failure(model)), "Concat");
        ck_assert(question ? !sd_model_cost(model) : !sd_model_sizes(model));
        ck_assert_int_eq(sd_status(cx), SD_ERR_IMPOSSIBLE);
        sd_clear_error(cx);
    }
    sd_model_free(model);
}
END_TEST

static unsigned pick(unsigned *seed, unsigned count)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % count;
}

static sd_expr random_formula(unsigned *seed, const sd_expr *symbols, int depth)
{
    static sd_expr (*const operations[])(sd_ctx *, sd_expr, sd_expr) = {sd_add, sd_sub, sd_mul,
                                                                        sd_min, sd_max};
    if (!depth)
        return pick(seed, 4) ? symbols[pick(seed, 3)] : sd_int(cx, pick(seed, 9));
    sd_expr a = random_formula(seed, symbols, depth - 1);
    unsigned kind = pick(seed, COUNT_OF(operations) + 1);
    if (kind < COUNT_OF(operations))
        return operations[kind](cx, a, random_formula(seed, symbols, (int)pick(seed, depth)));
    return sd_floordiv(cx, a, sd_add(cx, random_formula(seed, symbols, 0), ONE));
}

/* u is at most n, and v at most u + 2. */
static void check_ceiling(sd_expr e, sd_expr most, const sd_expr *symbols)
{
    for (int64_t n = 1; n <= 4; n++) {
        for (int64_t u = 0; u <= n; u++) {
            for (int64_t v = 0; v <= u + 2; v++) {
                int64_t value = 0, bound = 0;
                ck_assert(sd_evaluate(cx, e, 3, symbols, (int64_t[]){n, u, v}, &value) &&
                          sd_evaluate(cx, most, 1, symbols, &n, &bound) && value <= bound);
            }
        }
    }
}

START_TEST(a_ceiling_is_never_passed)
{
    sd_expr symbols[] = {sd_symbol(cx, "n"), expr_hidden_symbol(cx, 0), expr_hidden_symbol(cx, 0)};
    set_unknown_bound(cx, symbols[1], symbols[0]);
    set_unknown_bound(cx, symbols[2], expr_offset(cx, symbols[1], 2));
    struct sd_note_list notes = {0};
    struct ceiling ceiling = {&(struct inference){cx}, &notes};
    unsigned seed = 16, bounded = 0;
    for (int round = 0; round < 1000; round++) {
        sd_expr e = random_formula(&seed, symbols, 3), most = ceiling_of(&ceiling, e);
        if (most)
            check_ceiling(e, most, symbols);
        bounded += most != SD_POISON;
    }
    ck_assert_uint_gt(bounded, 800);
    ceiling_free(&ceiling);
    vec_free(cx, &notes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sizes_are_those_that_later_facts_allow);
    tcase_add_test(tests, a_cost_does_not_rest_on_later_facts);
    tcase_add_test(tests, part_of_a_model_has_no_cost_and_no_sizes);
    tcase_add_test(tests, a_ceiling_is_never_passed);
}

/* A context that lasts: repeated work takes no memory, and caches change no answer. */
#include "base/heap.h"
#include "prove/facts.h"
#include "support/bytes_held.h"
#include "support/random.h"
#include "support/test.h"

enum { WARM_UP = 3 };

/* ---- Repeating ---- */

static const struct {
    const char *fact, *claim;
    sd_verdict verdict;
    int count;
} cycles[] = {
    {"h % 32 == 0 and w <= 4096", "(h + 31)//32*32 == h", SD_PROVED, 200000},
    {"h % 16 == 0", "h % 32 == 0", SD_REFUTED, 200},
    {"total == past + seq and total <= 2**63 - 1", "past < 2**63", SD_PROVED, 200},
    {"a == 3*b + 2**70", "a*b % 2 == 0", SD_REFUTED, 200},
    {"a % b == 0 and b % c == 0", "a % c == 0", SD_PROVED, 200},
};

START_TEST(a_cycle_that_repeats_takes_no_memory)
{
    sd_cond fact = cond(cycles[_i].fact), claim = cond(cycles[_i].claim);
    size_t before = 0;
    int right = 0;
    for (int i = 0; i < cycles[_i].count; i++) {
        before = i == WARM_UP ? bytes_held() : before;
        sd_push(cx);
        sd_assume(cx, fact);
        right += sd_prove(cx, claim) == cycles[_i].verdict;
        sd_pop(cx);
    }
    ck_assert_int_eq(right, cycles[_i].count);
    ck_assert_uint_le(bytes_held(), before + ROUNDING);
}
END_TEST

START_TEST(other_questions_that_repeat_take_no_memory)
{
    const void *first_text = NULL;
    struct arena before = {0};
    for (int i = 0; i < 2 * WARM_UP; i++) {
        before = i == WARM_UP ? cx->arena : before;
        sd_push(cx);
        sd_assume(cx, cond(cycles[_i].fact));
        sd_cond claim = cond(cycles[_i].claim);
        sd_expr low, high;
        sd_prove(cx, claim);
        sd_bounds(cx, claim->left, &low, &high);
        sd_simplify(cx, sd_known_divisor(cx, claim->left));
        sd_shape_text(cx, sd_parse_shape(cx, "[n, 2]"));
        first_text = i ? first_text : sd_cond_text(cx, claim);
        ck_assert_ptr_eq(sd_cond_text(cx, claim), first_text);
        sd_pop(cx);
    }
    ck_assert_ptr_eq(cx->arena.next, before.next);
}
END_TEST

START_TEST(the_caches_are_bounded)
{
    enum { FACTS = 200 };
    sd_cond facts[FACTS];
    for (int i = 0; i < FACTS; i++)
        facts[i] = sd_compare(cx, dim("n"), SD_LE, sd_int(cx, i + 1));
    size_t before = bytes_held();
    int wrong = 0;
    for (int i = 0; i < FACTS * FACTS; i++) {
        int first = i / FACTS, second = i % FACTS, claimed = first < second ? first : second;
        sd_push(cx);
        sd_assume(cx, facts[first]);
        sd_assume(cx, facts[second]);
        wrong += sd_prove(cx, facts[claimed]) != SD_PROVED;
        wrong += known_range(cx, facts[0]->left).high != claimed + 1;
        sd_pop(cx);
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_lt(bytes_held(), before + 5 * (size_t)MEGABYTE);
}
END_TEST

/* ---- Answers ---- */

enum { POOL = 8, DEEPEST = 3 };

static const char *random_cond_text(struct random *random)
{
    static const char *const relations[] = {"==", "<=", ">=", "!="};
    if (!random_between(random, 0, 3))
        return format(cx, "%s %% %d == %d", tree_symbol_names[random_between(random, 0, 1)],
                      2 << random_between(random, 0, 2), (int)random_between(random, 0, 1));
    const char *left = tree_text(cx, random_tree(random, 2));
    const char *relation = relations[random_between(random, 0, 3)];
    return format(cx, "%s %s %s", left, relation, tree_text(cx, random_tree(random, 1)));
}

/* The verdict under some facts, or -1 if there is an error. */
static int verdict_in(sd_ctx *c, const char *const *facts, size_t count, const char *claim)
{
    sd_push(c);
    for (size_t i = 0; i < count; i++)
        sd_assume(c, sd_parse_cond(c, facts[i]));
    sd_verdict verdict = sd_prove(c, sd_parse_cond(c, claim));
    sd_pop(c);
    bool answered = sd_status(c) == SD_OK;
    sd_clear_error(c);
    return answered ? (int)verdict : -1;
}

static sd_ctx *new_context(void)
{
    sd_ctx *c = sd_ctx_new();
    for (int i = 0; i < TREE_SYMBOLS; i++)
        sd_symbol_at_least(c, tree_symbol_names[i], sd_symbol_low(cx, dim(tree_symbol_names[i])));
    sd_set_budget(c, 100000);
    return c;
}

START_TEST(a_used_context_answers_as_a_new_one)
{
    struct random *random = random_start(cx, _i);
    sd_ctx *used = new_context();
    const char *pool[POOL], *facts[DEEPEST];
    for (int i = 0; i < POOL; i++)
        pool[i] = random_cond_text(random);
    for (int round = 0; round < 60; round++) {
        size_t count = random_between(random, 0, DEEPEST);
        for (size_t i = 0; i < count; i++)
            facts[i] = pool[random_between(random, 0, POOL / 2)];
        const char *claim = pool[random_between(random, 0, POOL - 1)];
        sd_ctx *fresh = new_context();
        ck_assert_int_eq(verdict_in(used, facts, count, claim),
                         verdict_in(fresh, facts, count, claim));
        sd_ctx_free(fresh);
    }
    sd_ctx_free(used);
}
END_TEST

START_TEST(a_counterexample_meets_many_facts_whatever_was_asked_before)
{
    enum { FACTS = 40 };
    for (int i = 0; i < FACTS; i++)
        sd_assume(cx, cond(format(cx, "x%d == %d*y%d + 1", i, i + 2, i)));
    for (int claim = 0; claim < FACTS; claim++) {
        ck_assert_int_eq(sd_prove(cx, cond(format(cx, "y%d < 9", claim))), SD_REFUTED);
        for (int i = 0; i < FACTS; i++) {
            int y = i == claim ? 9 : 1;
            ck_assert_uint_eq(sd_counterexample(cx, dim(format(cx, "y%d", i))), DIM(y));
            ck_assert_uint_eq(sd_counterexample(cx, dim(format(cx, "x%d", i))),
                              DIM((i + 2) * y + 1));
        }
    }
}
END_TEST

START_TEST(suspended_facts_are_not_used_and_come_back)
{
    sd_assume(cx, cond("n % 4 == 0 and n <= 8"));
    struct suspension outer = facts_suspend(cx);
    sd_push(cx);
    sd_assume(cx, cond("n >= 9"));
    struct suspension inner = facts_suspend(cx);
    ck_assert_int_eq(sd_prove(cx, cond("n != 1")), SD_REFUTED);
    facts_resume(cx, inner);
    ck_assert_int_eq(sd_prove(cx, cond("n != 9")), SD_REFUTED);
    ck_assert_int_eq(known_range(cx, dim("n")).low, 9);
    sd_pop(cx);
    facts_resume(cx, outer);
    ck_assert_int_eq(sd_prove(cx, cond("n == 4 or n == 8")), SD_PROVED);
    ck_assert_int_eq(known_range(cx, dim("n")).high, 8);
}
END_TEST

/* ---- Transient scopes ---- */

/* Proves that an index is within a buffer, for loop variables and a tile size of its own. */
static bool compile_kernel(int number)
{
    sd_push_transient(cx);
    sd_symbol_at_least(cx, "i", number % 2 ? 0 : -1);
    sd_symbol_at_least(cx, "j", 0);
    char text[128];
    snprintf(text, sizeof text, "0 <= i < n//%d and j < %d and k%d == 2**70 + j", number + 2,
             number + 2, number);
    sd_assume(cx, cond(text));
    snprintf(text, sizeof text, "%d*i + j < n <= 2**40", number + 2);
    bool proved = sd_prove(cx, cond(text)) == SD_PROVED && sd_cond_text(cx, cond(text));
    sd_pop(cx);
    return proved;
}

START_TEST(kernels_leave_nothing_behind)
{
    enum { KERNELS = 3000, FIRST = 100 };
    sd_assume(cx, cond("n <= 2**40"));
    size_t before = 0;
    int proved = 0;
    for (int number = 0; number < KERNELS; number++) {
        before = number == FIRST ? bytes_held() : before;
        proved += compile_kernel(number);
    }
    ck_assert_int_eq(proved, KERNELS);
    ck_assert_uint_le(bytes_held(), before + ROUNDING);
    ck_assert_uint_eq(sd_ctx_symbols(cx, NULL, 0), 1);
}
END_TEST

/* All that the context says of a dim and a claim. */
static const char *report(sd_ctx *c, const char *e, const char *claim)
{
    sd_expr parsed = sd_parse(c, e);
    const char *text = sd_text(c, parsed), *simple = sd_text(c, sd_simplify(c, parsed));
    sd_verdict verdict = sd_prove(c, sd_parse_cond(c, claim));
    text = sd_status(c) ? sd_message(c) : format(cx, "%s; %s; %d", text, simple, verdict);
    text = format(cx, "%s", text);
    sd_clear_error(c);
    return text;
}

static void assume_if_possible(sd_ctx *c, const char *fact)
{
    sd_assume(c, sd_parse_cond(c, fact));
    sd_clear_error(c);
}

/* Handles that were freed come back with other meanings, so any stale cache would show. */
START_TEST(transient_scopes_answer_as_plain_ones)
{
    struct random *random = random_start(cx, _i);
    random->huge = _i % 4 == 0;
    sd_ctx *plain = new_context(), *transient = new_context();
    const char *dims[POOL], *conds[POOL];
    for (int i = 0; i < POOL; i++) {
        dims[i] = tree_text(cx, random_tree(random, 3));
        conds[i] = random_cond_text(random);
    }
    for (int round = 0, depth = 0; round < 120; round++) {
        const char *e = dims[random_between(random, 0, POOL - 1)];
        const char *claim = conds[random_between(random, 0, POOL - 1)];
        int64_t action = random_between(random, 0, 4);
        if (action == 0 && depth < DEEPEST) {
            depth += sd_push(plain) && sd_push_transient(transient);
        } else if (action == 1 && depth) {
            depth--;
            sd_pop(plain);
            sd_pop(transient);
        } else if (action == 2 && (depth || round < 4)) {
            assume_if_possible(plain, claim);
            assume_if_possible(transient, claim);
        } else {
            ck_assert_str_eq(report(transient, e, claim), report(plain, e, claim));
        }
    }
    sd_ctx_free(plain);
    sd_ctx_free(transient);
}
END_TEST

START_TEST(older_handles_outlast_a_transient_scope)
{
    enum { COUNT = 500 };
    sd_expr old[COUNT];
    for (int i = 0; i < COUNT; i++)
        old[i] = sd_add(cx, dim("n"), sd_int(cx, i));
    sd_push_transient(cx);
    for (int i = 0; i < 20 * COUNT; i++)
        sd_text(cx, sd_floordiv(cx, old[i % COUNT], sd_int(cx, i + 2)));
    sd_fail(cx, SD_ERR_IMPOSSIBLE, "given up");
    sd_pop(cx);
    assert_error(SD_ERR_IMPOSSIBLE, "given up");
    for (int i = 1; i < COUNT; i++) {
        ck_assert_uint_eq(dim(format(cx, "%d + n", i)), old[i]);
        ck_assert_str_eq(sd_text(cx, old[i]), format(cx, "n + %d", i));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_cycle_that_repeats_takes_no_memory, cycles);
    add_table_test(tests, other_questions_that_repeat_take_no_memory, cycles);
    tcase_add_test(tests, the_caches_are_bounded);
    tcase_add_loop_test(tests, a_used_context_answers_as_a_new_one, 0, 60);
    tcase_add_test(tests, a_counterexample_meets_many_facts_whatever_was_asked_before);
    tcase_add_test(tests, kernels_leave_nothing_behind);
    tcase_add_loop_test(tests, transient_scopes_answer_as_plain_ones, 0, 60);
    tcase_add_test(tests, older_handles_outlast_a_transient_scope);
    tcase_add_test(tests, suspended_facts_are_not_used_and_come_back);
}

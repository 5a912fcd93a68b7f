/* Random dims against plain GMP. The loop index is the seed. */
#include "expr/expr.h"
#include "support/random.h"
#include "support/test.h"

enum { SEEDS = 450, TREES = 30, POINTS = 8 };

/* Runs `check` on each random tree that can be built. */
static void for_random_dims(int seed, void (*check)(struct random *, const struct tree *, sd_expr))
{
    struct random *random = seed % 5 < 2 ? random_start_signed(cx, seed) : random_start(cx, seed);
    random->huge = seed % 4 == 0;
    random->symbols = 1 + seed % 7 % TREE_SYMBOLS;
    if (seed % 3 == 0)
        random->kinds = seed % 2 ? "<<<>>>+-" : "<<<>>>++--*/%";
    else if (seed % 5 < 3 && seed % 2)
        random->kinds = COMPILER_KINDS;
    for (int i = 0; i < TREES; i++) {
        const struct tree *tree = random_tree(random, 2 + i % 4);
        sd_expr e = tree_build(cx, tree, false);
        if (!recover(cx, SD_ERR_ZERO_DIVISION))
            check(random, tree, e);
    }
}

static void check_value(struct random *random, const struct tree *tree, sd_expr e)
{
    mpz_t want, got;
    mpz_inits(want, got, NULL);
    struct range range = expr_range(cx, e, DECLARED_BOUNDS);
    for (int i = 0; i < POINTS; i++) {
        int64_t point[TREE_SYMBOLS], small = 0;
        sd_expr symbols[TREE_SYMBOLS], values[TREE_SYMBOLS];
        random_point(random, point);
        if (!tree_evaluate(want, tree, point))
            continue;
        for (int j = 0; j < TREE_SYMBOLS; j++) {
            symbols[j] = sd_symbol(cx, tree_symbol_names[j]);
            values[j] = sd_int(cx, point[j]);
        }
        sd_expr value = sd_substitute(cx, e, TREE_SYMBOLS, symbols, values);
        bool right = walk_evaluate(got, cx, e, point) && !mpz_cmp(got, want) &&
                     walk_evaluate(got, cx, value, point) && !mpz_cmp(got, want) &&
                     num_compare(range.low, expr_constant(cx, value)) <= 0 &&
                     num_compare(expr_constant(cx, value), range.high) <= 0;
        if (fits_int64(want))
            right &= sd_evaluate(cx, e, TREE_SYMBOLS, symbols, point, &small) &&
                     small == get_int64(want);
        if (!right)
            ck_abort_msg("%s became %s %s", tree_text(cx, tree), sd_text(cx, e), sd_message(cx));
    }
    mpz_clears(want, got, NULL);
}

START_TEST(values_and_bounds_agree_with_gmp)
{
    for_random_dims(_i, check_value);
}
END_TEST

static void check_text(struct random *random, const struct tree *tree, sd_expr e)
{
    ck_assert_msg(dim(sd_text(cx, e)) == e, "%s reads back differently", sd_text(cx, e));
    ck_assert_msg(dim(tree_text(cx, tree)) == e, "%s parses wrongly", tree_text(cx, tree));
    sd_ctx *other = sd_ctx_new();
    sd_symbol_at_least(other, "z", 0);
    if (random->negative)
        sd_symbol_signed(other, "c");
    ck_assert_str_eq(sd_text(other, tree_build(other, tree, true)), sd_text(cx, e));
    sd_ctx_free(other);
}

START_TEST(text_reads_back_and_ignores_build_order)
{
    for_random_dims(_i, check_text);
}
END_TEST

static void check_cancelling(struct random *random, const struct tree *tree, sd_expr e)
{
    static const char *const divisors[] = {"6", "a*b", "a + b", "(a + 1)//2", "(b + 2)*(a + z)"};
    sd_expr divisor = dim(divisors[random_between(random, 0, COUNT_OF(divisors) - 1)]);
    sd_expr product = sd_mul(cx, e, divisor);
    ck_assert_msg(expr_flags(cx, product) & HAS_PRODUCT || sd_exactdiv(cx, product, divisor) == e,
                  "%s times %s", tree_text(cx, tree), sd_text(cx, divisor));
}

START_TEST(a_positive_factor_cancels)
{
    for_random_dims(_i, check_cancelling);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, values_and_bounds_agree_with_gmp, 0, SEEDS);
    tcase_add_loop_test(tests, text_reads_back_and_ignores_build_order, 0, SEEDS);
    tcase_add_loop_test(tests, a_positive_factor_cancels, 0, SEEDS / 4);
}

/* Random claims and dims, against evaluating the trees that they came from all over a box. */
#include "prove/decide.h"
#include "support/random.h"
#include "support/test.h"

enum { SIDE = 5, POINTS = SIDE * SIDE * SIDE * SIDE, BUDGET = 300000 };

enum reading { IS_FALSE, IS_TRUE, UNDEFINED };

/* One comparison, or two that are joined. */
struct claim {
    int count;
    bool both;
    struct {
        const struct tree *left, *right;
        int relation;
    } parts[2];
};

static const char *const relations[] = {"==", "!=", "<", "<=", ">", ">="};

static const struct tree *parsable_tree(struct random *random, int depth)
{
    for (;;) {
        const struct tree *tree = random_tree(random, depth);
        if (sd_parse(cx, tree_text(cx, tree)))
            return tree;
        assert_error(SD_ERR_ZERO_DIVISION, "");
    }
}

static struct claim random_claim(struct random *random, int depth)
{
    struct claim claim = {.count = 1 + !random_between(random, 0, 2)};
    claim.both = random_between(random, 0, 1);
    for (int i = 0; i < claim.count; i++) {
        claim.parts[i].left = parsable_tree(random, depth);
        claim.parts[i].right = parsable_tree(random, depth - 1);
        claim.parts[i].relation = random_between(random, 0, 5);
    }
    return claim;
}

static const char *claim_text(struct claim claim)
{
    const char *text = "";
    for (int i = 0; i < claim.count; i++)
        text = format(cx, "%s%s%s %s %s", text,
                      !i           ? ""
                      : claim.both ? " and "
                                   : " or ",
                      tree_text(cx, claim.parts[i].left), relations[claim.parts[i].relation],
                      tree_text(cx, claim.parts[i].right));
    return text;
}

static enum reading read_claim(struct claim claim, const int64_t *point)
{
    mpz_t left, right;
    mpz_inits(left, right, NULL);
    enum reading reading = claim.both;
    for (int i = 0; i < claim.count && reading == claim.both; i++) {
        bool defined = tree_evaluate(left, claim.parts[i].left, point) &&
                       tree_evaluate(right, claim.parts[i].right, point);
        int order = mpz_cmp(left, right);
        bool truths[] = {!order, order != 0, order < 0, order <= 0, 0 < order, order >= 0};
        reading = defined ? truths[claim.parts[i].relation] : UNDEFINED;
    }
    mpz_clears(left, right, NULL);
    return reading;
}

/* The points of the box at which a random fact, now assumed, holds. */
struct world {
    struct random *random;
    struct claim fact;
    int count;
    int64_t points[POINTS][TREE_SYMBOLS];
};

static void start_world(struct world *world, int seed)
{
    world->random = seed % 5 < 2 ? random_start_signed(cx, seed) : random_start(cx, seed);
    world->random->symbols = seed % 3 ? TREE_SYMBOLS : 2;
    if (seed % 5 < 3 && seed % 4 < 2)
        world->random->kinds = COMPILER_KINDS;
    sd_set_budget(cx, BUDGET);
    if (seed % 2)
        ck_assert(sd_assume(cx, cond("a <= 5 and b <= 5 and -2 <= c <= 5 and z <= 4")));
    for (bool assumed = false; !assumed;) {
        world->fact = random_claim(world->random, 2);
        world->count = 0;
        for (int index = 0; index < POINTS; index++) {
            int64_t *point = world->points[world->count];
            for (int i = 0, digits = index; i < TREE_SYMBOLS; i++, digits /= SIDE)
                point[i] = digits % SIDE + (i < 3);
            point[2] -= world->random->negative ? 3 : 0;
            world->count += read_claim(world->fact, point) == IS_TRUE;
        }
        assumed = sd_assume(cx, cond(claim_text(world->fact)));
        ck_assert_msg(assumed || !world->count, "%s", sd_message(cx));
        if (!assumed)
            assert_error(SD_ERR_CONTRADICTION, "contradicts");
    }
}

static void check_counterexample(const struct world *world, struct claim claim)
{
    int64_t point[TREE_SYMBOLS];
    for (int i = 0; i < TREE_SYMBOLS; i++) {
        ck_assert(sd_to_int(cx, sd_counterexample(cx, dim(tree_symbol_names[i])), &point[i]));
        ck_assert_int_ge(point[i], sd_symbol_low(cx, dim(tree_symbol_names[i])));
    }
    ck_assert_int_eq(read_claim(world->fact, point), IS_TRUE);
    ck_assert_int_eq(read_claim(claim, point), IS_FALSE);
}

START_TEST(verdicts_agree_with_evaluation)
{
    static struct world world;
    start_world(&world, _i);
    for (int round = 0; round < 4; round++) {
        struct claim claim = random_claim(world.random, 3);
        int seen[3] = {0};
        for (int i = 0; i < world.count; i++)
            seen[read_claim(claim, world.points[i])]++;
        const char *text = claim_text(claim);
        sd_verdict verdict = sd_prove(cx, cond(text));
        if (!world.count && recover(cx, SD_ERR_CONTRADICTION))
            return;
        if (verdict == SD_REFUTED)
            check_counterexample(&world, claim);
        ck_assert_msg(verdict != SD_PROVED || seen[IS_TRUE] == world.count, "proved %s", text);
        ck_assert_msg(!seen[IS_FALSE] || !entails(cx, cond(text), BRIEF_BUDGET), "%s", text);
        ck_assert_msg(verdict || !seen[IS_FALSE], "missed a small counterexample to %s", text);
    }
}
END_TEST

static void check_measures(const struct tree *tree, const int64_t *point, const sd_expr found[4])
{
    mpz_t value, other;
    mpz_inits(value, other, NULL);
    if (tree_evaluate(value, tree, point)) {
        bool right = walk_evaluate(other, cx, found[0], point) && !mpz_cmp(value, other);
        right &=
            !found[1] || (walk_evaluate(other, cx, found[1], point) && mpz_cmp(value, other) >= 0);
        right &=
            !found[2] || (walk_evaluate(other, cx, found[2], point) && mpz_cmp(value, other) <= 0);
        right &= walk_evaluate(other, cx, found[3], point) && mpz_divisible_p(value, other);
        if (!right)
            ck_abort_msg("wrong about %s", tree_text(cx, tree));
    }
    mpz_clears(value, other, NULL);
}

START_TEST(simple_forms_bounds_and_divisors_agree_with_evaluation)
{
    static struct world world;
    start_world(&world, _i);
    const struct tree *tree = parsable_tree(world.random, 3);
    sd_expr e = dim(tree_text(cx, tree)), found[4] = {sd_simplify(cx, e)};
    sd_bounds(cx, e, &found[1], &found[2]);
    found[3] = sd_known_divisor(cx, e);
    if (!world.count)
        recover(cx, SD_ERR_CONTRADICTION);
    for (int i = 0; i < world.count; i++)
        check_measures(tree, world.points[i], found);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, verdicts_agree_with_evaluation, 0, 500);
    tcase_add_loop_test(tests, simple_forms_bounds_and_divisors_agree_with_evaluation, 0, 300);
}

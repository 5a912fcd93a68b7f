/* Indices that are split into digits, permuted and joined, against doing that to integers. */
#include "prove/decide.h"
#include "support/random.h"
#include "support/test.h"

enum { MAX_AXES = 5, MAX_MOVES = 6, LARGEST_SIZE = 3, STEPS = 2000000 };

static const struct {
    const char *facts, *text, *simple;
} simplified[] = {
    {"i < a*b", "(i%b*a + i//b) % a*b + (i%b*a + i//b)//a", "i"},
    {"i < 24", "(i%4*6 + i//4) % 6*4 + (i%4*6 + i//4)//6", "i"},
    {"i < a*b*c", "((i%c*a + i//(b*c))*b + i//c % b)//b % a", "i//(b*c)"},
    {"i < a*b*c", "((i%c*a + i//(b*c))*b + i//c % b)//(a*b)", "i % c"},
    {"h % 2 == 0 and i < 2*h", "(i%(h//2)*4 + i//(h//2))//4", "i % (h//2)"},
    {"True", "(i//b*(b + 2) + i % b)//(b + 2)", "i//b"},
};

START_TEST(digits_are_read_back)
{
    sd_symbol_at_least(cx, "i", 0);
    ck_assert(sd_assume(cx, cond(simplified[_i].facts)));
    ck_assert_str_eq(sd_text(cx, sd_simplify(cx, dim(simplified[_i].text))),
                     sd_text(cx, dim(simplified[_i].simple)));
}
END_TEST

static const struct {
    const char *facts, *claim;
    sd_verdict verdict;
} claims[] = {
    {"i < a*b*c", "0 <= (i//c%b*a + i//(b*c))*c + i%c < a*b*c", SD_PROVED},
    {"i < a*b*c", "(i//c%b*a + i//(b*c))*c + i%c < a*b*c - 1", SD_REFUTED},
    {"i <= a*b*c", "(i//c%b*a + i//(b*c))*c + i%c < a*b*c + c - 1 or b > 1", SD_REFUTED},
    {"i < a*b*c", "(i//c%b*a + i//(b*c))*c + i%c < a*b*c + 7", SD_PROVED},
    {"i < a*b*c", "(i//c%b*(a + 2) + i//(b*c))*(c + 1) + i%c < (a + 2)*b*(c + 1)", SD_PROVED},
    {"i < a*b", "(i%b*a + i//b) % b*a + (i%b*a + i//b)//b < a*b", SD_PROVED},
    {"i < 864*a*b", "(i%96*9 + i//(96*b) % 9)*a*b + i//96 % b*a + i//(864*b) < 864*a*b - 1",
     SD_REFUTED},
    {"i < a*b and j < a*b", "i == j or i%b*a + i//b != j%b*a + j//b", SD_PROVED},
    {"i < a*b*c and j < a*b*c and (i//c%b*a + i//(b*c))*c + i%c == (j//c%b*a + j//(b*c))*c + j%c",
     "i <= j", SD_PROVED},
    {"i <= a*b and j < a*b", "i == j or i%b*a + i//b != j%b*a + j//b", SD_REFUTED},
    {"i < a*b*c and j < a*b*c", "i == j or i%c*a + i//(b*c) != j%c*a + j//(b*c)", SD_REFUTED},
};

START_TEST(claims_about_digits)
{
    sd_symbol_at_least(cx, "i", 0);
    sd_symbol_at_least(cx, "j", 0);
    ck_assert(sd_assume(cx, cond(claims[_i].facts)));
    ck_assert_int_eq(sd_prove(cx, cond(claims[_i].claim)), claims[_i].verdict);
}
END_TEST

START_TEST(a_division_by_zero_is_not_hidden)
{
    sd_symbol_at_least(cx, "i", 0);
    sd_symbol_at_least(cx, "z", 0);
    ck_assert(sd_assume(cx, cond("i < a")));
    int64_t steps = STEPS;
    sd_expr partial = dim("(a*(b//z) + i)//(a*c) - b//z//c");
    ck_assert_uint_eq(read_digits(cx, partial, &steps), partial);
}
END_TEST

/* A radix is an integer if positive, and otherwise the symbol a, b or c. */
struct move {
    int rank, radices[MAX_AXES], order[MAX_AXES];
    bool flipped[MAX_AXES];
};

static sd_expr radix_dim(int radix)
{
    return radix > 0 ? sd_int(cx, radix) : sd_symbol(cx, tree_symbol_names[-radix]);
}

static int64_t radix_value(int radix, const int64_t *point)
{
    return radix > 0 ? radix : point[-radix];
}

static sd_expr move_dim(const struct move *move, sd_expr index)
{
    sd_expr digits[MAX_AXES], joined = ZERO;
    for (int axis = move->rank; axis--;) {
        sd_expr radix = radix_dim(move->radices[axis]);
        digits[axis] = axis ? sd_mod(cx, index, radix) : index;
        if (move->flipped[axis])
            digits[axis] = sd_sub(cx, sd_sub(cx, radix, ONE), digits[axis]);
        index = sd_floordiv(cx, index, radix);
    }
    for (int i = 0; i < move->rank; i++)
        joined = sd_add(cx, sd_mul(cx, joined, radix_dim(move->radices[move->order[i]])),
                        digits[move->order[i]]);
    return joined;
}

static int64_t move_value(const struct move *move, int64_t index, const int64_t *point)
{
    int64_t digits[MAX_AXES], joined = 0;
    for (int axis = move->rank; axis--;) {
        int64_t radix = radix_value(move->radices[axis], point);
        digits[axis] = move->flipped[axis] ? radix - 1 - index % radix : index % radix;
        index /= radix;
    }
    for (int i = 0; i < move->rank; i++)
        joined =
            joined * radix_value(move->radices[move->order[i]], point) + digits[move->order[i]];
    return joined;
}

static void shuffle(struct random *random, int *items, int count)
{
    for (int i = count; i-- > 1;) {
        int j = random_between(random, 0, i), item = items[i];
        items[i] = items[j];
        items[j] = item;
    }
}

static struct move random_move(struct random *random, int rank, const int *radices)
{
    struct move move = {rank};
    for (int axis = 0; axis < rank; axis++) {
        move.radices[axis] = radices[axis];
        move.order[axis] = axis;
        move.flipped[axis] = !random_between(random, 0, 7);
    }
    shuffle(random, move.order, rank);
    return move;
}

static struct move inverse_of(const struct move *move)
{
    struct move inverse = {move->rank};
    for (int i = 0; i < move->rank; i++) {
        inverse.radices[i] = move->radices[move->order[i]];
        inverse.flipped[i] = move->flipped[move->order[i]];
        inverse.order[move->order[i]] = i;
    }
    return inverse;
}

struct chain {
    int count;
    struct move moves[MAX_MOVES];
    sd_expr index, size, moved;
};

/* Each move reads the digits that the last one wrote, unless `clashing` reshapes in between. */
static struct chain random_chain(struct random *random, int count, bool clashing)
{
    struct chain chain = {.index = sd_symbol(cx, "z"), .size = ONE};
    int rank = random_between(random, 2, clashing ? 3 : MAX_AXES), radices[MAX_AXES];
    for (int axis = 0; axis < rank; axis++) {
        radices[axis] = random_between(random, -2, 4);
        radices[axis] += radices[axis] > 0;
        chain.size = sd_mul(cx, chain.size, radix_dim(radices[axis]));
    }
    for (chain.moved = chain.index; chain.count < count; chain.count++) {
        struct move *move = &chain.moves[chain.count];
        *move = random_move(random, rank, radices);
        chain.moved = move_dim(move, chain.moved);
        memcpy(radices, inverse_of(move).radices, sizeof radices);
        if (clashing)
            shuffle(random, radices, rank);
    }
    return chain;
}

/* Checks `e` against the chain at every index, for some sizes. Says whether nothing moved. */
static bool check_values(struct random *random, const struct chain *chain, sd_expr e)
{
    int64_t point[TREE_SYMBOLS] = {0}, size = 1;
    for (int i = 0; i < TREE_SYMBOLS - 1; i++)
        point[i] = random_between(random, 1, LARGEST_SIZE);
    for (int axis = 0; axis < chain->moves[0].rank; axis++)
        size *= radix_value(chain->moves[0].radices[axis], point);
    bool still = true, right = true;
    mpz_t value;
    mpz_init(value);
    for (int64_t *index = &point[TREE_SYMBOLS - 1]; *index < size; *index += 1 + size / 64) {
        int64_t moved = *index;
        for (int i = 0; i < chain->count; i++)
            moved = move_value(&chain->moves[i], moved, point);
        right &= walk_evaluate(value, cx, e, point) && equals_int64(value, moved);
        still &= moved == *index;
    }
    mpz_clear(value);
    ck_assert_msg(right, "%s is wrong", sd_text(cx, e));
    return still;
}

static bool by_digits(sd_expr left, sd_relation relation, sd_expr right)
{
    int64_t steps = STEPS;
    sd_cond claim = sd_compare(cx, left, relation, right);
    return quick_truth(cx, claim) == ALWAYS || holds_by_digits(cx, claim, &steps);
}

START_TEST(chains_keep_their_values_and_bounds)
{
    struct random *random = random_start(cx, _i);
    bool clashing = _i % 2;
    for (int round = 0; round < 30; round++) {
        struct chain chain = random_chain(random, random_between(random, 1, 2), clashing);
        sd_push(cx);
        ck_assert(sd_assume(cx, sd_compare(cx, chain.index, SD_LT, chain.size)));
        int64_t steps = STEPS;
        bool still = check_values(random, &chain, read_digits(cx, chain.moved, &steps));
        ck_assert(still || !by_digits(chain.moved, SD_EQ, chain.index));
        ck_assert(!by_digits(chain.moved, SD_GT, ZERO));
        ck_assert(!by_digits(chain.moved, SD_LT, sd_sub(cx, chain.size, ONE)));
        ck_assert(clashing || by_digits(chain.moved, SD_GE, ZERO));
        ck_assert(clashing || by_digits(chain.moved, SD_LT, chain.size));
        sd_pop(cx);
    }
}
END_TEST

START_TEST(a_chain_and_its_inverse_simplify_to_the_index)
{
    struct random *random = random_start(cx, _i);
    for (int round = 0; round < 20; round++) {
        struct chain chain = random_chain(random, random_between(random, 1, 2), false);
        for (int i = chain.count; i--;) {
            struct move inverse = inverse_of(&chain.moves[i]);
            chain.moved = move_dim(&inverse, chain.moved);
        }
        sd_push(cx);
        ck_assert(sd_assume(cx, sd_compare(cx, chain.index, SD_LT, chain.size)));
        ck_assert_str_eq(sd_text(cx, sd_simplify(cx, chain.moved)), "z");
        sd_pop(cx);
    }
}
END_TEST

/* Any dim may look like digits. */
START_TEST(random_dims_keep_their_values_and_signs)
{
    struct random *random = random_start(cx, _i);
    mpz_t wanted, value;
    mpz_inits(wanted, value, NULL);
    for (int round = 0; round < 300; round++) {
        random->used = 0;
        const struct tree *tree = random_tree(random, 4);
        sd_expr e = tree_build(cx, tree, false);
        if (recover(cx, SD_ERR_ZERO_DIVISION))
            continue;
        int64_t steps = STEPS, point[TREE_SYMBOLS];
        sd_expr read = read_digits(cx, e, &steps);
        bool never_negative = by_digits(e, SD_GE, ZERO), negative = by_digits(e, SD_LT, ZERO);
        for (int i = 0; i < 20; i++) {
            random_point(random, point);
            if (!tree_evaluate(wanted, tree, point))
                continue;
            bool same = walk_evaluate(value, cx, read, point) && !mpz_cmp(value, wanted);
            if (!same || (mpz_sgn(wanted) < 0 ? never_negative : negative))
                ck_abort_msg("wrong about %s", tree_text(cx, tree));
        }
    }
    mpz_clears(wanted, value, NULL);
}
END_TEST

static bool is_one_to_one(sd_expr e, sd_expr end, int64_t *point)
{
    sd_expr symbols[] = {dim("a"), dim("b"), dim("c"), dim("z")};
    int64_t count = 0, value = 0;
    sd_evaluate(cx, end, TREE_SYMBOLS, symbols, point, &count);
    struct map seen = {0};
    for (point[3] = 0; point[3] < count && sd_evaluate(cx, e, TREE_SYMBOLS, symbols, point, &value);
         point[3]++)
        map_put(cx, &seen, (uint64_t)value * 2 + 1, true);
    bool distinct = (int64_t)seen.count == count;
    map_free(cx, &seen);
    return distinct;
}

/* Two in three are spoiled, by halving the index or by letting it pass the end. */
START_TEST(what_is_shown_one_to_one_is_so)
{
    struct random *random = random_start(cx, _i);
    int shown = 0;
    for (int round = 0; round < 30; round++) {
        struct chain chain = random_chain(random, 1, false);
        sd_expr e = sd_floordiv(cx, chain.moved, sd_int(cx, 1 + (round % 3 == 1)));
        sd_expr end = expr_offset(cx, chain.size, round % 3 == 2),
                y = sd_symbol_at_least(cx, "y", 0);
        sd_cond differ = sd_compare(cx, e, SD_NE, sd_substitute(cx, e, 1, &chain.index, &y));
        sd_push(cx);
        sd_assume(
            cx, sd_and(cx, sd_compare(cx, chain.index, SD_LT, end), sd_compare(cx, y, SD_LT, end)));
        int64_t steps = STEPS, point[TREE_SYMBOLS] = {1 + round % 2, 2, 3};
        if (holds_by_equal_digits(cx, sd_or(cx, sd_compare(cx, chain.index, SD_EQ, y), differ),
                                  &steps)) {
            ck_assert_msg(is_one_to_one(e, end, point), "%s", sd_text(cx, e));
            shown++;
        }
        sd_pop(cx);
    }
    ck_assert_int_ge(shown, 5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_is_shown_one_to_one_is_so, 0, 6);
    add_table_test(tests, digits_are_read_back, simplified);
    add_table_test(tests, claims_about_digits, claims);
    tcase_add_test(tests, a_division_by_zero_is_not_hidden);
    tcase_add_loop_test(tests, chains_keep_their_values_and_bounds, 0, 6);
    tcase_add_loop_test(tests, a_chain_and_its_inverse_simplify_to_the_index, 0, 4);
    tcase_add_loop_test(tests, random_dims_keep_their_values_and_signs, 0, 6);
}

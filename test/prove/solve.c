/* Solving and simplifying under facts. */
#include "prove/facts.h"
#include "support/random.h"
#include "support/test.h"

static const char *const solved[][3] = {
    {"True", "(n - 400)//320 + 1 >= 1", "n >= 400"},
    {"True", "min(seq, 512) == seq", "seq <= 512"},
    {"True", "h//2*2 == h", "h % 2 == 0"},
    {"True", "b*(s + 1)*(t - p - s) == 0", "t == p + s"},
    {"True", "h//16 == 14", "h >= 224 and h <= 239"},
    {"True", "b*((h + 1)//2)*(w//4) != 0", "w >= 4"},
    {"True", "2*x == 4*y + 1", "False"},
    {"True", "n % d == 0", "n % d == 0"},
    {"True", "(h + 1)//2 % 4 == 0", "(h + 1)//2 % 4 == 0"},
    {"p + s <= 9", "min(p, 8) == p", "True"},
    {"n % 2 == 1", "n*n % 8 != 5", "n*n % 8 != 5"},
    {"h % 8 < 4 and h % 4 < 2", "h % 2 == 0", "h % 8 == 0"},
    {"h % 6 == 0", "h % 4 == 0", "h % 12 == 0"},
    {"h % 16 == 0", "(h + 1)//2*2 == h", "True"},
    {"h % 2 == 0", "(h + 2)//4 == 2*((h + 6)//8)", "(h + 2)//4 == 2*((h + 6)//8)"},
    {"True", "399*max(n - 201, 0) == max(max(401*n - 80600, n - 200), 400*max(n - 200, 0))",
     "n <= 200"},
};

START_TEST(conditions_are_solved_as_a_person_would)
{
    ck_assert(facts_add(cx, cond(solved[_i][0])));
    ck_assert_pstr_eq(sd_cond_text(cx, solve(cx, cond(solved[_i][1]))), solved[_i][2]);
}
END_TEST

static const char *const simplified[][3] = {
    {"seq <= 512", "min(seq, 512)", "seq"},
    {"n >= 9", "(n//2 - n//4 + 1)//2", "(n + 6)//8"},
    {"h % 16 == 0", "h//2*2", "h"},
    {"h % 16 == 0", "(h + 3)//4*2", "h//2"},
    {"h % 16 == 0 and w % 16 == 0", "64*(h//16)*(w//16)", "(h//2)*(w//2)"},
    {"h % 2 == 0", "(h//2 + 1)//2", "(h + 2)//4"},
    {"h % 2 == 0", "w*((h + 3)//4)", "w*((h + 2)//4)"},
    {"h//2 == h//3 + h//5", "h//2", "h//2"},
    {"h >= 4 and h//8 == (h + 4)//8", "min(h, 8)", "8"},
    {"h % 2 == 0 and w % 2 == 0", "((h + 3)//4)*((w + 3)//4)", "((h + 2)//4)*((w + 2)//4)"},
    {"w >= 2", "((h + 15) % 32 + 32*((h + 15)//16) + 112)//32", "2*((h + 31)//32) + 3"},
    {"total == past + seq", "total - past", "seq"},
    {"d % h == 0", "b*(d//h)*h", "b*d"},
    {"a*b % 4 == 0", "a*b//4*8", "2*a*b"},
    {"n >= 2", "x*(n - 1)//(n - 1)", "x"},
    {"t <= 100 and t == p + s", "min(p + s, 128)", "p + s"},
};

START_TEST(facts_simplify_until_their_scope_ends)
{
    sd_expr e = dim(simplified[_i][1]);
    ck_assert(sd_push(cx) && facts_add(cx, cond(simplified[_i][0])));
    ck_assert_pstr_eq(sd_text(cx, simplify(cx, e)), simplified[_i][2]);
    sd_pop(cx);
    ck_assert_uint_eq(simplify(cx, e), e);
}
END_TEST

/* A random comparison that is true at `point`, or NULL. */
static sd_cond true_comparison(struct random *random, const int64_t *point)
{
    const struct tree *left = random_tree(random, 3), *right = random_tree(random, 1);
    mpz_t a, b;
    mpz_inits(a, b, NULL);
    sd_cond made = NULL;
    if (tree_evaluate(a, left, point) && tree_evaluate(b, right, point)) {
        mpz_sub(a, a, b);
        num gap = get_int64(a), offset = random_between(random, 0, 1) ? gap : 0;
        sd_relation relation = (sd_relation)random_between(random, SD_EQ, SD_GE);
        if (offset == gap && random_between(random, 0, 1))
            relation = SD_EQ;
        made = sd_compare(cx, tree_build(cx, left, false),
                          relation_holds(relation, gap - offset) ? relation
                                                                 : relation_negated(relation),
                          expr_offset(cx, tree_build(cx, right, false), offset));
    }
    mpz_clears(a, b, NULL);
    return made;
}

static bool true_at(sd_cond claim, const int64_t *point)
{
    sd_expr symbols[TREE_SYMBOLS];
    for (int i = 0; i < TREE_SYMBOLS; i++)
        symbols[i] = sd_symbol(cx, tree_symbol_names[i]);
    bool truth = false;
    sd_cond_evaluate(cx, claim, TREE_SYMBOLS, symbols, point, &truth);
    return truth;
}

static void check_at(struct random *random, const int64_t *point)
{
    sd_cond claim = true_comparison(random, point);
    if (!claim)
        return;
    sd_cond same = sd_compare(cx, simplify(cx, claim->left), SD_EQ, claim->left);
    if (!true_at(same, point) || !true_at(solve(cx, claim), point) ||
        true_at(solve(cx, sd_not(cx, claim)), point) || failed(cx))
        ck_abort_msg("%s: %s", sd_message(cx), sd_cond_text(cx, claim));
}

/* The facts are made to hold at a point, so whatever is derived from them must hold there too. */
START_TEST(derived_forms_hold_where_the_facts_do)
{
    struct random *random = random_start(cx, _i);
    random->symbols = 1 + _i % TREE_SYMBOLS;
    int64_t point[TREE_SYMBOLS];
    random_point(random, point);
    for (int round = 0; round < 4; round++) {
        sd_cond fact = true_comparison(random, point);
        if (fact)
            ck_assert_msg(require(cx, fact, NULL), "%s was refused", sd_cond_text(cx, fact));
        for (int i = 0; i < 6; i++)
            check_at(random, point);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, conditions_are_solved_as_a_person_would, solved);
    add_table_test(tests, facts_simplify_until_their_scope_ends, simplified);
    tcase_add_loop_test(tests, derived_forms_hold_where_the_facts_do, 0, 1000);
}

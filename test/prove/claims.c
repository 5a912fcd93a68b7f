/* Verdicts on chosen claims, and the life of facts and counterexamples. */
#include "prove/decide.h"
#include "support/test.h"

/* Facts, and a claim. In all tables z is at least 0 and k is any integer of 64 bits. */
static const char *const true_claims[][2] = {
    /* Linear. */
    {"True", "n//10 + (n + 5)//10 == n//5"},
    {"True", "n//6 + (n+1)//6 + (n+2)//6 + (n+3)//6 + (n+4)//6 + (n+5)//6 == n"},
    {"True", "5*z + 7*(n - 1) != 23"},
    {"True", "max(min(a, b), min(a, k)) == min(a, max(b, k))"},
    {"True", "k >= -2**63"},
    {"7*a == 3*b", "b % 7 == 0"},
    {"a == 1 or a == b", "a <= b"},
    {"n % (2**70*3) == 0", "n >= 2**71"},
    /* Products and symbolic divisors. */
    {"True", "a*(b//d) <= a*b//d"},
    {"True", "(n + d - 1)//d <= n"},
    {"True", "(a + b)*(a + b) >= 4*a*b"},
    {"True", "(k - 300)*(k - 301) >= 0"},
    {"True", "(a + b) % d == a % d + b % d or (a + b) % d == a % d + b % d - d"},
    {"True", "n % -d <= 0"},
    {"a % b == 0 and b % c == 0", "a % c == 0"},
    {"a*b == c*d and a < c", "b > d"},
    {"j <= d and l <= d and i*d + j == m*d + l", "i == m and j == l"},
    {"j < b and m < c and l < d", "(((i*b + j)*c + m)*d + l)//(c*d) % b == j"},
    {"a >= 2 and b >= 2", "a*b != 10007"},
    {"True", "n*n != 1522757"},
    /* Residues. */
    {"True", "n*(n + 1)*(2*n + 1) % 6 == 0"},
    {"True", "a*a + b*b != 4*c + 3"},
    {"n % 2 == 1", "n*n % 8 == 1"},
    /* Divisors that may be zero, but not where they are reached. */
    {"True", "z == 0 or n*z//z == n"},
    {"True", "not (k != 0 and k//k != 1)"},
    {"z != 0", "n % z < z"},
    {"n//z >= 0", "z >= 1"},
};

static void assume(const char *facts)
{
    sd_symbol_at_least(cx, "z", 0);
    sd_symbol_at_least(cx, "k", INT64_MIN);
    ck_assert_msg(sd_assume(cx, cond(facts)), "%s", sd_message(cx));
}

START_TEST(true_claims_are_proved)
{
    assume(true_claims[_i][0]);
    ck_assert_msg(sd_prove(cx, cond(true_claims[_i][1])) == SD_PROVED, "%s", true_claims[_i][1]);
}
END_TEST

/* Facts, a claim, a dim, and its value at the counterexample. */
static const char *const false_claims[][4] = {
    {"True", "min(s, 1024) == s", "s", "1025"},
    {"True", "n % 2**80 == n", "n - 2**80", "0"},
    {"True", "n % 101 + n % 9973 < 10072", "n", "1007272"},
    {"True", "k >= 0", "k", "-1"},
    {"True", "n*n*n != 1881365963625", "n", "12345"},
    {"True", "n//z != 7", "n + z", "8"},
    {"h % 16 == 0", "h % 32 == 0", "h", "16"},
    {"a >= 2 and b >= 2", "a*b != 1009*1013", "a + b", "2022"},
    {"t == p + s and p <= 60 and s <= 5", "t <= 64", "p*s", "300"},
    {"True", "a - a == 1", "a + z", "1"},
};

START_TEST(false_claims_get_small_counterexamples)
{
    assume(false_claims[_i][0]);
    ck_assert_int_eq(sd_prove(cx, cond(false_claims[_i][1])), SD_REFUTED);
    ck_assert_pstr_eq(sd_text(cx, sd_counterexample(cx, dim(false_claims[_i][2]))),
                      false_claims[_i][3]);
}
END_TEST

/* A claim that is never false, and where it is defined. */
static const char *const partial_claims[][2] = {
    {"n*z//z == n", "z != 0"},
    {"n//z - n//z == 0", "z != 0"},
    {"n//(a - 1) >= 0 or a == 1", "a - 1 != 0"},
    {"a == 1 or n % z >= 0", "a == 1 or z != 0"},
};

START_TEST(a_divisor_that_may_be_zero_stops_a_proof)
{
    assume("True");
    sd_cond claim = cond(partial_claims[_i][0]);
    ck_assert_int_eq(sd_prove(cx, claim), SD_UNKNOWN);
    ck_assert_pstr_eq(sd_cond_text(cx, sd_defined(cx, claim)), partial_claims[_i][1]);
    ck_assert(entails(cx, claim, BRIEF_BUDGET));
    ck_assert(sd_assume(cx, sd_defined(cx, claim)));
    ck_assert_int_eq(sd_prove(cx, claim), SD_PROVED);
}
END_TEST

START_TEST(verdicts_follow_the_scopes)
{
    sd_cond claim = cond("n*m >= 6");
    ck_assert_int_eq(sd_prove(cx, claim), SD_REFUTED);
    ck_assert(sd_push(cx) && sd_assume(cx, cond("n >= 2 and m > n")));
    ck_assert_int_eq(sd_prove(cx, claim), SD_PROVED);
    ck_assert(!sd_counterexample(cx, dim("n")));
    assert_error(SD_ERR_ARGUMENT, "not refuted");
    sd_pop(cx);
    ck_assert_int_eq(sd_prove(cx, claim), SD_REFUTED);
}
END_TEST

START_TEST(a_contradictory_fact_is_left_out)
{
    assume("a + b == 2*c");
    ck_assert(!sd_assume(cx, cond("a - b == 2*d + 1")));
    assert_error(SD_ERR_CONTRADICTION, "contradicts");
    ck_assert_int_eq(sd_prove(cx, cond("a == b")), SD_REFUTED);
}
END_TEST

START_TEST(a_contradiction_that_shows_later_proves_nothing)
{
    ck_assert(facts_add(cx, cond("a < b")) && facts_add(cx, cond("b < c and c < a")));
    ck_assert_int_eq(sd_prove(cx, cond("a == 5")), SD_UNKNOWN);
    assert_error(SD_ERR_CONTRADICTION, "contradict each other");
    ck_assert_int_eq(sd_prove(cx, cond("other == 5")), SD_UNKNOWN);
    assert_error(SD_ERR_CONTRADICTION, "contradict each other");
}
END_TEST

START_TEST(a_counterexample_meets_unrelated_facts_too)
{
    for (int i = 0; i < 2 * RELATED_FACTS; i++)
        ck_assert(sd_assume(cx, cond(format(cx, "u%d %% 1000 == %d", i, i % 999 + 1))));
    ck_assert(sd_assume(cx, cond("x*y == 35 and 1 < x < y")));
    ck_assert_int_eq(sd_prove(cx, cond("n < 9")), SD_REFUTED);
    ck_assert_pstr_eq(sd_text(cx, sd_counterexample(cx, dim("1000*u41 + 100*n + 10*x + y"))),
                      "42957");
}
END_TEST

static int64_t steps_taken(const char *goal)
{
    struct query query = {cond(goal), NULL, NEAR_FACTS, BRIEF_BUDGET};
    ck_assert_int_eq(satisfy(cx, &query), FEASIBLE);
    return BRIEF_BUDGET - query.steps;
}

START_TEST(unrelated_facts_cost_no_steps)
{
    assume("total == past + seq");
    int64_t alone = steps_taken("seq > 512");
    ck_assert_int_lt(alone, BRIEF_BUDGET / 50);
    for (int i = 0; i < 1000; i++)
        ck_assert(facts_add(cx, cond(format(cx, "u%d <= 7", i))));
    ck_assert_int_eq(steps_taken("seq > 512"), alone);
}
END_TEST

START_TEST(the_budget_bounds_the_search)
{
    sd_cond claim = cond("(n**5 - n) % 30 == 0");
    sd_set_budget(cx, 500);
    ck_assert_int_eq(sd_prove(cx, claim), SD_UNKNOWN);
    sd_set_budget(cx, 0);
    ck_assert_int_eq(sd_prove(cx, claim), SD_PROVED);
    sd_set_budget(cx, UINT64_MAX);
    ck_assert_int_eq(sd_prove(cx, claim), SD_PROVED);
}
END_TEST

START_TEST(a_limit_inside_a_proof_is_no_error)
{
    ck_assert_int_ne(sd_prove(cx, cond("(a**64 + 1)//(b**64 + 1) <= a**64")), SD_REFUTED);
    ck_assert_int_ne(sd_prove(cx, cond("(2**40000*a + 1)//(3**25000*b + 1) != 0")), SD_PROVED);
}
END_TEST

START_TEST(shapes_are_compared_dim_by_dim)
{
    assume("h % 2 == 0");
    sd_shape shape = sd_parse_shape(cx, "[b, h]");
    ck_assert_int_eq(sd_prove_same_shape(cx, shape, sd_parse_shape(cx, "[b, h//2*2]")), SD_PROVED);
    ck_assert_int_eq(sd_prove_same_shape(cx, shape, sd_parse_shape(cx, "[h, b]")), SD_REFUTED);
    ck_assert_int_eq(sd_prove_same_shape(cx, shape, sd_parse_shape(cx, "[b]")), SD_REFUTED);
    ck_assert_int_eq(sd_prove_same_shape(cx, shape, (sd_shape){SD_NO_RANK}), SD_UNKNOWN);
    ck_assert_int_eq(sd_prove_equal(cx, dim("(h + 1)//2"), dim("h//2")), SD_PROVED);
}
END_TEST

/* Facts, a dim, its bounds ("" for none) and its largest divisor. */
static const char *const measured[][5] = {
    {"True", "n - n//2", "1", "", "1"},
    {"True", "n % 6 - n % 3", "0", "3", "3"},
    {"True", "n*(n + 1)*(n + 2)", "6", "", "6"},
    {"True", "a - b", "", "", "1"},
    {"3*a + 5*b <= 100", "a + b", "2", "32", "1"},
    {"a <= b + 70000 and b <= c and c <= a + 9", "2*a - 2*b", "-18", "140000", "2"},
    {"h % 4 == 0 and w % 6 == 0", "h*w", "24", "", "24"},
    {"5*a == 3*b", "a + b", "8", "", "8"},
    {"a <= b and b <= a", "a - b", "0", "0", "0"},
};

START_TEST(bounds_and_divisors_are_tight)
{
    assume(measured[_i][0]);
    sd_expr e = dim(measured[_i][1]), low, high;
    ck_assert(sd_bounds(cx, e, &low, &high));
    ck_assert_pstr_eq(low ? sd_text(cx, low) : "", measured[_i][2]);
    ck_assert_pstr_eq(high ? sd_text(cx, high) : "", measured[_i][3]);
    ck_assert_pstr_eq(sd_text(cx, sd_known_divisor(cx, e)), measured[_i][4]);
}
END_TEST

static const char *const folded[][3] = {
    {"z < d", "(i*d + z)//d", "i"},
    {"z < d", "(i*d + z) % d", "z"},
    {"z < d", "(i*d + z)//(d*e)", "i//e"},
    {"z < 4", "(4*i + z)//12", "i//3"},
    {"z < 4", "(8*i + z)//12", "2*i//3"},
    {"j < b and z < c", "((i*b + j)*c + z)//c % b", "j"},
    {"j < b and z < c", "((i*b + j)*c + z)//(b*c)", "i"},
    {"a <= b and b <= c", "min(a*n, c*n)", "a*n"},
    {"a < b and b < c", "n*(c - a)//(c - a)", "n"},
    {"True", "n*z//z", "n*z//z"},
};

START_TEST(the_prover_folds_what_bounds_cannot)
{
    assume(folded[_i][0]);
    ck_assert_pstr_eq(sd_text(cx, sd_simplify(cx, dim(folded[_i][1]))), folded[_i][2]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, true_claims_are_proved, true_claims);
    add_table_test(tests, false_claims_get_small_counterexamples, false_claims);
    add_table_test(tests, a_divisor_that_may_be_zero_stops_a_proof, partial_claims);
    tcase_add_test(tests, verdicts_follow_the_scopes);
    tcase_add_test(tests, a_contradictory_fact_is_left_out);
    tcase_add_test(tests, a_contradiction_that_shows_later_proves_nothing);
    tcase_add_test(tests, a_counterexample_meets_unrelated_facts_too);
    tcase_add_test(tests, unrelated_facts_cost_no_steps);
    tcase_add_test(tests, the_budget_bounds_the_search);
    tcase_add_test(tests, a_limit_inside_a_proof_is_no_error);
    tcase_add_test(tests, shapes_are_compared_dim_by_dim);
    add_table_test(tests, bounds_and_divisors_are_tight, measured);
    add_table_test(tests, the_prover_folds_what_bounds_cannot, folded);
}

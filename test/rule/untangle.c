#include "rule/driver.h"
#include "support/random.h"
#include "support/test.h"

/* The pieces of the last ones divide by a - 1 or 2*a - 2, which is 0 at a = 1. */
static const char *const tangles[] = {
    "max(min(max(a//2, 1)//2, a), 1)//2 + max(a//4, 1)//2",
    "min(12//max(a - 1, 1), max(24//max(a - 1, 1), a))",
    "min(12//max(min(a - 1, 2*a), 1), max(a//2, 12))",
    "min(a//max(2*a - 2, 1), max(a//max(2*a - 2, 1), 5) + a//2)",
    "12//max(a - 1, 1) + min(max(a//2, 3) - max(a//2, 2), 0)",
};

START_TEST(a_plainer_form_has_the_same_value_at_every_size)
{
    random_start(cx, 0);
    sd_assume(cx, cond("a >= 1"));
    sd_expr tangle = dim(tangles[_i]), plain = untangled(cx, tangle);
    mpz_t wanted, found;
    mpz_inits(wanted, found, NULL);
    for (int64_t a = 1; a < 100; a++) {
        int64_t point[TREE_SYMBOLS] = {a};
        ck_assert(walk_evaluate(wanted, cx, tangle, point));
        ck_assert_msg(walk_evaluate(found, cx, plain, point) && !mpz_cmp(found, wanted),
                      "%s at a = %d", sd_text(cx, plain), (int)a);
    }
    mpz_clears(wanted, found, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_plainer_form_has_the_same_value_at_every_size, tangles);
}

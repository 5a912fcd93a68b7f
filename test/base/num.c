/* Integers against GMP, around each size at which their form or their arithmetic changes. */
#include "base/num.h"
#include "support/test.h"
#include "support/words.h"

static const unsigned long powers[] = {0, 31, 32, 61, 62, 63, 64, 124, 128};
enum { OFFSETS = 5, SAMPLES = 2 * OFFSETS * COUNT_OF(powers) };

static const char *digits_of(mpz_srcptr value)
{
    char digits[128];
    return format(cx, "%s", mpz_get_str(digits, 10, value));
}

/* Sample `index` is 2^power plus -2 to 2, with either sign. */
static num sample(mpz_t value, int index)
{
    mpz_ui_pow_ui(value, 2, powers[index / (2 * OFFSETS)]);
    mpz_add_ui(value, value, (unsigned long)index / 2 % OFFSETS);
    mpz_sub_ui(value, value, OFFSETS / 2);
    mpz_abs(value, value);
    num magnitude = num_parse(cx, slice_of(digits_of(value)));
    mpz_mul_si(value, value, index % 2 ? -1 : 1);
    return index % 2 ? -magnitude : magnitude;
}

static void assert_is(num a, mpz_srcptr value)
{
    buffer text = {0};
    num_print(cx, &text, a);
    ck_assert_str_eq(buffer_finish(cx, &text), digits_of(value));
    if (num_is_small(a) != (mpz_sizeinbase(value, 2) <= 62))
        ck_abort_msg("%s has the wrong form", digits_of(value));
}

static const struct {
    num (*ours)(sd_ctx *, num, num);
    void (*theirs)(mpz_ptr, mpz_srcptr, mpz_srcptr);
    bool divides;
} operations[] = {
    {num_add, mpz_add},
    {num_sub, mpz_sub},
    {num_mul, mpz_mul},
    {num_gcd, mpz_gcd},
    {num_lcm, mpz_lcm},
    {num_floordiv, mpz_fdiv_q, true},
    {num_ceildiv, mpz_cdiv_q, true},
    {num_mod, mpz_fdiv_r, true},
};

START_TEST(arithmetic)
{
    mpz_t x, y, expected;
    mpz_inits(x, y, expected, NULL);
    for (int pair = 0; pair < SAMPLES * SAMPLES; pair++) {
        num a = sample(x, pair / SAMPLES), b = sample(y, pair % SAMPLES);
        num result = operations[_i].ours(cx, a, b);
        if (operations[_i].divides && !b) {
            assert_error(SD_ERR_ZERO_DIVISION, "division by zero");
        } else {
            operations[_i].theirs(expected, x, y);
            assert_is(result, expected);
        }
    }
    mpz_clears(x, y, expected, NULL);
}
END_TEST

START_TEST(order)
{
    mpz_t x, y;
    mpz_inits(x, y, NULL);
    for (int pair = 0; pair < SAMPLES * SAMPLES; pair++) {
        num a = sample(x, pair / SAMPLES), b = sample(y, pair % SAMPLES);
        int sign = (mpz_cmp(x, y) > 0) - (mpz_cmp(x, y) < 0);
        ck_assert(num_compare(a, b) == sign && num_equal(a, b) == !sign &&
                  (sign || num_hash(a) == num_hash(b)) && num_compare(a, NUM_INFINITY) < 0 &&
                  num_compare(a, -NUM_INFINITY) > 0);
    }
    mpz_clears(x, y, NULL);
}
END_TEST

START_TEST(conversions)
{
    mpz_t x;
    mpz_init(x);
    for (int i = 0; i < SAMPLES; i++) {
        num a = sample(x, i);
        int64_t value;
        ck_assert_uint_eq(num_bits(a), a ? mpz_sizeinbase(x, 2) : 0);
        ck_assert_int_eq(num_to_int(a, &value), fits_int64(x));
        if (fits_int64(x)) {
            ck_assert_int_eq(value, get_int64(x));
            assert_is(num_from_int(cx, value), x);
        }
    }
    mpz_clear(x);
}
END_TEST

START_TEST(sizes_are_limited)
{
    num power = 2;
    for (size_t bits = 1; bits < NUM_MAX_BITS / 2; bits *= 2)
        power = num_mul(cx, power, power);
    ck_assert_uint_eq(num_bits(num_mul(cx, power, num_sub(cx, power, 1))), NUM_MAX_BITS);
    num_mul(cx, power, power);
    assert_error(SD_ERR_LIMIT, "65536 bits");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, arithmetic, operations);
    tcase_add_test(tests, order);
    tcase_add_test(tests, conversions);
    tcase_add_test(tests, sizes_are_limited);
}

/* Spellings are short, and pass through no larger values than a person's would. */
#include "base/text.h"
#include "support/random.h"
#include "support/test.h"

/* Each is printed as it is typed. */
static const char *const kept[] = {
    "4096*(i % 4096) + i//4096",
    "672*(i//672) + 56*(i % 12) + i//12 % 56",
    "c*(a*(i//c % b) + i//(b*c)) + i % c",
    "x % 1024 % 3",
    "x % 22 % 13 % 11",
    "(x % 25)//3 % 8",
    "(x % 168 % 130)//3",
    "3*(x % 10 % 4) + (x % 10)//4",
    "(9*(i % 100) + i//100)//8",
    "(x + x//32) % 8",
    "(j + i//64)//4",
    "x + x//2",
    "x - (a + 2)//3",
    "x % 137 % 7",
    "x % 239 % 6 + y",
    "(x % 1024)//3",
    "x + x//1024",
    "x*(y + 10)",
    "2*(y - x)",
    "4*(x + z) + y",
    "a//(-3)",
    "a % (-4)",
};

START_TEST(is_printed_as_typed)
{
    ck_assert_str_eq(sd_text(cx, dim(kept[_i])), kept[_i]);
}
END_TEST

START_TEST(a_remainder_of_a_remainder_does_not_overflow)
{
    sd_expr x = sd_symbol(cx, "x"), e = dim("x % 4294967296 % 3");
    sd_evaluator *evaluator = sd_evaluator_new(cx, 1, &x, 1, &e, 0, NULL);
    int64_t frame[32];
    ck_assert_uint_le(sd_evaluator_frame_size(evaluator), 32);
    ck_assert_int_eq(sd_evaluator_run(evaluator, (int64_t[]){7000000000}, frame, NULL), SD_OK);
    ck_assert_int_eq(frame[sd_evaluator_slots(evaluator)[0]], 7000000000 % 4294967296 % 3);
    sd_evaluator_free(evaluator);
}
END_TEST

/* Checks that no operation in the tree gives more than `limit`, and returns how many there are. */
static size_t check_width(sd_expr e, const int64_t *point, int64_t limit)
{
    size_t count = sd_operand_count(cx, e), operations = count ? count - 1 : 0;
    mpz_t value;
    mpz_init(value);
    bool fits = walk_evaluate(value, cx, e, point) && fits_int64(value) &&
                -limit <= get_int64(value) && get_int64(value) <= limit;
    mpz_clear(value);
    ck_assert_msg(fits, "%s passes %lld", sd_text(cx, e), (long long)limit);
    for (size_t i = 0; i < count; i++)
        operations += check_width(sd_operand(cx, e, i), point, limit);
    return operations;
}

START_TEST(a_transposed_index_stays_within_its_tensor)
{
    static const int radices[] = {2, 3, 4, 7, 12, 64, 197, 1024};
    struct random *random = random_start(cx, _i);
    for (int round = 0; round < 50; round++) {
        int rank = random_between(random, 2, 5), sizes[5], order[5] = {0};
        int64_t size = 1;
        sd_expr index = sd_symbol(cx, "z"), digits[5], e = sd_int(cx, 0);
        for (int i = 0; i < rank; i++) {
            size *= sizes[i] = radices[random_between(random, 0, 7)];
            digits[i] = i + 1 < rank ? sd_mod(cx, index, sd_int(cx, sizes[i])) : index;
            index = sd_floordiv(cx, index, sd_int(cx, sizes[i]));
            int j = random_between(random, 0, i);
            order[i] = order[j];
            order[j] = i;
        }
        for (int i = 0; i < rank; i++)
            e = sd_add(cx, sd_mul(cx, e, sd_int(cx, sizes[order[i]])), digits[order[i]]);
        ck_assert_uint_eq(dim(sd_text(cx, e)), e);
        ck_assert_uint_le(check_width(e, (int64_t[]){1, 1, 1, size - 1}, size), 4 * (rank - 1));
    }
}
END_TEST

START_TEST(remainders_of_remainders_keep_their_two_operations)
{
    random_start(cx, 0);
    for (int inner = 3 + _i; inner < 200; inner += 7) {
        for (int outer = 2; outer < inner && outer < 20; outer++) {
            sd_expr e = dim(format(cx, "z %% %d %% %d", inner, outer));
            ck_assert_uint_le(check_width(e, (int64_t[]){1, 1, 1, INT32_MAX}, INT32_MAX), 2);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, is_printed_as_typed, kept);
    tcase_add_test(tests, a_remainder_of_a_remainder_does_not_overflow);
    tcase_add_loop_test(tests, a_transposed_index_stays_within_its_tensor, 0, 6);
    tcase_add_loop_test(tests, remainders_of_remainders_keep_their_two_operations, 0, 7);
}

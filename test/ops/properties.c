/* Float arithmetic and Slice on a symbol, against plain C at many sizes. The index is the seed. */
#include "rule/real.h"
#include "support/node.h"
#include "support/random.h"

#include <math.h>

enum { STEPS = 4, SIZES = 300 };

struct step {
    int kind;
    float constant;
};

static float step_in_c(float x, float n, struct step step)
{
    float c = step.constant;
    float results[] = {x + c,    x - c,       x * c, x * c,         x / c, x / c, c / x, floorf(x),
                       ceilf(x), fmaxf(x, c), -x,    nearbyintf(x), x * n, x / n, x + n};
    return results[step.kind];
}

static element step_in_reals(element x, element n, struct step step)
{
    element c = real_constant(cx, step.constant, SD_FLOAT32);
    element sum = real_add(cx, x, step.kind ? real_negate(cx, c) : c, SD_FLOAT32);
    element product = real_multiply(cx, x, c, SD_FLOAT32),
            quotient = real_divide(cx, x, c, SD_FLOAT32);
    element results[] = {sum,
                         sum,
                         product,
                         product,
                         quotient,
                         quotient,
                         real_divide(cx, c, x, SD_FLOAT32),
                         real_round(cx, x, DOWN),
                         real_round(cx, x, UP),
                         real_max(cx, x, c),
                         real_negate(cx, x),
                         real_round(cx, x, TO_EVEN),
                         real_multiply(cx, x, n, SD_FLOAT32),
                         real_divide(cx, x, n, SD_FLOAT32),
                         real_add(cx, x, n, SD_FLOAT32)};
    return results[step.kind];
}

static bool all_hold(sd_notes notes, sd_expr symbol, int64_t size)
{
    bool truth = true;
    for (size_t i = 0; truth && i < sd_notes_count(notes); i++)
        sd_cond_evaluate(cx, sd_note_cond(sd_notes_at(notes, i)), 1, &symbol, &size, &truth);
    return truth;
}

/* Returns at how many sizes the chain had a formula, or a bound, to compare. */
static int check_chain(struct random *random)
{
    struct step steps[STEPS];
    int count = (int)random_between(random, 1, STEPS), compared = 0;
    sd_expr n = dim("n");
    element x = real_from_dim(cx, n, SD_FLOAT32);
    for (int i = 0; i < count; i++) {
        static const float bottoms[] = {1, 1, 1, 2, 3, 8, 10, 100};
        steps[i].kind = (int)random_between(random, 0, 14);
        steps[i].constant =
            (float)random_between(random, 1, 40) / bottoms[random_between(random, 0, 7)];
        x = step_in_reals(x, real_from_dim(cx, n, SD_FLOAT32), steps[i]);
    }
    struct sd_note_list notes[TOPIC_COUNT] = {{0}};
    sd_push(cx);
    sd_expr whole = real_to_dim(&(sd_node){cx, .notes = notes}, x, TOWARD_ZERO);
    sd_pop(cx);
    bool is_bound = expr_flags(cx, whole) & HAS_HIDDEN;
    whole = is_bound ? unknown_bound(cx, whole) : whole;
    for (int64_t i = 1, got; whole && i <= SIZES; i++) {
        int64_t size =
            i % 2 ? i / 2 + 1 : random_between(random, 1, 1LL << random_between(random, 8, 26));
        if (!all_hold(&notes[SD_ASSUMES], n, size))
            continue;
        float want = (float)size;
        for (int k = 0; k < count; k++)
            want = step_in_c(want, (float)size, steps[k]);
        if (!sd_evaluate(cx, whole, 1, &n, &size, &got) ||
            (is_bound ? got < (int64_t)want || want < 0 : got != (int64_t)want))
            ck_abort_msg("%s at %lld is not %g", sd_text(cx, whole), (long long)size, want);
        compared++;
    }
    return compared;
}

START_TEST(float_formulas_agree_with_the_machine)
{
    struct random *random = random_start(cx, _i);
    int compared = 0;
    for (int chain = 0; chain < 50; chain++)
        compared += check_chain(random);
    ck_assert_int_gt(compared, 1000);
}
END_TEST

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value > high ? high : value < low ? low : value;
}

static int64_t slice_in_c(int64_t size, int64_t start, int64_t end, int64_t step)
{
    if (!size)
        return 0;
    start = clamp(start < 0 ? start + size : start, 0, step > 0 ? size : size - 1);
    end = clamp(end < 0 ? end + size : end, step > 0 ? 0 : -1, size);
    int64_t count = 0;
    for (int64_t at = start; step > 0 ? at < end : at > end; at += step)
        count++;
    return count;
}

START_TEST(slice_agrees_with_counting)
{
    struct random *random = random_start(cx, _i);
    sd_expr z = dim("z"), bounds[3];
    int64_t slopes[2], offsets[2], step = random_between(random, 1, 3) * (_i % 2 ? 1 : -1);
    sd_node *node = sd_node_new(cx, "", "Slice", 0, 1);
    sd_node_add_input(node, tensor("[z]"));
    for (int i = 0; i < 2; i++) {
        slopes[i] = random_between(random, -1, 1);
        offsets[i] = random_between(random, -6, 6);
        bounds[i] = expr_combine(cx, slopes[i], z, offsets[i], ONE);
        sd_node_add_input(node, sd_tensor_of_dims(cx, SD_INT64, SHAPE(ONE), 1, &bounds[i]));
    }
    bounds[2] = sd_int(cx, step);
    sd_node_add_input(node, NULL);
    sd_node_add_input(node, sd_tensor_of_dims(cx, SD_INT64, SHAPE(ONE), 1, &bounds[2]));
    ck_assert(sd_node_infer(node));
    sd_expr length = sd_tensor_shape(sd_node_output(node, 0)).dims[0];
    for (int64_t size = 0, got; size < 16; size++) {
        ck_assert(sd_evaluate(cx, length, 1, &z, &size, &got));
        ck_assert_int_eq(got, slice_in_c(size, slopes[0] * size + offsets[0],
                                         slopes[1] * size + offsets[1], step));
    }
    sd_node_free(node);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, float_formulas_agree_with_the_machine, 0, 100);
    tcase_add_loop_test(tests, slice_agrees_with_counting, 0, 300);
}

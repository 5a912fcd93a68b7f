#include "base/num.h"

/* GMP's `long` and limbs may have 32 bits, so words go in and out as limbs. */
_Static_assert(GMP_NUMB_BITS == 32 || GMP_NUMB_BITS == 64, "symdim needs a GMP without nails");
enum { WORD_LIMBS = 64 / GMP_NUMB_BITS };

/* A read-only GMP integer over a num, with room for the limbs of a small one. */
struct view {
    mpz_t integer;
    mp_limb_t limbs[WORD_LIMBS];
};

static mpz_srcptr word_as_mpz(struct view *view, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (int i = 0; i < WORD_LIMBS; i++)
        view->limbs[i] = (mp_limb_t)(magnitude >> i * GMP_NUMB_BITS);
    return mpz_roinit_n(view->integer, view->limbs, value < 0 ? -WORD_LIMBS : WORD_LIMBS);
}

/* The integer modulo 2^64. */
static int64_t low_word(mpz_srcptr integer)
{
    uint64_t magnitude = 0;
    for (int i = 0; i < WORD_LIMBS; i++)
        magnitude |= (uint64_t)mpz_getlimbn(integer, i) << i * GMP_NUMB_BITS;
    return (int64_t)(mpz_sgn(integer) < 0 ? -magnitude : magnitude);
}

static mpz_srcptr as_mpz(struct view *view, num a)
{
    if (num_is_small(a))
        return word_as_mpz(view, a);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the address of a count and that many limbs
    const mp_limb_t *words = (const mp_limb_t *)((uintptr_t)(num_abs(a) - NUM_BIG) << 3);
    return mpz_roinit_n(view->integer, words + 1, (a < 0 ? -1 : 1) * (mp_size_t)words[0]);
}

static num too_large(sd_ctx *cx)
{
    record_error(cx, SD_ERR_LIMIT, "an integer would pass the limit of %d bits", NUM_MAX_BITS);
    return 1;
}

/* The num for what GMP left in cx->big. */
static num take_result(sd_ctx *cx, bool for_trial)
{
    size_t bits = mpz_sizeinbase(cx->big, 2), size = mpz_size(cx->big);
    if (bits <= 62)
        return low_word(cx->big);
    if (bits > NUM_MAX_BITS)
        return too_large(cx);
    mp_limb_t words[1 + NUM_MAX_BITS / GMP_NUMB_BITS];
    words[0] = size;
    mpn_copyi(words + 1, mpz_limbs_read(cx->big), (mp_size_t)size);
    size_t bytes = (1 + size) * sizeof *words;
    const void *big = for_trial ? arena_copy(cx, &cx->trial_numbers, words, bytes)
                                : intern_bytes(cx, words, bytes);
    return big ? mpz_sgn(cx->big) * (NUM_BIG + (num)((uintptr_t)big >> 3)) : 1;
}

num num_keep(sd_ctx *cx, num a)
{
    struct view view;
    if (num_is_small(a))
        return a;
    mpz_set(cx->big, as_mpz(&view, a));
    return take_result(cx, false);
}

/* Operands are within the limit, so GMP never allocates for more than twice that. */
num num_big_operation(sd_ctx *cx, enum num_operation operation, num a, num b)
{
    static void (*const apply[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [NUM_ADD] = mpz_add,    [NUM_MUL] = mpz_mul, [NUM_FLOORDIV] = mpz_fdiv_q,
        [NUM_MOD] = mpz_fdiv_r, [NUM_GCD] = mpz_gcd,
    };
    if (!b && (operation == NUM_FLOORDIV || operation == NUM_MOD))
        record_error(cx, SD_ERR_ZERO_DIVISION, "division by zero");
    if (failed(cx))
        return 1;
    struct view left, right;
    apply[operation](cx->big, as_mpz(&left, a), as_mpz(&right, b));
    return take_result(cx, cx->in_trial);
}

int num_big_compare(num a, num b)
{
    if (!num_is_finite(a) || !num_is_finite(b))
        return (a > b) - (a < b);
    struct view left, right;
    int order = mpz_cmp(as_mpz(&left, a), as_mpz(&right, b));
    return (order > 0) - (order < 0);
}

uint64_t num_big_hash(num a)
{
    struct view view;
    mpz_srcptr integer = as_mpz(&view, a);
    return hash_bytes(a < 0, mpz_limbs_read(integer), mpz_size(integer) * sizeof(mp_limb_t));
}

num num_from_big_int(sd_ctx *cx, int64_t value)
{
    struct view view;
    mpz_set(cx->big, word_as_mpz(&view, value));
    return take_result(cx, cx->in_trial);
}

num num_gcd(sd_ctx *cx, num a, num b)
{
    if (!num_is_small(a) || !num_is_small(b))
        return num_big_operation(cx, NUM_GCD, a, b);
    if (!a || !b)
        return num_abs(a + b);
    if ((uint64_t)(num_abs(a) | num_abs(b)) > GMP_NUMB_MAX) {
        struct view left, right;
        mpz_gcd(cx->big, word_as_mpz(&left, a), word_as_mpz(&right, b));
        return low_word(cx->big);
    }
    mp_limb_t limb = (mp_limb_t)num_abs(a);
    return a == 1 || b == 1 ? 1 : (num)mpn_gcd_1(&limb, 1, (mp_limb_t)num_abs(b));
}

num num_lcm(sd_ctx *cx, num a, num b)
{
    return a && b ? num_abs(num_mul(cx, a, num_floordiv(cx, b, num_gcd(cx, a, b)))) : 0;
}

size_t num_bits(num a)
{
    struct view view;
    return a ? mpz_sizeinbase(as_mpz(&view, a), 2) : 0;
}

bool num_to_int(num a, int64_t *value)
{
    struct view view, word;
    int64_t low = num_is_small(a) ? a : low_word(as_mpz(&view, a));
    if (!num_is_small(a) && mpz_cmp(view.integer, word_as_mpz(&word, low)))
        return false;
    *value = low;
    return true;
}

num num_parse(sd_ctx *cx, struct slice digits)
{
    if (digits.size > NUM_MAX_BITS / 3)
        return too_large(cx);
    const char *text = intern_bytes(cx, digits.at, digits.size);
    if (!text)
        return 1;
    mpz_set_str(cx->big, text, 10);
    return take_result(cx, cx->in_trial);
}

void num_print(sd_ctx *cx, buffer *out, num a)
{
    struct view view;
    mpz_srcptr integer = as_mpz(&view, a);
    if (vec_reserve(cx, out, mpz_sizeinbase(integer, 10) + 2))
        out->count += strlen(mpz_get_str(out->at + out->count, 10, integer));
}

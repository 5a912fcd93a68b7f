/* Three legal points that span a group's sizes: the smallest, a typical one and the largest. */
#include "plan/sizes.h"

enum {
    PRACTICAL_SIZE = 1 << 20, /* a greater bound of the model's own is no guide to a profile */
    LEADING_STAND_IN = 8,     /* for a dim that is only ever a first axis, as a batch is */
    OTHER_STAND_IN = 1024,
    STAND_IN_FACTOR = 4, /* it is at least this many times the smallest size */
    SHARES = 1024        /* in which the room of linked dims is divided */
};

static num point_of(const sd_ctx *cx, const struct extent *dim, sd_point point)
{
    return expr_constant(cx, dim->points[point]);
}

/* A bound that no condition is the reason for is the caller's, and is taken at its word. */
static num cap_of_largest(sd_ctx *cx, struct extent *dim, bool is_leading)
{
    sd_expr greatest = dim->limits[SD_GREATEST];
    num stand_in = num_max(is_leading ? LEADING_STAND_IN : OTHER_STAND_IN,
                           num_mul(cx, STAND_IN_FACTOR, point_of(cx, dim, SD_SMALLEST)));
    dim->open = !greatest ||
                (num_compare(expr_constant(cx, greatest), num_max(PRACTICAL_SIZE, stand_in)) > 0 &&
                 dim->reasons[SD_GREATEST].count);
    return dim->open ? stand_in : expr_constant(cx, greatest);
}

/* Every dim is that many shares of the way from its smallest size to its cap, or further. */
static sd_cond all_advanced(struct search *search, const num *caps, num shares)
{
    sd_ctx *cx = search->cx;
    sd_cond all = &cond_true;
    for (size_t i = 0; i < search->group->dims.count; i++) {
        const struct extent *dim = search->group->dims.at[i];
        num low = point_of(cx, dim, SD_SMALLEST);
        num advance = num_floordiv(cx, num_mul(cx, num_sub(cx, caps[i], low), shares), SHARES);
        all = sd_and(cx, all, compare_to(cx, dim->symbol, SD_GE, num_add(cx, low, advance)));
    }
    return recover(cx, SD_ERR_LIMIT) ? &cond_false : all;
}

/* Dims that compete, as in past + seq <= 1024, advance together as far as they can. */
static void share_out(struct search *search, const num *caps)
{
    num possible = 0, too_many = SHARES + 1;
    for (num shares = SHARES; shares > possible; shares = (possible + too_many) / 2)
        *(find_sizes(search, all_advanced(search, caps, shares)) == SD_PROVED ? &possible
                                                                              : &too_many) = shares;
    if (possible)
        facts_add(search->cx, all_advanced(search, caps, possible));
}

/* Stores large legal sizes between the smallest and the caps. */
static void choose_up_to(struct search *search, const num *caps, sd_point point)
{
    sd_ctx *cx = search->cx;
    if (!sd_push(cx))
        return;
    for (size_t i = 0; i < search->group->dims.count; i++) {
        const struct extent *dim = search->group->dims.at[i];
        search->witness.at[i] = point_of(cx, dim, SD_SMALLEST);
        facts_add(cx, compare_to(cx, dim->symbol, SD_GE, search->witness.at[i]));
        facts_add(cx, compare_to(cx, dim->symbol, SD_LE, caps[i]));
    }
    if (search->group->dims.count > 1)
        share_out(search, caps);
    settle(search, 1, point);
    sd_pop(cx);
}

void choose_profile(struct search *search, const struct map *leading)
{
    sd_ctx *cx = search->cx;
    size_t count = search->group->dims.count;
    struct extent *const *dims = search->group->dims.at;
    num *caps = heap_zeroed(cx, (count + 1) * sizeof *caps);
    if (sd_push(cx)) {
        settle(search, -1, SD_SMALLEST);
        sd_pop(cx);
    }
    for (size_t i = 0; i < count && !failed(cx); i++)
        caps[i] = cap_of_largest(cx, dims[i], map_get(leading, dims[i]->symbol));
    choose_up_to(search, caps, SD_LARGEST);
    for (size_t i = 0; i < count && !failed(cx); i++)
        caps[i] = num_max(point_of(cx, dims[i], SD_SMALLEST),
                          num_ceildiv(cx, point_of(cx, dims[i], SD_LARGEST), 2));
    choose_up_to(search, caps, SD_TYPICAL);
    heap_free(cx, caps);
}

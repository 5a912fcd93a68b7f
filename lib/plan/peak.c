#include "plan/peak.h"
#include "expr/extremum.h"

enum {
    MAX_PEAK_STEPS = 1 << 25, /* a step is about one operation on a term */
    MAX_UNIT_FACTORS = 2 * SD_MAX_RANK,
    MAX_REVIEWED_MOMENTS = 32
};

static bool take_steps(struct peak *peak, size_t steps)
{
    peak->steps += steps;
    return !failed(peak->cx) &&
           (peak->steps <= MAX_PEAK_STEPS ||
            fail(peak->cx, SD_ERR_LIMIT, "too many tensors of different sizes are alive at once"));
}

static bool can_split(sd_ctx *cx, const struct factors *factors, size_t room)
{
    for (uint32_t i = 0; i < factors->count; i++)
        if (known_range(cx, factors->parts[i]).low < 0)
            return false;
    return factors->scale > 0 && factors->count <= room;
}

static uint32_t unit_for(struct peak *peak, const sd_expr *factors, uint32_t count)
{
    sd_ctx *cx = peak->cx;
    sd_expr product = ONE;
    for (uint32_t i = 0; i < count; i++)
        product = sd_mul(cx, product, factors[i]);
    if (product && !map_find(&peak->unit_of, product)) {
        struct unit unit = {product, count,
                            arena_copy(cx, &peak->arena, factors, count * sizeof *factors)};
        if (vec_push(cx, &peak->units, unit))
            map_put(cx, &peak->unit_of, product, peak->units.count - 1);
    }
    return failed(cx) ? 0 : (uint32_t)map_get(&peak->unit_of, product);
}

struct load load_of(struct peak *peak, const sd_expr *dims, size_t count)
{
    sd_ctx *cx = peak->cx;
    sd_expr parts[MAX_UNIT_FACTORS];
    uint32_t found = 0;
    num amount = 1;
    for (size_t i = 0; i < count && !failed(cx); i++) {
        const struct factors *factors = expr_factors(cx, dims[i]);
        if (expr_is_constant(cx, dims[i])) {
            amount = num_mul(cx, amount, expr_constant(cx, dims[i]));
        } else if (can_split(cx, factors, MAX_UNIT_FACTORS - found - (count - i))) {
            amount = num_mul(cx, amount, factors->scale);
            for (uint32_t k = 0; k < factors->count; k++)
                parts[found++] = factors->parts[k];
        } else {
            parts[found++] = dims[i];
        }
    }
    uint32_t unit = unit_for(peak, parts, found);
    return (struct load){unit, failed(cx) ? 0 : amount};
}

sd_expr bytes_of_load(const struct peak *peak, struct load load)
{
    return load.amount ? expr_scale(peak->cx, load.amount, peak->units.at[load.unit].product)
                       : ZERO;
}

void change_alive(struct peak *peak, num sign, struct load load)
{
    sd_ctx *cx = peak->cx;
    if (!load.amount || !take_steps(peak, expr_poly(cx, peak->alive).count))
        return;
    struct unit *unit = &peak->units.at[load.unit];
    unit->alive = num_add(cx, unit->alive, sign * load.amount);
    peak->alive = expr_combine(cx, 1, peak->alive, sign * load.amount, unit->product);
}

static struct moment present_moment(struct peak *peak, size_t place)
{
    struct moment moment = {peak->alive, place};
    for (size_t i = 0; i < peak->units.count; i++)
        moment.count += peak->units.at[i].alive != 0;
    struct load *loads = arena_alloc(peak->cx, &peak->arena, moment.count * sizeof *loads);
    for (uint32_t i = 0, k = 0; loads && i < peak->units.count; i++)
        if (peak->units.at[i].alive)
            loads[k++] = (struct load){i, peak->units.at[i].alive};
    moment.loads = loads;
    return moment;
}

/* Repeated layers change what is alive by the same amount each, and a total that lies on the line
 * between two others is never above both. So of the moments in one direction from `bytes`, this
 * keeps only the farthest. */
static void drop_between(struct peak *peak, sd_expr bytes)
{
    sd_ctx *cx = peak->cx;
    struct moment *moments = peak->moments.at;
    struct map places = {0}; /* of the moments that are kept, by direction */
    size_t kept = 0;
    for (size_t i = 0; i < peak->moments.count && take_steps(peak, moments[i].count); i++) {
        sd_expr way = sd_sub(cx, moments[i].bytes, bytes);
        num distance = expr_content(cx, way, expr_constant(cx, way));
        sd_expr direction = expr_shrink(cx, way, distance);
        if (!direction)
            break;
        const uint64_t *rival = map_find(&places, direction);
        sd_expr rival_way = rival ? sd_sub(cx, moments[*rival].bytes, bytes) : SD_POISON;
        if (!rival && map_put(cx, &places, direction, kept))
            moments[kept++] = moments[i];
        else if (rival && num_compare(distance, expr_content(cx, rival_way,
                                                             expr_constant(cx, rival_way))) > 0)
            moments[*rival] = moments[i];
    }
    peak->moments.count = kept;
    map_free(cx, &places);
}

void consider_moment(struct peak *peak, size_t place)
{
    sd_ctx *cx = peak->cx;
    if (!take_steps(peak, 1) || map_find(&peak->seen, peak->alive) ||
        !map_put(cx, &peak->seen, peak->alive, true) || !take_steps(peak, peak->units.count))
        return;
    struct moment now = present_moment(peak, place);
    for (size_t i = peak->moments.count; i--;)
        if (!take_steps(peak, now.count) || dominates(peak, &peak->moments.at[i], &now))
            return;
    size_t kept = 0;
    for (size_t i = 0; i < peak->moments.count; i++)
        if (!take_steps(peak, now.count) || !dominates(peak, &now, &peak->moments.at[i]))
            peak->moments.at[kept++] = peak->moments.at[i];
    peak->moments.count = kept;
    drop_between(peak, now.bytes);
    (void)vec_push(cx, &peak->moments, now);
}

/* Whether another moment, or the greater of two others, is shown to be as large. */
static bool is_covered(struct peak *peak, size_t index)
{
    const struct moment *moments = peak->moments.at, *own = &moments[index];
    for (size_t i = 0; i < peak->moments.count; i++)
        if (i != index && quick_compare(peak->cx, moments[i].bytes, SD_GE, own->bytes) == ALWAYS)
            return true;
    for (size_t i = 0; i < peak->moments.count; i++)
        for (size_t k = 0; i != index && k < i; k++)
            if (k != index && blend_dominates(peak, &moments[i], &moments[k], own))
                return true;
    return false;
}

sd_expr conclude_peak(struct peak *peak)
{
    sd_ctx *cx = peak->cx;
    struct moment *moments = peak->moments.at;
    for (size_t i = peak->moments.count; peak->moments.count <= MAX_REVIEWED_MOMENTS && i--;)
        if (is_covered(peak, i))
            memmove(moments + i, moments + i + 1, (--peak->moments.count - i) * sizeof *moments);
    expr_list arms = {0};
    for (size_t i = 0; i < peak->moments.count; i++)
        (void)vec_push(cx, &arms, moments[i].bytes);
    sd_expr greatest = arms.count ? extremum_of(cx, 1, arms.at, arms.count, DECLARED_BOUNDS) : ZERO;
    vec_free(cx, &arms);
    return greatest;
}

void peak_free(struct peak *peak)
{
    sd_ctx *cx = peak->cx;
    vec_free(cx, &peak->units);
    vec_free(cx, &peak->moments);
    vec_free(cx, &peak->ratios);
    vec_free(cx, &peak->surplus);
    vec_free(cx, &peak->deficit);
    map_free(cx, &peak->unit_of);
    map_free(cx, &peak->seen);
    map_free(cx, &peak->factor_ratios);
    map_free(cx, &peak->unit_ratios);
    arena_free(cx, &peak->arena);
}

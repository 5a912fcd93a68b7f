/* Reading the legal sizes, and verifying that all the allowed ones are among them. */
#include "plan/sizes.h"

bool sizes_usable(const sd_sizes *sizes)
{
    return sizes && !failed(sizes->cx) && transient_allows(sizes->cx, sizes->transient);
}

static const struct extent *extent_at(const sd_sizes *sizes, size_t dim)
{
    static const struct extent none;
    if (!sizes_usable(sizes))
        return &none;
    if (dim < sizes->dims.count)
        return &sizes->dims.at[dim];
    record_error(sizes->cx, SD_ERR_ARGUMENT, "the model has no dim number %zu", dim);
    return &none;
}

sd_verdict sd_sizes_exist(const sd_sizes *sizes)
{
    return sizes ? sizes->exist : SD_UNKNOWN;
}

sd_expr sd_sizes_limit(const sd_sizes *sizes, size_t dim, sd_limit limit)
{
    return (unsigned)limit < LIMIT_COUNT ? extent_at(sizes, dim)->limits[limit] : SD_POISON;
}

bool sd_sizes_tight(const sd_sizes *sizes, size_t dim)
{
    return extent_at(sizes, dim)->tight;
}

bool sd_sizes_open(const sd_sizes *sizes, size_t dim)
{
    return extent_at(sizes, dim)->open;
}

sd_notes sd_sizes_reasons(const sd_sizes *sizes, size_t dim, sd_limit limit)
{
    return (unsigned)limit < EXPLAINED_LIMITS ? &extent_at(sizes, dim)->reasons[limit] : NULL;
}

sd_notes sd_sizes_conditions(const sd_sizes *sizes)
{
    return sizes ? &sizes->unsaid : NULL;
}

sd_expr sd_sizes_evaluate(const sd_sizes *sizes, sd_point point, sd_expr e)
{
    if (!sizes_usable(sizes) || !e || !expr_usable(sizes->cx, e) || (unsigned)point >= POINT_COUNT)
        return SD_POISON;
    sd_ctx *cx = sizes->cx;
    struct map values = {0};
    expr_list symbols = expr_symbols(cx, e);
    bool known = point == SD_COUNTEREXAMPLE || sizes->exist == SD_PROVED;
    for (size_t i = 0; i < symbols.count && known; i++) {
        uint64_t place = map_get(&sizes->places, symbols.at[i]);
        sd_expr size = place ? sizes->dims.at[place - 1].points[point] : SD_POISON;
        known = size && map_put(cx, &values, symbols.at[i], (uint64_t)expr_constant(cx, size));
    }
    num value = 0;
    known = known && expr_evaluate(cx, e, &values, &value);
    map_free(cx, &values);
    vec_free(cx, &symbols);
    return known ? expr_num(cx, value) : SD_POISON;
}

/* ---- Verifying ---- */

/* A condition that divides by zero is not met. */
static sd_cond breach_of(sd_ctx *cx, sd_cond cond)
{
    return sd_not(cx, cond->flags & HAS_PARTIAL ? sd_and(cx, sd_defined(cx, cond), cond) : cond);
}

/* Decides whether some allowed sizes of a group meet `cond`, and stores the smallest. */
static sd_verdict find_counterexample(sd_ctx *cx, const struct group *group, sd_cond cond)
{
    struct search search = {cx, group};
    if (!sd_push(cx))
        return SD_UNKNOWN;
    assume_given(cx, group);
    sd_verdict found = find_sizes(&search, cond);
    if (found == SD_PROVED && facts_add(cx, cond))
        settle(&search, -1, SD_COUNTEREXAMPLE);
    sd_pop(cx);
    vec_free(cx, &search.witness);
    return found;
}

/* Stops at the first condition that is broken, and otherwise names the first that is undecided. */
static sd_verdict verify_groups(sd_sizes *sizes, sd_note *culprit, const struct group **broken)
{
    *culprit = NULL;
    for (size_t i = 0; i < sizes->groups.count; i++) {
        const struct group *group = *broken = &sizes->groups.at[i];
        for (size_t k = 0; k < group->conditions.count; k++) {
            sd_note note = &group->conditions.at[k];
            sd_verdict found =
                find_counterexample(sizes->cx, group, breach_of(sizes->cx, note->cond));
            if (found == SD_PROVED || (found == SD_UNKNOWN && !*culprit))
                *culprit = note;
            if (found == SD_PROVED)
                return SD_REFUTED;
        }
    }
    return *culprit ? SD_UNKNOWN : SD_PROVED;
}

/* A listed condition may merge those of several nodes, and names only one. This is the need of the
 * first node that fails at the counterexample, if that is another. */
static sd_note first_to_fail(sd_sizes *sizes, sd_note listed)
{
    sd_ctx *cx = sizes->cx;
    struct map point = {0};
    struct sd_remark *need = sizes->needs.at, *end = need + sizes->needs.count;
    for (size_t i = 0; i < sizes->dims.count; i++)
        map_put(cx, &point, sizes->dims.at[i].symbol,
                (uint64_t)expr_constant(cx, sizes->dims.at[i].points[SD_COUNTEREXAMPLE]));
    for (bool met = true; need < end && cond_evaluate(cx, need->cond, &point, &met) && met;)
        need++;
    map_free(cx, &point);
    if (recover(cx, SD_ERR_ARGUMENT) || need == end || need->origin == listed->origin)
        return listed;
    need->text = show_cond(cx, need->cond);
    return need;
}

sd_verdict sd_sizes_verify(sd_sizes *sizes, sd_note *culprit)
{
    sd_note found = NULL;
    if (culprit)
        *culprit = NULL;
    if (!sizes_usable(sizes))
        return SD_UNKNOWN;
    sd_ctx *cx = sizes->cx;
    const struct group *broken = NULL;
    struct backdrop backdrop = search_begin(cx, false);
    sd_verdict verdict = verify_groups(sizes, &found, &broken);
    for (size_t i = 0; verdict == SD_REFUTED && i < sizes->groups.count; i++)
        if (&sizes->groups.at[i] != broken &&
            find_counterexample(cx, &sizes->groups.at[i], &cond_true) != SD_PROVED)
            verdict = SD_UNKNOWN;
    if (verdict == SD_REFUTED && sizes->needs.count && found && found->verdict == SD_PROVED)
        found = first_to_fail(sizes, found);
    search_end(cx, backdrop);
    if (culprit && !failed(cx))
        *culprit = found;
    return failed(cx) ? SD_UNKNOWN : verdict;
}

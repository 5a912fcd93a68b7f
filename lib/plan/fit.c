/* The greatest legal value of a dim that fits in memory. The peak need not grow with the dim, so
 * the search halves the whole range, from the top, until bounds decide each part. */
#include "plan/cost.h"
#include "plan/sizes.h"

enum { MAX_FIT_PARTS = 1 << 16, MAX_NAMED_DIMS = 8 };

struct fitting {
    struct search search;
    size_t index; /* of the dim in the search's group */
    sd_expr symbol;
    expr_list excesses; /* the bytes at each possible peak, less the room for them */
    size_t parts_left;
};

/* What bounds say of fitting at every value in a range. */
static enum truth fits_throughout(struct fitting *fitting, struct range range)
{
    sd_ctx *cx = fitting->search.cx;
    enum truth all = ALWAYS;
    if (!sd_push(cx))
        return NEVER;
    if (fitting->symbol) {
        facts_add(cx, compare_to(cx, fitting->symbol, SD_GE, range.low));
        facts_add(cx, compare_to(cx, fitting->symbol, SD_LE, range.high));
    }
    for (size_t i = 0; i < fitting->excesses.count && all != NEVER; i++) {
        enum truth own = quick_compare(cx, fitting->excesses.at[i], SD_LE, ZERO);
        all = own == ALWAYS ? all : own;
    }
    sd_pop(cx);
    return all;
}

static enum truth fits_at(struct fitting *fitting, num value)
{
    sd_ctx *cx = fitting->search.cx;
    struct map point = {0};
    bool fits = !fitting->symbol || map_put(cx, &point, fitting->symbol, (uint64_t)value);
    for (size_t i = 0; i < fitting->excesses.count && fits; i++) {
        num excess = 0;
        fits = expr_evaluate(cx, fitting->excesses.at[i], &point, &excess) && excess <= 0;
    }
    map_free(cx, &point);
    return fits ? ALWAYS : NEVER;
}

static sd_verdict greatest_legal(struct fitting *fitting, struct range range, num *value)
{
    struct search *search = &fitting->search;
    sd_ctx *cx = search->cx;
    if (!sd_push(cx))
        return SD_UNKNOWN;
    assume_given(cx, search->group);
    assume_legal(cx, &search->group->conditions);
    sd_cond within = sd_and(cx, compare_to(cx, fitting->symbol, SD_GE, range.low),
                            compare_to(cx, fitting->symbol, SD_LE, range.high));
    sd_verdict found = find_sizes(search, within);
    if (found == SD_PROVED && facts_add(cx, within)) {
        struct reach reach = go_farthest(search, fitting->index, 1);
        *value = reach.reached;
        found = num_equal(reach.reached, reach.bound) ? SD_PROVED : SD_UNKNOWN;
    }
    sd_pop(cx);
    return found;
}

static sd_verdict greatest_fitting(struct fitting *fitting, struct range range, num *value)
{
    if (!fitting->parts_left || failed(fitting->search.cx))
        return SD_UNKNOWN;
    fitting->parts_left--;
    enum truth fits =
        range.low == range.high ? fits_at(fitting, range.low) : fits_throughout(fitting, range);
    if (fits != MAYBE)
        return fits == NEVER ? SD_REFUTED : greatest_legal(fitting, range, value);
    num middle = range.low + (range.high - range.low) / 2;
    sd_verdict above = greatest_fitting(fitting, (struct range){middle + 1, range.high}, value);
    return above == SD_REFUTED ? greatest_fitting(fitting, (struct range){range.low, middle}, value)
                               : above;
}

/* The one dim that has several values, or NULL. */
static const struct extent *free_dim(const sd_sizes *sizes)
{
    sd_ctx *cx = sizes->cx;
    const struct extent *found = NULL;
    buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < sizes->dims.count; i++) {
        if (sizes->dims.at[i].limits[SD_STEP] == ZERO)
            continue;
        found = &sizes->dims.at[i];
        if (count++ <= MAX_NAMED_DIMS)
            buffer_puts(cx, &names,
                        format(cx, "%s%s", count > 1 ? ", " : "",
                               count > MAX_NAMED_DIMS ? "..." : show(cx, found->symbol)));
    }
    const char *list = buffer_finish(cx, &names);
    if (count > 1 && list)
        record_error(cx, SD_ERR_ARGUMENT, "set all but one of these dims: %s", list);
    return found;
}

static void list_excesses(struct fitting *fitting, const sd_sizes *sizes, const sd_cost *cost,
                          int64_t bytes)
{
    sd_ctx *cx = sizes->cx;
    const struct sd_note_list *peaks = &cost->breakdowns[SD_PEAK_NODES];
    sd_expr room = sd_sub(cx, sd_int(cx, bytes), cost->counted[SD_WEIGHT_BYTES]);
    struct map pinned = {0};
    for (size_t i = 0; i < sizes->dims.count; i++)
        if (sizes->dims.at[i].symbol != fitting->symbol)
            map_put(cx, &pinned, sizes->dims.at[i].symbol, sizes->dims.at[i].limits[SD_LEAST]);
    for (size_t i = 0; i < peaks->count; i++)
        (void)vec_push(cx, &fitting->excesses,
                       sd_sub(cx, expr_substitute(cx, peaks->at[i].dim, &pinned), room));
    map_free(cx, &pinned);
}

static void locate(struct fitting *fitting, const sd_sizes *sizes, const struct extent *dim)
{
    for (size_t i = 0; i < sizes->groups.count; i++) {
        for (size_t k = 0; k < sizes->groups.at[i].dims.count; k++) {
            if (sizes->groups.at[i].dims.at[k] == dim) {
                fitting->search.group = &sizes->groups.at[i];
                fitting->index = k;
            }
        }
    }
}

static sd_verdict fit_dim(struct fitting *fitting, const struct extent *dim, sd_expr *value)
{
    sd_ctx *cx = fitting->search.cx;
    num high = dim->limits[SD_GREATEST] ? expr_constant(cx, dim->limits[SD_GREATEST]) : FAR,
        found = 0;
    struct range range = {num_min(expr_constant(cx, dim->limits[SD_LEAST]), FAR),
                          num_min(high, FAR)};
    sd_verdict verdict = greatest_fitting(fitting, range, &found);
    if (verdict == SD_PROVED && found < FAR / 2)
        *value = expr_num(cx, found);
    return verdict;
}

sd_verdict sd_sizes_fit(const sd_sizes *sizes, const sd_cost *cost, int64_t bytes, sd_expr *symbol,
                        sd_expr *value)
{
    *symbol = *value = SD_POISON;
    if (!sizes_usable(sizes) || !cost)
        return SD_UNKNOWN;
    sd_ctx *cx = sizes->cx;
    if (cost->cx != cx)
        record_error(cx, SD_ERR_ARGUMENT, "the cost is of another model");
    if (failed(cx) || sizes->exist != SD_PROVED)
        return failed(cx) ? SD_UNKNOWN : sizes->exist;
    const struct extent *dim = free_dim(sizes);
    *symbol = dim && !failed(cx) ? dim->symbol : SD_POISON;
    if (failed(cx) || !sd_cost_total(cost, SD_WEIGHT_BYTES) || !sd_cost_total(cost, SD_PEAK_BYTES))
        return SD_UNKNOWN;
    struct fitting fitting = {{cx}, .symbol = *symbol, .parts_left = MAX_FIT_PARTS};
    struct backdrop backdrop = search_begin(cx, true);
    list_excesses(&fitting, sizes, cost, bytes);
    locate(&fitting, sizes, dim);
    sd_verdict verdict = dim                              ? fit_dim(&fitting, dim, value)
                         : fits_at(&fitting, 0) == ALWAYS ? SD_PROVED
                                                          : SD_REFUTED;
    search_end(cx, backdrop);
    vec_free(cx, &fitting.excesses);
    vec_free(cx, &fitting.search.witness);
    return failed(cx) ? SD_UNKNOWN : verdict;
}

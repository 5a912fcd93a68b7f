/* Verdicts on claims, and their counterexamples. */
#include "expr/syntax.h"
#include "prove/decide.h"

enum {
    CHECKED_FACTS = 128,  /* that a new fact is checked against; a proof checks more */
    FIRST_SHARE = 16,     /* of the budget, for the first search */
    DIGITS_SHARE = 4,     /* of what is left, for reading digits */
    COLLAPSED_SHARE = 4,  /* of what is left, for the goal with its floors collapsed */
    FEW_FACTS = 16,       /* with more, counterexamples share the sizes for unrelated ones */
    STEPS_PER_FACT = 2000 /* so that many easy facts cannot stop a refutation */
};

struct prover {
    int64_t budget;              /* 0 for the default */
    struct map verdicts;         /* a cache of all but SD_REFUTED, by stamp and claim */
    struct map accepted;         /* and of the facts that sd_assume has checked */
    struct map point;            /* the latest counterexample */
    bool refuted, in_background; /* whether it is one, and takes other sizes from below */
    struct map background;       /* sizes at which the facts of `background_stamp` hold, or empty */
    uint32_t background_stamp;
};

static struct prover *prover_of(sd_ctx *cx)
{
    if (!failed(cx) && !cx->prover)
        cx->prover = heap_zeroed(cx, sizeof *cx->prover);
    return failed(cx) ? NULL : cx->prover;
}

int64_t budget_of(const sd_ctx *cx)
{
    return cx->prover && cx->prover->budget ? cx->prover->budget : DEFAULT_BUDGET;
}

static void empty_caches(sd_ctx *cx, struct prover *prover)
{
    map_free(cx, &prover->verdicts);
    map_free(cx, &prover->accepted);
    prover->background_stamp = 0;
}

void sd_set_budget(sd_ctx *cx, uint64_t steps)
{
    struct prover *prover = cx && cx->prover ? cx->prover : prover_of(cx);
    if (!prover || prover->budget == steps_of(steps))
        return;
    prover->budget = steps_of(steps);
    empty_caches(cx, prover);
}

static bool report_contradiction(sd_ctx *cx)
{
    return fail(cx, SD_ERR_CONTRADICTION, "the facts contradict each other");
}

bool check_facts(sd_ctx *cx, sd_cond subject)
{
    if (!cond_usable(cx, subject))
        return false;
    struct query query = {&cond_true, subject, RELATED_FACTS, budget_of(cx)};
    if (cx->fact_stamp && satisfy(cx, &query) == INFEASIBLE)
        return report_contradiction(cx);
    return !failed(cx);
}

bool sd_assume(sd_ctx *cx, sd_cond fact)
{
    struct prover *prover = prover_of(cx);
    if (!prover || !cond_usable(cx, fact))
        return false;
    uint64_t key = verdict_key(cx, fact);
    if (map_find(&prover->accepted, key))
        return facts_add(cx, fact);
    struct query query = {fact, NULL, CHECKED_FACTS, budget_of(cx)};
    if (satisfy(cx, &query) == INFEASIBLE)
        return fail(cx, SD_ERR_CONTRADICTION, "%s contradicts what is known", show_cond(cx, fact));
    return !failed(cx) && cache_put(cx, &prover->accepted, key, true) && facts_add(cx, fact);
}

/* Evaluates in a map of its own, since the values of atoms would go stale in `point`. A symbol
 * that has no value makes it false. */
static bool true_at(sd_ctx *cx, sd_cond cond, const struct map *point)
{
    struct map values = {0};
    expr_list symbols = cond_symbols(cx, cond);
    bool truth = true;
    for (size_t i = 0; truth && i < symbols.count; i++) {
        const uint64_t *value = map_find(point, symbols.at[i]);
        truth = value && map_put(cx, &values, symbols.at[i], *value);
    }
    truth = truth && cond_evaluate(cx, cond, &values, &truth) && truth;
    map_free(cx, &values);
    vec_free(cx, &symbols);
    return truth;
}

/* Extends the query's point to every fact, one linked group at a time, and checks the whole. */
static bool extend_to_facts(sd_ctx *cx, struct query query)
{
    const sd_cond *given = cx->facts->given.at;
    for (size_t i = cx->facts->first_given; i < cx->facts->given.count; i++) {
        query.goal = given[i];
        query.steps += STEPS_PER_FACT;
        enum outcome outcome = true_at(cx, given[i], query.point) ? FEASIBLE : satisfy(cx, &query);
        if (outcome != FEASIBLE)
            return outcome == INFEASIBLE && report_contradiction(cx);
    }
    for (size_t i = cx->facts->first_given; i < cx->facts->given.count; i++)
        if (!true_at(cx, given[i], query.point))
            return false;
    return true;
}

/* Whether sizes are known for all the facts. They are looked for once. */
static bool has_background(sd_ctx *cx)
{
    struct prover *prover = cx->prover;
    if (prover->background_stamp != cx->fact_stamp) {
        struct query query = {NULL, NULL, SIZE_MAX, budget_of(cx), &prover->background};
        map_free(cx, &prover->background);
        if (!extend_to_facts(cx, query))
            map_free(cx, &prover->background);
        prover->background_stamp = failed(cx) ? 0 : cx->fact_stamp;
    }
    return prover->background.count;
}

/* Shows that a point, which was checked against the facts that are linked to the goal, extends to
 * the others. Those share no symbol with it. */
static bool complete_point(sd_ctx *cx, sd_cond goal, struct map *point)
{
    size_t count = cx->fact_stamp ? cx->facts->given.count - cx->facts->first_given : 0;
    struct query query = {goal, NULL, SIZE_MAX, budget_of(cx), point};
    if (count >= RELATED_FACTS && satisfy(cx, &query) != FEASIBLE)
        return false;
    cx->prover->in_background = count > FEW_FACTS && has_background(cx);
    return (!count || cx->prover->in_background || extend_to_facts(cx, query)) &&
           true_at(cx, goal, point);
}

/* Searches with a fraction of the steps that are left. */
static enum outcome satisfy_within(sd_ctx *cx, struct query query, int64_t *steps, int64_t share)
{
    query.steps = *steps / share;
    *steps -= query.steps;
    enum outcome outcome = satisfy(cx, &query);
    *steps += query.steps;
    return outcome;
}

/* Reads digits with a fraction of the steps that are left. */
static bool is_false_by_digits(sd_ctx *cx, struct query *query)
{
    int64_t share = query->steps / DIGITS_SHARE;
    query->steps -= share;
    sd_cond claim = sd_not(cx, query->goal);
    bool shown =
        claim && (holds_by_digits(cx, claim, &share) || holds_by_equal_digits(cx, claim, &share));
    query->steps += share;
    return shown;
}

/* A goal that is not settled soon is read as digits, and then tried with its floors collapsed one
 * by one. Both are far cheaper than splitting on the floors all together. */
static enum outcome search(sd_ctx *cx, struct query *query)
{
    enum outcome outcome = satisfy_within(cx, *query, &query->steps, FIRST_SHARE);
    if (outcome || failed(cx))
        return outcome;
    if (is_false_by_digits(cx, query))
        return INFEASIBLE;
    int64_t kept = query->steps / 2;
    query->steps -= kept;
    struct query collapsed = {collapse_cond(cx, query->goal, &query->steps), NULL, RELATED_FACTS};
    query->steps += kept;
    if (collapsed.goal != query->goal &&
        satisfy_within(cx, collapsed, &query->steps, COLLAPSED_SHARE) == INFEASIBLE)
        return INFEASIBLE;
    return satisfy(cx, query);
}

static sd_verdict decide(sd_ctx *cx, sd_cond claim, struct map *point)
{
    struct query query = {sd_not(cx, claim), NULL, RELATED_FACTS, budget_of(cx), point};
    enum outcome outcome = quick_truth(cx, claim) == ALWAYS ? INFEASIBLE : search(cx, &query);
    if (outcome == FEASIBLE)
        return complete_point(cx, query.goal, point) ? SD_REFUTED : SD_UNKNOWN;
    if (!check_facts(cx, claim) || outcome == UNDECIDED)
        return SD_UNKNOWN;
    if (!(claim->flags & HAS_PARTIAL))
        return SD_PROVED;
    query = (struct query){sd_not(cx, sd_defined(cx, claim)), NULL, RELATED_FACTS, query.steps};
    return satisfy(cx, &query) == INFEASIBLE ? SD_PROVED : SD_UNKNOWN;
}

static void forget_counterexample(sd_ctx *cx)
{
    if (cx && cx->prover) {
        cx->prover->refuted = false;
        map_free(cx, &cx->prover->point);
    }
}

void forget_proofs(sd_ctx *cx)
{
    forget_counterexample(cx);
    if (cx->prover)
        empty_caches(cx, cx->prover);
}

sd_verdict sd_prove(sd_ctx *cx, sd_cond claim)
{
    forget_counterexample(cx);
    struct prover *prover = prover_of(cx);
    if (!prover || !cond_usable(cx, claim))
        return SD_UNKNOWN;
    uint64_t key = verdict_key(cx, claim);
    const uint64_t *cached = map_find(&prover->verdicts, key);
    if (cached)
        return (sd_verdict)*cached;
    sd_verdict verdict = decide(cx, claim, &prover->point);
    if (recover(cx, SD_ERR_LIMIT) || failed(cx))
        return SD_UNKNOWN;
    prover->refuted = verdict == SD_REFUTED;
    return prover->refuted || cache_put(cx, &prover->verdicts, key, verdict) ? verdict : SD_UNKNOWN;
}

sd_verdict sd_prove_equal(sd_ctx *cx, sd_expr a, sd_expr b)
{
    return sd_prove(cx, sd_compare(cx, a, SD_EQ, b));
}

sd_verdict sd_prove_same_shape(sd_ctx *cx, sd_shape a, sd_shape b)
{
    forget_counterexample(cx);
    if (a.rank == SD_NO_RANK || b.rank == SD_NO_RANK || !shape_usable(cx, a) ||
        !shape_usable(cx, b))
        return SD_UNKNOWN;
    sd_cond same = cond_of(a.rank == b.rank);
    for (int axis = 0; a.rank == b.rank && axis < a.rank; axis++)
        same = sd_and(cx, same, sd_compare(cx, a.dims[axis], SD_EQ, b.dims[axis]));
    return sd_prove(cx, same);
}

sd_expr sd_counterexample(sd_ctx *cx, sd_expr e)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct prover *prover = cx->prover;
    if (!prover || !prover->refuted)
        return fail(cx, SD_ERR_ARGUMENT, "the latest claim was not refuted");
    expr_list symbols = expr_symbols(cx, e);
    for (size_t i = 0; i < symbols.count; i++) {
        sd_expr symbol = symbols.at[i];
        const uint64_t *size = map_find(&prover->point, symbol);
        if (!size && prover->in_background)
            size = map_find(&prover->background, symbol);
        map_put(cx, &prover->point, symbol, size ? *size : (uint64_t)symbol_start(cx, symbol));
    }
    vec_free(cx, &symbols);
    num value = 0;
    if (!expr_evaluate(cx, e, &prover->point, &value))
        return fail(cx, SD_ERR_ZERO_DIVISION, "division by zero");
    return expr_num(cx, value);
}

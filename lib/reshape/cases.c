/* Specs whose meaning depends on the symbols, such as an entry that copies a dim where it is 0.
 * Each case is read in a scope of its own, and the results are joined into one exact formula. */
#include "reshape/reshaper.h"

enum { MAX_READINGS = 200, MAX_JOINED_WEIGHT = 2000 };

struct outcome {
    sd_cond valid; /* within the case; &cond_false if it is impossible */
    struct sizes sizes;
};

static sd_cond case_of(sd_ctx *cx, sd_expr question, bool positive)
{
    sd_relation low = known_range(cx, question).low >= 0 ? SD_EQ : SD_LE;
    return sd_compare(cx, question, positive ? SD_GT : low, ZERO);
}

static bool too_many_cases(sd_ctx *cx)
{
    return fail(cx, SD_ERR_LIMIT,
                "too many entries of the spec may be either sizes or codes; bound their symbols");
}

static bool read_answered(struct reshaper *reshaper, sd_expr question, bool positive,
                          struct sizes *out)
{
    struct answer answer = {question, positive, reshaper->answers};
    reshaper->answers = &answer;
    bool done = read_all_cases(reshaper, out);
    reshaper->answers = answer.previous;
    return done;
}

static void try_case(struct reshaper *reshaper, sd_expr question, bool positive,
                     struct outcome *outcome)
{
    sd_ctx *cx = reshaper->cx;
    outcome->valid = &cond_false;
    if (!sd_push(cx))
        return;
    cond_list needs = {0}, *outer = reshaper->needs;
    reshaper->needs = &needs;
    reshaper->open_cases++;
    if (require(cx, case_of(cx, question, positive), NULL) &&
        read_answered(reshaper, question, positive, &outcome->sizes)) {
        outcome->valid = &cond_true;
        for (size_t i = 0; i < needs.count; i++)
            outcome->valid = sd_and(cx, outcome->valid, needs.at[i]);
    }
    recover(cx, SD_ERR_IMPOSSIBLE);
    reshaper->open_cases--;
    reshaper->needs = outer;
    vec_free(cx, &needs);
    sd_pop(cx);
}

/* 1 where e >= 1, and 0 elsewhere. */
static sd_expr indicator(sd_ctx *cx, sd_expr e)
{
    return sd_min(cx, known_range(cx, e).low >= 0 ? e : sd_max(cx, e, ZERO), ONE);
}

/* A dim that equals `e` where `fact` holds, and is defined wherever `e` is. */
static sd_expr simplify_where(sd_ctx *cx, sd_cond fact, sd_expr e)
{
    if (e == ZERO || !sd_push(cx))
        return e;
    facts_add(cx, fact);
    sd_expr simple = holds(cx, sd_compare(cx, e, SD_EQ, ZERO)) ? ZERO : simplify(cx, e);
    sd_pop(cx);
    return expr_flags(cx, simple) & HAS_PARTIAL ? e : simple;
}

static sd_expr join_dims(sd_ctx *cx, sd_expr question, sd_cond in_low, sd_expr if_low,
                         sd_cond in_high, sd_expr if_high)
{
    sd_expr gap = sd_sub(cx, if_low, if_high), change = simplify_where(cx, in_low, gap);
    if (change != ZERO && simplify_where(cx, in_high, gap) == ZERO)
        return if_low;
    return sd_add(cx, if_high, sd_mul(cx, sd_sub(cx, ONE, indicator(cx, question)), change));
}

/* A -1 that both cases share is also the quotient by the joined dims, which may be shorter. */
static void shorten_inferred(const struct reshaper *reshaper, struct sizes *out)
{
    sd_ctx *cx = reshaper->cx;
    const struct dialect *dialect = reshaper->dialect;
    if (out->inferred == NO_AXIS || dialect->copies_cancel || dialect->empty_infers_zero)
        return;
    sd_expr quotient = inferred_size(cx, reshaper->input, out);
    if (expr_weight(cx, quotient) < expr_weight(cx, out->dims[out->inferred]))
        out->dims[out->inferred] = quotient;
}

static bool join(struct reshaper *reshaper, sd_expr question, const struct outcome *low,
                 const struct outcome *high, struct sizes *out)
{
    sd_ctx *cx = reshaper->cx;
    if (low->sizes.rank != high->sizes.rank)
        return fail(cx, SD_ERR_LIMIT, "the rank of the result depends on whether %s",
                    show_cond(cx, solve(cx, case_of(cx, question, true))));
    sd_cond is_low = case_of(cx, question, false), is_high = case_of(cx, question, true);
    sd_cond in_low = sd_and(cx, is_low, low->valid), in_high = sd_and(cx, is_high, high->valid);
    out->rank = high->sizes.rank;
    for (int axis = 0; axis < out->rank; axis++)
        out->dims[axis] =
            join_dims(cx, question, in_low, low->sizes.dims[axis], in_high, high->sizes.dims[axis]);
    out->inferred = low->sizes.inferred == high->sizes.inferred ? low->sizes.inferred : NO_AXIS;
    shorten_inferred(reshaper, out);
    for (int axis = 0; axis < out->rank; axis++)
        if (out->dims[axis] != high->sizes.dims[axis] &&
            expr_weight(cx, out->dims[axis]) > MAX_JOINED_WEIGHT)
            return too_many_cases(cx);
    sd_cond valid = low->valid == high->valid   ? low->valid
                    : low->valid == &cond_true  ? sd_or(cx, is_low, high->valid)
                    : high->valid == &cond_true ? sd_or(cx, is_high, low->valid)
                                                : sd_or(cx, in_low, in_high);
    return require(cx, valid, reshaper->needs) ||
           refuse(reshaper, "it needs %s, which never holds", show_cond(cx, valid));
}

static bool read_both_cases(struct reshaper *reshaper, sd_expr question, struct sizes *out)
{
    sd_ctx *cx = reshaper->cx;
    struct outcome low, high = {&cond_true};
    try_case(reshaper, question, false, &low);
    if (low.valid != &cond_false)
        try_case(reshaper, question, true, &high);
    if (failed(cx))
        return false;
    if (low.valid != &cond_false && high.valid != &cond_false)
        return join(reshaper, question, &low, &high, out);
    /* One case is impossible, so the other is a condition. If that is ruled out as well, reading
     * the impossible one again gives the reason. */
    bool positive = low.valid == &cond_false;
    if (require(cx, case_of(cx, question, positive), reshaper->needs))
        return read_answered(reshaper, question, positive, out);
    if (read_answered(reshaper, question, !positive, out))
        refuse(reshaper, "no sizes fit it");
    return false;
}

bool read_all_cases(struct reshaper *reshaper, struct sizes *out)
{
    if (reshaper->readings++ >= MAX_READINGS)
        return too_many_cases(reshaper->cx);
    reshaper->question = SD_POISON;
    if (read_spec(reshaper, out))
        return true;
    return !failed(reshaper->cx) && read_both_cases(reshaper, reshaper->question, out);
}

/* What each dialect's codes mean, and the reading of a spec. */
#include "reshape/reshaper.h"

#define MXNET {COPY, INFER, COPY_REST, MERGE, SPLIT}, .needs_entries = true
#define MXNET_NP {SIZE, INFER, COPY, DROP, COPY_REST, MERGE, SPLIT}, .splits_share_inference = true

static const struct dialect dialects[] = {
    [SD_DIALECT_ONNX] = {"onnx", {COPY, INFER}},
    [SD_DIALECT_ONNX_ALLOWZERO] = {"onnx-allowzero", {SIZE, INFER}},
    [SD_DIALECT_NUMPY] = {"numpy", {SIZE, INFER, INFER, INFER, INFER, INFER, INFER, INFER}},
    [SD_DIALECT_TORCH] = {"torch", {SIZE, INFER}},
    [SD_DIALECT_MXNET] = {"mxnet", MXNET},
    [SD_DIALECT_MXNET_REVERSE] = {"mxnet-reverse", MXNET, .reversed = true},
    [SD_DIALECT_MXNET_NP] = {"mxnet-np", MXNET_NP},
    [SD_DIALECT_MXNET_NP_REVERSE] = {"mxnet-np-reverse", MXNET_NP, .reversed = true},
    [SD_DIALECT_PADDLE] = {"paddle", {COPY, INFER}, .empty_copies_nothing = true},
    [SD_DIALECT_CAFFE2] = {"caffe2",
                           {COPY, INFER},
                           .empty_copies_nothing = true,
                           .empty_infers_zero = true},
    [SD_DIALECT_NGRAPH] = {"ngraph", {SIZE}},
    [SD_DIALECT_OPENVINO] = {"openvino", {COPY, INFER}, .copies_cancel = true},
    [SD_DIALECT_MERGE_DIMS] = {"merge-dims"}, /* its entries are axes, not codes */
};

const struct dialect *dialect_rules(sd_dialect dialect)
{
    return (size_t)dialect < COUNT_OF(dialects) ? &dialects[dialect] : NULL;
}

const char *sd_dialect_name(sd_dialect dialect)
{
    return dialect_rules(dialect) ? dialect_rules(dialect)->name : NULL;
}

struct reading {
    struct reshaper *reshaper;
    struct sizes *out;
    int next, cursor; /* entries and input dims used up */
    int place;        /* where the latest entry stands in the spec */
    bool has_inferred;
};

static bool stopped(const struct reshaper *reshaper)
{
    return reshaper->question || failed(reshaper->cx);
}

/* Whether e >= bound. If that is open, it becomes the question, and the result means nothing. */
static bool at_least(struct reshaper *reshaper, sd_expr e, num bound)
{
    sd_ctx *cx = reshaper->cx;
    struct range range = known_range(cx, e);
    if (range.low >= bound || range.high < bound || stopped(reshaper))
        return range.low >= bound;
    sd_expr question = expr_offset(cx, e, 1 - bound);
    for (const struct answer *answer = reshaper->answers; answer; answer = answer->previous)
        if (answer->question == question)
            return answer->positive;
    for (int axis = 0; bound <= 0 && axis < reshaper->input.rank; axis++)
        if (reshaper->input.dims[axis] == e)
            return true;
    reshaper->question = question;
    return true;
}

static bool input_is_empty(struct reshaper *reshaper)
{
    for (int axis = 0; axis < reshaper->input.rank; axis++)
        if (reshaper->input.dims[axis] == ZERO)
            return true;
    for (int axis = 0; axis < reshaper->input.rank; axis++)
        if (!at_least(reshaper, reshaper->input.dims[axis], 1))
            return true;
    return false;
}

static enum action action_of(struct reshaper *reshaper, const enum action *actions, sd_expr entry)
{
    if (expr_is_constant(reshaper->cx, entry)) {
        num value = expr_constant(reshaper->cx, entry);
        return value > 0 ? SIZE : actions[value > -CODE_COUNT ? -value : CODE_COUNT - 1];
    }
    enum action action = SIZE;
    for (int i = 0; i < CODE_COUNT; action = actions[i++])
        if (actions[i] != action && at_least(reshaper, entry, 1 - i))
            break;
    return action;
}

/* The index of the item that is `step` from where the dialect starts to read. */
static int index_at(const struct reshaper *reshaper, sd_shape shape, int step)
{
    return reshaper->dialect->reversed ? shape.rank - 1 - step : step;
}

static sd_expr take_entry(struct reading *reading)
{
    const struct reshaper *reshaper = reading->reshaper;
    reading->place = index_at(reshaper, reshaper->spec, reading->next++);
    return reshaper->spec.dims[reading->place];
}

/* The input dim at the cursor, or poison past the end. */
static sd_expr peek_dim(const struct reading *reading)
{
    sd_shape input = reading->reshaper->input;
    return reading->cursor < input.rank
               ? input.dims[index_at(reading->reshaper, input, reading->cursor)]
               : SD_POISON;
}

static bool refuse_entry(const struct reading *reading, const char *fault)
{
    struct reshaper *reshaper = reading->reshaper;
    return refuse(reshaper, "entry %d (%s) %s", reading->place,
                  show(reshaper->cx, reshaper->spec.dims[reading->place]), fault);
}

/* Uses up the dim at the cursor. Poison, with `fault` as the error, if there is none. */
static sd_expr take_dim(struct reading *reading, const char *fault)
{
    sd_expr dim = peek_dim(reading);
    reading->cursor++;
    return dim ? dim : refuse_entry(reading, fault);
}

static bool put(struct reading *reading, sd_expr dim)
{
    if (reading->out->rank == SD_MAX_RANK)
        return fail(reading->reshaper->cx, SD_ERR_LIMIT, "a shape may have %d axes", SD_MAX_RANK);
    reading->out->dims[reading->out->rank++] = dim;
    return dim;
}

static bool claim_inference(struct reading *reading)
{
    if (reading->has_inferred)
        return refuse_entry(reading, "is a second size to infer; only one -1 is allowed");
    return reading->has_inferred = true;
}

static bool copy(struct reading *reading)
{
    struct reshaper *reshaper = reading->reshaper;
    if (reshaper->dialect->empty_copies_nothing && input_is_empty(reshaper)) {
        reading->cursor++;
        return put(reading, ZERO);
    }
    return !stopped(reshaper) &&
           put(reading, take_dim(reading, "copies a dim past the input's rank"));
}

static bool merge(struct reading *reading)
{
    const char *fault = "merges two dims, but fewer are left";
    sd_expr first = take_dim(reading, fault);
    return put(reading, sd_mul(reading->reshaper->cx, first, take_dim(reading, fault)));
}

static bool drop(struct reading *reading)
{
    sd_ctx *cx = reading->reshaper->cx;
    sd_expr dim = take_dim(reading, "drops a dim, but none is left");
    return require(cx, sd_compare(cx, dim, SD_EQ, ONE), reading->reshaper->needs) ||
           refuse_entry(reading, format(cx, "drops a dim of %s, which is not 1", show(cx, dim)));
}

static bool read_half(struct reading *reading, struct sizes *halves)
{
    static const enum action actions[CODE_COUNT] = {SIZE, INFER};
    struct reshaper *reshaper = reading->reshaper;
    sd_expr entry = take_entry(reading);
    enum action action = action_of(reshaper, actions, entry);
    if (stopped(reshaper))
        return false;
    if (action == REFUSE)
        return refuse_entry(reading, "is in a split, so it must be a size or -1");
    if (action == INFER && halves->inferred != NO_AXIS)
        return refuse_entry(reading, "is a second -1 in one split");
    if (action == INFER)
        halves->inferred = halves->rank;
    halves->dims[halves->rank++] = entry;
    return action == SIZE || !reshaper->dialect->splits_share_inference || claim_inference(reading);
}

static bool split(struct reading *reading)
{
    struct reshaper *reshaper = reading->reshaper;
    sd_expr dim = take_dim(reading, "splits a dim, but none is left");
    if (reading->next + 2 > reshaper->spec.rank)
        return refuse_entry(reading, reshaper->dialect->reversed
                                         ? "splits a dim, so two sizes must come before it"
                                         : "splits a dim, so two sizes must follow it");
    const char *what = format(reshaper->cx, "the dim that entry %d splits", reading->place);
    struct sizes halves = {.inferred = NO_AXIS};
    while (halves.rank < 2)
        if (!read_half(reading, &halves))
            return false;
    return match_counts(reshaper, (sd_shape){1, &dim}, &halves, what) &&
           put(reading, halves.dims[0]) && put(reading, halves.dims[1]);
}

static bool read_entry(struct reading *reading)
{
    struct reshaper *reshaper = reading->reshaper;
    sd_expr entry = take_entry(reading);
    /* An entry that is the dim at the cursor gives that dim, whether or not it is 0. */
    bool same = entry == peek_dim(reading);
    enum action action = same ? SIZE : action_of(reshaper, reshaper->dialect->actions, entry);
    if (stopped(reshaper))
        return false;
    if (reshaper->dialect->copies_cancel && (same || action == COPY))
        reading->out->may_be_0 |= (uint64_t)1 << reading->out->rank;
    switch (action) {
    case SIZE:
        reading->cursor++;
        return put(reading, entry);
    case INFER:
        reading->cursor++;
        reading->out->inferred = reading->out->rank;
        return claim_inference(reading) && put(reading, ZERO);
    case COPY:
        return copy(reading);
    case COPY_REST:
        while (peek_dim(reading) && put(reading, peek_dim(reading)))
            reading->cursor++;
        return !stopped(reshaper);
    case MERGE:
        return merge(reading);
    case SPLIT:
        return split(reading);
    case DROP:
        return drop(reading);
    default:
        return refuse_entry(reading, format(reshaper->cx, "is negative, and not a code of %s",
                                            reshaper->dialect->name));
    }
}

bool read_spec(struct reshaper *reshaper, struct sizes *out)
{
    const struct dialect *dialect = reshaper->dialect;
    struct reading reading = {reshaper, out};
    out->rank = 0;
    out->inferred = NO_AXIS;
    out->may_be_0 = 0;
    if (dialect->needs_entries && !reshaper->spec.rank)
        return refuse(reshaper, "%s takes an empty spec for a missing one", dialect->name);
    while (reading.next < reshaper->spec.rank)
        if (!read_entry(&reading))
            return false;
    bool settled =
        dialect->empty_infers_zero && out->inferred != NO_AXIS && input_is_empty(reshaper);
    if (stopped(reshaper) ||
        (!settled && !match_counts(reshaper, reshaper->input, out, "the input")))
        return false;
    if (dialect->reversed)
        reverse_dims(out->dims, out->rank);
    if (out->inferred != NO_AXIS)
        out->inferred = index_at(reshaper, sizes_shape(out), out->inferred);
    return true;
}

/* Loop.
 *
 * A carried value starts from its initial description. Whatever the body changes becomes an
 * unknown, until the body changes nothing else. If the body then adds the same amount to such an
 * unknown at each trip, it has a closed form. A loop of a few trips is also followed trip by trip.
 */
#include "infer/pass.h"
#include "rule/operands.h"

#define NO_TRIP "it depends on whether the loop makes a trip"

enum { MAX_ROUNDS = 4, MAX_UNROLLED_TRIPS = 16, MAX_UNROLLED_DEPTH = 2 };
enum { FIRST_IN = 2, FIRST_OUT = 1 }; /* of the carried values among the body's ports */

struct carried {
    sd_tensor initial;
    sd_tensor pattern; /* true at the start of every trip; poison where it varies */
    sd_tensor in, out; /* of the body, in the latest round */
};

struct loop {
    struct pass *pass;
    sd_node *n;
    const struct graph *body;
    int count; /* of the carried values */
    struct carried *carried;
    sd_expr limit;   /* on the trips, or poison */
    sd_expr starts;  /* the first condition as 0 or 1, or poison */
    sd_cond entered; /* holds if there is a trip; only then, if `starts` is known */
    struct region region;
};

/* A description with an unknown wherever the pattern has poison. */
static sd_tensor instance_of(sd_node *n, sd_tensor pattern)
{
    struct sd_description draft = *pattern;
    if (draft.container == SD_SEQUENCE && !draft.length)
        draft.length = unknown(n, CAUSE_LOOP);
    return finish_output(n, &draft);
}

/* The value after `trips` of something that the body takes from `in` to `out`, or poison. */
static sd_expr grown(const struct loop *loop, sd_expr initial, sd_expr in, sd_expr out,
                     sd_expr trips)
{
    sd_ctx *cx = loop->n->cx;
    sd_expr step = initial && in && out ? sd_sub(cx, out, in) : SD_POISON;
    if (!step || is_local(&loop->region, step) || expr_flags(cx, step) & HAS_PARTIAL)
        return SD_POISON;
    return sd_add(cx, initial, sd_mul(cx, step, trips));
}

static bool same_layout(const struct carried *value)
{
    sd_tensor initial = value->initial, in = value->in, out = value->out;
    return initial->elements.values && in->elements.values && out->elements.values &&
           initial->dtype == SD_INT64 && in->dtype == SD_INT64 && out->dtype == SD_INT64 &&
           in->elements.count == initial->elements.count &&
           out->elements.count == initial->elements.count;
}

/* The pattern after `trips`, with closed forms in place of poison where there are any. */
static sd_tensor after(const struct loop *loop, const struct carried *value, sd_expr trips)
{
    struct sd_description draft = *value->pattern;
    struct dims dims = dims_of(draft.shape);
    for (int axis = 0; axis < dims.rank; axis++)
        if (!dims.at[axis] && value->out->shape.rank == dims.rank &&
            value->in->shape.rank == dims.rank)
            dims.at[axis] = grown(loop, value->initial->shape.dims[axis],
                                  value->in->shape.dims[axis], value->out->shape.dims[axis], trips);
    element values[SD_MAX_VALUES];
    if (same_layout(value) &&
        trackable_count(loop->n->cx, draft.shape) == (int)value->in->elements.count) {
        for (draft.elements.count = 0; draft.elements.count < value->in->elements.count;
             draft.elements.count++)
            values[draft.elements.count] =
                grown(loop, value->initial->elements.values[draft.elements.count],
                      value->in->elements.values[draft.elements.count],
                      value->out->elements.values[draft.elements.count], trips);
        draft.elements.values = values;
    }
    if (draft.container == SD_SEQUENCE && !draft.length)
        draft.length =
            grown(loop, value->initial->length, value->in->length, value->out->length, trips);
    draft.shape = has_rank(&draft) ? shape_of(&dims) : draft.shape;
    return tensor_intern(loop->n->cx, &draft);
}

/* onnxruntime gives these two the rank that the body declares. */
static void bind_scalar(struct loop *loop, int port, sd_dtype dtype, sd_expr value)
{
    const struct declaration *declared = loop->body->inputs.at[port].declared;
    sd_shape shape = {declared && declared->rank > 0, (sd_expr[]){ONE}};
    bind_port(
        loop->pass, loop->body->inputs.at[port],
        tensor_intern(loop->n->cx, &(struct sd_description){SD_TENSOR, dtype, shape, {1, &value}}));
}

static void bind_counters(struct loop *loop, sd_expr trip)
{
    bind_scalar(loop, 0, SD_INT64, trip);
    bind_scalar(loop, 1, SD_BOOL, ONE);
}

/* `tensor`, with each dim that the facts show equal to that of `like` spelled as there. */
static sd_tensor respelled(sd_node *n, sd_tensor tensor, sd_tensor like)
{
    if (tensor == like || tensor->shape.rank < 1 || tensor->shape.rank != like->shape.rank ||
        tensor->elements.values)
        return tensor;
    struct dims dims = dims_of(tensor->shape);
    for (int axis = 0; axis < dims.rank; axis++)
        if (like->shape.dims[axis] && known(n, dims.at[axis], SD_EQ, like->shape.dims[axis]))
            dims.at[axis] = like->shape.dims[axis];
    struct sd_description draft = *tensor;
    draft.shape = shape_of(&dims);
    return tensor_intern(n->cx, &draft);
}

/* Opens a region and infers the body once, from the patterns or else from `closed` forms. */
static void run_body(struct loop *loop, const struct loop *closed)
{
    sd_node *n = loop->n;
    loop->region = region_open(loop->pass, n, loop->body);
    sd_expr trip = unknown(n, CAUSE_LOOP);
    if (loop->limit && !require(n->cx, sd_compare(n->cx, trip, SD_LT, loop->limit), NULL))
        reject(n, "it makes no trip");
    if (loop->limit)
        set_unknown_bound(n->cx, trip, expr_offset(n->cx, loop->limit, -1));
    bind_counters(loop, trip);
    for (int k = 0; k < loop->count; k++) {
        sd_tensor in = instance_of(n, closed ? after(closed, &closed->carried[k], trip)
                                             : loop->carried[k].pattern);
        bind_port(loop->pass, loop->body->inputs.at[FIRST_IN + k], in);
        if (!closed)
            loop->carried[k].in = in;
    }
    infer_subgraph(loop->pass, n, loop->body);
}

/* Widens the patterns by the body's outputs, and says whether any changed. */
static bool widen(struct loop *loop, bool last_round)
{
    sd_ctx *cx = loop->n->cx;
    bool changed = false;
    for (int k = 0; k < loop->count; k++) {
        struct carried *value = &loop->carried[k];
        value->out = output_of(loop->pass, loop->body, FIRST_OUT + (size_t)k);
        sd_tensor wider =
            tensor_join(cx, value->pattern, respelled(loop->n, value->out, value->pattern));
        changed |= tensor_with_cause(cx, wider, CAUSE_DATA) !=
                   tensor_with_cause(cx, value->pattern, CAUSE_DATA);
        value->pattern =
            tensor_with_cause(cx, wider, first_cause(wider->elements.cause, CAUSE_LOOP));
    }
    for (int k = 0; changed && last_round && k < loop->count; k++) {
        sd_tensor pattern = loop->carried[k].pattern;
        loop->carried[k].pattern = tensor_intern(
            cx, &(struct sd_description){.dtype = pattern->container ? SD_NO_DTYPE : pattern->dtype,
                                         .shape = unknown_tensor.shape,
                                         .elements.cause = pattern->elements.cause});
    }
    return changed;
}

static bool has_closed_form(const struct loop *loop)
{
    for (int k = 0; k < loop->count; k++)
        if (after(loop, &loop->carried[k], ONE) != loop->carried[k].pattern)
            return true;
    return false;
}

/* Leaves the body inferred, with its region open. Returns the loop as it was when the patterns
 * settled, which is what `after` needs. */
static struct loop settle(struct loop *loop)
{
    sd_ctx *cx = loop->n->cx;
    for (int round = 1; run_body(loop, NULL), !failed(cx) && widen(loop, round >= MAX_ROUNDS);
         round++)
        region_discard(&loop->region);
    struct loop settled = *loop;
    if (!failed(cx) && has_closed_form(loop)) {
        region_close(&loop->region, loop->entered); /* the closed forms rest on what it assumed */
        loop->pass->inf->results.hazards.count = loop->region.mark.hazards;
        run_body(loop, &settled);
    }
    return settled;
}

static bool start(struct loop *loop, const sd_tensor *initial)
{
    loop->carried =
        loop->body ? scratch(loop->n, (size_t)loop->count, sizeof *loop->carried) : NULL;
    for (int k = 0; loop->carried && k < loop->count; k++)
        loop->carried[k].initial = loop->carried[k].pattern =
            initial[k] ? initial[k] : &unknown_tensor;
    return !failed(loop->n->cx);
}

/* What one trip adds to scan output `index`, with no dim that is the body's own. */
static sd_tensor scanned(const struct loop *loop, int index)
{
    size_t port = FIRST_OUT + (size_t)index;
    return without_locals(&loop->region,
                          tensor_plain(loop->n->cx, output_of(loop->pass, loop->body, port)));
}

static bool is_true(sd_ctx *cx, sd_tensor flag)
{
    return sd_tensor_value(cx, flag, 0) == ONE;
}

/* Follows each trip in turn, if their number is a small constant, and stores the outputs. */
static bool unroll(struct loop *loop, sd_tensor *outputs)
{
    sd_node *n = loop->n;
    num trips = expr_constant(n->cx, loop->limit);
    if (!expr_is_small_int(loop->limit) || trips < 1 || trips > MAX_UNROLLED_TRIPS ||
        loop->pass->depth >= MAX_UNROLLED_DEPTH)
        return false;
    struct region region = region_open(loop->pass, n, loop->body);
    for (int k = 0; k < loop->count; k++)
        outputs[k] = loop->carried[k].initial;
    bool goes_on = true;
    for (num trip = 0; trip < trips && goes_on && !failed(n->cx); trip++) {
        bind_counters(loop, expr_num(n->cx, trip));
        for (int k = 0; k < loop->count; k++)
            bind_port(loop->pass, loop->body->inputs.at[FIRST_IN + k], outputs[k]);
        infer_subgraph(loop->pass, n, loop->body);
        /* onnxruntime stacks by the first trip's shape, and compares only the number of bytes. */
        for (int i = 0; i < loop->count || (!trip && i < n->output_count); i++)
            outputs[i] = output_of(loop->pass, loop->body, FIRST_OUT + (size_t)i);
        goes_on = trip + 1 == trips || is_true(n->cx, output_of(loop->pass, loop->body, 0));
    }
    loop->pass->inf->results.hazards.count = region.mark.hazards; /* no one trip is annotated */
    if (goes_on)
        region_keep(&region);
    else
        region_discard(&region);
    return goes_on && !failed(n->cx);
}

static sd_expr count_trips(const struct loop *loop, sd_tensor goes_on)
{
    sd_node *n = loop->n;
    if (loop->limit && loop->starts && is_true(n->cx, goes_on))
        return sd_mul(n->cx, loop->limit, loop->starts);
    enum cause cause = first_cause(cause_of_elements(n->cx, goes_on), CAUSE_LOOP);
    cause = has_input(n, 1) ? first_cause(cause, input_cause(n, 1)) : cause;
    sd_expr trips = loop->limit ? unknown_up_to(n, loop->limit, cause) : unknown(n, cause);
    if (loop->starts)
        need_cond(n,
                  sd_or(n->cx, sd_compare(n->cx, trips, SD_GE, ONE), sd_not(n->cx, loop->entered)));
    return trips;
}

static bool surely_runs(const struct loop *loop)
{
    return loop->starts && holds(loop->n->cx, loop->entered);
}

/* Infers the body for any trip, and stores the outputs. Returns the number of trips, which is 0 if
 * the body cannot run. */
static sd_expr generalize(struct loop *loop, sd_tensor *outputs)
{
    sd_node *n = loop->n;
    sd_ctx *cx = n->cx;
    bool must_run = surely_runs(loop);
    if (failed(cx))
        return SD_POISON;
    struct loop settled = settle(loop);
    sd_tensor goes_on = output_of(loop->pass, loop->body, 0);
    for (int i = loop->count; i < n->output_count; i++)
        outputs[i] = scanned(loop, i);
    if (failed(cx)) {
        region_discard(&loop->region);
        return !must_run && recover(cx, SD_ERR_IMPOSSIBLE) ? ZERO : SD_POISON;
    }
    region_close(&loop->region, loop->entered);
    sd_expr trips = count_trips(loop, goes_on);
    for (int k = 0; k < loop->count; k++)
        outputs[k] = after(&settled, &settled.carried[k], trips);
    return trips;
}

static void note_no_trip(const struct loop *loop, int output)
{
    note_hazard(
        loop->pass, loop->n,
        (struct hazard){HAZARD_NO_TRIP, loop->body, FIRST_OUT + (uint32_t)output, &cond_true});
}

/* After no trip, onnxruntime makes a scan output's shape from what is declared or can be inferred
 * of the body's, with 0 for a dim that is no constant, and no more axes if the rank is unknown. So
 * only what is declared is sure. Returns `item` with poison for the other dims, or no rank. */
static sd_shape shape_after_no_trip(sd_node *n, const struct declaration *declared, sd_shape item)
{
    int rank = declared && declared->rank != SD_NO_RANK ? declared->rank : 0;
    if (rank != item.rank)
        return unknown_tensor.shape;
    struct dims dims = dims_of(item);
    for (int axis = 0; axis < rank; axis++)
        if (declared->dims[axis].size < 0 ||
            dims.at[axis] != sd_int(n->cx, declared->dims[axis].size))
            dims.at[axis] = SD_POISON;
    return joined(n, shape_of(&dims), SCALAR);
}

static bool is_whole(sd_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        if (!shape.dims[axis])
            return false;
    return shape.rank != SD_NO_RANK;
}

static void output_scanned(const struct loop *loop, int index, sd_tensor item, sd_expr trips)
{
    sd_node *n = loop->n;
    struct port port = loop->body->outputs.at[FIRST_OUT + index];
    /* A declaration gives way where onnxruntime infers something else. */
    sd_shape shape = loop->pass->inf->results.findings[port.value].misjudged
                         ? unknown_tensor.shape
                         : shape_after_no_trip(n, port.declared, item->shape);
    output_type(n, index, item->dtype);
    if (is_whole(shape) || surely_runs(loop) ||
        (has_rank(item) && loop->starts && assume_cond(n, loop->entered))) {
        shape = item->shape;
    } else {
        note_no_trip(loop, index);
        n->reason = NO_TRIP;
        n->gave_up = has_rank(item) ? NOTE(.text = NO_TRIP, .cause = CAUSE_OTHER) : n->gave_up;
    }
    enum cause cause = first_cause(cause_of_elements(n->cx, item), CAUSE_LOOP);
    if (shape.rank != SD_NO_RANK)
        output_tensor(n, index,
                      &(struct sd_description){.dtype = item->dtype,
                                               .shape = with_axis(n, shape, 0, trips),
                                               .elements.cause = cause});
}

/* With no trip, the carried values pass through. */
static void skip(struct loop *loop)
{
    sd_node *n = loop->n;
    if (loop->starts)
        need_cond(n, sd_not(n->cx, loop->entered));
    bind_counters(loop, unknown(n, CAUSE_LOOP));
    for (int k = 0; k < loop->count; k++) {
        sd_tensor initial = loop->carried[k].initial;
        bind_port(loop->pass, loop->body->inputs.at[FIRST_IN + k], initial);
        output_tensor(n, k, initial);
    }
    pass_over(loop->pass, n, loop->body, NULL, 0);
    for (int i = loop->count; i < n->output_count; i++)
        note_no_trip(loop, i);
    if (n->output_count > loop->count)
        give_up(n, "it makes no trip");
}

static void read_bounds(struct loop *loop)
{
    sd_node *n = loop->n;
    sd_ctx *cx = n->cx;
    loop->limit = has_input(n, 0) ? larger(n, input_scalar(n, 0), ZERO) : SD_POISON;
    loop->starts = !has_input(n, 1)              ? ONE
                   : input_type(n, 1) == SD_BOOL ? sd_tensor_value(cx, n->inputs[1], 0)
                                                 : SD_POISON;
    loop->entered =
        not_empty(cx, SHAPE(loop->limit ? loop->limit : ONE, loop->starts ? loop->starts : ONE));
}

void infer_loop(sd_ctx *cx, sd_node *n, void *pass)
{
    int count = n->input_count > FIRST_IN ? n->input_count - FIRST_IN : 0;
    int results = count > n->output_count ? count : n->output_count;
    struct loop loop = {pass, n, graph_attribute(n, "body", FIRST_IN + count, FIRST_OUT + results),
                        count};
    sd_tensor *outputs = scratch(n, 2 * (size_t)results, sizeof(sd_tensor));
    read_bounds(&loop);
    if (!start(&loop, count ? n->inputs + FIRST_IN : NULL))
        return;
    n->cause = CAUSE_LOOP;
    /* The body's annotations must hold for every trip, so it is generalized in any case, and last.
     */
    bool unrolled = loop.starts == ONE && unroll(&loop, outputs);
    sd_expr trips = holds(cx, sd_not(cx, loop.entered))
                        ? ZERO
                        : generalize(&loop, unrolled ? outputs + results : outputs);
    if (trips == ZERO) {
        skip(&loop);
        return;
    }
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        if (i < count)
            output_tensor(n, i, outputs[i]);
        else
            output_scanned(&loop, i, outputs[i], unrolled ? loop.limit : trips);
    }
}

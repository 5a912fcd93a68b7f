/* Loop. Its body is inferred for any trip, from an invariant. Trips whose number is a constant are
 * also followed one by one, if they are few or the invariant leaves something unknown. */
#include "infer/loop.h"
#include "rule/operands.h"

#define NO_TRIP "it depends on whether the loop makes a trip"
/* Exporters write "no limit" as some huge constant. No run makes this many trips. */
#define ENDLESS ((num)1 << 60)

enum { FEW_TRIPS = 16, MANY_TRIPS = 4096, MAX_FOLLOWED_DEPTH = 2 };

/* onnxruntime gives these two the rank that the body declares. */
static void bind_scalar(struct loop *loop, int port, sd_dtype dtype, sd_expr value)
{
    const struct declaration *declared = loop->body->inputs.at[port].declared;
    sd_shape shape = {declared && declared->rank > 0, (sd_expr[]){ONE}};
    bind_port(
        loop->pass, loop->body->inputs.at[port],
        tensor_intern(loop->n->cx, &(struct sd_description){SD_TENSOR, dtype, shape, {1, &value}}));
}

void bind_counters(struct loop *loop, sd_expr trip)
{
    bind_scalar(loop, 0, SD_INT64, trip);
    bind_scalar(loop, 1, SD_BOOL, ONE);
}

sd_tensor body_output(const struct loop *loop, int port)
{
    return without_cases(loop->n->cx, output_of(loop->pass, loop->body, (size_t)port));
}

sd_expr goes_on(const struct loop *loop)
{
    sd_tensor flag = body_output(loop, 0);
    return flag->dtype == SD_BOOL ? sd_tensor_value(loop->n->cx, flag, 0) : SD_POISON;
}

static bool start(struct loop *loop, const sd_tensor *initial)
{
    loop->carried =
        loop->body ? scratch(loop->n, (size_t)loop->count, sizeof *loop->carried) : NULL;
    for (int k = 0; loop->carried && k < loop->count; k++)
        loop->carried[k].initial = initial[k] ? initial[k] : &unknown_tensor;
    return !failed(loop->n->cx);
}

/* ---- Trip by trip ---- */

/* Takes the carried values in `outputs` through one trip. */
static void follow_trip(struct loop *loop, num trip, sd_tensor *outputs)
{
    bind_counters(loop, expr_num(loop->n->cx, trip));
    for (int k = 0; k < loop->count; k++)
        bind_port(loop->pass, loop->body->inputs.at[FIRST_IN + k], outputs[k]);
    infer_subgraph(loop->pass, loop->n, loop->body);
    /* onnxruntime stacks by the first trip's shape, and compares only the number of bytes. */
    for (int i = 0; i < loop->count || (!trip && i < loop->n->output_count); i++)
        outputs[i] = body_output(loop, FIRST_OUT + i);
}

static bool can_follow(const struct loop *loop)
{
    return loop->starts == ONE && loop->limit != ZERO && loop->pass->depth < MAX_FOLLOWED_DEPTH &&
           expr_is_constant(loop->n->cx, loop->limit);
}

/* Follows the trips, and stores the outputs. Returns their number, or poison if that is unknown or
 * above `most`. */
static sd_expr follow(struct loop *loop, num most, sd_tensor *outputs)
{
    sd_ctx *cx = loop->n->cx;
    size_t reserve = loop->pass->visits_left / 2;
    struct region region = region_open(loop->pass, loop->n, loop->body);
    for (int k = 0; k < loop->count; k++)
        outputs[k] = loop->carried[k].initial;
    sd_expr more = ONE;
    num trips = 0;
    while (more == ONE && trips < most && loop->pass->visits_left >= reserve && !failed(cx)) {
        follow_trip(loop, trips++, outputs);
        more = expr_num(cx, trips) == loop->limit ? ZERO : goes_on(loop);
    }
    loop->pass->inf->results.hazards.count = region.mark.hazards; /* no one trip is annotated */
    (more == ZERO ? region_keep : region_discard)(&region);
    return more == ZERO ? expr_num(cx, trips) : SD_POISON;
}

/* ---- Any trip ---- */

static sd_expr on_first_trip(void *loop, sd_expr dim)
{
    const struct induction *induction = &((struct loop *)loop)->induction;
    return expr_flags(induction->n->cx, dim) & HAS_PARTIAL ? dim : on_trip(induction, dim, ZERO);
}

static sd_expr on_last_trip(void *data, sd_expr dim)
{
    const struct loop *loop = data;
    return on_trip(&loop->induction, dim, unknown_bound(loop->n->cx, loop->induction.trip));
}

static sd_expr dim_on_first_trip(void *loop, sd_expr dim, enum dim_place place)
{
    (void)place;
    return on_first_trip(loop, dim);
}

/* What the first trip adds to scan output `index`, with no dim that is the body's own. */
static sd_tensor scanned(struct loop *loop, int index)
{
    sd_ctx *cx = loop->n->cx;
    sd_tensor item = tensor_plain(cx, body_output(loop, FIRST_OUT + index));
    return without_locals(&loop->region, tensor_map_dims(cx, item, dim_on_first_trip, loop));
}

/* What the body needs on one trip, as far as that holds none of its own unknowns. */
static sd_cond needs_on(struct loop *loop, sd_expr (*trip)(void *, sd_expr))
{
    sd_node *n = loop->n;
    struct sd_note_list *needs = &n->notes[SD_REQUIRES];
    size_t end = needs->count;
    for (size_t i = loop->region.mark.notes[SD_REQUIRES]; i < end; i++) {
        sd_cond cond = needs->at[i].cond;
        if (cond && !(cond->flags & HAS_PARTIAL))
            (void)vec_push(n->cx, needs, NOTE(.cond = cond_map_dims(n->cx, cond, trip, loop)));
    }
    sd_cond all = needs_since(n, end, loop->before);
    needs->count = end;
    return all;
}

/* The number of trips of a loop that makes all it can, once it has started. */
static sd_expr all_trips(const struct loop *loop)
{
    sd_node *n = loop->n;
    sd_ctx *cx = n->cx;
    sd_expr most = most_trips(loop);
    if (loop->stop) { /* the first condition is most often the body's, a step earlier */
        sd_expr plain = larger(n, loop->stop, ZERO);
        plain = loop->limit ? smaller(n, plain, loop->limit) : plain;
        sd_cond started = case_condition(cx, loop->starts, 1);
        if (holds(cx, sd_or(cx, sd_not(cx, started), sd_compare(cx, plain, SD_EQ, most))) &&
            holds(cx, sd_or(cx, started, sd_compare(cx, plain, SD_EQ, ZERO))))
            return plain;
    }
    return sd_mul(cx, most, loop->starts);
}

static sd_expr some_trips(const struct loop *loop, enum cause cause)
{
    sd_node *n = loop->n;
    sd_expr most = most_trips(loop);
    cause = first_cause(cause, CAUSE_LOOP);
    cause = has_input(n, 1) ? first_cause(cause, input_cause(n, 1)) : cause;
    sd_expr trips = most ? unknown_up_to(n, most, cause) : unknown(n, cause);
    if (loop->starts)
        need_where(n, loop->entered, sd_compare(n->cx, trips, SD_GE, ONE));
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
    find_invariant(loop);
    if (failed(cx)) {
        region_discard(&loop->region);
        return !must_run && recover(cx, SD_ERR_IMPOSSIBLE) ? ZERO : SD_POISON;
    }
    for (int i = loop->count; i < n->output_count; i++)
        outputs[i] = scanned(loop, i);
    bool counted = loop->starts && makes_most_trips(loop);
    sd_cond first = loop->starts ? needs_on(loop, on_first_trip) : &cond_true;
    sd_cond last = counted ? needs_on(loop, on_last_trip) : &cond_true;
    enum cause cause = cause_of_elements(cx, body_output(loop, 0));
    region_close(&loop->region, loop->entered);
    need_where(n, loop->entered, first);
    need_where(n, loop->entered, last);
    sd_expr trips = counted ? all_trips(loop) : some_trips(loop, cause);
    for (int k = 0; k < loop->count && !failed(cx); k++)
        outputs[k] = carried_after(loop, k, trips);
    return trips;
}

/* Whether following the trips could tell more than the invariant did. */
static bool leaves_unknowns(const struct loop *loop, sd_expr trips)
{
    for (int i = 0; i < loop->induction.count; i++)
        if (!loop->induction.variables[i].form)
            return true;
    for (int k = 0; k < loop->count; k++)
        if (has_rank(loop->carried[k].initial) && !has_rank(loop->carried[k].pattern))
            return true;
    return !expr_is_constant(loop->n->cx, trips);
}

/* Stores the outputs, for which `spare` has room too, and returns the number of trips. The
 * body's annotations must hold for every trip, so it is generalized in any case, and last. */
static sd_expr infer_trips(struct loop *loop, sd_tensor *outputs, sd_tensor *spare)
{
    sd_ctx *cx = loop->n->cx;
    bool few = loop->limit && expr_constant(cx, loop->limit) <= FEW_TRIPS;
    if (!can_follow(loop))
        return generalize(loop, outputs);
    if (!few) {
        struct region attempt = region_open(loop->pass, loop->n, NULL);
        sd_expr trips = generalize(loop, outputs);
        bool enough = failed(cx) || !leaves_unknowns(loop, trips);
        (enough ? region_keep : region_discard)(&attempt);
        if (enough)
            return trips;
    }
    sd_expr followed = follow(loop, MANY_TRIPS, outputs);
    sd_expr trips = generalize(loop, followed ? spare : outputs);
    return followed ? followed : trips;
}

/* ---- Outputs ---- */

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
    if (expr_is_constant(cx, loop->limit) &&
        num_compare(expr_constant(cx, loop->limit), ENDLESS) > 0)
        loop->limit = SD_POISON;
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
    sd_expr trips =
        holds(cx, sd_not(cx, loop.entered)) ? ZERO : infer_trips(&loop, outputs, outputs + results);
    n->work = trips;
    if (trips == ZERO) {
        skip(&loop);
        return;
    }
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        if (i < count)
            output_tensor(n, i, outputs[i]);
        else
            output_scanned(&loop, i, outputs[i], trips);
    }
}

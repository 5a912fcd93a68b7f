/* What is true at the start of every trip of a loop.
 *
 * A carried value starts from its initial description, and whatever the body changes becomes a
 * variable. The body is then probed for guesses at the variables' forms and at the number of trips.
 * A probe supposes that all is small, so that no counter overflows, and proves nothing. Last comes
 * the induction: the body is inferred from all that is left, until it bears all of that out. */
#include "infer/loop.h"

enum { MAX_WIDENINGS = 6, MAX_PROBES = 10, MAX_PROOFS = 3, MAX_VARIABLES = 64, SMALL = 1 << 20 };

/* ---- Variables ---- */

static sd_expr variable_in(sd_ctx *cx, sd_tensor tensor, sd_tensor pattern,
                           const struct variable *variable)
{
    if (tensor->container != pattern->container || tensor->shape.rank != pattern->shape.rank)
        return SD_POISON;
    switch (variable->kind) {
    case A_DIM:
        return tensor->shape.dims[variable->index];
    case AN_ELEMENT:
        return tensor->dtype == pattern->dtype && variable->index < (int)tensor->elements.count
                   ? tensor->elements.values[variable->index]
                   : SD_POISON;
    case THE_LENGTH:
        return tensor->length;
    default:
        return sequence_extent(cx, tensor, variable->index);
    }
}

static void add_variable(struct loop *loop, struct variable variable)
{
    const struct carried *value = &loop->carried[variable.carried];
    variable.initial = variable_in(loop->n->cx, value->initial, value->pattern, &variable);
    if (variable.initial && loop->induction.count < MAX_VARIABLES)
        loop->induction.variables[loop->induction.count++] = variable;
}

/* Lists the poison in the patterns, and forgets every guess. */
static void list_variables(struct loop *loop)
{
    loop->induction.count = 0;
    loop->stop = SD_POISON;
    for (int k = 0; k < loop->count; k++) {
        sd_tensor pattern = loop->carried[k].pattern;
        for (int axis = 0; axis < pattern->shape.rank; axis++)
            if (!pattern->shape.dims[axis])
                add_variable(loop, (struct variable){k, A_DIM, axis});
        int count =
            dtype_is_integer(pattern->dtype) ? trackable_count(loop->n->cx, pattern->shape) : 0;
        for (int i = 0; i < count; i++)
            if (!pattern->elements.values || !pattern->elements.values[i])
                add_variable(loop, (struct variable){k, AN_ELEMENT, i});
        if (pattern->container != SD_SEQUENCE)
            continue;
        if (!pattern->length)
            add_variable(loop, (struct variable){k, THE_LENGTH});
        if (!pattern->items && !pattern->elements.total)
            add_variable(loop, (struct variable){k, THE_EXTENT, ragged_axis(pattern->item)});
    }
}

/* A pattern with `values[i]` for each variable i of its own. */
static sd_tensor filled_in(const struct loop *loop, int index, const sd_expr *values)
{
    sd_ctx *cx = loop->n->cx;
    struct sd_description draft = *loop->carried[index].pattern;
    struct dims dims = dims_of(draft.shape);
    element elements[SD_MAX_VALUES] = {0};
    for (uint32_t i = 0; i < draft.elements.count; i++)
        elements[i] = draft.elements.values[i];
    for (int i = 0; i < loop->induction.count; i++) {
        const struct variable *variable = &loop->induction.variables[i];
        if (variable->carried != index)
            continue;
        *(variable->kind == A_DIM        ? &dims.at[variable->index]
          : variable->kind == AN_ELEMENT ? &elements[variable->index]
          : variable->kind == THE_LENGTH ? &draft.length
                                         : &draft.elements.total) = values[i];
        if (variable->kind == AN_ELEMENT) {
            draft.elements.values = elements;
            draft.elements.count = (uint32_t)trackable_count(cx, draft.shape);
        }
    }
    draft.shape = has_rank(&draft) ? shape_of(&dims) : draft.shape;
    return tensor_intern(cx, &draft);
}

sd_tensor carried_after(const struct loop *loop, int index, sd_expr trips)
{
    sd_expr values[MAX_VARIABLES] = {0};
    for (int i = 0; i < loop->induction.count; i++)
        if (loop->induction.variables[i].carried == index)
            values[i] = value_after(&loop->induction, &loop->induction.variables[i], trips);
    return filled_in(loop, index, values);
}

/* ---- Inferring the body ---- */

sd_expr most_trips(const struct loop *loop)
{
    if (!loop->stop)
        return loop->limit;
    sd_expr most = larger(loop->n, loop->stop, ONE);
    return loop->limit ? smaller(loop->n, most, loop->limit) : most;
}

static void suppose_small(sd_ctx *cx, sd_expr symbol)
{
    facts_add(cx, sd_and(cx, sd_compare(cx, symbol, SD_GE, sd_int(cx, -SMALL)),
                         sd_compare(cx, symbol, SD_LE, DIM(SMALL))));
}

static sd_expr symbol_for(struct loop *loop, const struct variable *variable)
{
    sd_tensor pattern = loop->carried[variable->carried].pattern;
    return variable->kind == AN_ELEMENT
               ? unknown_element(loop->n, pattern->dtype, pattern->elements.cause)
               : unknown(loop->n, CAUSE_LOOP);
}

/* One formula for the first trip and the others has a product in it, which proofs find hard. */
static sd_expr value_in_two_cases(struct loop *loop, const struct variable *variable)
{
    sd_ctx *cx = loop->n->cx;
    sd_expr symbol = symbol_for(loop, variable);
    sd_cond first = sd_compare(cx, loop->induction.trip, SD_LE, ZERO);
    facts_add(cx, sd_or(cx, sd_not(cx, first), sd_compare(cx, symbol, SD_EQ, variable->initial)));
    facts_add(cx, sd_or(cx, first, sd_compare(cx, symbol, SD_EQ, variable->form)));
    if (variable->kind != AN_ELEMENT)
        set_unknown_bound(cx, symbol, sd_max(cx, variable->initial, variable->form));
    return symbol;
}

static sd_expr value_at_start(struct loop *loop, const struct variable *variable, bool probing)
{
    sd_ctx *cx = loop->n->cx;
    sd_expr value = value_after(&loop->induction, variable, loop->induction.trip);
    if (value && (probing || expr_degree(cx, value) <= expr_degree(cx, variable->form) ||
                  expr_degree(cx, value) < 2))
        return value;
    if (value)
        return value_in_two_cases(loop, variable);
    sd_expr symbol = symbol_for(loop, variable);
    if (probing)
        suppose_small(cx, symbol);
    return symbol;
}

static void enter_body(struct loop *loop)
{
    sd_ctx *cx = loop->n->cx;
    sd_expr trip = loop->induction.trip, most = most_trips(loop);
    loop->region = region_open(loop->pass, loop->n, loop->body);
    loop->region.newest = loop->before;
    if (!require(cx, loop->entered, NULL) ||
        (most && !require(cx, sd_compare(cx, trip, SD_LT, most), NULL)))
        reject(loop->n, "it makes no trip");
    set_unknown_bound(cx, trip, most ? expr_offset(cx, most, -1) : SD_POISON);
    bind_counters(loop, trip);
}

/* Opens a region, and infers the body in it once. */
static void run_body(struct loop *loop, bool probing)
{
    struct induction *induction = &loop->induction;
    sd_ctx *cx = loop->n->cx;
    enter_body(loop);
    if (probing)
        suppose_small(cx, induction->trip);
    sd_expr values[MAX_VARIABLES];
    for (int i = 0; i < induction->count; i++)
        values[i] = induction->variables[i].in =
            value_at_start(loop, &induction->variables[i], probing);
    for (int k = 0; k < loop->count && !failed(cx); k++)
        bind_port(loop->pass, loop->body->inputs.at[FIRST_IN + k],
                  finish_output(loop->n, filled_in(loop, k, values)));
    infer_subgraph(loop->pass, loop->n, loop->body);
    for (int i = 0; i < induction->count && !failed(cx); i++) {
        struct variable *variable = &induction->variables[i];
        variable->out = variable_in(cx, body_output(loop, FIRST_OUT + variable->carried),
                                    loop->carried[variable->carried].pattern, variable);
    }
}

/* ---- Widening ---- */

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

static sd_tensor bare(sd_ctx *cx, sd_tensor pattern)
{
    return tensor_intern(
        cx, &(struct sd_description){.dtype = pattern->container ? SD_NO_DTYPE : pattern->dtype,
                                     .shape = unknown_tensor.shape,
                                     .elements.cause = pattern->elements.cause});
}

/* Widens the patterns by the body's outputs, and says whether any changed. They may do so only a
 * few times before they are given up. */
static bool widen(struct loop *loop, int *widenings)
{
    sd_ctx *cx = loop->n->cx;
    bool changed = false;
    for (int k = 0; k < loop->count; k++) {
        sd_tensor pattern = loop->carried[k].pattern;
        sd_tensor out = respelled(loop->n, body_output(loop, FIRST_OUT + k), pattern);
        /* The items of a sequence that starts empty are those that the body makes. */
        sd_tensor wider = without_locals(&loop->region, tensor_join(cx, pattern, out));
        changed |=
            tensor_with_cause(cx, wider, CAUSE_DATA) != tensor_with_cause(cx, pattern, CAUSE_DATA);
        loop->carried[k].pattern =
            tensor_with_cause(cx, wider, first_cause(wider->elements.cause, CAUSE_LOOP));
    }
    if (!changed)
        return false;
    ++*widenings;
    for (int k = 0; *widenings >= MAX_WIDENINGS && k < loop->count; k++)
        loop->carried[k].pattern = bare(cx, loop->carried[k].pattern);
    list_variables(loop);
    return true;
}

/* ---- Guessing ---- */

static bool all_guessed(const struct loop *loop)
{
    for (int i = 0; i < loop->induction.count; i++)
        if (!loop->induction.variables[i].form)
            return false;
    return loop->stop || goes_on(loop) == ONE;
}

/* Says whether another probe could tell more. */
static bool guess(struct loop *loop)
{
    bool found = guess_forms(&loop->induction);
    if (!loop->stop) {
        loop->stop = guess_trips(&loop->induction, goes_on(loop));
        found |= loop->stop != SD_POISON;
    }
    return found && !all_guessed(loop);
}

static void probe(struct loop *loop, int *widenings)
{
    sd_ctx *cx = loop->n->cx;
    bool again = true;
    for (int round = 0; again && round < MAX_PROBES && !failed(cx); round++) {
        run_body(loop, true);
        again = !recover(cx, SD_ERR_IMPOSSIBLE) && !failed(cx) &&
                (widen(loop, widenings) || guess(loop));
        region_discard(&loop->region);
    }
}

/* ---- Proving ---- */

/* Where this trip is followed by another; NULL if that is unknown. */
static sd_cond continues(const struct loop *loop)
{
    sd_ctx *cx = loop->n->cx;
    sd_expr flag = goes_on(loop), next = expr_offset(cx, loop->induction.trip, 1);
    if (!flag)
        return NULL;
    return sd_and(cx, sd_compare(cx, flag, SD_GE, ONE),
                  loop->limit ? sd_compare(cx, next, SD_LT, loop->limit) : &cond_true);
}

static sd_cond is_last_trip(const struct loop *loop)
{
    sd_ctx *cx = loop->n->cx;
    return sd_compare(cx, expr_offset(cx, loop->induction.trip, 1), SD_GE, most_trips(loop));
}

bool makes_most_trips(const struct loop *loop)
{
    sd_cond more = most_trips(loop) ? continues(loop) : NULL;
    return more && holds(loop->n->cx, sd_or(loop->n->cx, more, is_last_trip(loop)));
}

/* Drops the guesses that the body does not bear out, and says whether there were any. */
static bool drop_unproved(struct loop *loop)
{
    sd_ctx *cx = loop->n->cx;
    struct induction *induction = &loop->induction;
    sd_expr next = expr_offset(cx, induction->trip, 1);
    bool dropped = false;
    for (int i = 0; i < induction->count; i++) {
        struct variable *variable = &induction->variables[i];
        if (variable->form && !(variable->out && known(loop->n, variable->out, SD_EQ,
                                                       at_trip(induction, variable->form, next)))) {
            variable->form = SD_POISON;
            dropped = true;
        }
    }
    sd_cond more = loop->stop ? continues(loop) : NULL;
    if (loop->stop && !(more && holds(cx, sd_not(cx, sd_and(cx, more, is_last_trip(loop)))))) {
        loop->stop = SD_POISON;
        dropped = true;
    }
    return dropped;
}

void find_invariant(struct loop *loop)
{
    sd_node *n = loop->n;
    loop->before = n->cx->series;
    loop->induction = (struct induction){n, unknown(n, CAUSE_LOOP),
                                         scratch(n, MAX_VARIABLES, sizeof(struct variable))};
    loop->stop = SD_POISON;
    for (int k = 0; k < loop->count; k++)
        loop->carried[k].pattern = loop->carried[k].initial;
    int widenings = 0;
    probe(loop, &widenings);
    for (int round = 1; run_body(loop, false), !failed(n->cx); round++) {
        if (!widen(loop, &widenings) && !drop_unproved(loop))
            return;
        region_discard(&loop->region);
        if (round >= MAX_PROOFS)
            list_variables(loop);
    }
}

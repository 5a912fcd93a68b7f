/* Loop and Scan.
 *
 * A carried value starts from its initial description. Whatever the body changes becomes an
 * unknown, until the body changes nothing else. If the body then adds the same amount to such an
 * unknown at each trip, it has a closed form. */
#include "infer/pass.h"

enum { MAX_ROUNDS = 4 };

#define CHANGES "it changes from one iteration to the next"

struct carried {
    sd_tensor initial;
    sd_tensor pattern; /* true at the start of every trip; poison where it varies */
    sd_tensor in, out; /* of the body, in the latest round */
};

struct loop {
    struct pass *pass;
    sd_node *n;
    const struct graph *body;
    int first_in, first_out, count; /* of the carried values among the body's ports */
    struct carried *carried;
    sd_expr limit; /* on the trips, or poison */
    struct region region;
    /* Describes the body's other inputs. */
    void (*bind_others)(struct loop *loop, sd_expr trip);
};

/* A description with an unknown wherever the pattern has poison. */
static sd_tensor instance_of(sd_node *n, sd_tensor pattern)
{
    struct sd_description draft = *pattern;
    if (draft.container == SD_SEQUENCE && !draft.length)
        draft.length = unknown(n, CHANGES);
    return finish_output(n, &draft, CHANGES);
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
    return initial->values && in->values && out->values && initial->dtype == SD_INT64 &&
           in->dtype == SD_INT64 && out->dtype == SD_INT64 && in->count == initial->count &&
           out->count == initial->count;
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
    if (same_layout(value) && trackable_count(loop->n->cx, draft.shape) == (int)value->in->count) {
        for (draft.count = 0; draft.count < value->in->count; draft.count++)
            values[draft.count] =
                grown(loop, value->initial->values[draft.count], value->in->values[draft.count],
                      value->out->values[draft.count], trips);
        draft.values = values;
    }
    if (draft.container == SD_SEQUENCE && !draft.length)
        draft.length =
            grown(loop, value->initial->length, value->in->length, value->out->length, trips);
    draft.shape = has_rank(&draft) ? shape_of(&dims) : draft.shape;
    return tensor_intern(loop->n->cx, &draft);
}

/* Opens a region and infers the body once, from the patterns or else from `closed` forms. */
static void run_body(struct loop *loop, const struct loop *closed)
{
    sd_node *n = loop->n;
    loop->region = region_open(n);
    sd_expr trip = unknown(n, CHANGES);
    if (loop->limit && !require(n->cx, sd_compare(n->cx, trip, SD_LT, loop->limit), NULL))
        reject(n, "it makes no trip");
    loop->bind_others(loop, trip);
    for (int k = 0; k < loop->count; k++) {
        sd_tensor in = instance_of(n, closed ? after(closed, &closed->carried[k], trip)
                                             : loop->carried[k].pattern);
        bind_port(loop->pass, loop->body->inputs.at[loop->first_in + k], in);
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
        value->out = output_of(loop->pass, loop->body, (size_t)loop->first_out + (size_t)k);
        sd_tensor wider =
            tensor_join(cx, value->pattern, respelled(loop->n, value->out, value->pattern));
        changed |= wider != value->pattern;
        value->pattern = wider;
    }
    for (int k = 0; changed && last_round && k < loop->count; k++) {
        sd_tensor pattern = loop->carried[k].pattern;
        loop->carried[k].pattern = tensor_intern(
            cx, &(struct sd_description){.dtype = pattern->container ? SD_NO_DTYPE : pattern->dtype,
                                         .shape = unknown_tensor.shape});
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
        region_discard(&loop->region);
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
    size_t port = (size_t)loop->first_out + (size_t)index;
    return without_locals(&loop->region,
                          tensor_plain(loop->n->cx, output_of(loop->pass, loop->body, port)));
}

static sd_shape with_axis(sd_node *n, sd_shape shape, int64_t axis, sd_expr dim)
{
    int at = axis_index(n, axis, shape.rank + 1);
    return joined(n, joined(n, axes_between(shape, 0, at), SHAPE(dim)),
                  axes_between(shape, at, shape.rank));
}

/* After no trip, onnxruntime makes the other dims up. */
static void output_stacked(sd_node *n, int index, sd_tensor item, int64_t axis, sd_expr trips)
{
    output_type(n, index, item->dtype);
    if (has_rank(item) && assume(n, trips, SD_GE, ONE))
        output_shape(n, index, with_axis(n, item->shape, axis, trips));
}

/* ---- Loop ---- */

/* onnxruntime gives these two the rank that the body declares. */
static void bind_scalar(struct loop *loop, int port, sd_dtype dtype, sd_expr value)
{
    const struct declaration *declared = loop->body->inputs.at[port].declared;
    sd_shape shape = {declared && declared->rank > 0, (sd_expr[]){ONE}};
    bind_port(
        loop->pass, loop->body->inputs.at[port],
        tensor_intern(loop->n->cx, &(struct sd_description){SD_TENSOR, dtype, shape, 1, &value}));
}

static void bind_loop_inputs(struct loop *loop, sd_expr trip)
{
    bind_scalar(loop, 0, SD_INT64, trip);
    bind_scalar(loop, 1, SD_BOOL, ONE);
}

static bool is_true(sd_ctx *cx, sd_tensor flag)
{
    return sd_tensor_value(cx, flag, 0) == ONE;
}

void infer_loop(sd_ctx *cx, sd_node *n, void *pass)
{
    int count = n->input_count > 2 ? n->input_count - 2 : 0;
    int outputs = 1 + (count > n->output_count ? count : n->output_count);
    struct loop loop = {pass,
                        n,
                        graph_attribute(n, "body", count + 2, outputs),
                        2,
                        1,
                        count,
                        .bind_others = bind_loop_inputs};
    sd_tensor *items = scratch(n, (size_t)n->output_count, sizeof(sd_tensor));
    loop.limit = has_input(n, 0) ? larger(n, input_scalar(n, 0), ZERO) : SD_POISON;
    if (!start(&loop, count ? n->inputs + 2 : NULL))
        return;
    bool starts = !has_input(n, 1) || is_true(cx, n->inputs[1]);
    bool surely_runs = starts && (!loop.limit || known(n, loop.limit, SD_GE, ONE));

    struct loop settled = settle(&loop);
    bool goes_on = is_true(cx, output_of(pass, loop.body, 0));
    for (int i = count; i < n->output_count; i++)
        items[i] = scanned(&loop, i);
    region_close(&loop.region, loop.limit ? sd_compare(cx, loop.limit, SD_GE, ONE) : NULL);
    if (!surely_runs && recover(cx, SD_ERR_IMPOSSIBLE))
        give_up(n, "its body cannot run");
    if (failed(cx))
        return;

    sd_expr trips = !loop.limit         ? unknown(n, DEPENDS_ON_DATA)
                    : starts && goes_on ? loop.limit
                                        : unknown_up_to(n, loop.limit);
    if (surely_runs)
        need(n, trips, SD_GE, ONE);
    for (int i = 0; i < n->output_count; i++) {
        if (i < count)
            output_tensor(n, i, instance_of(n, after(&settled, &settled.carried[i], trips)));
        else
            output_stacked(n, i, items[i], 0, trips);
    }
}

/* ---- Scan. In opset 8 every input has a leading batch axis, and the first is a list of lengths.
 */

static int64_t listed_axis(sd_node *n, const char *name, int index)
{
    const struct attribute *axes = attribute_of_kind(n, name, ATTRIBUTE_INTS);
    return axes && (uint32_t)index < axes->count ? axes->ints[index] : 0;
}

/* `tensor` without one axis, whose size is stored in *size if that is poison and else must agree.
 */
static sd_tensor without_axis(sd_node *n, sd_tensor tensor, int64_t axis, sd_expr *size)
{
    struct sd_description draft = {.dtype = tensor->dtype, .shape = tensor->shape};
    if (has_rank(tensor)) {
        sd_shape x = tensor->shape;
        int at = axis_index(n, axis, x.rank);
        if (!failed(n->cx))
            *size = *size ? same_dim(n, *size, x.dims[at]) : x.dims[at];
        draft.shape = joined(n, axes_between(x, 0, at), axes_between(x, at + 1, x.rank));
    }
    return tensor_intern(n->cx, &draft);
}

struct scan {
    struct loop loop;
    sd_tensor *slices; /* the states, and then one step of each scanned input */
    int slice_count;
};

static void bind_scan_inputs(struct loop *loop, sd_expr trip)
{
    (void)trip;
    const struct scan *scan = (const struct scan *)loop;
    for (int i = loop->count; i < scan->slice_count; i++)
        bind_port(loop->pass, loop->body->inputs.at[i],
                  finish_output(loop->n, scan->slices[i], DEPENDS_ON_DATA));
}

void infer_scan(sd_ctx *cx, sd_node *n, void *pass)
{
    int skipped = n->opset < 9, inputs = n->input_count - skipped;
    int64_t scanned_count = attr_int(n, "num_scan_inputs", 0);
    if (scanned_count < 1 || scanned_count > inputs) {
        reject(n, "num_scan_inputs does not fit the inputs");
        return;
    }
    int count = inputs - (int)scanned_count,
        outputs = count > n->output_count ? count : n->output_count;
    struct scan scan = {{pass, n, graph_attribute(n, "body", inputs, outputs), 0, 0, count,
                         .bind_others = bind_scan_inputs},
                        scratch(n, (size_t)inputs + (size_t)n->output_count, sizeof(sd_tensor)),
                        inputs};
    sd_expr batch = SD_POISON, trips = SD_POISON;
    for (int i = 0; i < inputs && !failed(cx); i++) {
        sd_tensor x =
            skipped ? without_axis(n, input(n, i + 1), 0, &batch) : tensor_plain(cx, input(n, i));
        scan.slices[i] =
            i < count ? x
                      : without_axis(n, x, listed_axis(n, "scan_input_axes", i - count), &trips);
    }
    if (failed(cx) || !start(&scan.loop, scan.slices))
        return;
    trips = trips ? trips : unknown(n, unknown_input);
    struct loop settled = settle(&scan.loop);
    sd_tensor *items = scan.slices + inputs;
    for (int i = count; i < n->output_count; i++)
        items[i] = scanned(&scan.loop, i);
    region_close(&scan.loop.region, NULL);
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        if (i < count)
            output_tensor(
                n, i,
                instance_of(n, tensor_plain(cx, after(&settled, &settled.carried[i], trips))));
        else
            output_stacked(n, i, items[i], listed_axis(n, "scan_output_axes", i - count), trips);
        if (skipped && has_rank(&n->drafts[i]))
            output_shape(n, i, with_axis(n, n->drafts[i].shape, 0, batch));
    }
}

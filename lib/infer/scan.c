/* Scan. Its states keep their shapes, so one look at the body is enough. In opset 8 every input has
 * a leading batch axis, and comes after a list of lengths. */
#include "infer/pass.h"

sd_shape with_axis(sd_node *n, sd_shape shape, int64_t axis, sd_expr dim)
{
    int at = axis_index(n, axis, shape.rank + 1);
    return joined(n, joined(n, axes_between(shape, 0, at), SHAPE(dim)),
                  axes_between(shape, at, shape.rank));
}

static void output_stacked(sd_node *n, int index, sd_tensor item, int64_t axis, sd_expr trips)
{
    output_type(n, index, item->dtype);
    if (has_rank(item))
        output_shape(n, index, with_axis(n, item->shape, axis, trips));
}

static int64_t listed_axis(sd_node *n, const char *name, int index)
{
    const struct attribute *axes = attribute_of_kind(n, name, ATTRIBUTE_INTS);
    return axes && (uint32_t)index < axes->count ? axes->ints[index] : 0;
}

/* `tensor` without one axis, whose size is stored in *size if that is poison and else must agree.
 */
static sd_tensor without_axis(sd_node *n, sd_tensor tensor, int64_t axis, sd_expr *size)
{
    struct sd_description draft = {.dtype = tensor->dtype,
                                   .shape = tensor->shape,
                                   .elements.cause =
                                       first_cause(cause_of_elements(n->cx, tensor), CAUSE_LOOP)};
    if (has_rank(tensor)) {
        sd_shape x = tensor->shape;
        int at = axis_index(n, axis, x.rank);
        if (!failed(n->cx))
            *size = *size ? same_dim(n, *size, x.dims[at]) : x.dims[at];
        draft.shape = joined(n, axes_between(x, 0, at), axes_between(x, at + 1, x.rank));
    }
    return tensor_intern(n->cx, &draft);
}

struct extent {
    sd_expr batch, trips;
};

/* Stores the states, and then one step of each scanned input. */
static struct extent slice_inputs(sd_node *n, int states, int count, sd_tensor *slices)
{
    struct extent extent = {SD_POISON, SD_POISON};
    for (int i = 0; i < count && !failed(n->cx); i++) {
        sd_tensor x = n->opset < 9 ? without_axis(n, input(n, i + 1), 0, &extent.batch)
                                   : tensor_plain(n->cx, input(n, i));
        if (i >= states)
            x = without_axis(n, x, listed_axis(n, "scan_input_axes", i - states), &extent.trips);
        slices[i] = finish_output(n, x);
    }
    extent.trips = extent.trips ? extent.trips : unknown(n, CAUSE_INPUT_SHAPE);
    return extent;
}

static void output_state(sd_node *n, int index, sd_tensor in, sd_tensor out)
{
    output_type(n, index, in->dtype);
    output_shape(n, index,
                 has_rank(in) && has_rank(out) ? same_shape(n, in->shape, out->shape) : in->shape);
}

/* In opset 8 each row of the batch is scanned, for as many steps as its length says. */
static sd_expr count_steps(sd_node *n, struct extent extent)
{
    if (n->opset >= 9 || !extent.batch)
        return n->opset >= 9 ? extent.trips : SD_POISON;
    sd_expr steps = sd_mul(n->cx, extent.batch, extent.trips);
    return has_input(n, 0) ? unknown_up_to(n, steps, input_cause(n, 0)) : steps;
}

void infer_scan(sd_ctx *cx, sd_node *n, void *pass)
{
    int count = n->input_count - (n->opset < 9);
    int64_t scanned = attr_int(n, "num_scan_inputs", 0);
    if (scanned < 1 || scanned > count) {
        reject(n, "num_scan_inputs does not fit the inputs");
        return;
    }
    int states = count - (int)scanned;
    const struct graph *body = graph_attribute(n, "body", count, n->output_count);
    sd_tensor *slices = scratch(n, (size_t)count, sizeof(sd_tensor));
    struct extent extent = slice_inputs(n, states, count, slices);
    if (n->opset >= 9)
        need(n, extent.trips, SD_GE, ONE); /* as onnxruntime does */
    else if (!assume(n, extent.trips, SD_GE, ONE))
        give_up(n, "there may be nothing to scan");
    if (failed(cx))
        return;
    for (int i = 0; i < count; i++)
        bind_port(pass, body->inputs.at[i], slices[i]);
    infer_subgraph(pass, n, body);
    n->work = count_steps(n, extent);
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        sd_tensor out = output_of(pass, body, (size_t)i);
        if (i < states)
            output_state(n, i, slices[i], out);
        else
            output_stacked(n, i, out, listed_axis(n, "scan_output_axes", i - states), extent.trips);
        if (n->opset < 9 && has_rank(&n->drafts[i]))
            output_shape(n, i, with_axis(n, n->drafts[i].shape, 0, extent.batch));
    }
}

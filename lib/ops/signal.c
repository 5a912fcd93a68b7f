/* Fourier transforms and their windows. A last axis of 1 or 2 holds real or complex numbers. */
#include "rule/operands.h"

/* How many frequencies of a real signal's spectrum are not mirror images. */
static sd_expr one_side(sd_ctx *cx, sd_expr length)
{
    return sd_add(cx, sd_floordiv(cx, length, DIM(2)), ONE);
}

/* The even length of the signal that has so many. */
static sd_expr both_sides(sd_node *n, sd_expr frequencies)
{
    need(n, frequencies, SD_GE, ONE);
    return sd_mul(n->cx, DIM(2), sd_sub(n->cx, frequencies, ONE));
}

static sd_expr count_frames(sd_node *n, sd_expr length, sd_expr frame, sd_expr step)
{
    sd_ctx *cx = n->cx;
    need(n, step, SD_GE, ONE);
    need(n, length, SD_GE, frame);
    return sd_add(cx, sd_floordiv(cx, sd_sub(cx, length, frame), step), ONE);
}

static int dft_axis(sd_node *n, int rank)
{
    if (n->opset < 20)
        return attr_axis(n, "axis", 1, rank);
    return axis_index(n, has_input(n, 2) ? constant_of(n, input_scalar(n, 2), "the axis") : -2,
                      rank);
}

static void dft(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    int axis = dft_axis(n, x.rank);
    bool onesided = attr_int(n, "onesided", 0), to_real = onesided && attr_int(n, "inverse", 0);
    sd_expr length = x.dims[axis];
    if (has_input(n, 1))
        length = input_size(n, 1);
    else if (to_real)
        length = both_sides(n, length);
    if (onesided && !to_real)
        length = one_side(n->cx, length);
    /* onnxruntime takes a matrix for a batch of real signals that lack the last axis. */
    disputed(n, cond_of(x.rank == 2));
    sd_shape y = with_dim(n, x, axis, length);
    sd_shape signals =
        x.rank == 2 && !to_real ? with_dim(n, y, 1, length) : axes_between(y, 0, x.rank - 1);

    output_shape(n, 0, joined(n, signals, SHAPE(to_real ? ONE : DIM(2))));
}

static void stft(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, 3);
    sd_expr step = input_scalar(n, 1);
    sd_expr frame = has_input(n, 3) ? input_size(n, 3) : input_ranked(n, 2, 1, 1).dims[0];
    need_shape(n, 2, SHAPE(frame));
    sd_expr frames = count_frames(n, x.dims[1], frame, step);
    if (!assume_exact_in_float(n, x.dims[1]))
        frames = unknown_because(n, ROUNDED_IN_FLOAT);
    sd_expr frequencies = attr_int(n, "onesided", 1) ? one_side(n->cx, frame) : frame;
    output_shape(n, 0, SHAPE(x.dims[0], frames, frequencies, DIM(2)));
}

static void window(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "output_datatype", SD_FLOAT32));
    output_shape(n, 0, SHAPE(input_size(n, 0)));
}

static void mel_weight_matrix(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "output_datatype", SD_FLOAT32));
    sd_expr bins = input_size(n, 0);
    output_shape(n, 0, SHAPE(one_side(n->cx, input_size(n, 1)), bins));
}

static void rfft(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    sd_expr length = attr_int(n, "onesided", 1) ? one_side(n->cx, from_end(x, 1)) : from_end(x, 1);
    output_shape(n, 0, joined(n, axes_between(x, 0, x.rank - 1), SHAPE(length, DIM(2))));
}

static void irfft(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    sd_expr length = attr_int(n, "onesided", 1) ? both_sides(n, from_end(x, 2)) : from_end(x, 2);
    output_shape(n, 0, joined(n, axes_between(x, 0, x.rank - 2), SHAPE(length)));
}

/* Frames along one axis, with the elements of each on a new last axis. */
static void unfold_tensor(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    int axis = attr_axis(n, "dim", -1, x.rank);
    sd_expr size = attr_size(n, "size"), step = attr_size_or_one(n, "step");
    sd_expr frames = count_frames(n, x.dims[axis], size, step);
    output_shape(n, 0, joined(n, with_dim(n, x, axis, frames), SHAPE(size)));
}

static const struct rule_row rows[] = {
    {"BlackmanWindow", .infer = window, .since = 17},
    {"DFT", .infer = dft, .types = {LIKE(0)}, .since = 17},
    {"HammingWindow", .infer = window, .since = 17},
    {"HannWindow", .infer = window, .since = 17},
    {"MelWeightMatrix", .infer = mel_weight_matrix, .alike = FIRST_INPUTS(3), .since = 17},
    {"STFT", .infer = stft, .types = {LIKE(0)}, .alike = INPUT(0) | INPUT(2), .since = 17},
    {"ComplexMul", MICROSOFT, .infer = broadcast_inputs, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"ComplexMulConj", MICROSOFT, .infer = broadcast_inputs, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"Irfft", MICROSOFT, .infer = irfft, .types = {LIKE(0)}},
    {"Rfft", MICROSOFT, .infer = rfft, .types = {LIKE(0)}},
    {"UnfoldTensor", MICROSOFT, .infer = unfold_tensor, .types = {LIKE(0)}},
};

const struct family signal_family = {"Signals", rows, COUNT_OF(rows)};

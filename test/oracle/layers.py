"""Recipes for windows and products."""

import math

from recipes import as_float, filled, partner, recipe
from sizes import dim, either, refilled, scalar, vector


def with_rank(g, x, rank):
    x = as_float(g, x)
    if x.rank > rank:
        return g.node("Reshape", x, [0] * (rank - 1) + [-1])
    return g.versioned("Unsqueeze", x, 13, axes=list(range(rank - x.rank))) if x.rank < rank else x


def window(g, rank, dilate):
    attributes = {"kernel_shape": g.integers(rank, 1, 4), "strides": g.integers(rank, 1, 3)}
    if dilate:
        attributes["dilations"] = g.integers(rank, 1, 3)
    if g.chance(0.35):
        return attributes | {"auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    return attributes | {"pads": [g.random.randrange(k) for k in attributes["kernel_shape"] * 2]}


@recipe(3)
def convolution(g, x):
    x = with_rank(g, x, g.pick(3, 4))
    attributes = window(g, x.rank - 2, g.chance(0.3))
    group = g.pick(*[k for k in (1, 1, 2, 3) if x.shape[1] % k == 0])
    channels = dim(g, x, 1)
    if g.chance(0.6):
        op, dims = "Conv", [2 * group, g.node("Div", channels, [group])]
    else:
        op, dims = "ConvTranspose", [channels, 2]
        attributes["output_padding"] = [g.random.randrange(s) for s in attributes["strides"]]
    return g.node(op, x, filled(g, dims + attributes["kernel_shape"]), group=group, **attributes)


@recipe(3)
def pool(g, x):
    x = with_rank(g, x, g.pick(3, 4))
    if g.chance(0.1):
        return g.node(g.pick("GlobalAveragePool", "GlobalMaxPool"), x)
    op, attributes = (
        g.pick("MaxPool", "AveragePool", "LpPool"),
        window(g, x.rank - 2, g.chance(0.3)),
    )
    return g.node(op, x, ceil_mode=g.pick(None, 1), **attributes)


@recipe()
def blocks(g, x):
    return g.node(
        g.pick("DepthToSpace", "SpaceToDepth"), with_rank(g, x, 4), blocksize=g.pick(2, 3)
    )


@recipe()
def center_crop_pad(g, x):
    axes = g.axes(x.rank)
    return g.node("CenterCropPad", x, vector(g, [either(g, 1, 6) for _ in axes]), axes=axes)


@recipe(2)
def matmul(g, x):
    x = as_float(g, x)
    g.expect(x.rank)
    if g.chance():
        y = partner(g, x)
    else:
        y = filled(g, [either(g, 1, 2), dim(g, x, -1), either(g, 1, 3)][g.pick(0, 1) :])
    flips = {"transA": g.pick(0, 1), "transB": g.pick(0, 1)}
    match g.pick("MatMul", "MatMul", "Gemm", "FusedMatMul"):
        case "Gemm":
            return g.node("Gemm", x, y, partner(g, x), **flips)
        case "FusedMatMul":
            product = g.node("FusedMatMul", x, y, domain="com.microsoft", **flips)
        case _:
            product = g.node("MatMul", x, y)
    return refilled(g, product) if x.rank == y.rank == 1 else product


@recipe()
def einsum(g, x):
    operands = x, partner(g, x)
    g.expect(all(y.array.size for y in operands))
    terms = ["".join(g.random.sample("abcdef", y.rank)) for y in operands]
    result = [letter for letter in sorted(set("".join(terms))) if g.chance()]
    arrow = "->" + "".join(result) if g.chance(0.7) else ""
    g.expect(math.prod(y.array.size for y in operands) < 10**6)
    return refilled(g, g.node("Einsum", *operands, equation=",".join(terms) + arrow))


@recipe()
def fourier(g, x):
    onesided = g.pick(0, 1)
    signal = g.versioned("Unsqueeze", with_rank(g, x, 2), 13, axes=[2])
    length = scalar(g, either(g, 1, 5))
    if g.chance():
        return g.node("DFT", signal, g.pick(None, length), onesided=onesided)
    return g.node("STFT", signal, g.pick(1, 2, 3), None, length, onesided=onesided)


@recipe()
def recurrent(g, x):
    x = with_rank(g, x, 3)
    g.expect(x.array.size)
    op, gates = g.pick(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    direction, ways = g.pick(("forward", 1), ("bidirectional", 2))
    weights = filled(g, [ways, 2 * gates, dim(g, x, 2)]), g.weights(ways, 2 * gates, 2)
    return g.pick(*g.node(op, x, *weights, outputs=2, hidden_size=2, direction=direction))

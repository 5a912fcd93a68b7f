"""Recipes for what folding rewrites, each with near misses that it must leave alone."""

import numpy as np
from onnx import TensorProto
from recipes import (
    INT64_MAX,
    as_float,
    flatten,
    recipe,
    reshape,
    squeeze,
    strided_slice,
    transpose,
    unsqueeze,
)
from sizes import dim, scalar, vector


def dims(g, x):
    return [dim(g, x, axis) for axis in range(x.rank)]


def stretch(g, x):
    target = [
        g.pick(1, 2, 3) if x.shape[k] == 1 else g.pick(1, dim(g, x, k)) for k in range(x.rank)
    ]
    return g.node("Expand", x, vector(g, [2] * g.chance(0.2) + target))


def repeat_or_shuffle(g, x):
    """Splits one axis in two, changes it and joins it again."""
    axis, sizes = g.axis(x) % x.rank, dims(g, x)
    if g.chance():
        at = axis + g.pick(0, 1)
        parts = g.versioned("Unsqueeze", x, 13, axes=[at])
        parts = g.node("Expand", parts, [1] * at + [g.pick(2, 3)] + [1] * (x.rank - at))
    else:
        parts = g.node("Reshape", x, vector(g, [*sizes[:axis], 2, -1, *sizes[axis + 1 :]]))
        perm = [*range(axis), axis + 1, axis, *range(axis + 2, x.rank + 1)]
        parts = g.node("Transpose", parts, perm=perm)
    return g.node("Reshape", parts, vector(g, [*sizes[:axis], -1, *sizes[axis + 1 :]]))


@recipe(4)
def chain(g, x):
    links = [reshape, reshape, transpose, transpose, unsqueeze, squeeze, flatten, stretch]
    for _ in range(g.pick(2, 3, 4)):
        x = g.attempt([*links, repeat_or_shuffle], x)
    return x


@recipe()
def slice_of_slice(g, x):
    return strided_slice(g, strided_slice(g, x))


@recipe(2)
def nearly_idle(g, x):
    g.expect(g.opset >= 11 and x.rank)
    x, axis = as_float(g, x), g.axis(x)
    size = dim(g, x, axis)
    match g.pick("cast", "unit", "pad", "slice", "where", "gather", "stretch"):
        case "cast":
            for to in g.random.choices(("DOUBLE", "FLOAT", "INT64", "INT32", "INT8", "BOOL"), k=3):
                x = g.node("Cast", x, to=getattr(TensorProto, to))
            return x
        case "unit":
            unit = g.constant(g.pick(1.0, 0.0, -0.0, [1.0], [[1.0]]), np.float32)
            return g.node(g.pick("Add", "Sub", "Mul", "Div"), g.node("Neg", x), unit)
        case "pad":
            shift = g.pick(0, 0, 1)
            return g.node("Pad", x, [shift] * x.rank + [-shift] * x.rank)
        case "slice":
            start = g.pick([0], [-1], g.node("Sub", size, [g.pick(1, 2)]))
            end = g.pick(size, [INT64_MAX], [-INT64_MAX], g.node("Sub", size, [1]))
            return g.node("Slice", x, start, end, [axis], [g.pick(1, 1, 2, -1)])
        case "where":
            return g.node("Where", g.node("Greater", size, [g.pick(-1, 0, 1)]), x, g.node("Neg", x))
        case "gather":
            places = g.node("Range", g.pick(0, 0, 1), scalar(g, size), 1)
            return g.node("Gather", x, places, axis=axis)
    small = g.versioned("Unsqueeze", g.node("Neg", x), 13, axes=[g.pick(0, x.rank)])
    return g.node(g.pick("Add", "Mul"), stretch(g, small), g.pick(x, small))


@recipe()
def assign_to_all(g, x):
    g.expect(g.opset >= 11 and x.rank)
    x, depth = as_float(g, x), g.random.randint(1, x.rank)
    grid, columns = vector(g, dims(g, x)[:depth]), []
    for axis in g.random.sample(range(depth), depth) if g.chance(0.3) else range(depth):
        size = dim(g, x, axis)
        places = g.node("Range", 0, scalar(g, size), 1)
        if g.chance(0.15):
            places = g.node("Sub", g.node("Sub", size, [1]), places)
        places = g.node("Reshape", places, [-1] + [1] * (depth - axis - 1))
        columns.append(g.versioned("Unsqueeze", g.node("Expand", places, grid), 13, axes=[depth]))
    return g.node("ScatterND", x, g.node("Concat", *columns, axis=-1), g.node("Neg", x))

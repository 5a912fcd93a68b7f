"""Recipes that select by data, so that the result may be empty, and then use what they found."""

import numpy as np
from layers import pool, with_rank
from onnx import TensorProto
from recipes import as_float, concat, filled, recipe, reduce, reshape, strided_slice
from sizes import dim, scalar, vector

SELECTORS = "NonZero", "Compress", "NonMaxSuppression", "TopK", "Unique"


def positive(g, x):
    return g.node("Greater", as_float(g, x), g.constant(0, np.float32))


def row_mask(g, x):
    rows = g.node("Flatten", as_float(g, x), axis=1)
    return positive(g, g.versioned("ReduceMax", rows, 18, axes=[1], keepdims=0))


def count(g, x):
    """How many elements are positive, as a dim or as a sum."""
    if g.chance(0.6):
        return dim(g, g.node("NonZero", positive(g, x)), 1)
    ones = g.node("Cast", positive(g, x), to=TensorProto.INT64)
    return g.node("Reshape", g.node("ReduceSum", ones), [1])


def suppressed(g, x):
    scores = g.node("Reshape", as_float(g, x), [1, 1, -1])
    corners = g.constant([0, 0, 1, 1], np.float32)
    boxes = g.node("Mul", g.node("Reshape", scores, [1, -1, 1]), corners)
    thresholds = [g.constant([value], np.float32) for value in (g.pick(0.5, 1), 0.5)]
    return g.node("NonMaxSuppression", boxes, scores, [g.pick(1, 3, 100)], *thresholds)


def selected(g, x):
    """A tensor whose first axis counts what was found."""
    g.expect(x.rank)
    match g.pick("coordinates", "elements", "rows", "compress", "boxes", "top", "unique"):
        case "coordinates":
            return g.node("Transpose", g.node("NonZero", x))
        case "elements":
            return g.node("GatherND", x, g.node("Transpose", g.node("NonZero", positive(g, x))))
        case "rows":
            return g.node("Gather", x, g.node("Reshape", g.node("NonZero", row_mask(g, x)), [-1]))
        case "compress":
            return g.node("Compress", x, row_mask(g, x), axis=0)
        case "boxes":
            return suppressed(g, x)
    flat = g.node("Reshape", x, [-1])
    if g.chance():
        return g.pick(*g.node("TopK", flat, count(g, x), outputs=2))
    return g.pick(*g.node("Unique", g.node("Compress", flat, positive(g, flat)), outputs=4))


def first_rows(g, x):
    start, end = g.pick((0, 1), (0, 1), (0, 2), (1, 99), (-1, 99), (0, -1))
    return g.node("Slice", x, [start], [end], [0])


def pooled(g, x):
    return pool(g, g.node("Transpose", with_rank(g, x, 3), perm=g.pick([0, 1, 2], [1, 2, 0])))


def recounted(g, x):
    """A tensor sized by the count, after a trip through another type."""
    kind = g.pick(TensorProto.INT32, TensorProto.FLOAT)
    n = g.node("Cast", dim(g, x, 0), to=kind)
    if g.chance():
        n = g.node(g.pick("Add", "Mul", "Div"), n, g.constant([g.pick(1, 2)], n.array.dtype))
    if g.chance(0.3):
        zero, one = (g.constant(value, n.array.dtype) for value in (0, 1))
        return g.node("Range", zero, scalar(g, n), one)
    return filled(g, [g.node("Cast", n, to=TensorProto.INT64), 2])


def regrouped(g, x):
    return g.node("Reshape", x, vector(g, g.pick([-1], [dim(g, x, 0), -1], [-1, 1], [0, -1])))


USES = [
    first_rows,
    first_rows,
    strided_slice,
    reduce,
    pooled,
    concat,
    reshape,
    regrouped,
    recounted,
]


@recipe(7)
def selection(g, x):
    found = selected(g, x)
    g.tensors.append(found)
    g.sizes.append(dim(g, found, 0))
    for _ in range(g.pick(0, 1, 1, 2)):
        g.tensors.append(g.attempt(USES, g.pick(found, g.tensors[-1])))
    return g.tensors[-1]

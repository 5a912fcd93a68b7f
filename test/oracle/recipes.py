"""Recipes: each applies a shape-changing operator, with random arguments, to the tensor `x`."""

import numpy as np
from onnx import TensorProto, numpy_helper
from sizes import dim, either, real, refilled, scalar, size, vector

INT64_MAX = 2**63 - 1
RECIPES = []


def recipe(weight=1):
    def register(function):
        RECIPES.extend([function] * weight)
        return function

    return register


def as_float(g, x):
    return x if x.array.dtype == np.float32 else g.node("Cast", x, to=TensorProto.FLOAT)


def partner(g, x):
    """Another tensor of the same type: an earlier one, or one derived from `x`."""
    if g.chance():
        return g.attempt([strided_slice, pad, transpose, reduce, tile], x)
    return g.pick(x, *[y for y in g.tensors if y.array.dtype == x.array.dtype])


def filled(g, dims, fill=None):
    fill = np.array([1], np.float32) if fill is None else fill
    return g.node("ConstantOfShape", vector(g, dims), value=numpy_helper.from_array(fill))


# ---- Layout ----


@recipe(4)
def reshape(g, x):
    target = []
    for axis, extent in enumerate(x.shape):
        match g.pick("keep", "keep", "copy", "split", "merge"):
            case "copy" if len(target) == axis:
                target.append(0)
            case "split":
                part = g.pick(*[k for k in (1, 2, 3, 4) if extent % k == 0])
                target += [g.node("Div", dim(g, x, axis), [part]), part]
            case "merge" if target:
                target[-1] = g.node("Mul", vector(g, target[-1:]), dim(g, x, axis))
            case _:
                target.append(dim(g, x, axis))
    if g.chance(0.3):
        g.random.shuffle(target)
    if target and g.chance(0.6):
        target[g.random.randrange(len(target))] = -1
    if g.chance(0.15):
        target = g.pick([-1], [-1, either(g, 1, 4)], [either(g, 1, 4), -1])
    attributes = {"allowzero": 1} if g.opset >= 14 and g.chance(0.25) else {}
    return g.node("Reshape", x, vector(g, target), **attributes)


@recipe()
def reshape_like(g, x):
    return g.node("Reshape", x, g.node("Shape", g.pick(*g.tensors)))


@recipe()
def flatten(g, x):
    return g.node("Flatten", x, axis=g.random.randint(-x.rank if g.opset >= 11 else 0, x.rank))


@recipe()
def squeeze(g, x):
    if g.chance(0.3):
        return g.node("Squeeze", x)
    ones = [axis for axis, extent in enumerate(x.shape) if extent == 1]
    g.expect(ones)
    return g.versioned("Squeeze", x, 13, axes=[g.pick(*ones)])


@recipe()
def unsqueeze(g, x):
    count = g.pick(1, 1, 2)
    return g.versioned("Unsqueeze", x, 13, axes=g.axes(x.rank + count, count))


@recipe()
def transpose(g, x):
    g.expect(x.rank)
    return g.node("Transpose", x, perm=g.pick(None, g.random.sample(range(x.rank), x.rank)))


@recipe(3)
def concat(g, x):
    return g.node("Concat", x, *[partner(g, x) for _ in range(g.pick(1, 1, 2))], axis=g.axis(x))


@recipe(2)
def split(g, x):
    axis, count = g.axis(x), g.pick(2, 2, 3)
    if g.chance():
        attributes = {"num_outputs": count} if g.opset >= 18 else {}
        return g.pick(*g.node("Split", x, outputs=count, axis=axis, **attributes))
    first = vector(g, [either(g, 0, 2)])
    parts = vector(g, [first, g.node("Sub", dim(g, x, axis), first)])
    parts = parts if g.opset >= 13 else parts.array.tolist()
    return g.pick(*g.versioned("Split", x, 13, outputs=2, split=parts, axis=axis))


@recipe(4)
def strided_slice(g, x):
    axes = g.axes(x.rank, g.pick(1, 1, 2))
    if g.opset < 10:
        starts, ends = g.integers(len(axes), -4, 3), g.integers(len(axes), -3, 9)
        return g.node("Slice", x, starts=starts, ends=ends, axes=axes)
    far = INT64_MAX, -INT64_MAX, -INT64_MAX - 1, 2**31 - 1
    starts = [g.pick(*far) if g.chance(0.1) else either(g, -4, 3) for _ in axes]
    ends = [g.pick(*far) if g.chance(0.35) else either(g, -4, 6) for _ in axes]
    steps = [size(g) if g.chance(0.08) else g.pick(1, 1, 1, 2, 3, -1, -1, -2) for _ in axes]
    return g.node("Slice", x, vector(g, starts), vector(g, ends), axes, vector(g, steps))


@recipe(2)
def pad(g, x):
    g.expect(x.rank)
    mode = g.pick("constant", "constant", "constant", "edge", "reflect", "wrap")
    if g.opset < 11:
        padded = g.node("Pad", x, pads=g.integers(2 * x.rank, -1, 2), mode=mode)
        return padded if mode == "constant" else refilled(g, padded)
    axes = g.axes(x.rank) if g.opset >= 18 and g.chance(0.4) else None
    count = len(axes) if axes else x.rank
    pads = vector(g, [either(g, -2, 3) if g.chance(0.4) else 0 for _ in range(2 * count)])
    if g.chance(0.3):  # from pairs, as exporters do
        pads = g.node("Reshape", g.node("Transpose", g.node("Reshape", pads, [-1, 2])), [-1])
    padded = g.node("Pad", x, pads, *([None, axes] if axes else []), mode=mode)
    return padded if mode == "constant" else refilled(g, padded)


@recipe(2)
def expand(g, x):
    dims = [either(g, 1, 3) if n == 1 or g.chance(0.2) else 1 for n in (1, *x.shape)]
    dims = vector(g, dims[g.pick(0, 1, 1, 2) :])
    return g.node("Expand", x, g.node("Shape", partner(g, x)) if g.chance(0.3) else dims)


@recipe()
def tile(g, x):
    return g.node("Tile", x, vector(g, [either(g, 0, 3) if g.chance() else 1 for _ in x.shape]))


@recipe(2)
def resize(g, x):
    x = as_float(g, x)
    g.expect(x.rank)
    roi, attributes, count = g.constant([], np.float32), {}, x.rank
    if g.opset >= 18 and g.chance(0.3):
        attributes["axes"] = [axis % x.rank for axis in g.axes(x.rank)]  # onnxruntime needs >= 0
        count = len(attributes["axes"])
    if g.opset >= 11 and g.chance(0.4):
        if g.opset >= 18 and g.chance(0.4):
            attributes["keep_aspect_ratio_policy"] = g.pick("not_larger", "not_smaller")
        sizes = vector(g, [either(g, 1, 5) for _ in range(count)])
        return g.node("Resize", x, roi, roi if g.opset < 13 else None, sizes, **attributes)
    factors = 1, 1, 1, 2, 0.5, 1.5, 3, 0.25, 1 / 3, 0.6, 0.7, 1.1
    scales = [
        real(g, 0) if g.chance(0.1) else g.constant([g.pick(*factors)], np.float32)
        for _ in range(count)
    ]
    scales = g.node("Concat", *scales, axis=0)
    if g.opset < 11:
        return g.node("Resize" if g.opset == 10 else "Upsample", x, scales)
    return g.node("Resize", x, roi, scales, **attributes)


# ---- New tensors ----


@recipe(2)
def arange(g, _x):
    bounds = [scalar(g, v) for v in (either(g, -2, 3), size(g), g.pick(1, 1, 2, 3, -1, -2))]
    if g.chance(0.3):
        kind = g.pick(TensorProto.FLOAT, TensorProto.INT32)
        bounds = [g.node("Cast", bound, to=kind) for bound in bounds]
        if kind == TensorProto.FLOAT and g.chance():
            bounds[2] = g.constant(g.pick(0.5, 1.5, 0.3, -0.7), np.float32)
    return g.node("Range", *bounds)


@recipe()
def constant_of_shape(g, _x):
    fill = np.array([g.pick(0, 1, 2)], g.pick(np.float32, np.int64))
    return filled(g, [either(g, 0, 3) for _ in range(g.pick(1, 2, 3))], fill)


@recipe(2)
def shape_as_data(g, x):
    return g.node("Shape", x) if g.chance() else vector(g, [either(g, -2, 4) for _ in range(4)])


@recipe(2)
def data_as_size(g, x):
    g.expect(x.array.dtype == np.int64 and x.array.size)
    if g.chance():
        x = g.node(g.pick("ReduceMax", "ReduceMin", "ReduceSum"), x)
    g.sizes.append(g.node("Gather", g.node("Reshape", x, [-1]), [g.pick(0, -1)]))
    g.expect(abs(int(g.sizes[-1].array[0])) < 1000)
    return filled(g, g.sizes[-1:])


@recipe()
def one_hot(g, x):
    indices = g.node("Cast", x, to=TensorProto.INT64)
    depth, values = vector(g, [either(g, 1, 4)]), g.constant([0, 1], np.float32)
    return g.node("OneHot", indices, depth, values, axis=g.axes(x.rank + 1, 1)[0])


# ---- Indexing, broadcasting and reducing ----


@recipe(3)
def gather(g, x):
    match g.pick("one", "some", "range", "tensor"):
        case "one":
            indices = scalar(g, either(g, -2, 2))
        case "some":
            indices = vector(g, [either(g, -2, 2) for _ in range(g.pick(0, 1, 2, 3))])
        case "range":
            indices = arange(g, x)
        case _:
            indices = g.node("Cast", g.pick(*g.tensors), to=TensorProto.INT64)
    return g.node("Gather", x, indices, axis=g.axis(x))


@recipe()
def by_elements(g, x):
    updates = partner(g, x)
    indices = g.node("Mul", g.node("Cast", updates, to=TensorProto.INT64), 0)
    if g.chance():
        return g.node("GatherElements", x, indices, axis=g.axis(x))
    return g.node("ScatterElements", x, indices, updates, axis=g.axis(x))


@recipe()
def by_coordinates(g, x):
    g.expect(x.rank)
    batch = [dim(g, x, 0)] if g.opset >= 12 and g.chance(0.3) else []
    dims = [*batch, either(g, 0, 3), g.random.randint(1, x.rank)]
    indices = filled(g, dims, np.array([0], np.int64))
    found = refilled(g, g.node("GatherND", x, indices, batch_dims=len(batch) or None))
    return g.node("ScatterND", x, indices, found) if g.chance(0.3) else found


@recipe(4)
def elementwise(g, x):
    y = partner(g, x) if g.chance(0.8) else g.constant(g.pick(-2, 2, 3), x.array.dtype)
    if g.chance(0.25):
        return g.node("Where", g.node(g.pick("Less", "Equal"), x, y), partner(g, x), y)
    return g.node(g.pick("Add", "Sub", "Mul", "Max", "Min"), *g.pick((x, y), (y, x)))


@recipe()
def same_shape(g, x):
    if g.chance(0.3):
        return g.node("CumSum", x, g.axis(x), reverse=g.pick(0, 1))
    return g.node(g.pick("Neg", "Abs", "Relu", "Trilu", "Sign"), x)


@recipe(2)
def reduce(g, x):
    keep = g.pick(0, 1)
    op = g.pick("ReduceSum", "ReduceMax", "ReduceMin", "ReduceMean", "ArgMax")
    if op == "ArgMax":
        return g.node(op, x, axis=g.axis(x), keepdims=keep)
    if g.chance(0.2):
        return g.node(op, x, keepdims=keep, noop_with_empty_axes=g.pick(None, 1))
    return g.versioned(op, x, 13 if op == "ReduceSum" else 18, axes=g.axes(x.rank), keepdims=keep)


@recipe(3)
def by_value(g, x):
    match g.pick("NonZero", "NonZero", "Unique", "Compress", "TopK"):
        case "NonZero":
            found = g.node("NonZero", x)
            return g.node("GatherND", x, g.node("Transpose", found)) if g.chance(0.3) else found
        case "Unique":
            return g.pick(*g.node("Unique", x, outputs=4, axis=g.pick(None, g.axis(x))))
        case "Compress":
            flags = g.node("Cast", g.node("Reshape", partner(g, x), [-1]), to=TensorProto.BOOL)
            return g.node("Compress", x, flags, axis=g.pick(None, g.axis(x)))
    k = vector(g, [either(g, 0, 3)]) if g.opset >= 10 else g.pick(1, 2)
    return g.pick(*g.versioned("TopK", x, 10, outputs=2, k=k, axis=g.axis(x)))


@recipe(2)
def positions(g, x):
    """Rows picked by a Range, after TensorFlow's wrap of negative indices."""
    length = scalar(g, dim(g, x, 0))
    indices = g.node("Range", g.pick(0, 0, -1, 1), scalar(g, size(g)), 1)
    wrapped = g.node("Add", indices, length)
    if g.chance():
        return g.node("Gather", x, g.node("Where", g.node("Less", indices, 0), wrapped, indices))
    negative = g.node("Less", as_float(g, indices), g.constant(g.pick(0, 0, 1), np.float32))
    flags = [g.node("Cast", y, to=TensorProto.INT64) for y in (negative, g.node("Not", negative))]
    parts = g.node("Mul", flags[0], wrapped), g.node("Mul", indices, flags[1])
    return g.node("Gather", x, g.node("Add", *parts))

"""Random shape arithmetic. Each function gives an int64 tensor of shape [1]."""

import numpy as np
from builder import Value
from onnx import TensorProto


def dim(g, x, axis):
    if g.opset >= 15 and g.chance(0.3):
        g.expect(x.rank)
        return g.node("Shape", x, start=axis, end=axis % x.rank + 1)
    return g.node("Gather", g.node("Shape", x), [axis])


def scalar(g, value):
    if not isinstance(value, Value):
        return g.constant(value)
    return g.versioned("Squeeze", value, 13, axes=[0]) if g.chance() else g.node("Gather", value, 0)


def vector(g, parts):
    """Joins sizes and integers."""
    if not any(isinstance(part, Value) for part in parts):
        return g.constant(parts)
    return g.node("Concat", *[p if isinstance(p, Value) else [p] for p in parts], axis=0)


def leaf(g, _depth):
    if g.sizes and g.chance(0.3):
        return g.pick(*g.sizes)
    x = g.pick(*g.tensors)
    if x.rank == 0 or g.chance(0.08):
        return g.node("Reshape", g.node("Size", x), [1])
    return dim(g, x, g.axis(x))


def operand(g, depth):
    return size(g, depth) if g.chance(0.4) else g.constant([g.pick(-3, -2, -1, 1, 2, 2, 3, 4, 7)])


def arithmetic(g, depth):
    operands = [size(g, depth), operand(g, depth)]
    g.random.shuffle(operands)
    return g.node(g.pick("Add", "Sub", "Sub", "Mul", "Min", "Max"), *operands)


def division(g, depth):
    a, b = size(g, depth), operand(g, depth)
    b = g.node("Where", g.node("Equal", b, [0]), [2], b) if b.array[0] == 0 else b
    return g.node("Div", a, b) if g.chance(0.6) else g.node("Mod", a, b, fmod=g.pick(0, 0, 1))


def unary(g, depth):
    a = size(g, depth)
    match g.pick("sign", "clip", "power", "narrow"):
        case "sign":
            return g.node(g.pick("Neg", "Abs", "Sign"), a)
        case "clip":
            return g.node("Clip", a, g.pick(None, 0, 2), g.pick(1, 4, 6))
        case "power":
            return g.node("Pow", a, [g.pick(0, 1, 2)])
    narrow = g.pick(TensorProto.INT32, TensorProto.INT32, TensorProto.UINT8, TensorProto.BOOL)
    return g.node("Cast", g.node("Cast", a, to=narrow), to=TensorProto.INT64)


def real(g, depth, kind=TensorProto.FLOAT):
    """A size cast to a float type and worked on there."""
    x = g.node("Cast", size(g, depth), to=kind)
    for _ in range(g.pick(1, 1, 2, 3)):
        if g.chance(0.25):
            x = g.node(g.pick("Floor", "Ceil", "Round", "Neg", "Abs"), x)
        elif g.chance(0.2):
            other = g.node("Max", size(g, 0), [1])
            x = g.node(g.pick("Add", "Mul", "Div"), x, g.node("Cast", other, to=kind))
        else:
            factor = g.constant([g.pick(0.5, 2, 3, 1.5, 0.25, 1 / 3, 0.1, 0.7, 7)], x.array.dtype)
            x = g.node(g.pick("Add", "Sub", "Mul", "Mul", "Div", "Div", "Max"), x, factor)
    return x


def through_floats(g, depth):
    x = real(g, depth, g.pick(*[TensorProto.FLOAT] * 4, TensorProto.DOUBLE, TensorProto.FLOAT16))
    if g.chance(0.1):
        x = g.node("Sqrt", g.node("Mul", x, x) if g.chance() else g.node("Abs", x))
    elif g.chance(0.1):
        x = g.node("Add", g.node("Abs", x), g.constant([1], x.array.dtype))
        power = g.constant([g.pick(0.5, 1.5, -1, 3)], x.array.dtype)
        x = g.node("Pow", x, power) if g.chance() else g.node(g.pick("Log", "Reciprocal"), x)
    elif g.chance(0.2):
        factor = g.constant([g.pick(3, 7, 37)], x.array.dtype)
        x = g.node("Mul", g.node("Div", x, factor), factor)
    if g.chance(0.6):
        x = g.node(g.pick("Floor", "Ceil"), x)
    g.expect(np.isfinite(x.array).all())
    return g.node("Cast", x, to=TensorProto.INT64)


def condition(g, depth=0):
    """A boolean tensor of shape [1]."""
    relation = g.pick("Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual")
    test = g.node(relation, size(g, depth), operand(g, depth))
    if g.chance(0.2):
        test = g.node(g.pick("And", "Or", "Xor"), test, condition(g))
    return g.node("Not", test) if g.chance(0.2) else test


def selection(g, depth):
    return g.node("Where", condition(g, depth), operand(g, depth), size(g, depth))


def reduction(g, _depth):
    shape = g.node("Shape", g.pick(*g.tensors))
    g.expect(shape.array.size)
    return g.node(g.pick("ReduceProd", "ReduceSum", "ReduceMax", "ReduceMin"), shape)


def bits(g, depth):
    a = size(g, depth)
    if g.chance(0.3):
        a, places = g.node("Cast", g.node("Abs", a), to=TensorProto.UINT64), g.pick(0, 1, 3)
        way = g.pick("LEFT", "RIGHT")
        shifted = g.node("BitShift", a, g.constant([places], np.uint64), direction=way)
        return g.node("Cast", shifted, to=TensorProto.INT64)
    if g.chance(0.2):
        return g.node("BitwiseNot", a)
    mask = [g.pick(-8, -2, -1, 0, 1, 3, 5, 6, 7, -6)]
    return g.node(g.pick("BitwiseAnd", "BitwiseOr", "BitwiseXor"), a, mask)


def flagged(g, depth):
    flag = condition(g)
    yes, no = (g.node("Cast", y, to=TensorProto.INT64) for y in (flag, g.node("Not", flag)))
    return g.node("Add", g.node("Mul", yes, size(g, depth)), g.node("Mul", operand(g, depth), no))


def table(g, depth):
    """An entry of a small matrix of sizes that has been worked on."""
    x = g.node(
        "Reshape", vector(g, [size(g, depth), *[either(g, -2, 5) for _ in range(5)]]), [2, 3]
    )
    axis, row, column = g.pick(0, 1, -1), g.pick(0, 1, -1), g.pick(0, 1, -2)
    match g.pick("sum", "reduce", "tuples", "elements", "hot", "tile", "pad", "items"):
        case "sum":
            x = g.node("CumSum", x, axis, exclusive=g.pick(0, 1), reverse=g.pick(0, 1))
        case "reduce":
            op = g.pick("ReduceProd", "ReduceMax", "ReduceMin")
            x = g.versioned(op, x, 18, axes=[axis], keepdims=g.pick(0, 1))
        case "tuples":
            x = g.node("ScatterND", x, [[row, column]], size(g, 0))
            x = g.node("GatherND", x, g.pick([[row]], [[0, column], [row, 2]]))
        case "elements":
            updates = g.node("Reshape", vector(g, [size(g, 0), 7]), [1, 2])
            x = g.node("ScatterElements", x, [[row, column]], updates, axis=axis)
            x = g.node("GatherElements", x, [[column, 0], [1, row]], axis=axis)
        case "hot":
            x = g.node("OneHot", [row, column], 3, vector(g, [1, size(g, 0)]), axis=axis)
        case "tile":
            x = g.node("Tile", x, [g.pick(1, 2), 2])
        case "pad":
            x = g.node("Pad", g.node("Reshape", x, [-1]), g.integers(2, -1, 2), g.pick(None, 4))
        case "items":
            items = g.node("SplitToSequence", g.node("Reshape", x, [-1]), keepdims=g.pick(0, 1))
            x = g.node("ConcatFromSequence", items, axis=0, new_axis=1)
    x = g.node("Reshape", x, [-1])
    count = len(x.array)
    place = (
        g.node("Mod", size(g, 0), [count]) if g.chance(0.3) else g.integers(1, -count, count - 1)
    )
    return g.node("Gather", x, place)


STEPS = [arithmetic] * 4 + [division] * 3 + [through_floats] * 3 + [table] * 2
STEPS += [unary, selection, reduction, bits, flagged]


def size(g, depth=None):
    """Any function of the dims of the tensors so far; it may be negative."""
    depth = g.pick(0, 0, 1, 1, 1, 2) if depth is None else depth
    made = g.pick(*STEPS)(g, depth - 1) if depth > 0 else leaf(g, 0)
    g.expect(abs(int(made.array[0])) < 1000)
    g.sizes.append(made)
    return made


def either(g, low, high):
    """A size, or an integer from `low` to `high`."""
    return size(g) if g.chance(0.4) else g.random.randint(low, high)


def refilled(g, x):
    """Ones in the shape of `x`, for a kernel that may read past its input."""
    return g.node("Expand", g.constant(1, x.array.dtype), g.node("Shape", x))

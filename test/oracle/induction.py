"""Recipes for loops with counters, and for ranks that depend on sizes."""

import numpy as np
from control import inner, step, test
from onnx import TensorProto, helper
from recipes import INT64_MAX, partner, recipe
from sizes import dim, either, scalar, size, vector


def cut(g, x, start, end):
    return g.node("Slice", x, vector(g, [start]), vector(g, [end]), [0])


def grown(g, x, rows):
    return g.node("Concat", x, rows, axis=0)


def changed(g, state, x, position, stride):
    """The next value of a carried tensor, of the same rank."""
    chunk = cut(g, x, position, g.node("Add", position, [stride]))
    match g.pick("chunk", "chunk", "grow", "cap", "crop", "settle", "prefix", "halve", "keep"):
        case "chunk":
            return grown(g, state, chunk)
        case "grow":
            return grown(g, state, cut(g, x, 0, g.pick(1, 2)))
        case "cap":
            return cut(g, grown(g, state, cut(g, x, 0, 1)), -g.pick(3, 6), INT64_MAX)
        case "crop":
            return cut(g, state, g.pick(1, 2), INT64_MAX)
        case "settle":
            return g.pick(x, chunk, g.node("Gather", x, position))
        case "prefix":
            return grown(g, state, g.node("Gather", x, g.node("Range", 0, scalar(g, position), 1)))
        case "halve":
            return g.node("Slice", state, [0], [INT64_MAX], [0], [2])
    return state


def below(g, a, b, through):
    """A comparison that fails once `a` is large enough, as exporters write it."""
    a, b = (g.node("Cast", side, to=through) for side in (a, b))
    return g.node("Less", a, b) if g.chance(0.7) else g.node("Not", g.node("Greater", a, b))


@recipe(5)
def counted_loop(g, x):
    g.expect(g.opset >= 11 and x.rank and 0 < x.array.size <= 200)
    end = scalar(g, dim(g, x, 0) if g.chance(0.7) else size(g, g.pick(0, 1)))
    g.expect(end.array < 30)
    kind, stride = g.pick(np.int32, np.int64), g.pick(1, 1, 2, 3)
    through = g.pick(TensorProto.INT64, TensorProto.FLOAT)
    first = g.constant(g.pick(0, 0, 0, 1, 2), kind)
    initial = [first, g.pick(x, cut(g, x, 0, 0)), cut(g, x, 0, g.pick(1, 3))]
    body = inner(g)
    trip, going = body.value(np.array(0)), body.value(np.array(True))
    counter, one, other = states = [body.value(value.array) for value in initial]
    wide = body.node("Cast", g.pick(counter, counter, trip), to=TensorProto.INT64)
    position = body.node("Reshape", wide, [1])
    body.sizes.append(position)
    after = [body.node("Add", counter, body.constant(stride, kind))]
    after += [changed(body, state, x, position, stride) for state in (one, other)]
    after[1:] = g.pick(after[1:], after[1:], after[1:], [other, one], [other, after[1]])
    each = [step(body, g.pick(x, position, one))] if g.chance(0.3) else []
    limit, start = g.pick(None, INT64_MAX, 20, 3, end), below(g, first, end, through)
    more = below(body, after[0], end, through)
    if g.chance(0.15):
        more = body.node("And", more, scalar(body, test(body, after[1])))
    elif g.chance(0.2):
        limit, more = 20, below(body, scalar(body, dim(body, after[1], 0)), end, through)
    elif g.chance(0.2):
        limit, more = g.node("Div", g.node("Add", end, stride - 1), stride), going
    inputs = [trip.declared([]), going.declared([]), *[state.declared() for state in states]]
    graph = body.subgraph(inputs, [more, *after, *each])
    start = g.pick(start, start, g.constant(True, np.bool_))
    count, *results = g.node("Loop", limit, start, *initial, outputs=3 + len(each), body=graph)
    g.sizes.append(g.node("Reshape", g.node("Cast", count, to=TensorProto.INT64), [1]))
    g.expect(len(results) == 2 or len(results[2].array))
    return g.pick(*results)


@recipe(2)
def collecting_loop(g, x):
    """Appends chunks to a sequence, and joins them."""
    g.expect(g.opset >= 13 and x.rank and 0 < x.shape[0] < 30)
    stride, body = g.pick(1, 2, 3), inner(g)
    trips = scalar(g, g.node("Div", g.node("Add", dim(g, x, 0), [g.pick(0, stride - 1)]), [stride]))
    initial = g.node("SequenceConstruct", cut(g, x, 0, g.pick(0, 1, stride)))
    trip, going = body.value(np.array(0)), body.value(np.array(True))
    items = body.value(initial.array)
    start = body.node("Mul", trip, [stride])
    more = body.node(
        "SequenceInsert", items, cut(body, x, start, body.node("Add", start, [stride]))
    )
    ports = [trip.declared([]), going.declared([]), items.declared()]
    outputs = [body.node("Identity", going).declared(), more.declared()]
    graph = helper.make_graph(body.nodes, "body", ports, outputs)
    items = g.node("Loop", trips, g.constant(True, np.bool_), initial, body=graph)
    if g.chance(0.3):
        return g.node("SequenceAt", items, scalar(g, either(g, -1, 1)))
    return g.node("ConcatFromSequence", items, axis=0)


@recipe(3)
def uncertain_rank(g, x):
    """PyTorch's squeeze(axis), or a Squeeze with no axes, and then something that reads it."""
    if g.chance(0.4):
        y = g.node("Squeeze", x)
    else:
        axis, yes, no = g.axis(x), inner(g), inner(g)
        on_data = g.chance(0.2)
        result = (
            yes.versioned("Unsqueeze" if on_data else "Squeeze", x, 13, axes=[axis])
            if (on_data or x.shape[axis] == 1)
            else yes.node("ReduceMax", x, keepdims=0)
        )
        branches = {"then_branch": yes.subgraph([], [result]), "else_branch": no.subgraph([], [x])}
        flag = test(g, x) if on_data else g.node("Equal", dim(g, x, axis), [1])
        y = g.node("If", flag, **branches)
    g.sizes.append(g.node("Reshape", g.node("Size", g.node("Shape", y)), [1]))
    return g.node("Max", y, partner(g, x)) if g.chance(0.3) else y

"""Recipes for sequences and control flow."""

import numpy as np
from builder import LOCAL, Builder, free_names, imports
from onnx import helper
from recipes import RECIPES, as_float, concat, elementwise, pad, partner, recipe, strided_slice
from selections import count, selection
from sizes import condition, either, scalar, size


@recipe(2)
def sequence(g, x):
    if g.chance(0.3):
        items = g.node("SequenceConstruct", x, partner(g, x))
    elif g.chance():
        items = g.node("SplitToSequence", x, axis=g.axis(x), keepdims=g.pick(0, 1))
    else:
        items = g.node(
            "SplitToSequence",
            x,
            scalar(g, either(g, 1, 3)),
            axis=g.axis(x),
            keepdims=g.pick(0, 1, 1),
        )
    if g.chance(0.3):
        items = g.node("SequenceInsert", items, partner(g, x), g.pick(None, 0, -1))
    if g.chance(0.2):
        items = g.node("SequenceErase", items, g.pick(None, 0, -1, scalar(g, size(g))))
    g.sizes.append(g.node("Reshape", g.node("SequenceLength", items), [1]))
    if g.chance():
        return g.node("SequenceAt", items, scalar(g, either(g, -2, 1)))
    return g.node("ConcatFromSequence", items, axis=g.axis(x), new_axis=g.pick(0, 1))


def inner(g):
    g.expect(g.depth < 3)
    return Builder(g.random, g.opset, g)


def step(g, x):
    """A result of what a body is made of, with more control flow the nearer it is to the top."""
    if g.chance(0.3 / g.depth):
        return g.attempt([branch, loop, loop, scan, call], x)
    return g.attempt([selection] if g.chance(0.1) else RECIPES, x)


def transformed(g, x):
    """A step's result, in the type of `x`."""
    y = step(g, x)
    if y.array.dtype == x.array.dtype:
        return y
    return g.node("Cast", y, to=helper.np_dtype_to_tensor_dtype(x.array.dtype))


def test(g, x):
    """A boolean of shape [1], from sizes or from data."""
    match g.pick("sizes", "sizes", "sum", "count"):
        case "sum":
            total = g.node("ReduceSum", as_float(g, x), keepdims=0)
            return g.node("Greater", total, g.constant([0], np.float32))
        case "count":
            return g.node("Greater", count(g, x), [g.pick(0, 0, 1)])
    return condition(g)


@recipe(3)
def branch(g, x):
    bodies = [body.subgraph([], [transformed(body, x)]) for body in (inner(g), inner(g))]
    return g.node("If", test(g, x), then_branch=bodies[0], else_branch=bodies[1])


def trip_count(g, x):
    """A scalar of at most 3, which can often be 0 or less."""
    if g.counters and g.chance(0.6):
        return scalar(g, g.pick(*g.counters))
    match g.pick("constant", "size", "size", "data", "data"):
        case "constant":
            return g.constant(g.pick(0, 0, 1, 2, 3, -1))
        case "size":
            trips = g.node("Sub", size(g, g.pick(0, 0, 1)), [g.pick(0, 1, 1, 2)])
        case _:
            trips = count(g, x)
    if g.opset >= 12:
        return scalar(g, g.node("Min", trips, [3]))
    return scalar(g, g.node("Where", g.node("Less", trips, [3]), trips, [3]))


def entry_condition(g, x):
    if g.chance(0.2):
        return scalar(g, test(g, x))
    return None if g.chance(0.2) else g.constant(g.chance(0.9), np.bool_)


@recipe(5)
def loop(g, x):
    trips, start, body = trip_count(g, x), entry_condition(g, x), inner(g)
    counter, going = body.value(np.array(g.pick(0, 1, 2))), body.value(np.array(True))
    state = body.value(x.array)
    inputs = [counter.declared([]), going.declared([]), state.declared()]
    body.tensors.append(state)
    body.counters.append(body.node("Reshape", counter, [1]))
    body.sizes.append(body.counters[-1])
    after = body.attempt([concat, pad, strided_slice, elementwise, *[transformed] * 3], state)
    each = [step(body, g.pick(x, state, after, body.counters[-1]))] if g.chance(0.7) else []
    match g.pick("for", "for", "for", "for", "break", "while"):
        case "break":
            going = scalar(body, test(body, after))
        case "while":
            going = body.node("Less", body.node("Add", counter, 1), trips)
            trips, start = None, g.node("Greater", trips, 0)
    graph = body.subgraph(inputs, [going, after, *each])
    if not each:
        return g.node("Loop", trips, start, x, body=graph)
    last, stacked = g.node("Loop", trips, start, x, outputs=2, body=graph)
    if g.chance(0.35):
        return last
    if len(stacked.array):
        return stacked
    # After no trip, the rank depends on what onnxruntime infers in the finished graph.
    stacked.array = np.zeros((0, *each[0].shape), stacked.array.dtype)
    return g.pick(stacked, g.node("Shape", stacked))


@recipe(2)
def scan(g, x):
    axis, start, body = g.axis(x), partner(g, x), inner(g)
    g.expect(x.shape[axis])
    state, row = body.value(start.array), body.value(np.asarray(x.array.take(0, axis)))
    body.tensors += [state, row]
    after = body.attempt([elementwise], state) if g.chance(0.3) else state
    each = step(body, row)
    graph = body.subgraph([state.declared(), row.declared()], [after, each])
    axes = {"scan_input_axes": [axis], "scan_output_axes": g.axes(each.rank + 1, 1)}
    last, stacked = g.node("Scan", start, x, outputs=2, body=graph, num_scan_inputs=1, **axes)
    return g.pick(last, stacked, stacked)


@recipe(2)
def call(g, x):
    """A function, whose parameters are the outer values that it uses."""
    body = inner(g)
    result = body.node("Identity", step(body, x))
    name, parameters = f"f_{result.name}", free_names(body.nodes)
    g.functions[name] = helper.make_function(
        LOCAL, name, parameters, [result.name], body.nodes, imports(g.opset)
    )
    arguments = [g.values[parameter] for parameter in parameters]
    y = g.node(name, *arguments, domain=LOCAL)
    if g.chance(0.25):  # again, at other shapes
        return g.node(name, *[y if given is x else given for given in arguments], domain=LOCAL)
    return y

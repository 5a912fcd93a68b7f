"""Recipes for sequences and control flow."""

import numpy as np
from builder import Builder
from recipes import RECIPES, as_float, concat, elementwise, pad, partner, recipe, strided_slice
from sizes import condition, either, scalar, size


@recipe(2)
def sequence(g, x):
    if g.chance(0.3):
        items = g.node("SequenceConstruct", x, partner(g, x))
    elif g.chance():
        items = g.node("SplitToSequence", x, axis=g.axis(x), keepdims=g.pick(0, 1))
    else:
        items = g.node("SplitToSequence", x, scalar(g, either(g, 1, 3)), axis=g.axis(x))
    if g.chance(0.3):
        items = g.node("SequenceInsert", items, partner(g, x), g.pick(None, 0, -1))
    if g.chance(0.2):
        items = g.node("SequenceErase", items, g.pick(None, 0, -1))
    g.sizes.append(g.node("Reshape", g.node("SequenceLength", items), [1]))
    if g.chance():
        return g.node("SequenceAt", items, scalar(g, either(g, -2, 1)))
    return g.node("ConcatFromSequence", items, axis=g.axis(x), new_axis=g.pick(0, 1))


def inner(g):
    g.expect(g.depth < 2)
    return Builder(g.random, g.opset, g)


def transformed(g, x):
    """A recipe's result, in the type of `x`."""
    y = g.attempt(RECIPES, x)
    g.expect(y.array.dtype == x.array.dtype)
    return y


@recipe(3)
def branch(g, x):
    test = condition(g)
    if g.chance(0.2):
        test = g.node("Greater", g.node("ReduceSum", as_float(g, x), keepdims=0), g.weights())
    bodies = [body.subgraph([], [transformed(body, x)]) for body in (inner(g), inner(g))]
    return g.node("If", test, then_branch=bodies[0], else_branch=bodies[1])


@recipe(3)
def loop(g, x):
    trips = scalar(g, g.node("Min", size(g), [4]) if g.chance(0.6) else g.pick(0, 1, 2, 3))
    body = inner(g)
    step, going, state = body.value(np.array(0)), body.value(np.array(True)), body.value(x.array)
    inputs = [step.declared([]), going.declared([]), state.declared()]
    body.tensors.append(state)
    body.sizes.append(body.node("Reshape", step, [1]))
    again = body.node("Less", step, scalar(body, either(body, 0, 3))) if g.chance(0.25) else going
    after = body.attempt([concat, pad, strided_slice, elementwise, transformed], state)
    each = body.attempt(RECIPES, g.pick(x, state))
    graph = body.subgraph(inputs, [again, after, each])
    start = g.constant(True, np.bool_)
    last, stacked = g.node("Loop", trips, start, x, outputs=2, body=graph)
    return stacked if len(stacked.array) and g.chance() else last  # with no trip it has any rank


@recipe()
def scan(g, x):
    axis, start, body = g.axis(x), partner(g, x), inner(g)
    g.expect(x.shape[axis])
    state, row = body.value(start.array), body.value(np.asarray(x.array.take(0, axis)))
    body.tensors += [state, row]
    each = body.attempt(RECIPES, row)
    graph = body.subgraph([state.declared(), row.declared()], [state, each])
    axes = {"scan_input_axes": [axis], "scan_output_axes": g.axes(each.rank + 1, 1)}
    return g.pick(*g.node("Scan", start, x, outputs=2, body=graph, num_scan_inputs=1, **axes))

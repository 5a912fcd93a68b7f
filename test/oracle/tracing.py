"""Follows a run into its bodies, whose values onnxruntime does not show."""

from collections import ChainMap
from dataclasses import dataclass, field

import numpy as np
from builder import LOCAL, compute, is_control_flow
from onnx import helper, numpy_helper
from runtime import Invalid
from selections import SELECTORS


@dataclass
class Trace:
    scopes: list = field(default_factory=list)  # the values of each execution of a body
    ports: list = field(default_factory=list)  # (name, shape), each time that a body had one
    events: set = field(default_factory=set)  # for the summary of what the runs covered


class Tracer:
    def __init__(self, case):
        self.opset, self.functions = case.opset, case.functions
        self.trace = Trace()
        # Whether the values are those of the model's run. A Loop run alone sizes its empty scan
        # outputs with less knowledge, and a function's names stand for other values at each call.
        self.faithful = True

    def graph(self, nodes, values, depth):
        for node in nodes:
            if node.op_type == "Constant":
                values[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
            elif depth:
                arrays = compute(node, values.__getitem__, self.opset, self.functions)
                values.update(zip(node.output, arrays, strict=True))
            if node.op_type in SELECTORS:
                self.note_selection(node, values[node.output[0]])
            elif is_control_flow(node):
                self.enter(node, values, depth + 1)

    def note_selection(self, node, result):
        axis = -1 if node.op_type == "NonZero" else 0
        found = min(result.shape[axis], 2) if result.size else 0
        self.trace.events.add(f"a selection of {('nothing', 'one', 'many')[found]}")

    def enter(self, node, values, depth):
        if depth > 1:
            self.trace.events.add("nested control flow")
        self.faithful |= depth == 1  # the main graph's values are the run's own
        inputs = [values[name] if name else None for name in node.input]
        attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        if node.domain == LOCAL:
            self.call(self.functions[node.op_type], inputs, depth)
        elif node.op_type == "If":
            taken = "then_branch" if inputs[0].item() else "else_branch"
            self.body(attributes[taken], [], values, depth)
        elif node.op_type == "Loop":
            self.loop(attributes["body"], inputs, values, depth)
        else:
            state, rows = inputs
            for row in np.moveaxis(rows, attributes["scan_input_axes"][0], 0):
                state, _ = self.body(attributes["body"], [state, np.array(row)], values, depth)

    def call(self, function, inputs, depth):
        self.trace.events.add("a function")
        self.faithful = False
        self.graph(function.node, dict(zip(function.input, inputs, strict=True)), depth)

    def loop(self, body, inputs, values, depth):
        trips, going, state = inputs
        going, done = np.array(True) if going is None else going, 0
        while going.item() and (trips is None or done < trips.item()):
            going, state, *_ = self.body(body, [np.array(done), going, state], values, depth)
            done += 1
        if not done:
            self.trace.events.add(f"{'an inner' if depth > 1 else 'a'} loop of no trips")
            if len(body.output) > 2:
                self.trace.events.add("a scan output of no trips")
                self.faithful = False

    def body(self, graph, inputs, outer, depth):
        own = {port.name: array for port, array in zip(graph.input, inputs, strict=True)}
        self.graph(graph.node, ChainMap(own, outer), depth)
        self.trace.ports += [(x.name, own[x.name].shape) for x in [*graph.input, *graph.output]]
        if self.faithful:
            self.trace.scopes.append(own)
        return [own[port.name] for port in graph.output]


def traces(case, all_values):
    """A Trace for each run, given its inputs and the main graph's values; None if that fails."""
    for values in all_values:
        tracer = Tracer(case)
        try:
            tracer.graph(case.model.graph.node, values, 0)
            yield tracer.trace
        except Invalid:
            yield None

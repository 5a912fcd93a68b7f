"""Follows a run into its bodies, whose values onnxruntime does not show."""

from collections import ChainMap
from dataclasses import dataclass, field, replace

import numpy as np
from builder import LOCAL, compute, free_names, is_control_flow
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
        self.case, self.opset, self.functions = case, case.opset, case.functions
        self.trace = Trace()
        self.constants = {}
        # Whether the values are those of the model's run, under names that symdim reports. Only
        # onnxruntime knows the shape of a scan output of no trips, and functions are not reported.
        self.faithful = True

    def follow(self, nodes, values):
        """Follows some nodes of the main graph, all of whose values are given."""
        self.trace = Trace()
        for node in nodes:
            if node.op_type == "Constant":
                values[node.output[0]] = self.constant(node)
            elif is_control_flow(node):
                self.faithful = True
                self.enter(node, values, 1)
            else:
                self.note_selection(node, values[node.output[0]])
        return self.trace

    def constant(self, node):
        if node.output[0] not in self.constants:
            self.constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        return self.constants[node.output[0]]

    def execute(self, nodes, values, depth):
        for node in nodes:
            if node.op_type == "Constant":
                arrays = [self.constant(node)]
            elif node.op_type == "Identity":
                arrays = [values[node.input[0]]]
            elif is_control_flow(node):
                self.trace.events.add("nested control flow")
                arrays = self.enter(node, values, depth + 1)
            else:
                arrays = compute(node, values.__getitem__, self.opset, self.functions)
                if node.op_type in SELECTORS:
                    self.note_selection(node, arrays[0])
            values.update(zip(node.output, arrays, strict=True))

    def note_selection(self, node, result):
        axis = -1 if node.op_type == "NonZero" else 0
        found = min(result.shape[axis], 2) if result.size else 0
        self.trace.events.add(f"a selection of {('nothing', 'one', 'many')[found]}")

    def enter(self, node, values, depth):
        """The outputs of a node that has a body."""
        inputs = [values[name] if name else None for name in node.input]
        attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        if node.domain == LOCAL:
            return self.call(self.functions[node.op_type], inputs, depth)
        if node.op_type == "If":
            taken = "then_branch" if inputs[0].item() else "else_branch"
            return self.body(attributes[taken], [], values, depth)
        if node.op_type == "Loop":
            return self.loop(attributes["body"], inputs, values, depth)
        (state, rows), results = inputs, []
        for row in np.moveaxis(rows, attributes["scan_input_axes"][0], 0):
            state, each = self.body(attributes["body"], [state, np.array(row)], values, depth)
            results.append(each)
        return [state, self.stack(results, attributes["body"], attributes["scan_output_axes"][0])]

    def call(self, function, inputs, depth):
        self.trace.events.add("a function")
        self.faithful = False
        values = dict(zip(function.input, inputs, strict=True))
        self.execute(function.node, values, depth)
        return [values[name] for name in function.output]

    def loop(self, body, inputs, values, depth):
        trips, going, *states = inputs
        going, results = np.array(True) if going is None else going, []
        while going.item() and (trips is None or len(results) < trips.item()):
            arguments = [np.array(len(results)), going, *states]
            going, *outputs = self.body(body, arguments, values, depth)
            results.append(outputs[len(states) :])
            states = outputs[: len(states)]
        if not results:
            self.trace.events.add(f"{'an inner' if depth > 1 else 'a'} loop of no trips")
        if len(body.output) == 1 + len(states):
            return states
        return [*states, self.stack([each for (each,) in results], body, 0)]

    def stack(self, arrays, body, axis):
        """The scan output, which is a body's last."""
        if arrays:
            return np.stack([array.reshape(arrays[0].shape) for array in arrays], axis)
        self.trace.events.add("a scan output of no trips")
        self.faithful = False
        port = body.output[-1]
        dtype = helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
        return np.zeros((0, *self.case.built_shapes[port.name]), dtype)

    def body(self, graph, inputs, outer, depth):
        own = {port.name: array for port, array in zip(graph.input, inputs, strict=True)}
        self.execute(graph.node, ChainMap(own, outer), depth)
        ports = [x for x in [*graph.input, *graph.output] if isinstance(own[x.name], np.ndarray)]
        self.trace.ports += [(x.name, own[x.name].shape) for x in ports]
        if self.faithful:
            self.trace.scopes.append(own)
        return [own[port.name] for port in graph.output]


def follow_all(case, all_values):
    wanted = "Constant", *SELECTORS
    nodes = [x for x in case.model.graph.node if x.op_type in wanted or is_control_flow(x)]
    tracer, found = Tracer(case), []
    for values in all_values:
        try:
            found.append(tracer.follow(nodes, values))
        except (Invalid, ValueError):  # what follows a guess at an empty scan output may not run
            found.append(None)
    yield found


def traces(worker, case, all_values):
    """A Trace, or None, for each run, given its inputs and the main graph's values."""
    nodes = case.model.graph.node
    needed = {name for node in nodes if is_control_flow(node) for name in free_names([node])}
    needed.update(node.output[0] for node in nodes if node.op_type in SELECTORS)
    given = [{name: values[name] for name in needed & values.keys()} for values in all_values]
    (found,) = worker.call(follow_all, replace(case, feeds=[]), given)
    return found

"""Builds a graph node by node, running each in onnxruntime so that the graph stays valid."""

import itertools
from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

MAX_ELEMENTS = 20_000
MAX_RANK = 6


class Invalid(Exception):
    """What was being built does not run."""


@dataclass
class Value:
    """A value of the graph, and what it is at the sizes for which the graph is being built."""

    name: str
    array: np.ndarray | list

    @property
    def shape(self):
        return self.array.shape

    @property
    def rank(self):
        return self.array.ndim

    def declared(self, shape=None):
        if isinstance(self.array, list):
            kind = helper.np_dtype_to_tensor_dtype(self.array[0].dtype)
            return helper.make_tensor_sequence_value_info(self.name, kind, None)
        kind = helper.np_dtype_to_tensor_dtype(self.array.dtype)
        return helper.make_tensor_value_info(self.name, kind, shape)


def make_model(nodes, inputs, outputs, opset):
    outputs = [onnx.ValueInfoProto(name=name) for name in outputs]
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "random", inputs, outputs)
    return helper.make_model(graph, ir_version=10, opset_imports=opsets)


def load(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options)
    except Exception as error:  # onnxruntime's errors have no common base
        raise Invalid from error


def run(session, feeds):
    try:
        return session.run(None, feeds)
    except Exception as error:
        raise Invalid from error


def sample(shape, seed):
    """Few distinct numbers, 0 among them, so that NonZero and Unique have work to do."""
    return np.random.default_rng(seed).integers(-1, 3, shape).astype(np.float32)


def names_used(node):
    yield from filter(None, node.input)
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from names_used(inner)


class Builder:
    """A graph, or with a parent a subgraph, under construction."""

    def __init__(self, random, opset, parent=None):
        self.random, self.opset = random, opset
        self.nodes = []
        self.counter = parent.counter if parent else itertools.count()
        self.depth = parent.depth + 1 if parent else 0
        self.values = dict(parent.values) if parent else {}
        self.tensors = list(parent.tensors) if parent else []  # to be used as data
        self.sizes = list(parent.sizes) if parent else []  # int64 [1]

    def value(self, array):
        made = Value(f"v{next(self.counter)}", array)
        self.values[made.name] = made
        return made

    def constant(self, array, dtype=np.int64):
        made = self.value(np.asarray(array, dtype))
        tensor = numpy_helper.from_array(made.array)
        self.nodes.append(helper.make_node("Constant", [], [made.name], value=tensor))
        return made

    def weights(self, *shape):
        return self.constant(sample(shape, 0), np.float32)

    def node(self, op, *inputs, outputs=1, **attributes):
        """Adds a node. An input may be None, or integers to make a constant of."""
        inputs = [x if x is None or isinstance(x, Value) else self.constant(x) for x in inputs]
        made = [self.value(None) for _ in range(outputs)]
        names = [value.name for value in made]
        node = helper.make_node(op, [x.name if x else "" for x in inputs], names, **attributes)
        used = [self.values[name] for name in set(names_used(node)) if name in self.values]
        model = make_model([node], [x.declared() for x in used], names, self.opset)
        arrays = run(load(model), {x.name: x.array for x in used})
        for value, array in zip(made, arrays, strict=True):
            if isinstance(array, list):
                self.expect(array)
            else:
                self.expect(array is not None)
                self.expect(array.size <= MAX_ELEMENTS and array.ndim <= MAX_RANK)
            value.array = array
        self.nodes.append(node)
        return made[0] if outputs == 1 else made

    def versioned(self, op, x, since, outputs=1, **arguments):
        """Adds a node whose constant arguments are attributes before opset `since`."""
        name, argument = next(iter(arguments.items()))
        if self.opset < since:
            return self.node(op, x, outputs=outputs, **arguments)
        del arguments[name]
        return self.node(op, x, argument, outputs=outputs, **arguments)

    def attempt(self, recipes, x):
        """The result of a recipe that runs on `x`. Those that do not leave no trace."""
        for _ in range(8):
            marks = len(self.nodes), len(self.tensors), len(self.sizes)
            try:
                return self.random.choice(recipes)(self, x)
            except Invalid:
                del self.nodes[marks[0] :], self.tensors[marks[1] :], self.sizes[marks[2] :]
        return self.node("Identity", x)

    def subgraph(self, inputs, outputs):
        outputs = [self.node("Identity", x) for x in outputs]
        return helper.make_graph(self.nodes, "body", inputs, [x.declared() for x in outputs])

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def integers(self, count, low, high):
        return [self.random.randint(low, high) for _ in range(count)]

    def axes(self, rank, count=None):
        """Distinct axes, some counted from the end."""
        self.expect(rank >= (count or 1))
        chosen = self.random.sample(range(rank), count or self.random.randint(1, rank))
        return [a - rank if self.opset >= 11 and self.chance(0.3) else a for a in chosen]

    def axis(self, x):
        return self.axes(x.rank, 1)[0]

    @staticmethod
    def expect(condition):
        if not condition:
            raise Invalid

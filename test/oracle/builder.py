"""Builds a graph node by node, running each in onnxruntime so that the graph stays valid."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper
from runtime import Invalid, load, run

MAX_ELEMENTS = 4000
MAX_RANK = 6
LOCAL = "local"  # the domain of functions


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
        return declaration(self.name, kind_of(self.array), shape)


def kind_of(array):
    """The element type, and whether it is a sequence."""
    if isinstance(array, list):
        Builder.expect(array)
        return array[0].dtype, True
    Builder.expect(array is not None)
    return array.dtype, False


def declaration(name, kind, shape=None):
    dtype, is_sequence = kind
    make = helper.make_tensor_sequence_value_info if is_sequence else helper.make_tensor_value_info
    return make(name, helper.np_dtype_to_tensor_dtype(dtype), shape)


def imports(opset):
    versions = ("", opset), ("com.microsoft", 1), (LOCAL, 1)
    return [helper.make_opsetid(*version) for version in versions]


def make_model(nodes, inputs, outputs, opset, functions=()):
    """An output is a declaration, or just a name."""
    outputs = [onnx.ValueInfoProto(name=x) if isinstance(x, str) else x for x in outputs]
    graph = helper.make_graph(nodes, "random", inputs, outputs)
    return helper.make_model(
        graph, ir_version=10, opset_imports=imports(opset), functions=functions
    )


def sample(shape, seed):
    """Few distinct numbers, 0 among them, so that NonZero and Unique have work to do."""
    return np.random.default_rng(seed).integers(-1, 3, shape).astype(np.float32)


def bodies(node):
    return [attribute.g for attribute in node.attribute if attribute.type == attribute.GRAPH]


def all_nodes(nodes):
    for node in nodes:
        yield node
        for body in bodies(node):
            yield from all_nodes(body.node)


def free_names(nodes):
    """What the nodes use and do not make, in order of use. No name is made twice in a graph."""
    used, made = [], {""}
    for node in all_nodes(nodes):
        used += node.input
        made.update(node.output, [port.name for body in bodies(node) for port in body.input])
    return [name for name in dict.fromkeys(used) if name not in made]


def called(nodes, functions):
    """The functions that the nodes need, by name."""
    needed = {}
    for node in all_nodes(nodes):
        if node.domain == LOCAL:
            needed |= called(functions[node.op_type].node, functions)
            needed[node.op_type] = functions[node.op_type]
    return needed


@functools.lru_cache(maxsize=6000)
def plain_session(op, domain, attributes, kinds, outputs, opset):
    """Shared by all nodes that differ only in names, as making sessions is most of the work."""
    names = [f"i{k}" if kind else "" for k, kind in enumerate(kinds)]
    node = helper.make_node(op, names, [f"o{k}" for k in range(outputs)], domain=domain)
    node.attribute.extend(map(onnx.AttributeProto.FromString, attributes))
    inputs = [declaration(name, kind) for name, kind in zip(names, kinds, strict=True) if kind]
    try:
        return load(make_model([node], inputs, node.output, opset).SerializeToString())
    except Invalid:
        return None


@functools.cache
def earliest_opset(op, domain, opset):
    """One in which the operator is the same, so that more nodes share a session."""
    if domain or not onnx.defs.has(op, opset):
        return opset
    return max(onnx.defs.get_schema(op, opset).since_version, 9)


def is_safe(op, arrays):
    """False for inputs that crash onnxruntime, which would lose the shared sessions."""
    if op == "Concat":
        return len({array.ndim for array in arrays}) == 1
    return op not in ("DFT", "STFT", "OneHot", "GatherND") or arrays[0].size


def is_control_flow(node):
    return node.domain == LOCAL or node.op_type in ("If", "Loop", "Scan")


def compute(node, lookup, opset, functions):
    """The outputs of one node, whose inputs `lookup` gives by name."""
    if is_control_flow(node):
        feeds = {name: lookup(name) for name in free_names([node])}
        inputs = [declaration(name, kind_of(array)) for name, array in feeds.items()]
        model = make_model([node], inputs, node.output, opset, called([node], functions).values())
        return run(load(model.SerializeToString()), feeds)
    feeds = {f"i{k}": lookup(name) for k, name in enumerate(node.input) if name}
    kinds = tuple(kind_of(lookup(name)) if name else None for name in node.input)
    attributes = tuple(attribute.SerializeToString() for attribute in node.attribute)
    opset = earliest_opset(node.op_type, node.domain, opset)
    session = plain_session(node.op_type, node.domain, attributes, kinds, len(node.output), opset)
    Builder.expect(session)
    return run(session, feeds)


class Builder:
    """A graph, or with a parent a subgraph, under construction."""

    def __init__(self, random, opset, parent=None, prefix="v"):
        self.random, self.opset = random, opset
        self.nodes = []
        self.counter = parent.counter if parent else itertools.count()
        self.depth = parent.depth + 1 if parent else 0
        self.prefix = parent.prefix if parent else prefix
        self.values = parent.values if parent else {}  # of every scope
        self.functions = parent.functions if parent else {}
        self.counters = list(parent.counters) if parent else []  # of the loops around, int64 [1]
        self.tensors = list(parent.tensors) if parent else []  # to be used as data
        self.sizes = list(parent.sizes) if parent else []  # int64 [1]

    def value(self, array):
        made = Value(f"{self.prefix}{next(self.counter)}", array)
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
        self.expect(is_safe(op, [x.array for x in inputs if x]))
        arrays = compute(node, lambda name: self.values[name].array, self.opset, self.functions)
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

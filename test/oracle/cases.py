"""A random model with feeds to try it on. It depends only on its seed."""

import math
import random
from dataclasses import dataclass, replace

import control  # noqa: F401 (adds recipes)
import foldable  # noqa: F401
import induction  # noqa: F401
import numpy as np
import onnx
from builder import Builder, all_nodes, bodies, called, declaration, free_names, kind_of, make_model
from recipes import RECIPES

OPSETS = 9, 10, 11, 12, 13, 13, 15, 17, 17, 18, 18, 19, 20, 21, 23
DIMS = "a", "b", "c", "d"
MAX_INPUT_ELEMENTS = 600
DATA = "many", "none", "one", "many", "none", "all"  # what a selection finds, in each run


@dataclass
class Case:
    seed: int
    model: onnx.ModelProto  # declares no shape but those of its inputs and of Loop counters
    may_be_zero: list
    sizes: list  # of the input dims in each run; the graph was built at the first
    feeds: list
    built_shapes: dict  # of the tensors while they were built

    @property
    def opset(self):
        return self.model.opset_import[0].version

    @property
    def functions(self):
        return {function.name: function for function in self.model.functions}

    @property
    def ranges(self):
        return [f"--range={name}=0:" for name in self.may_be_zero]

    def random(self, purpose):
        return random.Random(f"{self.seed} {purpose}")

    def only(self, output):
        """The case without the nodes that `output` does not need."""
        nodes, needed = [], {output}
        for node in reversed(self.model.graph.node):
            if needed.intersection(node.output):
                nodes.insert(0, node)
                needed.update(free_names([node]))
        functions = called(nodes, self.functions).values()
        model = make_model(nodes, self.model.graph.input, [output], self.opset, functions)
        return replace(self, model=model)


def copied(model):
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    return copy


def data(rng, shape, found):
    """Small whole numbers, of which none, one, many or all are positive."""
    choices = {"many": (-1, 0, 1, 2), "all": (1, 2)}.get(found, (0,))
    noise = np.frombuffer(rng.randbytes(math.prod(shape)), np.uint8)
    array = np.array(choices, np.float32)[noise % len(choices)]
    if found == "one" and array.size:
        array[rng.randrange(array.size)] = 1
    return array.reshape(shape)


def feed(g, inputs, sizes, found):
    """An input with no dims is a count."""
    number = {"none": 0, "one": 1}.get(found, g.pick(2, 3))
    return {
        name: data(g.random, [sizes.get(d, d) for d in dims], found) if dims else np.array([number])
        for name, dims in inputs.items()
    }


def other_sizes(g, known, may_be_zero):
    def any_size(name):
        if name in may_be_zero and g.chance(0.4):
            return 0
        return g.pick(1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 17)

    change = g.pick(0, 0.4, 1, 1)
    return {name: any_size(name) if g.chance(change) else known[name] for name in known}


def keep_small(sizes, shapes):
    for shape in shapes:
        while math.prod(sizes.get(dim, dim) for dim in shape) > MAX_INPUT_ELEMENTS:
            sizes[max((dim for dim in shape if dim in sizes), key=sizes.get)] //= 2


def grow(g, steps):
    """Applies recipes, and gives the outputs: few, and shapes, which a runtime may fold."""
    results = []
    for _ in range(steps):
        x = g.tensors[-1] if g.chance(0.7) else g.pick(*g.tensors)
        results.append(g.attempt(RECIPES, x))
        g.tensors.append(results[-1])
    outputs = [x for x in results[:-1] if g.chance(0.2)] + results[-1:]
    outputs += [g.node("Shape", x) for x in results if g.chance(0.4)]
    return [x.declared() for x in {x.name: x for x in outputs}.values()]


def make_case(seed, opset=None, dims=DIMS, prefix="v"):
    rng = random.Random(seed)
    g = Builder(rng, opset or rng.choice(OPSETS), prefix=prefix)
    inputs = {
        g.value(None).name: [g.pick(*dims, *dims, 1, 2, 3, 4) for _ in range(rank)]
        for rank in rng.choices((1, 2, 2, 3, 3, 4), k=g.pick(1, 2, 2, 3)) + [0] * g.chance(0.2)
    }
    names = [name for name in dims if any(name in shape for shape in inputs.values())]
    known = {name: g.pick(1, 2, 3, 4, 4, 5, 6, 6, 8, 9, 12) for name in names}
    may_be_zero = [name for name in names if g.chance(0.25)]
    sizes = [known] + [other_sizes(g, known, may_be_zero) for _ in DATA[1:]]
    for at in sizes:
        keep_small(at, inputs.values())
    feeds = [feed(g, inputs, *run) for run in zip(sizes, DATA, strict=True)]
    for name, shape in inputs.items():
        g.values[name].array = feeds[0][name]
        (g.tensors if shape else g.sizes).append(g.values[name])
    ports = [g.values[name].declared(shape or [1]) for name, shape in inputs.items()]
    outputs = grow(g, rng.randint(2, 5))
    model = make_model(g.nodes, ports, outputs, g.opset, called(g.nodes, g.functions).values())
    shapes = {name: x.shape for name, x in g.values.items() if isinstance(x.array, np.ndarray)}
    yield Case(seed, model, may_be_zero, sizes, feeds, shapes)


def exposed(model):
    """The model with every value that it computes as an output."""
    model = copied(model)
    listed = {output.name for output in model.graph.output}
    for node in model.graph.node:
        for name in node.output:
            if name not in listed and node.op_type != "Constant":
                model.graph.output.add(name=name)
    return model


def with_fixed_inputs(model, sizes):
    model = copied(model)
    for port in model.graph.input:
        for dim in port.type.tensor_type.shape.dim:
            if dim.dim_param in sizes:
                dim.dim_value = sizes[dim.dim_param]
    return model


def true_shape(rng, seen):
    """Dims, whole or in part, that fit every (sizes, shape) seen, or None."""
    style = rng.choice(("whole", "whole", "whole", "part", "rank", "none"))
    if style == "none" or len({len(shape) for _, shape in seen}) != 1:
        return None

    def true_dim(axis):
        candidates = [seen[0][1][axis], *seen[0][0]]
        rng.shuffle(candidates)
        fits = (d for d in candidates if all(at.get(d, d) == shape[axis] for at, shape in seen))
        return next(fits, None)

    share = {"whole": 1, "part": 0.5, "rank": 0}[style]
    return [true_dim(axis) if rng.random() < share else None for axis in range(len(seen[0][1]))]


def with_declared_ports(case, seen):
    """The model with shapes on its bodies' ports. Any shape is true of a body that never runs."""
    model = copied(case.model)
    nodes = [*model.graph.node, *(node for function in model.functions for node in function.node)]
    for body in (body for node in all_nodes(nodes) for body in bodies(node)):
        for port in [*body.input, *body.output]:
            if port.type.HasField("sequence_type"):
                continue
            shapes = seen.get(port.name) or [(case.sizes[0], case.built_shapes[port.name])]
            shape = true_shape(case.random(port.name), shapes)
            if shape is not None:
                kind = port.type.tensor_type.elem_type
                port.CopyFrom(onnx.helper.make_tensor_value_info(port.name, kind, shape))
    return model


def with_declared_values(case, model, runs):
    """The model with shapes on its inner values and outputs that are true of the runs."""
    model = copied(model)
    outputs = {output.name: output for output in model.graph.output}
    for name, array in runs[0].values.items():
        if isinstance(array, np.ndarray):
            seen = [(run.sizes, run.values[name].shape) for run in runs]
            if (shape := true_shape(case.random(name), seen)) is not None:
                place = outputs[name] if name in outputs else model.graph.value_info.add()
                place.CopyFrom(declaration(name, kind_of(array), shape))
    return model

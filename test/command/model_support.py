"""For tests of the subcommands that read a model."""

import itertools
import tempfile
from pathlib import Path

from models import graph, model, node, tensor, value
from support import CommandTest


def simple(nodes, outputs="y", constants=None, value_info=(), **inputs):
    """A model whose inputs are given as NAME=SHAPE, or as NAME=(SHAPE, TYPE)."""
    declared = [
        value(name, *shape) if isinstance(shape, tuple) else value(name, shape)
        for name, shape in inputs.items()
    ]
    initializers = [tensor(*pair) for pair in (constants or {}).items()]
    return model(graph(nodes, declared, outputs, initializers, value_info))


def relu(shape, outputs="y", **options):
    return simple([node("Relu", "x", "y")], outputs, x=shape, **options)


class ModelTest(CommandTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def save(self, content, name="model.onnx"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def path(self, source):
        return self.save(source) if isinstance(source, bytes) else source

    def infer(self, source, *words):
        return self.json("infer", self.path(source), *words)

    def shapes(self, source, *words):
        tensors = self.infer(source, *words)["tensors"]
        return {name: entry["shape"] for name, entry in tensors.items()}

    def requires(self, source, *words):
        return [note["condition"] for note in self.infer(source, *words)["requires"]]

    def assert_formula(self, formula, wanted, **ranges):
        """Compares a dim or a condition with a function at every point of the named ranges."""
        for sizes in itertools.product(*ranges.values()):
            point = dict(zip(ranges, sizes, strict=True))
            self.assertEqual(eval(str(formula), dict(point)), wanted(**point), (formula, point))

    def written(self, source, *words):
        """The annotated model, having checked that annotating it again changes nothing."""
        first, second = self.folder / "first.onnx", self.folder / "second.onnx"
        self.output("infer", self.path(source), "-o", first, *words)
        self.output("infer", first, "-o", second)
        self.assertEqual(first.read_bytes(), second.read_bytes())
        return first.read_bytes()

"""What follows from index tensors that are built from sizes."""

import tempfile
from pathlib import Path

from models import FLOAT, INT64, graph, model, node, tensor, value
from support import CommandTest

CONSTANTS = [tensor(name, number) for name, number in (("0", 0), ("1", 1), ("2", 2), ("-1", -1))]
CONSTANTS += [tensor(f"[{number}]", [number]) for number in (0, 1, 2, -1, 99)]


def counting(name, source, axis):
    """NAME.size is a dim of `source`, and NAME counts up to it."""
    return [
        node("Shape", source, f"{name}.shape"),
        node("Gather", f"{name}.shape {axis}", f"{name}.size"),
        node("Range", f"0 {name}.size 1", name),
    ]


class IndexTest(CommandTest):
    def infer(self, *nodes):
        """`rows` counts to b, `columns` to s, and `width` to t."""
        counters = counting("rows", "x", 0) + counting("columns", "x", 1)
        counters += [*counting("width", "mask", 1), node("Unsqueeze", "rows [1]", "tall")]
        inputs = [value("x", ["b", "s"]), value("mask", ["b", "t"]), value("table", [10])]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            path.write_bytes(model(graph([*counters, *nodes], inputs, ["y"], CONSTANTS)))
            return self.json("infer", path)

    def requires(self, *nodes):
        return [entry["condition"] for entry in self.infer(*nodes)["requires"]]

    def element(self, *nodes):
        return self.infer(*nodes)["tensors"]["y"].get("value", [None])[0]

    def test_flat_indices_of_a_grid(self):
        found = self.requires(
            node("Mul", "tall width.size", "offsets"),
            node("Add", "offsets columns", "indices"),
            node("Reshape", "mask [-1]", "flat"),
            node("Gather", "flat indices", "y"),
        )
        self.assertEqual(found, ["s <= t"])

    def test_differences_of_every_pair(self):
        pairs = node("Sub", "tall columns", "indices"), node("Gather", "table indices", "y")
        self.assertEqual(self.requires(*pairs), ["b <= 10", "s <= 11"])

    def test_operands_on_one_axis_do_not_meet_in_every_pair(self):
        zeros = node("Sub", "columns columns", "indices"), node("Gather", "table indices", "y")
        self.assertEqual(self.requires(*zeros), [])

    def test_each_column_of_index_tuples(self):
        found = self.requires(
            node("Expand", "tall rows.shape", "i"),
            node("Expand", "columns rows.shape", "j"),
            node("Unsqueeze", "i [-1]", "first"),
            node("Unsqueeze", "j [-1]", "second"),
            node("Concat", "first second", "tuples", axis=-1),
            node("GatherND", "mask tuples", "y"),
        )
        self.assertEqual(found, ["s <= t"])

    def test_a_choice_of_the_smaller_is_a_minimum(self):
        less = node("Less", "columns.size width.size", "less")
        self.assertEqual(
            self.element(less, node("Where", "less columns.size width.size", "y")), "min(s, t)"
        )

    def test_elements_of_a_range(self):
        shifted = node("Add", "width.size columns", "shifted")
        self.assertEqual(self.element(shifted, node("Gather", "shifted 0", "y")), "t")
        self.assertEqual(self.element(shifted, node("Gather", "shifted -1", "y")), "s + t - 1")
        self.assertEqual(self.element(shifted, node("ReduceMax", "shifted", "y")), "s + t - 1")
        self.assertEqual(self.element(shifted, node("ReduceMin", "shifted", "y")), "t")

    def test_elements_of_a_sliced_range_of_floats(self):
        found = self.element(
            node("Cast", "columns", "floats", to=FLOAT),
            node("Slice", "floats [1] [99] [0] [2]", "odd"),
            node("Gather", "odd 2", "third"),
            node("Cast", "third", "y", to=INT64),
        )
        self.assertEqual(found, 5)

"""Control flow around empty tensors, which onnxruntime checks less than others."""

import tempfile
from pathlib import Path

from models import BOOL, INT64, graph, model, node, tensor, value
from support import CommandTest


class EmptyTensorTest(CommandTest):
    def infer(self, main):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            path.write_bytes(model(main))
            return self.json("infer", str(path), "--range", "z=0:")

    def test_a_loop_stacks_by_the_shape_of_its_first_trip(self):
        body = graph(
            [node("Concat", "state state", "longer", axis=0), node("Identity", "state", "each")],
            [value("trip", [], INT64), value("going", [], BOOL), "state"],
            "going longer each",
        )
        loop = node("Loop", ["trips", "", "x"], "last stacked", body=body)
        inputs = [value("x", [1, 0]), value("unused", ["z"])]
        answer = self.infer(graph([loop], inputs, "last stacked", [tensor("trips", 2)]))
        self.assertEqual(answer["tensors"]["last"]["shape"], [4, 0])
        self.assertEqual(answer["tensors"]["stacked"]["shape"], [2, 1, 0])

    def test_no_assumption_rules_a_branch_out(self):
        # The reduction assumes that x is not empty; the Reshape needs it to be.
        then = [
            node("ArgMax", "x", "best", axis=-1, keepdims=0),
            node("Reshape", "x nothing", "a", allowzero=1),
        ]
        branch = node(
            "If",
            "test",
            "y",
            then_branch=graph(then, [], "a"),
            else_branch=graph([node("Identity", "x", "b")], [], "b"),
        )
        inputs = [value("x", ["z", 2]), value("test", [], BOOL)]
        answer = self.infer(graph([branch], inputs, "y", [tensor("nothing", [0])]))
        self.assertEqual(answer["tensors"]["a"]["shape"], [0])
        self.assertIsNone(answer["tensors"]["y"]["shape"])
        self.assertEqual(answer["assumes"], ["z >= 0"])

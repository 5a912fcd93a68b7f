"""Writes control.onnx, a small model with a little of everything, for the C tests.

Run it from the root: PYTHONPATH=test/command python3 test/data/control.py
"""

from pathlib import Path

from models import BOOL, FLOAT, INT64, Reference, function, graph, model, node, tensor, value

twice = function("Twice", "a", "b", [node("Concat", "a a", "b", axis=Reference("k", int))], k=0)
then = graph([node("Twice", "x", "doubled", domain="local")], [], "doubled")
otherwise = graph([node("Relu", "x", "same")], [], "same")
counters = [value("i", [], INT64), value("go", [], BOOL)]
grow = graph([node("Concat", "v w", "next", axis=0)], [*counters, "v"], "go next")
negate = graph([node("Neg", "row", "negated")], "row", "negated")
nodes = [
    node("Gather", "shape zero", "size"),  # before its input, so the nodes are unsorted
    node("Shape", "x", "shape"),
    node("Reshape", "x fours", "rows", name="split"),
    node("Greater", "size three", "large"),
    node("If", "large", "chosen", then_branch=then, else_branch=otherwise),
    node("Loop", ["size", "", "x"], "grown", body=grow),
    node("Scan", "x", "scanned", body=negate, num_scan_inputs=1),
    node("SequenceConstruct", "x w", "both"),
    node("ConcatFromSequence", "both", "joined", axis=0),
    node("Cast", "shape", "real", to=FLOAT),
    node("Mul", "real half", "halved"),
    node("Cast", "halved", "whole", to=INT64),
    node("ConstantOfShape", "whole", "small"),
    node("NonZero", "x", "found"),
    node("Mystery", "x", "custom", domain="local", factor=3),
]
constants = {"zero": 0, "three": 3, "fours": [-1, 4], "half": 0.5}
main = graph(
    nodes,
    [value("x", ["n", 2]), value("w", ["?", 2])],
    [value("joined", ["n + 1", 2]), value("grown", ["total", 2])],
    [tensor(*pair) for pair in constants.items()],
    [value("custom", ["n", "c"])],
)
Path(__file__).with_suffix(".onnx").write_bytes(model(main, functions=[twice]))

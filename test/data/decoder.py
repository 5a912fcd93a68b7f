"""Writes decoder.onnx, the manual's example: PYTHONPATH=test/command python3 test/data/decoder.py

Like some older exports, it declares that its cache grows by one token, which is false.
"""

from pathlib import Path

from models import BOOL, INT64, graph, model, node, tensor, value

NODES = [
    node("Concat", "cache tokens", "present", name="append", axis=1),
    node("Shape", "present", "length", name="measure", start=1, end=2),
    node("Concat", "length minus_one", "target", name="plan", axis=0),
    node("Reshape", "mask target", "rows", name="fold"),
    node("NonZero", "rows", "kept", name="select"),
]
INPUTS = [
    value("tokens", ["batch", "seq", 8]),
    value("cache", ["batch", "past", 8]),
    value("mask", ["past + seq", "batch"], BOOL),
]
OUTPUTS = [value("present", ["batch", "past + 1", 8]), value("kept", [2, None], INT64)]

main = graph(NODES, INPUTS, OUTPUTS, [tensor("minus_one", [-1])])
Path(__file__).with_suffix(".onnx").write_bytes(model(main, domains=()))

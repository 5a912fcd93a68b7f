"""Checks the models that `symdim infer -o` writes against onnx and onnxruntime.

Each model is annotated, and also specialized with --set. The result must differ in annotations
only, pass the checks that the original passes, stay the same when inferred again, and give the
original's outputs while onnxruntime shares buffers between tensors annotated alike.

NAME.truth.json beside NAME.onnx gives the sizes, as {"runs": [{"seq": 7}], "may_be_zero": []}.

usage: annotated.py SYMDIM FOLDER|MODEL...
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException

RUNS_PER_MODEL = 3


class HarmError(Exception):
    """What is wrong with an annotated model."""


def expect(condition, complaint):
    if not condition:
        raise HarmError(complaint)


def graphs_in(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def made_up(rng, element_type, shape, scale):
    """Random floats, or else ones, which serve as masks and as indices."""
    dtype = onnx.helper.tensor_dtype_to_np_dtype(element_type)
    if dtype.kind == "f":
        return np.asarray(scale * rng.random(shape, np.float32), dtype)
    return np.ones(shape, dtype)


def with_weights(path):
    """The model with its external tensors inside it, made up where their file is absent."""
    model, rng = onnx.load(path, load_external_data=False), np.random.default_rng(0)
    for graph in graphs_in(model.graph):
        constants = [attribute.t for node in graph.node for attribute in node.attribute]
        for tensor in filter(onnx.external_data_helper.uses_external_data,
                             [*graph.initializer, *constants]):  # fmt: skip
            if (path.parent / onnx.external_data_helper.ExternalDataInfo(tensor).location).exists():
                array = onnx.numpy_helper.to_array(tensor, str(path.parent))
            else:
                array = made_up(rng, tensor.data_type, tensor.dims, 0.02)
            tensor.CopyFrom(onnx.numpy_helper.from_array(array, tensor.name))
    return model


def without_annotations(path):
    model = onnx.load(path)
    for graph in graphs_in(model.graph):
        graph.ClearField("value_info")
        for port in [*graph.input, *graph.output]:
            port.ClearField("type")
    return model


def checker_complaint(path, full):
    try:
        onnx.checker.check_model(path, full_check=full)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return None


def open_session(path, reuse=True):
    options = onnxruntime.SessionOptions()
    # With no rewrites, both models do the same arithmetic and must agree to the last bit.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_reuse = reuse
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def input_dims(model):
    """{input: (element type, dims)}, each dim a size, a name or a formula."""
    weights = {tensor.name for tensor in model.graph.initializer}
    types = {i.name: i.type.tensor_type for i in model.graph.input if i.name not in weights}
    return {
        name: (
            kind.elem_type,
            [dim.dim_param or dim.dim_value for dim in kind.shape.dim],
        )
        for name, kind in types.items()
    }


def make_feed(inputs, sizes):
    def size(dim):
        return sizes[dim] if dim in sizes else eval(str(dim), {"__builtins__": {}}, sizes)

    rng = np.random.default_rng(1)
    return {
        name: made_up(rng, element_type, [size(dim) for dim in dims], 1)
        for name, (element_type, dims) in inputs.items()
    }


def reference_runs(path, inputs, all_sizes):
    """(sizes, feed, outputs) for the first few sizes at which the original runs repeatably."""
    runs, sessions = [], [open_session(path, reuse) for reuse in (False, True)]
    for sizes in all_sizes:
        feed = make_feed(inputs, sizes)
        try:
            outputs, again = (session.run(None, feed) for session in sessions)
            np.testing.assert_equal(again, outputs)  # a reflecting Pad can read past its input
        except (AssertionError, Fail, InvalidArgument, RuntimeException):
            continue
        runs.append((sizes, feed, outputs))
        if len(runs) == RUNS_PER_MODEL:
            break
    return runs


def annotate(symdim, source, target, options):
    command = [symdim, "infer", source, "-o", target, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    expect(done.returncode == 0, f"symdim failed: {done.stderr}")


def check_written(symdim, original, runs, ranges, sets):
    written, again = (
        original.with_name("written.onnx"),
        original.with_name("again.onnx"),
    )
    annotate(symdim, original, written, ranges + sets)
    expect(
        without_annotations(written) == without_annotations(original),
        "the graph changed",
    )
    annotate(symdim, written, again, [] if sets else ranges)
    expect(again.read_bytes() == written.read_bytes(), "inferring it again changes it")
    for full in (False, True):
        complaint = checker_complaint(written, full)
        expect(
            not complaint or checker_complaint(original, full),
            f"onnx.checker: {complaint}",
        )
    try:
        session = open_session(written)
        for _, feed, outputs in runs:
            np.testing.assert_equal(session.run(None, feed), outputs)
    except Exception as error:
        raise HarmError(f"onnxruntime: {error}") from error


def read_sizes(path, inputs):
    truth = path.with_suffix(".truth.json")
    if truth.exists():
        recorded = json.loads(truth.read_text())
        return recorded["runs"], recorded["may_be_zero"]
    names = {dim for _, dims in inputs.values() for dim in dims if isinstance(dim, str)}
    return [{name: 1 if "batch" in name else size for name in names} for size in (32, 77, 400)], []


def check_model(symdim, path, original, counts):
    model = with_weights(path)
    onnx.save(model, original)
    inputs = input_dims(model)
    all_sizes, may_be_zero = read_sizes(path, inputs)
    runs = reference_runs(original, inputs, all_sizes)
    if not runs:
        print(f"{path.name}: runs at no size on made-up inputs, so outputs are not compared")
    ranges = [f"--range={name}=0:" for name in may_be_zero]
    sets = [
        f"--set={name}={size}" for name, size in (runs[-1][0] if runs else all_sizes[0]).items()
    ]
    for kind, its_runs, its_sets in (
        ("annotated", runs, []),
        ("specialized", runs[-1:], sets),
    ):
        try:
            check_written(symdim, original, its_runs, ranges, its_sets)
            counts.update({kind: 1, "runs compared": len(its_runs)})
        except HarmError as error:
            counts["harmed"] += 1
            print(f"{path.name}, {kind}: {error}", flush=True)


def main():
    symdim, *places = map(Path, sys.argv[1:])
    onnxruntime.set_default_logger_severity(4)
    counts = Counter(models=0, harmed=0)
    for place in places:
        for path in sorted(place.glob("*.onnx")) if place.is_dir() else [place]:
            counts["models"] += 1
            with tempfile.TemporaryDirectory() as folder:
                check_model(symdim.resolve(), path, Path(folder, "original.onnx"), counts)
    print(", ".join(f"{what} {count}" for what, count in counts.items()))
    return int(counts["harmed"] > 0 or not counts["models"])


if __name__ == "__main__":
    sys.exit(main())

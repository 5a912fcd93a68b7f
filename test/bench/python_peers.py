"""Times the Python package beside SymEngine's and onnx's. The two sides take turns, and each time
is the best of several."""

import argparse
import re
import time
from pathlib import Path

import onnx
import symengine
from onnx.onnx_cpp2py_export.shape_inference import infer_shapes as infer_bytes

import symdim

LAYERS = 100
WIDTH, GREAT_WIDTH = 1024, 2560  # for 400 MiB of weights, and for more than protobuf can serialize


def seconds(work):
    start = time.perf_counter()
    result = work()
    elapsed = time.perf_counter() - start
    del result  # freeing it is not counted
    return elapsed


def race(ours, theirs, rounds):
    times = [(seconds(ours), seconds(theirs)) for _ in range(rounds)]
    return tuple(map(min, zip(*times, strict=True)))


def row(work, peer, ours, theirs):
    print(
        f"{work:<34} {ours * 1e3:9.3f} ms  {peer:<12} {theirs * 1e3:9.1f} ms {theirs / ours:7.1f}x"
    )


def arithmetic(symbols):
    """Each k gives dims that were never built before, so no cache has the answer."""
    a, b, c = symbols("a b c")
    return [(a * b + k) * c + a for k in range(20_000)]


def arithmetic_in_a_new_context():
    with symdim.Context():
        return arithmetic(symdim.symbols)


def layers(width):
    """A chain of MatMuls, whose weights are initializers and Constant nodes in turn."""
    make = onnx.helper
    ends = [
        [make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", width])]
        for name in ("x0", f"x{LAYERS}")
    ]
    model = make.make_model(make.make_graph([], "layers", *ends))
    data = b"\1" * (4 * width * width)
    for i in range(LAYERS):
        weight = make.make_tensor(f"w{i}", onnx.TensorProto.FLOAT, [width, width], data, raw=True)
        if i % 2:
            model.graph.initializer.append(weight)
        else:
            model.graph.node.append(make.make_node("Constant", [], [f"w{i}"], value=weight))
        model.graph.node.append(make.make_node("MatMul", [f"x{i}", f"w{i}"], [f"x{i + 1}"]))
    return model


def peak_memory():
    """In KiB. This needs Linux."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def annotate_in_place(width):
    """onnx has no such option. The memory is what the first call adds to the process's peak."""
    model = layers(width)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak_memory()
    symdim.infer_shapes(model, in_place=True)
    memory = peak_memory() - before
    best = min(seconds(lambda: symdim.infer_shapes(model, in_place=True)) for _ in range(9))
    work = f"  in place, {4 * width * width * LAYERS >> 20:,} MiB of weights"
    print(f"{work:<34} {best * 1e3:9.3f} ms  and {memory:,} KiB of memory")


def compare_protos():
    model = layers(WIDTH)
    ours, theirs = race(
        lambda: symdim.infer_shapes(model),
        lambda: onnx.shape_inference.infer_shapes(model, data_prop=True),
        3,
    )
    row("a ModelProto, 400 MiB of weights", "onnx", ours, theirs)


def race_on(data):
    """onnx's side is its C++ call alone, with data propagation."""
    return race(
        lambda: symdim.infer_shapes(data), lambda: infer_bytes(data, False, False, True), 25
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    paths = sorted(parser.parse_args().models.glob("*.onnx"))
    times = race(arithmetic_in_a_new_context, lambda: arithmetic(symengine.symbols), 9)
    row("(a*b + k)*c + a for 20,000 k", "SymEngine", *times)
    compare_protos()
    for width in WIDTH, GREAT_WIDTH:
        annotate_in_place(width)
    ours, theirs = zip(*(race_on(path.read_bytes()) for path in paths), strict=True)
    row(f"bytes to bytes, {len(paths)} models", "onnx", sum(ours), sum(theirs))


if __name__ == "__main__":
    main()

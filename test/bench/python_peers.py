"""Times the Python package beside SymEngine's and onnx's. The two sides take turns, and each time
is the best of several."""

import argparse
import time
from pathlib import Path

import onnx
import symengine
from onnx.onnx_cpp2py_export.shape_inference import infer_shapes as infer_bytes

import symdim

WIDTH = 1024  # so that each weight has 4 MiB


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


def layers(count):
    """A chain of MatMuls, whose weights are initializers and Constant nodes in turn."""
    make = onnx.helper
    ends = [
        [make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", WIDTH])]
        for name in ("x0", f"x{count}")
    ]
    model = make.make_model(make.make_graph([], "layers", *ends))
    data = b"\1" * (4 * WIDTH * WIDTH)
    for i in range(count):
        weight = make.make_tensor(f"w{i}", onnx.TensorProto.FLOAT, [WIDTH, WIDTH], data, raw=True)
        if i % 2:
            model.graph.initializer.append(weight)
        else:
            model.graph.node.append(make.make_node("Constant", [], [f"w{i}"], value=weight))
        model.graph.node.append(make.make_node("MatMul", [f"x{i}", f"w{i}"], [f"x{i + 1}"]))
    return model


def compare_protos():
    model = layers(100)
    ours, theirs = race(
        lambda: symdim.infer_shapes(model),
        lambda: onnx.shape_inference.infer_shapes(model, data_prop=True),
        3,
    )
    row("a ModelProto, 400 MiB of weights", "onnx", ours, theirs)
    in_place = min(seconds(lambda: symdim.infer_shapes(model, in_place=True)) for _ in range(3))
    row("  in place", "onnx", in_place, theirs)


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
    ours, theirs = zip(*(race_on(path.read_bytes()) for path in paths), strict=True)
    row(f"bytes to bytes, {len(paths)} models", "onnx", sum(ours), sum(theirs))


if __name__ == "__main__":
    main()

"""Shows that time and memory grow with the size of a graph, and not with that of its weights."""

import subprocess
import sys
import tempfile
from pathlib import Path

from models import field, graph, model, node, tensor, value, varint, weights
from peers import best, figures

WEIGHTS, WEIGHT_SIZE = 375, 4 << 20


def block(x, y):
    """Ten nodes that split the last axis of `x` in two by shape arithmetic, and join it again."""
    return [
        node("Shape", [x], [f"{y}s"], end=1),
        node("Concat", [f"{y}s", "halves"], [f"{y}t"], axis=0),
        node("Reshape", [x, f"{y}t"], [f"{y}r"]),
        node("Transpose", [f"{y}r"], [f"{y}p"], perm=[0, 2, 1]),
        node("Softmax", [f"{y}p"], [f"{y}m"]),
        node("Flatten", [f"{y}m"], [f"{y}f"]),
        node("Add", [x, f"{y}f"], [f"{y}a"]),
        node("Relu", [f"{y}a"], [f"{y}u"]),
        node("Mul", [x, f"{y}u"], [f"{y}g"]),
        node("Identity", [f"{y}g"], [y]),
    ]


def towers(nodes, count):
    """`count` chains of blocks, each on an input with two dims of its own and one condition."""
    body, depth = [], nodes // count // 10
    for tower in range(count):
        for level in range(depth):
            body += block(f"x{tower}_{level}", f"x{tower}_{level + 1}")
    inputs = [value(f"x{tower}_0", [f"b{tower}", f"n{tower}"]) for tower in range(count)]
    outputs = [f"x{tower}_{depth}" for tower in range(count)]
    return model(graph(body, inputs, outputs, [tensor("halves", [2, -1])]))


def measure_graphs(build, folder):
    print("    nodes    dims  conditions   µs a node  bytes a node")
    for nodes in 10_000, 100_000, 1_000_000:
        for count in 1, nodes // 100:
            path = folder / "graph.onnx"
            path.write_bytes(towers(nodes, count))
            runs = [figures(build / "bench-native", "heap", path) for _ in range(3)]
            run = min(runs, key=lambda one: one["seconds"])
            print(
                f"{nodes:9} {2 * count:7} {run['conditions']:11}"
                f" {1e6 * run['seconds'] / nodes:11.2f} {run['heap'] / nodes:13.0f}"
            )


def write_heavy_model(path):
    """A chain of MatMuls whose weights are inline, written a weight at a time."""
    chain = [node("MatMul", f"x{i} w{i}", f"x{i + 1}") for i in range(WEIGHTS)]
    rest = graph(chain, [value("x0", ["batch", 1024])], [f"x{WEIGHTS}"])
    data = field(9, bytes(WEIGHT_SIZE))

    def weight(index):
        return field(5, weights(f"w{index}", [1024, 1024], extra=data))

    size = len(rest) + sum(len(weight(i)) for i in range(WEIGHTS))
    with path.open("wb") as file:
        file.write(field(1, 10) + field(8, field(2, 18)) + varint(7 << 3 | 2) + varint(size) + rest)
        file.writelines(map(weight, range(WEIGHTS)))


def peak_megabytes(*command):
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def measure_weights(build, folder):
    path, copy = folder / "heavy.onnx", folder / "copy.onnx"
    write_heavy_model(path)
    infer = [build / "symdim", "infer", path]

    def seconds(*command):
        def run():
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            copy.unlink(missing_ok=True)

        return best(run, 3)

    print(f"with {path.stat().st_size / 1e9:.1f} GB of inline weights:")
    print(f"  inferring  {seconds(*infer):6.3f} s {peak_megabytes(*infer):5.0f} MB")
    written, copied = seconds(*infer, "-o", copy), seconds("cp", "--reflink=never", path, copy)
    memory = peak_megabytes(*infer, "-o", copy)
    print(f"  writing    {written:6.3f} s {memory:5.0f} MB, {written / copied:.2f} times cp's time")


def main():
    build = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(dir=build) as folder:
        measure_graphs(build, Path(folder))
        measure_weights(build, Path(folder))


if __name__ == "__main__":
    main()

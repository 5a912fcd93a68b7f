"""Times `symdim.fold` beside onnxslim, and then what onnxruntime makes of the results."""

import argparse
import contextlib
import io
import math
import statistics
import tempfile
import time
from pathlib import Path

import llama
import numpy as np
import onnx
import onnxruntime
import onnxslim
from peers import best
from scale import towers

import symdim

ROUNDS, BURST = 4, 3
SIZES = 64, 32, 224, 16000, 16, 4, 2, 1  # tried in turn for a dim that is not the first of an input


def node_count(model):
    return sum(node.op_type != "Constant" for node in model.graph.node)


def with_weights(path):
    """Weights that are absent become noise."""
    model, rng = onnx.load(path, load_external_data=False), np.random.default_rng(0)
    constants = [attribute.t for node in model.graph.node for attribute in node.attribute]
    for tensor in [*model.graph.initializer, *constants]:
        if tensor.data_location == tensor.EXTERNAL:
            noise = rng.random(tensor.dims) / math.prod(tensor.dims[1:])
            tensor.raw_data = noise.astype(dtype_of(tensor.data_type)).tobytes()
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")
    return model


def dtype_of(number):
    return onnx.helper.tensor_dtype_to_np_dtype(number)


def variants(model):
    """The original, the slimmed and the folded model, and the seconds that those two took.

    Both read a file whose weights are beside it. Only symdim's time includes writing a file.
    """
    data = model.SerializeToString()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        source, targets = Path(folder, "in.onnx"), (Path(folder, f"{k}.onnx") for k in range(3))
        onnx.save(model, source, save_as_external_data=True, convert_attribute=True)
        ours = best(lambda: symdim.fold(source, next(targets)), 3)
        start = time.perf_counter()
        slimmed = onnxslim.slim(str(source))
        theirs = time.perf_counter() - start
    return [data, slimmed.SerializeToString(), symdim.fold(data)], theirs, ours


def session(data):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(data, options)


def feed_at(data, sizes):
    inputs = symdim.Model(data, sizes=sizes).inputs
    return {name: np.ones([int(d) for d in x.shape], x.dtype) for name, x in inputs.items()}


def some_feed(data):
    model = symdim.Model(data)
    batches = {str(x.shape[0]) for x in model.inputs.values() if len(x.shape) > 1}
    for size in SIZES:
        with contextlib.suppress(symdim.ImpossibleError):
            return feed_at(data, {name: 1 if name in batches else size for name in model.symbols})
    return None


def alternated(works, rounds, burst=1):
    """The least processor time of each. They take turns, and run `burst` times in a row, so that a
    model finds its own weights in the caches, as it does when it is served."""
    times = [math.inf] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            for _ in range(burst):
                start = time.process_time()
                work()
                times[index] = min(times[index], time.process_time() - start)
    return times


def loads_and_runs(models, feed, rounds, burst):
    loads = alternated([lambda data=data: session(data) for data in models], 3)
    sessions = [session(data) for data in models]
    runs = [lambda each=each: each.run(None, feed) for each in sessions]
    return loads, alternated(runs, rounds, burst)


def milliseconds(times):
    return " ".join(f"{1e3 * each:9.2f}" for each in times)


def compare(paths):
    print(f"{'':26}{'ms to load':^30}{'ms to run':^30}")
    print(f"{'':25}", *["original  onnxslim    symdim  "] * 2)
    theirs = ours = 0
    ratios = []
    for path in paths:
        try:
            models, slimming, folding = variants(with_weights(path))
            loads, runs = loads_and_runs(models, some_feed(models[0]), ROUNDS, BURST)
        except Exception as error:  # the peers' errors have no common base
            print(f"{path.stem:24} left out: {str(error)[:50]}")
            continue
        theirs, ours = theirs + slimming, ours + folding
        ratios.append((loads[2] / loads[0], runs[2] / runs[0], runs[2] / runs[1], path.stem))
        print(f"{path.stem:24}", milliseconds(loads), milliseconds(runs), flush=True)
    print(
        f"folding {len(ratios)} models: {ours:.2f} s; onnxslim {theirs:.0f} s, {theirs / ours:.0f}x"
    )
    for k, what in enumerate(
        ("load, to the original's", "run, to the original's", "run, to onnxslim's")
    ):
        mean = statistics.geometric_mean(each[k] for each in ratios)
        worst = max(ratios, key=lambda each, k=k: each[k])
        print(f"{what}: {mean:.2f}, at worst {worst[k]:.2f} ({worst[-1]})")


def measure_scale():
    for nodes in 10_000, 100_000, 1_000_000:
        data = towers(nodes, 1)
        seconds = best(lambda data=data: symdim.fold(data), 2)
        print(f"{nodes:9} nodes: {1e6 * seconds / nodes:.1f} µs a node")


def fused(data, folder):
    """The model after onnxruntime.transformers, and the operators that it fused."""
    from onnxruntime.transformers.optimizer import optimize_model

    (path := Path(folder, "in.onnx")).write_bytes(data)
    optimized = optimize_model(str(path), "bert", opt_level=0)
    counts = {op: count for op, count in optimized.get_fused_operator_statistics().items() if count}
    return optimized.model.SerializeToString(), counts


def measure_order(path):
    data = with_weights(path).SerializeToString()
    with tempfile.TemporaryDirectory() as folder:
        first, counts = fused(data, folder)
        nodes = node_count(onnx.load_from_string(symdim.fold(first)))
        print(f"{path.name}, fused and then folded: {nodes} nodes, {counts}")
        second, counts = fused(symdim.fold(data), folder)
        nodes = node_count(onnx.load_from_string(second))
        print(f"{path.name}, folded and then fused: {nodes} nodes, {counts}")


def measure_decoding():
    models, _, _ = variants(llama.exported())
    print("a Llama's nodes:", *[node_count(onnx.load_from_string(data)) for data in models])
    for past in 0, 32, 128:
        feed = feed_at(models[0], {"batch": 1, "seq": 1, "past": past, "total": past + 1})
        loads, runs = loads_and_runs(models, feed, 30, 20)
        label = f"decoding after {past}"
        print(f"{label:24}", milliseconds(loads), milliseconds(runs), f"{runs[1] / runs[2]:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    models = parser.parse_args().models
    measure_decoding()
    measure_order(Path("test/data/bert.onnx"))
    measure_scale()
    compare(sorted(models.glob("*.onnx")))


if __name__ == "__main__":
    main()

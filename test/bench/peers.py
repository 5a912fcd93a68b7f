"""Times symdim beside its peers on a folder of models. Each time is the best of several runs."""

import argparse
import contextlib
import io
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE = 10  # seconds


def best(work, rounds):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def figures(*command):
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def row(work, ours, peer, theirs):
    print(
        f"{work:<34} {ours * 1e3:9.3f} ms  {peer:<12} {theirs * 1e3:9.1f} ms {theirs / ours:7.1f}x"
    )


def time_onnx(data):
    """The C++ call alone: bytes in, bytes out, with data propagation."""
    from onnx.onnx_cpp2py_export.shape_inference import infer_shapes

    return best(lambda: infer_shapes(data, False, False, True), 15)


def time_onnxruntime(data):
    """None if it crashes or runs out of patience. Parsing the bytes is not counted."""
    import onnx
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

    def interrupt(*_):
        raise KeyboardInterrupt

    model = onnx.load_from_string(data)
    signal.signal(signal.SIGALRM, interrupt)
    signal.alarm(PATIENCE)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            return best(lambda: SymbolicShapeInference.infer_shapes(model, auto_merge=True), 2)
    except (Exception, KeyboardInterrupt):
        return None
    finally:
        signal.alarm(0)


def time_process(symdim, model):
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]

    def spawn():
        child = os.posix_spawn(symdim, [symdim, "infer", model], {}, file_actions=quiet)
        assert os.waitpid(child, 0)[1] == 0

    return best(spawn, 50)


def compare_models(build, models):
    native, ours, onnx, runtime = build / "bench-native", {}, {}, {}
    for model in models:
        ours[model] = figures(native, "infer", model)
        onnx[model] = time_onnx(model.read_bytes())
        runtime[model] = time_onnxruntime(model.read_bytes())
    total = sum(one["infer"] for one in ours.values())
    row(f"read, infer, write {len(models)} models", total, "onnx", sum(onnx.values()))
    finished = [model for model in models if runtime[model]]
    if finished:
        times = sum(ours[m]["infer"] for m in finished), sum(runtime[m] for m in finished)
        row(f"the {len(finished)} that onnxruntime finishes", times[0], "onnxruntime", times[1])
    largest = max(models, key=lambda model: ours[model]["fields"])
    print(f"on {largest.name}:")
    peer = time_onnx(largest.read_bytes())
    row("  the whole process", time_process(build / "symdim", largest), "onnx", peer)
    if evaluate := figures(native, "evaluate", largest)["evaluate"]:
        row("  all shapes at a new size", evaluate, "onnx", peer)
    walk = sum(one["walk"] for one in ours.values())
    print(f"the floor, walking every protobuf field of the models: {walk * 1e3:.3f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("models", type=Path)
    arguments = parser.parse_args()
    build, models = arguments.build.resolve(), sorted(arguments.models.resolve().glob("*.onnx"))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # onnxruntime saves each model that it fails on
        compare_models(build, models)
    algebra = figures(build / "bench-algebra")
    row("products of sums, built twice", algebra["symdim"], "SymEngine", algebra["symengine"])
    row("  on pages fresh from the system", algebra["trimmed"], "SymEngine", algebra["symengine"])


if __name__ == "__main__":
    main()

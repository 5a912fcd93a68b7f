"""Checks that a model which symdim wrote, by whatever command, behaves as the original does."""

import numpy as np
from runtime import Invalid, execute


def difference(expected, found, exact=False):
    """How the results of two runs differ, or None. Either may be the text of a failure."""
    if isinstance(expected, str) or isinstance(found, str):
        return found if isinstance(found, str) else expected
    for name, array in expected.items():
        other = found.get(name)
        if other is None or (other.dtype, other.shape) != (array.dtype, array.shape):
            became = "missing" if other is None else f"{other.dtype} {list(other.shape)}"
            return f"{name} was {array.dtype} {list(array.shape)} and is {became}"
        if array.tobytes() != other.tobytes() and (exact or not close(array, other)):
            return f"{name} held {array.ravel()[:8].tolist()}, now {other.ravel()[:8].tolist()}"
    return None


def close(array, other):
    """Known shapes let onnxruntime choose kernels that round differently."""
    return array.dtype.kind == "f" and np.allclose(array, other, 1e-4, 1e-4, equal_nan=True)


def forms(result):
    """A run's types and shapes, or the text of its failure."""
    return result if isinstance(result, str) else [(x.dtype, x.shape) for x in result.values()]


def attempt(worker, model, feeds, optimize, fill=0):
    """Whether the model loads, and the result of each run."""
    try:
        return True, execute(worker, model, feeds, optimize, fill)
    except Invalid as error:
        return False, [str(error)] * len(feeds)


def harm(worker, original, written, runs, counts, made="written"):
    """Yields the first harm with optimizations off, or else on.

    The original is loaded only if the written model departs from the outputs in `run.values`.
    """
    feeds = [run.feeds for run in runs]
    names = [output.name for output in original.graph.output]
    expected = [{name: run.values[name] for name in names} for run in runs]
    for optimize, mode in (False, "unoptimized"), (True, "optimized"):
        loads, after = attempt(worker, written, feeds, optimize)
        counts[f"runs of a {made} model, {mode}"] += len(runs)
        exact = made == "folded" and not optimize
        if not any(difference(*pair, exact) for pair in zip(expected, after, strict=True)):
            continue
        loaded, before = attempt(worker, original.SerializeToString(), feeds, optimize)
        if loaded and not loads:
            yield f"{made} model does not load, {mode}", after[0]
            return
        _, probes = attempt(worker, original.SerializeToString(), feeds, False, fill=0x45)
        for run, right, old, probe, new in zip(runs, expected, before, probes, after, strict=True):
            if difference(right, old):
                counts["runs in which the original disagrees with itself"] += 1
            elif forms(old) == forms(probe) == forms(new) and difference(right, probe):
                counts["runs in which the original gives memory that it never wrote"] += 1
            elif text := difference(old, new, exact):
                what = "fails" if isinstance(new, str) else "gives other outputs"
                yield f"{made} model {what}, {mode}", f"{run}: {text}"
                return

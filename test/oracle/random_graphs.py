#!/usr/bin/env python3
"""Checks `symdim infer` against onnxruntime on random graphs with dynamic dims.

Each graph runs at several sizes. Wherever a run succeeds within symdim's assumptions, every type,
rank, dim and element that symdim states must match, each unk__N must have one value, and every
condition must hold. The same goes for `--set` at those sizes. A graph depends only on its seed.
"""

import argparse
import itertools
import json
import multiprocessing
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import control  # noqa: F401 (adds recipes)
import layers  # noqa: F401
import numpy as np
import onnx
from builder import Builder, Invalid, load, make_model, run, sample
from recipes import RECIPES

OPSETS = 9, 10, 11, 12, 13, 13, 15, 17, 17, 18, 18, 19, 20, 21, 23
DIMS = "a", "b", "c", "d"
RUNS = 8
ONNXRUNTIME_SECONDS = 1  # of processor time, for one seed
SYMDIM_SECONDS = 20
SEEDS_PER_WORKER = 50
MEMORY = 3 << 30


class Case:
    """A random graph, and the sizes to try it at: first those at which it is known to run."""

    def __init__(self, seed):
        self.seed = seed
        rng = random.Random(seed)
        g = Builder(rng, rng.choice(OPSETS))
        known = {name: g.pick(1, 2, 3, 4, 4, 5, 6, 6, 8, 9, 12) for name in DIMS}
        self.inputs = {}
        for _ in range(g.pick(1, 2, 2, 3)):
            dims = [g.pick(*DIMS, *DIMS, 1, 2, 3, 4) for _ in range(g.pick(1, 2, 2, 3, 3, 4))]
            g.tensors.append(g.value(self.data(dims, known)))
            self.inputs[g.tensors[-1].name] = dims
        declared = [x.declared(self.inputs[x.name]) for x in g.tensors]
        for _ in range(rng.randint(2, 7)):
            x = g.tensors[-1] if g.chance(0.7) else g.pick(*g.tensors)
            g.tensors.append(g.attempt(RECIPES, x))
        self.outputs = [name for node in g.nodes for name in node.output]
        self.model = make_model(g.nodes, declared, self.outputs, g.opset)

        names = [name for name in DIMS if any(name in dims for dims in self.inputs.values())]
        self.may_be_zero = [name for name in names if g.chance(0.25)]
        self.sizes = [{name: known[name] for name in names}]
        for _ in range(RUNS - 1):
            change = g.pick(0.4, 1)
            self.sizes.append(
                {n: self.any_size(g, n) if g.chance(change) else known[n] for n in names}
            )

    def any_size(self, g, name):
        if name in self.may_be_zero and g.chance(0.4):
            return 0
        return g.pick(1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 17)

    def data(self, dims, sizes):
        return sample([sizes.get(dim, dim) for dim in dims], self.seed)

    def runs(self):
        """Each binding of sizes, with every value of the graph or None if it fails."""
        session = load(self.model)
        for sizes in self.sizes:
            feeds = {name: self.data(dims, sizes) for name, dims in self.inputs.items()}
            try:
                yield sizes, dict(zip(self.outputs, run(session, feeds), strict=True))
            except Invalid:
                yield sizes, None


def evaluate(formula, sizes):
    """A dim or condition, or None if it holds an unknown that no tensor reveals.

    One that divides by zero is False: it neither holds nor is any size.
    """
    if not isinstance(formula, str):
        return formula
    try:
        return eval(formula, {"__builtins__": {}, "min": min, "max": max}, sizes)
    except NameError:
        return None
    except ZeroDivisionError:
        return False


def mismatches(answer, sizes, values):
    """What a run disproves among the stated tensors. Adds the unknowns to `sizes`."""

    def differ(stated, actual):
        if len(stated) != len(actual):
            return True
        for formula, number in zip(stated, actual, strict=True):
            if isinstance(formula, str) and formula.startswith("unk__"):
                sizes.setdefault(formula, int(number))
        found = [evaluate(formula, sizes) for formula in stated]
        wrong = [a is False or a not in (None, b) for a, b in zip(found, actual, strict=True)]
        return any(wrong)

    for name, array in values.items():
        tensor = answer["tensors"].get(name, {})
        if not isinstance(array, np.ndarray):
            continue
        if tensor.get("type") not in (None, array.dtype.name):
            yield f"{name} is {array.dtype.name}, not {tensor['type']}"
        if tensor.get("shape") is not None and differ(tensor["shape"], array.shape):
            yield f"{name} has shape {list(array.shape)}, not {tensor['shape']}"
        if tensor.get("value") is not None and differ(tensor["value"], array.ravel().tolist()):
            yield f"{name} holds {array.ravel().tolist()}, not {tensor['value']}"


def within_assumptions(answer, sizes):
    return all(evaluate(assumption, sizes) for assumption in answer["assumes"])


def false_conditions(answer, sizes):
    conditions = [entry["condition"] for entry in answer["requires"]]
    return [condition for condition in conditions if evaluate(condition, sizes) is False]


def judge(answer, sizes, values):
    """What a run disproves, or None if it is not known to be within the assumptions."""
    sizes = dict(sizes)
    faults = list(mismatches(answer, sizes, values))
    faults += [f"it ran without {condition}" for condition in false_conditions(answer, sizes)]
    return faults if within_assumptions(answer, sizes) else None


def infer(symdim, case, path, bound):
    """symdim's options, and its answer or else the text of its failure."""
    options = [f"--range={name}=0:" for name in case.may_be_zero]
    options += [f"--set={name}={size}" for name, size in bound.items()]
    command = [symdim, "infer", path, "--json", *options]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=SYMDIM_SECONDS
        )
    except subprocess.TimeoutExpired:
        return " ".join(options), "no answer in time"
    failure = f"exit status {done.returncode}: {done.stderr.strip()}"
    return " ".join(options), failure if done.returncode else json.loads(done.stdout)


def refusal_is_right(symdim, case, good, path, failure):
    """Whether every run that succeeded breaks what symdim assumed before the node it refused."""
    refused = re.match(r"exit status 1: .*?node '(\w+)'", failure)
    if not refused:
        return False
    graph = case.model.graph
    nodes = list(itertools.takewhile(lambda node: refused[1] not in node.output, graph.node))
    outputs = [name for node in nodes for name in node.output]
    start = path.with_suffix(".start.onnx")
    onnx.save(make_model(nodes, graph.input, outputs, case.model.opset_import[0].version), start)
    _, answer = infer(symdim, case, start, {})
    start.unlink()
    return isinstance(answer, dict) and all(judge(answer, *run) is None for run in good)


def check(symdim, case, runs, path, counts):
    """Yields what symdim gets wrong about a case."""
    good = [run for run in runs if run[1]]
    trials = [({}, runs), (good[0][0], good[:1]), (good[-1][0], good[-1:])]
    for bound, tried in trials:
        options, answer = infer(symdim, case, path, bound)
        if isinstance(answer, str):
            if tried is runs and refusal_is_right(symdim, case, good, path, answer):
                counts["graphs that run only outside the assumptions"] += 1
            else:
                yield f"{options}: {answer}"
            continue
        if tried is runs:  # also set one dim alone, at sizes that the assumptions cover
            covered = [run for run in good if within_assumptions(answer, run[0])][-1:]
            trials += [(dict([*sizes.items()][:1]), covered) for sizes, _ in covered if sizes]
        for sizes, values in tried:
            if not values:
                counts["runs that failed"] += 1
                counts["runs that failed as foretold"] += bool(false_conditions(answer, sizes))
            elif (faults := judge(answer, sizes, values)) is None:
                counts["runs outside the assumptions"] += 1
            else:
                counts.update({"runs compared": 1, "tensors compared": len(values)})
                yield from (f"{options} at {sizes}: {fault}" for fault in faults)


def examine(symdim, seed, folder):
    """What was compared for a seed, and the first fault, whose graph then stays in the folder."""
    counts, path = Counter(graphs=1), folder / f"{seed}.onnx"
    try:
        case = Case(seed)
        runs = list(case.runs())
        Builder.expect(any(values for _, values in runs))
    except Invalid:
        return Counter({"seeds that onnxruntime refused": 1}), None
    onnx.save(case.model, path)
    fault = next(check(symdim, case, runs, path, counts), None)
    if not fault:
        path.unlink()
    return counts, fault


def work(symdim, seeds, folder, pipe):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, ONNXRUNTIME_SECONDS)
        pipe.send(examine(symdim, seed, folder))


def outcomes(symdim, first, folder):
    """Examines one seed after another, in workers, since some sizes crash or hang onnxruntime."""
    context = multiprocessing.get_context("fork")
    while True:
        seeds = range(first, first + SEEDS_PER_WORKER)
        ours, theirs = context.Pipe()
        worker = context.Process(target=work, args=(symdim, seeds, folder, theirs))
        worker.start()
        theirs.close()
        try:
            for seed in seeds:
                yield seed, *ours.recv()
        except EOFError:
            worker.join()
            if worker.exitcode > 0:
                sys.exit(f"seed {seed}: the check itself failed")
            yield seed, Counter({"seeds that crashed or hung onnxruntime": 1}), None
        finally:
            worker.kill()
            worker.join()
        first = seed + 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symdim", help="the command to check")
    parser.add_argument("--count", type=int, default=1000, help="how many graphs to compare")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", type=Path, help="an existing folder for graphs with a fault")
    arguments = parser.parse_args()

    totals = Counter(faults=0)
    Builder(None, max(OPSETS)).node("Neg", 1)  # so that no worker pays for onnxruntime's start
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        for seed, counts, fault in outcomes(arguments.symdim, arguments.seed, folder):
            totals.update(counts, faults=int(bool(fault)))
            if fault:
                print(f"seed {seed}: {fault}"[:1000], flush=True)
            if totals["graphs"] >= arguments.count:
                break
    for name, count in sorted(totals.items()):
        print(f"{count:10} {name}")
    return 1 if totals["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())

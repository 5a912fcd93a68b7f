#!/usr/bin/env python3
"""Checks `symdim infer` and `symdim fold` against onnxruntime on random graphs with dynamic dims.

Each graph runs at several sizes, on data in which selections find nothing, one and many. Unless a
run's input sizes break a listed assumption, every type, dim, element and condition that symdim
states must fit it, and the model that symdim writes must give the same outputs, with optimizations
off and on. Another order of the nodes, or an unconnected branch, must change no answer. The
folded model must give the same outputs too, and refuse the sizes that break a condition.
"""

import argparse
import itertools
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import claims
import folding
import invariance
import numpy as np
import onnx
from behaviour import harm
from builder import Builder, is_control_flow
from cases import (
    OPSETS,
    exposed,
    make_case,
    with_declared_ports,
    with_declared_values,
    with_fixed_inputs,
)
from runtime import CRASH, Crashed, Invalid, Worker, execute
from tracing import Trace, traces

SYMDIM_SECONDS = 20
BRANCHES = 8  # for each opset


@dataclass
class Run:
    """A run that succeeded."""

    number: int
    sizes: dict
    feeds: dict
    values: dict
    trace: Trace | None

    def __str__(self):
        return f"run {self.number} at {self.sizes}"


class Oracle:
    def __init__(self, symdim, folder, folds=True):
        self.symdim, self.folder, self.folds = symdim, folder, folds
        self.maker, self.runner = Worker(), Worker()  # apart, so that the maker keeps its sessions
        self.branches = {}
        self.counts = Counter()

    def infer(self, model, options, verb="infer"):
        """symdim's answer, or else the text of its failure."""
        path = self.folder / "model.onnx"
        path.unlink(missing_ok=True)  # some file systems flush a file that is written over
        path.write_bytes(model.SerializeToString())
        command = [self.symdim, verb, path, "--json", *options]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, check=False, timeout=SYMDIM_SECONDS
            )
        except subprocess.TimeoutExpired:
            return "no answer in time"
        failure = f"exit status {done.returncode}: {done.stderr.strip()}"
        return failure if done.returncode else json.loads(done.stdout)

    def runs(self, case, model):
        results = execute(self.runner, exposed(model).SerializeToString(), case.feeds)
        self.counts["runs left out, as onnxruntime crashed or hung"] += results.count(CRASH)
        good = [k for k, result in enumerate(results) if isinstance(result, dict)]
        if not good:
            raise Crashed if CRASH in results else Invalid
        found = traces(self.maker, case, [case.feeds[k] | results[k] for k in good])
        return [
            Run(k, case.sizes[k], case.feeds[k], results[k], trace)
            for k, trace in zip(good, found, strict=True)
        ]

    def prepare(self, case):
        """The model to check, which may declare true shapes, and its runs."""
        model, runs = case.model, self.runs(case, case.model)
        traced = all(run.trace for run in runs)
        if traced and any(map(is_control_flow, model.graph.node)) and chosen(case, "ports", 0.5):
            seen = defaultdict(list)
            for run in runs:
                for name, shape in run.trace.ports:
                    seen[name].append((run.sizes, shape))
            model = with_declared_ports(case, seen)
            numbers = {run.number for run in runs}  # the shapes are true of these alone
            runs = [run for run in self.runs(case, model) if run.number in numbers]
            Builder.expect(runs)
            self.counts["graphs that declare their bodies' ports"] += 1
        if chosen(case, "values", 0.25):
            model = with_declared_values(case, model, runs)
            self.counts["graphs that declare inner values"] += 1
        for run in runs:
            run.trace = run.trace or Trace()
            self.counts.update(f"runs with {event}" for event in run.trace.events)
        return model, runs

    def write(self, model, options, verb="infer"):
        """The answer, and the written model if there is one."""
        path = self.folder / "written.onnx"
        path.unlink(missing_ok=True)
        answer = self.infer(model, [*options, "-o", path], verb)
        return answer, None if isinstance(answer, str) else path.read_bytes()

    def soundness(self, model, runs, answer, written):
        if isinstance(answer, str):
            yield "refusal" if answer.startswith("exit status 1:") else "failure", answer
            return
        yield from claims.assumptions_about_data(answer)
        covered = [run for run in runs if not claims.excused(answer, run.sizes)]
        self.counts["runs outside the assumptions"] += len(runs) - len(covered)
        self.counts["runs compared"] += len(covered)
        for run in covered:
            if fault := claims.disproved(answer, run):
                yield fault[0], f"{run}: {fault[1]}"
        if covered:
            yield from harm(self.runner, model, written, covered, self.counts)

    def branch(self, case):
        """A case with names of its own that symdim accepts, or None."""
        key = case.seed % BRANCHES, case.opset
        if key not in self.branches:
            try:
                (branch,) = self.maker.call(make_case, str(key), case.opset, "efgh", "w")
                accepted = isinstance(self.infer(branch.model, branch.ranges), dict)
                self.branches[key] = branch if accepted else None
            except (Invalid, Crashed):
                self.branches[key] = None
        return self.branches[key]

    def variants(self, case, model):
        """(label, model, options) for what must give the same answer; each builds on the last."""
        model = invariance.shuffled(model, case.random("order"))
        yield "order", model, case.ranges
        if branch := self.branch(case):
            model = invariance.joined(model, branch.model, case.random("branch"))
            yield "branch", model, case.ranges + branch.ranges

    def variance(self, case, model, answer):
        """Tries all the changes at once, and one by one only to name that at fault."""
        fault = None
        for label, variant, options in reversed(list(self.variants(case, model))):
            if not (change := invariance.change(case, answer, self.infer(variant, options))):
                break
            fault = f"invariance: {label} changes {change[0]}", change[1]
        return [fault] if fault else []

    def faults(self, case):
        """The first fault of each kind."""
        model, runs = self.prepare(case)
        answer, written = self.write(model, case.ranges)
        faults = [
            *self.soundness(model, runs, answer, written),
            *self.variance(case, model, answer),
            *folding.faults(self, model, runs, fold_ranges(case), refused(case, answer)),
        ]
        if bound := fixed_sizes(case, runs):
            self.counts["graphs also inferred with --set"] += 1
            matching = [run for run in runs if bound.items() <= run.sizes.items()]
            answer, written = self.write(model, case.ranges + set_options(bound))
            # What onnxruntime makes of fixed inputs alone is no doing of symdim's.
            fixed, options = with_fixed_inputs(model, bound), case.ranges + set_options(bound)
            found = [
                *self.soundness(fixed, matching, answer, written),
                *folding.faults(self, fixed, matching, options, [], model),
            ]
            faults += [(f"{kind}, with --set", f"{bound} set: {text}") for kind, text in found]
        return dict(reversed(faults))

    def examine(self, seed):
        """The case and its faults. Counts what it covered, or why it was skipped."""
        self.counts = Counter()
        try:
            (case,) = self.maker.call(make_case, seed)
            faults = self.faults(case)
        except Invalid:
            return None, {}, Counter({"seeds skipped, as onnxruntime runs them at no size": 1})
        except Crashed:
            return None, {}, Counter({"seeds skipped, as onnxruntime crashed or hung": 1})
        counts, self.counts = self.counts + Counter(graphs=1), Counter()
        if any(kind.startswith(("written", "folded")) for kind in faults):
            self.runner.stop()  # an earlier model may have corrupted its memory
            again = self.faults_if_it_runs(case)
            counts["faults that a fresh onnxruntime does not repeat"] += len(faults.keys() - again)
            faults = again
        return case, faults, counts

    def faults_if_it_runs(self, case):
        try:
            return self.faults(case)
        except (Invalid, Crashed):
            return {}

    def shrunk(self, case, kind):
        """The smallest part of the graph, of those that compute one value, that shows the fault."""
        nodes = [node for node in case.model.graph.node if node.op_type != "Constant"]
        names = [name for node in nodes for name in node.output if name in case.built_shapes]
        parts = sorted(map(case.only, names), key=lambda part: part.model.ByteSize())
        return next((part for part in parts if kind in self.faults_if_it_runs(part)), case)

    def save(self, case, kind, folder):
        """Writes all that is needed to see a fault again."""
        case = self.shrunk(case, kind)
        model, runs = self.prepare(case)
        folder.mkdir(parents=True, exist_ok=True)
        onnx.save(model, folder / "model.onnx")
        for run in runs:
            np.savez(folder / f"run{run.number}.npz", **run.feeds)
        bound = fixed_sizes(case, runs) if kind.endswith("--set") else {}
        verb = "fold" if kind.startswith("fold") else "infer"
        ranges = fold_ranges(case) if verb == "fold" and not bound else case.ranges
        commands = [("model", ranges + set_options(bound))]
        if kind.startswith("invariance"):
            for label, variant, options in self.variants(case, model):
                onnx.save(variant, folder / f"{label}.onnx")
                commands.append((label, options))
        lines = [f"{kind}: {self.faults_if_it_runs(case).get(kind)}"]
        lines += [shlex.join(["symdim", verb, f"{x}.onnx", *options]) for x, options in commands]
        (folder / "fault.txt").write_text("\n".join([*lines, onnx.printer.to_text(model), ""]))


def chosen(case, purpose, probability):
    return case.random(purpose).random() < probability


def fold_ranges(case):
    """Folding must allow for a 0 that it is not told of."""
    return case.ranges if chosen(case, "ranges", 0.5) else []


def refused(case, answer):
    """The sizes and feeds that break a condition."""
    conditions = [] if isinstance(answer, str) else claims.required(answer)
    runs = zip(case.sizes, case.feeds, strict=True)
    return [(sizes, feeds) for sizes, feeds in runs if claims.broken(conditions, sizes)]


def fixed_sizes(case, runs):
    """For some cases, one or all of a run's sizes."""
    rng = case.random("sizes")
    bound = list(rng.choice(runs).sizes.items())[: rng.choice((1, None))]
    return dict(bound) if chosen(case, "set", 0.3) else {}


def set_options(sizes):
    return [f"--set={name}={size}" for name, size in sizes.items()]


def survey(oracle, arguments):
    totals, seeds = Counter(), defaultdict(list)
    for seed in itertools.count(arguments.seed):
        case, faults, counts = oracle.examine(seed)
        totals.update(counts)
        totals["graphs with a fault"] += bool(faults)
        for kind, text in faults.items():
            print(f"seed {seed}: {kind}: {' '.join(text.split())}"[:600], flush=True)
            seeds[kind].append(seed)
            if arguments.keep:
                name = re.sub(r"\W+", "-", kind)
                oracle.save(case, kind, arguments.keep / f"{seed}-{name}")
        if totals["graphs"] >= arguments.count:
            break
    return totals, seeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symdim", help="the command to check")
    parser.add_argument("--count", type=int, default=1000, help="how many graphs to compare")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--keep", type=Path, help="a folder for each fault's shrunk model and feeds"
    )
    parser.add_argument("--no-fold", dest="fold", action="store_false", help="check infer alone")
    arguments = parser.parse_args()

    Builder(None, max(OPSETS)).node("Neg", 1)  # so that no worker pays for onnxruntime's start
    with tempfile.TemporaryDirectory() as folder:
        totals, seeds = survey(Oracle(arguments.symdim, Path(folder), arguments.fold), arguments)
    for name, count in sorted(totals.items()):
        print(f"{count:10} {name}")
    for kind, found in sorted(seeds.items()):
        print(f"{len(found):10} FAULT {kind}; seeds {' '.join(map(str, found[:5]))}")
    return 1 if seeds else 0


if __name__ == "__main__":
    sys.exit(main())

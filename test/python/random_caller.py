"""Calls the extension at random, with what its earlier calls gave."""

import os
import random
import re
import weakref

from support import ROOT, chain

from symdim import _core

ROWS = re.findall(
    r'^[A-Z]+\((\w+), "(\w+)"(?:, (\w+))?',
    (ROOT / "lib/python/core/functions.def").read_text(),
    re.MULTILINE,
)
LETTERS = {"dim": "d", "cond": "c", "tensor": "t", "reshape": "p", "node": "n"}
INTS = [0, 0, 0, 1, 1, 1, 2, 2, 3, 7, 9, 10, -1, -2, 65, 2**31 - 1, -(2**63), 2**64]
TEXTS = ["", "", "", "A", "A", "n", "t1", "n > 2", "Reshape", "Concat", "axis", "\udcff", "\0"]
PATH_AT = {"model_open": 0, "model_save": 2, "model_fold": 2}  # which argument names a file


class RandomCaller:
    def __init__(self, seed, folder):
        """It reads and writes files only in `folder`."""
        self.rng, self.cx, self.succeeded = random.Random(seed), _core.Context(), set()
        self.folder = folder
        self.parameters = {name: letters for name, letters, _ in ROWS if name != "register_rule"}
        self.names = list(self.parameters)
        self.results = {name: LETTERS.get(kind) for name, _, kind in ROWS}
        self.results.update(
            model_from_bytes="m", reshape_in_order="p", join_facts="A", evaluator_new="e"
        )
        self.pools = {letter: [None] for letter in "dctpmnrAe"}
        self.pools.update(
            i=INTS, l=INTS, s=TEXTS, b=[chain(["n"], "A", "Relu", domain=""), b"\xff"]
        )
        self.calls_left = 0
        caller = weakref.proxy(self)
        _core.register_rule(self.cx, "", "A", lambda node: caller.run_rule(node))  # noqa: PLW0108

    def argument(self, letter):
        pick, size = self.rng.choice, self.rng.choice([0, 1, 1, 1, 2, 2, 3, 70])
        if letter in "SDL":
            return tuple(self.argument("l" if letter == "L" else "d") for _ in range(size))
        if letter == "T":
            return tuple(self.argument(pick("cccmAd")) for _ in range(size % 4))
        if letter == "A" and pick([True, False]):
            return None
        if letter in "FG":
            return tuple(pick([1.0, 0.5, 1e300, float("nan")]) for _ in range(size))
        return pick(self.pools["d" if letter == "u" else letter])

    def call(self):
        name = self.rng.choice(self.names)
        arguments = list(map(self.argument, self.parameters[name]))
        if name == "decide":
            arguments[-1] %= 1000  # the budget
        if (at := PATH_AT.get(name)) is not None and arguments[at]:
            arguments[at] = os.path.join(self.folder, arguments[at])
        try:
            result = getattr(_core, name)(self.cx, *arguments)
        except (_core.Failure, TypeError, ValueError, OverflowError, RuntimeError):
            return
        self.succeeded.add(name)
        if letter := self.results[name]:
            self.pools[letter] = [*self.pools[letter][-5:], result]

    def call_many(self, count):
        while count and self.calls_left:
            count, self.calls_left = count - 1, self.calls_left - 1
            self.call()

    def run_rule(self, node):
        self.pools["r"] = [self.pools["r"][-1], node]
        self.call_many(40)
        return self.rng.choice([None, None, None, b"no", "not bytes"])

    def make_calls(self, count):
        self.calls_left = count
        self.call_many(count)

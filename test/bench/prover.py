"""Times symdim and z3, each in its own process, on the same claims.

usage: prover.py DRIVER CLAIMS

CLAIMS has a JSON object on each line: {"assume": ["h % 2 == 0"], "claim": "h//2*2 == h"}.
"""

import ast
import json
import math
import operator
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field

import z3

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
# z3's own, which are C's for a dividend that is not negative.
TRUNCATIONS = {"truncdiv": operator.truediv, "truncmod": operator.mod}


@dataclass
class Case:
    facts: list
    claim: str
    lows: dict = field(default_factory=dict)  # of the names that are not at least 1


@dataclass
class Answer:
    verdict: str
    seconds: float
    point: dict


def ask_symdim(driver, cases):
    lines = (
        "\t".join([*(f"@{name} {low}" for name, low in case.lows.items()), *case.facts, case.claim])
        for case in cases
    )
    done = subprocess.run(
        [driver], input="\n".join(lines), stdout=subprocess.PIPE, text=True, check=True
    )
    answers = []
    for verdict, seconds, *pairs in map(str.split, done.stdout.splitlines()):
        point = {name: int(value) for name, value in (pair.split("=") for pair in pairs)}
        answers.append(Answer(verdict, float(seconds), point))
    return answers


class Translation:
    """A case in z3's terms, with Python's rounding and short circuits."""

    def __init__(self, case):
        self.names = {}
        self.holds, self.defined = self.read(case.claim)
        self.facts = [part for fact in case.facts for part in self.read(fact)]
        lows = {name: case.lows.get(name, 1) for name in self.names}
        self.facts += [self.names[name] >= low for name, low in lows.items() if low > -math.inf]

    def read(self, text):
        """The condition's truth, and that it divides by no zero."""
        needs = []
        return self.term(ast.parse(text, mode="eval").body, needs), z3.And(needs)

    def term(self, node, needs):
        match node:
            case ast.Constant(value):
                return z3.IntVal(value)
            case ast.Name(name):
                return self.names.setdefault(name, z3.Int(name))
            case ast.UnaryOp(op, operand):
                value = self.term(operand, needs)
                return z3.Not(value) if isinstance(op, ast.Not) else z3.simplify(-value)
            case ast.IfExp(test, body, orelse):
                taken, first, second = self.term(test, needs), [], []
                a, b = self.term(body, first), self.term(orelse, second)
                needs.append(z3.If(taken, z3.And(first), z3.And(second)))
                return z3.If(taken, a, b)
            case ast.Call(ast.Name(name), [left, right]):
                a, b = self.term(left, needs), self.term(right, needs)
                if name in TRUNCATIONS:
                    needs.append(b != 0)
                    return z3.If(a >= 0, TRUNCATIONS[name](a, b), -TRUNCATIONS[name](-a, b))
                return z3.If(a < b if name == "min" else a > b, a, b)
            case ast.BinOp(left, op, right):
                return self.arithmetic(self.term(left, needs), op, self.term(right, needs), needs)
            case ast.Compare(left, [op], [right]):
                return OPERATORS[type(op)](self.term(left, needs), self.term(right, needs))
            case ast.Compare(left, [op, *ops], [middle, *rest]):
                links = [ast.Compare(left, [op], [middle]), ast.Compare(middle, ops, rest)]
                return self.term(ast.BoolOp(ast.And(), links), needs)
            case ast.BoolOp(op, [first, *rest]):
                second, later = rest[0] if len(rest) == 1 else ast.BoolOp(op, rest), []
                a, b = self.term(first, needs), self.term(second, later)
                both = isinstance(op, ast.And)
                needs.append(z3.Implies(a if both else z3.Not(a), z3.And(later)))
                return z3.And(a, b) if both else z3.Or(a, b)
        raise ValueError(f"cannot translate {ast.unparse(node)}")

    @staticmethod
    def arithmetic(a, op, b, needs):
        if type(op) in OPERATORS:
            return OPERATORS[type(op)](a, b)
        needs.append(b != 0)
        # z3 rounds down only for a positive divisor.
        positive = z3.is_int_value(b) and b.as_long() > 0
        if isinstance(op, ast.Mod):
            return a % b if positive else z3.If(b > 0, a % b, -(-a % -b))
        return a / b if positive else z3.If(b > 0, a / b, -a / -b)

    def check(self, *goals, milliseconds=1000):
        solver = z3.Solver()
        solver.set(timeout=milliseconds)
        solver.add(*self.facts, *goals)
        return solver.check()


def ask_z3(case):
    problem = Translation(case)
    goal = z3.Not(z3.And(problem.holds, problem.defined))
    start = time.process_time()
    verdict = {"unsat": "proved", "sat": "refuted"}.get(str(problem.check(goal)), "unknown")
    return Answer(verdict, time.process_time() - start, {})


def main(driver, path):
    with open(path, encoding="utf-8") as lines:
        cases = [Case(row["assume"], row["claim"]) for row in map(json.loads, lines)]
    results = {"symdim": ask_symdim(driver, cases), "z3": [ask_z3(case) for case in cases]}
    totals = {}
    print(f"{len(cases)} claims   proved  refuted  unknown   median us   total ms")
    for name, answers in results.items():
        count = Counter(answer.verdict for answer in answers)
        times = sorted(answer.seconds for answer in answers)
        totals[name] = sum(times)
        print(
            f"{name:10}{count['proved']:9}{count['refuted']:9}{count['unknown']:9}"
            f"{times[len(times) // 2] * 1e6:12.0f}{totals[name] * 1e3:11.1f}"
        )
    print(f"z3 takes {totals['z3'] / totals['symdim']:.0f} times as long")
    clashes = [
        case
        for case, ours, theirs in zip(cases, *results.values(), strict=True)
        if {ours.verdict, theirs.verdict} == {"proved", "refuted"}
    ]
    return f"they disagree on {clashes}" if clashes else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)

"""Checks symdim's verdicts on random claims: proofs and contradictions against z3, and
counterexamples against Python itself.

usage: random_claims.py DRIVER COUNT SEED
"""

import math
import random
import sys
from collections import Counter

import z3
from prover import Case, Translation, ask_symdim

RELATIONS = ["==", "!=", "<", "<=", ">", ">="]
SIGNS = ["+", "-", "+", "-", "*", "//", "%", "min", "max", "truncdiv", "truncmod", "if"]
DIVISIONS = ("//", "%", "truncdiv", "truncmod")
LOWS = {"a": 1, "b": 1, "z": 0, "k": -9, "x": -math.inf, "y": -math.inf}
Z3_MILLISECONDS = 200


def dim(rng, names, depth, linear):
    if not depth or rng.random() < 0.15:
        return rng.choice(names) if rng.random() < 0.7 else str(rng.randint(0, 12))
    left, sign = dim(rng, names, depth - 1, linear), rng.choice(SIGNS)
    if sign in ("*", *DIVISIONS) and (linear or rng.random() < 0.4):
        right = str(rng.choice([2, 2, 3, 4, 5, 6, 8, -3, 16, 127, 2**64 + 1]))
    else:
        right = dim(rng, names, depth - 1, linear)
    if sign == "if":
        return f"({left} if {condition(rng, names, max(depth - 1, 1), linear)} else {right})"
    return f"{sign}({left}, {right})" if sign.isalpha() else f"({left} {sign} {right})"


def condition(rng, names, depth, linear):
    if rng.random() < 0.2:
        first, second = (condition(rng, names, max(depth - 1, 1), linear) for _ in range(2))
        return f"{rng.choice(['', 'not '])}({first} {rng.choice(['and', 'or'])} {second})"
    left, right = (dim(rng, names, rng.randint(1, depth), linear) for _ in range(2))
    return f"{left} {rng.choice(RELATIONS)} {right}"


def truncdiv(a, b):
    return a // b if a * b >= 0 else -(-a // b)


def truncmod(a, b):
    return a - b * truncdiv(a, b)


def truth(text, point):
    """None where it divides by zero."""
    try:
        return eval(text, {"truncdiv": truncdiv, "truncmod": truncmod}, point)
    except ZeroDivisionError:
        return None


def plausible(rng, names, depth, linear, points, enough):
    """Most random conditions fail at once, so this prefers one that holds at `enough` points."""
    for _ in range(6):
        text = condition(rng, names, depth, linear)
        code = compile(text, "", "eval")
        passed = [point for point in points if truth(code, point)]
        if len(passed) >= enough:
            break
    return text, passed


def random_case(rng):
    names, linear = rng.sample(list(LOWS), rng.randint(1, 3)), rng.random() < 0.5
    points = [{name: max(LOWS[name], -6) + rng.randint(0, 12) for name in names} for _ in range(8)]
    facts = []
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        fact, points = plausible(rng, names, 2, linear, points, rng.random() < 0.8)
        facts.append(fact)
    return Case(facts, plausible(rng, names, 3, linear, points, len(points))[0], LOWS)


def judge(case, answer):
    if answer.verdict == "refuted":
        at = answer.point
        valid = all(at[name] >= low for name, low in LOWS.items())
        valid = valid and all(truth(fact, at) for fact in case.facts)
        return "confirmed" if valid and truth(case.claim, at) is False else "WRONG"
    if answer.verdict not in ("proved", "contradiction"):
        return "not checked"
    problem = Translation(case)
    goals = [z3.Not(z3.And(problem.holds, problem.defined))] * (answer.verdict == "proved")
    result = problem.check(*goals, milliseconds=Z3_MILLISECONDS)
    return {"unsat": "confirmed", "sat": "WRONG"}.get(str(result), "z3 gave up")


def main(driver, count, seed):
    rng = random.Random(int(seed))
    cases = [random_case(rng) for _ in range(int(count))]
    tally = Counter()
    for case, answer in zip(cases, ask_symdim(driver, cases), strict=True):
        finding = judge(case, answer)
        tally[answer.verdict, finding] += 1
        if finding == "WRONG":
            print(f"wrong: {answer.verdict} {case}", flush=True)
    for (verdict, finding), total in sorted(tally.items()):
        print(f"{total:7} {verdict}, {finding}")
    return any(finding == "WRONG" for _, finding in tally)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)

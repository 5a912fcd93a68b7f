"""Seeded random dims and conditions as Python text, so that `eval` gives their exact values."""

import math

import symdim

LOWS = {"a": 1, "b": 1, "z": 0, "x": -math.inf, "y": -9}
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in ["+", "-", "*", "//", "%"]),
    *(f"({{}} {sign} {{constant}})" for sign in ["*", "//", "%"]),
    "min({}, {})",
    "max({}, {})",
    "truncdiv({}, {})",
    "truncmod({}, {constant})",
    "truncmod({}, {})",
    "({} if {condition} else {})",
    "({} if {condition} else {})",
]


def declare():
    return [symdim.symbol(name, low=low) for name, low in LOWS.items()]


def random_dim(random, depth, constants):
    if not depth or not random.randrange(7):
        return random.choice([*LOWS, f"({random.choice(constants)})"])
    operands = (random_dim(random, depth - 1, constants) for _ in range(2))
    form = random.choice(FORMS)
    condition = "condition" in form and random_cond(random, 1, constants, min(depth - 1, 1))
    return form.format(*operands, constant=random.choice(constants), condition=condition)


def random_cond(random, depth, constants, dim_depth=1):
    if depth and random.randrange(2):
        form = random.choice(["({} and {})", "({} or {})", "(not ({} or {}))"])
        return form.format(
            *(random_cond(random, depth - 1, constants, dim_depth) for _ in range(2))
        )
    left, right = (random_dim(random, dim_depth, constants) for _ in range(2))
    return f"{left} {random.choice(['==', '!=', '<', '<=', '>', '>='])} {right}"


def truncdiv(a, b):
    return a // b if a * b >= 0 else -(-a // b)


def truncmod(a, b):
    return a - b * truncdiv(a, b)


def exact(text, point):
    """None if it divides by zero."""
    try:
        return eval(text, {"truncdiv": truncdiv, "truncmod": truncmod}, point)
    except ZeroDivisionError:
        return None

"""Seeded random dims and conditions as Python text, so that `eval` gives their exact values."""

import symdim

LOWS = {"a": 1, "b": 1, "z": 0, "x": -(2**31), "y": -9}
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in ["+", "-", "*", "//", "%"]),
    *(f"({{}} {sign} {{constant}})" for sign in ["*", "//", "%"]),
    "min({}, {})",
    "max({}, {})",
]


def declare():
    return [symdim.symbol(name, low=low) for name, low in LOWS.items()]


def random_dim(random, depth, constants):
    if not depth or not random.randrange(7):
        return random.choice([*LOWS, f"({random.choice(constants)})"])
    operands = (random_dim(random, depth - 1, constants) for _ in range(2))
    return random.choice(FORMS).format(*operands, constant=random.choice(constants))


def random_cond(random, depth, constants):
    if depth and random.randrange(2):
        form = random.choice(["({} and {})", "({} or {})", "(not ({} or {}))"])
        return form.format(*(random_cond(random, depth - 1, constants) for _ in range(2)))
    left, right = (random_dim(random, 1, constants) for _ in range(2))
    return f"{left} {random.choice(['==', '!=', '<', '<=', '>', '>='])} {right}"


def exact(text, point):
    """None if it divides by zero."""
    try:
        return eval(text, {}, point)
    except ZeroDivisionError:
        return None

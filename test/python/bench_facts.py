"""Times questions under 300 unrelated facts, beside the same under none. Each is asked once."""

import math
import time
from contextlib import ExitStack

import symdim

FACTS, QUESTIONS, ROUNDS = 300, 300, 15
KINDS = {
    "prove, settled by bounds": lambda a, b, k: symdim.prove(a + k > k),
    "prove, by the search": lambda a, b, k: symdim.prove((a + k) // (k + 1) * (k + 1) >= a),
    "prove, with a fact of its own": lambda a, b, k: symdim.prove(a < k + b, assume=a <= k),
    "the same claim again": lambda a, b, k: symdim.prove(a * b >= a),
    "a condition that is false": lambda a, b, k: bool(a + k == a),
    "simplify": lambda a, b, k: symdim.simplify(a * k // k + b),
}


def seconds(ask, fact_count):
    with symdim.Context(), ExitStack() as blocks:
        a, b = symdim.symbols("a b")
        for index in range(fact_count):
            blocks.enter_context(symdim.assuming(f"x{index} % 8 == 0 and x{index} <= y{index}"))
        ask(a, b, 1)
        start = time.process_time()
        for k in range(2, QUESTIONS + 2):
            ask(a, b, k)
        return (time.process_time() - start) / QUESTIONS


if __name__ == "__main__":
    print(f"{'':32}{'no facts':>11}{FACTS:>5} facts")
    for name, ask in KINDS.items():
        bare = burdened = math.inf
        for _ in range(ROUNDS):
            bare, burdened = min(bare, seconds(ask, 0)), min(burdened, seconds(ask, FACTS))
        print(f"{name:32}{bare * 1e6:8.1f} us{burdened * 1e6:8.1f} us{burdened / bare:6.2f}x")

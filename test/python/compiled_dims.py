"""Compiles the C that is written, with UBSan, and compares it with Python's own arithmetic."""

import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

from random_text import LOWS, declare, exact, random_dim
from support import ContextTest

import symdim

COMPILE = ["cc", "-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-pedantic"]
COMPILE += ["-fsanitize=undefined", "-fno-sanitize-recover=all"]
MAIN = """
int main(void)
{
    long long k, a, b, z, x, y;
    while (scanf("%lld %lld %lld %lld %lld %lld", &k, &a, &b, &z, &x, &y) == 6)
        printf("%lld\\n", (long long)functions[k]((T)a, (T)b, (T)z, (T)x, (T)y));
}
"""
PLAIN = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}


def random_box(random, bits):
    """Bounds for each name, some of them near enough to the limits that a step may overflow."""
    reach = [9, 9, 1000, 2 ** (bits // 2 - 1), 2 ** (bits - 2), 2 ** (bits - 1) - 1]
    return {
        name: (max(low, -random.choice(reach) - 1), random.choice(reach))
        for name, low in LOWS.items()
    }


def random_point(random, box):
    return {
        name: random.choice([low, high, random.randint(low, high), random.randint(max(low, -9), 9)])
        for name, (low, high) in box.items()
    }


def line(number, point):
    return " ".join(map(str, [number, *(point.get(name, 1) for name in LOWS)])) + "\n"


class CompiledTest(ContextTest):
    def compile(self, sources, bits):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        names = ", ".join(f"f{i}" for i in range(len(sources)))
        source, program = Path(folder.name, "dims.c"), Path(folder.name, "dims")
        source.write_text(
            f"#include <stdint.h>\n{''.join(sources)}#include <stdio.h>\ntypedef int{bits}_t T;\n"
            f"static T (*const functions[])(T, T, T, T, T) = {{{names}}};{MAIN}"
        )
        subprocess.run([*COMPILE, source, "-o", program], check=True, env=PLAIN)
        return lambda lines: subprocess.run(
            [program], input=lines, text=True, capture_output=True, check=False, env=PLAIN
        )

    def check(self, bits):
        random, symbols = Random(bits), declare()
        sources, safe, unsafe = [], [], []
        for _ in range(400):
            text = random_dim(random, 3, [-7, -2, -1, 2, 3, 8, 1000, 2 ** (bits - 2)])
            box, number = random_box(random, bits), len(sources)
            facts = [f"{low} <= {name} <= {high}" for name, (low, high) in box.items()]
            with symdim.assuming(*facts), suppress(symdim.DivisionError, symdim.LimitError):
                sources.append(symdim.c_source(text, f"f{number}", symbols, bits=bits))
                proof = symdim.fits(text, bits)
                if proof.verdict == "refuted":
                    unsafe.append((text, line(number, proof.counterexample)))
                for _ in range(40 * (proof.verdict == "proved")):
                    point = random_point(random, box)
                    safe.append((text, line(number, point), exact(text, point)))
        self.assertGreater(len(safe), 40 * 120)
        self.assertGreater(len(unsafe), 50)

        run = self.compile(sources, bits)
        done = run("".join(call for _, call, _ in safe))
        self.assertEqual(done.stderr, "")
        for (text, call, wanted), found in zip(safe, done.stdout.split(), strict=True):
            if wanted is not None:
                self.assertEqual(int(found), wanted, f"{text} at {call}")
        for text, call in unsafe:
            self.assertIn("runtime error", run(call).stderr, f"{text} at {call}")

    def test_32_bits_are_exact_where_they_fit_and_trap_where_refuted(self):
        self.check(32)

    def test_64_bits_are_exact_where_they_fit_and_trap_where_refuted(self):
        self.check(64)

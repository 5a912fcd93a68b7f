"""Broken and extreme files get a clear refusal or an unknown, within a cap on memory and time.

The sizes are such that quadratic or exponential work would pass the cap.
"""

import json
import os
import resource
import subprocess
import unicodedata
import unittest
from pathlib import Path

from model_support import ModelTest, relu, simple
from models import (
    BOOL,
    FLOAT,
    INT64,
    external,
    field,
    function,
    graph,
    model,
    node,
    sequence_type,
    tensor,
    tensor_type,
    value,
    weights,
)
from support import DATA, EMULATED, SYMDIM, needs_posix, run

# A sanitizer or an emulator reserves a great many addresses, and is several times as slow.
SANITIZED = any(name in Path(SYMDIM).read_bytes() for name in (b"__asan_init", b"__tsan_init"))
BURDENED = SANITIZED or EMULATED
MANY = 5_000 if BURDENED else 50_000
FLAG = [], BOOL


def cap_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (100 if BURDENED else 20,) * 2)
    if not BURDENED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2)


def cap_stack_too():
    cap_resources()
    if not BURDENED:
        resource.setrlimit(resource.RLIMIT_STACK, (256 << 10,) * 2)


def call(name, inputs, outputs):
    return node(name, inputs, outputs, domain="local")


def choice(output, branch):
    other = graph([node("Neg", "x", "other")], [], "other")
    return node("If", "c", output, then_branch=branch, else_branch=other)


def loop(carried, output, nodes):
    """`nodes` take "v" to "next"."""
    body = graph(nodes, [value("i", [], INT64), value("go", *FLAG), "v"], "go next")
    return node("Loop", ["trips", "", carried], output, body=body)


def chain(count, make):
    """Nodes from "t0" to "y": make(input, output) gives each."""
    return [make(f"t{i}", f"t{i + 1}" if i + 1 < count else "y") for i in range(count)]


class Capped(ModelTest):
    cap = staticmethod(cap_resources)

    def capped(self, *words, status=0):
        done = run(*words, preexec_fn=self.cap)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refusal(self, source, status=2):
        return self.capped("infer", self.save(source), status=status).stderr

    def survive(self, source, *words):
        """Runs the model through every subcommand, and gives the inference."""
        path = self.save(source)
        self.capped("explain", path, "y", *words)
        self.capped("prove", "--model", path, "1 < 2", *words)
        done = self.capped("infer", path, "--json", "-o", path, *words)
        self.capped("check", path, *words)
        return json.loads(done.stdout)

    def shape(self, source, *words):
        return self.survive(source, *words)["tensors"]["y"]["shape"]

    def reason(self, source):
        return self.survive(source)["unknown"][0]["reason"]


class Malformed(Capped):
    def test_foreign_files(self):
        self.assertIn("not an ONNX model: it is empty", self.refusal(b""))
        self.assertIn("not an ONNX model: it has no graph", self.refusal(field(1, 8)))
        for content in b"PK\3\4" + bytes(99), b'{"a": 1}', b"\x89HDF\r\n\x1a\n", b"\xff" * 99:
            self.assertRegex(self.refusal(content), r"model\.onnx: not a.* ONNX model")
        self.assertIn("cannot open", self.error("infer", self.folder / "missing"))
        self.assertIn("not a regular file", self.error("infer", self.folder))

    def test_truncated_files(self):
        whole = (DATA / "unet.onnx").read_bytes()
        for size in range(100, len(whole) - 100, 499):
            self.assertIn("as in a truncated file", self.refusal(whole[:size]))

    def test_cycles(self):
        inside = choice("y", graph([node("Relu", "y", "a")], [], "a"))
        for nodes in (
            [node("Relu", "y", "y")],
            [node("Relu", "y", "t"), node("Neg", "t", "y")],
            [inside],
        ):
            self.assertIn("a cycle through node", self.refusal(simple(nodes, x=[1], c=FLAG)))

    def test_names_that_are_missing_or_repeated(self):
        message = self.refusal(simple([node("Relu", "w", "y", name="act")], x=[1]))
        self.assertIn("node 'act': 'w' is used but never defined", message)
        self.assertIn("'z' is used but never defined", self.refusal(relu([1], "z")))
        self.assertIn("'x' is defined twice", self.refusal(simple([node("Neg", "x", "x")], x=[1])))

    def test_absurd_ranks(self):
        self.assertEqual(self.shape(relu([1] * 64)), [1] * 64)
        self.assertIn("a rank passes the limit of 64", self.refusal(relu([1] * 65)))
        for dims, cause in ([1] * 65, "limit of 64"), ([-1], "a negative dim"):
            self.assertIn(cause, self.refusal(model(graph([], [], "w", [weights("w", dims)]))))
        nodes = chain(100, lambda a, b: node("Unsqueeze", [a, "axes"], b))
        self.assertIsNone(self.shape(simple(nodes, constants={"axes": [0]}, t0=["n"])))
        self.assertIsNone(
            self.shape(simple([node("ConstantOfShape", "s", "y")], s=([2**40], INT64)))
        )

    def test_absurd_attributes(self):
        for bad in [
            node("Concat", "x x", "y", axis=2**62),
            node("Flatten", "x", "y", axis=-(2**63)),
            node("Transpose", "x", "y", perm=[0] * MANY),
            node("MaxPool", "x", "y", kernel_shape=[2], strides=[0]),
            node("Scan", "x", "y", num_scan_inputs=2**40),
        ]:
            self.assertIn("cannot run", self.refusal(simple([bad], x=["n", 3, "w"]), status=1))

    def test_a_missing_subgraph_is_unknown(self):
        for op in "If", "Loop", "SequenceMap":
            self.assertEqual(
                self.reason(simple([node(op, "x", "y")], x=FLAG)), "its subgraph is missing"
            )


class Nesting(Capped):
    cap = staticmethod(cap_stack_too)

    def test_subgraphs(self):
        def nested(depth):
            inner = graph([node("Relu", "x", "y")], [], "y")
            for _ in range(depth - 1):
                inner = graph([choice("y", inner)], [], "y")
            return simple([choice("y", inner)], x=["n"], c=FLAG)

        self.assertEqual(self.shape(nested(63)), ["n"])
        self.assertIn("subgraphs nest more than 64 deep", self.refusal(nested(2000)))

    def test_subgraphs_that_are_only_copied(self):
        inner = graph([])
        for _ in range(2000):
            inner = graph([node("Mystery", "", "", domain="local", graphs=[inner])])
        path = self.save(model(inner))
        done = self.capped("infer", path, "-o", path, status=2)
        self.assertIn("subgraphs nest more than 64 deep", done.stderr)

    def test_types(self):
        def nested(depth):
            declared = tensor_type(["n"])
            for _ in range(depth):
                declared = sequence_type(declared)
            return simple([node("Identity", "x", "y")], [value("y", declared)], x=declared)

        self.assertEqual(self.survive(nested(16))["tensors"]["y"]["type"], "sequence")
        self.assertIn("types nest more than 16 deep", self.refusal(nested(2000)))

    def test_sequences_of_sequences(self):
        nodes = chain(40, lambda a, b: node("SequenceConstruct", [a] * 200, b))
        self.assertIn("types nest more than 16 deep", self.refusal(simple(nodes, t0=["n"])))

    def test_loops_that_each_take_several_rounds(self):
        nodes = [node("Concat", "v v", "next", axis=0)]
        for _ in range(40):
            nodes = [loop("v", "inner", nodes), node("Concat", "inner v", "next", axis=0)]
        source = simple([loop("x", "y", nodes)], x=["n"], trips=([], INT64))
        self.assertIn(self.shape(source), (None, ["unk__0"]))

    def with_functions(self, *functions):
        return model(graph([call("F0", "x", "y")], [value("x", ["n"])], "y"), functions=functions)

    def test_recursive_functions(self):
        for count in 1, 3:
            ring = [
                function(f"F{i}", "a", "b", [call(f"F{(i + 1) % count}", "a", "b")])
                for i in range(count)
            ]
            self.assertEqual(self.reason(self.with_functions(*ring)), "the function calls itself")

    def test_a_long_line_of_functions(self):
        line = [function(f"F{i}", "a", "b", [call(f"F{i + 1}", "a", "b")]) for i in range(1000)]
        self.assertIn("nest too deeply", self.reason(self.with_functions(*line)))

    def doubling(self, last):
        bodies = [[call(f"F{i + 1}", "a", "t"), call(f"F{i + 1}", "t", "b")] for i in range(50)]
        return self.with_functions(
            *(function(f"F{i}", "a", "b", b) for i, b in enumerate([*bodies, last]))
        )

    def test_functions_that_double_at_each_level(self):
        self.assertIn("too much work", self.reason(self.doubling([node("Relu", "a", "b")])))

    def test_a_wide_node_at_the_bottom_of_them(self):
        self.assertIn("too much work", self.reason(self.doubling([node("Sum", ["a"] * MANY, "b")])))


class Formulas(Capped):
    def test_huge_exponents_are_just_names(self):
        for text in "n**99999999999", "9**9**9**9*n", "(n + m + 1)**9999", "(" * MANY + "n":
            source = simple([node("Relu", "x", "y")], x=[text], w=["n", "m"])
            self.assertEqual(self.shape(source), [f"name('{text}')"])

    def test_repeated_squaring(self):
        def square(a, b):
            return [node("Shape", a, f"{a}.shape"), node("Tile", [a, f"{a}.shape"], b)]

        nodes = [each for pair in chain(200, square) for each in pair]
        self.assertIn("limit of 64 factors", self.reason(simple(nodes, t0=["n"])))
        self.assertIn("does not fit 64 bits", self.refusal(simple(nodes, t0=[3]), status=1))

    def test_a_product_of_many_sums(self):
        dims = [f"a{i} + b{i}" for i in range(60)]
        inputs = {f"w{i}": [f"a{i}", f"b{i}"] for i in range(60)}
        self.assertEqual(len(self.shape(simple([node("Flatten", "x", "y")], x=dims, **inputs))), 2)

    def test_a_long_line_of_floors(self):
        def step(a, b):
            return [
                node("Concat", [a, "w"], f"{a}.more", axis=2),
                node("MaxPool", f"{a}.more", b, kernel_shape=[3], strides=[2]),
            ]

        nodes = [each for pair in chain(1000, step) for each in pair]
        self.assertEqual(self.shape(simple(nodes, t0=[1, 1, "n"], w=[1, 1, "m"]))[:2], [1, 1])

    def test_explaining_through_wide_float_arithmetic(self):
        nodes = [node("Shape", "x", "size"), node("Cast", "size", "f0", to=FLOAT)]
        nodes += [node("Max", [f"f{i}"] * 200, f"f{i + 1}") for i in range(8)]
        nodes += [node("Cast", "f8", "whole", to=INT64), node("ConstantOfShape", "whole", "y")]
        self.assertEqual(len(self.shape(simple(nodes, x=["n"]))), 1)


@unittest.skipIf(os.environ.get("SKIP_SCALE"), "these take minutes under a sanitizer")
class Scale(Capped):
    def test_a_long_chain_in_reverse(self):
        nodes = chain(4 * MANY, lambda a, b: node("Relu", a, b))
        self.assertEqual(self.shape(simple(nodes[::-1], t0=["n"])), ["n"])

    def test_many_inputs_and_options(self):
        inputs = {f"x{i}": [f"n{i}", None] for i in range(MANY)}
        words = [f"--range=n{i}=0:9" for i in range(MANY // 5)]
        source = simple([node("Relu", "x7", "y")], **inputs)
        self.assertEqual(self.shape(source, *words), ["n7", "x7_1"])
        words = [f"--set=x{i}[1]=2" for i in range(MANY // 5)]
        self.assertEqual(self.shape(source, *words), ["n7", 2])

    def test_many_conditions(self):
        count = MANY // 10
        nodes = [node("Reshape", [f"x{i}", "pairs"], f"y{i or ''}") for i in range(count)]
        inputs = {f"x{i}": [f"n{i}"] for i in range(count)}
        source = simple(nodes, constants={"pairs": [-1, 2]}, **inputs)
        self.assertEqual(len(self.survive(source)["requires"]), count)
        done = self.capped("infer", self.save(source), f"--set=n{count - 1}=3", status=1)
        self.assertIn("2 or 4", done.stderr)

    def test_many_unknowns(self):
        count = MANY // 2
        nodes = [node("Neg", f"x{i or ''}", f"x{i + 1}") for i in range(count)]
        nodes += [node("NonZero", f"x{i + 1}", f"y{i or ''}") for i in range(count)]
        self.assertEqual(len(self.survive(simple(nodes, x=["n"]))["unknown"]), count)

    def test_many_subgraphs(self):
        nodes = [
            choice(f"y{i or ''}", graph([node("Relu", "x", f"a{i}")], [], f"a{i}"))
            for i in range(MANY)
        ]
        self.assertEqual(self.shape(simple(nodes, x=["n"], c=FLAG)), ["n"])

    def test_many_subgraphs_of_one_node(self):
        graphs = dict.fromkeys((f"g{i}" for i in range(4 * MANY)), graph([]))
        self.assertIsNone(self.shape(simple([node("Mystery", "", "y", domain="local", **graphs)])))

    def test_many_overloads(self):
        overloads = [f"{i:06}" for i in range(2 * MANY)]
        functions = [function("F", "a", "a", [], extra=field(13, name)) for name in overloads]
        nodes = [node("F", "x", "y", domain="local", extra=field(8, overloads[-1]))]
        main = graph(nodes, [value("x", ["n"])], "y")
        self.assertEqual(self.shape(model(main, functions=functions)), ["n"])

    def test_a_concat_of_many_dims(self):
        inputs = {f"x{i}": [f"n{i}"] for i in range(MANY)}
        self.assertEqual(
            self.shape(simple([node("Concat", list(inputs), "y", axis=0)], **inputs)), ["unk__0"]
        )


class Interrupted(ModelTest):
    def setUp(self):
        super().setUp()
        big = weights("w", [1 << 23], extra=field(9, bytes(1 << 25)))
        self.old = model(graph([node("Relu", "w", "y")], [], "y", [big]))
        self.target = self.save(self.old)

    @needs_posix
    def test_a_full_disk_leaves_the_old_file(self):
        for room in 0, 4096, len(self.old):
            limit = resource.RLIMIT_FSIZE, (room, room)
            done = run(
                "infer",
                self.target,
                "-o",
                self.target,
                preexec_fn=lambda limit=limit: resource.setrlimit(*limit),
            )
            self.assertEqual(done.returncode, 2)
            self.assertIn(f"cannot write {self.target}: ", done.stderr)
            self.assertTrue(self.target.read_bytes() == self.old)
            self.assertEqual(os.listdir(self.folder), ["model.onnx"])


class Names(ModelTest):
    ODD = 'a\x1b[2J\a\r\n\x7f\x9b"\\\udcff\udcc3'

    def assert_safe(self, *words):
        for options in [], ["--json"]:
            done = subprocess.run([SYMDIM, *words, *options], capture_output=True, check=False)
            self.assertIn(done.returncode, range(4))
            shown = (done.stdout + done.stderr).decode()
            self.assertRegex(shown, r"a\\+(x1b|u001b)")
            self.assertEqual(
                [c for c in shown if unicodedata.category(c) == "Cc" and c != "\n"], []
            )
            if options and done.stdout:
                json.loads(done.stdout)

    def test_in_every_subcommand(self):
        odd, x, y = self.ODD, f"{self.ODD}x", f"{self.ODD}y"
        nodes = [
            node("Reshape", [x, "pairs"], [y], name=odd),
            node(odd, [x], [f"{odd}t"], name=odd, domain=odd),
            node(odd, [x], [f"{odd}u"], name=odd, domain=odd),
            node("NonZero", [y], [f"{odd}v"], name=odd),
        ]
        inputs = [value(x, [odd]), value(f"{odd}w", ["?", 0]), value(f"{odd}r")]
        constants = [tensor("pairs", [-1, 2]), external(odd, [2], INT64, location=odd)]
        declared = [value(f"{odd}t", [f"{odd}k"])]
        main = graph(nodes, inputs, [value(y, [odd, 2])], constants, declared)
        path = self.save(model(main), f"{odd}/{odd}")
        for words in [
            ["infer", path, "--all", "-o", self.folder / "out"],
            ["infer", path, "-o", self.folder / "missing" / odd],
            ["infer", path, "--set", f"{odd}=3"],
            ["infer", path, "--set", f"{odd}?=3"],
            ["infer", path, "--set", f"{odd}={odd}"],
            ["infer", path, "--range", f"{odd}?=0:"],
            ["infer", f"{path}?"],
            ["infer", path, f"--{odd}"],
            ["check", path, "--all"],
            *(["explain", path, odd + letter] for letter in "yuvr?"),
            ["prove", "--model", path, "1 > 2"],
            ["prove", "--model", path, "'a\x1b'[0] > 2"],
            ["prove", "'a\x1b\udcff' > 2"],
            ["simplify", "'a\x1b\udcff' + 1"],
            ["reshape", "['a\x1b\udcff']", "-1,2"],
            ["reshape", "n", "-1", "--dialect", odd],
            [odd],
        ]:
            with self.subTest(ascii(words)):
                self.assert_safe(*words)

    def test_in_refusals(self):
        odd = [self.ODD]
        for nodes in [
            [node("Relu", odd, "y")],
            [node("Relu", odd, odd)],
            [node("Relu", "x", odd), node("Relu", "x", odd)],
            [node("Add", "x w", odd)],
            [node("Einsum", "x", odd, equation=self.ODD)],
            [node("MaxPool", "x", odd, kernel_shape=[1], auto_pad=self.ODD)],
        ]:
            source = simple(nodes, "x", x=[self.ODD, 1, 2], w=[3])
            self.assert_safe("infer", self.save(source), "--all")

    def test_names_that_differ_after_a_nul_stay_apart(self):
        nodes = [node("Shape", "x", ["y\0a"]), node("Relu", "x", ["y\0b"])]
        source = simple(nodes, "x", x=["n"])
        self.assertEqual(self.shapes(source), {"x": ["n"], "y\\x00a": [1], "y\\x00b": ["n"]})
        self.assertEqual(self.json("explain", self.save(source), "y\\x00b")["shape"], ["n"])

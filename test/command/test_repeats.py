"""A node that repeats an earlier one is looked up, which must never change an answer."""

import itertools
import random

from model_support import ModelTest, simple
from models import (
    BOOL,
    Reference,
    attribute,
    field,
    function,
    graph,
    model,
    node,
    shapes,
    tensor,
    tensor_type,
    value,
)
from support import run

CONSTANTS = {"zero": [0], "one": [1], "two": [2], "four": [4], "half": 0.5}
FLAG = ([], BOOL)


def head(output):
    """At most four items of x."""
    return node("Slice", "x zero four", output)


def choice(output, then_nodes, then_output, else_nodes, else_output):
    branches = graph(then_nodes, (), then_output), graph(else_nodes, (), else_output)
    return node("If", "flag", output, then_branch=branches[0], else_branch=branches[1])


class Forms(ModelTest):
    def test_attributes_and_the_numbers_of_inputs_and_outputs_count(self):
        nodes = [
            node("Concat", "x x", "a", axis=0),
            node("Concat", "x x", "b", axis=1),
            node("Concat", "x x x", "c", axis=1),
            node("Split", "x", "d e"),
            node("Split", "x", "f g h"),
        ]
        found = self.shapes(model(graph(nodes, [value("x", [6, 1])], "a b c d f"), opset=13))
        self.assertEqual([found[y] for y in "abcdf"], [[12, 1], [6, 2], [6, 3], [3, 1], [2, 1]])

    def test_a_function_has_its_own_opset(self):
        reshape = node("Reshape", "x s", "y", shape=[2, 3])  # before opset 5, the attribute counts
        nodes = [reshape, node("f", "x s", "z", domain="local")]
        main = graph(nodes, [value("x", [6])], "y z", [tensor("s", [3, 2])])
        found = self.shapes(model(main, functions=[function("f", "x s", "y", [reshape], opset=4)]))
        self.assertEqual([found["y"], found["z"]], [[3, 2], [2, 3]])

    def test_a_reference_is_resolved_in_each_call(self):
        body = [node("Concat", "x x", "y", axis=Reference("axis", int))]
        nodes = [node("f", "x", f"y{axis}", domain="local", axis=axis) for axis in (0, 1)]
        main = graph(nodes, [value("x", [1, 1])], "y0 y1")
        found = self.shapes(model(main, functions=[function("f", "x", "y", body, axis=None)]))
        self.assertEqual([found["y0"], found["y1"]], [[2, 1], [1, 2]])

    def test_equal_subgraphs_are_each_inferred(self):
        twice = [choice(y, [head("a")], "a", [head("b")], "b") for y in "yz"]
        found = self.shapes(simple(twice, "y z", CONSTANTS, x=[9], flag=FLAG))
        self.assertEqual([found["y"], found["z"]], [[4], [4]])

    def test_types_that_declare_the_same_keep_their_own_denotations(self):
        types = [tensor_type([None]) + field(6, word) for word in ("TEXT", "AUDIO", "TEXT")]
        declared = [field(1, name) + field(2, old) for name, old in zip("abc", types, strict=True)]
        nodes = [node("Relu", x, y) for x, y in ("xa", "ab", "bc", "cy")]
        written = self.written(simple(nodes, "y", None, declared, x=[3]))
        self.assertEqual([written.count(b"TEXT"), written.count(b"AUDIO")], [2, 1])
        self.assertEqual([shapes(written)[name] for name in "abc"], [[3]] * 3)

    def test_the_first_of_two_faults_is_reported(self):
        broken = field(4, "Relu") + field(5, b"\x0a\x7f") + field(2, "x")
        self.assertIn("runs past the end", self.error("infer", self.save(simple([broken], x=[1]))))


class Traces(ModelTest):
    def test_each_node_has_its_own_unknowns(self):
        nodes = [node("NonZero", "a", "y"), node("NonZero", "b", "z")]
        found = self.shapes(simple(nodes, "y z", a=["n"], b=["n"]))
        self.assertNotEqual(found["y"], found["z"])

    def test_each_node_warns(self):
        nodes = [node("Add", "x two", name) for name in "yz"]
        said = run("infer", self.save(simple(nodes, "y z", CONSTANTS, x=[1])))
        for name in "yz":
            self.assertIn(f"node '{name}' (Add) cannot load", said.stdout + said.stderr)

    def test_the_facts_of_a_branch_end_with_it(self):
        inside = [node("Gather", "x four", "fifth"), head("a"), node("Add", "fifth a", "sum")]
        nodes = [choice("y", inside, "sum", [node("Relu", "x", "b")], "b"), head("z")]
        found = self.shapes(simple(nodes, "y z", CONSTANTS, x=["n"], flag=FLAG))
        self.assertEqual(found["a"], [4])
        self.assert_formula(found["z"][0], lambda n: min(n, 4), n=range(1, 9))

    def test_a_condition_of_a_branch_is_stated_again_outside(self):
        first = choice("y", [node("Gather", "x four", "a")], "a", [head("b")], "b")
        nodes = [first, node("Gather", "x four", "z")]
        source = simple(nodes, "y z", CONSTANTS, x=["n"], flag=FLAG)
        self.assertEqual(self.requires(source), ["n >= 5"])

    def test_what_followed_from_a_withdrawn_assumption_goes(self):
        nodes = [
            node("MaxPool", "x", "pooled", kernel_shape=[5], strides=[2]),
            node("Slice", "x zero four two", "y"),
            node("Reshape", "x two", "pair"),
        ]
        found = self.shapes(simple(nodes, "pooled y pair", CONSTANTS, x=[1, 1, "n"]))
        self.assertEqual(found["y"], [1, 1, 2])


class RandomGraphs(ModelTest):
    """Each is inferred as it is, and with a private attribute that makes every node unique."""

    STEPS = (
        ("Slice", "{} zero four two", {}),
        ("Slice", "{} one four two", {}),
        ("Gather", "{} two", {"axis": 2}),
        ("MaxPool", "{}", {"kernel_shape": [3], "strides": [2]}),
        ("Concat", "{} {}", {"axis": 2}),
        ("Add", "{} {}", {}),
        ("Compress", "{} mask", {"axis": 2}),
        ("Relu", "{}", {}),
    )

    def nodes(self, rng, known, numbers, unique, depth):
        nodes, known = [], list(known)
        for _ in range(12 >> 2 * depth):
            number = next(numbers)
            extra = field(5, attribute("__number", number)) if unique else b""
            if not depth and rng.random() < 0.25:
                sides = [self.nodes(rng, known, numbers, unique, 1) for _ in range(2)]
                ends = [part for inner, made in sides for part in (inner, made[-1])]
                nodes.append(choice(f"t{number}", *ends))
            else:
                op, inputs, attributes = rng.choice(self.STEPS)
                inputs = inputs.format(*rng.choices(known[:3] + known[-1:], k=2))
                nodes.append(node(op, inputs, f"t{number}", extra=extra, **attributes))
            known.append(f"t{number}")
        return nodes, known

    def answer(self, seed, unique):
        nodes, known = self.nodes(random.Random(seed), "xw", itertools.count(), unique, 0)
        inputs = {"x": [1, 1, "n"], "w": [1, 1, "m"], "mask": (["k"], BOOL), "flag": FLAG}
        done = run("infer", "--json", self.save(simple(nodes, known[2:], CONSTANTS, **inputs)))
        return done.returncode, done.stdout, done.stderr

    def test_repeats_change_nothing(self):
        inferred = 0
        for seed in range(60):
            answer = self.answer(seed, unique=False)
            self.assertEqual(answer, self.answer(seed, unique=True), seed)
            inferred += answer[0] == 0
        self.assertGreater(inferred, 30)

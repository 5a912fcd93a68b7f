"""What branches require, and ranks that depend on sizes or data."""

from model_support import ModelTest, simple
from models import BOOL, function, graph, model, node, shapes, value

SIZES = range(1, 9)
FLAG = [], BOOL
CONSTANTS = {"first": [0], "one": [1], "two": 2, "four": 4, "three": [3], "rows": [-1, 4]}


def choice(then, otherwise, test="c"):
    branches = {"then_branch": graph([then], [], "a"), "else_branch": graph([otherwise], [], "b")}
    return node("If", test, "y", **branches)


def first_dim(op, other, source="x"):
    return [node("Shape", source, "size", end=1), node(op, f"size {other}", "c")]


class Conditions(ModelTest):
    PICKS = choice(node("Gather", "x four", "a"), node("Gather", "x two", "b"))

    def test_what_both_branches_require(self):
        source = simple([self.PICKS], "y", CONSTANTS, x=["n"], c=FLAG)
        self.assertEqual(self.requires(source), ["n >= 3"])

    def test_one_need_or_the_other(self):
        nodes = [choice(node("Gather", "x four", "a"), node("Gather", "w two", "b"))]
        (found,) = self.requires(simple(nodes, "y", CONSTANTS, x=["n"], w=["k"], c=FLAG))
        self.assert_formula(found, lambda n, k: n > 4 or k > 2, n=SIZES, k=SIZES)

    def test_each_need_under_its_test(self):
        nodes = [*first_dim("Less", "three", "w"), self.PICKS]
        found = self.requires(simple(nodes, "y", CONSTANTS, x=["n"], w=["k"]))
        whole = " and ".join(f"({text})" for text in found)
        self.assert_formula(whole, lambda n, k: n > (4 if k < 3 else 2), n=SIZES, k=SIZES)


class Ranks(ModelTest):
    SQUEEZED = (
        *first_dim("Equal", "one"),
        choice(node("Squeeze", "x first", "a"), node("Identity", "x", "b")),
    )

    def model(self, *nodes, **more):
        return simple(nodes, "z", CONSTANTS, x=["n", "t", 4], **more)

    def test_a_later_node_rules_out_a_branch(self):
        for perm, condition, shape in (
            ([0, 2, 1], "n >= 2", ["n", 4, "t"]),
            ([1, 0], "n == 1", [4, "t"]),
        ):
            source = self.model(*self.SQUEEZED, node("Transpose", "y", "z", perm=perm))
            self.assertEqual(self.requires(source), [condition])
            self.assertEqual(self.shapes(source)["z"], shape)

    def test_the_branch_that_is_ruled_out_is_not_annotated(self):
        source = self.model(*self.SQUEEZED, node("Transpose", "y", "z", perm=[1, 0]))
        found = shapes(self.written(source))
        self.assertEqual([found["y"], found["a"], found.get("b")], [["t", 4], ["t", 4], None])

    def test_a_later_node_brings_the_branches_together(self):
        source = self.model(*self.SQUEEZED, node("Relu", "y", "r"), node("Reshape", "r rows", "z"))
        found = self.shapes(source)
        self.assertEqual([found["r"], found["z"], self.requires(source)], [None, ["n*t", 4], []])

    def test_cases_pass_through_functions(self):
        flip = function("Flip", "p", "q", [node("Transpose", "p", "q", perm=[1, 0])])
        nodes = [node("Squeeze", "x", "y"), node("Flip", "y", "z", domain="local")]
        source = model(graph(nodes, [value("x", ["n", 4])], "z"), functions=[flip])
        self.assertEqual([self.shapes(source)["z"], self.requires(source)], [[4, "n"], ["n >= 2"]])

    def test_the_rank_itself_is_a_formula(self):
        source = self.model(*self.SQUEEZED, node("Shape", "y", "z"))
        self.assert_formula(self.shapes(source)["z"][0], lambda n: 2 if n == 1 else 3, n=SIZES)

    def test_data_can_be_found_to_take_one_branch(self):
        nodes = [choice(node("Flatten", "x", "a"), node("Relu", "x", "b"))]
        source = self.model(*nodes, node("Transpose", "y", "z", perm=[1, 0]), c=FLAG)
        self.assertEqual([self.shapes(source)["z"], self.requires(source)], [["4*t", "n"], []])

    def test_a_squeeze_with_no_axes(self):
        found = self.shapes(self.model(node("Squeeze", "x", "y"), node("Add", "x y", "z")))
        self.assertIsNone(found["y"])
        self.assertEqual(found["z"][::2], ["n", 4])
        self.assert_formula(found["z"][1], lambda n, t: n if t == 1 else t, n=SIZES, t=SIZES)


class Sequences(ModelTest):
    def test_chunks_and_back(self):
        nodes = [
            node("SplitToSequence", "x four", "s"),
            node("ConcatFromSequence", "s", "y", axis=0),
        ]
        nodes += [node("SequenceAt", "s last", "tail"), node("SequenceAt", "s two", "third")]
        source = simple(nodes, "y", {**CONSTANTS, "last": -1}, x=["n", 3])
        found, sizes = self.shapes(source), range(9, 30)
        self.assertEqual([found["y"], self.requires(source)], [["n", 3], ["n >= 9"]])
        self.assert_formula(found["tail"][0], lambda n: n % 4 or 4, n=sizes)
        self.assert_formula(found["third"][0], lambda n: min(n - 8, 4), n=sizes)

    def test_a_position_that_is_a_formula(self):
        nodes = [node("SequenceConstruct", "x w", "s"), node("Size", "x", "n")]
        nodes += [node("Mod", "n two", "at"), node("SequenceAt", "s at", "y")]
        nodes += [
            node("SequenceErase", "s at", "rest"),
            node("ConcatFromSequence", "rest", "z", axis=0),
        ]
        found = self.shapes(simple(nodes, "y", CONSTANTS, x=["n"], w=["k"]))
        self.assert_formula(found["y"][0], lambda n, k: k if n % 2 else n, n=SIZES, k=SIZES)
        self.assert_formula(found["z"][0], lambda n, k: n if n % 2 else k, n=SIZES, k=SIZES)

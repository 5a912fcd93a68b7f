"""Subgraphs, containers and functions."""

from model_support import ModelTest, simple
from models import (
    BOOL,
    INT64,
    Reference,
    field,
    function,
    graph,
    model,
    node,
    optional_type,
    sequence_type,
    shapes,
    tensor_type,
    value,
)

FLAG, COUNT = ([], BOOL), ([], INT64)
CONSTANTS = {"zero": 0, "one": 1, "three": 3, "pairs": [-1, 2]}
SIZE = [node("Shape", "x", "shape"), node("Gather", "shape zero", "size")]


def branches(then, otherwise):
    """An If on "c", whose branches are nodes that give "a" and "b"."""
    return node(
        "If", "c", "y", then_branch=graph([then], [], "a"), else_branch=graph([otherwise], [], "b")
    )


def loop(limit, body, outputs="y", results="next", goes_on=None):
    """A Loop that carries "x" as "v"."""
    inputs = [value("i", *COUNT), value("go", *FLAG), "v"]
    nodes = [goes_on or node("Identity", "go", "more"), *body]
    flag = "c" if goes_on else ""
    return node("Loop", [limit, flag, "x"], outputs, body=graph(nodes, inputs, f"more {results}"))


class If(ModelTest):
    DOUBLE_OR_NOT = branches(node("Concat", "x x", "a", axis=0), node("Relu", "x", "b"))

    def test_branches_are_joined(self):
        source = simple([self.DOUBLE_OR_NOT], x=["n", 3], c=FLAG)
        found = shapes(self.written(source))
        self.assertEqual([found["a"], found["b"], found["y"][1]], [["2*n", 3], ["n", 3], 3])
        self.assertEqual(found["y"][0], "unk__0")

    def test_a_test_on_sizes_is_decided_or_becomes_a_formula(self):
        nodes = [*SIZE, node("Greater", "size three", "c"), self.DOUBLE_OR_NOT]
        source = simple(nodes, constants=CONSTANTS, x=["n"])
        self.assertEqual(self.shapes(source, "--range", "n=4:")["y"], ["2*n"])
        self.assertEqual(self.shapes(source, "--range", "n=:3")["y"], ["n"])
        self.assertIsNone(self.shapes(source, "--set", "n=2")["a"])
        self.assertNotIn("unknown", self.output("infer", self.save(source), "--set", "n=2"))
        (formula,) = self.shapes(source)["y"]
        self.assertEqual([eval(formula, {"n": n}) for n in range(1, 7)], [1, 2, 3, 8, 10, 12])

    def test_a_branchs_condition_holds_only_there(self):
        nodes = [branches(node("Reshape", "x pairs", "a"), node("Relu", "x", "b"))]
        result = self.infer(simple(nodes, constants=CONSTANTS, x=["n", 1], c=FLAG))
        self.assertEqual(result["requires"], [])
        self.assertEqual(result["tensors"]["a"]["shape"], ["n//2", 2])

    def test_a_branch_that_cannot_run_is_not_taken(self):
        broken, other = node("Add", "x w", "a"), node("Relu", "x", "b")
        self.assertEqual(
            self.shapes(simple([branches(broken, other)], x=[2], w=[3], c=FLAG))["y"], [2]
        )
        source = simple([branches(broken, node("Mul", "x w", "b"))], x=[2], w=[3], c=FLAG)
        message = self.error("infer", self.save(source), status=1)
        self.assertIn("in node 'y' (If): node 'b' (Mul) cannot run", message)

    def test_branches_of_different_rank(self):
        nodes = [branches(node("Flatten", "x", "a"), node("Relu", "x", "b"))]
        result = self.infer(simple(nodes, x=["n"], c=FLAG))
        self.assertIsNone(result["tensors"]["y"]["shape"])
        self.assertEqual(result["unknown"][0]["reason"], "the branches differ in rank")

    def test_what_a_branch_uses_is_inferred_first(self):
        nodes = [branches(node("Neg", "t", "a"), node("Relu", "t", "b")), node("Relu", "x", "t")]
        self.assertEqual(self.shapes(simple(nodes, x=["n"], c=FLAG))["y"], ["n"])


class Loop(ModelTest):
    GROW = (node("Concat", "v w", "next", axis=0),)

    def model(self, *nodes):
        return simple([*SIZE, *nodes], constants=CONSTANTS, x=["n", 3], w=["k", 3], c=FLAG, m=COUNT)

    def test_invariant_dims_are_kept(self):
        source = self.model(loop("m", [node("Relu", "v", "next")]))
        found = shapes(self.written(source))
        self.assertEqual([found["v"], found["next"], found["y"]], [["n", 3]] * 3)

    def test_linear_growth_has_a_closed_form(self):
        self.assertEqual(self.shapes(self.model(loop("size", self.GROW)))["y"], ["k*n + n", 3])
        self.assertEqual(self.shapes(self.model(loop("three", self.GROW)))["y"], ["3*k + n", 3])
        self.assertEqual(self.shapes(self.model(loop("zero", self.GROW)))["y"], ["n", 3])

    def test_a_few_trips_are_followed_but_the_body_is_annotated_for_all(self):
        found = shapes(
            self.written(self.model(loop("three", [node("Concat", "v v", "next", axis=0)])))
        )
        self.assertEqual([found["y"], found["v"]], [["8*n", 3], ["unk__0", 3]])

    def test_a_loop_that_may_stop_early_has_unknown_growth(self):
        source = self.model(loop("three", self.GROW, goes_on=node("Not", "c", "more")))
        self.assertEqual(self.shapes(source)["y"], ["unk__0", 3])

    def test_scan_outputs_are_stacked(self):
        body = [node("Relu", "v", "next"), node("Neg", "w", "item")]
        found = self.shapes(self.model(loop("size", body, "last y", "next item")))
        self.assertEqual(found["y"], ["n", "k", 3])

    def test_a_body_that_may_not_run_requires_nothing(self):
        body = [node("Relu", "v", "next"), node("Reshape", "w pairs", "unused")]
        self.assertEqual(self.requires(self.model(loop("m", body))), [])

    def test_scan(self):
        body = graph(
            [node("Add", "sum row", "new"), node("Neg", "row", "out")], "sum row", "new out"
        )
        axes = {"scan_input_axes": [1], "scan_output_axes": [-1]}
        nodes = [node("Scan", "s x", "total y", body=body, num_scan_inputs=1, **axes)]
        found = self.shapes(simple(nodes, s=["b", 4], x=["b", "t", 4]))
        self.assertEqual([found["total"], found["row"]], [["b", 4]] * 2)
        self.assertEqual(found["y"], ["b", 4, "t"])


class Containers(ModelTest):
    def test_each_item_of_a_built_sequence_is_known(self):
        nodes = [
            node("SequenceConstruct", "x w", "s"),
            node("SequenceAt", "s one", "second"),
            node("ConcatFromSequence", "s", "y", axis=0),
        ]
        tensors = self.infer(simple(nodes, constants=CONSTANTS, x=["n", 3], w=["k", 3]))["tensors"]
        item = {"type": "float32", "shape": [None, 3]}
        self.assertEqual(tensors["s"], {"type": "sequence", "shape": None, "item": item})
        self.assertEqual(tensors["second"]["shape"], ["k", 3])
        self.assertEqual(tensors["y"]["shape"], ["k + n", 3])

    def test_items_of_an_input_may_differ_in_an_anonymous_dim(self):
        nodes = [node("SequenceAt", "s zero", "a"), node("SequenceAt", "s one", "y")]
        source = simple(nodes, constants=CONSTANTS, s=sequence_type(tensor_type([None, "d"])))
        found = self.shapes(source)
        self.assertEqual([found["a"], found["y"]], [["unk__0", "d"], ["unk__1", "d"]])

    def test_sequence_map(self):
        body = graph([node("MatMul", "item w", "out")], "item", "out")
        nodes = [node("SequenceMap", "s", "y", body=body)]
        source = simple(nodes, s=sequence_type(tensor_type([None, 3])), w=[3, "k"])
        self.assertEqual(self.infer(source)["tensors"]["y"]["item"]["shape"], [None, "k"])

    def test_optionals(self):
        nodes = [node("OptionalGetElement", "o", "t"), node("Optional", "t", "y")]
        source = simple(nodes, o=optional_type(tensor_type(["n", 2])))
        self.assertEqual(self.infer(source)["tensors"]["y"]["type"], "optional")
        found = shapes(self.written(source, "--set", "n=5"))
        self.assertEqual([found[name] for name in "oty"], [[5, 2]] * 3)


class Functions(ModelTest):
    TWICE = function("Twice", "a", "b", [node("Concat", "a a", "b", axis=Reference("k", int))], k=0)

    def model(self, nodes, *functions):
        return model(graph(nodes, [value("x", ["n", "m"])], "y"), functions=functions)

    def call(self, name, inputs, outputs, **attributes):
        return node(name, inputs, outputs, domain="local", **attributes)

    def test_each_call_has_its_own_shapes_and_attributes(self):
        nodes = [self.call("Twice", "x", "t"), self.call("Twice", "t", "y", k=1)]
        found = shapes(self.written(self.model(nodes, self.TWICE)))
        self.assertEqual(found, {"x": ["n", "m"], "t": ["2*n", "m"], "y": ["2*n", "2*m"]})

    def test_an_attribute_is_passed_on(self):
        body = [self.call("Twice", "a", "b", k=Reference("side", int))]
        outer = function("Outer", "a", "b", body, side=None)
        for attributes, expected in ({"side": 1}, ["n", "2*m"]), ({}, ["2*n", "m"]):
            source = self.model([self.call("Outer", "x", "y", **attributes)], outer, self.TWICE)
            self.assertEqual(self.shapes(source)["y"], expected)

    def test_overloads_and_opsets_are_the_functions_own(self):
        old = [node("Unsqueeze", "a", "b", axes=[0])]
        other = function("Twice", "a", "b", old, opset=11, extra=field(13, "other"))
        nodes = [
            self.call("Twice", "x", "t"),
            self.call("Twice", "t", "y", extra=field(8, "other")),
        ]
        self.assertEqual(self.shapes(self.model(nodes, self.TWICE, other))["y"], [1, "2*n", "m"])

    def test_a_condition_is_put_down_to_the_call(self):
        square = function("Square", "a", "b", [node("MatMul", "a a", "b")])
        result = self.infer(self.model([self.call("Square", "x", "y")], square))
        self.assertEqual(
            result["requires"], [{"condition": "m == n", "node": "y", "operator": "Square"}]
        )

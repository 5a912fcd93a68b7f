"""What `infer` works out, and how it says so."""

from model_support import ModelTest, relu, simple
from models import (
    FLOAT,
    INT64,
    field,
    graph,
    model,
    node,
    sparse,
    tensor,
    value,
    weights,
)
from support import run

SIZE = [node("Shape", "x", "shape"), node("Gather", "shape zero", "size")]


class Values(ModelTest):
    def test_json(self):
        nodes = [
            node("Shape", "x", "shape"),
            node("Reshape", "x pairs", "r", name="/Reshape"),
            node("NonZero", "r", "y", name="/NonZero"),
        ]
        reason = {"reason": "depends on data", "node": "/NonZero", "operator": "NonZero"}
        self.assertEqual(
            self.infer(simple(nodes, constants={"pairs": [-1, 2]}, x=["n"])),
            {
                "inputs": ["x"],
                "outputs": ["y"],
                "requires": [
                    {"condition": "n % 2 == 0", "node": "/Reshape", "operator": "Reshape"}
                ],
                "assumes": ["n >= 1"],
                "unknown": [{"name": "unk__0", "at_most": "n", **reason}],
                "warnings": [],
                "tensors": {
                    "pairs": {"type": "int64", "shape": [2], "value": [-1, 2]},
                    "x": {"type": "float32", "shape": ["n"]},
                    "shape": {"type": "int64", "shape": [1], "value": ["n"]},
                    "r": {"type": "float32", "shape": ["n//2", 2]},
                    "y": {"type": "int64", "shape": [2, "unk__0"]},
                },
            },
        )

    def test_json_has_no_infinity_or_nan(self):
        source = relu([1], constants={"c": [float("inf"), float("nan"), 0.5]})
        self.assertEqual(self.infer(source)["tensors"]["c"]["value"], [None, None, 0.5])

    def test_float_arithmetic_on_sizes(self):
        for rounding, expected in ("Floor", "n//2"), ("Ceil", "(n + 1)//2"):
            nodes = [
                node("Shape", "x", "shape"),
                node("Cast", "shape", "real", to=FLOAT),
                node("Mul", "real half", "scaled"),
                node(rounding, "scaled", "rounded"),
                node("Cast", "rounded", "whole", to=INT64),
                node("ConstantOfShape", "whole", "y"),
            ]
            result = self.infer(simple(nodes, constants={"half": [0.5]}, x=["n"]))
            self.assertEqual(result["tensors"]["y"]["shape"], [expected])
            self.assertEqual(result["assumes"], ["n >= 1", "n <= 16777216"])

    def test_indices_from_a_shape_must_be_in_range(self):
        nodes = [*SIZE, node("Range", "zero size one", "ids"), node("Gather", "table ids", "y")]
        source = simple(nodes, constants={"zero": 0, "one": 1}, x=["seq"], table=[77, 8])
        self.assertEqual(self.requires(source), ["seq <= 77"])
        self.assertEqual(self.shapes(source)["y"], ["seq", 8])

    def test_implied_conditions_are_left_out(self):
        nodes = [node("Reshape", "x two", "a"), node("Reshape", "x four", "y")]
        source = simple(nodes, constants={"two": [-1, 2], "four": [-1, 4]}, x=["n"])
        self.assertEqual(self.requires(source), ["n % 4 == 0"])
        self.assertEqual(self.requires(source, "--assume", "n % 8 == 0"), [])

    def test_broadcasting_does_not_make_dims_equal(self):
        source = simple([node("Add", "a b", "y")], a=["n"], b=["m"])
        self.assertEqual(self.shapes(source)["y"], ["max(m, n)"])
        self.assertEqual(self.shapes(source, "--set", "n=0", "--set", "m=1")["y"], [0])

    def test_a_model_that_cannot_run_names_the_node_and_both_shapes(self):
        source = simple([node("MatMul", "a b", "y", name="mm")], a=["n", 3], b=[4, 5])
        message = self.error("infer", self.save(source), status=1)
        for words in "node 'mm' (MatMul) cannot run", "float32 [n, 3]", "float32 [4, 5]":
            self.assertIn(words, message)

    def test_no_refusal_rests_on_an_assumption_about_data(self):
        nodes = [
            node("NonZero", "x", "found"),
            node("ArgMax", "found", "best", axis=-1, keepdims=0),
            node("Reshape", "found none", "y", allowzero=1),
        ]
        found = self.shapes(simple(nodes, constants={"none": [0]}, x=["n"]))
        self.assertEqual([found["best"], found["y"]], [[1, 0], [0]])


class Unknowns(ModelTest):
    def test_flattening_and_back_keeps_the_unknown(self):
        nodes = [
            node("NonZero", "x", "a"),
            node("Reshape", "a flat", "b"),
            node("Reshape", "b rows", "y"),
        ]
        found = self.shapes(simple(nodes, constants={"flat": [-1], "rows": [2, -1]}, x=["n", 3]))
        self.assertEqual(
            [found[name] for name in "aby"], [[2, "unk__0"], ["unk__1"], [2, "unk__0"]]
        )

    def test_what_a_later_node_forces_is_applied_throughout(self):
        nodes = [node("NonZero", "x", "a"), node("NonZero", "w", "b")]
        found = self.shapes(simple(nodes, "a b", x=["n"], w=["m"]))
        self.assertEqual([found["a"], found["b"]], [[1, "unk__0"], [1, "unk__1"]])
        found = self.shapes(simple([*nodes, node("Gemm", "a b", "y", transB=1)], x=["n"], w=["m"]))
        self.assertEqual([found[name] for name in "aby"], [[1, "unk__0"], [1, "unk__0"], [1, 1]])

    def test_an_unknown_that_must_equal_an_input_dim_is_exact(self):
        nodes = [node("NonZero", "x", "a"), node("MatMul", "a w", "y")]
        result = self.infer(simple(nodes, x=["n"], w=(["k", 4], INT64)))
        self.assertEqual(result["tensors"]["a"]["shape"], [1, "k"])
        self.assertEqual(result["unknown"], [])

    def test_the_summary_lists_root_causes(self):
        nodes = [node("Mystery", "x", "t0", name="first", domain="local")]
        nodes += [node("Relu", f"t{i}", f"t{i + 1}") for i in range(50)]
        nodes += [node("NonZero", source, f"z{i}") for i, source in enumerate(["x", "y", "z0"])]
        nodes += [node("Neg", "x", "y")]
        self.assertEqual(
            self.output("infer", self.save(simple(nodes, x=["n"]))).splitlines()[-4:],
            [
                "unknown",
                "  unk__0 <= n, and 2 more: depends on data  at z0 (NonZero)",
                "  the rank of t0: there is no rule for this operator  at first (Mystery)",
                "1 of 55 tensors are exact, 3 with unknown dims, 51 of unknown rank",
            ],
        )

    def test_a_long_cause_fits_the_terminal(self):
        name = "/encoder/layers.11/attention/Mystery_output_0"
        source = simple([node("Mystery", "x", name, domain="local")], name, x=[1])
        lines = self.output("infer", self.save(source)).splitlines()
        self.assertIn("      there is no rule for this operator", lines)
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_an_input_with_no_shape_is_the_cause(self):
        (cause,) = self.infer(relu(None))["unknown"]
        self.assertEqual((cause["name"], cause["reason"]), ("x", "the input has no declared shape"))


class Declarations(ModelTest):
    def mystery(self, declared, *nodes, **inputs):
        nodes = [node("Mystery", "x", "t", domain="local"), *(nodes or [node("Relu", "t", "y")])]
        return simple(nodes, value_info=[value("t", declared)], x=["n"], **inputs)

    def test_they_never_override_what_is_inferred(self):
        nodes = [node("Relu", "x", "t"), node("Relu", "t", "y")]
        for stale in [1, 3], ["m", 3], ["n"], None:
            source = simple(nodes, value_info=[value("t", stale, INT64)], x=["n", 3])
            self.assertEqual(
                self.infer(source)["tensors"]["y"], {"type": "float32", "shape": ["n", 3]}
            )

    def test_they_stand_in_for_a_missing_rule(self):
        source = self.mystery(["n", "2*n", 4, "k", "k", None])
        result = self.infer(source)
        self.assertEqual(
            result["tensors"]["y"]["shape"], ["n", "2*n", 4, "unk__0", "unk__0", "unk__1"]
        )
        self.assertIn("the declared shape of 't', as Mystery has no rule", result["assumes"])
        self.assertEqual(self.shapes(source, "--set", "n=3")["y"][:2], [3, 6])

    def test_one_that_contradicts_the_graph_is_dropped(self):
        result = self.infer(self.mystery([3], node("Add", "t w", "y"), w=[4]))
        self.assertEqual(result["tensors"]["t"]["shape"], ["unk__0"])
        self.assertIn("the graph contradicts the declared shape of 't'", result["warnings"][0])


class Files(ModelTest):
    def reshape(self, *initializers, inputs=(), extra=b""):
        nodes = [node("Reshape", "x s", "y")]
        return model(graph(nodes, [value("x", ["n", 6]), *inputs], "y", initializers, extra=extra))

    def test_an_initializer_listed_as_an_input(self):
        result = self.infer(self.reshape(tensor("s", [-1, 2]), inputs=[value("s", [2], INT64)]))
        self.assertEqual(result["inputs"], ["x"])
        self.assertEqual(result["tensors"]["y"]["shape"], ["3*n", 2])
        self.assertIn("inputs that have initializers are not fed", result["assumes"])

    def test_elements_in_typed_fields(self):
        for data in field(7, -1) + field(7, 2), field(7, b"\xff" * 9 + b"\x01\x02"):
            self.assertEqual(self.shapes(self.reshape(weights("s", [2], INT64, data)))["y"][1], 2)

    def test_too_few_elements_are_all_unknown(self):
        for data in field(7, 2), field(9, bytes(8)), b"":
            found = self.shapes(self.reshape(weights("s", [2], INT64, data)))["y"]
            self.assertEqual(found, ["unk__0", "unk__1"])

    def test_a_sparse_initializer(self):
        stored = field(15, sparse(tensor("w", [1.0, 2.0]), tensor("", [0, 7]), [6, 5]))
        main = graph([node("MatMul", "x w", "y")], [value("x", ["n", 6])], "y", extra=stored)
        self.assertEqual(self.shapes(model(main))["y"], ["n", 5])

    def test_unsorted_nodes(self):
        nodes = [node("Concat", f"t{i} x", f"t{i + 1}", axis=0) for i in (2, 0, 3, 1)]
        source = simple([*nodes, node("Relu", "x", "t0")], "t4", x=["n"])
        self.assertEqual(self.shapes(source)["t4"], ["5*n"])

    def test_a_newer_opset_is_a_warning(self):
        main = graph([node("Relu", "x", "y")], [value("x", ["n"])], "y")
        done = run("infer", self.save(model(main, opset=999)))
        self.assertEqual(done.returncode, 0)
        self.assertIn("warning: opset 999 is newer", done.stderr)
        self.assertIn("y  float32 [n]", done.stdout)

    def test_the_opset_selects_the_rule(self):
        main = graph([node("Unsqueeze", "x", "y", axes=[1])], [value("x", ["n"])], "y")
        self.assertEqual(self.shapes(model(main, opset=11))["y"], ["n", 1])

    def test_a_name_in_a_fact_that_the_model_lacks_is_a_warning(self):
        done = run("infer", self.save(relu(["n"])), "--range", "m=0:", "--range", "n=0:")
        self.assertEqual(done.stderr, "symdim: warning: the model has no dim m\n")

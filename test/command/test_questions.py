"""`prove --model`, `explain` and `check`."""

from model_support import ModelTest, relu, simple
from models import INT64, node, sequence_type, tensor_type, value
from support import DATA

NONZERO = simple(
    [node("NonZero", "x", "a"), node("Transpose", "a", "b/0"), node("NonZero", "x", "y")],
    value_info=[value("a", [1, "unk__5"], INT64), value("b/0", ["unk__23", 1], INT64)],
    x=["n"],
)


class Prove(ModelTest):
    def prove(self, source, claim, *words, status=0):
        return self.json("prove", "--model", self.path(source), claim, *words, status=status)

    def test_the_models_conditions_hold(self):
        bert = DATA / "bert.onnx"
        self.prove(bert, "input_ids[1] <= 512 and '304'[-2] == seq")
        self.prove(bert, "input_ids[1] == 7", "--set", "seq=7")
        self.prove(DATA / "unet.onnx", "height*width % 256 == 0")
        answer = self.prove(bert, "seq < 512", status=1)
        self.assertEqual(answer, {"verdict": "refuted", "counterexample": {"batch": 1, "seq": 512}})

    def test_names_from_another_tool(self):
        self.prove(NONZERO, "unk__5 == unk__23 == 'b/0'[0] <= n")

    def test_a_counterexample_with_an_unknown_may_not_be_reachable(self):
        self.assertTrue(self.prove(NONZERO, "a[1] == n", status=1)["maybe_unreachable"])
        self.assertNotIn("maybe_unreachable", self.prove(NONZERO, "n > 1", status=1))

    def test_bad_claims(self):
        for claim, cause in [
            ("m > 0", "the model has no dim 'm'; its dims are n"),
            ("w[0] > 0", "the model has no tensor 'w'"),
            ("x[1] > 0", "'x' is float32 [n], and has no known axis 1"),
        ]:
            self.assertIn(cause, self.error("prove", "--model", self.save(NONZERO), claim))
        self.assertIn("--set needs --model", self.error("prove", "n > 0", "--set", "n=1"))


class Explain(ModelTest):
    def explain(self, source, name):
        return self.output("explain", self.path(source), name).splitlines()

    def test_only_nodes_that_changed_a_dim_are_listed(self):
        nodes = [
            node("Concat", "x x", "a", name="join", axis=0),
            node("Transpose", "a", "b"),
            node("Flatten", "b", "y", name="flat", axis=0),
        ]
        self.assertEqual(
            self.explain(simple(nodes, x=["n", "m"]), "y"),
            [
                "y  float32 [1, 2*m*n]",
                "axis 0",
                "  1  at flat (Flatten)",
                "axis 1",
                "  2*m*n  at flat (Flatten)",
                "  m  is axis 1 of x, an input",
                "  2*n  at join (Concat)",
                "  n  is axis 0 of x, an input",
            ],
        )

    def test_an_unknown_has_its_node_and_reason(self):
        self.assertIn("  unk__0: depends on data  at a (NonZero)", self.explain(NONZERO, "b/0"))
        step = self.json("explain", self.save(NONZERO), "b/0")["axes"][0][0]
        place = {"tensor": "a", "axis": 1, "node": "a", "operator": "NonZero"}
        self.assertEqual(step, {"dim": "unk__0", "reason": "depends on data", **place})

    def test_an_unknown_rank_is_traced_to_its_cause(self):
        nodes = [node("Mystery", "x", "t", domain="local"), node("Relu", "t", "y")]
        self.assertEqual(
            self.explain(simple(nodes, x=[1]), "y")[1],
            "  the rank is unknown: there is no rule for this operator  at t (Mystery)",
        )
        self.assertEqual(
            self.explain(relu(None), "y")[1],
            "  the rank is unknown: the input has no declared shape  at x",
        )

    def test_a_loops_input_is_put_down_to_the_loop(self):
        self.assertEqual(
            self.explain(DATA / "control.onnx", "v")[2::2],
            [
                "  unk__2: it changes from one iteration to the next  at grown (Loop)",
                "  2: an input of its subgraph  at grown (Loop)",
            ],
        )

    def test_a_missing_tensor(self):
        self.assertIn("no tensor 'z'", self.error("explain", self.save(NONZERO), "z"))


class Check(ModelTest):
    def audit(self, declared, dtype=1, status=0):
        nodes = [node("Concat", "old new", "y", axis=0)]
        source = simple(nodes, [value("y", declared, dtype)], old=["past", 4], new=["seq", 4])
        (note,) = self.json("check", self.save(source), status=status)["declarations"]
        return note["verdict"], note["reason"]

    def test_confirmed(self):
        for declared in ["seq + past", 4], ["total", "width"], [None, -1], ["?", "?"]:
            self.assertEqual(self.audit(declared), ("confirmed", None))

    def test_false_with_sizes_that_show_it(self):
        self.assertEqual(
            self.audit(["past + 1", 4], status=1)[1],
            "axis 0 is declared past + 1 but is past + seq; at past = 1, seq = 2 they are 2 and 3",
        )
        self.assertEqual(self.audit([None, 5], status=1)[1], "axis 1 is declared 5 but is 4")
        self.assertIn("they are 1/2 and 2", self.audit(["seq/2", 4], status=1)[1])
        self.assertIn("declared with rank 1", self.audit([4], status=1)[1])
        self.assertIn("declared int64 but is float32", self.audit([None, 4], INT64, status=1)[1])

    def test_one_name_for_dims_that_can_differ_is_false(self):
        self.assertIn("(as is y[0], which is past + seq)", self.audit(["k", "k"], status=1)[1])

    def test_a_false_type_is_found_without_a_declared_rank(self):
        self.assertIn("declared int64 but is float32", self.audit(None, INT64, status=1)[1])

    def test_a_sequence_declared_for_a_tensor_is_false(self):
        declared = sequence_type(tensor_type([None, 4]))
        self.assertIn("declared a sequence but is a tensor", self.audit(declared, status=1)[1])

    def test_a_claim_about_an_unknown_is_undecided(self):
        source = simple([node("NonZero", "x", "y")], [value("y", [1, "n"], INT64)], x=["n"])
        self.assertEqual(
            self.output("check", self.save(source)).splitlines(),
            [
                "undecided: y",
                "  axis 1 is declared n and is unk__0",
                "declared shapes: 0 confirmed, 1 undecided, 0 false",
            ],
        )

    def test_the_models_conditions_count(self):
        nodes = [node("Reshape", "x pairs", "y")]
        source = simple(nodes, [value("y", ["n/2", 2])], {"pairs": [-1, 2]}, x=["n"])
        self.assertEqual(self.json("check", self.save(source))["confirmed"], 1)

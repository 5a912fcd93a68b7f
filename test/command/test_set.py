"""--set."""

from model_support import ModelTest, relu, simple
from models import BOOL, INT64, graph, node, shapes, value
from support import DATA

CACHE = simple(
    [node("Concat", "old new", "all", axis=0), node("Add", "all mask", "y")],
    [value("y", ["total"])],
    old=["past"],
    new=["seq"],
    mask=["total"],
)


class Set(ModelTest):
    def test_some_or_all_dims(self):
        self.assertEqual(self.shapes(CACHE, "--set", "seq=1")["all"], ["past + 1"])
        self.assertEqual(self.shapes(CACHE, "--set=seq=1", "--set=past=2**4")["all"], [17])

    def test_formulas_use_what_else_is_set_in_any_order(self):
        words = "--set=total=past+seq", "--set=past=2*seq"
        for order in words, words[::-1]:
            found = shapes(self.written(CACHE, *order))
            self.assertEqual([found["old"], found["mask"]], [["2*seq"], ["3*seq"]])
            self.assertEqual(self.shapes(CACHE, *order)["y"], ["3*seq"])

    def test_zero_needs_no_range(self):
        self.assertEqual(self.shapes(CACHE, "--set=past=0", "--set=total=past+seq")["y"], ["seq"])
        self.assertEqual(
            self.shapes(relu(["n", "m"]), "--set=n=0", "--set=m=min(n,1)")["y"], [0, 0]
        )

    def test_by_input_and_axis(self):
        source = simple([node("Relu", "x:0", "y")], **{"x:0": [None, "n", "n", 3]})
        words = "--set=x:0[0]=5", "--set='x:0'[1]=m", "--set=x:0[-1]=4"
        self.assertEqual(shapes(self.written(source, *words))["x:0"], [5, "m", "n", 4])

    def test_the_last_setting_wins(self):
        self.assertEqual(self.shapes(relu(["n"]), "--set=n=2", "--set=n=3")["y"], [3])

    def test_a_formula_on_an_input_follows_its_dims(self):
        source = simple([node("Relu", "w", "y")], x=["past", "seq"], w=["past + seq"])
        self.assertEqual(shapes(self.written(source, "--set=past=3", "--set=seq=1"))["w"], [4])

    def test_bad_usage(self):
        path = self.save(CACHE)
        for words, cause in [
            ("--set=seq", "--set: expected NAME=VALUE"),
            ("--set=seq=", "--set: column 1"),
            ("--set=sqe=1", "no dim 'sqe'; its dims are past, seq, total"),
            ("--set=old[1]=1", "no dim 'old[1]'"),
            ("--set=y[0]=1", "no dim 'y[0]'"),
            ("--set=seq=-1", "a dim cannot be -1"),
            ("--set=seq=2**63", "a dim cannot be 9223372036854775808"),
            ("--set=seq=seq+1", "seq is set in terms of itself"),
            ("--set=seq=past --set=past=seq", "is set in terms of itself"),
            ("--set=seq=9 --range=seq=:8", "setting seq to 9 contradicts"),
            ("--set=seq=2 --range=seq=4:", "setting seq to 2 contradicts"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.error("infer", path, *words.split()))

    def refusal(self, name, *sizes):
        words = [f"--set={size}" for size in sizes]
        return self.error("infer", DATA / f"{name}.onnx", *words, status=1).splitlines()

    def test_a_broken_condition_gives_the_node_and_the_nearest_sizes(self):
        self.assertEqual(
            self.refusal("unet", "height=100", "width=64"),
            [
                "symdim: height = 100 breaks height % 16 == 0",
                "  required by node '/model/Concat_3' (Concat)",
                "  nearest legal height: 96 or 112",
            ],
        )
        self.assertEqual(self.refusal("unet", "image[3]=3")[-1], "  nearest legal width: 16")
        self.assertEqual(self.refusal("bert", "seq=100000")[-1], "  nearest legal seq: 512")
        self.assertEqual(self.refusal("wav2vec2", "samples=0")[-1], "  nearest legal samples: 400")

    def test_a_condition_between_dims(self):
        source = simple([node("MatMul", "a b", "y")], a=[1, "n"], b=["m", 1])
        message = self.error("infer", self.save(source), "--set=n=3", "--set=m=5", status=1)
        for words in "m = 5", "n = 3", "nearest legal m: 3", "nearest legal n: 5":
            self.assertIn(words, message)


class WholeInputs(ModelTest):
    PAIR = simple(
        [node("Concat", "ids mask", "y", axis=1)], ids=["batch", "seq"], mask=["batch", "seq"]
    )

    def test_a_shape_or_a_list_binds_the_names_for_all_inputs(self):
        for text in (
            "ids=[1,128]",
            "ids=1x128",
            "ids=(1, 128)",
            "ids=1,128",
            "batch=1, seq=max(3, 128)",
        ):
            self.assertEqual(self.shapes(self.PAIR, "--set", text)["y"], [1, 256], text)
        self.assertEqual(
            self.shapes(self.PAIR, "--set", "ids=[batch,n+1]")["y"], ["batch", "2*n + 2"]
        )

    def test_two_shapes_part_a_name(self):
        self.assertEqual(self.shapes(self.PAIR, "--set", "ids=[2,3],mask=[2,5]")["y"], [2, 8])

    def test_an_input_with_no_rank(self):
        source = simple([node("MatMul", "x w", "y")], a=["p"], x=None, w=[3, "k"])
        words = "--set", "k=5,p=2", "--set", "x=[n,3]"
        found = shapes(self.written(source, *words))
        self.assertEqual([found[name] for name in "axwy"], [[2], ["n", 3], [3, 5], ["n", 5]])

    def test_values_decide_branches_and_sizes(self):
        branches = {
            "then_branch": graph([node("Reshape", "x spec", "a")], [], "a"),
            "else_branch": graph([node("Neg", "x", "b")], [], "b"),
        }
        source = simple(
            [node("If", "c", "y", **branches)], x=[12], c=([1], BOOL), spec=([2], INT64)
        )
        self.assertEqual(self.shapes(source, "--set", "c=false")["y"], [12])
        result = self.infer(source, "--set", "c=1,spec=[3,-1]")
        self.assertEqual(result["tensors"]["y"]["shape"], [3, 4])
        self.assertEqual(result["assumes"], ["c == 1", "spec == [3, -1]"])
        self.assertIn("cannot hold 2", self.error("infer", self.save(source), "--set", "c=2"))

    def test_mistakes(self):
        for option, text, cause in [
            ("--set", "ids=[1,2,3]", "input 'ids' has rank 2, not 3"),
            ("--set", "ids=5", "is not one number"),
            ("--set", "idz=[1,2]", "no input 'idz'"),
            ("--set", "ids=[1,-2]", "a dim cannot be -2"),
            ("--assume", "ids[2] > 1", "no input 'ids' with an axis 2"),
        ]:
            self.assertIn(cause, self.error("infer", self.save(self.PAIR), option, text))

    def test_facts_about_axes(self):
        words = "--range", "ids[1]=0:9", "--assume", "mask[0] % 2 == 0"
        self.assertEqual(
            self.infer(self.PAIR, *words)["assumes"][:4],
            ["batch >= 1", "seq >= 0", "seq <= 9", "batch % 2 == 0"],
        )

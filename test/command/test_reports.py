"""How the report of `infer` reads."""

from model_support import ModelTest, relu, simple
from models import node, shapes, value
from support import DATA, run


class Names(ModelTest):
    JOINED = simple(
        [node("Concat", "x w", "y", axis=0)], x=["unk__15"], w=["p2o.DynamicDimension.1"]
    )

    def test_made_up_input_dims_get_short_names(self):
        report = self.output("infer", self.save(self.JOINED))
        self.assertIn("  y  float32 [w_0 + x_0]\n", report)
        self.assertIn("  x_0 is the file's unk__15\n", report)
        self.assertEqual(self.shapes(self.JOINED)["x"], ["unk__15"])

    def test_the_short_names_can_be_used(self):
        self.assertEqual(self.shapes(self.JOINED, "--set", "x_0=2,w_0=x_0+1")["y"], [5])
        claim = "--model", self.save(self.JOINED), "--assume", "x_0 > 4", "y[0] > w_0 + 4"
        self.assertEqual(self.output("prove", *claim), "proved\n")

    def test_made_up_output_dims_give_way(self):
        names = ["Reluy_dim_0", "p2o.DynamicDimension.7", "y_dynamic_axes_1", "hidden_dim_1"]
        source = relu(["a", "b", "c", "d"], [value("y", names)])
        self.assertEqual(shapes(self.written(source))["y"], ["a", "b", "c", "hidden_dim_1"])


class Conditions(ModelTest):
    def test_an_assumption_that_the_conditions_imply_is_left_out(self):
        self.assertEqual(
            self.infer(DATA / "unet.onnx")["assumes"], ["batch >= 1", "height >= 1", "width >= 1"]
        )

    def test_it_stays_if_a_run_can_break_both(self):
        """At n = 2 the window does not fit, and onnxruntime still gives the one element."""
        nodes = [
            node("MaxPool", "x", "p", kernel_shape=[3], strides=[2]),
            node("Squeeze", "p last", "y"),
        ]
        result = self.infer(simple(nodes, "y", {"last": [2]}, x=[1, 1, "n"]))
        self.assertIn("n >= 3", result["assumes"])

    def test_remainders(self):
        for offset, condition in (4, "n % 8 < 4"), (1, "n % 8 != 7"):
            nodes = [node("Shape", "x", "n"), node("Add", "n offset", "m")]
            for name in "nm":
                nodes += [
                    node("Div", f"{name} eight", f"{name}8"),
                    node("ConstantOfShape", f"{name}8", f"{name}1"),
                ]
            nodes += [node("MatMul", "matrix m1", "y"), node("Unsqueeze", "n1 first", "matrix")]
            constants = {"offset": [offset], "eight": [8], "first": [0]}
            self.assertEqual(self.requires(simple(nodes, "y", constants, x=["n"])), [condition])

    def test_a_product_stays_one(self):
        nodes = [
            node("Slice", "x starts ends axes steps", "half"),
            node("Reshape", "half flat", "y"),
        ]
        constants = {
            "starts": [0, 0],
            "ends": [2**62] * 2,
            "axes": [0, 1],
            "steps": [2, 2],
            "flat": [256],
        }
        self.assertEqual(
            self.requires(simple(nodes, "y", constants, x=["h", "w"])),
            ["((h + 1)//2)*((w + 1)//2) == 256"],
        )

    def test_every_node_that_pins_a_dim(self):
        nodes = [
            node("Reshape", "x split", "a"),
            node("Relu", "a", "b"),
            node("Reshape", "b copy", "c"),
        ]
        constants = {"split": [1, 4, 8], "copy": [0, 8, 4], "whole": [1, 32]}
        source = simple([*nodes, node("Reshape", "c whole", "y")], "y", constants, x=["batch", 32])
        found = [(note["condition"], note["node"]) for note in self.infer(source)["requires"]]
        self.assertEqual(found, [("batch == 1", "a"), ("batch == 1", "y")])
        self.assertIn(
            "batch == 1  at a (Reshape)\n    and  at y (Reshape)\n",
            self.output("infer", self.save(source)),
        )

    def test_a_constant_is_traced_through_reshapes(self):
        nodes = [node("Reshape", "x split", "a"), node("Reshape", "a whole", "y")]
        source = simple(
            nodes, "y", {"split": [1, -1, 4, 8], "whole": [1, -1, 32]}, x=["b", "t", 32]
        )
        self.assertIn("axis 0\n  1  at a (Reshape)", self.output("explain", self.save(source), "y"))


class Failures(ModelTest):
    def test_the_inputs_are_named_and_the_shapes_so_far_are_shown(self):
        nodes = [node("Relu", "x", "a"), node("MatMul", "a w", "b"), node("Relu", "b", "y")]
        path = self.save(simple(nodes, x=["n", 32], w=[33, 8]))
        done = run("infer", path, "--all")
        self.assertEqual(done.returncode, 1)
        self.assertIn("input 1: float32 [33, 8], 'w'", done.stderr)
        self.assertTrue(done.stdout.endswith("tensors\n  a  float32 [n, 32]\n"), done.stdout)
        self.assertIn("n  is axis 0 of x", self.output("explain", path, "a", status=1))
        self.assertIn("the model fails before it", self.output("explain", path, "y", status=1))

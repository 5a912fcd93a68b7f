"""Input dims as exporters write them."""

from model_support import ModelTest, relu, simple
from models import node, shapes, value


class Spellings(ModelTest):
    def meaning(self, text, *words):
        """What a dim is taken for, beside inputs that declare the usual names."""
        source = simple([node("Relu", "x", "y")], x=[text], names=["h", "w", "past", "seq"])
        return self.shapes(source, *words)["y"][0]

    def test_a_formula_in_other_dims_is_taken_at_its_word(self):
        for text, meaning in [
            ("(((h - 1)//2)) + 1", "(h + 1)//2"),
            ("h**2", "h**2"),
            ("w + (PythonMod(-w, 7))", "7*((w + 6)//7)"),
            ("floor(w/2 - 1/2) + 1", "(w + 1)//2"),
            ("ceiling(h/2 - 1/2) + 1", "h//2 + 1"),
            ("Min(h, 512)", "min(h, 512)"),
            ("Max(h, w)", "max(h, w)"),
            ("Mod(h, 8)", "h % 8"),
            ("past + seq", "past + seq"),
            ("h * w", "h*w"),
        ]:
            with self.subTest(text):
                self.assertEqual(f"{self.meaning(text)}\n", self.output("simplify", meaning))

    def test_anything_else_is_one_name_that_can_be_set_whole(self):
        for text in [
            "TruncToInt(0.7*ToFloat(h))",
            "h/3",
            "0.5*h",
            "h / 8",
            "batch_size * num_heads",
            "n_spectrums x reduction_factor",
            "x:0_dynamic_axes_1",
            "Convonnx::MaxPool_4_dim_2",
            "p2o.DynamicDimension.0",
            "3",
        ]:
            with self.subTest(text):
                self.assertEqual(self.meaning(text), f"name('{text}')")
                self.assertEqual(self.meaning(text, "--set", f"{text}=5"), 5)
                self.assertEqual(shapes(self.written(relu([text])))["y"], [text])

    def test_identifiers_are_symbols(self):
        for text in "batch", "s53", "u0", "unk__1219", "_d0":
            self.assertEqual(self.meaning(text), text)

    def test_a_formula_is_listed_as_an_assumption_and_can_be_overridden(self):
        source = simple([node("Relu", "mask", "y")], x=["past", "seq"], mask=[1, "past + 1"])
        self.assertIn("mask[1] == past + 1", self.infer(source)["assumes"])
        result = self.infer(source, "--set", "mask[1]=total")
        self.assertEqual(result["assumes"], ["past >= 1", "seq >= 1", "total >= 1"])
        self.assertEqual(result["tensors"]["y"]["shape"], [1, "total"])

    def test_anonymous_dims_are_all_different(self):
        for dim, warns in ("?", 2), ("None", 2), ("-1", 2), ("", 0), (None, 0), (-1, 0), (-300, 0):
            with self.subTest(dim):
                result = self.infer(relu([dim, 3, dim]))
                self.assertEqual(result["tensors"]["y"]["shape"], ["x_0", 3, "x_2"])
                self.assertEqual(len(result["warnings"]), warns)

    def test_a_made_up_name_is_new_and_is_written(self):
        self.assertEqual(shapes(self.written(relu([None, "x_0"])))["x"], ["x_0_", "x_0"])
        source = simple([node("Relu", "in:0", "y")], **{"in:0": [None]})
        self.assertEqual(self.shapes(source)["y"], ["input0_0"])

    def test_zero_is_empty_unless_it_is_set(self):
        result = self.infer(relu([0, 3]))
        self.assertEqual(result["tensors"]["y"]["shape"], [0, 3])
        self.assertIn("x[0] is declared as 0", result["warnings"][0])
        self.assertEqual(self.shapes(relu([0, 3]), "--set", "x[0]=n")["y"], ["n", 3])

    def test_a_warning_is_shown_even_if_the_model_cannot_run(self):
        source = simple([node("Add", "x w", "y")], x=[0], w=[2])
        self.assertIn("x[0] is declared as 0", self.error("infer", self.save(source), status=1))

    def test_an_unknown_never_takes_an_inputs_name(self):
        source = simple([node("NonZero", "x", "y")], x=["unk__0", "unk__1"])
        self.assertEqual(self.shapes(source)["y"], [2, "unk__2"])

    def test_placeholders_elsewhere_are_replaced(self):
        source = relu(["n", "m"], [value("y", ["unk__7", "_d0"])])
        self.assertEqual(shapes(self.written(source))["y"], ["n", "m"])

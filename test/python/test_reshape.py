from support import ContextTest

import symdim

SPECS = {  # each turns [a, b, 6] into [a*b, 6]
    **dict.fromkeys(["onnx", "onnx-allowzero", "numpy", "torch", "openvino"], (-1, 6)),
    **dict.fromkeys(["paddle", "caffe2"], (-1, 6)),
    "mxnet": (-3, 0),
    "mxnet-reverse": (-1, 0),
    "mxnet-np": (-5, -2),
    "mxnet-np-reverse": (-1, -2),
    "ngraph": ("a*b", 6),
    "merge-dims": (0, 0, 1),
}


class ReshapeTest(ContextTest):
    def test_every_dialect(self):
        a, b = symdim.symbols("a b")
        self.assertEqual(set(SPECS), set(symdim.DIALECTS))
        for dialect, spec in SPECS.items():
            result = symdim.reshape(iter([a, b, 6]), spec, dialect)
            self.assertEqual((result.shape, result.requires), ((a * b, 6), ()), dialect)

    def test_a_dialect_in_any_case(self):
        result = symdim.reshape("[h, w]", "[w, h]", "nGraph", order=[1, 0])
        self.assertEqual((result.order, result.shape), ((1, 0), symdim.symbols("w h")))
        self.assertEqual(symdim.reshape("a,b,4", [-3, -2], "MXNet").translate("ONNX"), (-1, 4))

    def test_a_subclass_of_tuple_is_a_shape_as_torch_size_is(self):
        size = type("Size", (tuple,), {})
        self.assertEqual(symdim.reshape(size([2, 6]), size([-1, 4]), "torch").shape, (3, 4))
        self.assertEqual(symdim.Tensor("float32", size([2, 6])).shape, (2, 6))

    def test_conditions_follow_the_facts(self):
        self.assert_text(symdim.reshape("[n]", [-1, 2]).requires, "(n % 2 == 0,)")
        with symdim.assuming("n % 8 == 0"):
            self.assert_text(
                symdim.reshape("[n]", [-1, 2]), "Reshape(shape=(n//2, 2), requires=())"
            )

    def test_errors(self):
        self.assertRaisesRegex(symdim.ImpossibleError, r"3\*n", symdim.reshape, "n,3", "0,4")
        self.assertRaisesRegex(ValueError, "merge-dims", symdim.reshape, "n", "-1", "keras")
        self.assertRaises(ValueError, symdim.reshape, "n,2", "2,n", order=[1, 0])
        self.assertRaises(symdim.Error, symdim.reshape, "n", None)
        for order in ([0], [0, 0], [0, 2**32 + 1]):
            self.assertRaises(symdim.Error, symdim.reshape, "n,2", "2,n", "ngraph", order=order)

    def test_the_other_ways_to_give_a_spec(self):
        result = symdim.reshape("[a, 8, 3]", [-1], "paddle", operand=[0, -1])
        self.assert_text((result.input_shape, result.shape), "((a, 8, 3), (a, 24))")
        result = symdim.reshape("[h, w, 3]", "[3, h*w]", "ngraph", order=[2, 0, 1])
        self.assertEqual((result.order, result.groups), ((2, 0, 1), (((2,), (0,)), ((0, 1), (1,)))))
        self.assertTrue(result.in_place.evaluate(h=1, w=1))
        self.assertFalse(result.in_place.evaluate(h=2, w=1))
        result = symdim.reshape_like("[b*s, d]", "[b, s, 768]", end=1, other_end=-1)
        self.assert_text(result.shape, "(b, s, d)")

    def test_indices_and_translation(self):
        (b,), (i, j, k) = symdim.symbols("b"), symdim.symbols("i j k", low=0)
        result = symdim.reshape("[a, b, 6]", "[a*b, 2, 3]")
        self.assertEqual(result.output_index([i, j, k]), (i * b + j, k // 3, k % 3))
        self.assertEqual(result.input_index([i, j, k]), (i // b, i % b, 3 * j + k))
        self.assertEqual(symdim.reshape("a,b,4", [-3, -2], "mxnet").translate("onnx"), (-1, 4))
        self.assertIsNone(symdim.reshape("a,b,c,4", [-3, -2], "mxnet").translate("onnx"))

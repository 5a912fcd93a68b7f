import pickle
import sys

from support import ContextTest, chain

import symdim
from symdim import Tensor


@symdim.rule("test", "Fold")
def fold(node):
    (x,) = node.inputs
    factor = node.attribute("factor", 2)
    if len(x.shape) != 2:
        raise symdim.ImpossibleError("it takes a matrix")
    node.require(x.shape[1] % factor == 0)
    return Tensor(x.dtype, [x.shape[0] * factor, x.shape[1] // factor])


class TensorTest(ContextTest):
    def test_a_misspelt_attribute_gives_a_warning(self):
        x, w = symdim.Tensor("float32", "[1, 3, n]"), symdim.Tensor("float32", [8, 3, 1])
        (warning,) = symdim.infer_node("Conv", [x, w], {"stride": [2]}).warnings
        self.assertIn("stride", warning.text)
        self.assertEqual(symdim.infer_node("Conv", [x, w], {"strides": [2]}).warnings, ())

    def test_parts(self):
        (n,) = symdim.symbols("n")
        tensor = Tensor(7, [3], [n, None, 4])
        self.assertEqual((tensor.dtype, tensor.shape, tensor.values), ("int64", (3,), (n, None, 4)))
        self.assert_text(tensor, "int64 [3] = [n, None, 4]")
        self.assertEqual(Tensor("float32", [2], [1, 0.5]).values, (1.0, 0.5))
        self.assertEqual({pickle.loads(pickle.dumps(tensor))}, {tensor})
        unknown = Tensor(None, None)
        self.assertEqual((unknown.dtype, unknown.shape, unknown.values), (None, None, None))

    def test_errors(self):
        self.assertRaisesRegex(symdim.ArgumentError, "'float'", Tensor, "float", [])
        self.assertRaisesRegex(symdim.ArgumentError, "fill", Tensor, "int64", [2], [1])
        self.assertRaises(TypeError, Tensor, "int64", [1], [0.5])
        self.assertRaises(symdim.Error, Tensor, "int64", [1] * 65)


class NodeTest(ContextTest):
    def test_values_flow_from_node_to_node(self):
        x = Tensor("float16", "[a, b, 6]")
        (shape,) = symdim.infer_node("Shape", [x], {"end": 2}).outputs
        self.assert_text(shape, "int64 [2] = [a, b]")
        result = symdim.infer_node("Reshape", [x, Tensor("int64", [2], [-1, 4])])
        self.assert_text(result.outputs, "(float16 [3*a*b//2, 4],)")
        self.assertEqual(
            [note.cond.evaluate(a=n, b=3) for note in result.requires for n in (1, 2)],
            [False, True],
        )
        self.assertFalse(symdim.prove(result.requires[0].cond))  # it has not become a fact

    def test_inputs_left_out_and_floats(self):
        scales = Tensor("float32", [2], [1.0, 2.0])
        result = symdim.infer_node("Resize", [Tensor("uint8", "[c, w]"), None, scales], opset=13)
        self.assert_text(result.outputs[0], "uint8 [c, 2*w]")

    def test_sequences(self):
        (sequence,) = symdim.infer_node("SequenceConstruct", [Tensor("bool", "[n]")] * 2).outputs
        self.assertEqual((sequence.container, sequence.item), ("sequence", Tensor("bool", "[n]")))
        (joined,) = symdim.infer_node("ConcatFromSequence", [sequence], {"axis": 0}).outputs
        self.assert_text(joined, "bool [2*n]")

    def test_an_unknown_size_must_be_named_to_leave_its_context(self):
        count = symdim.infer_node("NonZero", [Tensor("bool", "[n]")]).outputs[0].shape[1]
        self.assertRaisesRegex(symdim.ArgumentError, "no name", pickle.dumps, 2 * count)
        named = (2 * count).substitute({count: symdim.symbol("found", low=0)})
        self.assert_text(named.to(symdim.Context()), "2*found")

    def test_an_operator_with_no_rule_is_unknown(self):
        result = symdim.infer_node("Mystery", [], outputs=2)
        self.assertEqual([output.shape for output in result.outputs], [None, None])
        self.assertEqual(result.unknowns[0].operator, "Mystery")


class RuleTest(ContextTest):
    def test_a_rule_serves_nodes_and_models(self):
        x = Tensor("int8", "[n, d]")
        result = symdim.infer_node("Fold", [x], {"factor": 3}, domain="test")
        self.assertEqual(
            (str(result.outputs[0]), str(result.requires[0])), ("int8 [3*n, d//3]", "d % 3 == 0")
        )
        model = symdim.infer_shapes(chain(["n", "d"], "Fold", "Fold"))
        self.assertIn(b"d//4", model)
        self.assertEqual([str(note) for note in symdim.Model(model).requires], ["d % 4 == 0"])

    def test_a_rule_rejects_its_node(self):
        with self.assertRaisesRegex(symdim.ImpossibleError, "(?s)Fold.*it takes a matrix"):
            symdim.Model(chain(["n"], "Fold"))
        self.assertRaisesRegex(symdim.ImpossibleError, "Fold", symdim.Model, chain([1, 3], "Fold"))

    def test_a_rule_reads_every_kind_of_attribute(self):
        given = {
            "i": 1,
            "f": 0.5,
            "s": "text",
            "t": Tensor("int64", [], [9]),
            "is": [1, 2],
            "fs": [1, 0.5],
        }
        seen = []

        @symdim.rule("test", "Read")
        def read(node):
            seen.extend(node.attribute(name, "absent") for name in ("i", "f", "s", "t", "other"))
            seen.extend(node.attribute_list(name) for name in ("is", "fs", "other"))
            seen.extend([node.opset, node.output_count, node.inputs])
            return None, Tensor("int64", [node.unknown()])

        result = symdim.infer_node("Read", [None], given, domain="test", opset=5, outputs=2)
        self.assertEqual(
            seen, [1, 0.5, "text", given["t"], "absent", (1, 2), (1, 0.5), None, 5, 2, (None,)]
        )
        self.assertIsNone(result.outputs[0].shape)
        self.assertEqual(symdim.bounds(result.outputs[1].shape[0]), (0, None))

    def test_a_rule_has_the_models_names_and_facts(self):
        constant = Tensor("int64", [1], [5])

        def second(node):
            self.assertTrue(symdim.prove("d % 2 == 0"))
            return symdim.infer_node("Expand", [Tensor("bool", "[n, 1]"), constant]).outputs

        model = symdim.Model(chain(["n", "d"], "Fold", "Own"), rules={("test", "Own"): second})
        self.assert_text(model.outputs, "{'t2': bool [n, 5]}")
        self.assertEqual(model.specialize(n=3).outputs["t2"].dtype, "bool")
        self.assertIsNone(symdim.Model(chain(["n"], "Own")).outputs["t1"].shape)

    def test_a_rules_exception_reaches_the_caller(self):
        foreign = Tensor("int64", "[n]")
        for body, error in [
            (lambda node: {}["key"], KeyError),
            (lambda node: node.inputs[0].shape[0] == 3 or None, symdim.UndecidedError),
            (lambda node: [[1, 2]], TypeError),
            (lambda node: foreign, symdim.ContextError),
            (lambda node: sys.exit(), SystemExit),
        ]:
            self.assertRaises(
                error, symdim.Model, chain(["n"], "A", "A"), rules={("test", "A"): body}
            )

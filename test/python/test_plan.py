"""Costs, legal sizes, evaluators, and models that cannot run."""

import pickle
import unittest

from support import DATA, ContextTest, chain

import symdim

BERT = DATA / "bert.onnx"


class Planning(unittest.TestCase):
    def test_cost(self):
        cost = symdim.Model(BERT).cost()
        self.assertEqual(str(cost.macs), "128*batch*seq*(seq + 112)")
        self.assertEqual(str(cost.inputs["input_ids"]), "8*batch*seq")
        self.assertEqual(str(sum(each.macs for each in cost.nodes)), str(cost.macs))
        fixed = symdim.Model(BERT, sizes={"batch": 2, "seq": 9}).cost()
        self.assertEqual(int(fixed.peak_bytes), max(int(each.alive_bytes) for each in fixed.nodes))

    def test_a_custom_rule_states_its_cost(self):
        def silent(node):
            return node.inputs[0]

        def stating(node):
            node.set_macs(7 * node.inputs[0].shape[0])
            return node.inputs[0]

        source = chain(["n"], "A", "A", domain="")
        self.assertEqual(str(symdim.Model(source, rules={("", "A"): stating}).cost().macs), "14*n")
        cost = symdim.Model(source, rules={("", "A"): silent}).cost()
        self.assertIsNone(cost.macs)
        self.assertEqual([each.operator for each in cost.measures["macs"].not_counted], ["A", "A"])

    def test_sizes(self):
        model = symdim.Model(BERT)
        sizes = model.sizes({"seq": (8, 1024), "batch": (1, 32)})
        self.assertEqual((sizes.dims["seq"].least, sizes.dims["seq"].greatest), (8, 512))
        self.assertEqual(sizes.largest, {"batch": 32, "seq": 512})
        answer = sizes.verify()
        self.assertFalse(answer)
        self.assertEqual(answer.counterexample, {"batch": 1, "seq": 513})
        self.assertEqual(answer.condition.operator, "Expand")
        self.assertTrue(model.sizes(assume="seq <= 100").verify())
        self.assertEqual(model.sizes({"seq": (600, None)}).dims["seq"].nearest_below, 512)
        self.assertRaises(symdim.ArgumentError, model.sizes, {"seq": (0, 4)})
        self.assertRaises(symdim.ArgumentError, model.sizes, {"sqe": (1, 4)})

    def test_fit(self):
        model = symdim.Model(BERT, sizes={"seq": 512})
        greatest = model.sizes().fit(2**30).greatest
        for batch in (greatest, greatest + 1):
            cost = model.specialize(batch=batch).cost()
            self.assertEqual(int(cost.weight_bytes + cost.peak_bytes) <= 2**30, batch == greatest)
        self.assertEqual(model.sizes().fit(10).verdict, "refuted")

    def test_a_failure_carries_its_node(self):
        with self.assertRaises(symdim.ImpossibleError) as caught:
            symdim.Model(DATA / "unet.onnx", sizes={"height": 100})
        error = caught.exception
        self.assertEqual(error.operator, "Concat")
        failed = next(each for each in error.model.nodes if each.name == error.node)
        self.assertTrue(all(each.name in error.model.tensors for each in failed.inputs))
        self.assertNotIn(failed.outputs[0].name, error.model.tensors)
        self.assertTrue(error.model.explain(error.model.nodes[0].name, 2))
        for question in (error.model.cost, error.model.sizes, error.model.to_bytes):
            self.assertRaises(symdim.ImpossibleError, question)
        self.assertEqual(pickle.loads(pickle.dumps(error)).node, error.node)


class Evaluating(ContextTest):
    def test_dims(self):
        a, b = symdim.symbols("a b")
        evaluator = symdim.Evaluator([a * b, 7, a // (b - 1)], [a < 2**62])
        self.assertEqual(evaluator(a=9, b=3), (27, 7, 4))
        self.assertRaises(symdim.ArgumentError, evaluator, a=9)
        self.assertRaises(symdim.ArgumentError, evaluator, a=0, b=3)
        self.assertRaises(symdim.DivisionError, evaluator, a=9, b=1)
        self.assertRaises(symdim.ImpossibleError, evaluator, a=2**62, b=3)
        self.assertRaises(symdim.LimitError, evaluator, a=2**40, b=2**40)

    def test_a_model(self):
        model = symdim.Model(BERT)
        shapes = model.compile()
        fixed = model.specialize(batch=3, seq=20).tensors
        expected = {name: tuple(map(int, each.shape)) for name, each in fixed.items()}
        self.assertEqual(shapes(batch=3, seq=20), expected)
        with self.assertRaises(symdim.ImpossibleError) as caught:
            shapes(batch=1, seq=513)
        self.assertEqual(caught.exception.operator, "Expand")
        decoder = symdim.Model(DATA / "decoder.onnx").compile()
        self.assertEqual(decoder(batch=1, seq=2, past=3)["kept"], (2, None))

import gc
import struct

from support import DATA, ContextTest, chain, declaration, field

import symdim


def node(op, inputs, outputs, *attributes, domain=""):
    names = [*(field(1, each) for each in inputs), *(field(2, each) for each in outputs)]
    return field(1, *names, field(3, op.lower()), field(4, op), *attributes, field(7, domain))


def attribute(name, kind, *parts):
    return field(5, field(1, name), *parts, field(20, kind))


def output(name):
    return field(12, field(1, name))


def model_of(*parts):
    opsets = field(8, field(2, 17)) + field(8, field(1, "test"), field(2, 3))
    return field(1, 8) + field(7, *parts, declaration(11, "x", ["n", 4])) + opsets


def branch(name, op):
    return attribute(name, 5, field(6, node(op, ["y"], ["r"]), output("r")))


BRANCHING = model_of(
    node("Add", ["x", "x"], ["y"]),
    node("If", ["c"], ["z"], branch("then_branch", "Relu"), branch("else_branch", "Shape")),
    node("Clip", ["y", "", ""], ["w"]),
    field(11, field(1, "c"), field(2, field(1, field(1, 9), field(2, b"")))),
    output("w"),
    output("z"),
)
HALF = struct.pack("<f", 0.5)
ATTRIBUTES = [
    attribute("int", 2, field(3, 7)),
    attribute("ints", 7, field(8, 7)),
    attribute("none", 7),
    attribute("float", 1, b"\x15" + HALF),
    attribute("floats", 6, field(7, HALF * 2)),
    attribute("string", 3, field(4, "é")),
    attribute("strings", 8, field(9, "a"), field(9, "")),
    attribute("tensor", 4, field(5, field(1, 1), field(2, 7), field(7, 5))),
    attribute("tensors", 9, field(10, field(2, 7))),
]
CUSTOM = model_of(node("Odd", ["x"], ["y"], *ATTRIBUTES, domain="test"), output("y"))


class GraphTest(ContextTest):
    def test_nodes_and_their_values(self):
        model = symdim.Model(BRANCHING)
        add, _, clip = model.graph.nodes
        x, y = model.value("x"), model.value("y")
        self.assertEqual((add.name, add.operator, add.domain, add.opset), ("add", "Add", "", 17))
        self.assertEqual((add.inputs, add.outputs, clip.inputs), ((x, x), (y,), (y, None, None)))
        self.assertEqual((x.producer, x.readers, y.producer), (None, (add,), add))
        self.assertEqual(y.tensor, model.inputs["x"])
        self.assertEqual([each.name for each in model.graph.inputs], ["c", "x"])
        self.assertEqual([each.name for each in model.graph.outputs], ["w", "z"])
        with self.assertRaisesRegex(symdim.ArgumentError, "nothing"):
            model.value("nothing")

    def test_subgraphs(self):
        model = symdim.Model(BRANCHING)
        choice = model.value("z").producer
        self.assertEqual(choice.attributes, choice.subgraphs)
        first, second = choice.subgraphs["then_branch"], choice.subgraphs["else_branch"]
        self.assertEqual([each.graph for each in model.nodes[2:]], [model.graph, first, second])
        readers = [each.operator for each in model.value("y").readers]
        self.assertEqual(readers, ["Clip", "Relu", "Shape"])
        results = [repr(each.outputs[0].tensor) for each in (first, second)]
        self.assertEqual(results, ["float32 [n, 4]", "int64 [2] = [n, 4]"])

    def test_attributes_of_every_kind_in_a_model_and_in_its_rule(self):
        seen = []

        def odd(node):
            seen.append((node.operator, node.domain, node.attributes))

        (odd_node,) = symdim.Model(CUSTOM, rules={("test", "Odd"): odd}).nodes
        wanted = {"int": 7, "ints": (7,), "none": (), "float": 0.5, "floats": (0.5, 0.5)}
        wanted |= {"string": "é", "strings": ("a", ""), "tensors": None}
        wanted["tensor"] = symdim.Tensor("int64", [1], [5])
        self.assertEqual(odd_node.attributes, wanted)
        self.assertEqual(seen, [("Odd", "test", wanted)])

    def test_producers_and_readers_mirror_outputs_and_inputs(self):
        for name in ("bert.onnx", "control.onnx"):
            nodes = symdim.Model(DATA / name).nodes
            readers = {}
            for each in nodes:
                for value in dict.fromkeys(filter(None, each.inputs)):
                    readers.setdefault(value, []).append(each)
                for value in filter(None, each.outputs):
                    self.assertEqual(value.producer, each)
            self.assertGreater(len(readers), 5)
            self.assertEqual({value: list(value.readers) for value in readers}, readers)

    def test_a_view_keeps_its_own_model(self):
        model = symdim.Model(BRANCHING)
        general, special = model.value("y"), model.specialize(n=2).value("y")
        del model
        gc.collect()
        self.assertNotEqual(general, special)
        self.assert_text((general.tensor, special.tensor), "(float32 [n, 4], float32 [2, 4])")

    def test_a_rule_describes_a_sequence(self):
        def rows(node):
            length, *rest = node.inputs[0].shape
            return symdim.Tensor.sequence(symdim.Tensor("float32", rest), length)

        source = chain(["n", 4], "Rows", "SequenceLength", domain="")
        model = symdim.Model(source, rules={("", "Rows"): rows})
        self.assert_text(model.tensors["t1"], "sequence of float32 [4]")
        self.assert_text(model.tensors["t2"], "int64 [] = [n]")

    def test_a_sequence_with_no_length_serves_as_an_input(self):
        items = symdim.Tensor.sequence(symdim.Tensor("int32", "[k]"))
        (item,) = symdim.infer_node("SequenceAt", [items, symdim.Tensor("int64", [])]).outputs
        self.assert_text(item, "int32 [k]")

"""A ModelProto is annotated without its weights, and must end as the bytes of the whole one do."""

import copy
import tempfile
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy
import onnx
from client_onnxruntime import with_weights
from onnx import TensorProto, helper, numpy_helper
from support import DATA, ContextTest, field

import symdim

WIDTH = 512
WEIGHT_BYTES = 4 * WIDTH * WIDTH


def weight(name):
    return numpy_helper.from_array(numpy.ones((WIDTH, WIDTH), numpy.float32), name)


def port(name, shape=None, dtype=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def model_of(nodes, inputs, outputs, **parts):
    functions = parts.pop("functions", [])
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("test", 1)]
    graph = helper.make_graph(nodes, "main", inputs, outputs, **parts)
    return helper.make_model(graph, opset_imports=opsets, functions=functions)


def layer(name):
    """The nodes that make `name` from x and the weight of a Constant."""
    return [
        helper.make_node("Constant", [], [f"{name}.w"], value=weight("")),
        helper.make_node("MatMul", ["x", f"{name}.w"], [name]),
    ]


def choice(name, depth):
    """An If with weights in its branches, and another If in the first."""
    first = [choice(f"{name}.a", depth - 1)] if depth else layer(f"{name}.a")
    second = [helper.make_node("MatMul", ["x", f"{name}.i"], [f"{name}.b"])]
    branches = {
        "then_branch": helper.make_graph(first, "a", [], [port(f"{name}.a")]),
        "else_branch": helper.make_graph(
            second, "b", [], [port(f"{name}.b")], [weight(f"{name}.i")]
        ),
    }
    return helper.make_node("If", ["c"], [name], **branches)


def weights_everywhere():
    function = helper.make_function(
        "test", "Layer", ["x"], ["y"], layer("y"), [helper.make_opsetid("", 18)]
    )
    indices = numpy_helper.from_array(numpy.arange(WIDTH * WIDTH))
    sparse = helper.make_sparse_tensor(weight("sparse"), indices, [4 * WIDTH, WIDTH])
    nodes = [
        *layer("plain"),
        choice("chosen", 2),
        helper.make_node("Layer", ["x"], ["called"], domain="test"),
        helper.make_node("Other", ["x"], ["other"], domain="test", list=[weight("")], a=0.5, b=-1),
        helper.make_node("Identity", ["sparse"], ["dense"]),
        helper.make_node("MatMul", ["other", "stored"], ["y"]),
    ]
    model = model_of(
        nodes,
        [port("x", [None, WIDTH]), port("c", [], TensorProto.BOOL)],
        [port("y", ["rows", None]), port("chosen")],
        initializer=[weight("stored")],
        sparse_initializer=[sparse],
        value_info=[port("other", ["m", WIDTH]), port("plain", [3, 3])],
        functions=[function],
    )
    model.training_info.add().initialization.initializer.append(weight("trained"))
    return model


class ProtoTest(ContextTest):
    def assert_as_bytes(self, model, **options):
        """Gives the annotated model."""
        before = model.SerializeToString()
        expected = onnx.load_from_string(symdim.infer_shapes(before, **options)).SerializeToString()
        copied = symdim.infer_shapes(model, **options)
        self.assertTrue(model.SerializeToString() == before)
        self.assertTrue(copied.SerializeToString() == expected)
        changed = copy.deepcopy(model)
        self.assertIs(symdim.infer_shapes(changed, in_place=True, **options), changed)
        self.assertTrue(changed.SerializeToString() == expected)
        return changed

    def test_real_models(self):
        for name in ("bert", "control", "resnet18", "unet"):
            with self.subTest(name):
                self.assert_as_bytes(with_weights(DATA / f"{name}.onnx"))

    def test_weights_everywhere_and_each_option(self):
        model = weights_everywhere()
        for options in ({}, {"overwrite": True}, {"sizes": {"x[0]": 7}}, {"assume": "x[0] == 2"}):
            annotated = self.assert_as_bytes(model, **options)
            branch = annotated.graph.node[2].attribute[0].g
            self.assertEqual(branch.output[0].type.tensor_type.shape.dim[1].dim_value, WIDTH)
            self.assert_as_bytes(annotated)

    def test_no_weight_is_serialized(self):
        model = weights_everywhere()
        onnx.external_data_helper.set_external_data(model.graph.initializer[0], "not yet written")
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        symdim.infer_shapes(model)
        symdim.infer_shapes(model, in_place=True)
        self.assertLess(tracemalloc.get_traced_memory()[1], WEIGHT_BYTES // 4)

    def test_tensors_at_the_limits_of_what_is_read(self):
        for dtype in (numpy.int32, numpy.int64):
            for count in (256, 257, 16384, 16385):
                sizes = numpy_helper.from_array(numpy.full(count, 2, dtype), "sizes")
                nodes = [
                    helper.make_node("SplitToSequence", ["x", "sizes"], ["parts"]),
                    helper.make_node("Split", ["z", "sizes"], [f"y{i}" for i in range(count)]),
                ]
                inputs = [port("x", ["n"]), port("z", ["m"])]
                model = model_of(nodes, inputs, [port("y0")], initializer=[sizes, weight("w")])
                self.assert_as_bytes(model)

    def test_unknown_fields_and_names_that_are_not_text(self):
        model = weights_everywhere()
        graph = model.graph
        for part in (model, graph, graph.node[0], graph.initializer[0], graph.value_info[0]):
            part.MergeFromString(field(99, "kept"))
        serialized = model.SerializeToString().replace(b"stored", b"st\xffred")
        self.assert_as_bytes(onnx.load_from_string(serialized.replace(b"plain", b"pl\xfein")))

    def test_in_place_keeps_the_objects_and_may_write_a_file(self):
        model = weights_everywhere()
        expected, output = symdim.infer_shapes(model), model.graph.output[1]
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "annotated.onnx"
        symdim.infer_shapes(model, path, in_place=True)
        self.assertEqual(len(output.type.tensor_type.shape.dim), 2)
        self.assertTrue(model == expected == onnx.load(path))

    def test_a_failure_changes_nothing(self):
        model = weights_everywhere()
        with self.assertRaises(symdim.ImpossibleError):
            symdim.infer_shapes(model, in_place=True, sizes={"x": [1, 3]})
        self.assertTrue(model == weights_everywhere())

    def test_the_model_of_a_failure_has_the_weights(self):
        model = weights_everywhere()
        model.graph.input[0].type.tensor_type.shape.dim[1].dim_param = "width"
        expected = symdim.infer_shapes(model.SerializeToString(), sizes={"width": WIDTH})
        for in_place in (False, True):
            with self.assertRaises(symdim.ImpossibleError) as caught:
                symdim.infer_shapes(model, in_place=in_place, sizes={"width": 3})
            self.assertTrue(caught.exception.model.specialize(width=WIDTH).to_bytes() == expected)

    def test_weights_that_differ_only_in_their_elements_are_not_taken_for_one(self):
        nodes = []
        for name, values in ("a", numpy.ones((WIDTH, WIDTH))), ("b", numpy.eye(WIDTH)):
            nodes += [
                helper.make_node("Constant", [], [name], value=numpy_helper.from_array(values)),
                helper.make_node("NonZero", [name], [f"{name}.found"]),
            ]
        outputs = [port(f"{name}.found", dtype=TensorProto.INT64) for name in "ab"]
        found = self.assert_as_bytes(model_of(nodes, [], outputs)).graph.output
        self.assertNotEqual(*(each.type.tensor_type.shape.dim[1] for each in found))

    def test_above_protobufs_limit_no_file_is_written(self):
        self.enterContext(mock.patch("symdim._proto.MOST_BYTES", WEIGHT_BYTES))
        model = weights_everywhere()
        self.assert_as_bytes(model)
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "annotated.onnx"
        for in_place in (False, True):
            with self.assertRaisesRegex(symdim.LimitError, "2 GB"):
                symdim.infer_shapes(model, path, in_place=in_place)
        self.assertFalse(path.exists())

    def test_only_a_proto_is_annotated_in_place(self):
        for source in (DATA / "unet.onnx", bytearray((DATA / "unet.onnx").read_bytes())):
            self.assertRaisesRegex(
                TypeError, "in place", symdim.infer_shapes, source, in_place=True
            )

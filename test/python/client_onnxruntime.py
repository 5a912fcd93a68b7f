"""The package beside onnx and onnxruntime, whose quantizer is its client."""

import inspect
import tempfile
from pathlib import Path
from unittest import mock

import numpy
import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference
from support import DATA, ContextTest

import symdim


def with_weights(path):
    """The model with seeded numbers in place of its external weights."""
    model, rng = onnx.load(path, load_external_data=False), numpy.random.default_rng(0)
    for tensor in model.graph.initializer:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
            weights = rng.normal(0, 0.05, tuple(tensor.dims)).astype(dtype)
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights, tensor.name))
    return model


def audio(batch, samples):
    return numpy.random.default_rng(samples).normal(size=(batch, samples)).astype(numpy.float32)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, name):
        self.feeds = ({name: audio(1, samples)} for samples in (4000, 4001, 4002))

    def get_next(self):
        return next(self.feeds, None)


class ClientTest(ContextTest):
    def test_a_model_proto_gives_a_new_one(self):
        model = with_weights(DATA / "resnet18.onnx")
        before = model.SerializeToString()
        annotated = symdim.infer_shapes(model)
        self.assertEqual(model.SerializeToString(), before)
        onnx.checker.check_model(annotated, full_check=True)
        shapes = (info.type.tensor_type.shape for info in annotated.graph.value_info)
        self.assertIn("(height + 31)//32", {dim.dim_param for shape in shapes for dim in shape.dim})

    def test_every_argument_of_the_peers_by_keyword_or_position(self):
        model = with_weights(DATA / "unet.onnx")
        expected = symdim.infer_shapes(model)
        for peer in (onnx.shape_inference.infer_shapes, SymbolicShapeInference.infer_shapes):
            call = inspect.signature(peer).bind(model)
            call.apply_defaults()
            for count in range(len(call.args) + 1):
                keywords = dict(list(call.arguments.items())[count:])
                self.assertEqual(symdim.infer_shapes(*call.args[:count], **keywords), expected)

    def test_numpy_ints_are_ints(self):
        (n,) = symdim.symbols("n")
        self.assert_text(numpy.int64(2) * n + numpy.int32(1), "2*n + 1")
        self.assert_text(symdim.reshape([n, 6], numpy.array([-1, 3])).shape, "(2*n, 3)")
        self.assertEqual(numpy.zeros((n * 3 // n, 2)).shape, (3, 2))

    def test_the_quantizer_takes_a_model_on_which_its_own_inference_fails(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        prepared, quantized = folder / "prepared.onnx", folder / "quantized.onnx"
        model = with_weights(DATA / "wav2vec2.onnx")
        with self.assertRaisesRegex(TypeError, "NoneType"):
            quantization.quant_pre_process(model, prepared)

        with mock.patch.object(SymbolicShapeInference, "infer_shapes", symdim.infer_shapes):
            quantization.quant_pre_process(model, prepared)
        inferred = symdim.Model(model)
        (name,) = inferred.inputs
        quantization.quantize_static(
            prepared, quantized, Calibration(name), op_types_to_quantize=["MatMul"]
        )
        self.assertIn("QuantizeLinear", {node.op_type for node in onnx.load(quantized).graph.node})

        plain = onnxruntime.InferenceSession(model.SerializeToString())
        session = onnxruntime.InferenceSession(quantized)
        output = session.get_outputs()[0].name
        for batch, samples in [(1, 400), (2, 3333), (3, 8000)]:
            (want,), (got,) = (
                each.run([output], {name: audio(batch, samples)}) for each in (plain, session)
            )
            dims = inferred.outputs[output].shape
            self.assertEqual(
                got.shape, tuple(dim.evaluate(batch=batch, samples=samples) for dim in dims)
            )
            self.assertGreater(numpy.corrcoef(want.ravel(), got.ravel())[0, 1], 0.95)

import math
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import DATA, ContextTest, chain

import symdim


def texts(notes):
    return [str(note) for note in notes]


class ModelTest(ContextTest):
    def test_shapes_and_values(self):
        model = symdim.Model(chain(["a", 3, "b"], "Flatten", "Shape", domain=""))
        a, b = model.symbols.values()
        self.assertEqual(list(model.tensors), ["t0", "t1", "t2"])
        self.assertEqual(model.inputs, {"t0": symdim.Tensor("float32", [a, 3, b])})
        self.assertEqual(model.tensors["t1"].shape, (a, 3 * b))
        self.assertEqual(model.outputs, {"t2": symdim.Tensor("int64", [2], [a, 3 * b])})

    def test_whole_shapes_and_facts_about_axes(self):
        source = chain(["a", "b"], "Relu", domain="")
        self.assertEqual(symdim.Model(source, sizes={"t0": [2, 3]}).tensors["t1"].shape, (2, 3))
        model = symdim.Model(source, ranges={"t0[0]": (0, None)}, assume="t0[1] <= 9")
        self.assertEqual(texts(model.assumes), ["a >= 0", "b >= 1", "b <= 9"])

    def test_an_unknown_has_a_bound(self):
        (note,) = symdim.Model(chain(["a", 3], "NonZero", domain="")).unknowns
        self.assertEqual(str(note.bound), "3*a")

    def test_outputs_are_in_the_order_of_the_graph(self):
        model = symdim.Model(chain(["a"], "Relu", "Relu", "Shape", domain="", also=["t1", "t2"]))
        self.assertEqual(list(model.outputs), ["t3", "t1", "t2"])

    def test_conditions(self):
        model = symdim.Model(DATA / "unet.onnx")
        self.assertEqual(texts(model.requires), ["height % 16 == 0", "width % 16 == 0"])
        first = model.requires[0]
        self.assertEqual(
            (first.operator, first.cond), ("Concat", model.symbols["height"] % 16 == 0)
        )
        self.assertIn("batch >= 1", texts(model.assumes))
        self.assertEqual((model.unknowns, model.warnings), ((), ()))

    def test_ranges_and_facts(self):
        (width,) = symdim.symbols("width")
        model = symdim.Model(
            DATA / "unet.onnx", ranges={"batch": (0, 8)}, assume=["height % 32 == 0", width == 64]
        )
        self.assertEqual(model.requires, ())
        with model.assuming():
            self.assertEqual(
                [symdim.bounds(name) for name in ("batch", "width")], [(0, 8), (64, 64)]
            )

    def test_specialization(self):
        model = symdim.Model(DATA / "unet.onnx")
        square = model.specialize(batch=2, width=model.symbols["height"])
        self.assertEqual(list(square.symbols), ["height"])
        fixed = square.specialize(height=32)
        self.assertTrue(
            all(dim.value is not None for x in fixed.tensors.values() for dim in x.shape)
        )
        self.assertEqual(list(model.symbols), ["batch", "height", "width"])
        self.assertRaisesRegex(symdim.ImpossibleError, "height % 16", model.specialize, height=30)
        self.assertRaisesRegex(ValueError, "height", model.specialize, hieght=32)

    def test_a_model_from_a_pipe(self):
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
            os.mkfifo(pipe := Path(folder, "pipe"))
            pool.submit(pipe.write_bytes, chain(["n"], "Relu", domain=""))
            self.assert_text(symdim.Model(pipe).specialize(n=2).outputs, "{'t1': float32 [2]}")

    def test_proofs(self):
        model = symdim.Model(DATA / "bert.onnx")
        seq = model.symbols["seq"]
        self.assertTrue(model.prove("input_ids[1] <= 512"))
        self.assertEqual(model.prove(seq < 512), symdim.Proof("refuted", {"seq": 512, "batch": 1}))
        self.assertRaises(symdim.UndecidedError, bool, seq <= 512)
        with model.assuming():
            self.assertTrue(seq <= 512)

    def test_unknowns(self):
        source = chain(["n"], "NonZero", domain="")
        model, other = symdim.Model(source), symdim.Model(source)
        count = model.outputs["t1"].shape[1]
        self.assertEqual((count.name, model.unknowns[0].dim), ("unk__0", count))
        self.assertTrue(model.prove(count > 0).has_unknown)
        self.assertRaises(symdim.ContextError, count.same, other.outputs["t1"].shape[1])

    def test_declared_shapes_are_trusted_on_request(self):
        source = chain(["n"], "NonZero", domain="", declared=[1, 3])
        self.assertIsNone(symdim.Model(source).outputs["t1"].shape[1].value)
        trusting = symdim.Model(source, trust_declared=True)
        for model in (trusting, trusting.specialize(n=5)):
            self.assertEqual(model.outputs["t1"].shape, (1, 3))
        self.assertEqual(symdim.infer_shapes(source, trust_declared=True), trusting.to_bytes())

    def test_explain_and_check(self):
        model = symdim.Model(
            chain(["a", "b", "c"], "Flatten", "Relu", domain="", declared=["a", "b"])
        )
        step = model.explain("t2", -1)[0]
        self.assertEqual(
            (step.operator, step.tensor, step.axis, str(step.dim)), ("Flatten", "t1", 1, "b*c")
        )
        self.assertRaises(IndexError, model.explain, "t2", 2)
        self.assertRaises(KeyError, model.explain, "t3", 0)
        self.assertRaises(ValueError, model.explain, "t2")
        self.assertIn(("t2", "refuted"), [(note.tensor, note.verdict) for note in model.check()])


class InferShapesTest(ContextTest):
    def test_paths_and_bytes_agree(self):
        annotated = symdim.infer_shapes((DATA / "resnet18.onnx").read_bytes())
        self.assertIn(b"(height + 31)//32", annotated)
        with tempfile.TemporaryDirectory() as folder:
            path = shutil.copy(DATA / "resnet18.onnx", folder)
            self.assertEqual(symdim.infer_shapes(path).to_bytes(), annotated)
            self.assertNotEqual(Path(path).read_bytes(), annotated)
            model = symdim.infer_shapes(path, Path(path))
            self.assertEqual([Path(path).read_bytes(), model.to_bytes()], [annotated] * 2)

    def test_bytes_alone_get_the_registered_rules_and_a_full_error(self):
        @symdim.rule("test", "Only2D")
        def only_2d(node):
            if len(node.inputs[0].shape) != 2:
                raise symdim.ImpossibleError("not a matrix")
            return symdim.Tensor("float32", [math.prod(node.inputs[0].shape)])

        self.assertIn(b"a*b", symdim.infer_shapes(chain(["a", "b"], "Only2D")))
        with self.assertRaisesRegex(symdim.ImpossibleError, "not a matrix") as caught:
            symdim.infer_shapes(chain(["a"], "Only2D"))
        self.assertEqual(caught.exception.operator, "Only2D")
        self.assertIn("t0", caught.exception.model.tensors)

    def test_options(self):
        source = chain(["a", "b", "c"], "Flatten", domain="", declared=["a", "features"])
        self.assertIn(b"features", symdim.infer_shapes(source))
        self.assertIn(b"5*b", symdim.infer_shapes(source, overwrite=True, sizes={"c": 5}))

    def test_the_flags_of_the_peers(self):
        source = chain(["a", "b", "c"], "Flatten", domain="")
        expected = symdim.infer_shapes(source)
        for flags in [(True,), (False, True, True), (2**31 - 1, True, False, 3), (1,), (None,)]:
            self.assertEqual(symdim.infer_shapes(source, *flags), expected)
        self.assertEqual(symdim.infer_shapes(model=source, strict_mode=True), expected)
        self.assertEqual(symdim.infer_shapes(in_mp=source, auto_merge=True), expected)
        with tempfile.TemporaryDirectory() as folder:
            symdim.infer_shapes(source, Path(folder, "a"), True, True)
            symdim.infer_shapes(source, True, output=Path(folder, "b"))
            self.assertEqual([path.read_bytes() for path in Path(folder).iterdir()], [expected] * 2)

    def test_arguments_that_no_peer_takes(self):
        source = chain(["a"], "Relu", domain="")
        self.assertRaises(TypeError, symdim.infer_shapes)
        self.assertRaises(TypeError, symdim.infer_shapes, source, in_mp=source)
        self.assertRaises(TypeError, symdim.infer_shapes, source, True, "out.onnx")
        self.assertRaises(TypeError, symdim.infer_shapes, source, 1, 1, 1, 1, 1)
        self.assertRaises(TypeError, symdim.infer_shapes, source, None, output=None)
        self.assertRaisesRegex(TypeError, "strict", symdim.infer_shapes, source, strict=True)

    def test_errors(self):
        self.assertRaises(FileNotFoundError, symdim.infer_shapes, DATA / "absent.onnx")
        self.assertRaises(OSError, symdim.infer_shapes, DATA)
        self.assertRaises(
            OSError, symdim.infer_shapes, DATA / "unet.onnx", DATA / "absent/out.onnx"
        )
        self.assertRaises(symdim.FormatError, symdim.infer_shapes, b"not a model")
        self.assertRaisesRegex(TypeError, "ModelProto", symdim.infer_shapes, 3)

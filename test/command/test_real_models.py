"""Exported models, against what onnxruntime did with them: test/data/NAME.runs.json."""

import json

from model_support import ModelTest
from models import shapes, without_annotations
from support import DATA

NAMES = "bert", "resnet18", "unet", "wav2vec2"


def evaluate(dim, sizes):
    return eval(str(dim), {}, sizes)


def settings(sizes):
    return [f"--set={name}={size}" for name, size in sizes.items()]


class RealModels(ModelTest):
    def each(self):
        for name in NAMES:
            yield DATA / f"{name}.onnx", json.loads((DATA / f"{name}.runs.json").read_text())

    def test_conditions(self):
        self.assertEqual(self.requires(DATA / "unet.onnx"), ["height % 16 == 0", "width % 16 == 0"])
        self.assertEqual(self.requires(DATA / "bert.onnx"), ["seq <= 512"])
        self.assertEqual(self.requires(DATA / "wav2vec2.onnx"), ["samples >= 400"])
        self.assertEqual(self.requires(DATA / "resnet18.onnx"), [])

    def test_last_feature_map(self):
        self.assertEqual(
            self.shapes(DATA / "resnet18.onnx")["/model/layer4/layer4.1/relu_1/Relu_output_0"],
            ["batch", 512, "(height + 31)//32", "(width + 31)//32"],
        )

    def test_formulas_give_the_recorded_shapes(self):
        for path, runs in self.each():
            inferred = self.shapes(path)
            for name, recorded in runs["shapes"].items():
                found = [[evaluate(dim, at) for dim in inferred[name]] for at in runs["sizes"]]
                self.assertEqual(found, recorded, name)

    def test_set_sizes_give_the_recorded_shapes(self):
        for path, runs in self.each():
            for index, sizes in enumerate(runs["sizes"]):
                declared = shapes(self.written(path, *settings(sizes)))
                for name, recorded in runs["shapes"].items():
                    self.assertEqual(declared[name], recorded[index], name)

    def test_sizes_that_failed_are_refused(self):
        for path, runs in self.each():
            for sizes in runs["rejected"]:
                self.assertIn(" breaks ", self.error("infer", path, *settings(sizes), status=1))

    def test_writing_changes_only_annotations(self):
        for path, _ in self.each():
            written = self.written(path)
            self.assertEqual(without_annotations(written), without_annotations(path.read_bytes()))
            self.assertIn(" 0 undecided, 0 false", self.output("check", self.save(written)))

"""What only Windows gets wrong or spells differently. `make test-windows` runs these under Wine."""

import os
import unittest

from model_support import relu
from models import field, shapes
from support import PLATFORM
from test_files import TARGET, FileTest, binary, reshape


def on_drive(path):
    """Wine shows the root as Z:."""
    return "Z:" + str(path).replace("/", "\\")


@unittest.skipUnless(PLATFORM == "windows", "for Windows")
class Windows(FileTest):
    def test_a_path_may_have_any_characters(self):
        self.save(TARGET, "größe \U0001f600/重み.bin")
        source = self.save(reshape("重み.bin"), "größe \U0001f600/模型.onnx")
        out = self.out.with_name("出力.onnx")
        self.assertEqual(self.infer(on_drive(source), "-o", on_drive(out))["warnings"], [])
        self.assertEqual(shapes(out.read_bytes())["y"], ["3*n", 2])
        self.assertEqual(self.left(), ["出力.onnx", "重み.bin"])

    def test_a_path_may_be_long(self):
        """With no external data, since Wine 8 cannot give the real path of so long a one."""
        path = self.save(relu(["n"]), "/".join(["long" * 20] * 4))
        self.output("infer", on_drive(path), "-o", on_drive(path))
        self.assertEqual(shapes(path.read_bytes())["y"], ["n"])

    def test_a_location_may_have_backslashes(self):
        self.save(TARGET, "sub/data.bin")
        self.assertEqual(self.shapes(reshape("sub\\data.bin"), "-o", self.out)["y"], ["3*n", 2])
        self.assertEqual(self.left(), ["model.onnx", "sub", "sub/data.bin"])

    def test_no_spelling_leads_out_of_the_folder(self):
        outside = on_drive(self.save(TARGET, "data.bin"))
        for location in "..\\data.bin", outside, outside[2:], f"\\\\?\\{outside}", "Z:..\\data.bin":
            with self.subTest(location):
                result = self.infer(self.save(reshape(location), "in/model.onnx"))
                self.assertNotIn("value", result["tensors"]["s"])

    def test_the_mapped_input_is_replaced(self):
        path = self.save(relu(["n"]), "out/model.onnx")
        self.output("infer", on_drive(path), "-o", on_drive(path))
        self.assertEqual(shapes(path.read_bytes())["y"], ["n"])
        self.assertEqual(self.left(), ["model.onnx"])

    def test_a_product_is_no_wildcard(self):
        self.save(b"", "aXb")
        self.assertEqual(binary("simplify", "a*b", cwd=self.folder).stdout, b"a*b\n")

    def test_streams_are_binary(self):
        source = relu(["n"]) + field(6, b"\r\n\x1a\n")
        self.assertEqual(binary("infer", "-", "-o", "-", input=source).stdout, self.written(source))

    def test_nul_is_a_device(self):
        done = binary("infer", self.save(relu(["n"])), "-o", "NUL", cwd=self.out.parent)
        self.assertEqual((done.returncode, os.listdir(self.out.parent)), (0, []))

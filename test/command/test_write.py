"""`infer -o`: what changes, what survives, and external data."""

import os
import struct

from model_support import ModelTest, relu, simple
from models import (
    BOOL,
    INT64,
    external,
    field,
    find,
    graph,
    model,
    node,
    sequence_type,
    shapes,
    sparse,
    tensor,
    tensor_type,
    value,
    weights,
    without_annotations,
)
from support import needs_posix

STRANGE = field(900, "from the future") + field(901, 7) + field(902, 1.5)


class Annotations(ModelTest):
    def test_unknown_fields_and_doc_strings_survive_everywhere(self):
        branch = graph([node("Relu", "x", "b", extra=STRANGE)], [], "b", extra=STRANGE)
        nodes = [node("If", "c", "y", then_branch=branch, else_branch=branch, extra=STRANGE)]
        inputs = [value("x", [None], extra=STRANGE), value("c", [], BOOL)]
        output = value("y", [7], extra=field(3, "the result"))
        source = model(graph(nodes, inputs, [output], extra=STRANGE), extra=STRANGE)
        written = self.written(source)
        self.assertEqual(without_annotations(written), without_annotations(source))
        self.assertEqual(shapes(written), {"x": ["x_0"], "c": [], "b": ["x_0"], "y": ["x_0"]})

    def test_denotations_and_unknown_fields_of_a_type_survive(self):
        dim = field(1, 7) + field(3, "DATA_BATCH") + STRANGE
        shape = field(1, dim) + STRANGE
        declared = field(1, field(1, 1) + field(2, shape) + STRANGE) + field(6, "IMAGE") + STRANGE
        nodes = [node("Relu", "x", "t"), node("Relu", "t", "y")]
        source = simple(nodes, value_info=[value("t", declared, extra=field(3, "doc"))], x=["n"])
        (info,) = find(self.written(source), 7, 13)
        self.assertEqual(find(info, 3), [b"doc"])
        self.assertEqual(find(info, 2, 6), [b"IMAGE"])
        self.assertEqual(find(info, 2, 1, 2, 1), [field(2, "n") + field(3, "DATA_BATCH") + STRANGE])
        self.assertEqual(info.count(STRANGE), 4)

    def test_output_names_stay_unless_they_are_false(self):
        def output(declared, *words):
            source = simple(
                [node("Concat", "x x", "y", axis=0)], [value("y", declared)], x=["n", "m"]
            )
            return shapes(self.written(source, *words))["y"]

        self.assertEqual(output(["rows", "columns"]), ["rows", "columns"])
        self.assertEqual(output(["n + n", "m"]), ["n + n", "m"])
        self.assertEqual(output(["rows", "columns"], "--overwrite"), ["2*n", "m"])
        self.assertEqual(output(["n", "n + 1"]), ["2*n", "m"])
        self.assertEqual(output(["side", "side"]), ["side", "m"])
        self.assertEqual(output([2, None]), ["2*n", "m"])
        self.assertEqual(output(["rows"]), ["2*n", "m"])
        self.assertEqual(output(["rows", "columns"], "--set", "n=4"), [8, "columns"])
        self.assertEqual(output(["rows", "columns"], "--set", "m=rows"), ["2*n", "columns"])

    def test_an_output_with_no_inferred_rank_keeps_its_shape(self):
        source = simple([node("Relu", "x", "y")], [value("y", ["n", "k"])], x=None, w=["n"])
        self.assertEqual(shapes(self.written(source))["y"], ["n", "k"])
        self.assertEqual(shapes(self.written(source, "--set", "n=2"))["y"], [2, "k"])

    def test_equal_unknowns_share_a_name(self):
        nodes = [node("NonZero", "x", "a"), node("Concat", "a a", "b", axis=1)]
        nodes += [node("Concat", "a a", "y", axis=1)]
        found = shapes(self.written(simple(nodes, x=["n"])))
        self.assertEqual(
            [found[name] for name in "aby"], [[1, "unk__0"], [1, "unk__1"], [1, "unk__1"]]
        )

    def test_an_unknown_never_takes_the_name_that_stays_on_another_dim(self):
        nodes = [node("NonZero", "w", "a"), node("Relu", "x", "y")]
        found = shapes(self.written(simple(nodes, [value("y", ["unk__0"])], x=None, w=["n"])))
        self.assertNotEqual(found["a"][1], found["y"][0])

    def test_a_stand_in_keeps_its_ties_to_an_output(self):
        nodes = [node("Mystery", "x", "t", domain="local"), node("Relu", "t", "y")]
        nodes += [node("Mystery", "x", "u", domain="local")]
        outputs = [value("y", ["k"]), value("u", ["k"])]
        found = shapes(self.written(simple(nodes, outputs, value_info=[value("t", ["k"])], x=[1])))
        self.assertEqual(found["y"], ["k"])

    def test_an_input_that_is_also_an_output(self):
        source = simple([], [value("x", ["n"])], x=["n"])
        for port in 11, 12:
            written = find(self.written(source, "--set", "n=3"), 7, port)
            self.assertEqual(written, [value("x", [3])])

    def test_sequences_are_annotated(self):
        nodes = [node("SequenceConstruct", "x w", "s"), node("SequenceLength", "s", "y")]
        (info,) = find(self.written(simple(nodes, x=["n", 2], w=["n", 3])), 7, 13)
        self.assertEqual(info, value("s", sequence_type(tensor_type(["n", None]))))


class Replacing(ModelTest):
    @needs_posix
    def test_the_input_can_be_replaced_and_keeps_its_mode(self):
        path = self.save(relu(["n"]))
        path.chmod(0o640)
        self.output("infer", path, "-o", path)
        self.assertEqual(shapes(path.read_bytes())["y"], ["n"])
        self.assertEqual(path.stat().st_mode & 0o777, 0o640)
        self.assertEqual(os.listdir(self.folder), ["model.onnx"])

    def test_large_weights_are_copied_whole(self):
        data = os.urandom(9 << 20)
        stored = weights("w", [len(data) // 4], extra=field(9, data))
        source = model(graph([node("Relu", "w", "y")], [], ["y"], [stored]))
        self.assertTrue(without_annotations(self.written(source)) == without_annotations(source))

    def test_a_link_is_written_through(self):
        path, link = self.save(relu(["n"])), self.folder / "link.onnx"
        link.symlink_to(path)
        self.output("infer", link, "-o", link)
        self.assertTrue(link.is_symlink())
        self.assertEqual(shapes(path.read_bytes())["y"], ["n"])

    def test_nothing_is_written_for_a_model_that_cannot_run(self):
        path = self.save(simple([node("Add", "a b", "y")], a=[2], b=[3]))
        self.error("infer", path, "-o", self.folder / "out.onnx", status=1)
        self.assertEqual(os.listdir(self.folder), ["model.onnx"])

    def test_a_place_that_cannot_be_written_is_named(self):
        for target in self.folder / "missing" / "out.onnx", self.folder:
            message = self.error("infer", self.save(relu(["n"])), "-o", target)
            self.assertIn(f"cannot write {target}: ", message)


class ExternalData(ModelTest):
    DATA = struct.pack("<3q", 9, -1, 2)

    def reshape(self, location, offset=8, extra=b""):
        target = external("s", [2], INT64, location=location, offset=offset, length=16)
        nodes = [node("Reshape", "x s", "y")]
        main = graph(nodes, [value("x", ["n", 6])], "y", [target], extra=extra)
        return self.save(model(main), "in/model.onnx")

    def assert_unread(self, path):
        result = self.infer(path)
        self.assertEqual(result["tensors"]["y"]["shape"], ["unk__0", "unk__1"])
        self.assertIn("cannot be read from the model's folder", result["warnings"][0])

    def test_a_small_tensor_is_read(self):
        for location in "data.bin", "sub/data.bin", "./data.bin":
            self.save(self.DATA, f"in/{location}")
            self.assertEqual(self.shapes(self.reshape(location))["y"], ["3*n", 2])

    def test_nothing_outside_the_folder_is_read_or_copied(self):
        outside = self.save(self.DATA, "inside.bin")
        self.save(b"", "out/keep")
        self.reshape("")
        (self.folder / "in/link.bin").symlink_to(outside)
        (self.folder / "in/up").symlink_to(self.folder)
        out = self.folder / "out/model.onnx"
        for location in "../inside.bin", "link.bin", "up/inside.bin":
            with self.subTest(location):
                path = self.reshape(location)
                self.assert_unread(path)
                self.assertIn("cannot copy the external data", self.error("infer", path, "-o", out))
                self.assertEqual(os.listdir(out.parent), ["keep"])
        for location in outside, "missing.bin", "":
            with self.subTest(location):
                path = self.reshape(location)
                self.assert_unread(path)
                self.assertIn("it was not copied", self.infer(path, "-o", out)["warnings"][1])
                self.assertEqual(sorted(os.listdir(out.parent)), ["keep", "model.onnx"])

    def test_a_bad_offset_reads_nothing(self):
        self.save(self.DATA, "in/data.bin")
        for offset in 16, -8, 2**64, "eight", "8x", "1" + "0" * 23:
            with self.subTest(offset):
                self.assert_unread(self.reshape("data.bin", offset))

    def test_a_pipe_is_not_waited_for(self):
        path = self.reshape("pipe")
        os.mkfifo(self.folder / "in/pipe")
        self.assert_unread(path)

    def test_it_is_copied_to_another_folder(self):
        indices = external("", [1], INT64, location="indices.bin")
        listed = field(1, "list") + field(10, external("", [99], location="listed.bin"))
        extra = field(15, sparse(tensor("w", [1.0]), indices, [4]))
        extra += field(1, node("Mystery", "", "m", domain="local", extra=field(5, listed)))
        names = "sub/data.bin", "indices.bin", "listed.bin"
        for name in names:
            self.save(self.DATA, f"in/{name}")
        out = self.save(b"", "out/model.onnx")
        for _ in range(2):
            self.assertEqual(
                self.infer(self.reshape(names[0], 8, extra), "-o", out)["warnings"], []
            )
        for name in names:
            self.assertEqual((out.parent / name).read_bytes(), self.DATA)

    def test_other_data_is_never_replaced(self):
        data = self.save(self.DATA, "in/data.bin")
        other = self.save(b"other", "out/data.bin")
        path = self.reshape("data.bin")
        self.assertIn("which differs", self.error("infer", path, "-o", other.parent / "m.onnx"))
        self.assertIn("it is the model's external data", self.error("infer", path, "-o", data))
        self.assertEqual((data.read_bytes(), other.read_bytes()), (self.DATA, b"other"))
        self.assertEqual(os.listdir(other.parent), ["data.bin"])

    def test_no_copy_goes_through_a_link_out_of_the_new_folder(self):
        self.save(self.DATA, "in/sub/data.bin")
        out, elsewhere = self.save(b"", "out/model.onnx"), self.save(b"", "elsewhere/keep").parent
        (out.parent / "sub").symlink_to(elsewhere)
        self.assertIn("cannot make", self.error("infer", self.reshape("sub/data.bin"), "-o", out))
        self.assertEqual(os.listdir(elsewhere), ["keep"])

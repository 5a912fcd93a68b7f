"""Models as people bring them: in caches, pipes and other formats. And how files are written."""

import gzip
import os
import resource
import signal
import socket
import struct
import subprocess
import unittest
from pathlib import Path

from model_support import ModelTest, relu, simple
from models import (
    BOOL,
    INT64,
    Reference,
    attribute,
    external,
    field,
    function,
    graph,
    imports,
    model,
    node,
    shapes,
    sparse,
    tensor,
    value,
)
from support import SYMDIM, needs_posix, run

TARGET = struct.pack("<2q", -1, 2)
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def reshape(location="data.bin", *others, extra=b""):
    """Takes [n, 6] to [3*n, 2] if the file at `location` holds TARGET."""
    stored = [external("s", [2], INT64, location=location)]
    stored += [external(name, [999], location=name) for name in others]
    main = graph([node("Reshape", "x s", "y")], [value("x", ["n", 6])], "y", stored)
    return model(main, extra=extra)


def binary(*words, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [SYMDIM, *words], stderr=subprocess.PIPE, timeout=60, check=False, **options
    )


class FileTest(ModelTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out" / "model.onnx"
        self.out.parent.mkdir()

    def left(self):
        folder = self.out.parent
        return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


class Repeats(ModelTest):
    def test_the_last_import_of_a_domain_counts(self):
        nodes = [node("Unsqueeze", "x a", "y")]
        main = graph(nodes, [value("x", ["n"])], "y", [tensor("a", [0])])
        for domain in "", "ai.onnx":
            source = model(main, opset=999, extra=field(8, field(1, domain) + field(2, 13)))
            self.assertEqual(self.infer(source)["warnings"], [])
            source = model(main, opset=11, extra=field(8, field(1, domain) + field(2, 13)))
            self.assertEqual(self.shapes(source)["y"], [1, "n"])
        body = function("F", "x a", "y", nodes, opset=11, extra=imports(9, 13, []))
        call = [node("F", "x a", "y", domain="local")]
        main = graph(call, [value("x", ["n"])], "y", [tensor("a", [0])])
        self.assertEqual(self.shapes(model(main, functions=[body]))["y"], [1, "n"])

    def test_the_last_function_of_a_name_counts(self):
        bodies = [function("F", "a", "b", [node(op, "a", "b")]) for op in ("Relu", "Transpose")]
        main = graph([node("F", "x", "y", domain="local")], [value("x", ["n", 3])], "y")
        self.assertEqual(self.shapes(model(main, functions=bodies))["y"], [3, "n"])

    def test_early_ir_versions_imply_opset_1(self):
        main = graph([node("Reshape", "x", "y", shape=[0, 2, 3])], [value("x", ["n", 6])], "y")
        for version in 1, 2:
            result = self.infer(field(7, main) + field(1, version))
            self.assertEqual(result["tensors"]["y"]["shape"], ["n", 2, 3])
            self.assertEqual(result["warnings"], [])

    def test_the_last_scalar_counts(self):
        axis = field(5, attribute("axis", 0) + field(3, 1) + field(3, "no number"))
        source = simple([node("Concat", "x x", "y", extra=axis)], x=["a", "b"])
        self.assertEqual(self.shapes(source)["y"], ["a", "2*b"])

    def test_messages_merge(self):
        rest = graph([node("Relu", "t", "y")], [], [value("y", [9], extra=value(None, [9]))])
        first = graph([node("Relu", "x", "t")], [value("x", ["a"], extra=value(None, ["b"]))])
        found = shapes(self.written(model(first, extra=field(7, rest))))
        self.assertEqual([found["t"], found["y"]], [["a", "b"]] * 2)

    def test_private_attributes_are_ignored_and_kept(self):
        notes = {"__origin": "tool", "__before": graph([node("Relu", "gone", "g")], [], "g")}
        branch = graph([node("Constant", "", "k", **notes, value_ints=[4, 5])], [], "k")
        choice = node("If", "c", "y", **notes, then_branch=branch, else_branch=branch)
        written = self.written(simple([choice], c=([], BOOL)))
        self.assertEqual([shapes(written)[name] for name in "ky"], [[2], [2]])
        self.assertEqual(written.count(notes["__before"]), 3)

    def test_a_function_gets_its_private_attributes(self):
        body = [node("Concat", "a a", "b", axis=Reference("__axis", int))]
        call = node("F", "x", "y", domain="local", extra=field(5, attribute("__axis", 1)))
        twice = function("F", "a", "b", body, extra=field(11, attribute("__axis", 0)))
        source = model(graph([call], [value("x", ["a", "b"])], "y"), functions=[twice])
        self.assertEqual(self.shapes(source)["y"], ["a", "2*b"])


class Spellings(ModelTest):
    def test_options_take_typed_forms(self):
        words = "--set", "n\u00a0=\u00a01_000", "--range", "m\u00a0= 2:\u00a0"
        self.assertEqual(self.shapes(relu(["n", "m"]), *words)["y"], [1000, "m"])

    def test_the_names_in_a_file_do_not(self):
        found = self.shapes(relu(["12_0", "h", "h\u00d7h"]))["y"]
        self.assertEqual(found, ["name('12_0')", "h", "name('h\u00d7h')"])


class OtherFormats(ModelTest):
    def test_each_is_named(self):
        for content, words in {
            LFS_POINTER: "a Git LFS pointer",
            gzip.compress(relu(["n"])): "compressed with gzip",
            b"\x14\0\0\0ORTM\0\0\n\0": ".ort format",
            b"PK\3\4" + bytes(99): "a zip archive",
            b'\xef\xbb\xbf{\r\n  "ir_version": "10"\r\n}': "JSON text",
            b'ir_version: 10\ngraph {\n  name: "g"\n}\n': "textproto",
            b"<\n  ir_version: 10\n>\ng (float[n] x) => (float[n] y) {}": "onnxtxt",
            b"<!DOCTYPE html>\n<title>Sign in</title>": "a web page",
            b"Entry not found": "it is text",
        }.items():
            with self.subTest(words):
                message = self.error("infer", self.save(content))
                self.assertIn("model.onnx: not a binary ONNX model: it is ", message)
                self.assertIn(words, message)

    def test_a_model_that_only_looks_like_one_is_read(self):
        self.assertEqual(self.shapes(field(2, "..ORTM") + relu(["n"]))["y"], ["n"])

    def test_a_pointer_is_not_taken_for_external_data(self):
        self.save(LFS_POINTER, "data.bin")
        result = self.infer(reshape())
        self.assertNotIn("value", result["tensors"]["s"])
        self.assertIn("'data.bin' is a Git LFS pointer", result["warnings"][0])


class Streams(FileTest):
    LONG = model(
        graph([node("Relu", "x", "y")], [value("x", ["n"])], "y"), extra=field(6, "." * 10**6)
    )

    @needs_posix
    def test_a_model_is_read_from_a_pipe(self):
        expected = self.output("infer", self.save(self.LONG)).encode()
        for name in "-", "/dev/stdin":
            self.assertEqual(binary("infer", name, input=self.LONG).stdout, expected)
        for words in ["check", "-"], ["explain", "-", "y"], ["prove", "--model", "-", "y[0] == n"]:
            self.assertEqual(binary(*words, input=self.LONG).returncode, 0)

    def test_standard_input_may_be_a_socket(self):
        near, far = socket.socketpair()
        with near, far:
            near.sendall(relu(["n"]))
            near.shutdown(socket.SHUT_WR)
            self.assertIn(b"float32 [n]", binary("infer", "-", stdin=far).stdout)

    def test_errors_name_standard_input(self):
        done = binary("infer", "-", input=b"")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"standard input: not an ONNX model: it is empty", done.stderr)

    def test_a_pipe_has_no_external_data(self):
        self.save(TARGET, "data.bin")
        done = binary("infer", "-", input=reshape(), cwd=self.folder)
        self.assertIn(b"'data.bin' cannot be read", done.stderr)

    def test_only_the_model_goes_to_standard_output(self):
        done = binary("infer", "-", "-o", "-", input=self.LONG, cwd=self.out.parent)
        self.assertTrue(done.stdout == self.written(self.LONG))
        self.assertEqual((done.returncode, done.stderr, self.left()), (0, b"", []))
        self.assertIn("--json", self.error("infer", self.save(self.LONG), "-o", "-", "--json"))

    def test_external_data_that_stays_behind_is_mentioned(self):
        self.save(TARGET, "data.bin")
        done = binary("infer", self.save(reshape()), "-o", "-")
        self.assertEqual(shapes(done.stdout)["y"], ["3*n", 2])
        self.assertIn(b"without external data such as 'data.bin'", done.stderr)

    def test_a_terminal_gets_no_model_and_gives_none(self):
        near, far = os.openpty()
        self.addCleanup(os.close, near)
        self.addCleanup(os.close, far)
        self.assertIn(b"terminal", binary("infer", "-", stdin=far).stderr)
        self.assertIn(
            b"terminal", binary("infer", self.path(relu([1])), "-o", "-", stdout=far).stderr
        )


class Caches(FileTest):
    def link(self, name, content, store="blobs"):
        blob = self.save(content, f"{store}/{name.encode().hex()}")
        path = self.folder / "snapshots" / "main" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(os.path.relpath(blob, path.parent))
        return path

    def test_weights_are_read_and_carried(self):
        self.link("sub/data.bin", TARGET)
        path = self.link("model.onnx", reshape("sub/data.bin"))
        self.assertEqual(self.infer(path, "-o", self.out)["warnings"], [])
        self.assertEqual(self.left(), ["model.onnx", "sub", "sub/data.bin"])
        self.assertFalse((self.out.parent / "sub/data.bin").is_symlink())
        self.assertEqual([self.shapes(p)["y"] for p in (path, self.out)], [["3*n", 2]] * 2)

    def test_a_link_to_anywhere_else_is_refused(self):
        self.link("data.bin", TARGET, store="blobs2")
        path = self.link("model.onnx", reshape())
        self.assertNotIn("value", self.infer(path)["tensors"]["s"])
        self.assertIn("cannot copy the external data", self.error("infer", path, "-o", self.out))
        self.assertEqual(self.left(), [])

    def test_no_model_is_written_that_could_not_reach_its_weights(self):
        self.link("data.bin", TARGET)
        path = self.link("model.onnx", reshape())
        message = self.error("infer", path, "-o", path.parent / "new.onnx")
        self.assertIn("write to another folder", message)
        self.assertEqual(sorted(os.listdir(path.parent)), ["data.bin", "model.onnx"])


class Carrying(FileTest):
    def test_from_every_place_where_a_tensor_can_be(self):
        names = []

        def stored():
            names.append(f"{len(names)}.bin")
            return external("w", [999], location=names[-1])

        def thin():
            return sparse(stored(), stored(), [9999])

        def holder():
            return graph([], [], [], [stored()], extra=field(15, thin()))

        def attributes(number):
            makers = {5: stored, 6: holder, 10: stored, 11: holder, 22: thin, 23: thin}
            fields = [field(1, f"a{key}") + field(key, make()) for key, make in makers.items()]
            return b"".join(field(number, content) for content in fields)

        def mystery():
            return node("Mystery", "", "", domain="local", extra=attributes(5))

        training = field(20, field(1, holder()) + field(2, graph([mystery()])))
        unused = function("F", "", "", [mystery()], extra=attributes(11))
        source = model(graph([mystery()]), functions=[unused], extra=training)
        for name in names:
            self.save(name.encode(), name)
        self.infer(source, "-o", self.out)
        self.assertEqual(self.left(), sorted([*names, "model.onnx"]))

    @needs_posix
    def test_a_failure_leaves_nothing(self):
        for name, size in ("a/b/data.bin", 16), ("c/more.bin", 9000):
            self.save(bytes(size), name)
        path = self.save(
            reshape("missing", "a/b/data.bin", "c/more.bin", extra=field(6, "." * 20000))
        )
        for room, culprit in (5000, "more.bin"), (10000, "model.onnx"):
            limit = resource.RLIMIT_FSIZE, (room, room)
            done = run(
                "infer",
                path,
                "-o",
                self.out,
                preexec_fn=lambda limit=limit: resource.setrlimit(*limit),
            )
            self.assertEqual((done.returncode, self.left()), (2, []))
            self.assertRegex(done.stderr, f"cannot write .*{culprit}: ")

    def test_the_model_does_not_take_the_place_of_its_data(self):
        self.save(TARGET, "data.bin")
        message = self.error(
            "infer", self.path(reshape("./data.bin")), "-o", self.out.parent / "data.bin"
        )
        self.assertIn("it is the model's external data", message)
        self.assertEqual(self.left(), [])

    def test_more_files_than_a_process_may_have_open(self):
        names = [f"{i}.bin" for i in range(100)]
        for name in names:
            self.save(b"", name)
        limit = resource.RLIMIT_NOFILE, (20, 20)
        path = self.path(reshape("missing", *names))
        run("infer", path, "-o", self.out, preexec_fn=lambda: resource.setrlimit(*limit))
        self.assertEqual(self.left(), sorted([*names, "model.onnx"]))


@needs_posix
class Privacy(FileTest):
    def modes(self, model_mode, data_mode, umask=0o022):
        self.save(TARGET, "data.bin").chmod(data_mode)
        path = self.save(reshape())
        path.chmod(model_mode)
        self.assertEqual(run("infer", path, "-o", self.out, umask=umask).returncode, 0)
        copies = self.out, self.out.parent / "data.bin"
        modes = [copy.stat().st_mode & 0o777 for copy in copies]
        for copy in copies:
            copy.unlink()
        return modes

    def test_a_copy_is_no_more_readable_than_its_source(self):
        self.assertEqual(self.modes(0o644, 0o600), [0o644, 0o600])
        self.assertEqual(self.modes(0o600, 0o640), [0o600, 0o640])
        self.assertEqual(self.modes(0o644, 0o644, umask=0o077), [0o600, 0o600])

    def test_nor_is_a_file_that_it_replaces(self):
        self.out.touch()
        self.out.chmod(0o664)
        self.assertEqual(self.modes(0o600, 0o600), [0o600, 0o600])

    @unittest.skipIf(os.geteuid(), "only root can give a file to any group")
    def test_what_one_group_may_read_stays_with_it(self):
        path = self.save(relu(["n"]))
        os.chown(path, -1, 4321)
        path.chmod(0o640)
        self.infer(path, "-o", self.out)
        self.assertEqual(self.out.stat().st_gid, 4321)


@unittest.skipUnless(Path("/proc/self/fd").exists(), "needs /proc")
class Interrupts(FileTest):
    SIZE = 1 << 28

    def is_writing(self, process):
        try:
            files = [os.readlink(path) for path in Path(f"/proc/{process.pid}/fd").iterdir()]
        except OSError:
            return False
        return any(name.startswith(f"{self.out.parent}/") for name in files)

    def has_unnamed_files(self):
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            return False
        return True

    def test_no_part_of_a_file_is_left(self):
        os.truncate(self.save(b"", "big.bin"), self.SIZE)
        path = self.save(reshape("missing", "big.bin"))
        endings = [signal.SIGINT, signal.SIGTERM] + [signal.SIGKILL] * self.has_unnamed_files()
        for ending in endings:
            words = SYMDIM, "infer", path, "-o", self.out
            with subprocess.Popen(
                words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                while process.poll() is None and not self.is_writing(process):
                    pass
                process.send_signal(ending)
            self.assertLessEqual(set(self.left()), {"big.bin", "model.onnx"})
            for whole in self.out.parent.glob("big.bin"):
                self.assertEqual(whole.stat().st_size, self.SIZE)
                whole.unlink()

"""`make install`, and the examples of docs/ built against what it installs."""

import os
import re
import shlex
import shutil

from support import BUILD, ROOT, UNET, OutsideTest

CC = shlex.split(os.environ.get("CC", "cc"))
CXX = shlex.split(os.environ.get("CXX", "c++"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class InstallTest(OutsideTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.folder / "a prefix"
        cls.lib = cls.prefix / "lib"
        cls.make("install", f"PREFIX={cls.prefix}")
        cls.examples = shutil.copytree(ROOT / "docs" / "examples", cls.folder / "examples")

    def flags(self, *words):
        path = str(self.lib / "pkgconfig")
        return shlex.split(self.output("pkg-config", *words, "symdim", PKG_CONFIG_PATH=path))

    def compile(self, source, *words, static=False):
        compiler = [*CXX, "-std=c++11"] if source.suffix == ".cpp" else [*CC, "-std=c11"]
        linking = ["-static", *self.flags("--static", "--libs")] if static else self.flags("--libs")
        program = self.folder / source.stem
        self.output(
            *compiler, *STRICT, *words, *self.flags("--cflags"), source, *linking, "-o", program
        )
        return program

    def assert_prints_what_it_says(self, program, source):
        promised = re.findall(r"^(?: \*|//) {5}(.*\n)", source.read_text(), re.MULTILINE)
        self.assertTrue(promised)
        printed = self.output(program, UNET, LD_LIBRARY_PATH=str(self.lib))
        self.assertEqual(printed, "".join(promised))

    def names(self, path, *words):
        listing = self.output("nm", "--defined-only", "-P", *words, path)
        return {line.split()[0] for line in listing.splitlines() if not line.endswith(":")}

    def names_in_layers(self, *layers):
        paths = (path for layer in layers for path in (BUILD / "obj/lib" / layer).rglob("*.o"))
        return {name for path in paths for name in self.names(path)}

    def test_the_command_infers_a_model(self):
        self.assertIn("height % 16 == 0", self.output(self.prefix / "bin/symdim", "infer", UNET))

    def test_the_man_page_names_every_command_and_option(self):
        page = (self.prefix / "share/man/man1/symdim.1").read_text().replace("\\-", "-")
        command = self.prefix / "bin/symdim"
        names = re.findall(r"^  ([a-z]+)  ", self.output(command, "--help"), re.MULTILINE)
        self.assertIn("infer", names)
        for name in names:
            self.assertIn(f"\n.SS {name}", page)
            for option in re.findall(r"--[a-z][a-z-]*", self.output(command, name, "--help")):
                self.assertIn(option, page)

    def test_the_examples_with_pkg_config(self):
        sources = sorted(self.examples.glob("*.c*"))
        self.assertEqual(len(sources), 4)
        for source in sources:
            for static in (False, True):
                with self.subTest(source=source.name, static=static):
                    self.assert_prints_what_it_says(self.compile(source, static=static), source)

    def test_the_examples_with_cmake_from_a_staged_copy(self):
        stage, built = self.folder / "cmake stage", self.folder / "cmake"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt/symdim")
        self.output(
            "cmake", "-S", self.examples, "-B", built, f"-DCMAKE_PREFIX_PATH={stage}/opt/symdim"
        )
        self.output("cmake", "--build", built)
        self.assert_prints_what_it_says(built / "toy_ir", self.examples / "toy_ir.c")
        self.assert_prints_what_it_says(built / "model_shapes", self.examples / "model_shapes.cpp")
        self.assertIn("[libsymdim.so.0]", self.output("readelf", "-d", built / "toy_ir"))
        self.assertNotIn("libsymdim", self.output("readelf", "-d", built / "model_shapes"))

    def test_each_header_stands_alone_in_c_and_cpp(self):
        headers = sorted((self.prefix / "include/symdim").iterdir())
        for language in ([*CC, "-xc", "-std=c99"], [*CXX, "-xc++", "-std=c++11"]):
            self.output(*language, *STRICT, "-fsyntax-only", *self.flags("--cflags"), *headers)

    def test_the_shared_library_exports_what_the_headers_declare(self):
        text = "".join(path.read_text() for path in (self.prefix / "include/symdim").iterdir())
        declared = set(re.findall(r"^SD_API [^(]*?(\w+)\(", text, re.MULTILINE))
        self.assertEqual(self.names(self.lib / "libsymdim.so", "-D"), declared)

    def test_the_static_library_takes_no_name_of_a_program(self):
        names = self.names(self.lib / "libsymdim.a", "-g")
        self.assertIn("sd__heap_free", names)
        self.assertEqual({name for name in names if not name.startswith(("sd_", "__"))}, set())

    def test_a_program_may_have_names_like_our_internal_ones(self):
        names = self.names(self.lib / "libsymdim.a", "-g")
        own = sorted(name.removeprefix("sd__") for name in names if name.startswith("sd__"))
        source = self.folder / "namesakes.c"
        source.write_text("".join(f"int {name} = 1;\n" for name in own))
        example = self.examples / "model_shapes.cpp"
        self.output(*CC, "-c", source, "-o", "namesakes.o")
        program = self.compile(example, "namesakes.o", static=True)
        self.assert_prints_what_it_says(program, example)

    def test_make_prints_a_short_line_for_each_step(self):
        def steps(*words):
            folder = self.folder / f"build{len(words)}"
            target = folder / "obj/lib/base/table.o"
            return self.make("--no-print-directory", f"BUILD={folder}", target, *words)

        self.assertEqual(steps(), "CC    lib/base/table.c\n")
        self.assertIn(" -c lib/base/table.c -o ", steps("V=1"))

    def test_a_program_that_only_proves_links_no_onnx_code(self):
        program = self.compile(self.examples / "drop_broadcast.c", static=True)
        linked = self.names(program)
        self.assertIn("sd_prove", linked)
        upper = self.names_in_layers(".") - self.names_in_layers("base", "expr", "prove")
        self.assertIn("sd_model_open", upper)
        ours = {name for name in linked if name.startswith("sd_")}
        self.assertEqual(upper & ours, set())

    def test_uninstall_removes_what_install_added_and_no_more(self):
        stage = self.folder / "stage"
        settings = f"DESTDIR={stage}", "PREFIX=/usr", "LIBDIR=/usr/lib/multiarch"
        (stage / "usr/bin").mkdir(parents=True)
        (stage / "usr/bin/other").touch()
        self.make("install", *settings)
        self.assertEqual(len(files_in(stage)), len(files_in(self.prefix)) + 1)
        description = (stage / "usr/lib/multiarch/pkgconfig/symdim.pc").read_text()
        self.assertIn("libdir=/usr/lib/multiarch\n", description)
        self.make("uninstall", *settings)
        self.assertEqual(files_in(stage), ["usr/bin/other"])

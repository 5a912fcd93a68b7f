"""What was built with release 0.1.0, or written by it, still works."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

from model_support import ModelTest
from support import ROOT, SYMDIM

HERE = Path(__file__).resolve().parent
RELEASE = HERE / "0.1.0"
WRITTEN = RELEASE / "written"
BUILD = Path(SYMDIM).parent
C = [*shlex.split(os.environ.get("CC", "cc")), "-std=c99", "-xc"]
CXX = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++11", "-xc++"]
LDFLAGS = shlex.split(os.environ.get("LDFLAGS", ""))
STATIC = [BUILD / "libsymdim.a", "-lgmp", "-lm"]
SHARED = [max(BUILD.glob("libsymdim.so.*"), key=lambda path: path.stat().st_mtime)]

SOURCE = "".join(path.read_text() for path in sorted((RELEASE / "include/symdim").iterdir()))
DECLARATIONS = re.sub(r"/\*.*?\*/", "", SOURCE, flags=re.DOTALL)
PROTOTYPES = re.findall(r"^SD_API [^;]*;", DECLARATIONS, re.MULTILINE)
FUNCTIONS = [re.search(r"(\w+)\(", prototype)[1] for prototype in PROTOTYPES]

CLIENT_OUTPUT = """\
32*((h + 31)//32)
a product
refuted
proved
10
[a*b, 5]
float16 [4*a]
a <= 9
float32 [input6_0, 1112]
exact
a syntax error
"""


class Programs(ModelTest):
    def execute(self, *words, **options):
        done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def run_program(self, source, language=C, library=SHARED, headers=RELEASE):
        """The loader gets the shared library under the name that old programs ask for."""
        path, program = self.save(source.encode(), "program.c"), self.folder / "program"
        compiling = *language, "-Werror", f"-I{headers}/include", path
        self.execute(*compiling, "-xnone", *LDFLAGS, *library, "-o", program)
        link = self.folder / "libsymdim.so.0"
        if not link.exists():
            link.symlink_to(SHARED[0])
        variables = os.environ | {"LD_LIBRARY_PATH": str(self.folder)}
        return self.execute(program, WRITTEN / "names.onnx", env=variables)

    def check_client(self, library, headers=RELEASE, languages=(C, CXX)):
        source = (HERE / "client.c").read_text()
        for language in languages:
            with self.subTest(language=language):
                printed = self.run_program(source, language, library, headers)
                self.assertEqual(printed, CLIENT_OUTPUT)

    def test_a_program_in_c_and_cpp_on_the_shared_library(self):
        self.check_client(SHARED)
        self.check_client(SHARED, ROOT, [C])

    def test_a_program_in_c_and_cpp_on_the_static_library(self):
        self.check_client(STATIC)

    def test_every_function_is_there_with_its_type(self):
        """C refuses a second prototype that differs from the first."""
        self.assertGreater(len(FUNCTIONS), 100)
        addresses = ", ".join(f"(void (*)(void)){name}" for name in FUNCTIONS)
        lines = ["#include <symdim/symdim.h>", *PROTOTYPES]
        lines += [f"void (*volatile all[])(void) = {{{addresses}}};"]
        lines += ["int main(void) { return !all[0]; }"]
        for library in SHARED, STATIC:
            self.run_program("\n".join(lines), library=library, headers=ROOT)

    def test_constants_and_layouts_are_the_same(self):
        constants = set(re.findall(r"\bSD_[A-Z0-9_]+", DECLARATIONS)) - {"SD_API", "SD_VERSION"}
        types = re.findall(r"^(?:typedef [^;{(]*|.*\} )\b(sd_\w+);", DECLARATIONS, re.MULTILINE)
        opaque = re.findall(r"^typedef struct \w+ (\w+);", DECLARATIONS, re.MULTILINE)
        numbers = [*sorted(constants), "offsetof(sd_shape, rank)", "offsetof(sd_shape, dims)"]
        numbers += [f"sizeof({name})" for name in types if name not in opaque]
        self.assertLessEqual({"SD_MAX_RANK", "SD_NESTED", "sizeof(sd_shape)"}, set(numbers))
        lines = ["#include <stdio.h>", "#include <symdim/symdim.h>", "int main(void) {"]
        lines += [f'printf("{number} %ld\\n", (long){number});' for number in numbers]
        source = "\n".join([*lines, "}"])
        self.assertEqual(self.run_program(source, headers=ROOT), self.run_program(source))


class Files(ModelTest):
    def test_models_open_and_can_be_written_again(self):
        paths = sorted(WRITTEN.glob("*.onnx"))
        self.assertEqual(len(paths), 2)
        for path in paths:
            self.assertEqual(self.json("check", path)["false"], 0)
            self.assertEqual(self.shapes(self.written(path)), self.shapes(path))

    def test_formulas_in_a_model_are_read_whole(self):
        result = self.json("check", WRITTEN / "names.onnx")
        self.assertEqual([result[key] for key in ("confirmed", "undecided", "false")], [6, 0, 0])

    def test_printed_dims_parse_to_what_they_meant(self):
        printed = json.loads((WRITTEN / "dims.json").read_text())
        self.assertGreater(len(printed), 10)
        for meant, text in printed.items():
            self.output("prove", f"({meant}) == ({text})")

"""The wheel of `make wheel`, installed by a pip that can neither compile nor download.

If OLDER_PYTHON names another interpreter, the wheel must pass the package's tests there.
"""

import os
import signal
import subprocess
import sys
import zipfile

from support import BUILD, UNET, OutsideTest

MAIN_JOB = """
import sys, symdim

print(*symdim.Model(sys.argv[1]).requires, symdim.dim("n") * 10**30, sep="\\n")
"""


class WheelTest(OutsideTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.wheel,) = (BUILD / "wheel").iterdir()
        cls.home = cls.folder / "an environment"
        cls.output(sys.executable, "-m", "venv", "--without-pip", cls.home)
        cls.python, cls.command = cls.home / "bin/python", cls.home / "bin/symdim"
        pip = sys.executable, "-m", "pip", "--python", cls.python
        cls.output(*pip, "install", "--no-index", "--no-compile", cls.wheel, PATH="")
        (cls.packages,) = cls.home.glob("lib/python3.*/site-packages")

    def test_the_package(self):
        printed = self.output(self.python, "-c", MAIN_JOB, UNET)
        self.assertIn("height % 16 == 0\n", printed)
        self.assertIn(f"{10**30}*n\n", printed)

    def test_the_package_on_an_older_python(self):
        if "OLDER_PYTHON" not in os.environ:
            self.skipTest("needs OLDER_PYTHON")
        self.check_on_older_python(self.packages)

    def test_the_command_is_the_native_one(self):
        for words in ["infer", UNET], ["--version"]:
            self.assertEqual(
                self.output(self.command, *words), self.output(BUILD / "symdim", *words)
            )

    def test_the_command_ends_as_the_native_one_does(self):
        def statuses(*words, **options):
            return [
                subprocess.run([each, *words], check=False, **options).returncode
                for each in (self.command, BUILD / "symdim")
            ]

        ours, native = statuses("prove", "n > 2", capture_output=True)
        self.assertTrue(ours == native != 0)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(statuses("infer", UNET, stdout=writer), [-signal.SIGPIPE] * 2)

    def test_both_load_the_wheels_gmp(self):
        for name in "_core.abi3.so", "_command":
            loaded = self.output("ldd", self.packages / "symdim" / name).splitlines()
            (gmp,) = (line for line in loaded if "libgmp" in line)
            self.assertIn("/symdim.libs/libgmp", gmp)

    def test_the_extension_exports_nothing_of_the_library(self):
        listing = self.output("nm", "-Dj", "--defined-only", self.packages / "symdim/_core.abi3.so")
        self.assertEqual(listing.split(), ["PyInit__core"])

    def test_its_tags_and_gmps_licence(self):
        self.assertIn("-cp310-abi3-manylinux", self.wheel.name)
        with zipfile.ZipFile(self.wheel) as archive:
            paths = [path for path in archive.namelist() if "/licenses/gmp/" in path]
            texts = {os.path.basename(path): archive.read(path).decode() for path in paths}
        self.assertRegex(texts["NOTICE"], r"carries GMP \d+\.\d+")
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", texts["LGPL-3"])
        self.assertIn("GNU GENERAL PUBLIC LICENSE", texts["GPL-3"])

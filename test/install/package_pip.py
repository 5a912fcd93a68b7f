"""The Python package, installed by the pip and setuptools of the interpreter that runs this.

If OLDER_PYTHON names another interpreter, the wheel must pass the package's quick tests there.
"""

import sys
import zipfile

from support import BUILD, ROOT, UNET, OutsideTest

OFFLINE = ["--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
MAKE_SDIST = """
import os, sys, setuptools.build_meta

os.chdir(sys.argv[1])
setuptools.build_meta.build_sdist(sys.argv[2])
"""
MAIN_JOB = """
import importlib.metadata, pathlib, sys
import symdim

assert pathlib.Path(symdim.__file__).is_relative_to(sys.argv[2])
assert importlib.metadata.version("symdim") == symdim.__version__
annotated = symdim.infer_shapes(pathlib.Path(sys.argv[1]).read_bytes())
print(*symdim.Model(annotated).requires, sep="\\n")
assert not {"numpy", "onnx", "sympy"} & set(sys.modules)
"""
# The others are slow without optimization. They run on the wheel of `make wheel`.
QUICK = "chains dims docs fold graph models nodes plan prove reshape rewrites each_constant"


class PipTest(OutsideTest):
    def pip(self, command, *words, **variables):
        pip = sys.executable, "-m", "pip", command, *OFFLINE
        self.output(*pip, *words, CFLAGS="-O0 -g0", **variables)

    def install_and_infer(self, source, name, **variables):
        target = self.folder / name
        self.pip("install", "--no-compile", "--target", target, source, **variables)
        printed = self.output(sys.executable, "-c", MAIN_JOB, UNET, target, PYTHONPATH=str(target))
        self.assertIn("height % 16 == 0\n", printed)
        return target

    def test_a_wheel_made_from_an_sdist(self):
        source = self.unpack_dist()
        before = set(source.rglob("*"))
        self.output(sys.executable, "-Bc", MAKE_SDIST, source, self.folder / "sdist")
        litter = {path.relative_to(source).parts[0] for path in set(source.rglob("*")) - before}
        self.assertEqual(litter, {"build"})

        self.pip("wheel", "--wheel-dir", "wheel", *(self.folder / "sdist").iterdir())
        (wheel,) = (self.folder / "wheel").iterdir()
        self.assertIn("-cp310-abi3-", wheel.name)
        with zipfile.ZipFile(wheel) as archive:
            packaged = {name for name in archive.namelist() if ".dist-info/" not in name}
        sources = {f"symdim/{path.name}" for path in (source / "lib/python/symdim").iterdir()}
        self.assertEqual(packaged, sources | {"symdim/_core.abi3.so"})

        target = self.install_and_infer(wheel, "from wheel")
        self.check_on_older_python(target, *(f"-ktest_{name}" for name in QUICK.split()))

        extension = target / "symdim/_core.abi3.so"
        exported = self.output("nm", "-DP", "--defined-only", extension).splitlines()
        self.assertEqual([line.split()[0] for line in exported], ["PyInit__core"])

    def test_a_git_url(self):
        """The other test compiles the same sources."""
        built = str(BUILD / "python/symdim/_core.abi3.so")
        self.install_and_infer(f"git+{ROOT.as_uri()}", "from git", SYMDIM_EXTENSION=built)

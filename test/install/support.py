"""Runs programs as a user would: outside the checkout, and with nothing inherited from Make."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
UNET = ROOT / "test" / "data" / "unet.onnx"
INHERITED = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "V", "BUILD", "DESTDIR", "PREFIX", "PYTHONPATH")


class OutsideTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def output(cls, *words, **variables):
        """Standard output of a run that must succeed."""
        kept = {name: value for name, value in os.environ.items() if name not in INHERITED}
        done = subprocess.run(
            words, cwd=cls.folder, env=kept | variables, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise AssertionError(f"{words} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    @classmethod
    def make(cls, *words):
        return cls.output("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *words)

    def check_on_older_python(self, packages, *choice):
        """Runs the package's tests on what is installed there, if OLDER_PYTHON is set."""
        if older := os.environ.get("OLDER_PYTHON"):
            tests = "-Bm", "unittest", "discover", "-s", ROOT / "test/python", *choice
            self.output(older, *tests, PYTHONPATH=str(packages))

    @classmethod
    def unpack_dist(cls):
        """The one folder that the tarball of `make dist` holds."""
        version = cls.output(BUILD / "symdim", "--version").split()[1]
        cls.output("tar", "-xzf", BUILD / f"symdim-{version}.tar.gz")
        return cls.folder / f"symdim-{version}"

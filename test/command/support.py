"""Runs the command under test, which $SYMDIM names."""

import json
import os
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "test" / "data"
SYMDIM = os.environ.get("SYMDIM", str(ROOT / "build" / "symdim"))

# test/platforms sets this for a build that another system's loader or an emulator runs.
PLATFORM = os.environ.get("PLATFORM_UNDER_TEST")
EMULATED = PLATFORM in ("arm64", "windows")
PATIENCE = 1200 if EMULATED else 120
needs_posix = unittest.skipIf(PLATFORM == "windows", "needs POSIX's modes, limits or devices")


def run(*words, **options):
    return subprocess.run(
        [SYMDIM, *words], capture_output=True, text=True, timeout=PATIENCE, check=False, **options
    )


class CommandTest(unittest.TestCase):
    maxDiff = None

    def output(self, *words, status=0):
        """Standard output of a run that must end with `status`."""
        done = run(*words)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def json(self, *words, status=0):
        return json.loads(self.output(words[0], "--json", *words[1:], status=status))

    def error(self, *words, status=2):
        """Standard error of a run that must end with `status`."""
        done = run(*words)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr

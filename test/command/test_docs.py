"""Runs each `$ symdim` line in the manual's console blocks, and compares its output."""

import re
import shlex
import tempfile
from pathlib import Path

from support import ROOT, CommandTest, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            yield example.split("\n", 1)


def pattern(shown):
    """A line of three dots stands for any lines."""
    lines = shown.splitlines(keepends=True)
    return "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) for line in lines)


class Manual(CommandTest):
    def test_examples_print_what_they_show(self):
        found = [(page, *example) for page in PAGES for example in examples(page)]
        self.assertGreater(len(found), 30)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "test").symlink_to(ROOT / "test")
            for page, command, shown in found:
                with self.subTest(page=page.name, command=command):
                    program, *words = shlex.split(command)
                    self.assertEqual(program, "symdim")
                    done = run(*words, cwd=folder)
                    if not re.fullmatch(pattern(shown), done.stdout + done.stderr):
                        self.assertEqual(done.stdout + done.stderr, shown)

    def test_links_lead_to_files(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

"""`make setup`, on a PATH that holds stand-ins for the package tools."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT

APT = {
    "apt-get": 'echo apt-get "$@"',
    "dpkg-query": 'case "$4" in present) echo installed ;; removed) echo config-files ;; esac',
}
DNF = {"dnf": 'echo dnf "$@"', "rpm": '[ "$*" = "-q gmp-static" ]'}
BREW = {"brew": 'case "$1" in list) [ "$3" = check ] ;; *) echo brew "$@" ;; esac'}


def setup(*packages, user=0, manager=APT):
    tools = {"id": f"echo {user}", "sudo": 'printf "sudo "; "$@"', **manager}
    with tempfile.TemporaryDirectory() as folder:
        for name, script in tools.items():
            Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
            Path(folder, name).chmod(0o755)
        for name in ("env", "grep"):
            Path(folder, name).symlink_to(shutil.which(name))
        command = ["/bin/sh", ROOT / "lib/package/setup.sh", *packages]
        done = subprocess.run(
            command, env={"PATH": folder}, capture_output=True, text=True, check=True
        )
    return done.stdout + done.stderr


class SetupTest(unittest.TestCase):
    def test_nothing_is_done_where_all_is_present(self):
        self.assertEqual(setup("present"), "")

    def test_root_installs_what_is_missing(self):
        printed = setup("absent", "present", "removed")
        self.assertRegex(printed, r"\napt-get update.*\napt-get install [-a-z ]* absent removed\n$")

    def test_others_use_sudo(self):
        self.assertRegex(setup("absent", user=1000), r"sudo apt-get update.*\nsudo apt-get install")

    def test_dnf_gets_its_own_names(self):
        printed = setup("libgmp-dev", "check", "cmake", user=1000, manager=DNF)
        self.assertRegex(printed, r"\nsudo dnf install -y -q gmp-devel check-devel cmake\n$")

    def test_homebrew_installs_no_compiler_and_uses_no_sudo(self):
        printed = setup("gcc", "libgmp-dev", "check", "cmake", user=501, manager=BREW)
        self.assertEqual(printed, "Installing gmp cmake\nbrew install gmp cmake\n")
        self.assertEqual(setup("gcc", "check", manager=BREW), "")

    def test_the_systems_own_manager_comes_before_homebrew(self):
        self.assertIn("apt-get install", setup("absent", manager=APT | BREW))

    def test_the_packages_are_named_where_there_is_no_manager(self):
        self.assertRegex(
            setup("absent", "present", manager={}), r"no apt-get.*\n  absent present\n$"
        )

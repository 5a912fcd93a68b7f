"""`make setup`, on a PATH that holds stand-ins for the package tools."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT

DPKG_QUERY = (
    'case "$4" in present) echo installed ;; removed) echo config-files ;; *) exit 1 ;; esac'
)


def setup(*packages, user=0, apt=True):
    tools = {"id": f"echo {user}", "dpkg-query": DPKG_QUERY, "sudo": 'printf "sudo "; "$@"'}
    if apt:
        tools["apt-get"] = 'echo apt-get "$@"'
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

    def test_the_packages_are_named_where_there_is_no_apt(self):
        self.assertRegex(
            setup("absent", "present", apt=False), r"no apt-get.*\n  absent present\n$"
        )

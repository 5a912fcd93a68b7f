"""The tarball of `make dist`."""

from support import OutsideTest


class DistTest(OutsideTest):
    def test_it_builds_with_another_compiler_installs_and_infers(self):
        source, prefix = self.unpack_dist(), self.folder / "prefix"
        settings = "CC=clang", "CFLAGS=-O0 -Werror", f"PREFIX={prefix}"
        printed = self.output("make", "-j2", "-C", source, *settings, "install", "demo")
        self.assertIn("height % 16 == 0", printed)
        self.assertIn("clang", self.output("readelf", "-p", ".comment", prefix / "bin/symdim"))

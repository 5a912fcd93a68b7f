"""The tarball of `make dist`, built with other tools and settings."""

import sys

from support import OutsideTest


class DistTest(OutsideTest):
    def build(self, name, *settings):
        """Installs it, runs the demo, and runs old programs on its libraries."""
        source, prefix = self.unpack_dist(), self.folder / name
        make = "make", "-j2", "-C", source, f"BUILD=build/{name}", f"PREFIX={prefix}", *settings
        self.assertIn("height % 16 == 0", self.output(*make, "install", "demo", "test-compat"))
        for library, option in ("libsymdim.a", "-g"), ("libsymdim.so", "-D"):
            listing = self.output("nm", "--defined-only", "-j", option, prefix / "lib" / library)
            names = [name for name in listing.split() if not name.endswith(":")]
            self.assertIn("sd_prove", names)
            self.assertEqual([name for name in names if not name.startswith("sd_")], [])
        return self.output("readelf", "-p", ".comment", prefix / "bin/symdim")

    def test_with_clang_and_lld(self):
        comment = self.build("llvm", "CC=clang", "CFLAGS=-O0 -Werror", "LDFLAGS=-fuse-ld=lld")
        self.assertIn("clang", comment)
        self.assertIn("LLD", comment)

    def test_with_link_time_optimization(self):
        """Each static link compiles the library anew. So there are only two: the command, and a
        program that names every function."""
        some = f"UNITTEST={sys.executable} -Bm unittest discover -k shared -k every -k Files"
        self.build("lto", "CC=gcc", "CFLAGS=-O0 -flto", some)
        sections = self.output("readelf", "-SW", self.folder / "lto/lib/libsymdim.a")
        self.assertIn(".gnu.lto_", sections)

"""Declares the extension to setuptools, which reads that from pyproject.toml only since 74.1."""

import os
import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext
from setuptools.command.egg_info import egg_info


def homebrew(folder: str) -> list[str]:
    """Where GMP is on a Mac, whose compiler does not look there."""
    prefix = os.environ.get("HOMEBREW_PREFIX", "/opt/homebrew")
    return [f"{prefix}/{folder}"] if sys.platform == "darwin" else []


def find(*patterns: str) -> list[str]:
    return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))


def float_flags() -> list[str]:
    """As in the Makefile: each operation on floats must round once, to its own type."""
    x87 = sys.maxsize < 2**32 and platform.machine() in ("i386", "i686", "x86_64")
    return ["-ffp-contract=off", *(["-msse2", "-mfpmath=sse"] if x87 else [])]


def declare_extension(distribution: Distribution) -> None:
    distribution.ext_modules = distribution.ext_modules or [
        Extension(
            "symdim._core",
            sources=find("lib/**/*.c"),
            depends=find("include/**/*.h", "lib/**/*.h", "lib/**/*.def"),
            include_dirs=["include", "lib", *homebrew("include")],
            library_dirs=homebrew("lib"),
            # With SD_API empty, this copy of the library cannot mix with another in the process.
            define_macros=[("_XOPEN_SOURCE", "700"), ("SD_API", "")],
            extra_compile_args=["-std=c11", "-fvisibility=hidden", *float_flags()],
            libraries=["gmp", "m"],
            py_limited_api=True,
        )
    ]


class Build(build):
    """Every way to a wheel starts this command or the next."""

    def initialize_options(self) -> None:
        declare_extension(self.distribution)
        super().initialize_options()


class EggInfo(egg_info):
    def initialize_options(self) -> None:
        declare_extension(self.distribution)
        super().initialize_options()

    def finalize_options(self) -> None:
        self.egg_base = self.egg_base or "build"
        self.mkpath(self.egg_base)
        super().finalize_options()


class BuildExt(build_ext):
    def build_extension(self, extension: Extension) -> None:
        """`make wheel` has built it already, and names it in SYMDIM_EXTENSION."""
        if built := os.environ.get("SYMDIM_EXTENSION"):
            target = self.get_ext_fullpath(extension.name)
            self.mkpath(os.path.dirname(target))
            self.copy_file(built, target)
        else:
            self._compile_on_every_core()
            super().build_extension(extension)

    def _compile_on_every_core(self) -> None:
        """setuptools would compile the files of one extension in turn."""
        compile_in_turn = self.compiler.compile

        def compile_at_once(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda each: compile_in_turn([each], **options)[0], sources))

        self.compiler.compile = compile_at_once

    def get_source_files(self) -> list[str]:
        """What an sdist needs besides the package."""
        (extension,) = self.extensions
        return [*extension.sources, *extension.depends, "lib/python/build_commands.py"]

"""Declares the extension to setuptools, which reads that from pyproject.toml only since 74.1."""

from pathlib import Path

from setuptools import Distribution, Extension
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext
from setuptools.command.egg_info import egg_info


def find(*patterns: str) -> list[str]:
    return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))


def declare_extension(distribution: Distribution) -> None:
    distribution.ext_modules = distribution.ext_modules or [
        Extension(
            "symdim._core",
            sources=find("lib/**/*.c"),
            depends=find("include/**/*.h", "lib/**/*.h", "lib/**/*.def"),
            include_dirs=["include", "lib"],
            # With SD_API empty, this copy of the library cannot mix with another in the process.
            define_macros=[("_XOPEN_SOURCE", "700"), ("SD_API", "")],
            extra_compile_args=["-std=c11", "-fvisibility=hidden"],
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
    def get_source_files(self) -> list[str]:
        """What an sdist needs besides the package."""
        (extension,) = self.extensions
        return [*extension.sources, *extension.depends, "lib/python/build_commands.py"]

"""Where a model comes from: a ModelProto, bytes or a path."""

from __future__ import annotations

import os
import stat
from typing import Protocol, TypeAlias, runtime_checkable

from . import _core
from ._context import Context
from ._errors import FileError


@runtime_checkable
class Proto(Protocol):
    """onnx.ModelProto, as far as it is needed here."""

    def SerializeToString(self) -> bytes: ...
    def ParseFromString(self, serialized: bytes, /) -> object: ...


Path: TypeAlias = "str | os.PathLike[str]"
Buffer: TypeAlias = "bytes | bytearray | memoryview"
PATHS = (str, os.PathLike)
BUFFERS = (bytes, bytearray, memoryview)  # to ask first: asking for a Proto is slow


class Bytes:
    """A model in memory. What could change is copied, as the library reads it in place."""

    def __init__(self, source: Proto | Buffer) -> None:
        if not isinstance(source, BUFFERS):
            if not isinstance(source, Proto):
                kind = type(source).__name__
                raise TypeError(f"expected a ModelProto, bytes or a path, not {kind}")
            source = source.SerializeToString()
        self._bytes = bytes(source)

    def open(self, context: Context) -> _core.Handle:
        return context._call(_core.model_from_bytes, self._bytes)

    def check(self) -> None:
        pass


class Unserialized:
    """A ModelProto that may never be opened, and so is serialized only then."""

    def __init__(self, model: Proto) -> None:
        self._model = model

    def open(self, context: Context) -> _core.Handle:
        return Bytes(self._model).open(context)

    def check(self) -> None:
        pass


class File:
    """A model file. The library maps it, and reading a mapping that was cut short is fatal."""

    def __init__(self, path: Path) -> None:
        self._path = os.path.join(os.getcwd(), path)
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))  # for the usual exceptions
        self._stamp = self._stamp_of(os.stat(path))

    @staticmethod
    def _stamp_of(status: os.stat_result) -> tuple[int, ...]:
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns

    def _compare(self, status: os.stat_result) -> None:
        if self._stamp_of(status) != self._stamp:
            raise FileError(f"{self._path!r} has changed since it was opened")

    def open(self, context: Context) -> _core.Handle:
        self.check()
        handle = context._call(_core.model_open, os.fsencode(self._path))
        self._compare(os.stat(self._path))
        return handle

    def check(self) -> None:
        """A file that was renamed, replaced or removed is still whole; one written to is not."""
        try:
            status = os.stat(self._path)
        except OSError:
            return
        if (status.st_dev, status.st_ino) == self._stamp[:2]:
            self._compare(status)


def source_of(model: Proto | Buffer | Path) -> Bytes | Unserialized | File:
    """A pipe is read here, since it can be read only once."""
    if not isinstance(model, PATHS):
        return Bytes(model)
    if not stat.S_ISFIFO(os.stat(model).st_mode):
        return File(model)
    with open(model, "rb") as pipe:
        return Bytes(pipe.read())

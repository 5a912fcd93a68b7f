"""The exceptions."""

from typing import Any


class Error(Exception):
    """The base of symdim's exceptions."""


class UndecidedError(Error):
    """A condition was used as a bool, but neither it nor its opposite is proved."""


class ContextError(Error, ValueError):
    """Dims of different contexts were mixed."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class LimitError(Error):
    """A limit on size, nesting or work was passed."""


class ArgumentError(Error, ValueError):
    """An argument breaks the function's contract."""


class ParseError(Error, ValueError):
    """Text does not parse."""


class DivisionError(Error, ZeroDivisionError):
    """A divisor is zero."""


class ContradictionError(Error, ValueError):
    """The facts cannot all hold."""


class ImpossibleError(Error, ValueError):
    """A reshape, node or model runs at no size, or not at the sizes set."""

    node: str | None = None
    """For a model: the name of the node that cannot run, if it is a node's fault."""
    operator: str | None = None
    model: Any = None
    """The `Model` as far as it was inferred, for its `tensors` and `explain`. It is not pickled."""

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.args, {**vars(self), "model": None}


class FileError(Error, OSError):
    """A file cannot be read or written."""


class FormatError(Error, ValueError):
    """Bytes are not a well-formed model."""


# In the order of sd_error, after SD_OK.
BY_CODE: tuple[type[Error], ...] = (
    OutOfMemoryError,
    LimitError,
    ArgumentError,
    ParseError,
    DivisionError,
    ContradictionError,
    ImpossibleError,
    FileError,
    FormatError,
)

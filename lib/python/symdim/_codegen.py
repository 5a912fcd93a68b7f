"""Dims as C source."""

from __future__ import annotations

from collections.abc import Iterable

from . import _core
from ._algebra import dim
from ._dims import Dim, DimLike, symbol_handle
from ._prove import VERDICTS, Proof


def c_source(
    value: DimLike, name: str, parameters: Iterable[Dim | str] | None = None, *, bits: int = 64
) -> str:
    """A C function that computes the dim wherever the facts hold and it `fits`.

    Its parameters are the dim's symbols, sorted by name, unless they are given.
    """
    subject = dim(value)
    context = subject.context
    keys = subject.symbols if parameters is None else parameters
    symbols = tuple(symbol_handle(context, key) for key in keys)
    return context._ask(_core.c_source, subject._handle, bits, name, symbols)


def fits(value: DimLike, bits: int) -> Proof:
    """Decides whether, under the facts, `c_source` never overflows and never divides by zero."""
    subject = dim(value)
    verdict, sizes = subject.context._ask(_core.fits, subject._handle, bits)
    return Proof(VERDICTS[verdict], sizes)

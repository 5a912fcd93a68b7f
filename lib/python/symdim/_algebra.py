"""Making dims, conditions and shapes. Wherever a function takes one, text will do too."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce

from . import _core
from ._context import Context, current
from ._dims import (
    Binary,
    Cond,
    CondLike,
    Dim,
    DimLike,
    Shape,
    ShapeLike,
    apply,
    cond_handle,
    context_of,
    declare,
    dim_handle,
    to_dims,
)
from ._errors import Error


def symbol(name: str, *, low: float | None = None) -> Dim:
    """The symbol called `name`. A new one is at least `low`, or 1; that cannot change later.

    `low` is an int, or -math.inf for a symbol that may be any integer.
    """
    context = current()
    if low is None:
        return Dim(context, context._call(_core.symbol, name))
    return Dim(context, declare(context, name, low))


def symbols(names: str | Iterable[str], *, low: float | None = None) -> tuple[Dim, ...]:
    """A tuple of symbols, from names that spaces or commas separate."""
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    return tuple(symbol(name, low=low) for name in names)


def dim(value: DimLike) -> Dim:
    """A dim from an int, or from text in Python syntax such as "(h + 31)//32"."""
    context = context_of([value])
    return Dim(context, dim_handle(context, value))


def cond(value: CondLike) -> Cond:
    """A condition from a bool, or from text in Python syntax such as "1 <= seq <= 512"."""
    context = context_of([value])
    return Cond(context, cond_handle(context, value))


def dim_or_cond(value: DimLike | Cond) -> Dim | Cond:
    """Text may be either. Reading it as a dim reports any fault in it."""
    if isinstance(value, str):
        with suppress(Error):
            return cond(value)
    return value if isinstance(value, Cond) else dim(value)


def _fold(function: Binary, values: tuple[DimLike, ...]) -> Dim:
    context = context_of(values)
    handles = (dim_handle(context, value) for value in values)
    return Dim(context, reduce(lambda a, b: context._call(function, a, b), handles))


def minimum(first: DimLike, *others: DimLike) -> Dim:
    """The smallest of the dims. Python's own min would have to know which that is."""
    return _fold(_core.minimum, (first, *others))


def maximum(first: DimLike, *others: DimLike) -> Dim:
    """The largest of the dims."""
    return _fold(_core.maximum, (first, *others))


def ceildiv(a: DimLike, b: DimLike) -> Dim:
    """a / b rounded up."""
    return apply(_core.ceildiv, a, b)


def truncdiv(a: DimLike, b: DimLike) -> Dim:
    """a / b rounded toward zero, as in C."""
    return apply(_core.truncdiv, a, b)


def truncmod(a: DimLike, b: DimLike) -> Dim:
    """The remainder of `truncdiv`, which has the sign of a."""
    return apply(_core.truncmod, a, b)


def select(condition: CondLike, then: DimLike, otherwise: DimLike) -> Dim:
    """`then if condition else otherwise`. The arm that is not taken may divide by zero."""
    context = context_of((condition, then, otherwise))
    arms = dim_handle(context, then), dim_handle(context, otherwise)
    return Dim(context, context._call(_core.select, cond_handle(context, condition), *arms))


def exactdiv(a: DimLike, b: DimLike) -> Dim:
    """a / b where a % b is 0 in canonical form; otherwise raises ArgumentError."""
    return apply(_core.exactdiv, a, b)


def listed(shape: ShapeLike | None) -> tuple[DimLike, ...] | str | None:
    """A shape that can be read twice: for its context, and then by `shape_handles`."""
    return shape if shape is None or isinstance(shape, str) else tuple(shape)


def shape_handles(context: Context, shape: ShapeLike | None) -> tuple[_core.Handle, ...] | None:
    if isinstance(shape, str):
        return context._call(_core.parse_shape, shape)
    return None if shape is None else tuple(dim_handle(context, each) for each in shape)


def to_shape(context: Context, handles: Iterable[_core.Handle] | None) -> Shape | None:
    return None if handles is None else to_dims(context, handles)

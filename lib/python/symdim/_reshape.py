"""Reshapes in the language of each framework."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from itertools import count, takewhile
from typing import SupportsIndex, TypeVar

from . import _core
from ._algebra import listed, shape_handles, to_shape
from ._context import Context, current
from ._dims import Cond, Owned, Shape, ShapeLike, context_of, to_dims
from ._errors import ArgumentError

T = TypeVar("T")

DIALECTS: tuple[str, ...] = tuple(
    takewhile(bool, (current()._call(_core.dialect_name, number) or "" for number in count()))
)


def _dialect_number(name: str) -> int:
    if not isinstance(name, str) or name.lower() not in DIALECTS:
        raise ArgumentError(f"there is no dialect {name!r}; they are {', '.join(DIALECTS)}")
    return DIALECTS.index(name.lower())


class Reshape(Owned):
    """A reshape that has been worked out. Its answers rest on the facts that it was made under."""

    __slots__ = ("_facts",)

    def __init__(self, context: Context, handle: _core.Handle) -> None:
        super().__init__(context, handle)
        self._facts = context._facts()

    def __repr__(self) -> str:
        return f"Reshape(shape={self.shape}, requires={self.requires})"

    def _ask(self, function: Callable[..., T], *args: object) -> T:
        return self._context._call(function, self._facts, self._handle, *args)

    @property
    def shape(self) -> Shape:
        """The output's shape."""
        return to_dims(self._context, self._ask(_core.reshape_output))

    @property
    def input_shape(self) -> Shape:
        """The input's shape, with a symbol for each unknown. This is Caffe2's old_shape."""
        return to_dims(self._context, self._ask(_core.reshape_input))

    @property
    def requires(self) -> tuple[Cond, ...]:
        """The reshape is valid exactly where all of these hold."""
        return tuple(Cond(self._context, each) for each in self._ask(_core.reshape_conditions))

    @property
    def order(self) -> tuple[int, ...]:
        """The input's axes in the order that they are read, outermost first."""
        return self._ask(_core.reshape_order)

    @property
    def in_place(self) -> Cond:
        """The condition under which no element of a row-major tensor moves."""
        return Cond(self._context, self._ask(_core.reshape_in_place))

    @property
    def groups(self) -> tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]:
        """The smallest pairs of input axes and output axes that hold the same elements."""
        group_count, inputs, outputs = self._ask(_core.reshape_groups)
        return tuple(
            (
                tuple(axis for axis in self.order if inputs[axis] == group),
                tuple(axis for axis, its in enumerate(outputs) if its == group),
            )
            for group in range(group_count)
        )

    def output_index(self, index: ShapeLike) -> Shape:
        """Where the input's element at `index` goes. Declare index symbols with low=0."""
        handles = shape_handles(self._context, index)
        return to_dims(self._context, self._ask(_core.reshape_output_index, handles))

    def input_index(self, index: ShapeLike) -> Shape:
        """Where the output's element at `index` comes from."""
        handles = shape_handles(self._context, index)
        return to_dims(self._context, self._ask(_core.reshape_input_index, handles))

    def translate(self, dialect: str) -> tuple[int, ...] | None:
        """A constant spec in `dialect` that is proved to do the same, or None if none is found."""
        spec = to_shape(self._context, self._ask(_core.reshape_translate, _dialect_number(dialect)))
        return None if spec is None else tuple(map(int, spec))


def in_one_context(
    *shapes: ShapeLike | None,
) -> tuple[Context, list[tuple[_core.Handle, ...] | None]]:
    lists = [listed(shape) for shape in shapes]
    context = context_of(each for shape in lists for each in shape or ())
    return context, [shape_handles(context, shape) for shape in lists]


def reshape(
    shape: ShapeLike,
    spec: ShapeLike | None = None,
    dialect: str = "onnx",
    *,
    operand: ShapeLike | None = None,
    order: Iterable[SupportsIndex] | None = None,
) -> Reshape:
    """Reshapes `shape` by `spec`, in one of DIALECTS. Raises ImpossibleError if no size fits.

    `operand` is the spec that "paddle" and "caffe2" may take as an input, beside or in place of
    their attribute. `order` is the order in which "ngraph" reads the input's axes.
    """
    number = _dialect_number(dialect)
    context, (dims, entries, operands) = in_one_context(shape, spec, operand)
    if order is not None:
        if DIALECTS[number] != "ngraph" or operand is not None:
            raise ArgumentError("an order goes with the ngraph dialect, and with no operand")
        axes = tuple(map(operator.index, order))
        handle = context._ask(_core.reshape_in_order, dims, axes, entries)
    elif operand is not None:
        handle = context._ask(_core.reshape_by_either, number, dims, entries, operands)
    else:
        handle = context._ask(_core.reshape_by, number, dims, entries)
    return Reshape(context, handle)


def reshape_like(
    shape: ShapeLike,
    other: ShapeLike,
    *,
    begin: int = 0,
    end: int | None = None,
    other_begin: int = 0,
    other_end: int | None = None,
) -> Reshape:
    """MXNet's reshape_like: replaces shape[begin:end] with other[other_begin:other_end]."""
    context, (dims, others) = in_one_context(shape, other)
    end = len(dims or ()) if end is None else end
    other_end = len(others or ()) if other_end is None else other_end
    return Reshape(
        context, context._ask(_core.reshape_like, dims, begin, end, others, other_begin, other_end)
    )

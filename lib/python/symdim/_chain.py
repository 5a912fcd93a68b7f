"""Chains of reshapes and transposes."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import SupportsIndex

from . import _core
from ._algebra import shape_handles
from ._context import Context, current
from ._dims import Shape, ShapeLike, to_dims
from ._errors import ArgumentError
from ._prove import VERDICTS, Proof
from ._reshape import Reshape, in_one_context


def transpose(shape: ShapeLike, order: Iterable[SupportsIndex]) -> Reshape:
    """The reshape whose output has the input's axes in `order`."""
    axes = tuple(map(operator.index, order))
    context, (handles,) = in_one_context(shape)
    dims = handles or ()
    if sorted(axes) != list(range(len(dims))):
        raise ArgumentError("the order must name each axis of the input once")
    sizes = tuple(dims[axis] for axis in axes)
    return Reshape(context, context._ask(_core.reshape_in_order, handles, axes, sizes))


class Chain:
    """Reshapes and transposes, each of which takes the shape that the one before gives.

    Answers are for sizes at which every step is valid, and use the facts of the moment.
    """

    __slots__ = ("steps",)

    def __init__(self, steps: Iterable[Reshape]) -> None:
        self.steps: tuple[Reshape, ...] = tuple(steps)
        if not all(isinstance(step, Reshape) for step in self.steps):
            raise TypeError("a chain is made of Reshape objects")

    def __repr__(self) -> str:
        return f"Chain({list(self.steps)})"

    def _context(self) -> Context:
        return self.steps[0]._context if self.steps else current()

    def _handles(self) -> tuple[_core.Handle, ...]:
        return tuple(step._handle for step in self.steps)

    def _map(self, index: ShapeLike, backwards: bool) -> Shape:
        context = self._context()
        handles = shape_handles(context, index)
        return to_dims(
            context, context._ask(_core.chain_index, self._handles(), handles, backwards)
        )

    def output_index(self, index: ShapeLike) -> Shape:
        """Where the first input's element at `index` goes. Declare index symbols with low=0."""
        return self._map(index, backwards=False)

    def input_index(self, index: ShapeLike) -> Shape:
        """Where the last output's element at `index` comes from."""
        return self._map(index, backwards=True)

    def same_as(self, other: Chain) -> Proof:
        """Whether both give the same tensor wherever both are valid. Chain([]) does nothing."""
        both = Chain(self.steps + other.steps)
        context = both._context()
        dims = [each for step in both.steps for each in step.input_shape + step.shape]
        names = {symbol.name or "": symbol._handle for each in dims for symbol in each.symbols}
        verdict, values = context._ask(
            _core.chain_same, self._handles(), other._handles(), tuple(names.values())
        )
        sizes = dict(zip(names, map(int, to_dims(context, tuple(values))), strict=False))
        return Proof(VERDICTS[verdict], sizes if VERDICTS[verdict] == "refuted" else None)

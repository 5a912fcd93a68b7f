"""Dims compiled once, to be evaluated at each new size."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsIndex

from . import _core
from ._dims import Cond, CondLike, Dim, DimLike, cond_handle, context_of, dim_handle, symbol_handle
from ._errors import BY_CODE, ArgumentError, Error, ImpossibleError
from ._tensor import Note, Tensor


class Evaluator:
    """Called with a size for each symbol, by name, it gives the value of each dim.

    The symbols are those of the dims and conditions unless they are listed. A call raises
    ImpossibleError if a condition is false, ArgumentError if a size is missing or below its
    symbol's bound, DivisionError, or LimitError if a value does not fit 64 bits.
    """

    def __init__(
        self,
        dims: Iterable[DimLike],
        conditions: Iterable[CondLike] = (),
        symbols: Iterable[Dim | str] | None = None,
    ) -> None:
        dims, conditions = tuple(dims), tuple(conditions)
        symbols = None if symbols is None else tuple(symbols)
        context = self._context = context_of((*dims, *conditions, *(symbols or ())))
        self._dims = tuple(Dim(context, dim_handle(context, each)) for each in dims)
        self._conditions = tuple(Cond(context, cond_handle(context, each)) for each in conditions)
        if symbols is None:
            parts: tuple[Dim | Cond, ...] = (*self._dims, *self._conditions)
            symbols = sorted({str(each.name) for part in parts for each in part.symbols})
        handles = tuple(symbol_handle(context, each) for each in symbols)
        self.symbols = tuple(str(Dim(context, each).name) for each in handles)
        """Their names."""
        self._handle = context._call(
            _core.evaluator_new,
            handles,
            tuple(each._handle for each in self._dims),
            tuple(each._handle for each in self._conditions),
        )

    def __call__(
        self, sizes: Mapping[str, SupportsIndex] | None = None, /, **named: SupportsIndex
    ) -> tuple[int, ...]:
        return self._run({**(sizes or {}), **named}, ())

    def _run(self, sizes: Mapping[str, SupportsIndex], notes: Sequence[Note]) -> tuple[int, ...]:
        """`notes` has the nodes behind the conditions, or is empty."""
        try:
            values = tuple([operator.index(sizes[name]) for name in self.symbols])
        except KeyError as error:
            raise ArgumentError(f"there is no size for {error}") from None
        code, culprit, results = self._context._call(_core.evaluator_run, self._handle, values)
        if code:
            raise self._fault(BY_CODE[code - 1], culprit, values, notes)
        return results

    def _fault(
        self, kind: type[Error], culprit: int, values: tuple[int, ...], notes: Sequence[Note]
    ) -> Error:
        sizes = [f"{name} = {size}" for name, size in zip(self.symbols, values, strict=True)]
        if kind is ArgumentError:
            return kind(f"{sizes[culprit]} is below that symbol's lower bound")
        part = (*self._conditions, *self._dims)[culprit]
        if kind is not ImpossibleError:
            what = "divides by zero" if issubclass(kind, ZeroDivisionError) else "passes 64 bits"
            return kind(f"{part} {what} at {', '.join(sizes)}")
        error = ImpossibleError(f"{', '.join(sizes)} breaks {part}")
        if notes:
            error.node, error.operator = notes[culprit].node, notes[culprit].operator
        return error


class ShapeEvaluator:
    """Called like an `Evaluator`, it gives the shape of each tensor of a model's main graph.

    None stands for a dim or a rank that is not known. Sizes that break one of the model's
    conditions or assumptions raise ImpossibleError, with the node.
    """

    def __init__(
        self, symbols: Mapping[str, Dim], tensors: Mapping[str, Tensor], notes: Iterable[Note]
    ) -> None:
        def is_formula(part: Dim | Cond) -> bool:
            return all(each.name in symbols for each in part.symbols)

        def place_of(dim: Dim) -> int:
            key = dim.context._call(_core.identity, dim._handle)
            if key not in places:
                places[key] = len(dims) if is_formula(dim) else -1
                dims.extend([dim] if places[key] >= 0 else [])
            return places[key]

        dims: list[Dim] = []
        places: dict[int, int] = {}
        shapes = {name: each.shape for name, each in tensors.items()}
        self._layouts = {
            name: None if shape is None else tuple(map(place_of, shape))
            for name, shape in shapes.items()
        }
        self._distinct = {each for each in self._layouts.values() if each is not None}
        self._notes = [each for each in notes if each.cond is not None and is_formula(each.cond)]
        conditions = [each.cond for each in self._notes if each.cond is not None]
        self._evaluator = Evaluator(dims, conditions, symbols.values())

    def __call__(
        self, sizes: Mapping[str, SupportsIndex] | None = None, /, **named: SupportsIndex
    ) -> dict[str, tuple[int | None, ...] | None]:
        values = (*self._evaluator._run({**(sizes or {}), **named}, self._notes), None)
        shapes = {layout: tuple([values[at] for at in layout]) for layout in self._distinct}
        return {name: None if at is None else shapes[at] for name, at in self._layouts.items()}

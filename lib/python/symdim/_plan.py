"""What a run of a model takes, and the sizes at which it is legal."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._context import Context
from ._dims import Dim
from ._prove import VERDICTS, Proof, Verdict
from ._tensor import Note, to_notes

if TYPE_CHECKING:
    from ._core import _Extent as Extent
    from ._core import _Note as NoteRow

Accuracy = Literal["partial", "at most", "exact"]
ACCURACIES: tuple[Accuracy, ...] = ("partial", "at most", "exact")  # in the order of sd_accuracy


@dataclass(frozen=True)
class Measure:
    """One count, and how far it can be trusted."""

    accuracy: Accuracy
    counted: Dim
    """The count; for a partial one, only as much as could be counted."""
    not_counted: tuple[Note, ...]
    bounded: tuple[Note, ...]
    """The nodes whose unknowns count as their upper bounds."""

    @property
    def total(self) -> Dim | None:
        """The count, or None if it is partial."""
        return None if self.accuracy == "partial" else self.counted


@dataclass(frozen=True)
class NodeCost:
    """A node's own MACs over all its trips, or None, and the bytes that are alive at it."""

    node: str
    operator: str
    macs: Dim | None
    alive_bytes: Dim | None


@dataclass(frozen=True)
class Cost:
    """What one run takes, as formulas in the input dims. A total is None if it is partial."""

    macs: Dim | None
    weight_bytes: Dim | None
    peak_bytes: Dim | None
    measures: dict[str, Measure] = field(repr=False)
    """Those three by name, with their accuracy."""
    peaks: tuple[Note, ...] = field(repr=False)
    """The nodes that can be the peak, each with its bytes as `dim`."""
    inputs: dict[str, Dim | None] = field(repr=False)
    """The bytes of each, with unknowns at their upper bounds."""
    outputs: dict[str, Dim | None] = field(repr=False)
    nodes: tuple[NodeCost, ...] = field(repr=False)


def to_cost(context: Context, rows: _core._Cost) -> Cost:
    measures = [
        Measure(
            ACCURACIES[accuracy],
            Dim(context, counted),
            to_notes(context, left_out),
            to_notes(context, bounded),
        )
        for counted, accuracy, left_out, bounded in rows[0]
    ]
    macs, alive, peaks, inputs, outputs = (to_notes(context, each) for each in rows[1])
    return Cost(
        measures[0].total,
        measures[1].total,
        measures[2].total,
        dict(zip(("macs", "weight_bytes", "peak_bytes"), measures, strict=True)),
        peaks,
        {str(each.tensor): each.dim for each in inputs},
        {str(each.tensor): each.dim for each in outputs},
        tuple(
            NodeCost(str(own.node), str(own.operator), own.dim, held.dim)
            for own, held in zip(macs, alive, strict=True)
        ),
    )


@dataclass(frozen=True)
class DimSizes:
    """One dim's legal values. All are None if no sizes are legal; then the nearest may be given."""

    least: int | None
    greatest: int | None
    step: int | None
    """It divides the difference of any two, and is 0 if the dim is pinned to one value."""
    nearest_below: int | None = field(repr=False)
    nearest_above: int | None = field(repr=False)
    tight: bool = field(repr=False)
    """The least and greatest are shown to be legal themselves."""
    stand_in: bool = field(repr=False)
    """The dim has no practical bound, so its value in `Sizes.largest` was made up."""
    reasons: dict[str, tuple[Note, ...]] = field(repr=False)
    """The conditions behind "least", "greatest" and "step"."""


@dataclass(frozen=True)
class Verification(Proof):
    """Whether all the allowed sizes are legal, with the condition that is broken or undecided."""

    condition: Note | None = None


@dataclass(frozen=True)
class Fit:
    """Whether some legal size is shown to fit. If so, `greatest` is None if memory is no limit."""

    verdict: Verdict
    dim: str | None
    greatest: int | None
    exact: bool
    """Otherwise the peak is only a bound, so that more may fit."""


@dataclass(frozen=True)
class Sizes:
    """The legal sizes among those allowed. A note's verdict is "proved" unless it is assumed."""

    exist: Verdict
    dims: dict[str, DimSizes]
    conditions: tuple[Note, ...]
    """What the limits leave unsaid; if no sizes are legal, what rules them out."""
    smallest: dict[str, int] | None
    typical: dict[str, int] | None
    largest: dict[str, int] | None
    _context: Context = field(repr=False, compare=False)
    _ask: Callable[..., Any] = field(repr=False, compare=False)

    def verify(self) -> Verification:
        """Decides whether every size that is allowed is legal."""
        _, extents, _, verdict, culprit = self._ask(_core.model_sizes, 1)
        refuted = VERDICTS[verdict] == "refuted"
        return Verification(
            VERDICTS[verdict],
            _point(self._context, self.dims, extents, 3) if refuted else None,
            condition=culprit and to_notes(self._context, [culprit], judged=True)[0],
        )

    def fit(self, memory: int) -> Fit:
        """The greatest value of the one unset dim at which weights and peak fit in those bytes."""
        verdict, accuracy, (symbol, value) = self._ask(_core.model_fit, memory)
        name = None if symbol is None else Dim(self._context, symbol).name
        exact = ACCURACIES[accuracy] == "exact"
        return Fit(VERDICTS[verdict], name, _number(self._context, value), exact)


def _number(context: Context, handle: _core.Handle | None) -> int | None:
    return None if handle is None else int(Dim(context, handle))


def _point(
    context: Context, names: Iterable[str], extents: Iterable[Extent], point: int
) -> dict[str, int]:
    handles = zip(names, (extent[1][point] for extent in extents), strict=True)
    return {name: int(Dim(context, each)) for name, each in handles if each is not None}


def _dim_sizes(context: Context, extent: Extent) -> DimSizes:
    limits, _, tight, stand_in, reasons = extent
    least, greatest, step, below, above = (_number(context, each) for each in limits)
    rows: Iterable[tuple[str, Iterable[NoteRow]]]
    rows = zip(("least", "greatest", "step"), reasons, strict=True)
    notes = {key: to_notes(context, each, judged=True) for key, each in rows}
    return DimSizes(least, greatest, step, below, above, bool(tight), bool(stand_in), notes)


def find_sizes(context: Context, names: list[str], ask: Callable[..., Any]) -> Sizes:
    exist, extents, conditions, _, _ = ask(_core.model_sizes, 0)
    smallest, typical, largest = (
        _point(context, names, extents, point) if VERDICTS[exist] == "proved" else None
        for point in range(3)
    )
    dims = {name: _dim_sizes(context, each) for name, each in zip(names, extents, strict=True)}
    notes = to_notes(context, conditions, judged=True)
    return Sizes(VERDICTS[exist], dims, notes, smallest, typical, largest, context, ask)

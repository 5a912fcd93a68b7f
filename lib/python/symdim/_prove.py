"""Facts, and proofs from them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, SupportsIndex, overload

from . import _core
from ._algebra import dim, dim_or_cond
from ._blocks import Block
from ._context import Context, Facts, assumed
from ._dims import Cond, CondLike, Dim, DimLike, cond_handle, context_of, dim_handle
from ._errors import ArgumentError, UndecidedError

Verdict = Literal["unknown", "proved", "refuted"]
VERDICTS: tuple[Verdict, ...] = ("unknown", "proved", "refuted")  # in the order of sd_verdict


@dataclass(frozen=True)
class Proof:
    """The answer to a claim. As a bool, it raises UndecidedError if the verdict is unknown."""

    verdict: Verdict
    counterexample: dict[str, int] | None = None
    """For a refuted claim: sizes at which the facts hold and the claim does not."""
    has_unknown: bool = False
    """The claim holds a size that a model leaves unknown, so no run may reach those sizes."""

    def __bool__(self) -> bool:
        if self.verdict == "unknown":
            raise UndecidedError("the claim is neither proved nor refuted")
        return self.verdict == "proved"


def one_or_more(conds: CondLike | Iterable[CondLike]) -> tuple[CondLike, ...]:
    return (conds,) if isinstance(conds, (Cond, str, bool)) else tuple(conds)


def as_facts(context: Context, conds: Iterable[CondLike]) -> list[Facts]:
    return [cond_handle(context, each) for each in conds]


def assuming(*facts: CondLike) -> AbstractContextManager[None]:
    """Takes facts for granted inside a `with` block, in this thread or task only.

    Proofs, bounds, `simplify`, reshapes, `infer_node` and the truth of conditions use them.
    """
    context = context_of(facts)
    handles = as_facts(context, facts)
    return Block(lambda: [(assumed, context._assumed_with(handles))])


def decide(context: Context, facts: Facts, claim: _core.Handle, budget: int | None) -> Proof:
    if budget is not None and budget < 1:
        raise ArgumentError("a budget is at least 1 step")
    verdict, sizes = context._call(_core.decide, facts, claim, budget or 0)
    return Proof(VERDICTS[verdict], sizes)


def prove(
    claim: CondLike, *, assume: CondLike | Iterable[CondLike] = (), budget: int | None = None
) -> Proof:
    """Decides whether `claim` holds at all sizes that satisfy the facts, within `budget` steps."""
    facts = one_or_more(assume)
    context = context_of((claim, *facts))
    given = context._facts()
    if facts:
        given = context._join((given, *as_facts(context, facts)))
    return decide(context, given, cond_handle(context, claim), budget)


@overload
def simplify(value: Dim | SupportsIndex) -> Dim: ...
@overload
def simplify(value: Cond) -> Cond: ...
@overload
def simplify(value: str) -> Any: ...
def simplify(value: DimLike | Cond) -> Dim | Cond:
    """A dim or condition equal to `value` wherever the facts hold, and simpler if they allow."""
    subject = dim_or_cond(value)
    context = subject.context
    if isinstance(subject, Cond):
        return Cond(context, context._ask(_core.cond_simplify, subject._handle))
    return Dim(context, context._ask(_core.simplify, subject._handle))


def exact_quotient(a: DimLike, b: DimLike) -> Dim:
    """a / b, simplified. Raises ArgumentError unless the facts show that b divides a."""
    context = context_of((a, b))
    handles = dim_handle(context, a), dim_handle(context, b)
    return Dim(context, context._ask(_core.exact_quotient, *handles))


def bounds(value: DimLike) -> tuple[int | None, int | None]:
    """A lower and an upper bound under the facts, with None where none was found."""
    subject = dim(value)
    sides = subject.context._ask(_core.bounds, subject._handle)
    low, high = (None if side is None else int(Dim(subject.context, side)) for side in sides)
    return low, high


def known_divisor(value: DimLike) -> int:
    """The largest int known to divide `value` under the facts: at least 1, or 0 for 0."""
    subject = dim(value)
    context = subject.context
    return int(Dim(context, context._ask(_core.known_divisor, subject._handle)))

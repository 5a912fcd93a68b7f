"""The report on a folded model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ._tensor import Note

REMOVALS = "constant", "sizes", "idle", "layout", "branch", "duplicate", "unused"  # sd_removal


@dataclass(frozen=True)
class Folding:
    """What `Model.fold` did."""

    data: bytes | None = field(repr=False)
    """The folded model, serialized, unless it went to a file."""
    before: int
    after: int
    """The nodes of the original and of the folded model."""
    removed: Mapping[str, int]
    added: int
    """How many nodes went, for each reason, and how many came in their place."""
    assumes: tuple[str, ...]
    """What the folded model's outputs rest on."""
    kept: tuple[Note, ...] = field(repr=False)
    """Why each node that computes sizes is still there."""

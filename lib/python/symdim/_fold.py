"""Folding in one call."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypedDict, TypeVar, overload

from ._folding import Folding
from ._model import Model, Ranges
from ._source import Buffer, Path, Proto

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from typing_extensions import Unpack

    from ._dims import CondLike, DimLike

ProtoT = TypeVar("ProtoT", bound=Proto)


class Options(TypedDict, total=False):
    """The keywords of `fold`, which are those of `Model`."""

    sizes: Mapping[str, DimLike] | None
    ranges: Ranges | None
    assume: CondLike | Iterable[CondLike]
    trust_declared: bool


@overload
def fold(model: Proto | Buffer | Path, output: Path, **options: Unpack[Options]) -> Folding: ...
@overload
def fold(model: ProtoT, **options: Unpack[Options]) -> ProtoT: ...
@overload
def fold(model: Buffer, **options: Unpack[Options]) -> bytes: ...
@overload
def fold(model: Path, **options: Unpack[Options]) -> Folding: ...
def fold(
    model: Proto | Buffer | Path, output: Path | None = None, **options: Unpack[Options]
) -> Proto | bytes | Folding:
    """Removes a model's shape arithmetic and its idle nodes, and keeps it dynamic.

    A ModelProto gives a new ModelProto, and bytes give bytes. With an `output` path the result is
    written there, and no weights are loaded. That, or a path as the model, gives a `Folding`.
    """
    folding = Model(model, **options).fold(output)
    if folding.data is None or isinstance(model, str | os.PathLike):
        return folding
    if not isinstance(model, Proto):
        return folding.data
    folded = type(model)()
    folded.ParseFromString(folding.data)
    return folded

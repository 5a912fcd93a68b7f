"""One call in place of onnx's and onnxruntime's infer_shapes."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypedDict, TypeVar, overload

from ._model import Model, Ranges
from ._source import Buffer, Path, Proto

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from typing_extensions import Unpack

    from ._dims import CondLike, DimLike
    from ._rules import Rules

ProtoT = TypeVar("ProtoT", bound=Proto)


class Options(TypedDict, total=False):
    """The keywords of `Model`."""

    sizes: Mapping[str, DimLike] | None
    ranges: Ranges | None
    assume: CondLike | Iterable[CondLike]
    rules: Rules | None


@overload
def infer_shapes(
    model: ProtoT,
    output: Path | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> ProtoT: ...
@overload
def infer_shapes(
    model: Buffer,
    output: Path | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> bytes: ...
@overload
def infer_shapes(
    model: Path, output: Path | None = None, *, overwrite: bool = False, **options: Unpack[Options]
) -> Model: ...
def infer_shapes(
    model: Proto | Buffer | Path,
    output: Path | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> Proto | bytes | Model:
    """Annotates every tensor of a model, and writes the result to `output` if that is given.

    A ModelProto gives a new ModelProto, and bytes give bytes. A path gives a `Model`, so that no
    weights are loaded. `overwrite` is as for `Model.save`, and the other keywords as for `Model`.
    """
    inferred = Model(model, **options)
    if output is not None:
        inferred.save(output, overwrite=overwrite)
    if isinstance(model, str | os.PathLike):
        return inferred
    serialized = inferred.to_bytes(overwrite=overwrite)
    if not isinstance(model, Proto):
        return serialized
    del inferred  # it holds two copies of the weights
    annotated = type(model)()
    annotated.ParseFromString(serialized)
    return annotated

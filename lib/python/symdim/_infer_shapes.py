"""One call in place of onnx's and onnxruntime's infer_shapes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsInt, TypedDict, TypeVar, cast, overload

from . import _core
from ._context import Context
from ._errors import ImpossibleError
from ._model import Model, Ranges, Setting
from ._proto import Message, Survey, has_weights_elsewhere, is_model_message, serialize_whole
from ._rules import install_rules
from ._source import BUFFERS, PATHS, Buffer, Path, Proto, Unserialized

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from typing_extensions import Unpack

    from ._dims import CondLike
    from ._rules import Rules

ProtoT = TypeVar("ProtoT", bound=Proto)


class Options(TypedDict, total=False):
    """The keywords of `infer_shapes`."""

    output: Path | None
    overwrite: bool
    in_place: bool
    sizes: Mapping[str, Setting] | None
    ranges: Ranges | None
    assume: CondLike | Iterable[CondLike]
    rules: Rules | None
    trust_declared: bool
    check_type: bool
    strict_mode: bool
    data_prop: bool
    int_max: int
    auto_merge: bool
    guess_output_rank: bool
    verbose: int


ONNX_FLAGS = ("check_type", "strict_mode", "data_prop")
ONNXRUNTIME_FLAGS = ("int_max", "auto_merge", "guess_output_rank", "verbose")
PEER_FLAGS = ONNX_FLAGS + ONNXRUNTIME_FLAGS


def _own_options(arguments: tuple[object, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments after the model, by name and without the peers' flags."""
    options = {k: v for k, v in keywords.items() if k not in PEER_FLAGS}
    if arguments and not isinstance(arguments[0], SupportsInt):
        if "output" in options:
            raise TypeError("infer_shapes() got multiple values for argument 'output'")
        options["output"], arguments = arguments[0], arguments[1:]
    if len(arguments) > len(ONNXRUNTIME_FLAGS):
        raise TypeError(f"infer_shapes() takes at most {len(ONNXRUNTIME_FLAGS)} flags by position")
    for flag in arguments:
        if flag is not None and not isinstance(flag, SupportsInt):
            raise TypeError(f"a flag of infer_shapes() is a bool or an int, not {flag!r}")
    return options


@overload
def infer_shapes(
    model: ProtoT, *flags: Path | int | None, **options: Unpack[Options]
) -> ProtoT: ...
@overload
def infer_shapes(model: Buffer, *flags: Path | int | None, **options: Unpack[Options]) -> bytes: ...
@overload
def infer_shapes(model: Path, *flags: Path | int | None, **options: Unpack[Options]) -> Model: ...
@overload
def infer_shapes(*, in_mp: ProtoT, **options: Unpack[Options]) -> ProtoT: ...
def infer_shapes(
    model: Proto | Buffer | Path | None = None,
    *flags: Path | int | None,
    in_mp: Proto | None = None,
    **options: Unpack[Options],
) -> Proto | bytes | Model:
    """Annotates every tensor of a model, and writes the result to `output` if that is given.

    A ModelProto gives a new ModelProto, and bytes give bytes. A path gives a `Model`, so that no
    weights are loaded. `output` may come second. `overwrite` is as for `Model.save`, and the other
    keywords as for `Model`.

    With `in_place`, the ModelProto itself is annotated and returned. Its weights are neither read
    nor copied, unless they are written to `output`. If inference fails, it is left as it was.

    The flags of onnx's and onnxruntime's infer_shapes are taken by keyword or position, and change
    nothing. `in_mp` is onnxruntime's name for `model`.
    """
    if type(model) is bytes and not flags and not options and in_mp is None:
        return _infer_bytes(model)
    source = in_mp if model is None else model
    if source is None or (model is not None and in_mp is not None):
        raise TypeError("infer_shapes() takes one model: a ModelProto, bytes or a path")
    own = _own_options(flags, options)
    in_place = own.pop("in_place", False)
    if not is_model_message(source):
        if in_place:
            raise TypeError(f"only a ModelProto is annotated in place, not {type(source).__name__}")
        return _infer_whole(source, **own)
    return cast("Proto", (_infer_in_place if in_place else _infer_copy)(source, own))


def _infer_bytes(model: bytes) -> bytes:
    """Making a `Model` would take a quarter of the time for a small one."""
    context = Context()
    install_rules(context)
    try:
        handle = context._call(_core.model_from_bytes, model)
        return context._call(_core.model_to_bytes, None, handle, 0)
    except ImpossibleError:
        pass  # only a Model can say how far it came
    return Model(model).to_bytes()


def _infer_whole(
    source: Proto | Buffer | Path,
    /,
    output: Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Proto | bytes | Model:
    inferred = Model(source, **options)
    if output is not None:
        inferred.save(output, overwrite=overwrite)
    if isinstance(source, PATHS):
        return inferred
    serialized = inferred.to_bytes(overwrite=overwrite)
    if isinstance(source, BUFFERS):
        return serialized
    del inferred  # it holds a copy of the weights
    annotated = type(source)()
    annotated.ParseFromString(serialized)
    return annotated


def _infer_outline(model: Message, survey: Survey, options: dict[str, Any]) -> Message:
    """A model with the same declarations as the annotated one. Only a file needs the weights."""
    source = survey.hollow() if options.get("output") is None else serialize_whole(model)
    try:
        return model.FromString(_infer_whole(source, **options))
    except ImpossibleError as error:
        if error.model is not None:  # which can be specialized and saved, so it needs the weights
            error.model._source = Unserialized(model)
        raise


def _infer_in_place(model: Message, options: dict[str, Any]) -> Message:
    survey = Survey(model)
    survey.copy_declarations(_infer_outline(model, survey, options), model)
    return model


def _infer_copy(model: Message, options: dict[str, Any]) -> Message:
    """Either way gives the same result. Copying the weights once pays only if there are many."""
    whole = options.get("output") is not None or has_weights_elsewhere(model)
    if whole or not (survey := Survey(model)).is_heavy:
        return model.FromString(_infer_whole(serialize_whole(model), **options))
    outline = _infer_outline(model, survey, options)
    annotated = type(model)()
    annotated.CopyFrom(model)
    survey.copy_declarations(outline, annotated)
    return annotated

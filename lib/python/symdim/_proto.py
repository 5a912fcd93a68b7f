"""Annotating a ModelProto without reading its weights.

The library gets a hollow model, in which each weight has only its name, type and shape. The
declarations that it writes there are then copied to the real one.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from ._errors import LimitError

Message: TypeAlias = Any  # protobuf is no dependency
Step: TypeAlias = "tuple[str, int | None]"  # a field, with an index if it is repeated
Route: TypeAlias = "tuple[Step, ...]"
Ways: TypeAlias = "dict[Step, Ways]"  # from a message to each weight in it

# The library reads the elements of no larger tensor, or int64 tensor: see docs/limits.md.
MOST_ELEMENTS, MOST_SIZES = 256, 16384
# Serializing and parsing this many weights takes about as long as taking one node apart.
WEIGHTS_PER_NODE = 1000
MOST_BYTES = 2**31 - 1  # that protobuf parses

# From onnx.proto.
INT64, EXTERNAL, TENSOR_ATTRIBUTE = 7, 1, 4
PLAIN_ATTRIBUTES = frozenset((1, 2, 3, 6, 7, 8))  # floats, ints and strings
HOLDERS = frozenset(
    f"{name}Proto"
    for name in ("Graph", "Node", "Attribute", "Function", "TrainingInfo", "SparseTensor", "Tensor")
)
VARINT, BYTES, FIXED32 = 0, 2, 5  # wire types


def is_model_message(model: object) -> bool:
    return getattr(getattr(model, "DESCRIPTOR", None), "name", None) == "ModelProto"


def serialize_whole(model: Message) -> bytes:
    """Some versions of protobuf write more than any can read back."""
    serialized: bytes = model.SerializeToString()
    if len(serialized) > MOST_BYTES:
        raise LimitError(
            "the ModelProto is above protobuf's limit of 2 GB: annotate it with in_place=True and "
            "no output, and save it with external data"
        )
    return serialized


def _is_elsewhere(tensor: Message) -> bool:
    return bool(tensor.data_location == EXTERNAL and not tensor.HasField("raw_data"))


def has_weights_elsewhere(model: Message) -> bool:
    """Whether it was loaded without its external data. This is quicker than a survey."""
    return any(map(_is_elsewhere, model.graph.initializer))


def _weight_count(tensor: Message) -> int:
    """How many elements it holds, if the library reads none of them; otherwise 0."""
    count: int = math.prod(tensor.dims[:])  # a slice is quicker to iterate over
    read = count <= MOST_ELEMENTS or (count <= MOST_SIZES and tensor.data_type == INT64)
    return 0 if read else count


def _is_plain(node: Message) -> bool:
    """Whether it surely has no weight and no subgraph. This is quicker than a search."""
    for attribute in node.attribute[:]:
        kind = attribute.type
        if kind not in PLAIN_ATTRIBUTES and (
            kind != TENSOR_ATTRIBUTE or _weight_count(attribute.t)
        ):
            return False
        if attribute.HasField("g"):
            return False
    return True


def _items(value: Message) -> Iterable[tuple[int | None, Message]]:
    """Those of a repeated field with their indices, or the one of any other."""
    single = isinstance(value, (int, float, str, bytes)) or hasattr(value, "DESCRIPTOR")
    return [(None, value)] if single else enumerate(value)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


@lru_cache(4096)
def _header(number: int, wire_type: int, value: int) -> bytes:
    return _varint(number << 3 | wire_type) + _varint(value % 2**64)


def _encode(number: int, value: Message) -> bytes:
    """One field. Setting it on a message instead would refuse a name that is not UTF-8."""
    if isinstance(value, int):
        return _header(number, VARINT, value)
    if isinstance(value, float):
        return _varint(number << 3 | FIXED32) + struct.pack("<f", value)
    if not isinstance(value, bytes):
        value = value.encode() if isinstance(value, str) else value.SerializeToString()
    return b"".join((_header(number, BYTES, len(value)), value))


def _hollow(message: Message, ways: Ways) -> bytes:
    if message.DESCRIPTOR.name == "TensorProto":
        by_name = message.DESCRIPTOR.fields_by_name
        fields = [(by_name[name], getattr(message, name)) for name in ("dims", "data_type", "name")]
    else:
        fields = message.ListFields()
    parts = []
    for field, value in fields:
        name, number = field.name, field.number
        for index, item in _items(value):
            inner = ways.get((name, index))
            parts.append(_encode(number, item if inner is None else _hollow(item, inner)))
    return b"".join(parts)


def _follow(message: Message, route: Route) -> Message:
    for name, index in route:
        message = getattr(message, name) if index is None else getattr(message, name)[index]
    return message


class Survey:
    """Where a model's weights and graphs are."""

    def __init__(self, model: Message) -> None:
        self._model = model
        self._graphs: list[Route] = []
        self._ways: Ways = {}
        self._weights = self._nodes = 0
        self._search(model, ())

    def _search(self, message: Message, route: Route) -> None:
        for field, value in message.ListFields():
            kind = field.message_type and field.message_type.name
            if kind not in HOLDERS:
                continue
            self._nodes += len(value) if kind == "NodeProto" else 0
            for index, item in _items(value):
                if kind != "NodeProto" or not _is_plain(item):
                    self._visit(kind, item, (*route, (field.name, index)))

    def _visit(self, kind: str, message: Message, route: Route) -> None:
        if kind == "GraphProto":
            self._graphs.append(route)
        if kind != "TensorProto":
            self._search(message, route)
        elif count := _weight_count(message):
            self._weights += 0 if _is_elsewhere(message) else count
            ways = self._ways
            for step in route:
                ways = ways.setdefault(step, {})

    @property
    def is_heavy(self) -> bool:
        """Whether leaving the weights out is quicker than serializing the whole model."""
        return self._weights > WEIGHTS_PER_NODE * self._nodes

    def hollow(self) -> bytes:
        """The model, serialized without its weights."""
        return _hollow(self._model, self._ways)

    def copy_declarations(self, annotated: Message, target: Message) -> None:
        """They are all that annotating changes. Inputs and outputs stay the same objects."""
        for route in self._graphs:
            new, old = _follow(annotated, route), _follow(target, route)
            for port, twin in zip(
                [*old.input, *old.output], [*new.input, *new.output], strict=True
            ):
                port.CopyFrom(twin)
            outdated = len(old.value_info)  # these go last, so that an interrupt loses none
            old.value_info.extend(new.value_info)
            del old.value_info[:outdated]

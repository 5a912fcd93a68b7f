"""Inference of one node at a time, for compilers that have their own IR."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import SupportsFloat, SupportsIndex, TypeAlias

from . import _core
from ._context import Context
from ._dims import context_of
from ._rules import install_rules
from ._tensor import (
    ASSUMES,
    REQUIRES,
    UNKNOWNS,
    WARNINGS,
    Note,
    Tensor,
    tensor_dims,
    tensor_handle,
    to_notes,
    to_tensor,
)

Attribute: TypeAlias = "SupportsFloat | Iterable[SupportsFloat] | str | bytes | Tensor"


@dataclass(frozen=True)
class Inference:
    """The outputs of one node, which are right wherever what it requires and assumes holds."""

    outputs: tuple[Tensor, ...]
    requires: tuple[Note, ...]
    assumes: tuple[Note, ...]
    unknowns: tuple[Note, ...]
    warnings: tuple[Note, ...] = ()


def _set_attribute(context: Context, node: _core.Handle, name: str, value: Attribute) -> None:
    if isinstance(value, str | bytes):
        return context._call(_core.node_set_string, node, name, value)
    if isinstance(value, Tensor):
        return context._call(_core.node_set_tensor, node, name, tensor_handle(context, value))
    numbers = tuple(value) if isinstance(value, Iterable) else (value,)
    integers = tuple(operator.index(each) for each in numbers if isinstance(each, SupportsIndex))
    if len(integers) == len(numbers):
        return context._call(_core.node_set_ints, node, name, integers)
    return context._call(_core.node_set_floats, node, name, tuple(map(float, numbers)))


def infer_node(
    op: str,
    inputs: Iterable[Tensor | None],
    attributes: Mapping[str, Attribute] | None = None,
    *,
    domain: str = "",
    opset: int = 0,
    outputs: int = 1,
) -> Inference:
    """Runs one operator's rule. Raises ImpossibleError if the node can run at no size.

    None stands for an optional input that is left out, and an opset of 0 for the newest.
    """
    inputs, attributes = tuple(inputs), attributes or {}
    context = context_of(each for x in (*inputs, *attributes.values()) for each in tensor_dims(x))
    node = context._call(_core.node_new, domain, op, opset, outputs)
    for each in inputs:
        handle = None if each is None else tensor_handle(context, each)
        context._call(_core.node_add_input, node, handle)
    for name, value in attributes.items():
        _set_attribute(context, node, name, value)

    def notes(topic: int) -> tuple[Note, ...]:
        return to_notes(context, context._call(_core.node_notes, node, topic))

    install_rules(context)
    context._ask(_core.node_infer, node)
    handles = (context._call(_core.node_output, node, index) for index in range(outputs))
    tensors = tuple(to_tensor(context, handle) for handle in handles)
    return Inference(tensors, notes(REQUIRES), notes(ASSUMES), notes(UNKNOWNS), notes(WARNINGS))

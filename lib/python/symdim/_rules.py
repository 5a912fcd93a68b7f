"""Operator rules written in Python."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._blocks import Block
from ._context import Context, entered
from ._dims import CondLike, Dim, DimLike, Owned, cond_handle, dim_handle
from ._errors import ImpossibleError
from ._graph import to_attributes
from ._tensor import Tensor, tensor_handle, to_tensor

Rule: TypeAlias = "Callable[[Node], Tensor | Iterable[Tensor | None] | None]"
Rules: TypeAlias = "Mapping[tuple[str, str], Rule]"
RuleT = TypeVar("RuleT", bound=Rule)

_registered: dict[tuple[str, str], Rule] = {}


class Node(Owned):
    """One use of an operator, as its rule sees it. It is valid only until the rule returns."""

    __slots__ = ()

    @property
    def operator(self) -> str:
        """The operator's name, for a rule that serves several."""
        return self._context._call(_core.node_operator, self._handle)[0]

    @property
    def domain(self) -> str:
        """The operator's domain, which is "" for ONNX's own."""
        return self._context._call(_core.node_operator, self._handle)[1]

    @property
    def opset(self) -> int:
        """The version of the operator's domain."""
        return self._context._call(_core.node_opset, self._handle)

    @property
    def inputs(self) -> tuple[Tensor | None, ...]:
        """The inputs, with None for an optional one that is left out."""
        count = self._context._call(_core.node_input_count, self._handle)
        handles = (self._context._call(_core.node_input, self._handle, i) for i in range(count))
        return tuple(None if each is None else to_tensor(self._context, each) for each in handles)

    @property
    def output_count(self) -> int:
        """How many outputs the node lists."""
        return self._context._call(_core.node_output_count, self._handle)

    @property
    def attributes(self) -> dict[str, Any]:
        """By name: a number, a str, a tuple of those, a Tensor, or None for any other."""
        rows = self._context._call(_core.node_attributes, self._handle)
        return to_attributes(self._context, rows)

    def attribute(self, name: str, default: object = None) -> Any:
        """An attribute that is one int, float, string or tensor, or else `default`."""
        context = self._context
        numbers = self.attribute_list(name)
        if numbers is not None and len(numbers) != 1:
            raise ImpossibleError(f"the attribute {name} is a list, not a single value")
        if numbers is not None:
            return numbers[0]
        tensor = context._call(_core.node_tensor, self._handle, name)
        if tensor is not None:
            return to_tensor(context, tensor)
        text = context._call(_core.node_string, self._handle, name)
        return default if text is None else text

    def attribute_list(self, name: str, default: object = None) -> Any:
        """An attribute that is a list of ints or of floats, as a tuple, or else `default`."""
        for function in (_core.node_ints, _core.node_floats):
            found = self._context._call(function, self._handle, name)
            if found is not None:
                return found
        return default

    def require(self, *conditions: CondLike) -> None:
        """States what the node needs in order to run. Raises ImpossibleError if it never can."""
        for each in conditions:
            self._context._call(_core.node_require, self._handle, cond_handle(self._context, each))

    def set_macs(self, macs: DimLike) -> None:
        """States the node's multiply-accumulates. Without that, `Model.cost` cannot count it."""
        self._context._call(_core.node_set_macs, self._handle, dim_handle(self._context, macs))

    def unknown(self, reason: str = "depends on data") -> Dim:
        """A new unknown size, which is at least 0."""
        return Dim(self._context, self._context._call(_core.node_unknown, self._handle, reason))


def rule(domain: str, op: str) -> Callable[[RuleT], RuleT]:
    """Makes the decorated function the rule for an operator, in all later inferences.

    It takes a `Node`, and returns a `Tensor` or one for each output. It rejects its node by raising
    ImpossibleError; any other exception ends the inference and reaches the caller.
    """

    def register(function: RuleT) -> RuleT:
        _registered[domain, op] = function
        return function

    return register


def _run(function: Rule, node: Node) -> None:
    context = node.context
    with Block(lambda: [(entered, context)]):
        result = function(node)
        outputs = [result] if result is None or isinstance(result, Tensor) else list(result)
    for index, output in enumerate(outputs):
        if output is not None:
            handle = tensor_handle(context, output)
            context._call(_core.node_set_output, node._handle, index, handle)


def _answer(
    owner: weakref.ref[Context], key: tuple[str, str], handle: _core.Handle
) -> bytes | None:
    """Runs an operator's rule, and gives the reason if it rejects the node."""
    context = owner()
    assert context is not None  # it is making the call
    try:
        _run(context._rules.get(key) or _registered[key], Node(context, handle))
    except ImpossibleError as error:
        return str(error).replace("\0", " ").encode(errors="replace")
    return None


def install_rules(context: Context) -> None:
    """Puts the registered rules and the context's own in force."""
    for key in {*_registered, *context._rules} - context._served:
        context._call(_core.register_rule, *key, partial(_answer, weakref.ref(context), key))
        context._served.add(key)

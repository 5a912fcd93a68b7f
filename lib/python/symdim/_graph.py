"""Views of a model's graphs, nodes and values, for walking it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from ._context import Context
from ._tensor import Tensor, to_tensor

if TYPE_CHECKING:
    from ._core import _Attribute as AttributeRow

V = TypeVar("V", bound="_View")
INT, INTS, FLOAT, FLOATS, GRAPH = 1, 2, 3, 4, 8  # of sd_attribute_kind


def to_attributes(context: Context, rows: Iterable[AttributeRow]) -> dict[str, Any]:
    """None stands for a graph, and for a kind that cannot be read."""
    found: dict[str, Any] = {}
    for name, kind, value in rows:
        if isinstance(value, _core.Handle):
            found[name] = to_tensor(context, value)
        elif kind in (INTS, FLOATS):
            found[name] = value or ()  # the library reads an empty list as no attribute
        else:
            found[name] = value[0] if value and kind in (INT, FLOAT) else value
    return found


@dataclass(frozen=True, repr=False, slots=True)
class _View:
    """A number in a model. Views of the same thing are equal, and each keeps its model alive."""

    _context: Context
    _read: Callable[..., Any]
    _number: int

    def _get(self, function: Callable[..., Any], *args: object) -> Any:
        return self._read(function, self._number, *args)

    def _view(self, kind: type[V], number: int) -> V:
        return kind(self._context, self._read, number)

    def _optional(self, kind: type[V], number: int | None) -> V | None:
        return None if number is None else self._view(kind, number)

    def _views(self, kind: type[V], function: Callable[..., Any]) -> tuple[V, ...]:
        return tuple(self._view(kind, each) for each in self._get(function))


class Graph(_View):
    """A model's main graph, or a subgraph."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Graph(inputs={self.inputs}, outputs={self.outputs})"

    @property
    def nodes(self) -> tuple[GraphNode, ...]:
        """Its own nodes, in the file's order."""
        return self._views(GraphNode, _core.model_graph_nodes)

    @property
    def inputs(self) -> tuple[Value, ...]:
        """The values that it lists as inputs, with any initializers among them."""
        return self._views(Value, _core.model_graph_inputs)

    @property
    def outputs(self) -> tuple[Value, ...]:
        """The values that it lists as outputs. A subgraph may list one of a graph around it."""
        return self._views(Value, _core.model_graph_outputs)


class GraphNode(_View):
    """One use of an operator in a model."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"GraphNode({self.operator!r}, name={self.name!r})"

    @property
    def name(self) -> str:
        """Its name, which may be empty."""
        return str(self._get(_core.model_node_name))

    @property
    def operator(self) -> str:
        """The operator's name."""
        return str(self._get(_core.model_node_operator)[0])

    @property
    def domain(self) -> str:
        """The operator's domain, which is "" for ONNX's own."""
        return str(self._get(_core.model_node_operator)[1])

    @property
    def opset(self) -> int:
        """The version of that domain."""
        return int(self._get(_core.model_node_operator)[2])

    @property
    def graph(self) -> Graph:
        """The graph that it is in."""
        return self._view(Graph, self._get(_core.model_node_graph))

    @property
    def inputs(self) -> tuple[Value | None, ...]:
        """Its inputs, with None for one that is left out."""
        return tuple(self._optional(Value, each) for each in self._get(_core.model_node_inputs))

    @property
    def outputs(self) -> tuple[Value | None, ...]:
        """Its outputs, likewise."""
        return tuple(self._optional(Value, each) for each in self._get(_core.model_node_outputs))

    @property
    def attributes(self) -> dict[str, Any]:
        """By name: a number, a str, a tuple of those, a Tensor, a Graph, or None for any other."""
        rows = self._get(_core.model_node_attributes)
        return to_attributes(self._context, rows) | self._subgraphs(rows)

    @property
    def subgraphs(self) -> dict[str, Graph]:
        """The attributes that are graphs, such as a Loop's "body"."""
        return self._subgraphs(self._get(_core.model_node_attributes))

    def _subgraphs(self, rows: Iterable[AttributeRow]) -> dict[str, Graph]:
        names = (name for name, kind, _ in rows if kind == GRAPH)
        numbers = ((name, self._get(_core.model_subgraph, name)) for name in names)
        return {name: self._view(Graph, number) for name, number in numbers if number is not None}


class Value(_View):
    """What flows from one node to others: an input, an initializer or a node's output."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Value({self.name!r})"

    @property
    def name(self) -> str:
        """Its name. Values of two subgraphs may share one."""
        return str(self._get(_core.model_tensor_name))

    @property
    def tensor(self) -> Tensor:
        """What was inferred of it."""
        return to_tensor(self._context, self._get(_core.model_tensor))

    @property
    def producer(self) -> GraphNode | None:
        """The node that makes it; None for an input or an initializer."""
        return self._optional(GraphNode, self._get(_core.model_producer))

    @property
    def readers(self) -> tuple[GraphNode, ...]:
        """The nodes, of any graph, that have it as an input: in order, and each once."""
        return self._views(GraphNode, _core.model_readers)

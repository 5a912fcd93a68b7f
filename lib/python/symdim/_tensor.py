"""What is known of a value in a graph, and what inference has to say besides."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat

from . import _core
from ._algebra import listed, shape_handles
from ._context import Context, current
from ._dims import Cond, Dim, DimLike, Owned, ShapeLike, context_of, dim_handle, own_handle
from ._errors import ArgumentError
from ._prove import VERDICTS, Verdict

if TYPE_CHECKING:
    from ._core import _Description as Description
    from ._core import _Note as NoteRow

Container = Literal["tensor", "sequence", "optional", "map"]
CONTAINERS: tuple[Container, ...] = ("tensor", "sequence", "optional", "map")  # as sd_container
REQUIRES, ASSUMES, UNKNOWNS, WARNINGS = range(4)  # sd_topic
DTYPES = {
    name: number
    for number, name in enumerate(
        takewhile(bool, (current()._call(_core.dtype_name, each) for each in count(1))), 1
    )
}


def _dtype_number(dtype: str | int | None) -> int:
    if not isinstance(dtype, str):
        return dtype or 0
    if dtype not in DTYPES:
        raise ArgumentError(f"there is no element type {dtype!r}; try 'float32' or 'int64'")
    return DTYPES[dtype]


class Tensor(Owned):
    """An element type, a shape and perhaps the elements; None stands for what is unknown.

    `dtype` is a name such as "float32", or ONNX's number for it. `values` is flat, in row-major
    order.
    """

    __slots__ = ()

    def __init__(
        self,
        dtype: str | int | None,
        shape: ShapeLike | None,
        values: Iterable[DimLike | float | None] | None = None,
    ) -> None:
        shape, values = listed(shape), None if values is None else tuple(values)
        context = context_of((*(shape or ()), *(values or ())))
        super().__init__(context, _make(context, dtype, shape, values))

    @staticmethod
    def sequence(item: Tensor, length: DimLike | None = None) -> Tensor:
        """A sequence. `item` is true of each item, so give it no shape if theirs differ."""
        context = context_of((*tensor_dims(item), length))
        count = None if length is None else dim_handle(context, length)
        handle = context._call(_core.tensor_sequence, tensor_handle(context, item), count)
        return to_tensor(context, handle)

    def __repr__(self) -> str:
        text = self._context._call(_core.tensor_text, self._handle)
        return text if self.values is None else f"{text} = {list(self.values)}"

    def _parts(self) -> tuple[object, ...]:
        return self.container, self.dtype, self.item, self.shape, self.values

    def __eq__(self, other: object) -> bool:
        """Compares dims as `==` does, so it may raise UndecidedError."""
        return self._parts() == other._parts() if isinstance(other, Tensor) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._parts())

    def __reduce__(self) -> tuple[object, ...]:
        if self.container != "tensor":
            raise TypeError(f"cannot pickle a {self.container}")
        return Tensor, (self.dtype, self.shape, self.values)

    def _describe(self) -> Description:
        return self._context._call(_core.describe, self._handle)

    @property
    def container(self) -> Container:
        """What this describes."""
        return CONTAINERS[self._describe()[0]]

    @property
    def dtype(self) -> str | int | None:
        """The element type, or a map's key type. One that has no name here is ONNX's number."""
        number = self._describe()[1]
        return self._context._call(_core.dtype_name, number) or number or None

    @property
    def shape(self) -> tuple[Dim, ...] | None:
        """The dims. In a container's item, None marks one in which the items differ."""
        handles = self._describe()[2]
        return None if handles is None else tuple(map(self._wrap, handles))

    @property
    def values(self) -> tuple[Dim | float | None, ...] | None:
        """The elements of a small tensor, with a boolean as 0 or 1."""
        return tuple(map(self._wrap, self._describe()[3])) or None

    @property
    def item(self) -> Tensor | None:
        """What all the items of a sequence, optional or map have in common."""
        handle = self._describe()[4]
        return None if handle is None else to_tensor(self._context, handle)

    def _wrap(self, element: object) -> Any:
        return Dim(self._context, element) if isinstance(element, _core.Handle) else element


def _real(element: object) -> float:
    if not isinstance(element, SupportsFloat | Dim):
        raise TypeError(f"an element of a float tensor is a number, not {element!r}")
    return float(element)


def _element(context: Context, element: DimLike | float | None) -> _core.Handle | None:
    if isinstance(element, float):
        raise TypeError("only float32 and float64 tensors take floats")
    return None if element is None else dim_handle(context, element)


def _make(
    context: Context,
    dtype: str | int | None,
    shape: ShapeLike | None,
    values: Iterable[DimLike | float | None] | None,
) -> _core.Handle:
    number, dims = _dtype_number(dtype), shape_handles(context, shape)
    if values is None:
        return context._call(_core.tensor_new, number, dims)
    if number in (DTYPES["float32"], DTYPES["float64"]):
        return context._call(_core.tensor_of_floats, number, dims, tuple(map(_real, values)))
    elements = tuple(_element(context, each) for each in values)
    return context._call(_core.tensor_of_dims, number, dims, elements)


def to_tensor(context: Context, handle: _core.Handle) -> Tensor:
    tensor = Tensor.__new__(Tensor)
    Owned.__init__(tensor, context, handle)
    return tensor


def tensor_dims(tensor: object) -> tuple[object, ...]:
    """What ties a tensor to its context, for `context_of`."""
    if not isinstance(tensor, Tensor):
        return ()
    if tensor.container != "tensor":
        return (tensor,)
    return (*(tensor.shape or ()), *(tensor.values or ()))


def tensor_handle(context: Context, tensor: Tensor) -> _core.Handle:
    """Like a constant dim, a tensor with no symbols may come from any context."""
    if not isinstance(tensor, Tensor):
        raise TypeError(f"expected a symdim.Tensor, not {tensor!r}")
    if tensor.context is context or tensor.container != "tensor":
        return own_handle(context, tensor)
    return _make(context, tensor.dtype, tensor.shape, tensor.values)


@dataclass(frozen=True, repr=False)
class Note:
    """A condition, an assumption, the reason for an unknown, a warning or a step."""

    text: str
    node: str | None
    operator: str | None
    tensor: str | None
    axis: int | None
    cond: Cond | None
    dim: Dim | None
    verdict: Verdict | None
    """Only from `Model.check`: whether a declared shape is proved, refuted or unknown."""
    bound: Dim | None = None
    """Only from `Model.unknowns`: a formula in the input dims that `dim` never exceeds."""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        known = (f"{key}={value!r}" for key, value in vars(self).items() if value is not None)
        return f"Note({', '.join(known)})"


def to_notes(
    context: Context, rows: Iterable[NoteRow], *, judged: bool = False
) -> tuple[Note, ...]:
    return tuple(
        Note(
            text or "",
            node,
            operator,
            tensor,
            None if axis < 0 else axis,
            None if cond is None else Cond(context, cond),
            None if dim is None else Dim(context, dim),
            VERDICTS[verdict] if judged else None,
            None if bound is None else Dim(context, bound),
        )
        for text, node, operator, tensor, axis, cond, dim, verdict, bound in rows
    )

"""Dims and conditions, with Python's operators."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, SupportsIndex, TypeAlias, TypeVar, cast, get_args

from . import _core
from ._context import Context, current
from ._errors import ArgumentError, ContextError, UndecidedError

DimLike: TypeAlias = "Dim | SupportsIndex | str"
ShapeLike: TypeAlias = "Iterable[DimLike] | str"
Shape: TypeAlias = "tuple[Dim, ...]"
CondLike: TypeAlias = "Cond | str | bool"
Key = TypeVar("Key", bound="Dim | str")
T = TypeVar("T")
Kind = Literal[
    "integer", "symbol", "+", "*", "//", "%", "min", "max", "truncdiv", "truncmod", "select"
]
Relation = Literal["==", "!=", "<", "<=", ">", ">=", "and", "or", "not"]
Binary = Callable[[_core.Context, _core.Handle, _core.Handle], _core.Handle]

# In the order of sd_kind and sd_relation, which start at 1.
KINDS: tuple[Kind, ...] = get_args(Kind)
RELATIONS: tuple[Relation, ...] = ("==", "!=", "<", "<=", ">", ">=", "and", "or", "not")
PROVED = 1
INT64 = range(-(2**63), 2**63)


class Owned(_core.Owned):
    """A handle together with its context. Python code gets these from the library only."""

    __slots__ = ()
    _context: Context

    def __init__(self, context: Context, handle: _core.Handle) -> None:
        self._context = context
        self._handle = handle

    @property
    def context(self) -> Context:
        """The context that this belongs to."""
        return self._context

    def __copy__(self: T) -> T:
        return self

    def __deepcopy__(self: T, memo: object) -> T:
        return self


def _comparison(relation: Relation) -> Callable[[Dim, object], Cond]:
    number = RELATIONS.index(relation) + 1

    def method(self: Dim, other: object) -> Cond:
        if isinstance(other, str | float):  # == would otherwise be False without a word
            raise TypeError(f"a dim compares with a dim or an int, not with {other!r}")
        if not hasattr(other, "__index__"):
            return NotImplemented  # type: ignore[no-any-return]
        context = context_of((self, other))
        left, right = dim_handle(context, self), dim_handle(context, other)
        return Cond(context, context._call(_core.compare, left, number, right))

    return method


class Dim(Owned, _core.Number):
    """An exact integer expression in canonical form. Get one from `symbols` or `dim`.

    A comparison gives a `Cond`. Sets and dicts tell dims apart by their canonical form.
    """

    __slots__ = ()

    __eq__ = _comparison("==")  # type: ignore[assignment]
    __ne__ = _comparison("!=")  # type: ignore[assignment]
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")

    @staticmethod
    def _operate(name: str, left: SupportsIndex, right: SupportsIndex) -> Dim:
        """The operators of `_core.Number` call this for all but the common case."""
        if not (hasattr(left, "__index__") and hasattr(right, "__index__")):
            return NotImplemented  # type: ignore[no-any-return]
        return apply(getattr(_core, name), left, right)

    def __pos__(self) -> Dim:
        return self

    def __neg__(self) -> Dim:
        return self * -1

    def __abs__(self) -> Dim:
        return apply(_core.maximum, self, -self)

    def __divmod__(self, other: SupportsIndex) -> tuple[Dim, Dim]:
        return self // other, self % other

    def __rdivmod__(self, other: SupportsIndex) -> tuple[Dim, Dim]:
        return other // self, other % self

    def __pow__(self, exponent: SupportsIndex) -> Dim:
        exponent = operator.index(exponent)
        if exponent < 0:
            raise ArgumentError("an exponent cannot be negative")
        power = self if exponent else self * 0 + 1
        for bit in bin(exponent)[3:]:
            power = power * power * self if bit == "1" else power * power
        return power

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError(f"{self} is not a constant")
        return self.value

    def __hash__(self) -> int:
        value = self.value
        if value is not None:
            return hash(value)
        return hash((id(self._context), self._context._call(_core.identity, self._handle)))

    def __repr__(self) -> str:
        return self._context._call(_core.text, self._handle)

    def __reduce__(self) -> tuple[object, ...]:
        return rebuild_dim, (self._context, repr(self), declarations(self))

    def same(self, other: DimLike) -> bool:
        """Whether both have one canonical form. False does not mean that they can differ."""
        context = context_of((self, other))
        mine, theirs = dim_handle(context, self), dim_handle(context, other)
        return context._call(_core.identity, mine) == context._call(_core.identity, theirs)

    def to(self, context: Context) -> Dim:
        """The dim that is written the same way in another context."""
        return rebuild_dim(context, repr(self), declarations(self))

    @property
    def value(self) -> int | None:
        """The dim as an int, or None if it is not a constant."""
        small = self._context._call(_core.to_int, self._handle)
        if small is not None or self._context._call(_core.symbols, self._handle):
            return small
        return int(repr(self))

    @property
    def name(self) -> str | None:
        """A symbol's name, or None for any other dim."""
        return self._context._call(_core.symbol_name, self._handle)

    @property
    def low(self) -> int | float:
        """A symbol's declared lower bound: an int, or -math.inf if it may be any integer."""
        if self._context._call(_core.symbol_is_signed, self._handle):
            return -math.inf
        return self._context._call(_core.symbol_low, self._handle)

    @property
    def kind(self) -> Kind:
        """What is at the root of the tree that the dim prints as."""
        return KINDS[self._context._call(_core.kind, self._handle) - 1]

    @property
    def operands(self) -> tuple[Dim, ...]:
        """The root's operands: two or more for + and *, and none for an integer or a symbol."""
        context, handle = self._context, self._handle
        count = context._call(_core.operand_count, handle)
        return to_dims(context, (context._call(_core.operand, handle, i) for i in range(count)))

    @property
    def condition(self) -> Cond:
        """Of a select: its first operand is taken where this holds, and else its second."""
        return Cond(self._context, self._context._call(_core.select_cond, self._handle))

    @property
    def symbols(self) -> tuple[Dim, ...]:
        """The symbols in it, sorted by name."""
        return to_dims(self._context, self._context._call(_core.symbols, self._handle))

    def replace(self, values: Mapping[Key, DimLike] | None = None, /, **named: DimLike) -> Dim:
        """The dim with symbols replaced, all at once.

        Raises ArgumentError unless the facts show that each value respects its symbol's bound.
        """
        return Dim(self._context, _replace(_core.replace, self, values, named))

    def substitute(self, values: Mapping[Key, DimLike] | None = None, /, **named: DimLike) -> Dim:
        """Like `replace`, but trusts that a value which may respect its symbol's bound does.

        Symbols that the dim lacks are ignored.
        """
        context = self._context
        symbols, images = _bind(self, values, named)
        handles = tuple(dim_handle(context, image) for image in images)
        return Dim(context, context._call(_core.substitute, self._handle, symbols, handles))

    def evaluate(
        self, values: Mapping[Key, SupportsIndex] | None = None, /, **named: SupportsIndex
    ) -> int:
        """The exact value, given one for each symbol."""
        result = self.substitute(values, **named)
        if result.value is None:
            raise ArgumentError(f"{result.symbols[0]} has no value")
        return result.value


class Cond(Owned):
    """A condition on dims. Combine them with `&`, `|` and `~`.

    As a bool it is True if it is proved for all sizes, and False if its opposite is. Otherwise it
    raises UndecidedError.
    """

    __slots__ = ()

    def _connect(self, function: Binary, other: Cond | bool) -> Cond:
        if not isinstance(other, Cond | bool):
            return NotImplemented
        context = self._context
        return Cond(context, context._call(function, self._handle, cond_handle(context, other)))

    def __and__(self, other: Cond | bool) -> Cond:
        return self._connect(_core.both, other)

    def __or__(self, other: Cond | bool) -> Cond:
        return self._connect(_core.either, other)

    __rand__ = __and__
    __ror__ = __or__

    def __invert__(self) -> Cond:
        return Cond(self._context, self._context._call(_core.negate, self._handle))

    def __bool__(self) -> bool:
        if self._context._call(_core.cond_equates_same, self._handle):
            return self.relation == "=="  # even if it may divide by zero: a dict must find its key
        if self._context._ask(_core.prove, self._handle) == PROVED:
            return True
        if self._context._ask(_core.prove, (~self)._handle) == PROVED:
            return False
        raise UndecidedError(
            f"{self} is proved neither true nor false for all sizes;"
            " ask symdim.prove, or add facts with symdim.assuming"
        )

    def __eq__(self, other: object) -> bool:
        """Whether both are written alike. Two that are not may still be equivalent."""
        if not isinstance(other, Cond):
            return NotImplemented
        return self._context is other._context and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return self._context._call(_core.cond_text, self._handle)

    def __reduce__(self) -> tuple[object, ...]:
        return rebuild_cond, (self._context, repr(self), declarations(self))

    def to(self, context: Context) -> Cond:
        """The condition that is written the same way in another context."""
        return rebuild_cond(context, repr(self), declarations(self))

    def _side(self, index: int) -> Dim:
        return Dim(self._context, self._context._call(_core.cond_side, self._handle, index))

    def _operand(self, index: int) -> Cond:
        return Cond(self._context, self._context._call(_core.cond_operand, self._handle, index))

    @property
    def relation(self) -> Relation:
        """What is at the root."""
        return RELATIONS[self._context._call(_core.cond_relation, self._handle) - 1]

    @property
    def operands(self) -> tuple[Dim, ...] | tuple[Cond, ...]:
        """The two sides of a comparison, or the conditions under `and`, `or` and `not`."""
        if self.relation == "not":
            return (self._operand(0),)
        if self.relation in ("and", "or"):
            return self._operand(0), self._operand(1)
        return self._side(0), self._side(1)

    @property
    def symbols(self) -> tuple[Dim, ...]:
        """The symbols in it, sorted by name."""
        return to_dims(self._context, self._context._call(_core.cond_symbols, self._handle))

    def replace(self, values: Mapping[Key, DimLike] | None = None, /, **named: DimLike) -> Cond:
        """The condition with symbols replaced, as by `Dim.replace`."""
        return Cond(self._context, _replace(_core.cond_replace, self, values, named))

    def evaluate(
        self, values: Mapping[Key, SupportsIndex] | None = None, /, **named: SupportsIndex
    ) -> bool:
        """Whether it holds, given a 64-bit value for each symbol."""
        symbols, images = _bind(self, values, named)
        integers = tuple(map(operator.index, images))
        return self._context._call(_core.cond_evaluate, self._handle, symbols, integers)


def context_of(values: Iterable[object]) -> Context:
    """The context that `values` call for. Constants go anywhere, so they have the last word."""
    found: Owned | None = None
    for value in values:
        if isinstance(value, Owned) and (
            found is None or (value._context is not found._context and _is_constant(found))
        ):
            found = value
    return current() if found is None else found._context


def _is_constant(value: Owned) -> bool:
    return isinstance(value, Dim) and value.value is not None


def own_handle(context: Context, value: Owned) -> _core.Handle:
    if value._context is not context:
        raise ContextError(
            f"{value} belongs to another context, where its names may mean other sizes;"
            " if they are the same, bring it over with .to(context)"
        )
    return value._handle


def dim_handle(context: Context, value: DimLike) -> _core.Handle:
    if isinstance(value, Dim) and (value._context is context or value.value is None):
        return own_handle(context, value)
    if isinstance(value, str):
        return context._call(_core.parse, value)
    integer = operator.index(value)
    if integer in INT64:
        return context._call(_core.integer, integer)
    return context._call(_core.parse, str(integer))


def cond_handle(context: Context, value: CondLike) -> _core.Handle:
    if isinstance(value, Cond):
        return own_handle(context, value)
    if isinstance(value, bool):
        value = "0 == 0" if value else "0 == 1"
    if not isinstance(value, str):
        raise TypeError(f"expected a condition, not {value!r}")
    return context._call(_core.parse_cond, value)


def to_dims(context: Context, handles: Iterable[_core.Handle]) -> Shape:
    return tuple(Dim(context, handle) for handle in handles)


def apply(function: Binary, left: DimLike, right: DimLike) -> Dim:
    context = context_of((left, right))
    handles = dim_handle(context, left), dim_handle(context, right)
    return Dim(context, context._call(function, *handles))


def _bind(
    subject: Dim | Cond, values: Mapping[Key, T] | None, named: Mapping[str, T]
) -> tuple[tuple[_core.Handle, ...], list[T]]:
    """The symbols that are given values, by handle or by name, and those values."""
    by_name = {symbol.name: symbol for symbol in subject.symbols}
    symbols, images = [], []
    pairs: list[tuple[Dim | str, T]] = [*(values or {}).items(), *named.items()]
    for key, value in pairs:
        symbol = by_name.get(key) if isinstance(key, str) else key
        if symbol is not None:
            symbols.append(dim_handle(subject._context, symbol))
            images.append(value)
    return tuple(symbols), images


def symbol_handle(context: Context, key: Dim | str) -> _core.Handle:
    return context._call(_core.symbol, key) if isinstance(key, str) else dim_handle(context, key)


def _replace(
    function: Callable[..., _core.Handle],
    subject: Dim | Cond,
    values: Mapping[Key, DimLike] | None,
    named: Mapping[str, DimLike],
) -> _core.Handle:
    """Unlike `_bind`, keeps a symbol that the subject lacks: its bound may have removed it."""
    context = subject._context
    pairs: list[tuple[Dim | str, DimLike]] = [*(values or {}).items(), *named.items()]
    symbols = tuple(symbol_handle(context, key) for key, _ in pairs)
    images = tuple(dim_handle(context, value) for _, value in pairs)
    return context._ask(function, subject._handle, symbols, images)


def declarations(subject: Dim | Cond) -> dict[str, float]:
    """The lower bound of each symbol: what its text does not say."""
    for each in subject.symbols:
        if repr(each).startswith("?"):  # elsewhere, that would be some other unknown
            raise ArgumentError(f"the unknown {each} has no name; substitute a symbol for it first")
    return {str(each.name): each.low for each in subject.symbols}


def declare(context: Context, name: str, low: float) -> _core.Handle:
    if isinstance(low, float) and low == -math.inf:
        return context._call(_core.symbol_signed, name)
    return context._call(_core.symbol_at_least, name, cast("int", low))  # which refuses a float


def _declare(context: Context, lows: Mapping[str, float]) -> None:
    for name, low in lows.items():
        declare(context, name, low)


def rebuild_dim(context: Context, text: str, lows: Mapping[str, float]) -> Dim:
    _declare(context, lows)
    return Dim(context, dim_handle(context, text))


def rebuild_cond(context: Context, text: str, lows: Mapping[str, float]) -> Cond:
    _declare(context, lows)
    return Cond(context, cond_handle(context, text))

"""Values that hold inside a `with` block, and that no interrupt can leave in force.

An interrupt may come after `__enter__` has done its work, or before `__exit__` has begun. So a
value does not wait to be taken back: it lapses when the `with` statement lets go of `__exit__`,
which the interpreter does however the block ends.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _Link(Generic[T]):
    """A value in place of an outer one. It has lapsed if its holder is gone."""

    __slots__ = ("holder", "outer", "value")

    def __init__(self, value: T, outer: _Link[T] | None, holder: weakref.ref[Any] | None) -> None:
        self.value, self.outer, self.holder = value, outer, holder


class Setting(Generic[T]):
    """A value of the running thread or task."""

    def __init__(self, name: str, default: T) -> None:
        self._variable = ContextVar(name, default=_Link(default, None, None))  # noqa: B039

    def _innermost(self) -> _Link[T]:
        link = self._variable.get()
        while link.outer is not None and link.holder is not None and link.holder() is None:
            link = link.outer
        return link

    def get(self) -> T:
        return self._innermost().value

    def push(self, value: T, holder: weakref.ref[Any] | None = None) -> _Link[T]:
        link = _Link(value, self._innermost(), holder)
        self._variable.set(link)
        return link

    def pop(self, link: _Link[T] | None = None) -> None:
        """Goes back to the value before `link`, or before the innermost one."""
        link = link or self._innermost()
        self._variable.set(link.outer or link)
        link.holder = None  # a task that was started inside the block keeps the value


Opened = list[tuple[Setting[Any], _Link[Any]]]


def _close(opened: Opened, *exception: object) -> None:
    while opened:
        setting, link = opened.pop()
        setting.pop(link)


class _Exit:
    """Gives each `with` statement an `__exit__` of its own, to which no traceback refers."""

    def __get__(self, block: Block | None, owner: object = None) -> Callable[..., None]:
        if block is None:
            return lambda block, *exception: _close(block._opened)
        close = partial(_close, block._opened)
        block._next_holder = weakref.ref(close)
        return close


class Block:
    """A context manager, or a decorator, that gives settings the values that `values` lists."""

    def __init__(self, values: Callable[[], Iterable[tuple[Setting[Any], object]]]) -> None:
        self._values = values
        self._entered = False
        self._opened: Opened = []
        self._next_holder: weakref.ref[Any] | None = None

    def __enter__(self) -> None:
        if self._entered:
            raise RuntimeError("a block can be entered only once")
        self._entered = True
        # A `with` statement has looked up __exit__ by now. Any other caller holds the block.
        holder = self._next_holder
        if holder is None or holder() is None:
            holder = weakref.ref(self)
        self._opened += [
            (setting, setting.push(value, holder)) for setting, value in self._values()
        ]

    if TYPE_CHECKING:

        def __exit__(self, *exception: object) -> None: ...
    else:
        __exit__ = _Exit()

    def __call__(self, function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def inside(*args: P.args, **kwargs: P.kwargs) -> T:
            with Block(self._values):
                return function(*args, **kwargs)

        return inside

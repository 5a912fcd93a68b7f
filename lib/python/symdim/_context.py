"""Contexts, and the ways into the extension: single calls, and questions asked under facts."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, TypeVar

from . import _core
from ._errors import BY_CODE

if TYPE_CHECKING:
    from ._rules import Rules

P = ParamSpec("P")
T = TypeVar("T")
RuleRunner = Callable[[int, _core.Handle], bytes | None]


class Fact(NamedTuple):
    """A condition, or all that holds in a model's runs."""

    handle: _core.Handle
    add: Callable[[_core.Context, _core.Handle], None] = _core.assume
    symbols: Callable[[_core.Context, _core.Handle], tuple[_core.Handle, ...]] = _core.cond_symbols


class Context:
    """The owner of a family of dims, whose memory is freed when the last of them is gone.

    Inside `with Context():`, new symbols and parsed text belong to it. Elsewhere they belong to a
    default context that lasts as long as the process.
    """

    __slots__ = ("__weakref__", "_core", "_lock", "_rule_keys", "_rules", "_token")

    def __init__(self) -> None:
        self._core = _core.Context()
        self._lock = threading.RLock()
        self._rules: Rules = {}  # for this context only
        self._rule_keys: list[tuple[str, str]] = []  # the operators that Python serves, by number
        self._token: bytes | None = None  # names it in pickles

    def __enter__(self) -> Context:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __reduce__(self) -> tuple[object, ...]:
        with _tokens_lock:
            self._token = self._token or os.urandom(16)
            _by_token[self._token] = self
        return _find_context, (self._token,)

    def _call(
        self, function: Callable[Concatenate[_core.Context, P], T], *args: P.args, **_: P.kwargs
    ) -> T:
        try:
            with self._lock:
                return function(self._core, *args, **_)
        except _core.Failure as failure:
            code, message = failure.args
        raise BY_CODE[code - 1](message)

    def _scoped(
        self, facts: Iterable[Fact], question: Callable[[], T], run_rule: RuleRunner | None = None
    ) -> T:
        """Answers `question` under `facts`, with other threads kept out meanwhile."""

        def run() -> T:
            for fact in facts:
                self._call(fact.add, fact.handle)
            return question()

        answer: T = self._call(_core.scoped, run, run_rule)
        return answer

    def _facts(self) -> list[Fact]:
        """What `assuming` has stated of this context, in this thread or task."""
        return [fact for context, fact in _assumed.get() if context is self]

    def _ask(
        self, function: Callable[Concatenate[_core.Context, P], T], *args: P.args, **_: P.kwargs
    ) -> T:
        """Like `_call`, under the facts."""
        return self._scoped(self._facts(), lambda: self._call(function, *args, **_))

    @contextmanager
    def _assuming(self, facts: Iterable[Fact]) -> Iterator[None]:
        token = _assumed.set((*_assumed.get(), *((self, fact) for fact in facts)))
        try:
            self._scoped(self._facts(), lambda: None)  # a contradiction is reported here
            yield
        finally:
            _assumed.reset(token)


def _find_context(token: bytes) -> Context:
    """The pickled context if this process has it, or else one that stands for it."""
    with _tokens_lock:
        context = _by_token.get(token) or Context()
        context._token = token
        _by_token[token] = context
    return context


def current() -> Context:
    entered = _entered.get()
    return entered[-1] if entered else _default


# No fact stays in a context between calls. Each question adds those of its own thread or task anew,
# so that one's assumptions never reach another's proofs.
_assumed: ContextVar[tuple[tuple[Context, Fact], ...]] = ContextVar("assumed", default=())
_entered: ContextVar[tuple[Context, ...]] = ContextVar("entered", default=())
_tokens_lock = threading.RLock()
_by_token: weakref.WeakValueDictionary[bytes, Context] = weakref.WeakValueDictionary()
_default = _find_context(b"default")

"""Contexts, and the ways into the extension: single calls, and questions asked under facts."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from . import _core
from ._blocks import Setting
from ._errors import BY_CODE

P = ParamSpec("P")
T = TypeVar("T")
Facts: TypeAlias = "_core.Handle | None"  # a sequence of conditions and models


class Context:
    """The owner of a family of dims, whose memory is freed when the last of them is gone.

    Inside `with Context():`, new symbols and parsed text belong to it. Elsewhere they belong to a
    default context that lasts as long as the process.
    """

    __slots__ = ("__weakref__", "_core", "_rules", "_served", "_token")

    def __init__(self) -> None:
        self._core = _core.Context()
        self._rules: Mapping[tuple[str, str], Callable[[Any], Any]] = {}  # for this context only
        self._served: set[tuple[str, str]] = set()  # the operators that go to Python
        self._token: bytes | None = None  # names it in pickles

    def __enter__(self) -> Context:
        entered.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        entered.pop()

    def __reduce__(self) -> tuple[object, ...]:
        with _tokens_lock:
            self._token = self._token or os.urandom(16)
            _by_token[self._token] = self
        return _find_context, (self._token,)

    def _call(
        self, function: Callable[Concatenate[_core.Context, P], T], *args: P.args, **_: P.kwargs
    ) -> T:
        try:
            return function(self._core, *args, **_)
        except _core.Failure as failure:
            code, message = failure.args
        raise BY_CODE[code - 1](message)

    def _facts(self) -> Facts:
        """What `assuming` has stated of this context, in this thread or task."""
        return assumed.get().get(self)

    def _join(self, parts: Iterable[Facts]) -> Facts:
        return self._call(_core.join_facts, tuple(parts))

    def _ask(
        self,
        function: Callable[Concatenate[_core.Context, Facts, P], T],
        *args: P.args,
        **_: P.kwargs,
    ) -> T:
        """Like `_call`, under the facts."""
        return self._call(function, self._facts(), *args, **_)

    def _assumed_with(self, more: Iterable[Facts]) -> Mapping[Context, Facts]:
        """The value of `assumed` with more facts. A contradiction is reported here."""
        facts = self._join((self._facts(), *more))
        self._call(_core.check_facts, facts)
        return {**assumed.get(), self: facts}


def _find_context(token: bytes) -> Context:
    """The pickled context if this process has it, or else one that stands for it."""
    with _tokens_lock:
        context = _by_token.get(token) or Context()
        context._token = token
        _by_token[token] = context
    return context


def _renew_tokens_lock() -> None:
    global _tokens_lock  # noqa: PLW0603
    _tokens_lock = threading.RLock()


_tokens_lock = threading.RLock()
os.register_at_fork(after_in_child=_renew_tokens_lock)
_by_token: weakref.WeakValueDictionary[bytes, Context] = weakref.WeakValueDictionary()

assumed: Setting[Mapping[Context, Facts]] = Setting("assumed", {})
entered = Setting("entered", _find_context(b"default"))
current = entered.get

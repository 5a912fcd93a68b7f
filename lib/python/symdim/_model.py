"""Shape inference for whole ONNX models."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import TypeAlias, TypeVar

from . import _core
from ._algebra import symbol
from ._blocks import Block
from ._context import Context, Facts, assumed, entered
from ._dims import Cond, CondLike, Dim, DimLike, cond_handle, dim_handle, to_dims
from ._errors import ArgumentError, FileError, ImpossibleError
from ._evaluator import ShapeEvaluator
from ._folding import REMOVALS, Folding
from ._graph import Graph, GraphNode, Value
from ._plan import Cost, Sizes, find_sizes, to_cost
from ._prove import Proof, as_facts, decide, one_or_more
from ._rules import Rules, install_rules
from ._source import Buffer, Path, Proto, source_of
from ._tensor import ASSUMES, REQUIRES, UNKNOWNS, WARNINGS, Note, Tensor, to_notes, to_tensor

T = TypeVar("T")
Ranges: TypeAlias = "Mapping[str, tuple[float | None, int | None]]"
Setting: TypeAlias = "DimLike | list[DimLike] | tuple[DimLike, ...]"
INPUT, NESTED = 1, 8  # of sd_model_tensor_role
UNVISITED = 3  # of sd_precision


class Model:
    """A model with every tensor inferred. It never changes, and has a context of its own.

    `sizes` gives values to input dims. Under an input's name it gives a list or tuple as its shape,
    or the value of a small input. `ranges` gives (low, high) bounds, of which either may be None;
    a dim is otherwise at least 1. `assume` adds facts. These three go by name, so their dims may
    come from any context, and text may hold INPUT[AXIS]. `rules` maps (domain, op) to a rule for
    this model only. `trust_declared` takes the shapes that the file declares as assumptions,
    wherever inference knows less.

    Raises ImpossibleError if the model runs at no size, or not at the sizes given.
    """

    def __init__(
        self,
        source: Proto | Buffer | Path,
        *,
        sizes: Mapping[str, Setting] | None = None,
        ranges: Ranges | None = None,
        assume: CondLike | Iterable[CondLike] = (),
        rules: Rules | None = None,
        trust_declared: bool = False,
    ) -> None:
        self._source = source_of(source)
        self._ranges = dict(ranges or {})
        self._assume = one_or_more(assume)
        self._rules = dict(rules or {})
        self._trust_declared = bool(trust_declared)
        self._infer(dict(sizes or {}))

    def _infer(self, sizes: dict[str, Setting]) -> None:
        context = self._context = Context()
        context._rules = self._rules
        self._sizes = sizes
        self._tensors: Mapping[str, Tensor] | None = None
        self._handle = self._source.open(context)
        stated = self._ranges or sizes or self._assume
        self._facts = self._state(sizes) if stated else None
        if self._trust_declared:
            self._read(_core.model_trust_declared, True)
        self._failure = ""
        try:
            self._ask(_core.model_infer)
        except ImpossibleError as error:
            self._describe_failure(error)
            raise

    def _state(self, sizes: Mapping[str, Setting]) -> Facts:
        """Declares the ranges' lower bounds and sets the sizes. The rest become facts."""
        context = self._context
        ranges = {self._dim_name(name): bounds for name, bounds in self._ranges.items()}
        with Block(lambda: [(entered, context)]):
            bounded = [(symbol(name, low=low), high) for name, (low, high) in ranges.items()]
        facts: list[CondLike] = [dim <= high for dim, high in bounded if high is not None]
        for name, size in sizes.items():
            self._set(name, size)
        facts += map(self._own_fact, self._assume)
        return context._join(as_facts(context, facts))

    def _describe_failure(self, error: ImpossibleError) -> None:
        try:
            row = self._ask(_core.model_infer_partly)
        except ImpossibleError:  # the inputs are at fault, and no node
            return
        if row is not None:
            (note,) = to_notes(self._context, [row])
            error.node, error.operator, error.model = note.node, note.operator, self
            self._failure = str(error)
            precision = partial(self._read, _core.model_tensor_precision)
            reached = (each for each in self._indices() if precision(each) != UNVISITED)
            self._tensors = MappingProxyType(self._read_tensors(reached))

    def _dim_name(self, name: str) -> str:
        return self._read(_core.model_dim_name, name) if isinstance(name, str) else name

    def _own_dim(self, size: DimLike) -> _core.Handle:
        return dim_handle(self._context, size.to(self._context) if isinstance(size, Dim) else size)

    def _own_fact(self, fact: CondLike) -> CondLike:
        if isinstance(fact, str):
            return Cond(self._context, self._read(_core.model_parse_fact, fact))
        return fact.to(self._context) if isinstance(fact, Cond) else fact

    def _set(self, name: str, size: Setting) -> None:
        if isinstance(size, list | tuple):
            self._read(_core.model_set_list, name, tuple(map(self._own_dim, size)))
        else:
            self._read(
                _core.model_set, name, self._own_dim(int(size) if isinstance(size, bool) else size)
            )

    def _read(self, function: Callable[..., T], *args: object) -> T:
        self._source.check()
        return self._context._call(function, self._handle, *args)

    def _ask(self, function: Callable[..., T], *args: object) -> T:
        """Like `_read`, for a function that may infer: under the model's facts and rules."""
        if self._failure and function is not _core.model_explain:
            raise ImpossibleError(self._failure)
        self._source.check()
        install_rules(self._context)
        return self._context._call(function, self._facts, self._handle, *args)

    def _indices(self) -> range:
        return range(self._read(_core.model_tensor_count))

    def _read_tensors(self, indices: Iterable[int]) -> dict[str, Tensor]:
        call, handle = self._context._call, self._handle
        found: dict[str, Tensor] = {}
        for index in indices:
            tensor = to_tensor(self._context, call(_core.model_tensor, handle, index))
            found.setdefault(call(_core.model_tensor_name, handle, index), tensor)
        return found

    def _notes(self, topic: int) -> tuple[Note, ...]:
        return to_notes(self._context, self._ask(_core.model_notes, topic))

    def __repr__(self) -> str:
        return f"Model(inputs={self.inputs}, outputs={self.outputs})"

    @property
    def context(self) -> Context:
        """The context of the model's dims."""
        return self._context

    @property
    def tensors(self) -> Mapping[str, Tensor]:
        """Every named value, those of the main graph first."""
        if self._tensors is None:
            self._tensors = MappingProxyType(self._read_tensors(self._indices()))
        return self._tensors

    @property
    def inputs(self) -> dict[str, Tensor]:
        """The main graph's inputs, without initializers."""
        call, handle = self._context._call, self._handle
        return self._read_tensors(
            each for each in self._indices() if call(_core.model_tensor_role, handle, each) & INPUT
        )

    @property
    def outputs(self) -> dict[str, Tensor]:
        """The main graph's outputs, in the graph's order."""
        positions = range(self._read(_core.model_output_count))
        return self._read_tensors(self._read(_core.model_output, each) for each in positions)

    @property
    def graph(self) -> Graph:
        """The main graph."""
        return Graph(self._context, self._read, 0)

    @property
    def nodes(self) -> tuple[GraphNode, ...]:
        """The nodes of the main graph and then of each subgraph, but not those of functions."""
        numbers = range(self._read(_core.model_node_count))
        return tuple(GraphNode(self._context, self._read, each) for each in numbers)

    def value(self, name: str) -> Value:
        """The value of that name, the main graph's if it has one, to walk the model from."""
        return Value(self._context, self._read, self._read(_core.model_find, name))

    @property
    def symbols(self) -> dict[str, Dim]:
        """The symbols in the inputs' shapes, by name."""
        found = to_dims(self._context, self._read(_core.model_symbols))
        return {str(each.name): each for each in found}

    @property
    def requires(self) -> tuple[Note, ...]:
        """The conditions without which no run succeeds."""
        return self._notes(REQUIRES)

    @property
    def assumes(self) -> tuple[Note, ...]:
        """What was taken for granted."""
        return self._notes(ASSUMES)

    @property
    def unknowns(self) -> tuple[Note, ...]:
        """The reason for each unknown size or rank."""
        return self._notes(UNKNOWNS)

    @property
    def warnings(self) -> tuple[Note, ...]:
        """Oddities of the file."""
        return self._notes(WARNINGS)

    def specialize(self, sizes: Mapping[str, Setting] | None = None, /, **named: Setting) -> Model:
        """The same model with more of its input dims given values."""
        other = copy.copy(self)
        other._infer({**self._sizes, **(sizes or {}), **named})
        return other

    def assuming(self) -> AbstractContextManager[None]:
        """Inside a `with` block, names are the model's, and what holds in its runs is a fact."""
        context, facts = self._context, (self._facts, self._handle)
        return Block(lambda: [(entered, context), (assumed, context._assumed_with(facts))])

    def prove(self, claim: CondLike, *, budget: int | None = None) -> Proof:
        """Decides whether a claim holds in every successful run. Text may hold TENSOR[AXIS]."""
        context = self._context
        self._source.check()
        facts = context._join((self._facts, self._handle, context._facts()))
        if isinstance(claim, str):
            handle = context._call(_core.model_parse_cond, facts, self._handle, claim)
        else:
            handle = cond_handle(context, claim)
        proof = decide(context, facts, handle, budget)
        return replace(proof, has_unknown=bool(self._read(_core.model_has_unknown, handle)))

    def explain(self, name: str, axis: int | None = None) -> tuple[Note, ...]:
        """The steps that made one dim, the latest first; with no axis, why the rank is unknown.

        The name of a node stands for its first output.
        """
        name = name if name in self.tensors else self._output_of(name)
        shape = self.tensors[name].shape
        if axis is None and shape is not None:
            raise ArgumentError(f"{name!r} has a known rank: name one of its axes")
        axis = -1 if axis is None or shape is None else range(len(shape))[axis]
        rows = self._ask(_core.model_explain, self._read(_core.model_find, name), axis)
        return to_notes(self._context, rows)

    def _output_of(self, node: str) -> str:
        for each in self.nodes:
            if each.name == node and any(each.outputs):
                return next(output.name for output in each.outputs if output)
        return node

    def cost(self) -> Cost:
        """Counts the multiply-accumulates, the weights and the peak of live tensors."""
        return to_cost(self._context, self._ask(_core.model_cost))

    def sizes(
        self, ranges: Ranges | None = None, *, assume: CondLike | Iterable[CondLike] = ()
    ) -> Sizes:
        """The legal sizes within these ranges and facts, and the model's own.

        Give ranges here and not to the model, so that sizes outside them can be suggested. Only a
        range that lets a dim be 0 must be the model's.
        """
        context, symbols = self._context, self.symbols
        facts = [*map(self._own_fact, one_or_more(assume))]
        for key, (low, high) in (ranges or {}).items():
            name = self._dim_name(key)
            if name not in symbols:
                raise ArgumentError(f"the model has no dim {name!r}")
            if low is not None and low < min(1, self._read_low(symbols[name])):
                raise ArgumentError(f"only the model's own ranges can let {name} be {low}")
            facts += [] if low is None or low < 1 else [symbols[name] >= int(low)]
            facts += [] if high is None else [symbols[name] <= high]
        allowed = context._join((self._facts, *as_facts(context, facts)))

        def ask(function: Callable[..., T], argument: int) -> T:
            self._source.check()
            install_rules(context)
            return context._call(function, allowed, self._handle, argument)

        return find_sizes(context, list(symbols), ask)

    def _read_low(self, dim: Dim) -> int:
        return self._context._call(_core.symbol_low, dim._handle)

    def compile(self) -> ShapeEvaluator:
        """Compiles the shapes, the conditions and the assumptions, to evaluate at each new size."""
        role = partial(self._read, _core.model_tensor_role)
        tensors = self._read_tensors(each for each in self._indices() if not role(each) & NESTED)
        return ShapeEvaluator(self.symbols, tensors, (*self.requires, *self.assumes))

    def check(self) -> tuple[Note, ...]:
        """Audits the shapes that the file declares: a note with a verdict for each."""
        return to_notes(self._context, self._ask(_core.model_check), judged=True)

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes the annotated model, whole or not at all. `path` may be the model's own.

        The names that the author gave to output dims stay unless they are shown false, or
        `overwrite` is set.
        """
        self._ask(_core.model_save, os.fsencode(path), int(overwrite))

    def to_bytes(self, *, overwrite: bool = False) -> bytes:
        """The annotated model, serialized."""
        return self._ask(_core.model_to_bytes, int(overwrite))

    def fold(self, path: Path | None = None) -> Folding:
        """Removes the shape arithmetic and the idle nodes. The result is written to `path`, or is
        the report's `data`. A dim with no lower bound in `ranges` may be 0, unless that would empty
        an output."""
        context, target = self._context, b"" if path is None else os.fsencode(path)
        if path is not None and not target:
            raise FileError("the path to write to is empty")
        self._source.check()
        symbols = self.symbols
        stated = [
            symbols[name] >= 1
            for name, (low, _) in self._ranges.items()
            if name in symbols and low == 1
        ]
        facts = context._join((self._facts, *as_facts(context, stated)))
        data, after, added, removed, assumes, kept = context._call(
            _core.model_fold, facts, self._handle, target
        )
        return Folding(
            data,
            self._read(_core.model_node_count),
            after,
            dict(zip(REMOVALS, removed, strict=True)),
            added,
            tuple(note.text for note in to_notes(context, assumes)),
            to_notes(context, kept),
        )

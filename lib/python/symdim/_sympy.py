"""Conversion from and to SymPy, which is imported only when one of these is called."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any

from ._algebra import dim_or_cond, symbol
from ._dims import Cond, Dim, DimLike
from ._errors import ArgumentError, ParseError

LIBRARIES = ("sympy.", "torch.utils._sympy.")  # whose functions the parser knows by name
RELATIONS = {"==": "Eq", "!=": "Ne", "<": "Lt", "<=": "Le", ">": "Gt", ">=": "Ge"}
CONNECTIVES = {"and": "And", "or": "Or", "not": "Not"}


def _assumed_low(variable: Any) -> float:
    if not variable.is_integer:
        raise ArgumentError(f"the SymPy symbol {variable} needs integer=True")
    return 1 if variable.is_positive else 0 if variable.is_nonnegative else -math.inf


def _expressible(low: float) -> float:
    """As much of a lower bound as SymPy's assumptions can say."""
    return min(low, 1) if low >= 0 else -math.inf


def _namesake(variable: Any) -> Dim:
    """A symbol that is declared already may have any bound that `to_sympy` would write so."""
    low = _assumed_low(variable)
    try:
        return symbol(variable.name, low=low)
    except ArgumentError:
        known = symbol(variable.name)
        if _expressible(known.low) != low:
            raise
        return known


def _text(node: Any, write: Callable[[Any], str]) -> str:
    """A node as the parser reads it, so that functions have their meaning in one place."""
    if node.is_Symbol:
        return repr(_namesake(node))
    if node.is_Rational:
        return f"({node.p}/{node.q})"
    kind = type(node)
    if kind.__name__ in ("BooleanTrue", "BooleanFalse"):
        return str(node)
    if not node.args or not (kind.__module__ or "").startswith(LIBRARIES):
        raise ArgumentError(f"{node} has no exact meaning as a dim")
    if node.is_Pow and node.exp.is_negative:
        return f"(1/{write(node.base)}**{write(-node.exp)})"
    operands = map(write, node.args)
    sign = " + " if node.is_Add else "*" if node.is_Mul else "**" if node.is_Pow else None
    name = "" if sign or kind.__name__ == "ExprCondPair" else kind.__name__
    return f"{name}({(sign or ', ').join(operands)})"


def from_sympy(expression: Any) -> Any:
    """The Dim or Cond for a SymPy expression, which may use PyTorch's functions.

    Each symbol must be an integer. A positive one is at least 1, a nonnegative one at least 0, and
    any other may be any integer. Raises ArgumentError for what has no exact meaning as a dim.
    """
    expression = import_module("sympy").sympify(expression, strict=True)
    variables = expression.free_symbols
    if len({variable.name for variable in variables}) < len(variables):
        raise ArgumentError(f"{expression} has different symbols of one name")

    @cache
    def write(node: Any) -> str:
        return _text(node, write)

    try:
        return dim_or_cond(write(expression))
    except ParseError as error:
        cause = str(error).partition("\n")[0].partition(": ")[2]  # without its place in our text
        raise ArgumentError(f"cannot convert {expression}: {cause}") from None


def _constructors(sympy: Any, torch: bool) -> dict[str, Callable[..., Any]]:
    library = import_module("torch.utils._sympy.functions") if torch else sympy

    def floordiv(a: Any, b: Any) -> Any:
        """PyTorch merges x//y//z into x//(y*z), which is wrong if z is negative."""
        a, b = (-a, -b) if torch and b.is_negative else (a, b)
        return library.FloorDiv(a, b) if torch and b.is_nonnegative else sympy.floor(a / b)

    def select(condition: Any, then: Any, otherwise: Any) -> Any:
        return sympy.Piecewise((then, condition), (otherwise, True))

    def truncdiv(a: Any, b: Any) -> Any:
        return select((a if b.is_positive else a * b) >= 0, floordiv(a, b), -floordiv(-a, b))

    return {
        **{key: getattr(sympy, name) for key, name in (RELATIONS | CONNECTIVES).items()},
        "+": sympy.Add,
        "*": sympy.Mul,
        "//": floordiv,
        "%": library.PythonMod if torch else sympy.Mod,
        "min": library.Min,
        "max": library.Max,
        "truncdiv": truncdiv,
        "truncmod": lambda a, b: a - b * truncdiv(a, b),
        "select": select,
    }


def _flat_operands(root: Cond) -> list[Dim | Cond]:
    """A long chain of `and` or of `or` nests too deeply for Python's stack."""
    found: list[Dim | Cond] = []
    waiting: list[Any] = [*reversed(root.operands)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Cond) and node.relation == root.relation:
            waiting += reversed(node.operands)
        else:
            found.append(node)
    return found


def to_sympy(value: DimLike | Cond, symbols: Iterable[Any] = (), *, torch: bool = False) -> Any:
    """A dim or condition in SymPy; with `torch`, in PyTorch's FloorDiv, PythonMod, Min and Max.

    A symbol becomes its namesake in `symbols`, or else an integer that is positive, nonnegative or
    neither, as its lower bound allows.
    """
    sympy = import_module("sympy")
    constructors = _constructors(sympy, torch)
    given = {variable.name: variable for variable in symbols}

    def variable_for(name: str, low: float) -> Any:
        sign = {"positive": True} if low >= 1 else {"nonnegative": True} if low >= 0 else {}
        return given[name] if name in given else sympy.Symbol(name, integer=True, **sign)

    def convert(node: Dim | Cond) -> Any:
        if isinstance(node, Dim):
            return convert_dim(node)
        return constructors[node.relation](*map(convert, _flat_operands(node)))

    @cache
    def convert_dim(node: Dim) -> Any:
        if node.kind == "integer":
            return sympy.Integer(node.value)
        if node.kind == "symbol":
            return variable_for(str(node.name), node.low)
        condition = [convert(node.condition)] if node.kind == "select" else []
        return constructors[node.kind](*condition, *map(convert, node.operands))

    return convert(dim_or_cond(value))

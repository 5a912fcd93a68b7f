"""Exact symbolic dimensions for tensors and ONNX models.

>>> a, b = symbols("a b")
>>> a*b*6 // (a*6)
b
"""

from ._algebra import (
    ceildiv,
    cond,
    dim,
    exactdiv,
    maximum,
    minimum,
    select,
    symbol,
    symbols,
    truncdiv,
    truncmod,
)
from ._chain import Chain, transpose
from ._codegen import c_source, fits
from ._context import Context
from ._core import VERSION as _VERSION
from ._dims import Cond, Dim
from ._errors import (
    ArgumentError,
    ContextError,
    ContradictionError,
    DivisionError,
    Error,
    FileError,
    FormatError,
    ImpossibleError,
    LimitError,
    OutOfMemoryError,
    ParseError,
    UndecidedError,
)
from ._evaluator import Evaluator, ShapeEvaluator
from ._fold import fold
from ._folding import Folding
from ._graph import Graph, GraphNode, Value
from ._infer_shapes import infer_shapes
from ._model import Model
from ._node import Inference, infer_node
from ._plan import Cost, DimSizes, Fit, Measure, NodeCost, Sizes, Verification
from ._prove import Proof, assuming, bounds, exact_quotient, known_divisor, prove, simplify
from ._reshape import DIALECTS, Reshape, reshape, reshape_like
from ._rules import Node, rule
from ._sympy import from_sympy, to_sympy
from ._tensor import Note, Tensor

__version__ = _VERSION
__all__ = [
    "DIALECTS",
    "ArgumentError",
    "Chain",
    "Cond",
    "Context",
    "ContextError",
    "ContradictionError",
    "Cost",
    "Dim",
    "DimSizes",
    "DivisionError",
    "Error",
    "Evaluator",
    "FileError",
    "Fit",
    "Folding",
    "FormatError",
    "Graph",
    "GraphNode",
    "ImpossibleError",
    "Inference",
    "LimitError",
    "Measure",
    "Model",
    "Node",
    "NodeCost",
    "Note",
    "OutOfMemoryError",
    "ParseError",
    "Proof",
    "Reshape",
    "ShapeEvaluator",
    "Sizes",
    "Tensor",
    "UndecidedError",
    "Value",
    "Verification",
    "assuming",
    "bounds",
    "c_source",
    "ceildiv",
    "cond",
    "dim",
    "exact_quotient",
    "exactdiv",
    "fits",
    "fold",
    "from_sympy",
    "infer_node",
    "infer_shapes",
    "known_divisor",
    "maximum",
    "minimum",
    "prove",
    "reshape",
    "reshape_like",
    "rule",
    "select",
    "simplify",
    "symbol",
    "symbols",
    "to_sympy",
    "transpose",
    "truncdiv",
    "truncmod",
]

for _exception in (Error, *Error.__subclasses__()):
    _exception.__module__ = __name__  # for tracebacks

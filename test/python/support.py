"""What the tests of the Python package share, among it tiny ONNX models made without onnx."""

import unittest
from pathlib import Path

import symdim

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "test" / "data"


class ContextTest(unittest.TestCase):
    """Gives each test a context of its own."""

    def setUp(self):
        context = symdim.Context()
        context.__enter__()
        self.addCleanup(context.__exit__)

    def assert_text(self, value, text):
        self.assertEqual(repr(value), text)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(tag, *parts):
    if isinstance(parts[0], int):
        return varint(tag << 3) + varint(parts[0])
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(tag << 3 | 2) + varint(len(body)) + body


def declaration(tag, name, shape):
    dims = (field(1, field(1 if isinstance(dim, int) else 2, dim)) for dim in shape)
    return field(tag, field(1, name), field(2, field(1, field(1, 1), field(2, b"", *dims))))


def chain(shape, *ops, domain="test", declared=None, also=()):
    """A float32 input t0, and a node for each operator, giving t1, t2 and so on.

    The outputs are the last of those, and then those named in `also`.
    """
    nodes = (
        field(1, field(1, f"t{i}"), field(2, f"t{i + 1}"), field(4, op), field(7, domain))
        for i, op in enumerate(ops)
    )
    last = f"t{len(ops)}"
    output = declaration(12, last, declared) if declared else field(12, field(1, last))
    others = (field(12, field(1, name)) for name in also)
    graph = field(7, *nodes, declaration(11, "t0", shape), output, *others)
    opsets = field(8, field(2, 17)) + field(8, field(1, "test"), field(2, 3))
    return field(1, 8) + graph + opsets

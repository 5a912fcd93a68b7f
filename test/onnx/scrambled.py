"""Protobuf has many ways to write one message. Each must be read as onnx's own parser reads it,
and must be written back with the same meaning. Needs onnx; $SEEDS gives the number of rounds."""

import json
import os
import random
import unittest

import models
import onnx
from google.protobuf.descriptor import FieldDescriptor
from model_support import ModelTest
from models import BOOL, INT64, field, function, graph, node, tensor, tensor_type, value, varint
from support import DATA, run

SEEDS = int(os.environ.get("SEEDS", "60"))
VARINT, FIXED64, BYTES, GROUP, GROUP_END, FIXED32 = range(6)
WIDTHS = {FIXED64: 8, FIXED32: 4}
NUMBERS = {FieldDescriptor.TYPE_FLOAT: FIXED32, FieldDescriptor.TYPE_DOUBLE: FIXED64}
TEXTS = FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BYTES


def encode(number, kind, payload):
    if kind == GROUP:
        return varint(number << 3 | GROUP) + payload + varint(number << 3 | GROUP_END)
    return field(number, payload) if kind == BYTES else varint(number << 3 | kind) + payload


def take(data, at, kind):
    """The payload of a field or of a packed number, and where it ends."""
    if kind in WIDTHS:
        return data[at : at + WIDTHS[kind]], at + WIDTHS[kind]
    size, end = models.read_varint(data, at)
    return (data[at:end], end) if kind == VARINT else (data[end : end + size], end + size)


def wire_type(spec):
    return BYTES if spec.message_type or spec.type in TEXTS else NUMBERS.get(spec.type, VARINT)


def entries(data, descriptor):
    """The (description, payload) of each field of a plain message, with its lists unpacked."""
    at = 0
    while at < len(data):
        tag, at = models.read_varint(data, at)
        spec = descriptor.fields_by_number[tag >> 3]
        payload, at = take(data, at, tag & 7)
        if tag & 7 == wire_type(spec):
            yield spec, payload
            continue
        inner = 0
        while inner < len(payload):
            number, inner = take(payload, inner, wire_type(spec))
            yield spec, number


class Scrambler:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rate = self.random.choice([0.05, 0.3, 0.7])

    def sometimes(self):
        return self.random.random() < self.rate

    def junk(self, number, kind):
        payloads = {VARINT: b"\3", BYTES: b"\10\3", GROUP: encode(1, GROUP, field(2, "\x0c"))}
        return encode(number, kind, payloads.get(kind) or b"\1" * WIDTHS[kind])

    def of_another_type(self, spec):
        known = {wire_type(spec), BYTES} if spec.is_repeated else {wire_type(spec)}
        kinds = {VARINT, FIXED64, BYTES, GROUP, FIXED32} - known
        return self.junk(spec.number, self.random.choice(sorted(kinds)))

    def displaced(self, spec):
        """Fields of a oneof that `spec` will end, though the first is of its own kind."""
        others = [other for other in spec.containing_oneof.fields if other is not spec]
        own = field(spec.number, field(2, field(1, b""))) if spec.message_type else b""
        other = self.random.choice(others)
        return own + (field(other.number, b"") if wire_type(other) == BYTES else field(1, 9))

    def spell(self, spec, payload):
        """The pieces, in order, that one field may be written as."""
        kind, number = wire_type(spec), spec.number
        before = [self.displaced(spec)] if spec.containing_oneof and self.sometimes() else []
        if spec.message_type:
            pieces, parts = self.pieces(payload, spec.message_type), []
            while not spec.is_repeated and len(parts) < 3 and self.sometimes():
                cut = self.random.randint(0, len(pieces))
                parts.append(b"".join(pieces[:cut]))
                del pieces[:cut]
            return before + [field(number, part) for part in [*parts, b"".join(pieces)]]
        if spec.is_repeated:
            packs = kind != BYTES and self.sometimes()
            return [encode(number, BYTES if packs else kind, payload)]
        if self.sometimes():
            before.append(self.junk(number, kind))
        if spec.type == spec.TYPE_INT32 and self.sometimes():
            payload = varint(models.read_varint(payload, 0)[0] + (1 << 32))
        after = [field(number, 99)] if spec.enum_type and self.sometimes() else []
        return [*before, encode(number, kind, payload), *after]

    def pieces(self, data, descriptor):
        """A message's fields in a new order, which keeps that of each list and oneof."""
        queues = {}
        for spec, payload in entries(data, descriptor):
            queues.setdefault(spec.number, []).extend(self.spell(spec, payload))
        turns = [number for number, queue in queues.items() for _ in queue]
        if self.sometimes():
            self.random.shuffle(turns)
        pieces = [queues[number].pop(0) for number in turns]
        while self.sometimes():
            stranger = self.of_another_type(self.random.choice(descriptor.fields))
            pieces.insert(self.random.randint(0, len(pieces)), stranger)
        return pieces


def assorted():
    """A model with each kind of message that symdim reads."""
    sparse = models.sparse(tensor("sparse", [1.0]), tensor("", [2]), [4, 5])
    maps = models.sequence_type(field(5, field(1, INT64) + field(2, tensor_type([]))))
    optional = models.optional_type(tensor_type(["n", 2]))

    def holding(name, number, content, code):
        return field(5, field(1, name) + field(number, content) + field(20, code))

    branch = graph([node("Neg", "x", "t"), node("Relu", "t", "b")], [], [value("b", [None, 6])])
    turn = node("Concat", "a a", "b", axis=models.Reference("along", int))
    nodes = [
        node("Constant", "", "k", value=models.weights("", [2], INT64, models.repeated(7, [3, 2]))),
        node("Constant", "", "f", value_floats=[1.0, 2.0]),
        node("Constant", "", "g", value_float=2.5),
        node("Constant", "", "words", value_strings=["a", "b", "c"]),
        node("Constant", "", "s", extra=holding("sparse_value", 22, sparse, 11)),
        node("Optional", "", "none", extra=holding("type", 14, tensor_type([7, 8]), 13)),
        node("Resize", ["x", "", "f"], "wide", mode="nearest"),
        node("Resize", ["x", "", "scales"], "tall"),
        node("Einsum", "wide", "turned", equation="ij->ji"),
        node("Transpose", "turned", "back", perm=[1, 0]),
        node("Tile", "back k", "tiled"),
        node("If", "c", "chosen", then_branch=branch, else_branch=branch),
        node("Twice", "tiled", "y", domain="local"),
        node("Identity", "maps", "same"),
        node("OptionalGetElement", "maybe", "got"),
        node("Reshape", "x target", "flat"),
    ]
    stored = [
        models.weights("scales", [2], extra=models.repeated(4, [3.0, 1.0])),
        models.external("target", [1], INT64, location="data.bin", offset=8),
    ]
    inputs = [value("x", ["n", 6]), value("c", [], BOOL), value("maps", maps)]
    outputs = [value("y", ["rows", None]), value("same", maps), "got"]
    inner = [value("wide", ["n", 12]), value("none", optional)]
    inputs.append(value("maybe", optional))
    main = graph(nodes, inputs, outputs, stored, inner, field(15, sparse))
    return models.model(main, functions=[function("Twice", "a", "b", [turn], along=1)])


def parsed(data, known_only=False):
    message = onnx.ModelProto.FromString(data)
    if known_only:
        message.DiscardUnknownFields()
    return message.SerializeToString()


class Scrambled(ModelTest):
    def outcome(self, data):
        out = self.folder / "out" / "model.onnx"
        out.parent.mkdir(exist_ok=True)
        (out.parent / "data.bin").unlink(missing_ok=True)
        done = run("infer", "--json", self.save(data), "-o", out)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout), sorted(os.listdir(out.parent)), parsed(out.read_bytes())

    def check(self, plain, seeds):
        self.save(bytes(8) + b"\xff" * 8, "data.bin")
        plain = parsed(plain)
        report, files, written = self.outcome(plain)
        for seed in seeds:
            with self.subTest(seed=seed):
                data = b"".join(Scrambler(seed).pieces(plain, onnx.ModelProto.DESCRIPTOR))
                self.assertEqual(parsed(data, known_only=True), plain)
                found = self.outcome(data)
                self.assertEqual(found[:2], (report, files))
                self.assertEqual(parsed(found[2], known_only=True), written)
                self.assertEqual(found[2], self.outcome(parsed(data))[2])

    def test_every_kind_of_message(self):
        self.check(assorted(), range(SEEDS))

    def test_exported_models(self):
        for name in "control", "decoder", "unet":
            self.check((DATA / f"{name}.onnx").read_bytes(), range(SEEDS // 6))


if __name__ == "__main__":
    unittest.main()

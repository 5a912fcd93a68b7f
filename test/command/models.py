"""Writes and reads ONNX for tests. Each message is its bytes; `extra` appends raw fields to it.

    model(graph([node("Relu", "x", "y")], [value("x", ["n", 3])], ["y"]))

The field numbers are those of onnx.proto.
"""

import struct

FLOAT, UINT8, INT32, INT64, STRING, BOOL, DOUBLE = 1, 2, 6, 7, 8, 9, 11
FORMATS = {FLOAT: "f", UINT8: "B", INT32: "i", INT64: "q", BOOL: "?", DOUBLE: "d"}

# ---- The wire format ----


def varint(number):
    number &= 2**64 - 1
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    out.append(number)
    return bytes(out)


def field(number, content):
    """An integer, float, text or message field; nothing for None."""
    if content is None:
        return b""
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    if isinstance(content, float):
        return varint(number << 3 | 5) + struct.pack("<f", content)
    if isinstance(content, str):
        content = content.encode(errors="surrogateescape")
    if number < 16 and len(content) < 128:
        return bytes((number << 3 | 2, len(content))) + content
    return varint(number << 3 | 2) + varint(len(content)) + content


def repeated(number, contents):
    return b"".join([field(number, content) for content in contents])


def read_varint(data, at):
    number = shift = 0
    while True:
        byte = data[at]
        at += 1
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return number - (number >> 63 << 64), at


def fields(data):
    """The (number, content) pairs of a message: an integer for a varint, else bytes."""
    at = 0
    while at < len(data):
        key, at = read_varint(data, at)
        if key & 7 == 0:
            content, at = read_varint(data, at)
        else:
            size, at = read_varint(data, at) if key & 7 == 2 else ({1: 8, 5: 4}[key & 7], at)
            content = data[at : at + size]
            at += size
        yield key >> 3, content


def find(data, *path):
    """Every content that a path of field numbers reaches."""
    found = [data]
    for wanted in path:
        found = [inner for outer in found for number, inner in fields(outer) if number == wanted]
    return found


# ---- Writing ----


class Tensor(bytes):
    """A TensorProto, marked so that an attribute knows its kind."""


class Graph(bytes):
    """A GraphProto, likewise."""


class Reference:
    """An attribute in a function's body that takes the call's attribute `name`."""

    def __init__(self, name, kind):
        self.name, self.kind = name, kind


def names(words):
    return words.split() if isinstance(words, str) else words


def tensor_type(shape=None, dtype=FLOAT):
    """A dim is a number, a name, None for unset, or the bytes of a Dimension."""
    if shape is None:
        return field(1, field(1, dtype))
    dims = [d if isinstance(d, bytes) else field(1 if isinstance(d, int) else 2, d) for d in shape]
    return field(1, field(1, dtype) + field(2, repeated(1, dims)))


def sequence_type(item):
    return field(4, field(1, item))


def optional_type(item):
    return field(9, field(1, item))


def value(name, shape=None, dtype=FLOAT, extra=b""):
    """A ValueInfoProto. `shape` is a list of dims, None for no rank, or a TypeProto."""
    declared = shape if isinstance(shape, bytes) else tensor_type(shape, dtype)
    return field(1, name) + field(2, declared) + extra


def weights(name, dims, dtype=FLOAT, extra=b""):
    """A tensor with no data but what `extra` holds."""
    return Tensor(repeated(1, dims) + field(2, dtype) + field(8, name) + extra)


def tensor(name, elements, dtype=None, dims=None):
    """A scalar or a vector unless `dims` is given; int64, or float32 if any element is a float."""
    flat = elements if isinstance(elements, list) else [elements]
    if dims is None:
        dims = [len(flat)] if isinstance(elements, list) else []
    dtype = dtype or (FLOAT if any(isinstance(e, float) for e in flat) else INT64)
    return weights(name, dims, dtype, field(9, struct.pack(f"<{len(flat)}{FORMATS[dtype]}", *flat)))


def external(name, dims, dtype=FLOAT, **entries):
    """A tensor whose data is in a file: `location`, and maybe `offset` and `length`."""
    pairs = [field(1, key) + field(2, str(text)) for key, text in entries.items()]
    return weights(name, dims, dtype, repeated(13, pairs) + field(14, 1))


def sparse(values, indices, dims):
    return field(1, values) + field(2, indices) + repeated(3, dims)


# For each type of attribute: its field, and the codes of one and of a list.
ATTRIBUTES = {
    float: (2, 1, 6),
    int: (3, 2, 7),
    str: (4, 3, 8),
    Tensor: (5, 4, 9),
    Graph: (6, 5, 10),
}


def attribute(name, content):
    if isinstance(content, Reference):
        code = ATTRIBUTES[int][2] if content.kind is list else ATTRIBUTES[content.kind][1]
        return field(1, name) + field(20, code) + field(21, content.name)
    if isinstance(content, list):
        number, _, code = ATTRIBUTES[type(content[0]) if content else int]
        return field(1, name) + repeated(number + 5, content) + field(20, code)
    number, code, _ = ATTRIBUTES[type(content)]
    return field(1, name) + field(number, content) + field(20, code)


def node(op, inputs, outputs, name=None, domain=None, extra=b"", **attributes):
    """Inputs and outputs are lists of names, or names between spaces."""
    out = repeated(1, names(inputs)) + repeated(2, names(outputs)) + field(3, name) + field(4, op)
    if attributes:
        out += repeated(5, [attribute(*pair) for pair in attributes.items()])
    return out + field(7, domain) + extra


def graph(nodes, inputs=(), outputs=(), initializers=(), value_info=(), extra=b""):
    """An input or output is a `value`, or a bare name."""

    def declare(number, values):
        return repeated(number, [field(1, v) if isinstance(v, str) else v for v in names(values)])

    body = repeated(1, nodes) + field(2, "g") + repeated(5, initializers)
    return Graph(
        body + declare(11, inputs) + declare(12, outputs) + declare(13, value_info) + extra
    )


def imports(number, opset, domains):
    versions = [("", opset), *((domain, 1) for domain in domains)]
    return repeated(number, [field(1, domain) + field(2, version) for domain, version in versions])


def function(name, inputs, outputs, nodes, opset=18, extra=b"", **defaults):
    """A function of the domain "local". An attribute whose default is None has none."""
    out = field(1, name) + repeated(4, names(inputs)) + repeated(5, names(outputs))
    for key, default in defaults.items():
        out += field(6, key) if default is None else field(11, attribute(key, default))
    return out + repeated(7, nodes) + imports(9, opset, ["local"]) + field(10, "local") + extra


def model(main, opset=18, functions=(), domains=("local",), extra=b""):
    head = field(1, 10) + field(7, main) + imports(8, opset, domains)
    return head + repeated(25, functions) + extra


# ---- Reading ----


def text(data):
    return data.decode(errors="surrogateescape")


def read_dim(data):
    content = (find(data, 1) + find(data, 2) + [None])[0]
    return text(content) if isinstance(content, bytes) else content


def read_shape(declared):
    """The shape in a TypeProto, or that of a container's items; None if it has no rank."""
    for item in find(declared, 4, 1) + find(declared, 9, 1):
        return read_shape(item)
    for shape in find(declared, 1, 2):
        return [read_dim(dim) for dim in find(shape, 1)]
    return None


def graph_shapes(data):
    found = {}
    for info in find(data, 11) + find(data, 13) + find(data, 12):
        found[text(find(info, 1)[0])] = read_shape(b"".join(find(info, 2)))
    for subgraph in find(data, 1, 5, 6):
        found |= graph_shapes(subgraph)
    return found


def shapes(data):
    """The shapes that a model declares, by name, those of its subgraphs included."""
    return graph_shapes(find(data, 7)[0])


# For each message that leads to annotations, the fields to enter. None drops a field.
ANNOTATIONS = {
    "model": {7: "graph"},
    "graph": {1: "node", 11: "value", 12: "value", 13: None},
    "node": {5: "attribute"},
    "attribute": {6: "graph"},
    "value": {2: None},
}


def without_annotations(data, message="model"):
    """All that writing back must keep, as nested lists of fields."""
    inner = ANNOTATIONS[message]
    return [
        (number, without_annotations(content, inner[number]) if number in inner else content)
        for number, content in fields(data)
        if inner.get(number, True)
    ]

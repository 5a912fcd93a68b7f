"""usage: counts.py SYMDIM FOLDER...

Holds `symdim cost` against a count made from recorded shapes, at every recorded size. Beside each
NAME.onnx, NAME.truth.json has the sizes of some runs under "runs", and the type and shapes of each
tensor of the main graph under "tensors", with the values of small ones. Subgraphs are not
recorded, so in a model that has any, each other node is compared by itself, and the totals must not
be below what is recorded.
"""

import functools
import itertools
import json
import math
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "command"))
from models import find, read_varint, text

Shape = Sequence[int]
BITS = {
    **dict.fromkeys((25, 26), 2),
    **dict.fromkeys((21, 22, 23), 4),
    **dict.fromkeys((2, 3, 9, 17, 18, 19, 20, 24), 8),
    **dict.fromkeys((4, 5, 10, 16), 16),
    **dict.fromkeys((1, 6, 12), 32),
    **dict.fromkeys((7, 11, 13, 14), 64),
    15: 128,
}
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4, "DynamicQuantizeLSTM": 4}


@dataclass
class Node:
    name: str
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, bytes]

    def graphs(self) -> list[bytes]:
        return [graph for each in self.attributes.values() for graph in find(each, 6)]

    def number(self, name: str) -> int:
        return int((find(self.attributes.get(name, b""), 3) or [0])[0])

    def reads(self) -> set[str]:
        inner = {name for graph in self.graphs() for name in names_read(graph)}
        return {*self.inputs, *inner}


def nodes_of(graph: bytes) -> list[Node]:
    nodes = []
    for data in find(graph, 1):
        inputs, outputs = ([text(each) for each in find(data, key)] for key in (1, 2))
        name = text(b"".join(find(data, 3))) or outputs[0]
        attributes = {text(find(each, 1)[0]): each for each in find(data, 5)}
        nodes.append(Node(name, text(find(data, 4)[0]), inputs, outputs, attributes))
    return nodes


def names_read(graph: bytes) -> set[str]:
    return {*map(text, find(graph, 12, 1)), *(x for node in nodes_of(graph) for x in node.reads())}


def numbers(contents: Sequence[int | bytes]) -> Iterator[int]:
    """Those of a repeated field, packed or not."""
    for content in contents:
        at = 0
        if isinstance(content, int):
            yield content
        while isinstance(content, bytes) and at < len(content):
            number, at = read_varint(content, at)
            yield number


def size_in_bytes(dtype: int, shape: Shape) -> int:
    return -(-math.prod(shape) * BITS[dtype] // 8)


def stored(tensor: bytes) -> tuple[int, Shape]:
    return find(tensor, 2)[0], list(numbers(find(tensor, 1)))


def weight_bytes(graph: bytes) -> int:
    total = sum(size_in_bytes(*stored(each)) for each in find(graph, 5))
    for node in nodes_of(graph):
        total += sum(map(weight_bytes, node.graphs()))
        for name, value in node.attributes.items() if node.op == "Constant" else ():
            total += sum(size_in_bytes(*stored(each)) for each in find(value, 5))
            total += {"value_int": 8, "value_float": 4}.get(name, 0)
            total += 8 * len(list(numbers(find(value, 8)))) + sum(map(len, find(value, 7)))
    return total


def einsum_macs(equation: str, shapes: Sequence[Shape]) -> int:
    sizes: dict[str, int] = {}
    for term, shape in zip(equation.split("->")[0].split(","), shapes, strict=True):
        letters = term.replace(" ", "")
        digits = "".join(map(str, range(len(shape) - len(letters) + 3)))  # counted from the end
        for letter, size in zip(letters.replace("...", digits[::-1]), shape, strict=True):
            sizes[letter] = size if sizes.get(letter, 1) == 1 else sizes[letter]
    return math.prod(sizes.values()) if len(shapes) > 1 else 0


def attention_macs(node: Node, ins: Sequence[Shape], outs: Sequence[Shape], total: Shape) -> int:
    """Each element of the result sums over the keys, and as many products score them."""
    if node.op == "Attention":
        keys = ins[0][1] + (ins[4][3] if len(ins) > 4 and ins[4] else 0)
        return math.prod(ins[0]) * ins[1][1] + 2 * math.prod(outs[0]) * keys
    if node.op == "GroupQueryAttention":  # its cache may be longer than the part in use
        return 2 * math.prod(outs[0]) * total[0]
    return 2 * math.prod(outs[0]) * (outs[1][2] if len(outs) > 1 else ins[1][1])


def node_macs(node: Node, shapes: Mapping[str, Shape], values: Mapping[str, Shape]) -> int:
    ins, outs = ([shapes.get(x, ()) for x in names] for names in (node.inputs, node.outputs))
    if "MatMul" in node.op or "Gemm" in node.op:
        return math.prod(outs[0]) * ins[0][-2 if node.number("transA") else -1]
    if node.op == "ConvTranspose":
        return math.prod(ins[0]) * math.prod(ins[1]) // ins[1][0]
    if node.op in ("Conv", "FusedConv", "ConvInteger", "QLinearConv"):
        weights = ins[3 if node.op == "QLinearConv" else 1]
        return math.prod(weights) * outs[0][0] * math.prod(outs[0][2:])
    if node.op in GATES:  # each weight is used once for each step and row
        return ins[0][0] * ins[0][1] * (math.prod(ins[1]) + math.prod(ins[2]))
    if node.op == "Einsum":
        return einsum_macs(text(find(node.attributes["equation"], 4)[0]), ins)
    total = values.get(node.inputs[6], ()) if len(node.inputs) > 6 else ()
    return attention_macs(node, ins, outs, total) if node.op.endswith("Attention") else 0


def lifespans(graph: bytes, nodes: Sequence[Node]) -> dict[str, range]:
    """The steps at which each input and each node's output is alive."""
    last = {name: step for step, node in enumerate(nodes) for name in node.reads()}
    last |= dict.fromkeys(map(text, find(graph, 12, 1)), len(nodes))
    first = dict.fromkeys({*map(text, find(graph, 11, 1))} - {*map(text, find(graph, 5, 8))}, 0)
    first |= {name: step for step, node in enumerate(nodes) for name in node.outputs if name}
    return {x: range(step, min(last.get(x, step) + 1, len(nodes))) for x, step in first.items()}


def alive_bytes(
    nodes: Sequence[Node], spans: Mapping[str, range], sizes: Mapping[str, int]
) -> list[int]:
    changes = [0] * (len(nodes) + 1)
    for name, span in spans.items():
        changes[span.start] += sizes[name]
        changes[span.stop] -= sizes[name]
    return list(itertools.accumulate(changes[:-1]))


@functools.cache
def compiled(formula: str) -> CodeType:
    return compile(formula, "formula", "eval")


def evaluate(formula: str | int, sizes: Mapping[str, int]) -> int:
    return int(eval(compiled(str(formula)), {"name": sizes.__getitem__, **sizes}))


def input_shapes(graph: bytes, known: Mapping[str, Any], sizes: Mapping[str, int]) -> Any:
    """The inputs and initializers that a run does not record."""
    found = {text(find(each, 8)[0]): stored(each) for each in find(graph, 5)}
    for value in find(graph, 11):
        name, shape = text(find(value, 1)[0]), []
        if name in found or name in known:
            continue
        for axis, dim in enumerate(find(value, 2, 1, 2, 1)):
            label, fixed = text(b"".join(find(dim, 2))), (find(dim, 1) or [-1])[0]
            key = label if label in sizes else f"{name}_{axis}"
            shape.append(
                fixed if fixed >= 0 else sizes[key] if key in sizes else evaluate(label, sizes)
            )
        found[name] = find(value, 2, 1, 1)[0], shape
    return found


def differences(model: bytes, truth: Mapping[str, Any], cost: Mapping[str, Any]) -> Iterator[str]:
    graph = find(model, 7)[0]
    nodes = nodes_of(graph)
    nested = any(node.graphs() for node in nodes)
    spans = lifespans(graph, nodes)
    stated = {each["node"]: each for each in reversed(cost["nodes"])}
    if cost["weight_bytes"] != weight_bytes(graph):
        yield f"weight_bytes is {cost['weight_bytes']}, not {weight_bytes(graph)}"
    for run, sizes in enumerate(truth["runs"]):
        seen = {
            name: (each["type"], each["shapes"][run]) for name, each in truth["tensors"].items()
        }
        seen |= input_shapes(graph, seen, sizes)
        shapes = {name: shape for name, (_, shape) in seen.items()}
        values = {name: x["values"][run] for name, x in truth["tensors"].items() if "values" in x}
        macs = [node_macs(node, shapes, values) for node in nodes]
        alive = alive_bytes(nodes, spans, {name: size_in_bytes(*x) for name, x in seen.items()})
        for key, real in (("macs", sum(macs)), ("peak_bytes", max(alive))):
            value = evaluate(cost[key], sizes)
            if value < real or (value > real and not nested and cost["accuracy"][key] == "exact"):
                yield f"{key} is {value}, not {real}, at {sizes}"
        for node, own, held in zip(nodes, macs, alive, strict=True) if nested else ():
            value, bytes_ = (evaluate(stated[node.name][key], sizes) for key in ("macs", "bytes"))
            exact = cost["accuracy"]["peak_bytes"] == "exact"
            if value != own or bytes_ < held or (exact and bytes_ > held):
                yield f"{node.name} has {value} and {bytes_}, not {own} and {held}, at {sizes}"


def judge(symdim: str, path: Path) -> tuple[str, str]:
    """An outcome, and what is to be said of it."""
    truth = json.loads(path.with_suffix(".truth.json").read_text())
    ranges = [word for name in truth["may_be_zero"] for word in ("--range", f"{name}=0:")]
    nested = any(node.graphs() for node in nodes_of(find(path.read_bytes(), 7)[0]))
    words = [symdim, "cost", "--json", str(path), *ranges, *["--all"] * nested]
    cost = json.loads(subprocess.check_output(words))
    if cost["not_counted"]:
        return "partial", cost["not_counted"][0]["reason"]
    try:
        wrong = next(differences(path.read_bytes(), truth, cost), None)
    except KeyError as missing:
        return "not recorded", str(missing)
    outcome = "bounded" if cost["bounded"] else "equal outside subgraphs" if nested else "equal"
    return ("WRONG", wrong) if wrong else (outcome, "")


def main(symdim: str, *folders: str) -> int:
    outcomes: Counter[str] = Counter()
    for path in sorted(each for folder in folders for each in Path(folder).glob("*.onnx")):
        outcome, remark = judge(symdim, path)
        outcomes[outcome] += 1
        if outcome != "equal":
            print(f"{path.stem}: {outcome} {remark}", flush=True)
    print(", ".join(f"{outcome} {count}" for outcome, count in outcomes.most_common()))
    return int(outcomes["WRONG"] > 0 or not outcomes)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)

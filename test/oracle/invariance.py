"""Changes of a model that must change no answer, and what it is for two answers to be the same."""

import itertools
import re

from builder import bodies, free_names
from cases import copied
from claims import broken, evaluate, required

SAMPLES = 40
UNKNOWN = re.compile(r"unk__\d+")


def shuffle(nodes, rng):
    """Puts the nodes, and those of their bodies, in a random valid order."""
    makers = {name: node for node in nodes for name in node.output}
    places = {}

    def place(node):
        if node.output[0] not in places:
            needed = [makers[name] for name in free_names([node]) if name in makers]
            for maker in rng.sample(needed, len(needed)):
                place(maker)
            places[node.output[0]] = len(places)

    for node in rng.sample(list(nodes), len(nodes)):
        place(node)
        for body in bodies(node):
            shuffle(body.node, rng)
    nodes.sort(key=lambda node: places[node.output[0]])


def shuffled(model, rng):
    model = copied(model)
    shuffle(model.graph.node, rng)
    return model


def joined(model, branch, rng):
    """The model with an unconnected one before or after it."""
    first, second = rng.sample([model, branch], 2)
    both = copied(first)
    both.graph.MergeFrom(second.graph)
    both.functions.extend(second.functions)
    return both


def canonical(answer, names):
    """The types and shapes of the tensors named, with unknowns numbered as they come."""
    numbers = {}

    def renamed(dim):
        if isinstance(dim, str) and dim.startswith("unk__"):
            return numbers.setdefault(dim, f"unk__{len(numbers)}")
        return dim

    tensors = {}
    for name in names:
        tensor = answer["tensors"].get(name, {})
        shape = tensor.get("shape")
        tensors[name] = tensor.get("type"), shape and [renamed(dim) for dim in shape]

    def conditions(texts):
        return [UNKNOWN.sub(lambda m: numbers.get(m[0], "hidden"), text) for text in texts]

    return tensors, conditions(answer["assumes"]), conditions(required(answer))


def points(case, conditions):
    """Sizes for the case's dims and unknowns. A condition on others neither holds nor fails."""
    rng = case.random("points")
    unknowns = sorted(set(UNKNOWN.findall(" ".join(conditions))))
    choices = [*range(9), *range(1, 5), 12, 16, 17, 40, 1000, 2**25, 2**32]
    others = ({name: rng.choice(choices) for name in case.sizes[0]} for _ in range(SAMPLES))
    for sizes in itertools.chain(case.sizes, others):
        yield sizes | {name: rng.randrange(5) for name in unknowns}


def same_shape(shape, other, allowed):
    if shape is None or other is None or len(shape) != len(other):
        return False
    unlike = [pair for pair in zip(shape, other, strict=True) if pair[0] != pair[1]]
    if UNKNOWN.search(str(unlike)):
        return False
    return all(evaluate(x, at) == evaluate(y, at) for x, y in unlike for at in allowed)


def change(case, answer, other):
    """What differs, and how, or None. An answer is JSON, or the text of a failure."""
    if isinstance(answer, str) or isinstance(other, str):
        statuses = [x.split(":")[0] if isinstance(x, str) else "success" for x in (answer, other)]
        text = other if isinstance(other, str) else answer
        return None if statuses[0] == statuses[1] else ("the exit status", text)
    names = sorted(answer["tensors"])
    tensors, assumes, requires = canonical(answer, names)
    other_tensors, other_assumes, other_requires = canonical(other, names)
    allowed = []
    for at in points(case, assumes + requires + other_assumes + other_requires):
        outside = [bool(broken(texts, at)) for texts in (assumes, other_assumes)]
        fails = [bool(broken(texts, at)) for texts in (requires, other_requires)]
        if outside[0] != outside[1] and not all(fails):
            return "the assumptions", f"at {at}: {assumes}, then {other_assumes}"
        if fails[0] != fails[1] and not any(outside):
            return "the conditions", f"at {at}: {requires}, then {other_requires}"
        if not any(outside + fails):
            allowed.append(at)
    spelling = None
    for name in names:
        (kind, shape), (other_kind, other_shape) = tensors[name], other_tensors[name]
        if (kind, shape) != (other_kind, other_shape):
            text = f"{name} is {kind} {shape}, then {other_kind} {other_shape}"
            if kind != other_kind or not same_shape(shape, other_shape, allowed):
                return "a shape", text
            spelling = spelling or ("a dim's spelling", text)
    return spelling

"""Judges what `symdim infer --json` states by a run. A fault is a pair: its kind, and the facts."""

import functools

import numpy as np

FUNCTIONS = {"__builtins__": {}, "min": min, "max": max}


@functools.lru_cache(maxsize=4096)
def compiled(formula):
    """None for an assumption in words."""
    try:
        return compile(formula, "formula", "eval")
    except SyntaxError:
        return None


def evaluate(formula, sizes):
    """A dim or condition, or None if it holds an unknown that no tensor reveals.

    One that divides by zero is False: it neither holds nor is any size.
    """
    if not isinstance(formula, str):
        return formula
    try:
        return compiled(formula) and eval(compiled(formula), FUNCTIONS, sizes)
    except NameError:
        return None
    except ZeroDivisionError:
        return False


def broken(conditions, sizes):
    return [condition for condition in conditions if evaluate(condition, sizes) is False]


def required(answer):
    return [entry["condition"] for entry in answer["requires"]]


def excused(answer, sizes):
    """Only input sizes can excuse a run, never what its data did."""
    return bool(broken([text for text in answer["assumes"] if "unk__" not in text], sizes))


def assumptions_about_data(answer):
    return [("assumes something of data", text) for text in answer["assumes"] if "unk__" in text]


def differ(stated, actual, sizes):
    """Adds the unknowns that it meets to `sizes`."""
    if len(stated) != len(actual):
        return True
    for formula, number in zip(stated, actual, strict=True):
        if formula == number:
            continue
        if isinstance(formula, str) and formula.startswith("unk__"):
            sizes.setdefault(formula, number + 0)  # False would stand for a division by zero
        found = evaluate(formula, sizes)
        if found is False or found not in (None, number):
            return True
    return False


@functools.cache
def type_name(dtype):
    return dtype.name


def mismatches(answer, sizes, values):
    for name, array in values.items():
        tensor = answer["tensors"].get(name)
        if not tensor or not isinstance(array, np.ndarray):
            continue
        shape, elements = tensor.get("shape"), tensor.get("value")
        if tensor.get("type") not in (None, type_name(array.dtype)):
            yield "wrong type", f"{name} is {array.dtype}, not {tensor['type']}"
        elif shape is not None and differ(shape, array.shape, sizes):
            kind = "wrong dim" if len(shape) == array.ndim else "wrong rank"
            yield kind, f"{name} has shape {list(array.shape)}, not {shape}"
        elif elements is not None and differ(elements, array.ravel().tolist(), sizes):
            yield "wrong value", f"{name} holds {array.ravel().tolist()}, not {elements}"


def exceeded(answer, sizes):
    """The bounds of the unknowns that are among `sizes`."""
    for entry in answer["unknown"]:
        name, bound = entry["name"], entry.get("at_most")
        if name in sizes and bound is not None and sizes[name] > evaluate(bound, sizes):
            yield "false bound", f"{name} is {sizes[name]}, not at most {bound}"


def disproved(answer, run):
    """The first claim that a run disproves, as the later ones mostly follow from it, or None."""
    sizes = dict(run.sizes)
    faults = list(mismatches(answer, sizes, run.values))
    faults += [("false condition", text) for text in broken(required(answer), sizes)]
    faults += exceeded(answer, sizes)
    for scope in run.trace.scopes:  # a body's own unknowns may differ from trip to trip
        own = dict(sizes)
        inner = [*mismatches(answer, own, scope), *exceeded(answer, own)]
        faults += [(f"{kind} in a body", text) for kind, text in inner]
    return faults[0] if faults else None

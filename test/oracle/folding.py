"""Checks that `symdim fold` keeps its promises on one model."""

import claims
import onnx
from behaviour import attempt, harm
from builder import all_nodes
from runtime import CRASH


def node_count(model):
    return sum(1 for _ in all_nodes(model.graph.node))


def wiring(data):
    nodes = all_nodes(onnx.load_from_string(data).graph.node)
    return [(node.op_type, list(node.input), list(node.output)) for node in nodes]


def interface(model):
    def ports(values):
        return [(port.name, port.type.tensor_type.elem_type) for port in values]

    return ports(model.graph.input), ports(model.graph.output), list(model.opset_import)


def complaint(model):
    try:
        onnx.checker.check_model(model)
    except onnx.checker.ValidationError as error:
        return str(error)
    return None


def broken_form(model, answer, written):
    """Yields the faults that need no run."""
    folded = onnx.load_from_string(written)
    before, after = node_count(model), node_count(folded)
    if after > before or [before, after] != [answer["nodes"][k] for k in ("before", "after")]:
        yield "folding grows or miscounts", f"{before} nodes became {after}: {answer['nodes']}"
    if before - sum(answer["removed"].values()) + answer["nodes"]["added"] != after:
        yield "folding reports other removals", str(answer)
    if interface(folded) != interface(model):
        yield "folding changes the interface", str(interface(folded))
    if (text := complaint(folded)) and not complaint(model):
        yield "folded model fails the checker", text


def lost_refusals(worker, model, written, feeds):
    """Of feeds at sizes that break a condition."""
    _, after = attempt(worker, written, feeds, False)
    accepted = [feed for feed, result in zip(feeds, after, strict=True) if isinstance(result, dict)]
    _, before = attempt(worker, model.SerializeToString(), accepted, False)
    for result in before:
        if isinstance(result, str) and result not in (CRASH, "too large"):
            yield "folded model accepts what the original refuses", result


def faults(oracle, model, runs, options, refused, source=None):
    """`refused` lists the (sizes, feeds) that break a condition. If the options set sizes, `model`
    has those, and `source` is what to fold."""
    if not oracle.folds:
        return
    answer, written = oracle.write(source or model, options, "fold")
    if isinstance(answer, str):
        yield "folding fails", answer
        return
    oracle.counts["nodes before folding"] += answer["nodes"]["before"]
    oracle.counts["nodes after folding"] += answer["nodes"]["after"]
    yield from broken_form(model, answer, written)
    ranges = [option for option in options if not option.startswith("--set")]
    again, rewritten = oracle.write(onnx.load_from_string(written), ranges, "fold")
    if isinstance(again, str) or again["nodes"]["after"] != again["nodes"]["before"]:
        yield "folding twice changes more", str(again)
    elif wiring(rewritten) != wiring(written):
        yield "folding twice rewires nodes", str(again)
    covered = [run for run in runs if not claims.excused(answer, run.sizes)]
    if covered:
        yield from harm(oracle.runner, model, written, covered, oracle.counts, "folded")
    feeds = [feed for sizes, feed in refused if not claims.excused(answer, sizes)]
    oracle.counts["runs that a folded model must refuse"] += len(feeds)
    yield from lost_refusals(oracle.runner, model, written, feeds)

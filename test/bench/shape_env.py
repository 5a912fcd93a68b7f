"""Records what PyTorch's ShapeEnv is asked while it compiles a few models, and asks symdim.

A question is a condition given to ShapeEnv._maybe_evaluate_static, which answers true, false or
"cannot tell" without adding a guard. Its facts are the symbols' ranges, the replacements, the
guards and the run-time assertions of that moment. Times are CPU times. Those of symdim include
taking in new facts, but no conversion. Exits with 1 if any answers disagree.
"""

import statistics
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import wraps
from time import thread_time_ns
from unittest import mock

import sympy
import torch
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch_models import MODELS

import symdim

WHO = {
    (True, True): "decided by both",
    (True, False): "by ShapeEnv alone",
    (False, True): "by symdim alone",
    (False, False): "by neither",
}


@dataclass
class Question:
    claim: sympy.Basic
    facts: tuple
    answer: bool | None
    time: int
    cached: bool  # ShapeEnv answered from its cache


@dataclass
class Recording:
    questions: list = field(default_factory=list)
    printed: list = field(default_factory=list)  # the guards, as Python source


def guards_of(env):
    """ShapeEnv.get_axioms has a cache, which a new guard does not clear."""
    assertions = (each for group in env.deferred_runtime_asserts.values() for each in group)
    return [each.expr for each in (*env.guards, *assertions)]


def facts_of(env):
    facts = []
    for variable, bounds in env.var_to_range.items():
        if variable.is_integer and bounds.lower.is_Integer:
            facts.append(sympy.Ge(variable, bounds.lower, evaluate=False))
        if variable.is_integer and bounds.upper.is_Integer:
            facts.append(sympy.Le(variable, bounds.upper, evaluate=False))
    facts += (sympy.Eq(*pair, evaluate=False) for pair in env.replacements.items())
    return (*facts, *guards_of(env))


def is_plain_question(claim, options):
    """Options ask for something else, such as the value at the example's sizes."""
    is_condition = claim.is_Relational or claim.is_Boolean
    is_plain = all(value is None or value is False for value in options.values())
    return is_condition and claim.free_symbols and is_plain


def record(model, inputs):
    """A recording for each ShapeEnv that compiling the model makes."""
    recordings, running = {}, []
    evaluate, produce = ShapeEnv._maybe_evaluate_static, ShapeEnv.produce_guards_verbose

    @wraps(evaluate)
    def timed_evaluate(env, claim, **options):
        if running or not is_plain_question(claim, options):
            return evaluate(env, claim, **options)
        facts, before = facts_of(env), evaluate.cache_info()
        running.append(claim)
        start = thread_time_ns()
        result = evaluate(env, claim, **options)
        time = thread_time_ns() - start
        running.pop()
        after = evaluate.cache_info()
        cached = (after.hits, after.misses) == (before.hits + 1, before.misses)
        answer = {sympy.true: True, sympy.false: False}.get(result)
        question = Question(claim, facts, answer, time, cached)
        recordings.setdefault(env, Recording()).questions.append(question)
        return result

    def noted_produce(env, *arguments, **options):
        results = produce(env, *arguments, **options)
        if options.get("langs", ("python",))[0] == "python":
            recordings.setdefault(env, Recording()).printed += results[0].exprs
        return results

    torch.compiler.reset()
    with mock.patch.multiple(
        ShapeEnv, _maybe_evaluate_static=timed_evaluate, produce_guards_verbose=noted_produce
    ):
        torch.compile(model, dynamic=True, backend="aot_eager")(*inputs)
    return recordings


def convert(expression):
    try:
        return symdim.from_sympy(expression)
    except symdim.ArgumentError:
        return None


def decide(claim):
    try:
        return bool(claim)
    except symdim.UndecidedError:
        return None


def disagrees(question, claim, answer, sizes):
    """With ShapeEnv, or, where only symdim has an answer, with the example's own sizes."""
    if question.answer is None:
        actual = question.claim.xreplace(sizes)
        return answer is not None and not actual.free_symbols and bool(actual) != answer
    return symdim.prove(claim if question.answer else ~claim).verdict == "refuted"


def replay(questions, sizes, tally):
    """Yields each question that converts, with the time to take in its new facts, and to answer."""
    known = set()
    with symdim.Context(), ExitStack() as scopes:
        for question in questions:
            fresh = [convert(fact) for fact in question.facts if fact not in known]
            fresh = [fact for fact in fresh if fact is not None]
            known.update(question.facts)
            claim = convert(question.claim)
            start = thread_time_ns()
            if fresh:
                scopes.enter_context(symdim.assuming(*fresh))
            answer = None if claim is None else decide(claim)
            time = thread_time_ns() - start
            if claim is None:
                tally["not converted"] += 1
                continue
            who = (question.answer is not None, answer is not None)
            tally[WHO[who]] += 1
            if disagrees(question, claim, answer, sizes):
                tally["disagreements"] += 1
                print(f"disagreement: {question}", file=sys.stderr)
            yield question, time


def parses(text):
    try:
        with symdim.Context():
            symdim.cond(text)
    except symdim.ParseError:
        return False
    return True


def report_times(title, timed):
    theirs, ours = [question.time for question, _ in timed], [time for _, time in timed]
    print(f"{title}: {len(timed)}")
    for name, measure in (("median", statistics.median), ("total", sum)):
        a, b = measure(theirs) / 1000, measure(ours) / 1000
        print(f"  {name:6}  ShapeEnv {a:10.1f} us  symdim {b:9.1f} us  ratio {a / b:5.1f}")


def main():
    torch._dynamo.config.capture_scalar_outputs = True
    torch._dynamo.config.capture_dynamic_output_shape_ops = True
    timed, tally = [], Counter({"disagreements": 0})
    guards = {"as SymPy": set(), "as Python": set()}
    for make in MODELS:
        for env, recording in record(*make()).items():
            timed += replay(recording.questions, env.backed_var_to_val, tally)
            guards["as SymPy"].update(map(str, guards_of(env)))
            guards["as Python"].update(recording.printed)
    print(f"PyTorch {torch.__version__}, SymPy {sympy.__version__}, {len(MODELS)} models")
    print(", ".join(f"{name} {count}" for name, count in sorted(tally.items())))
    report_times("questions that ShapeEnv works out", [t for t in timed if not t[0].cached])
    report_times("repeats that it takes from its cache", [t for t in timed if t[0].cached])
    report_times("all questions", timed)
    for form, texts in guards.items():
        refused = sorted(text for text in texts if not parses(text))
        print(f"distinct guards {form} that parse: {len(texts) - len(refused)} of {len(texts)}")
        print("".join(f"  not {text}\n" for text in refused), end="")
    return tally["disagreements"] > 0


if __name__ == "__main__":
    sys.exit(main())

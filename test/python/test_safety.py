"""Misuse gives an exception. CI runs these under ASan, which sees what would not crash at once."""

import contextlib
import gc
import operator
import os
import shutil
import sys
import tempfile
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from random_caller import TEXTS, RandomCaller
from support import DATA, ContextTest, chain

import symdim
from symdim import Tensor, _core


def model_with(rule, *, length=1):
    return symdim.Model(chain(["n"], *["A"] * length), rules={("test", "A"): rule})


class LifetimeTest(ContextTest):
    def test_a_node_is_dead_after_its_rule(self):
        kept = []

        def keep(node):
            for old in kept:
                self.assertRaises(RuntimeError, old.unknown)
            kept.append(node)

        model_with(keep, length=3)
        self.assertEqual(len(kept), 3)
        self.assertRaisesRegex(RuntimeError, "only by its rule", lambda: kept[2].inputs)

    def test_results_outlive_their_model(self):
        model = symdim.Model(DATA / "unet.onnx")
        tensors, notes = model.inputs, model.requires
        before = repr((tensors, notes))
        del model
        gc.collect()
        self.assertEqual(repr((tensors, notes)), before)

    def test_a_cycle_through_a_dim_is_collected(self):
        def make():
            kept = []
            model = model_with(lambda node: kept.append(node.inputs[0].shape[0] + 1))
            return weakref.ref(model.context)

        context = make()
        gc.collect()
        self.assertIsNone(context())

    def test_a_buffer_may_change_after_it_was_read(self):
        buffer = bytearray(chain(["n"], "Relu", domain=""))
        model, expected = symdim.Model(memoryview(buffer)), symdim.infer_shapes(buffer)
        buffer[:] = bytes(len(buffer))
        self.assertEqual(model.to_bytes(), expected)

    def test_a_file_that_is_cut_short_is_not_read(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(shutil.copy(DATA / "bert.onnx", folder))
            model = symdim.Model(path)
            path.write_bytes(b"")
            for use in (model.to_bytes, model.check, model.specialize, lambda: model.tensors):
                self.assertRaisesRegex(symdim.FileError, "changed", use)

    def test_a_model_holds_no_file_open(self):
        before = len(os.listdir("/dev/fd"))
        models = [symdim.Model(DATA / "unet.onnx") for _ in range(5)]
        self.assertEqual(len(os.listdir("/dev/fd")), before, models)

    def test_a_rule_cannot_reach_a_model_of_its_context(self):
        models, refused = [symdim.Model(chain(["n"], "Relu", domain=""))], []

        @symdim.rule("test", "Meddle")
        def meddle(node):
            self.assertRaises(RuntimeError, models[0].to_bytes)
            refused.append(True)
            models.clear()  # freed after the call

        symdim.infer_node("Meddle", models[0].inputs.values(), domain="test")
        self.assertEqual(refused, [True])

    def test_a_rule_may_infer_other_models(self):
        def inner_rank(node):
            return Tensor(
                "int64", [len(model_with(lambda inner: inner.inputs).outputs["t1"].shape)]
            )

        self.assert_text(model_with(inner_rank).outputs, "{'t1': int64 [1]}")

    def test_endless_recursion(self):
        symdim.rule("test", "Again")(lambda node: symdim.infer_node("Again", [], domain="test"))
        self.assertRaises(RecursionError, symdim.infer_node, "Again", [], domain="test")
        self.assertTrue(symdim.prove("n >= 1"))

    def test_finalizers_that_run_in_the_middle_of_calls(self):
        model, runs = symdim.Model(DATA / "bert.onnx"), []

        class Meddler:
            def __init__(self):
                self.cycle = self

            def __del__(self):
                with contextlib.suppress(RuntimeError):
                    runs.append(model.check())

        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        expected = repr(model.assumes)
        for threshold in range(1, 25):
            gc.collect(0)
            gc.set_threshold(threshold)
            Meddler()
            self.assertEqual(repr(model.assumes), expected)
        gc.collect()
        self.assertTrue(runs)


class ThreadTest(ContextTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-5)

    def test_threads_share_a_context(self):
        (n,) = symdim.symbols("n")

        def work(limit):
            return symdim.prove(n * limit // limit < 2 * limit, assume=n >= limit).counterexample

        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(work, range(1, 400)))
        self.assertEqual(found, [{"n": 2 * limit} for limit in range(1, 400)])

    def test_another_thread_waits_for_a_rule(self):
        (n,) = symdim.symbols("n")
        pool, asked = ThreadPoolExecutor(2), []
        self.addCleanup(pool.shutdown)

        @symdim.rule("test", "Hold")
        def hold(node):
            node.require(n <= 4)
            asked.extend([pool.submit(symdim.bounds, n), pool.submit(operator.add, n, n)])
            self.assertFalse(wait(asked, timeout=0.05).done)

        symdim.infer_node("Hold", [], domain="test")
        self.assert_text([each.result() for each in asked], "[(1, None), 2*n]")

    def test_threads_share_a_model_and_infer_their_own(self):
        shared = symdim.Model(DATA / "unet.onnx")

        def work(_):
            own = model_with(lambda node: Tensor(1, [node.inputs[0].shape[0] + 1]), length=20)
            return shared.to_bytes(), repr(shared.requires), repr(own.outputs)

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(set(pool.map(work, range(24))), {work(None)})


class ExtensionTest(ContextTest):
    """The extension is private, but stands by itself."""

    def test_handles_cannot_be_forged(self):
        self.assertRaises(TypeError, _core.Handle)
        self.assertRaises(TypeError, object.__new__, _core.Handle)
        self.assertRaises(TypeError, object.__new__, _core.Context)
        self.assertRaises(TypeError, type, "Mine", (_core.Handle,), {})
        self.assertRaises(AttributeError, repr, symdim.Dim.__new__(symdim.Dim))
        (n,) = symdim.symbols("n")
        self.assertRaises(TypeError, repr, symdim.Dim(n.context, 2))
        self.assertRaises(TypeError, repr, symdim.Cond(n.context, n._handle))
        self.assertRaises(ValueError, repr, symdim.Dim(symdim.Context(), n._handle))

    def test_operators_refuse_forged_dims(self):
        (n,) = symdim.symbols("n")
        forgeries = [symdim.Dim(n.context, each) for each in (2, (n > 1)._handle)]
        for forged in (*forgeries, symdim.Dim.__new__(symdim.Dim), _core.Number()):
            for pair in ((forged, n), (n, forged), (forged, 1), (1, forged)):
                self.assertRaises((TypeError, AttributeError), operator.mul, *pair)

    @unittest.skipIf(sys.version_info >= (3, 12), "constants are immortal, and not counted")
    def test_each_constant_that_is_returned_has_a_reference(self):
        """This is for a wheel that a later Python built."""
        (n,) = symdim.symbols("n")
        unranked, cond = Tensor("float32", None), n > 2
        constants = (None, True, False, NotImplemented)
        gc.collect()
        before = list(map(sys.getrefcount, constants))
        for size in range(1, 1000):
            _ = (n + 1).name, n.value, unranked.shape, cond.evaluate(n=size % 4 + 1)
        for constant, count in zip(constants, before, strict=True):
            self.assertGreater(sys.getrefcount(constant), count - 100)

    def test_random_calls(self):
        """The functions, with arguments of the right type but any value, also inside rules."""
        succeeded, before = set(), set(os.listdir())
        for seed in range(20):
            with tempfile.TemporaryDirectory() as folder:
                caller = RandomCaller(seed, folder)
                caller.make_calls(2000)
            succeeded |= caller.succeeded
        self.assertFalse((set(os.listdir()) - before) & set(TEXTS))
        self.assertGreater(len(succeeded), 0.9 * len(caller.parameters))

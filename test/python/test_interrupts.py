"""An interrupt at any instruction, and a fork at any moment."""

import os
import signal
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from support import DATA, ContextTest

import symdim


def interrupt_at(step, function):
    """The KeyboardInterrupt raised at that step of `function`, or None if it has fewer steps."""
    steps = count()

    def trace(frame, event, argument):
        frame.f_trace_opcodes = True
        if next(steps) == step:
            raise KeyboardInterrupt
        return trace

    sys._getframe().f_trace_opcodes = True  # or Python 3.12 sends no such events
    sys.settrace(trace)
    try:
        function()
    except KeyboardInterrupt as interrupt:
        return interrupt
    finally:
        sys.settrace(None)
    return None


class InterruptTest(ContextTest):
    def setUp(self):
        super().setUp()
        (self.h,) = symdim.symbols("h")
        self.pool = ThreadPoolExecutor(1)
        self.addCleanup(self.pool.shutdown, wait=False)

    def check_each_step(self, function, subject, bounds):
        """The interrupt is kept, with its frames, as an interactive session keeps it."""
        for step in count():
            interrupt = interrupt_at(step, function)
            self.assertEqual(symdim.bounds(subject), bounds, step)
            self.assertIs(symdim.symbol("h").context, self.h.context, step)
            self.pool.submit(symdim.bounds, subject).result(timeout=30)  # no lock is left held
            if interrupt is None:
                break
        self.assertGreater(step, 200)

    def test_a_block(self):
        def work():
            with symdim.assuming(self.h <= 8):
                symdim.prove(self.h <= 3, assume="h >= 2", budget=1000)

        self.check_each_step(work, self.h, (1, None))
        with symdim.assuming(self.h <= 100):
            self.check_each_step(work, self.h, (1, 100))

    def test_blocks_that_are_kept_and_left_by_an_exception(self):
        kept = []

        def work():
            kept.extend([symdim.assuming("h <= 8"), symdim.assuming("h >= 2")])
            try:
                with kept[-2], kept[-1]:
                    raise LookupError
            except LookupError:
                return

        self.check_each_step(work, self.h, (1, None))

    def test_a_block_of_a_model(self):
        model = symdim.Model(DATA / "unet.onnx")

        def work():
            with model.assuming():
                symdim.bounds("height")

        self.check_each_step(work, model.symbols["height"], (1, None))

    def test_a_rule(self):
        symdim.rule("test", "Small")(lambda node: node.require("h <= 8"))
        self.check_each_step(
            lambda: symdim.infer_node("Small", [], domain="test"), self.h, (1, None)
        )


class ForkTest(ContextTest):
    def assert_in_child(self, check):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of a fork among threads
            child = os.fork()
        if not child:
            try:
                signal.alarm(30)
                check()
                os._exit(0)
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_while_other_threads_prove(self):
        (h,) = symdim.symbols("h")
        done = threading.Event()

        def work():
            while not done.is_set():
                with symdim.assuming(h <= 8):
                    symdim.prove(h * h < 64)

        with ThreadPoolExecutor(2) as pool:
            workers = [pool.submit(work) for _ in range(2)]
            try:
                for _ in range(20):
                    self.assert_in_child(lambda: self.assertFalse(symdim.prove(h <= 8)))
            finally:
                done.set()
        self.assertEqual([worker.result() for worker in workers], [None, None])

    def test_while_another_thread_is_in_a_rule(self):
        (h,) = symdim.symbols("h")
        x = symdim.Tensor("float32", [h])
        inside, done = threading.Event(), threading.Event()

        @symdim.rule("test", "Wait")
        def wait(node):
            inside.set()
            done.wait()

        def check():
            self.assertRaisesRegex(RuntimeError, "forked", symdim.prove, "h >= 1")
            self.assertRaisesRegex(RuntimeError, "forked", lambda: h + 1)
            with symdim.Context():
                self.assertTrue(symdim.prove("h >= 1"))

        with ThreadPoolExecutor(1) as pool:
            pool.submit(symdim.infer_node, "Wait", [x], domain="test")
            try:
                self.assertTrue(inside.wait(30))
                self.assert_in_child(check)
            finally:
                done.set()

    def test_inside_a_rule(self):
        @symdim.rule("test", "Fork")
        def fork(node):
            self.assert_in_child(lambda: self.assertTrue(symdim.prove("h >= 1")))

        symdim.infer_node("Fork", [], domain="test")

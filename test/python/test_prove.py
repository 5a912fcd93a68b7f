import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context

from support import ContextTest

import symdim


class ProveTest(ContextTest):
    def test_verdicts(self):
        self.assertEqual(symdim.prove("a*b*6//(a*6) == b"), symdim.Proof("proved"))
        self.assertEqual(symdim.prove("min(s, 1024) == s"), symdim.Proof("refuted", {"s": 1025}))
        self.assertEqual([bool(symdim.prove(claim)) for claim in (True, False)], [True, False])

    def test_an_unknown_verdict_is_not_false(self):
        claim = "a*a + b*b + c*c >= a*b + b*c + a*c"
        proof = symdim.prove(claim, budget=1)
        self.assertEqual(proof.verdict, "unknown")
        self.assertRaises(symdim.UndecidedError, bool, proof)
        self.assertTrue(symdim.prove(claim))

    def test_a_counterexample_covers_the_facts(self):
        a, b = symdim.symbols("a b")
        fact = a == 3 * b + 2**70
        sizes = symdim.prove(a % 2 == 0, assume=fact).counterexample
        self.assertEqual((sizes["a"] % 2, sizes["a"] - 3 * sizes["b"]), (1, 2**70))

    def test_facts_hold_inside_the_block_only(self):
        (h,) = symdim.symbols("h")
        with symdim.assuming("h % 16 == 0"), symdim.assuming(h <= 100):
            self.assertTrue(h // 2 * 2 == h)
            self.assert_text(symdim.simplify(symdim.minimum(h, 512)), "h")
            self.assertEqual(symdim.bounds(h), (16, 96))
            self.assertEqual(symdim.known_divisor(3 * h), 48)
        self.assertEqual(symdim.bounds(h), (1, None))

    def test_a_contradiction_is_reported_at_once(self):
        with self.assertRaises(symdim.ContradictionError), symdim.assuming("h > 5", "h < 3"):
            self.fail()
        self.assertFalse(symdim.prove("h > 5"))

    def test_the_other_ways_to_use_a_block(self):
        decorated = symdim.assuming("h <= 7")(symdim.bounds)
        self.assertEqual(
            [decorated("h"), decorated("h"), symdim.bounds("h")[1]], [(1, 7)] * 2 + [None]
        )
        with ExitStack() as stack:
            for limit in (9, 5):
                stack.enter_context(symdim.assuming(f"h <= {limit}"))
            self.assertEqual(symdim.bounds("h"), (1, 5))
            inherited = copy_context()  # as a new task does
        self.assertEqual(
            [symdim.bounds("h"), inherited.run(symdim.bounds, "h")], [(1, None), (1, 5)]
        )

    def test_each_question_has_its_own_facts_whatever_came_before(self):
        rng = random.Random(0)
        for _ in range(300):
            outer, inner = ([rng.randrange(3, 9) for _ in range(rng.randrange(4))] for _ in "ab")
            with symdim.assuming(*(f"h <= {limit}" for limit in outer)):
                self.assertEqual(symdim.bounds("h")[1], min(outer, default=None))
                proof = symdim.prove("h <= 5", assume=[f"h <= {limit}" for limit in inner])
                self.assertEqual(bool(proof), min(outer + inner, default=9) <= 5)

    def test_the_facts_of_a_rule(self):
        (h,) = symdim.symbols("h")
        seen = []

        @symdim.rule("test", "Look")
        def look(node):
            with symdim.assuming(h <= 20):
                seen.append(symdim.bounds(h))
                node.require(h >= 3)
                seen.append(symdim.bounds(h))
            seen.append(symdim.bounds(h))

        with symdim.assuming(h <= 50):
            symdim.infer_node("Look", [], domain="test")
            seen.append(symdim.bounds(h))
        self.assertEqual(seen, [(1, 20), (3, 20), (3, 50), (1, 50)])

    def test_facts_reach_no_other_thread(self):
        (h,) = symdim.symbols("h")
        with ThreadPoolExecutor() as pool:
            pool.submit(int).result()  # a thread that starts later may inherit them
            with symdim.assuming(h <= 8):
                self.assertEqual(pool.submit(symdim.bounds, h).result(), (1, None))

    def test_facts_reach_no_other_task(self):
        (h,) = symdim.symbols("h")

        async def highest(limit):
            with symdim.assuming(h <= limit):
                await asyncio.sleep(0)
                return symdim.bounds(h)[1]

        async def both():
            return await asyncio.gather(highest(4), highest(9))

        self.assertEqual(asyncio.run(both()), [4, 9])

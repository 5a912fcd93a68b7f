import asyncio
from concurrent.futures import ThreadPoolExecutor

from support import ContextTest

import symdim


class ProveTest(ContextTest):
    def test_verdicts(self):
        self.assertEqual(symdim.prove("a*b*6//(a*6) == b"), symdim.Proof("proved"))
        self.assertEqual(symdim.prove("min(s, 1024) == s"), symdim.Proof("refuted", {"s": 1025}))
        self.assertEqual([bool(symdim.prove(claim)) for claim in (True, False)], [True, False])

    def test_an_unknown_verdict_is_not_false(self):
        claim = "(a + 7)//8*((b + 7)//8)*64 >= a*b"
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

from support import ContextTest

import symdim
from symdim import Chain, reshape, transpose


def chain_of(shape, *steps):
    """A list is a spec, and a tuple an order."""
    made = []
    for step in steps:
        made.append(transpose(shape, step) if isinstance(step, tuple) else reshape(shape, step))
        shape = made[-1].shape
    return Chain(made)


class ChainTest(ContextTest):
    def test_a_pixel_shuffle_both_ways(self):
        shuffle = chain_of("4*c, h, w", ["c", 2, 2, "h", "w"], (0, 3, 1, 4, 2), ["c", "2*h", "2*w"])
        i, j, k = symdim.symbols("i j k", low=0)
        self.assertEqual(
            shuffle.output_index([i, j, k]), (i // 4, 2 * j + i // 2 % 2, 2 * k + i % 2)
        )
        self.assertEqual(
            shuffle.input_index([i, j, k]), (4 * i + 2 * (j % 2) + k % 2, j // 2, k // 2)
        )

    def test_sameness(self):
        twice = chain_of("a, b, c", (1, 0, 2), (0, 2, 1))
        self.assertTrue(twice.same_as(chain_of("a, b, c", ["a", -1], (1, 0), ["b", "c", "a"])))
        self.assertTrue(Chain([]).same_as(chain_of("a, b", (1, 0), (1, 0))))
        proof = chain_of("n, n", (1, 0)).same_as(Chain([]))
        self.assertEqual((proof.verdict, proof.counterexample), ("refuted", {"n": 2}))
        with symdim.assuming("n == 1"):
            self.assertTrue(chain_of("n, n", (1, 0)).same_as(Chain([])))

    def test_bad_chains(self):
        self.assertRaises(TypeError, Chain, [3])
        self.assertRaises(symdim.ArgumentError, transpose, "a, b", [0, 2])
        broken = Chain([transpose("a, b", [1, 0])] * 2)
        with self.assertRaisesRegex(symdim.ArgumentError, r"step 1 takes \[a, b\]"):
            broken.output_index([0, 0])

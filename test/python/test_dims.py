import copy
import gc
import math
import operator
import pickle
import random
import subprocess
import sys

from support import ContextTest

import symdim


class DimTest(ContextTest):
    def test_operators_agree_with_ints(self):
        binary = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
        for seed in range(300):
            rng = random.Random(seed)
            sizes = {name: rng.choice([1, 2, 7, 2**31, 2**70]) for name in "abc"}
            pool = [(symdim.symbol(name), size) for name, size in sizes.items()]
            for _ in range(6):
                constant = rng.choice([-3, 2, 8, -(2**64)])
                pair = [rng.choice(pool), rng.choice([*pool, (constant, constant)])]
                rng.shuffle(pair)
                (x, i), (y, j), apply = *pair, rng.choice(binary)
                if j != 0:
                    pool.append((apply(x, y), apply(i, j)))
            dim, value = pool[-1]
            for got, want in [(dim, value), (-dim, -value), (abs(dim), abs(value))]:
                self.assertEqual(got.evaluate(sizes), want, f"seed {seed}: {got}")

    def test_functions(self):
        a, b = symdim.symbols("a, b")
        self.assert_text(divmod(a, 4), "(a//4, a % 4)")
        self.assert_text(divmod(4, a), "(4//a, 4 % a)")
        self.assert_text(symdim.ceildiv(a, 32), "(a + 31)//32")
        self.assert_text(symdim.exactdiv(6 * a * b, "2*a"), "3*b")
        self.assert_text(symdim.minimum(a, 512, 600), "min(a, 512)")
        self.assert_text(symdim.maximum(0, a), "a")
        self.assertTrue(math.prod([a, b, a, a, 2]).same(2 * b * a**3))
        self.assertEqual([(a**n).evaluate(a=3) for n in (0, 1, 6)], [1, 3, 729])

    def test_an_operand_may_have_its_own_operators(self):
        class Other:
            def __rsub__(self, dim):
                return f"{dim} less the other"

        (a,) = symdim.symbols("a")
        self.assertEqual(a - Other(), "a less the other")
        self.assert_text((True - a, "ab" * (a + 2 - a)), "(1 - a, 'abab')")

    def test_selects_and_truncations(self):
        x, n = symdim.symbol("x", low=-math.inf), symdim.symbol("n", low=0)
        share = symdim.select(n > 0, symdim.truncdiv(x, n), 0)
        self.assert_text(share, "truncdiv(x, n) if n > 0 else 0")
        self.assertEqual((share.kind, share.condition), ("select", n > 0))
        self.assertEqual([each.kind for each in share.operands], ["truncdiv", "integer"])
        self.assertEqual([share.evaluate(x=-7, n=size) for size in (0, 2)], [0, -3])
        self.assertEqual(symdim.truncmod(x, 4).evaluate(x=-(2**70) - 1), -1)
        self.assertRaises(symdim.ArgumentError, lambda: x.condition)

    def test_a_symbol_may_be_any_integer(self):
        x = symdim.symbol("x", low=-math.inf)
        self.assertEqual([each.low for each in (x, x.to(symdim.Context()))], [-math.inf] * 2)
        self.assertRaises(symdim.ArgumentError, symdim.symbol, "x", low=0)
        self.assertRaises(TypeError, symdim.symbol, "y", low=0.5)

    def test_constants_act_as_ints(self):
        (a,) = symdim.symbols("a")
        self.assertEqual([0, 1, 2, 3][a + 3 - a], 3)
        self.assertEqual(int(a * 2**80 // a), 2**80)
        self.assertEqual({3: "x", 2**80: "y"}[symdim.dim(2**80)], "y")
        self.assertIsNone(a.value)
        self.assertRaisesRegex(TypeError, "a is not a constant", int, a)

    def test_a_comparison_is_true_false_or_an_error(self):
        a, b = symdim.symbols("a b")
        self.assertIs(bool(a * b * 6 // (a * 6) == b), True)
        self.assertIs(bool(a + 1 == a), False)
        self.assertIs(bool(a * b >= a), True)
        self.assertIs(bool(a), True)
        undecided = [a == b, a != b, a < 5, a - 1, (a < 5) & (b > 0)]
        for each in undecided:
            self.assertRaises(symdim.UndecidedError, bool, each)
        self.assertRaises(symdim.UndecidedError, operator.eq, (a, 2), (b, 2))
        self.assertRaises(symdim.UndecidedError, max, a, b)
        self.assertRaises(TypeError, operator.eq, a, "a")
        self.assertRaises(TypeError, operator.eq, symdim.dim(2), 2.0)

    def test_dicts_go_by_canonical_form(self):
        a, b = symdim.symbols("a b")
        table = {a * (b + 1): 1, a: 2, b: 3, a // (b - 1): 4}
        self.assertEqual([table[a + a * b], table[a // (b - 1)]], [1, 4])
        self.assertNotIn(a * b, table)

    def test_the_tree(self):
        dim = symdim.dim("min(2*h, 9)//'x:0'")
        top, name = dim.operands
        self.assertEqual([dim.kind, top.kind, name.kind], ["//", "min", "symbol"])
        self.assertEqual([symbol.name for symbol in dim.symbols], ["h", "x:0"])
        self.assertEqual(dim.evaluate({name: 2}, h=7), 4)
        self.assert_text(dim.substitute({"x:0": 1, "other": 5}, h="w + 9"), "9")

    def test_conditions(self):
        a, b = symdim.symbols("a b")
        cond = (a < 5) & ~((b % 2 == 0) | False)
        self.assert_text(cond, "a < 5 and b % 2 != 0")
        self.assertEqual(cond, symdim.cond("a < 5 and not b % 2 == 0"))
        self.assertEqual((cond.relation, cond.operands[0].operands), ("and", (a, 5)))
        self.assertEqual([cond.evaluate(a=4, b=n) for n in (1, 2)], [True, False])

    def test_errors_are_exceptions_and_leave_the_context_usable(self):
        (a,) = symdim.symbols("a")
        self.assertRaises(ZeroDivisionError, operator.floordiv, a, 0)
        self.assertRaisesRegex(symdim.ParseError, "column 4", symdim.dim, "a +")
        self.assertRaisesRegex(symdim.ArgumentError, "a has no value", a.evaluate)
        self.assertRaisesRegex(symdim.ArgumentError, "lower bound", a.evaluate, a=0)
        self.assertRaisesRegex(symdim.ArgumentError, "already", symdim.symbol, "a", low=0)
        self.assertRaises(symdim.ArgumentError, pow, a, -1)
        self.assertRaises(symdim.LimitError, pow, a, 10**9)
        self.assertRaises(ValueError, symdim.symbol, "a\0b")
        for other in (1.5, "b", None):
            self.assertRaises(TypeError, operator.add, a, other)
        self.assert_text(a + a, "2*a")


class ContextsTest(ContextTest):
    def test_dims_of_two_contexts_do_not_mix(self):
        (a,) = symdim.symbols("a")
        with symdim.Context():
            other, three = symdim.symbol("a"), symdim.dim(3)
        for apply in (operator.add, operator.eq, symdim.minimum, symdim.Dim.same):
            self.assertRaises(symdim.ContextError, apply, a, other)
        self.assertRaises(symdim.ContextError, operator.and_, a > 1, other > 1)
        self.assertRaises(symdim.ContextError, symdim.prove, a > 1, assume=other > 1)
        self.assertEqual(len({a, other}), 2)
        self.assertTrue((three * a).same(other.to(a.context) * three))

    def test_a_dim_keeps_its_context_alive(self):
        with symdim.Context():
            dim = symdim.dim("a*b")
        gc.collect()
        self.assert_text(dim + 1, "a*b + 1")

    def test_pickles_and_copies_stay_in_their_context(self):
        past, odd = symdim.symbol("past", low=0), symdim.symbol("x:\udcff")
        dim = symdim.maximum(past, 1) * odd
        for clone in (copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))):
            self.assertTrue(clone(dim).same(dim))
            self.assertEqual(clone(dim < 9), dim < 9)

    def test_pickles_go_to_another_process_and_back(self):
        past = symdim.symbol("past", low=0)
        script = """
import pickle, sys, symdim
a, b = map(pickle.loads, pickle.load(sys.stdin.buffer))
pickle.dump((a + b, symdim.bounds(b)), sys.stdout.buffer)
"""
        sent = pickle.dumps([pickle.dumps(past + 1), pickle.dumps(past * 2)])
        total, bounds = pickle.loads(
            subprocess.check_output([sys.executable, "-Bc", script], input=sent)
        )
        self.assertTrue(total.same(3 * past + 1))
        self.assertEqual(bounds, (0, None))

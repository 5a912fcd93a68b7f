"""Conversion from and to SymPy, and PyTorch's functions where that is installed."""

import math
import unittest
from contextlib import suppress
from importlib.util import find_spec
from random import Random

import sympy
from random_text import LOWS, declare, exact, random_cond, random_dim
from support import ContextTest

import symdim

CONSTANTS = [-7, -2, 2, 3, 8]
n, m = sympy.symbols("n m", integer=True, positive=True)


class SymPyTest(ContextTest):
    def check_both_ways(self, **options):
        random, checked = Random(0), 0
        declare()
        for count in range(200):
            text = (random_dim if count % 2 else random_cond)(random, 2, CONSTANTS)
            # PyTorch evaluates both arms of a select, and refuses a divisor that is plainly 0.
            with suppress(symdim.DivisionError, ZeroDivisionError):
                there = symdim.to_sympy(text, **options)
                if there.has(sympy.zoo, sympy.nan):
                    continue  # SymPy has divided by each arm of a select, and one was 0
                back = symdim.from_sympy(there)
                for _ in range(5):
                    point = {name: random.randint(max(low, -9), 9) for name, low in LOWS.items()}
                    if exact(text.replace(" and ", ",").replace(" or ", ","), point) is None:
                        continue  # SymPy's And and Or skip nothing
                    sizes = {each: sympy.Integer(point[each.name]) for each in there.free_symbols}
                    self.assertEqual(there.xreplace(sizes), exact(text, point), f"{text} {point}")
                    self.assertEqual(back.evaluate(point), exact(text, point), f"{text} {point}")
                    checked += 1
        self.assertGreater(checked, 700)

    def test_random_dims_and_conditions_keep_their_values(self):
        self.check_both_ways()

    @unittest.skipUnless(find_spec("torch"), "needs PyTorch")
    def test_so_they_do_in_pytorchs_functions(self):
        self.check_both_ways(torch=True)

    @unittest.skipUnless(find_spec("torch"), "needs PyTorch")
    def test_pytorchs_own_functions(self):
        from torch.utils._sympy import functions

        self.assert_text(symdim.from_sympy(functions.ModularIndexing(n, 4, 3)), "n//4 % 3")
        self.assert_text(symdim.from_sympy(functions.CleanDiv(n, m)), "n//m")
        for text in ("n//m//-2", "n//m//(m - 3)"):
            self.assertEqual(
                symdim.to_sympy(text, torch=True).xreplace({n: sympy.S(1), m: sympy.S(2)}), 0
            )
        with self.assertRaisesRegex(symdim.ArgumentError, "CeilToInt works on floats"):
            symdim.from_sympy(functions.CeilToInt(functions.IntTrueDiv(n, 3)))

    def test_fractions_are_exact(self):
        self.assert_text(symdim.from_sympy(sympy.floor(n / 2 - sympy.S.Half) + 1), "(n + 1)//2")
        self.assertTrue(symdim.from_sympy(sympy.floor(n / m**2)).same("n//(m*m)"))
        self.assert_text(symdim.from_sympy(sympy.true), "True")
        self.assertEqual(symdim.from_sympy(-(2**70)).value, -(2**70))

    def test_assumptions_are_lower_bounds(self):
        for low, assumed in ((1, {"positive": True}), (0, {"nonnegative": True}), (-math.inf, {})):
            variable = sympy.Symbol(f"it's {low}", integer=True, **assumed)
            self.assertEqual(symdim.from_sympy(variable).low, low)
            self.assertEqual(symdim.to_sympy(symdim.from_sympy(variable)), variable)

    def test_a_declared_bound_survives_the_round_trip(self):
        size = symdim.symbol("size", low=2)
        self.assertTrue(symdim.from_sympy(symdim.to_sympy(size)).same(size))

    def test_a_long_chain_of_guards(self):
        guards = symdim.to_sympy(" and ".join(f"n != s{i}" for i in range(600)))
        self.assertEqual(len(guards.args), 600)
        self.assertEqual(len(symdim.from_sympy(guards).symbols), 601)

    def test_given_symbols_are_used(self):
        plain = sympy.Symbol("n")
        self.assertEqual(symdim.to_sympy("2*n + m", [plain]), 2 * plain + m)

    def test_what_has_no_exact_meaning_is_refused(self):
        symdim.symbol("k")
        for expression, words in [
            (sympy.Symbol("x") + 1, "x needs integer=True"),
            (sympy.Symbol("k", integer=True, nonnegative=True), "k is already declared"),
            (n + sympy.Dummy("n", integer=True, positive=True), "different symbols of one name"),
            (sympy.floor(0.1 * n), "0.1.* has no exact meaning"),
            (n / 2, "cannot convert n/2: this may not be a whole number"),
            (sympy.sqrt(n), "cannot convert"),
            (2**n, "exponent"),
            (sympy.Function("Max")(n, m), "no exact meaning"),
            (sympy.oo, "no exact meaning"),
        ]:
            with self.subTest(expression), self.assertRaisesRegex(symdim.ArgumentError, words):
                symdim.from_sympy(expression)

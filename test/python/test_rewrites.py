from support import ContextTest

import symdim


class RewriteTest(ContextTest):
    def test_a_condition_is_simplified_as_an_object_or_as_text(self):
        n, m = symdim.symbols("n m")
        with symdim.assuming(n % 8 == 0):
            self.assert_text(symdim.simplify((n % 4 == 0) & (2 * m > 4)), "m >= 3")
            self.assert_text(symdim.simplify("Eq(Mod(n, 2), 1)"), "False")
        with self.assertRaisesRegex(symdim.ParseError, "column 4"):
            symdim.simplify("n <")

    def test_a_replacement_needs_the_bound_even_of_a_symbol_that_has_gone(self):
        i = symdim.symbol("i", low=0)
        for subject in (symdim.maximum(i, 0), symdim.minimum(i, 0), i < 4):
            with self.assertRaisesRegex(symdim.ArgumentError, "i is at least 0"):
                subject.replace(i=i - 1)
        with symdim.assuming(i >= 1):
            self.assert_text(symdim.maximum(i, 0).replace({i: i - 1}), "i - 1")
            self.assert_text((i < 4).replace(i="i - 1"), "i - 1 < 4")

    def test_an_exact_quotient_uses_the_facts(self):
        with self.assertRaisesRegex(symdim.ArgumentError, "4 is not shown to divide 6\\*n"):
            symdim.exact_quotient("6*n", 4)
        with symdim.assuming("n == 2*m"):
            self.assertTrue(symdim.exact_quotient("6*n", 4) == symdim.dim("3*m"))

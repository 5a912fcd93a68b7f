from support import CommandTest


class ProveTest(CommandTest):
    def test_proved(self):
        self.assertEqual(self.output("prove", "a*b*6//(a*6) == b"), "proved\n")
        self.assertEqual(
            self.json("prove", "--assume", "h % 32 == 0", "(h + 31)//32*32 == h"),
            {"verdict": "proved"},
        )

    def test_a_refuted_comparison_shows_both_sides(self):
        self.assertEqual(
            self.output("prove", "min(s, 1024) == s", status=1),
            "refuted: at s = 1025 the left side is 1024 and the right side is 1025\n",
        )

    def test_other_refuted_claims(self):
        self.assertEqual(
            self.output("prove", "a < 3 or b < 2", status=1),
            "refuted: at a = 3, b = 2 the claim is false\n",
        )
        self.assertEqual(self.output("prove", "1 > 2", status=1), "refuted: the claim is false\n")

    def test_every_name_that_was_typed_has_a_value(self):
        answer = self.json(
            "prove", "--range", "p=0:", "--assume", "q > 6", "n + p - p < 2**70", status=1
        )
        self.assertEqual(
            answer, {"verdict": "refuted", "counterexample": {"p": 0, "q": 7, "n": 2**70}}
        )

    def test_a_divisor_that_may_be_zero_is_named_as_the_reason(self):
        words = "prove", "--range", "z=0:", "n*z//z == n"
        self.assertEqual(
            self.output(*words, status=3), "unknown: at z = 0, n = 1 the claim divides by zero\n"
        )
        self.assertEqual(
            self.json(*words, status=3), {"verdict": "unknown", "divides_by_zero": {"z": 0, "n": 1}}
        )

    def test_budget(self):
        claim = "(n**5 - n) % 30 == 0"
        self.assertEqual(self.output("prove", "--budget", "100", claim, status=3), "unknown\n")
        self.assertEqual(self.output("prove", "--budget", "10**7", claim), "proved\n")
        self.assertIn("--budget: expected a positive", self.error("prove", "--budget", "0", claim))

    def test_contradictory_facts_are_an_error(self):
        message = self.error("prove", "--assume", "a < b", "--assume", "b < a", "a == 5")
        self.assertIn("b < a contradicts", message)

    def test_a_dim_is_not_a_claim(self):
        self.assertIn("column", self.error("prove", "a + 1"))

from support import CommandTest


class Options(CommandTest):
    def test_a_leading_minus_is_an_operand(self):
        self.assertEqual(self.output("simplify", "-(-h//8)"), "(h + 7)//8\n")
        self.assertEqual(self.output("simplify", "-h % 8"), "-h % 8\n")
        self.assertEqual(self.output("simplify", "--", "--n"), "n\n")

    def test_facts_apply_wherever_they_stand(self):
        self.assertEqual(self.output("simplify", "min(s, 512)", "--range", "s=:512"), "s\n")
        self.assertEqual(self.output("simplify", "--assume=h % 16 == 0", "h//2*2"), "h\n")
        words = "simplify", "max(p, 1)", "--assume", "p < 9", "--range", "p=0:"
        self.assertEqual(self.output(*words), "max(p, 1)\n")

    def test_a_name_may_be_any_integer(self):
        self.assertEqual(
            self.output("simplify", "max(x, -9)", "--range", "x=-inf:"), "max(x, -9)\n"
        )
        self.assertEqual(self.output("simplify", "min(x, 4)", "--range", "x = -inf:3"), "x\n")
        answer = self.json("prove", "x > -2**70", "--range", "x=-inf:inf", status=1)
        self.assertEqual(answer["counterexample"], {"x": -(2**70)})

    def test_spaces_may_stand_around_an_equals_sign(self):
        self.assertEqual(self.output("simplify", "min(s, 512)", "--range", "s = 1:9"), "s\n")

    def test_json_keeps_numbers_and_odd_names(self):
        self.assertEqual(self.json("simplify", "2**70"), {"expression": 2**70})
        self.assertEqual(self.json("simplify", "'a\"\x1b'"), {"expression": "name('a\"\\x1b')"})

    def test_bad_usage_names_the_cause(self):
        for words, cause in [
            (["frobnicate"], "no command 'frobnicate'"),
            (["simplify"], "too few operands"),
            (["simplify", "a", "+", "b"], "too many operands"),
            (["simplify", "--bogus", "n"], "no option --bogus"),
            (["simplify", "n", "--assume"], "--assume needs a value"),
            (["simplify", "n", "--range", "n=3"], "--range: expected NAME=LOW:HIGH"),
            (["simplify", "n", "--range", "n=5:2"], "contradicts"),
            (["simplify", "n", "--assume", "n = 2"], "--assume: column 3"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.error(*words))

from support import CommandTest


class Reshape(CommandTest):
    def lines(self, line, status=0):
        return self.output("reshape", *line.split(), status=status).splitlines()

    def step(self, line):
        return self.json("reshape", *line.split())["steps"][-1]

    def test_applies_specs_in_turn(self):
        self.assertEqual(self.lines("[a,b,2,3] [-1,6] [a,-1,6]"), ["[a*b, 6]", "[a, b, 6]"])
        self.assertEqual(
            self.lines("n -1,2 -1 2,-1"),
            ["[n//2, 2]", "requires n % 2 == 0", "[n]", "[2, n//2]"],
        )

    def test_names_and_shapes_as_people_type_them(self):
        self.assertEqual(
            self.lines("torch.Size([n,1_000]) \u22121,10 --dialect Torch --to ONNX-AllowZero"),
            self.lines("n,1000 -1,10 --dialect torch --to onnx-allowzero"),
        )

    def test_json_has_the_last_shape_and_all_conditions(self):
        result = self.json("reshape", "n,m", "-1,m,2", "0,3,2")
        self.assertEqual(result["shape"], ["n//2", 3, 2])
        self.assertEqual(result["requires"], ["n % 2 == 0", "m == 3"])
        self.assertEqual(
            [step["requires"] for step in result["steps"]], [["n % 2 == 0"], ["m == 3"]]
        )

    def test_uses_facts(self):
        self.assertEqual(self.lines("n -1,2 --assume n%4==0"), ["[n//2, 2]"])
        self.assertEqual(self.lines("n,4 0,-1 --range n=0:"), ["[n, 4]", "requires n >= 1"])

    def test_dialect_options(self):
        self.assertEqual(self.lines("10,5,4 -1,0 --dialect mxnet --reverse"), ["[50, 4]"])
        self.assertEqual(self.lines("30,12 4,2,2,3 --like -1:,1:"), ["[30, 2, 2, 3]"])
        self.assertEqual(self.lines("a,6 -1 --dialect paddle --shape-input 0,3,2"), ["[a, 3, 2]"])
        self.assertEqual(self.step("a,b a*b --order 1,0")["order"], [1, 0])

    def test_caffe2_gradient(self):
        step = self.step("a,b,6 --dialect caffe2 --shape-input -1,6 --gradient")
        self.assertEqual(step["old_shape"], ["a", "b", 6])
        self.assertEqual(step["gradient"], ["a", "b", 6])
        self.error("reshape", "[]", "1", "--dialect=caffe2", "--gradient", status=1)

    def test_made_up_names_differ_from_the_users(self):
        self.assertEqual(self.lines("-1,unk__0 0,0 --dialect paddle"), ["[unk__1, unk__0]"])
        forward = self.step("i,k -1 --indices --range k=0:")["forward"]
        self.assertEqual(forward, {"input": ["j", "l"], "output": ["j*k + l"]})

    def test_groups(self):
        step = self.step("a,2,c 0,1,0 --dialect merge-dims --groups")
        self.assertEqual(
            step["groups"], [{"input": [0, 2], "output": [0]}, {"input": [1], "output": [1]}]
        )
        self.assertEqual(step["in_place"], "c == 1")
        self.assertIs(self.step("2,3 6 --order 1,0 --groups")["in_place"], False)
        self.assertIs(self.step("2,3 6 --groups")["in_place"], True)

    def test_translation(self):
        step = self.step("a,b,c,d -1,d --to mxnet")
        self.assertEqual((step["to"], step["spec"]), ("mxnet-reverse", [-1, 0]))
        self.assertEqual(
            self.lines("a,b,c,4 -3,-2 --dialect mxnet --to onnx", status=3),
            ["[a*b, c, 4]", "no constant onnx spec was found"],
        )

    def test_an_impossible_reshape_exits_1(self):
        self.assertIn("[3, 2] by [4]", self.error("reshape", "6", "3,2", "4", status=1))
        self.assertEqual(self.output("reshape", "--json", "6", "3,2", "4", status=1), "")

    def test_bad_usage_exits_2(self):
        for line, words in [
            ("a", "too few"),
            ("a a+", "SPEC"),
            ("-3 3", "negative"),
            ("a a --dialect keras", "merge-dims"),
            ("a a --to keras", "no dialect 'keras'"),
            ("a a --reverse", "--reverse goes with"),
            ("a a --gradient", "--gradient goes with"),
            ("a a --shape-input a", "--shape-input goes with"),
            ("a a --order 0 --dialect onnx", "--order goes with"),
            ("a a a --order 0", "only one SPEC"),
            ("a,b a,b --order 0", "each of the input's 2 axes"),
            ("a a --order x", "entry 0 of --order"),
            ("a a --like 0:1", "two ranges"),
            ("a a --like 0:1,0:99999999999", "two ranges"),
        ]:
            with self.subTest(line):
                self.assertIn(words, self.error("reshape", *line.split()))

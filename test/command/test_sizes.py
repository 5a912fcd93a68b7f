"""`symdim sizes`, and looking at a model that cannot run."""

import itertools
import math
import random
import shlex

from model_support import ModelTest, relu, simple
from models import graph, node
from support import DATA, run

BERT, UNET = DATA / "bert.onnx", DATA / "unet.onnx"


def random_gate(rng, k):
    """Nodes that run only at some sizes of a and b, their constants, and a test of those sizes."""
    x, size = rng.choice("ab"), rng.randint(2, 5)
    pick = (lambda a, _: a) if x == "a" else (lambda _, b: b)
    kind = rng.randrange(4)
    if kind == 0:
        nodes = [node("Reshape", [x, f"k{k}"], f"o{k}")]
        return nodes, [-1, size], lambda *at: pick(*at) % size == 0
    if kind == 1:
        return [node("Gather", [x, f"k{k}"], f"o{k}")], [size], lambda *at: pick(*at) > size
    both = node("Concat", "a b", f"c{k}", axis=0)
    if kind == 2:
        nodes = [both, node("Reshape", [f"c{k}", f"k{k}"], f"o{k}")]
        return nodes, [-1, size], lambda a, b: (a + b) % size == 0
    nodes = [both, node("Shape", f"c{k}", f"s{k}"), node("Gather", [f"k{k}", f"s{k}"], f"o{k}")]
    return nodes, [0] * (6 * size), lambda a, b: a + b < 6 * size


class Sizes(ModelTest):
    def test_limits_and_verdicts_agree_with_exhaustive_search(self):
        rng, seen = random.Random(16), set()
        for case in range(120):
            gates = [random_gate(rng, k) for k in range(rng.randint(1, 3))]
            constants = {f"k{k}": gate[1] for k, gate in enumerate(gates)}
            nodes = [each for gate in gates for each in gate[0]]
            path = self.save(simple(nodes, "o0", constants, a=["m"], b=["n"]))
            lows = [rng.randint(1, 12) for _ in "mn"]
            spans = [range(low, low + rng.choice([1, 2, 4, 14])) for low in lows]
            words = [f"--range={x}={s[0]}:{s[-1]}" for x, s in zip("mn", spans, strict=True)]
            box = [*itertools.product(*spans)]
            legal = [at for at in box if all(gate[2](*at) for gate in gates)]
            with self.subTest(case=case, words=words):
                answer = self.json("sizes", path, "--verify", *words, status=int(legal != box))
                seen.add((answer["verdict"], answer["any_legal"]))
                self.assertEqual(answer["any_legal"], "proved" if legal else "refuted")
                if legal != box:
                    at = tuple(answer["counterexample"].values())
                    self.assertIn(at, set(box) - set(legal))
                    self.assertFalse(gates[int(answer["node"][1:])][2](*at))
                if legal:
                    self.check_limits(answer, legal)
        self.assertEqual(len(seen), 3)

    def check_limits(self, answer, legal):
        for name, values in zip("mn", zip(*legal, strict=True), strict=True):
            step = math.gcd(*(each - min(values) for each in values))
            found = [answer["dims"][name][key] for key in ("least", "greatest", "step")]
            self.assertEqual(found, [min(values), max(values), step])
        points = [tuple(answer[key].values()) for key in ("smallest", "typical", "largest")]
        self.assertLessEqual(set(points), set(legal))
        for values in zip(*points, strict=True):
            self.assertEqual(list(values), sorted(values))

    def test_memory_agrees_with_exhaustive_search(self):
        """The peak does not grow steadily: it has the padding up to a multiple, many times over."""
        rng = random.Random(16)
        for case in range(60):
            step, period, times = rng.randint(1, 3), rng.randint(2, 9), rng.randint(1, 30)
            nodes = [
                node("Reshape", "x rows", "r"),
                node("Shape", "x", "s"),
                node("Mod", "s period", "m"),
                node("Mul", "m times", "t"),
                node("ConstantOfShape", "t", "y"),
            ]
            constants = {"rows": [-1, step], "period": [period], "times": [times]}
            path = self.save(simple(nodes, "y r", constants, x=["n"]))
            high, memory = rng.choice([40, 1000]), rng.randint(30, 900)
            fitting = [
                n
                for n in range(step, high + 1, step)
                if 32 + max(8 * n + 8, 4 * n + 16, 4 * n + 8 + 4 * times * (n % period)) <= memory
            ]
            words = [f"--memory={memory}", f"--range=n=1:{high if high < 1000 else ''}"]
            with self.subTest(case=case, words=words):
                answer = self.json("sizes", path, *words, status=int(not fitting))
                self.assertEqual(answer["memory"]["greatest"], max(fitting, default=None))

    def test_memory_needs_one_dim_and_a_whole_count(self):
        self.assertIn("batch, seq", self.error("sizes", BERT, "--memory", "1GiB"))
        for text in ("lots", "1e9", "-1", "2XB", "0", "9999999PB"):
            self.assertIn("--memory", self.error("sizes", BERT, f"--memory={text}"))
        path = self.save(relu(["n"]))
        for text, greatest in (("2KiB", 256), ("2 kB", 250), ("0.5M", 65536), ("80", 10)):
            answer = self.json("sizes", path, "--memory", text)
            self.assertEqual(answer["memory"]["greatest"], greatest)
        odd = self.save(simple([node("Odd", "x", "y", domain="local")], x=["n"]))
        self.assertIn("not counted", self.output("sizes", odd, "--memory", "1GB", status=3))

    def test_nearest(self):
        dims = self.json("sizes", UNET, "--range", "width=100:110", status=1)["dims"]
        self.assertEqual(
            (dims["width"]["nearest_below"], dims["width"]["nearest_above"]), (96, 112)
        )
        self.assertIn("seq: 512\n", self.output("sizes", BERT, "--range", "seq=600:", status=1))

    def test_a_range_on_a_name_that_is_set(self):
        path = self.save(simple([node("Relu", "x", "y")], x=["m"], z=["n"], w=["total"]))
        dims = self.json("sizes", path, "--set", "total=m+n", "--range", "total=1:10")["dims"]
        self.assertEqual(dims["m"]["greatest"], 9)

    def test_what_a_branch_needs_counts_where_it_runs(self):
        yes = graph(
            [node("Reshape", "x pairs", "p"), node("ReduceSum", "p", "a", keepdims=0)], (), "a"
        )
        no = graph([node("ReduceSum", "x", "b", keepdims=0)], (), "b")
        nodes = [
            node("Size", "x", "size"),
            node("Greater", "size four", "test"),
            node("If", "test", "y", then_branch=yes, else_branch=no),
        ]
        path = self.save(simple(nodes, constants={"four": 4, "pairs": [-1, 2]}, x=["n"]))
        self.json("sizes", path, "--verify", "--range", "n=1:4")
        answer = self.json("sizes", path, "--verify", "--range", "n=6:9", status=1)
        self.assertEqual(answer["counterexample"], {"n": 7})

    def test_every_node_that_pins_a_dim(self):
        nodes = [node("Reshape", "x s", "a", "first"), node("Reshape", "a t", "y", "second")]
        source = simple(nodes, constants={"s": [1, 2, 4], "t": [1, 8]}, x=["batch", 8])
        dim = self.json("sizes", self.path(source))["dims"]["batch"]
        self.assertEqual([each["node"] for each in dim["reasons"]["step"]], ["first", "second"])
        self.assertIn("batch  is pinned to 1", self.output("sizes", self.path(source)))

    def test_trtexec_names_survive_a_shell(self):
        source = simple([node("Relu", ["in:0$x"], "y")], **{"in:0$x": ["n", 3]})
        lines = self.output("sizes", self.path(source), "--range", "n=2:8").splitlines()
        self.assertEqual(
            [shlex.split(line) for line in lines if "Shapes=" in line],
            [[f"--{k}Shapes='in:0$x':{n}x3"] for k, n in (("min", 2), ("opt", 4), ("max", 8))],
        )

    def test_prove_points_here(self):
        for high, warns in ((1024, True), (512, False)):
            done = run("prove", "--model", BERT, f"--range=seq=1:{high}", "seq <= 512")
            self.assertEqual((done.returncode, "sizes --verify" in done.stderr), (0, warns))


class Explaining(ModelTest):
    def test_by_the_name_of_a_node(self):
        by_node = self.json("explain", DATA / "decoder.onnx", "append")
        self.assertEqual(by_node, self.json("explain", DATA / "decoder.onnx", "present"))
        self.assertIn("nowhere", self.error("explain", DATA / "decoder.onnx", "nowhere"))

    def test_a_node_that_cannot_run_shows_its_inputs(self):
        for name in ("product", None):
            nodes = [node("Relu", "x", "r"), node("MatMul", "r w", "y", name)]
            path = self.save(simple(nodes, x=["n", 4], w=[5, 3]))
            shown = self.output("explain", path, name or "y", status=1)
            self.assertIn("r  float32 [n, 4]", shown)
            self.assertIn("w  float32 [5, 3]", shown)
            self.assertIn("cannot run", self.error("cost", path, status=1))
            self.assertIn("cannot run", self.error("sizes", path, status=1))

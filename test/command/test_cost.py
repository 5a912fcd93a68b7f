"""`symdim cost`."""

import json
import random
import sys

from model_support import ModelTest, simple
from models import BOOL, INT64, STRING, function, graph, model, node, value, weights
from support import DATA, ROOT

sys.path.append(str(ROOT / "test" / "oracle"))
import counts

MS = "com.microsoft"


def fed(op, shapes, outputs="y", opset=18, **attributes):
    """One node whose inputs all come from outside; None is one that is left out."""
    names = ["" if shape is None else f"x{i}" for i, shape in enumerate(shapes)]
    inputs = [value(name, shape) for name, shape in zip(names, shapes, strict=True) if name]
    main = graph([node(op, names, outputs, **attributes)], inputs, outputs)
    return model(main, opset, domains=[MS])


def random_network(rng):
    """A model of images, with each tensor's shape as a function of n, h and w."""
    shapes = {"x": lambda n, h, w: [n, 3, h, w]}
    nodes, stored = [], []
    for step in range(rng.randint(3, 12)):
        source, name = rng.choice([*shapes][-3:]), f"t{step}"
        old, kind = shapes[source], rng.choice(["Conv", "Conv", "Relu", "Concat", "Gram"])
        if kind == "Conv":
            out, stride = rng.choice([1, 4, 9, 32]), rng.choice([1, 2, 3])
            stored.append(weights(f"w{step}", [out, old(1, 1, 1)[1], 3, 3]))
            options = {"pads": [1] * 4, "strides": [stride] * 2}
            nodes.append(node("Conv", [source, f"w{step}"], name, **options))
            shapes[name] = lambda *at, f=old, c=out, s=stride: [
                at[0],
                c,
                *(-(-size // s) for size in f(*at)[2:]),
            ]
        elif kind == "Gram":
            nodes.append(node("Transpose", source, f"u{step}", perm=[0, 1, 3, 2]))
            nodes.append(node("MatMul", [source, f"u{step}"], name))
            shapes[f"u{step}"] = lambda *at, f=old: [f(*at)[i] for i in (0, 1, 3, 2)]
            shapes[name] = lambda *at, f=old: [f(*at)[i] for i in (0, 1, 2, 2)]
        else:
            times = 2 if kind == "Concat" else 1
            nodes.append(node(kind, [source] * times, name, **({"axis": 1} if times > 1 else {})))
            shapes[name] = lambda *at, f=old, k=times: [at[0], k * f(*at)[1], *f(*at)[2:]]
    return model(graph(nodes, [value("x", ["n", 3, "h", "w"])], [name], stored)), shapes


def loop(body_nodes, carried_shape, trips="count"):
    body = graph(
        [node("Identity", "go", "on"), *body_nodes],
        [value("i", [], INT64), value("go", [], BOOL), value("s", carried_shape)],
        "on next",
    )
    return node("Loop", [trips, "", "x"], "y", body=body)


SIZE_OF_N = [node("Shape", "z", "dims"), node("Squeeze", "dims", "count")]


class Cost(ModelTest):
    def cost(self, source, *words):
        return self.json("cost", self.path(source), *words)

    def test_operators(self):
        heads = {"domain": MS, "num_heads": 2}
        experts = [["t", 8], ["t", 4], [4, 8, 16], None, [4, 16, 8]]
        cases = [
            ("MatMul", [["b", 1, "t", 4], [3, 4, 5]], {}, "b*3*t*4*5"),
            ("MatMul", [["t"], ["t"]], {}, "t"),
            ("Gemm", [[4, "t"], [5, 4]], {"transA": 1, "transB": 1}, "t*4*5"),
            ("FusedMatMul", [["b", 4, "t"], [4, 5]], {"domain": MS, "transA": 1}, "b*t*4*5"),
            ("Conv", [["b", 6, "t"], [8, 3, 5]], {"group": 2}, "b*(t - 4)*8*3*5"),
            ("ConvTranspose", [["b", 6, "t"], [6, 4, 3]], {"strides": [2]}, "b*t*6*4*3"),
            ("Einsum", [["b", "t", 4], ["b", 5, 4]], {"equation": "...ik,...jk"}, "b*t*4*5"),
            ("Einsum", [["t", 2], [2, 3], [3, 5]], {"equation": "ij,jk,kl->il"}, "t*6 + t*15"),
            ("Einsum", [["t", 2]], {"equation": "ij->j"}, "0"),
            ("RNN", [["t", "b", 3], [1, 5, 3], [1, 5, 5]], {}, "t*b*5*8"),
            ("GRU", [["t", "b", 3], [1, 15, 3], [1, 15, 5]], {}, "t*b*15*8"),
            (
                "LSTM",
                [["t", "b", 3], [2, 20, 3], [2, 20, 5]],
                {"direction": "bidirectional"},
                "2*t*b*20*8",
            ),
            (
                "Attention",
                [["b", 4, "t", 8], ["b", 2, 7, 8], ["b", 2, 7, 6]],
                {"opset": 23},
                "b*4*t*7*(8 + 6)",
            ),
            ("Attention", [["b", "t", 8], [8, 24]], heads, "b*t*8*24 + 2*b*t*t*8"),
            ("MultiHeadAttention", [["b", "t", 8], ["b", 7, 8], ["b", 7, 4]], heads, "b*t*7*12"),
            ("MoE", experts, {"domain": MS, "k": 2}, "t*2*2*128"),
            ("Relu", [["t"]], {}, "0"),
        ]
        for op, shapes, attributes, expected in cases:
            with self.subTest(op=op, shapes=shapes):
                macs = self.cost(fed(op, shapes, **attributes))["macs"]
                for at in ({"b": 3, "t": 11}, {"b": 1, "t": 7}):
                    self.assertEqual(counts.evaluate(macs, at), counts.evaluate(expected, at))

    def test_random_networks_agree_with_a_count_from_their_shapes(self):
        rng = random.Random(16)
        for case in range(40):
            source, shapes = random_network(rng)
            low = rng.choice([1, 1, 40])
            spans = ((1, 3), (low, low + rng.choice([3, 99])), (low, low + rng.choice([3, 99])))
            runs = [[rng.randint(*span) for span in spans] for _ in range(30)] + [[1, low, low]]
            truth = {
                "runs": [dict(zip("nhw", at, strict=True)) for at in runs],
                "tensors": {
                    name: {"type": 1, "shapes": [shape(*at) for at in runs]}
                    for name, shape in shapes.items()
                },
            }
            cost = self.cost(source, "--range", f"h={low}:", "--range", f"w={low}:")
            with self.subTest(case=case):
                self.assertEqual(set(cost["accuracy"].values()), {"exact"})
                self.assertEqual([*counts.differences(source, truth, cost)], [])

    def test_resnet(self):
        cost = self.cost(DATA / "resnet18.onnx", "--set", "image=1x3x224x224")
        self.assertEqual(cost["macs"], 1_814_073_344)
        large = self.cost(DATA / "resnet18.onnx", "--range", "height=64:", "--range", "width=64:")
        self.assertEqual([each["node"] for each in large["peak"]], ["/model/relu/Relu"])

    def test_weights_are_packed_and_never_read(self):
        stored = [weights("a", [3, 3], 22), weights("b", [5], 25), weights("c", [10**6, 10**6])]
        nodes = [node("Constant", "", "k", value_ints=[1, 2]), node("Relu", "x", "y")]
        cost = self.cost(model(graph(nodes, [value("x", ["n"])], "y", stored)))
        self.assertEqual(cost["weight_bytes"], 5 + 2 + 4 * 10**12 + 16)

    def test_unsorted_nodes(self):
        nodes = [node("Relu", "a", "y"), node("Concat", "x x", "a", axis=0)]
        self.assertEqual(self.cost(simple(nodes, x=["n"]))["peak_bytes"], "16*n")

    def test_a_loop_counts_its_trips(self):
        body = [node("MatMul", "s w", "next")]
        source = simple([*SIZE_OF_N, loop(body, [1, 4])], x=[1, 4], w=[4, 4], z=["n"])
        self.assertEqual(self.cost(source)["macs"], "16*n")

    def test_a_growing_loop_is_summed(self):
        body = [node("MatMul", "s w", "p"), node("Concat", "p x", "next", axis=0)]
        cost = self.cost(simple([*SIZE_OF_N, loop(body, None)], x=[1, 4], w=[4, 4], z=["n"]))
        self.assertEqual(cost["accuracy"]["macs"], "exact")
        for n in range(1, 9):
            self.assertEqual(counts.evaluate(cost["macs"], {"n": n}), 16 * sum(range(n + 1)))
            self.assertGreaterEqual(counts.evaluate(cost["peak_bytes"], {"n": n}), 16 * (3 * n + 1))

    def test_trips_that_are_fed_have_no_total(self):
        nodes = [loop([node("MatMul", "s w", "next")], [1, 4]), node("MatMul", "y w", "out")]
        source = simple(nodes, "out", x=[1, 4], w=[4, 4], count=([], INT64))
        cost = self.cost(source)
        self.assertEqual((cost["macs"], cost["counted_so_far"]), (None, {"macs": 16}))
        self.assertEqual([each["operator"] for each in cost["not_counted"]], ["Loop"])

    def test_scan(self):
        body = graph([node("MatMul", "row w", "item")], [value("row")], "item")
        scan = node("Scan", "x", "y", body=body, num_scan_inputs=1)
        self.assertEqual(self.cost(simple([scan], x=["n", 4], w=[4, 3]))["macs"], "12*n")

    def test_a_function_counts_its_calls(self):
        inner = function("F", "a b", "c", [node("MatMul", "a b", "m"), node("Relu", "m", "c")])
        calls = [node("F", "x v", "p", domain="local"), node("F", "p w", "y", domain="local")]
        inputs = [value("x", ["n", 2]), value("v", [2, 3]), value("w", [3, 50])]
        cost = self.cost(model(graph(calls, inputs, "y"), functions=[inner]))
        self.assertEqual((cost["macs"], cost["peak_bytes"]), ("156*n", "412*n + 600"))
        self.assertEqual(cost["nodes"][1]["node"], "p/m")

    def test_branches(self):
        yes = graph([node("MatMul", "x v", "a"), node("ReduceSum", "a", "b")], (), "b")
        no = graph([node("MatMul", "x w", "c"), node("ReduceSum", "c", "d")], (), "d")
        branch = node("If", "test", "y", then_branch=yes, else_branch=no)
        inputs = {"x": ["n", 2], "v": [2, 3], "w": [2, 7]}
        by_data = self.cost(simple([branch], test=([], BOOL), **inputs))
        self.assertEqual((by_data["macs"], by_data["accuracy"]["macs"]), ("14*n", "at most"))
        test = [node("Size", "x", "size"), node("Greater", "size ten", "test")]
        by_size = self.cost(simple([*test, branch], constants={"ten": 10}, **inputs))
        self.assertEqual(set(by_size["accuracy"].values()), {"exact"})
        for n, width in ((5, 7), (6, 3)):
            self.assertEqual(counts.evaluate(by_size["macs"], {"n": n}), 2 * n * width)
            peak = counts.evaluate(by_size["peak_bytes"], {"n": n})
            self.assertEqual(peak, 4 * (2 * n + 20 + n * width + 1) + 1)

    def test_a_selection_is_bounded(self):
        nodes = [node("Compress", "x keep", "some", axis=0), node("MatMul", "some w", "y")]
        source = simple(nodes, x=["n", 4], keep=(["n"], BOOL), w=[4, 3])
        cost = self.cost(source)
        self.assertEqual((cost["macs"], cost["accuracy"]["macs"]), ("12*n", "at most"))
        self.assertEqual(cost["outputs"], [{"name": "y", "bytes": "12*n", "exact": False}])
        self.assertIn("at most 12*n", self.output("cost", self.path(source)))

    def test_what_cannot_be_counted_is_named(self):
        nodes = [node("MatMul", "x w", "p"), node("Odd", "p", "y", "odd", "local")]
        source = simple(nodes, x=["n", 4], w=[4, 3])
        cost = self.cost(source)
        self.assertEqual((cost["macs"], cost["peak_bytes"]), (None, None))
        self.assertIn("not counted  odd (Odd)", self.output("cost", self.path(source)))
        words = self.cost(simple([node("Identity", "x", "y")], x=(["n"], STRING)))
        self.assertEqual((words["macs"], words["peak_bytes"]), (0, None))

    def test_text_fits_the_screen_and_json_is_whole(self):
        for name in ("bert", "resnet18", "unet", "wav2vec2", "decoder", "control"):
            lines = self.output("cost", DATA / f"{name}.onnx").splitlines()
            self.assertLessEqual(max(map(len, lines)), 80, name)
        nodes = json.loads(self.output("cost", "--json", DATA / "unet.onnx"))["nodes"]
        listed = self.output("cost", "--all", DATA / "unet.onnx")
        self.assertTrue(all(each["node"] in listed for each in nodes))

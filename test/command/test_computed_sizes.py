"""Sizes that several nodes compute together, and the bounds of those that stay unknown."""

from model_support import ModelTest, simple
from models import BOOL, FLOAT, INT32, INT64, graph, model, node, tensor, value

END = [2**63 - 1]


def chain(*steps):
    """Nodes, each OP and its other inputs, that take the shape of "x" to that of "y"."""
    nodes = [node("Shape", "x", "s0")]
    for k, step in enumerate(steps):
        op, *others = step.split()
        to = {"to": {"Float": FLOAT, "Int": INT64}[op]} if op in ("Float", "Int") else {}
        nodes.append(node("Cast" if to else op, [f"s{k}", *others], f"s{k + 1}", **to))
    return [*nodes, node("ConstantOfShape", f"s{len(steps)}", "y")]


class Floats(ModelTest):
    def size(self, *steps, shape=("n",), words=()):
        constants = {"tenth": 0.1, "c37": 37.0, "seven": 7.0, "two": 2.0}
        return self.shapes(simple(chain(*steps), "y", constants, x=list(shape)), *words)["y"]

    def test_a_nudge_keeps_a_scale_clear_of_whole_numbers(self):
        self.assertEqual(self.size("Float", "Add tenth", "Div c37", "Mul c37", "Int"), ["n"])
        self.assertEqual(self.size("Float", "Div c37", "Mul c37", "Int"), ["unk__0"])

    def test_a_quotient_that_is_known_to_divide(self):
        steps = "Float", "Div seven", "Mul seven", "Int"
        self.assertEqual(self.size(*steps, words=["--assume", "n % 7 == 0"]), ["n"])
        self.assertEqual(self.size("Float", "Mul s1", "Div s1", "Add s1", "Int"), ["2*n"])

    def test_the_root_of_a_product_that_is_a_square(self):
        steps = "Float", "ReduceProd", "Sqrt", "Int"
        self.assertEqual(self.size(*steps, shape=["n", 4, "n"]), ["2*n"])
        self.assertEqual(self.size(*steps, shape=["n", 3, "n"]), ["unk__0"])

    def test_a_tie_rounds_to_even(self):
        (size,) = self.size("Float", "Div two", "Round", "Int")
        self.assert_formula(size, lambda n: round(n / 2), n=range(1, 20))

    def test_functions_of_sizes_that_are_set(self):
        self.assertEqual(self.size("Float", "Sqrt", "Mul seven", "Int", shape=[10]), [22])
        self.assertEqual(self.size("Float", "Log", "Exp", "Add tenth", "Int", shape=[99]), [99])
        self.assertEqual(self.size("Float", "Log", "Exp", "Int", shape=[99]), ["unk__0"])


class Elements(ModelTest):
    def test_positions_after_a_wrap_of_negative_indices(self):
        start = [
            node("Size", "x", "n"),
            node("Range", "zero n one", "r"),
            node("Add", "r four", "up"),
        ]
        by_where = [node("Less", "r zero", "low"), node("Where", "low up r", "i")]
        by_flags = [
            node("Cast", "r", "f", to=FLOAT),
            node("Less", "f nought", "low"),
            node("Not", "low", "high"),
            *[node("Cast", flag, f"{flag}1", to=INT64) for flag in ("low", "high")],
            node("Mul", "low1 up", "a"),
            node("Mul", "r high1", "b"),
            node("Add", "a b", "i"),
        ]
        constants = {"zero": 0, "one": 1, "four": 4, "nought": 0.0}
        for wrap in by_where, by_flags:
            source = simple(
                [*start, *wrap, node("Gather", "t i", "y")], "y", constants, x=["n"], t=[4]
            )
            self.assertEqual(self.requires(source), ["n <= 4"])

    def test_a_flag_that_chooses_the_end_of_a_slice(self):
        nodes = [
            node("Shape", "x", "n"),
            node("Neg", "n", "minus"),
            node("Mod", "minus three", "gap"),
            node("Concat", "zero gap", "pads", axis=0),
            node("Pad", "x pads", "padded"),
            node("Equal", "gap zero", "none"),
            node("Cast", "none", "flag", to=INT64),
            node("Mul", "flag far", "open"),
            node("Sub", "open gap", "end"),
            node("Slice", "padded zero end", "y"),
        ]
        constants = {"zero": [0], "three": [3], "far": [2**31 - 1]}
        self.assertEqual(self.shapes(simple(nodes, "y", constants, x=["n"]))["y"], ["n"])

    def test_a_long_list_of_sizes(self):
        parts = [f"p{i}" for i in range(1000)]
        listed = node("Constant", "", "sizes", value_ints=[1, 2] * 500)
        nodes = [node("Split", "x sizes", parts), node("Concat", parts[:300], "y", axis=0)]
        for source in (
            simple(nodes, "y", {"sizes": [1, 2] * 500}, x=["n"]),
            simple([listed, *nodes], x=["n"]),
        ):
            self.assertEqual(
                [self.shapes(source)["y"], self.requires(source)], [[450], ["n == 1500"]]
            )

    def test_layers_of_min_and_floors_stay_short(self):
        nodes = [node("Identity", "x", "x0")]
        for i in range(8):
            nodes += [node("Shape", f"x{i}", f"n{i}"), node("Div", f"n{i} two", f"half{i}")]
            nodes += [node("Min", f"half{i} most", f"cut{i}")]
            nodes += [node("Slice", f"x{i} cut{i} end", f"x{i + 1}")]

        def run(n):
            for _ in range(8):
                n -= min(n // 2, 8)
            return n

        source = simple(nodes, "x8", {"two": [2], "most": [8], "end": END}, x=["n"])
        self.assert_formula(self.shapes(source)["x8"][0], run, n=range(1, 200))

    def test_overlapping_windows_need_nothing(self):
        for count, reasons in (40, set()), (400, {"its formula is too large"}):
            nodes, constants = [node("Slice", "x e0 e0", "c0")], {}
            for i in range(count):
                constants |= {f"s{i}": [48 * i], f"e{i}": [48 * i + 64]}
                nodes += [node("Slice", f"x s{i} e{i}", f"w{i}")]
                nodes += [node("Concat", f"c{i} w{i}", f"c{i + 1}", axis=0)]
            result = self.infer(simple(nodes, f"c{count}", constants, x=["n"]))
            self.assertEqual(result["requires"], [])
            self.assertEqual({note["reason"] for note in result["unknown"]}, reasons)


class Unknowns(ModelTest):
    def bound(self, nodes, constants=None, **inputs):
        result = self.infer(simple(nodes, "y", constants, **inputs))
        bounds = {note["name"]: note["at_most"] for note in result["unknown"]}
        return bounds[result["tensors"]["y"]["shape"][0]]

    def test_the_same_operator_on_the_same_inputs(self):
        nodes = []
        for name, op, limit in (
            ("a", "Less", "p"),
            ("y", "Less", "q"),
            ("c", "Less", "r"),
            ("d", "Greater", "p"),
        ):
            nodes += [node(op, f"x {limit}", f"{name}0"), node("NonZero", f"{name}0", name)]
        for name in "ef":
            nodes += [node("RandomNormalLike", "x", f"{name}0"), node("NonZero", f"{name}0", name)]
        found = self.shapes(simple(nodes, "y", {"p": 0.5, "q": 0.5, "r": 1.5}, x=["n"]))
        self.assertEqual(found["a"], found["y"])
        self.assertEqual(len({found[name][1] for name in "acdef"}), 5)

    def test_an_unknown_cancels_in_32_bits(self):
        nodes = [
            node("Max", "fed zero", "before"),
            node("Sub", "width before", "after"),
            node("Concat", "before after", "narrow", axis=0),
            node("Cast", "narrow", "pads", to=INT64),
            node("Pad", "x pads", "y"),
        ]
        constants = [tensor("zero", [0], INT32), tensor("width", [24], INT32)]
        source = model(graph(nodes, [value("x", ["n"]), value("fed", [1], INT32)], "y", constants))
        self.assertEqual(self.shapes(source)["y"], ["n + 24"])

    def test_bounds(self):
        fed = [1], INT64
        suppress = [node("NonMaxSuppression", "b s most", "y")]
        self.assertEqual(
            self.bound(suppress, {"most": [5]}, b=[1, "n", 4], s=[1, 3, "n"]), "3*min(n, 5)"
        )
        self.assertEqual(self.bound([node("TopK", "x k", "y at")], x=["n"], k=fed), "n")
        strided = [node("Slice", "x k end first step", "y")]
        constants = {"end": END, "first": [0], "step": [3]}
        self.assertEqual(self.bound(strided, constants, x=["n"], k=fed), "(n + 2)//3")
        twice = [node("Compress", "x m", "kept"), node("Concat", "kept kept x", "y", axis=0)]
        self.assertEqual(self.bound(twice, x=["n"], m=(["n"], BOOL)), "3*n")
        self.assertEqual(
            self.bound([node("Resize", ["x", "", "by"], "y")], {"by": [0.65]}, x=["n"]), "13*n//20"
        )
        self.assertIsNone(self.bound([node("ConstantOfShape", "k", "y")], k=fed))

    def test_the_bound_of_two_branches(self):
        branches = {
            "then_branch": graph([node("Neg", "x", "a")], [], "a"),
            "else_branch": graph([node("Neg", "w", "b")], [], "b"),
        }
        found = self.bound([node("If", "c", "y", **branches)], x=["n"], w=["k"], c=([], BOOL))
        self.assertEqual(found, "max(k, n)")

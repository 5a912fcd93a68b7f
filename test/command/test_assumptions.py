"""What inference takes for granted: nothing of data, and nothing that the graph contradicts."""

from itertools import permutations

from model_support import ModelTest, simple
from models import BOOL, FLOAT, INT64, external, function, graph, model, node, tensor, value

FLOAT16, INT32 = 10, 6
COUNTERS = [value("i", [], INT64), value("go", [], BOOL)]
SELECT = [node("Greater", "x half", "mask"), node("Compress", "x mask", "kept", axis=0)]
CONSTANTS = {"half": 0.5, "zero": [0], "one": [1], "two": [2], "three": [3], "axes": [0, 1]}


def pool(source, output, size=3):
    return node("MaxPool", source, output, kernel_shape=[size], strides=[2])


def counted(limit, output, nodes, port, goes_on=""):
    """A Loop with one scan output, whose body ends in `port`."""
    body = graph([node("Identity", "go", "more"), *nodes], COUNTERS, ["more", port])
    return node("Loop", [limit, goes_on], output, body=body)


def selecting(nodes, outputs="y", **inputs):
    return simple([*SELECT, *nodes], outputs, CONSTANTS, **{"x": ["n"], **inputs})


class Data(ModelTest):
    def assert_nothing_assumed(self, source):
        result = self.infer(source)
        self.assertEqual(result["assumes"], ["n >= 1"])
        return {name: entry["shape"] for name, entry in result["tensors"].items()}

    def test_a_loop_over_a_selection_may_make_no_trip(self):
        loop = counted("count", "y", [node("Gather", "kept i", "item")], value("item", []))
        nodes = [node("Slice", "kept zero one", "best"), node("Size", "kept", "count"), loop]
        found = self.assert_nothing_assumed(selecting(nodes, "y best"))
        self.assertEqual(found["y"], found["kept"])
        self.assertNotEqual(found["best"], [1])

    def test_an_inner_loop_may_make_no_trip(self):
        inner = counted("i", "row", [node("Identity", "half", "item")], "item")
        nodes = [inner, node("Slice", "row zero one", "first"), node("Size", "first", "size")]
        outer = [node("Size", "x", "trips"), counted("trips", "y", nodes, "size")]
        found = self.assert_nothing_assumed(simple(outer, "y", CONSTANTS, x=["n"]))
        self.assertEqual(found["y"], ["n"])
        self.assertNotEqual(found["first"], [1])

    def test_after_no_trip_only_declared_dims_are_sure(self):
        for declared, known in (([2, "n"], [True, False]), ([None, None], [False, False])):
            nodes = [node("Expand", "x tall", "item")]
            loop = counted("m", "y", nodes, value("item", declared))
            source = simple([loop], "y", {"tall": [2, 1]}, x=["n"], m=([], INT64))
            shape = self.assert_nothing_assumed(source)["y"]
            self.assertEqual([dim in (2, "n") for dim in shape[1:]], known)
        loop = counted("m", "y", [node("Relu", "x", "item")], "item")
        self.assertIsNone(self.shapes(simple([loop], x=["n"], m=([], INT64)))["y"])

    def test_a_pool_over_a_selection_keeps_its_rank(self):
        nodes = [node("Unsqueeze", "kept axes", "row"), pool("row", "y")]
        self.assertEqual(self.assert_nothing_assumed(selecting(nodes))["y"], [1, 1, "unk__1"])

    def test_a_bound_on_an_unknown_comes_from_the_input_dims(self):
        for dtype, limit in ((FLOAT, 2**24), (INT32, 2**31 - 1)):
            nodes = [
                node("Shape", "kept", "shape"),
                node("Cast", "shape", "narrow", to=dtype),
                node("Cast", "narrow", "wide", to=INT64),
                node("ConstantOfShape", "wide", "y"),
            ]
            result = self.infer(selecting(nodes))
            self.assertEqual(result["assumes"], ["n >= 1", f"n <= {limit}"])
            self.assertEqual(result["tensors"]["y"]["shape"], ["unk__0"])

    def test_an_element_that_may_wrap_around_is_given_up(self):
        nodes = [node("Add", "k k", "sum"), node("Cast", "sum", "wide", to=INT64)]
        nodes.append(node("ConstantOfShape", "wide", "y"))
        found = self.assert_nothing_assumed(simple(nodes, x=["n"], k=([1], INT32)))
        self.assertEqual(found["y"], ["unk__0"])

    def test_a_loop_that_is_never_entered_changes_nothing(self):
        nodes = [node("Identity", "go", "more"), node("Concat", "v x", "longer", axis=0)]
        body = graph(nodes, [*COUNTERS, "v"], "more longer v")
        loop = node("Loop", "once never x", "y all", body=body)
        constants = [tensor("once", 1), tensor("never", 0, BOOL)]
        source = model(graph([loop], [value("x", ["n"])], "y", constants))
        self.assertEqual(self.assert_nothing_assumed(source)["y"], ["n"])


class Withdrawal(ModelTest):
    def test_order_changes_no_answer(self):
        nodes = [pool("x", "p"), node("Reshape", "x two", "r"), pool("w", "q")]
        for order in permutations(nodes):
            for outputs in permutations("pqr"):
                source = simple(order, outputs, CONSTANTS, x=[1, 1, "h"], w=[1, 1, "m"])
                result = self.infer(source)
                self.assertEqual([note["condition"] for note in result["requires"]], ["h == 2"])
                self.assertEqual(result["assumes"], ["h >= 1", "m >= 1", "m >= 3"])
                self.assertEqual(result["tensors"]["p"]["shape"], [1, 1, 1])
                self.assertEqual(result["tensors"]["q"]["shape"], [1, 1, "(m - 1)//2"])

    def test_a_later_fact_helps_alike_in_any_order(self):
        nodes = [node("Squeeze", "x", "s"), node("Reshape", "x two", "r"), node("Neg", "s", "t")]
        answers = [
            self.shapes(simple(order, "r", CONSTANTS, x=["n"])) for order in permutations(nodes)
        ]
        self.assertEqual([answer["t"] for answer in answers], [[2]] * 6)

    def test_an_unconnected_condition_changes_no_spelling(self):
        nodes = [node("Size", "x", "size"), node("Range", "start size step", "steps")]
        nodes.append(node("Split", "steps", "y z", num_outputs=2))
        constants = {"start": -1, "step": 3}
        alone = self.shapes(simple(nodes, "y z", constants, x=["n"]))
        source = simple([*nodes, pool("w", "p")], "y z p", constants, x=["n"], w=[1, 1, "m"])
        self.assertEqual(self.shapes(source)["z"], alone["z"])

    def test_of_one_node_only_the_assumption_at_fault_goes(self):
        nodes = [
            node("MaxPool", "x", "p", kernel_shape=[3, 3], strides=[2, 2]),
            node("ReduceSum", "x width", "column"),
            node("Reshape", "column two", "r"),
        ]
        result = self.infer(simple(nodes, "p r", {"width": [3], "two": [2]}, x=[1, 1, "h", "w"]))
        self.assertEqual(result["assumes"], ["h >= 1", "w >= 1", "w >= 3"])
        self.assertEqual(result["tensors"]["p"]["shape"], [1, 1, 1, "(w - 1)//2"])

    def test_one_made_in_a_branch_goes_too(self):
        then = graph([pool("x", "a")], [], "a")
        choice = node(
            "If", "c", "y", then_branch=then, else_branch=graph([pool("x", "b")], [], "b")
        )
        nodes = [choice, node("Reshape", "x two", "r")]
        result = self.infer(simple(nodes, "y r", CONSTANTS, x=[1, 1, "h"], c=([], BOOL)))
        self.assertEqual(result["assumes"], ["h >= 1"])
        self.assertEqual(result["tensors"]["y"]["shape"], [1, 1, 1])

    def test_many_contradictions_spare_the_innocent(self):
        nodes, outputs, inputs = [], [], {}
        for k in range(2000):
            nodes += [pool(f"x{k}", f"p{k}")] + [node("Reshape", f"x{k} two", f"r{k}")] * (k % 2)
            outputs += [f"p{k}"] + [f"r{k}"] * (k % 2)
            inputs[f"x{k}"] = [1, 1, f"h{k}"]
        assumed = self.infer(simple(nodes, outputs, CONSTANTS, **inputs))["assumes"]
        self.assertEqual(assumed[2000:], [f"h{k} >= 3" for k in range(0, 2000, 2)])

    def test_a_true_refusal_stays_one(self):
        nodes = [pool("x", "p"), node("Reshape", "x two", "r"), node("Reshape", "x one", "s")]
        source = self.save(simple(nodes, "p r s", CONSTANTS, x=[1, 1, "h"]))
        self.assertIn("node 's' (Reshape) cannot run", self.error("infer", source, status=1))

    def test_only_the_false_declaration_goes(self):
        nodes = [node("Mystery", "x", name, domain="local") for name in "ab"]
        nodes.append(node("Add", "a w", "y"))
        declared = [value("a", ["n", 3]), value("b", ["n", 5])]
        found = self.shapes(simple(nodes, "b y", None, declared, x=["n"], w=[4]))
        self.assertEqual([found[name] for name in "aby"], [["n", "unk__0"], ["n", 5], ["n", 4]])


class Declared(ModelTest):
    def reshaped(self, declared, *nodes):
        nodes = [node("Reshape", "x t", "r"), node("Relu", "r", "y"), *nodes]
        inputs = {"x": ["n", 6], "t": (["k"], INT64), "w": [5]}
        return simple(nodes, "y", None, [value("r", declared)], **inputs)

    def test_they_are_taken_only_on_request(self):
        self.assertIsNone(self.shapes(self.reshaped(["n", 6]))["y"])
        result = self.infer(self.reshaped(["n", 6]), "--trust-declared")
        self.assertEqual(result["tensors"]["y"]["shape"], ["n", 6])
        self.assertIn("the declared shape of 'r'", result["assumes"])

    def test_they_fill_in_unknown_dims_and_override_none(self):
        declared = [value("found", [7, "n"])]
        source = simple([node("NonZero", "x", "found")], "found", None, declared, x=["n"])
        self.assertEqual(self.shapes(source, "--trust-declared")["found"], [1, "n"])

    def test_one_that_the_graph_contradicts_is_not_taken(self):
        source = self.reshaped(["n", 6], node("Add", "y w", "z"))
        self.assertEqual(self.shapes(source, "--trust-declared")["y"], ["n", "unk__0"])


class SharedNames(ModelTest):
    SOURCE = simple([node("Concat", "a b", "y", axis=0)], a=["seq", 4], b=["seq", 4])

    def test_one_name_on_two_axes_is_an_assumption(self):
        self.assertEqual(self.infer(self.SOURCE)["assumes"], ["seq >= 1", "seq == b[0] == a[0]"])

    def test_setting_one_axis_parts_them(self):
        result = self.infer(self.SOURCE, "--set", "b[0]=other")
        self.assertEqual(result["assumes"], ["seq >= 1", "other >= 1"])
        self.assertEqual(result["tensors"]["y"]["shape"], ["other + seq", 4])

    def test_a_long_chain_is_cut_short_in_the_report(self):
        source = self.save(simple([], "x0", **{f"x{k}": ["n"] for k in range(40)}))
        self.assertRegex(self.output("infer", source), r"\n  n == x39\[0\] == .{45,60} == \.\.\.\n")
        self.assertIn("x0[0]", self.output("infer", source, "--all"))


class Reasons(ModelTest):
    def reason(self, source):
        result = self.infer(source)
        (name,) = result["tensors"]["y"]["shape"]
        return next(note["reason"] for note in result["unknown"] if note["name"] == name)

    def sized(self, *nodes, **inputs):
        """A tensor whose size is "s", which `nodes` compute."""
        nodes = [node("Shape", "x", "shape"), *nodes, node("ConstantOfShape", "s", "y")]
        return simple(nodes, "y", CONSTANTS, **{"x": ["n"], **inputs})

    def test_data(self):
        nodes = [node("ReduceMax", "x", "top"), node("Cast", "top", "s", to=INT64)]
        self.assertEqual(self.reason(self.sized(*nodes)), "depends on data")

    def test_floats(self):
        nodes = [node("Cast", "shape", "f", to=FLOAT), node("Log", "f", "g")]
        source = self.sized(*nodes, node("Cast", "g", "s", to=INT64))
        self.assertEqual(self.reason(source), "depends on floats that are not known exactly")

    def test_elements_that_come_from_sizes_alone(self):
        nodes = [node("ConstantOfShape", "shape", "zeros"), node("NonZero", "zeros", "found")]
        source = self.sized(*nodes, node("Shape", "found", "s", start=1))
        self.assertEqual(self.reason(source), "depends on elements that are not tracked")

    def test_the_shape_of_a_tensor_of_no_rank(self):
        source = self.sized(node("Gather", "shape zero", "s"), x=None)
        self.assertEqual(self.reason(source), "an input's shape is unknown")

    def test_a_formula_that_grew_too_large(self):
        nodes = []
        for k in range(40):  # each step holds the last one twice
            size, step = f"t{k - 1}" if k else "shape", [f"half{k}", f"third{k}"]
            nodes += [node("Div", [size, "two"], step[0]), node("Div", [size, "three"], step[1])]
            nodes.append(node("Add", step, f"t{k}"))
        source = self.sized(*nodes, node("Identity", "t39", "s"))
        self.assertEqual(self.reason(source), "its formula is too large")

    def test_external_data_that_is_missing(self):
        stored = [external("s", [1], INT64, location="gone.bin")]
        source = model(graph([node("ConstantOfShape", "s", "y")], [], "y", stored))
        self.assertEqual(self.reason(source), "depends on external data that could not be read")

    def test_a_loop_that_ends_by_its_counter(self):
        steps = [node("Mul", "i i", "square"), node("Less", "square size", "more")]
        body = graph(steps, COUNTERS, "more i")
        nodes = [node("Size", "x", "size"), node("Loop", ["", "yes"], "y", body=body)]
        source = model(graph(nodes, [value("x", ["n"])], "y", [tensor("yes", 1, BOOL)]))
        self.assertEqual(self.reason(source), "it changes from one iteration to the next")


class Operators(ModelTest):
    def test_outputs_are_in_the_order_of_the_graph(self):
        source = simple([node("Relu", "x", "a"), node("Relu", "a", "b")], "b x a b", x=["n"])
        self.assertEqual(self.infer(source)["outputs"], ["b", "x", "a", "b"])
        self.assertRegex(self.output("infer", self.save(source)), r"outputs\n  b .*\n  x .*\n  a ")

    def test_a_function_serves_only_a_name_that_the_opset_lacks(self):
        for name, opset, shape in (("Relu", 21, "ab"), ("Gelu", 20, "ab"), ("Gelu", 19, "ba")):
            flip = function(name, "p", "q", [node("Transpose", "p", "q")], extra=b"\x52\x00")
            main = graph([node(name, "x", "y")], [value("x", ["a", "b"])], "y")
            self.assertEqual(self.shapes(model(main, opset, [flip]))["y"], list(shape))

    def test_an_old_prelu_has_a_slope_for_each_channel(self):
        main = graph([node("PRelu", "x s", "y")], [value("x", ["n", 3, "w"]), value("s", [3])], "y")
        self.assertEqual(self.shapes(model(main, 6))["y"], ["n", 3, "w"])
        self.assertEqual(self.requires(model(main, 6)), [])

    def test_a_dft_of_a_matrix_along_its_first_axis(self):
        main = graph([node("DFT", "x n", "y")], [value("x", ["a", "b"])], "y", [tensor("n", 8)])
        self.assertEqual(self.shapes(model(main, 20))["y"], [8, 8, 2])

    def test_mixed_types_give_a_warning(self):
        for op, inputs in (("MatMul", "x w"), ("Sum", "x x w"), ("Where", "c x w")):
            source = simple([node(op, inputs, "y")], x=[2, 2], w=([2, 2], FLOAT16), c=([], BOOL))
            (warning,) = self.infer(source)["warnings"]
            self.assertRegex(warning, rf"\({op}\) cannot load: .* is float32 and .* is float16")
        source = simple([node("Pow", "x w", "y")], x=[2], w=([2], FLOAT16))
        self.assertEqual(self.infer(source)["warnings"], [])

    def test_a_constant_dim_is_traced_through_any_operand(self):
        nodes = [node("Reshape", "x row", "r"), node("Add", "bias r", "y")]
        source = simple(nodes, "y", {"row": [1, -1], "bias": [0.5]}, x=["a", "b"])
        self.assertIn("axis 0\n  1  at r (Reshape)", self.output("explain", self.save(source), "y"))

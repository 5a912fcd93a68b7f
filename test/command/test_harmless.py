"""What a written model keeps as it was, so that it behaves as the original does."""

from model_support import ModelTest, simple
from models import (
    BOOL,
    INT64,
    function,
    graph,
    model,
    node,
    sequence_type,
    shapes,
    tensor,
    tensor_type,
    value,
)

COUNTERS = [value("i", [], INT64), value("go", [], BOOL)]
CONSTANTS = {"zero": [0], "one": [1], "last": [-1]}
# "h" has the shape of "x", which onnxruntime cannot tell.
OPAQUE = [node("Shape", "x", "s"), node("Abs", "s", "a"), node("Reshape", "x a", "h")]


class Declarations(ModelTest):
    def reshaped(self, declared, spec="k"):
        nodes = [node("Reshape", "x t", "r"), node("Relu", "r", "y")]
        return simple(nodes, "y", None, [value("r", declared)], x=[1, "n"], t=([spec], INT64))

    def test_one_that_inference_cannot_judge_stays(self):
        self.assertEqual(shapes(self.written(self.reshaped(["n", 6])))["r"], ["n", 6])
        self.assertEqual(shapes(self.written(self.reshaped(["rows", 6], 2)))["r"], ["rows", 6])

    def test_a_placeholder_gives_way_to_a_label(self):
        written = shapes(self.written(self.reshaped(["unk__7", 6], 2)))
        self.assertEqual([written["r"], written["y"][0]], [["unk__0", 6], "unk__0"])

    def test_no_label_takes_a_name_that_stays(self):
        nodes = [node("Reshape", "x t", "r"), node("NonZero", "x", "y")]
        source = simple(nodes, "y", None, [value("r", ["unk__0"])], x=["n"], t=(["k"], INT64))
        written = shapes(self.written(source))
        self.assertEqual([written["r"], written["y"]], [["unk__0"], [1, "unk__1"]])

    def test_only_a_changed_input_outdates_it(self):
        source = self.reshaped([1, "n"])
        self.assertEqual(shapes(self.written(source, "--set", "n=3"))["r"], [1, "n"])
        self.assertEqual(shapes(self.written(source, "--set", "x[0]=b"))["r"], [None, None])

    def test_the_items_of_a_sequence_keep_theirs(self):
        nodes = [node("Reshape", "x t", "r"), node("SequenceConstruct", "r", "items")]
        declared = value("items", sequence_type(tensor_type(["n", 6])))
        source = simple(nodes, "x", None, [declared], x=["n"], t=(["k"], INT64))
        self.assertIn(declared, self.written(source))

    def test_a_subgraph_that_is_not_inferred_is_left_alone(self):
        decoder = graph([node("Relu", "ids", "out")], [value("ids", ["b"])], [value("out", ["b"])])
        search = node("Search", "x", "y", domain="local", decoder=decoder)
        self.assertIn(search, self.written(simple([search], x=["n"])))

    def test_a_body_keeps_the_shape_of_an_output_of_unknown_rank(self):
        body = graph([node("Squeeze", "e", "o")], [value("e", [1, "d"])], [value("o", ["d"])])
        scan = node("Scan", "x", "y", num_scan_inputs=1, body=body)
        self.assertEqual(shapes(self.written(simple([scan], x=["n", 1, "d"])))["o"], ["d"])


class Hazards(ModelTest):
    def choice(self, then):
        """Runs `then` only for a batch of 1."""
        otherwise = graph([node("Identity", "h", "v")], [], "v")
        test = [node("Gather", "s zero", "batch"), node("Equal", "batch one", "c")]
        choice = node("If", "c", "y", then_branch=graph(then, [], "u"), else_branch=otherwise)
        return simple([*OPAQUE, *test, choice], "y", CONSTANTS, x=["b", 4])

    def test_a_branch_that_cannot_run_is_shown_no_sizes(self):
        source = self.choice([node("Squeeze", "h zero", "r"), node("Unsqueeze", "r zero", "u")])
        written = shapes(self.written(source, "--set", "b=2"))
        self.assertEqual([written["s"], written["h"], written["y"]], [[2], None, [2, 4]])
        self.assertEqual(shapes(self.written(source))["h"], ["b", 4])

    def test_a_branch_that_is_merely_not_taken_costs_nothing(self):
        source = self.choice([node("Relu", "h", "u")])
        self.assertEqual(shapes(self.written(source, "--set", "b=2"))["h"], [2, 4])

    def test_a_branch_with_a_large_constant_is_not_shown_to_be_taken(self):
        for size, shape in ((31, [1, 4]), (32, None)):
            table = node("Constant", [], "table", value=tensor("", [0.5] * size))
            nodes = [table, node("ReduceSum", "table", "sum"), node("Add", "h sum", "u")]
            self.assertEqual(shapes(self.written(self.choice(nodes), "--set", "b=1"))["h"], shape)

    def test_what_a_decided_branch_reads_is_not_shown_to_be_unused(self):
        branches = {
            side: graph([node("Relu", "h", "u")], [], "u")
            for side in ("then_branch", "else_branch")
        }
        nodes = [*OPAQUE, node("Equal", "one one", "c"), node("If", "c", "y", **branches)]
        nodes += [node("Neg", "h", "minus"), node("Shape", "minus", "z")]
        self.assertIsNone(shapes(self.written(simple(nodes, "y z", CONSTANTS, x=[3])))["minus"])

    def test_a_function_whose_branch_alone_reads_its_input(self):
        branch = graph([node("Relu", "a", "u")], [], "u")
        inner = [node("Shape", "a", "s"), node("Cast", "s", "c", to=BOOL)]
        inner += [node("If", "c", "b", then_branch=branch, else_branch=branch)]
        for more, shape in ([], None), ([node("Neg", "a", "minus")], [3]):
            main = graph([*OPAQUE, node("F", "h", "y", domain="local")], [value("x", [3])], "y")
            source = model(main, functions=[function("F", "a", "b", inner + more)])
            self.assertEqual(shapes(self.written(source))["h"], shape)

    def looped(self, declared, limit="m"):
        nodes = [node("Identity", "go", "more"), node("Relu", "h", "o")]
        body = graph(nodes, COUNTERS, ["more", value("o", declared)])
        nodes = [*OPAQUE, node("Size", "x", "size"), node("Loop", [limit, ""], "y", body=body)]
        return simple(nodes, x=[2, 3], m=([], INT64))

    def test_a_loop_that_may_make_no_trip_is_shown_no_more(self):
        for declared in (None, [None, 3]):
            written = shapes(self.written(self.looped(declared)))
            self.assertEqual([written["h"], written["o"]], [None, declared])
        result = self.infer(self.looped(None), "-o", self.folder / "out.onnx")
        self.assertIn("around node 'y' stay as declared", result["warnings"][0])

    def test_a_loop_that_declares_all_or_must_run_costs_nothing(self):
        for source in (self.looped([2, 3]), self.looped(None, "size")):
            written = shapes(self.written(source))
            self.assertEqual([written["h"], written["o"]], [[2, 3], [2, 3]])

    def test_a_node_that_onnxruntime_infers_otherwise_is_shown_no_sizes(self):
        cases = [
            ([1, 1, 2], node("MaxPool", "h", "y", kernel_shape=[3], strides=[2])),
            ([3], node("MatMul", "h w", "y")),
            ([3], node("Concat", "h none", "y", axis=0)),
            ([], node("NonZero", "h", "y")),
        ]
        for shape, last in cases:
            inputs = [value("x", shape), value("w", [4]), value("none", [0, 2])]
            written = shapes(self.written(model(graph([*OPAQUE, last], inputs, "y"))))
            self.assertIsNone(written["h"])

    def test_nor_are_the_nodes_that_it_feeds(self):
        nodes = [node("NonZero", "w", "found"), node("Cast", "found", "f", to=1), *OPAQUE]
        source = simple([*nodes, node("Concat", "f h", "y", axis=1)], x=[1, 3], w=[])
        self.assertIsNone(shapes(self.written(source))["h"])

    def test_a_backward_slice_to_an_open_end_whose_dim_is_fixed_later(self):
        nodes = [*OPAQUE, node("Slice", "h one far zero last", "r"), node("MatMul", "h w", "y")]
        source = simple(nodes, "r y", CONSTANTS | {"far": [2**63 - 1]}, x=["n"], w=[4, 2])
        self.assertIsNone(shapes(self.written(source))["h"])

    def test_a_crop_to_a_negative_size(self):
        for size, shape in (("last", None), ("one", [3])):
            nodes = [*OPAQUE, node("CenterCropPad", ["h", size], "y")]
            self.assertEqual(shapes(self.written(simple(nodes, "y", CONSTANTS, x=[3])))["h"], shape)

    def test_a_size_picked_as_an_int32_for_a_range(self):
        nodes = [*OPAQUE, node("Shape", "h", "t"), node("Cast", "t", "f", to=6)]
        nodes += [node("Gather", "f first", "end"), node("Range", "end end end", "y")]
        self.assertIsNone(shapes(self.written(simple(nodes, "y", {"first": 0}, x=[3, 2])))["h"])

    def test_a_size_picked_as_a_float_for_a_range(self):
        nodes = [*OPAQUE, node("Shape", "h", "t"), node("Cast", "t", "f", to=1)]
        nodes += [node("Gather", "f first", "end"), node("Range", "step end step", "y")]
        source = simple(nodes, "y", {"first": 0, "step": 1.0}, x=[3, 2])
        self.assertIsNone(shapes(self.written(source))["h"])

    def test_reshapes_that_onnxruntime_would_rewrite_wrongly(self):
        nodes = [*OPAQUE, node("Reshape", "h pair", "y")]
        source = simple(nodes, "x", {"pair": [2, 3]}, x=["n"], w=[1])
        self.assertEqual(shapes(self.written(source, "--set", "n=6"))["y"], [2, 3])
        nodes = [
            node("Shape", "w", "s"),
            node("Reshape", "x s", "h"),
            node("Reshape", "h pair", "y"),
        ]
        source = simple(nodes, "x", {"pair": [2, 3]}, x=[6], w=["a", "b"])
        self.assertIsNone(shapes(self.written(source))["y"])

    def test_branches_that_differ_before_opset_11(self):
        branches = {
            "then_branch": graph([node("Relu", "h", "u")], [], "u"),
            "else_branch": graph([node("Relu", "w", "v")], [], "v"),
        }
        inputs = [value("x", [3]), value("w", [4]), value("c", [], BOOL)]
        main = graph([*OPAQUE, node("If", "c", "y", **branches)], inputs, "y")
        self.assertIsNone(shapes(self.written(model(main, 10)))["h"])
        self.assertEqual(shapes(self.written(model(main, 11)))["h"], [3])

    def test_one_scalar_branch_before_opset_13(self):
        branches = {
            "then_branch": graph([node("ReduceMax", "q", "u", keepdims=0)], [], "u"),
            "else_branch": graph([node("Identity", "q", "v")], [], "v"),
        }
        inputs = [value("x", ["n", 3]), value("c", [], BOOL)]
        main = graph([node("Squeeze", "x", "q"), node("If", "c", "y", **branches)], inputs, "y")
        self.assertIsNone(shapes(self.written(model(main, 12)))["u"])
        self.assertEqual(shapes(self.written(model(main, 13)))["u"], [])

    def test_reshapes_by_the_shape_that_a_call_gives(self):
        nodes = [*OPAQUE, node("F", "h", "f", domain="local"), node("Shape", "f", "spec")]
        nodes += [node("Reshape", "x spec", "r"), node("Identity", "r", "i")]
        nodes += [node("Unsqueeze", "i zero", "u"), node("Squeeze", "u", "y")]
        relu = function("F", "a", "b", [node("Relu", "a", "b")])
        source = model(
            graph(nodes, [value("x", [1, 3])], "y", [tensor("zero", [0])]), functions=[relu]
        )
        self.assertIsNone(shapes(self.written(source))["y"])

    def test_a_duplicate_of_a_spared_value(self):
        nodes = [*OPAQUE, node("Relu", "h", "r"), node("Relu", "h", "same"), node("Neg", "h", "z")]
        nodes += [node("CenterCropPad", "r last", "y")]
        written = shapes(self.written(simple(nodes, "y same z", CONSTANTS, x=[3])))
        self.assertEqual([written["same"], written["z"]], [None, [3]])

    def test_a_false_declaration_before_a_spared_value(self):
        nodes = [
            node("Relu", "x", "r"),
            node("Neg", "r", "h"),
            node("CenterCropPad", "h last", "y"),
        ]
        source = simple(nodes, "y", CONSTANTS, [value("r", [4]), value("h", [None])], x=["n"])
        self.assertEqual(shapes(self.written(source))["r"], [4])

    def test_a_reduction_of_a_transpose_that_may_be_empty(self):
        for op, shape in ("Transpose", None), ("Neg", [0, 0]):
            nodes = [node(op, "x", "t"), node("ReduceSum", "t last", "y")]
            self.assertEqual(
                shapes(self.written(simple(nodes, "y", CONSTANTS, x=[0, 0])))["y"], shape
            )

    def test_a_copy_of_a_spared_value(self):
        nodes = [*OPAQUE, node("Identity", "h", "same"), node("CenterCropPad", "h last", "y")]
        self.assertIsNone(shapes(self.written(simple(nodes, "y same", CONSTANTS, x=[3])))["same"])

    def test_reshapes_by_a_shape_that_is_spared(self):
        nodes = [*OPAQUE, node("Shape", "h", "spec"), node("Reshape", "x spec", "r")]
        nodes += [node("Squeeze", "r", "y"), node("CenterCropPad", "h last", "z", axes=[1])]
        for kept, shape in (nodes, None), (nodes[:-1], [3]):
            self.assertEqual(
                shapes(self.written(simple(kept, "y", CONSTANTS, x=[1, 3])))["y"], shape
            )

    def test_an_einsum_whose_first_size_is_later_found_to_be_one(self):
        nodes = [
            *OPAQUE,
            node("Einsum", "h w", "y", equation="i,i->i"),
            node("Squeeze", "h zero", "z"),
        ]
        written = shapes(self.written(simple(nodes, "y z", CONSTANTS, x=["n"], w=[4])))
        self.assertIsNone(written["h"])

    def test_a_gathered_k(self):
        for k, shape in (("gathered", None), ("one", [3])):
            nodes = [*OPAQUE, node("Gather", "s zero", "gathered"), node("TopK", ["h", k], "y i")]
            constants = [tensor(name, elements) for name, elements in CONSTANTS.items()]
            source = model(graph(nodes, [value("x", [3])], "y", constants))
            self.assertEqual(shapes(self.written(source))["h"], shape)

    def test_a_tensor_that_is_always_empty(self):
        for start, shape in (("one", None), ("zero", [1, 2])):
            nodes = [*OPAQUE, node("Slice", ["h", start, "one"], "e"), node("Add", "e e", "y")]
            self.assertEqual(
                shapes(self.written(simple(nodes, "y", CONSTANTS, x=[1, 2])))["h"], shape
            )

    def test_an_empty_tensor_that_is_reshaped_or_made_by_expand(self):
        empty = [*OPAQUE, node("Slice", "h one one", "e")]
        for nodes in (
            [*empty, node("Reshape", "e last", "y")],
            [*OPAQUE, node("Expand", "h zero", "y")],
        ):
            source = simple(nodes, "y", CONSTANTS, x=[1])
            self.assertIsNone(shapes(self.written(source))["h"])

    def test_a_concat_of_parts_that_may_be_declared_unlike(self):
        nodes = [*OPAQUE, node("Reshape", "x spec", "r"), node("Concat", "h r", "y", axis=0)]
        for declared, shape in ([value("r", [6, 0])], None), ([], ["n", 3]):
            source = simple(nodes, "y", None, declared, x=["n", 3], spec=(["k"], INT64))
            self.assertEqual(shapes(self.written(source))["h"], shape)

    def test_a_spec_that_may_copy_a_zero(self):
        nodes = [*OPAQUE, node("Shape", "h", "rest", start=1)]
        nodes += [node("Concat", "zero rest", "spec", axis=0), node("Reshape", "x spec", "y")]
        source = self.save(simple(nodes, "y", CONSTANTS, x=["b", "c"]), "source.onnx")
        out = self.folder / "out.onnx"
        for low, shape in ((0, None), (1, ["b", "c"])):
            self.output("infer", source, "--range", f"b={low}:", "-o", out)
            self.assertEqual(shapes(out.read_bytes())["h"], shape)

    def test_a_gather_by_a_range_that_starts_below_zero(self):
        for start, shape in ((-1, None), (0, [3])):
            nodes = [*OPAQUE, node("Range", "start end step", "r"), node("Gather", "h r", "y")]
            source = simple(nodes, "y", {"start": start, "end": 2, "step": 1}, x=[3])
            self.assertEqual(shapes(self.written(source))["h"], shape)

    def test_a_decided_branch_that_alone_reads_a_value(self):
        branches = {f"{k}_branch": graph([node("Relu", "h", k)], [], k) for k in ("then", "else")}
        nodes = [*OPAQUE, node("Shape", "h", "t"), node("Equal", "t one", "c")]
        nodes += [node("If", "c", "y", **branches)]
        self.assertIsNone(shapes(self.written(simple(nodes, "y", CONSTANTS, x=[1])))["h"])
        shared = simple([*nodes, node("Neg", "h", "z")], "y z", CONSTANTS, x=[1])
        self.assertEqual(shapes(self.written(shared))["h"], [1])

    def test_a_function_that_declares_a_false_shape(self):
        for declared, shape in (([2], None), ([2, 3], [2, 3])):
            branch = graph([node("Relu", "p", "u")], [], [value("u", declared)])
            body = [node("If", "c", "q", then_branch=branch, else_branch=branch)]
            nodes = [*OPAQUE, node("Pick", "h c", "y", domain="local")]
            main = graph(nodes, [value("x", [2, 3]), value("c", [], BOOL)], "y")
            source = model(main, functions=[function("Pick", "p c", "q", body)])
            self.assertEqual(shapes(self.written(source))["h"], shape)

    def test_a_decided_branch_in_a_subgraph_whose_shape_is_read(self):
        inner = {f"{k}_branch": graph([node("Neg", "x", k)], [], k) for k in ("then", "else")}
        for reader, shape in (("Shape", None), ("Relu", [2])):
            nodes = [node("Less", "zero one", "t"), node("If", "t", "h", **inner)]
            branch = graph([*nodes, node(reader, "h", "u")], [], "u")
            other = graph([node(reader, "x", "v")], [], "v")
            choice = node("If", "c", "y", then_branch=branch, else_branch=other)
            source = simple([choice], "y", CONSTANTS, x=[2], c=([], BOOL))
            self.assertEqual(shapes(self.written(source))["h"], shape)

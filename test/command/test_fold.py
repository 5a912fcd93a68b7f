"""What `symdim fold` writes. test/oracle runs the results beside the originals."""

import struct

from model_support import ModelTest, simple
from models import (
    BOOL,
    INT64,
    external,
    field,
    find,
    graph,
    model,
    node,
    shapes,
    tensor,
    text,
    value,
    weights,
)

LISTS = {"zero": [0], "one": [1], "two": [2], "three": [3], "last": [-1], "far": [2**62]}
SIZES = [node("Shape", "x", "s"), node("Gather", "s zero", "b"), node("Gather", "s one", "n")]
COUNTERS = [value("i", [], INT64), value("go", [], BOOL)]


def operators(data):
    return [text(each) for each in find(data, 7, 1, 4)]


def operand(data, op, index):
    """The elements of the integer initializer that the first such node reads."""
    name = find(find(data, 7, 1)[operators(data).index(op)], 1)[index]
    (raw,) = [find(each, 9)[0] for each in find(data, 7, 5) if find(each, 8) == [name]]
    return list(struct.unpack(f"<{len(raw) // 8}q", raw))


def concat(parts, output="spec"):
    return node("Concat", parts, output, axis=0)


class FoldTest(ModelTest):
    def folded(self, source, *words):
        """The folded model, having checked that folding it again changes nothing."""
        first, second = self.folder / "first.onnx", self.folder / "second.onnx"
        self.report = self.json("fold", self.path(source), "-o", first, *words)
        self.output("fold", first, "-o", second, *[w for w in words if w.startswith("--range")])
        self.assertEqual(first.read_bytes(), second.read_bytes())
        return first.read_bytes()

    def fold(self, nodes, shape, *words, outputs="y", **more):
        constants = LISTS | more.pop("constants", {})
        return self.folded(simple(nodes, outputs, constants, x=shape, **more), *words)


class Specs(FoldTest):
    def test_a_reshape_copies_dims_and_leaves_one_open(self):
        nodes = [*SIZES, node("Mul", "n two", "m"), concat("b m three")]
        result = self.fold([*nodes, node("Reshape", "x spec", "y")], ["b", "n", 6])
        self.assertEqual(operators(result), ["Reshape"])
        self.assertEqual(operand(result, "Reshape", 1), [0, -1, 3])
        self.assertEqual(shapes(result)["y"], ["b", "2*n", 3])

    def test_no_entry_is_left_open_beside_a_dim_that_may_be_zero(self):
        nodes = [*SIZES, node("Mul", "n two", "m"), concat("b m three")]
        result = self.fold([*nodes, node("Reshape", "x spec", "y")], ["b", "n", 6], "--range=b=0:")
        self.assertIn("Shape", operators(result))

    def test_a_slice_counts_from_the_end(self):
        nodes = [*SIZES, node("Sub", "n one", "start"), node("Slice", "x start n one", "y")]
        result = self.fold(nodes, ["b", "n"], "--range=n=1:")
        self.assertEqual(operators(result), ["Slice"])
        self.assertEqual([operand(result, "Slice", k) for k in (1, 2)], [[-1], [2**63 - 1]])

    def test_an_expand_names_only_what_it_stretches(self):
        nodes = [*SIZES, concat("b three"), node("Expand", "x spec", "y")]
        self.assertEqual(operand(self.fold(nodes, ["b", 1]), "Expand", 1), [1, 3])

    def test_a_formula_is_computed_once_from_the_input(self):
        nodes = [node("Relu", "x", "h")]
        for name, source in ("y", "x"), ("z", "h"):
            nodes += [node("Shape", source, f"s{name}"), node("Abs", f"s{name}", f"a{name}")]
            nodes += [node("Expand", [f"k{name}", f"a{name}"], name)]
        result = self.fold(nodes, ["b", "n"], outputs="y z", constants={"ky": 1.0, "kz": 2.0})
        self.assertEqual(operators(result), ["Shape", "Expand", "Expand"])

    def test_with_all_sizes_set_no_arithmetic_is_left(self):
        nodes = [node("Size", "x", "size"), node("Cast", "size", "real", to=1)]
        nodes += [node("Range", "i0 size i1", "y"), node("Range", "f0 real f1", "z")]
        nodes += [node("Cast", "y", "w", to=1), node("Sum", "x w z", "out")]
        constants = {"i0": 0, "i1": 1, "f0": 0.0, "f1": 1.0}
        result = self.fold(nodes, ["n"], "--set", "n=1000", outputs="out", constants=constants)
        self.assertEqual(operators(result), ["Sum"])
        expected = struct.pack("<1000f", *range(1000))
        self.assertEqual(find(result, 7, 5, 9), [expected])


class IdleNodes(FoldTest):
    def between(self, nodes, shape=("b", 4), **more):
        wrapped = [node("Relu", "x", "p"), *nodes, node("Neg", "q", "y")]
        return operators(self.fold(wrapped, list(shape), **more))[1:-1]

    def test_those_that_hand_on_their_input_go(self):
        constants = {"ones": [1, 1], "zeros": [0] * 4, "unit": 1.0}
        for nodes in (
            [node("Identity", "p", "q")],
            [node("Cast", "p", "q", to=1)],
            [node("Cast", "p", "wide", to=11), node("Cast", "wide", "q", to=1)],
            [node("Shape", "p", "s"), node("Reshape", "p s", "q")],
            [node("Expand", "p ones", "q")],
            [node("Tile", "p ones", "q")],
            [node("Pad", "p zeros", "q")],
            [node("Slice", "p zero far one", "q")],
            [node("Concat", "p", "q", axis=0)],
            [node("Mul", "unit p", "q")],
            [node("Less", "one zero", "c"), node("Where", "c x p", "q")],
        ):
            with self.subTest(nodes):
                self.assertEqual(self.between(nodes, constants=constants), [])

    def test_those_that_only_keep_the_shape_stay(self):
        constants = {"shift": [0, 1, 0, -1], "nothing": 0.0, "before": [-(2**62)]}
        for nodes in (
            [node("Slice", "p last before one last", "q")],
            [node("Pad", "p shift", "q")],
            [node("Add", "p nothing", "q")],
            [node("Cast", "p", "narrow", to=10), node("Cast", "narrow", "q", to=1)],
        ):
            with self.subTest(nodes):
                self.assertEqual(len(self.between(nodes, constants=constants)), len(nodes))

    def test_a_chain_becomes_the_shortest_equal_one(self):
        nodes = [node("Reshape", "p merge", "a"), node("Transpose", "a", "t", perm=[0, 2, 1])]
        nodes += [node("Reshape", "t split", "q")]
        constants = {"merge": [-1, 3, 4], "split": [-1, 2, 4, 3]}
        self.assertEqual(self.between(nodes, ["b", 2, 3, 4], constants=constants), ["Transpose"])
        there = node("Transpose", "p", "t", perm=[1, 2, 0])
        back = node("Transpose", "t", "q", perm=[2, 0, 1])
        self.assertEqual(self.between([there, back], ["a", "b", "c"]), [])

    def test_repeated_slices_are_gathered(self):
        nodes = [node("Unsqueeze", "x two", "u"), node("Expand", "u twice", "e")]
        constants = {"twice": [1, 1, 2, 1], "merge": [0, 6, 4]}
        result = self.fold(
            [*nodes, node("Reshape", "e merge", "y")], ["b", 3, 4], constants=constants
        )
        self.assertEqual(operand(result, "Gather", 1), [0, 0, 1, 1, 2, 2])

    def test_duplicates_and_dead_nodes_go_but_not_random_or_unknown_ones(self):
        for op, domain, count in ("Exp", None, 1), ("RandomNormalLike", None, 3), ("F", "local", 3):
            nodes = [node(op, "p", name, domain=domain) for name in ("a", "b", "dead")]
            self.assertEqual(self.between([*nodes, node("Sum", "a b", "q")]).count(op), count)


class Promises(FoldTest):
    def test_a_node_that_enforces_a_condition_stays(self):
        nodes = [node("Reshape", "x pairs", "r"), node("Shape", "r", "y")]
        result = self.fold(nodes, ["n"], constants={"pairs": [-1, 2]})
        self.assertEqual(self.requires(result), ["n % 2 == 0"])

    def test_so_does_a_gather_whose_result_may_be_empty(self):
        nodes = [node("Gather", "x two", "g", axis=1), node("Shape", "g", "y")]
        self.assertEqual(self.requires(self.fold(nodes, ["b", "n"])), ["n >= 3"])

    def test_a_later_condition_justifies_no_earlier_rewrite(self):
        nodes = [node("Slice", "x zero three", "head"), node("Concat", "head x", "both", axis=0)]
        result = self.fold(
            [*nodes, node("Reshape", "both six", "y")], ["n"], constants={"six": [6]}
        )
        self.assertIn("Slice", operators(result))
        self.assertIn("(Reshape)", self.error("infer", self.path(result), "--set=n=4", status=1))

    def test_a_dim_may_be_zero_unless_that_empties_an_output(self):
        nodes = [node("Slice", "past zero one", "first"), concat("first x", "y")]
        result = self.fold(nodes, ["seq", "b"], past=["past", "b"])
        self.assertEqual(shapes(result)["first"], ["min(past, 1)", "b"])
        self.assertEqual([each for each in self.report["assumes"] if ">=" in each], ["b >= 1"])
        self.assertEqual(find(result, 14, 1), [b"symdim.assumes"])
        self.assertEqual(text(find(result, 14, 2)[0]).split("\n"), self.report["assumes"])

    def test_a_declared_shape_is_not_trusted(self):
        nodes = [node("F", "x", "h", domain="local"), node("Shape", "h", "y")]
        source = simple(nodes, "y", None, [value("h", [2])], x=["n"])
        self.assertIn("Shape", operators(self.folded(source)))
        self.output("fold", self.path(source), "--trust-declared", "-o", self.folder / "out.onnx")
        self.assertNotIn("Shape", operators((self.folder / "out.onnx").read_bytes()))

    def test_an_initializer_that_may_be_fed_is_no_constant(self):
        nodes = [node("Abs", "k", "spec"), node("Reshape", "x spec", "y")]
        main = graph(nodes, [value("x", [6]), value("k", [2], INT64)], "y", [tensor("k", [2, 3])])
        result = self.folded(model(main))
        self.assertEqual(operators(result), ["Abs", "Reshape"])
        self.assertEqual(find(result, 7, 5, 8), [b"k"])

    def test_outputs_keep_their_names_and_order(self):
        nodes = [node("Relu", "x", "h"), node("Identity", "h", "z"), node("Identity", "h", "y")]
        result = self.fold([*nodes, node("Identity", "x", "w")], ["n"], outputs="z w y z")
        self.assertEqual(find(result, 7, 12, 1), [b"z", b"w", b"y", b"z"])
        self.assertEqual(sorted(operators(result)), ["Identity", "Identity", "Relu"])

    def test_weights_are_carried_and_unused_ones_dropped(self):
        data = bytes(range(256)) * 64
        stored = [weights(name, [4096], extra=field(9, data)) for name in ("w", "unused")]
        stored.append(external("e", [4096], location="w.bin"))
        nodes = [node("Identity", "w", "v"), node("Sum", "x v e", "y")]
        self.save(data, "in/w.bin")
        source = self.save(model(graph(nodes, [value("x", [4096])], "y", stored)), "in/m.onnx")
        self.assertEqual(find(self.folded(source), 7, 5), [stored[0], stored[2]])
        self.assertEqual((self.folder / "w.bin").read_bytes(), data)

    def test_before_ir_4_a_constant_is_a_node(self):
        nodes = [node("Shape", "x", "s"), node("Abs", "s", "a"), node("Expand", "k a", "y")]
        main = graph(nodes, [value("x", [2]), value("k", [])], "y")
        result = self.folded(model(main, 9, extra=field(1, 3)))
        self.assertEqual(operators(result), ["Constant", "Expand"])

    def test_a_model_with_training_graphs_is_refused(self):
        source = model(
            graph([node("Relu", "x", "y")], [value("x", [2])], "y"), extra=field(20, b"")
        )
        self.assertIn("training graphs", self.error("fold", self.path(source)))

    def test_the_report(self):
        nodes = [*SIZES, node("Identity", "x", "h"), concat("n b"), node("Reshape", "h spec", "y")]
        report = self.output("fold", self.path(simple(nodes, "y", LISTS, x=["b", "n"])), "--all")
        self.assertRegex(report, r"^6 nodes -> 3\nassumes\n  b >= 1, n >= 1\nremoved\n")
        self.assertIn("1  nodes that did nothing\n", report)
        self.assertRegex(report, r"kept\n.*\(Shape\)\n +'.*' needs \[")


class Extremes(FoldTest):
    def test_an_unused_node_of_unknown_shapes_stays(self):
        nodes = [node("Squeeze", "x", "q"), node("Shape", "q", "s"), node("Gather", "s one", "k")]
        nodes += [node("Div", "k three", "third"), concat("zero third three")]
        nodes += [node("Reshape", "q spec", "unused"), node("Size", "x", "y")]
        self.assertIn("Reshape", operators(self.fold(nodes, ["c", "b", 3])))

    def test_unknowns_are_numbered_from_zero(self):
        result = self.fold([node("Identity", "x", "i"), node("NonZero", "i", "y")], ["b"])
        self.assertEqual(shapes(result)["y"], [1, "unk__0"])

    def test_a_formula_whose_part_is_longer_than_the_whole(self):
        nodes = [*SIZES, node("Sub", "n two", "rest"), concat("two rest", "parts")]
        nodes += [node("Split", "x parts", "left right", axis=2), node("Squeeze", "right", "q")]
        nodes += [node("Reshape", "q spec", "r"), node("Shape", "r", "y", start=1, end=2)]
        constants = {"spec": [0, 0, -1]}
        self.fold(nodes, ["b", "n", "n", 2], "--range=b=0:", constants=constants)
        self.assertLess(self.report["nodes"]["after"], self.report["nodes"]["before"])


class BesideOnnxruntime(FoldTest):
    def test_a_range_that_may_end_below_zero_is_kept_from_its_gather(self):
        for op, stays in ("Sub", True), ("Min", False):
            nodes = [*SIZES, node(op, "b n", "k"), node("Squeeze", "k", "end")]
            nodes += [node("Range", "from end step", "r"), node("Tile", "r one", "same")]
            nodes += [node("Gather", "x same", "y")]
            result = self.fold(nodes, ["b", "n"], constants={"from": 0, "step": 1})
            self.assertEqual("Tile" in operators(result), stays)

    def test_ranges_that_index_a_last_axis_are_not_shared(self):
        for axis, ranges in (1, 2), (0, 1):
            nodes = [*SIZES, node("Min", "b n", "least"), node("Squeeze", "least", "end")]
            for k in "xw":
                nodes += [node("Range", "from end step", f"r{k}")]
                nodes += [node("Gather", f"{k} r{k}", f"y{k}", axis=axis)]
            constants = {"from": 0, "step": 1}
            result = self.fold(
                nodes, ["b", "n"], outputs="yx yw", constants=constants, w=["b", "n"]
            )
            self.assertEqual(operators(result).count("Range"), ranges)

    def test_a_transpose_is_kept_from_a_pad_with_axes(self):
        for inputs, stays in (["same", "two_pads", "", "one"], True), ("same all_pads", False):
            nodes = [node("Transpose", "x", "t"), node("Tile", "t ones", "same")]
            constants = {"ones": [1, 1], "two_pads": [1, 2], "all_pads": [0, 1, 0, 2]}
            result = self.fold([*nodes, node("Pad", inputs, "y")], ["b", "n"], constants=constants)
            self.assertEqual("Tile" in operators(result), stays)

    def test_a_where_stays_that_may_drop_the_sign_of_a_zero(self):
        for test, stays in ("Less", True), ("Greater", False):
            nodes = [node(test, "zero one", "c"), node("Neg", "x", "minus")]
            result = self.fold([*nodes, node("Where", "c minus minus", "y")], ["b"])
            self.assertEqual("Where" in operators(result), stays)

    def test_no_constant_one_is_divided_by_a_size(self):
        nodes = [*SIZES, node("Div", "b n", "q"), node("Mul", "q three", "y")]
        self.assertEqual(
            operators(self.fold(nodes, [1, "n"], "--range=n=1:"))[:2], ["Shape", "Gather"]
        )
        self.assertEqual(operators(self.fold(nodes, [1, 1, "n"])), ["Constant"])
        self.assertEqual(operand(self.fold(nodes, [2, "n"], "--range=n=1:"), "Div", 0), [2])

    def test_a_tensor_that_turns_out_empty_becomes_no_initializer(self):
        nodes = [node("NonMaxSuppression", "x scores one", "kept")]
        nodes += [node("Slice", "kept zero end", "none"), node("Add", "kept none", "y")]
        result = self.fold(nodes, [1, "n", 4], constants={"end": [-3]}, scores=[1, 1, "n"])
        self.assertIn("Slice", operators(result))

    def test_an_empty_tensor_keeps_all_its_readers(self):
        nodes = [*SIZES, node("Slice", "x b b", "e"), node("Neg", "e", "y")]
        result = self.fold([*nodes, node("Abs", "e", "unused")], ["b", "n"])
        self.assertIn("Abs", operators(result))

    def test_a_graph_with_a_misjudged_node_stays_whole(self):
        for axis, stays in ("last", True), ("one", False):
            nodes = [node("Compress", "x mask", "c", axis=0), node("Tile", "c ones", "t")]
            nodes += [node("ReduceMax", ["t", axis], "m", keepdims=0), node("Shape", "m", "y")]
            nodes += [node("Abs", "x", "unused")]
            result = self.fold(nodes, ["b", 4], constants={"ones": [1, 1]}, mask=(["b"], BOOL))
            self.assertEqual("Abs" in operators(result), stays)

    def test_an_output_does_not_lend_its_name_to_a_spared_value(self):
        nodes = [*SIZES, node("Slice", "x b b", "e"), node("Neg", "e", "minus")]
        result = self.fold([*nodes, node("Identity", "minus", "y")], ["b", "n"])
        self.assertEqual(operators(result)[-2:], ["Neg", "Identity"])

    def test_a_folded_model_still_serves_the_sizes_that_it_did(self):
        first = self.fold([node("Relu", "x", "y")], ["b"], "--range=b=0:")
        self.assertEqual(self.json("fold", self.path(first))["assumes"], [])


class ControlFlow(FoldTest):
    def test_a_branch_that_expands_to_nothing_is_not_inlined(self):
        then = graph([node("Shape", "w", "s"), node("Expand", "x s", "u")], [], "u")
        other = graph([node("Identity", "x", "v")], [], "v")
        nodes = [
            node("Less", "zero one", "c"),
            node("If", "c", "y", then_branch=then, else_branch=other),
        ]
        for size, stays in (0, True), (2, False):
            result = self.fold(nodes, [1], f"--set=n={size}", w=["n"])
            self.assertEqual("If" in operators(result), stays)

    def choice(self):
        then = graph([node("Relu", "x", "t"), node("Identity", "t", "u")], [], "u")
        otherwise = graph([node("Neg", "x", "t")], [], "t")
        nodes = [*SIZES, node("Greater", "b three", "c")]
        nodes += [node("If", "c", "t0", then_branch=then, else_branch=otherwise)]
        return [*nodes, node("Exp", "t0", "t"), node("Add", "t t0", "y")]

    def test_a_decided_branch_is_inlined(self):
        for size, first in ("b=4:", "Relu"), ("b=1:3", "Neg"):
            result = self.fold(self.choice(), ["b", "n"], f"--range={size}")
            self.assertEqual(operators(result), [first, "Exp", "Add"])

    def test_an_open_branch_is_folded_inside(self):
        result = self.fold(self.choice(), ["b", "n"])
        self.assertEqual(sorted(find(result, 7, 1, 5, 6, 1, 4)), [b"Neg", b"Relu"])

    def test_a_loop_of_no_trips_is_removed(self):
        body = graph([node("Neg", "v", "w")], [*COUNTERS, "v"], "go w")
        nodes = [node("Loop", ["trips", "", "x"], "h", body=body), node("Relu", "h", "y")]
        for trips, kept in (0, ["Relu"]), (1, ["Loop", "Relu"]):
            self.assertEqual(operators(self.fold(nodes, ["n"], constants={"trips": trips})), kept)

    def test_the_subgraph_of_an_unknown_operator_is_left_alone(self):
        inner = graph([node("Identity", "h", "out")], [value("x", ["b"])], "out")
        search = node("Search", "x", "y", domain="local", decoder=inner)
        result = self.fold([node("Relu", "x", "r"), node("Identity", "r", "h"), search], ["n"])
        self.assertIn(search, result)
        self.assertEqual(find(result, 7, 1, 2), [b"h", b"y"])

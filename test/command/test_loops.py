"""Closed forms, trip counts and conditions of loops, against the same loops in Python."""

from model_support import ModelTest
from models import BOOL, FLOAT, INT32, INT64, graph, model, node, tensor, value

SIZES = range(1, 26)
END = 2**63 - 1
NUMBERS = {"0": 0, "1": 1, "2": 2, "3": 3, "end": END}
CONSTANTS = [tensor(name, number) for name, number in NUMBERS.items()]
CONSTANTS += [tensor(f"[{name}]", [number]) for name, number in NUMBERS.items()]
CONSTANTS += [tensor("[-6]", [-6]), tensor("yes", 1, BOOL)]
CONSTANTS += [tensor(f"{number}i", number, INT32) for number in range(4)]
SIZES_OF_INPUTS = [node("Size", "x", "n"), node("Size", "w", "k")]


def body(nodes, carried, outputs):
    counters = [value("i", [], INT64), value("go", [], BOOL)]
    return graph(nodes, [*counters, *carried.split()], outputs)


def looped(nodes, outputs="y"):
    inputs = [value("x", ["n"]), value("w", ["k"])]
    return model(graph([*SIZES_OF_INPUTS, *nodes], inputs, outputs, CONSTANTS))


def k_trips(steps, initial="x"):
    """A loop of k - 1 trips that takes "v" to "next"."""
    loop = node("Loop", ["trips", "yes", initial], "y", body=body(steps, "v", "go next"))
    return [node("Sub", "k 1", "trips"), loop]


class TripCounts(ModelTest):
    def count(self, stride, test, limit="end", *words):
        """The trips of `t = 0; while t < n: t += stride`, with `test` giving the condition."""
        steps = [node("Add", f"t {stride}i", "next"), *test, node("Identity", "w", "each")]
        nodes = [
            node("Cast", "n", "n32", to=INT32),
            node("Loop", [limit, "yes", "0i"], "last y", body=body(steps, "t", "more next each")),
        ]
        return self.shapes(looped(nodes), *words)["y"][0]

    def test_a_counter_with_any_stride(self):
        for stride in 1, 2, 3:
            trips = self.count(stride, [node("Less", "next n32", "more")])
            self.assert_formula(trips, lambda n, s=stride: len(range(0, n, s)), n=SIZES)

    def test_a_comparison_of_floats_and_a_limit(self):
        casts = [node("Cast", name, f"{name}f", to=FLOAT) for name in ("next", "n32")]
        trips = self.count(1, [*casts, node("Less", "nextf n32f", "more")], "k")
        self.assert_formula(trips, lambda n, k: len(range(n)[:k]), n=SIZES, k=SIZES)

    def test_a_counter_that_may_miss_its_end_is_not_counted(self):
        test = [node("Equal", "next n32", "same"), node("Not", "same", "more")]
        self.assertEqual(self.count(1, test), "n")
        self.assertEqual(self.count(2, test), "unk__0")
        self.assertEqual(self.count(2, test, "end", "--set", "n=40"), 20)

    def test_growing_until_a_size(self):
        steps = [node("Concat", "v w", "next", axis=0), node("Size", "next", "now")]
        steps += [node("Less", "now n", "more")]
        loop = node("Loop", ["", "start", "w"], "y", body=body(steps, "v", "more next"))
        (size,) = self.shapes(looped([node("Less", "k n", "start"), loop]))["y"]
        self.assert_formula(size, lambda n, k: -(-n // k) * k, n=SIZES, k=SIZES)


class Forms(ModelTest):
    def check(self, steps, wanted):
        """`wanted` takes a size through trip i."""

        def run(n, k):
            size = n
            for i in range(k - 1):
                size = wanted(size, i, n, k)
            return size

        (formula,) = self.shapes(looped(k_trips(steps)))["y"]
        self.assert_formula(formula, run, n=SIZES, k=SIZES)

    def test_a_dim_that_settles(self):
        self.check([node("Neg", "w", "next")], lambda size, i, n, k: k)

    def test_shrinking_to_nothing(self):
        self.check([node("Slice", "v [2] [end]", "next")], lambda size, i, n, k: max(size - 2, 0))

    def test_growing_up_to_a_cap(self):
        steps = [node("Slice", "x [0] [1]", "one"), node("Concat", "v one", "all", axis=0)]
        steps += [node("Slice", "all [-6] [end]", "next")]
        self.check(steps, lambda size, i, n, k: min(size + 1, 6))

    def test_chunks_of_which_the_last_is_cut_short(self):
        steps = [node("Mul", "i [3]", "from"), node("Add", "from [3]", "to")]
        steps += [node("Slice", "x from to", "chunk"), node("Concat", "v chunk", "next", axis=0)]
        self.check(steps, lambda size, i, n, k: size + len(range(n)[3 * i : 3 * i + 3]))

    def test_a_step_that_grows(self):
        steps = [node("Range", "0 i 1", "places"), node("Cast", "places", "more", to=FLOAT)]
        self.check(
            [*steps, node("Concat", "v more", "next", axis=0)], lambda size, i, n, k: size + i
        )

    def test_values_that_trade_places(self):
        loop = node("Loop", "k yes x w", "y z", body=body([], "a b", "go b a"))
        (size,) = self.shapes(looped([loop]))["y"]
        self.assert_formula(size, lambda n, k: k if k % 2 else n, n=SIZES, k=SIZES)

    def test_with_no_form_the_trips_are_followed_once_they_are_known(self):
        source = looped(k_trips([node("Slice", "v [0] [end] [0] [2]", "next")]))
        self.assertEqual(self.shapes(source)["y"], ["unk__0"])
        self.assertEqual(self.shapes(source, "--set", f"n={2**40},k=31")["y"], [1024])

    def test_chunks_that_are_collected_in_a_sequence(self):
        steps = [node("Mul", "i [3]", "from"), node("Add", "from [3]", "to")]
        steps += [node("Slice", "x from to", "chunk"), node("SequenceInsert", "v chunk", "next")]
        nodes = [node("SequenceEmpty", "", "none"), *k_trips(steps, "none")]
        nodes += [node("ConcatFromSequence", "y", "z", axis=0)]
        (size,) = self.shapes(looped(nodes, "z"))["z"]
        self.assert_formula(size, lambda n, k: min(n, 3 * (k - 1)), n=SIZES, k=SIZES[1:])


class Conditions(ModelTest):
    def condition(self, nodes):
        return " and ".join(f"({text})" for text in self.requires(looped(nodes)))

    def test_what_the_last_trip_needs(self):
        steps = [node("Gather", "x i", "unused"), node("Neg", "v", "next")]
        self.assert_formula(
            self.condition(k_trips(steps)), lambda n, k: k - 1 <= n, n=SIZES, k=SIZES
        )

    def test_what_the_first_trip_needs(self):
        steps = [node("Gather", "v 3", "unused"), node("Concat", "v v", "next", axis=0)]
        found = self.condition(k_trips(steps))
        self.assert_formula(found, lambda n, k: k == 1 or n > 3, n=SIZES, k=SIZES)

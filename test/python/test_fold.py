import tempfile
from pathlib import Path

from support import DATA, ContextTest, declaration, field

import symdim

MODEL = DATA / "control.onnx"


class FoldTest(ContextTest):
    def test_the_report_adds_up(self):
        folding = symdim.fold(MODEL)
        self.assertEqual(folding.before, len(symdim.Model(MODEL).nodes))
        self.assertEqual(folding.after, len(symdim.Model(folding.data).nodes))
        self.assertLess(folding.after, folding.before)
        removed = sum(folding.removed.values())
        self.assertEqual(folding.before - removed + folding.added, folding.after)
        self.assertIn("Shape", [note.operator for note in folding.kept])

    def test_bytes_and_a_file_get_the_same(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "folded.onnx")
            self.assertIsNone(symdim.fold(MODEL, path).data)
            self.assertEqual(path.read_bytes(), symdim.fold(MODEL.read_bytes()))
        self.assertRaises(symdim.FileError, symdim.fold, MODEL, "")

    def test_sizes_decide_a_branch(self):
        operators = [
            node.operator for node in symdim.Model(symdim.fold(MODEL, sizes={"n": 4}).data).nodes
        ]
        self.assertNotIn("If", operators)
        self.assertNotIn("Shape", operators)

    def test_a_dim_may_be_zero_unless_a_range_says_otherwise(self):
        shape = field(1, field(1, "x"), field(2, "y"), field(4, "Shape"))
        main = field(7, shape, declaration(11, "x", ["n"]), field(12, field(1, "y")))
        source = field(1, 8) + main + field(8, field(2, 17))
        self.assertEqual(symdim.Model(source).fold().assumes, ())
        self.assertEqual(symdim.Model(source, ranges={"n": (1, None)}).fold().assumes, ("n >= 1",))

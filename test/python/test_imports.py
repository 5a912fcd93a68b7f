import ast
import unittest
from graphlib import TopologicalSorter

from support import ROOT


def imported_by(path):
    """The package's modules that a file names, even if only for a type checker."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            yield from [node.module] if node.module else (alias.name for alias in node.names)


class ImportTest(unittest.TestCase):
    def test_no_modules_import_each_other_in_a_circle(self):
        files = (ROOT / "lib/python/symdim").glob("*.py")
        graph = {path.stem: set(imported_by(path)) for path in files}
        order = list(TopologicalSorter(graph).static_order())  # raises CycleError
        self.assertEqual(order[-1], "__init__")

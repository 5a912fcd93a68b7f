import doctest
import os
import re

from support import ROOT, ContextTest


class GuideTest(ContextTest):
    def test_the_examples_print_what_the_guide_shows(self):
        self.check("python.md", 30)

    def test_so_do_those_for_compiler_writers(self):
        self.check("compilers.md", 8)

    def test_and_those_on_planning(self):
        self.check("planning.md", 8)

    def check(self, page, fewest):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(ROOT)
        guide = ROOT / "docs" / page
        text = re.sub(r"^```.*", "", guide.read_text(), flags=re.MULTILINE)
        examples = doctest.DocTestParser().get_doctest(text, {}, guide.name, str(guide), 0)
        results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        self.assertEqual(results.failed, 0)
        self.assertGreater(results.attempted, fewest)

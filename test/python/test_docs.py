import doctest
import os
import re

from support import ROOT, ContextTest


class GuideTest(ContextTest):
    def test_the_examples_print_what_the_guide_shows(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(ROOT)
        guide = ROOT / "docs" / "python.md"
        text = re.sub(r"^```.*", "", guide.read_text(), flags=re.MULTILINE)
        examples = doctest.DocTestParser().get_doctest(text, {}, guide.name, str(guide), 0)
        results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        self.assertEqual(results.failed, 0)
        self.assertGreater(results.attempted, 30)

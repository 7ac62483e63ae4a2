import doctest
import re


def test_the_manuals_examples_print_what_it_says(root, monkeypatch):
    monkeypatch.chdir(root)
    manual = (root / "docs/python.md").read_text()
    examples = "\n".join(re.findall(r"^```pycon\n(.*?)^```", manual, re.DOTALL | re.MULTILINE))
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert (failed, attempted) == (0, manual.count(">>> "))

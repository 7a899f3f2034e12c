"""Syntax errors, notebooks and encodings."""

import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.languages.python.loading import Unavailable
from tests.support.programs import load, notebook

AROUND = 'import math\ndef g():\n    """G."""\n    return K\n{}\nK = 6\n@(lambda h: h)\n' + (
    'def h():\n    """H."""\n    return math.factorial(3)\n'
)


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("def f()\n    return 1", 5),
        ("def f(:\n    return 1", 5),
        ("def f():\n    x = (1 +\n    return x", 6),
        ("def f():\n    x = 1 +\n    return x", 6),
        ("def f():\n    x = 'text\n    return x", 6),
        ('def f():\n    """Never closed.\n    return 1', None),
        ("def f():\n    x = 1\n      return x", 7),
        ("def f():\n    x = 1\ny = 2\n    return x", 8),
        ("def f():\n    x = 1\nreturn x", 7),
        ("def f():\n    x = 1\n\treturn x", 7),
        ("def f():\n    print 'x'", 6),
        ("def f():\n    # to do", None),
        ("def f():\n    x = 1\n    break", 7),
        ("def f():\n    return 1 \N{MINUS SIGN} 2", 6),
        ("def f():\n    return \0", None),
        ("def f():\n    return " + "-" * 20_000 + "1", None),
        ("f = [1,, 2]", 5),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_syntax_error_costs_one_function(broken, line):
    loader = load(AROUND.format(broken), "f g h")
    assert loader.resolve("h")() == loader.resolve("g")() == 6
    with pytest.raises(Unavailable) as raised:
        loader.resolve("f")
    fault = raised.value.fault
    assert fault.kind == "error"
    assert line in (None, fault.frames[0].line)


def test_a_syntax_error_costs_one_method():
    code = """
        class f:
            K = 6
            def fit(self):
                return (1 +
            @property
            def k(self):
                return self.K
    """
    model = load(code).resolve("f")()
    assert model.k == 6
    with pytest.raises(Unavailable) as raised:
        model.fit()
    assert raised.value.fault.frames[0].text == "return (1 +"


def test_a_caller_of_broken_code_is_shown_that_line():
    loader = load("def helper():\n    return 1 +\ndef f(): return helper()")
    with pytest.raises(Unavailable) as raised:
        loader.resolve("f")()
    assert raised.value.fault.frames[0].place == "hw.py, line 2"


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"()[]'\":=\\\n\t#@%!.,", "    ", "def ", "class ", "x", "\n"])))
def test_no_garbage_below_a_function_upsets_the_loader(pieces):
    loader = load("def f(): return 6\nx = 1\n" + "".join(pieces), "f x")
    assert loader.resolve("f")() == 6


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfdef f():\r\n    return 6\r\n",
        b"def f():\r    return 6",
        "def f():\n\xa0 \xa0 return\xa06".encode(),
        b"# Bayes\x92 rule\ndef f(): return 6",
        "def f(): return 6".encode("utf-16"),
        b"!pip install numpy\n%matplotlib inline\ndef f(): return 6",
        b"def f():\n    '$\\sum$'\n    return 6",
    ],
)
@pytest.mark.filterwarnings("error")
def test_files_as_editors_save_them(content):
    assert load(content).resolve("f")() == 6


def test_a_notebook():
    content = notebook(
        "%matplotlib inline\n!wget data\nimport math\nmath.exp?",
        "%%bash\ndef f(): (",
        "def f(): return 1",
        "%%time\n%time K = 3\nfiles = !ls",
        "oops (",
        "  def f(x):\n      y = (7\n           % 5)\n      return y * K / x",
    )
    loader = load({"hw.ipynb": content})
    assert loader.resolve("f")(1) == 6
    assert loader.outline.definitions["f"].listing.start.place == "hw.ipynb, cell 7, line 1"
    with pytest.raises(ZeroDivisionError) as raised:
        loader.resolve("f")(0)
    ours, theirs = traceback.extract_tb(raised.tb)
    assert loader.frame(ours.filename, ours.lineno, ours.name) is None
    frame = loader.frame(theirs.filename, theirs.lineno, theirs.name)
    assert (frame.cell, frame.line, frame.text) == (7, 4, "return y * K / x")

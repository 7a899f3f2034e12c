"""Syntax errors, notebooks, encodings, Python 2 and older NumPy."""

import subprocess
import sys
import traceback

import numpy as np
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


PYTHON2 = {
    "division": "def f():\n    print 'x'\n    return 13 / 2",
    "division in place": "def f():\n  n = [13]\n  for i in xrange(1): n[i] /= 2\n  return n[0]",
    "arrays divide too": "def f():\n    print 1,\n    return (np.array([13]) / 2)[0] * (1. / 1)",
    "true division": "from __future__ import division\ndef f():\n    print 1\n    return 3 / 2 * 4",
    "valid in both": "def f(): return 3 / 2 * 4",
    "valid in both, as an index": "def f(): return [0, 6, 0][3 / 2]",
    "valid in both, with a shim": "xrange = range\ndef f(): return len(xrange(4)) * (3 / 2)",
    "surely Python 3": "def f(): return len(xrange(4)) * (3 / 2) * len(f'{1}')",
    "lists": "def f(): return np.array(map(abs, [6]))[0] + len(zip([], []))",
    "ranges": "def f():\n    print\n    print 1\n    return sum(range(3) + [3])",
    "dicts": "def f(): return {6: 1}.keys()[0] * {1: 1}.has_key(1)",
    "tabs": "def f():\n        x = 6\n\treturn x",
    "old syntax": "def f():\n  try: raise OSError, 1\n  except OSError, e: return 6L * (1 <> 2)",
    "a formatted print": "def f():\n    print ('%d') % 1\n    return 6",
    "NumPy names": "def f(): return np.asscalar(np.array([6.5]).astype(np.int))",
    "imported NumPy names": "from numpy import *\ndef f(): return asscalar(product([2, 3]))",
    "1x1 arrays": (
        "def f():\n    a, one = np.zeros(2), np.ones((1, 1))\n    a[0] = one\n    a[1] += one[0]\n"
        "    '%f' % one\n    return a.sum() * 3 * float(one)"
    ),
    "beside an error": "def g():\n    print 'a' +\ndef f():\n    print 'b'\n    return 13 / 2",
}


@pytest.mark.parametrize("code", PYTHON2.values(), ids=PYTHON2)
def test_python2(code):
    assert load(f"import numpy as np\n{code}", python2=True).resolve("f")() == 6
    assert "asscalar" not in vars(np)


def test_one_python2_file_speaks_for_the_others():
    files = {"hw.py": "def f(): return 13 / 2", "g.py": "def g(): print 1"}
    assert load(files, "f g", python2=True).resolve("f")() == 6


def test_python2_keeps_its_lines():
    loader = load("def f():\n    print \\\n  'a', \\\n  'b'\n    return 1 / 0", python2=True)
    with pytest.raises(ZeroDivisionError) as raised:
        loader.resolve("f")()
    assert traceback.extract_tb(raised.tb)[1].lineno == 5
    assert loader.outline.notes == ["Read hw.py as Python 2."]


def test_a_mistake_in_python2_is_not_blamed_on_print():
    with pytest.raises(Unavailable) as raised:
        load("def f():\n    print 'a'\n    return 1 +", python2=True).resolve("f")
    assert raised.value.fault.frames[0].line == 3


@pytest.mark.parametrize(
    ("code", "fix"),
    [
        ("np.int(1)", "Write `int` instead"),
        ("np.Inf", "Write `np.inf` instead"),
        ("np.asscalar(1)", "Write `x.item()` instead"),
        pytest.param(
            "float(np.ones((1, 1)))",
            "write `x.item()`",
            marks=pytest.mark.skipif(
                np.lib.NumpyVersion(np.__version__) < "2.4.0", reason="needs NumPy 2.4"
            ),
        ),
    ],
)
def test_old_numpy_is_explained(code, fix):
    loader = load(f"import numpy as np\ndef f(): return {code}")
    with pytest.raises((AttributeError, TypeError)) as raised:
        loader.resolve("f")()
    assert fix in loader.explain(raised.value)


def test_a_clean_file_needs_no_other_parser():
    script = (
        "import sys; from tests.support.programs import load\n"
        "load('def f(): return 6', python2=True).resolve('f')()\n"
        "print(sorted({'parso', 'fissix', 'tarfile'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

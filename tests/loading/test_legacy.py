"""Python 2 and older libraries."""

import subprocess
import sys
import traceback

import numpy as np
import pytest

from grader.languages.python.loading import Unavailable
from tests.support.programs import load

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
def test_old_numpy_is_explained(code, fix, monkeypatch):
    for name in ("int", "Inf", "asscalar"):
        monkeypatch.delitem(vars(np), name, raising=False)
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

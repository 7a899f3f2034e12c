"""Which dialect a file is read in, and what rewriting leaves as it was."""

import builtins
import subprocess
import sys
from contextlib import closing

import pytest

from grader.languages.python.loading.legacy import Legacy, parse_either
from grader.program import Program, Wanted
from grader.sandbox.protocol import Call
from tests.support.grading import sandbox
from tests.support.workers import run, started

SIX = {
    "division": "def f():\n    print 'x'\n    return 13 / 2",
    "division in place": "def f():\n  n = [13]\n  for i in xrange(1): n[i] /= 2\n  return n[0]",
    "true division": "from __future__ import division\ndef f():\n    print 1\n    return 3 / 2 * 4",
    "valid in both": "def f(): return 3 / 2 * 4",
    "valid in both, as an index": "def f(): return [0, 6, 0][3 / 2]",
    "valid in both, with a shim": "xrange = range\ndef f(): return len(xrange(4)) * (3 / 2)",
    "surely Python 3": "def f(): return len(xrange(4)) * (3 / 2) * len(f'{1}')",
    "tabs": "def f():\n        x = 6\n\treturn x",
    "old syntax": "def f():\n  try: raise OSError, 1\n  except OSError, e: return 6L * (1 <> 2)",
    "a formatted print": "def f():\n    print ('%d') % 1\n    print ('{}').format(1)\n    return 6",
    "beside an error": "def g():\n    print 'a' +\ndef f():\n    print 'b'\n    return 13 / 2",
    "an old NumPy in Python 3": (
        "def f():\n    a = np.zeros(2, np.int)\n    a[0] = np.ones((1, 1))\n"
        "    return int(a[:1]) * len(f'{123456}')"
    ),
}
# Each is right on today's Python and libraries, and `r` must not change.
PYTHON3 = [
    "r = round(2.5), round(0.125, 2), 7 / 2, math.floor(2.5), np.divide(7, 2)",
    "r = next(filter(None, [0, 3])), next(zip(itertools.count(), 'a'))",
    "i = 5; [i for i in range(3)]; r = i",
    "r = np.arange(4).reshape(2, 2)[[[0, 1], [1, 0]]].tolist()",
    "r = (np.array([None, 1]) == None).tolist(), {1: 2}.keys() & {1}",
    "key = 1 / 2; d = {0: 'a', 0.5: 'b'}; r = d[key]",
    "from itertools import product\nfrom numpy import *\nr = list(product([1], [2]))",
    "from numpy import *\nr = max(eye(2), 0).tolist()",
    "from math import *\nfrom numpy import *\nr = exp(zeros(1)).shape",
    "d, order = {}, iter('ab'); d[next(order)] = next(order); r = d",
    "r = [0]\ndef zeros(n): r[0] += 1; raise TypeError\ntry: zeros(1.)\nexcept TypeError: pass",
    "class A:\n  def __init__(s): s.__x = [1]; s.__x[0] += 1\nr = vars(A())",
    "a = np.zeros(2); view = a[:]; a[:] += 1; a[0] /= 2; r = view.tolist()",
]


def reply(source):
    with started(sandbox(), f"import numpy as np\n{source}", python2=True) as worker:
        return run(worker, Call("f"))[0]


def executed(source):
    """Rewriting alone changes no library, so this needs no worker."""
    tree, is_python2 = parse_either(source, "hw.py")
    legacy = Legacy(tree.body, is_python2)
    tree.body = [legacy.rewrite(statement) for statement in tree.body]
    names = {"__builtins__": vars(builtins) | legacy.builtins}
    exec(compile(tree, "hw.py", "exec"), names)
    return names


@pytest.mark.parametrize("code", SIX.values(), ids=SIX)
def test_dialects(code):
    answer = reply(code)
    assert (answer.fault, answer.value) == (None, 6)


@pytest.mark.parametrize("code", PYTHON3)
def test_right_python3_keeps_its_result(code):
    source, plain = f"import itertools, math, numpy as np\n{code}", {}
    exec(source, plain)
    assert repr(executed(source)["r"]) == repr(plain["r"])


@pytest.mark.parametrize(
    ("code", "is_python2"),
    [
        ("#!/usr/bin/env python2.7\nx = 1", True),
        ("import sys\nx = sys.maxint", True),
        ("from itertools import izip", True),
        ("x = sorted(y, cmp=z)", True),
        ("x = reduce(f, y)", True),
        ("x = d.items()[0]", True),
        ("from functools import reduce\nx = reduce(f, y)", False),
        ("def f(cmp): return cmp(1, 2)", False),
        ("try: import cPickle\nexcept ImportError: import pickle", False),
        ("if sys.version_info < (3,): x = xrange(1)", False),
        ("x = range(3); random.shuffle(x)", True),
        ("x = range(3); x = list(x); random.shuffle(x)", False),
        ("x = range(3) + np.ones(3)", False),
        ("x = sum(d.values())", False),
        ("x = six.iteritems(d)", False),
        ("import pandas as pd\nx = frame.iteritems()", False),
        ("x = frame.keys()[0]", False),
    ],
)
def test_what_shows_that_a_file_is_python2(code, is_python2):
    assert parse_either(code, "hw.py")[1] is is_python2


def test_a_variable_leaks_from_a_comprehension_at_the_top():
    assert executed("print 1\n[n for n in 1, 2]\nlast = n")["last"] == 2


@pytest.mark.parametrize(("other", "value"), [("13 / 2", 6), ("13 / 2; a, *b = 1, 2", 6.5)])
def test_one_python2_file_speaks_for_those_that_could_be_either(other, value):
    files = {"hw.py": f"def f(): return {other}".encode(), "g.py": b"def g(): print 1"}
    wanted = [Wanted("f", "hw.py"), Wanted("g", "g.py")]
    with closing(sandbox().start(Program(files=files, wanted=wanted, python2=True), 500)) as worker:
        assert run(worker, Call("f"))[0].value == value


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("def f():\n    print \\\n  'a', \\\n  'b'\n    return 1 / 0", 6),
        ("def g((a,\n  b)): pass\ndef f():\n    a = np.ones(1)\n    a[2.] += 1", 6),
        ("def f():\n    print 'a'\n    return 1 +", 4),
    ],
)
def test_a_mistake_keeps_its_line(code, line):
    assert reply(code).fault.frames[-1].line == line


@pytest.mark.parametrize(
    ("code", "release"),
    [
        ("x = np.ones(1, bool); x -= x", "NumPy 1.14"),
        ("x = np.arange(1, 3); x **= -1", "NumPy 1.12"),
        ("np.ones((1, 1)).sum(axis=1.)", "NumPy 1.12"),
        ("np.ones(1, np.uint8) * -1", "NumPy 2.0"),
        ("sorted([1, 'a'])", "Python 3.0"),
        ("open('a', 'wb').write('a')", "Python 3.0"),
        ("'a'.decode('utf8')", "Python 3.0"),
        ("from sklearn.cross_validation import StratifiedKFold", "scikit-learn 0.20"),
    ],
)
def test_what_is_not_restored_is_explained(code, release):
    fault = reply(f"def f():\n    print 1\n    {code}").fault
    assert fault.cause == "removed"
    assert f"was removed in {release}." in fault.message


def test_a_file_that_is_surely_python3_answers_for_its_own_mistakes():
    fault = reply("def f(): return np.array([[1], [1, len(f'{1}')]])").fault
    assert (fault.cause, fault.message.partition(":")[0]) == (None, "ValueError")


def test_a_clean_file_needs_no_other_parser():
    script = (
        "import sys; from tests.support.programs import load\n"
        "load('def f(): return 6', python2=True).resolve('f')()\n"
        "print(sorted({'parso', 'fissix', 'tarfile'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

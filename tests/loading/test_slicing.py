"""Top-level code runs only when a wanted name needs it, and then as Python would run it."""

import sys

import pytest

from tests.support.programs import load

# In each, `f()` is 6. `slow()` stands for code that must not run.
SIX = {
    "a constant below": "def f(): return K\nK = 6",
    "a chain of constants": "A = 2\nB = A * 3\nA = 100\ndef f(): return B",
    "a default keeps its value": "K = 2\ndef f(k=K): return k * K\nK = 3",
    "tuple assignment": "A, (B, *C) = 2, (3, 4)\ndef f(): return A * B",
    "an item is set": "P = {}\nP['k'] = 6\ndef f(): return P['k']",
    "a loop fills a list": "T = []\nfor i in range(4):\n    T.append(i)\ndef f(): return sum(T)",
    "a loop below fills a list": "T = [0]\ndef f(): return sum(T)\nfor i in range(4): T.append(i)",
    "a loop adds up": "def f(): return S\nS = 0\nfor i in range(4):\n    S += i",
    "read before it changes": "L = [1, 2]\nN = len(L)\nL.append(3)\ndef f(): return len(L) * N",
    "a method sets it up": (
        "class C:\n    def ready(self): self.k = 6\nc = C()\nc.ready()\ndef f(): return c.k"
    ),
    "a helper fills it": "def fill(t): t.append(6)\nT = []\nfill(T)\ndef f(): return T[0]",
    "NumPy fills it": (
        "import numpy as np\nM = np.zeros((2, 2))\nnp.fill_diagonal(M, 3)\ndef f(): return M.sum()"
    ),
    "changed through another name": "P = {'k': 1}\nQ = P\nQ['k'] = 6\ndef f(): return P['k']",
    "changed through a view": "T = [[1]]\nrow = T[0]\nrow.append(5)\ndef f(): return sum(T[0])",
    "made by exec": "exec('K = 6')\ndef f(): return K",
    "made through globals": "A = 3\nglobals().update(K=2)\ndef f(): return A * K",
    "a set-up call": "def setup():\n    global K\n    K = 6\nsetup()\ndef f(): return K",
    "a set-up call changes": "P = {'k': 1}\ndef s(): P['k'] = 6\ns()\ndef f(): return P['k']",
    "under the guard": "def f(): return K\nif __name__ == '__main__':\n    slow()\n    K = 6",
    "the guard fills a blank": "K = None\ndef f(): return K\nif __name__ == '__main__':\n    K = 6",
    "the guard does not win": "K = 6\ndef f(): return K\nif __name__ == '__main__':\n    K = 1",
    "defined under the guard": "if '__main__' == __name__:\n    K = 6\n    def f(): return K",
    "set by main": (
        "K = None\ndef f(): return K\n"
        "def main():\n    global K\n    K = 6\n    slow()\n    f()\n"
        "if __name__ == '__main__':\n    main()"
    ),
    "rebound by training": "K = 6\ndef f(): return K\nfor K in (1, 2):\n    slow()\n    f()",
    "rebound by a loop below": "K = 6\ndef f(): return K\nwhile slow():\n    K *= 0.5",
    "rebound by a prompt": "K = 6\ndef f(): return K\nK = slow() + float(input())",
    "a log that training fills": "LOG = []\ndef f():\n    LOG.append(1)\n    return 6\nslow(f())",
    "a counter": "n = 5\ndef f():\n    global n\n    n += 1\n    return n\nslow(f())",
    "its name is reused": "def f(): return 6\nf = slow()\nfor f in slow(): pass",
    "a helper's name is reused": "def g(): return 6\ndef f(): return g()\ng = g() + slow()",
    "a star import takes its name": "def f(): return 6\nfrom numpy.random import *",
    "redefined": "def f(): return 1\ndef f(): return 6",
    "the template comes last": "def f(): return 6\ndef f(): raise NotImplementedError",
    "an alias": "def f(): return 1\ndef better(): return 6\nf = better",
    "a lambda": "f = lambda: 6",
    "wrapped afterwards": "def f(): return 3\ndef twice(g): return lambda: 2 * g()\nf = twice(f)",
    "decorated": "import functools\n@functools.cache\ndef f(): return 6",
    "registered": (
        "R = {}\ndef add(g):\n    R[g.__name__] = g\n    return g\n"
        "@add\ndef g(): return 6\ndef f(): return R['g']()"
    ),
    "a method added later": "class C: pass\ndef m(s): return 6\nC.m = m\ndef f(): return C().m()",
    "conditional": "NEW = True\nif NEW:\n    def f(): return 6\nelse:\n    def f(): return 1",
    "a branch not taken": "K = 6\nif K > 10:\n    K = 10\ndef f(): return K",
    "a fallback import": (
        "try:\n    from no_such import prod\nexcept ImportError:\n    from math import prod\n"
        "def f(): return prod([2, 3])"
    ),
    "an import or an exit": (
        "import sys\ntry:\n    import math\nexcept ImportError:\n    sys.exit()\n"
        "def f(): return math.factorial(3)"
    ),
    "one of two imports fails": "import no_such, math\ndef f(): return math.factorial(3)",
    "two parts of a package": (
        "import xml.dom\nimport xml.no_such_part\nimport xml.sax\n"
        "def f(): return xml.dom.Node.ENTITY_NODE"
    ),
    "a star import hides a builtin": "from numpy import *\ndef f(): return sum([[1, 2], [3, 0]])",
    "a failed star": "from math import *\nfrom no_such import *\ndef f(): return factorial(3)",
    "a star import in a try": (
        "try:\n    from math import *\nexcept ImportError:\n    pass\ndef f(): return factorial(3)"
    ),
    "constants named as builtins": "iter = 2\nmax = 3\ndef f(): return iter * max",
    "an unavailable annotation": "import no_such\ndef f(x: no_such.T = 6): return x",
    "a change that fails": "P = {'k': 6}\nP['data'] = open('gone')\ndef f(): return P['k']",
    "a branch that is not run": "W = slow()\ndef f(w=6): return W if w is None else w",
    "exits above and below": "import sys\nsys.exit()\ndef f(): return 6\nraise SystemExit",
    "deleted afterwards": "t = 3\nK = t * 2\ndel t\ndef f(): return K",
    "by computed name": "def g2(): return 6\nW = slow()\ndef f(): return globals()['g' + '2']()",
    "by eval": "K = 6\ndef f(): return eval('K')",
    "a dataclass": (
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "@dataclass\nclass P:\n    k: int = 6\ndef f(): return P().k"
    ),
    "a class body": "K = 6\nclass C:\n    k = K\nK = 1\ndef f(): return C.k",
    "a copy": "import copy\nclass C: k = 6\ndef f(): return copy.deepcopy(C()).k",
    "defined after its use": "B = A * 2\nA = 3\ndef f(): return B",
}


@pytest.mark.parametrize("code", SIX.values(), ids=SIX)
def test_runs_what_is_needed_and_no_more(code, capsys):
    loader = load(f"def slow(*_):\n    print('ran')\n    return 0\n{code}")
    assert loader.resolve("f")() == 6
    assert capsys.readouterr().out == ""


def test_an_answer_may_be_worked_out():
    code = """
        def f(x): return 2 * x
        total = 0
        for i in range(3):
            total += f(i)
        answer = None
        answer = total / 2
        pair = {}
        pair["a"] = f(answer)
    """
    loader = load(code, "f answer pair")
    assert (loader.resolve("pair"), loader.resolve("answer")) == ({"a": 6}, 3)


def test_the_outline_runs_nothing_and_an_unused_import_is_not_made(capsys):
    loader = load("import this\nprint('top')\nK = print('needed')\ndef f(): return K")
    assert capsys.readouterr().out == ""
    loader.resolve("f")()
    loader.resolve("f")()
    assert capsys.readouterr().out == "needed\n"
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import no_such as K", "ModuleNotFoundError: No module named 'no_such'"),
        ("K = {}['key']", "KeyError: 'key'"),
        ("K = 1\nK = 1 / 0", "ZeroDivisionError: division by zero"),
        ("with open('gone') as file:\n    K = 1", "FileNotFoundError"),
        ("pass", "NameError: name 'K' is not defined"),
    ],
)
def test_failed_set_up_costs_only_its_users(line, message):
    loader = load(f"{line}\ndef f(): return K\ndef g(): return 6", "f g")
    for _ in range(2):
        with pytest.raises(Exception) as raised:
            loader.resolve("f")()
        assert loader.explain(raised.value).startswith(message)
    assert loader.resolve("g")() == 6


def test_runaway_recursion_does_not_spoil_a_constant():
    code = """
        K = 6
        def f():
            try:
                return f()
            except RecursionError:
                return K
    """
    assert load(code).resolve("f")() == 6


@pytest.mark.parametrize(
    "code",
    [
        "import config\nconfig.set_up(3)\nconfig.train()\ndef f(): return 2 * config.K",
        "from config import *\nfrom config import set_up\nset_up(6)\ndef f(): return get()",
    ],
)
def test_a_call_may_set_another_files_globals(code, capsys):
    config = """
        K = 0
        def get(): return K
        def set_up(k):
            global K
            K = k
        def train():
            global K
            K = print("ran", input())
    """
    assert load({"hw.py": code, "config.py": config}).resolve("f")() == 6
    assert capsys.readouterr().out == ""

"""Top-level code runs as in Python, but for the statements that cannot be finished."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.languages.python.hosting import QuietHost
from grader.languages.python.loading import supervision
from grader.languages.python.loading.faults import explain
from grader.program import Wanted
from tests.support.programs import load

# `slow()` stands for training, and `pause()` for set-up that takes longer than is allowed.
SLOW = """
import os, time
def slow(*_):
    for _ in range(10**8): pass
    os.write(1, b"it was waited for")
def pause(value=0):
    end = time.process_time() + 0.08
    while time.process_time() < end: pass
    return value
"""


@pytest.fixture(autouse=True)
def short_allowance(monkeypatch):
    monkeypatch.setattr(supervision, "ALLOWANCES", [(float("inf"), 0.03)])


@pytest.fixture(autouse=True)
def training_is_never_waited_for(capfd):
    yield
    assert "waited for" not in capfd.readouterr().out


class Notes(QuietHost):
    def __init__(self):
        super().__init__()
        self.reports = {}

    def abandoned(self, report):
        self.reports[report.statement] = report.note

    @property
    def notes(self):
        return list(filter(None, self.reports.values()))


# In each, `f()` is 6.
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
    "rebound by a loop below": "K = 1\ndef f(): return K\nfor K in (2, 6): f()",
    "changed by training": "P = [6]\ndef f(): return P[0]\nfor P[0] in (1, 2): slow(f())",
    "changed by a training function": (
        "K = 6\ndef f(): return K\ndef sweep():\n    global K\n    K = 1\n    slow(f())\nsweep()"
    ),
    "rebound by a prompt": "K = 6\ndef f(): return K\nK = float(input())",
    "a log that training fills": "LOG = []\ndef f():\n    LOG.append(1)\n    return 6\nslow(f())",
    "a counter": "n = 5\ndef f():\n    global n\n    n += 1\n    return min(n, 6)\nslow(f())",
    "its name is reused": "def f(): return 6\nf = slow()\nfor f in slow(): pass",
    "a helper's name is reused": "def g(): return 6\ndef f(): return g()\ng = g() + 1",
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
    "a change that fails": "P = {'k': 6}\nP['data'] = 1 / 0\ndef f(): return P['k']",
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
    "a builtin's name is reused": "def f(): return sum([2, 4])\nsum = f()",
    "a builtin under the guard": "def f(): return sum([6])\nif __name__ == '__main__': sum = 0",
    "a set-up call that shows": "def show(): global K; K = 6\nK = 1\nshow()\ndef f(): return K",
    "set-up below a mistake": "K = 1\noops()\nK = 6\ndef f(): return K",
    "slow set-up": "K = pause(6)\ndef f(): return K",
    "slow set-up, built on": "A = pause(2)\nslow()\nK = A * pause(3)\ndef f(): return K",
    "slow set-up in place": "T = [0, 0]\nfor i in (0, 1): T[i] = pause(3)\ndef f(): return sum(T)",
    "slow set-up by a call": "K = 1\ndef s(): global K; K = pause(6)\ns()\ndef f(): return K",
    "slow set-up of an argument": "def s(t): t[0] = pause(6)\nT = [1]\ns(T)\ndef f(): return T[0]",
    "slow set-up that is caught": "try: K = pause(6)\nexcept: K = 1\ndef f(): return K",
    "slow set-up under the guard": "def f(): return K\nif __name__ == '__main__': K = pause(6)",
    "slow set-up through a helper": (
        "def put(t):\n    row = t\n    row[0] = pause(6)\ndef s(x, t): put(t)\n"
        "T = [1]\ns(0, t=T)\ndef f(): return T[0]"
    ),
    "slow set-up by a method": (
        "class M:\n    k = 1\n    def learn(self): self.k = pause(6)\n"
        "m = M()\nlog = m.learn()\ndef f(): return m.k"
    ),
    "data beside what training changes": (
        "def fit(x, w):\n    w += x\n    slow()\nX = [6]\nfit(X, [])\ndef f(): return X[0]"
    ),
    "data that training reads": "X = [6]\nslow(X)\ndef f(): return X[0]",
    "a cache that the guard fills": (
        "C = None\ndef f(k=6):\n    global C\n    C = C or k\n    return C\n"
        "if __name__ == '__main__': f(1)"
    ),
    "awaited": "import asyncio\nK = await asyncio.sleep(0, 6)\ndef f(): return K",
    "defined after its use": "B = A * 2\nA = 3\ndef f(): return B",
}


@pytest.mark.parametrize("code", SIX.values(), ids=SIX)
def test_a_function_has_what_it_needs_and_waits_for_no_more(code):
    assert load(SLOW + code).resolve("f")() == 6


STATEMENTS = [
    "np.random.seed(7)",
    "a = np.random.rand()",
    "b = a + np.random.rand()",
    "a = pause(a + 1)",
    "pause(np.random.rand())",
    "table.append(a)",
    "table.append(pause(b))",
    "alias = table",
    "alias.append(pause(1))",
    "model.train()",
    "train(model)",
    "b = model.w + sum(table)",
    "a = rng.random()",
    "pause(rng.random())",
    "a = 1 / 0",
]
WORLD = """
import numpy as np
np.random.seed(0)
rng = np.random.default_rng(0)
class Model:
    w = 0
    def train(self): self.w += pause(1)
def train(m): getattr(m, "train")()
a, b, table, alias, model = 1, 2, [1], [2], Model()
"""


@settings(max_examples=15)
@given(st.lists(st.sampled_from(STATEMENTS), min_size=2, max_size=5))
def test_an_answer_is_what_jupyter_would_give_whatever_is_abandoned(statements):
    statements = [*statements, "answer = (a, b, list(table), model.w)"]
    truth = {"pause": lambda value=0: value}
    for statement in (WORLD, *statements):
        if "1 / 0" not in statement:
            exec(statement, truth)
    loader = load(SLOW + WORLD + "\n".join(statements), "answer")
    assert loader.resolve("answer") == truth["answer"]


def test_an_answer_waits_for_no_training_that_has_no_bearing_on_it():
    code = "import numpy as np\nX = np.ones(3)\nslow(X, np.random.rand())\nnp.random.seed(1)\n"
    loader = load(f"{SLOW}{code}answer = X.sum() + np.random.rand()", "answer")
    assert loader.resolve("answer") == 3 + np.random.RandomState(1).rand()


def test_an_answer_may_come_from_slow_code_in_another_file():
    other = f"{SLOW}class M: w = 0\nm = M()\nsetattr(*[m], 'w', pause(6))\nscore = m.w"
    loader = load({"hw.py": "from runs import score\nanswer = score", "runs.py": other}, "answer")
    assert loader.resolve("answer") == 6


@pytest.mark.parametrize("order", ["f answer", "answer f"])
def test_a_seed_in_an_imported_file_holds_whichever_check_comes_first(order):
    files = {
        "setup.py": "import numpy as np\nnp.random.seed(3)\ndef f(): return 6",
        "hw.py": "from setup import np\nanswer = np.random.rand()",
    }
    loader = load(files, "f answer")
    values = {name: loader.resolve(name) for name in order.split()}
    assert values["answer"] == np.random.RandomState(3).rand()


def test_slow_code_runs_once_for_all_the_answers_that_rest_on_it(tmp_path):
    log = tmp_path / "log"
    train = f"def train():\n    pause()\n    open({str(log)!r}, 'a').write('x')\n    return 2\n"
    loader = load(f"{SLOW}{train}w = train()\nA = w\nB = A + 1\nC = B * w", "A B C")
    assert [loader.resolve(name) for name in "ABC"] == [2, 3, 6]
    assert log.read_text() == "x"


def test_an_answer_may_take_the_name_of_its_function():
    code = "def score(k): return 2 * k\ndef again(): return score(1)\nscore = score(3)"
    assert load(code, [Wanted("score", "hw.py", is_value=True)]).resolve("score") == 6


def test_an_error_is_listed_once_and_then_what_waits_for_it():
    loader = load("X = open('gone')\nprint(X)\ndef f(): return 6", host=(host := Notes()))
    loader.resolve("f")
    assert ["gone" in note.split(": ", 1)[1] for note in host.notes] == [True, False]


def test_each_abandoned_statement_is_listed_until_it_is_run():
    code = "import no_such\nK = pause(6)\nW = slow()\nprint(W)\nn = input()\ndef f(): return K"
    loader = load(SLOW + code, host=(host := Notes()))
    function = loader.resolve("f")
    assert len(host.notes) == 5
    assert function() == 6
    assert [note.split(": ")[:2] for note in host.notes] == [
        ["Abandoned `import no_such` at hw.py, line 9", "ModuleNotFoundError"],
        ["Abandoned `W = slow()` at hw.py, line 11", f"{supervision.TOO_SLOW}."],
        ["Abandoned `print(W)` at hw.py, line 12", f"{supervision.WAITS}."],
        ["Abandoned `n = input()` at hw.py, line 13", host.notes[-1].split(": ")[1]],
    ]
    assert "keyboard" in host.notes[-1]


def test_the_solution_is_run_whole():
    loader = load(f"{SLOW}pause()\ndef f(): return 6", host=(host := Notes()), whole=True)
    assert (loader.resolve("f")(), host.notes) == (6, [])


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


def test_the_outline_runs_nothing_and_a_file_runs_once(tmp_path):
    marker = tmp_path / "marker"
    loader = load(f"open({str(marker)!r}, 'a').write('ran')\ndef f(): pass; return 1\ng = 1", "f g")
    assert not marker.exists()
    assert loader.resolve("f")() == loader.resolve("g")
    assert marker.read_text() == "ran"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import no_such as K", "ModuleNotFoundError: No module named 'no_such'"),
        ("K = {}['key']", "KeyError: 'key'"),
        ("K = None\nK = 1 / 0", "ZeroDivisionError: division by zero"),
        ("with open('gone') as file:\n    K = 1", "FileNotFoundError"),
        ("K = 1\nK = open('gone')", "FileNotFoundError"),
        ("import no_such\nJ = no_such.J\nK = 1\nK += J", "ModuleNotFoundError"),
        ("from no_such import *", "ModuleNotFoundError"),
        ("pass", "NameError: name 'K' is not defined"),
    ],
)
def test_failed_set_up_costs_only_its_users(line, message):
    loader = load(f"{line}\ndef f(): return K\ndef g(): return 6", "f g")
    for _ in range(2):
        with pytest.raises(Exception) as raised:
            loader.resolve("f")()
        assert explain(raised.value).startswith(message)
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
def test_a_call_may_set_another_files_globals(code):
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

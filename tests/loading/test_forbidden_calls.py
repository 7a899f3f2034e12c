"""`forbid_calls`. In each program a certain breach is marked `#!`, and a doubtful one `#?`."""

import pytest

from grader.errors import AssignmentError
from grader.program import Rule
from tests.support.courses import grade_work, write_course
from tests.support.programs import load

NP = "import numpy as np\n"
TORCH = "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F\n"
GIVEN = {"utils.py": "import numpy\ndef ranks(x): return numpy.sort(x)\ndef slow(x): return x"}


def check(code, *names, target="f"):
    outline = load(code, "f", GIVEN, rules=[Rule("no_calls", (target,), names)]).outline
    lines = enumerate(code.split("\n"), 1)
    marked = [(n, line.endswith("!")) for n, line in lines if line.endswith(("#!", "#?"))]
    assert [(breach.frame.line, breach.is_certain) for breach in outline.breaches] == marked


@pytest.mark.parametrize(
    "code",
    [
        NP + "def f(x): return np.sort(x) #!",
        "from numpy import sort as s\ndef f(x): return s(x) #!",
        "from numpy import *\ndef f(x): return sort(x) #!",
        "from pylab import *\ndef f(x): return sort(x) #!",
        NP + "s = np.sort\ndef f(x): return s(x) #!",
        NP + "def f(x):\n  m = np\n  return m.sort(x) #!",
        NP + "def h(x): return np.sort(x) #!\ndef f(x): return h(x)",
        NP + "def f(x): return getattr(np, 'sort')(x) #!",
        NP + "from functools import partial\ns = partial(np.sort, axis=0) #!\ndef f(x): s(x)",
        NP + "def f(x): return np.core.fromnumeric.sort(x) #!",
        NP + "def f(x): return np.ndarray.sort(x) #!",
        NP + "def f(x): return np.amax(x) #!",
        NP + "def f(x): return np.concat(x) #!",
        "def f(x): return x.max(axis=0) #!",
        "def f(x): return (2 * x).max() #!",
        "import pandas\ndef f(x): return x.max() #?",
        "class A:\n  def max(self): pass\ndef f(x): return A().max() #?",
        "def f(x): return x.max #?",
        "def f(x): x.sort() #?",
        "def f(x):\n  y = list(x)\n  y.sort()",
        "def f(x):\n  y = []\n  y = x\n  y.sort() #?",
        "import torch\ndef f(x): return torch.sort(x)",
        "def f(x): return sorted(x) #!",
        "import builtins as b\ndef f(x): return b.sorted(x) #!",
        "from utils import slow as s\ndef f(x): return s(x) #!",
        "from numpy import *\ndef sort(x): return x\ndef f(x): return sort(x)",
        "def sorted(x): return x\ndef f(x): return sorted(x)",
        "def f(x, sorted=True): return sorted",
        NP + "def f(x): return np.median(x), np.argsort(x), max(x), np.maximum(x, 0)",
        NP + "def f(x): return x\nassert f([1]) == np.sort([1])",
        "from utils import ranks\ndef f(x): return ranks(x)",
    ],
)
def test_reading_follows_aliases(code):
    check(code, "np.sort", "numpy.max", "numpy.concatenate", "sorted", "utils.slow")


@pytest.mark.parametrize(
    ("forbidden", "code"),
    [
        ("F.softmax", "def f(x): return F.softmax(x, 0) #!"),
        ("F.softmax", "def f(x): return torch.softmax(x, 0) #!"),
        ("F.softmax", "def f(x): return torch.special.softmax(x, 0) #!"),
        ("F.softmax", "def f(x): return nn.Softmax(0)(x) #!"),
        ("F.softmax", "from torch.nn import *\ndef f(x): return Softmax(0)(x) #!"),
        ("F.softmax", "import numpy\ndef f(x): return (x @ x.T).softmax(dim=-1) #!"),
        ("F.relu", "def f(x): return x.relu_() #!"),
        ("torch.softmax", "def f(x): return nn.functional.softmax(x, 0) #!"),
        ("F.cross_entropy", "def f(x): return nn.CrossEntropyLoss() #!"),
        ("F.batch_norm", "def f(x): return nn.BatchNorm2d(3) #!"),
        ("nn.Linear", "def f(x): return torch.nn.modules.linear.Linear(1, 1) #!"),
        ("F.softmax", "def f(x): return F.log_softmax(x, 0).exp()"),
        ("nn.Linear", "def f(x): return F.linear(x, x)"),
        ("F.unfold", "def f(x): return torch.Tensor.unfold(x, 0, 1, 1)"),
    ],
)
def test_pytorch_has_several_spellings(forbidden, code):
    pytest.importorskip("torch")
    check(TORCH + code, forbidden)


def test_a_method_answers_for_the_layers_that_it_uses():
    pytest.importorskip("torch")
    code = (
        "class f(nn.Module):\n  def __init__(s): s.m = nn.Softmax(0) #!\n  def forward(s): s.m(1)"
    )
    check(TORCH + code, "F.softmax", target="f.forward")


SOLUTION = NP + "def smallest(x):\n    return x.min()\n"
RUBRIC = """
code.function("smallest", {"y": scalar})

@recipe(n=range(2, 6))
def numbers(rng, n):
    return rng.normal(size=n)

part = hw.question("1", "Q")
part.matches("smallest", numbers, points=2, cases=5)
part.no_loops("smallest", points=1)
hw.forbid_calls([%r], targets=["smallest"])
"""


def test_a_breach_costs_every_check_of_the_target(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC % "np.sort")
    result = grade_work(course, SOLUTION.replace("x.min()", "np.sort(x)[0]"))
    assert [item.lost for item in result.items] == [2, 1]
    assert result.items[0].message == "`smallest` uses `np.sort`, which the handout forbids."
    assert result.items[0].evidence.frames[0].line == 3
    assert grade_work(course, SOLUTION).score == 3


def test_a_method_that_may_be_another_is_left_to_a_person(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC % "np.sort")
    work = SOLUTION.replace("return x.min()", "x.sort()\n    return x[0]")
    assert [item.status for item in grade_work(course, work).items] == ["pending"] * 2
    assert grade_work(course, work.replace("x[0]", "x[1]")).items[0].lost == 2


@pytest.mark.parametrize(
    ("name", "says"), [("np.srot", "which is no function"), ("np.linalg", "is a module")]
)
def test_a_name_that_forbids_nothing_is_refused(tmp_path, name, says):
    with pytest.raises(AssignmentError, match=says):
        write_course(tmp_path, SOLUTION, RUBRIC % name).assignment("tiny")

"""Which definition is the student's answer, and how their files reach each other."""

import random
import sys

import pytest

from grader.languages.python.loading import Unavailable
from grader.program import Wanted
from tests.support.programs import load, notebook

RIGHT, WRONG = "def f(): return 6", "def f(): return 1"
TEMPLATE = "def f():\n    '''Write me.'''\n    raise NotImplementedError('f')"
GIVEN = {"utils.py": "def two(): return 2\ndef three(): return 3"}

LAYOUTS = {
    "another case": {"HW.py": RIGHT, "other.py": WRONG},
    "a browser's copy": {"hw (1).py": RIGHT, "hw.py": TEMPLATE, "other.py": WRONG},
    "a platform's copy": {"hw-2.py": RIGHT, "other.py": WRONG},
    "renamed": {"mine.py": RIGHT, "hw.py": TEMPLATE},
    "the exact name wins": {"hw.py": RIGHT, "hw (1).py": WRONG, "hw_final.py": WRONG},
    "a script before its notebook": {"hw.py": RIGHT, "hw.ipynb": notebook(WRONG)},
    "a backup": {"q/hw.py": RIGHT, "backup/hw.py": WRONG},
    "a draft": {"mine.py": RIGHT, "mine_old.py": WRONG},
    "equal copies": {"a.py": RIGHT, "b.py": f"# the same\n{RIGHT}\nprint(f())"},
    "a variable elsewhere": {"a.py": RIGHT, "b.py": "f = open('x')"},
    "imported by the main file": {"hw.py": "from b import f", "a.py": WRONG, "b.py": RIGHT},
    "renamed by an import": {"hw.py": "from b import g as f", "b.py": "def g(): return 6"},
    "given helpers": {"hw.py": "from utils import *\ndef f(): return two() * three()"},
    "given helpers in a notebook": {"n.ipynb": notebook("%run utils.py", "f = lambda: two() * 3")},
    "own utils lacks one": {
        "hw.py": "import utils\nfrom utils import two\ndef f(): return two() * utils.three()",
        "utils.py": "def two(): return 2",
    },
    "own utils wins": {
        "hw.py": "from utils import two\ndef f(): return two()",
        "utils.py": "def two(): return 6\nraise SystemExit",
    },
    "the nearest utils": {
        "q3/hw.py": "from utils import K\ndef f(): return K",
        "q2/utils.py": "K = 1",
        "q3/utils.py": "K = 6",
    },
    "own random": {
        "hw.py": "import random\ndef f(): return random.K * random.choice([3])",
        "random.py": "K = 2",
    },
    "a library's name far away": {
        "hw.py": "import math\ndef f(): return math.factorial(3)",
        "extra/math.py": "def factorial(n): return 1",
    },
    "a package path": {"q3/hw.py": "from q3.m import K\nf = lambda: K", "q3/m.py": "K = 6"},
    "a package that is gone": {"hw.py": "from q3.utils import two\nf = lambda: 3 * two()"},
    "a module of a gone package": {"hw.py": "from q3 import utils\nf = lambda: 3 * utils.two()"},
    "a dotted import": {"hw.py": "import a.b.m\nf = lambda: a.b.m.K", "a/b/m.py": "K = 6"},
    "a package's own code": {
        "hw.py": "from lib import K, m\nf = lambda: K * m.J",
        "lib/__init__.py": "from .m import I as K",
        "lib/m.py": "I, J = 2, 3",
    },
    "relative imports": {
        "p/hw.py": "from . import m\nfrom .m import A\nf = lambda: A * m.B",
        "p/m.py": "A, B = 2, 3",
    },
    "circular imports": {
        "hw.py": "from m import *\nA = 2\ndef f(): return g()",
        "m.py": "from hw import *\ndef g(): return A * len('abc')",
    },
    "importlib": {
        "hw.py": "import importlib\nm = importlib.import_module('m')\nf = lambda: m.K",
        "m.py": "K = 6",
    },
    "a monstrous bystander": {"hw.py": RIGHT, "other.py": "f = " + "(" * 5000},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_finds_the_work(files):
    assert load(files, given=GIVEN).resolve("f")() == 6
    assert sys.modules["random"] is random


@pytest.mark.parametrize("heading", ["", "from g import g", "from hw import g", "from hw import *"])
def test_functions_in_files_of_their_own_find_each_other(heading):
    files = {
        "hw.py": "def f(): pass\ndef g(): pass",
        "f.py": f"{heading}\ndef f(): return g() * own()",
        "g.py": "def g(): return 2",
        "own.py": "def own(): return 3",
    }
    assert load(files, "f g").resolve("f")() == 6


def test_an_alias_of_the_assignment():
    loader = load("def f2(a, b=1): return 6", [Wanted("f", "hw.py", ("f2",))])
    found = loader.outline.definitions["f"]
    assert (found.name, found.module, found.parameters) == ("f2", "hw", ["a", "b"])
    assert loader.resolve("f")(0) == loader.resolve("f2")(0) == 6


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": RIGHT, "b.py": WRONG},
        {"hw (1).py": RIGHT, "hw (2).py": WRONG},
        {"a.py": "K = 6\ndef f(): return K", "b.py": "K = 1\ndef f(): return K"},
    ],
)
def test_a_real_ambiguity_is_reported(files):
    loader = load(files)
    assert all(path in loader.outline.ambiguous["f"] for path in files)
    with pytest.raises(Unavailable):
        loader.resolve("f")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (TEMPLATE, "NotImplementedError"),
        (
            "def f(x):\n    n = len(x)\n    raise NotImplementedError\n    return n",
            "NotImplemented",
        ),
        ("def f():\n    pass", "placeholders"),
        ("def f():\n    a = None\n    b, c = None, None\n    return a, b, None", "placeholders"),
        ("class f:\n    def __init__(s): s.a = 1\n    def fit(s): pass", "none of its methods"),
        ("f = None", "still `None`"),
        ("f = [..., ...]", "no value yet"),
        ("def F(): return 6", "Did you mean `F` in hw.py?"),
        ("def g(:\n    def f(): return 6", "not at the top level of hw.py"),
        ("\n\ndef f(): pass", "hw.py, line 1"),
        ("", "It belongs in hw.py"),
    ],
)
def test_absent(code, reason):
    loader = load(code)
    assert reason in loader.outline.absent["f"]
    with pytest.raises(Unavailable) as raised:
        loader.resolve("f")
    assert raised.value.fault.kind == "missing"


@pytest.mark.parametrize("outer", ["def main():", "class Homework:"])
def test_a_function_inside_other_code_is_left_to_a_person(outer):
    assert "hw.py, line 2" in load(f"{outer}\n    def f(): return 6").outline.ambiguous["f"]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("mine.py", "from hw import g, K"),
        ("mine.py", "from hw import *"),
        ("mine.py", "import hw\ng, K = hw.g, hw.K"),
        ("mine.py", "from first_try import g, K"),
        ("lee_41_7_part1.py", "import part1\ng, K = part1.g, part1.K"),
        ("mine.ipynb", "from hw import g, K"),
    ],
)
@pytest.mark.parametrize("template", [{}, {"hw.py": "def g(): pass"}])
def test_a_renamed_file_is_found_by_its_importers(name, heading, template):
    work = "K = 3\ndef g(): return 2"
    files = {"run.py": f"{heading}\ndef f(): return g() * K", **template}
    files[name] = notebook(work) if name.endswith("ipynb") else work
    assert load(files, [Wanted("f", "run.py"), Wanted("g", "hw.py")]).resolve("f")() == 6


def test_code_above_a_leftover_raise_counts():
    assert load("def f():\n  return 6\n  raise NotImplementedError").resolve("f")() == 6


def test_a_draft_does_not_fill_in_for_the_real_file():
    files = {
        "hw.py": f"{TEMPLATE}\ndef g(): return 1\nanswer = None",
        "old/hw.py": RIGHT,
        "plots.py": "answer = 3",
    }
    assert load(files, "f g answer").outline.absent.keys() == {"f", "answer"}


def test_a_namesake_in_another_file_is_no_answer():
    files = {
        "hw.py": "def f(w, x, y): pass",
        "train.py": "STEPS = 1000\nERRORS = 13\nprint(ERRORS)\ndef f(w): return STEPS * w",
    }
    wanted = "f STEPS ERRORS A B C"
    assert load(files, wanted).outline.absent.keys() == {"f", "STEPS", "A", "B", "C"}


def test_answers_in_a_renamed_file_may_build_on_each_other():
    loader = load({"mine.py": "A = 2\nstep = A * 3\nB = step"}, "A B")
    assert (loader.resolve("A"), loader.resolve("B")) == (2, 6)


def test_methods_are_outlined_with_inherited_ones():
    code = """
        class Base:
            def predict(self, x): return x
        class f(Base):
            def __init__(self, eta): self.eta = eta
            @staticmethod
            def fit(x, y): return x
    """
    found = load(code).outline.definitions
    assert {name: d.parameters for name, d in found.items()} == {
        "f": ["eta"],
        "f.__init__": ["eta"],
        "f.fit": ["x", "y"],
        "f.predict": ["x"],
    }
    assert found["f.fit"].listing.start.line == 5


def test_notes_say_what_was_done():
    files = {"mine.py": f"import utils\n{WRONG}\n{RIGHT}", "hw.py": TEMPLATE}
    assert load(files, given=GIVEN).outline.notes == [
        "Found `f` in mine.py.",
        "Did not use the other `f` in hw.py.",
        "Supplied the course's utils.py.",
        "`f` is defined more than once. Used the one at mine.py, line 3.",
    ]
    assert load(RIGHT, given=GIVEN).outline.notes == []


@pytest.mark.parametrize(
    "path",
    [
        "'../data/k.txt'",
        r"r'C:\Users\student\k.txt'",
        "os.path.join(os.path.dirname(__file__), '..', 'k.txt')",
        "Path('/home/student') / 'k.txt'",
        "'own.txt'",
    ],
)
def test_data_is_found_however_its_path_is_spelled(path, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    for name in ("data/k.txt", "q/own.txt"):
        (scratch / name).parent.mkdir(parents=True)
        (scratch / name).write_text("6")
    monkeypatch.chdir(scratch)
    code = f"import os, numpy\nfrom pathlib import Path\ndef f(): return numpy.loadtxt({path})"
    assert load({"q/hw.py": code, "q/own.txt": "6"}).resolve("f")() == 6

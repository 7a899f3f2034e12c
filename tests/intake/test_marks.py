"""The mark depends on the work and not on its wrapping, through the real judge and sandbox."""

import random
import re
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache

import pytest

from grader.program import Program, Wanted
from grader.sandbox.protocol import Call
from tests.support.grading import LR_FILE, grade_files, grade_path, lost, marks, sandbox
from tests.support.programs import notebook
from tests.support.wrappings import tarred, write_folder, zipped

IMPORTS = "import numpy as np\n"
HELPERS = """
SETTINGS = {"eta": 0.01}
SETTINGS["tol"] = 0.001
def with_ones(X):
    return np.c_[np.ones(len(X)), X]
"""
RIGHT = """
def LR_CalcObj(X, y, w):
    z = with_ones(X).dot(w)
    return (y * z - np.logaddexp(0, z)).sum()

def LR_CalcGrad(X, y, w):
    p = 0.5 + 0.5 * np.tanh(0.5 * with_ones(X).dot(w))
    return with_ones(X).T.dot(y - p)

def LR_UpdateParams(w, grad, eta):
    return w + eta * grad

def LR_CheckConv(old, new, tol):
    return abs(old - new) < tol

def LR_GradientAscent(X, y):
    w = np.zeros((X.shape[1] + 1, 1))
    values = [LR_CalcObj(X, y, w)]
    while len(values) < 2 or not LR_CheckConv(values[-2], values[-1], SETTINGS["tol"]):
        w = LR_UpdateParams(w, LR_CalcGrad(X, y, w), SETTINGS["eta"])
        values.append(LR_CalcObj(X, y, w))
    return w, values

def LR_PredictLabels(X, y, w):
    labels = with_ones(X).dot(w) > 0
    return labels, (labels != y).sum()
"""
WRONG = RIGHT.replace("z)).sum()", "z)).sum() - 1").replace("labels != y", "labels == y")
TEMPLATE = "".join(
    f"{header}\n    raise NotImplementedError\n" for header in re.findall("def .*", RIGHT)
)
TRAINING = """
for eta in range(10**9):
    SETTINGS["eta"] = eta
    w, _ = LR_GradientAscent(np.ones((9, 2)), np.ones((9, 1)))
"""


@dataclass(frozen=True)
class Work:
    """A solution on its way to being handed in. Each wrapping changes one thing."""

    functions: str
    helpers: str = HELPERS
    above: str = ""
    below: str = ""
    name: str = LR_FILE
    folder: str = ""
    beside: dict = field(default_factory=dict)
    encode: object = str.encode

    def files(self):
        parts = [self.above, IMPORTS, self.helpers, self.functions, self.below]
        texts = {self.name: "\n".join(parts)}
        if self.name == "each":
            functions = self.functions.strip().split("\n\n")
            texts = {
                f"{code[4 : code.index('(')]}.py": "\n".join([*parts[:3], code, self.below])
                for code in functions
            }
        files = {name: self.encode(text) for name, text in texts.items()}
        if self.name.endswith(".ipynb"):
            cells = ["%matplotlib inline\n!ls", TEMPLATE, *parts]
            files = {self.name: notebook(*cells, output="0.693\n" * 10_000)}
        beside = {name: text.encode() for name, text in self.beside.items()}
        return {self.folder + name: content for name, content in (beside | files).items()}


def changing(**changes):
    return lambda work: replace(work, **changes)


def adding(files):
    return lambda work: replace(work, beside=work.beside | files)


def helpers_in(path, module):
    line = f"from {module} import SETTINGS, with_ones"
    return lambda work: replace(adding({path: IMPORTS + HELPERS})(work), helpers=line)


WRAPPINGS = {
    "name": {
        "another case": changing(name="Logistic_Regression.PY"),
        "a browser's copy": changing(name="logistic_regression (1).py"),
        "a platform's copy": changing(name="logistic_regression-2.py"),
        "saved as text": changing(name="logistic_regression.py.txt"),
        "renamed": changing(name="devoir n°4 作业.py"),
        "a notebook": changing(name="Untitled3.ipynb"),
        "a file for each function": changing(name="each"),
    },
    "helpers": {
        "in utils.py": helpers_in("utils.py", "utils"),
        "in random.py": helpers_in("random.py", "random"),
        "in a package": helpers_in("q3/utils.py", "q3.utils"),
        "in a package that is gone": helpers_in("utils.py", "q3.utils"),
    },
    "above": {
        "a prompt": changing(above="name = input('Name? ')"),
        "a missing file": changing(above="data = open('C:/Users/me/data.csv').read()"),
        "a download": changing(above="import wget\nwget.download(URL)"),
        "an exit": changing(above="import sys\nsys.exit(1)"),
        "unavailable imports": changing(above="import no_such\nfrom no_such.nn import *"),
        "a syntax error": changing(above="def unfinished(x):\n    return (x +"),
    },
    "below": {
        "training": changing(below=TRAINING),
        "a plot": changing(below="import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()"),
        "a sleep": changing(below="import time\ntime.sleep(600)\nquit()"),
        "a broken script": changing(below="if __name__ == '__main__':\n    print 'done'"),
    },
    "encoding": {
        "a BOM": changing(encode=lambda text: text.encode("utf-8-sig")),
        "CRLF": changing(encode=lambda text: text.replace("\n", "\r\n").encode()),
        "Windows-1252": changing(encode=lambda text: b"# Bayes\x92 rule\n" + text.encode()),
    },
    "beside": {
        "the template": adding({f"starter/{LR_FILE}": TEMPLATE}),
        "a right draft": adding({f"old/{LR_FILE}": IMPORTS + HELPERS + RIGHT}),
        "a wrong draft": adding({"draft.py": IMPORTS + HELPERS + WRONG}),
        "junk": adding(
            {
                f"{folder}/{LR_FILE}": IMPORTS + HELPERS + RIGHT
                for folder in ("__MACOSX", ".git", ".ipynb_checkpoints", "venv/lib/site-packages")
            }
        ),
    },
    "folder": {"wrapping folders": changing(folder="Übung 4/hw4/code/")},
}
CONTAINERS = {
    "a.zip": zipped,
    "a.tar": lambda files: tarred(files, ""),
    "a.tar.gz": tarred,
    "really a tar.zip": tarred,
    "nested.zip": lambda files: zipped({"code.tgz": tarred(files)}),
    "backslashes.zip": lambda files: zipped({f"a/{p}".replace("/", "\\"): files[p] for p in files}),
    "folder": None,
}
SINGLY = {name: wrap for group in WRAPPINGS.values() for name, wrap in group.items()}
both_solutions = pytest.mark.parametrize("functions", [RIGHT, WRONG], ids=["right", "wrong"])


@cache
def plain(functions):
    return grade_files({LR_FILE: IMPORTS + HELPERS + functions}, only=["2c"])


def assert_same_marks(work, container, folder):
    pack, path = CONTAINERS[container], folder / container
    if pack:
        path.write_bytes(pack(work.files()))
    else:
        write_folder(path, work.files())
    assert marks(grade_path(path, only=["2c"])) == marks(plain(work.functions))


def test_the_plain_solutions_are_right_and_wrong():
    assert plain(RIGHT).score == plain(RIGHT).max_score > 0
    assert lost(plain(WRONG)) == {"LR_CalcObj", "LR_PredictLabels"}


@both_solutions
@pytest.mark.parametrize("container", CONTAINERS)
def test_each_container(functions, container, tmp_path):
    assert_same_marks(Work(functions), container, tmp_path)


@both_solutions
@pytest.mark.parametrize("wrapping", SINGLY)
def test_each_wrapping(functions, wrapping, tmp_path):
    assert_same_marks(SINGLY[wrapping](Work(functions)), "a.zip", tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_combinations(seed, tmp_path):
    rng = random.Random(seed)
    work = Work(WRONG if seed % 2 else RIGHT)
    for group in WRAPPINGS.values():
        if rng.random() < 0.75:
            work = rng.choice(list(group.values()))(work)
    assert_same_marks(work, rng.choice(list(CONTAINERS)), tmp_path)


@pytest.mark.parametrize("fault", ["labels = = 1", "import numpy.no_such"])
def test_a_broken_function_costs_only_itself(fault):
    broken = RIGHT.replace("    return labels", f"    {fault}\n    return labels")
    result = grade_files({LR_FILE: IMPORTS + HELPERS + broken}, only=["2c"])
    assert lost(result) == {"LR_PredictLabels"}
    frames = [frame for item in result.items if item.evidence for frame in item.evidence.frames]
    assert {frame.text for frame in frames} == {fault}


def test_python2_is_converted_inside_the_worker():
    code = b"import numpy as np\ndef f(n):\n    print 'n', n\n    return np.int(n) / 2\ndef g(:"
    program = Program(files={"hw.py": code}, wanted=[Wanted("f", "hw.py")], python2=True)
    with closing(sandbox().start(program, 500)) as worker:
        worker.send([Call("f", (13,))], 10)
        [reply] = worker.receive()
    assert (reply.fault, reply.value, reply.printed.strip()) == (None, 6, "n 13")

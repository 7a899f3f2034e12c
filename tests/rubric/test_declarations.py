"""What is read from the solution, and how an author overrides it."""

import io
import zipfile
from textwrap import dedent

import pytest

from grader import anything, column, flag, scalar, text, vector
from grader.authoring import kit
from grader.errors import AssignmentError
from grader.languages.choosing import stubs
from grader.rubric.course import Course
from grader.selfcheck.kit import Kit
from tests.support.courses import grade_work

START = "from grader import *\nhw = Assignment('Tiny')\npart = hw.question('1', 'All')\n"
WORK = """
    import numpy as np

    def loss(X, w) -> float:
        return np.sum(X @ w)

    def _secret_step(X, w):
        return w - 0.125 * loss(X, w)

    def train(X, w, steps=3):
        losses = []
        for _ in range(steps):
            w = _secret_step(X, w)
            losses.append(w.sum())
        return w, np.array(losses)
"""
TRAIN = "part.matches('train', arrays(X='n d', w='d'), points=1)\n"
LOSS = "part.matches('loss', arrays(X='n d', w='d'), points=1)\n"


def course_of(folder, rubric, files, id="tiny"):
    for name, source in {"marking.py": "SEED = 1", **files}.items():
        path = folder / "reference" / id / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(source).lstrip("\n"))
    (folder / "reference" / id / "rubric.py").write_text(START + dedent(rubric))
    return Course(folder)


def read(folder, rubric, files):
    return course_of(folder, rubric, files).assignment("tiny")


def test_a_helpers_mistake_costs_once_with_nothing_declared(tmp_path):
    course = course_of(tmp_path, TRAIN + LOSS, {"work.py": WORK})
    assert list(course.assignment("tiny").targets) == ["loss", "train"]
    result = grade_work(course, WORK.replace("np.sum(X @ w)", "np.mean(X @ w)"))
    assert {i.target: i.status for i in result.items} == {"train": "passed", "loss": "failed"}


@pytest.mark.parametrize(
    ("source", "returns"),
    [
        ("def f(x):\n  return x + 1", {"result": anything}),
        ("def f(x) -> bool:\n  ok = x\n  return bool(ok)", {"ok": flag}),
        ("def f(x) -> str:\n  return x.upper()", {"result": anything}),
        (
            "def f(x) -> 'tuple[int, list]':\n  return g(x)",
            {"output_1": scalar, "output_2": anything},
        ),
        ("def f(x) -> tuple[int, ...]:\n  return (*x, 1)", {"result": anything}),
        ("def f(a, b):\n  if a: return a, 0\n  return a, b", {"a": anything, "b": anything}),
        ("def f(a, b):\n  if a: return a\n  return a, b", {"a": anything}),
        ("def f(a):\n  return a, a", {"output_1": anything, "output_2": anything}),
        ("def f(a):\n  def g(): return 1, 2\n  return g", {"g": anything}),
        ("f: str = 'Line'", {"f": text}),
        ("f = 3", {"f": anything}),
    ],
)
def test_outputs(tmp_path, source, returns):
    assignment = read(tmp_path, "part.matches('f', points=1)", {"work.py": source})
    assert assignment.targets["f"].returns == returns


@pytest.mark.parametrize(
    ("given", "returns"),
    [
        ("(column, vector)", {"w": column, "losses": vector}),
        ("('weights', vector)", {"weights": anything, "losses": vector}),
        ("{'a': column, 'b': vector}", {"a": column, "b": vector}),
        ("sequence", None),
    ],
)
def test_an_override_keeps_the_rest(tmp_path, given, returns):
    rubric = TRAIN.replace("points", f"returns={given}, points") + LOSS
    train = read(tmp_path, rubric + "hw.declare('train', aliases=['fit'])", {"work.py": WORK})
    target = train.targets["train"]
    assert target.returns == returns if returns else list(target.returns) == ["result"]
    assert (target.uses, target.aliases) == (("loss",), ("fit",))


def test_a_full_declaration_takes_nothing_from_the_solution(tmp_path):
    rubric = "hw.file('work.py').function('train')\n" + TRAIN + LOSS
    target = read(tmp_path, rubric, {"work.py": WORK}).targets["train"]
    assert (target.returns, target.uses) == ({"result": anything}, ())


PACKAGE = {
    "nn/__init__.py": "from .layers import relu",
    "nn/layers.py": """
        def relu(x):
            return x * (x > 0)

        def scale(x):
            # BEGIN SOLUTION
            return 2 * x
            # END SOLUTION
    """,
    "nn/nets.py": """
        from . import layers
        from .layers import scale as twice

        class Block:
            def __init__(self):
                # BEGIN SOLUTION
                self.gain = 3
                # END SOLUTION

            def forward(self, x):
                return self._inner(x)

            def _inner(self, x):
                return twice(x) * self.gain

        class Net:
            def fit(self, x):
                self.block = Block()

            def predict(self, x):
                return layers.relu(x)

            def describe(self):  # GIVEN
                return "a net"
    """,
    "main.py": """
        import nn

        def softmax(x):  # GIVEN
            return x

        def run(x, scale=1):
            return nn.relu(x) * scale

        def other(x):
            return run(x)
    """,
    "hidden/layers.py": "def relu(x): pass",
    "alternatives/a/main.py": "def run(x): pass",
    "mistakes.py": """
        from grader import Mistake
        MISTAKES = [Mistake("relu", "flipped", change={"x > 0": "x < 0"}, hint="Flipped.")]
    """,
}
PACKAGE_RUBRIC = """
    import scipy.special as F
    part.no_loops('Block.forward', points=1)

    @part.compares('Net.predict', arrays(x='n'), points=1)
    def predicts(program, x):
        "It predicts."
        net = program.Net()
        net.fit(F.softmax(x))
        net.describe()
        return net.predict(program.run(x))  # and not program.other
"""


def test_targets_and_uses_in_a_package(tmp_path):
    assignment = read(tmp_path, PACKAGE_RUBRIC, PACKAGE)
    assert {name: (t.file, t.uses) for name, t in assignment.targets.items()} == {
        "relu": ("nn/layers.py", ()),
        "scale": ("nn/layers.py", ()),
        "Block.__init__": ("nn/nets.py", ()),
        "Block.forward": ("nn/nets.py", ("scale",)),
        "Net.fit": ("nn/nets.py", ("scale",)),
        "Net.predict": ("nn/nets.py", ("relu",)),
        "run": ("main.py", ("relu",)),
    }
    assert assignment.given == ["nn/__init__.py"]
    with pytest.raises(AssignmentError, match="students would get `other`"):
        stubs(assignment)


def test_functions_that_call_each_other(tmp_path):
    source = "def even(n): return n == 0 or odd(n - 1)\ndef odd(n): return n > 0 and even(n - 1)"
    rubric = "for name in 'even', 'odd': part.matches(name, arrays(n=range(9)), points=1)"
    course = course_of(tmp_path, rubric, {"work.py": source})
    assert course.assignment("tiny").helpers_of("even") == ["odd"]
    result = grade_work(course, source.replace("n == 0", "n < 2"))
    assert {i.target: i.status for i in result.items} == {"even": "failed", "odd": "pending"}


def test_what_draws_and_what_is_an_answer(tmp_path):
    source = """
        from matplotlib import pyplot as plt
        def _axes(): return plt.subplots()[1]
        def curve(y): return _axes().plot(y)
        def everything(y): curve(y)
        def fit(y):
            curve(y)
            return y.mean()
        def local():
            import seaborn
            seaborn.histplot([1])
    """
    rubric = "for name in 'curve everything fit local formula'.split(): hw.declare(name)"
    targets = read(tmp_path, rubric, {"work.py": source, "answers.py": "def formula(): 1"}).targets
    assert [t.kind for t in targets.values()] == ["figure", "figure", "code", "figure", "answer"]


@pytest.mark.parametrize(
    ("rubric", "complaint"),
    [
        ("part.matches('los', points=1)", "line 4: los is not declared, and no file"),
        ("part.matches('twin', points=1)", "both a.py and b.py define twin"),
        ("part.matches('Model', points=1)", "is a class: name a method"),
        ("part.matches('broken', points=1)", r"c\.py, line 2"),
        ("part.matches(len, points=1)", "by its name, as a string"),
        (LOSS + "hw.declare('loss', vector)", "at its first `matches`"),
        (LOSS + "hw.file('work.py').function('loss')", "before its first check"),
        ("hw.declare('loss', vector); hw.declare('loss', column)", "declared twice"),
        ("hw.declare('loss', float)", "should be `scalar`"),
    ],
)
def test_errors(tmp_path, rubric, complaint):
    others = {
        "a.py": "twin = 1",
        "b.py": "twin = 2\nclass Model: pass",
        "c.py": "x = 1\ndef broken(:",
    }
    with pytest.raises(AssignmentError, match=complaint):
        read(tmp_path, rubric, {"work.py": WORK, **others})


def test_a_submission_is_recognised_by_the_names_that_are_read(tmp_path):
    course_of(tmp_path, "part.matches('f', points=1)", {"a.py": "def f(): return 1"}, id="other")
    course = course_of(tmp_path, TRAIN + LOSS, {"work.py": WORK})
    assert course.recognise(["train", "mine.py"]).id == "tiny"


def test_a_kit_has_the_declarations_and_nothing_else_of_the_solution(tmp_path):
    rubric = LOSS.replace("points", "returns=lambda v, name: abs(scalar(v)), points") + (
        "part.ignores_row_order('train', arrays(X='n d', w='d'), rows='X', points=1)\n"
        "part.examples('loss', [((np.eye(2), np.full(2, 617.25)), 1234.5)], points=1, public=False)"
    )
    assignment = read(tmp_path, "import numpy as np\n" + rubric, {"work.py": WORK})
    archive = zipfile.ZipFile(io.BytesIO(kit.build(assignment)[0]))
    own = b"".join(archive.read(name) for name in archive.namelist() if "/grader/" not in name)
    assert not any(secret in own for secret in (b"_secret_step", b"0.125", b"1234.5"))
    archive.extractall(tmp_path / "kit")
    theirs = Kit(tmp_path / "kit" / "tiny").assignment
    assert (list(theirs.targets), theirs.files) == (["loss", "train"], ["work.py"])
    assert theirs.targets["train"] == assignment.targets["train"]
    assert theirs.targets["loss"].returns["result"](-2, "result") == 2

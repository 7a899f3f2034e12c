"""Random results: the test's false alarms, its power, and right code that draws in another way."""

import io
import zipfile
from contextlib import closing

import numpy as np
import pytest
from scipy import stats

from grader.authoring.kit import build
from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.rubric import ranks
from grader.rubric.summaries import statistics
from grader.selfcheck.kit import Kit
from tests.support.courses import grade_work, write_course
from tests.support.grading import sandbox

HEAD = "import random\nimport numpy as np\nfrom numpy.random import *\n"
SIGNATURES = {
    "dropout": "x, p",
    "init": "n, m",
    "pick": "n, k",
    "split": "X, y, seed",
    "gaussian": "L",
    "word": "p",
}
SPLIT = "X[a], y[a], X[b], y[b]"
ORDER = "o = default_rng(seed).permutation(len(X)); a, b = o[3:], o[:3]; "
SOLUTION = {
    "dropout": "return x * (rand(*x.shape) >= p) / (1 - p)",
    "init": "return randn(n, m) * np.sqrt(2 / n)",
    "pick": "return permutation(n)[:k]",
    "split": f"{ORDER}return {SPLIT}",
    "gaussian": "return L @ randn(2)",
    "word": "return str(choice(['a', 'b', 'c'], p=p))",
}
RUBRIC = """
code.function("dropout", {"out": matrix})
code.function("init", {"W": matrix})
code.function("pick", {"rows": vector})
code.function("split", {"X": matrix, "y": vector, "X_test": matrix, "y_test": vector})
code.function("gaussian", {"x": vector})
code.function("word", {"word": text})

@recipe(n=range(3, 9), p=[0.3, 0.2, 0.6])
def activations(rng, n, p):
    return rng.normal(size=(n, 5)), p

@recipe(n=range(10, 30), k=range(4, 8))
def sizes(rng, n, k):
    return n, k

@recipe(n=range(8, 20))
def tables(rng, n):
    return rng.normal(size=(n, 2)), rng.permutation(n) % 3

@recipe()
def factor():
    return np.array([[1, 0], [0.6, 0.8]])

@recipe()
def chances():
    return [0.5, 0.3, 0.2]

part = hw.question("1", "Chance")
"""
CHECKS = """
part.distribution("dropout", activations, points=1)
part.distribution("init", sizes, points=1)
part.distribution("pick", sizes, any_order=True, points=1)
part.no_loops("pick", points=0)
part.distribution("split", tables, seeded=True, any_order=True, points=1)
part.distribution("gaussian", factor, points=1)
part.distribution("word", chances, points=1)
"""
RIGHT = [
    ("dropout", "return np.where(default_rng().random(x.shape) < p, 0, x * (1 / (1 - p)))"),
    ("dropout", "return (x * binomial(1, 1 - p, x.shape) / (1 - p)).astype('float32')"),
    ("init", "return normal(0, (2 / n) ** 0.5, (m, n)).T"),
    (
        "init",
        "import random; return [[random.gauss(0, (2/n)**0.5) for _ in range(m)] for _ in range(n)]",
    ),
    ("pick", "import random; return sorted(random.sample(range(n), k))"),
    ("pick", "return np.argsort(rand(n))[:k, None]"),
    ("split", f"b = RandomState(seed).permutation(len(X)) < 3; a = ~b; return {SPLIT}"),
    ("gaussian", "return multivariate_normal([0, 0], L @ L.T)"),
    ("word", "return 'abc'[np.searchsorted(np.cumsum(p), rand())]"),
]
WRONG = {
    "p for 1 - p": ("dropout", "return x * (rand(*x.shape) < p) / (1 - p)"),
    "p for 1 - p throughout": ("dropout", "return x * (rand(*x.shape) < p) / p"),
    "no scaling": ("dropout", "return x * (rand(*x.shape) >= p)"),
    "one mask for all rows": ("dropout", "return x * (rand(x.shape[1]) >= p) / (1 - p)"),
    "a normal mask": ("dropout", "return x * (randn(*x.shape) >= p) / (1 - p)"),
    "no dropout": ("dropout", "return x"),
    "1 / n for 2 / n": ("init", "return randn(n, m) * np.sqrt(1 / n)"),
    "a deviation 5% too large": ("init", "return 1.05 * randn(n, m) * np.sqrt(2 / n)"),
    "uniform, of the right variance": ("init", "return uniform(-1, 1, (n, m)) * np.sqrt(6 / n)"),
    "one draw for all entries": ("init", "return np.full((n, m), randn() * np.sqrt(2 / n))"),
    "a fixed seed": ("init", "return default_rng(0).normal(size=(n, m)) * np.sqrt(2 / n)"),
    "transposed": ("init", "return randn(m, n) * np.sqrt(2 / n)"),
    "with replacement": ("pick", "return choice(n, k)"),
    "never the last": ("pick", "return permutation(n - 1)[:k]"),
    "a block": ("pick", "return (randint(n) + np.arange(k)) % n"),
    "a constant": ("pick", "return np.arange(k)"),
    "overlapping parts": ("split", f"{ORDER}b = permutation(len(X))[:3]; return {SPLIT}"),
    "the seed ignored": ("split", f"{ORDER.replace('seed', '')}return {SPLIT}"),
    "labels in another order": ("split", f"{ORDER}return X[a], y[np.sort(a)], X[b], y[b]"),
    "no correlation": ("gaussian", "return randn(2)"),
    "the factor transposed": ("gaussian", "return L.T @ randn(2)"),
    "equal chances": ("word", "return 'abc'[randint(3)]"),
}


def source(**changed):
    bodies = (SOLUTION | changed).items()
    return HEAD + "".join(f"def {name}({SIGNATURES[name]}):\n    {body}\n" for name, body in bodies)


def graded(judge, target, body):
    files = {"work.py": source(**{target: body}).encode()}
    return judge.grade(Submission("test", files), [target]).items


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), source(), RUBRIC + CHECKS)
    with closing(Judge(course.assignment("tiny"), sandbox())) as opened:
        yield opened


@pytest.mark.parametrize(("target", "body"), [*SOLUTION.items(), *RIGHT])
def test_right_code_passes_however_it_draws(judge, target, body):
    assert {item.status for item in graded(judge, target, body)} == {"passed"}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_real_mistake_fails(judge, mistake):
    assert graded(judge, *WRONG[mistake])[0].status == "failed"


def test_the_limits_are_those_of_the_beta_binomial():
    rank, limit = ranks._ranks(200), ranks._limits(200, 1e-9)
    chances = stats.betabinom(200, rank, 201 - rank).pmf(np.arange(201)[:, None]).T
    for row, least in zip(chances, limit, strict=True):
        assert row[least:].sum() <= 1e-9 < row[least - 1 :].sum()


@pytest.mark.parametrize(
    "sample",
    [
        lambda rng: rng.normal(size=(100, 1)),
        lambda rng: rng.normal(size=(100, 1)) * np.ones(6),
        lambda rng: rng.integers(2, size=(100, 3)).cumsum(axis=1) * 1.0,
    ],
    ids=["one entry", "equal entries", "dependent entries with ties"],
)
def test_false_alarms_stay_within_the_rate(sample):
    """At a rate that is high enough to be seen."""
    rng = np.random.default_rng(0)

    def table():
        return np.column_stack([s.values for s in statistics({"x": sample(rng)}, 0, False)])

    alarms = [ranks.excess(table(), ranks.landmarks(table()), 0, 0.2) for _ in range(300)]
    assert sum(map(bool, alarms)) <= 0.2 * 300


def test_a_stated_distribution_may_have_alternatives(tmp_path):
    checks = """
normal = lambda rng, n, m: rng.normal(0, np.sqrt(2 / n), (n, m))
uniform = lambda rng, n, m: rng.uniform(-1, 1, (n, m)) * np.sqrt(6 / n)
part.distribution("init", sizes, follows=[normal, uniform], points=1, cases=2)
"""
    with closing(
        Judge(write_course(tmp_path, source(), RUBRIC + checks).assignment("tiny"), sandbox())
    ) as judge:
        assert graded(judge, "init", SOLUTION["init"])[0].score == 1
        assert graded(judge, *WRONG["uniform, of the right variance"])[0].score == 1
        assert graded(judge, *WRONG["1 / n for 2 / n"])[0].lost == 1


def test_a_method_is_drawn_from_by_a_function(tmp_path):
    solution = HEAD + "class Die:\n    def roll(self):\n        return randint(1, 7)\n"
    rubric = """
    code.function("Die.roll", {"face": scalar})
    roll = lambda code: code.Die().roll()
    hw.question("1", "Q").distribution("Die.roll", draw=roll, points=1, draws=400, cases=1)
    """
    course = write_course(tmp_path, solution, rubric)
    assert grade_work(course, solution).score == 1
    [item] = grade_work(course, solution.replace("1, 7", "0, 6")).items
    assert item.lost and "`face` is below" in item.message


def test_the_kit_runs_it_and_names_a_known_mistake(tmp_path):
    checks = 'part.distribution("dropout", activations, points=1, cases=2)\n'
    checks += 'part.distribution("gaussian", factor, points=1, cases=1)'
    mistakes = """
    from grader import Mistake
    MISTAKES = [Mistake("dropout", "unscaled", change={" / (1 - p)": ""}, hint="Scale it.")]
    """
    course = write_course(tmp_path / "course", source(), RUBRIC + checks, mistakes=mistakes)
    content, withheld = build(course.assignment("tiny"))
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    kit = Kit(tmp_path / "tiny")
    assert not withheld
    with closing(Judge(kit.assignment, sandbox(), kit.store)) as judge:
        assert graded(judge, *RIGHT[0])[0].status == "passed"
        assert graded(judge, *WRONG["no correlation"])[0].status == "failed"
        assert graded(judge, *WRONG["no scaling"])[0].mistake == "unscaled"
        other = graded(judge, *WRONG["p for 1 - p"])[0]
        assert other.lost and not other.mistake


@pytest.mark.parametrize(
    ("body", "says"),
    [("return rand(randint(2, 9))", "same shape"), ("return rand(3000)", "at most 2000 numbers")],
)
def test_a_solution_that_cannot_be_tested_is_the_authors_error(tmp_path, body, says):
    checks = 'part.distribution("pick", sizes, points=1)'
    [item] = grade_work(write_course(tmp_path, source(pick=body), RUBRIC + checks), source()).items
    assert item.status == "grader_error" and says in item.message


@pytest.mark.parametrize(
    ("option", "says"),
    [("draws=10", "100 or more"), ("follows=3", "draws one result"), ("output='y'", "one of")],
)
def test_a_bad_declaration_is_refused(tmp_path, option, says):
    checks = f'part.distribution("init", sizes, {option}, points=1)'
    with pytest.raises(AssignmentError, match=says):
        write_course(tmp_path, source(), RUBRIC + checks).assignment("tiny")

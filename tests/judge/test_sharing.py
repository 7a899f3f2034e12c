"""One mistake in several functions costs once, and two mistakes cost twice."""

import pytest

from tests.support.courses import grade_work, write_course
from tests.support.grading import grade_files, grade_lr, items, lost, solution

SOLUTION = """
    import numpy as np

    def forward(x):
        s = np.tanh(x)
        return s, s

    def backward(d, cache):
        return d * (1 - cache**2)

    def double(x):
        return 2 * np.tanh(x)
"""
RUBRIC = """
    code.function("forward", {"out": vector, "cache": anything})
    code.function("backward", {"dx": vector}, uses=["forward"])
    code.function("double", {"y": vector})
    numbers = recipe()(lambda rng: rng.normal(size=3))
    part = hw.question("1", "Q")
    part.matches("forward", numbers, output="out", points=2, cases=5)

    @part.compares("backward", numbers, points=1, cases=5)
    def chain(code, x):
        "It works on its own cache."
        return code.backward(np.ones(3), code.forward(x)[1])

    part.matches("double", numbers, points=1, cases=5)
"""


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), SOLUTION, RUBRIC)

    def grade(*changes, extra=""):
        work = SOLUTION
        for old, new in changes:
            work = work.replace(old, new)
        return [item.status for item in grade_work(course, f"{work}\n    {extra}").items]

    return grade


def test_a_private_format_that_neither_route_can_run_is_pending(statuses):
    cache = ("return s, s", 'return s, {"s": s}'), ("cache**2", 'cache["s"] ** 2')
    assert statuses(*cache) == ["passed"] * 3
    assert statuses(*cache, ("s = np.tanh(x)", "s = np.sin(x)")) == ["failed", "pending", "passed"]


def test_a_helper_that_the_solution_lacks_leaves_the_cheaper_function_to_a_person(statuses):
    shared = statuses(("np.tanh(x)", "squash(x)"), extra="def squash(x): return np.sin(x)")
    assert shared == ["failed", "passed", "pending"]
    assert statuses(("np.tanh(x)", "np.sin(x)")) == ["failed", "passed", "failed"]


def test_calling_a_blank_function_does_not_fetch_the_answer(statuses):
    blank = ("s = np.tanh(x)", "raise NotImplementedError"), ("2 * np.tanh(x)", "2 * forward(x)[0]")
    assert statuses(*blank)[2] == "pending"


@pytest.mark.parametrize("name", ["_design", "with_ones"])
@pytest.mark.parametrize("slip", ["2 * np.ones((len(X), 1)), X]", "np.ones((len(X), 1)), x]"])
def test_an_unlisted_line_of_a_private_helper_costs_once(name, slip):
    source = solution().replace("np.ones((len(X), 1)), X]", slip).replace("_design", name)
    result = grade_files({"logistic_regression.py": source}, only=["2c"])
    assert (len(lost(result)), result.pending) == (1, 0)


def test_two_mistakes_beside_a_right_private_helper_cost_twice():
    changes = [("float(np.sum(", "1 + float(np.sum(3 * "), ("design.T @ (", "design.T**3 @ (")]
    assert lost(grade_lr(change=changes)) == {"LR_CalcObj", "LR_CalcGrad"}


def test_a_known_mistake_written_out_again_costs_what_it_does_in_the_dearer_function():
    objective = ("float(np.sum(yTrain", "float(np.mean(yTrain")
    gradient = ("(yTrain - probabilities)", "(yTrain - probabilities) / len(XTrain)")
    both = grade_lr(change=[objective, gradient])
    assert lost(both) == {"LR_CalcGrad"}
    assert both.score == min(grade_lr(change=[each]).score for each in (objective, gradient))
    assert "same mistake as `LR_CalcGrad`" in items(both, "LR_CalcObj")[0].message


def statuses_of(folder, solution, rubric, *changes):
    course, work = write_course(folder, solution, rubric), solution
    for old, new in changes:
        assert old in work
        work = work.replace(old, new)
    return [item.status for item in grade_work(course, work).items]


TWO_HELPERS = """
    def _centre(x): return x - x.mean()
    def _length(x): return (x @ x) ** 0.5
    def f(x): return 2 * _centre(x)
    def g(x): return x / _length(x)
    def h(x): return _centre(x) / _length(x)
"""
THREE_FUNCTIONS = """
    part = hw.question("1", "Q")
    for name, points in dict(f=3, g=4, h=5).items():
        code.function(name, {"y": vector})
        part.matches(name, recipe()(lambda rng: rng.normal(size=4)), points=points, cases=5)
"""


def test_one_function_does_not_pay_for_two_helpers_mistakes(tmp_path):
    centre, length = ("x.mean()", "x.max()"), ("(x @ x) ** 0.5", "abs(x).sum()")
    one = statuses_of(tmp_path / "one", TWO_HELPERS, THREE_FUNCTIONS, centre)
    two = statuses_of(tmp_path / "two", TWO_HELPERS, THREE_FUNCTIONS, centre, length)
    assert (one, two) == (["passed", "passed", "failed"], ["pending", "pending", "failed"])


SCALER = """
    class Scaler:
        def __init__(self):
            self.factor = 2
        def up(self, x):
            return x * self.factor
        def down(self, x):
            return x / self.factor

    def total(x):
        return Scaler().up(x).sum()

    FACTOR = Scaler().up(1)
"""
SCALER_RUBRIC = """
    part, numbers = hw.question("1", "Q"), recipe()(lambda rng: rng.normal(size=4))
    for name, points in dict(up=4, down=3).items():
        code.function(f"Scaler.{name}", {"y": vector})

        @part.compares(f"Scaler.{name}", numbers, points=points, cases=5)
        def values(code, x, name=name):
            "It scales."
            return getattr(code.Scaler(), name)(x)

    code.function("total", {"y": scalar})
    part.matches("total", numbers, points=2, cases=5)
    code.value("FACTOR", scalar)

    @part.holds("FACTOR", points=1)
    def is_positive(student):
        "It is positive."
        require(student.FACTOR > 0, "It is not.")
"""


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("= 2", "= two"), ["failed", "pending", "pending", "pending"]),
        (("x * self", "x**2 * self"), ["failed", "passed", "pending", "passed"]),
    ],
)
def test_one_line_of_a_class_costs_in_only_one_of_its_users(tmp_path, change, expected):
    assert statuses_of(tmp_path, SCALER, SCALER_RUBRIC, change) == expected

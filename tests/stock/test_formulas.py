"""The stock checks on formulas with many right forms, on iterative methods and on scores."""

import pytest

from grader import Failure, stock
from grader.rubric import binary as released
from tests.stock.verdicts import not_passed
from tests.support.courses import write_course

SOLUTION = """
import numpy as np

def nll(w, X, y) -> float:
    return np.sum((X @ w - y) ** 2) / 2

def badness(w, X, y) -> float:
    return np.abs(X @ w - y).sum()

def side(w, x) -> float:
    return x @ w

def step(w, slope, rate):
    return w - rate * slope

def shrink(w):
    sizes = [np.sum((w * 0.5**k) ** 2) for k in range(5)]
    return w / 16, sizes

def entropy(t, p) -> float:
    return -np.mean(t * np.log(p) + (1 - t) * np.log(1 - p))
"""
RUBRIC = """
from grader import stock

part = hw.question("1", "Formulas")
stock.up_to_a_constant(part, "nll", arrays(w="d", X="n d", y="n"), points=1)
stock.ranks_alike(part, "badness", arrays(w="6 d", X="n d", y="n"), over="w", points=1)
stock.separates_alike(part, "side", arrays(w="d", x="8 d"), over="x", points=1)
stock.follows_gradient(part, "step", arrays(w="d", slope="d", rate=[0.1, 1.0]), points=1)
stock.always_improves(part, "shrink", arrays(w="d"), points=1)
stock.binary.treats_examples_alike(part, "entropy", points=1)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("formulas"), SOLUTION, RUBRIC)


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("", "", ""),
        ("** 2) / 2", "** 2) / 2 + len(y) * np.log(2 * np.pi)", ""),
        ("** 2) / 2", "** 2)", "up_to_a_constant"),
        ("np.abs(X @ w - y).sum()", "np.log(np.abs(X @ w - y).mean())", ""),
        ("np.abs(X @ w - y).sum()", "np.abs(X @ w - y).max()", "ranks"),
        ("return x @ w", "return -np.tanh(x @ w)", ""),
        ("return x @ w", "return x @ w + 1", "separates"),
        ("rate * slope", "rate * np.sign(slope)", ""),
        ("w - rate", "w + rate", "goes_downhill"),
        ("0.5**k", "0.9**k", ""),
        ("0.5**k", "(-1) ** k", "descends"),
        ("range(5)", "(0, 2, 1, 3)", "descends"),
        ("-np.mean(t", "-np.sum(t", ""),
        (" + (1 - t) * np.log(1 - p)", "", "treats_examples_alike"),
    ],
)
def test_another_right_form_passes_and_a_wrong_one_fails(course, old, new, check):
    assert not_passed(course, SOLUTION, old, new) == ({check: "failed"} if check else {})


def test_a_wording_that_is_not_listed_waits_for_a_person():
    meanings = {"convex": ["yes"], "not convex": ["no"]}
    read = [stock.wording(typed, "verdict", meanings) for typed in ("Convex.", "NO", True)]
    assert read == ["convex", "not convex", "convex"]
    with pytest.raises(Failure) as caught:
        stock.wording("bowl-shaped", "verdict", meanings)
    assert caught.value.problem.deferred


def test_binary_has_its_released_names_in_its_released_place():
    names = "SIZES labels features weights_and_data predictions huge_logits"
    for name in [*names.split(), "expect_examples_alike", "expect_own_gradient"]:
        assert getattr(released, name) is getattr(stock.binary, name)

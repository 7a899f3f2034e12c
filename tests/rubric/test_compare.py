import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.rubric.properties import expect_gradient
from grader.values.compare import difference
from grader.values.failure import Failure
from grader.values.kind import Opaque, Tolerance

COLUMN = np.array([[1.0], [2.0], [3.0]])


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (2, 2.0),
        (np.array([2.0]), 2.0),
        (np.array([[2.0]]), 2.0),
        (2.00001, 2.0),
        ([1, 2, 3], COLUMN),
        (COLUMN.T, COLUMN),
        (COLUMN.ravel().astype(np.float32), COLUMN),
        ([1.0, np.array([[2.0]]), np.array([3.0])], COLUMN),
        (np.array([True, False]), np.array([1.0, 0.0])),
        (np.array([[1]]), True),
        ([[1, 0], [0, 1]], np.eye(2)),
        ([2.0, [1, 2, 3]], (2.0, COLUMN)),
    ],
)
def test_other_spellings_of_a_value_are_equal(actual, expected):
    assert difference(actual, expected, Tolerance()) is None


@pytest.mark.parametrize(
    ("actual", "expected", "says"),
    [
        (None, 1.0, "`return` missing"),
        ("1.0", 1.0, "real numbers"),
        (1 + 0j, 1.0, "real numbers"),
        (Opaque("function"), 1.0, "type function"),
        (10**400, 1.0, "real numbers"),
        ([[1], [2, 3]], COLUMN, "real numbers"),
        (np.array([]), COLUMN, "empty"),
        (1.0, np.ones(3), "3 entries"),
        (np.ones((3, 3)), np.ones((3, 1)), "vector"),
        (np.ones(2), np.ones((2, 2)), "shape (2, 2)"),
        (np.ones((3, 2)), np.ones((2, 3)), "shape (2, 3)"),
        (np.ones(3), 1.0, "one number"),
        (float("nan"), 1.0, "NaN"),
        (COLUMN * np.inf, COLUMN, "infinity"),
        (2, True, "True or False"),
        (1.001, 1.0, "not the expected value"),
        ((1.0,), (1.0, 2.0), "2 entries"),
    ],
)
def test_a_difference_is_named_and_nothing_broadcasts(actual, expected, says):
    assert says in difference(actual, expected, Tolerance()).message


def test_the_differing_entries_are_marked():
    problem = difference([1, 5, 3], COLUMN, Tolerance())
    assert problem.differing.ravel().tolist() == [False, True, False]


@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text() | st.binary(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=8,
    ),
    st.sampled_from([np.pi, np.pi * COLUMN, np.pi * np.eye(2), (np.pi, COLUMN), {"pi": np.pi}]),
)
def test_any_value_gives_a_problem_and_never_an_exception(actual, expected):
    assert difference(actual, expected, Tolerance(0, 0)).message


POINT = np.array([0.3, -1.2, 0.004])


@pytest.mark.parametrize(
    ("objective", "gradient"),
    [
        (lambda w: float(np.exp(w.astype(np.float32)).sum()), np.exp(POINT)),
        (lambda w: np.float32(300 + np.exp(w).sum()), np.exp(POINT)),
        (lambda w: 1e6 + np.exp(w).sum(), np.exp(POINT)),
        (lambda w: np.abs(w).sum(), np.sign(POINT)),
    ],
)
def test_a_gradient_check_bears_float32_and_kinks_and_still_fails_a_wrong_gradient(
    objective, gradient
):
    def objectives(points):
        return [float(objective(w)) for w in points]

    expect_gradient(gradient, objectives, POINT)
    for wrong in (1.02 * gradient, gradient * [1, 0, 1]):
        with pytest.raises(Failure, match="does not agree"):
            expect_gradient(wrong, objectives, POINT)

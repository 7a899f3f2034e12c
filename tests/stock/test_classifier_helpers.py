"""The helpers for classifiers that need no worker: data, forms, weights and plots."""

from itertools import islice

import numpy as np
import pytest

from grader import Failure, recipe, stock
from grader.errors import AssignmentError
from grader.figures.data import Axes, Series
from grader.program import Fault
from grader.stock import datasets
from grader.values.failure import Problem

POINTS = np.array([[-2.0, -2], [-1, 2], [1, -2], [2, 2]])
SIDES = np.array([[0.0, 0], [-1, 1], [0, 0]])  # class 1 is to the right of x = 0
FEATURES = stock.with_bias(POINTS)


def verdict(demand, *args, **options):
    try:
        demand(*args, **options)
    except Failure as failure:
        return "pending" if failure.problem.deferred else "failed"
    return "passed"


def series(x, y, joined=True):
    return Series(list(map(float, x)), list(map(float, y)), joined, (0, 0, 0))


def vertical(x):
    return series([x] * 9, np.linspace(-2, 2, 9))


def cases(build, **choices):
    return [case.args for case in islice(recipe(**choices)(build).cases("seed", None), 30)]


def test_every_class_occurs_and_not_equally_often():
    for (Y,) in cases(datasets.one_hot_labels, n=range(3, 9), c=[2, 4]):
        assert Y.sum(axis=0).min() > 0 and np.ptp(Y.sum(axis=0)) > 0


def test_the_points_lie_around_their_means():
    for X, Y, mu in cases(datasets.points_around_means, n=[6, 9], m=[2, 3], c=[2, 3]):
        assert Y.T @ X / Y.sum(axis=0)[:, None] == pytest.approx(mu)


def test_concentric_classes_share_their_mean_and_have_a_covariance():
    for X, y in cases(datasets.concentric_classes, n=[12, 20], c=[2, 4]):
        assert np.ptp([X[y == k].mean(axis=0) for k in set(y)], axis=0).max() < 1e-9
        assert min(np.linalg.det(np.cov(X[y == k].T)) for k in set(y)) > 0.01


def test_a_class_of_two_points_is_refused_and_not_drawn_for_ever():
    with pytest.raises(AssignmentError, match="3 points or more"):
        datasets.uneven_classes(np.random.default_rng(0), (5, 2))


@pytest.mark.parametrize("k", [1, 3, 5])
def test_no_vote_of_the_neighbours_is_tied(k):
    for X, y, queries in cases(datasets.untied_neighbours, n=[6, 12], scales=[(1, 1), (3, 1)]):
        nearest = np.argsort(np.abs(queries[:, None] - X).sum(axis=2), axis=1)[:, :k]
        assert min(np.bincount(votes).max() for votes in y[nearest]) > k / 2


def test_no_probability_is_close_to_the_threshold():
    for x, W, threshold in cases(datasets.weighted_features, n=[40], d=[3], threshold=[0.3, 0.8]):
        assert np.abs(1 / (1 + np.exp(-x @ W)) - [threshold, 0.5]).min() > 0.001


def test_a_choice_is_free_in_case_and_names_its_words():
    form = stock.choice("Higher", "the same")
    assert form(" THE  same", "A") == "the same"
    with pytest.raises(Failure, match='should be one of "Higher", "the same"'):
        form("lower", "A")
    assert verdict(form, 1, "A") == "failed"


@pytest.mark.parametrize("words", [(), ("yes",), (["yes", "no"],), ("yes", 0)])
def test_a_choice_needs_two_words(words):
    with pytest.raises(AssignmentError, match="two words or more"):
        stock.choice(*words)


def test_a_class_may_be_named_or_numbered():
    form = stock.class_label("Cat", "Dog")
    assert [form(value) for value in ("dog", 1, np.array([1.0]), "CAT")] == [1, 1, 1, 0]
    assert verdict(form, "bird") == "failed"


def test_an_accuracy_may_be_a_percentage():
    assert stock.fraction(85) == stock.fraction(0.85) == 0.85
    assert stock.fractions([1, 50]).tolist() == [0.01, 0.5]


@pytest.mark.parametrize(
    ("reported", "is_random", "status"),
    [(1.05, False, "passed"), (1.2, False, "failed"), (1.2, True, "passed"), (1.4, True, "failed")],
)
def test_random_code_has_a_wider_tolerance(reported, is_random, status):
    assert (
        verdict(stock.expect_own_number, reported, 1.0, "A", atol=0.1, is_random=lambda: is_random)
        == status
    )


@pytest.mark.parametrize(
    ("guard", "kind", "status"),
    [
        (stock.may_be_slow, "timeout", "pending"),
        (stock.may_be_slow, "exception", "failed"),
        (lambda: stock.prerequisites("a fit"), "exception", "pending"),
        (lambda: stock.prerequisites("a fit"), "missing", "passed"),
    ],
)
def test_what_waits_for_a_person(guard, kind, status):
    def check():
        with guard():
            raise Failure(Problem("It stops.", fault=Fault(kind, "It stops.")))

    assert verdict(check) == status


@pytest.mark.parametrize(
    ("reported", "status"), [(0.25, "passed"), (25, "passed"), (1, "passed"), (0.75, "failed")]
)
def test_an_error_may_be_a_rate_a_percentage_or_a_count(reported, status):
    labels = np.array([0, 0, 1, 0])
    for spelling in (labels, np.eye(2)[labels]):
        assert verdict(stock.expect_own_errors, [reported], SIDES, [FEATURES], [spelling]) == status


def test_a_tie_may_count_either_way():
    sets = [stock.with_bias([[0, 1], [1, 1]])], [np.array([1, 1])]
    statuses = [verdict(stock.require_own_accuracies, [a], SIDES, *sets, 2) for a in (1, 0.5, 0)]
    assert statuses == ["passed", "passed", "failed"]


def test_accuracies_may_come_from_either_layout():
    sets = [FEATURES], [np.array([0, 0, 1, 1])]
    layouts = SIDES.ravel(), SIDES.T.ravel(), -SIDES.ravel()
    statuses = [verdict(stock.require_own_accuracies, [1], w, *sets, 2) for w in layouts]
    assert statuses == ["passed", "passed", "failed"]


def test_weights_are_compared_up_to_what_changes_no_prediction():
    shifted = SIDES + np.array([[3], [1], [2]])
    assert verdict(stock.expect_same_softmax, shifted, SIDES, "W") == "passed"
    assert verdict(stock.expect_same_softmax, 2 * SIDES, SIDES, "W") == "failed"
    assert verdict(stock.expect_same_labels, 2 * SIDES, SIDES, FEATURES) == "passed"
    assert verdict(stock.expect_same_labels, -SIDES, SIDES, FEATURES) == "failed"
    assert stock.unit_rule([10, 6, 8]).tolist() == [1, 0.6, 0.8]


def test_a_query_is_clear_away_from_the_boundary_in_any_dimension():
    queries = np.array([[0.05, 0, 0], [1, 0, 0], [3, 0, 0]])
    predictors = [lambda x: x[:, 0] > 0, lambda x: (x[:, 0] > 0) & (x[:, 0] < 2)]
    assert stock.clear_of_boundaries(predictors, queries, 0.1).tolist() == [[1, 0, 0]]


@pytest.mark.parametrize(
    ("x", "may_differ", "status"),
    [(0, False, "passed"), (0.2, False, "pending"), (1, False, "failed"), (1, True, "pending")],
)
def test_a_rough_boundary_waits_and_a_wrong_one_fails(x, may_differ, status):
    drawn = [Axes(series=[vertical(x)])], stock.linear_predictor(SIDES), POINTS
    assert (
        verdict(stock.require_boundaries_drawn, *drawn, within=0.1, may_differ=may_differ) == status
    )


def test_edges_are_exact_rough_or_wrong():
    def check(x):
        return stock.require_edges_on_boundaries(
            [Axes(series=[vertical(x)])], [stock.linear_predictor(SIDES)], POINTS, "A"
        )

    assert (check(0), check(0.1), verdict(check, 1)) == (True, False, "failed")


def test_a_plot_of_the_test_points_is_told_so():
    plots = [Axes(series=[vertical(0), series(*(POINTS / 2).T, joined=False)])]
    others = stock.with_bias(POINTS / 2)
    assert verdict(stock.require_plot_of_fit, plots, SIDES, [others], within=0.1) == "passed"
    with pytest.raises(Failure, match="shows the test points"):
        stock.require_plot_of_fit(plots, SIDES, [FEATURES, others], within=0.1)
    assert verdict(stock.require_line, plots, [0, 1, 0], within=0.1) == "passed"
    assert verdict(stock.require_line, plots, [0, 0, 1], within=0.1) == "failed"


@pytest.mark.parametrize(
    ("switches", "points", "status"),
    [([2, 1], 99, "passed"), ([1], 99, "failed"), ([1, 1], 99, "failed"), ([1, 1], 9, "pending")],
)
def test_label_curves_come_in_any_order_among_other_lines(switches, points, status):
    grid, x = np.linspace(0, 3, points), np.array([0.5, 1.5, 2.5])
    curves = [series(grid, grid > switch) for switch in switches] + [series([0, 3], [0.5, 0.5])]
    labels = [x > 1, x > 2]
    assert verdict(stock.require_label_curves, [Axes(series=curves)], x, labels, "both") == status


@pytest.mark.parametrize(
    ("across", "up", "status"),
    [
        ("K", "Error", "passed"),
        ("error", "k", "failed"),
        ("k", "", "failed"),
        ("n", "e", "pending"),
    ],
)
def test_axis_labels_in_other_words_wait(across, up, status):
    plots = [Axes(xlabel=across, ylabel=up, series=[vertical(0)])]
    assert verdict(stock.require_axis_words, plots, r"\bk\b", "error") == status


def test_a_curve_is_made_up_if_it_is_geometric_or_ignores_the_data():
    steps = np.arange(1.0, 30)
    slow, other = series(steps, 1 + 1 / steps), series(steps, 2 + 1 / np.sqrt(steps))
    assert not stock.looks_made_up(slow, other)
    assert stock.looks_made_up(series(steps, 1 + 0.9**steps), other)
    assert stock.looks_made_up(slow, series(steps, 5 + 2 / steps))

"""Linear classifiers whose weights the check can see: a column for each class, the bias first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.figures.checks import shows_points
from grader.figures.data import Axes
from grader.rubric.training import ROUNDING
from grader.stock.datasets import with_bias
from grader.stock.plots.boundaries import Predictor, require_boundaries_drawn
from grader.values.compare import expect
from grader.values.failure import require
from grader.values.forms import Array, matrix, vector

#: One array for each set of examples. Labels are numbers, or one-hot rows.
Sets = Sequence[Any]

TIE = 1e-9


def linear_predictor(weights: Array) -> Predictor:
    """The function that labels inputs, which have no column of ones, by these weights.

    Example:
        labels = linear_predictor(W)(X_test)
    """
    return lambda x: np.argmax(with_bias(x) @ weights, axis=1)


def winning_margin(weights: Array, features: Array) -> Array:
    """By how much each example's best class beats the next.

    Example:
        assume(winning_margin(best, features).min() > 0.03)
    """
    ranked = np.sort(features @ weights, axis=1)
    return ranked[:, -1] - ranked[:, -2]


def unit_rule(value: Any, name: str = "rule") -> Array:
    """The form of a rule `w . (1, x, y) > 0`, whose positive factor is free. Its slope is 1 long.

    Example:
        return unit_rule(code.bayes_rule(mean, covariance))
    """
    rule = vector(value, name, size=3)
    require(rule[1:].any(), "The rule does not depend on x.")
    return np.asarray(rule / np.hypot(*rule[1:]))


def expect_same_labels(weights: Array, best: Array, features: Array) -> None:
    """Both weights label the examples alike, but for those on a boundary of the `best`.

    Example:
        expect_same_labels(student.fit(phi, T), reference.fit(phi, T), phi)
    """
    clear = features[winning_margin(best, features) > 1e-3]
    agrees = np.argmax(clear @ weights, axis=1) == np.argmax(clear @ best, axis=1)
    require(agrees.all(), "Your weights give some training points another label.")


def expect_same_softmax(weights: Any, best: Array, name: str, *, within: float = 0.02) -> None:
    """The weights are the `best`, but for one vector added to each class's, which changes nothing.

    Example:
        expect_same_softmax(student.fit(phi, T), best, "W")
    """
    found = matrix(weights, name, shape=best.shape)
    found, right = (each - each.mean(axis=1, keepdims=True) for each in (found, best))
    message = "These are not the weights that minimise the objective."
    name += " minus the mean of its columns"
    expect(found, right, message, name=name, rtol=within, atol=within)


def error_rates(reported: Sequence[float], weights: Array, features: Sets, labels: Sets) -> Array:
    """The reported error on each set as a rate, be they rates, percentages or counts.

    Of these readings, it takes the one that is nearest to what the weights give.

    Example:
        train, test = error_rates(errors, W, [phi, phi_test], [T, T_test])
    """
    fewest, most = _error_range(weights, features, labels)
    units = (1, 100, [len(each) for each in labels])
    readings: list[Array] = [np.divide(reported, unit) for unit in units]
    return min(readings, key=lambda rates: np.abs(rates - rates.clip(fewest, most)).max())


def expect_own_errors(
    reported: Sequence[float], weights: Array, features: Sets, labels: Sets
) -> None:
    """The reported errors are those of the weights on each set, however ties are broken.

    Example:
        *errors, W = student.fit(phi, phi_test, T, T_test)
        expect_own_errors(errors, W, [phi, phi_test], [T, T_test])
    """
    require(np.ptp(weights) > 0, "All the weights are the same.")
    rates = error_rates(reported, weights, features, labels)
    message = "An error is not the share of that set which your own weights misclassify."
    expect(
        rates,
        rates.clip(*_error_range(weights, features, labels)),
        message,
        name="errors",
        atol=ROUNDING,
    )


def require_own_accuracies(
    reported: Any, w: Any, features: Sets, labels: Sets, classes: int
) -> None:
    """The reported accuracies are those of the flat weights `w`, in either layout.

    Example:
        require_own_accuracies([train, test], w, [phi, phi_test], [t, t_test], classes=2)
    """
    flat = w.ravel() if isinstance(w, np.ndarray) else w
    flat, errors = vector(flat, "w", size=classes * features[0].shape[1]), np.subtract(1, reported)
    layouts = flat.reshape(-1, classes), flat.reshape(classes, -1).T
    misses = (
        np.abs(errors - errors.clip(*_error_range(each, features, labels))).max()
        for each in layouts
    )
    message = "An accuracy is not the share of that set which your fitted weights label rightly."
    require(min(misses) <= ROUNDING, message)


def require_plot_of_fit(
    plots: Sequence[Axes],
    weights: Array,
    features: Sets,
    *,
    within: float,
    may_differ: bool = False,
) -> None:
    """The plot shows the training points and the boundaries of the weights, to `within` a distance.

    `features` has the training set's first, each row `(1, x, y)`. A plot of another set's points
    is told so. `may_differ` is as for `require_boundaries_drawn`.

    Example:
        require_plot_of_fit(run.axes, W, [phi, phi_test], within=0.1)
    """
    shown = [shows_points(plots, each[:, 1:]) for each in features]
    require(any(shown), "The plot should show the training points.")
    points = features[0][:, 1:]
    require_boundaries_drawn(
        plots, linear_predictor(weights), points, within=within, may_differ=may_differ
    )
    require(shown[0], "The plot shows the test points, and not the training points.")


def _error_range(weights: Array, features: Sets, labels: Sets) -> Array:
    """The lowest error rate on each set, and then the highest, however ties are broken."""
    ranges = []
    for x, y in zip(features, labels, strict=True):
        scores = x @ weights
        best = scores >= scores.max(axis=1, keepdims=True) - TIE
        classes = y.argmax(axis=1) if y.ndim == 2 else y
        is_wrong = ~best[np.arange(len(classes)), classes]
        ranges.append([is_wrong.mean(), (is_wrong | (best.sum(axis=1) > 1)).mean()])
    return np.transpose(ranges)

"""Checks on a training loop that returns nothing to compare, and on numbers reported from it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct

from grader.figures.data import Series
from grader.program import Watched
from grader.values.compare import expect
from grader.values.failure import Failure, defer, require
from grader.values.forms import Array, column, matrix, scalar, sequence

LOOK_AHEAD = 4  # a loop may also measure its loss on other data between two steps
RERUNS = 5
DEVIATIONS = 6
ROUNDING = 0.006  # of a number that is typed to two decimal places


class Iterate(Struct):
    """A watched call `objective(weights, data, targets, settings) -> (loss, gradient, ...)`."""

    weights: Array
    data: Array
    targets: Array
    settings: Any
    loss: float
    gradient: Array
    rate: float = 0.0  # of the step against this gradient: negative if uphill, 0 if none was seen

    def is_on(self, data: Array, targets: Array) -> bool:
        """These are its examples, in any order."""
        if self.data.shape != data.shape:
            return False
        own, other = (
            sorted(map(bytes, np.hstack(pair).astype(np.float32)))
            for pair in ((self.data, self.targets), (data, targets))
        )
        return own == other


class Descent(Struct):
    steps: list[Iterate]  # of a long run, the first and the last ones
    # Where it may have ended: the last call may be for a step, or only for the final loss.
    ends: list[Array]


def find_descent(calls: Sequence[Watched], name: str) -> Descent:
    """The steps among the calls to the objective `name`. Gradient checks and the like drop out."""
    if not calls:
        defer(f"It does not call `{name}`, so a person will read how it trains.")
    iterates = list(_iterates(calls))
    for index, iterate in enumerate(iterates):
        rates = (_rate(iterate, later) for later in iterates[index + 1 :][:LOOK_AHEAD])
        iterate.rate = next(filter(None, rates), 0.0)
    steps = [iterate for iterate in iterates if iterate.rate]
    require(len(steps) > 1, f"The weights do not move in steps along the gradient from `{name}`.")
    last = [iterate for iterate in iterates if iterate.data.shape == steps[-1].data.shape][-1]
    further = last.weights - steps[-1].rate * last.gradient
    return Descent(steps, [steps[-1].weights, last.weights, further])


def require_effect(loss: Callable[[Array], float], start: Array, end: Array) -> None:
    """Constant code agrees with itself, as does an untrained model: neither has results."""
    before, after = loss(start), loss(end)
    message = "Training hardly changes the loss. Try another learning rate, or more iterations."
    require(abs(after - before) > 0.02 * abs(before), message)


def expect_reported(
    reported: Any,
    measure: Callable[[Any], Any],
    fits: Sequence[Any],
    refit: Callable[[], Any],
    message: str,
    *,
    name: str,
) -> None:
    """`reported` is `measure(weights)` for one of the student's `fits`, give or take rounding.

    If `refit()` gives other weights, the start is random, and their spread is allowed for.
    """
    seen = [measure(fit) for fit in fits]
    if any(np.allclose(reported, result, rtol=0.02, atol=ROUNDING) for result in seen):
        return
    again = refit()
    if not np.array_equal(again, fits[-1]):
        results = [seen[-1], measure(again), *(measure(refit()) for _ in range(RERUNS - 1))]
        # An error rate moves by whole examples, so a few runs may show no spread at all.
        margin = 8 * ROUNDING + DEVIATIONS * np.std(results, axis=0, ddof=1)
        if (np.abs(reported - np.mean(results, axis=0)) <= margin).all():
            return
    expect(reported, seen[-1], message, name=name, rtol=0.02, atol=ROUNDING)


def expect_best(
    chosen: int,
    score: Callable[[Array], tuple[float, float]],
    fits: Sequence[Array],
    refit: Callable[[], Sequence[Array]],
    message: str,
) -> None:
    """Of the rival `fits`, the chosen one has the lowest loss or error, which `score` gives."""

    def shortfall(rivals: Sequence[Array]) -> float:
        losses, errors = np.transpose([score(weights) for weights in rivals])
        return 0.0 if errors[chosen] == errors.min() else float(losses[chosen] - losses.min())

    expect_reported(0.0, shortfall, [fits], refit, message, name="loss above the lowest")


def require_training_label(curve: Series) -> None:
    """The legend does not call the training set's curve by a held-out set's name."""
    label = curve.label.casefold()
    is_misnamed = "train" not in label and re.search(r"\b(val|test)", label)
    require(not is_misnamed, "The legend gives the training set's curve the other set's name.")


def _iterates(calls: Sequence[Watched]) -> Iterator[Iterate]:
    for call in calls:
        with suppress(Failure, ValueError):  # too few values, or ones that are no use
            weights, data, targets, settings, *_ = call.args
            loss, gradient, *_ = sequence(call.value)
            weights, data = column(weights), matrix(data)
            targets, gradient = column(targets, size=len(data)), column(gradient, size=len(weights))
            yield Iterate(weights, data, targets, settings, scalar(loss), gradient)


def _rate(iterate: Iterate, later: Iterate) -> float:
    """The multiple of the gradient that was subtracted, or 0 if the weights moved another way."""
    if later.weights.shape != iterate.weights.shape:
        return 0.0
    move, gradient = iterate.weights - later.weights, iterate.gradient
    with np.errstate(all="ignore"):
        rate = np.vdot(move, gradient) / np.vdot(gradient, gradient)
        is_along = np.linalg.norm(move - rate * gradient) < 1e-4 * np.linalg.norm(move)
    return float(rate) if is_along else 0.0

"""Checks on a training loop that returns nothing to compare, and on numbers reported from it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view

from grader.figures.data import Axes, Series
from grader.program import Watched
from grader.rubric.deferring import left_to_a_person as left_to_a_person
from grader.values.compare import expect
from grader.values.failure import Failure, Problem, defer, require
from grader.values.forms import Array, column, matrix, scalar, sequence

LOOK_AHEAD = 4  # a loop may also measure its loss on other data between two steps
PLAIN_SHARE = 0.1  # of the moves; with momentum, the first few follow the gradient too
TRACED = 3  # steps in a row that a curve must show
RERUNS = 5
DEVIATIONS = 6
ROUNDING = 0.006  # of a number that is typed to two decimal places


class Iterate(Struct):
    """A watched call `objective(weights, data, targets, settings) -> (loss, gradient, ...)`.

    Example:
        step = find_descent(run.calls_to("cost"), "cost").steps[0]
        require(step.rate > 0, "The steps go uphill.")
    """

    weights: Array
    data: Array
    targets: Array
    settings: Any
    loss: float  # NaN if it is not a finite number
    gradient: Array
    rate: float = 0.0  # of the step against this gradient: negative if uphill, 0 if none was seen

    def is_on(self, data: Array, targets: Array) -> bool:
        """These are its examples, in any order.

        Example:
            require(not step.is_on(X_test, y_test), "It trains on the test set.")
        """
        if self.data.shape != data.shape:
            return False
        own, other = (
            sorted(map(bytes, np.hstack(pair).astype(np.float32)))
            for pair in ((self.data, self.targets), (data, targets))
        )
        return own == other


class Descent(Struct):
    """The steps of gradient descent that a run was seen to take.

    Example:
        weights = find_descent(run.calls_to("cost"), "cost").ends[-1]
    """

    steps: list[Iterate]  # of a long run, the first and the last ones
    # Where it may have ended: the last call may be for a step, or only for the final loss.
    ends: list[Array]

    @property
    def runs(self) -> list[list[Iterate]]:
        """The steps, parted wherever one does not start where the one before it ended.

        Example:
            longest = max(descent.runs, key=len)
        """
        runs = [self.steps[:1]]
        for step, following in pairwise(self.steps):
            if not math.isclose(_rate(step, following), step.rate, rel_tol=1e-3):
                runs.append([])
            runs[-1].append(following)
        return runs


def find_descent(calls: Sequence[Watched], name: str) -> Descent:
    """The steps among the calls to the objective `name`. Gradient checks and the like drop out.

    Training in another way, as with momentum or with a gradient of its own, is left to a person.

    Example:
        run = student.train.run(settings, watch=["cost"])
        descent = find_descent(run.calls_to("cost"), "cost")
    """
    if not calls:
        defer(f"It does not call `{name}`, so a person will read how it trains.")
    iterates = list(_iterates(calls))
    require(iterates, f"Its calls to `{name}` give no finite gradient with one entry per weight.")
    for index, iterate in enumerate(iterates):
        rates = (_rate(iterate, later) for later in iterates[index + 1 :][:LOOK_AHEAD])
        iterate.rate = next(filter(None, rates), 0.0)
    steps = [iterate for iterate in iterates if iterate.rate]
    moves = list(_moves(iterates))
    if len(steps) < max(2, PLAIN_SHARE * len(moves)):
        is_stuck = len(moves) > 1 and _is_stuck(moves)
        require(not is_stuck, f"Some weights never change, though `{name}` gives them a gradient.")
        defer(
            f"It is not seen to take plain steps along `{name}`'s gradient, so a person reads it."
        )
    last = [iterate for iterate in iterates if iterate.data.shape == steps[-1].data.shape][-1]
    further = last.weights - steps[-1].rate * last.gradient
    return Descent(steps, [steps[-1].weights, last.weights, further])


def find_loss_curves(
    plots: Sequence[Axes],
    descent: Descent,
    loss: Callable[[Array, Array, Array], float],
    validation: tuple[Array, Array],
) -> tuple[Axes, Series, Series]:
    """A plot of one of the runs, and its training and its validation curve.

    They show `loss(weights, data, targets)` at each step, as it is or per example.

    Example:
        axes, training, _ = find_loss_curves(run.axes, descent, student.loss, (X_valid, y_valid))
    """
    for steps in (run[-TRACED:] for run in descent.runs if len(run) >= TRACED):
        sets = (steps[0].data, steps[0].targets), validation
        losses = [np.array([loss(step.weights, *each) for step in steps]) for each in sets]
        for axes in plots:
            training, held_out = (
                [s for s in axes.series if _traces(s, values) or _traces(s, values / len(data))]
                for values, (data, _) in zip(losses, sets, strict=True)
            )
            if training and held_out and training[0] is not held_out[-1]:
                return axes, training[0], held_out[-1]
    raise Failure(Problem("No plot is seen to show the training and the validation loss together."))


def require_effect(loss: Callable[[Array], float], start: Array, end: Array) -> None:
    """Training from `start` to `end` changes `loss(weights)` by more than 2%.

    Constant code agrees with itself, as does an untrained model: neither has results.

    Example:
        require_effect(lambda w: student.loss(w, X, y), 0 * weights, weights)
    """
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

    Example:
        expect_reported(student.LOSS, loss, [train()], train, "This is not yours.", name="LOSS")
    """
    seen = [measure(fit) for fit in fits]
    if any(np.allclose(reported, result, rtol=0.02, atol=ROUNDING) for result in seen):
        return
    again = refit()
    if np.array_equal(again, fits[-1]):  # a shared run and the first rerun may have had one seed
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
    """Of the rival `fits`, the chosen one has the lowest loss or error, which `score` gives.

    Example:
        expect_best(RATES.index(student.RATE), score, fit_all(), fit_all, "Another does better.")
    """

    def shortfall(rivals: Sequence[Array]) -> float:
        losses, errors = np.transpose([score(weights) for weights in rivals])
        return 0.0 if errors[chosen] == errors.min() else float(losses[chosen] - losses.min())

    expect_reported(0.0, shortfall, [fits], refit, message, name="loss above the lowest")


def require_training_label(curve: Series) -> None:
    """The legend does not call the training set's curve by a held-out set's name.

    Example:
        require_training_label(find_curve(run.axes, "the training loss", losses))
    """
    label = curve.label.casefold()
    is_misnamed = "train" not in label and re.search(r"\b(val|test)", label)
    require(not is_misnamed, "The legend gives the training set's curve the other set's name.")


def _iterates(calls: Sequence[Watched]) -> Iterator[Iterate]:
    for call in calls:
        with suppress(Failure, ValueError):  # too few values, or ones that are no use
            weights, data, targets, settings, *_ = *call.args, None
            loss, gradient, *_ = sequence(call.value)
            weights, data = column(weights), matrix(data)
            targets, gradient = column(targets, size=len(data)), column(gradient, size=len(weights))
            iterate = Iterate(weights, data, targets, settings, math.nan, gradient)
            with suppress(Failure):  # a logarithm of 0 spoils the loss, and not the step
                iterate.loss = scalar(loss)
            yield iterate


def _moves(iterates: list[Iterate]) -> Iterator[tuple[Array, Array]]:
    """How the weights change before the next call on the same data, and the gradient there."""
    alike = [each for each in iterates if each.weights.shape == iterates[-1].weights.shape]
    for index, iterate in enumerate(alike):
        following = alike[index + 1 :][:LOOK_AHEAD]
        later = next((each for each in following if _has_same_data(each, iterate)), None)
        # A gradient check nudges one weight, and then the next.
        if later and np.count_nonzero(move := later.weights - iterate.weights) not in (1, 2):
            yield move, iterate.gradient


def _has_same_data(one: Iterate, other: Iterate) -> bool:
    return one.data is other.data or np.array_equal(one.data, other.data)


def _is_stuck(moves: list[tuple[Array, Array]]) -> bool:
    """Some weight has a slope, and never moves."""
    changes, gradients = zip(*moves, strict=True)
    return bool(((np.abs(gradients) > 1e-9).any(axis=0) & ~np.any(changes, axis=0)).any())


def _traces(curve: Series, values: Array) -> bool:
    """It has these heights at points that follow each other from left to right."""
    if len(curve.y) < len(values) or not np.ptp(values) or (np.diff(curve.x) <= 0).any():
        return False
    windows = sliding_window_view(np.array(curve.y), len(values))
    return bool(np.isclose(windows, values, rtol=1e-5, atol=1e-6).all(axis=1).any())


def _rate(iterate: Iterate, later: Iterate) -> float:
    """The multiple of the gradient that was subtracted, or 0 if the weights moved another way."""
    if later.weights.shape != iterate.weights.shape:
        return 0.0
    move, gradient = iterate.weights - later.weights, iterate.gradient
    with np.errstate(all="ignore"):
        rate = np.vdot(move, gradient) / np.vdot(gradient, gradient)
        is_along = np.linalg.norm(move - rate * gradient) < 1e-4 * np.linalg.norm(move)
    return float(rate) if is_along else 0.0

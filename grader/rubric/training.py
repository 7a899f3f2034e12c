"""Checks on a training loop that returns nothing to compare, and on numbers reported from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct

from grader.rubric.compare import expect
from grader.rubric.failure import Failure, defer, require
from grader.rubric.forms import Array, column, matrix, scalar, sequence
from grader.sandbox.protocol import Watched

LOOK_AHEAD = 4  # a loop may also measure its loss on other data between two steps
RERUNS = 5
DEVIATIONS = 6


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
    ends: tuple[Array, Array]  # the last weights seen, and those one step further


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
    return Descent(steps, (last.weights, last.weights - steps[-1].rate * last.gradient))


def expect_reported(
    reported: Any,
    seen: Sequence[Any],
    rerun: Callable[[], Any],
    message: str,
    *,
    name: str,
    atol: float = 0.006,
) -> None:
    """`reported` is one of the results `seen` in the student's run, give or take rounding.

    Failing that, the run may start at random, and `reported` must lie within what `rerun` gives.
    """
    if any(np.allclose(reported, result, rtol=0.02, atol=atol) for result in seen):
        return
    results = [seen[-1], rerun()]
    if not np.array_equal(*results):
        results += [rerun() for _ in range(RERUNS - 1)]
        margin = 5 * atol + DEVIATIONS * np.std(results, axis=0, ddof=1)
        if (np.abs(reported - np.mean(results, axis=0)) <= margin).all():
            return
    expect(reported, seen[-1], message, name=name, rtol=0.02, atol=atol)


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

"""Properties that many homeworks need."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.values.compare import expect
from grader.values.failure import Failure
from grader.values.forms import Array, vector

FINE_STEP = 1e-5  # seldom crosses a kink
COARSE_STEP = 1e-2  # still shows in an objective that is computed in float32
FLOAT32_ERROR = 2 * float(np.finfo(np.float32).eps)


def expect_gradient(
    gradient: Any, objectives: Callable[[list[Array]], Sequence[float]], point: Array
) -> None:
    """`gradient` agrees with central differences around `point`, in every coordinate.

    `objectives` takes a list of points and gives the objective at each, so that they can go to the
    worker in one batch: `lambda points: student.loss.each((X, y, w) for w in points)`.
    """

    def differences(step: float) -> tuple[Array, float]:
        """The slopes, and how far rounding the objective to float32 could move them."""
        steps = step * np.eye(point.size).reshape(point.size, *point.shape)
        values = np.reshape(objectives([*(point + steps), *(point - steps)]), (2, *point.shape))
        return (values[0] - values[1]) / (2 * step), FLOAT32_ERROR * np.abs(values).max() / step

    def expect_slopes(slopes: Array, noise: float = 0) -> None:
        # An epsilon inside a logarithm moves the slopes in proportion to the largest of them.
        atol = 1e-3 * max(float(np.abs(slopes).max()), 1e-3) + noise
        message = "The gradient does not agree with finite differences of your own objective."
        expect(gradient, slopes, message, name="gradient", rtol=1e-3, atol=atol)

    fine, _ = differences(FINE_STEP)
    try:
        expect_slopes(fine)
    except Failure:
        coarse, noise = differences(COARSE_STEP)
        # Where the two steps agree, the objective is precise and there is no noise to allow for.
        expect_slopes(coarse, min(noise, float(np.abs(fine - coarse).max())))


def shuffled(*arrays: Array) -> tuple[Array, ...]:
    """The arrays with their rows in one other order, in which the first and last rows move."""
    size = len(arrays[0])
    order = np.roll(np.concatenate([np.arange(0, size, 2), np.arange(1, size, 2)]), 1)
    return tuple(array[order] for array in arrays)


def expect_row_by_row(predict: Callable[[Array], Any], queries: Array) -> None:
    """A row's prediction depends on that row alone: not on the order, nor on the other rows."""
    together = vector(predict(queries), "predictions", size=len(queries))
    reordered, expected = shuffled(queries, together)
    message = "The predictions change when the same rows come in another order."
    expect(predict(reordered), expected, message, name="predictions")
    kept = max(2, len(queries) // 2)
    message = "The predictions for the first rows change when the other rows are left out."
    expect(predict(queries[:kept]), together[:kept], message, name="predictions")

"""Properties that many homeworks need."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.values.compare import expect
from grader.values.failure import Failure, require
from grader.values.forms import Array, matrix, vector

FINE_STEP = 1e-5  # seldom crosses a kink
COARSE_STEP = 1e-2  # still shows in an objective that is computed in float32
FLOAT32_ERROR = 2 * float(np.finfo(np.float32).eps)


def expect_gradient(
    gradient: Any,
    objectives: Callable[[list[Array]], Sequence[float]],
    point: Array,
    *,
    name: str = "gradient",
    any_factor: bool = False,
) -> None:
    """`gradient` agrees with central differences around `point`, in every coordinate.

    `objectives` takes a list of points and gives the objective at each, so that they can go to the
    worker in one batch. `part.gradient` does all this in one line. With `any_factor`, a multiple
    of the gradient will do, even a negative one.

    Example:
        expect_gradient(student.grad(X, w), lambda ws: student.loss.each((X, v) for v in ws), w)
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
        if any_factor:
            numbers = in_shape(gradient, name, point.shape)
            factor = np.sum(numbers * slopes) / (np.sum(numbers**2) or 1)
            # The directions may be a hundredth of a radian apart, or as far as the noise puts them.
            slack = 0.014 * np.linalg.norm(slopes) + noise * np.sqrt(point.size)
            is_along = np.linalg.norm(factor * numbers - slopes) <= slack
            message = "It is no multiple of the gradient of your own objective."
            require(is_along and np.any(slopes) == np.any(numbers), message)
        else:
            expect(gradient, slopes, message, name=name, rtol=1e-3, atol=atol)

    fine, _ = differences(FINE_STEP)
    try:
        expect_slopes(fine)
    except Failure:
        coarse, noise = differences(COARSE_STEP)
        # Where the two steps agree, the objective is precise and there is no noise to allow for.
        expect_slopes(coarse, min(noise, float(np.abs(fine - coarse).max())))


def in_shape(value: Any, name: str, shape: tuple[int, ...]) -> Array:
    """The value as an array of this shape. A vector may come in any of its spellings."""
    size = int(np.prod(shape))
    if size == max(shape, default=1):
        return vector(value, name, size=size).reshape(shape)
    return matrix(value, name, shape=shape)


def shuffled(*arrays: Any) -> tuple[Any, ...]:
    """The arrays with their rows in one other order, in which the first and last rows move.

    Lists, tensors, frames and series will do too. Labels move with their rows, unless they are
    just the rows' numbers.

    Example:
        expect(student.loss(*shuffled(X, y), w), student.loss(X, y, w))
    """
    size = row_count(arrays[0])
    order = np.roll(np.concatenate([np.arange(0, size, 2), np.arange(1, size, 2)]), 1)
    return tuple(_rows(array, order) for array in arrays)


def row_count(value: Any) -> int:
    """A sparse matrix has a shape, but no length."""
    return int(value.shape[0]) if hasattr(value, "shape") else len(value)


def _rows(value: Any, order: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(value[place] for place in order)
    if hasattr(value, "iloc"):
        is_numbered = list(value.index) == list(range(len(value)))
        return value.iloc[order].reset_index(drop=True) if is_numbered else value.iloc[order]
    if hasattr(value, "requires_grad"):
        return value.detach()[order].requires_grad_(value.requires_grad)
    return value.tocsr()[order].asformat(value.format) if hasattr(value, "tocsr") else value[order]


def expect_row_by_row(predict: Callable[[Array], Any], queries: Array) -> None:
    """A row's prediction depends on that row alone: not on the order, nor on the other rows.

    Example:
        expect_row_by_row(lambda rows: student.predict(rows, w), X)
    """
    together = vector(predict(queries), "predictions", size=len(queries))
    reordered, expected = shuffled(queries, together)
    message = "The predictions change when the same rows come in another order."
    expect(predict(reordered), expected, message, name="predictions")
    kept = max(2, len(queries) // 2)
    message = "The predictions for the first rows change when the other rows are left out."
    expect(predict(queries[:kept]), together[:kept], message, name="predictions")

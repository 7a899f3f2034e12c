"""Inputs and properties for a linear classifier of two classes, whose last weight is the bias."""

from __future__ import annotations

from typing import Any

import numpy as np

from grader.rubric.properties import expect_gradient, shuffled
from grader.rubric.recipes import LARGE, assume, recipe
from grader.values.compare import expect
from grader.values.forms import Array

SIZES = {"n": range(3, 25), "d": range(2, 14)}


def labels(rng: np.random.Generator, n: int) -> Array:
    """A column with both labels, in unequal numbers."""
    targets = (rng.random((n, 1)) < 0.65).astype(float)
    assume(0 < targets.sum() < n and 2 * targets.sum() != n)
    return targets


def features(rng: np.random.Generator, n: int, d: int) -> Array:
    """Normal numbers. A large table has few different ones, so that it packs small in a kit."""
    data = rng.normal(size=(n, d))
    return np.round(2 * data) / 2 if data.size > LARGE else data


def weights_and_data(rng: np.random.Generator, n: int, d: int) -> tuple[Array, Array]:
    """A bias well away from zero, and logits of moderate size, never zero."""
    data = features(rng, n, d)
    weights = rng.normal(scale=0.8 / np.sqrt(d), size=(d + 1, 1))
    weights[-1] = rng.uniform(0.3, 1) * (-1) ** n
    assume(weights[:-1].any())
    while True:  # row by row, since a large draw is seldom suitable as a whole
        distances = np.abs(data @ weights[:-1, 0] + weights[-1])
        if not (unsuitable := (distances <= 0.01) | (distances >= 4)).any():
            return weights, data
        data[unsuitable] = rng.normal(size=(unsuitable.sum(), d))


@recipe(n=range(3, 40))
def predictions(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    """Labels, and probabilities that keep clear of 0, a half and 1."""
    y = rng.uniform(0.06, 0.94, (n, 1))
    assume(np.abs(y - 0.5).min() > 0.005)
    return labels(rng, n), y


@recipe()
def huge_logits() -> tuple[Array, Array]:
    return np.array([[1.0], [0.5]]), np.array([[900.0], [-900.0]])


def expect_examples_alike(score: Any, targets: Array, y: Array) -> None:
    """`score(targets, y)` depends neither on the rows' order nor on which class is called 1."""
    before, reordered, renamed = score.each(
        [(targets, y), shuffled(targets, y), (1 - targets, 1 - y)]
    )
    expect(reordered, before, "The result changes when the rows come in another order.")
    expect(renamed, before, "The result changes when the classes trade names.", rtol=1e-3)


def expect_own_gradient(objective: Any, weights: Array, *rest: Any) -> None:
    """`objective(weights, *rest)` gives a loss first, and the gradient of that loss second."""

    def losses(points: list[Array]) -> list[float]:
        return [loss for loss, *_ in objective.each((w, *rest) for w in points)]

    expect_gradient(objective(weights, *rest)[1], losses, weights)

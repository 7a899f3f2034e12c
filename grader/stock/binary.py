"""Inputs and properties for a linear classifier of two classes, whose last weight is the bias."""

from __future__ import annotations

from collections.abc import Mapping
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code, Function
from grader.rubric.parts import BasicPart
from grader.rubric.properties import expect_gradient, shuffled
from grader.rubric.recipes import LARGE, Recipe, assume, recipe
from grader.stock.options import StockOptions
from grader.values.compare import expect
from grader.values.forms import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: The usual numbers of examples and of features, as in `@recipe(**binary.SIZES)`.
SIZES = {"n": range(3, 25), "d": range(2, 14)}


def labels(rng: np.random.Generator, n: int) -> Array:
    """A column with both labels, in unequal numbers.

    Example:
        targets = binary.labels(rng, n)
    """
    targets = (rng.random((n, 1)) < 0.65).astype(float)
    assume(0 < targets.sum() < n and 2 * targets.sum() != n)
    return targets


def features(rng: np.random.Generator, n: int, d: int) -> Array:
    """Normal numbers. A large table has few different ones, so that it packs small in a kit.

    Example:
        X = binary.features(rng, n, d)
    """
    data = rng.normal(size=(n, d))
    return np.round(2 * data) / 2 if data.size > LARGE else data


def weights_and_data(rng: np.random.Generator, n: int, d: int) -> tuple[Array, Array]:
    """A bias well away from zero, and logits of moderate size, never zero.

    Example:
        weights, X = binary.weights_and_data(rng, n, d)
    """
    data = features(rng, n, d)
    weights = rng.normal(scale=0.8 / np.sqrt(d), size=(d + 1, 1))
    weights[-1] = rng.uniform(0.3, 1) * (-1) ** n
    assume(weights[:-1].any())
    while True:  # row by row, since a large draw is seldom suitable as a whole
        distances = np.abs(data @ weights[:-1, 0] + weights[-1])
        if not (unsuitable := (distances <= 0.01) | (distances >= 4)).any():
            return weights, data
        data[unsuitable] = rng.normal(size=(unsuitable.sum(), d))


def examples(**handout: int) -> Recipe:
    """A recipe of `(weights, data)`. The keywords are the handout's `n` and `d`.

    Example:
        part.matches("predict", binary.examples(d=784), points=2)
    """

    def examples(rng: np.random.Generator, n: int, d: int) -> tuple[Array, Array]:
        return weights_and_data(rng, n, d)

    return Recipe(examples, SIZES, handout)


def problems(settings: Mapping[str, Any], **handout: int) -> Recipe:
    """A recipe of `(weights, data, targets, settings)`. A setting that is a list is a choice.

    The keywords are the handout's `n` and `d`.

    Example:
        part.matches("cost", binary.problems({"decay": [0.5, 0.0, 2.0]}, d=784), points=4)
    """
    if not isinstance(settings, Mapping):
        raise AssignmentError('the settings should be a dict, as in `{"decay": [0.5, 2.0]}`')
    choices = {key: values for key, values in settings.items() if isinstance(values, list)}

    def problems(rng: np.random.Generator, n: int, d: int, **chosen: Any) -> tuple[Any, ...]:
        return *weights_and_data(rng, n, d), labels(rng, n), {**settings, **chosen}

    try:
        names = ["rng", *SIZES, *choices]
        signature = Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names])
    except (TypeError, ValueError) as error:
        raise AssignmentError(f"a setting with a list of values needs a name: {error}") from None
    problems.__signature__ = signature  # type: ignore[attr-defined]
    return Recipe(problems, SIZES | choices, handout)


@recipe(n=range(3, 40))
def predictions(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    """Labels, and probabilities that keep clear of 0, a half and 1.

    Example:
        part.matches("cross_entropy", binary.predictions, points=2)
    """
    y = rng.uniform(0.06, 0.94, (n, 1))
    assume(np.abs(y - 0.5).min() > 0.005)
    return labels(rng, n), y


@recipe()
def huge_logits() -> tuple[Array, Array]:
    """Weights and data whose logits overflow a plain `exp`.

    Example:
        hw.advise_on_overflow("predict", binary.huge_logits)
    """
    return np.array([[1.0], [0.5]]), np.array([[900.0], [-900.0]])


def treats_examples_alike(
    part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
) -> None:
    """`target(targets, probabilities)` meets `expect_examples_alike`.

    Example:
        binary.treats_examples_alike(part, "cross_entropy", points=1)
    """

    @part.holds(target, predictions, points=points, **options)
    def treats_examples_alike(student: Code, targets: Array, y: Array) -> None:
        """Neither the order of the examples nor which class is called 1 matters."""
        expect_examples_alike(getattr(student, target), targets, y)


def expect_examples_alike(score: Function, targets: Array, y: Array) -> None:
    """`score(targets, y)` depends neither on the rows' order nor on which class is called 1.

    Example:
        binary.expect_examples_alike(student.evaluate, targets, y)
    """
    before, reordered, renamed = score.each(
        [(targets, y), shuffled(targets, y), (1 - targets, 1 - y)]
    )
    expect(reordered, before, "The result changes when the rows come in another order.")
    expect(renamed, before, "The result changes when the classes trade names.", rtol=1e-3)


def expect_own_gradient(objective: Function, weights: Array, *rest: Any) -> None:
    """`objective(weights, *rest)` gives a loss first, and the gradient of that loss second.

    Example:
        binary.expect_own_gradient(student.cost, weights, X, targets)
    """

    def losses(points: list[Array]) -> list[float]:
        return [loss for loss, *_ in objective.each((w, *rest) for w in points)]

    expect_gradient(objective(weights, *rest)[1], losses, weights)

"""Reading and setting the weights of a model whose layout is the student's choice."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import numpy as np

from grader.judge.running.proxies import Code, shared
from grader.rubric.drivers import driver
from grader.stock.models.classifiers import Classifier, fitted
from grader.values.failure import Failure, defer
from grader.values.forms import Array, vector


@driver
def _attributes(code: object, model: object) -> list[object]:
    return list(getattr(model, "__dict__", {}).values())


def largest_weight(
    code: Code, model: Classifier, sizes: Collection[int], attribute: str = "W"
) -> float:
    """The largest of the floats that it keeps in groups of these sizes.

    They are looked for in `attribute` or, if it has none, in all that it keeps. If there are none,
    the check is left to a person.

    Example:
        require(largest_weight(student, model, [6, 9]) < 10, "The weights run away.")
    """
    kept: list[Any] = []
    with suppress(Failure):
        kept = [getattr(model, attribute)]
    with suppress(Failure):
        kept = kept or _attributes(code, model)
    weights: list[float] = []
    for value in kept:
        with suppress(ValueError):  # a ragged list
            if (array := np.asarray(value)).dtype.kind == "f" and array.size in sizes:
                weights.extend(array.flat)
    if not weights:
        defer("The weights cannot be read, so a person will look at them.")
    return float(np.abs(weights).max())


class GivenWeights:
    """Tries a model's `predict` apart from its `fit`, by setting the `attribute` with its weights.

    `make(code)` gives a new model. One whose `predict` needs more from a fit is left to a person,
    which a fit on the small set `(X, y)` finds out.

    Example:
        weights = GivenWeights(lambda code: code.Perceptron(), "W", X, y)
        labels = weights.predict(student, W, queries)
    """

    def __init__(
        self, make: Callable[[Code], Classifier], attribute: str, X: Array, y: Array
    ) -> None:
        self._make = make
        self._attribute = attribute
        self._examples = X, y
        self._needs_fit = shared(self._try_without_fit)

    def predict(self, code: Code, weights: Array, queries: Array, *more: object) -> Array:
        """`model.predict(queries, *more)`, with a column of weights as it is, flat or as a row.

        Example:
            return weights.predict(code, W, queries, threshold)
        """
        model, attribute = self._make(code), self._attribute

        def predict(layout: Array) -> Array:
            setattr(model, attribute, layout)
            return vector(model.predict(queries, *more), "labels", size=len(queries))

        for layout in (weights, weights.ravel(), weights.T):
            with suppress(Failure):
                return predict(layout)
        if self._needs_fit(code):
            lack = f"`predict` needs more from `fit` than `self.{attribute}`"
            defer(f"{lack}, so a person will read it.")
        return predict(weights)

    def _try_without_fit(self, code: Code) -> bool:
        """Whether it predicts after a fit, and not when it is only handed that fit's weights."""
        (X, y), blank, works = self._examples, self._make(code), False
        with suppress(Failure):
            model = fitted(self._make(code), X, y)
            works = len(model.predict(X)) == len(X)
            setattr(blank, self._attribute, getattr(model, self._attribute))
            blank.predict(X)
            return False
        return works

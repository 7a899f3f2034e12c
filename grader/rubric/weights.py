"""Reading and setting the weights of a model whose layout is the student's choice."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import numpy as np

from grader.rubric.classifiers import fitted
from grader.values.failure import Failure, defer
from grader.values.forms import Array, vector


def largest_weight(model: Any, sizes: Collection[int], attribute: str = "W") -> float:
    """The largest of the floats that it keeps in groups of these sizes.

    They are looked for in `attribute` or, if it has none, in all that it keeps. If there are none,
    the check is left to a person.

    Example:
        require(largest_weight(penalised, [6, 9]) < largest_weight(plain, [6, 9]), "...")
    """
    kept: Any = []
    with suppress(Failure):
        kept = [getattr(model, attribute)]
    with suppress(Failure):
        kept = kept or model.__getattr__("__dict__").values()
    weights: list[float] = []
    for value in kept:
        with suppress(ValueError):  # a ragged list
            if (array := np.asarray(value)).dtype.kind == "f" and array.size in sizes:
                weights.extend(array.flat)
    if not weights:
        defer("The weights cannot be read, so a person will look at them.")
    return float(np.abs(weights).max())


def predict_with(
    model: Any, attribute: str, weights: Array, x: Array, *more: Any, needs_fit: Callable[[], bool]
) -> Array:
    """`model.predict(x, *more)` once it is handed a column of weights: as it is, flat or as a row.

    If no layout works and `needs_fit()`, the check is left to a person: see `needs_more_than`.

    Example:
        labels = predict_with(student.Model(), "W", W, x, needs_fit=lambda: False)
    """

    def predict(layout: Array) -> Array:
        setattr(model, attribute, layout)
        return vector(model.predict(x, *more), "labels", size=len(x))

    for layout in (weights, weights.ravel(), weights.T):
        with suppress(Failure):
            return predict(layout)
    if needs_fit():
        defer(f"`predict` needs more from `fit` than `self.{attribute}`, so a person will read it.")
    return predict(weights)


def needs_more_than(attribute: str, make: Callable[[], Any], x: Array, y: Any) -> bool:
    """Whether a model predicts after a fit, and not when it is only handed that fit's weights.

    Example:
        needs_fit = shared(lambda student: needs_more_than("W", student.Model, x, y))
    """
    blank, works = make(), False
    with suppress(Failure):
        model = fitted(make(), x, y)
        works = len(model.predict(x)) == len(x)
        setattr(blank, attribute, getattr(model, attribute))
        blank.predict(x)
        return False
    return works

"""Checks on choosing a classifier's one hyperparameter, such as k, by its validation accuracy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError
from grader.figures.checks import require_labels, shows_points
from grader.figures.data import Axes
from grader.judge.running.proxies import Code, shared
from grader.rubric.checks import Body
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart
from grader.stock.answers import spelt_out
from grader.stock.datasets import Examples
from grader.stock.options import StockOptions
from grader.stock.plots.curves import find_any_curve
from grader.values.failure import require
from grader.values.forms import Array, scalar, vector

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ModelSelection:
    """A classifier `target(value, inputs, targets, queries)` that gives the queries' labels.

    Students try the `values` of its hyperparameter, which messages call `label`. `data(name)`
    gives the sets "train", "valid" and "test". For a function with other parameters, `arguments`
    turns those four into its own.

    Example:
        knn = ModelSelection("classify", "k", [1, 3, 5], data=load)
        knn.is_drawn(part, "draw_accuracies", points=2)
    """

    def __init__(
        self,
        target: str,
        label: str,
        values: Sequence[float],
        *,
        data: Callable[[str], Examples],
        arguments: Callable[[Any, Array, Array, Array], tuple[Any, ...]] = lambda *args: args,
        seconds: float = 60,
    ) -> None:
        if len(set(values)) < max(2, len(values)):
            raise AssignmentError(f"a selection needs two or more different values of {label}")
        if not callable(data):
            raise AssignmentError("`data` should be a function")
        self._target = target
        self._label = label
        self._values = sorted(values)
        self._data = data
        self._arguments = arguments
        self._seconds = seconds
        self._accuracies = shared(self._measure)

    def accuracies(self, student: Code, name: str, values: Sequence[float]) -> Array:
        """The student's own accuracy on the set `name`, for each of the `values`.

        Example:
            expect(student.TEST_ACCURACY, knn.accuracies(student, "test", [3]), atol=0.006)
        """
        return self._accuracies(student, name, list(values))

    def is_drawn(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """`target()` plots the validation accuracies, as fractions or as percentages.

        Example:
            knn.is_drawn(part, "draw_accuracies", points=2)
        """
        title = f"The plot shows your validation accuracy against {self._label}"

        @self._holds(part, target, points, StockOptions(title=title) | options)
        def shows_accuracies(student: Code) -> None:
            plots, values = _plots(student, target), self._values
            accuracies = self.accuracies(student, "valid", values)
            candidates = [accuracies, 100 * accuracies]
            if not any(shows_points(plots, np.column_stack([values, y])) for y in candidates):
                find_any_curve(plots, "the validation accuracy", candidates, values)

    def is_labelled(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The plot of `target()` has axis labels.

        Example:
            knn.is_labelled(part, "draw_accuracies", points=1)
        """

        @self._holds(part, target, points, options)
        def is_labelled(student: Code) -> None:
            """The plot has axis labels."""
            require_labels(_plots(student, target))

    def is_best(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The typed `target` is a value that is within one validation example of the best.

        A student may have an argument for another of the values, which is left to a person.

        Example:
            knn.is_best(part, "CHOSEN_K", points=1)
        """

        @self._holds(part, target, points, options)
        def is_good_on_validation(student: Code) -> None:
            """Its validation accuracy is your best, or within one example of that."""
            chosen, values = scalar(getattr(student, target), target), self._values
            require(chosen in values, f"It should be one of {spelt_out(values)}.")
            correct = self.accuracies(student, "valid", values) * len(self._data("valid")[1])
            with left_to_a_person():
                require(
                    round(correct.max() - correct[values.index(chosen)]) <= 1,
                    f"Another {self._label} does clearly better on the validation set.",
                )

    def _holds(
        self, part: BasicPart, target: str, points: float, options: StockOptions
    ) -> Callable[[Body], Body]:
        return part.holds(target, points=points, **(StockOptions(seconds=self._seconds) | options))

    def _measure(self, student: Code, name: str, values: list[float]) -> Array:
        training, (inputs, targets) = self._data("train"), self._data(name)
        calls = [self._arguments(value, *training, inputs) for value in values]
        found = getattr(student, self._target).each(calls)
        labels = np.array([vector(each, "labels", size=len(targets)) for each in found])
        require(np.ptp(labels) > 0, f"Your `{self._target}` gives every example the same label.")
        accuracies: Array = np.mean(labels == np.ravel(targets), axis=1)
        return accuracies


@shared
def _plots(student: Code, target: str) -> list[Axes]:
    plots: list[Axes] = getattr(student, target).run(draws=True).axes
    return plots

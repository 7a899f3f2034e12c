"""Checks on a plot of the training and the test error against the size of the training set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError
from grader.figures.checks import HUES, colour_of, find_curve, require_legend, series_of
from grader.figures.data import Series
from grader.judge.running.proxies import Code, Run, shared
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe
from grader.rubric.training import require_training_label
from grader.stock.options import StockOptions
from grader.values.failure import Failure, defer, require
from grader.values.forms import Array, column, matrix, vector

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: Takes the student's code and a list of `(X, y, what the fit returned)`, and counts the errors.
ErrorCounter = Callable[[Code, list[tuple[Array, Array, Any]]], Sequence[float]]


class LearningCurve:
    """`target(X, y, X_test, y_test)` calls `fit(X, y)` on a random subset of each size, and plots.

    The `recipe` gives those four arguments. The curves must be those of the student's own fits,
    by `count_errors`, as counts, rates or percentages.

    Example:
        curve = LearningCurve("plot_errors", data, "fit", range(10, 101, 10), count_errors)
        curve.is_drawn(part, points=4)
    """

    def __init__(
        self,
        target: str,
        recipe: Recipe,
        fit: str,
        sizes: Sequence[int],
        count_errors: ErrorCounter,
    ) -> None:
        if len(sizes) < 2 or min(sizes) < 1 or list(sizes) != sorted(set(sizes)):
            raise AssignmentError("a learning curve needs two sizes or more, in rising order")
        self._target = target
        self._recipe = recipe
        self._fit = fit
        self._sizes = np.array(sizes)
        self._count_errors = count_errors
        self._run = shared(self._watched_run)
        self._curves = shared(self._find_curves)

    def is_drawn(self, part: BasicPart, *, points: float, **options: Unpack[StockOptions]) -> None:
        """Both curves are right, and each subset is drawn at random without replacement.

        Example:
            curve.is_drawn(part, points=4, seconds=120)
        """

        @part.holds(self._target, self._recipe, points=points, **options)
        def shows_both_errors(student: Code, X: Array, y: Array, *test_set: Array) -> None:
            """The plot shows the training and test error of your fits to random subsets,
            against k.
            """
            subsets, _, _ = self._curves(student, X, y, *test_set)
            known = _rows(X, y)
            for inputs, labels in subsets:
                drawn = _rows(inputs, labels) if len(inputs) == len(labels) else []
                message = "A subset has examples or labels that the training set does not."
                require(set(drawn) <= set(known), message)
                is_whole = len(drawn) == len(labels) and not Counter(drawn) - Counter(known)
                require(is_whole, "A subset should have k different examples.")
            is_first_rows = np.array_equal(subsets[0][0], X[: self._sizes[0]])
            require(not is_first_rows, "The subsets should be random.")

    def has_colours(
        self,
        part: BasicPart,
        training: str,
        test: str,
        *,
        points: float,
        **options: Unpack[StockOptions],
    ) -> None:
        """The curves have these colours, and a legend names them.

        Example:
            curve.has_colours(part, "blue", "red", points=2)
        """
        if unknown := {training, test} - {*HUES.values(), "black", "grey"}:
            raise AssignmentError(f"{min(unknown)} is not a colour that `colour_of` gives")

        def has_colours(student: Code, *data: Array) -> None:
            drawn = sorted(series_of(self._run(student, *data).axes), key=lambda s: bool(s.label))
            by_colour = {colour_of(series): series for series in drawn}
            found = [by_colour.get(training), by_colour.get(test)]
            with suppress(Failure):  # wrong heights have cost already
                found = list(self._curves(student, *data)[1:])
            for curve, name, colour in zip(
                found, ("training", "test"), (training, test), strict=True
            ):
                require(
                    curve and colour_of(curve) == colour, f"The {name} error should be {colour}."
                )
            curves = [curve for curve in found if curve]
            require_legend(curves)
            require_training_label(curves[0])

        options.setdefault("name", f"is_{training}_and_{test}")
        title = (
            f"The training error is {training}, the test error is {test}, and a legend names them"
        )
        options.setdefault("title", title)
        part.holds(self._target, self._recipe, points=points, **options)(has_colours)

    def _watched_run(self, student: Code, *data: Array) -> Run:
        run: Run = getattr(student, self._target).run(*data, watch=[self._fit], draws=True)
        return run

    def _find_curves(
        self, student: Code, *data: Array
    ) -> tuple[list[tuple[Array, Array]], Series, Series]:
        """The student's subsets, and the drawn training and test curves of the fits to them."""
        run, sizes, (X_test, y_test) = self._run(student, *data), self._sizes, data[2:]
        fits = [fit for fit in run.calls_to(self._fit) if len(fit.args) > 1]
        by_size = {len(vector(fit.args[1], "the labels")): fit for fit in fits}
        if not fits or run.counts[self._fit] >= 2 * len(sizes):
            series_of(run.axes)
            defer(f"It does not call `{self._fit}` once for each k, so a person will look at it.")
        listed = [*sizes[:2], "...", sizes[-1]] if len(sizes) > 4 else sizes
        message = f"It should train for each k in {', '.join(map(str, listed))}."
        require(set(sizes) <= set(by_size), message)
        fits = [by_size[k] for k in sizes]
        spelt = column if np.ndim(y_test) == 2 else vector
        subsets = [
            (matrix(f.args[0], "the examples"), spelt(f.args[1], "the labels")) for f in fits
        ]
        training, test = (
            np.array(
                self._count_errors(
                    student, [(*s, f.value) for s, f in zip(sets, fits, strict=True)]
                )
            )
            for sets in (subsets, [(X_test, y_test)] * len(fits))
        )
        require(np.ptp(test) > 0, "The test error is the same for every k.")
        counts_rates_and_percentages: list[tuple[Any, float]] = [
            (1, 1),
            (sizes, len(y_test)),
            (sizes / 100, len(y_test) / 100),
        ]
        tallest = max(max(series.y, default=0) for series in series_of(run.axes))
        per_subset, per_test = min(
            counts_rates_and_percentages,
            key=lambda unit: abs(tallest - max(*training / unit[0], *test / unit[1])),
        )
        return (
            subsets,
            find_curve(run.axes, "the training error", training / per_subset, sizes),
            find_curve(run.axes, "the test error", test / per_test, sizes),
        )


def _rows(X: Array, y: Array) -> list[bytes]:
    """Each example with its label, at a precision that a copy in float32 keeps."""
    return [row.tobytes() for row in np.column_stack([X, y]).astype(np.float32)]

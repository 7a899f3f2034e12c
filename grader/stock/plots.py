"""Checks on two everyday plots: of a list of values, and of a linear classifier's boundary."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.figures.checks import colour_of, find_boundary, find_curve, require_labels, shows_points
from grader.figures.data import Axes
from grader.judge.running.proxies import Code, Run, shared
from grader.rubric.item_options import ItemOptions
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe
from grader.rubric.training import left_to_a_person
from grader.values.failure import require
from grader.values.forms import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ProgressPlot:
    """`target(values)` plots the values of `quantity` against the iteration.

    If it is not written, the training function's own plot counts. `fallback(student)` then runs
    that with `draws=True`, and its last output is the values.

    Example:
        plot = ProgressPlot("plot_losses", losses, "the loss")
        plot.is_drawn(part, points=2)
    """

    def __init__(
        self,
        target: str,
        recipe: Recipe,
        quantity: str,
        fallback: Callable[[Code], Run] | None = None,
    ) -> None:
        self._target = target
        self._recipe = recipe
        self._quantity = quantity
        self._fallback = fallback
        self._plots = shared(self._draw)

    def is_drawn(self, part: BasicPart, *, points: float, **options: Unpack[ItemOptions]) -> None:
        """A curve has the values, over a count that starts at 0 or 1.

        Example:
            plot.is_drawn(part, points=2)
        """
        options.setdefault("title", f"The plot shows {self._quantity} against the iteration")

        @part.holds(self._target, self._recipe, points=points, **_once(options))
        def is_drawn(student: Code, values: Array) -> None:
            plots, values = self._plots(student, values)
            find_curve(plots, self._quantity, values)

    def is_labelled(
        self, part: BasicPart, *, points: float, **options: Unpack[ItemOptions]
    ) -> None:
        """The plot has axis labels and a title.

        Example:
            plot.is_labelled(part, points=1)
        """

        @part.holds(self._target, self._recipe, points=points, **_once(options))
        def is_labelled(student: Code, values: Array) -> None:
            """The plot has axis labels and a title."""
            require_labels(self._plots(student, values)[0], title=True)

    def _draw(self, student: Code, values: Array) -> tuple[list[Axes], Any]:
        """The plots, and the values that they should show."""
        function = getattr(student, self._target)
        if self._fallback and not function.is_written and (run := self._fallback(student)).axes:
            own = run.value[-1] if isinstance(run.value, tuple) else run.value
            with left_to_a_person():
                curve = find_curve(run.axes, self._quantity, own)
            return [axes for axes in run.axes if curve in axes.series], own
        return function.run(values, draws=True).axes, values


@shared
def scatter_plot(student: Code, target: str, X: Array, *rest: Any) -> tuple[list[Axes], list[int]]:
    """What `target(X, *rest)` draws, and the two columns of X that are across and up in it.

    Example:
        plots, features = scatter_plot(student, "plot_examples", X, y)
    """
    plots = getattr(student, target).run(X, *rest, draws=True).axes
    pairs = (list(pair) for pair in permutations(range(X.shape[1]), 2))
    features = next((pair for pair in pairs if shows_points(plots, X[:, pair])), [])
    require(features, "The points are not the examples, in two of their features.")
    return plots, features


def require_class_colours(
    plots: Sequence[Axes], points: Array, labels: Array, colours: Sequence[str]
) -> None:
    """The points with label 0 are marked in the first colour, those with 1 in the next, and so on.

    Example:
        require_class_colours(plots, X[:, features], y, ["red", "blue"])
    """
    for label, colour in enumerate(colours):
        is_shown = shows_points(plots, points[np.ravel(labels) == label], colour)
        require(is_shown, f"Label {label} should be {colour}.")


def require_line(plots: Sequence[Axes], weights: Any, *, within: float, colour: str = "") -> None:
    """A line, in this colour if one is named, follows the boundary weights . (1, x, y) = 0.

    Example:
        require_line(plots, [b, *w], within=0.05, colour="black")
    """
    line = find_boundary(plots, weights, within=within)
    require(line, "No line follows the decision boundary.")
    require(line and colour in ("", colour_of(line)), f"The boundary should be {colour}.")


def _once(options: ItemOptions) -> ItemOptions:
    """One case is enough for a plot, which is slow to draw."""
    options.setdefault("cases", 1)
    return options

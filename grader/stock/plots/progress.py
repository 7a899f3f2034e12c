"""Checks on a plot of a list of values against the iteration."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grader.figures.checks import find_curve, require_labels
from grader.figures.data import Axes
from grader.judge.running.proxies import Code, Run, shared
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.values.forms import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

ONE_CASE = StockOptions(cases=1)  # a plot is slow to draw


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

    def is_drawn(self, part: BasicPart, *, points: float, **options: Unpack[StockOptions]) -> None:
        """A curve has the values, over a count that starts at 0 or 1.

        Example:
            plot.is_drawn(part, points=2)
        """
        options.setdefault("title", f"The plot shows {self._quantity} against the iteration")

        @part.holds(self._target, self._recipe, points=points, **(ONE_CASE | options))
        def is_drawn(student: Code, values: Array) -> None:
            plots, values = self._plots(student, values)
            find_curve(plots, self._quantity, values)

    def is_labelled(
        self, part: BasicPart, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The plot has axis labels and a title.

        Example:
            plot.is_labelled(part, points=1)
        """

        @part.holds(self._target, self._recipe, points=points, **(ONE_CASE | options))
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

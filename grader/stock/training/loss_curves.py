"""Checks on a plot of the training and the validation loss."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from grader.errors import AssignmentError
from grader.figures.checks import require_labels, require_legend, series_of
from grader.figures.data import Axes, Series
from grader.judge.running.proxies import Code, Run
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe, no_input
from grader.rubric.training import Descent, find_loss_curves, require_training_label
from grader.stock.options import StockOptions
from grader.stock.plots.curves import find_any_curve
from grader.stock.training.loop import BasicLoop, History, Quantity, Settings
from grader.values.failure import Failure, require
from grader.values.forms import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack


class LossCurves:
    """A function that plots a run's training and validation loss against the iteration.

    It gets the `recipe`'s settings, if there is one, and with `each_set` it makes a plot for each
    training set. With the penalised objective, both curves include the penalty. If it is not
    written, the plots of the training function count, where they have a curve of `min_points`.

    Example:
        curves = LossCurves(loop, "draw_curves")
        curves.is_drawn(part, points=2)
        curves.is_labelled(part, points=1)
    """

    def __init__(
        self,
        loop: BasicLoop,
        target: str,
        recipe: Recipe = no_input,
        *,
        each_set: bool = False,
        min_points: int = 0,
    ) -> None:
        if recipe is no_input and (each_set or not loop.optional):
            raise AssignmentError(f"{target} needs a recipe, for the settings of {loop.target}")
        self._loop = loop
        self._target = target
        self._recipe = recipe
        self._sets = loop.training_sets if each_set else ["train"]
        self._min_points = min_points

    def is_drawn(self, part: BasicPart, *, points: float, **options: Unpack[StockOptions]) -> None:
        """The curves are those of the student's own run, and the legend does not swap them.

        Example:
            curves.is_drawn(part, points=2)
        """
        loop = self._loop

        @loop.holds(part, self._target, points, options, self._recipe)
        def shows_both_curves(student: Code, *args: Settings) -> None:
            """The training and the validation loss of your own run are drawn."""
            run, plots = self._drawing(student, *args)
            if not self._is_written(student):  # it draws for whichever set is left in it
                with left_to_a_person():
                    self._require_traced(student, run, plots, 1, *args)
                return
            has_enough = len(series_of(plots)) >= 2 * len(self._sets)
            require(has_enough, "It should draw a training and a validation curve for each run.")
            needed: list[Quantity] = ["training_loss", "validation_loss"]
            needed += ["objective"] if loop.is_penalised(*args) else []
            if not loop.gives(student, run, *needed):
                with left_to_a_person():
                    self._require_traced(student, run, plots, len(self._sets), *args)
                return
            if loop.summed:  # a result in other units may still have given the right curves
                with suppress(Failure):
                    self._require_traced(student, run, plots, len(self._sets), *args)
                    return
            for name in self._sets:
                self._require_history(plots, self._history(run, name, *args), name, *args)

    def is_labelled(
        self, part: BasicPart, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """There are axis labels, and a legend that names two curves.

        Only the stub asks for them, so a training function's plot without them is left to a person.

        Example:
            curves.is_labelled(part, points=1)
        """

        @self._loop.holds(part, self._target, points, options, self._recipe)
        def is_labelled(student: Code, *args: Settings) -> None:
            """Each plot has axis labels, and a legend that names two curves."""
            run, plots = self._drawing(student, *args)
            if not self._is_written(student):
                with left_to_a_person():
                    descent = self._loop.descent_in(run, *args)
                    _require_named([self._traced(student, plots, descent, *args)[0]])
            elif len(self._sets) == 1:
                _require_named(plots)
            else:
                require_labels(plots)
                require(len(plots) >= len(self._sets), "Each set should have a plot of its own.")
                for axes in plots:
                    _require_named([axes])

    def _is_written(self, student: Code) -> bool:
        return bool(getattr(student, self._target).is_written)

    def _drawing(self, student: Code, *args: Settings) -> tuple[Run, list[Axes]]:
        loop = self._loop
        if not self._is_written(student):
            run = loop.drawing(student, loop.target, *args)
            plots = [a for a in run.axes if any(len(s.y) >= self._min_points for s in a.series)]
            if plots:
                return run, plots
        has_curves = {"training_loss", "validation_loss"} <= {*loop.returns, *loop.logs}
        is_read = has_curves and loop.is_standard(student) and not loop.is_penalised(*args)
        run = loop.drawing(student, self._target, *args, traced=loop.summed or not is_read)
        return run, run.axes

    def _traced(
        self, student: Code, plots: list[Axes], descent: Descent, *args: Settings
    ) -> tuple[Axes, Series, Series]:
        """A plot and its two curves, found from the descent and not from what it returned."""
        loop = self._loop

        def loss(weights: Array, inputs: Array, targets: Array) -> float:
            if loop.is_penalised(*args):
                objective = getattr(student, loop.objectives[-1])
                return float(objective(weights, inputs, targets, *args)[0])
            return loop.scores(student, weights, (inputs, targets))[0]

        return find_loss_curves(plots, descent, loss, loop.data("valid"))

    def _require_traced(
        self, student: Code, run: Run, plots: list[Axes], count: int, *args: Settings
    ) -> None:
        """The plots show runs on `count` training sets, which differ in size."""
        descent = self._loop.descent_in(run, *args)
        descents = [descent]
        if count > 1:
            sizes = sorted({len(step.data) for step in descent.steps})
            require(len(sizes) == count, "A run on each training set is not seen.")
            descents = [
                Descent([step for step in descent.steps if len(step.data) == size], [])
                for size in sizes
            ]
        for each in descents:
            require_training_label(self._traced(student, plots, each, *args)[1])

    def _history(self, run: Run, name: str, *args: Settings) -> History:
        if args:
            return self._loop.history_in(run, args[0], name)
        with left_to_a_person():
            return self._loop.history(run.calls_to(self._loop.target)[-1].value)

    def _require_history(
        self, plots: list[Axes], history: History, name: str, *args: Settings
    ) -> None:
        loop = self._loop
        training, validation = history["training_loss"], history["validation_loss"]
        require(np.ptp([training, validation]) > 0, "Your loss is always the same.")
        if loop.is_penalised(*args):
            penalty = history["objective"] - training
            training, validation = training + penalty, validation + penalty
        run = f" of the run on {name!r}" if len(self._sets) > 1 else ""
        candidates = loop.in_any_unit(training, loop.data(name))
        require_training_label(find_any_curve(plots, f"the training loss{run}", candidates))
        candidates = loop.in_any_unit(validation, loop.data("valid"))
        find_any_curve(plots, f"the validation loss{run}", candidates)


def _require_named(plots: list[Axes]) -> None:
    require_labels(plots)
    curves = sorted(series_of(plots), key=lambda series: not series.label)
    require(len(curves) > 1, "The plot should have two curves.")
    require_legend(curves[:2])

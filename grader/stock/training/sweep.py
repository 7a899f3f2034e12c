"""Checks on a plot of the final validation loss against one setting, and on the best value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grader.errors import AssignmentError
from grader.figures.checks import require_labels, series_of
from grader.figures.data import Axes
from grader.judge.running.proxies import Code, Run, shared
from grader.rubric.checks import Body
from grader.rubric.deferring import left_to_a_person, prerequisites
from grader.rubric.drivers import driver
from grader.rubric.parts import BasicPart
from grader.rubric.training import expect_best, expect_reported
from grader.stock.answers import spelt_out
from grader.stock.options import StockOptions
from grader.stock.training.loop import BasicLoop, Settings
from grader.stock.training.results import loss_and_error, nearest_scores, typed_scores
from grader.values.failure import defer, require
from grader.values.forms import Array, column, mapping, scalar, vector

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _SweptRun(NamedTuple):
    settings: Settings
    weights: Array
    losses: list[float]  # on the validation set: of the weights, and the last that it returned


class Sweep:
    """A function of no arguments that plots the final validation loss against the setting `key`.

    It calls the training function, which `returns` its weights, for each of the `values`, and
    makes a plot for each training set. `label` is the setting's name in messages.

    A student's function may return nothing, or may draw the sweep itself. Its runs are too long to
    watch, so they are redone with the student's own objective.

    Example:
        sweep = Sweep(loop, "draw_sweep", "decay", [0, 0.01, 0.1, 1])
        sweep.is_drawn(part, points=2)
    """

    def __init__(
        self,
        loop: BasicLoop,
        target: str,
        key: str,
        values: Sequence[float],
        *,
        label: str = "",
    ) -> None:
        if "weights" not in loop.returns:
            raise AssignmentError(f'a sweep needs "weights" among what {loop.target} `returns`')
        if len(set(values)) < max(2, len(values)):
            raise AssignmentError(f"a sweep needs two or more different values of {key}")
        self._loop = loop
        self._target = target
        self._key = key
        self._values = sorted(values)
        self._label = label or f"`{key}`"
        self._runs = shared(self._read_runs)
        self._replayed = shared(self._replay)

    def is_drawn(
        self, part: BasicPart, on: str = "train", *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """A plot shows the student's own losses for the training set `on`.

        The values may be spaced in any way, there may be more, and random starts may be averaged.

        Example:
            sweep.is_drawn(part, "train_small", points=2)
        """
        title = f"A plot shows your validation loss against {self._label}, for the set {on!r}"

        @self._holds(part, self._target, on, points, StockOptions(title=title) | options)
        def shows_sweep(student: Code) -> None:
            run, plots = self._drawing(student)
            series_of(plots)
            if self._loop.gives(student, run, "weights"):
                self._require_runs_drawn(self._runs(student, on), plots, on)
            else:
                with left_to_a_person():
                    self._replayed(student, on)

    def is_labelled(
        self, part: BasicPart, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """Each training set has a plot, with axis labels.

        Example:
            sweep.is_labelled(part, points=1)
        """
        sets = self._loop.training_sets

        @self._holds(part, self._target, "train", points, options)
        def is_labelled(student: Code) -> None:
            """Each training set has a plot, with axis labels."""
            _, plots = self._drawing(student)
            is_own = not self._is_written(student)  # only the stub asks for labels
            with left_to_a_person(is_own):
                require_labels([self._replayed(student, on) for on in sets] if is_own else plots)
                require(len(plots) >= len(sets), "Each training set should have a plot of its own.")

    def is_best(
        self,
        part: BasicPart,
        target: str,
        on: str = "train",
        *,
        points: float,
        **options: Unpack[StockOptions],
    ) -> None:
        """The typed `target` is (the best value in validation, its test loss, its test accuracy).

        Example:
            sweep.is_best(part, "BEST_DECAY", points=1)
        """
        title = f"It is the best {self._label} of your sweep on {on!r}, with its own test results"

        @self._holds(part, target, on, points, StockOptions(title=title) | options)
        def is_best(student: Code) -> None:
            value, *scores = vector(getattr(student, target), target, size=3)
            message = f"`{target}` should start with one of {spelt_out(self._values)}."
            require(value in self._values, message)
            reported = typed_scores(scores, target, ["loss", "accuracy"])
            self._expect_best(student, on, self._values.index(value), reported, target)

    def _holds(
        self, part: BasicPart, target: str, on: str, points: float, options: StockOptions
    ) -> Callable[[Body], Body]:
        if on not in (sets := self._loop.training_sets):
            raise AssignmentError(f"{on!r} is not a training set: choose from {', '.join(sets)}")
        options = StockOptions(seconds=2 * self._loop.seconds) | options
        return self._loop.holds(part, target, points, options)

    def _is_written(self, student: Code) -> bool:
        return bool(getattr(student, self._target).is_written)

    def _drawing(self, student: Code) -> tuple[Run, list[Axes]]:
        loop, count = self._loop, len(self._values)
        if loop.optional and not self._is_written(student):
            run = loop.drawing(student, loop.target)
            if plots := [a for a in run.axes if any(len(s.y) == count for s in a.series)]:
                return run, plots
        run = loop.drawing(student, self._target, traced=not loop.is_standard(student))
        return run, run.axes

    def _read_runs(self, student: Code, on: str) -> dict[float, list[_SweptRun]]:
        """The runs on this training set, for each value that was tried."""
        loop, runs = self._loop, dict[float, list[_SweptRun]]()
        for call in loop.calls_in(self._drawing(student)[0], on):
            if call.args and call.args[0] is not None:
                settings = mapping(call.args[0], "hyperparameters", keys=[self._key])
                history = loop.history(call.value)
                losses = [loop.scores(student, history["weights"], loop.data("valid"))[0]]
                losses += list(history.get("validation_loss", [])[-1:])
                value = scalar(settings[self._key], self._key)
                runs.setdefault(value, []).append(_SweptRun(settings, history["weights"], losses))
        require(runs, f"Your sweep should call `{loop.target}` for the set {on!r}.")
        # The extreme values may well keep the model from learning, but not all of them.
        trained = max((each[-1].weights for each in runs.values()), key=np.linalg.norm)
        loop.require_training(student, trained, loop.data(on))
        return runs

    def _require_runs_drawn(
        self, runs: dict[float, list[_SweptRun]], plots: list[Axes], on: str
    ) -> None:
        loop, values = self._loop, self._values
        require(
            set(values) <= set(runs), f"It should try each {self._label} of {spelt_out(values)}."
        )
        for key in (key for key in (loop.rate, loop.steps) if key != self._key):
            used = {scalar(runs[value][-1].settings.get(key, 0), key) for value in values}
            require(len(used) == 1, f"`{key}` should be the same for every {self._label}.")
        heights = {}
        for value, repeats in runs.items():
            losses = np.array([run.losses for run in repeats])
            losses = np.vstack([losses, losses.mean(axis=0)])
            heights[value] = loop.in_any_unit(losses, loop.data("valid"))
        choices = [[heights[value] for value in shown] for shown in (values, sorted(runs))]
        require(
            any(_shows(axes, each) for axes in plots for each in choices),
            f"No plot shows your final validation loss against {self._label}, for the set {on!r}.",
        )

    def _replay(self, student: Code, on: str) -> Axes:
        """The plot that shows what the runs would give, from the start that the student took."""
        loop = self._loop
        run, plots = self._drawing(student)
        steps, examples = loop.descent_in(run).steps, loop.data(on)
        seen = [step for step in (steps[-1], steps[0]) if step.is_on(*examples)]
        require(seen, f"No run on the set {on!r} is seen.")
        settings = mapping(seen[0].settings, "hyperparameters", keys=[loop.steps, self._key])
        count = int(scalar(settings[loop.steps], loop.steps))
        calls = max(run.counts.get(name, 0) for name in loop.objectives)
        require(len(self._values) * count <= calls, f"No run for each {self._label} is seen.")
        heights = []
        for value in self._values:
            used = {**settings, self._key: value}
            objective = loop.objective_for(used)
            start = steps[0].weights
            with prerequisites(f"a `{objective}` that runs in time"):
                end = _descend(student, objective, start, seen[0].rate, count, *examples, used)
            loss, _ = loop.scores(student, column(end, "weights"), loop.data("valid"))
            heights.append(loop.in_any_unit(loss, loop.data("valid")))
        found = [axes for axes in plots if _shows(axes, heights, rtol=0.02)]
        require(found, f"No plot is seen to show the final validation loss against {self._label}.")
        return found[0]

    def _expect_best(self, student: Code, on: str, chosen: int, reported: Array, name: str) -> None:
        loop, values = self._loop, self._values
        if not (self._is_written(student) and loop.gives(student, self._drawing(student)[0])):
            defer("No sweep gives weights to check this against, so a person will mark it.")
        runs = self._runs(student, on)
        settings = runs[min(runs)][-1].settings

        def refit(value: float) -> Array:
            train = getattr(student, loop.target)
            result = train({**settings, self._key: value}, *loop.switches_for(on))
            return loop.history(result)["weights"]

        fits = [runs[value][-1].weights if value in runs else refit(value) for value in values]
        expect_best(
            chosen,
            lambda weights: loss_and_error(loop, student, weights),
            fits,
            lambda: [refit(value) for value in values],
            f"Another {self._label} does better on your validation set.",
        )
        test = [loop.data("test")]
        expect_reported(
            reported,
            lambda w: nearest_scores(loop, student, w, ["loss", "accuracy"], reported, test),
            [fits[chosen]],
            lambda: refit(values[chosen]),
            f"This is not the test loss and accuracy that your code gives for that {self._label}.",
            name=name,
        )


@driver
def _descend(
    code: object, objective: str, weights: Array, rate: float, count: int, *rest: object
) -> Array:
    """Plain gradient descent, in the worker, which saves a round trip for each step."""
    for _ in range(count):
        gradient = getattr(code, objective)(weights.copy(), *rest)[1]
        weights = weights - rate * np.reshape(gradient, weights.shape)
    return weights


def _shows(axes: Axes, heights: Sequence[Any], rtol: float = 1e-3) -> bool:
    """It has a place across for each value, evenly spaced or not, with one of its `heights`."""
    points = [point for series in axes.series for point in zip(series.x, series.y, strict=False)]
    places = sorted({x for x, _ in points})
    return len(places) == len(heights) and all(
        any(x == place and np.isclose(y, allowed, rtol=rtol).any() for x, y in points)
        for place, allowed in zip(places, heights, strict=True)
    )

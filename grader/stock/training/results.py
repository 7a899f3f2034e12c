"""Checks that typed numbers are what the student's own training gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart, require_lists
from grader.rubric.training import expect_best, expect_reported
from grader.stock.answers import fraction, spelt_out
from grader.stock.datasets import Examples
from grader.stock.options import StockOptions
from grader.stock.training.arguments import require_schedule_keys, set_for_testing
from grader.stock.training.loop import BasicLoop, Settings, setting
from grader.values.compare import expect
from grader.values.failure import require
from grader.values.forms import Array, mapping, scalar, vector

if TYPE_CHECKING:
    from itertools import product
from typing_extensions import Unpack

Score = Literal["loss", "accuracy", "error"]
SETS = {"train": "train", "valid": "valid", "test": "test"}


def are_own_settings(
    loop: BasicLoop, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
) -> None:
    """The typed dict has the learning rate and the steps that the function uses by default.

    Example:
        loop.are_own_settings(part, "CHOSEN_SETTINGS", points=1)
    """
    if not loop.optional:
        raise AssignmentError(f"{loop.target} has no settings of its own: see `optional`")

    @loop.holds(part, target, points, options)
    def are_own_settings(student: Code) -> None:
        """They are the settings that your own code uses."""
        answer = mapping(getattr(student, target), target)
        step = loop.main_descent(student).steps[0]
        own = {loop.rate: abs(step.rate) * (len(step.data) if loop.summed else 1)}
        if (count := setting(step, loop.steps)) is not None:
            own[loop.steps] = scalar(count, loop.steps)
        reported = {key: mapping(answer, target, keys=own)[key] for key in own}
        expect(reported, own, "This is not what your code uses.", name=target)


def are_own_results(
    loop: BasicLoop,
    part: BasicPart,
    target: str,
    settings: Settings | None = None,
    *,
    points: float,
    sets: Mapping[str, str] = SETS,
    scores: Sequence[Score] = ("loss", "accuracy"),
    **options: Unpack[StockOptions],
) -> None:
    """The typed dict has the final `scores` of the student's own run, on each of the `sets`.

    `sets` maps its keys to the sets' names. The run has these `settings`, of which the student
    types those that are None into the same dict; without any, it has the function's own. Rounding,
    percentages and a random start are allowed for.

    Example:
        loop.are_own_results(part, "RESULTS", sets={"error": "test"}, scores=["error"], points=2)
    """
    require_lists(scores=scores)
    if not (scores and set(scores) <= {"loss", "accuracy", "error"}):
        raise AssignmentError('`scores` should list some of "loss", "accuracy" and "error"')
    if not (isinstance(sets, Mapping) and sets):
        raise AssignmentError('`sets` should map keys to sets, as in `{"test_error": "test"}`')
    if settings is not None or not loop.optional:
        require_schedule_keys(loop, settings or {})

    @loop.holds(part, target, points, options)
    def are_own_results(student: Code) -> None:
        """They are the results that your own code gives."""
        answer = mapping(getattr(student, target), target, keys=sets)
        reported = np.array(
            [typed_scores(answer[key], f"{target}[{key!r}]", scores) for key in sets]
        )
        args = [_completed(loop, settings, answer, target)] if settings else []
        step = loop.run(student, *args)[1].steps[-1]

        def meant_by(name: str) -> list[Examples]:
            """Training on another set has cost already, so its results will do for "train"."""
            if name == "train":
                return [(step.data, step.targets), loop.data(name)]
            return [set_for_testing(loop, student, *args) if name == "test" else loop.data(name)]

        def measure(weights: Array) -> Array:
            rows = zip(reported, candidates, strict=True)
            return np.array([nearest_scores(loop, student, weights, scores, *row) for row in rows])

        candidates = [meant_by(name) for name in sets.values()]
        with left_to_a_person(args and not loop.is_standard(student)):
            expect_reported(
                reported,
                measure,
                _fits(loop, student, *args),
                lambda: loop.rerun(student, *args)[1].ends[-1],
                f"These are not your code's results. The rows are for {', '.join(sets)}.",
                name=target,
            )


def has_best_setting(
    loop: BasicLoop,
    part: BasicPart,
    target: str,
    settings: Settings,
    key: str,
    values: Sequence[float],
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """The typed dict's `key` is the one of the `values` with the lowest validation loss or error.

    The student types the `settings` that are None into the same dict, and `key` is one of those.

    Example:
        typed = {"learning_rate": None, "num_iterations": None, "decay": None}
        loop.has_best_setting(part, "RESULTS", typed, "decay", [0.01, 0.1, 1], points=1)
    """
    require_schedule_keys(loop, settings)
    if settings.get(key, 0) is not None:
        raise AssignmentError(f"the student chooses {key}, so it should be None in the settings")

    @loop.holds(part, target, points, options)
    def has_best_setting(student: Code) -> None:
        """Its choice does best on the validation set, by loss or by error."""
        chosen = _completed(loop, settings, getattr(student, target), target)
        require(chosen[key] in values, f"`{key}` should be one of {spelt_out(values)}.")
        rivals = [{**chosen, key: value} for value in values]
        with loop.as_the_stub_asks(student):
            expect_best(
                list(values).index(chosen[key]),
                lambda weights: loss_and_error(loop, student, weights),
                [_fits(loop, student, each)[-1] for each in rivals],
                lambda: [loop.rerun(student, each)[1].ends[-1] for each in rivals],
                f"Another `{key}` does better on your validation set.",
            )


def typed_scores(value: Any, name: str, scores: Sequence[Score]) -> Array:
    """One number for each of the `scores`, with percentages as fractions."""
    numbers = zip(scores, vector(value, name, size=len(scores)), strict=True)
    return np.array([number if score == "loss" else fraction(number) for score, number in numbers])


def nearest_scores(
    loop: BasicLoop,
    student: Code,
    weights: Array,
    scores: Sequence[Score],
    reported: Array,
    candidates: Sequence[Examples],
) -> Array:
    """The student's own scores, in the unit and on the candidate nearest to `reported`."""
    rows = []
    for examples in candidates:
        loss, given = loop.scores_as_given(student, weights, *examples)
        accuracy = fraction(given, "accuracy")
        # An accuracy in another unit has cost already, so one minus it will do for the error.
        for each, error in product(loop.in_any_unit(loss, examples), (1 - accuracy, 1 - given)):
            own = {"loss": each, "accuracy": accuracy, "error": error}
            rows.append(np.array([own[score] for score in scores]))
    return min(rows, key=lambda row: float(np.abs(row - reported).sum()))


def loss_and_error(loop: BasicLoop, student: Code, weights: Array) -> tuple[float, float]:
    """On the validation set, by the student's own code."""
    loss, accuracy = loop.scores(student, weights, loop.data("valid"))
    return loss, 1 - accuracy


def _completed(loop: BasicLoop, settings: Settings, answer: Any, name: str) -> Settings:
    """The settings, with the student's typed numbers in place of None."""
    keys = [key for key, value in settings.items() if value is None]
    answer = mapping(answer, name, keys=keys)
    chosen = {**settings, **{key: scalar(answer[key], key) for key in keys}}
    trains = chosen[loop.rate] > 0 and chosen[loop.steps] > 2
    require(trains, "These settings do not train the model.")
    return chosen | {loop.steps: int(chosen[loop.steps])}


def _fits(loop: BasicLoop, student: Code, *args: Settings) -> list[Array]:
    """Where the student's run may have ended, if it trains at all."""
    descent = loop.main_descent(student, *args)
    step = descent.steps[-1]
    loop.require_training(student, descent.ends[-1], (step.data, step.targets))
    return descent.ends
